"""SymPy alone as a batch command: `with_sympy.py TASK`, where TASK is claims, matrices or means.

It uses the parser of bayes-sym. With `--parse-only` it stops after parsing, so that this time can be subtracted.
"""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sympy
from measurement import TIMEOUT, Case, serve_batch
from with_sympy_matrices import decide_matrix_claim

from bayes_sym import distributions
from bayes_sym.algebra.sympy_backend.translation import SympyTranslator
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, mul, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.parsing import read, read_problem

_ORDERS = (ops.LT, ops.LE, ops.GT, ops.GE)


class _Timeout(BaseException):
    """Not an Exception, which SymPy would catch."""


class _Bridge(SympyTranslator):
    def to_sympy(self, expr: Expr, bound: frozenset[str] = frozenset()) -> Any:
        if expr.op == ops.LIMIT:
            body, variable, point = (self.to_sympy(arg, bound) for arg in expr.args)
            return sympy.Limit(body, variable, point, expr.name or "+-")
        if expr.op in _ORDERS:
            return sympy.Rel(*(self.to_sympy(arg, bound) for arg in expr.args), expr.op)
        return super().to_sympy(expr, bound)


def _parse_claim(case: Case) -> Case:
    (claim,), facts, _ = read_problem([case["claim"]], case["assume"]).interpretations[0]
    return {"claim": claim, "facts": facts}


def _decide_claim(case: Case) -> bool | None:
    claim, bridge = case["claim"], _Bridge(case["facts"])
    left, right = (bridge.to_sympy(side).doit() for side in claim.args)
    if claim.op in _ORDERS:
        return {sympy.true: True, sympy.false: False}.get(sympy.simplify(sympy.Rel(left, right, claim.op)))
    if claim.op == ops.PROPTO:
        (variable,) = (bridge.to_sympy(fact.args[0]) for fact in case["facts"] if fact.op == ops.VARIABLE)
        return sympy.simplify(sympy.diff(left / right, variable)).is_zero
    equal = sympy.simplify(left - right).is_zero
    return equal if equal is None or claim.op == ops.EQ else not equal


def _parse_model(case: Case) -> Case:
    """Return the joint density of the parameter and the data, and the parameter's range."""
    parameter = symbol(case["parameter"])
    assumed = read_problem([case["parameter"], "x"], case["assume"]).interpretations[0].assumptions
    likelihood, support = _parse_density(case["likelihood"], case["assume"])
    prior, facts = _parse_density(case["prior"], case["assume"])
    observed = [{"x": read(str(x))} for x in case["data"]]
    facts += tuple(substitute(fact, x) for x in observed for fact in (*assumed, *support))
    bridge = _Bridge()
    bounds = [bridge.to_sympy(fact).as_set() for fact in facts if fact.op in _ORDERS]
    joint = mul(prior, *(substitute(likelihood, x) for x in observed))
    return {"joint": joint, "parameter": parameter, "facts": facts, "range": sympy.Intersection(sympy.S.Reals, *bounds)}


def _parse_density(text: str, assume: list[str]) -> tuple[Expr, tuple[Expr, ...]]:
    statement = read(text, assume)
    if statement.op != ops.DISTRIBUTED_AS:
        return statement.args[1], ()
    point, family = statement.args[0], distributions.resolve_distribution(statement.args[1])
    return distributions.build_density(family, point), tuple(distributions.build_support(family, point))


def _compute_mean(case: Case) -> float | None:
    bridge = _Bridge(case["facts"])
    joint, parameter = bridge.to_sympy(case["joint"]), bridge.to_sympy(case["parameter"])
    limits = (parameter, case["range"].inf, case["range"].sup)
    return float(sympy.N(sympy.integrate(parameter * joint, limits) / sympy.integrate(joint, limits), 30))


def _run_with_timeout(solve: Callable[[Case], Any], case: Case) -> Any:
    def raise_timeout(*_: object) -> None:
        raise _Timeout

    signal.signal(signal.SIGPROF, raise_timeout)
    with suppress(_Timeout, Exception):  # SymPy signals failure with exceptions of every type
        try:
            signal.setitimer(signal.ITIMER_PROF, TIMEOUT)
            return solve(case)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return None


if __name__ == "__main__":
    parse, solve = {
        "claims": (_parse_claim, _decide_claim),
        "matrices": (_parse_claim, decide_matrix_claim),
        "means": (_parse_model, _compute_mean),
    }[sys.argv[1]]
    if "--parse-only" in sys.argv:
        solve = len
    serve_batch(lambda case: _run_with_timeout(lambda case: solve(parse(case)), case))
