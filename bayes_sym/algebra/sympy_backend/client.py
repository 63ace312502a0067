"""Ask SymPy for a candidate result, simplified for display. None means that it has none."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from bayes_sym.algebra.expansion import split_sums
from bayes_sym.algebra.simplification import simplify_for_display
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node


def _run_task(task: str, *args: object) -> Any:
    from bayes_sym.algebra.sympy_backend import worker  # its imports take 10 ms, which most checks never need

    return worker.run_task(task, *args)


def _request_candidate(task: str, *args: object, assumptions: Iterable[Expr]) -> Expr | None:
    facts = tuple(assumptions)
    result = _run_task(task, *args, facts)
    return None if result is None else simplify_for_display(result, facts)


def compute_derivative(expr: Expr, variable: Expr, assumptions: Iterable[Expr] = ()) -> Expr | None:
    return _request_candidate("compute_derivative", expr, variable, assumptions=assumptions)


def solve_equations(equations: Expr | Iterable[Expr], variable: Expr, assumptions: Iterable[Expr] = ()) -> list[Expr]:
    """Return candidate roots, which may be spurious or out of range. If `variable` is a tuple, so is each root.

    Each of `equations` is an equality, or an expression that must be zero. It may contain sums over data.
    """
    listed = [equations] if isinstance(equations, Expr) else equations
    residuals = tuple(
        split_sums(equation.args[0] - equation.args[1] if equation.op is ops.EQ else equation) for equation in listed
    )
    roots = _run_task("solve_equations", residuals, variable.args if variable.op is ops.TUPLE else (variable,)) or []
    return [
        simplify_for_display(node(ops.TUPLE, *root) if variable.op is ops.TUPLE else root[0], assumptions)
        for root in roots
    ]


def find_antiderivative(body: Expr, variable: Expr, assumptions: Iterable[Expr] = ()) -> Expr | None:
    return _request_candidate("find_antiderivative", body, variable, assumptions=assumptions)


def evaluate_integral(
    body: Expr, variable: Expr, low: Expr, high: Expr, assumptions: Iterable[Expr] = ()
) -> Expr | None:
    return _request_candidate("evaluate_integral", body, variable, low, high, assumptions=assumptions)


def evaluate_sum(body: Expr, variable: Expr, low: Expr, high: Expr, assumptions: Iterable[Expr] = ()) -> Expr | None:
    return _request_candidate("evaluate_sum", body, variable, low, high, assumptions=assumptions)


def evaluate_limit(
    body: Expr, variable: Expr, point: Expr, assumptions: Iterable[Expr] = (), side: str = ""
) -> Expr | None:
    return _request_candidate("evaluate_limit", body, variable, point, side, assumptions=assumptions)


def simplify_with_sympy(expr: Expr, assumptions: Iterable[Expr] = ()) -> Expr | None:
    return _request_candidate("simplify_with_sympy", expr, assumptions=assumptions)
