"""Search for the forms of a step that result from substituting the document's definitions."""

from collections.abc import Iterator
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

from bayes_sym import distributions, kernel
from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.definitions import Definition, LookupKey, get_lookup_key
from bayes_sym.documents.context.densities import is_density
from bayes_sym.documents.context.document import DocumentContext
from bayes_sym.documents.context.instantiation import PROBABILITY_NAMES, instantiate_definition
from bayes_sym.documents.context.quantities import (
    Binders,
    collect_keys,
    count_nodes,
    is_opaque,
    is_quantity,
    list_bound_variables,
    rewrite_expr,
)
from bayes_sym.runtime.timeouts import checkpoint

_MAX_FORMS, _MAX_VISITED, _MAX_NODES = 5, 32, 500
_MAX_SEARCH_DEPTH, _MAX_EXPANSION_DEPTH = 8, 12
_MAX_EARLIER_RULES, _MAX_LATER_RULES = 4, 2  # for one subexpression
_COUNT_NAMES = ("n", "N")
_CONSTANT_LIFETIME = 20  # statements


class Form(NamedTuple):
    """The sides of a step after substituting `definitions`."""

    left: Expr
    right: Expr
    definitions: tuple[Definition, ...] = ()

    @property
    def sides(self) -> tuple[Expr, Expr]:
        return self.left, self.right

    @property
    def unshared_keys(self) -> frozenset[Expr]:
        """The quantities that occur on one side only."""
        return _collect_expanded_keys(self.left) ^ _collect_expanded_keys(self.right)


class RewriteRule(NamedTuple):
    """An instance of `definition` that replaces the subexpression `target` by `value`."""

    target: Expr
    value: Expr
    definition: Definition


