"""Seeded sample points of small integer matrices that satisfy the assumptions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice, permutations
from random import Random

from flint import fmpq, fmpq_mat

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, symbol
from bayes_sym.core.matrices import NAMED_OPS, SCALAR_SHAPE, Declarations, Property, get_key, get_keys
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, get_nodes
from bayes_sym.numeric.matrices import arithmetic
from bayes_sym.numeric.matrices.arithmetic import Matrix, UnsupportedError, create_identity, create_scalar
from bayes_sym.numeric.matrices.evaluation import Evaluator

_MAX_ATTEMPTS = 60
_MAX_PATTERNS = 8
_SPARSE_ATTEMPT = 12  # from this attempt on, entries are -1, 0 or 1, which satisfy more equations
_ACCEPTED_SIGNS = {ops.EQ: (0,), ops.NE: (-1, 1), ops.LT: (-1,), ops.LE: (-1, 0), ops.GT: (1,), ops.GE: (0, 1)}
# For each operator, the positions of the arguments whose symbols are positive integers.
_SIZE_POSITIONS = {
    **dict.fromkeys((ops.IDENTITY, ops.MEAN), slice(None)),
    ops.FILLED: slice(1, None),
    **dict.fromkeys((ops.SUM, ops.PRODUCT), slice(2, None)),
}
Sizes = dict[str, int]


def compare_values(op: ops.Op, left: Matrix, right: Matrix) -> bool:
    """Return whether `left op right`. Two balls that overlap are taken to be equal."""
    signs = [arithmetic.get_sign(entry) for entry in arithmetic.subtract(left, right).entries()]
    return any(signs) if op is ops.NE else all(sign in _ACCEPTED_SIGNS[op] for sign in signs)


def has_property(matrix: Matrix, name: str) -> bool:
    match name:
        case Property.SYMMETRIC:
            return compare_values(ops.EQ, matrix, matrix.transpose())
        case Property.POSITIVE_DEFINITE:
            return arithmetic.is_positive_definite(matrix)
        case Property.POSITIVE_SEMIDEFINITE:
            return arithmetic.decompose_symmetric(matrix) is not None
        case Property.ORTHOGONAL:
            return compare_values(ops.EQ, matrix * matrix.transpose(), create_identity(matrix.nrows()))
        case Property.DIAGONAL:
            return not any(entry != 0 for i, row in enumerate(matrix.tolist()) for j, entry in enumerate(row) if i != j)
    gram = matrix * matrix.transpose() if name == Property.FULL_ROW_RANK else matrix.transpose() * matrix
    return bool(arithmetic.get_sign(gram.det()))


def is_satisfied(condition: Expr, evaluator: Evaluator, index_count: int) -> bool:
    """Return whether `condition` holds. A "for all" is tested at the indices from 0 to `index_count`."""
    op, args = condition.op, condition.args
    if op is ops.FORALL:
        evaluators = [evaluator]
        for variable in get_bound_variables(condition):
            indices = list(map(create_scalar, range(index_count + 1)))
            evaluators = [outer.bind_name(variable.name, index) for outer in evaluators for index in indices]
        return all(
            is_satisfied(args[0], inner, index_count)
            for inner in evaluators
            if all(is_satisfied(restriction, inner, index_count) for restriction in args[2:])
        )
    try:
        if op in COMPARISONS:
            return compare_values(op, *map(evaluator.evaluate, args))
        if op is ops.PROPERTY:
            return has_property(evaluator.evaluate(args[0]), condition.name)
        if op is ops.INTEGER:
            return isinstance(evaluator.evaluate_integer(args[0]), int)
    except IndexError:
        return True
    except ArithmeticError:
        return False
    if op in (ops.FUNCTION, ops.REAL, ops.RANDOM):
        return True
    raise UnsupportedError(f"the assumption '{op}' is not supported in a claim about matrices")


class Point:
    """The values of the names at given sizes. Each is drawn when it is first read, with entries up to `bound`."""

    def __init__(self, sampler: Sampler, sizes: Sizes, seed: int, bound: int) -> None:
        self.sampler, self.sizes, self.bound = sampler, sizes, bound
        self.values: dict[tuple[str, str], tuple[Expr, tuple[Matrix, ...], Matrix]] = {}
        self.evaluator = Evaluator(sampler.declarations, self.get_value)
        self._random = Random(seed)

    def get_value(self, named: Expr, arguments: tuple[Matrix, ...]) -> Matrix:
        key = get_key(named), repr([argument.tolist() for argument in arguments]) if arguments else ""
        if key not in self.values:
            self.values[key] = named, arguments, self.draw_value(named)
        return self.values[key][2]

    def draw_value(self, named: Expr) -> Matrix:
        key, declarations = get_key(named), self.sampler.declarations
        if key in self.sizes:
            return create_scalar(self.sizes[key])
        if (shape := declarations.get_shape(named)) == SCALAR_SHAPE:
            return create_scalar(self._draw_scalar(key))
        row_count, column_count = map(self.evaluator.evaluate_size, shape)
        properties = declarations.get_properties(named)
        if Property.ORTHOGONAL in properties or key in self.sampler.orthonormal_keys:
            orthogonal = self._draw_orthogonal(row_count, Property.SYMMETRIC in properties).tolist()
            return fmpq_mat([(row + [0] * column_count)[:column_count] for row in orthogonal])
        matrix = self._draw_integers(row_count, column_count)
        if Property.POSITIVE_SEMIDEFINITE in properties:
            matrix = matrix * matrix.transpose() + create_identity(row_count) * (Property.INVERTIBLE in properties)
        elif Property.SYMMETRIC in properties:
            matrix = fmpq_mat([[matrix[min(i, j), max(i, j)] for j in range(row_count)] for i in range(row_count)])
        if Property.DIAGONAL in properties:
            matrix = fmpq_mat([[matrix[i, j] * (i == j) for j in range(row_count)] for i in range(row_count)])
        return matrix

    def _draw_integers(self, row_count: int, column_count: int) -> Matrix:
        entries = self._random.choices(range(-self.bound, self.bound + 1), k=row_count * column_count)
        return fmpq_mat(row_count, column_count, entries)

    def _draw_orthogonal(self, size: int, is_symmetric: bool) -> Matrix:
        """Return a product of reflections. Their number is odd or even at random, and so is the determinant's sign."""
        result = create_identity(size)
        for _ in range(1 if is_symmetric else self._random.choice((1, 2) if self.bound < 3 else (size, size + 1))):
            normal = self._draw_integers(size, 1)
            if length := (normal.transpose() * normal)[0, 0]:
                result -= result * normal * normal.transpose() * (2 / length)
        return result

    def _draw_scalar(self, key: str) -> fmpq:
        random, sampler = self._random, self.sampler
        if key in sampler.index_keys:
            return fmpq(random.randint(1, min(self.sizes.values(), default=2)))
        for attempt in range(_MAX_ATTEMPTS):
            value = fmpq(random.randint(2, self.bound + 2) * (-1 if self.bound > 2 and random.random() < 0.5 else 1))
            if attempt or (self.bound > 2 and random.random() < 0.5):
                value = random.choice(sampler.constants) + random.choice((value, 1 / value, -value, -1 / value, 0))
            value = fmpq(value.floor()) if key in sampler.integer_keys else value
            evaluator = Evaluator(sampler.declarations, lambda *_, value=value: create_scalar(value))
            if all(is_satisfied(bound, evaluator, 0) for bound in sampler.bounds.get(key, ())):
                break
        return value


