"""Rewrite names that are typed loosely, where the key leaves them one meaning."""

from __future__ import annotations

import re

from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.names import GREEK, split_name
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.parsing.order_statistics import rewrite_extrema

_ABBREVIATIONS = {"lambda": "lam|lmbda|lambd", "sigma": "sig"}


def respell_names(text: str, vocabulary: Vocabulary) -> str:
    """Return `text` with names such as `xi`, `sigma2` and `y.bar` spelled as the parser reads them."""
    text = re.sub(r"(?<=[^\W\d])\.(bar|hat|tilde|star|0)(?![\w.])", r"_\1", text)
    if "_{(" in " ".join((vocabulary.reference_text, *vocabulary.names)):  # X_(1) is an order statistic too, not X_1
        text = re.sub(r"(?<=[A-Za-z]_)(?:\(\((\w+)\)\)|\((\w+)\))", r"{(\1\2)}", text)
    for letter in vocabulary.sequences if any(word in text for word in ("-bar", " bar", "_mean", "avg")) else ():
        spellings = rf"(?<![A-Za-z\\]){letter}(?:[- ]bar|_mean|_avg)\b(?! ?[{{(])|avg\({letter}\)"
        text = re.sub(spellings, f"{letter}bar", text)
    if "^t" in text and "t" not in vocabulary.names and has_matrices(vocabulary.reference):
        text = re.sub(r"\^t(?![A-Za-z])", "^T", text)
    if ("_o" in text or "ₒ" in text) and any(name.endswith("_0") for name in vocabulary.names):
        text = re.sub(r"_o\b|ₒ", "_0", text)
    for letter in vocabulary.names.intersection("xy") - vocabulary.sequences:  # a variable, and its value
        if vocabulary.names.isdisjoint((letter.upper(), f"{letter}_i")) and not has_matrices(vocabulary.reference):
            text = _respell_variable(text, letter)
    for name, abbreviations in _ABBREVIATIONS.items():
        if name in vocabulary.names:
            text = re.sub(rf"(?<![A-Za-z\\])(?:{abbreviations})(?![A-Za-z]|\.? fig)", name, text)
    for name in sorted(vocabulary.names):
        if "_" in name and (joined := re.sub(r"[_{}]", "", name)) in text and not joined.islower():  # bW for b_W
            is_product = vocabulary.names.issuperset(joined) or not joined.isalnum()
            text = text if is_product else re.sub(rf"(?<![\w\\]){re.escape(joined)}(?!\w)", name, text)
        if name in GREEK or name == "s" or (split_name(name).base in GREEK and name.endswith("_0")):
            text = _respell_square(text, name, vocabulary)
        elif name.endswith(("_{(n)}", "_{(N)}", "_{(1)}")):
            text = _respell_order_statistic(text, name, vocabulary)
    if letters := "".join(sorted(name for name in vocabulary.sequences if len(name) == 1)):
        text = _respell_elements(text, letters, vocabulary)
    return text


def _respell_variable(text: str, letter: str) -> str:
    """Rewrite X as `letter`, x, in a formula in which x itself does not occur."""
    label, sign, value = text.rpartition("=")
    if letter.upper() not in value or re.search(
        rf"(?<![A-Za-z\\]){letter}(?![A-Za-z])|[A-Za-z]{{2}} |[EP][(\[]", value
    ):
        return text
    return label + sign + re.sub(rf"(?<![A-Za-z\\]){letter.upper()}(?![\w(])", letter, value)


def _respell_square(text: str, name: str, vocabulary: Vocabulary) -> str:
    """Rewrite `sigma2` and `sigma_sq` for the key's symbol `name`, unless the key numbers that letter."""
    base, subscript = name.partition("_")[::2]
    hints = ("sq", f"{base}2", f"{GREEK.get(base, base)}2", "02", "_2")  # spare compiling a pattern for each name
    if not any(map(text.replace("sqrt", "").__contains__, hints)):
        return text
    if not vocabulary.names.isdisjoint((f"{base}_1", f"{base}_2")) or base in vocabulary.sequences:
        return text
    letter = rf"(?:(?<![A-Za-z\\]){base}|{GREEK.get(base, base)})" if base != "s" else r"(?<![A-Za-z\\])s"
    square = r"(?:2|[_.]?sq(?:uared)?)"
    suffix = rf"(?:_?0{square}|{square}[_.]?0|_0_2)" if subscript else square
    return re.sub(rf"{letter}{suffix}(?![\w(]|\.\d)", f" ({name}^2)", text)


def _respell_order_statistic(text: str, name: str, vocabulary: Vocabulary) -> str:
    letter, rank = name[0], name[-3]
    word = "min" if rank == "1" else "max"
    if f"{letter}_{word}" in vocabulary.names or letter.swapcase() in vocabulary.names:
        return text
    text, rank = rewrite_extrema(text, "[A-Za-z]"), rank if rank == "1" else f"[n{rank}]"
    suffix = rf"_?\({rank}\)|_\{{\({rank}\)\}}|_?{word}\b|_\{{\\?{word}\}}"
    return re.sub(rf"(?<![A-Za-z\\])(?i:{letter})(?:{suffix})", name, text)


def _respell_elements(text: str, letters: str, vocabulary: Vocabulary) -> str:
    """Rewrite `xi` as `x_i`, and a sequence in the other letter case, as X̄ for x̄, in the key's."""
    taken_letters = {split_name(name).base for name in vocabulary.names} | vocabulary.sequences
    for letter in letters:
        if letter.swapcase() not in taken_letters and not re.search(
            rf"(?<![A-Za-z\\]){letter}(?:[_\u0304}}]|bar)", text
        ):
            other = letter.swapcase()
            as_data = rf"(?<![A-Za-z\\]){other}(?=\u0304|\u0305|_?bar|_\{{?[ij]|ᵢ|i\b)"
            as_argument = rf"(bar ?\{{?|overline\{{|(?:sum|mean)\(){other}(?![A-Za-z])"
            text = re.sub(as_argument, rf"\g<1>{letter}", re.sub(as_data, letter, text))
    indices = "ijnN" if re.search(r"\.\.\.|…|dots", text) else "ij"

    def add_subscripts(match: re.Match[str]) -> str:
        is_name = match[0] in vocabulary.names or match[0] in ("in", "min", "sin")
        return match[0] if is_name else " ".join(f"{pair[0]}_{pair[1]}" for pair in re.findall("..", match[0]))

    return re.sub(rf"(?<![A-Za-z\\_])(?:[{letters}][{indices}])+(?![A-Za-z_])", add_subscripts, text)