class SubstitutionSearch:
    """A best-first search over the definitions that apply to a step of `chain`.

    `explicit` holds the assumed and cited definitions, which take priority. `introduced` is a quantity that the step
    may be defining, to which only earlier definitions apply. Unless `uses_unavailable`, the search omits the
    definitions for which `is_available` is false.
    """

    def __init__(
        self,
        document: DocumentContext,
        chain: Chain,
        explicit: tuple[Definition, ...],
        introduced: Expr | None,
        uses_unavailable: bool,
    ) -> None:
        self._uses_unavailable = uses_unavailable
        self.document, self.chain, self.explicit, self.introduced = document, chain, explicit, introduced
        self._used_names = {part.name for expr in chain.exprs for part in get_nodes(expr)}
        self._rules: dict[Expr, list[RewriteRule]] = {}
        self._definitions: dict[LookupKey, list[Definition]] = {}
        self._scope_results: dict[Definition, bool] = {}

    def is_in_scope(self, definition: Definition) -> bool:
        if (result := self._scope_results.get(definition)) is None:
            result = definition in self.explicit or self.document.is_in_scope(definition, self.chain)
            self._scope_results[definition] = result
        return result

    def is_available(self, definition: Definition) -> bool:
        """Return whether `definition` may confirm the step: it is in scope, and not after the step's sentence."""
        return definition.chain.index <= self.chain.sentence_end and self.is_in_scope(definition)

    def find_rules(self, target: Expr) -> list[RewriteRule]:
        if target not in self._rules:
            self._rules[target] = []  # ends the recursion through derivatives
            rules: dict[Expr, RewriteRule] = {}
            for rule in sorted(self._iterate_rules(target), key=self._get_priority):
                rules.setdefault(rule.value, rule)
            earlier = [rule for rule in rules.values() if not self._is_later(rule.definition)]
            later = [rule for rule in rules.values() if self._is_later(rule.definition)]
            self._rules[target] = earlier[:_MAX_EARLIER_RULES]
            if is_quantity(target) and target != self.introduced:
                self._rules[target] += later[:_MAX_LATER_RULES]
        return self._rules[target]

    def iterate_forms(self, left: Expr, right: Expr) -> Iterator[Form]:
        """Yield forms of `left` and `right`, those with the fewest unshared quantities first.

        After `_MAX_VISITED` forms, the search continues only while that number decreases.
        """
        start, tie_breaker = Form(left, right), count()
        queue, visited, form_count = [(0, 0, next(tie_breaker), start)], {start.sides}, 0
        best_cost = inf
        while queue and form_count < _MAX_FORMS and (len(visited) < _MAX_VISITED or queue[0][0] < best_cost):
            checkpoint()
            cost, _, _, form = heappop(queue)
            best_cost = best_cost if form is start else min(best_cost, cost)
            if form is not start and not _has_unrelated_symbols(form):
                form_count += 1
                yield form
            if len(form.definitions) >= _MAX_SEARCH_DEPTH:
                continue
            one_sided_parts, unshared = set(get_nodes(form.left)) ^ set(get_nodes(form.right)), form.unshared_keys
            for rule in self._list_candidates(form):
                if (
                    _is_relevant(rule, form, one_sided_parts, unshared)
                    and (child := _apply_rule(form, rule))
                    and child.sides not in visited
                ):
                    visited.add(child.sides)
                    cost = len(child.unshared_keys) + sum(map(self._is_indirect, child.definitions))
                    heappush(queue, (cost, len(child.definitions), next(tie_breaker), child))
        expanded = self._expand_fully(start)
        if expanded.sides not in visited or queue:
            yield expanded

    def _is_later(self, definition: Definition) -> bool:
        return definition.chain.index > self.chain.index

    def _is_indirect(self, definition: Definition) -> bool:
        return self._is_later(definition) or not definition.is_forward or not self.is_in_scope(definition)

    def _get_priority(self, rule: RewriteRule) -> tuple[bool, bool, bool, int]:
        definition = rule.definition
        distance = abs(definition.chain.index - self.chain.index)
        return definition not in self.explicit, not self.is_in_scope(definition), not definition.is_forward, distance

    def _list_definitions(self, key: LookupKey) -> list[Definition]:
        if key not in self._definitions:
            explicit = [definition for definition in self.explicit if get_lookup_key(definition.name) == key]
            found = filter(self._has_same_type, self.document.find_definitions(key, self.chain))
            self._definitions[key] = [
                entry for entry in (*explicit, *found) if self._uses_unavailable or self.is_available(entry)
            ]
        return self._definitions[key]

    def _has_same_type(self, definition: Definition) -> bool:
        """Return whether the defined name is bold in both statements or in neither, if the step uses it."""
        is_used = definition.name.name in self._used_names
        return not is_used or definition.chain.arrays.is_bold(definition.name) == self.chain.arrays.is_bold(
            definition.name
        )

    def _iterate_rules(self, target: Expr) -> Iterator[RewriteRule]:
        for definition in self._list_definitions(get_lookup_key(target)):
            value = instantiate_definition(definition, target, self.document)
            if value is not None and target not in get_nodes(value) and not self._is_expired(definition):
                yield RewriteRule(target, value, definition)
        if target.op is ops.DERIVATIVE and is_opaque(target):
            yield from self._iterate_derivative_rules(target, target.args[0], target.args[1], {})
        elif target.op is ops.APPLY and target.name.endswith("'") and len(target.args) == 1:
            variable = target.args[0] if target.args[0].op is ops.SYMBOL else symbol("point")
            function = Expr(ops.APPLY, (variable,), target.name[:-1])
            yield from self._iterate_derivative_rules(target, function, variable, {variable.name: target.args[0]})
        elif target.op is ops.SYMBOL and target.name not in (*PROBABILITY_NAMES, *_COUNT_NAMES):  # ℓ abbreviates ℓ(θ)
            for definition in self._list_definitions((ops.APPLY, target.name)):
                if target not in get_nodes(definition.value) and not is_density(definition.name):
                    yield RewriteRule(target, definition.value, definition)

    def _is_expired(self, definition: Definition) -> bool:
        """Return whether a constant value such as α = 1 is too distant, or was superseded by a range for α."""
        if definition.name.op is not ops.SYMBOL or collect_keys(definition.value) or definition in self.explicit:
            return False
        if abs(self.chain.index - definition.chain.index) > _CONSTANT_LIFETIME:
            return True
        ranges = self.document.find_ranges(definition.name, self.chain)
        return any(definition.chain.sentence_end < entry.chain.index < self.chain.index for entry in ranges)

    def _iterate_derivative_rules(
        self, target: Expr, function: Expr, variable: Expr, point: dict[str, Expr]
    ) -> Iterator[RewriteRule]:
        for rule in self.find_rules(function)[:2]:
            value = distributions.expand_densities(rule.value)[0]
            opaque_names = {name for part in get_nodes(value) if is_opaque(part) for name in get_free_symbols(part)}
            is_explicit = variable.name in get_free_symbols(value) - opaque_names
            if not is_explicit or self._is_later(rule.definition):
                continue
            if rule.definition.chain.arrays.has_array_product(value):
                if not point or variable in point.values():
                    yield RewriteRule(target, node(ops.DERIVATIVE, value, variable), rule.definition)
            elif derivative := try_differentiate(value, variable):
                yield RewriteRule(target, substitute(derivative, point), rule.definition)

    def _list_candidates(self, form: Form) -> list[RewriteRule]:
        """Return the rules for `form`. While only its left side has `introduced`, they rewrite that side alone."""
        is_pending = self.introduced and self.introduced not in get_nodes(form.right)
        sides = (
            (form.left,)
            if is_pending and self.introduced in get_nodes(form.left)
            else _list_differing_operands(*form.sides)
        )
        targets = dict.fromkeys(target for side in sides for target in _list_targets(side))
        rules = (rule for target in targets for rule in self.find_rules(target))
        return [rule for rule in rules if not _is_circular(rule, form)]

    def _expand_fully(self, form: Form) -> Form:
        """Replace every quantity of `form` by its nearest nonconstant definition in scope."""
        for _ in range(_MAX_EXPANSION_DEPTH):
            replaced = {definition.name for definition in form.definitions}
            rules = (rule for rule in self._list_candidates(form) if self._is_expansion(rule))
            rule = next((rule for rule in rules if replaced.isdisjoint(walk(rule.value))), None)
            if rule is None or not (child := _apply_rule(form, rule)):
                break
            form = child
        return form

    def _is_expansion(self, rule: RewriteRule) -> bool:
        definition = rule.definition
        return (
            self.is_available(definition)
            and definition.is_forward
            and is_quantity(rule.target)
            and bool(collect_keys(rule.value))
        )


