"""Estimate the typeset width of a formula from its LaTeX, in ems, erring on the wide side."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_INNERMOST_MATRIX = re.compile(r"\\begin\{pmatrix\}((?:(?!\\begin\{pmatrix\}).)*?)\\end\{pmatrix\}")
_SCRIPT_SCALE = 0.74


def _assign_width(size: float, tokens: str) -> dict[str, float]:
    return dict.fromkeys(tokens.split(), size)


_SPACED_OPERATOR_WIDTHS = {
    **_assign_width(1.34, r"= < > \le \leq \ge \geq \ne \neq \approx \propto \sim \in \to"),
    **_assign_width(1.23, r"+ - \times \pm"),
    **_assign_width(0.84, r"\mid \cdot"),
}
_LARGE_OPERATOR_WIDTHS = _assign_width(1.62, r"\sum \prod") | _assign_width(1.1, r"\lim \max \min")
_TOKEN_WIDTHS = {
    **_assign_width(
        0.0, r"\! \hat \bar \tilde \widehat \overline \mathrm \mathbb \mathbf \mathcal \text \operatorname"
    ),
    **_assign_width(0.0, r"\limits \displaystyle \mathop \mathit \mathsf *"),
    **_assign_width(0.2, r"\, \:"),
    **_assign_width(0.44, r"\left \right"),
    **_assign_width(0.3, r"\; | ! ' . \lvert \rvert \Big \Bigl \Bigr"),
    **_assign_width(0.42, "( ) [ ] , ; i j l t"),
    **_assign_width(0.5, "0 1 2 3 4 5 6 7 8 9 /"),
    **_assign_width(1.0, r"m M W \quad \sqrt \int \infty"),
    **_assign_width(1.65, r"\log \exp \sin \cos \tan \arg"),
    **_assign_width(2.4, r"\qquad \sinh \cosh \tanh"),
    **_assign_width(2.9, r"\arcsin \arccos \arctan"),
}


def estimate_width(latex: str) -> float:
    while (narrowed := _INNERMOST_MATRIX.sub(_keep_widest_entries, latex)) != latex:
        latex = narrowed
    return _measure_row(iter(_TOKEN.findall(latex)), in_script=False)


def _keep_widest_entries(matrix: re.Match[str]) -> str:
    """Return one row as wide as `matrix`: the widest entry of each column."""
    rows = [row.split("&") for row in matrix[1].split(r"\\")]
    entries = [max(column, key=estimate_width) for column in zip(*rows, strict=False)]
    return r"\left(" + r" \quad ".join(entries) + r"\right)"


def _measure_row(tokens: Iterator[str], in_script: bool) -> float:
    """Return the width of `tokens` up to the closing brace. Stacked scripts and limits overlap horizontally."""
    total = script_overlap = 0.0
    for token in tokens:
        if token == "}":
            break
        if token in ("^", "_"):
            script = _SCRIPT_SCALE * _measure_atom(next(tokens, ""), tokens, in_script=True) + 0.05
            total += max(0.0, script - script_overlap)
            script_overlap = max(script_overlap, script)
        else:
            total += _measure_atom(token, tokens, in_script)
            script_overlap = 0.0 if in_script else _LARGE_OPERATOR_WIDTHS.get(token, 0.0)
    return total


def _measure_atom(token: str, tokens: Iterator[str], in_script: bool) -> float:
    if token == "{":
        return _measure_row(tokens, in_script)
    if token in (r"\frac", r"\dfrac", r"\tfrac", r"\binom"):
        parts = [_measure_atom(next(tokens, ""), tokens, in_script) for _ in range(2)]
        return max(parts) + (1.5 if token == r"\binom" else 0.25)
    if token in _SPACED_OPERATOR_WIDTHS:
        return 0.8 if in_script else _SPACED_OPERATOR_WIDTHS[token]
    return _LARGE_OPERATOR_WIDTHS.get(token) or _TOKEN_WIDTHS.get(
        token, 0.8 if token.lstrip("\\")[:1].isupper() else 0.57
    )
