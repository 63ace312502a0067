"""The named results of one calculation, and their conversion to a report."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.printing import assumptions_to_text
from bayes_sym.verification import Verdict, combine_verdicts
from bayes_sym.verification.writeup import Plot, Step, Writeup

_TITLES = {"mle": "Maximum likelihood estimate", "map": "MAP estimate", "log_likelihood": "Log-likelihood"}


@dataclass(frozen=True)
class Calculation:
    """Results by name: `calculation["mean"]`, or `calculation.mean`."""

    title: str
    results: dict[str, Result]
    summary: str = ""  # prose, with formulas between dollar signs
    assumptions: Assumptions = ()
    improper: bool | None = False  # whether the posterior is improper; None if undecided
    best: tuple[Any, ...] = ()  # the optimal hypotheses, actions or classes of a discrete calculation
    probabilities: dict[Any, Fraction] = field(default_factory=dict)  # of each hypothesis or class
    code: dict[Any, str] = field(default_factory=dict)  # the code word of each message
    plots: tuple[Plot, ...] = field(default=(), repr=False)
    source_columns: dict[str, str] = field(default_factory=dict)  # the heading of each variable's column in the data
    queries: tuple[Result, ...] = ()  # the answers, in the order asked

    def __getitem__(self, name: object) -> Result:
        return self.results[str(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __getattr__(self, name: str) -> Result:
        results = vars(self).get("results", {})
        if name not in results:
            raise AttributeError(f"there is no result called {name!r}; there are: {', '.join(results)}")
        return results[name]

    @property
    def choice(self) -> Any:
        """The only element of `best`, or `None` on a tie."""
        return self.best[0] if len(self.best) == 1 else None

    @property
    def _all_results(self) -> dict[str, Result]:
        return self.results | {f"query {number}": answer for number, answer in enumerate(self.queries, 1)}

    @property
    def verdict(self) -> Verdict:
        return combine_verdicts(result.verdict for result in self._all_results.values())

    @property
    def writeup(self) -> Writeup:
        """The steps, conclusions and numeric checks of all results, for a report."""
        results = self._all_results.values()
        steps = tuple(dict.fromkeys(step for result in results for step in result.steps))
        absences = [
            f"{get_title(name)}: {result.reason}." for name, result in self._all_results.items() if not result.expr
        ]
        verdict = combine_verdicts(result.verdict for result in results if result.expr)
        return Writeup(
            id="-".join(self.title.lower().replace("'", "").replace(",", "").split()),
            title=self.title,
            verdict=verdict,
            expected=verdict,
            summary="\n\n".join(filter(None, [self.summary, *absences])),
            assumptions=self.assumptions,
            conclusions=tuple(
                step for name, result in self._all_results.items() for step in _build_conclusions(name, result)
            ),
            steps=steps,
            lemmas=tuple(sorted({lemma for step in steps for lemma in step.lemmas})),
            checks=tuple(dict.fromkeys(check for result in results for check in result.checks)),
            plots=self.plots,
        )

    def as_json(self) -> dict[str, Any]:
        results = {name: result.as_json() for name, result in self.results.items()}
        record = {"improper": self.improper, "columns": self.source_columns, "results": results}
        return record | ({"queries": [answer.as_json() for answer in self.queries]} if self.queries else {})

    def __str__(self) -> str:
        width = max(map(len, self._all_results), default=0)
        rows = [f"{name:<{width}}  {result.verdict:<10}  {result}" for name, result in self._all_results.items()]
        header = " ".join(self.summary.replace("$", "").split())
        if self.assumptions:
            header += f" Assume {'; '.join(assumptions_to_text(self.assumptions))}."
        return "\n".join([header, *rows])

    def _repr_markdown_(self) -> str:
        return "\n".join(
            f"- **{get_title(name)}** ({result.verdict}): {result._repr_latex_() if result.expr else result.reason}"
            for name, result in self._all_results.items()
        )


def escape_dollars(text: str) -> str:
    """Return `text` with full-width dollar signs, which a summary does not treat as formula delimiters."""
    return text.replace("$", "\N{FULLWIDTH DOLLAR SIGN}")


def get_title(name: str) -> str:
    """Return the heading of the result `name`."""
    return _TITLES.get(name) or name[0].upper() + name[1:].replace("_", " ")


def _build_conclusions(name: str, result: Result) -> list[Step]:
    """Return a step for each displayed form of `result`. The first has the title and the conditions."""
    first, *others = result.generate_statements()
    heading = get_title(name) + (f": {result.reason}" if result.reason else "") + f" ({result.verdict})"
    return [
        Step(first, heading, result.verdict, result.conditions),
        *(Step(statement, "", result.verdict) for statement in others),
    ]
