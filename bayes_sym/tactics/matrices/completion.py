"""Noncommutative Gröbner completion that records how each rule is derived from the relations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from bayes_sym.kernel.theories.matrices.algebra import Algebra, Polynomial, Word, add, add_term, create_constant, scale
from bayes_sym.kernel.theories.matrices.checker import Combination, Summand
from bayes_sym.runtime.timeouts import checkpoint

MAX_OVERLAP_LENGTH = 16
MAX_RULE_TERMS = 60


class Rule(NamedTuple):
    relation: int  # its index
    polynomial: Polynomial  # monic


def get_word_order(word: Word) -> tuple[int, Word]:
    return len(word), word


class Completion:
    """Rules by leading word, in the order of length and then of letters."""

    def __init__(self, algebra: Algebra, relations: Sequence[Polynomial]) -> None:
        self.algebra, self.relations = algebra, list(relations)
        self.initial_count = len(relations)
        self.steps: list[Combination] = []  # one for each relation after the initial ones
        self.rules: dict[Word, Rule] = {}
        self._lengths: list[int] = []
        self._queue: list[tuple[int, int, Combination, tuple[Word, ...]]] = []  # with the leading words that it needs
        self._counter = count()
        self._one = create_constant(1)
        for index in range(len(relations)):
            self._enqueue(0, (Summand(self._one, (), index, ()),))
        self.run_completion(0)

    @property
    def is_complete(self) -> bool:
        return not self._queue

    def _enqueue(self, priority: int, combination: Combination, leading_words: tuple[Word, ...] = ()) -> None:
        heappush(self._queue, (priority, next(self._counter), combination, leading_words))

    def _find_rule(self, word: Word) -> tuple[Word, Rule, Word] | None:
        for length in self._lengths:
            for start in range(len(word) - length + 1):
                if rule := self.rules.get(word[start : start + length]):
                    return word[:start], rule, word[start + length :]
        return None

    def reduce(self, polynomial: Polynomial) -> tuple[Polynomial, Combination]:
        """Return the normal form of `polynomial`, and the combination of relations by which the two differ."""
        pending, reduced, summands = dict(polynomial.terms), {}, []
        while pending:
            checkpoint()
            word = max(pending, key=get_word_order)
            if (match := self._find_rule(word)) is None:
                reduced[word] = pending.pop(word)
                continue
            (left, rule, right), coefficient = match, pending[word]
            summands.append(Summand(coefficient, left, rule.relation, right))
            for rule_word, factor in rule.polynomial.terms.items():
                add_term(pending, *self.algebra.normalize_word(left + rule_word + right, -coefficient * factor))
        return Polynomial(polynomial.shape, reduced), tuple(summands)

    def reduce_word(self, word: Word) -> Combination:
        """Return the combination that rewrites `word` once. It is empty if no rule applies."""
        match = self._find_rule(word)
        return (Summand(self._one, match[0], match[1].relation, match[2]),) if match else ()

    def expand_combination(self, combination: Combination) -> Polynomial:
        enclose = self.algebra.enclose
        return add(
            *(scale(enclose(left, self.relations[index], right), form) for form, left, index, right in combination)
        )

    def run_completion(self, pair_count: int) -> None:
        """Process up to `pair_count` overlaps, the shortest first, and every relation that is waiting to be a rule."""
        while self._queue and (pair_count > 0 or not self._queue[0][0]):
            priority, _, combination, leading_words = heappop(self._queue)
            if all(word in self.rules for word in leading_words):
                pair_count -= bool(priority)
                self._add_rule(combination)

    def _add_rule(self, combination: Combination) -> None:
        polynomial, summands = self.reduce(self.expand_combination(combination))
        lead = max(polynomial.terms, key=get_word_order, default=())
        if not lead or len(polynomial.terms) > MAX_RULE_TERMS:
            return
        factor = polynomial.terms[lead].invert().cancel_factors()
        step = [part._replace(coefficient=part.coefficient * factor) for part in combination]
        self.steps.append((*step, *(part._replace(coefficient=-part.coefficient * factor) for part in summands)))
        self.relations.append(scale(polynomial, factor))
        for other in [word for word in self.rules if _contains(word, lead)]:
            self._enqueue(0, (Summand(self._one, (), self.rules.pop(other).relation, ()),))
        self.rules[lead] = Rule(len(self.relations) - 1, self.relations[-1])
        self._lengths = sorted({len(word) for word in self.rules})
        for other in self.rules:
            self._enqueue_overlaps(lead, other)
            if other != lead:
                self._enqueue_overlaps(other, lead)

    def _enqueue_overlaps(self, first: Word, second: Word) -> None:
        for length in range(1, min(len(first), len(second))):
            total_length = len(first) + len(second) - length
            if first[-length:] == second[:length] and total_length <= MAX_OVERLAP_LENGTH:
                left = Summand(self._one, (), self.rules[first].relation, second[length:])
                right = Summand(-self._one, first[:-length], self.rules[second].relation, ())
                self._enqueue(total_length, (left, right), (first, second))

    def extract_steps(self, combinations: Iterable[Combination]) -> tuple[tuple[Combination, ...], dict[int, int]]:
        """Return only the steps that `combinations` need, and the new index of each relation that remains."""
        needed = {summand.relation for combination in combinations for summand in combination}
        for index in range(len(self.relations) - 1, self.initial_count - 1, -1):
            if index in needed:
                needed.update(summand.relation for summand in self.steps[index - self.initial_count])
        derived = sorted(index for index in needed if index >= self.initial_count)
        indices = {old: new for new, old in enumerate([*range(self.initial_count), *derived])}
        return tuple(renumber(self.steps[index - self.initial_count], indices) for index in derived), indices


def renumber(combination: Combination, indices: dict[int, int]) -> Combination:
    return tuple(summand._replace(relation=indices[summand.relation]) for summand in combination)


def _contains(word: Word, part: Word) -> bool:
    return any(word[start : start + len(part)] == part for start in range(len(word) - len(part) + 1))
