"""Convert an untyped tree to matrix operators, for one choice of the kind of each name, while unifying sizes."""

from collections.abc import Mapping
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, ZERO, Expr, get_rational_value, node, number, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.matrices import (
    NAMED_OPS,
    SCALAR_SHAPE,
    Property,
    Shape,
    ShapeError,
    get_key,
    multiply_matrices,
)
from bayes_sym.core.names import split_name
from bayes_sym.core.shapes import ShapeRules
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.matrices.functions import INNER_PRODUCT, PSEUDOINVERSE, TOTAL
from bayes_sym.parsing.matrices.kinds import TRANSPOSE_EXPONENT, NameKind, is_transposition
from bayes_sym.parsing.matrices.sizes import SizeSolver
from bayes_sym.parsing.matrices.tokens import CODE_DIALECTS, Dialect

_ZERO_MATRIX_PARENTS = frozenset((ops.EQ, ops.NE, ops.BLOCKS, ops.GAUSSIAN, ops.GAUSSIAN_KL, ops.DISTRIBUTION, ops.ADD))
_LIST_OPS = frozenset((ops.TUPLE, ops.INTERVAL))
_LIST_PARENTS = frozenset((ops.MUL, ops.MATMUL, ops.POW, ops.TRANSPOSE, ops.ADD, ops.NEG, ops.DIV, ops.NORM))
_INDEX_LETTERS = "ijkl"


class Typed(NamedTuple):
    expr: Expr
    shape: Shape


class Conventions(NamedTuple):
    """What the problem as a whole says about its notation."""

    is_t_scalar: bool = False  # T is a quantity, so ^T on a scalar is a power
    entry_bases: frozenset[str] = frozenset()  # the names whose subscripts may select entries
    variable: Expr | None = None  # of a ∇ without a subscript
    ranks: Mapping[Expr, str] = {}  # the declared rank of each argument of a pseudoinverse
    variant: str = ""  # "layout" or "division": the ambiguity to resolve in its second way


