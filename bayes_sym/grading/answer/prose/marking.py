"""Mark the formula that a sentence asserts, unless another formula in the text may be the answer instead."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.distributions import find_family
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS
from bayes_sym.grading.answer.kinds.relation import negate_comparison
from bayes_sym.grading.answer.notation.vocabulary import build_vocabulary
from bayes_sym.grading.answer.problem import parse_key
from bayes_sym.grading.answer.prose.sentences import Sentences, parse_sentences
from bayes_sym.grading.answer.results import Check, ReviewRequired, request_review
from bayes_sym.grading.answer.syntax.descriptions import describe_conflict, is_negated_event
from bayes_sym.grading.answer.syntax.labels import try_parse
from bayes_sym.grading.answer.syntax.statements import Statement, split_statements
from bayes_sym.grading.answer.working import is_rounded_up
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import Unreadable
from bayes_sym.verification.rounding import is_constant

_SIGN_WORD = (
    r"(?i)\b(?:los[est]|decreas|drop|fall|declin|deficit|cost|down|reduc|lower|left|pay|owe|favou?r)\w*"
    r"|(?<=\w )[-–](?= )"
)
_COMPARISON_WORD = r"(?i)\b(?:times|favou?r|against|every|once|per)\b"
_PARTIAL_COUNT = r"\d (?:[a-z]+ and (?:an?|one|the) [a-z]+\.?$|(?:[a-z]+ )?each (?:for|in|of) |pairs\b)"
_COMPLEMENT_WORD = r"(?i)\b(?:fail|complement|remain|opposite|other|rest\b|subtract|against)\w*"
_RATE = (
    r"(?P<count>(?<![\w./])\d[\d.]*)(?P<noun>(?: [a-z-]+){0,3}) per (?P<size>1[0,]{2,}0|100|hundred|thousand|million)\b"
)
_SIZES = {"hundred": "100", "thousand": "1000", "million": "1000000"}
_ACTION = (  # one that may be the opposite of the question's, as "accept" is of "reject"
    r"(?i)(?:^|(?<=\d, )|(?<=\bthen )|(?<=→ )|(?<=\bwe )|(?<=\bshould ))"
    r"(?!reject|should|when|then|only|the|for|any|all|need|must|get|have|it\b)[a-z]{3,}\b(?![-(]| ?[<>≤≥=])"
)
_SEVERAL_VALUES = "it gives more than one value"

MarkStatements = Callable[[Sequence[Statement]], Check]


def mark_sentences(key: Key, text: str, mark_statements: MarkStatements) -> Check | None:
    """Return the mark of the formulas that `text` asserts, or `None` if it is not known which those are.

    "8 per 1000" is 0.008, or else 8 in the unit that the question asks for.
    """
    rate = re.search(_RATE, text) if " per " in text else None
    if rate is None:
        return _mark_text(key, text, mark_statements)
    size = _SIZES.get(rate["size"], rate["size"].replace(",", ""))
    prefix, suffix = text[: rate.start()], f"{rate['noun']} per{text[rate.end() :] or ' unit'}"
    quotient = _mark_text(key, f"{prefix}{rate['count']}/{size}{suffix}", mark_statements)
    is_probability = any(label.function == "P" for label in parse_key(key)[0].reference.labels)
    if quotient or is_probability:
        return quotient
    result = _mark_text(key, f"{prefix}{rate['count']}{suffix}", mark_statements)
    if result and rate["count"].startswith("0.") and not rate["noun"] and rate.end() == len(text.rstrip(".")):
        return request_review(f"The value is right, but the key does not say that it is per {rate['size']}.")
    return result if result or quotient is None or quotient.mark == "incorrect" else quotient


def _mark_text(key: Key, text: str, mark_statements: MarkStatements) -> Check | None:
    def mark_formula(formula: str) -> Check | None:
        with suppress(Unreadable, ReviewRequired):
            return mark_statements(split_statements(formula))
        return None

    with suppress(Unreadable):
        sentences = parse_sentences(text, build_vocabulary(key))
        if sentences is None:
            return None
        result, reason = mark_statements(sentences.statements), ""
        if result.mark == "correct":
            has_rival = any(_may_compete(mark_formula(formula), result) for formula in sentences.rivals)
            conflicts = (
                describe_conflict(label, sentences.description) for label in parse_key(key)[0].reference.labels
            )
            reason = _SEVERAL_VALUES if has_rival else next(filter(None, conflicts), "")
        elif result.mark == "incorrect":
            reason = _find_doubt(key, text, sentences, result, mark_formula)
        return request_review(f"It could not be marked: {reason}.") if reason else result
    return None


def _find_doubt(
    key: Key, text: str, sentences: Sentences, result: Check, mark_formula: Callable[[str], Check | None]
) -> str:
    """Return why the rest of `text` may make right the value that `result` refutes, or an empty string."""
    reference = build_vocabulary(key).reference
    if name := _find_described_name(result, sentences.context, key):
        return f"it defines {name} in words"
    if reference.op is ops.NUMBER and reference.q == 1 and re.search(_PARTIAL_COUNT, text):
        return "its number may be only a part of the count"
    if _may_be_one_part(result, text, sentences, reference):
        return "its other values may be the other parts of the answer"
    if result.diagnosis == "sign" and (word := re.search(_SIGN_WORD, text)):
        return f"the word '{word[0]}' may give its sign"
    if result.diagnosis == "reciprocal" and re.search(_COMPARISON_WORD, text):
        return "it may give the ratio in the other direction"
    if result.diagnosis == "complement" and (is_negated_event(text) or re.search(_COMPLEMENT_WORD, text)):
        return "it may give the probability of the complementary event"
    if reference.op in RELATION_OPS and result.tree and (action := re.search(_ACTION, text)):
        negation = negate_comparison(result.tree) if result.tree.op in COMPARISONS else None
        opposite = mark_formula(to_text(negation)) if negation else None
        if not text.lower().startswith("reject") and (opposite is None or opposite.mark != "incorrect"):
            return f"its condition to {action[0].lower()} may be the complement of the region that is asked for"
    is_whole = result.tree is not None and result.tree.op in COMPOUND_OPS  # no single value adds to it
    is_continued = any("," in formula or not is_whole for formula in sentences.continuations)
    identifiers = re.findall(r"(?<=[a-z] )\d+(?=[,;: ])", text)  # "order 3" was read as a name
    others = map(mark_formula, dict.fromkeys((*sentences.rivals, *sentences.context, *identifiers)))
    return _SEVERAL_VALUES if is_continued or any(map(_may_be_right, others)) else ""


def _may_be_right(result: Check | None) -> bool:
    is_number = result is not None and result.tree is not None and is_constant(result.tree)
    return result is not None and (bool(result) or (is_number and result.mark == "undecided"))


def _may_be_one_part(result: Check, text: str, sentences: Sentences, reference: Expr) -> bool:
    """Return whether the marked value has fewer parts than `reference`, while other text may give the rest."""
    if result.tree is None or reference.op not in COMPOUND_OPS:
        return False
    if result.tree.op not in COMPOUND_OPS:
        if reference.op is ops.DISTRIBUTION and any(map(find_family, re.findall(r"[A-Za-z]{4,}(?![\w(])", text))):
            return True
        return bool(sentences.rivals or sentences.context or re.search(r"\d.* [a-z]+ \d", text))
    return reference.op is ops.TUPLE and not reference.name and len(result.tree.args) < len(reference.args)


def _find_described_name(result: Check, context: Sequence[str], key: Key) -> str:
    """Return a symbol of the answer that the key lacks and the prose mentions, as in "where k is the count"."""
    names = get_free_symbols(result.tree) - build_vocabulary(key).names if result.tree else set()
    return next((text for text in context if (tree := try_parse(text)) and tree.name in names), "")


def _may_compete(other: Check | None, result: Check) -> bool:
    """Return whether `other`, the mark of another formula, may be that of a second answer of the same shape."""
    if other is None or other.tree is None or result.tree is None:
        return True
    is_same_shape = all((other.tree.op in group) == (result.tree.op in group) for group in (COMPOUND_OPS, RELATION_OPS))
    is_same_shape = is_same_shape and (is_constant(result.tree) or not is_constant(other.tree))
    is_same_shape = is_same_shape and not is_rounded_up(other.tree, result.tree)
    return is_same_shape and not other and other.diagnosis != "too few digits"
