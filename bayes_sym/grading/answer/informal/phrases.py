"""Rewrite the parts of a formula that are given in words, as in "the sum of the y_i" and "up to a constant"."""

from __future__ import annotations

import re

from bayes_sym.core import ops
from bayes_sym.core.names import GREEK
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary

_ELEMENTS = (
    r"(?:all )?(?:the )?(?:(?P<term>[a-z]*\([^()]*_i[^()]*\)(?:\^\d|²)?|\w_i(?:\^\d|²))"
    r"|(?P<letter>[A-Za-z])(?:_?i|ᵢ|_\{i\})?(?:'?s)?|data|observations|counts)"
)
_AGGREGATE = (  # as an operand or a definition; elsewhere the phrase describes a value
    r"(?P<operator>^(?!.*[,=])|[-+*/(=] ?|\b(?:over|and) |where \w+ (?:is|denotes) )(?:the )?"
    rf"(?P<function>sum|product|mean|average) of {_ELEMENTS}(?=[.,;)]|$| [-+/*]| and )"
)
_SUM_BOUNDS = r"(sum|prod|[Σ∑Π∏])(?: from |_?[({])i ?= ?1(?: to |\.\.+)(\w)[)}]?(?: of)? ?"
_SAMPLE_MEAN = r"(?i)^([A-Za-z ]*?)(?:the )?sample (?:mean|average)\.?$"
_NAME = r"(?:\\?[^\W\d_]|\\?[a-z]{2,7}(?<!the)(?=_))(?:_\{?\w+\}?)?"
_DEFINITION = rf"where (?:the [a-z]+ )?({_NAME}) (?:=|(?:is|equals|denotes)(?= (?![A-Za-z]{{2,}} |a )\S*.*[-+*/^(])) "
_WORD_DEFINITION = r"(?P<value>[^,\n]+?),? where (?P<name>[a-z]{3,}) = (?P<definition>[^=,\n]+?)\.?"
_LEADING_DEFINITION = (  # "Let w = a/b. Then"
    rf"(?i)^(?:let|define|write|writing|set|setting|put) ({_NAME} ?= ?[^=,\n]+?)[.,;] (?:then,? )?(?=[^\W\d])"
)
_FREE_CONSTANT = (  # words on what is left out
    r"(?:,? \(?(?:up to|ignoring|dropping|omitting|(?:plus|times) (?=an? |const))"
    r"| ?\+ (?=constants|terms )|, where [cCK] (?=is|does))"
    r"(?=[^.\n]*(?:const|coefficient|terms|depend))(?:[A-Za-z' -]|\\?theta|[α-ω])*\)?(?=\.?$)|^const(?:ant)? ?\+"
)
_CONSTANT_FACTOR = r"(?<![\w+{])(?<!\+ )const(?:ant)?\.?(?= ?[*/×·])"
_EXTREMUM = (
    r"(?i)\b(?:the )?(?:(smaller|lesser|min(?:imum)?)|larger|greater|max(?:imum)?) of (\S+) and (\S+?)(?=[.,]?$|[.,] )"
)
_FUNCTIONS = {"product": "prod", "average": "mean"}


def rewrite_formula_phrases(text: str, vocabulary: Vocabulary) -> str:
    """Return `text` with each such phrase as a formula, where the key leaves it one meaning."""
    relation, sequences = vocabulary.relation, vocabulary.sequences
    text = re.sub(_LEADING_DEFINITION, r"\1\n", text)
    text = re.sub(_EXTREMUM, lambda match: f"{'min' if match[1] else 'max'}({match[2]}, {match[3]})", text)
    if relation != ops.EQ:
        text = re.sub(_FREE_CONSTANT, "", text)
    if relation == ops.PROPTO:
        text = re.sub(_CONSTANT_FACTOR, "1", text)
    if len(sequences) == 1:
        text = _rewrite_aggregates(text, min(sequences))
    if (word := re.fullmatch(_WORD_DEFINITION, text)) and word["name"] not in GREEK and word["name"] in word["value"]:
        return re.sub(rf"\b{word['name']}\b(?! ?=)", lambda _: f"({word['definition']})", word["value"])
    return re.sub(_DEFINITION, r"where \1 = ", text)


def _rewrite_aggregates(text: str, sequence: str) -> str:
    def format_aggregate(match: re.Match[str]) -> str:
        is_data = match["letter"] in (None, sequence)
        function = _FUNCTIONS.get(match["function"], match["function"])
        return f"{match['operator']}{function}({match['term'] or f'{sequence}_i'})" if is_data else match[0]

    text = re.sub(r", (\w) being ", r" where \1 is ", text)
    text = re.sub(_AGGREGATE, format_aggregate, re.sub(_SUM_BOUNDS, r"\1_{i=1}^{\2} ", text))
    return re.sub(_SAMPLE_MEAN, rf"\1{sequence}bar", text)
