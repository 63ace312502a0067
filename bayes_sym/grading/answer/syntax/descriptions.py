"""Detect a description in words that names another quantity than the key's label does.

Only what a label fixes is held against the words: its term in Bayes' theorem, the negation and the identifier of its
event, and which event is the condition. A description that the label neither confirms nor contradicts is accepted.
"""

from __future__ import annotations

import re

from bayes_sym.grading.answer.syntax.labels import CONDITIONING_BAR, POINT_ESTIMATES, SPREADS, Label

# The names of each term, tried in order. "The likelihood that ..." is any probability.
_TERMS = {
    "posterior": r"posterior|[pn]pv|predictive value",
    "Bayes factor": r"bayes'? factor|likelihood ratio",
    "evidence": r"evidence|marginal likelihood|normali[sz](?:ing constant|er)|denominator",
    "likelihood": r"likelihood$|sensitivity|specificity|(?:true|false)[- ](?:positive|negative) rate",
    "prior": r"prior|prevalence|base rate",
    "joint probability": r"joint|numerator",
    "p-value": r"p[- ]value",
}
# The terms that may describe each kind of label.
_COMPATIBLE_TERMS = {
    "likelihood": ("likelihood", "evidence", "p-value"),
    "evidence": ("evidence", "likelihood", "prior"),  # "the prior predictive probability"
    "conditional": ("posterior", "likelihood", "evidence", "p-value"),
    "probability": tuple(_TERMS.keys() - {"Bayes factor"}),
    "statistic": ("posterior", "prior", "joint probability"),
}
_HEAD_END = r"(?<!likelihood) (?:of|that) | (?:for|in|on|with|from|given|after|under|if|when) "
_ADVERBIAL = r"^(?:(?:so|and|then) )*(?:with|given|after|from|by|using|under|since|\w+ing)\b.*?(?: (?=the \w+$)|$)"
_EVENT = r"\b(?:probability|chance|likelihood|risk) (?:of |that )?(.+?)(?: (?:given|if|when|after|among|despite) .*)?$"
_NEGATED_WORDS = (
    r"(?i)\b(?:not?|non(?:e\b|-\w+)|never|neither|without|\w+[- ]free|healthy|innocent|false (?:alarm|positive)s?)\b"
    r"|n['’]t\b"
)
_NEGATED_SYMBOL = r"[(\[] ?(?:[¬~!]|\\(?:neg|lnot|bar|overline))|(?:\^\{?[cC]\}?|['ᶜ\u0304]) ?[|)\\]"
_HYPOTHESIS = r"(?:[HM]\d?|theta|θ|hypothesis|model)(?:[=<>].*)?|(?i:disease|sick|cancer|guilty|spam)"
_TEST_RESULTS = {"positive": r"(?i)(?:t|test)?(?:\^?\++|pos\w*)", "negative": r"(?i)(?:t|test)?(?:\^?-+|neg\w*)"}
_IDENTIFIER = r"[A-Za-z]*?(\d|(?<=[a-z])[A-Z])"


def is_negated_event(text: str) -> bool:
    """Return whether `text`, a label or a phrase, negates an event. The condition of a probability is ignored."""
    event = re.split(CONDITIONING_BAR, text)[0] + ")"
    return bool(re.search(_NEGATED_WORDS, event) or re.search(_NEGATED_SYMBOL, event))


def describe_conflict(expected: Label, description: str) -> str:
    """Return why `description`, the words that name a value, cannot mean `expected`, or an empty string."""
    words = re.sub(_ADVERBIAL, "", " ".join(description.lower().split()))
    event, condition = _split_probability(expected)
    kind, term = _classify_label(expected, event, condition), _find_term(words)
    if kind and term and term not in _COMPATIBLE_TERMS.get(kind, (kind,)):
        return f"it calls the value the {term}, which is not the quantity that the key names"
    described = re.search(_EVENT, words) if event else None
    if described and _is_other_event(described[1], event, condition):
        return f"it gives the probability of '{described[1]}', which may not be the event that the key names"
    return ""


def _find_term(words: str) -> str:
    head = re.split(_HEAD_END, words.removesuffix(" is"))[0].strip(" :=")
    return next((term for term, names in _TERMS.items() if re.search(rf"\b(?:{names})\b", head)), "")


def _split_probability(label: Label) -> tuple[str, str]:
    """Return the event and the condition of `label` without markup, or empty strings if it is no probability."""
    if label.function != "P" or label.transform:
        return "", ""
    arguments = re.sub(r"\\(?:left|right|text\w*|mathrm)|[\s{}_]", "", label.text).partition("(")[2].removesuffix(")")
    event, *conditions = re.split(CONDITIONING_BAR, arguments)
    return event.replace("\\theta", "θ"), "".join(conditions).replace("\\theta", "θ")


def _classify_label(label: Label, event: str, condition: str) -> str:
    """Return a key of `_TERMS` or `_COMPATIBLE_TERMS`, or an empty string if `label` may be any quantity."""
    if label.statistic in (*POINT_ESTIMATES, *SPREADS):
        return "statistic"
    if not event:
        return "Bayes factor" if label.text.startswith("BF") else _find_term(label.text.lower())
    if not condition:
        return "probability"
    is_posterior = _is_observation(condition) or re.fullmatch(_HYPOTHESIS, event)
    is_likelihood = _is_observation(event) or re.fullmatch(_HYPOTHESIS, condition)
    return "conditional" if bool(is_posterior) == bool(is_likelihood) else "posterior" if is_posterior else "likelihood"


def _is_observation(name: str) -> bool:
    return name in ("data", "evidence") or any(re.fullmatch(pattern, name) for pattern in _TEST_RESULTS.values())


def _is_other_event(words: str, event: str, condition: str) -> bool:
    """Return whether `words` negate `event`, give it another identifier, or describe `condition` instead."""
    if (negation := re.search(_NEGATED_WORDS, words)) and not is_negated_event(f"({event}"):
        return not _mentions_event(negation[0], event) and not re.search(r"[<>≤≥=]|\\[lg]e|[-0]$", event)
    identifier = re.fullmatch(_IDENTIFIER, event)
    identifiers = set(re.findall(r"\b(?:[a-z]?(\d)|([b-h]))\b(?! [a-z]+s\b)", words)) if identifier else set()
    if identifier and len(identifiers) == 1:
        actual = "".join(identifiers.pop())
        return actual.isdigit() == identifier[1].isdigit() and actual != identifier[1].lower()
    is_relative = re.search(r"\b(?:who|with|means?|has|have|having|is|are|comes?|came|true)\b", words)  # both events
    return (
        len(condition) + _is_observation(condition) > 1
        and not is_relative
        and (_mentions_event(words, condition) and not _mentions_event(words, event))
    )


def _mentions_event(words: str, name: str) -> bool:
    """Return whether one of `words` spells out the event `name`, which may be a sign or an initial."""
    results = [result for result, pattern in _TEST_RESULTS.items() if re.fullmatch(pattern, name)]
    prefix = results[0] if results else name.lower()
    return any(word.startswith(prefix) for word in words.split() if len(word) > 3)
