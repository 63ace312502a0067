"""Convert expressions to rational functions of one variable, and find the real roots of polynomials."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from flint import arb, ctx, fmpq, fmpq_poly

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.compiler import compile_expr, require_integer
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.values import Value, get_magnitude, get_midpoint, is_infinite, is_zero
from bayes_sym.runtime.precision import yield_precision_lock

MAX_DEGREE = 60
MAX_BREAKPOINTS = 200
_X = fmpq_poly([0, 1])
_UNIT_POLYNOMIAL = fmpq_poly([1])


class NotRationalError(Exception):
    """The expression is not a rational function of the variable within the degree and size limits."""


class RationalConverter:
    """Converts expressions to (numerator, denominator) polynomials in `name`. `scope` supplies the other symbols."""

    def __init__(self, name: str, scope: Scope, max_degree: int = MAX_DEGREE) -> None:
        self.name, self.scope, self.max_degree = name, scope, max_degree
        self.exact = True  # until an irrational coefficient is rounded

    def convert_expr(self, expr: Expr) -> tuple[fmpq_poly, fmpq_poly]:
        op, args = expr.op, expr.args
        if op == ops.SYMBOL and expr.name == self.name:
            return _X, _UNIT_POLYNOMIAL
        if self.name not in analyze_symbols(expr).keys:
            value = compile_expr(expr)(self.scope)
            if type(value) is tuple or not is_zero(value) and abs(get_magnitude(value)) > 50_000:
                raise NotRationalError
            self.exact &= type(value) is fmpq or value.is_exact()
            return fmpq_poly([get_midpoint(value)]), _UNIT_POLYNOMIAL
        if op == ops.NEG:
            numerator, denominator = self.convert_expr(args[0])
            return -numerator, denominator
        if op in (ops.ADD, ops.MUL):
            return self._combine_operands(op, map(self.convert_expr, args))
        if op == ops.DIV:
            return self._combine_operands(ops.MUL, (self.convert_expr(args[0]), self.convert_expr(args[1])[::-1]))
        if op == ops.POW and self.name not in analyze_symbols(args[1]).keys:
            return self._convert_power(*args)
        if op in (ops.SUM, ops.PRODUCT):
            return self._combine_operands(
                ops.ADD if op == ops.SUM else ops.MUL, (self.convert_expr(args[0]) for _ in self.iterate_terms(expr))
            )
        raise NotRationalError

    def iterate_terms(self, expr: Expr) -> Iterator[None]:
        """Bind the index of the short sum or product `expr` to each of its values in turn."""
        index, bounds = expr.args[1].name, expr.args[2:]
        if index == self.name or any(self.name in analyze_symbols(bound).keys for bound in bounds):
            raise NotRationalError
        values = [compile_expr(bound)(self.scope) for bound in bounds]
        if any(map(is_infinite, values)) or values[1] - values[0] > MAX_BREAKPOINTS:
            raise NotRationalError
        with self.scope.preserve_bindings(index):
            for value in range(require_integer(values[0], "a bound"), require_integer(values[1], "a bound") + 1):
                self.scope[index] = fmpq(value)
                yield

    def _convert_power(self, base: Expr, exponent: Expr) -> tuple[fmpq_poly, fmpq_poly]:
        count = compile_expr(exponent)(self.scope)
        if type(count) is not fmpq or count.q != 1 or abs(count) > self.max_degree:
            raise NotRationalError
        numerator, denominator = self.convert_expr(base)[:: 1 if count >= 0 else -1]
        size = abs(int(count))
        self._check_size(numerator, denominator, size)
        return numerator**size, denominator**size

    def _combine_operands(
        self, op: ops.Op, parts: Iterable[tuple[fmpq_poly, fmpq_poly]]
    ) -> tuple[fmpq_poly, fmpq_poly]:
        numerator, denominator = fmpq_poly([op == ops.MUL]), _UNIT_POLYNOMIAL
        for operand_numerator, operand_denominator in list(parts):
            if op == ops.ADD and operand_denominator == denominator:
                numerator += operand_numerator
            else:
                numerator, denominator = (
                    numerator * operand_numerator
                    if op == ops.MUL
                    else numerator * operand_denominator + operand_numerator * denominator,
                    denominator * operand_denominator,
                )
            self._check_size(numerator, denominator, 1)
        return numerator, denominator

    def _check_size(self, numerator: fmpq_poly, denominator: fmpq_poly, times: int) -> None:
        yield_precision_lock()
        for part in (numerator, denominator):
            bits = part.numer().height_bits() + part.denom().bit_length()
            if part.degree() * times > self.max_degree or bits * times > 100_000 or denominator == 0:
                raise NotRationalError


def find_real_roots(polynomial: fmpq_poly, *, exact: bool) -> list[Value]:
    if polynomial.degree() < 1:
        return []
    if polynomial.degree() > 2 and polynomial.numer().height_bits() > 20_000:
        raise NotRationalError
    roots = []
    for factor in [polynomial] if polynomial.degree() == 1 else [factor for factor, _ in polynomial.factor()[1]]:
        if factor.degree() == 1:
            roots.append(-factor[0] / factor[1])
        elif factor.degree() > 2:
            roots += [root.real for root, _ in factor.complex_roots() if root.imag == 0]
        elif (discriminant := factor[1] ** 2 - 4 * factor[0] * factor[2]) > 0:
            far = -(factor[1] + arb(discriminant).sqrt() * (1 if factor[1] >= 0 else -1)) / 2
            roots += [far / factor[2], factor[0] / far]
    return roots if exact else [root * arb(1, arb(2) ** (8 - ctx.prec)) if root else root for root in roots]
