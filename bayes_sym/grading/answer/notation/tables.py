"""Rewrite a matrix or a list of numbers that is laid out as a table: in rows, or one named part a line."""

from __future__ import annotations

import re

from bayes_sym.core import ops
from bayes_sym.core.names import GREEK
from bayes_sym.core.traversal import summarize_nodes
from bayes_sym.grading.answer.notation.units import parse_unit
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.grading.answer.syntax.labels import parse_words
from bayes_sym.grading.answer.syntax.lexicon import FUNCTION_WORDS, MODIFIERS, find_listed_word

_TABLE = (
    r"((?:[^=\n]{1,30}= ?)?(?:\(?\d+/\d+\)? ?\*? ?(?=\[))?)(?:(?:np\.)?(?:array|[Mm]atrix))?((?:[][(){}|\s,;]"
    r"|-?[\d.]+(?:/\d+|e[-+]\d+)?(?![-\d.]))+)"
)
_ARRAY = r"(?s)\\left[(\[]\s*\\begin\{array\}\{[clr]+\}(.*?)\\end\{array\}\s*\\right[)\]]"
_TABLE_INDEX = r"(?m)^>.*$|\[,\d+\]|\[\d+,\]"  # R's prompt, and its headings of columns and rows
_PART_NAME = r"[A-Za-z]\w*(?: [A-Z\d])?"
_LISTED_PART = (
    rf"(?:[-*•] (?=[A-Za-z])|\(?\d\) )?(?:(?P<name>{_PART_NAME}|\d+|\S+ ?= ?[\d.]+(?=:))"
    r"(?:: ?| = | is | [-=]> |\s\s+|\t|(?<=[a-z]{3}) ))?(?P<value>-?[\d./]*\d%?)"
    rf"(?(name)|(?: of (?:the|its) time)?(?: (?:for |in )?(?P<trailing_name>{_PART_NAME}))?)"
)
_PART_SEPARATOR = r",?\n+|[,;] (?:and )?| and |(?<=[%\d]) / (?=[\d.]+[%.])"


def rewrite_matrix(text: str, vocabulary: Vocabulary) -> str:
    """Rewrite a table of numbers, as numpy, R or MATLAB prints or reads it, as a list of rows."""
    table = re.fullmatch(_TABLE, re.sub(_TABLE_INDEX, "", text).strip())
    if table is None or ops.BLOCKS not in summarize_nodes(vocabulary.reference).operators:
        return table[0] if table and "[1,]" in text else re.sub(_ARRAY, r"\\begin{pmatrix}\1\\end{pmatrix}", text)
    rows = [re.findall(r"[^\s,]+", row) for row in re.split(r"[][(){}|;\n]", table[2]) if row.strip(" ,\t\r")]
    if len(rows) < 2 or {len(row) for row in rows} != {max(len(rows[0]), 2)}:
        return text
    return table[1] + "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]"


def rewrite_listed_parts(text: str, vocabulary: Vocabulary) -> str:
    """Return one number for each part of the key as a list. Each may have a bullet, and a name before or after it."""
    if vocabulary.reference.op not in (ops.TUPLE, ops.INTERVAL):
        return text
    text = text.replace("(Intercept)", "intercept") if "ntercept" in vocabulary.reference_text else text
    part_count, rows = (
        len(vocabulary.reference.args),
        [line.split() for line in text.strip().split("\n")],
    )
    if len(rows) == 2 and len(rows[1]) == part_count + 1 and rows[1][0] in ("0", "1"):  # the index of a data frame
        rows[1].pop(0)
    if [len(row) for row in rows] == [part_count] * 2 and all(re.fullmatch(r"[A-Za-z]\w*", name) for name in rows[0]):
        text = "\n".join(map(": ".join, zip(*rows, strict=True)))  # a named vector, as R prints it
    matches = [re.fullmatch(_LISTED_PART, part.strip()) for part in re.split(_PART_SEPARATOR, text.strip(" .\n"))]
    parts = [(match["name"] or match["trailing_name"] or "", match["value"]) for match in matches if match]
    names = [name for name, _ in parts if name]
    if not FUNCTION_WORDS.isdisjoint(name.lower() for name in names if len(name) > 1):  # "between 1 and 2"
        return text
    if len(parts) != part_count or len(matches) != part_count or len(set(names)) not in (0, part_count):
        return text
    is_unnamed_key = not vocabulary.part_labels and vocabulary.reference.op is ops.TUPLE
    if is_unnamed_key and names and all(map(_is_category, names)):
        return format_numbered_parts([value for _, value in parts])
    return ", ".join(f"{_format_name(name)} = {value}" if name else value for name, value in parts)


def format_numbered_parts(values: list[str]) -> str:
    """Return `values` with names that keep their order, so that another order is reviewed and not refuted."""
    return ", ".join(f"p_{{{index}}} = {value}" for index, value in enumerate(values, start=1))


def _is_category(name: str) -> bool:
    """Return whether `name` is a word of the problem, as "rain" is, which implies no order among the parts."""
    is_word = re.fullmatch("[A-Za-z]{3,}", name) is not None and not (name.lower() in GREEK or parse_unit(name))
    return is_word and not parse_words(name).statistic and not find_listed_word([name.lower()], MODIFIERS)


def _format_name(name: str) -> str:
    """Return "urn 2" as a symbol whose subscript orders it among the parts, and "θ = 0.5" as its probability."""
    identifier = re.fullmatch(r"(?:[A-Za-z]{3,} |(?=\d))([A-Z]|\d+)", name)
    return f"p_{identifier[1]}" if identifier else f"P({name})" if "=" in name else name
