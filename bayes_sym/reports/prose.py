"""Parse prose: plain text with formulas between dollar signs."""

import re
from functools import lru_cache

from bayes_sym import parsing, printing
from bayes_sym.core.expr import Expr
from bayes_sym.runtime.errors import InputError

# Pandoc's rule, under which "$5 or $6" is not a formula.
_FORMULA = re.compile(r"\$(?=\S)([^$]+)(?<=\S)\$(?!\d)")


@lru_cache(maxsize=4096)
def split_prose(text: str) -> tuple[str | Expr, ...]:
    """Split `text` into strings and parsed formulas. A formula that cannot be parsed remains a string."""
    pieces: list[str | Expr] = []
    for index, piece in enumerate(_FORMULA.split(text)):
        try:
            pieces.append(parsing.read(piece) if index % 2 else piece)
        except InputError:
            pieces.append(piece)
    return tuple(piece for piece in pieces if piece != "")


def to_plain_text(prose: str) -> str:
    """Return `prose` with its formulas as plain text, for a link, a bookmark or a terminal."""
    return "".join(piece if isinstance(piece, str) else printing.to_text(piece) for piece in split_prose(prose))


def format_sentence(prose: str, terminator: str = ".") -> str:
    """Capitalize `prose` and end it with `terminator`. A leading identifier such as n or mpmath keeps its case."""
    first_word = prose.partition(" ")[0].rstrip(",:.")
    if first_word == "a" or (
        first_word.replace("-", "").isalpha() and len(first_word) > 1 and first_word not in ("mpmath", "numpy")
    ):
        prose = prose[0].upper() + prose[1:]
    return prose if not prose or prose.endswith((".", ":", "?", "!")) else prose + terminator
