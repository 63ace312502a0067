"""Classify the prose in an answer. Prose that is not recognized sends the answer to manual review."""

from __future__ import annotations

import re

from bayes_sym.grading.answer.syntax.labels import ARITHMETIC_WORDS, Label, parse_words

_HEDGES = (
    "maybe|perhaps|possibly|unsure|not sure|(?<!best )guess|either|but|except|unless|might|probably|doubt|alternatively"
)
_NEGATIONS = "not|no|never|neither|nor|cannot|wrong|incorrect|[a-z]+n['’]t|(?:is|does|do|ca|wo)nt"
_HEDGE = rf"(?i)(?<![\\\w])(?:{_HEDGES}|or|it depends)(?![\w(])|\?"
_RESERVATION = rf"(?i)(?<![\\\w])(?:{_NEGATIONS}|{_HEDGES})(?![\w(])"
_PARAMETRIZATION = r"(?i)\b(?:scale|sd|standard deviation|precision)\b(?![\s}]*(?:[-=≈~:<(\\\d]|(?:is|of)\b))"
_FUNCTION_ARGUMENTS = r"(?<=[\w}])\([^()]*\)"  # the "not" of P(not D) negates an event
REJECTED_VALUE = (  # the end of "2/3, not 1/2"
    r"(?<=[\d%]),? \(?(?:(?:and )?not|rather than|instead of) (?:the (?:naive )?)?(?P<rejected>\d[\d./]*(?<!\.)%?)"
    r"(?: as [a-z ]+)?\)?(?=[.!]?$)"
)
_OTHER_ASSERTION = (  # a clause of words alone that is about the problem, and a count of zero
    r"(?i)\b(?:so|hence|thus|therefore|meaning|since|because|and(?= it | the )|which|i\.e\.,?|(?<=\d, )the)"
    r"(?: (?!(?:I|my|answer|result|right|correct|wrong|incorrect|true|sure|guess|maybe|it be)\b)"
    r"(?:[a-z][a-z'’-]*\d?|(?<=[a-z]{4} )\d(?= ))){3,}(?=[,;)!]|\.(?!\d)|$)"
    r"|\b(?:of|with|given|after|are|seeing|observing|having) no (?=[a-z]+s\b|(?:more|fewer) than)"
    rf"|{REJECTED_VALUE}|\b(?:wrong|incorrect) (?=(?:about )?[\d.]+ ?% of)"
)
_OUT_OF_SCOPE = (  # a negation in the event of a probability, or in a verdict on the problem
    r"(?i)\b(?:probability|chance|risk|likelihood) (?:that|of) (?!I |my )[\w'’ -]+? (?:is|=) (?=(?:about "
    r"|only )?[\d.\\])"
    r"|(?<=[\d%] )(?:probability|chance|risk) (?:that|of|it|he|she|they|the) (?!I |my )[a-z'’ -]+(?=[.!]?$)"
    r"|^no(?=[,.:] )|(?<=[\d%], )(?:so no(?=\.?$)|not? (?=significant|evidence|enough to|much|very|strong|conclusive))"
    r"|\bnot (?=integra(?:ble|te to)|normali[sz]able|(?:a )?proper\b)"
    r"|(?<=[a-z,] )but(?= the [a-z -]+ is (?:only|just|still) [\d.])"
)
_PRECISION_NOTE = (
    r"(?:rounded )?(?:to )?\d ?(?:s\.? ?f\.?|d\.? ?p\.?)"
    r"|rounded(?: up| down| off)?(?: to [a-z]+ (?:decimal|significant|digit|place)[a-z ]*)?"
)
_JUSTIFICATION = r"(?is)(?:\\text\w*\{\s*)?(?:by|using|since|because)\b.*"
_NAMING = (
    r"(?i)(?:(?:which|this|that|it|i\.e\.,?) )?(?:is )?(?:just |also |indeed )?(?:(?:the|a) |^)((?:[a-z]+ ?){1,3})"
)
_EXTREMUM = r"(?:local |global |unique )?(?:maximum|minimum)|(?:final )?(?:answer|result)"


def find_reservation(text: str) -> str:
    """Return the first word of `text` that negates or hedges a statement, or an empty string."""
    text = re.sub(_FUNCTION_ARGUMENTS, "", text)
    match = re.search(_RESERVATION, text) and re.search(
        _RESERVATION, re.sub(_OTHER_ASSERTION, "", re.sub(_OUT_OF_SCOPE, "", text))
    )
    return match[0] if match else ""


def find_parametrization(text: str) -> str:
    """Return the first name of a non-default parameter that `text` mentions without a value, or an empty string."""
    match = re.search(_PARAMETRIZATION, text)
    return match[0] if match else ""


def find_hedge(text: str) -> str:
    """Return the first word of `text` that hedges a statement or offers an alternative, or an empty string."""
    match = re.search(_HEDGE, text)
    return match[0] if match else ""


def find_arithmetic_word(text: str) -> str:
    """Return the first word of `text` that may compute with a value, as "twice" does, or an empty string."""
    match = re.search(ARITHMETIC_WORDS, text)
    return match[0] if match else ""


def parse_remark(remark: str) -> Label | None:
    """Return what `remark` calls the value, or `None` if the remark is not understood.

    A note on precision or a justification leaves the value as it is, and gives a label that states nothing.
    """
    if re.fullmatch(_PRECISION_NOTE, remark):
        return Label(remark)
    if re.fullmatch(_JUSTIFICATION, remark):
        from bayes_sym.grading.answer.syntax.lexicon import split_words
        from bayes_sym.grading.answer.syntax.modifiers import find_unknown_remark

        return None if find_unknown_remark(split_words(remark), "") else Label(remark)
    naming = re.fullmatch(_NAMING, remark)
    if naming is None or " of " in naming[1] or " is " in naming[1]:
        return None
    label = parse_words(naming[1])
    return label if label.statistic or label.qualifier or re.fullmatch(_EXTREMUM, naming[1]) else None
