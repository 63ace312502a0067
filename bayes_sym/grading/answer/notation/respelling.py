"""Apply to an answer the rewrites that depend on its key. An ordinary formula needs none, and loads none."""

from __future__ import annotations

import re
from collections.abc import Iterable
from importlib import import_module

from bayes_sym.core import ops
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.notation.vocabulary import build_vocabulary
from bayes_sym.grading.answer.reference import split_reference
from bayes_sym.grading.answer.syntax.statements import require_length

# Each hint matches every text that its rewrite changes, and few others.
_CODE_HINT = (
    r"#|<-(?! ?[a-z ]*nswer$)[ A-Za-z]|>>>|```|\[1\] |\[\d+\]:|\d \d.*\]|%\s*\n|[\w)]\.\w+\(|\.s[ih]|base ?=|dtype"
    r"| in (?:range\(|\w\]?\))|return | \./"
    r"|(?<![A-Za-z\\])(?:c(?=\([^()]*[,(])|[dpqr](?!rod\()[a-z]{3,}|[dpq]t|l[cf][a-z]+|len(?:gth)?|var|sd|std"
    r"|signif|ifelse|array|float|hypot|inv_?logit|ilogit|cumsum|rep|Piecewise|tensor|Decimal|Fraction|Rational)\("
)
_NAME_HINT = (
    r"[aμστθsu][_.]?0?(?:2|sq)|0_?sq|(?<![A-Za-z\\])(?!ln)(?:[a-zA-Z][ijnN])+(?![A-Za-z])|[XY]|[a-z]\.[bhts0]"
    r"|[- ]bar|_mean|avg|_o\b|ₒ"
    r"|max|min|(?:lam|sig|lmbda|lambd)(?![a-z])|\([n1]\)"
)
_NUMBER_HINT = (
    r"\d(?:(?:[ ,'’\u00a0\u2009\u202f]|\{,\})\d{3}|\}? ?C_| nCr|∶| [eE][-−]|\.\(| [mb]ill| thou"
    r"| \(.*(?i:s[de]) |!|%? \([\d.]| \d\d?/)|\.\d*\\[ob]|\d[\u0305\u0304]|[€£¥₹✓✔]|\\(?:\$|pou)"
    r"|C[_^]\{?\d|USD|EUR|GBP|CHF|^0·"
)
_NUMBER_WORD_HINTS = ("nfinite", " sd ", " std ", " var ", "inus ", "egative ", " pct")
_INTEGER_RANGE = r"^(\d+)(?: to | through |[:–-]|, ?(?:\.\.\.|…), ?)(\d+)$"
_WORD_SIGNS = frozenset("█■▒&\u2061")
_DISTRIBUTION_HINTS = (
    *" with |shape|rior |ean|, alpha|istribut|niform|tandard |{d}|→|->d|df|;|a^{-|a^-|Γ^|Γ⁻".split("|"),
    *("B(", "E(", "G(", "P(", "e("),  # an initial
)
_LIST_HINTS = ("% ", "%:", "%)", "\n", ":", "->", " for ", " is ", " are ", " time")
_LIST_KEY_HINTS = (",", ";", "±", "\\pm", "+/-", "<", " and ", "\n", "matrix")
_PART_NUMBER = (  # "(b) "
    r"(?:\(?(?P<letter>[a-h]|i{1,3})\)|[1-9][a-h]?\)|(?:[1-9][a-h]|Q\d|ii+)\.|[1-9]\.(?= \d*[./])) +(?=[\w.\\])"
)
_BRACKETED_DEFINITION = (
    r"^(.*?(?<![A-Za-z])([^\W\d])(?![A-Za-z]).*) \((?:where |with )?(\2 ?=(?:[^(),]|\([^()]*\))+)\)$"
)
_CONDITION = r"([^(){}<>≤≥|,]+(?:[<>≤≥]|==)(?:[^(){}|,]|\{?\(\w\)\}?)+?)"
_LOOSE_INDICATOR = (  # as a factor in code, or with a plain 1
    rf"(?<=[*+]) ?\({_CONDITION}\)|(?<![\w}}])\({_CONDITION}\)(?= ?\*)"
    rf"|(?<![\w.{{/^])1_?\\?[({{]{_CONDITION}\\?[)}}]"
)


