"""Escape plain text for Markdown and LaTeX."""

import re
import unicodedata

# GitHub's inline syntax, including autolinks (www.example.org, a@example.org) and :emoji: codes.
_MARKDOWN_INLINE = re.compile(r"[\\`*_\[\]<>|~&#]|(?<=www)\.|:(?=//|\w+:)|(?<=\w)@")
_MARKDOWN_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
_WHITESPACE = re.compile(r"[\s\x00-\x1f\x7f]+")


def escape_markdown(text: str) -> str:
    """Escape `text` for a paragraph, heading, list item or table cell. Line breaks become spaces."""
    text = _MARKDOWN_INLINE.sub(r"\\\g<0>", _WHITESPACE.sub(" ", text))
    # GitHub detects dollar-delimited maths after unescaping, but never across an HTML element.
    return _MARKDOWN_BLOCK.sub(r"\1\\", text).replace("$", "<span>$</span>")


def format_code_span(text: str) -> str:
    """Return a Markdown code span that displays `text` verbatim, on one line."""
    text = _WHITESPACE.sub(" ", text).strip()
    fence = _make_fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`" if text else ""


def format_code_block(text: str) -> str:
    """Return a Markdown fenced code block that displays `text` verbatim."""
    fence = _make_fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _make_fence(text: str, min_length: int) -> str:
    return "`" * max([min_length, *(len(run) + 1 for run in re.findall("`+", text))])


_LATEX_TEXT = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # after \item or \\ they would start an argument
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "…": r"\dots{}",
    '"': "''",
}
_LATEX_MATHS = {
    **dict(
        re.findall(r"(\S)(\S+)", r"≤\le ≥\ge ≠\ne ≈\approx ∝\propto ∞\infty ±\pm ×\times ·\cdot →\to §\mathsection")
    ),
    **dict(re.findall(r"(\S)(\S+)", r"∑\sum ∏\prod ∫\int ∂\partial ∈\in ∼\sim √\surd ℓ\ell ⟨\langle ⟩\rangle ¬\neg")),
    **{superscript: f"^{digit}" for digit, superscript in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{subscript: f"_{digit}" for digit, subscript in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "−": "-",
    "′": "'",
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
# The characters that pdflatex supports in its default fonts.
_LATIN = re.compile(r"[ -~¡£©°¿À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-ž]")


def escape_latex(text: str) -> str:
    """Escape `text` for pdflatex. An unsupported character is replaced by its code point."""
    return " ".join(map(_escape_latex_word, _WHITESPACE.split(unicodedata.normalize("NFC", text))))


def _escape_latex_word(word: str) -> str:
    """Escape `word`. If it is long, such as a URL, allow line breaks after punctuation and every 18 characters."""
    pieces = re.findall(r"[^\W_]{1,18}[\W_]?|.", word) if len(word) > 20 else [word]
    return r"\allowbreak{}".join("".join(map(_escape_latex_character, piece)) for piece in pieces)


def _escape_latex_character(character: str) -> str:
    if character in _LATEX_TEXT:
        return _LATEX_TEXT[character]
    if character in _LATEX_MATHS:
        return rf"\ensuremath{{{_LATEX_MATHS[character]}}}"
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return rf"\ensuremath{{\{name.title() if character.isupper() else name}}}"
    return character if _LATIN.match(character) else f"{{[}}U+{ord(character):04X}{{]}}"
