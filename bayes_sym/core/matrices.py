"""The matrix declarations of a context, and the shapes of expressions under them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, ZERO, E, Expr, call, node, symbol
from bayes_sym.core.shapes import SCALAR_SHAPE as SCALAR_SHAPE
from bayes_sym.core.shapes import Shape as Shape
from bayes_sym.core.shapes import ShapeError as ShapeError
from bayes_sym.core.shapes import ShapeRules, normalize_size
from bayes_sym.core.traversal import get_nodes, summarize_nodes

NAMED_OPS = frozenset((ops.SYMBOL, ops.INDEX, ops.MEAN, ops.APPLY))
MATRIX_OPS = frozenset(
    (
        *(ops.MATMUL, ops.TRANSPOSE, ops.INVERSE, ops.TRACE, ops.DETERMINANT, ops.NORM, ops.IDENTITY, ops.FILLED),
        *(ops.BLOCKS, ops.ENTRY, ops.DIAGONAL, ops.ELEMENTWISE, ops.GRADIENT, ops.GAUSSIAN, ops.GAUSSIAN_KL),
        *(ops.SHAPE, ops.PROPERTY),
    )
)


class Property(StrEnum):
    """The `name` of a PROPERTY assumption."""

    SYMMETRIC = "symmetric"
    INVERTIBLE = "invertible"
    POSITIVE_DEFINITE = "positive definite"
    POSITIVE_SEMIDEFINITE = "positive semidefinite"
    ORTHOGONAL = "orthogonal"
    DIAGONAL = "diagonal"
    FULL_COLUMN_RANK = "full column rank"
    FULL_ROW_RANK = "full row rank"


_INHERITED_PROPERTIES = (Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE, Property.SYMMETRIC)
_IMPLIED_PROPERTIES = {
    Property.POSITIVE_DEFINITE: (Property.POSITIVE_SEMIDEFINITE, Property.SYMMETRIC, Property.INVERTIBLE),
    Property.POSITIVE_SEMIDEFINITE: (Property.SYMMETRIC,),
    Property.ORTHOGONAL: (Property.INVERTIBLE,),
    Property.DIAGONAL: (Property.SYMMETRIC,),
}


class RandomVector(NamedTuple):
    variable: Expr
    mean: Expr
    covariance: Expr
    is_gaussian: bool  # otherwise only its first two moments are known


def _is_moment_of_name(expr: Expr) -> bool:
    return expr.op is ops.CALL and expr.name in ("E", "Var") and expr.args[0].op is ops.SYMBOL


def has_matrices(*exprs: Expr) -> bool:
    """Return whether `exprs`, which may be assumptions, have a matrix operator or declaration."""
    return any(summarize_nodes(expr).operators & MATRIX_OPS for expr in exprs)


def get_key(named: Expr) -> str:
    """Return the key under which the symbol, sequence or function `named` is declared: "x", "x[]" or "x()"."""
    return named.name + ("" if named.op is ops.SYMBOL else "()" if named.op is ops.APPLY else "[]")


def get_keys(*exprs: Expr) -> set[str]:
    """Return the keys of all names in `exprs`, bound ones included."""
    return {get_key(part) for expr in exprs for part in get_nodes(expr) if part.op in NAMED_OPS}


def declare_property(matrix: Expr, name: Property) -> Expr:
    return Expr(ops.PROPERTY, (matrix,), name.value)


def multiply_matrices(*factors: Expr) -> Expr:
    return Expr(ops.MATMUL, factors) if len(factors) > 1 else factors[0]


class Declarations:
    """The assumptions of a problem with matrices, sorted by what they state.

    An equation whose left side is a name, or the inverse of one, is a definition unless that would be circular.
    """

    def __init__(self, assumptions: Iterable[Expr]) -> None:
        self.shapes: dict[str, Shape] = {}
        self.properties: dict[Expr, set[Property]] = {}  # by matrix; a sequence is the symbol of its key
        self.definitions: dict[str, Expr] = {}
        self.distributions: dict[str, Expr] = {}  # by key: the DISTRIBUTED_AS assumption
        self.random_keys: set[str] = set()
        self.independences: list[list[set[str]]] = []  # each is a list of mutually independent groups of keys
        self.moments: dict[Expr, Expr] = {}  # the values of E[x] and Var(x) for a random vector of no given family
        self.variables: list[Expr] = []  # "as a function of"
        self.constraints: list[Expr] = []  # all other assumptions
        self.conflicting_keys: list[str] = []  # the names with two different shapes
        self._shape_cache: dict[Expr, Shape] = {}
        self._principal_blocks: list[Expr] = []
        for assumption in assumptions:
            self._add_assumption(assumption)
        for declaration in self._principal_blocks:
            if len(set(self.shapes.get(declaration.args[0].name, (ONE, ZERO)))) == 1:  # a square name
                self._add_assumption(declaration)
        self.random_keys |= self.distributions.keys()
        for key in sorted(self.random_keys & self.shapes.keys() - self.distributions.keys() - self.definitions.keys()):
            self._declare_moments(symbol(key))
        self.shapes = {key: (self.get_size(rows), self.get_size(cols)) for key, (rows, cols) in self.shapes.items()}

    def _add_assumption(self, assumption: Expr) -> None:
        body = assumption.args[0] if assumption.op is ops.FORALL and len(assumption.args) == 2 else assumption
        if assumption.op is ops.AND:
            for part in assumption.args:
                self._add_assumption(part)
        elif body.op is ops.SHAPE:
            shape = normalize_size(body.args[1]), normalize_size(body.args[2])
            if self.shapes.setdefault(get_key(body.args[0]), shape) != shape:
                self.conflicting_keys.append(body.args[0].name)
        elif body.op is ops.PROPERTY and (body is assumption or body.args[0].op is ops.INDEX):
            subject = body.args[0] if body is assumption else symbol(get_key(body.args[0]))
            name = Property(body.name)
            self.properties.setdefault(subject, set()).update((name, *_IMPLIED_PROPERTIES.get(name, ())))
            if subject.op is ops.BLOCKS and name in _INHERITED_PROPERTIES and len(subject.args) == subject.p**2:
                for block in subject.args[:: subject.p + 1]:
                    self._principal_blocks.append(declare_property(block, name))
        elif assumption.op is ops.EQ and any(
            left == Expr(ops.TRANSPOSE, (right,))
            for left, right in (assumption.args, assumption.args[::-1])
            if right.op in NAMED_OPS
        ):
            self._add_assumption(
                declare_property(min(assumption.args, key=lambda side: side.op is ops.TRANSPOSE), Property.SYMMETRIC)
            )
        elif assumption.op is ops.RANDOM and assumption.args[0].op is ops.SYMBOL:
            self.random_keys.add(assumption.args[0].name)
        elif assumption.op is ops.INDEPENDENT and not assumption.args[0].args and not assumption.name:
            self.independences.append(
                [{get_key(item) for item in group.args if item.op is ops.SYMBOL} for group in assumption.args[1:]]
            )
        elif (
            assumption.op is ops.EQ
            and _is_moment_of_name(assumption.args[0])
            and assumption.args[0] not in self.moments
        ):
            self.moments[assumption.args[0]] = assumption.args[1]
            self.random_keys.add(assumption.args[0].args[0].name)
        elif assumption.op is ops.DISTRIBUTED_AS and assumption.args[0].op is ops.SYMBOL:
            if self.distributions.setdefault(assumption.args[0].name, assumption) != assumption:
                self.constraints.append(assumption)
        elif assumption.op is ops.VARIABLE:
            self.variables.append(assumption.args[0])
        elif not (assumption.op is ops.EQ and self._add_definition(*assumption.args)):
            self.constraints.append(assumption)

    def _declare_moments(self, vector: Expr) -> None:
        """Give a name to the mean and the covariance of `vector`, where the assumptions do not."""
        size = self.shapes[vector.name][0]
        for function, label, shape in (("E", "mean", self.shapes[vector.name]), ("Var", "covariance", (size, size))):
            name = symbol(f"{label}_{vector.name}")
            if self.moments.setdefault(call(function, vector), name) is name:
                self.shapes.setdefault(name.name, shape)
                if function == "Var":
                    self._add_assumption(declare_property(name, Property.POSITIVE_SEMIDEFINITE))

    def _add_definition(self, name: Expr, value: Expr) -> bool:
        if name.op is ops.INVERSE:
            name, value = name.args[0], Expr(ops.INVERSE, (value,))
        if name.op is not ops.SYMBOL or name.name in self.definitions:
            return False
        if name.name in get_keys(self.expand_definitions(value)):
            return False
        self.definitions[name.name] = value
        return True

    def expand_definitions(self, expr: Expr) -> Expr:
        """Replace each defined name by its value, under the operators that bind a variable too."""
        if expr.op is ops.SYMBOL and expr.name in self.definitions:
            return self.expand_definitions(self.definitions[expr.name])
        return expr.with_args(map(self.expand_definitions, expr.args)) if expr.args and self.definitions else expr

    def get_size(self, size: Expr) -> Expr:
        return normalize_size(self.expand_definitions(size))

    def get_properties(self, named: Expr) -> set[Property]:
        """Return the declared properties of the symbol or sequence element `named`, with those that they imply."""
        return self.properties.get(symbol(get_key(named)), set())

    def is_constrained(self, key: str) -> bool:
        """Return whether an equation ties `key` to other names or to a surface, so that it cannot vary freely."""
        equations = [item for item in self.constraints if any(part.op is ops.EQ for part in get_nodes(item))]
        for subject, names in self.properties.items():
            is_composite = self.expand_definitions(subject).op is not ops.SYMBOL
            if Property.ORTHOGONAL in names or (is_composite and Property.DIAGONAL in names):
                equations.append(subject)
        return key in self.definitions or key in get_keys(*map(self.expand_definitions, equations))

    def is_unrestricted(self, key: str) -> bool:
        """Return whether no assumption limits the range of `key`."""
        subjects = [item for item in (*self.constraints, *self.properties) if item.op is not ops.RANDOM]
        return key not in self.definitions and key not in get_keys(*map(self.expand_definitions, subjects))

    def get_random_vectors(self, body: Expr) -> list[RandomVector]:
        """Return the random names in `body`. Raise `ValueError` unless they are independent, with known moments."""
        keys = self.random_keys & get_keys(body)
        is_independent = len(keys) == 1 or any(
            all(len(group & keys) < 2 for group in groups) and keys <= set().union(*groups)
            for groups in self.independences
        )
        if not keys or not is_independent:
            raise ValueError("a moment of vectors needs random vectors that are declared, and declared independent")
        return list(map(self._get_random_vector, sorted(keys)))

    def convert_to_integral(self, body: Expr) -> Expr | None:
        """Return E[`body`] as an integral against its density, if it is an exponential in one Gaussian vector."""
        has_exponential = any(part.name == "exp" or part == E for part in get_nodes(body))
        keys = self.random_keys & get_keys(body)
        if not has_exponential or len(keys) != 1 or not keys <= self.distributions.keys():
            return None
        if any(part.op is ops.CALL and part.name in ("E", "Var", "Cov", "log") for part in get_nodes(body)):
            return None
        with suppress(ValueError):
            variable, mean, covariance, _ = self._get_random_vector(min(keys))
            integrand = multiply_matrices(node(ops.GAUSSIAN, variable, mean, covariance), body)
            return node(ops.INTEGRAL, integrand, variable, -INFINITY, INFINITY)
        return None

    def _get_random_vector(self, key: str) -> RandomVector:
        statement, variable = self.distributions.get(key), symbol(key)
        parameters = [self.moments.get(call(function, variable)) for function in ("E", "Var")]
        if statement and not any(parameters) and statement.args[1].name == "Normal" and len(statement.args) == 2:
            parameters = list(statement.args[1].args)
        elif statement:
            parameters = []
        values = [self.expand_definitions(parameter) for parameter in parameters if parameter]
        if len(values) != 2 or self.random_keys & get_keys(*values) or not self.is_unrestricted(key):
            raise ValueError(f"the distribution of {key} is not supported; declare '{key} ~ Normal(mu, Sigma)'")
        return RandomVector(variable, values[0], values[1], is_gaussian=bool(statement))

    def get_shape(self, expr: Expr) -> Shape:
        """Return the shape of `expr`. Raise `ShapeError` for the first operator whose operands do not fit."""
        if expr.op in NAMED_OPS:
            return self.shapes.get(get_key(expr), SCALAR_SHAPE)
        if (shape := self._shape_cache.get(expr)) is None:
            shapes = [self.get_shape(argument) for argument in expr.args]
            shape = self._shape_cache[expr] = ShapeRules(self.get_size, Expr.__eq__).compute_shape(expr, shapes)
        return shape


@lru_cache(maxsize=256)
def get_declarations(assumptions: tuple[Expr, ...]) -> Declarations:
    """Return the declarations of `assumptions`. The result is shared, so it must not be modified."""
    return Declarations(assumptions)
