"""Have SymPy evaluate the integrals, sums, limits and derivatives of an expression, from the innermost outward."""

from __future__ import annotations

from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from bayes_sym.algebra.rederivation.model import Model
from bayes_sym.algebra.rederivation.sympy_helpers import (
    align_sums,
    expand_logarithm,
    split_by_linearity,
)

_OPERATORS = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit, sympy.Derivative)
_POSITIVE_VARIABLE = sympy.Symbol("abscissa", positive=True)


def evaluate_expression(model: Model, expr: Any, expand_powers: bool = True) -> Any:
    """Return `expr` under the assumed equations, with each operator evaluated as far as SymPy can."""
    record = model.recorder
    expr = model.substitute(expr)
    if any(each.has(sympy.Product) for each in expr.atoms(sympy.log)):
        expr = record.call("value", expand_logarithm, expr)
    expr = _evaluate_operators(model, record.call("value", align_sums, expr))
    if expr.has(sympy.Sum, sympy.Integral):
        expr = _evaluate_operators(model, record.call("value", split_by_linearity, expr, expand_powers))
    return _select_branches(model, model.substitute(expr))


def _evaluate_operators(model: Model, expr: Any) -> Any:
    finished: set[Any] = set()
    while operator := _find_innermost_operator(expr, finished):
        value = _evaluate_operator(model, operator)
        finished |= {operator, *value.atoms(*_OPERATORS)}
        if value != operator:
            expr = (
                value if expr == operator else model.recorder.call_method("value", expr, "xreplace", {operator: value})
            )
    return expr


def _find_innermost_operator(expr: Any, finished: set[Any]) -> Any:
    parts = sympy.postorder_traversal(expr)
    return next((part for part in parts if isinstance(part, _OPERATORS) and part not in finished), None)


def _evaluate_operator(model: Model, operator: Any) -> Any:
    record = model.recorder
    if isinstance(operator, sympy.Derivative):
        return record.call("part", sympy.diff, operator.expr, *map(tuple, operator.variable_count))
    if isinstance(operator, sympy.Limit):
        return _evaluate_limit(model, *operator.args)
    value = operator.function
    for limits in map(tuple, operator.limits):
        if isinstance(operator, sympy.Integral):
            value = _evaluate_integral(model, value, *limits)
        else:
            value = _evaluate_series(model, operator.func, value, limits)
    return value


def _has_arbitrary_terms(body: Any, variable: Any) -> bool:
    return any(each.has(variable) for each in body.atoms(AppliedUndef, sympy.Indexed))


def _evaluate_series(model: Model, operator: Any, body: Any, limits: tuple[Any, ...]) -> Any:
    record, (variable, low, high) = model.recorder, limits
    function = sympy.summation if operator is sympy.Sum else sympy.product
    selects_term = isinstance(body, sympy.Mul) and any(
        isinstance(factor, sympy.KroneckerDelta) and all(each.is_Symbol for each in factor.args) for factor in body.args
    )
    if (high - low).is_Integer or selects_term:
        return _select_branches(model, record.call("part", function, body, limits))
    if _has_arbitrary_terms(body, variable):
        return operator(body, limits)
    body = record.call("term", sympy.powsimp, body)
    value = _select_branches(model, record.call("part", function, body, limits), is_generic=True)
    if value.has(sympy.Sum, sympy.Product):
        return operator(body, limits)
    value = record.call("part", sympy.together, value, deep=True)
    value = record.call("part", sympy.powsimp, value, force=True, combine="base")
    return record.call("part", sympy.simplify, value)


def _select_branches(model: Model, value: Any, is_generic: bool = False) -> Any:
    """Resolve the conditions in `value` that the hypotheses decide. If `is_generic`, take each first branch."""
    conditions = sorted(value.atoms(sympy.Rel), key=sympy.default_sort_key)
    decided = {each: sympy.true for each in conditions if model.implies(each)}
    decided |= {each: sympy.false for each in conditions if model.implies(each.negated)}
    value = model.recorder.call_method("part", value, "xreplace", decided)
    if is_generic and (branches := {each: each.args[0].expr for each in value.atoms(sympy.Piecewise)}):
        model.is_generic = True
        model.recorder.add_comment("Take the generic branch.")
        value = model.recorder.call_method("part", value, "xreplace", branches)
    return value


