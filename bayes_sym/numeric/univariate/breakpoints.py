"""Breakpoints of an expression along one variable: kinks, poles, roots and stationary points.

Quadrature splits its range at them, and the searches for counterexamples and optima sample them.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import combinations, product

from flint import ctx, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, ONE, Expr, node
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.univariate.grids import generate_grid
from bayes_sym.numeric.univariate.rational import MAX_BREAKPOINTS, NotRationalError, RationalConverter, find_real_roots
from bayes_sym.numeric.univariate.roots import find_sign_changes
from bayes_sym.numeric.values import EvaluationError, Value, floor_midpoint, get_midpoint, is_infinite
from bayes_sym.runtime.precision import yield_precision_lock

_FUNCTIONS_WITH_ZEROS = frozenset(("log", "sin", "cos"))
_TRAVERSED_OPS = COMPARISONS.union(
    (ops.ADD, ops.MUL, ops.NEG, ops.DIV, ops.POW, ops.CALL, ops.APPLY, ops.DERIVATIVE, ops.AND)
)
_NONSMOOTH_AT_ZERO = frozenset(("abs", "sign", "sqrt", "root", "log"))


class Breakpoints:
    """Collects the breakpoints of expressions in the open interval (`low`, `high`) of the symbol `name`."""

    def __init__(self, name: str, scope: Scope, low: Value, high: Value) -> None:
        self.name, self.scope, self.low, self.high = name, scope, low, high
        self.positions: list[Value] = []
        self.is_complete = True  # False once `MAX_BREAKPOINTS` is exceeded

    def get_sorted(self) -> list[Value]:
        ordered: list[Value] = []
        for position in sorted(self.positions, key=get_midpoint):
            if not ordered or position > ordered[-1]:
                ordered.append(position)
            elif type(position) is fmpq:
                ordered[-1] = position
        return ordered

    def add_expr(self, expr: Expr, *, inside: bool = False) -> Breakpoints:
        """Add the breakpoints of `expr`.

        Roots and stationary points of a polynomial count only if it is `inside` a function, a divisor or an
        exponent.
        """
        op, args = expr.op, expr.args
        if self.name not in analyze_symbols(expr).keys or len(self.positions) > MAX_BREAKPOINTS:
            return self
        if op == ops.CALL and expr.name in MOMENTS:
            for outcome, arg in product(range(len(self.scope.weights) or 1), args):
                with self.scope.override_settings(outcome=outcome):
                    self.add_expr(arg, inside=inside)
            return self
        try:
            if op in COMPARISONS:
                self.add_zeros(args[0] - args[1])
            elif op == ops.SYMBOL or op == ops.ADD:
                if inside:
                    self._add_rational(expr, with_stationary_points=True)
            elif op == ops.CALL:
                self._add_call(expr)
            elif op == ops.DIV:
                self._add_poles(args[1])
            elif op in (ops.SUM, ops.PRODUCT):
                for _ in RationalConverter(self.name, self.scope).iterate_terms(expr):
                    self.add_expr(args[0], inside=inside)
            elif op == ops.INTEGRAL and args[1].name != self.name:
                for endpoint in args[2:]:
                    self.add_expr(endpoint, inside=inside)
        except (NotRationalError, EvaluationError):
            pass
        if op in _TRAVERSED_OPS:
            for index, arg in enumerate(args):
                if not (op == ops.ADD and arg.op is ops.SYMBOL):
                    self.add_expr(arg, inside=inside and op != ops.ADD or self._is_nonlinear_argument(expr, index))
        return self

    def _is_nonlinear_argument(self, expr: Expr, position: int) -> bool:
        if expr.op is ops.POW:
            return position == 1 or expr.args[1].op is not ops.NUMBER or expr.args[1].q != 1
        return expr.op in (ops.CALL, ops.APPLY) and expr.name != "indicator" or expr.op is ops.DIV and position == 1

    def _add_poles(self, divisor: Expr) -> None:
        """Add the zeros of `divisor` that are not roots of a polynomial."""
        if divisor.op in (ops.MUL, ops.POW, ops.NEG):
            for factor in divisor.args[: 1 if divisor.op is ops.POW else None]:
                self._add_poles(factor)
        elif any(part.op is ops.NEG or part.name in _FUNCTIONS_WITH_ZEROS for part in walk(divisor)):
            with suppress(NotRationalError):
                RationalConverter(self.name, self.scope).convert_expr(divisor)
                return
            self.add_zeros(divisor)

    def _add_call(self, expr: Expr) -> None:
        name, args = expr.name, expr.args
        if name in _NONSMOOTH_AT_ZERO and args[0].op in (ops.ADD, ops.CALL):
            self.add_zeros(args[0])
        elif name in ("min", "max"):
            for first, second in combinations(args, 2):
                self.add_zeros(first - second)
        elif name in ("floor", "ceil"):
            self._add_steps(args[0])
        elif name in ("asin", "acos", "atanh", "acosh", "erfinv"):
            self.add_zeros(args[0] ** 2 - ONE)

    def _add_steps(self, argument: Expr) -> None:
        levels = []
        for position in generate_grid(self.low, self.high, 12):
            try:
                levels.append(int(floor_midpoint(self._evaluate_at(argument, position))))
            except EvaluationError:
                continue
        first, last = min(levels, default=0), max(levels, default=0)
        if last - first > MAX_BREAKPOINTS // 2 or is_infinite(self.low) or is_infinite(self.high):
            self.is_complete, first = False, max(first, min(last, 0) - 3)
            last = min(last, first + 6)
        for level in range(first, last + 2):
            self.add_zeros(node(ops.ADD, argument, -level))

    def _evaluate_at(self, expr: Expr, position: Value) -> Value:
        yield_precision_lock()
        with self.scope.preserve_bindings(self.name):
            self.scope[self.name] = position
            return compile_expr(expr)(self.scope)

    def add_zeros(self, expr: Expr) -> Breakpoints:
        try:
            self._add_rational(expr, with_stationary_points=False)
        except NotRationalError:
            if not analyze_symbols(expr).is_estimated and self.name not in analyze_symbols(expr).index_symbols:
                positions = generate_grid(self.low, self.high, 30)
                self.add_positions(
                    find_sign_changes(
                        lambda position: self._evaluate_at(expr, position), positions, min(ctx.prec - 8, 400)
                    )
                )
        except EvaluationError:
            pass
        return self

    def _add_rational(self, expr: Expr, *, with_stationary_points: bool) -> None:
        form = RationalConverter(self.name, self.scope)
        numerator, denominator = form.convert_expr(expr)
        polynomials = [numerator, denominator] + (
            [numerator.derivative() * denominator - numerator * denominator.derivative()]
            if with_stationary_points
            else []
        )
        for polynomial in polynomials:
            self.add_positions(find_real_roots(polynomial, exact=form.exact))

    def add_positions(self, positions: Iterable[Value]) -> None:
        self.positions += [position for position in positions if self.low < position < self.high]
        self.is_complete &= len(self.positions) <= MAX_BREAKPOINTS