class Converter:
    """One typing of a problem. A shape error is counted, and left in the tree for the engine to report."""

    def __init__(self, kinds: Mapping[str, NameKind], conventions: Conventions, sizes: SizeSolver) -> None:
        self.kinds, self.conventions, self.sizes = kinds, conventions, sizes
        self.shapes: dict[str, Shape] = {}
        self.names: dict[str, Expr] = {}  # the first occurrence of each key of `shapes`
        self.dialect = Dialect.LATEX
        self.error_count = 0
        self.unsupported: UnsupportedNotation | None = None
        self.ambiguities: set[str] = set()
        self._rules = ShapeRules(sizes.resolve_size, sizes.match_sizes)

    def build_node(self, template: Expr, operands: list[Typed]) -> Typed:
        """Return `template` with `operands` as its arguments."""
        expr = template.with_args(operand.expr for operand in operands)
        shapes = [self.sizes.resolve_shape(operand.shape) for operand in operands]
        try:
            return Typed(expr, self.sizes.resolve_shape(self._rules.compute_shape(expr, shapes)))
        except ShapeError:
            self.error_count += 1
            matrices = [shape for shape in shapes if shape != SCALAR_SHAPE] or [SCALAR_SHAPE]
            return Typed(expr, (matrices[0][0], matrices[-1][1]))

    def _apply(self, op: ops.Op, *operands: Typed, name: str = "") -> Typed:
        return self.build_node(Expr(op, tuple(operand.expr for operand in operands), name), list(operands))

    def convert(self, expr: Expr, parent: ops.Op | None = None) -> Typed:
        op = expr.op
        if op in NAMED_OPS:
            return self._convert_name(expr)
        if expr == ZERO and parent in _ZERO_MATRIX_PARENTS:
            shape = self.sizes.create_variable(is_flexible=True), self.sizes.create_variable(is_flexible=True)
            return Typed(node(ops.FILLED, ZERO, *shape), shape)
        if op is ops.UNSTATED and parent is ops.FILLED:
            return Typed(self.sizes.create_variable(is_flexible=True), SCALAR_SHAPE)
        if is_transposition(expr):
            return self._convert_transposition(expr)
        if op in _LIST_OPS and parent in _LIST_PARENTS:
            return self.convert(Expr(ops.BLOCKS, expr.args, p=len(expr.args)))
        if op is ops.DERIVATIVE and expr.args[1].op is ops.UNSTATED:
            if self.conventions.variable is None:
                raise UnsupportedNotation("say which variable ∇ is taken by, as in \\nabla_w")
            expr = node(op, expr.args[0], self.conventions.variable)
        operands = [self.convert(argument, op) for argument in expr.args]
        if op is ops.PROPERTY or all(operand.shape == SCALAR_SHAPE for operand in operands):
            return self._convert_scalar_operator(expr, operands)
        try:
            return self._convert_matrix_operator(expr, operands)
        except UnsupportedNotation as error:  # other kinds may avoid it
            self.error_count += 1
            self.unsupported = self.unsupported or error
            return Typed(expr, SCALAR_SHAPE)

    def _convert_name(self, named: Expr) -> Typed:
        key = get_key(named)
        if named.op is ops.APPLY:
            named = named.with_args(self.convert(argument).expr for argument in named.args)
        if key not in self.shapes:
            _, base, subscript, _ = split_name(named.name)
            if base == "I" and named.op is ops.SYMBOL and key not in self.kinds:
                size = number(int(subscript)) if subscript.isdigit() else symbol(subscript)
                size = size if subscript.isalnum() else self.sizes.create_variable(is_flexible=True)
                return Typed(node(ops.IDENTITY, size), self.sizes.resolve_shape((size, size)))
            kind = self.kinds.get(key, NameKind.SCALAR)
            if kind is NameKind.SCALAR:
                return self._convert_entry(named) or Typed(named, SCALAR_SHAPE)
            row_count = self.sizes.create_variable()
            self.shapes[key] = row_count, ONE if kind is NameKind.VECTOR else self.sizes.create_variable()
        self.names.setdefault(key, named)
        return Typed(named, self.sizes.resolve_shape(self.shapes[key]))

    def _convert_entry(self, named: Expr) -> Typed | None:
        """Return the scalar `named` as an entry, if it is w_1, t_n or A_ij for a declared or bold w, t or A."""
        base, indices = split_entry(named)
        if base not in self.conventions.entry_bases or not indices:
            return None
        if self.dialect is Dialect.NUMPY:
            raise UnsupportedNotation("indexing in numpy is not supported")
        matrix = self._convert_name(symbol(base))
        if len(indices) != (1 if matrix.shape[1] == ONE else 2):
            return None
        return Typed(node(ops.ENTRY, matrix.expr, *indices), SCALAR_SHAPE)

    def _convert_transposition(self, power: Expr) -> Typed:
        base = self.convert(power.args[0], ops.POW)
        if base.shape == SCALAR_SHAPE and self.conventions.is_t_scalar and base.expr.op is not ops.MATMUL:
            return Typed(power.with_args((base.expr, power.args[1])), SCALAR_SHAPE)
        if self.conventions.is_t_scalar and base.shape[0] == base.shape[1] != ONE:
            self.ambiguities.add("power")
            if self.conventions.variant == "power":
                return self.build_node(power, [base, Typed(power.args[1], SCALAR_SHAPE)])
        base = base if power.args[1] == TRANSPOSE_EXPONENT else self._apply(ops.INVERSE, base)
        return self._apply(ops.TRANSPOSE, base)

    def _convert_scalar_operator(self, expr: Expr, operands: list[Typed]) -> Typed:
        values = [operand.expr for operand in operands]
        match expr.op:
            case ops.ELEMENTWISE:
                return Typed(Expr({"*": ops.MUL, "/": ops.DIV, "^": ops.POW}[expr.name], tuple(values)), SCALAR_SHAPE)
            case ops.DIAGONAL if self.dialect is not Dialect.LATEX:
                return self._apply(ops.IDENTITY, *operands)
            case ops.INTEGRAL if values[2].op is ops.UNSTATED:
                if not any(
                    part.op is ops.GAUSSIAN and part.args[0] == values[1] for part in values[0].args or values[:1]
                ):
                    raise UnsupportedNotation("an integral over a scalar needs both of its limits")
                return Typed(node(ops.INTEGRAL, *values[:2], -INFINITY, INFINITY), SCALAR_SHAPE)
            case ops.INVERSE if expr.name == PSEUDOINVERSE:
                raise UnsupportedNotation("a pseudoinverse is supported only for a matrix")
            case ops.MATMUL if expr.name == INNER_PRODUCT:
                return Typed(node(ops.MUL, *values), SCALAR_SHAPE)
            case ops.INVERSE | ops.TRACE | ops.MATMUL | ops.NORM | ops.POW | ops.BLOCKS:
                expr = expr._replace(name="")
        return self.build_node(expr, operands)

    def _convert_matrix_operator(self, expr: Expr, operands: list[Typed]) -> Typed:
        first, last, is_code = operands[0], operands[-1], self.dialect in CODE_DIALECTS
        match expr.op:
            case ops.MATMUL if (
                expr.name == INNER_PRODUCT
                and first.shape[1] == last.shape[1] == ONE
                and SCALAR_SHAPE not in (first.shape, last.shape)
            ):
                return self._apply(ops.MATMUL, self._apply(ops.TRANSPOSE, first), last)
            case ops.TRACE if expr.name == TOTAL:
                ones = node(ops.FILLED, ONE, *first.shape)
                factors = (
                    first.expr.args
                    if first.expr.op is ops.ELEMENTWISE and first.expr.name == "*"
                    else (ones, first.expr)
                )
                return Typed(
                    node(ops.TRACE, multiply_matrices(node(ops.TRANSPOSE, factors[0]), factors[1])), SCALAR_SHAPE
                )
            case ops.MUL | ops.MATMUL:
                return self._convert_product(operands, may_transpose=is_code or expr.name == "dot")
            case ops.ELEMENTWISE if expr.name != "^" and SCALAR_SHAPE in (
                last.shape,
                (first, last)[expr.name == "/"].shape,
            ):
                is_product = expr.name == "*"
                return (
                    self._convert_product(operands, may_transpose=False)
                    if is_product
                    else self._apply(ops.DIV, *operands)
                )
            case ops.DIV if last.shape != SCALAR_SHAPE and self.dialect is not Dialect.LATEX:
                return self._convert_division(first, last)
            case ops.POW if is_code and not expr.name:
                return self._apply(ops.ELEMENTWISE, *operands, name="^")
            case ops.POW:
                return self._convert_power(first, last)
            case ops.INVERSE if expr.name == PSEUDOINVERSE:
                return self._convert_pseudoinverse(expr.args[0], first)
            case ops.ADD if is_code:
                return self.build_node(expr, self._broadcast_terms(operands))
            case ops.EQ if is_code:
                return self.build_node(expr, [first, self.orient_vector(last, first.shape)])
            case ops.CALL if expr.name not in MOMENTS:
                return self._convert_function(expr, operands)
            case ops.NORM if expr.name and ONE not in first.shape:
                raise UnsupportedNotation("the norm of a matrix is ambiguous; write \\|A\\|_F for the Frobenius norm")
            case ops.NORM:
                return self._apply(ops.NORM, first)
            case ops.BLOCKS if expr.name:  # rbind takes each vector as a row
                rows = [self._apply(ops.TRANSPOSE, row) if row.shape[1] == ONE else row for row in operands]
                return self.build_node(expr._replace(name=""), rows)
            case ops.DIAGONAL if ONE not in first.shape:
                raise UnsupportedNotation("diag of a matrix is not supported")
            case ops.DERIVATIVE if last.shape != SCALAR_SHAPE:
                return self._convert_gradient(first, last)
            case ops.INTEGRAL if operands[1].shape != SCALAR_SHAPE:
                if expr.args[2].op is not ops.UNSTATED and expr.args[2:] != (-INFINITY, INFINITY):
                    raise UnsupportedNotation("an integral over a vector is supported only over the whole space")
                operands[2:] = Typed(-INFINITY, SCALAR_SHAPE), Typed(INFINITY, SCALAR_SHAPE)
            case ops.GT | ops.GE if last.expr == ZERO and ONE not in first.shape:
                raise UnsupportedNotation("write 'A positive definite', since A > 0 may concern the entries")
        return self.build_node(expr, operands)

    def orient_vector(self, vector: Typed, shape: Shape) -> Typed:
        """Transpose `vector` if it is a row and `shape` a column, or the reverse."""
        is_reversed = (
            ONE in shape and SCALAR_SHAPE not in (shape, vector.shape) and vector.shape[shape[0] == ONE] == ONE
        )
        return self._apply(ops.TRANSPOSE, vector) if is_reversed else vector

    def _broadcast_terms(self, terms: list[Typed]) -> list[Typed]:
        """Give the terms of a sum in R or numpy one orientation, and add a scalar to every entry."""
        shapes = [term.shape for term in terms if term.shape != SCALAR_SHAPE]
        shape = next((shape for shape in shapes if shape[1] == ONE), shapes[0])
        return [
            Typed(node(ops.FILLED, term.expr, *shape), shape)
            if term.shape == SCALAR_SHAPE
            else self.orient_vector(term, shape)
            for term in terms
        ]

    def _convert_product(self, factors: list[Typed], *, may_transpose: bool) -> Typed:
        """Return the product of `factors`, with each run of shape (1, 1) grouped where it must be a scalar."""
        groups: list[list[Typed]] = [[]]
        for factor in factors:
            current = groups[-1]
            first, last = (
                next((item for item in items if item.shape != SCALAR_SHAPE), None)
                for items in (current, reversed(current))
            )
            if factor.shape != SCALAR_SHAPE and first and last:
                ends_in_column, is_row = last.shape[1] == ONE, factor.shape[0] == ONE
                if ends_in_column and not is_row and first.shape[0] == ONE:
                    current[:] = [self._build_product(current)]
                elif ends_in_column and not is_row and may_transpose:
                    current[:] = [self._apply(ops.TRANSPOSE, self._build_product(current))]
                elif is_row and not ends_in_column and may_transpose:
                    factor = self._apply(ops.TRANSPOSE, factor)
                elif is_row and not ends_in_column:
                    groups.append([])
            groups[-1].append(factor)
            if len(groups) > 1 and factor.shape[1] == ONE != factor.shape[0]:
                group = groups.pop()
                groups[-1].append(self._build_product(group))
        return self._build_product([factor for group in groups for factor in group])

    def _build_product(self, factors: list[Typed]) -> Typed:
        if len(factors) == 1:
            return factors[0]
        product = self._apply(ops.MATMUL, *factors)
        flattened: list[Expr] = []
        for factor in factors:
            is_nested = factor.expr.op is ops.MATMUL and factor.shape != SCALAR_SHAPE
            flattened += factor.expr.args if is_nested else (factor.expr,)
        return Typed(multiply_matrices(*flattened), product.shape)

    def _convert_division(self, dividend: Typed, divisor: Typed) -> Typed:
        """Convert A/B: elementwise in R and numpy. In plain text it may also be A B⁻¹."""
        if self.dialect is Dialect.TEXT:
            self.ambiguities.add("division")
            if self.conventions.variant == "division":
                return self._convert_product([dividend, self._apply(ops.INVERSE, divisor)], may_transpose=False)
        return self._apply(ops.ELEMENTWISE, dividend, divisor, name="/")

    def _convert_power(self, base: Typed, exponent: Typed) -> Typed:
        if get_rational_value(exponent.expr) == -1:
            return self._apply(ops.INVERSE, base)
        if exponent.shape != SCALAR_SHAPE and ONE not in exponent.shape:
            raise UnsupportedNotation("the exponential of a matrix is not supported")
        if ONE in base.shape and base.shape != SCALAR_SHAPE and exponent.expr == number(2):
            raise UnsupportedNotation("the square of a vector is ambiguous; write \\|x\\|^2 or x^T x")
        return self._apply(ops.POW, base, exponent)

    def _convert_pseudoinverse(self, untyped: Expr, matrix: Typed) -> Typed:
        rank = self.conventions.ranks.get(untyped)
        if rank is None:
            raise UnsupportedNotation("a pseudoinverse is supported only for a matrix that is assumed of full rank")
        if rank not in (Property.FULL_COLUMN_RANK, Property.FULL_ROW_RANK):
            return self._apply(ops.INVERSE, matrix)
        step = 1 if rank == Property.FULL_COLUMN_RANK else -1
        transpose = self._apply(ops.TRANSPOSE, matrix)
        gram_inverse = self._apply(ops.INVERSE, self._apply(ops.MATMUL, *[transpose, matrix][::step]))
        return self._apply(ops.MATMUL, *[gram_inverse, transpose][::step])

    def _convert_function(self, call: Expr, operands: list[Typed]) -> Typed:
        is_vector = ONE in operands[0].shape
        if self.dialect in CODE_DIALECTS:
            return self._apply(ops.ELEMENTWISE, *operands, name=call.name)
        if call.name == "abs":
            return self._apply(ops.NORM if is_vector else ops.DETERMINANT, operands[0])
        if is_vector:
            return self.build_node(call, operands)
        if call.name == "sqrt":
            return self._apply(ops.POW, operands[0], Typed(ONE / 2, SCALAR_SHAPE))
        raise UnsupportedNotation(f"{call.name} of a matrix is not supported")

    def _convert_gradient(self, body: Typed, variable: Typed) -> Typed:
        """Convert a derivative by a vector or matrix. That of a vector has two layouts, unless it is a Hessian."""
        if body.shape == SCALAR_SHAPE or (body.expr.op is ops.GRADIENT and body.expr.args[1] == variable.expr):
            return self._apply(ops.GRADIENT, body, variable)
        if ONE not in body.shape or variable.shape[1] != ONE:
            raise UnsupportedNotation("a derivative with more than two indices is not supported")
        self.ambiguities.add("layout")
        is_row = body.shape[0] == ONE
        jacobian = self._apply(ops.GRADIENT, self._apply(ops.TRANSPOSE, body) if is_row else body, variable)
        return self._apply(ops.TRANSPOSE, jacobian) if (self.conventions.variant == "layout") != is_row else jacobian


def split_entry(named: Expr) -> tuple[str, tuple[Expr, ...]]:
    """Return the name of the matrix and the indices, if `named` may be an entry. Otherwise there are no indices."""
    if named.op is ops.INDEX or (named.op is ops.APPLY and len(named.args) == 2):  # A[i, j] is parsed as a call
        return named.name, named.args
    base, _, label = named.name.rpartition("_")
    parts = label.strip("{}").split(",") if "," in label else list(label)
    if named.op is not ops.SYMBOL or not all(part in _INDEX_LETTERS or part.isdigit() for part in parts):
        return base, ()
    if any(part.isdigit() and not int(part) for part in parts):
        return base, ()
    return base, tuple(number(int(part)) if part.isdigit() else symbol(part) for part in parts)
