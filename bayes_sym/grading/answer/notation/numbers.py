"""Rewrite numbers that are typed loosely: in groups, mixed, restated, or with a currency sign."""

from __future__ import annotations

import re
from contextlib import suppress
from fractions import Fraction

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import get_nodes
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, STRUCTURED_OPS
from bayes_sym.grading.answer.notation.brackets import iterate_top_level_matches
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.verification.rounding import is_constant

_GROUPED_NUMBER = r"(?<![\w.,^])[1-9]\d{0,2}(?:(?P<separator>,|\{,\}|[ '’\u00a0\u2009\u202f])\d{3})+(?!,?\d)"
_MIXED_NUMBER = r"(?<![\w.^/*])(\d{1,9}) (\d{1,2})/(\d{1,2})(?![\w^/*]|\.\d)"
_RESTATED_NUMBER = (
    r"(?<![\w.^/*)])(\d{1,9}/[1-9]\d{0,8}|\d{0,9}\.?\d{1,20}%?)"
    r" \((\d{1,9}/[1-9]\d{0,8}|\d{0,9}\.?\d{1,20}%?)\)(?! ?[-+*/^(])"
)
_REPEATING_DECIMAL = (
    r"(?<![\d.])(\d{0,9}\.\d{0,9}?)(?:\\(?:overline|bar)\{(\d{1,20})\}|((?:\d[\u0304\u0305]){1,20})"
    r"|(?<=\d\.)\((\d{1,20})\))"
)
_CURRENCY_OR_TICK = r"[€£¥₹✓✔]|\\(?:\$|pounds ?)|\b(?:USD|EUR|GBP|CHF|US\$) ?(?=\d)"
_MIN_GROUPED_MAGNITUDE = 900
_SCRIPT = r"(?:\{(\d+)\}|(\d+))"
_BINOMIAL = rf"(?:\{{\}}\^|(?<![\w.^])){_SCRIPT} ?(?:C_|nCr ){_SCRIPT}|(?<!\w)C[_^]{_SCRIPT}[_^]{_SCRIPT}"  # C_{10}^3
_EXPONENTS = {"thousand": "e3", "million": "e6", "billion": "e9"}
_STANDARD_ERROR = r"(?<=\d) \(((?:\d+ [a-z]{3,}, )?)(?i:se|sd|mcse) (?:= )?([\d.]+)\)$"  # not a product of letters


def respell_numbers(text: str, vocabulary: Vocabulary) -> str:
    """Return `text` with its digit groups joined; if the key has no symbols, with other loose numbers respelled too."""
    if not vocabulary.is_numeric:
        return _join_groups_in_formula(text, vocabulary)
    text = re.sub(_BINOMIAL, _format_binomial, re.sub(_CURRENCY_OR_TICK, "", text).replace("∶", ":"))
    text = re.sub(r"(?<=\.\d)(\d*)!", r"\1", text)  # emphasis
    text = re.sub(r"(?i)(?:^|(?<=is )|(?<=[=:] ))(?:minus|negative) (?=[\d.])", "-", text)
    text = re.sub(r"(?<=\d) (?=[eE][-−]\d+$)", "", text)
    text = re.sub(r"(?<=, |o )(sd|std|var) (?=[\d.]+$)", r"\1 = ", text)  # a label, and not a function
    text = re.sub(r"(?i)(?:^|(?<=\bis ))infinite(?=\.?$)", "∞", text)
    text = re.sub(r"^0·(?=\d+$)", "0.", text)
    text = text.replace(" pct", "%")
    text = re.sub(_RESTATED_NUMBER, _format_restatement, text)
    text = re.sub(_REPEATING_DECIMAL, _format_repeating_decimal, text)
    text = re.sub(_MIXED_NUMBER, _format_mixed_number, text)
    text = re.sub(r"(?<=\d) (thousand|million|billion)\b", lambda word: _EXPONENTS[word[1]], text)
    if vocabulary.reference.op not in COMPOUND_OPS:
        text = re.sub(_STANDARD_ERROR, r" (\1standard error \2)", text)
    if vocabulary.reference.op in (ops.TUPLE, ops.INTERVAL, ops.DISTRIBUTION):
        return _join_groups_in_formula(text, vocabulary)
    for match in reversed(list(iterate_top_level_matches(_GROUPED_NUMBER, text))):
        digits = re.sub(r"\D", "", match[0])
        is_operand = bool(re.search("[/*]", text[match.start() - 1 : match.start()] + text[match.end() :][:1]))
        is_operand |= text[: match.start()].endswith((" in ", " out of ")) or match[0].endswith("000")
        is_nearer_than_decimal = 1000 * get_magnitude(vocabulary.reference) ** 2 > int(digits[:20]) ** 2
        if "," not in match["separator"] or is_operand or is_nearer_than_decimal:
            text = text[: match.start()] + digits + text[match.end() :]
        elif match[0] == text.strip(" $"):
            text = text.replace("{,}", ",")
    return text


