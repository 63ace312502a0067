"""Decide whether one equation follows from another, as a step in solving it."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, pairwise
from typing import Any

from bayes_sym import kernel, numeric, tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, call, node, number, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.numeric.counterexamples.formatting import format_assignments, list_assignments
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification.decision import Cause, Decision, Witness
from bayes_sym.verification.engine import decide
from bayes_sym.verification.rounding import is_within_rounding_error
from bayes_sym.verification.verdict import Verdict

Assumptions = tuple[Expr, ...]
Solution = dict[str, Any]

_MAX_POINT_COUNT = 24
_REQUIRED_AGREEMENT_COUNT = 6
_MAX_UNKNOWN_COUNT = 4
_DIGITS = 50
_MAX_EXACT_DENOMINATOR = 10**9
# The grid avoids round numbers, which are often roots or poles.
_MAGNITUDES = [1e-4, 1e-3, 0.011, *(k / 9.7 for k in range(1, 10)), 0.991, 0.9999, *(1.01 * 1.7**k for k in range(18))]
_GRID = [-magnitude for magnitude in reversed(_MAGNITUDES)] + _MAGNITUDES


def check_implication(before: Expr, after: Expr, assumptions: Assumptions, timeout: float, effort: str) -> Decision:
    """Decide whether the equation `after` follows from `before`.

    Selecting one of several roots is a valid step, so it is refuted only where the two share no solution.
    """
    after = strip_decorations(after, before)
    if new_keys := sorted(analyze_symbols(after).keys - analyze_symbols(before).keys):
        name = new_keys[0].partition("(")[0].strip("[]")
        return Decision(Verdict.UNDECIDED, f"the equation before it does not have {name}")
    identity, reason = build_sufficient_identity(before, after)
    try:
        if (decision := decide(identity, assumptions, timeout=timeout, effort=effort)).is_confirmed:
            return decision._replace(reason=reason)
    except InputError:  # at a wrong root, the equation may be defined nowhere
        pass
    return _compare_solutions(before, after, assumptions)


def strip_decorations(after: Expr, before: Expr) -> Expr:
    """Return `after` with each new decorated symbol, such as θ̂, replaced by its base symbol in `before`."""
    old_names, new_names = get_free_symbols(before), get_free_symbols(after)
    bases = {name: split_name(name).base for name in new_names - old_names}
    return substitute(after, {name: symbol(base) for name, base in bases.items() if base in old_names - new_names})


def _get_isolated_root(equation: Expr) -> tuple[Expr, Expr] | None:
    """Return (unknown, value) if one side of `equation` is a symbol that the other side lacks."""
    for unknown, value in (equation.args, equation.args[::-1]):
        if unknown.op is ops.SYMBOL and unknown.name not in get_free_symbols(value):
            return unknown, value
    return None


def _get_residual(equation: Expr) -> Expr:
    return equation.args[0] - equation.args[1]


def build_sufficient_identity(before: Expr, after: Expr) -> tuple[Expr, str]:
    """Return an identity that makes the step valid, and the reason to report if it holds."""
    if root := _get_isolated_root(before):
        return substitute(after, {root[0].name: root[1]}), "it holds at the value just found"
    if root := _get_isolated_root(after):
        return substitute(before, {root[0].name: root[1]}), "it solves the equation before it"
    if before.args[0] == call("exp", after.args[0]):
        return node(ops.EQ, before.args[1], call("exp", after.args[1])), "it is the logarithm of the equation before it"
    return node(ops.EQ, _get_residual(before), _get_residual(after)), "it is the same equation, rearranged"


def _compare_solutions(before: Expr, after: Expr, assumptions: Assumptions) -> Decision:
    """Try a proof from `before`, and test `after` at numeric solutions of `before` for each unknown in turn."""
    proof = tactics.prove(after, (*assumptions, before))
    required_count = 1 if proof else _REQUIRED_AGREEMENT_COUNT
    failures = []
    for unknown in _select_unknowns(before, after, assumptions):
        agreement_count, counterexample = _test_solutions(before, after, unknown, assumptions, required_count)
        if counterexample:
            failures.append(_build_refutation(before, after, counterexample))
            if counterexample[unknown.name].denominator <= _MAX_EXACT_DENOMINATOR:
                break  # no other unknown gives a simpler witness than a rational root
        elif agreement_count and isinstance(proof, kernel.Proof) and not failures:
            return Decision.from_proof(proof, "it follows from the equation before it")
        elif agreement_count == _REQUIRED_AGREEMENT_COUNT or (
            agreement_count and len(analyze_symbols(before).keys) == 1
        ):
            reason = "it shares a solution with the equation before it, wherever that was tried"
            return Decision(Verdict.CHECKED, reason)
    if failures and not proof:
        return min(failures, key=lambda decision: len(decision.witness.where) if decision.witness else 0)
    return Decision(Verdict.UNDECIDED, "no solutions were found to compare the two equations by")


def _select_unknowns(before: Expr, after: Expr, assumptions: Assumptions) -> list[Expr]:
    """Return the shared symbols to solve for: isolated ones first, integers last, and no summation bounds."""
    integers = {assumption.args[0].name for assumption in assumptions if assumption.op is ops.INTEGER}
    isolated = {root[0].name for root in map(_get_isolated_root, (before, after)) if root}
    names = (get_free_symbols(before) & get_free_symbols(after)) - analyze_symbols(before).index_symbols
    ordered = sorted(names, key=lambda name: (name not in isolated, name in integers, name))
    return [symbol(name) for name in ordered[:_MAX_UNKNOWN_COUNT]]


def _test_solutions(
    before: Expr, after: Expr, unknown: Expr, assumptions: Assumptions, required_count: int
) -> tuple[int, Solution | None]:
    """Return the number of points at which the equations share a solution, and a counterexample if one is found."""
    agreement_count = 0
    for point in islice(numeric.sample_points((before, after), assumptions), _MAX_POINT_COUNT):
        counterexample = None
        for solution in _iterate_solutions(before, unknown, point, assumptions):
            is_shared = _is_satisfied(after, solution)
            if is_shared:
                agreement_count, counterexample = agreement_count + 1, None
                break
            if is_shared is False and counterexample is None:
                counterexample = solution
        # A double root has no sign change and is missed, so `after` must also have a root that `before` lacks.
        converse = (_is_satisfied(before, solution) for solution in _iterate_solutions(after, unknown, point, ()))
        if counterexample and set(converse) == {False}:
            return agreement_count, counterexample
        if agreement_count == required_count:
            break
    return agreement_count, None


def _iterate_solutions(
    equation: Expr, unknown: Expr, point: numeric.Point, assumptions: Assumptions
) -> Iterator[Solution]:
    """Yield `point` with `unknown` set to each root of `equation` on the grid that satisfies `assumptions`."""
    residual = _get_residual(equation)
    if analyze_symbols(residual).is_estimated:
        return
    samples = zip(_GRID, numeric.evaluate_curve(residual, unknown, _GRID, point), strict=True)
    for (low, low_residual), (high, high_residual) in pairwise(samples):
        if not low_residual * high_residual < 0:
            continue
        bracket = number(Fraction(low)), number(Fraction(high))
        try:
            root = numeric.to_fraction(numeric.find_root(residual, unknown, *bracket, point, digits=_DIGITS + 10))
        except numeric.EvaluationError:
            continue
        rounded = root.limit_denominator(_MAX_EXACT_DENOMINATOR)
        solution = {**point, unknown.name: rounded if abs(rounded - root) < Fraction(1, 10**_DIGITS) else root}
        if _is_satisfied(equation, solution) and all(
            numeric.evaluate_assumption(condition, solution) for condition in assumptions
        ):
            yield solution


def _is_satisfied(equation: Expr, point: numeric.Point) -> bool | None:
    """Return whether `equation` holds at `point`; None if the residual could be due to an inexact root."""
    try:
        sides = [numeric.to_fraction(numeric.evaluate(side, point, digits=_DIGITS + 10)) for side in equation.args]
    except numeric.EvaluationError:
        return None
    scale = 1 if ZERO in equation.args or 0 in sides else max(map(abs, sides))
    relative_residual = abs(sides[0] - sides[1]) / scale
    if relative_residual < Fraction(1, 10 ** (_DIGITS - 10)):
        return True
    return False if relative_residual > Fraction(1, 10**15) else None


def _build_refutation(before: Expr, after: Expr, solution: Solution) -> Decision:
    """Refute `after` at a `solution` of `before`, unless rounded decimals explain the residual."""
    if is_within_rounding_error(after.args[0], after.args[1], solution):
        reason = "it is off by no more than the rounding of its decimals can explain"
        return Decision(Verdict.UNDECIDED, reason, cause=Cause.ROUNDING)
    left, right = (numeric.format_value(numeric.evaluate(side, solution)) for side in after.args)
    point = list_assignments(solution, (before, after))
    where = format_assignments(point)
    sentence = f"At {where}, the first equation holds, but the sides of the second are {left} and {right}."
    return Decision.from_witness(Witness(point, where, left, right, sentence))
