"""Domain analysis: the conditions under which an expression is defined, and their satisfiability."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from bayes_sym import numeric, tactics
from bayes_sym.algebra.inequalities import make_strict
from bayes_sym.algebra.intervals import Assumptions
from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, get_rational_value, node, symbol
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.runtime.timeouts import work_limit

_MAX_CONDITION_COUNT = 20
_SAMPLING_BUDGET = 5_000
_POSITIVE_DOMAIN_FUNCTIONS = ("log", "sqrt", "gamma", "beta", "digamma", "lowergamma", "root")


def find_unproved_conditions(expr: Expr, assumptions: Assumptions) -> Assumptions:
    """Return the domain conditions of `expr` that the kernel cannot derive from `assumptions`."""
    integrality = [node(ops.INTEGER, symbol(name)) for name in sorted(analyze_symbols(expr).index_symbols)]
    conditions = dict.fromkeys((*integrality, *iterate_domain_conditions(expr)))
    unstated = [condition for condition in conditions if condition not in assumptions][:_MAX_CONDITION_COUNT]
    return tuple(
        condition
        for condition in unstated
        if get_rational_value(condition.args[0]) is None and not tactics.prove(condition, assumptions)
    )


def iterate_domain_conditions(expr: Expr) -> Iterator[Expr]:
    """Yield the necessary conditions of the quotients, logarithms and roots in `expr`, outside binders."""
    if expr.op in BINDERS:
        return
    for arg in expr.args:
        yield from iterate_domain_conditions(arg)
    exponent = get_rational_value(expr.args[1]) if expr.op is ops.POW else None
    if expr.op is ops.DIV:
        yield node(ops.NE, expr.args[1], 0)
    elif expr.op is ops.CALL and expr.name in ("log", "sqrt"):
        yield node(ops.GT if expr.name == "log" else ops.GE, expr.args[0], 0)
    elif exponent is not None and exponent.denominator > 1:
        yield node(ops.GE if exponent > 0 else ops.GT, expr.args[0], 0)
    elif exponent is not None and exponent < 0:
        yield node(ops.NE, expr.args[0], 0)


def get_positive_operands(expr: Expr) -> tuple[Expr, ...]:
    """Return the operands of the node `expr` that are positive on its principal domain, such as x in log(x) or x^a."""
    if expr.op is ops.CALL and expr.name in _POSITIVE_DOMAIN_FUNCTIONS:
        return expr.args
    if expr.op is ops.POW and ((exponent := get_rational_value(expr.args[1])) is None or exponent.denominator > 1):
        return expr.args[:1]
    return ()


def add_consistent_assumptions(assumptions: Assumptions, candidates: Assumptions) -> Assumptions:
    """Return `assumptions` with those `candidates` that keep the interior nonempty; earlier ones take priority."""
    candidates = tuple(candidate for candidate in candidates if candidate not in assumptions)
    if not candidates or _has_interior_point(assumptions + candidates):
        return assumptions + candidates
    if len(candidates) == 1:
        return assumptions
    middle = len(candidates) // 2
    return add_consistent_assumptions(add_consistent_assumptions(assumptions, candidates[:middle]), candidates[middle:])


@lru_cache(maxsize=1024)
def _has_interior_point(assumptions: Assumptions) -> bool:
    """Return whether the sampler finds a point that satisfies every inequality strictly."""
    with work_limit(_SAMPLING_BUDGET):
        return next(numeric.sample_points((), tuple(map(make_strict, assumptions))), None) is not None
    return False
