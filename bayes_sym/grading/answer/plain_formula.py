"""Recognize the commonest answer, one formula in the key's own symbols, which needs no respelling or splitting."""

from __future__ import annotations

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.traversal import summarize_nodes
from bayes_sym.grading.answer.interpretation import Interpretation
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, STRUCTURED_OPS, is_unordered
from bayes_sym.grading.answer.reference import split_reference
from bayes_sym.grading.answer.response import Response
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.syntax.values import Value
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.runtime.errors import Unreadable

# A sign of a statement, a remark, code, a line break or Word's notation. An "=" may name a parameter or start a sum.
_OTHER_STRUCTURE = re.compile(r"[\n\r~<>≈∝#%&▒█■]|\$\$|\\[]\\]|(?<!\\)[;:]|^[^(]*=(?!.\})|\) ?=|\.(?!\d)|\d,\d\d\d")
# Among numbers alone, these may be a mixed number, a recurring decimal, a standard error, a decimal comma or R's [1].
_AMBIGUOUS_NUMERAL = re.compile(r"!$|\d(?: ?[(A-Za-z]| ?\\(?!right)|\{?,[\d}])|[])] ?[\d.]|[·\u0304\u0305]")


def interpret_plain_formula(key: Key, text: str) -> Interpretation | None:
    """Return the interpretation of `text` if it parses as a value with the reference's shape, in its symbols.

    A word, a unit or another spelling of a name would give it other symbols.
    """
    if key.is_choice or _OTHER_STRUCTURE.search(text):
        return None
    if split_reference(key.reference, key.assume).response.value.unit:
        return None
    try:
        interpretation = Interpretation(key, Response(Value(text.strip())))
    except (Unreadable, ReviewRequired):
        return None
    reference, answer = interpretation.pairs[0][:2]
    if (reference.op in STRUCTURED_OPS or answer.op in STRUCTURED_OPS) and not _has_same_shape(reference, answer, text):
        return None
    keys, expected_keys = analyze_symbols(answer).keys, analyze_symbols(reference).keys
    may_name_density = keys != expected_keys and not text.islower()  # as Exp(λ) does, without its argument
    if not keys <= expected_keys or may_name_density or not summarize_nodes(answer).names.isdisjoint(MOMENTS):
        return None
    return interpretation if keys or not _AMBIGUOUS_NUMERAL.search(text) else None


def _has_same_shape(reference: Expr, answer: Expr, text: str) -> bool:
    """Return whether both are lists of one length, or of one family. In lower case, a family may be code."""
    may_be_code = answer.op is ops.DISTRIBUTION and text.lstrip()[:1].islower()
    if answer.op not in COMPOUND_OPS or is_unordered(answer) or may_be_code:
        return False
    return (answer.op, answer.name, len(answer.args)) == (reference.op, reference.name, len(reference.args))
