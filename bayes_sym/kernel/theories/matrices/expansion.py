"""Rewrite trees before translation: the definitions of derived operators, logarithms of products, and differentials."""

from __future__ import annotations

from fractions import Fraction

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, PI, ZERO, E, Expr, add, call, get_rational_value, node, number, symbol
from bayes_sym.core.matrices import SCALAR_SHAPE, Declarations, get_keys, multiply_matrices
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.theories.differentiation.rules import differentiate

COVARIANCE = "covariance"  # the name of a DETERMINANT node whose argument must be positive definite
MAX_EXPONENT = 64
_SMOOTH_FUNCTIONS = frozenset(("exp", "log", "sqrt", "sin", "cos", "tanh", "sinh", "cosh"))
_LINEAR_OPS = frozenset((ops.NEG, ops.TRANSPOSE, ops.TRACE, ops.DIAGONAL, ops.ENTRY, ops.FILLED, ops.SUM))


def expand_operators(expr: Expr, declarations: Declarations) -> Expr:
    """Replace norms, means, covariances, matrix powers and Gaussian densities in `expr` by their definitions."""
    if not expr.args:
        return expr
    args = [expand_operators(argument, declarations) for argument in expr.args]
    first, exponent = args[0], get_rational_value(args[-1]) if expr.op is ops.POW else None
    match expr.op:
        case ops.NORM:
            return call("sqrt", node(ops.TRACE, multiply_matrices(node(ops.TRANSPOSE, first), first)))
        case ops.POW if expr.args[0].op is ops.NORM and exponent is not None and exponent % 2 == 0:
            return first.args[0] ** (exponent / 2)
        case ops.POW if first == E:
            return call("exp", args[1])
        case ops.POW if (shape := declarations.get_shape(expr.args[0])) != SCALAR_SHAPE:
            if exponent is None or exponent.denominator != 1 or abs(exponent) > MAX_EXPONENT:
                raise RuleNotApplicable(f"the exponent of a matrix must be an integer up to {MAX_EXPONENT}")
            factors = [first if exponent > 0 else node(ops.INVERSE, first)] * abs(int(exponent))
            return multiply_matrices(*factors or [node(ops.IDENTITY, shape[0])])
        case ops.MEAN:
            index = create_fresh_symbol("i", first)
            return node(ops.SUM, Expr(ops.INDEX, (index,), expr.name), index, ONE, first) / first
        case ops.CALL if expr.name == "E" and (integral := declarations.convert_to_integral(expr.args[0])):
            return expand_operators(integral, declarations)
        case ops.CALL if expr.name in ("Var", "Cov"):
            row = node(ops.TRANSPOSE, args[-1])
            return call("E", multiply_matrices(first, row)) - multiply_matrices(call("E", first), call("E", row))
        case ops.CALL if expr.name == "log":
            exponent_sum, cofactor = split_exponential(first)
            logarithm = exponent_sum + (ZERO if cofactor == ONE else call("log", cofactor))
            return logarithm / call("log", args[1]) if args[1:] else logarithm
        case ops.GAUSSIAN:
            return call("exp", _build_log_density(first, args[1], args[2], _build_size(expr, declarations)))
        case ops.GAUSSIAN_KL:  # the mean of the difference of the log densities, by the second moment
            mean, covariance, other_mean, other = args
            size = _build_size(expr, declarations)
            spread = node(ops.TRACE, multiply_matrices(node(ops.INVERSE, other), covariance)) - size
            return (
                _build_log_density(mean, mean, covariance, size)
                - _build_log_density(mean, other_mean, other, size)
                + spread / 2
            )
    return expr.with_args(args)


def is_expanded_norm(expr: Expr) -> bool:
    """Return whether `expr` is sqrt(tr(Mᵀ M)), which is defined everywhere."""
    if expr.op is not ops.CALL or expr.name != "sqrt" or expr.args[0].op is not ops.TRACE:
        return False
    product = expr.args[0].args[0]
    return product.op is ops.MATMUL and product.args == (node(ops.TRANSPOSE, product.args[-1]), product.args[-1])


def _build_size(gaussian: Expr, declarations: Declarations) -> Expr:
    """Return the dimension as a trace, which no bound variable can capture."""
    return node(ops.TRACE, node(ops.IDENTITY, declarations.get_shape(gaussian.args[0])[0]))