class Sampler:
    """Draws the points at which `exprs` are tested under `declarations`."""

    def __init__(self, exprs: Iterable[Expr], declarations: Declarations) -> None:
        self.declarations = declarations
        self.conditions = declarations.constraints + [
            Expr(ops.PROPERTY, (subject,), name.value)
            for subject, names in declarations.properties.items()
            for name in sorted(names)
            if not subject.name.endswith("[]") and not (subject.op is ops.SYMBOL and self._is_built_in(subject, name))
        ]
        roots = [
            *exprs,
            *self.conditions,
            *declarations.definitions.values(),
            *declarations.distributions.values(),
            *declarations.moments.values(),
        ]
        nodes = [part for root in roots for part in get_nodes(root)]
        free_names = {name for root in roots for name in get_free_symbols(root)}
        sizes = [size for shape in declarations.shapes.values() for size in shape]
        self.shape_names = sorted(get_keys(*sizes))
        counts = [size for part in nodes if part.op in _SIZE_POSITIONS for size in part.args[_SIZE_POSITIONS[part.op]]]
        self.size_names = self.shape_names + sorted(get_keys(*counts) & free_names - set(self.shape_names))
        indices = [
            index for part in nodes if part.op in (ops.INDEX, ops.ENTRY) for index in part.args[part.op is ops.ENTRY :]
        ]
        self.index_keys = get_keys(*indices)
        self.integer_keys = get_keys(*(part for part in nodes if part.op is ops.INTEGER))
        self.constants = sorted(
            {fmpq(0), *(fmpq(part.p * sign, part.q) for part in nodes if part.op is ops.NUMBER for sign in (1, -1))}
        )
        self.bounds: dict[str, list[Expr]] = {}  # the comparisons that concern one scalar
        self.orthonormal_keys: set[str] = set()
        for condition in self.conditions:
            self._record_condition(condition.args[0] if condition.op is ops.FORALL else condition)

    def _is_built_in(self, matrix: Expr, name: Property) -> bool:
        """Return whether every draw of `matrix` has the property `name`."""
        properties = self.declarations.properties[matrix]
        if matrix.name in self.declarations.definitions or Property.ORTHOGONAL in properties:
            return False
        return Property.POSITIVE_DEFINITE in properties or name in (Property.SYMMETRIC, Property.DIAGONAL)

    def _record_condition(self, condition: Expr) -> None:
        keys = get_keys(*(part._replace(args=()) for part in get_nodes(condition) if part.op in NAMED_OPS))
        keys -= self.index_keys
        if condition.op in COMPARISONS and len(keys) == 1:
            left = condition.args[0]
            if keys.isdisjoint((*self.declarations.shapes, *self.declarations.definitions)):
                self.bounds.setdefault(min(keys), []).append(condition)
            elif left.op is ops.MATMUL and left.args[0].args == left.args[1:] and condition.op is ops.EQ:
                self.orthonormal_keys.update(keys if left.args[0].op is ops.TRANSPOSE else ())

    def iterate_size_patterns(self, smallest: int = 2) -> Iterator[Sizes]:
        """Yield assignments of distinct sizes from `smallest` on, in each order, and then one of equal sizes."""
        values = range(smallest, smallest + len(self.size_names))
        orders = [tuple(values)[::-1], *islice(permutations(values), _MAX_PATTERNS), (smallest,) * len(values)]
        for order in dict.fromkeys(orders):
            yield self.create_sizes(order)

    def create_sizes(self, values: Iterable[int]) -> Sizes:
        """Return the sizes with `values`, each raised as far as its bounds demand."""
        sizes = dict(zip(self.size_names, values, strict=False))
        for name in set(sizes) & set(self.bounds):
            candidates = (
                sizes[name],
                *(int(constant.floor()) + sizes[name] for constant in self.constants if constant > 0),
                1,
            )
            sizes[name] = next((value for value in candidates if self._is_within_bounds(name, value)), sizes[name])
        return sizes

    def _is_within_bounds(self, name: str, value: int) -> bool:
        evaluator = Evaluator(self.declarations, lambda *_: create_scalar(value))
        return all(is_satisfied(bound, evaluator, 0) for bound in self.bounds[name])

    def draw_point(self, sizes: Sizes, seed: int, bound: int) -> Point | None:
        """Return a point that satisfies the assumptions, or None if none was found."""
        if not self._can_have_full_rank(Point(self, sizes, 0, 1).evaluator):
            return None
        for attempt in range(_MAX_ATTEMPTS):
            point = Point(self, sizes, seed * _MAX_ATTEMPTS + attempt, bound if attempt < _SPARSE_ATTEMPT else 1)
            if self.is_admissible(point.evaluator, sizes):
                return point
        return None

    def is_admissible(self, evaluator: Evaluator, sizes: Sizes) -> bool:
        index_count = max(sizes.values(), default=3)
        return all(is_satisfied(condition, evaluator, index_count) for condition in self.conditions)

    def _can_have_full_rank(self, evaluator: Evaluator) -> bool:
        for condition in self.conditions:
            if condition.name in (Property.FULL_COLUMN_RANK, Property.FULL_ROW_RANK):
                shape = self.declarations.get_shape(condition.args[0])
                rows, columns = (evaluator.evaluate_integer(size) for size in shape)
                if rows < columns if condition.name == Property.FULL_COLUMN_RANK else columns < rows:
                    return False
        return True


def has_sequence_properties(point: Point) -> bool:
    """Return whether each sequence element that was drawn has the properties declared for its sequence."""
    properties = point.sampler.declarations.properties
    return all(
        has_property(value, name)
        for (key, _), (_, _, value) in point.values.items()
        for name in (properties.get(symbol(key), ()) if key.endswith("[]") else ())
    )
