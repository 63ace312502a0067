"""Translate typed trees into partitioned polynomials, recording the side conditions on the way."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, Expr, get_rational_value, node, number, symbol
from bayes_sym.core.matrices import NAMED_OPS, SCALAR_SHAPE, Declarations, Property, Shape, get_key, get_keys
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.theories.matrices import linear_maps
from bayes_sym.kernel.theories.matrices.algebra import (
    Algebra,
    Atom,
    Polynomial,
    create_constant,
    create_identity,
    create_scalar,
    get_polynomial_key,
    get_scalar,
    scale,
    subtract,
)
from bayes_sym.kernel.theories.matrices.blocks import (
    BlockAlgebra,
    Blocks,
    add_blocks,
    get_block,
    join_blocks,
    map_blocks,
    scale_blocks,
)
from bayes_sym.kernel.theories.matrices.conditions import BOUND_PREFIX, Conditions, Decomposition
from bayes_sym.kernel.theories.matrices.expansion import COVARIANCE, is_expanded_norm
from bayes_sym.kernel.theories.matrices.inverses import Inverter
from bayes_sym.kernel.theories.matrices.scalars import apply_function, to_source_expr
from bayes_sym.runtime.timeouts import checkpoint

Bindings = Mapping[str, Polynomial]
Rule = Callable[["Translator", Expr, Bindings], Blocks]
MAX_EXPANDED_SIZE = 4
MAX_EXPANDED_TERMS = 12
_TOTAL_FUNCTIONS = frozenset(("exp", "abs", "sin", "cos", "tanh", "sinh", "cosh", "erf", "Phi"))
_DOMAIN_SIGNS = {"log": ops.GT, "sqrt": ops.GE, "gamma": ops.GT, "digamma": ops.GT}


class Translator:
    """The state of one translation. `rules` translates the operators of calculus, which call back into it.

    With `expands_entries`, a name of a small constant size is a concrete matrix of unknown entries.
    """

    def __init__(self, declarations: Declarations, rules: Mapping[str, Rule], *, expands_entries: bool) -> None:
        self.declarations, self.rules, self.expands_entries = declarations, rules, expands_entries
        self.algebra = Algebra()
        self.conditions = Conditions(self.algebra)
        self.inverter = Inverter(self.algebra, self.conditions)
        self.blocks = BlockAlgebra(self.inverter)
        self.constrained_keys: set[str] = set()  # of the letters with relations other than those of inverses
        self._diagonal_letters: list[int] = []
        self._range_keys: dict[tuple[object, ...], str] = {}
        self._variable_count = 0
        self.register_size(ONE)

    def register_size(self, size: Expr) -> Expr:
        """Return the normalized `size`, and record that it is a positive integer."""
        size = self.declarations.get_size(size)
        if size not in self.algebra.size_forms:
            self.algebra.size_forms[size] = self.translate_scalar(size, {})
            if size.op is not ops.NUMBER:
                self.conditions.scalar_assumptions += [node(ops.INTEGER, size), node(ops.GE, size, ONE)]
        return size

    def count_variable(self) -> int:
        """Return a number that no other bound variable of this translation has."""
        self._variable_count += 1
        return self._variable_count

    def get_shape(self, expr: Expr) -> Shape:
        row_count, column_count = map(self.register_size, self.declarations.get_shape(expr))
        return row_count, column_count

    def translate_block(self, expr: Expr, bindings: Bindings) -> Polynomial:
        return get_block(self.translate(expr, bindings))

    def translate_scalar(self, expr: Expr, bindings: Bindings) -> Form:
        return get_scalar(self.translate_block(expr, bindings))

    def translate(self, expr: Expr, bindings: Bindings) -> Blocks:
        """Translate `expr`, which `expand_operators` has rewritten."""
        checkpoint()
        op, args = expr.op, expr.args
        if op in NAMED_OPS:
            return (
                [[bindings[expr.name]]]
                if op is ops.SYMBOL and expr.name in bindings
                else self._translate_name(expr, bindings)
            )
        if rule := self.rules.get(expr.name if op is ops.CALL else op):
            return rule(self, expr, bindings)
        if op is ops.SUM:
            return self._translate_sum(expr, bindings)
        if op is ops.IDENTITY:
            return [[create_identity(self.register_size(args[0]))]]
        if op is ops.FILLED:
            return [[scale(self._create_ones(self.get_shape(expr)), self.translate_scalar(args[0], bindings))]]
        operands = [self.translate(argument, bindings) for argument in args]
        match op:
            case ops.ADD:
                return self._record_parts(add_blocks(*operands), operands)
            case ops.NEG:
                return scale_blocks(operands[0], -1)
            case ops.MUL | ops.MATMUL:
                return self._translate_product(operands)
            case ops.DIV:
                return self._translate_product([operands[0], self.blocks.invert(operands[1])])
            case ops.TRANSPOSE:
                return self.blocks.transpose(operands[0])
            case ops.INVERSE:
                return self.blocks.invert(operands[0])
            case ops.BLOCKS:
                return join_blocks([operands[start : start + expr.p] for start in range(0, len(operands), expr.p)])
            case ops.DIAGONAL if all(row[0].is_scalar for row in operands[0]):
                entries = [row[0] for row in operands[0]]
                return [[scale(entry, int(i == j)) for j in range(len(entries))] for i, entry in enumerate(entries)]
            case ops.DIAGONAL:
                return [[self._create_diagonal(get_block(operands[0]))]]
        return [[create_scalar(self._translate_scalar_operator(expr, operands))]]

    def _translate_scalar_operator(self, expr: Expr, operands: list[Blocks]) -> Form:
        algebra, conditions = self.algebra, self.conditions
        match expr.op:
            case ops.NUMBER:
                return create_constant(fmpq(expr.p, expr.q))
            case ops.CONSTANT if expr != INFINITY:
                return algebra.intern_atom(expr, Atom(expr, expr, frozenset()))
            case ops.TRACE:
                return self.blocks.compute_trace(operands[0])
            case ops.DETERMINANT:
                if expr.name == COVARIANCE:
                    self.blocks.require_definite(operands[0])
                return self.blocks.compute_determinant(operands[0])
            case ops.ENTRY:
                return self._translate_entry(operands[0], [get_scalar(get_block(index)) for index in operands[1:]])
        forms = [get_scalar(get_block(operand)) for operand in operands]
        if expr.op is ops.POW and (exponent := forms[1].as_integer()) is not None:
            if exponent < 0:
                conditions.require_nonzero(forms[0])
            return forms[0] ** exponent
        if expr.op is ops.POW and conditions.prove_integer(forms[1]) and conditions.has_sign(ops.GE, forms[1]):
            return apply_function(algebra, expr, *forms)
        if expr.name == "log" and expr.args[0].op is ops.CALL and expr.args[0].name == "abs":
            [magnitude] = forms[0].generators
            conditions.require_nonzero(algebra.atoms[magnitude].arguments[0])
        elif is_expanded_norm(expr):
            conditions.signs += [(ops.GE, forms[0])] * (forms[0].as_constant() is None)
        elif expr.op is ops.POW or (expr.op is ops.CALL and expr.name in _DOMAIN_SIGNS):
            conditions.require_sign(_DOMAIN_SIGNS.get(expr.name, ops.GT), forms[0])
        elif expr.op is not ops.CALL or expr.name not in _TOTAL_FUNCTIONS:
            raise RuleNotApplicable(f"'{expr.name or expr.op}' is not supported with matrices")
        return apply_function(algebra, expr, *forms)

    def _translate_name(self, named: Expr, bindings: Bindings) -> Blocks:
        algebra, shape = self.algebra, self.get_shape(named)
        arguments = [self.translate_block(part, bindings) for part in named.args if part.op is not ops.BAR]
        separators = tuple(part.name if part.op is ops.BAR else "" for part in named.args)
        identity = get_key(named), separators, *map(get_polynomial_key, arguments)
        keys, sources = algebra.get_keys(*arguments) | {get_key(named)}, iter(arguments)
        source = named.with_args(
            part if part.op is ops.BAR else to_source_expr(algebra, next(sources)) for part in named.args
        )
        if shape == SCALAR_SHAPE:
            if named.op is ops.INDEX:
                indices = tuple(map(get_scalar, arguments))
                return [[create_scalar(algebra.intern_atom(identity, Atom(named, source, keys, indices)))]]
            atom = Atom(algebra.create_placeholder() if named.args else named, source, keys)
            return [[create_scalar(algebra.intern_atom(identity, atom))]]
        properties = self.declarations.get_properties(named)
        if self.expands_entries and all(size.op is ops.NUMBER and size.p <= MAX_EXPANDED_SIZE for size in shape):
            return self._expand_entries(identity, source, keys, shape, properties)
        is_new = algebra.find_letter(identity) is None
        letter = algebra.intern_letter(identity, shape, keys, source, is_symmetric=Property.SYMMETRIC in properties)
        matrix = algebra.create_monomial((letter,))
        for name in sorted(properties) if is_new else ():
            self.conditions.assume_property(matrix, name)
            if name is Property.DIAGONAL:
                self._record_diagonal(letter)
            elif name is Property.ORTHOGONAL:
                self.conditions.orthogonal_letters.update((letter, algebra.letters[letter].transpose))
                for factor in (matrix, algebra.transpose(matrix)):
                    self.add_equation(algebra.multiply(factor, algebra.transpose(factor)), create_identity(shape[0]))
        return [[matrix]]

    def add_equation(self, left: Polynomial, right: Polynomial) -> None:
        difference = subtract(left, right)
        self.constrained_keys |= self.algebra.get_keys(difference)
        if difference.is_scalar:
            self.conditions.signs.append((ops.EQ, get_scalar(difference)))
        elif difference.terms:
            self.inverter.relations += [difference, self.algebra.transpose(difference)]

    def _record_diagonal(self, letter: int) -> None:
        algebra = self.algebra
        for other in self._diagonal_letters:
            if algebra.letters[other].shape == algebra.letters[letter].shape:
                self.add_equation(algebra.create_monomial((letter, other)), algebra.create_monomial((other, letter)))
        self._diagonal_letters.append(letter)

    def _create_diagonal(self, vector: Polynomial) -> Polynomial:
        algebra, identity = self.algebra, ("diagonal", get_polynomial_key(vector))
        source, shape = node(ops.DIAGONAL, to_source_expr(algebra, vector)), (vector.shape[0], vector.shape[0])
        letter = algebra.intern_letter(identity, shape, algebra.get_keys(vector), source, is_symmetric=True)
        if letter not in self._diagonal_letters:
            self._record_diagonal(letter)
        return algebra.create_monomial((letter,))

    def _expand_entries(
        self, identity: object, source: Expr, keys: frozenset[str], shape: Shape, properties: set[Property]
    ) -> Blocks:
        def create_entry(row: int, column: int) -> Polynomial:
            row, column = sorted((row, column)) if Property.SYMMETRIC in properties else (row, column)
            atom = Atom(self.algebra.create_placeholder(), node(ops.ENTRY, source, row + 1, column + 1), keys)
            entry = create_scalar(self.algebra.intern_atom((identity, row, column), atom))
            return scale(entry, int(row == column or Property.DIAGONAL not in properties))

        return [[create_entry(row, column) for column in range(shape[1].p)] for row in range(shape[0].p)]

    def _create_ones(self, shape: Shape) -> Polynomial:
        rows, columns = (() if size == ONE else (linear_maps.intern_ones(self.algebra, size),) for size in shape)
        return self.algebra.create_monomial(rows + self.algebra.transpose_word(columns))

    def _translate_entry(self, matrix: Blocks, indices: list[Form]) -> Form:
        indices = [*indices, create_constant(1)][:2]
        if all(block.is_scalar for row in matrix for block in row):
            row, column = (index.as_integer() or 0 for index in indices)
            if not (0 < row <= len(matrix) and 0 < column <= len(matrix[0])):
                raise RuleNotApplicable("an index of a concrete matrix is symbolic or out of range")
            return get_scalar(matrix[row - 1][column - 1])
        block = get_block(matrix)
        left, right = (
            () if size == ONE else (linear_maps.intern_unit_vector(self.algebra, size, index),)
            for size, index in zip(block.shape, indices, strict=True)
        )
        return get_scalar(self.algebra.enclose(self.algebra.transpose_word(left), block, right))

    def _translate_product(self, factors: list[Blocks]) -> Blocks:
        """Multiply `factors`, and record the product if it has the form Bᵀ A B or c A."""
        scalars = [factor for factor in factors if len(factor) == len(factor[0]) == 1 and factor[0][0].is_scalar]
        matrices = [factor for factor in factors if not any(factor is scalar for scalar in scalars)]
        product = self.blocks.multiply(*matrices, *scalars)
        if matrices and all(len(factor) == len(factor[0]) == 1 for factor in matrices):
            self.conditions.record_product(
                product[0][0], [factor[0][0] for factor in matrices], [part[0][0] for part in scalars]
            )
        return product

    def _record_parts(self, total: Blocks, parts: list[Blocks]) -> Blocks:
        if all(len(part) == len(part[0]) == 1 for part in parts) and total[0][0].shape[0] == total[0][0].shape[1]:
            self.conditions.decompositions.append(Decomposition(total[0][0], tuple(part[0][0] for part in parts)))
        return total

    def _translate_sum(self, series: Expr, bindings: Bindings) -> Blocks:
        body, variable, *bounds = series.args
        lower, upper = map(get_rational_value, bounds)
        if lower is not None and upper is not None and 0 <= upper - lower < MAX_EXPANDED_TERMS and self.expands_entries:
            indices = (
                create_scalar(self.translate_scalar(number(lower + step), {})) for step in range(int(upper - lower) + 1)
            )
            return add_blocks(*(self.translate(body, {**bindings, variable.name: index}) for index in indices))
        if lower is None or lower.denominator != 1 or INFINITY in bounds or not get_keys(*bounds).isdisjoint(bindings):
            raise RuleNotApplicable("a sum over matrices needs a constant integer lower bound and a finite upper one")
        count = self.declarations.get_size(bounds[1] + number(1 - lower))
        is_new_size = count not in self.algebra.size_forms and all(
            count not in shape for shape in self.declarations.shapes.values()
        )
        if (value := get_rational_value(count)) is not None and (value < 1 or value.denominator != 1):
            raise RuleNotApplicable("a sum has no terms")
        if is_new_size and value is None:
            is_known = self.conditions.has_sign(ops.GT, self.translate_scalar(count, {}))
            self.conditions.listed += [] if is_known else [node(ops.GE, count, ONE)]
        self.register_size(count)
        key = self._get_range_key(series, count, bindings)
        index = self.algebra.intern_atom(symbol(key), linear_maps.create_index_atom(key))
        index_range = linear_maps.Range(
            key, (bounds[0], self.declarations.get_size(bounds[1])), self.algebra.size_forms[count]
        )
        summation = linear_maps.Summation(self.conditions, index_range)
        self.conditions.lemmas.add("linearity")
        terms = self.translate(body, {**bindings, variable.name: create_scalar(index)})
        total = map_blocks(lambda term: linear_maps.map_entries(self.algebra, term, summation.compute_sum), terms)
        return self._record_parts(total, [terms])

    def _get_range_key(self, series: Expr, count: Expr, bindings: Bindings) -> str:
        """Return a key for the index of `series`. Sums over one range share it, unless one uses the other's index."""
        outer_names = get_free_symbols(series) & bindings.keys()
        used_keys = self.algebra.get_keys(*(bindings[name] for name in outer_names))
        keys = (
            self._range_keys.setdefault((depth, series.args[2], count), f"{BOUND_PREFIX}{len(self._range_keys)}")
            for depth in range(len(used_keys) + 1)
        )
        return next(key for key in keys if key not in used_keys)