def _evaluate_integral(model: Model, body: Any, variable: Any, low: Any, high: Any) -> Any:
    record, limits = model.recorder, (variable, low, high)
    if _has_arbitrary_terms(body, variable):
        return sympy.Integral(body, limits)
    if body.is_polynomial(variable):
        antiderivative = record.call_method("antiderivative", sympy.poly(body, variable), "integrate")
        antiderivative = record.call_method("antiderivative", antiderivative, "as_expr")
        record.function_names["integrate"] = None
        upper = record.call_method("upper", antiderivative, "xreplace", {variable: high})
        lower = record.call_method("lower", -antiderivative, "xreplace", {variable: low})
        return record.call("part", sympy.Add, upper, lower)
    if body.has(sympy.Piecewise, sympy.Abs) and (pieces := _split_range(model, body, variable, low, high)):
        return sympy.Add(*(_evaluate_integral(model, piece, variable, *bounds) for piece, bounds in pieces))
    constant, rest = record.call("integrand", sympy.powsimp, body).as_independent(variable, as_Add=False)
    if (standardized := _standardize_gaussian(model, rest, limits)) is not None:
        return record.call("part", sympy.simplify, constant * standardized)
    if low == 0 and high.is_finite is not False and high != 1 and rest.has(sympy.Pow):
        return constant * _evaluate_integral(
            model, _scale_range(model, rest, variable, high), variable, low, sympy.S.One
        )
    if low == 0:  # one symbol for all such integrals lets SymPy reuse its results
        rest, limits = (
            record.call_method("body", rest, "xreplace", {variable: _POSITIVE_VARIABLE}),
            (_POSITIVE_VARIABLE, low, high),
        )
    named, exponents = _name_exponents(model, rest, limits[0], offset=1, is_convergent=(low, high) == (0, 1))
    if exponents and low == 0:
        value = record.call("part", sympy.integrate, named, limits, meijerg=True)
        value = record.call("part", sympy.gammasimp, record.call("part", sympy.hyperexpand, value))
    else:
        value = record.call("part", sympy.integrate, named, limits)
    value = record.call_method("part", _select_branches(model, value, is_generic=True), "xreplace", exponents)
    return record.call("part", sympy.Mul, value, constant)


def _scale_range(model: Model, body: Any, variable: Any, length: Any) -> Any:
    """Return the integrand after the substitution that maps the range from 0 to `length` onto that from 0 to 1."""

    def split_power(power: Any) -> Any:
        base = sympy.cancel(power.base / length)
        return power if base.free_symbols != {variable} else length**power.exp * base**power.exp

    model.is_generic |= not model.implies(length > 0)
    model.recorder.add_comment("Scale the range to the unit interval.")
    scaled = length * body.xreplace({variable: length * variable})
    return scaled.replace(lambda part: part.is_Pow and part.base.has(variable), split_power)


def _split_range(model: Model, body: Any, variable: Any, low: Any, high: Any) -> list[tuple[Any, tuple[Any, Any]]]:
    """Return `body` on each range between its jumps and corners, or nothing if the hypotheses do not order them."""
    zeros = [each.args[0] for each in body.atoms(sympy.Abs)] + [each.lhs - each.rhs for each in body.atoms(sympy.Rel)]
    roots = {each: sympy.solve(each, variable, check=False) for each in zeros if each.has(variable)}
    inner = {root for each in roots.values() for root in each if not model.implies((root <= low) | (root >= high))}
    ranks = {root: sum(model.implies(other < root) for other in inner) for root in inner}
    bounds = [low, *sorted(inner, key=ranks.__getitem__), high]
    if not roots or not all(model.implies(first < second) for first, second in zip(bounds, bounds[1:], strict=False)):
        return []
    pieces = []
    model.recorder.add_comment("Split the range where the integrand has a jump or a corner.")
    for start, end in zip(bounds, bounds[1:], strict=False):
        inside = end - 1 if start.is_infinite else start + 1 if end.is_infinite else (start + end) / 2
        resolved = body.replace(sympy.Abs, lambda each: sympy.Piecewise((each, each >= 0), (-each, True)))
        signs = {each: _decide_at(model, each, variable, inside) for each in resolved.atoms(sympy.Rel)}
        if None in signs.values():
            return []
        pieces.append((resolved.xreplace(signs), (start, end)))
    return pieces