def _build_log_density(point: Expr, mean: Expr, covariance: Expr, size: Expr) -> Expr:
    residual = node(ops.ADD, point, node(ops.NEG, mean))
    distance = multiply_matrices(node(ops.TRANSPOSE, residual), node(ops.INVERSE, covariance), residual)
    log_determinant = call("log", Expr(ops.DETERMINANT, (covariance,), COVARIANCE))
    return number(Fraction(-1, 2)) * add(log_determinant, size * call("log", 2 * PI), distance)


def split_exponential(expr: Expr) -> tuple[Expr, Expr]:
    """Return u and c with `expr` = exp(u) c, such that c has no exponential factor."""
    if expr.op is ops.CALL and expr.name == "exp":
        return expr.args[0], ONE
    if expr.op not in (ops.MUL, ops.MATMUL, ops.DIV, ops.NEG, ops.POW, ops.PRODUCT):
        return ZERO, expr
    exponents, cofactors = zip(*map(split_exponential, expr.args), strict=True)
    if expr.op in (ops.POW, ops.PRODUCT):
        if exponents[0] == ZERO:
            return ZERO, expr
        if expr.op is ops.POW:
            return expr.args[1] * exponents[0], ONE if cofactors[0] == ONE else cofactors[0] ** expr.args[1]
        return Expr(ops.SUM, (exponents[0], *expr.args[1:])), ONE if cofactors[0] == ONE else expr.with_args(
            (cofactors[0], *expr.args[1:])
        )
    exponent = exponents[0] - exponents[1] if expr.op is ops.DIV else add(*exponents)
    return exponent, ONE if expr.op is not ops.NEG and set(cofactors) == {ONE} else expr.with_args(cofactors)


def build_differential(expr: Expr, name: str, direction: Expr) -> Expr | None:
    """Return the derivative of the expanded `expr` by `name` along `direction`, or None if it is constant."""
    if name not in get_keys(expr):
        return None
    if expr.op is ops.SYMBOL:
        return direction
    args = expr.args
    if expr.name == "log" and args[0].op is ops.CALL and args[0].name == "abs":
        change = build_differential(args[0].args[0], name, direction)
        return change and change / args[0].args[0]
    parts = [build_differential(argument, name, direction) for argument in args]
    if not any(parts):
        return None
    first, is_unary = parts[0], not any(parts[1:])
    if expr.op in (ops.GRADIENT, ops.DERIVATIVE):  # derivatives commute
        return first and expr.with_args((first, args[1]))
    if first and is_unary and expr.op in _LINEAR_OPS:
        return expr.with_args((first, *args[1:]))
    if expr.op is ops.ADD:
        return add(*filter(None, parts))
    if expr.op is ops.BLOCKS:
        return expr.with_args(part or node(ops.MUL, ZERO, argument) for part, argument in zip(parts, args, strict=True))
    if expr.op in (ops.MUL, ops.MATMUL):
        return add(
            *(expr.with_args((*args[:index], part, *args[index + 1 :])) for index, part in enumerate(parts) if part)
        )
    if expr.op is ops.DIV:
        terms = [first and first / args[1], parts[1] and -(node(ops.MUL, parts[1], args[0]) / args[1] ** 2)]
        return add(*filter(None, terms))
    if first and expr.op is ops.INVERSE:
        return -multiply_matrices(expr, first, expr)
    if first and expr.op is ops.DETERMINANT:
        return node(ops.MUL, expr, node(ops.TRACE, multiply_matrices(node(ops.INVERSE, args[0]), first)))
    if first and is_unary and expr.op is ops.POW and (get_rational_value(args[1]) or Fraction(1, 2)).denominator == 1:
        return node(ops.MUL, args[1], args[0] ** (int(get_rational_value(args[1]) or 0) - 1), first)
    if expr.op is ops.POW:
        exponent = build_differential(node(ops.MUL, args[1], call("log", args[0])), name, direction)
        return exponent and node(ops.MUL, expr, exponent)
    if first and expr.op is ops.CALL and expr.name in _SMOOTH_FUNCTIONS:
        slope = differentiate(call(expr.name, symbol("u")), symbol("u"))
        return node(ops.MUL, substitute(slope, {"u": args[0]}), first)
    raise RuleNotApplicable(f"no rule differentiates '{expr.name or expr.op}' by {name}")
