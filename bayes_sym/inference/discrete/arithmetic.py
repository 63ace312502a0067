"""Verify arithmetic on a table's numbers, and select its optimal entry."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, node, number
from bayes_sym.inference.discrete.tables import SymbolTable, get_result_name
from bayes_sym.inference.results.cross_check import Formula, build_nonexistent_result, cross_check_formula
from bayes_sym.inference.results.decimals import WORKING_DIGITS, build_decimal
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.results.substitution import substitute_data
from bayes_sym.inference.symbolic.sample_context import SampleContext
from bayes_sym.verification import Verdict, combine_verdicts
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step

_EMPTY_CONTEXT = SampleContext((), {}, {}, {}, ())
_MAX_LISTED_TIE_COUNT = 10


def build_literal(value: Fraction) -> Expr:
    """Return `value` as a decimal if that is short, or else as a fraction."""
    if value < 0:
        return -build_literal(-value)
    if value.denominator == 1 or 10**6 % value.denominator or value.denominator in (8, 16, 32, 64):
        return number(value)
    return build_decimal(format(Decimal(value.numerator) / value.denominator, "f"))


def compute_result(
    label: Expr, expr: Expr, reason: str, value: Fraction | None = None, definition: Expr | None = None
) -> Result:
    """Return the verified value of the constant `expr`, which instantiates the symbolic `definition`.

    `value` is its exact value, if that is rational.
    """
    exact = substitute_data(expr, _EMPTY_CONTEXT) if value is None else number(value)
    recorder = StepRecorder()
    if definition is not None:
        recorder.add_definition(label, definition, reason)
    recorder.add_definition(label, expr, "" if definition else reason)
    claim = node(ops.EQ, expr, exact)
    if exact != expr and not recorder.prove_claim(claim, ""):
        recorder.steps.append(Step(claim, "", Verdict.CHECKED))
    formula = Formula(exact, (), tuple(recorder.steps))
    method = "ball arithmetic" if value is None else "exact arithmetic"
    evaluate = partial(numeric.evaluate, expr, digits=WORKING_DIGITS)
    return cross_check_formula(label, formula, _EMPTY_CONTEXT, evaluate, method).with_fields(exact=exact, checks=())


def compute_expectation(
    label: Expr, pairs: Sequence[tuple[Fraction, Fraction]], reason: str
) -> tuple[Result, Fraction]:
    """Return the sum of the products of the (value, probability) `pairs`, as a result and as a fraction."""
    total = sum((value * probability for value, probability in pairs), Fraction(0))
    expr = add(*(node(ops.MUL, build_literal(value), build_literal(probability)) for value, probability in pairs))
    return compute_result(label, expr, reason, total), total


def verify_comparison(comparison: Expr, reason: str) -> Step:
    """Return a step for the constant `comparison`, with the strongest verdict that can be established."""
    recorder = StepRecorder()
    if recorder.prove_claim(comparison, reason):
        return recorder.steps[0]
    return Step(
        comparison, reason, Verdict.CHECKED if numeric.evaluate_assumption(comparison, {}) else Verdict.UNDECIDED
    )


def select_best(
    scores: Mapping[Hashable, Fraction],
    symbols: SymbolTable,
    label: Expr,
    reason: str,
    *,
    minimize: bool = False,
    results: Mapping[str, Result] | None = None,
) -> tuple[tuple[Hashable, ...], Result]:
    """Return the keys with the optimal score, and a result whose step compares it with the next score.

    If `results` is given, the comparison shows their exact values in place of `scores`.
    """
    ranking = sorted(scores, key=scores.__getitem__, reverse=not minimize)
    best = tuple(key for key in ranking if scores[key] == scores[ranking[0]])
    steps: tuple[Step, ...] = ()
    if len(best) < len(ranking):
        first, second = (
            (results[get_result_name(key)].exact if results else None) or number(scores[key])
            for key in (best[0], ranking[len(best)])
        )
        steps = (verify_comparison(node(ops.LT if minimize else ops.GT, first, second), reason),)
    verdict = combine_verdicts(step.verdict for step in steps)
    if len(best) > 1:
        tied = " and ".join(symbols[key].name for key in best[:_MAX_LISTED_TIE_COUNT])
        return best, build_nonexistent_result(label, f"{tied} are tied", verdict, steps)
    return best, Result(label, verdict, symbols[best[0]], steps=steps)