def _decide_at(model: Model, relation: Any, variable: Any, value: Any) -> Any:
    instance = relation.subs(variable, value)
    if model.implies(instance):
        return sympy.true
    return sympy.false if model.implies(sympy.Not(instance)) else None


def _standardize_gaussian(model: Model, body: Any, limits: tuple[Any, ...]) -> Any:
    """Integrate a polynomial times a Gaussian by completing the square. Return None for any other `body`."""
    record, (variable, low, high) = model.recorder, limits
    exponentials = [factor for factor in sympy.Mul.make_args(body) if isinstance(factor, sympy.exp)]
    polynomial = body / sympy.Mul(*exponentials)
    exponent = sympy.Add(*(each.exp for each in exponentials)).as_poly(variable)
    if exponent is None or exponent.degree() != 2 or not polynomial.is_polynomial(variable):
        return None
    quadratic, linear, _ = exponent.all_coeffs()
    if not model.implies(quadratic < 0):
        return None
    record.add_comment("Complete the square, and substitute the standard variable.")
    center, width = record.call("center", sympy.cancel, -linear / (2 * quadratic)), 1 / sympy.sqrt(-quadratic)
    standard = sympy.Symbol("standard", real=True)
    bounds = [each if each.is_infinite else sympy.simplify((each - center) / width) for each in (low, high)]
    height = sympy.exp(sympy.factor(exponent.as_expr().subs(variable, center)))
    terms = sympy.Poly(polynomial.subs(variable, center + width * standard), standard).terms()
    moments = [
        coefficient
        * record.call(
            f"moment_{power}", sympy.integrate, standard**power * sympy.exp(-(standard**2)), (standard, *bounds)
        )
        for (power,), coefficient in terms
    ]
    return height * width * sympy.Add(*moments)


def _name_exponents(
    model: Model, body: Any, variable: Any, offset: int, is_convergent: bool = False
) -> tuple[Any, dict[Any, Any]]:
    """Write each symbolic exponent as `±a - offset` with a new positive symbol `a`, where the hypotheses allow it.

    SymPy knows only the signs of single symbols. Return the new body, and the value of each new symbol.
    `is_convergent` makes `a` positive in any case, as the convergence of an integral over (0, 1) requires.
    """
    powers = [each for each in body.atoms(sympy.Pow) if each.base.has(variable) and not each.exp.has(variable)]
    replacements: dict[Any, Any] = {}
    values: dict[Any, Any] = {}
    for power in sorted(powers, key=lambda each: sympy.default_sort_key(each.base)):
        signs = [sign for sign in (1, -1) if model.implies(sign * (power.exp + offset) > 0)]
        if not signs and is_convergent:
            signs, model.is_generic = [1], True
        if signs and any(not each.exp.is_number for each in powers):
            name = sympy.Symbol(f"exponent_{len(values) + 1}", positive=True)
            replacements[power], values[name] = (
                power.base ** (signs[0] * name - offset),
                signs[0] * (power.exp + offset),
            )
    if values:
        model.recorder.add_comment("Name the exponents, so that SymPy knows their signs.")
    return model.recorder.call_method("body", body, "xreplace", replacements), values


def _evaluate_limit(model: Model, body: Any, variable: Any, target: Any, side: Any) -> Any:
    if _has_arbitrary_terms(body, variable):
        return sympy.Limit(body, variable, target, side)
    if body.is_polynomial(variable) and target.is_finite:
        return model.recorder.call_method("part", body, "subs", variable, target)
    named, exponents = _name_exponents(model, body, variable, offset=0)
    value = model.recorder.call("part", sympy.limit, named, variable, target, str(side))
    return model.recorder.call_method("part", value, "xreplace", exponents)
