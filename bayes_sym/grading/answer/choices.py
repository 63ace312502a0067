"""Multiple-choice and yes/no problems, whose answers are matched as text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from string import ascii_lowercase

from bayes_sym.grading.answer.key import TRUTH_VALUES, Key
from bayes_sym.grading.answer.results import CORRECT_FEEDBACK, Check, request_review
from bayes_sym.grading.answer.syntax.remarks import find_hedge, find_reservation
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Verdict

_MARKUP = r"\\(?:text\w*|mathrm|boxed)\b|[$*{}`\"“”]"
_LEAD_IN = r"^(?:[\w' ]{0,40}?\b(?:answers?|options?|choices?|choose|pick)\b(?: is| are| would be)? ?:? ?)+"
_SEPARATOR = r"(?: ?(?:[,;&]|\band\b) ?)+"
_ARTICLE = r"^(?:(?:it is|it's|use) )?the (?:posterior )?|^posterior "
_START_OF_REASON = r"[,;:.!] | [-–—] | \(| (?=(?:because|since|as|it|they|the|this|there|we)\b)"
_REASON = r",? (?:because|since) [^,;.]*$"
_TRUTH_SPELLINGS = {**TRUTH_VALUES, "y": "yes", "t": "yes", "n": "no", "f": "no"}


@lru_cache(maxsize=1024)
def get_expected_choices(key: Key) -> tuple[str, ...]:
    """Return the options that the reference of `key` selects. Raise `InputError` if it names none."""
    if selected := _match_options(_normalize_text(key.reference), _build_spellings(key)):
        return selected
    raise InputError(f"the reference must be among the `choices`: {', '.join(key.choices)}")


def select_choices(key: Key, text: str) -> tuple[str, ...]:
    """Return the options that the answer `text` selects; none if that is not certain. A reason may follow them."""
    spellings, text = _build_spellings(key), _normalize_text(text)
    if selected := _match_options(text, spellings):
        return selected
    if find_hedge(text):
        return ()
    if (lead_in := re.match(_LEAD_IN, text)) and not find_reservation(lead_in[0]):
        text = text[lead_in.end() :]
    if selected := _match_options(text, spellings):
        return selected
    head, *rest = re.split(_START_OF_REASON, text, maxsplit=1)
    selected = _match_options(head, spellings)
    others = [spelling for spelling, option in spellings.items() if option not in selected]
    if not key.choices:  # "no" and "false" are ordinary words of a reason, unless they stand alone
        return () if re.search(rf"\b(?:{'|'.join(TRUTH_VALUES)})(?:[,.;!]|$)", "".join(rest)) else selected
    if re.match(_REASON, text[len(head) :]):  # a reason may discuss the other options
        return selected
    pattern = "|".join("a(?! [a-z]{3})" if spelling == "a" else re.escape(spelling) for spelling in others)
    return () if others and re.search(rf"(?<![\w'])(?:{pattern})(?!\w)", "".join(rest)) else selected


def mark_choice(key: Key, text: str) -> Check:
    """Mark the answer `text` to the multiple-choice or yes/no problem `key`."""
    expected, actual = get_expected_choices(key), select_choices(key, text)
    if not text.strip():
        return Check("unreadable", Verdict.UNREADABLE, "It cannot be read: there is no answer.")
    if not actual or (len(expected) == 1 and len(actual) > 1):
        options = ", ".join(key.choices) or "yes, no"
        return request_review(f"It could not be marked: it is not clear which of {options} it chooses.")
    if actual == expected:
        return Check("correct", Verdict.CHECKED, CORRECT_FEEDBACK, ", ".join(actual))
    feedback = "That is not the right choice." if key.hints_only else f"The answer is {', '.join(expected)}."
    return Check("incorrect", Verdict.REFUTED, feedback, ", ".join(actual))


@lru_cache(maxsize=1024)
def _build_spellings(key: Key) -> Mapping[str, str]:
    """Return each option by its spellings: its text, and its letter unless an option is itself a letter."""
    if not key.choices:
        return _TRUTH_SPELLINGS
    spellings = {_normalize_text(option): option for option in key.choices}
    if len(spellings) < len(key.choices):
        raise InputError("the `choices` must differ by more than case and punctuation")
    short_spellings = {re.sub("^(?:the|an?) ", "", spelling): option for spelling, option in spellings.items()}
    if not any(len(spelling) == 1 and spelling.isalpha() for spelling in spellings):
        for letter, (spelling, option) in zip(ascii_lowercase, list(spellings.items()), strict=False):
            spellings |= dict.fromkeys((letter, f"{letter}) {spelling}", f"{letter}. {spelling}"), option)
    return short_spellings | spellings if len(short_spellings) == len(key.choices) else spellings


def _normalize_text(text: str) -> str:
    text = " ".join(re.sub(_MARKUP, "", text).casefold().replace("\n", "; ").split()).strip(".!; ")
    return re.sub(r"(?<![\w)])\((\w)\)", r"\1)", text)


def _match_options(text: str, spellings: Mapping[str, str]) -> tuple[str, ...]:
    """Return the sorted options that `text` lists, or none if any part of it is something else."""
    for items in ([text], re.split(_SEPARATOR, text)):
        variants = ([item, item.removesuffix(")"), re.sub(_ARTICLE, "", item)] for item in items)
        options = [next(filter(None, map(spellings.get, forms)), "") for forms in variants]
        if all(options):
            return tuple(sorted(set(options)))
    return ()
