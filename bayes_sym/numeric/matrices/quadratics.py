"""Gaussian densities, integrals and moments, and the optimum of a quadratic, from function values alone."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from math import prod

from flint import arb, fmpq, fmpq_mat

from bayes_sym.core import ops
from bayes_sym.core.expr import E, Expr, get_rational_value
from bayes_sym.core.matrices import get_keys
from bayes_sym.numeric.matrices import arithmetic
from bayes_sym.numeric.matrices.arithmetic import (
    DomainError,
    Matrix,
    NonexistenceError,
    Number,
    SingularError,
    UnsupportedError,
    Value,
    add,
    apply_function,
    create_scalar,
    invert,
    multiply,
    scale,
    subtract,
    transpose,
)
from bayes_sym.runtime.timeouts import checkpoint

MAX_MOMENT_DEGREE = 5
MAX_NODE_COUNT = 700
_LINEAR_OPS = frozenset((ops.ADD, ops.NEG, ops.TRANSPOSE, ops.TRACE, ops.BLOCKS, ops.ENTRY, ops.DIAGONAL, ops.SUM))


def get_degree(expr: Expr, name: str) -> int:
    """Return a bound on the degree of `expr` as a polynomial in `name`. Raise `UnsupportedError` if it is none."""
    if name not in get_keys(expr):
        return 0
    first, exponent = expr.args[:1], get_rational_value(expr.args[-1]) if expr.op is ops.POW else None
    if expr.op is ops.SYMBOL:
        return 1
    if expr.op in _LINEAR_OPS or expr.op is ops.GRADIENT:
        return max(get_degree(argument, name) for argument in expr.args)
    if expr.op in (ops.MUL, ops.MATMUL):
        return sum(get_degree(argument, name) for argument in expr.args)
    if expr.op is ops.DIV and name not in get_keys(expr.args[1]):
        return get_degree(first[0], name)
    if exponent is not None and exponent.denominator == 1 and exponent >= 0:
        is_norm = first[0].op is ops.NORM and exponent % 2 == 0
        return int(exponent) * get_degree(first[0].args[0] if is_norm else first[0], name)
    if expr.op is ops.CALL and expr.name == "log" and len(expr.args) == 1:
        return get_log_degree(first[0], name)
    if expr.op is ops.CALL and expr.name in ("E", "Var", "Cov"):
        return (1 + (expr.name != "E")) * max(get_degree(argument, name) for argument in expr.args)
    raise UnsupportedError(f"only polynomials and Gaussian densities in {name} are supported")


def get_log_degree(expr: Expr, name: str) -> int:
    """Return a bound on the degree of the logarithm of `expr` as a polynomial in `name`."""
    if name not in get_keys(expr):
        return 0
    if expr.op is ops.GAUSSIAN and name not in get_keys(expr.args[2]):
        return 2 * max(get_degree(argument, name) for argument in expr.args[:2])
    if (expr.op is ops.CALL and expr.name == "exp") or (expr.op is ops.POW and expr.args[0] == E):
        return get_degree(expr.args[-1], name)
    is_constant_power = expr.op is ops.POW and name not in get_keys(expr.args[1])
    if is_constant_power or expr.op in (ops.MUL, ops.MATMUL, ops.DIV, ops.PRODUCT):
        return max(get_log_degree(argument, name) for argument in expr.args)
    raise UnsupportedError(f"only polynomials and Gaussian densities in {name} are supported")


def compute_log_density(point: Value, mean: Value, covariance: Value) -> Value:
    if not arithmetic.is_positive_definite(covariance):
        raise DomainError("a covariance is not symmetric positive definite")
    residual = subtract(point, mean)
    distance = multiply(multiply(transpose(residual), invert(covariance)), residual)
    log_determinant = apply_function("log", arithmetic.compute_determinant(covariance))
    constant = create_scalar((2 * arb.pi()).log() * arithmetic.get_shape(point)[0])
    return scale(add(distance, log_determinant, constant), fmpq(-1, 2))


def compute_divergence(mean: Value, covariance: Value, other_mean: Value, other_covariance: Value) -> Value:
    """Return KL(N(mean, covariance) ‖ N(other_mean, other_covariance))."""
    at_mean = subtract(
        compute_log_density(mean, mean, covariance), compute_log_density(mean, other_mean, other_covariance)
    )
    spread = arithmetic.compute_trace(multiply(invert(other_covariance), covariance))
    return add(at_mean, scale(subtract(spread, create_scalar(arithmetic.get_shape(mean)[0])), fmpq(1, 2)))


def find_maximum(function: Callable[[Matrix], Value], shape: tuple[int, int]) -> tuple[Matrix, Matrix]:
    """Return the maximizer of the polynomial `function` of degree 2, and the inverse of minus its Hessian."""
    count = shape[0] * shape[1]
    if count * count > MAX_NODE_COUNT:
        raise UnsupportedError(f"a variable with {count} entries is too large to optimize or integrate over")
    units = [arithmetic.create_unit(shape, index) for index in range(count)]

    def compute_number(point: Matrix) -> Number:
        checkpoint()
        return arithmetic.get_number(function(point))

    center = compute_number(fmpq_mat(*shape))
    forward, backward = ([compute_number(unit * sign) for unit in units] for sign in (1, -1))
    curvature: list[list[Number]] = [[0] * count for _ in range(count)]
    for row in range(count):
        curvature[row][row] = 2 * center - forward[row] - backward[row]
        for column in range(row):
            mixed = forward[row] + forward[column] - center - compute_number(units[row] + units[column])
            curvature[row][column] = curvature[column][row] = mixed
    precision = arithmetic.create_matrix(curvature)
    if arithmetic.decompose_symmetric(precision) is None:
        raise NonexistenceError("the quadratic is unbounded")
    if not arithmetic.is_positive_definite(precision):
        raise SingularError("the Hessian is singular")
    slopes = arithmetic.create_matrix([[(ahead - behind) / 2] for ahead, behind in zip(forward, backward, strict=True)])
    covariance = invert(precision)
    entries = multiply(covariance, slopes).entries()
    return arithmetic.create_matrix(
        [entries[start : start + shape[1]] for start in range(0, count, shape[1])]
    ), covariance


def compute_expectation(function: Callable[[Matrix], Value], degree: int, mean: Value, covariance: Value) -> Value:
    """Return the mean of the polynomial `function` of a Gaussian vector, by a product rule that is exact for it."""
    if (decomposition := arithmetic.decompose_symmetric(covariance)) is None:
        raise DomainError("a covariance is not symmetric positive semidefinite")
    lower, variances = decomposition
    rules = [_get_rule(variance, degree) for variance in variances]
    if degree > MAX_MOMENT_DEGREE or prod(map(len, rules)) > MAX_NODE_COUNT:
        raise UnsupportedError(f"a moment of degree {degree} in {len(rules)} dimensions is too large")
    terms = []
    for nodes in product(*rules):
        checkpoint()
        offset = multiply(lower, fmpq_mat([[position] for position, _ in nodes]))
        terms.append(scale(function(add(mean, offset)), prod(weight for _, weight in nodes)))
    return add(*terms)


def _get_rule(variance: Number, degree: int) -> list[tuple[int, Number]]:
    """Return integer nodes, and weights that reproduce the moments of N(0, variance) up to `degree`."""
    if degree < 2:
        return [(0, 1)]
    outer = (3 * variance * variance - variance) / 24 if degree > 3 else 0
    inner = variance / 2 - 4 * outer
    rule = [(0, 1 - 2 * inner - 2 * outer), (1, inner), (-1, inner)]
    return rule + [(2, outer), (-2, outer)] * (degree > 3)
