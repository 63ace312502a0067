"""Build a result from a derived formula, after comparing it with an independent numeric computation."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.results.decimals import (
    RESULT_DIGITS,
    are_close,
    evaluate_formula,
    format_decimals,
    round_for_display,
)
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.results.substitution import substitute_data
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.sample_context import Point, SampleContext
from bayes_sym.printing import to_text
from bayes_sym.verification import Verdict, combine_verdicts
from bayes_sym.verification.writeup import NumericCheck, Step

Evaluator = Callable[[Point], numeric.Value]
IMPROPER_REASON = "the posterior is improper: likelihood times prior has no finite integral"


class Formula(NamedTuple):
    """A derived expression in the symbols of a `SampleContext`, with its conditions and steps."""

    value: Expr
    conditions: Assumptions = ()
    steps: tuple[Step, ...] = ()
    is_general: bool = True  # false if it holds only for the given data

    @property
    def verdict(self) -> Verdict:
        return combine_verdicts(step.verdict for step in self.steps)


def combine_formulas(value: Expr, *premises: Formula, steps: Iterable[Step] = ()) -> Formula:
    """Return `value` with the conditions and steps of all `premises`, followed by `steps`."""
    conditions = tuple(dict.fromkeys(condition for premise in premises for condition in premise.conditions))
    all_steps = tuple(dict.fromkeys((*(step for premise in premises for step in premise.steps), *steps)))
    return Formula(value, conditions, all_steps, all(premise.is_general for premise in premises))


def cross_check_formula(
    label: Expr, formula: Formula | None, context: SampleContext, evaluate: Evaluator, method: str
) -> Result:
    """Return `formula` as a result if `evaluate` agrees with it, and an undecided result if not.

    Without an applicable formula, `evaluate` gives the value. `method` names it in the report.
    """
    if formula is None and not context.is_numeric:
        reason = "no closed form was found; with numbers for the data and all constants, it is computed"
        return build_undecided_result(label, reason)
    try:
        if formula is None or context.is_numeric and not _is_applicable(formula, context.point):
            value = evaluate(context.point)
            return build_numeric_result(label, value, build_check(label, method, context, context.point, value))
        checks = []
        for point in context.generate_points(formula.conditions, 1 if formula.verdict == Verdict.PROVED else 3):
            expected, actual = evaluate_formula(formula.value, point), evaluate(point)
            if not are_close(expected, actual):
                values = f"{numeric.format_decimal(expected, 12)} against {numeric.format_decimal(actual, 12)}"
                return build_undecided_result(label, f"the formula and {method} disagree: {values}")
            checks.append(build_check(label, method, context, point, actual))
    except numeric.EvaluationError as error:
        return build_undecided_result(label, f"{method} gave no value: {error.reason}")
    if not checks:
        return build_undecided_result(label, "no numbers were found that meet the conditions of the formula")
    return build_result(label, formula, context, tuple(checks))


def build_result(
    label: Expr,
    formula: Formula,
    context: SampleContext,
    checks: tuple[NumericCheck, ...] = (),
    relation: ops.Op = ops.EQ,
) -> Result:
    """Return the already verified `formula` as a result, with its exact and decimal value at the data."""
    has_value = context.is_numeric and get_free_symbols(formula.value) <= context.point.keys()
    value = evaluate_formula(formula.value, context.point) if has_value else None
    exact = substitute_data(formula.value, context) if context.point else None
    if exact and value is not None and not are_close(value, evaluate_formula(exact, context.point)):
        exact = substitute(formula.value, context.exact_values)  # the simplification is unverified
    names = get_free_symbols(node(ops.TUPLE, formula.value, *formula.conditions))
    statistics = (node(ops.EQ, symbol(name), total) for name, total in context.statistics.items() if name in names)
    return Result(
        label,
        formula.verdict,
        formula=formula.value if formula.is_general else None,
        exact=exact,
        values=() if value is None else format_decimals(value),
        conditions=context.remove_implied(formula.conditions) if formula.is_general or not context.is_numeric else (),
        steps=formula.steps,
        checks=checks,
        statistics=tuple(statistics),
        relation=relation,
        decimals=None if value is None else round_for_display(value, formula.value),
        family_parameters=_evaluate_family_parameters(formula.value, context),
    )


def _evaluate_family_parameters(expr: Expr, context: SampleContext) -> tuple[float, ...]:
    """Return the parameters of `expr` if it is a distribution that the data determine; else an empty tuple."""

    def flatten(value: numeric.Value) -> tuple[float, ...]:
        return tuple(each for part in value for each in flatten(part)) if type(value) is tuple else (float(value),)

    with suppress(numeric.EvaluationError):
        return (
            flatten(evaluate_formula(expr, context.point)) if expr.op is ops.DISTRIBUTION and context.is_numeric else ()
        )
    return ()


def build_numeric_result(label: Expr, value: numeric.Value, check: NumericCheck) -> Result:
    decimals = format_decimals(value)
    return Result(label, Verdict.CHECKED, values=decimals, decimals=round_for_display(value), checks=(check,))


def build_undecided_result(label: Expr, reason: str) -> Result:
    return Result(label, Verdict.UNDECIDED, reason=reason)


def build_nonexistent_result(
    label: Expr, reason: str, verdict: Verdict = Verdict.CHECKED, steps: Iterable[Step] = ()
) -> Result:
    """Return a result that does not exist or is not unique. `verdict` applies to that conclusion."""
    return Result(label, verdict, reason=reason, exists=False, steps=tuple(steps))


def build_check(label: Expr, method: str, context: SampleContext, point: Point, value: numeric.Value) -> NumericCheck:
    """Return the record that `method` gave `value` at `point`."""
    coordinates = ["the data"] if context.point else []
    for unknown in context.unknowns:
        if unknown.name in point:
            coordinates.append(f"${to_text(unknown)} = {numeric.format_value(point[unknown.name])}$")
    description = f"${to_text(label)}$" + (f" at {', '.join(coordinates)}" if coordinates else "")
    return NumericCheck(method, description, numeric.format_decimal(value, RESULT_DIGITS), RESULT_DIGITS)


def _is_applicable(formula: Formula, point: Point) -> bool:
    """Return whether no condition of `formula` fails at `point`, and it can be evaluated there."""
    if any(numeric.evaluate_assumption(condition, point) is False for condition in formula.conditions):
        return False
    try:
        evaluate_formula(formula.value, point)
    except numeric.UnknownValueError:  # too many digits cancel, as in 1 + erf(-50)
        return False
    return True
