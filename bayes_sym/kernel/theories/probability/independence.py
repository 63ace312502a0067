"""Joint densities, factorized by the conditional independences that follow from the assumptions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, permutations
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.probability.space import JOINT
from bayes_sym.core.probability.statement import Independence, Statement
from bayes_sym.kernel.theories.probability.atoms import AtomKind, AtomTable
from bayes_sym.kernel.theories.probability.polynomials import ONE, FrozenPolynomial, Polynomial, add_all
from bayes_sym.runtime.timeouts import SizeLimitError, checkpoint

MAX_RELATED_VARIABLES = 10
NO_INDEX: FrozenPolynomial = (((), -1),)  # the index -1, which the normalizer rejects


class Variable(NamedTuple):
    name: str
    position: FrozenPolynomial = NO_INDEX  # the index of an element of a sequence


Elementary = tuple[Variable, Variable, frozenset[Variable]]  # two variables are independent given a set


def close_semigraphoid(statements: set[Elementary]) -> set[Elementary]:
    """Return `statements` closed under symmetry and (a, b | K) and (a, c | bK) => (a, c | K) and (a, b | cK)."""
    closure: set[Elementary] = set()
    variables = {variable for statement in statements for variable in statement[:2]}
    pending = list(statements)
    while pending:
        checkpoint()
        if (statement := pending.pop()) in closure:
            continue
        closure.add(statement)
        a, b, given = statement
        pending.append((b, a, given))
        for c in variables - {a, b}:
            if c not in given and (a, c, given | {b}) in closure:
                pending += [(a, c, given), (a, b, given | {c})]
            elif c in given and (a, c, given - {c}) in closure:
                pending += [(a, b, given - {c}), (a, c, given - {c} | {b})]
    return closure


def _iterate_elementary(groups: list[list[Variable]], conditions: list[Variable]) -> Iterator[Elementary]:
    """Yield the elementary consequences of the mutual independence of `groups`, by decomposition and weak union."""
    members = {variable for group in groups for variable in group}
    if len(members) > MAX_RELATED_VARIABLES:
        raise SizeLimitError(f"a statement of independence may relate at most {MAX_RELATED_VARIABLES} variables")
    for first, second in combinations(groups, 2):
        for a, b in ((a, b) for a in first for b in second):
            others = members - {a, b}
            for size in range(len(others) + 1):
                yield from ((a, b, frozenset((*conditions, *extra))) for extra in combinations(others, size))


class Factorizer:
    """Builds the normal form of a joint density."""

    def __init__(
        self,
        statement: Statement,
        table: AtomTable,
        get_variable: Callable[[Expr], Variable],
        are_distinct: Callable[[FrozenPolynomial, FrozenPolynomial], bool],
    ) -> None:
        self.statement, self.table = statement, table
        self.get_variable, self.are_distinct = get_variable, are_distinct
        self._closures: dict[object, set[Elementary]] = {}
        self.samples: dict[str, Independence] = {}  # the sequences whose elements are independent
        self.representatives: dict[str, str] = {}  # for each of several i.i.d. variables, the first of them
        for independence in statement.independences:
            subjects = [subject for group in independence.groups for subject in group]
            if len(independence.groups) == 1:
                self.samples[subjects[0].name] = independence
            elif independence.is_identical and not independence.conditions and not any(s.args for s in subjects):
                for subject in subjects:
                    self.representatives.setdefault(subject.name, self.get_domain(subjects[0].name))

    def get_domain(self, name: str) -> str:
        """Return the label of the set over which the variable `name` ranges."""
        return self.representatives.get(name, name)

    def build_density(self, family: str, points: Mapping[Variable, Polynomial], distinct: bool = False) -> Polynomial:
        """Return the density of `family` at `points`. With `distinct`, different indices are known to be unequal."""
        if not points:
            return ONE
        variables = frozenset(points)
        if family == JOINT and len(points) > 1 and self.statement.independences:
            closure = self._get_closure(variables, distinct)
            for a, b in combinations(sorted(variables), 2):
                if (a, b, variables - {a, b}) in closure:
                    subsets = (variables - {a}, variables - {b}, variables - {a, b})
                    parts = [self.build_density(family, {v: points[v] for v in part}, distinct) for part in subsets]
                    return parts[0] * parts[1] * parts[2] ** -1
        items = sorted(self._identify_copies(points).items() if family == JOINT else points.items())
        args = tuple(part for variable, point in items for part in (variable.position, point.freeze()))
        label = family, tuple(variable.name for variable, _ in items)
        return Polynomial.from_atom(self.table.intern(AtomKind.MASS, label, args))

    def get_points(self, mass: int) -> list[tuple[Variable, Polynomial]]:
        (_, names), args = self.table[mass].label, self.table[mass].args
        return [(Variable(name, args[2 * k]), Polynomial(args[2 * k + 1])) for k, name in enumerate(names)]

    def complete_last_value(self, mass: int) -> Polynomial | None:
        """Return `mass` as a marginal minus the other terms, if it is at the last value of a finite range."""
        points = dict(self.get_points(mass))
        for variable, point in points.items() if self.table[mass].label[0] == JOINT else ():
            values = self.statement.get_finite_range(variable.name)
            if values and variable.position == NO_INDEX and point.get_constant() == values[-1]:
                rest = {other: value for other, value in points.items() if other != variable}
                terms = (
                    self.build_density(JOINT, {**rest, variable: Polynomial.from_constant(k)}) for k in values[:-1]
                )
                return self.build_density(JOINT, rest) - add_all(terms)
        return None

    def _identify_copies(self, points: Mapping[Variable, Polynomial]) -> Mapping[Variable, Polynomial]:
        """Replace an identically distributed variable by its representative, in a density that has only one."""
        for variable, point in points.items():
            others = {other: value for other, value in points.items() if other != variable}
            sample = self.samples.get(variable.name)
            if sample and sample.is_identical and set(others) <= set(map(self.get_variable, sample.conditions)):
                return {**others, Variable(variable.name): point}
            if variable.name in self.representatives and not others:
                return {Variable(self.representatives[variable.name]): point}
        return points

    def _get_closure(self, variables: frozenset[Variable], distinct: bool) -> set[Elementary]:
        elements = frozenset(variable for variable in variables if variable.position != NO_INDEX)
        if (elements, distinct) not in self._closures:
            statements = {
                elementary
                for independence in self.statement.independences
                for groups, conditions in self._instantiate(independence, sorted(elements), distinct)
                for elementary in _iterate_elementary(groups, conditions)
            }
            self._closures[elements, distinct] = close_semigraphoid(statements)
        return self._closures[elements, distinct]

    def _instantiate(
        self, independence: Independence, elements: list[Variable], distinct: bool
    ) -> Iterator[tuple[list[list[Variable]], list[Variable]]]:
        """Yield the groups and conditions of each instance of `independence` at the indices of `elements`."""

        def get_variables(items: tuple[Expr, ...], position: FrozenPolynomial) -> list[Variable]:
            return [Variable(item.name, position) if is_generic(item) else self.get_variable(item) for item in items]

        def is_generic(item: Expr) -> bool:
            return item.op is ops.INDEX and item.args[0].name in independence.indices

        if len(independence.groups) > 1:
            for position in {element.position for element in elements} or (NO_INDEX,):
                groups = [get_variables(group, position) for group in independence.groups]
                yield groups, get_variables(independence.conditions, position)
            return
        members = [element for element in elements if element.name == independence.groups[0][0].name]
        are_unequal = distinct or all(self.are_distinct(a.position, b.position) for a, b in permutations(members, 2))
        if are_unequal and not any(map(is_generic, independence.conditions)):
            yield [[member] for member in members], get_variables(independence.conditions, NO_INDEX)
