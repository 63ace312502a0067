"""Remove markup that has no mathematical meaning, and split an answer into logical lines."""

from __future__ import annotations

import re

from bayes_sym.parsing.lexer import separate_conjuncts
from bayes_sym.runtime.errors import Unreadable

# Patterns are strings, compiled on first use: most answers are one bare formula and need none of them.
_LINE_BREAK = r"\\\\(?:\[\d+\w\w\])?|\r\n?|\$\$\s*\$\$|\\\]\s*\\\["
_DELIMITER = (
    r"[$`&]|\\[()\[\]]|\\(?:displaystyle|nonumber|notag)\b"
    r"|\\(?:begin|end)\{(?:align|aligned|equation|eqnarray|gather|gathered|split|multline|math|displaymath)\*?\}"
)
_EMPHASIS = r'^(?:\*\*|["“])(?!\w+"$)([^"]+?)(?:\*\*|["”])$'
_FRACTION_BAR = r"(?m)^([^\n=]+)\n([^\n=]{0,30}=)? *(?:---+|___+) *\n([^\n=]+)$"
_CONVERGENCE = r"\\xrightarrow\{d\}|\\to (?=N\()|\\mathrel\{\\dot\\sim\}|\\dot\\sim"
_DEGREE = r"(?:°|\^\{\\circ\}|\^\\circ)"
_DEGREES = rf"((?:sin|cos|tan)(?:\^\{{?2\}}?|²)?) ?(?:\(([\d.]+){_DEGREE}\)|([\d.]+){_DEGREE})"
_BOLD = r"(?<!\S)\*\*(?=\S)(.+?)\*\*(?=[\s.,:]|$)"
_JUSTIFICATION = r"(?m)(?:\s|\\q?quad)+(?:\[((?:by|using) [^][]+)\]|\\text\{ ?\(([a-z][A-Za-z' ]+)\)\})$"
_LIST_MARKER = r"^[ \t]*(?:\d[.)]|[*•]|-(?= [A-Za-z]{3,}[ :]| P\()) +"
_BRACKETED_RELATION = r"\(\s{0,3}((?:[=≈~]|\\approx)[^()\n]{1,40})\)"  # 31/52 (≈ 0.596)
_BRACKETED_APPROXIMATION = r"\((?:approx\w*\.?|about|roughly) (?=[\d.]+%?\))"
_VECTOR = r"\\begin\{[pb]matrix\}([^&\uf8f0]*?|[^\n\uf8f0]*?)\\end\{[pb]matrix\}"
_TABLE = (  # an environment whose rows and columns the parser reads
    r"(?s)(\\begin\{d?cases\*?\}.*?\\end\{d?cases\*?\}|\\left\\\{\s*\\begin\{array\}.*?\\end\{array\}\s*\\right\s*\."
    r"|\\begin\{[pbvBV]?matrix\}(?=(?:(?!\\end).)*&)(?=(?:(?!\\end).)*\\\\).*?\\end\{[pbvBV]?matrix\})"
)
_TABLE_MASKS = {"&": "\uf8f0", "\\\\": "\uf8f1"}
_BOX = r"(?P<prose>(?<![\w\\])[A-Za-z]{2,}[ :,]+)?\\(?:boxed|underline|fbox|displaylines)\s*\{"
_DISTRIBUTION = r"\s*(?:\\(?:math|text|operatorname)\w*\{)?(?:[A-Z𝒩ℬ]|Γ)[\w-]*\}?\s*(?:\\left)?[(\[]"
_TILDE_AS_SPACE = rf"(?!(?<!\S)~[\s\d])~(?!=|{_DISTRIBUTION})"
_ENDS_INCOMPLETE = r"(?:[-−+*/×·^=≈(\[{]|\\cdot|\\times)$"
_STARTS_INCOMPLETE = r"[+*/×·)\]}]|\\(?:cdot|times|right)(?![a-z])"


