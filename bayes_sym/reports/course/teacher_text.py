"""Format a teacher's questions, messages and comments, which have formulas between dollar signs."""

import re
from functools import lru_cache

from markupsafe import Markup

from bayes_sym.core.names import GREEK
from bayes_sym.reports.formats import FORMATS

# $$...$$, \[...\], \(...\), and $...$ by Pandoc's rule, under which "$5 or $6" is not a formula.
_FORMULA = re.compile(r"\$\$(.+?)\$\$|\\\[(.+?)\\\]|\\\((.+?)\\\)|\$(?=\S)([^$]+)(?<=\S)\$(?!\d)", re.DOTALL)
_BARE_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]+")


@lru_cache(maxsize=1024)
def format_teacher_text(text: str, suffix: str) -> Markup:
    """Return `text` in the format `suffix`, with its formulas typeset."""
    pieces, end = [], 0
    for match in _FORMULA.finditer(text):
        formula = " ".join(match[match.lastindex or 0].split())
        pieces += [text[end : match.start()], _format_formula(formula, suffix)]
        end = match.end()
    return FORMATS[suffix].join_values([*pieces, text[end:]])


def _format_formula(formula: str, suffix: str) -> Markup:
    """Typeset LaTeX as it was written, since a question may use notation that the parser lacks or would normalize."""
    if "\\" in formula and GREEK.keys().isdisjoint(_BARE_WORD.findall(formula)):
        try:
            return Markup(FORMATS[suffix].format_inline_latex(formula))
        except Exception:  # the exceptions of latex2mathml have no common base class
            return FORMATS[suffix].format_value(formula)
    return FORMATS[suffix].format_prose(f"${formula}$")
