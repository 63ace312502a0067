"""Compare one response with the key under every interpretation of its text, and derive the mark."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import zip_longest

from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, node, number, symbol
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS, Comparison, Pair, decide_claim
from bayes_sym.grading.answer.kinds.registry import compare_pair
from bayes_sym.grading.answer.labelling import Candidate, apply_labels
from bayes_sym.grading.answer.problem import JointProblem, expand_definitions, parse_key
from bayes_sym.grading.answer.reference import split_reference
from bayes_sym.grading.answer.response import Response
from bayes_sym.grading.answer.results import CORRECT_FEEDBACK, Check, ReviewRequired, request_review
from bayes_sym.grading.answer.syntax.clauses import MEMBERSHIP
from bayes_sym.grading.answer.syntax.labels import try_parse
from bayes_sym.grading.answer.unevaluated import find_unevaluated_operator
from bayes_sym.grading.answer.value_trees import applies_function
from bayes_sym.runtime.errors import InputError, Unreadable
from bayes_sym.verification import Verdict, combine_verdicts


class Interpretation:
    """`response` parsed together with `key`, with the abbreviations in `definitions` expanded.

    The constructor raises `Unreadable` or `ReviewRequired` for a fault in the response, and `InputError` for one in
    the key.
    """

    def __init__(self, key: Key, response: Response, definitions: Mapping[str, Expr] | None = None) -> None:
        self.key, self.response = key, response
        self._compared: tuple[Candidate, Iterator[Candidate], list[Comparison]] | None = None
        self.problem = JointProblem.from_response(key, response)
        self.pairs = list(self.problem.iterate_pairs(response))
        if applies_function(self.pairs[0].reference):
            parse_key(key)  # refuses an unknown function
        self.unexpanded_tree = self.pairs[0].answer
        if definitions:
            self.pairs = [pair._replace(answer=expand_definitions(pair.answer, definitions)) for pair in self.pairs]
        if self.pairs[0].relation == ops.PROPTO:
            self.pairs = [_assume_positive_constants(pair) for pair in self.pairs]
        self.tree = self.pairs[0].answer
        if self.tree.op in RELATION_OPS and self.pairs[0].reference.op in RELATION_OPS:
            from bayes_sym.verification.equations import strip_decorations

            self.pairs = [pair._replace(answer=strip_decorations(pair.answer, pair.reference)) for pair in self.pairs]

    def compare_in_advance(self) -> Interpretation:
        """Do the comparisons of the next `compute_mark` now, and return this object."""
        self._compared = None if self.key.closed_form else self._compare_candidates()
        return self

    def _compare_candidates(self) -> tuple[Candidate, Iterator[Candidate], list[Comparison]]:
        """Return the preferred candidate, the others, and the comparison of the preferred one of each pair."""
        iterators = [iter(apply_labels(pair, self.problem.reference, self.response)) for pair in self.pairs]
        candidates = list(map(next, iterators))
        return candidates[0], iterators[0], list(map(self._compare_candidate, candidates))

    def compute_mark(self, *, explain: bool = True) -> Check:
        """Return the mark. Without `explain`, a refuted answer is neither diagnosed nor considered for review."""
        key = self.key
        if key.closed_form and (operator := find_unevaluated_operator(self.pairs[0], strict=True)):
            feedback = f"A closed form is asked for, but yours still holds {operator}."
            return Check("incorrect", Verdict.UNDECIDED, feedback, diagnosis="not closed form")
        (preferred, others, comparisons), self._compared = self._compared or self._compare_candidates(), None
        result = self._derive_mark(preferred, others, comparisons, explain)
        if not comparisons[0].part_verdicts:
            return result
        if self.response.part_labels:  # in the reference's order
            self.tree = preferred.pair.answer
        return result._replace(parts=_mark_parts(result.mark, comparisons, bool(preferred.review_reason)))

    def _derive_mark(
        self, preferred: Candidate, others: Iterable[Candidate], comparisons: list[Comparison], explain: bool
    ) -> Check:
        verdicts = {comparison.decision.verdict for comparison in comparisons}
        if all(comparison.is_confirmed for comparison in comparisons):
            if reason := preferred.review_reason or self._find_review_reason(self.pairs[0]):
                return request_review(f"The value is right, but {reason}.")
            feedback = CORRECT_FEEDBACK
            if comparisons[0].is_rounded:
                has_tolerance = any(self.pairs[0].tolerances)
                feedback = "Correct, within the tolerance." if has_tolerance else "Correct, to the digits given."
            return Check("correct", combine_verdicts(verdicts), feedback)
        if verdicts == {Verdict.REFUTED}:
            if not explain:
                return Check("incorrect", Verdict.REFUTED, "")
            return self._mark_refuted(preferred.pair, others, comparisons[0])
        if Verdict.UNDECIDED not in verdicts:
            first_result = comparisons[0].is_confirmed
            note = next(
                pair.note
                for pair, other in zip(self.pairs, comparisons, strict=True)
                if other.is_confirmed != first_result
            )
            return request_review(f"It depends on whether it is read {note}; {self.problem.parsed.hint}.")
        reason = next(item.decision.reason for item in comparisons if item.decision.verdict == Verdict.UNDECIDED)
        # A reason may quote the reference.
        return request_review(
            "It could not be marked." if self.key.hints_only else f"It could not be marked: {reason}."
        )

    def _compare_candidate(self, candidate: Candidate) -> Comparison:
        """Compare with the reference. The decimal of a reference such as `1/3 ≈ 0.33` is accepted as it stands."""
        pair = candidate.pair
        rounded_text = split_reference(self.key.reference, self.key.assume).rounded_text
        if (
            rounded_text
            and try_parse(rounded_text) == pair.answer
            and self.pairs[0].reference == parse_key(self.key)[1].reference
        ):
            pair = pair._replace(reference=pair.answer)
        return compare_pair(pair)

    def _mark_refuted(self, pair: Pair, others: Iterable[Candidate], failure: Comparison) -> Check:
        from bayes_sym.grading.answer.feedback.messages import explain_refutation
        from bayes_sym.grading.answer.refutation import Refutation
        from bayes_sym.grading.answer.review import find_review

        for candidate in others:
            if compare_pair(candidate.pair).is_confirmed:
                return request_review(f"It may be right, but {candidate.review_reason}.")
        refutation = Refutation(self.problem, self.response, pair, failure)
        if has_matrices(pair.reference, pair.answer, *pair.assumptions):
            from bayes_sym.grading.answer.feedback.matrices import mark_refuted_matrices

            return mark_refuted_matrices(self.key, refutation)
        review = find_review(refutation)
        return explain_refutation(self.key, refutation) if review is None else review

    def _find_review_reason(self, pair: Pair) -> str:
        """Return what keeps a confirmed value from being correct, or an empty string."""
        value = self.response.value
        if self.key.closed_form is None and (operator := find_unevaluated_operator(pair, strict=False)):
            return f"it still holds {operator}, and may be the question copied back"
        if value.relation in (ops.PROPTO, ops.PLUS_CONST) and pair.relation == ops.EQ:
            return "it is stated only up to a constant"
        if value.relation == MEMBERSHIP and pair.answer.op not in COMPOUND_OPS:
            return "it is given as a set"
        if (
            value.unit.startswith("nat")
            and not self.problem.reference.value.unit
            and _has_binary_logarithm(pair.reference)
        ):
            return "it is given in nats, and the key's logarithms are to base 2"
        if value.unit and not self.problem.reference.value.unit and self._is_probability_expected():
            return f"it is given in {value.unit}, and a probability has no unit"
        if self.response.sign_claim and not _has_claimed_sign(pair, self.response.sign_claim):
            return f"that it is {self.response.sign_claim} 0 could not be confirmed"
        return ""

    def _is_probability_expected(self) -> bool:
        return any(label.function == "P" and not label.transform for label in self.problem.reference.labels)


def is_correct_response(key: Key, response: Response) -> bool:
    """Return whether `response` on its own is marked correct."""
    with suppress(Unreadable, ReviewRequired):
        return bool(Interpretation(key, response).compute_mark(explain=False))
    return False


def _assume_positive_constants(pair: Pair) -> Pair:
    """Return `pair` with each symbol that only the answer has, as the c of `c/λ`, assumed positive."""
    names = get_free_symbols(pair.answer).difference(*map(get_free_symbols, (pair.reference, *pair.assumptions)))
    return pair._replace(assumptions=(*pair.assumptions, *(node(ops.GT, symbol(name), 0) for name in sorted(names))))


def _mark_parts(mark: str, comparisons: list[Comparison], is_order_uncertain: bool) -> tuple[str, ...]:
    """Return the mark of each part. Unless the whole answer's `mark` is definite, no part's is."""
    marks = []
    for verdicts in zip_longest(*(comparison.part_verdicts for comparison in comparisons)):
        if mark not in ("correct", "incorrect") or is_order_uncertain:
            marks.append("undecided")
        elif set(verdicts) <= {Verdict.PROVED, Verdict.CHECKED}:
            marks.append("correct")
        else:
            marks.append("incorrect" if set(verdicts) == {Verdict.REFUTED} else "undecided")
    return tuple(marks)


def _has_binary_logarithm(expr: Expr) -> bool:
    return any(part.op is ops.CALL and part.name == "log" and part.args[1:] == (number(2),) for part in get_nodes(expr))


def _has_claimed_sign(pair: Pair, relation: str) -> bool:
    with suppress(InputError):
        return decide_claim(node(ops.Op(relation), pair.answer, ZERO), pair.assumptions).is_confirmed
    return False
