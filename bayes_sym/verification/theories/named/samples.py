"""Expectations over a sample of independent observations, of any size.

A polynomial in elements and sums expands into cumulants, which vanish across independent elements and so leave one
sum for each block of a partition. Any other function must depend on one statistic, whose distribution is known.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import factorial
from typing import NamedTuple, TypeVar

from bayes_sym import tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, ZERO, Expr, add, call, mul, node, number
from bayes_sym.core.substitution import create_fresh_symbol, replace_subtree, substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.numeric.evaluation.compiler import expand_mean
from bayes_sym.parsing import read
from bayes_sym.printing import to_text
from bayes_sym.runtime.timeouts import SizeLimitError, checkpoint
from bayes_sym.verification.theories.named.integration import Integrator, require_conditions
from bayes_sym.verification.theories.named.polynomials import Monomial, Polynomial, expand_polynomial
from bayes_sym.verification.theories.named.statistics import build_order_law, build_total_law
from bayes_sym.verification.theories.named.variables import Law, UnsupportedClaimError, get_order_label

MAX_FACTORS = 6

Item = TypeVar("Item")


class Factor(NamedTuple):
    """The sum of `weight` times `function` of the element, over the indices from `low` to `high`."""

    function: Expr
    weight: Expr
    low: Expr
    high: Expr


def iterate_partitions(items: Sequence[Item]) -> Iterator[list[list[Item]]]:
    """Yield each partition of `items` into nonempty blocks."""
    checkpoint()
    if not items:
        yield []
        return
    for blocks in iterate_partitions(items[1:]):
        yield [[items[0]], *blocks]
        for index, block in enumerate(blocks):
            yield [*blocks[:index], [items[0], *block], *blocks[index + 1 :]]


class SampleAverager:
    """Takes the expectation of `body` over the sample `name`, with every other variable held constant."""

    def __init__(self, integrator: Integrator, name: str, body: Expr, default_size: Expr | None) -> None:
        self.integrator, self.name, self.body = integrator, name, body
        self.sample = integrator.variables.samples[name]
        self.size = self.sample.size or default_size
        self.index = create_fresh_symbol("l", body, self.sample.distribution, *integrator.assumptions)
        self.point = create_fresh_symbol("w", body, self.sample.distribution, *integrator.assumptions)
        self.law = Law.from_distribution(self.sample.get_distribution(self.index))

    def compute_expectation(self) -> Expr:
        self.integrator.lemmas.add("independent-sample")
        polynomial = self._expand(self.body)
        is_polynomial = all(self._to_factor(atom) for atoms in polynomial for atom in atoms)
        if not is_polynomial and (value := self._average_statistic(self.body)) is not None:
            return value
        return add(*(coefficient * self._average_monomial(atoms) for atoms, coefficient in polynomial.items()))

    def _is_random(self, expr: Expr) -> bool:
        return self.name in self.integrator.variables.find_names(expr)

    def _expand(self, expr: Expr) -> Polynomial:
        return expand_polynomial(expr, self._is_random, self._expand_sum)

    def _expand_sum(self, atom: Expr) -> Polynomial:
        """Distribute a finite sum over the terms of its body, and take out the atoms that are free of its index."""
        if atom.op is ops.MEAN:
            return self._expand(expand_mean(atom))
        if atom.op is not ops.SUM or atom.args[3] == INFINITY or any(map(self._is_random, atom.args[2:])):
            return {(atom,): ONE}
        body, index, low, high = atom.args
        result: Polynomial = {}
        for atoms, coefficient in self._expand(body).items():
            inside = [part for part in atoms if index.name in get_free_symbols(part)]
            outside = [part for part in atoms if part not in inside]
            is_weight = index.name in get_free_symbols(coefficient)
            if inside:
                outside.append(node(ops.SUM, mul(coefficient if is_weight else ONE, *inside), index, low, high))
                coefficient = ONE if is_weight else coefficient
            else:
                coefficient = self._build_sum(coefficient, index, low, high)
            key = tuple(sorted(outside))
            result[key] = result.get(key, ZERO) + coefficient
        return result

    def _build_sum(self, body: Expr, index: Expr, low: Expr, high: Expr) -> Expr:
        is_random_range = bool(self.integrator.variables.find_names(high))  # it may be empty
        self._assume_nonempty(low, high + 1 if is_random_range else high)
        if index.name in get_free_symbols(body):
            return node(ops.SUM, body, index, low, high)
        return body * (high if low == ONE else high - low + 1)

    def _assume_nonempty(self, low: Expr, high: Expr) -> None:
        if get_free_symbols(node(ops.TUPLE, low, high)):
            minimum = node(ops.GE, high, low) if low.op is ops.NUMBER else node(ops.GE, high + 1, low)
            integers = [node(ops.INTEGER, bound) for bound in (low, high) if bound.op is not ops.NUMBER]
            self.integrator.assume_conditions(*integers, minimum)
        elif not tactics.prove(node(ops.GE, high + 1, low), ()):
            raise UnsupportedClaimError("the range of a sum is empty")

    def _to_factor(self, atom: Expr) -> Factor | None:
        """Return `atom` as a function of one element or as a sum of such functions, or None if it is neither."""
        body = atom.args[0] if atom.op is ops.SUM else atom
        elements = {part for part in get_nodes(body) if part.op is ops.INDEX and part.name == self.name}
        if len(elements) != 1:
            return None
        (element,) = elements
        index = element.args[0]
        if not get_free_symbols(index) <= get_free_symbols(body):
            return None  # an operator inside `body` binds the index
        function = replace_subtree(body, element, self.point)
        if self._is_random(function) or self.integrator.variables.find_names(index):
            return None
        if atom.op is not ops.SUM:
            return Factor(function, ONE, index, index)
        if index != atom.args[1] or atom.args[3] == INFINITY or any(map(self._is_random, atom.args[2:])):
            return None
        function = substitute(function, {index.name: self.index})
        parts = function.args if function.op is ops.MUL else (function,)
        random_parts = [part for part in parts if self.point.name in get_free_symbols(part)]
        return Factor(mul(*random_parts), mul(*(part for part in parts if part not in random_parts)), *atom.args[2:])

    def _average_monomial(self, atoms: Monomial) -> Expr:
        factors = [factor for factor in map(self._to_factor, atoms) if factor]
        if len(factors) < len(atoms):
            return self._average_nonpolynomial(atoms)
        factors = _merge_elements(factors)
        if len(factors) > MAX_FACTORS:
            raise SizeLimitError(f"a moment of a sample may have at most {MAX_FACTORS} factors in a term")
        return add(*(mul(*map(self._sum_cumulants, blocks)) for blocks in iterate_partitions(factors)))

    def _average_nonpolynomial(self, atoms: Monomial) -> Expr:
        product = mul(*atoms)
        if (value := self._average_statistic(product)) is not None:
            return value
        if product.op in (ops.SUM, ops.PRODUCT) and product.args[3] != INFINITY:
            body, *range_arguments = product.args
            is_independent = self._to_factor(node(ops.SUM, *product.args)) is not None
            if (product.op is ops.SUM or is_independent) and not any(map(self._is_random, range_arguments)):
                self._assume_nonempty(*range_arguments[1:])
                with self.integrator.enter_operator(product):
                    mean = SampleAverager(self.integrator, self.name, body, self.size).compute_expectation()
                return product.with_args((mean, *range_arguments))
        raise UnsupportedClaimError(f"the distribution of {to_text(product)} is not known")

    def _sum_cumulants(self, block: list[Factor]) -> Expr:
        """Return the joint cumulant of `block`, to which only the indices that all its factors share contribute."""
        cumulant = mul(*(factor.weight for factor in block)) * self._compute_cumulant(block)
        points = list(dict.fromkeys(factor.low for factor in block if factor.low == factor.high))
        ranges = list(dict.fromkeys((factor.low, factor.high) for factor in block if factor.low != factor.high))
        if not points and len(ranges) == 1:
            return self._build_sum(cumulant, self.index, *ranges[0])
        if not points:
            low, high = call("max", *(low for low, _ in ranges)), call("min", *(high for _, high in ranges))
            return node(ops.SUM, cumulant, self.index, low, high)
        point = points[0]
        conditions = [node(ops.EQ, point, other) for other in points[1:]]
        for low, high in ranges:
            bounds = node(ops.GE, point, low), node(ops.LE, point, high)
            if point.op in (ops.SYMBOL, ops.NUMBER) and high.op is ops.SYMBOL and low == ONE and point != ZERO:
                self.integrator.assume_conditions(*self._select_unconstrained(point, bounds))
            conditions += bounds
        return mul(*(call("indicator", condition) for condition in conditions)) * substitute(
            cumulant, {self.index.name: point}
        )

    def _select_unconstrained(self, index: Expr, bounds: tuple[Expr, Expr]) -> tuple[Expr, ...]:
        """Return the `bounds` that put `index` in the sample, unless an assumption relates it to the sample size."""
        names = get_free_symbols(bounds[1])
        if any(item.op is not ops.INTEGER and names <= get_free_symbols(item) for item in self.integrator.assumptions):
            return ()
        return bounds if index.op is ops.SYMBOL else bounds[1:]

    def _compute_cumulant(self, block: list[Factor]) -> Expr:
        terms = []
        for parts in iterate_partitions([factor.function for factor in block]):
            moments = (self.integrator.average_over(mul(*sorted(part)), self.point, self.law) for part in parts)
            terms.append(mul(number((-1) ** (len(parts) - 1) * factorial(len(parts) - 1)), *moments))
        return add(*terms)

    def _average_statistic(self, expr: Expr) -> Expr | None:
        """Return the expectation of `expr` if it depends on the sample only through its total or an order statistic."""
        if not self.sample.is_identical:
            return None
        for statistic in dict.fromkeys(get_nodes(expr)):
            size = self._match_total(statistic)
            label = get_order_label(statistic.name) if statistic.op is ops.SYMBOL else None
            if size is None and (label is None or label[0] != self.name):
                continue
            body = self._replace_totals(expr, size) if size else substitute(expr, {statistic.name: self.point})
            if self._is_random(body) or (size and not get_free_symbols(size) <= get_free_symbols(expr)):
                return None
            law = self._build_order_law(self._parse_rank(label[1])) if label else self._build_total_law(size or ONE)
            return law and self.integrator.average_over(body, self.point, law)
        return None

    def _parse_rank(self, text: str) -> Expr:
        """Parse the rank of an order statistic. The parser writes a maximum as X_{(n)}, whatever the sample size."""
        return self.sample.size if text == "n" and self.sample.size else read(text)

    def _match_total(self, expr: Expr) -> Expr | None:
        """Return the size of the sample if `expr` is its total or its mean."""
        if expr.op is ops.MEAN and expr.name == self.name:
            return expr.args[0]
        is_total = expr.op is ops.SUM and expr.args[0] == Expr(ops.INDEX, (expr.args[1],), self.name)
        return expr.args[3] if is_total and expr.args[2] == ONE and expr.args[3] != INFINITY else None

    def _replace_totals(self, expr: Expr, size: Expr) -> Expr:
        if self._match_total(expr) == size:
            return self.point / size if expr.op is ops.MEAN else self.point
        return expr.with_args(self._replace_totals(argument, size) for argument in expr.args) if expr.args else expr

    def _build_total_law(self, size: Expr) -> Law | None:
        self._assume_nonempty(ONE, size)
        self.integrator.lemmas.add("convolution")
        return build_total_law(self.sample.distribution, size)

    def _build_order_law(self, rank: Expr) -> Law:
        if self.size is None:
            raise UnsupportedClaimError(f"state the size of the sample, as in '{self.name}_1, ..., {self.name}_n iid'")
        self._assume_nonempty(ONE, self.size)
        if rank not in (ONE, self.size):
            bounds = node(ops.INTEGER, rank), node(ops.GE, rank, ONE), node(ops.LE, rank, self.size)
            self.integrator.assume_conditions(*filter(get_free_symbols, bounds))
            if not get_free_symbols(node(ops.TUPLE, rank, self.size)):
                require_conditions(list(bounds), ())
        self.integrator.lemmas.add("order-statistic")
        return build_order_law(self.integrator, self.law, rank, self.size, self.point)


def _merge_elements(factors: list[Factor]) -> list[Factor]:
    """Multiply the `factors` that are functions of the same element."""
    elements: dict[Expr, list[Factor]] = {}
    for factor in factors:
        if factor.low == factor.high:
            elements.setdefault(factor.low, []).append(factor)
    merged = [
        Factor(mul(*(factor.function for factor in group)), mul(*(factor.weight for factor in group)), index, index)
        for index, group in elements.items()
    ]
    return merged + [factor for factor in factors if factor.low != factor.high]
