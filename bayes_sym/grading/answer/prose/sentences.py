"""Turn an answer in sentences into statements, and refuse words that may change its value."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.grading.answer.prose.mentions import (
    CONDITIONALS,
    COPULAS,
    FILLERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    RESULT_VERBS,
    Mention,
    Role,
    find_mentions,
    is_in_main_clause,
)
from bayes_sym.grading.answer.prose.segmentation import PUNCTUATION, split_segments
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.syntax.labels import parse_label, parse_words
from bayes_sym.grading.answer.syntax.lexicon import MODIFIERS, RETRACTIONS, find_listed_word, list_label_words
from bayes_sym.grading.answer.syntax.markup import remove_markup, split_logical_lines
from bayes_sym.grading.answer.syntax.modifiers import (
    find_unknown_name,
    find_unknown_predicate,
    find_unknown_remark,
    is_narrative,
)
from bayes_sym.grading.answer.syntax.remarks import REJECTED_VALUE, find_reservation
from bayes_sym.grading.answer.syntax.statements import MAX_SIDES, Statement, build_statements

_CONDITIONS = frozenset(("if", "provided", "when", "whenever", "rather", "or", "otherwise"))
_PRECISION = (
    r"(?i)[ ,(]{0,3}\b(?:(?:correct|rounded) )?(?:to )?(?:\d|two|three|four) "
    r"(?:decimal places|significant (?:figures|digits)|sig\.? figs?|d\.?p|s\.?f)\b\.?\)?"
)
_LEAST_COUNT = (  # "we need at least 23" gives the least solution
    r"(?i)\b(?:(?<=need )|(?<=needs )|(?<=require )|(?<=takes )|(?<=must be ))at least "
    r"|at least (?=\d+ (?:\w+ ){0,3}(?:needed|required))|^at least (?=\d+ [a-z]+s\b)"
)
_RATIO_PHRASE = (
    r"(?<=[\d)]) ?(?:times|[x×]) (?:(?:(?:more|as) [a-z]+|[a-z]{2,}er)(?! (?:than|as) (?:the answer|this|that))"
    r"(?<!over)(?<!power)|the (?:risk|odds|hazard|chance)(?= of |\.?$))\b[^.,;]*"
)
_MULTIPLICATION = (  # "multiplies the odds by 2" gives the factor, unless it acts on the answer itself
    r"(?i)^(?!.*\b(?:answer|result|this|that|then|we|you|must|should)\b)([a-z -]+?) "
    r"(?:multiplies [a-z -]+?|(?:is|are|gets?) multiplied) by (?:a factor of )?"
)
_CONTINUATION = r"(?:[a-z]+ )?(?:and|in|of|out of|per|to|by|every|in every|for every)(?: a| the)?|[a-z]+"
_NAMED_SCALE = r"\bon the [a-z-]+(?: odds)? scale"
_MEASURE = r"%|\d [a-z]{2}|\d, \d"
_FIRST_OPERAND = r"\b(?:of|between|(?:\w+where|ranges?|ranging) from)$"
_NAMING_CLAUSE = r"(.*) (?:is|equals|was|would be|=|:)(?: about| only| just| roughly| approximately)?"
_NUMBER_SHAPE = r"\d[./%]"  # "it rains on 35% of days", but not "on page 3"
_FORMULA_SHAPE = r"[^\W\d].*[-−+*/^²]|[-−+*/^√].*[^\W\d]"
_DISTRIBUTION_SHAPE = r"[A-Z]\w*\(.*[\d,=]"
_RANGE = r"\d (?:[a-z]+ )?(?:to|and) [-\d]"
_PROBABILITY_NOUNS = frozenset(("chance", "probability", "risk", "posterior"))
_EVENT_STARTS = frozenset("of that it he she they the we".split())
_QUANTILE_WORDS = frozenset(("quantile", "percentile"))
_LEVEL_WORDS = _QUANTILE_WORDS.union(
    "credible confidence interval ci cri hpd hdi central posterior equal-tailed upper lower".split(),
    ("level", "significance", "sure", "confident", "limit", "bound", "reliable", "accurate", "sensitive", "specific"),
)


class Sentences(NamedTuple):
    statements: tuple[Statement, ...]
    rivals: tuple[str, ...]  # the other formulas that no preposition or subordinate clause accounts for
    context: tuple[str, ...]  # the remaining formulas
    continuations: tuple[str, ...]  # the later formulas that may complete or supersede the last statement
    description: str  # the words that name the last value


def parse_sentences(text: str, vocabulary: Vocabulary) -> Sentences | None:
    """Return the formulas that `text` asserts, or `None` if it has no words, or no formula that may be an answer."""
    mentions: list[tuple[int, Mention]] = []
    closing_words: list[str] = []  # the lines of words alone after the last formula
    text, removed_count = re.subn(f"{_PRECISION}|{_RATIO_PHRASE}|{REJECTED_VALUE}", "", text)
    text = re.sub(_MULTIPLICATION, r"\1: the factor is ", text) if "multipli" in text else text
    if re.search(r"[<>≤≥]", text):  # a condition already means this
        text = re.sub(r", 0 otherwise\b", "", text)
    if vocabulary.reference.op is ops.NUMBER and vocabulary.reference.q == 1:
        text = re.sub(_LEAST_COUNT, "", text)
    has_words = removed_count > 0 or "proportional" in text or "or minus" in text
    for line_number, line in split_logical_lines(remove_markup(text)):
        segments = split_segments(line, vocabulary)
        has_words |= any(not segment.is_formula and segment.text not in PUNCTUATION for segment in segments)
        line_mentions = find_mentions(segments, vocabulary)
        if line_mentions and closing_words and closing_words[-1] == ":":  # a heading on its own line
            line_mentions[0] = line_mentions[0]._replace(before=(*closing_words, *line_mentions[0].before))
        if line_mentions and line.lstrip().startswith(("=", "≈")):
            line_mentions[0] = line_mentions[0]._replace(formula=f"{line.lstrip()[0]} {line_mentions[0].formula}")
        closing_words = [] if line_mentions else [*closing_words, *(segment.text for segment in segments)]
        mentions += [(line_number, mention) for mention in line_mentions]
    selected = _select_mentions([mention for _, mention in mentions]) or _select_by_shape(mentions, vocabulary)
    if not has_words or not selected or len(mentions) > MAX_SIDES:
        return None
    final = mentions[selected[-1]][1]
    later_words = [word for _, mention in mentions[selected[-1] :] for word in mention.after] + closing_words
    if len(selected) == 1 and selected[0] and _is_second_operand(mentions[selected[0] - 1][1], final):
        raise ReviewRequired(f"it relates {final.formula[:30]} to another value")
    later_words = _remove_event(final, later_words)
    has_alternative = any("or" in mention.after for _, mention in mentions[selected[0] : selected[-1]])
    values = [mentions[index][1] for index in (selected if vocabulary.reference.op in COMPOUND_OPS else selected[-1:])]
    word = find_reservation(text) or "or" * has_alternative or _find_modifier(values, later_words, vocabulary)
    if word:
        raise ReviewRequired(f"the word '{word}' may change what it says")
    statements = []
    for index in selected:
        line_number, mention = mentions[index]
        is_working = index != selected[-1] and vocabulary.reference.op not in COMPOUND_OPS
        statements += _build_statements(line_number, mention, vocabulary, is_working=is_working)
    others = [mention for index, (_, mention) in enumerate(mentions) if index not in selected]
    first_rival = selected[-1] if statements and statements[-1].is_consequence else 0  # premises are no rivals
    candidates = [
        mention for index, (_, mention) in enumerate(mentions) if index >= first_rival and index not in selected
    ]
    rivals = tuple(mention.formula for mention in candidates if _is_rival(mention, vocabulary))
    context = tuple(mention.formula for mention in others if mention.formula not in rivals)
    later_mentions = [mention for _, mention in mentions[selected[-1] :]]
    continuations = tuple(pair[1].formula for pair in pairwise(later_mentions) if _may_continue(*pair))
    continuations += (final.formula,) if re.search(r"\bby(?: about| roughly)?$", " ".join(final.before)) else ()
    return Sentences(tuple(statements), rivals, context, continuations, _get_description(final)) if statements else None


def _get_description(mention: Mention) -> str:
    """Return the noun phrase that names `mention`, before a copula, after one, or as in "a 35% chance of rain"."""
    after = _get_clause_after(mention)
    if after and after[0] in _PROBABILITY_NOUNS | COPULAS:
        return " ".join(after[after[0] in COPULAS :])
    clause = re.fullmatch(_NAMING_CLAUSE, " ".join(mention.before))
    return f"{clause[1]} {mention.subject}".strip() if clause else ""


def _is_second_operand(previous: Mention, mention: Mention) -> bool:
    """Return whether `mention` is the b of "the sum of a and b", "between a and b" or "anywhere from a to b"."""
    is_joined = previous.after in (("and",), ("to",)) and "=" not in mention.formula
    return is_joined and re.search(_FIRST_OPERAND, " ".join(previous.before)) is not None


def _remove_event(mention: Mention, later_words: list[str]) -> list[str]:
    """Return `later_words` without the event whose probability is `mention`, as in "a 3% chance of 2 or more"."""
    has_event = len(mention.after) > 1 and mention.after[0] in _PROBABILITY_NOUNS and mention.after[1] in _EVENT_STARTS
    has_event |= mention.before == ("with", "probability") and mention.after[:1] != ("or",)
    ends = (index for index, word in enumerate(later_words) if word in PUNCTUATION or word in ("so", "if"))
    return later_words[next(ends, len(later_words)) :] if has_event else later_words


def _select_mentions(mentions: Sequence[Mention]) -> list[int]:
    """Return the indices of the asserted formulas; without any, that of the only one that may be the answer."""
    indices = [index for index, mention in enumerate(mentions) if mention.role == Role.ASSERTED]
    values = [index for index in indices if not _is_count(mentions[index])]
    unattached = [
        index for index, mention in enumerate(mentions) if mention.role == Role.UNATTACHED and not _is_count(mention)
    ]
    has_range = any(re.search(_RANGE, mention.formula) for mention in mentions)
    if values or (indices and not unattached and not has_range):
        return values or indices
    if len(mentions) == 1 and (has_range or FILLERS.issuperset(mentions[0].before)):  # "from 1 to 2", "about 9 days"
        return [0]
    # "a probability of 0.2", then "we need 31 trials", then "in 3 days"
    for role, is_excluded in ((Role.QUALIFYING, _is_count), (Role.UNATTACHED, _is_level), (Role.QUALIFYING, _is_level)):
        unattached = unattached or [
            index for index, mention in enumerate(mentions) if mention.role == role and not is_excluded(mention)
        ]
    return unattached if len(unattached) == 1 else []


def _select_by_shape(mentions: Sequence[tuple[int, Mention]], vocabulary: Vocabulary) -> list[int]:
    """Return the index of the only formula that looks like the key, whatever word governs it."""
    shape = _NUMBER_SHAPE if vocabulary.is_numeric else _FORMULA_SHAPE
    shape = _DISTRIBUTION_SHAPE if vocabulary.is_distribution else shape
    formulas = {index: mention for index, (_, mention) in enumerate(mentions) if not _is_level(mention)}
    indices = [index for index, mention in formulas.items() if re.search(shape, mention.formula)]
    indices = indices or [index for index, mention in formulas.items() if _is_count(mention) and len(formulas) == 1]
    if len(indices) != 1:
        return []
    before = formulas[indices[0]].before
    is_reason = before[:1] in (("since",), ("because",)) and before[-1] in COPULAS  # "we reject, since p is 0.02"
    return indices if is_reason or is_in_main_clause(before) else []


def _may_continue(previous: Mention, mention: Mention) -> bool:
    """Return whether `mention`, which follows the selected formula, may be a part of the answer or supersede it."""
    if re.fullmatch(_CONTINUATION, " ".join(previous.after)):  # "7 chances in 20"
        return True
    if "compared" in mention.before or (mention.role != Role.UNATTACHED and mention.before[-1:] == ("probability",)):
        return False
    if "(" in mention.before and _is_count(mention):
        return False
    if "(" in mention.before and not parse_words(" ".join(mention.before)).statistic:  # "log 6 (base 2)"
        return True
    is_name = re.fullmatch(r"[^\W\d]\w*", mention.formula) is not None
    return is_in_main_clause(mention.before) and not (is_name or _is_count(mention) or mention.formula.isdigit())


def _is_rival(mention: Mention, vocabulary: Vocabulary) -> bool:
    """Return whether `mention` may be a second answer: it is no count, and not the name of a quantity."""
    is_subject = not COPULAS.isdisjoint(mention.after[:1]) and mention.after[-1] in COPULAS | FILLERS
    if mention.role != Role.UNATTACHED or _is_count(mention) or (is_subject and PUNCTUATION.isdisjoint(mention.after)):
        return False
    noun = mention.after[0] if mention.after and mention.before[-1:] in (("a",), ("an",), ("the",)) else "is"
    if noun not in FUNCTION_WORDS | _PROBABILITY_NOUNS and mention.formula[0].isdigit():  # "a 52 kg adult"
        return False
    label = parse_label(mention.formula, vocabulary.names)
    return label is None or not label.function


def _is_count(mention: Mention) -> bool:
    """Return whether `mention` only qualifies a noun, as in "3 heads" and "95% credible interval"."""
    has_noun = bool(mention.after) and mention.after[0] not in FUNCTION_WORDS - {"have", "of", "per"}
    has_noun |= mention.before[-1:] == ("a",) and len(mention.formula) == 1  # an outcome: "having rolled a 6"
    is_duration = (
        mention.role == Role.QUALIFYING
        and mention.before[-1:] != ("of",)
        and re.fullmatch(r"\d+ [a-z]+", mention.formula)
    )
    return _is_level(mention) or bool(is_duration) or (mention.formula.isdigit() and has_noun)


def _is_level(mention: Mention) -> bool:
    """Return whether `mention` is the level of an interval or a quantile."""
    if mention.after[:2] == ("posterior", "probability"):
        return False
    words = _LEVEL_WORDS if mention.formula.endswith("%") else _QUANTILE_WORDS
    return bool(re.fullmatch(r"[\d.]+(?:\\?%|st|nd|rd|th)?", mention.formula)) and not words.isdisjoint(
        mention.after[:1]
    )


def _find_modifier(values: Sequence[Mention], later_words: list[str], vocabulary: Vocabulary) -> str:
    """Return a word before one of `values`, or among `later_words`, that may change or condition the value."""
    reference = vocabulary.reference_text
    if vocabulary.reference.op in COMPOUND_OPS:
        reference += ", bound ="  # the ends of an interval
    for mention in values:
        before = mention.before
        # The action in "reject if z > c", and the event before "with probability", are no part of the value.
        if not CONDITIONALS.isdisjoint(before[-1:]) or before[-2:] == ("with", "probability"):
            continue
        verb_indices = [index for index, word in enumerate(before) if word in RESULT_VERBS - {"so", "answer"}]
        content_indices = [index for index, word in enumerate(before) if word not in FUNCTION_WORDS]
        end = max(verb_indices or content_indices, default=0)
        subject, predicate = before[:end], before[end:]
        subject = () if predicate and is_narrative(subject, predicate[0]) else subject
        is_infinitive = subject[-1:] == ("to",) and (bool(verb_indices) or re.search(_MEASURE, mention.formula))
        subject = subject[:-1] if is_infinitive else subject  # "is expected to be"
        is_measure = bool(re.search(_MEASURE, mention.formula)) or not FUNCTION_WORDS.issuperset(mention.after[:1])
        is_measure &= not vocabulary.is_distribution
        if before[-1:] == ("from",) and not vocabulary.is_distribution and " to " not in mention.formula:
            return "from"
        is_agent = predicate[:1] in (("has",), ("have",)) and subject[:1] in (("the",), ("a",))  # "the cube has"
        word = find_listed_word(subject, RETRACTIONS) if is_agent else find_unknown_name(subject, reference)
        if word := word or find_unknown_predicate(subject, predicate, reference, is_measure=is_measure):
            return word
    sentence = takewhile(lambda word: word not in (".", "because", "since"), later_words)
    is_alternative = "or" in later_words and not {"because", "since"}.intersection(
        later_words[: later_words.index("or")]
    )
    condition = next((word for word in sentence if word in _CONDITIONS), "or" * is_alternative)
    if "scale" in later_words and vocabulary.reference.op is ops.INTERVAL:  # its ends show which scale that is
        later_words = re.sub(_NAMED_SCALE, "", " ".join(later_words)).split()
    if "against" in later_words and not re.fullmatch(r"0?\.\d+|.*%", values[-1].formula):  # it may invert odds
        return "against"
    is_count = vocabulary.is_numeric and re.search(r"(?:[^\w]|\d(?: [a-z]+){0,2})$", values[-1].formula) is not None
    if vocabulary.reference.op in RELATION_OPS and later_words[:1] in ([","], ["then"]):  # "if p > c, invest"
        return condition or find_listed_word(later_words, MODIFIERS, reference)
    return condition or find_unknown_remark(later_words, reference, is_count=is_count)


def _get_clause_after(mention: Mention) -> list[str]:
    ends = (index for index, word in enumerate(mention.after) if word in PUNCTUATION or word in ("so", "and"))
    return list(mention.after[: next(ends, len(mention.after))])


def _build_statements(
    line_number: int, mention: Mention, vocabulary: Vocabulary, *, is_working: bool
) -> list[Statement]:
    """Return the statements of `mention`. The first is labelled by its subject, or by the words that name it."""
    formula, label = mention.formula, parse_label(mention.subject) if mention.subject else None
    subject_words = [word for word in mention.before if word not in COPULAS]
    if {"gives", "yields"}.intersection(subject_words) and "derivative" in subject_words:  # a step, not a name
        subject_words = []
    key_words = [word for word in list_label_words(vocabulary.reference_text) if len(word) > 2 and word != "the"]
    heading = _find_heading(subject_words) or next((word for word in subject_words if word in key_words), "")
    if label and label.transform and label.transform.op in RELATION_OPS:  # "the chance that X > 3 is"
        label = None
    is_direct_subject = PREPOSITIONS.isdisjoint(subject_words)
    if (label and label.transform) or (mention.subject and not label and not subject_words):
        formula, heading = f"{mention.subject} = {formula}", ""
    elif label and (is_direct_subject or (heading == "mle" and vocabulary.reference.op is ops.TUPLE)):
        formula = f"{mention.subject} = {formula}"
    after = _get_clause_after(mention)
    if not heading and after[:1] != ["using"] and not {"by", "from", "since", "because"}.intersection(after[:1]):
        heading = _find_heading(after)
    if is_working and not heading and not COPULAS.isdisjoint(mention.before):  # "the denominator is" gives no answer
        heading = " ".join(word for word in subject_words[-2:] if word not in FUNCTION_WORDS - {"answer"})
    statements = list(build_statements([(line_number, formula)]))
    if statements and heading and not statements[-1].heading:
        statements[-1] = statements[-1]._replace(heading=heading)
    if statements and not {"so", "hence", "thus", "therefore"}.isdisjoint(mention.before):
        statements[0] = statements[0]._replace(is_consequence=True)
    return statements


def _find_heading(words: list[str]) -> str:
    """Return the statistic that `words` name, as "posterior variance" in "the posterior variance of the mean"."""
    for phrase in re.split(r" (?:of|for|using|with|from|after|under|given) ", " ".join(words)):
        label = parse_words(phrase)
        if label.statistic:
            return f"{label.qualifier} {label.statistic}".strip()
    is_object = words[-1:] == [":"] and not PREPOSITIONS.isdisjoint(words[-4:-2])  # "add the counts to the prior:"
    return "" if is_object else parse_words(" ".join(words[-2:])).qualifier
