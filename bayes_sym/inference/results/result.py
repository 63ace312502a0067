"""One result of a calculation, with its verdict and its text, LaTeX and JSON forms."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value, node
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.simplification import count_nodes
from bayes_sym.parsing import read
from bayes_sym.printing import assumptions_to_text, to_latex, to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Verdict
from bayes_sym.verification.writeup import NumericCheck, Step

_MAX_DISPLAYED_NODE_COUNT = 36  # next to a decimal, a longer formula appears only in the JSON and the steps


@dataclass(frozen=True)
class Result:
    """`formula` holds for any data that satisfy `conditions`; `exact` and `values` are for the given data."""

    label: Expr
    verdict: Verdict
    formula: Expr | None = None
    exact: Expr | None = None
    values: tuple[str, ...] = ()  # decimals: one for a number, several for an interval or a vector
    conditions: Assumptions = ()
    reason: str = ""  # why there is no value, or a remark on the value
    exists: bool = True  # false if the result does not exist or is not unique
    steps: tuple[Step, ...] = ()
    checks: tuple[NumericCheck, ...] = ()
    statistics: tuple[Expr, ...] = ()  # an equation such as s = sum(x_i) for each statistic in `formula`
    relation: ops.Op = ops.EQ
    decimals: Expr | None = None  # `values` as an expression, rounded for display
    density: Result | None = None  # the density of a result that is a named distribution
    domain: Assumptions = ()  # the support, if the result is a density
    columns: tuple[str, ...] = ()  # the name of the sample size, then the names of the data columns
    data_values: dict[str, Any] = field(default_factory=dict, repr=False)  # floats that the data determine
    family_parameters: tuple[float, ...] = field(default=(), repr=False)  # of a named distribution, flattened

    def with_fields(self, **fields: Any) -> Result:
        return dataclasses.replace(self, **fields)

    def with_family(self, family: Result, note: str = "") -> Result:
        """Return the named distribution `family`, with this result as its density and `note` as its remark."""
        return family.with_fields(density=self, checks=self.checks, reason=note)

    @property
    def value(self) -> str | None:
        return self.values[0] if len(self.values) == 1 and self.exists else None

    @property
    def expr(self) -> Expr | None:
        """The most exact available form, with each statistic replaced by its definition."""
        form = self.exact or self.formula or self.decimals
        return form and substitute(form, self._statistic_definitions)

    @property
    def _statistic_definitions(self) -> dict[str, Expr]:
        return {equation.args[0].name: equation.args[1] for equation in self.statistics}

    @property
    def text(self) -> str:
        return to_text(self.expr) if self.expr else self.reason

    @property
    def latex(self) -> str:
        return to_latex(self.expr) if self.expr else rf"\text{{{'undecided' if self.exists else 'none'}}}"

    def __float__(self) -> float:
        if self.value is None:
            raise InputError(f"{to_text(self.label)} is not one number: {self.text}")
        return float(self.value)

    def to_sympy(self, *symbols: Any) -> Any:
        """Return `expr`, or the density of a named distribution, in SymPy. Each of `symbols` stands for its name."""
        expr = (self.density or self).expr
        if expr is None:
            raise InputError(f"{to_text(self.label)} has no formula: {self.reason}")
        return expr.to_sympy(*symbols)

    def to_numpy(self, *arguments: str) -> Callable[..., Any]:
        """Return the result as a function of arrays, with `arguments` as its positional parameters.

        Without `arguments`, the function computes the general formula and takes its symbols as keywords.
        """
        from bayes_sym.inference.results.numpy_functions import DataBindings, build_function

        source, names = self.density or self, [read(argument).name for argument in arguments]
        expr = source.exact or source.formula or source.decimals
        if expr is None or any(part.op in (ops.INTEGRAL, ops.APPLY) for part in walk(expr)):
            raise InputError(f"this result has no formula to compute: {source.text}")
        conditions: Assumptions = ()
        if source.formula and not (names and set(names) <= get_free_symbols(expr)):
            expr, conditions = source.formula, source.conditions
        bindings = DataBindings(source._statistic_definitions, self.columns, self.data_values)
        return build_function(expr, names, conditions, source.domain, bindings)

    def to_scipy(self) -> Any:
        """Return a named distribution whose parameters are numbers as a frozen `scipy.stats` distribution."""
        from bayes_sym.inference.results.scipy_distributions import create_frozen_distribution

        family = self.expr
        if family is None or not self.family_parameters:
            raise InputError(f"{to_text(self.label)} is not a named distribution with numeric parameters: {self.text}")
        return create_frozen_distribution(family.name, self.family_parameters)

    def generate_statements(self) -> Iterator[Expr]:
        """Yield a relation for each distinct displayed form: the general formula, the exact value, the decimal."""
        forms = self._select_displayed_forms()
        yield from (node(self.relation, self.label, form) for form in forms)
        if not self.decimals or forms and all(map(_is_integer, _get_entries(forms[-1]))):
            return
        is_exact = (
            forms
            and get_rational_value(forms[-1]) is not None
            and get_rational_value(forms[-1]) == get_rational_value(self.decimals)
        )
        yield node(ops.APPROX if self.relation == ops.EQ and not is_exact else self.relation, self.label, self.decimals)

    def _select_displayed_forms(self) -> list[Expr]:
        """Return the short exact forms. Without a decimal, return at least one expression."""
        forms = [form for form in dict.fromkeys((self.formula, self.exact)) if form and form != self.label]
        max_node_count = _MAX_DISPLAYED_NODE_COUNT * (1 if self.decimals else 2)
        short_forms = [form for form in forms if max(map(count_nodes, _get_entries(form))) <= max_node_count]
        return short_forms if self.decimals else short_forms or forms[-1:] or [self.label]

    def _format_chain(self, format_expr: Callable[[Expr], str]) -> str:
        first, *others = map(format_expr, self.generate_statements())
        return first + "".join(other.removeprefix(format_expr(self.label)) for other in others)

    def __str__(self) -> str:
        notes = []
        if self.conditions and (not self.decimals or self.formula in self._select_displayed_forms()):
            notes.append(f"if {'; '.join(assumptions_to_text(self.conditions))}")
        if not self.expr:
            return "  ".join([self.reason if self.exists else f"none: {self.reason}", *notes])
        if self.reason:
            notes.append(f"({self.reason})")
        return "  ".join([self._format_chain(to_text).replace('"', ""), *notes])

    def _repr_latex_(self) -> str:
        return f"${self._format_chain(to_latex) if self.expr else self.latex}$"

    def as_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {"text": self.text, "latex": self.latex, "verdict": self.verdict}
        if self.values:
            record |= {"values": list(self.values)} if self.value is None else {"value": self.value}
        if self.formula:
            record["formula"] = to_text(self.formula)
        if self.density:
            record["density"] = self.density.text
        conditions = list(map(to_text, self.conditions))
        return record | {"conditions": conditions, "exists": self.exists, "reason": self.reason or None}


def _get_entries(expr: Expr) -> tuple[Expr, ...]:
    return expr.args if expr.op in (ops.TUPLE, ops.INTERVAL, ops.DISTRIBUTION) else (expr,)


def _is_integer(expr: Expr) -> bool:
    return get_rational_value(expr) is not None and expr.op is not ops.DIV
