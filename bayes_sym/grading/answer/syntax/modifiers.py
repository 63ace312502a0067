"""Find a word that may change the value beside it, by its position in the sentence.

A word that governs the value ("the logit of 2/3") or follows it directly ("2/3 flipped") must be known to be neutral.
Elsewhere, an English sentence may have any word that is not a known modifier: the nouns and verbs of a problem are an
open class. The description of an event ("the probability that ...") and a reason ("since ...") are not about the value.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from bayes_sym.grading.answer.syntax.labels import GENERIC_NAMES, parse_words
from bayes_sym.grading.answer.syntax.lexicon import (
    FUNCTION_WORDS,
    MODIFIERS,
    NUMERALS,
    OPERATIONS,
    RETRACTIONS,
    find_listed_word,
    find_unknown_word,
    is_neutral,
    list_label_words,
    remove_neutral_phrases,
)

_PREPOSITIONS = frozenset("of for in on at to from with under per between by as against".split())
_PRONOUNS = frozenset("we i you he she they it there".split())
_DETERMINERS = frozenset("the an our my your their its his her this each every".split())
_AUXILIARIES = frozenset("to will would should must can shall we'd we'll you'd i'd they'd".split())
_COPULAS = frozenset("is are was were be".split())
_OUTCOME_VERBS = frozenset("get got gives gave yields obtain obtained leaves".split())
_POSSESSIVE_VERBS = frozenset("has have takes gets carries receives with".split())
_LIMITING_WORDS = frozenset("max maximum minimum tops extra pc pct".split())
_EVENT_NOUNS = ("probability", "chance")  # a clause may follow without "that"
_REASONS = frozenset("since because as given assuming after when where".split())
_COMPLEMENT_STARTS = _REASONS.union(_PREPOSITIONS - {"by"}, ("while", "that"), _EVENT_NOUNS)
_ADVERBIAL_STARTS = _COMPLEMENT_STARTS.union(("by", "if")) - {"that", *_EVENT_NOUNS}
_SCALE_PREPOSITIONS = ("at", "in", "on", "to", "per")  # "at most", "on the log scale"
_SUBJECT_STARTS = frozenset("the a an we i you he she they our my it each there".split())
_COMMENTARY_STARTS = _REASONS.union(
    "so hence thus therefore meaning for that probability chance evidence favour favor while whereas compared which"
    " i.e (".split()
)
_INSTRUCTIONS = _AUXILIARIES.union("we i you then now take need needs still".split()) - {"to"}
_ANAPHOR = r"\b(?:answer|result|value)\b|\w (?:that|this|it)(?: |$)"
_RELATIVE_PREPOSITION = (  # "rises by", and "e to the", but not "is given by" or "goes up to"
    r"(?:(?<!given )(?<!estimated )(?<!approximated )\bby|to the(?: power(?: of)?)?|(?:^|(?<=is ))up to|function of)$"
)
_INCREASE_BY = (  # a change may be asked for, or its result
    r"\b(?:up|better|higher|larger|greater|increases?|rises?|grows?) by(?: about| roughly)?$"
)
_ANSWER_AS_SUBJECT = r"\b(?:it|this|that|i|we|answer|result|value|estimate|probability)\b"
_DIFFERENCE = r"(?:more|less|fewer|higher|lower|greater|larger|smaller)(?! than the (?:prior|answer|mean))\b"
_DECREASE_BY = r"\b(?:down|reduce[ds]|decrease[ds]?|drops?|falls?) by(?: about| roughly)?$"
_GIVEN_STATISTIC = r"\b(?:sample|prior|data|observed) \w+"
_INFIX_OPERATORS = "plus minus times twice thrice half divide".split()
_MULTIPLE = r"\w+ths|thirds|halves|dozens|hundreds|thousands|[mb]illions"
_PLURAL = r"[a-z-]{2,}[^isu]s|fish|sheep|deer|mice|cattle|staff|aircraft|bacteria"


def find_unknown_name(words: Sequence[str], reference: str) -> str:
    """Return a word that may change the value in `words`, the noun phrase that names it, after any adverbial."""
    words = remove_neutral_phrases(words)
    start = next((index for index, word in enumerate(words) if word not in ("so", "and", "then")), 0)
    if words and (words[start] in _ADVERBIAL_STARTS or _is_gerund(words[start:])):
        subjects = (
            index
            for index in range(start + 2, len(words))
            if words[index] in _SUBJECT_STARTS and words[index - 1] not in _ADVERBIAL_STARTS
        )
        start = next(subjects, len(words))
        if start == len(words) and words[0] in _SCALE_PREPOSITIONS:
            return find_unknown_word(words, reference)
    end = next((index for index in range(start, len(words)) if words[index] in _COMPLEMENT_STARTS), len(words))
    phrase = words[start:end]
    is_operand = words[end:][:1] in (["probability"], ["chance"]) and words[end + 1 :][:1] != ["of"]
    if word := find_listed_word(words[end + 1 : end + 2] if is_operand else (), OPERATIONS):  # "the chance times two"
        return word
    initials = {word[0] for word in list_label_words(reference)}  # "reliability" may spell out the key's R
    is_bare_name = len(words) == 1 and words[0].isascii() and (not initials or words[0][0] in initials)
    is_bare_name |= len(words) == 2 and words[1].isdigit()
    if not (is_bare_name or _is_english(words)) or words[-1] in _PREPOSITIONS:  # a final preposition governs the value
        return find_unknown_word(phrase, reference)
    attitude = phrase[-1:] if words[end:][:1] == ["that"] else []  # "I deny that"
    is_fraction = words[end:][:1] == ["of"] and not NUMERALS.isdisjoint(phrase[-1:])  # but "the third component"
    modifiers = MODIFIERS if is_fraction else MODIFIERS - NUMERALS
    is_function = words[end:][:1] in ([], ["of"], ["probability"], ["chance"])  # but "the floor on the rate"
    if _has_own_head(phrase, reference) or (
        len(phrase) == 2 and phrase[0] == "the" and not is_function
    ):  # "the double-headed coin" and "the higher bid" are names like any other
        modifiers = RETRACTIONS.union(_INFIX_OPERATORS) - {"false"}
    return find_listed_word(phrase, modifiers, reference) or "".join(word for word in attitude if not is_neutral(word))


def _has_own_head(phrase: Sequence[str], reference: str) -> bool:
    """Return whether the noun phrase `phrase` ends with a noun that is no modifier, statistic or label of the key."""
    head = " ".join(phrase[-1:])
    is_generic = head in GENERIC_NAMES or head in _EVENT_NOUNS or head in list_label_words(reference) or len(head) < 3
    return len(phrase) > 1 and not (is_generic or parse_words(head).statistic or find_listed_word([head], MODIFIERS))


def is_narrative(subject: Sequence[str], verb: str) -> bool:
    """Return whether the clause tells how its value was computed, as "dividing by the total gives" does."""
    has_action = any(word.endswith(("ing", "ed")) for word in subject[:3]) or "to" in subject[-1:]
    has_action |= verb in ("gives", "yields") and len(subject) > 2
    return verb in _OUTCOME_VERBS and has_action and not re.search("answer|result", " ".join(subject))


def find_unknown_predicate(
    subject: Sequence[str], predicate: Sequence[str], reference: str, *, is_measure: bool
) -> str:
    """Return a word that may change the value in `predicate`, the words from the verb up to that value.

    With `is_measure`, the value has a unit or a counted noun, and may follow any verb: "it lasts 28 hours".
    """
    clause = " ".join([*subject, *predicate])
    if is_measure and re.search(_DECREASE_BY, clause):
        return ""
    is_deadline = is_measure and re.search(
        r"\bha(?:ve|s) (?!\w+sed|\w+ced)\w+ed by$", clause
    )  # "have failed by 90 days"
    if not (is_deadline or re.search(_INCREASE_BY, clause)) and (
        preposition := re.search(_RELATIVE_PREPOSITION, clause)
    ):
        return preposition[0]
    words = remove_neutral_phrases([*subject, *predicate])
    has_agent = len(words) > 1 and not re.search(_ANSWER_AS_SUBJECT, " ".join(words))
    verbs = {"adds", "higher", "larger", "greater"} if has_agent and (is_measure or "by" in predicate) else set()
    if word := find_listed_word(
        [word for word in predicate if word not in verbs or "than" in predicate], MODIFIERS, reference
    ):
        return word
    if not _is_english(words) and not (is_measure and len(words) == 1 and len(words[0]) > 4):  # "Recruit 96 patients"
        return find_unknown_word(predicate, reference)
    index = max((index for index, word in enumerate(words) if word not in FUNCTION_WORDS), default=0)
    governor, particles = words[index], words[index + 1 :]
    is_finite = governor.endswith("s") and _COPULAS.isdisjoint(words)
    is_verb = index > 0 and (words[index - 1] in _AUXILIARIES | _PRONOUNS or governor.endswith("ed") or is_finite)
    is_amount = particles[:1] == ["of"] and not {"a", "an"}.isdisjoint(words[:index][-3:])  # "a premium of"
    is_object = "of" not in particles and "from" not in particles and (is_measure or "at" in particles)
    is_object |= has_agent and is_verb and not particles and is_finite
    is_name = not particles and len(governor) > 5 and index > 1 and words[index - 1] in _POSSESSIVE_VERBS
    if governor not in predicate or is_amount or is_object or is_name:  # "it has leverage 0.3"
        return ""
    return find_unknown_word([governor], reference)


def find_unknown_remark(words: Sequence[str], reference: str, *, is_count: bool = False) -> str:
    """Return a word that may change the value in `words`, which follow it. `is_count` allows a counted noun."""
    for index, sentence in enumerate(re.split(r" [.;!](?= |$)", " " + " ".join(words))):
        remark = sentence.split()
        starts = (index for index, pair in enumerate(pairwise([*remark, ""])) if _starts_commentary(*pair))
        end = next(starts, len(remark))
        attached, *detached = (phrase.split() for phrase in re.split("[,:]", " ".join(remark[:end])))
        if index:
            attached, detached = [], [attached, *detached]
        found = [_check_attached(attached, reference, is_count), _check_commentary(remark[end:])]
        if word := next(filter(None, [*found, *(_check_detached(phrase, reference) for phrase in detached)]), ""):
            return word
    return ""


def _starts_commentary(word: str, following: str) -> bool:
    is_purpose = word == "to" and len(following) > 2 and following not in _DETERMINERS | MODIFIERS
    return word in _COMMENTARY_STARTS or is_purpose


def _check_attached(words: list[str], reference: str, is_count: bool) -> str:
    """Check the words that continue the value: a counted noun, then prepositional phrases."""
    words = remove_neutral_phrases(words)
    start = next((index for index, word in enumerate(words) if word in _PREPOSITIONS), len(words))
    phrase = " ".join(words)
    if words[:1] == ["of"] and (
        not is_count or parse_words(phrase).statistic or re.search(_ANAPHOR, " ".join(words[:3]))
    ):
        return "of"  # "19% of the patients", but not "2/3 of the mean"
    if words[:1] == ["of"] and any(re.fullmatch(_PLURAL, word) for word in words[1:5]):  # the rest is about those
        return find_listed_word(words[:3], MODIFIERS, reference) or _check_commentary(words)
    plurals = [index for index, word in enumerate(words[:start]) if is_count and re.fullmatch(_PLURAL, word)]
    remainder = words[plurals[0] + 1 if plurals else 0 : start]
    if words[:1] and words[0] in _COPULAS and words[1:2] in (["only"], ["just"]):  # "is only the numerator"
        return words[1]
    if is_count and words[:1] and words[0] in _LIMITING_WORDS:
        return words[0]
    if is_count and _COPULAS.isdisjoint(
        words[:1]
    ):  # only a participle acts on a number: any other word is its noun, or the verb of that noun
        remainder = (
            []
            if plurals
            else [word for word in remainder[:1] if word.endswith("ed") or len(word) < 4 or word == "before"]
        )
    unknown = find_unknown_word(remainder, reference)
    if plurals and not re.fullmatch(_MULTIPLE, words[plurals[0]]):
        is_factor = (
            words[plurals[0]] == "times" and plurals[0] + 1 < start
        )  # "3 times the mean", not "3 times in a row"
        words = words if is_factor else [*words[: plurals[0]], *words[plurals[0] + 1 :]]
        remainder = words[plurals[0] :]
        is_complete = MODIFIERS.isdisjoint(remainder[:1]) or re.match(_DIFFERENCE, " ".join(remainder))
        if is_complete and not is_factor:  # as in "3 points higher", but not "3 points above the mean"
            return find_listed_word(words[: plurals[0]], MODIFIERS, reference) or _check_commentary(remainder)
    return unknown or find_listed_word(words, MODIFIERS, reference)


def _check_detached(words: list[str], reference: str) -> str:
    """Check a phrase after a punctuation mark. Only an apposition or a clause describes the value as it stands."""
    is_clause = len(words) > 2 and _is_english(words) and not words[0].endswith(("ed", "ing"))
    is_comment = len(words) > 1 and (
        words[0] in _DETERMINERS or words[0].endswith(("ly", "very", "quite"))
    )  # "slightly above the prior"
    if len(words) > 1 and words[0].endswith("ing") and is_neutral(words[0]):  # "favouring the null"
        return find_listed_word(words, MODIFIERS, reference)
    if is_comment or (is_clause and words[0] not in _PREPOSITIONS):
        return _check_commentary(words)
    return _check_attached(words, reference, is_count=False)


def _check_commentary(words: list[str]) -> str:
    """Check a description of the value. It may have arithmetic, unless that relates the value to the answer."""
    text = re.sub(_GIVEN_STATISTIC, "", " ".join(words))
    is_relative = re.search(_ANAPHOR, text) or parse_words(text).statistic not in ("", "second derivative")
    is_instruction = not _INSTRUCTIONS.isdisjoint(words) or "where" in words or words[:1] == ["so"] and len(words) == 2
    words = [word for word in words if word not in ("exclude", "excludes") or words[0] != "which"]  # of an interval
    return find_listed_word(words, RETRACTIONS | OPERATIONS if is_relative or is_instruction else RETRACTIONS)


def _is_english(words: Sequence[str]) -> bool:
    """Return whether `words` show English grammar, or are a noun with an identifier, as "urn 1" is."""
    if len(words) < 2:
        return not _PRONOUNS.isdisjoint(words)
    is_identified = (
        words[0] == "a"
        or len(words) == 2
        and len(words[1]) < 3
        and is_neutral(words[1])
        and words[1] not in _PREPOSITIONS
    )
    return is_identified or any(
        word in _DETERMINERS | _PRONOUNS or (len(word) > 3 and is_neutral(word)) for word in words
    )


def _is_gerund(words: Sequence[str]) -> bool:
    """Return whether `words` start like "plugging in" or "setting the", which describe the working."""
    return words[0].endswith("ing") and (len(words) == 1 or is_neutral(words[1]))
