"""Gradients, Gaussian integrals and moments, and the optimum of a quadratic."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, PI, ZERO, Expr, call, node, symbol
from bayes_sym.core.matrices import SCALAR_SHAPE, get_keys
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.theories.matrices import linear_maps
from bayes_sym.kernel.theories.matrices.algebra import (
    Polynomial,
    add,
    create_constant,
    create_scalar,
    get_scalar,
    scale,
)
from bayes_sym.kernel.theories.matrices.blocks import Blocks, get_block, map_blocks, scale_blocks
from bayes_sym.kernel.theories.matrices.conditions import BOUND_PREFIX, Definiteness
from bayes_sym.kernel.theories.matrices.expansion import (
    build_differential,
    expand_operators,
    is_expanded_norm,
    split_exponential,
)
from bayes_sym.kernel.theories.matrices.scalars import apply_function
from bayes_sym.kernel.theories.matrices.translation import Bindings, Rule, Translator


class Quadratic(NamedTuple):
    """The function `constant + slopeᵀx - xᵀ precision x/2`."""

    constant: Form
    slope: Polynomial
    precision: Polynomial


class Law(NamedTuple):
    """A random vector whose moments up to `max_degree` are those of a Gaussian."""

    variable: Expr
    mean: Polynomial
    covariance: Polynomial
    max_degree: int


def create_arbitrary_value(
    translator: Translator, variable: Expr, prefix: str, bindings: Bindings
) -> tuple[str, Polynomial]:
    """Return a new key, and a value of the shape of `variable` about which nothing is assumed."""
    algebra, shape = translator.algebra, translator.get_shape(variable)
    used_keys = algebra.get_keys(*bindings.values())
    key = next(key for index in range(len(used_keys) + 1) if (key := f"{prefix}{index}") not in used_keys)
    if shape == SCALAR_SHAPE:
        return key, create_scalar(algebra.intern_atom(symbol(key), linear_maps.create_index_atom(key)))
    return key, algebra.create_monomial((linear_maps.intern_variable(algebra, key, shape),))


def translate_derivative(translator: Translator, derivative: Expr, bindings: Bindings) -> Blocks:
    (body, variable), algebra = derivative.args, translator.algebra
    if variable.op is not ops.SYMBOL or translator.declarations.is_constrained(variable.name):
        raise RuleNotApplicable("the variable of a derivative is constrained by an equation")
    translator.conditions.lemmas.add("differentiation")
    value, shape = translator.translate(body, bindings), translator.get_shape(variable)  # also records the domain
    key, direction = create_arbitrary_value(translator, variable, linear_maps.DIRECTION_PREFIX, bindings)
    name = f"{key}.{len(bindings)}"
    direction = create_scalar(create_constant(1)) if shape == SCALAR_SHAPE else direction
    differential = build_differential(body, variable.name, symbol(name))
    change = (
        translator.translate(differential, {**bindings, name: direction}) if differential else scale_blocks(value, 0)
    )
    if shape == SCALAR_SHAPE:
        return change
    [(letter,)], block = direction.terms, get_block(change)
    if block.is_scalar:
        return [[linear_maps.extract_gradient(algebra, get_scalar(block), letter)]]
    return [[linear_maps.extract_jacobian(algebra, block, letter)]]


def translate_everywhere(
    translator: Translator, expr: Expr, variable: Expr, bindings: Bindings, label: str = ""
) -> tuple[str, Blocks]:
    """Translate `expr` at an arbitrary value of `variable`, with no condition on that value. Also return its key.

    Calls with the same `label` share the value.
    """
    prefix = f"{BOUND_PREFIX}x{label or translator.count_variable()}."
    key, value = create_arbitrary_value(translator, variable, prefix, bindings)
    result = translator.translate(expr, {**bindings, variable.name: value})
    if key in translator.conditions.restricted_keys:
        raise RuleNotApplicable(f"the expression is not defined for every {variable.name}")
    return key, result


def _fit_quadratic(translator: Translator, function: Expr, variable: Expr, bindings: Bindings) -> Quadratic:
    """Return the coefficients of `function`, which is quadratic if its Hessian is constant on the whole space."""
    gradient = node(ops.GRADIENT, function, variable)
    key, hessian = translate_everywhere(translator, node(ops.GRADIENT, gradient, variable), variable, bindings)
    if key in translator.algebra.get_keys(get_block(hessian)):
        raise RuleNotApplicable(f"the function is not quadratic in {variable.name}")
    origin = {**bindings, variable.name: Polynomial(translator.get_shape(variable), {})}
    constant, slope = translator.translate_scalar(function, origin), translator.translate_block(gradient, origin)
    return Quadratic(constant, slope, scale(get_block(hessian), -1))


def translate_optimizer(translator: Translator, optimizer: Expr, bindings: Bindings) -> Blocks:
    """Return the stationary point of a concave quadratic, which is its only global maximum."""
    objective, variable = optimizer.args
    if variable.op is not ops.SYMBOL or not translator.declarations.is_unrestricted(variable.name):
        raise RuleNotApplicable("an optimum is supported only over all values of one variable")
    exponent, cofactor = split_exponential(objective)
    if exponent != ZERO and variable.name not in get_keys(cofactor):
        if not translator.conditions.has_sign(ops.GT, translator.translate_scalar(cofactor, bindings)):
            raise RuleNotApplicable("the sign of a factor of the objective is unknown")
        objective = exponent
        translator.conditions.lemmas.add("increasing-transform")
    elif is_expanded_norm(objective):
        objective = objective.args[0]
        translator.conditions.lemmas.add("increasing-transform")
    quadratic = _fit_quadratic(translator, objective if optimizer.op is ops.ARGMAX else -objective, variable, bindings)
    if not translator.conditions.get_definiteness(quadratic.precision):
        raise RuleNotApplicable("the Hessian is not known to be definite")
    return [[translator.algebra.multiply(translator.inverter.invert(quadratic.precision), quadratic.slope)]]


def translate_integral(translator: Translator, integral: Expr, bindings: Bindings) -> Blocks:
    """Integrate a polynomial times the exponential of a quadratic over the whole space."""
    (body, variable, *bounds), algebra = integral.args, translator.algebra
    if bounds != [-INFINITY, INFINITY] or variable.op is not ops.SYMBOL:
        raise RuleNotApplicable("only an integral over the whole space is supported with matrices")
    exponent, polynomial = split_exponential(body)
    constant, slope, precision = _fit_quadratic(translator, exponent, variable, bindings)
    if translator.conditions.get_definiteness(precision) is not Definiteness.DEFINITE:
        raise RuleNotApplicable("the quadratic form of the integrand is not known to be positive definite")
    covariance = translator.inverter.invert(precision)
    mean = algebra.multiply(covariance, slope)
    peak = constant + get_scalar(algebra.multiply(algebra.transpose(slope), mean)) / 2
    log_volume = translator.translate_scalar(call("log", 2 * PI), {}) * algebra.size_forms[precision.shape[0]]
    log_determinant = apply_function(algebra, call("log", 1), translator.inverter.compute_determinant(precision))
    mass = apply_function(algebra, call("exp", 1), peak + (log_volume - log_determinant) * fmpq(1, 2))
    translator.conditions.lemmas.add("multivariate-gaussian")
    laws = [Law(variable, mean, covariance, linear_maps.MAX_MOMENT_DEGREE)] * (variable.name in get_keys(polynomial))
    return scale_blocks(_compute_mean(translator, polynomial, laws, bindings), mass)


def translate_expectation(translator: Translator, expectation: Expr, bindings: Bindings) -> Blocks:
    body, declarations = expectation.args[0], translator.declarations
    try:
        vectors = declarations.get_random_vectors(body)
    except ValueError as error:
        raise RuleNotApplicable(str(error)) from None
    laws = []
    for variable, *parameters, is_gaussian in vectors:
        mean, covariance = (
            translator.translate_block(expand_operators(part, declarations), bindings) for part in parameters
        )
        if not translator.algebra.is_symmetric(covariance):
            raise RuleNotApplicable("the covariance is not known to be symmetric")
        laws.append(Law(variable, mean, covariance, linear_maps.MAX_MOMENT_DEGREE if is_gaussian else 2))
        translator.conditions.lemmas.add("multivariate-gaussian" if is_gaussian else "expectation")
    return _compute_mean(translator, body, laws, bindings)


def _compute_mean(translator: Translator, body: Expr, laws: list[Law], bindings: Bindings) -> Blocks:
    """Return the mean of the polynomial `body` over independent vectors."""
    if not laws:
        return translator.translate(body, bindings)
    (variable, mean, covariance, max_degree), algebra = laws[0], translator.algebra
    key, noise = create_arbitrary_value(
        translator, variable, f"{BOUND_PREFIX}x{translator.count_variable()}.", bindings
    )
    value = _compute_mean(translator, body, laws[1:], {**bindings, variable.name: add(mean, noise)})
    if noise.is_scalar or noise.shape[1] != ONE or key in translator.conditions.restricted_keys:
        raise RuleNotApplicable("a moment is supported only for a polynomial in a vector")
    [(letter,)] = noise.terms
    compute_moment = partial(
        linear_maps.compute_moment, algebra, noise=letter, covariance=covariance, max_degree=max_degree
    )
    return map_blocks(lambda block: linear_maps.map_entries(algebra, block, compute_moment), value)


RULES: dict[str, Rule] = {
    **dict.fromkeys((ops.GRADIENT, ops.DERIVATIVE), translate_derivative),
    **dict.fromkeys((ops.ARGMAX, ops.ARGMIN), translate_optimizer),
    ops.INTEGRAL: translate_integral,
    "E": translate_expectation,
}
