"""Review an answer that is right under another reading of its text."""

from __future__ import annotations

import re
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import get_nodes
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS
from bayes_sym.grading.answer.kinds.registry import compare_pair
from bayes_sym.grading.answer.problem import JointProblem
from bayes_sym.grading.answer.refutation import (
    Refutation,
)
from bayes_sym.grading.answer.results import Check, ReviewRequired, request_review
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_VALUE_WITH_ANNOTATION = (  # "(b) 0.21", "49/235 (0.2085)" or "2.9 (sd 0.5)"
    r"\([a-h]\) +(.+)|(.+?)(?: \((?:[A-Za-z]{2,}[ :=]+)?([\d./]+%?)\)|, [\d.]+%?)"
)
_LOST_SUPERSCRIPT = "an exponent needs a ^"
_UNBRACKETED_EXPONENT = "an exponent of several symbols needs brackets"
_EXPONENT = r"([-−][\d.]* ?(?:[^\W\d]\w*|\\[a-z]+))(?= ?\(|$)"
# Each row has substrings of which the text must have one, a pattern, its replacement, and the rule that applies.
_AMBIGUITIES = (
    (
        ("*10", "* 10", "×10", "× 10", "·10", "x10", "x 10"),
        r"(?<=[*×·x]) ?10([-−]?\d\d?)$",
        r"10^(\1)",
        _LOST_SUPERSCRIPT,
    ),
    ((")-1", ")−1", ")2"), r"\)([-−]1|2)(?![\d.])", r")^(\1)", _LOST_SUPERSCRIPT),
    (("e-", "e−", "e^-", "e^−", "exp-", "exp−"), rf"\be(?:xp|\^)?{_EXPONENT}", r"exp(\1)", _UNBRACKETED_EXPONENT),
    (("^1/", "^-1/"), r"\^(-?1/\w+)", r"^(\1)", _UNBRACKETED_EXPONENT),
    (("/2", "/4"), r"/(\d+[^\W\d][\w²^]*)", r"/(\1)", "a/bc is read from left to right"),
    ((" %",), r"^(.*/.*) %$", r"\1", "a % divides the number before it by 100"),
    (
        ("dθ", "d\\theta", "dtheta", "dλ", "dσ"),
        r"(?:\\,| )d(?:\\?[^\W\d]+)$",
        "",
        "a differential is read as a product",
    ),
    (("!",), r"!+$", "", "a ! is read as a factorial"),
    (
        ("^{(",),
        r"(\w|\([^()]*\))\^\{\((\w)\)\}",
        r"(Gamma(\1 + \2)/Gamma(\1))",
        "a rising factorial is read as a power",
    ),
    (("lg",), r"\\?lg ?(\([^()]*\)|[\d.]+)", r"log(\1, 10)", "lg is read as the logarithm to base 2"),
    ((":",), r"^(\d+):([0-5]\d)$", r"\1 + \2/60", "a colon is read as a ratio"),
)


def _review_ambiguous_text(refutation: Refutation) -> Check | None:
    for hints, pattern, replacement, rule in _AMBIGUITIES:
        if any(map(refutation.text.__contains__, hints)):
            text, count = re.subn(pattern, replacement, refutation.text)
            if count and _is_confirmed_as(refutation, text):
                return _report_other_parse(text, rule)
    return None


def _review_digit_group(refutation: Refutation) -> Check | None:
    is_grouped = refutation.text[-4:-3] == "." and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", refutation.text)
    if is_grouped and _is_confirmed_as(refutation, refutation.text.replace(".", "")):
        return _report_other_parse(refutation.text.replace(".", ""), "a point is read as a decimal point")
    return None


def _review_logarithm_base(refutation: Refutation) -> Check | None:
    """Review `log x`, which is read as the natural logarithm, if the key's logarithms have another base."""
    if "log" not in refutation.text or "log" not in refutation.problem.key.reference:
        return None
    pair = refutation.pair
    bases = {part.args[1] for part in get_nodes(pair.reference) if part.name == "log" and len(part.args) == 2}

    def add_base(expr: Expr) -> Expr:
        operands = [*map(add_base, expr.args), *(bases if expr.name == "log" and len(expr.args) == 1 else ())]
        return expr.with_args(operands) if operands else expr

    if len(bases) == 1 and refutation.is_confirmed_with(answer=add_base(pair.answer)):
        return request_review(f"It is right if its log is to base {to_text(bases.pop())}, as the key's is.")
    return None


def _review_annotation(refutation: Refutation) -> Check | None:
    may_be_annotated = " " in refutation.text and refutation.pair.answer.op in (ops.MUL, ops.TUPLE)
    match = may_be_annotated and re.fullmatch(_VALUE_WITH_ANNOTATION, refutation.text)
    if match and refutation.pair.answer.op is ops.MUL and refutation.pair.reference.op in COMPOUND_OPS:
        return request_review("It could not be marked: the value in brackets may be a factor or a part of its own.")
    for text in filter(None, match.groups()) if match else ():
        if _is_confirmed_as(refutation, text):
            return _report_other_parse(f"{text} alone", "what stands beside it is read as part of it")
    return None


def _is_confirmed_as(refutation: Refutation, text: str) -> bool:
    """Return whether the answer is confirmed with `text` as its value."""
    response = refutation.response._replace(value=refutation.response.value._replace(text=text))
    with suppress(InputError, ReviewRequired):
        problem = JointProblem.from_response(refutation.problem.key, response)
        return compare_pair(next(problem.iterate_pairs(response))).is_confirmed
    return False


def _review_other_precedence(refutation: Refutation) -> Check | None:
    with suppress(InputError):
        for pair in refutation.problem.iterate_pairs(refutation.response, use_alternatives=True):
            if pair.answer != refutation.pair.answer and compare_pair(pair).is_confirmed:
                return _report_other_parse(to_text(pair.answer), pair.note)
    return None


def _report_other_parse(meaning: str, rule: str) -> Check:
    return request_review(f"It is right if you meant {meaning}, but {rule}.", "other reading")


RULES = (
    _review_digit_group,
    _review_annotation,
    _review_other_precedence,
    _review_ambiguous_text,
    _review_logarithm_base,
)