def _join_groups_in_formula(text: str, vocabulary: Vocabulary) -> str:
    """Join the digit groups of each number that is of the size of a large constant in the reference.

    The comma of `(3,500)` separates two values, since nothing else in its brackets does.
    """
    constants = [
        part for part in get_nodes(vocabulary.reference) if part.op not in STRUCTURED_OPS and is_constant(part)
    ]
    magnitudes = [magnitude for magnitude in map(get_magnitude, constants) if magnitude >= _MIN_GROUPED_MAGNITUDE]

    def join_groups(match: re.Match[str]) -> str:
        digits = re.sub(r"\D", "", match[0])
        is_pair = text[: match.start()].endswith(("(", "[")) and text[match.end() :].startswith((")", "]"))
        is_large = any(magnitude / 10 < int(digits[:20]) < 10 * magnitude for magnitude in magnitudes)
        return digits if is_large and not is_pair and match["separator"] != " " else match[0]

    return re.sub(_GROUPED_NUMBER, join_groups, text)


def _format_binomial(match: re.Match[str]) -> str:
    """Return C(n, k). Books put n above or below the C, so there the larger number is n."""
    arguments = list(filter(None, match.groups()))
    total, count = sorted(arguments, key=float, reverse=True) if match[0].startswith("C") else arguments
    return f" C({total}, {count})"


def _format_restatement(match: re.Match[str]) -> str:
    """Return `31/52 (0.596)` or `0.209 (21%)` as an approximation. Two numbers of one form, as 0.5 (0.5), multiply."""
    first, second = (Fraction(text.rstrip("%")) / (100 if "%" in text else 1) for text in match.groups())
    exact, rounded = sorted(match.groups(), key=lambda text: "/" not in text)
    is_other_form = ("%" in exact) != ("%" in rounded) or ("/" in exact and "." in rounded and len(rounded) > 3)
    return f"{exact} ≈ {rounded}" if is_other_form and abs(first - second) <= first / 20 else match[0]


def _format_repeating_decimal(match: re.Match[str]) -> str:
    period, scale = match[2] or match[4] or match[3][::2], 10 ** len(match[1].partition(".")[2])
    return f"({Fraction(f'0{match[1]}0') + Fraction(int(period), (10 ** len(period) - 1) * scale)})"


def _format_mixed_number(match: re.Match[str]) -> str:
    is_mixed = int(match[2]) < int(match[3]) and not re.search(r"(?:\d|log|ln|sqrt) $", match.string[: match.start()])
    return f"({match[1]} + {match[2]}/{match[3]})" if is_mixed else match[0]


def get_magnitude(constant: Expr) -> Fraction:
    """Return the absolute value of `constant`, or 0 if it has none."""
    with suppress(numeric.EvaluationError):
        return abs(numeric.to_fraction(numeric.approximate(constant, digits=6)))
    return Fraction(0)