@lru_cache(maxsize=256)
def try_differentiate(expr: Expr, variable: Expr) -> Expr | None:
    """Return the derivative of `expr`, or None if the kernel has no rule for it, as for an expectation."""
    try:
        return kernel.differentiate(expr, variable)
    except kernel.RuleNotApplicable:
        return None


@lru_cache(maxsize=8192)
def _collect_expanded_keys(side: Expr) -> frozenset[Expr]:
    return collect_keys(distributions.expand_densities(side)[0])


def _has_unrelated_symbols(form: Form) -> bool:
    """Return whether each side has a symbol that the other lacks, and no opaque quantity could relate them."""
    unshared = form.unshared_keys
    return all(unshared & collect_keys(side) for side in form.sides) and not any(map(is_opaque, unshared))


def _list_differing_operands(left: Expr, right: Expr) -> tuple[Expr, ...]:
    """Return the sides without their common terms or factors, in which no substitution changes the outcome."""
    if left.op is not right.op or left.op not in (ops.ADD, ops.MUL):
        return left, right
    return tuple(arg for arg in left.args + right.args if left.args.count(arg) != right.args.count(arg)) or (
        left,
        right,
    )


@lru_cache(maxsize=1024)
def _list_targets(side: Expr) -> tuple[Expr, ...]:
    return tuple(dict.fromkeys(_iterate_targets(side, ())))


def _iterate_targets(expr: Expr, binders: Binders) -> Iterator[Expr]:
    """Yield the subexpressions of `expr` that a definition may replace."""
    is_definable = expr.op in (ops.POW, *BINDERS) or expr.name == "log" or is_quantity(expr)
    if is_definable and expr not in list_bound_variables(binders):
        yield expr
    if expr.op not in (ops.INDEX, ops.MEAN) and not (expr.op is ops.DERIVATIVE and is_opaque(expr)):
        for index, arg in enumerate(expr.args):
            yield from _iterate_targets(arg, (*binders, expr) if expr.op in BINDERS and index < 2 else binders)


def _is_circular(rule: RewriteRule, form: Form) -> bool:
    """Return whether `rule` replaces a symbol again, or undoes a substitution from the same equation."""
    if rule.definition in form.definitions:
        return rule.target.op is ops.SYMBOL
    replaced = (definition.name for definition in form.definitions if definition.chain is rule.definition.chain)
    return any(name in get_nodes(rule.value) for name in replaced)


def _is_relevant(rule: RewriteRule, form: Form, one_sided_parts: set[Expr], unshared: frozenset[Expr]) -> bool:
    """Return whether `rule` can bring the sides closer. A constant replaces only a symbol that one side lacks."""
    if rule.target in one_sided_parts and (rule.target.op is not ops.SYMBOL or rule.target in unshared):
        return True
    keys = collect_keys(rule.value)
    return bool(keys and unshared) or any(keys & collect_keys(side) for side in form.sides)


def _apply_rule(form: Form, rule: RewriteRule) -> Form | None:
    """Return `form` rewritten by `rule`, or None if the result exceeds `_MAX_NODES`."""
    left, right = (_replace_target(side, rule.target, rule.value) for side in form.sides)
    if count_nodes(left) + count_nodes(right) >= _MAX_NODES:
        return None
    return Form(left, right, tuple(dict.fromkeys((*form.definitions, rule.definition))))


@lru_cache(maxsize=1024)
def _replace_target(side: Expr, target: Expr, value: Expr) -> Expr:
    def replace_target(part: Expr, binders: Binders) -> Expr | None:
        if part == target and part not in list_bound_variables(binders):
            return value
        if part.op is ops.DERIVATIVE and (is_opaque(part) or part.args[1] == target):
            return part
        return part if part.op in (ops.INDEX, ops.MEAN) else None

    return rewrite_expr(side, replace_target) if target in get_nodes(side) else side
