"""The random variables to which the assumptions give a distribution, and how they depend on each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.core.names import append_subscript
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.distributions import build_density
from bayes_sym.distributions.ranges import Range, get_range
from bayes_sym.runtime.errors import InputError


class UnsupportedClaimError(Exception):
    """The claim cannot be reduced to sums and integrals. The message is the reason for `undecided`."""


class Law(NamedTuple):
    """A univariate distribution, whose parameters may be random."""

    density: Callable[[Expr], Expr]  # on the support
    support: Range
    parameters: tuple[Expr, ...]

    @classmethod
    def from_distribution(cls, distribution: Expr) -> Law:
        return cls(partial(build_density, distribution), get_range(distribution), distribution.args)


class Sample(NamedTuple):
    """A sequence whose elements are independent, given the parameters of `distribution`."""

    index_symbol: Expr
    distribution: Expr
    size: Expr | None  # if the assumption states it

    def get_distribution(self, index: Expr) -> Expr:
        return substitute(self.distribution, {self.index_symbol.name: index})

    @property
    def is_identical(self) -> bool:
        return self.index_symbol.name not in get_free_symbols(self.distribution)


def get_statement(assumption: Expr) -> Expr:
    return assumption.args[0] if assumption.op is ops.FORALL else assumption


def get_order_label(name: str) -> tuple[str, str] | None:
    """Return the sequence and the rank text of an order statistic such as X_{(n-1)}, or None for another name."""
    sequence, _, subscript = name.partition("_{(")
    return (sequence, subscript.removesuffix(")}")) if subscript.endswith(")}") else None


class NamedVariables:
    """The scalars (`laws`) and sequences (`samples`) that have a distribution, each by name."""

    def __init__(self, context: Context) -> None:
        self.laws: dict[str, Law] = {}
        self.samples: dict[str, Sample] = {}
        self.distributions: list[tuple[Expr, Expr]] = []  # each assumption with its distribution
        self._independences = [item for item in map(get_statement, context) if item.op is ops.INDEPENDENT]
        self._sequences: dict[str, str] = {}  # the sample of each element that is treated as a scalar
        for assumption in context:
            if get_statement(assumption).op is ops.DISTRIBUTED_AS:
                self._add_assumption(assumption)
        for name in (*self.laws, *self.samples):
            if name in self.get_ancestors(name):
                raise InputError(f"the distribution of {name} depends on {name} itself")
        for conditions, *groups in (map(self._get_group_names, item.args) for item in self._independences):
            for first, second in permutations(groups, 2) if not conditions else ():
                if shared := self.get_ancestors(*first & {*self.laws, *self.samples}) & second:
                    raise UnsupportedClaimError(
                        f"{min(shared)} is assumed independent of a variable that depends on it"
                    )

    def _add_assumption(self, assumption: Expr) -> None:
        subject, distribution = get_statement(assumption).args[:2]
        if any(condition.op not in (ops.SYMBOL, ops.INDEX) for condition in get_statement(assumption).args[2:]):
            raise UnsupportedClaimError("a distribution that is conditional on an event is not supported")
        self.distributions.append((assumption, distribution))
        if subject.name in self.laws or subject.name in self.samples:
            raise UnsupportedClaimError(f"the assumptions give {subject.name} more than one distribution")
        try:
            law = Law.from_distribution(distribution)
        except InputError as error:
            raise UnsupportedClaimError(str(error)) from None
        if subject.op is ops.SYMBOL:
            self.laws[subject.name] = law
        elif len(subject.args) == 1 and subject.args[0].op is ops.SYMBOL:
            sizes = [limit.args[1] for limit in assumption.args[2:] if limit.op is ops.LE]
            self.samples[subject.name] = Sample(subject.args[0], distribution, sizes[0] if sizes else None)
        else:
            raise UnsupportedClaimError("a random sequence must have one index")

    def create_element_variable(self, element: Expr) -> Expr:
        """Return a scalar random variable for the `element` of a sample."""
        name = format_element_name(element)
        self.laws[name] = Law.from_distribution(self.samples[element.name].get_distribution(element.args[0]))
        self._sequences[name] = element.name
        return symbol(name)

    def find_names(self, *exprs: Expr) -> set[str]:
        """Return the names of the scalars and samples that are free in `exprs`."""
        symbols = set().union(*map(get_free_symbols, exprs))
        sequences = {part.name for expr in exprs for part in get_nodes(expr) if part.op in (ops.INDEX, ops.MEAN)}
        sequences.update(label[0] for label in map(get_order_label, symbols) if label)
        return (symbols & self.laws.keys()) | (sequences & self.samples.keys())

    def get_parents(self, name: str) -> set[str]:
        parameters = self.laws[name].parameters if name in self.laws else self.samples[name].distribution.args
        return self.find_names(*parameters)

    def get_ancestors(self, *names: str) -> set[str]:
        ancestors: set[str] = set()
        pending = list(names)
        while pending:
            parents = self.get_parents(pending.pop()) - ancestors
            ancestors |= parents
            pending += parents
        return ancestors

    def sort_children_first(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=lambda name: (-len(self.get_ancestors(name)), name not in self.samples, name))

    def has_joint_distribution(self, names: set[str]) -> bool:
        """Return whether the assumptions determine the joint distribution of `names` and their ancestors.

        Variables that do not descend from each other need one declaration, since pairwise independence is weaker.
        """
        closure = names | self.get_ancestors(*names)
        pairs = [pair for pair in combinations(sorted(closure), 2) if not self._are_related(*pair)]
        roots = [pair for pair in pairs if not self._find_common_ancestors(*pair)]
        siblings = [pair for pair in pairs if pair not in roots]
        return all(
            not group or any(self._is_covered(group, declaration) for declaration in self._independences)
            for group in (roots, siblings)
        )

    def _are_related(self, first: str, second: str) -> bool:
        is_same_sample = first in self._sequences and self._sequences[first] == self._sequences.get(second)
        return is_same_sample or first in self.get_ancestors(second) or second in self.get_ancestors(first)

    def _find_common_ancestors(self, first: str, second: str) -> set[str]:
        return self.get_ancestors(first) & self.get_ancestors(second)

    def _is_covered(self, pairs: list[tuple[str, str]], declaration: Expr) -> bool:
        """Return whether `declaration` separates each of `pairs`, given exactly their common ancestors."""
        conditions, *groups = (self._get_group_names(group) for group in declaration.args)
        for pair in pairs:
            positions = [
                {index for index, group in enumerate(groups) if {name, self._sequences.get(name)} & group}
                for name in pair
            ]
            if not all(positions) or positions[0] & positions[1] or conditions != self._find_common_ancestors(*pair):
                return False
        return True

    @staticmethod
    def _get_group_names(group: Expr) -> set[str]:
        """Return the names in `group`: X for the whole sequence X_i, and X_1 for that element alone."""
        is_whole = [member.op is not ops.INDEX or member.args[0].op is ops.SYMBOL for member in group.args]
        members = zip(group.args, is_whole, strict=True)
        return {member.name if is_plain else format_element_name(member) for member, is_plain in members}

    def build_supports(self, expr: Expr) -> tuple[Expr, ...]:
        """Return the assumptions that the random variables which are free in `expr` lie in their supports."""
        names = self.find_names(expr)
        supports: list[Expr] = []
        for name in sorted(names | self.get_ancestors(*names)):
            if name in self.laws:
                supports += self.laws[name].support.build_membership(symbol(name))
                continue
            index, distribution, _ = self.samples[name]
            conditions = get_range(distribution).build_membership(Expr(ops.INDEX, (index,), name))
            supports += [Expr(ops.FORALL, (condition, Expr(ops.TUPLE, (index,)))) for condition in conditions]
        return tuple(supports)


def format_element_name(element: Expr) -> str:
    return append_subscript(element.name, ",".join(str(index.name or index.p) for index in element.args))
