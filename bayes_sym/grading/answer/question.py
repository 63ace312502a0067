"""Take from the text of a question the statistic and the unit that its key leaves unstated."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache

from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import STRUCTURED_OPS
from bayes_sym.grading.answer.notation.units import parse_unit
from bayes_sym.grading.answer.problem import parse_key
from bayes_sym.grading.answer.syntax.labels import POINT_ESTIMATES, SPREADS, parse_words
from bayes_sym.runtime.errors import InputError

_REQUEST = (  # the noun phrase in "find the posterior mean of θ"
    r"(?i)\b(?:find|give|compute|calculate|derive|state|estimate|what is) (?:the|its) ((?:[a-z]+ ??){1,3}?)"
    r"(?: estimat(?:e|or))?(?= (?:of|for|in) | \(|[,.?]|$)"
)
_UNIT = r"[,(]? ?\bin ([a-z]{2,}(?: per [a-z]+)?)\)?[.?]?$"


@lru_cache(maxsize=1024)
def apply_question(key: Key, question: str) -> Key:
    """Return `key` with the label and the unit that the last sentence of `question` asks for, if it has none."""
    if key.is_choice:
        return key
    problem, pair = parse_key(key)
    response, reference = problem.reference, key.reference
    if pair.reference.op in STRUCTURED_OPS or response.condition or "where" in reference:
        return key
    sentence = re.split(r"(?<=[.?]) (?=[A-Z])", question.strip())[-1]
    if not response.value.unit and (unit := re.search(_UNIT, sentence)) and parse_unit(unit[1]):
        reference = f"{reference} {unit[1]}"
    request = None if response.labels or " and " in sentence else re.search(_REQUEST, sentence)
    statistic = parse_words(request[1]).statistic if request else ""
    # In "the mean time" or "the mean squared error", the statistic is only an attribute.
    is_head = request and parse_words(request[1].rpartition(" ")[0]).statistic != statistic
    if is_head and statistic in (*POINT_ESTIMATES, *SPREADS):
        reference = f"{statistic}: {reference}"
    labelled = key._replace(reference=reference)
    with suppress(InputError):
        return labelled if parse_key(labelled)[1].reference == pair.reference else key
    return key
