"""Evaluate a derivation's formulas with matrices: the numeric checks of its conclusions, and its plots."""

from __future__ import annotations

from collections.abc import Mapping

from flint import arb, fmpq, fmpq_mat

from bayes_sym.authoring.notation import Assumptions
from bayes_sym.authoring.proof_state import DerivationFailure
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.matrices import get_declarations, get_key
from bayes_sym.numeric.matrices.arithmetic import Matrix, UnsupportedError, create_scalar, get_number
from bayes_sym.numeric.matrices.evaluation import Evaluator
from bayes_sym.numeric.matrices.sampling import compare_values, is_satisfied
from bayes_sym.numeric.matrices.tester import SPOT_CHECK_BITS, MatrixTester, Outcome
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.precision import working_precision
from bayes_sym.verification.writeup import NumericCheck

_SIZE_PATTERN_COUNT = 2
_CURVE_POINT_COUNT = 200
_DISPLAYED_ENTRY_COUNT = 3


def check_at_sampled_matrices(claim: Expr, assumptions: Assumptions, digits: int) -> list[NumericCheck]:
    """Check `claim` at random integer matrices of a few sizes, or raise `DerivationFailure`."""
    tester, checks = MatrixTester(claim, get_declarations(assumptions)), []
    for sizes in tester.sampler.iterate_size_patterns():
        try:
            trial = tester.run_trial(sizes)
        except UnsupportedError as error:
            raise DerivationFailure(f"${to_text(claim)}$ could not be checked: {error}") from None
        where = ", ".join(["random integer matrices", *(f"${name} = {size}$" for name, size in sizes.items())])
        if trial.outcome is Outcome.FAILS:
            raise DerivationFailure(f"the numbers do not confirm ${to_text(claim)}$ at {where}")
        if trial.outcome is Outcome.HOLDS:
            checks.append(_describe_check(trial.left, where, digits))
        if len(checks) == _SIZE_PATTERN_COUNT:
            break
    if not checks:
        raise DerivationFailure(f"no point was found that meets the assumptions of ${to_text(claim)}$")
    return checks


def check_at_matrices(
    claim: Expr, assumptions: Assumptions, values: Mapping[str, Expr], where: str, digits: int
) -> NumericCheck:
    """Check `claim` where each name has its value in `values`, or raise `DerivationFailure`."""
    with working_precision(SPOT_CHECK_BITS):
        evaluator = _create_evaluator(assumptions, values)
        left, right = map(evaluator.evaluate, claim.args)
        if not compare_values(claim.op, left, right):
            raise DerivationFailure(f"the numbers do not confirm ${to_text(claim)}$ at {where}")
        return _describe_check(left, where, digits)


def tabulate_curve(
    formula: Expr, variable: Expr, span: tuple[float, float], assumptions: Assumptions, values: Mapping[str, Expr]
) -> tuple[tuple[float, float], ...]:
    """Return points on the graph of the scalar `formula`, as the scalar `variable` runs over `span`."""
    low, high = (fmpq(*float(bound).as_integer_ratio()) for bound in span)
    points = []
    with working_precision(SPOT_CHECK_BITS):
        for step in range(_CURVE_POINT_COUNT + 1):
            position = low + (high - low) * step / _CURVE_POINT_COUNT
            evaluator = _create_evaluator(assumptions, values, {variable.name: create_scalar(position)})
            points.append((float(position), float(arb(get_number(evaluator.evaluate(formula))))))
    return tuple(points)


def _create_evaluator(
    assumptions: Assumptions, values: Mapping[str, Expr], bindings: Mapping[str, Matrix] = {}
) -> Evaluator:
    """Return an evaluator for `values`, which also give the sizes. Raise `InputError` if they break an assumption."""
    declarations, sizes = get_declarations(assumptions), dict[str, Matrix]()

    def look_up_value(named: Expr, _: tuple[Matrix, ...]) -> Matrix:
        if named.op is ops.SYMBOL and named.name in values:
            return evaluator.evaluate(values[named.name])
        if named.name not in sizes:
            raise InputError(f"the point has no value for {get_key(named)}")
        return sizes[named.name]

    evaluator = Evaluator(declarations, look_up_value, bindings)
    for name in values.keys() & declarations.shapes.keys():
        matrix = evaluator.evaluate(values[name])
        for size, count in zip(declarations.shapes[name], (matrix.nrows(), matrix.ncols()), strict=True):
            if size.op is ops.SYMBOL:
                sizes.setdefault(size.name, create_scalar(fmpq(count)))
            if evaluator.evaluate_size(size) != count:
                raise InputError(f"the value of {name} does not have its declared shape")
    for assumption in assumptions:
        is_condition = assumption.op is ops.PROPERTY or assumption in declarations.constraints
        if is_condition and assumption.op is not ops.RANDOM and not is_satisfied(assumption, evaluator, 0):
            raise InputError(f"the point breaks the assumption {to_text(assumption)}")
    return evaluator


def _describe_check(value: Matrix, where: str, digits: int) -> NumericCheck:
    """Return the record of a passed check, with the first few entries of `value` by rows."""
    entries = [arb(entry) for entry in value.entries()]
    text = ", ".join("0" if entry.contains(0) else f"{float(entry):.4g}" for entry in entries[:_DISPLAYED_ENTRY_COUNT])
    if len(entries) > 1:
        text = f"({text}{', …' * (len(entries) > _DISPLAYED_ENTRY_COUNT)})"
    return NumericCheck("exact arithmetic" if isinstance(value, fmpq_mat) else "ball arithmetic", where, text, digits)
