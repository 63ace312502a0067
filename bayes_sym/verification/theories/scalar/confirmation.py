"""Confirm a counterexample whose values are estimates, as of integrals, series, limits or optima."""

from __future__ import annotations

from flint import fmpq

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.traversal import get_bound_variables
from bayes_sym.numeric.counterexamples.comparison import Comparison
from bayes_sym.numeric.counterexamples.tester import ClaimTester, Counterexample
from bayes_sym.numeric.evaluation.adaptive import create_scope, get_precision_bits
from bayes_sym.numeric.evaluation.assumptions import check_assumptions
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.values import Value, find_simplest_fraction, get_midpoint, to_ball
from bayes_sym.printing import to_text
from bayes_sym.runtime.precision import working_precision
from bayes_sym.verification.decision import Witness
from bayes_sym.verification.theories.scalar.witnesses import build_sentence, build_witness, format_distinct_values

_SECOND_METHOD_DIGITS = 18
_OPTIMIZER_OPS = (ops.ARGMAX, ops.ARGMIN)


def are_estimates_consistent(tester: ClaimTester, closed_claim: Expr, counterexample: Counterexample) -> bool:
    """Return whether the estimate of each side at `counterexample` agrees with that side of `closed_claim`."""
    for side, closed_form in zip(tester.claim.args, closed_claim.args, strict=True):
        if side != closed_form:
            outcome = numeric.create_tester(node(ops.EQ, side, closed_form), tester.assumptions).compare_at(
                counterexample.point, 8
            )
            if (
                isinstance(outcome, numeric.DivergenceError)
                or isinstance(outcome, Comparison)
                and outcome.holds is False
            ):
                return False
    return True


def confirm_counterexample(tester: ClaimTester, counterexample: Counterexample) -> Witness | None:
    """Return the witness for `counterexample` if it is certified, or a second method reproduces the failure."""
    claim, assumptions, detail = tester.claim, tester.assumptions, counterexample.detail
    if isinstance(detail, numeric.DivergenceError) and any("(" in key for key in tester.keys):
        return None  # the divergence may be due to the sampled example functions
    witness = build_witness(claim, assumptions, counterexample)
    if isinstance(detail, Comparison) and detail.certified:
        return witness
    if claim.op is ops.EQ and isinstance(detail, Comparison) and any(side.op in _OPTIMIZER_OPS for side in claim.args):
        return _confirm_wrong_optimum(tester, counterexample, detail, witness)
    digits = max(_SECOND_METHOD_DIGITS, counterexample.digits)
    try:
        second = numeric.compare(claim, counterexample.point, assumptions, digits=digits, use_mpmath=True)
    except numeric.EvaluationError as failure:
        return witness if type(failure) is type(detail) else None
    if not isinstance(detail, Comparison) or second.holds is not False:
        return None
    with working_precision(get_precision_bits(_SECOND_METHOD_DIGITS)):
        return witness if _are_close(detail.left, second.left) and _are_close(detail.right, second.right) else None


def _are_close(first: Value, second: Value) -> bool:
    if type(first) is tuple:
        return all(map(_are_close, first, second))
    first, second = to_ball(first), to_ball(second)
    return bool(first.overlaps(second) or abs(first - second) * 10**4 < abs(first))


def _confirm_wrong_optimum(
    tester: ClaimTester, counterexample: Counterexample, comparison: Comparison, witness: Witness
) -> Witness | None:
    """Return `witness` reworded if the claimed optimizer is infeasible, or the objective is better at another point."""
    optimizer, claimed_expr = tester.claim.args
    computed, claimed = comparison.left, comparison.right
    computed_text, claimed_text = witness.left, witness.right
    if optimizer.op not in _OPTIMIZER_OPS:
        optimizer, claimed_expr = claimed_expr, optimizer
        computed, claimed = claimed, computed
        computed_text, claimed_text = claimed_text, computed_text
    label = to_text(optimizer.args[1])
    with working_precision(get_precision_bits(100)):
        scope = create_scope(counterexample.point, tester.assumptions, 30)
        if not analyze_symbols(claimed_expr).is_estimated:
            claimed = compile_expr(claimed_expr)(scope)
        try:
            best_value = _evaluate_objective(optimizer, tuple(map(_pick_rational, _to_tuple(computed))), scope, tester)
            claimed_value = _evaluate_objective(optimizer, _to_tuple(claimed), scope, tester)
        except numeric.EvaluationError:
            return None
        sign = 1 if optimizer.op is ops.ARGMAX else -1
        if claimed_value is None:
            clause = f"the optimum is at {label} = {computed_text}, and {claimed_text} is outside the range"
        elif best_value is not None and (best_value - claimed_value) * sign > 0:
            better, worse, remark = format_distinct_values(best_value, claimed_value)
            clause = f"the objective is {worse} at {label} = {claimed_text}, but {better} at {computed_text}{remark}"
        else:
            return None
    return witness._replace(kind="optimum", sentence=build_sentence(witness.where, clause))


def _evaluate_objective(
    optimizer: Expr, coordinates: tuple[Value, ...], scope: Scope, tester: ClaimTester
) -> Value | None:
    """Return the objective of `optimizer` at `coordinates`, or None if they are infeasible or it is undefined."""
    names = [variable.name for variable in get_bound_variables(optimizer)]
    scope.update(zip(names, coordinates, strict=True))
    constraints = (
        assumption for assumption in tester.assumptions if analyze_symbols(assumption).keys.intersection(names)
    )
    try:
        return compile_expr(optimizer.args[0])(scope) if check_assumptions(constraints, scope) else None
    except numeric.UndefinedError:
        return None


def _to_tuple(value: Value) -> tuple[Value, ...]:
    return value if type(value) is tuple else (value,)


def _pick_rational(value: Value) -> Value:
    """Return the simplest rational in the ball `value`."""
    if type(value) is fmpq or value.is_exact():
        return value
    return find_simplest_fraction(get_midpoint(value.lower()), get_midpoint(value.upper()))