def remove_markup(text: str) -> str:
    """Return `text` without math delimiters, emphasis and boxes, and with one spelling for each line break."""
    has_environment = "\\begin" in text
    if has_environment:
        text = re.sub(_TABLE, _mask_table, text)
    if "\\\\" in text or "\r" in text or "$$" in text or "\\]" in text:
        text = re.sub(_LINE_BREAK, "\n", text)
    if text.lstrip().startswith(("*", '"', "“")):
        text = re.sub(_EMPHASIS, r"\1", text.strip())
    text = _remove_decorations(text)
    if "---" in text or "___" in text:
        text = re.sub(_FRACTION_BAR, r"\2(\1)/(\3)", text)
    if "matrix}" in text:
        text = re.sub(_VECTOR, lambda match: "(" + re.sub(r"[&\n]", ",", match[1].strip()) + ")", text)
    if "arrow{d}" in text or "\\to N" in text or "\\dot\\sim" in text:
        text = re.sub(_CONVERGENCE, r"\\sim ", text)
    text = re.sub(_DELIMITER, " ", separate_conjuncts(text))
    if "°" in text or "\\circ" in text:
        text = re.sub(_DEGREES, r"\1(\2\3 \\pi/180)", text)
        text = re.sub(rf"(?<=\d)(?:\\,)?{_DEGREE}(?:\\(?:text|mathrm)\{{([CF])\}})?", r"°\1", text)
    if "(or " in text:
        text = re.sub(r"\((or [\d./]+%?)\)", r"\1", text)
    if "(approx" in text or "(about" in text or "(roughly" in text:
        text = re.sub(_BRACKETED_APPROXIMATION, "(≈ ", text)
    if any(map("".join(text.split()).__contains__, ("(=", "(≈", "(~", "(\\approx"))):
        text = re.sub(_BRACKETED_RELATION, r" \1", text)
    if "~" in text:
        text = re.sub(_TILDE_AS_SPACE, " ", text.replace("=~", "≈"))
    while ("box" in text or "line" in text) and (box := re.search(_BOX, text)):
        text = _remove_box(text, box)
    for separator, mask in _TABLE_MASKS.items() if has_environment else ():
        text = text.replace(mask, separator)
    return text


def _remove_decorations(text: str) -> str:
    """Return `text` without bold marks, the markers of a list, and a sign that only points at the answer."""
    if text.count("**") == 2:
        text = re.sub(_BOLD, r"\1", text)
    if "\n" in text and all(re.match(_LIST_MARKER, line) for line in text.strip().split("\n") if line.strip()):
        text = re.sub(f"(?m){_LIST_MARKER}", "", text)
    if "[by " in text or "[using " in text or "\\text{(" in text or "\\text{ (" in text:
        text = re.sub(_JUSTIFICATION, r" (\1\2)", text)
    if text.startswith(("->", "→", "'")):
        text = re.sub(r"^(?:->|→|'(?!.*'))", "", text)  # a spreadsheet's apostrophe marks a text cell
    if text.endswith(("∎", "□", "■", ":)", ":-)", "nswer", "square")):
        text = re.sub(
            r"(?:\s|\\q?quad)+(?:[∎□■]|\\(?:black)?square|:-?\)|(?:<-+|< -|←) ?(?:final |my )?[Aa]nswer)$", "", text
        )
    return text


def _mask_table(table: re.Match[str]) -> str:
    """Return `table` on one line and in brackets, with its separators hidden from the other rewrites."""
    text = " ".join(table[0].split())
    for separator, mask in _TABLE_MASKS.items():
        text = text.replace(separator, mask)
    return f"({text})"


def _remove_box(text: str, box: re.Match[str]) -> str:
    """Replace the box that starts at `box` by its content, in brackets if it is an operand."""
    depth = 1
    for brace in re.finditer(r"\\.|[{}]", text[box.end() :]):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            break
    if depth:
        raise Unreadable("this box is never closed", text, box.end() - 1)
    content, suffix = text[box.end() :][: brace.start()], text[box.end() + brace.end() :]
    prefix = text[: box.start()] + (box["prose"] + "\n" if box["prose"] else "")
    is_operand = re.search(r"[-−*/×·^]\s*$", prefix) or re.match(r"\s*[*/×·^(]", suffix)
    return f"{prefix}({content}){suffix}" if is_operand else f"{prefix} {content} {suffix}"


def split_logical_lines(text: str) -> list[tuple[int, str]]:
    """Return each non-empty line with its number, from 1. A formula that is broken at an operator is one line."""
    lines: list[tuple[int, str]] = []
    for line_number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if not line:
            continue
        if lines and (re.search(_ENDS_INCOMPLETE, lines[-1][1][-8:]) or re.match(_STARTS_INCOMPLETE, line)):
            line = f"{lines.pop()[1]} {line}"
        lines.append((line_number, line))
    return lines
