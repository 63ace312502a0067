"""Give each formula in a sentence its grammatical role."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.distributions import find_family
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS, is_set
from bayes_sym.grading.answer.notation.brackets import is_bracketed, split_top_level
from bayes_sym.grading.answer.notation.numbers import get_magnitude
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.grading.answer.prose.segmentation import PUNCTUATION, Segment
from bayes_sym.grading.answer.syntax.labels import parse_words, try_parse


def _build_word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


COPULAS = _build_word_set("is are was were be equals equal becomes become it's that's =")
RESULT_VERBS = COPULAS | _build_word_set(
    "get gets got give gives gave giving yield yields yielding obtain obtained find found have has follows "
    "comes came out simplifies reduces evaluates leads so hence thus therefore answer : namely i.e "
    "leaves leaving"
)
_RESULT_PHRASES = ("given by", "up with", "left with", "arrive at", "distributed as", "this as", "it as", "kernel of")
FILLERS = _build_word_set(
    "a an the about approximately approx roughly around nearly exactly just simply then therefore thus also now still "
    "only again indeed given equal distributed"
)
PREPOSITIONS = _build_word_set(
    "of with for at in on from using by to than after before into between as that under over per near via within "
    "above below exceeds despite towards toward against among across through during without versus vs"
)
_SUBORDINATORS = _build_word_set("since because as when where if given assuming having whereas while although (")
CONDITIONALS = _build_word_set("if iff when whenever once")
_OPERATORS = {"over": "/", "divided by": "/", "times": "*", "plus": "+", "minus": "-"}
_CONNECTIVES = _build_word_set("so hence thus therefore then and which")
FUNCTION_WORDS = RESULT_VERBS | FILLERS | PREPOSITIONS | _SUBORDINATORS | _CONNECTIVES | PUNCTUATION

_EQUALITY = r"(?<![<>!])=|[≈~∝]|\\(?:approx|sim|propto)"
_RELATION = rf"{_EQUALITY}|[<>≤≥∈]|\\(?:in|[lg]eq?)\b"
_NAME = r"\\?[^\W\d]+(?:_?\{?\w\}?)?"
_GIVEN_QUANTITY = r"\b(?:prior(?: mean| odds| probability)?|(?:sample|observed|data) [a-z]+)$"
_FAMILY_CALL = r"[A-Za-z-]+\(.*,"
_RESTATEMENT = (
    r"(?:, )?(?:(?:which|that) (?:is|equals)|i\.e(?: ,)?|or(?= \w)|(?=about|approx|roughly))"
    r"(?: ?(?:about|approx\w*|roughly))?"
)
_CHANGE = (  # "rises from 0.3 to"
    r"\b(?:from.*|(?:ris|ros|increas|decreas|drop|fall|fell|go|went|mov|shr[iau]nk|chang|updat|jump|round)\w*"
    r"(?: up| down)?) to(?: about)?$"
)
_MAIN_CLAUSE = r"(?:we (?:get|have|find|obtain)|the (?:answer|probability|chance|posterior|estimate)(?: \w+)? is)$"
_LEVEL = r"\bwith (?:\w+ )?(?:probability|confidence)(?: of)?$"  # of an interval
_ATTACHMENT = r"(?:, )?(?:where|with|for|if|on|when|and)"  # before a definition or a range


class Role(Enum):
    ASSERTED = auto()  # "the mean is 3", "we get 3", or an equation
    UNATTACHED = auto()  # "a 3% chance"
    QUALIFYING = auto()  # "a chance of 3%", "with variance 3": the answer only if there is no other
    CONTEXT = auto()  # "with 3 heads", "since the prior is flat", or the subject of another formula


class Mention(NamedTuple):
    formula: str
    role: Role
    before: tuple[str, ...]  # the words of its clause before it
    after: tuple[str, ...]  # the words after it, up to the next formula
    subject: str = ""  # the formula in "P(A) is 3"


def find_mentions(segments: Sequence[Segment], vocabulary: Vocabulary) -> list[Mention]:
    """Return each formula of a line with its role. Where a list is expected, "a and b" is one formula."""
    reference = vocabulary.reference
    expects_list = reference.op in (ops.TUPLE, ops.INTERVAL)
    expects_condition = reference.op in RELATION_OPS or is_set(reference)
    gaps, formulas = _join_formulas(segments, expects_list, expects_condition, vocabulary.is_distribution)
    mentions: list[Mention] = []
    clause: list[str] = []
    for formula, gap, following in zip(formulas, gaps, gaps[1:], strict=False):
        if mentions and gap[:1] in (["the"], ["we"], ["it"]):  # "when n = 3 the mean is" has no comma
            clause = []
        for position, word in enumerate(gap):
            if len(clause) > 2 and clause[0] in CONDITIONALS and re.match(_MAIN_CLAUSE, " ".join(gap[position:])):
                clause = []
            clause = [] if word in PUNCTUATION - {":"} else [word] if word in _CONNECTIVES else [*clause, word]
        if leading := re.match(_EQUALITY, formula):  # the mean = 3
            formula = (
                rf"\text{{value}} {formula}" if "∝" in leading[0] or "prop" in leading[0] else formula[leading.end() :]
            )
            clause, gap = [*clause, "="], [*gap, "="]
        role, subject = _get_role(formula, clause, gap), ""
        is_premise = len(formulas) > 1 and _is_premise(formula, role, gap, following, vocabulary)
        if is_premise or _is_only_named(formula, clause, gap, following, vocabulary):
            role = Role.CONTEXT
        elif expects_condition and _is_stated_condition(formula, role, gap):
            role = Role.ASSERTED
        elif expects_list and _is_named_part(gap) and not {"since", "because"}.intersection(clause):
            role, clause = Role.ASSERTED, clause[-len(gap) :]
        elif expects_list and gap[-1:] in (["from"], ["between"]) and re.search(" (?:to|and) ", formula):
            role = Role.CONTEXT if _SUBORDINATORS.intersection(clause) else Role.ASSERTED
        elif reference.op is ops.INTERVAL and re.search(_LEVEL, " ".join(clause)) and "," not in formula:
            role = Role.CONTEXT
        elif clause[-2:] == ["with", "probability"] and is_in_main_clause(clause) and len(clause) > 2:
            role = Role.ASSERTED
        if mentions and role == Role.ASSERTED and gap[0] in COPULAS and FILLERS.union(COPULAS, ("by", "to")) >= {*gap}:
            subject, mentions[-1] = mentions[-1].formula, mentions[-1]._replace(role=Role.CONTEXT)
        mentions.append(Mention(formula, role, tuple(clause), tuple(following), subject))
        if len(clause) > 1 and clause[-1] in PREPOSITIONS and following[:1] in ([":"], ["is"]):
            clause = [*clause, "0"]  # the preposition governs this formula, and not the next
    return mentions


def _is_premise(formula: str, role: Role, gap: list[str], following: list[str], vocabulary: Vocabulary) -> bool:
    """Return whether `formula` is an input of the problem, or a distribution of which a number is asked for."""
    if vocabulary.is_numeric and vocabulary.reference.op is not ops.DISTRIBUTION:
        family = re.fullmatch(r"([A-Za-z-]{3,}|N)\([^()]+,[^()]+\)", formula)
        if family and find_family(family[1]):
            return True
        is_share = role != Role.CONTEXT and re.fullmatch(r"[\d.]+%", formula) and following[:1] == ["of"]
        if is_share and vocabulary.reference.op not in COMPOUND_OPS and get_magnitude(vocabulary.reference) > 1:
            return True
    is_given = following[:1] == ["prior"] or re.search(_GIVEN_QUANTITY, " ".join(gap))
    return bool(is_given) and role == Role.UNATTACHED and "prior" not in vocabulary.reference_text


def _is_named_part(gap: list[str]) -> bool:
    """Return whether the words `gap` end with a statistic, as in "mean 3, with a standard deviation of 2"."""
    words = [word for word in gap if word not in FILLERS | {"of", "bound", "limit"}]
    return bool(parse_words(" ".join(words[-1:])).statistic) or words[-2:-1] == ["standard"]


def _is_stated_condition(formula: str, role: Role, gap: list[str]) -> bool:
    """Return whether `formula` is the condition in "reject if z > c" or "we need n > 3"."""
    return not CONDITIONALS.isdisjoint(gap[-1:]) or (role != Role.CONTEXT and bool(re.search(_RELATION, formula)))


def _is_only_named(
    formula: str, clause: list[str], gap: list[str], following: list[str], vocabulary: Vocabulary
) -> bool:
    """Return whether `formula` is a name that the sentence talks about, as in "model M1" or "n is the sample size"."""
    is_among_words = not PUNCTUATION.issuperset(gap + following) and RESULT_VERBS.isdisjoint(clause)
    if not is_among_words or not re.fullmatch(_NAME, formula):
        return False
    tree = try_parse(formula)
    is_product = tree is not None and tree.op is ops.MUL and get_free_symbols(tree) <= vocabulary.names
    is_given = (
        is_product
        or (tree.name if tree else formula) in vocabulary.names
        or re.sub("_?bar$", "", formula) in vocabulary.sequences
    )
    return not is_given or (bool(gap) and not COPULAS.isdisjoint(following[:1]))


def is_in_main_clause(clause: Sequence[str]) -> bool:
    first_words = [word for word in clause if word not in _CONNECTIVES][:1]
    if first_words == ["given"] and clause[-1] in RESULT_VERBS and "that" not in clause and "data" in clause:
        return True  # "θ given the data is"
    return _SUBORDINATORS.isdisjoint(first_words) and {"since", "because", "where", "if"}.isdisjoint(clause)


def _get_role(formula: str, clause: Sequence[str], gap: Sequence[str]) -> Role:
    if not is_in_main_clause(clause):
        return Role.CONTEXT
    words = list(gap)
    while words and words[-1] in FILLERS - RESULT_VERBS - {"given"} and len(gap) - len(words) < len(clause):
        words.pop()
    governor = words[-1] if words else ""
    verb = words[-2] if len(words) > 1 and governor in ("to", "by", "as", "at", "between", "from") else governor
    if verb in RESULT_VERBS or " ".join(words[-2:]) in _RESULT_PHRASES or re.search(_CHANGE, " ".join(clause)):
        return Role.ASSERTED
    has_equality = len(split_top_level(_EQUALITY, formula)) > 1
    if governor in PREPOSITIONS | _SUBORDINATORS and not (
        has_equality and governor in ("that", "of", "at") and "which" not in clause
    ):
        is_time = governor in ("by", "after", "within") and re.fullmatch(r"[\d.]+ [a-z]+", formula)
        return Role.QUALIFYING if is_time or governor in ("of", "at", "between", "to") else Role.CONTEXT
    if has_equality or not clause:
        return Role.ASSERTED
    return Role.UNATTACHED if PREPOSITIONS.isdisjoint(words[-len(clause) :]) else Role.QUALIFYING


def _join_formulas(
    segments: Sequence[Segment], expects_list: bool, expects_condition: bool, is_distribution: bool
) -> tuple[list[list[str]], list[str]]:
    """Return the words before each formula and after the last, and the formulas, of which some are joined by words."""
    gaps: list[list[str]] = [[]]
    formulas: list[str] = []
    for index, (text, is_formula) in enumerate(segments):
        if not is_formula:
            gaps[-1].append(text)
            continue
        is_rule = expects_condition and not CONDITIONALS.isdisjoint(gaps[-1])
        is_subject = gaps[-1][-1:] == ["and"] and any(word in COPULAS for word, _ in segments[index + 1 : index + 2])
        is_change = not expects_list and gaps[-1] == ["to"] and gaps[-2:-1] and gaps[-2][-1:] == ["from"]
        is_family = is_distribution and gaps[-1] not in (["or"], [",", "or"]) and re.match(_FAMILY_CALL, text)
        is_separate = is_rule or is_change or is_family or (is_subject and bool(re.fullmatch(_NAME, text)))
        if (
            formulas
            and not is_separate
            and (joined := _join_pair(formulas[-1], " ".join(gaps[-1]), text, expects_list))
        ):
            formulas[-1], gaps[-1] = joined, []
        else:
            formulas.append(text)
            gaps.append([])
    return gaps, formulas


def _join_pair(left: str, words: str, right: str, expects_list: bool) -> str | None:
    """Return one formula for `left`, `words` and `right`, or `None` if the words separate them."""
    has_relation = len(split_top_level(_RELATION, right)) > 1
    if words in ("or", ", or", ",") or (has_relation and re.fullmatch(_ATTACHMENT, words)):
        is_percentage = words != "," and right.endswith("%") != left.endswith("%") and not has_relation
        is_same_kind = has_relation or words != "," or expects_list
        return f"{left} {'≈' if is_percentage else words} {right}" if is_same_kind else None
    if words == "on" and is_bracketed(right) and "," in right:
        return f"{left} on {right}"
    if expects_list and words in ("and", "to", ", and", "up to"):
        return f"{left} {words.split()[-1]} {right}"
    if (
        words == "of"
        and re.fullmatch(r"[\d.]+%|\d+/\d+|0?\.\d+", left)
        and re.match(r"[\d.]+ ?=|\d+/\d|0?\.\d|\d+%", right)
    ):
        return f"{left} * {right}"
    if re.fullmatch(r"\d+ chances? in \d+", f"{left} {words} {right}"):
        return f"{left}/{right}"
    right_operand = re.split(" ?[=≈]", right)[0]
    is_product = words == "times" and all(len(split_top_level("[-+−]", side)) == 1 for side in (left, right_operand))
    if (
        is_product
        or words in _OPERATORS
        and all(is_bracketed(side) or re.fullmatch(r"[\w.]+(?:\([^()]*\))?", side) for side in (left, right_operand))
    ):
        return f"{left} {_OPERATORS[words]} {right}"
    if re.fullmatch(r"[\d.]+ (?:to|in|out of) [\d.]+", f"{left} {words} {right}"):
        return f"{left}{':' if words == 'to' else '/'}{right}"
    return f"{left} ≈ {right}" if words and re.fullmatch(_RESTATEMENT, words) and not has_relation else None
