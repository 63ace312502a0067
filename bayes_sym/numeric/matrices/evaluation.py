"""Evaluate a typed matrix expression at a point."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce

from flint import arb, fmpq, fmpq_mat

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, PI, E, Expr, call, mul, node
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.matrices import SCALAR_SHAPE, Declarations, RandomVector, get_key, get_keys
from bayes_sym.numeric.matrices import arithmetic, quadratics
from bayes_sym.numeric.matrices.arithmetic import (
    DomainError,
    Dual,
    Matrix,
    UnsupportedError,
    Value,
    apply_function,
    create_scalar,
    get_number,
    get_shape,
    invert,
    multiply,
    transpose,
)
from bayes_sym.runtime.timeouts import SizeLimitError, checkpoint

MAX_SIZE = 120
MAX_TERM_COUNT = 1000
MAX_GRADIENT_ENTRIES = 150
_UNARY_RULES: dict[ops.Op, Callable[[Value], Value]] = {
    ops.NEG: lambda value: arithmetic.scale(value, -1),
    ops.TRANSPOSE: transpose,
    ops.INVERSE: invert,
    ops.TRACE: arithmetic.compute_trace,
    ops.DETERMINANT: arithmetic.compute_determinant,
}
Lookup = Callable[[Expr, tuple[Matrix, ...]], Matrix]  # the value of a name, given those of its indices or arguments


class Evaluator:
    """Evaluates expressions, with the values of free names from `lookup` and those of bound ones in `bindings`."""

    def __init__(self, declarations: Declarations, lookup: Lookup, bindings: Mapping[str, Value] | None = None) -> None:
        self.declarations, self.lookup, self.bindings = declarations, lookup, bindings or {}
        self._cache: dict[Expr, Value] = {}

    def bind_name(self, name: str, value: Value) -> Evaluator:
        return Evaluator(self.declarations, self.lookup, {**self.bindings, name: value})

    def evaluate(self, expr: Expr) -> Value:
        if (value := self._cache.get(expr)) is None:
            value = self._cache[expr] = self._evaluate_node(expr)
        return value

    def evaluate_integer(self, expr: Expr) -> int:
        value = get_number(self.evaluate(expr))
        if not isinstance(value, fmpq) or value.q != 1:
            raise DomainError("a size, an index or a matrix exponent is not an integer")
        return int(value.p)

    def evaluate_size(self, expr: Expr) -> int:
        size = self.evaluate_integer(expr)
        if size > MAX_SIZE:
            raise SizeLimitError(f"a matrix may have at most {MAX_SIZE} rows or columns; use a symbol for the size")
        if size < 1:
            raise DomainError("a size is not positive")
        return size

    def _evaluate_node(self, expr: Expr) -> Value:
        op, args = expr.op, expr.args
        if op in _UNARY_RULES:
            return _UNARY_RULES[op](self.evaluate(args[0]))
        match op:
            case ops.SYMBOL if expr.name in self.bindings:
                return self.bindings[expr.name]
            case ops.SYMBOL if expr.name in self.declarations.definitions:
                return self.evaluate(self.declarations.definitions[expr.name])
            case ops.SYMBOL | ops.INDEX | ops.APPLY:
                return self._evaluate_name(expr)
            case ops.NUMBER:
                return create_scalar(fmpq(expr.p, expr.q))
            case ops.CONSTANT if expr != INFINITY:
                return create_scalar(arb.pi() if expr == PI else arb.const_e())
            case ops.MEAN:
                count = self.evaluate_size(args[0])
                elements = [
                    self.evaluate(Expr(ops.INDEX, (Expr(ops.NUMBER, p=i + 1),), expr.name)) for i in range(count)
                ]
                return arithmetic.scale(arithmetic.add(*elements), fmpq(1, count))
            case ops.ADD:
                return arithmetic.add(*map(self.evaluate, args))
            case ops.MUL | ops.MATMUL:
                return reduce(multiply, map(self.evaluate, args))
            case ops.DIV:
                return multiply(self.evaluate(args[0]), invert(self.evaluate(args[1])))
            case ops.POW:
                return self._evaluate_power(*args)
            case ops.NORM:
                return apply_function("sqrt", self._evaluate_squared_norm(args[0]))
            case ops.IDENTITY:
                return arithmetic.create_identity(self.evaluate_size(args[0]))
            case ops.FILLED:
                row_count, column_count = map(self.evaluate_size, args[1:])
                return multiply(self.evaluate(args[0]), fmpq_mat([[1] * column_count] * row_count))
            case ops.BLOCKS:
                return arithmetic.join_blocks(list(map(self.evaluate, args)), expr.p)
            case ops.DIAGONAL:
                return arithmetic.apply_linear(_create_diagonal, self.evaluate(args[0]))
            case ops.ENTRY:
                return self._evaluate_entry(self.evaluate(args[0]), [*map(self.evaluate_integer, args[1:]), 1])
            case ops.ELEMENTWISE:
                return self._evaluate_elementwise(expr)
            case ops.CALL:
                return self._evaluate_call(expr)
            case ops.SUM | ops.PRODUCT:
                return self._evaluate_series(expr)
            case ops.GRADIENT | ops.DERIVATIVE:
                return self._evaluate_derivative(*args)
            case ops.GAUSSIAN:
                return apply_function("exp", quadratics.compute_log_density(*map(self.evaluate, args)))
            case ops.GAUSSIAN_KL:
                return quadratics.compute_divergence(*map(self.evaluate, args))
            case ops.INTEGRAL if args[2:] == (-INFINITY, INFINITY):
                return self._evaluate_integral(*args[:2])
            case ops.ARGMAX | ops.ARGMIN if args[1].op is ops.SYMBOL:
                return self._evaluate_optimizer(expr)
        raise UnsupportedError(f"this use of '{op}' is not supported in a claim about matrices")

    def _evaluate_name(self, named: Expr) -> Value:
        if named.op is ops.APPLY and (
            named.name in "pPqE" or any(part.op is ops.BAR and part.name != "_" for part in named.args)
        ):
            raise UnsupportedError(f"{named.name}(...) of vectors is not supported")
        arguments = tuple(self.evaluate(argument) for argument in named.args if argument.op is not ops.BAR)
        if not all(isinstance(argument, fmpq_mat) for argument in arguments):
            raise UnsupportedError(f"{get_key(named)} is arbitrary, and its argument is differentiated or irrational")
        return self.lookup(named, arguments)

    def _evaluate_squared_norm(self, expr: Expr) -> Value:
        value = self.evaluate(expr)
        return arithmetic.compute_trace(multiply(transpose(value), value))

    def _evaluate_power(self, base: Expr, exponent: Expr) -> Value:
        if base == E:
            return apply_function("exp", self.evaluate(exponent))
        power = self.evaluate(exponent)
        if base.op is ops.NORM and isinstance(power, fmpq_mat) and (power[0, 0] / 2).q == 1:
            return _raise_to_power(self._evaluate_squared_norm(base.args[0]), power / 2)
        if self.declarations.get_shape(base) != SCALAR_SHAPE and not _is_integer(power):
            raise UnsupportedError("a matrix is supported only to an integer power")
        return _raise_to_power(self.evaluate(base), power)

    def _evaluate_entry(self, matrix: Value, indices: list[int]) -> Value:
        if not all(0 < index <= size for index, size in zip(indices, get_shape(matrix), strict=False)):
            raise IndexError("an index is outside the matrix")
        return arithmetic.select_entry(matrix, indices[0] - 1, indices[1] - 1)

    def _evaluate_elementwise(self, expr: Expr) -> Value:
        operands = list(map(self.evaluate, expr.args))
        shape = max(map(get_shape, operands))
        rules = {"*": multiply, "/": lambda left, right: multiply(left, invert(right)), "^": _raise_to_power}
        rule = rules.get(expr.name) or (lambda value, *_: apply_function(expr.name if not _ else "", value))
        entries = [
            rule(
                *(item if get_shape(item) != shape else arithmetic.select_entry(item, row, column) for item in operands)
            )
            for row in range(shape[0])
            for column in range(shape[1])
        ]
        return arithmetic.join_blocks(entries, shape[1])

    def _evaluate_call(self, expr: Expr) -> Value:
        first, last = expr.args[0], expr.args[-1]
        if expr.name == "E":
            return self._evaluate_expectation(first)
        if expr.name in ("Var", "Cov"):
            moment = self._evaluate_expectation(node(ops.MATMUL, first, node(ops.TRANSPOSE, last)))
            means = multiply(self._evaluate_expectation(first), transpose(self._evaluate_expectation(last)))
            return arithmetic.subtract(moment, means)
        if expr.name == "log" and len(expr.args) == 2:
            return self.evaluate(call("log", first) / call("log", last))
        if expr.name == "log" and first.op is ops.GAUSSIAN:
            return quadratics.compute_log_density(*map(self.evaluate, first.args))
        if len(expr.args) > 1:
            raise UnsupportedError(f"{expr.name} is not supported in a claim about matrices")
        return apply_function(expr.name, self.evaluate(first))

    def _evaluate_expectation(self, body: Expr) -> Value:
        body = self.declarations.expand_definitions(body)
        if integral := self.declarations.convert_to_integral(body):
            return self.evaluate(integral)
        try:
            return self._integrate_out(body, self.declarations.get_random_vectors(body))
        except ValueError as error:
            raise UnsupportedError(str(error)) from None

    def _integrate_out(self, body: Expr, vectors: list[RandomVector]) -> Value:
        """Return the mean of `body` over the independent `vectors`."""
        if not vectors:
            return self.evaluate(body)
        variable, mean, covariance, is_gaussian = vectors[0]
        degree = quadratics.get_degree(_remove_moments(body), variable.name)
        if degree > 2 and not is_gaussian:
            raise UnsupportedError(f"a moment of degree {degree} needs the distribution of {variable.name}")

        def compute_inner(value: Matrix) -> Value:
            return self.bind_name(variable.name, value)._integrate_out(body, vectors[1:])

        return quadratics.compute_expectation(compute_inner, degree, self.evaluate(mean), self.evaluate(covariance))

    def _create_function(self, body: Expr, variable: Expr) -> Callable[[Matrix], Value]:
        return lambda value: self.bind_name(variable.name, value).evaluate(body)

    def _get_concrete_shape(self, expr: Expr) -> tuple[int, int]:
        row_count, column_count = map(self.evaluate_size, self.declarations.get_shape(expr))
        return row_count, column_count

    def _evaluate_series(self, series: Expr) -> Value:
        body, variable, *bounds = series.args
        if INFINITY in bounds:
            raise UnsupportedError("an infinite series of matrices is not supported")
        lower, upper = map(self.evaluate_integer, bounds)
        if upper - lower >= MAX_TERM_COUNT:
            raise SizeLimitError(f"a sum over matrices may have at most {MAX_TERM_COUNT} terms")
        checkpoint()
        terms = [self._create_function(body, variable)(create_scalar(index)) for index in range(lower, upper + 1)]
        if series.op is ops.PRODUCT:
            return reduce(multiply, terms, create_scalar(1))
        return arithmetic.add(*terms) if terms else fmpq_mat(*self._get_concrete_shape(body))

    def _evaluate_derivative(self, body: Expr, variable: Expr) -> Value:
        if self.declarations.is_constrained(variable.name):
            raise UnsupportedError(f"{variable.name} is constrained by an equation, so it cannot be varied")
        point = self.evaluate(variable)
        shape, level = get_shape(point), arithmetic.get_level(point, *self.bindings.values()) + 1
        if shape[0] * shape[1] > MAX_GRADIENT_ENTRIES:
            raise SizeLimitError(f"a gradient may have at most {MAX_GRADIENT_ENTRIES} entries; use symbols for sizes")
        function, slopes = self._create_function(body, variable), []
        for index in range(shape[0] * shape[1]):
            checkpoint()
            value = function(Dual(point, arithmetic.create_unit(shape, index), level))
            slopes.append(arithmetic.split_dual(value, level)[1])
        is_scalar = self.declarations.get_shape(body) == SCALAR_SHAPE
        return arithmetic.join_blocks(slopes, shape[1] if is_scalar else len(slopes))

    def _evaluate_integral(self, body: Expr, variable: Expr) -> Value:
        """Integrate a polynomial times the exponential of a quadratic."""
        exponential, polynomial = _split_integrand(self.declarations.expand_definitions(body), variable.name)
        shape = self._get_concrete_shape(variable)
        if quadratics.get_log_degree(exponential, variable.name) > 2 or shape[1] > 1:
            raise UnsupportedError("only Gaussian integrals over a vector are supported")
        log_function = self._create_function(call("log", exponential), variable)
        try:
            mean, covariance = quadratics.find_maximum(log_function, shape)
        except arithmetic.NonexistenceError:
            raise arithmetic.NonexistenceError("the integral diverges") from None
        log_mass = arithmetic.subtract(log_function(mean), quadratics.compute_log_density(mean, mean, covariance))
        degree, function = quadratics.get_degree(polynomial, variable.name), self._create_function(polynomial, variable)
        moment = quadratics.compute_expectation(function, degree, mean, covariance)
        return multiply(apply_function("exp", log_mass), moment)

    def _evaluate_optimizer(self, optimizer: Expr) -> Value:
        objective, variable = self.declarations.expand_definitions(optimizer.args[0]), optimizer.args[1]
        if not self.declarations.is_unrestricted(variable.name):
            raise UnsupportedError(f"an optimum under assumptions on {variable.name} is not supported")
        try:
            degree = quadratics.get_degree(objective, variable.name)
        except UnsupportedError:  # the same optimum as that of a quadratic
            objective = objective**2 if objective.op is ops.NORM else call("log", objective)
            degree = quadratics.get_degree(objective, variable.name)
        if degree > 2:
            raise UnsupportedError("only a quadratic can be optimized over a vector")
        function = self._create_function(objective if optimizer.op is ops.ARGMAX else -objective, variable)
        return quadratics.find_maximum(function, self._get_concrete_shape(variable))[0]


def _remove_moments(expr: Expr) -> Expr:
    """Replace each inner moment, which is not random, by a constant."""
    if expr.op is ops.CALL and expr.name in MOMENTS:
        return mul()
    return expr.with_args(map(_remove_moments, expr.args)) if expr.args else expr


def _is_integer(value: Value) -> bool:
    return isinstance(value, fmpq_mat) and value[0, 0].q == 1


def _raise_to_power(base: Value, exponent: Value) -> Value:
    if _is_integer(exponent):
        return arithmetic.raise_to_integer(base, int(exponent[0, 0].p))
    if _is_integer(doubled := arithmetic.scale(exponent, 2)):
        return _raise_to_power(apply_function("sqrt", base), doubled)
    return apply_function("exp", multiply(exponent, apply_function("log", base)))


def _create_diagonal(vector: Matrix) -> Matrix:
    entries = vector.entries()
    return arithmetic.create_matrix(
        [[entry * (i == j) for j in range(len(entries))] for i, entry in enumerate(entries)]
    )


def _split_integrand(integrand: Expr, name: str) -> tuple[Expr, Expr]:
    """Return the product of the exponential factors that depend on `name`, and that of the others."""
    if integrand.op in (ops.NEG, ops.DIV) and name not in get_keys(*integrand.args[1:]):
        exponential, rest = _split_integrand(integrand.args[0], name)
        return exponential, integrand.with_args((rest, *integrand.args[1:]))
    if integrand.op in (ops.MUL, ops.MATMUL):
        exponentials, rests = zip(*(_split_integrand(factor, name) for factor in integrand.args), strict=True)
        return mul(*exponentials), integrand.with_args(rests)
    try:
        quadratics.get_degree(integrand, name)
    except UnsupportedError:
        return integrand, mul()
    return mul(), integrand
