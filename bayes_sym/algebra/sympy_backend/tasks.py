"""The tasks of the worker process, from trees to trees. Any exception means that SymPy has no result."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy

from bayes_sym.algebra.rederivation.records import Outcome, Task
from bayes_sym.algebra.sympy_backend.translation import SympyTranslator, TranslationError
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr

Assumptions = tuple[Expr, ...]


def rederive(task: Task) -> Outcome:
    from bayes_sym.algebra.rederivation import comparison

    return comparison.rederive(task)


def rederive_matrices(task: Task) -> Outcome:
    from bayes_sym.algebra.rederivation import matrices

    return matrices.rederive_instance(task)


def compute_derivative(expr: Expr, variable: Expr, assumptions: Assumptions) -> Expr:
    translator = SympyTranslator(assumptions, [variable])
    return translator.from_sympy(sympy.diff(translator.to_sympy(expr), translator.to_sympy(variable)))


def solve_equations(residuals: tuple[Expr, ...], variables: tuple[Expr, ...]) -> list[tuple[Expr, ...]]:
    translator = SympyTranslator((), variables)
    unknowns = [translator.to_sympy(variable) for variable in variables]
    numerators = [sympy.numer(sympy.together(translator.to_sympy(residual))) for residual in residuals]
    solutions = []
    for solution in _solve_by_elimination(numerators, unknowns):
        with suppress(TranslationError):  # a complex root, or one that uses a function outside the registry
            solutions.append(tuple(translator.from_sympy(_factor_symbolic(solution[unknown])) for unknown in unknowns))
    return solutions


def _solve_by_elimination(residuals: list[Any], unknowns: list[Any]) -> list[dict[Any, Any]]:
    """Solve `residuals` for `unknowns`, first eliminating those that occur linearly, on which `sympy.solve` is slow."""
    if not unknowns:
        return [{}]
    for residual in residuals:
        for unknown in unknowns:
            polynomial = residual.as_poly(unknown)
            if polynomial is not None and polynomial.degree() == 1 and not polynomial.LC().has(*unknowns):
                root = -polynomial.nth(0) / polynomial.LC()
                others = [
                    sympy.numer(sympy.together(other_residual.subs(unknown, root)))
                    for other_residual in residuals
                    if other_residual is not residual
                ]
                solutions = _solve_by_elimination(others, [other for other in unknowns if other != unknown])
                return [{**solution, unknown: root.subs(solution)} for solution in solutions]
    options = {"check": False, "simplify": False, "cubics": False, "quartics": False, "quintics": False}
    return [
        solution
        for solution in sympy.solve(residuals, unknowns, dict=True, **options)
        if len(solution) == len(unknowns)
    ]


def _factor_symbolic(value: Any) -> Any:
    return sympy.factor(value) if value.free_symbols else value


def find_antiderivative(body: Expr, variable: Expr, assumptions: Assumptions) -> Expr:
    translator = SympyTranslator(assumptions, [variable])
    return translator.from_sympy(
        sympy.integrate(translator.to_sympy(body), translator.to_sympy(variable), conds="none")
    )


def evaluate_integral(body: Expr, variable: Expr, low: Expr, high: Expr, assumptions: Assumptions) -> Expr | None:
    translator = SympyTranslator(assumptions, [variable])
    integrand, *limits = map(translator.to_sympy, (body, variable, low, high))
    value = sympy.integrate(integrand, tuple(limits), conds="none")
    return None if value.has(sympy.Integral) else translator.from_sympy(sympy.gammasimp(value))


def evaluate_sum(body: Expr, variable: Expr, low: Expr, high: Expr, assumptions: Assumptions) -> Expr | None:
    translator = SympyTranslator(assumptions)
    value = translator.to_sympy(Expr(ops.SUM, (body, variable, low, high))).doit()
    value = value.replace(lambda part: isinstance(part, sympy.Piecewise), lambda part: part.args[0].expr)
    return None if value.has(sympy.Sum) else translator.from_sympy(sympy.simplify(value))


def evaluate_limit(body: Expr, variable: Expr, point: Expr, side: str, assumptions: Assumptions) -> Expr:
    translator = SympyTranslator(assumptions, [variable])
    return translator.from_sympy(sympy.limit(*map(translator.to_sympy, (body, variable, point)), dir=side or "+"))


def simplify_with_sympy(expr: Expr, assumptions: Assumptions) -> Expr:
    translator = SympyTranslator(assumptions)
    return translator.from_sympy(sympy.simplify(translator.to_sympy(expr), doit=False))
