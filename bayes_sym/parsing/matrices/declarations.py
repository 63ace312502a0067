"""Parse the assumptions that declare shapes, properties and distributions of vectors and matrices."""

import re
from collections.abc import Callable

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, node
from bayes_sym.core.matrices import NAMED_OPS, Property, declare_property
from bayes_sym.parsing.grammar.series import UNSTATED
from bayes_sym.runtime.errors import Unreadable

SQUARE = "square"  # the name of a PROPERTY that only type inference reads
_PROPERTY_PATTERNS = {
    r"positive[- ]?semi-?definite|non-?negative[- ]definite|psd": Property.POSITIVE_SEMIDEFINITE,
    r"positive[- ]definite|spd": Property.POSITIVE_DEFINITE,
    r"symmetric": Property.SYMMETRIC,
    r"invertible|non-?singular": Property.INVERTIBLE,
    r"orthogonal|orthonormal": Property.ORTHOGONAL,
    r"diagonal": Property.DIAGONAL,
    r"full column[- ]rank": Property.FULL_COLUMN_RANK,
    r"full row[- ]rank": Property.FULL_ROW_RANK,
}
_TIMES = r"\s*(?:x|×|\\times|by)\s*"
_SIZES = r"\((?P<sizes>[^()]*)\)"
_WORD = rf"(?:{'|'.join(_PROPERTY_PATTERNS)}|square|real|random|column|matri(?:x|ces)|vectors?)"
_DESCRIPTION = re.compile(
    rf"(?P<subject>.*?\S)\s+(?:(?:is|are|be|has|have|of)\s+)?(?:an?\s+)?(?:(?P<prefix>\w+{_TIMES}\w+)\s+)?"
    rf"(?P<words>(?:{_WORD}\s*(?:{_SIZES})?\s*)+)"
)
_MEMBERSHIP = re.compile(
    r"(?P<subject>.*?\S)\s*(?:\\in|∈|\sin\s)\s*(?:\\mathbb\s*\{?R\}?|ℝ|R)\s*\^\s*(?:[{(](?P<sizes>.*)[})]|(?P<size>\w+))"
)
_LOEWNER_ORDER = re.compile(r"(?P<subject>.*?\S)\s*(?P<sign>\\succeq|\\succ|≻|⪰)\s*0")
_NORMAL = re.compile(r"(?P<subject>[^~|]*?)\s*(?:~|∼|\\sim)\s*(?P<family>(?:N|Normal|MVN|\\mathcal\s*\{?N\}?)\s*\W.*)")


def parse_matrix_declaration(
    clause: str, subjects: list[str], previous: list[Expr], parse: Callable[[str], Expr]
) -> list[Expr] | None:
    """Return the assumptions that `clause` makes on its subject and on `subjects`, or None if it is no declaration.

    A clause without a subject, such as the last of "A symmetric and invertible", continues the `previous` assumptions.
    """
    if previous and not subjects and (match := _DESCRIPTION.fullmatch(f"_ {clause}")) and match["subject"] == "_":
        return _describe_subject(previous[-1].args[0], match, parse) or None
    if match := _DESCRIPTION.fullmatch(clause):
        groups = [_describe_subject(parse(subject), match, parse) for subject in (*subjects, match["subject"])]
        return [assumption for group in groups for assumption in group] or None
    if match := _MEMBERSHIP.fullmatch(clause):
        sizes = [parse(size) for size in re.split(_TIMES, match["sizes"] or match["size"], maxsplit=1)]
        return [_declare_shape(parse(subject), [*sizes, ONE][:2], clause) for subject in (*subjects, match["subject"])]
    if match := _LOEWNER_ORDER.fullmatch(clause):
        name = Property.POSITIVE_DEFINITE if match["sign"] in r"\succ≻" else Property.POSITIVE_SEMIDEFINITE
        return [declare_property(parse(subject), name) for subject in (*subjects, match["subject"])]
    if match := _NORMAL.fullmatch(clause):
        distribution = parse(match["family"])
        return [node(ops.DISTRIBUTED_AS, parse(subject), distribution) for subject in (*subjects, match["subject"])]
    return None


def _describe_subject(subject: Expr, match: re.Match[str], parse: Callable[[str], Expr]) -> list[Expr]:
    """Return the assumptions of a description, or none if it has no word that concerns matrices."""
    words = match["words"]
    assumptions = [
        declare_property(subject, name) for word, name in _PROPERTY_PATTERNS.items() if re.search(word, words)
    ]
    if SQUARE in words:
        assumptions.append(Expr(ops.PROPERTY, (subject,), SQUARE))
    if "vector" in words or "matri" in words or match["prefix"]:
        texts = re.split(rf",|(?<=\s){_TIMES}|×", match["sizes"]) if match["sizes"] else []
        sizes = list(map(parse, re.split(_TIMES, match["prefix"]) if match["prefix"] else texts))
        sizes = [*(sizes or [UNSTATED]), ONE] if "vector" in words else sizes or [UNSTATED, UNSTATED]
        assumptions.insert(0, _declare_shape(subject, sizes, match.string))
    return [*assumptions, node(ops.RANDOM, subject)] if assumptions and "random" in words else assumptions


def _declare_shape(subject: Expr, sizes: list[Expr], clause: str) -> Expr:
    if subject.op not in (*NAMED_OPS, ops.CONSTANT):
        raise Unreadable("a shape is declared for a name", clause)
    if len(sizes) != 2:
        raise Unreadable("a matrix takes two sizes and a vector one, as in matrix(n, m) and vector(n)", clause)
    if any(size.op is ops.NEG or (size.op is ops.NUMBER and (size.q != 1 or not size.p)) for size in sizes):
        raise Unreadable("a size is a positive integer", clause)
    return node(ops.SHAPE, subject, *sizes)
