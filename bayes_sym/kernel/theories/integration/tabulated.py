"""Integrals from the tables that statistics needs, each times a polynomial by differentiation in a parameter."""

from __future__ import annotations

from flint import fmpq

from bayes_sym.core.expr import PI, Expr, call, symbol
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.context.side_conditions import require_sign
from bayes_sym.kernel.normal_form.exponentials import normalize_exp
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.linear_terms import LinearTerm
from bayes_sym.kernel.order.signs import POSITIVE, ZERO
from bayes_sym.kernel.theories.differentiation.rules import differentiate
from bayes_sym.kernel.theories.integration.bases import extract_bases, get_variable_coefficients, remove_log_terms

MAX_DEGREE = 4

a, b, p, q = map(symbol, "abpq")

# The integral over the real line of exp(q x - p x²) g(a x + b), for each function g.
_GAUSSIAN, _PHASE = call("sqrt", PI / p) * call("exp", q**2 / (4 * p)), a * q / (2 * p) + b
_GAUSSIAN_TRANSFORMS = {
    "erf": _GAUSSIAN * call("erf", _PHASE / call("sqrt", 1 + a**2 / p)),
    **{name: _GAUSSIAN * call(name, _PHASE) * call("exp", -(a**2) / (4 * p)) for name in ("sin", "cos")},
}
_INVERSE_GAUSSIAN = call("sqrt", PI / b) * call("exp", -2 * call("sqrt", a * b))  # ∫₀^∞ exp(-a/x - b x)/√x dx
_VON_MISES = 2 * PI * call("besseli", 0, call("sqrt", a**2 + b**2))  # exp(a cos x + b sin x), over one period


def integrate_tabulated_term(inner: Scope, part: LinearTerm) -> Form | None:
    """Integrate `part`, without its constant, over the range of `inner`. Return None if no table entry matches."""
    assert inner.parent
    outer = inner.parent.with_mode(Mode.STRICT, {})
    for rule in (_integrate_gaussian_transform, _integrate_inverse_gaussian, _integrate_von_mises, _integrate_cauchy):
        if (value := rule(inner, outer, part)) is not None:
            return value
    return None


def _evaluate_derivative(scope: Scope, formula: Expr, parameter: Expr, order: int, **values: Form) -> Form:
    scope.use_lemma("integral-tables")
    for _ in range(order):
        scope.use_lemma("differentiation-under-integral")
        formula = differentiate(formula, parameter)
    return scope.with_mode(Mode.STRICT, values).normalize(formula)


def _integrate_gaussian_transform(inner: Scope, outer: Scope, part: LinearTerm) -> Form | None:
    if any(inner.endpoints) or list(part.monomial.values()) != [1] or part.den.as_constant() is None:
        return None
    atom = inner.table.atoms[next(iter(part.monomial))]
    if atom.kind not in _GAUSSIAN_TRANSFORMS:
        return None
    line, exponent, poly = (get_variable_coefficients(inner, form) for form in (atom.args[0], part.exponent, part.poly))
    if len(line) != 2 or len(exponent) != 3 or not 0 < len(poly) <= MAX_DEGREE + 1:
        return None
    require_sign(outer, -exponent[2], POSITIVE)
    values = {"a": line[1], "b": line[0], "p": -exponent[2], "q": exponent[1]}
    terms = (
        coefficient * _evaluate_derivative(outer, _GAUSSIAN_TRANSFORMS[atom.kind], q, degree, **values)
        for degree, coefficient in enumerate(poly)
    )
    return sum(terms, inner.table.zero) * normalize_exp(outer, exponent[0]) / part.den


def _integrate_inverse_gaussian(inner: Scope, outer: Scope, part: LinearTerm) -> Form | None:
    low, high = inner.endpoints
    if high or not low or not outer.has_sign(low, ZERO) or part.monomial:
        return None
    remainder = remove_log_terms(inner, part.exponent)
    exponent = get_variable_coefficients(inner, remainder * inner.variable)
    if len(exponent) != 3 or exponent[0].num.is_zero():
        return None
    polynomial, bases = extract_bases(inner, part, part.exponent - remainder)
    if len(bases) != 1 or not bases[0].form.is_identical(inner.variable):
        return None
    total, values = inner.table.zero, {"a": -exponent[0], "b": -exponent[2]}
    for coefficient, power in bases[0].expand_terms(polynomial.get_coefficients(inner.generator)):
        shift = (power - fmpq(1, 2)).as_integer()
        if shift is None or abs(shift) > MAX_DEGREE:
            return None
        for value in values.values():
            require_sign(outer, value, POSITIVE)
        derivative = _evaluate_derivative(outer, _INVERSE_GAUSSIAN, b if shift > 0 else a, abs(shift), **values)
        total = total + coefficient * derivative * (-1) ** abs(shift)
    return total * normalize_exp(outer, exponent[1])


def _integrate_von_mises(inner: Scope, outer: Scope, part: LinearTerm) -> Form | None:
    table, (low, high) = inner.table, inner.endpoints
    generators = table.filter_dependent(part.exponent.generators, inner.bit)
    if not (low and high and generators) or table.get_dependencies(part.poly, part.den) & inner.bit:
        return None
    parameters = {"cos": a, "sin": b}
    atoms = [table.atoms[generator] for generator in (*generators, *part.monomial)]
    if not all(atom.kind in parameters and atom.args[0].is_identical(inner.variable) for atom in atoms):
        return None
    values, remainder = {"a": table.zero, "b": table.zero}, part.exponent
    for generator in generators:
        coefficient = values[parameters[table.atoms[generator].kind].name] = part.exponent.differentiate(generator)
        remainder = remainder - coefficient * table.atoms[generator].form
    periods = ((high - low) / outer.normalize(2 * PI)).as_constant()
    is_half_period = periods == fmpq(1, 2) and low.num.is_zero() and all(atom.kind == "cos" for atom in atoms)
    if table.get_dependencies(remainder, *values.values()) & inner.bit or not (periods == 1 or is_half_period):
        return None
    formula = _VON_MISES
    for generator, degree in part.monomial.items():
        for _ in range(degree):
            formula = differentiate(formula, parameters[table.atoms[generator].kind])
    value = _evaluate_derivative(outer, formula, a, 0, **values)
    return value * normalize_exp(outer, remainder) * part.poly / part.den * periods


def _integrate_cauchy(inner: Scope, outer: Scope, part: LinearTerm) -> Form | None:
    """Integrate a constant over a quadratic without real roots, by the arctangent."""
    quadratic = get_variable_coefficients(inner, part.den)
    if part.monomial or len(quadratic) != 3 or inner.table.get_dependencies(part.poly, part.exponent) & inner.bit:
        return None
    discriminant = quadratic[0] * quadratic[2] * 4 - quadratic[1] ** 2
    if not (outer.has_sign(discriminant, POSITIVE) and outer.has_sign(quadratic[2], POSITIVE)):
        return None
    outer.use_lemma("fundamental-theorem")
    width, angle = outer.apply_function("sqrt", [discriminant]), inner.table.zero
    for endpoint, direction in zip(inner.endpoints, (-1, 1), strict=True):
        if endpoint is None:
            angle = angle + outer.normalize(PI / 2)
        else:
            argument = (quadratic[2] * endpoint * 2 + quadratic[1]) / width
            angle = angle + outer.apply_function("atan", [argument]) * direction
    return angle * 2 / width * part.poly * normalize_exp(outer, part.exponent)
