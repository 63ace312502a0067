"""Run a generated case, compare the outcome with its truth, and report the totals."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from random import Random
from typing import NamedTuple

from bayes_sym import InputError, check, prove, tactics
from bayes_sym.parsing import read_problem
from bayes_sym.runtime.timeouts import TimeLimitError, time_limit
from benchmarks.soundness import distribution_cases, formula_cases, matrix_cases, probability_cases, rule_cases
from benchmarks.soundness.case import Case

# Each generator, with its percentage of the seeds. The costlier ones get fewer.
GENERATORS: dict[str, tuple[Callable[[Random], Case], float]] = {
    "formulas": (formula_cases.generate_case, 91),
    "rules": (rule_cases.generate_case, 3),
    "probability": (probability_cases.generate_case, 2.5),
    "matrices": (matrix_cases.generate_case, 2.5),
    "distributions": (distribution_cases.generate_case, 1),
}
TIMEOUT = 0.5  # seconds, for `prove` and `check`
KERNEL_TIMEOUT = 0.1
_TRUTH_BY_OUTCOME = {"correct": True, "proved": True, "checked": True, "incorrect": False, "refuted": False}
_COLUMNS = ("cases", "right", "not decided", "wrong", "crash", "kernel runs", "CPU seconds")


class Result(NamedTuple):
    seed: int
    generator: str
    status: str  # right, not decided, wrong or crash
    description: str
    has_kernel_run: bool
    seconds: float

    @property
    def is_error(self) -> bool:
        return self.status in ("wrong", "crash")

    def __str__(self) -> str:
        return f"{self.status}: {self.generator} seed {self.seed}: {self.description}"


def run_case(seed: int, generator: str | None = None) -> Result:
    """Generate and run the case of `seed`. Without `generator`, the seed selects one."""
    start = time.process_time()
    weights = [weight for _, weight in GENERATORS.values()]
    generator = generator or Random(f"generator {seed}").choices(list(GENERATORS), weights)[0]
    case = GENERATORS[generator][0](Random(seed))
    try:
        status, detail = judge_case(case)
    except Exception as error:
        status, detail = "crash", repr(error)
    description = f"{case.kind}: {case}\n    {detail}"
    return Result(seed, generator, status, description, bool(case.kernel_claim), time.process_time() - start)


def judge_case(case: Case) -> tuple[str, str]:
    """Return the status of `case`, and what the product said."""
    if case.kernel_claim and _has_kernel_proof(case):
        return "wrong", f"the kernel proved {case.kernel_claim!r}"
    try:
        if case.reference:
            marked = check(case.reference, case.text, case.assume, timeout=TIMEOUT)
            outcome, detail, witness = marked.mark, f"{marked.read_as}; {marked.feedback}", None
        else:
            decided = prove(case.text, case.assume, timeout=TIMEOUT)
            outcome, detail, witness = decided.verdict, f"{decided.read_as}; {decided.reason}", decided.witness
    except InputError as error:
        return "not decided", f"refused: {error}"
    if outcome not in _TRUTH_BY_OUTCOME:
        return "not decided", f"{outcome}: {detail}"
    if witness and witness.tables and case.confirm_witness:
        is_right = case.confirm_witness(witness)
    else:
        is_right = _TRUTH_BY_OUTCOME[outcome] == case.truth
    return "right" if is_right else "wrong", f"{outcome}: {detail}"


def _has_kernel_proof(case: Case) -> bool:
    """Return whether the kernel proves `case.kernel_claim`. In `prove`, the cross-check hides a false proof."""
    try:
        (claim,), context, _ = read_problem((case.kernel_claim,), case.assume).interpretations[0]
        with time_limit(KERNEL_TIMEOUT):
            proof = tactics.prove(claim, context)
            return bool(proof or (case.kind == "inequalities" and tactics.prove_inequality(claim, context)))
    except (TimeLimitError, InputError):
        return False


def print_report(results: Iterable[Result], *, verbose: bool = False) -> int:
    """Print each error in `results`, then a row for each generator. Return the number of errors."""
    totals: dict[str, Counter[str]] = {name: Counter() for name in (*GENERATORS, "total")}
    for result in results:
        if result.is_error or (verbose and result.status != "right"):
            print(result, flush=True)
        row = {"cases": 1, result.status: 1, "kernel runs": result.has_kernel_run, "CPU seconds": result.seconds}
        for name in (result.generator, "total"):
            totals[name].update(row)
    print(" " * 14 + "".join(f"{column:>13}" for column in _COLUMNS))
    for name, counts in totals.items():
        if counts:
            print(f"{name:14}" + "".join(f"{counts[column]:13,.0f}" for column in _COLUMNS))
    return totals["total"]["wrong"] + totals["total"]["crash"]
