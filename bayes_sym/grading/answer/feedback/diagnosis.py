"""Diagnose a wrong answer. Floating-point values select the candidates, and only a confirmed one is reported."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, combinations, islice
from typing import NamedTuple

from bayes_sym import tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, add, node
from bayes_sym.core.traversal import summarize_nodes
from bayes_sym.grading.answer.feedback.mistakes import MistakeFinder
from bayes_sym.grading.answer.key import MIN_DIGITS
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS, Comparison, Pair, is_unordered
from bayes_sym.grading.answer.kinds.registry import compare_pair
from bayes_sym.numeric.counterexamples.tester import ClaimTester
from bayes_sym.numeric.evaluation.floats import FloatPoint, is_close
from bayes_sym.numeric.sampling.float_points import draw_float_point
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import get_remaining_seconds
from bayes_sym.verification import decide
from bayes_sym.verification.edits import Edit, EditKind, find_repairing_edits
from bayes_sym.verification.rounding import (
    DecimalLiteral,
    is_constant,
    is_rounded_value,
    is_within_rounding_error,
    parse_decimal_literal,
)

_MAX_CONFIRMATIONS = 4
_MAX_PARTS = 8
_PIECEWISE_FUNCTIONS = frozenset(("abs", "sign", "min", "max", "floor", "ceil", "indicator"))

# The feedback for each diagnosis under `hints_only`, which must not reveal the reference.
HINTS = {
    "too few digits": "Give more significant digits.",
    "rounded too early": "Keep constants exact, and round only the final result.",
    "mean for mode": "Is it the mean or the mode that is asked for?",
    "mode for mean": "Is it the mean or the mode that is asked for?",
    "MLE for MAP": "Where does the prior come in?",
    "special case": "Yours holds only in a special case; it should depend on more.",
    "parameters swapped": "Check which quantity goes where.",
    "rate for scale": "Check whether the parameter is a rate or a scale.",
    "variance for standard deviation": "Check where a variance belongs, and where a standard deviation.",
    "standard deviation for variance": "Check where a variance belongs, and where a standard deviation.",
    "missing normalizer": "Check the normalization.",
    "missing factor": "A factor is missing.",
    "missing term": "Something is missing.",
    "extra term": "Something does not belong.",
    "missing bracket": "Check your brackets against how the answer was read.",
    "sign": "Check your signs.",
    "off by one": "Something is off by one.",
    "wrong symbol": "Check that each symbol is the one you mean.",
    "exponent": "Check your exponents.",
    "reciprocal": "Check which way up each fraction goes.",
    "factor": "Check the constant factors.",
    "complement": "Check which event the probability is of.",
    "base of the logarithm": "Check the base of the logarithm.",
    "per cent": "Check whether you mean a percentage.",
}
_EDIT_DIAGNOSES = {
    EditKind.BRACKET: "missing bracket",
    EditKind.SWAP: "parameters swapped",
    EditKind.SYMBOL: "wrong symbol",
    EditKind.EXTRA: "extra term",
}
_EDIT_DESCRIPTIONS = {
    EditKind.SIGN: "A sign is wrong",
    EditKind.BRACKET: "Brackets are missing",
    EditKind.OFF_BY_ONE: "It is off by one",
    EditKind.FACTOR: "A factor of 2 is misplaced",
    EditKind.EXPONENT: "An exponent is wrong",
}
# What the first word of a diagnosis becomes inside a sentence.
_INNER_WORDS = {"Yours": "it"} | {word: word.lower() for word in ("It", "A", "An", "There", "Brackets")}


class Diagnosis(NamedTuple):
    name: str
    sentence: str


class _Candidate(NamedTuple):
    diagnosis: Diagnosis
    left: Expr
    right: Expr


def diagnose_answer(whole: Pair, failure: Comparison, has_named_parameters: bool) -> Diagnosis | None:
    """Return a diagnosis that fits every wrong part of `whole.answer`, or `None`. `failure` holds the first one."""
    reference, answer, pair = whole.reference, whole.answer, failure.pair
    if whole.reference.op in RELATION_OPS or {pair.reference.op, pair.answer.op} & COMPOUND_OPS:
        return None
    if whole.up_to_bijection:
        return None
    if is_unordered(reference) or is_unordered(answer) or "cases" in (reference.name, answer.name):
        return None
    has_wrong_sign = failure.decision.witness is None and pair.relation != ops.EQ
    if has_wrong_sign or pair.reference_support or pair.answer_support:
        return None
    if not failure.part_name:
        return _diagnose_scalar(pair)
    if len(reference.args) != len(answer.args) or len(answer.args) > _MAX_PARTS:
        return None
    if answer.op is ops.DISTRIBUTION and answer.name != reference.name:
        return None
    point = draw_float_point(add(*reference.args), whole.assumptions)
    if diagnosis := _diagnose_parts(whole, point):
        return diagnosis
    if (diagnosis := _diagnose_scalar(pair)) is None:
        return None
    parts = list(zip(reference.args, answer.args, strict=True))
    for expected, actual in parts[parts.index(pair[:2]) + 1 :] if pair[:2] in parts else ():
        other = whole._replace(reference=expected, answer=actual)
        if is_close(point(expected), point(actual)) or (
            parse_decimal_literal(actual) and compare_pair(other).is_confirmed
        ):
            continue
        other_diagnosis = _diagnose_scalar(other)
        if other_diagnosis is None or other_diagnosis.name != diagnosis.name:
            return None
    if has_named_parameters and diagnosis.name == "rate for scale":
        return None
    return _adapt_to_part(diagnosis, reference, failure.part_name, has_named_parameters)


@lru_cache(maxsize=2048)
def _diagnose_scalar(pair: Pair) -> Diagnosis | None:
    digits = pair.digits
    decimal = parse_decimal_literal(pair.answer, whole=True) if is_constant(pair.reference) else None
    if decimal and 0 < decimal.digits < digits and is_rounded_value(pair.reference, decimal):
        return Diagnosis("too few digits", f"It is right as far as it goes, but give {digits} significant digits.")
    decimal = decimal if decimal and decimal.digits >= MIN_DIGITS and decimal.unit < 10**300 else None
    for diagnosis, left, right in islice(_iterate_candidates(pair, decimal), _MAX_CONFIRMATIONS):
        if decimal and right is pair.answer and is_rounded_value(left, decimal) or _confirm_equality(left, right, pair):
            return diagnosis
    if not decimal and is_constant(pair.reference) and is_constant(pair.answer):
        explained = is_within_rounding_error(pair.reference, pair.answer, digits=MIN_DIGITS - 1)
        return Diagnosis("rounded too early", "It is off by no more than rounding explains.") if explained else None
    return None


def _confirm_equality(left: Expr, right: Expr, pair: Pair) -> bool:
    """Confirm `left = right`, which holds at one point. Two certified points suffice for smooth formulas."""
    if left == right:
        return True
    claim = node(ops.EQ, left, right)
    trial = ClaimTester(claim, pair.assumptions)
    if not trial.is_estimated and _PIECEWISE_FUNCTIONS.isdisjoint(summarize_nodes(claim).names):
        if trial.run_spot_check((0, 1)):
            return False
        if len(trial.passing_points) >= (2 if trial.keys else 1):
            return True
    if trial.is_estimated and tactics.prove(claim, pair.assumptions):  # the point is the numeric check
        return True
    try:
        return decide(claim, pair.assumptions, timeout=get_remaining_seconds(), effort="quick").is_confirmed
    except InputError:  # the candidate is defined nowhere
        return False


def _iterate_candidates(pair: Pair, decimal: DecimalLiteral | None) -> Iterator[_Candidate]:
    reference, answer = pair.reference, pair.answer
    point = draw_float_point(reference, pair.assumptions)
    finder = MistakeFinder(reference, answer, point, float(decimal.unit) if decimal else 0)
    for name, result, sentence in finder.iterate_conceptual_mistakes():
        yield _Candidate(Diagnosis(name, sentence), result, answer)
    lone_number = parse_decimal_literal(answer, whole=True)
    for edit in () if lone_number else find_repairing_edits(answer, reference, point):
        name = _EDIT_DIAGNOSES.get(edit.kind, edit.kind.value)
        yield _Candidate(Diagnosis(name, _describe_edit(edit)), reference, edit.tree)
    for name, result, sentence in finder.iterate_constant_factors():
        yield _Candidate(Diagnosis(name, sentence), result, answer)
    for edit in () if lone_number else find_repairing_edits(reference, answer, point, only_extra=True):
        removed = (part for part in edit.old.args if part != edit.new and part not in edit.new.args)
        noun = "term" if edit.old.op is ops.ADD else "factor"
        sentence = f"Yours lacks the {noun} {to_text(next(removed, edit.old.args[0]))}."
        yield _Candidate(Diagnosis(f"missing {noun}", sentence), edit.tree, answer)


def _describe_edit(edit: Edit) -> str:
    old, new = to_text(edit.old), to_text(edit.new)
    if edit.kind == EditKind.SWAP and edit.old.op is ops.SYMBOL:
        return f"{old} and {new} are swapped."
    return f"{_EDIT_DESCRIPTIONS.get(edit.kind, 'There is one error')}: {old} should be {new}."


def _adapt_to_part(diagnosis: Diagnosis, reference: Expr, part_name: str, has_named_parameters: bool) -> Diagnosis:
    """Rephrase `diagnosis` for the part `part_name`. In a distribution, a reciprocal is another parametrization."""
    parameter = part_name.rpartition(" ")[2] if reference.op is ops.DISTRIBUTION and not has_named_parameters else ""
    if diagnosis.name == "reciprocal" and parameter in ("rate", "scale", "variance"):
        other = {"rate": "scale", "scale": "rate", "variance": "precision"}[parameter]
        sentence = f"Yours gives the {other} where the {parameter} belongs; name it, as in {other}=..., if you mean it."
        return Diagnosis("reciprocal" if other == "precision" else "rate for scale", sentence)
    if diagnosis.name == "standard deviation for variance" and parameter == "variance":
        return diagnosis._replace(sentence="Yours gives the standard deviation where the variance belongs.")
    first_word, _, remainder = diagnosis.sentence.partition(" ")
    return diagnosis._replace(sentence=f"In {part_name}, {_INNER_WORDS.get(first_word, first_word)} {remainder}")


def _diagnose_parts(whole: Pair, point: FloatPoint) -> Diagnosis | None:
    """Detect two swapped parts, or weights that were not divided by their sum."""
    reference, answer = whole.reference, whole.answer
    expected, actual = [point(part) for part in reference.args], [point(part) for part in answer.args]
    for first, second in combinations(range(len(actual)), 2):
        if _is_roughly_equal(expected[first], actual[second]) and _is_roughly_equal(expected[second], actual[first]):
            order = [{first: second, second: first}.get(index, index) for index in range(len(actual))]
            swapped = answer.with_args(answer.args[index] for index in order)
            if compare_pair(whole._replace(answer=swapped)).is_confirmed:
                noun = "parameters" if answer.op is ops.DISTRIBUTION else "entries"
                return Diagnosis("parameters swapped", f"Its {noun} {first + 1} and {second + 1} are swapped.")
    is_probability_vector = answer.op is ops.TUPLE and is_close(sum(expected), 1)
    if is_probability_vector and sum(actual) != 0 and is_close(expected[0], actual[0] / sum(actual)):
        total = add(*answer.args)
        parts = chain(
            zip(reference.args, (part / total for part in answer.args), strict=True), [(add(*reference.args), ONE)]
        )
        if all(_confirm_equality(*sides, whole) for sides in parts):
            return Diagnosis("missing normalizer", "The proportions are right, but the entries must add up to 1.")
    return None


def _is_roughly_equal(expected: float, actual: float) -> bool:
    return abs(expected - actual) <= abs(expected) / 50  # a decimal may be rounded