def respell_answer(key: Key, text: str) -> str:
    """Return `text` in the parser's notation."""
    require_length(text)
    if (") " in text[:6] or ". " in text[:4]) and (part := re.match(_PART_NUMBER, text)) and "\n2" not in text:
        text = text if part["letter"] in build_vocabulary(key).names else text[part.end() :]
    if "pmatrix" in text or (not text.isascii() and (" )" in text or not _WORD_SIGNS.isdisjoint(text))):
        text = _apply_rewrite("editors", "rewrite_editor_constructs", text, key)
    if "matrix}" in key.reference or "[[" in key.reference or "[1,]" in text:
        text = _apply_rewrite("tables", "rewrite_matrix", text, key)
    if "],\n" in text or "],\r" in text:  # the rows of a matrix
        text = re.sub(r"\],\s+\[", "], [", text)
    if re.search(_CODE_HINT, text):
        text = _apply_rewrite("code", "translate_code", text, key)
    may_lack_subscript = "_" in key.reference and "_" not in text and not text.islower() and not text[:1].isupper()
    if may_lack_subscript or re.search(_NAME_HINT, text):
        text = _apply_rewrite("names", "respell_names", text, key)
    has_loose_number = re.search(_NUMBER_HINT, text) or (
        (" " in text or text.isalpha()) and _has_hint(text, _NUMBER_WORD_HINTS)
    )
    if has_loose_number and ("," in text or build_vocabulary(key).is_numeric):
        text = _apply_rewrite("numbers", "respell_numbers", text, key)
    if "{" in key.reference[:2] and text[:1].isdigit() and len(build_vocabulary(key).reference.args) > 2:
        text = re.sub(_INTEGER_RANGE, r"{\1, ..., \2}", text)
    if _has_hint(key.reference, _LIST_KEY_HINTS) and _has_hint(text, _LIST_HINTS):
        text = _apply_rewrite("tables", "rewrite_listed_parts", text, key)
    text = _respell_signs(key, text)
    is_distribution = split_reference(key.reference, key.assume).response.value.relation == ops.DISTRIBUTED_AS
    if is_distribution and (_has_hint(text.replace("\\;", " "), _DISTRIBUTION_HINTS) or text.count("=") > 1):
        text = _apply_rewrite("distribution_phrases", "rewrite_distribution_phrases", text, key)
    return text


def _has_hint(text: str, hints: Iterable[str]) -> bool:
    return any(map(text.__contains__, hints))


def _apply_rewrite(module: str, function: str, text: str, key: Key) -> str:
    """Return `function(text, vocabulary)`, from the sibling `module`, which is imported only now."""
    rewrite = getattr(import_module(f"{__package__}.{module}"), function)
    return str(rewrite(text, build_vocabulary(key)))


def _respell_signs(key: Key, text: str) -> str:
    """Rewrite arrows, "s.d.", Greek capitals as operators, and conditions in brackets."""
    if (" -> " in text or " → " in text) and not re.search(r"lim|inf|∞|\bas\b|[A-Za-z]{3} (?:->|→)", text):
        text = text.replace(" -> ", " => ").replace(" → ", " => ")
    if ("Σ" in text or "Π" in text) and ("[" in text or "{" in text) and build_vocabulary(key).sequences:
        text = re.sub(r"Σ(?= ?[\[{].*[_ᵢ])", "∑", re.sub(r"Π(?= ?[\[{].*[_ᵢ])", "∏", text))
    if "s.d" in text or "S.D" in text or " dev" in text:
        text = re.sub(r"(?i)\b(?:s\.d\b\.?|std?\.? dev\b\.?)", "sd", text)
    if text.endswith(")") and "=" in text.partition(" (")[2]:
        text = re.sub(_BRACKETED_DEFINITION, r"\1 where \3", text)
    if "<" in text or ">" in text or "≤" in text or "≥" in text or "==" in text:
        text = re.sub(_LOOSE_INDICATOR, lambda match: f" indicator({match[1] or match[2] or match[3]})", text)
    return text
