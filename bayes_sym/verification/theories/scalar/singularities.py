"""Points at which only the right side of an equality is undefined. Only a removable singularity is tolerated."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from flint import fmpq

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, number, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.numeric.counterexamples.tester import ClaimTester, Counterexample
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols

_MAX_POINT_COUNT = 6
_MAX_FACTOR_SIZE = 30  # nodes
_OFFSETS = (Fraction(1, 2**40), Fraction(1, 2**160))
_TOLERANCE = Fraction(1, 10**7)  # the left side may be an estimate
_MAX_CONVERGENCE_RATIO = Fraction(999, 1000)
_ELEMENT_OPS = (ops.INDEX, ops.MEAN)


def find_nonremovable_singularity(tester: ClaimTester, *, probe_denominators: bool) -> Counterexample | None:
    """Return a point at which the right side is undefined and does not tend to the value of the left side.

    The candidates are the points that `tester` has met and, with `probe_denominators`, the roots of the right side's
    denominators. Probing is needless where the left side is continuous, since the sides are equal nearby.
    """
    if analyze_symbols(tester.claim.args[1]).is_estimated:
        return None
    for point in islice(_iterate_denominator_roots(tester), _MAX_POINT_COUNT) if probe_denominators else ():
        counterexample = tester.test_point(point)
        if counterexample and isinstance(counterexample.detail, numeric.EvaluationError):
            return counterexample
    candidates = tester.singularities[:_MAX_POINT_COUNT]
    return next((candidate for candidate in candidates if _is_nonremovable(tester, candidate.point)), None)


def _iterate_denominator_roots(tester: ClaimTester) -> Iterator[Scope]:
    """Yield points that satisfy the assumptions and make a denominator of the right side zero."""
    from bayes_sym.algebra.domain import iterate_domain_conditions
    from bayes_sym.algebra.solving import find_roots
    from bayes_sym.algebra.terms import split_product

    base = tester.sampler.get_point(0)
    conditions = iterate_domain_conditions(tester.claim.args[1])
    denominators = (condition.args[0] for condition in conditions if condition.op is ops.NE)
    for factor in dict.fromkeys(factor for denominator in denominators for factor in split_product(denominator)[1]):
        if base is None or len(get_nodes(factor)) > _MAX_FACTOR_SIZE:
            continue
        for name in tester.sampler.get_independent_symbols(base, get_free_symbols(factor)):
            for root in find_roots(factor, symbol(name), use_sympy=False):
                with suppress(numeric.EvaluationError):
                    value = numeric.evaluate(root, base)
                    if type(value) is fmpq and (point := tester.sampler.update_point(base, {name: value})) is not None:
                        yield point


def _is_nonremovable(tester: ClaimTester, point: Scope) -> bool:
    """Return whether the right side is defined along some path to `point`, and along none tends to the left side."""
    left, right = tester.claim.args
    try:
        target = _evaluate_side(left, point, tester)
    except numeric.EvaluationError:
        return False
    names = sorted(get_free_symbols(right) - analyze_symbols(right).index_symbols)
    names += sorted({part.name for part in get_nodes(right) if part.op in _ELEMENT_OPS})
    has_path = False
    for shifted_names in (*({name} for name in names), set(names)):
        for sign in (1, -1):
            paths = (_shift_variables(right, shifted_names, number(sign * offset)) for offset in _OFFSETS)
            try:
                far_error, near_error = (abs(_evaluate_side(path, point, tester) - target) for path in paths)
            except numeric.EvaluationError:
                continue
            if near_error <= _TOLERANCE * (1 + abs(target)) or near_error < _MAX_CONVERGENCE_RATIO * far_error:
                return False
            has_path = True
    return has_path


def _evaluate_side(side: Expr, point: Scope, tester: ClaimTester) -> Fraction:
    return numeric.to_fraction(numeric.approximate(side, point, tester.assumptions, digits=10))


def _shift_variables(expr: Expr, names: set[str], offset: Expr) -> Expr:
    """Return `expr` with `offset` added to each free symbol and to the elements of each sequence in `names`."""

    def shift_elements(part: Expr) -> Expr:
        if part.op in _ELEMENT_OPS:
            return part + offset if part.name in names else part
        return part.with_args(map(shift_elements, part.args)) if part.args else part

    return substitute(shift_elements(expr), {name: symbol(name) + offset for name in names})
