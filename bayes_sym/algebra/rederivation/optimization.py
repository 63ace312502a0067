"""Have SymPy maximize: by the score equations, by a Lagrange multiplier, or up to an increasing function."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from bayes_sym.algebra.rederivation.evaluation import evaluate_expression
from bayes_sym.algebra.rederivation.model import Model
from bayes_sym.algebra.rederivation.sympy_helpers import expand_logarithm, split_by_linearity


class NoAnswer(Exception):
    """SymPy did not find a unique answer."""


def find_maximizer(model: Model, objective: Any, variables: Sequence[Any]) -> Any:
    """Return the tuple at which the gradient is 0, or else the endpoint toward which `objective` increases."""
    record = model.recorder
    objective = evaluate_expression(model, objective)
    factors = [each for each in sympy.Mul.make_args(objective) if each.has(*variables)]
    is_product = len(factors) > 1 or objective.has(sympy.Product) or not objective.is_rational_function(*variables)
    if is_product and not objective.is_Add and not objective.could_extract_minus_sign():
        objective = record.call("objective", expand_logarithm, sympy.log(objective))
    objective = record.call("objective", split_by_linearity, objective)
    statistics = {each: sympy.Symbol(f"sum_{index}", real=True) for index, each in enumerate(_list_sums(objective), 1)}
    if any(each.has(*variables) for each in statistics):
        raise NoAnswer
    objective = record.call_method("objective", objective, "xreplace", statistics)
    scores = [record.call(f"score_{index}", sympy.diff, objective, each) for index, each in enumerate(variables, 1)]
    numerators = [sympy.numer(sympy.together(score)) for score in scores]
    solutions = record.call(
        "solutions", sympy.solve, numerators, list(variables), dict=True, check=False, simplify=False
    )
    solutions = [each for each in solutions if len(each) == len(variables) and _may_be_allowed(model, each)]
    if len(variables) == 1 and objective.is_polynomial(*variables):
        curvature = sympy.diff(scores[0], variables[0])
        solutions = [each for each in solutions if not model.implies(curvature.xreplace(each) > 0)]
    if len(solutions) == 1:
        maximizer = sympy.Tuple(*(solutions[0][each] for each in variables))
        return record.call_method("value", maximizer, "xreplace", {name: each for each, name in statistics.items()})
    if solutions or len(variables) > 1:
        raise NoAnswer
    return _find_endpoint(model, scores[0], variables[0])


def _list_sums(expr: Any) -> list[Any]:
    return sorted(expr.atoms(sympy.Sum, sympy.Integral), key=sympy.default_sort_key)


def _may_be_allowed(model: Model, solution: dict[Any, Any]) -> bool:
    violations = (each.negated.xreplace(solution) for each in model.hypotheses if each.has(*solution))
    return not any(map(model.implies, violations))


def find_bounds(model: Model, variable: Any) -> tuple[Any, Any]:
    """Return the hypotheses `low <= variable` and `variable <= high`, in their closed or strict form."""
    lower = next((each for each in model.hypotheses if each.gts == variable), None)
    upper = next((each for each in model.hypotheses if each.lts == variable), None)
    if lower is None or upper is None:
        raise NoAnswer
    return lower, upper


def _find_endpoint(model: Model, score: Any, variable: Any) -> Any:
    """Return the endpoint toward which a monotone objective increases, or the empty set if it is excluded."""
    lower, upper = find_bounds(model, variable)
    odds = sympy.Symbol("odds", positive=True)
    model.recorder.add_comment("The score has no zero in the range, so its sign decides.")
    score = model.recorder.call(
        "score", sympy.factor, score.subs(variable, (lower.lts + upper.gts * odds) / (1 + odds))
    )
    for relation, bound, endpoint in ((score < 0, lower, lower.lts), (score > 0, upper, upper.gts)):
        if model.implies(relation):
            return sympy.S.EmptySet if bound.rel_op in ("<", ">") else sympy.Tuple(endpoint)
    raise NoAnswer


def find_root(model: Model, residual: Any, variable: Any) -> Any:
    """Return the zero of `residual` within the bounds of `variable`, by bisection."""
    record, (lower, upper) = model.recorder, find_bounds(model, variable)
    unknown = sympy.Symbol("unknown", real=True)  # `nsolve` generates code, which must hold no name of the user's
    residual = record.call_method("residual", evaluate_expression(model, residual), "xreplace", {variable: unknown})
    if residual.free_symbols != {unknown} or residual.atoms(AppliedUndef):
        raise NoAnswer
    root = record.call("value", sympy.nsolve, residual, (lower.lts, upper.gts), solver="bisect", prec=40, verify=False)
    return record.call("value", sympy.N, root, 18)


def find_maximum(model: Model, objective: Any, name: str) -> Any:
    """Return the greatest value of `objective` over the symbol or the sequence called `name`."""
    sequence = model.translator.get_sequence(name)
    if objective.has(sequence):
        return _maximize_over_sequence(model, objective, sequence)
    variable, objective = model.translator.get_symbol(name), evaluate_expression(model, objective)
    (maximizer,) = find_maximizer(model, objective, [variable])
    return model.recorder.call_method("value", objective, "subs", variable, maximizer)


def _maximize_over_sequence(model: Model, objective: Any, sequence: Any) -> Any:
    """Maximize a sum of terms in one element each, where an assumed bound on another such sum is attained."""
    record = model.recorder
    (constraint,) = (each for each in model.relations if each.has(sequence) and isinstance(each.args[0], sympy.Sum))
    coefficient, total = objective.as_coeff_Mul()
    index, multiplier = total.variables[0], sympy.Symbol("multiplier", positive=True)
    element = sympy.Symbol("element", **sequence[index].assumptions0)
    term = coefficient * total.function.xreplace({sequence[index]: element})
    weight = constraint.lhs.function.xreplace({constraint.lhs.variables[0]: index}).xreplace({sequence[index]: element})
    record.add_comment("Make the Lagrangian stationary in each element, then meet the constraint.")
    score = record.call("score", sympy.diff, term - multiplier * weight, element)
    (optimum,) = record.call("solutions", sympy.solve, score, element, check=False)
    used = sympy.Sum(sympy.simplify(weight.subs(element, optimum)), *total.limits)
    used = model.substitute(record.call("used", split_by_linearity, used), "used")
    statistics = {each: sympy.Symbol(f"sum_{index}", positive=True) for index, each in enumerate(_list_sums(used), 1)}
    (solution,) = record.call("solutions", sympy.solve, used.xreplace(statistics) - constraint.rhs, multiplier)
    solution = solution.xreplace({name: each for each, name in statistics.items()})
    optimum = record.call_method("optimum", optimum, "subs", multiplier, solution)
    best = record.call("term", expand_logarithm, term.subs(element, optimum))
    return record.assign("value", sympy.Sum(best, *total.limits))


def reduce_objective(model: Model, objective: Any, name: str) -> Any:
    """Return the simplest objective that is an increasing function of `objective`, as a function of `name`."""
    record = model.recorder
    objective = evaluate_expression(model, objective, expand_powers=False)
    if objective.has(sympy.exp) and not objective.is_Add:
        objective = record.call("objective", expand_logarithm, sympy.log(objective))
    objective = _drop_constants(model, record.call("objective", split_by_linearity, objective, False), name)
    if all(isinstance(term, sympy.log) or isinstance(-term, sympy.log) for term in sympy.Add.make_args(objective)):
        objective = _drop_constants(model, record.assign("objective", sympy.exp(objective)), name)
    return objective


def _drop_constants(model: Model, objective: Any, name: str) -> Any:
    """Drop the terms, and then the positive factors, that do not depend on the symbol or the function `name`."""

    def is_varying(part: Any) -> bool:
        functions = (each.func.__name__ for each in part.atoms(AppliedUndef))
        return name in {*map(str, part.free_symbols), *functions}

    expanded = sympy.expand_mul(expand_logarithm(objective), deep=False)
    varying = sympy.Add(*filter(is_varying, sympy.Add.make_args(expanded)))
    factors = sympy.Mul.make_args(sympy.factor_terms(varying) if varying.is_Add else varying)
    constant = sympy.Mul(*(each for each in factors if not is_varying(each)))
    signs = [sign for sign in (1, -1) if model.implies(sign * constant > 0)]
    if not signs:
        raise NoAnswer
    reduced = signs[0] * sympy.Mul(*filter(is_varying, factors))
    if reduced != objective:
        model.recorder.add_comment("Drop the constant terms and the positive constant factor.")
        model.recorder.assign("objective", reduced)
    return reduced
