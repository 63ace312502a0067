"""The mark and the feedback for a refuted answer that has vectors or matrices."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.matrices import ShapeError, get_declarations, get_keys
from bayes_sym.core.traversal import get_nodes
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import Comparison, Pair
from bayes_sym.grading.answer.refutation import Refutation, format_names
from bayes_sym.grading.answer.results import Check, request_review
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.printing.matrices import format_shape
from bayes_sym.runtime.timeouts import SizeLimitError, TimeLimitError
from bayes_sym.verification import Verdict
from bayes_sym.verification.rounding import parse_decimal_literal
from bayes_sym.verification.theories.matrices.edits import Edit, EditKind, iterate_edits, replace_elementwise
from bayes_sym.verification.theories.matrices.theory import passes_spot_check
from bayes_sym.verification.theories.matrices.witnesses import describe_shape_error

_MAX_EDITS = 300
_MIN_ROUNDED_DIGITS = 3
_HINTS = {  # none of them quotes the reference
    EditKind.ELEMENTWISE: "An operation of yours acts on each entry. In R and numpy, *, / and powers are elementwise; "
    "the matrix product is %*% or @, and the inverse is solve or inv.",
    EditKind.TRANSPOSE: "A transpose is missing or misplaced.",
    EditKind.INVERSE: "An inverse is missing or misplaced.",
    EditKind.ORDER: "Check the order of the factors: matrices do not commute.",
    EditKind.SIGN: "A sign is wrong.",
    EditKind.TERM: "A term is missing or extra.",
}


def mark_refuted_matrices(key: Key, refutation: Refutation) -> Check:
    """Return `incorrect` with a diagnosis and a counterexample, unless the answer may be right as it was meant."""
    if reason := _find_review_reason(refutation):
        return request_review(reason)
    failure, sentences, name = refutation.failure, [], ""
    with suppress(TimeLimitError, SizeLimitError):  # the mark does not depend on the diagnosis
        if diagnosis := next(
            _iterate_diagnoses(refutation.pair if refutation.pair.reference.op is ops.BLOCKS else failure.pair), None
        ):
            name = diagnosis[0].value
            sentences += [_HINTS[diagnosis[0]], "" if key.hints_only else diagnosis[1]]
    witness = failure.decision.witness
    sentences.append(_describe_evidence(failure, key.hints_only))
    if failure.decision.holds_if:
        sentences.append(f"It would be right with {', '.join(assumptions_to_text(failure.decision.holds_if))}.")
    name = name or ("shape" if witness and witness.kind == "shape" else "")
    feedback = " ".join(filter(None, sentences))
    return Check("incorrect", Verdict.REFUTED, feedback, witness=None if key.hints_only else witness, diagnosis=name)


def _find_review_reason(refutation: Refutation) -> str:
    """Return the feedback for an answer that a gap in the key, or a rounding, may have made wrong."""
    pair, parsed = refutation.pair, refutation.problem.parsed
    inferred_keys = get_keys(*(item.args[0] for item in parsed.inferred if item.op is ops.SHAPE))
    stated = [item for item in pair.assumptions if item not in parsed.inferred]
    sizes = [size for item in pair.assumptions if item.op is ops.SHAPE for size in item.args[1:]]
    bound = [part.args[1] for part in get_nodes(pair.answer) if part.op in (ops.SUM, ops.PRODUCT, ops.INTEGRAL)]
    if keys := get_keys(pair.answer) - get_keys(pair.reference, *stated, *sizes, *bound):
        names = sorted({key.rstrip("[]()") for key in keys})
        return f"It could not be marked: the problem has no {format_names(names, 'or')}."
    conditions = refutation.failure.decision.holds_if
    if conditions and all(item.op is ops.GT or get_keys(item) <= inferred_keys for item in conditions):
        return f"It is right with {', '.join(assumptions_to_text(conditions))}, which the key does not state."
    decimals = [
        parse_decimal_literal(part)
        for part in get_nodes(node(ops.TUPLE, pair.reference, pair.answer))
        if part.op is ops.NUMBER
    ]
    if any(decimal and decimal.digits >= _MIN_ROUNDED_DIGITS for decimal in decimals):
        claim = node(ops.EQ, refutation.failure.pair.reference, refutation.failure.pair.answer)
        if passes_spot_check(claim, Context(pair.assumptions), relative_tolerance=0.02):
            return "It is right if the decimals in it, or in the key, are rounded."
    return ""


def _iterate_diagnoses(pair: Pair) -> Iterator[tuple[EditKind, str]]:
    """Yield each kind of mistake that explains the answer, with a sentence that locates it."""
    context = Context(pair.assumptions)
    declarations = get_declarations(tuple(context))

    def is_match(reference: Expr, answer: Expr) -> bool:
        return passes_spot_check(node(pair.relation, reference, answer), context)

    if (replaced := replace_elementwise(pair.answer)) != pair.answer and replace_elementwise(
        pair.reference
    ) == pair.reference:
        yield (
            EditKind.ELEMENTWISE,
            f"With matrix operations it would be right: {to_text(replaced)}."
            if is_match(pair.reference, replaced)
            else "",
        )
    answer_edits = [
        *islice(iterate_edits(pair.answer, declarations), _MAX_EDITS),
        Edit(EditKind.SIGN, pair.answer, -pair.answer, -pair.answer),
    ]
    reference_edits = list(islice(iterate_edits(pair.reference, declarations), _MAX_EDITS))
    for kind in EditKind:
        for edit in sorted(answer_edits, key=lambda edit: len(get_nodes(edit.old))):
            if edit.kind is kind and is_match(pair.reference, edit.result):
                yield kind, f"Where you have {to_text(edit.old)}, it should be {to_text(edit.new)}."
        for edit in reference_edits:
            if edit.kind is kind and is_match(edit.result, pair.answer):
                yield kind, f"Yours amounts to {to_text(edit.new)} in place of {to_text(edit.old)}."


def _describe_evidence(failure: Comparison, hints_only: bool) -> str:
    witness, pair = failure.decision.witness, failure.pair
    subject = f"{failure.part_name} of yours" if failure.part_name else "yours"
    if witness is None:
        return f"{failure.decision.reason[:1].upper()}{failure.decision.reason[1:].rstrip('.')}."
    if witness.kind == "shape":
        declarations = get_declarations(tuple(pair.assumptions))
        try:
            actual, expected = (format_shape(declarations.get_shape(side)) for side in (pair.answer, pair.reference))
        except ShapeError as error:
            return f"The shapes do not fit: {describe_shape_error(error)}."
        return f"The shape is wrong: {subject} is {actual}, and it should be {expected}."
    if pair.relation != ops.EQ:
        quantity = "ratio to" if pair.relation == ops.PROPTO else "difference from"
        return f"Its {quantity} the answer is not constant." + ("" if hints_only else f" {witness.sentence}")
    clause = f"{subject} is {witness.right}" + (
        ", which is not right" if hints_only else f"; it should be {witness.left}"
    )
    return f"At {witness.where}, {clause}." if witness.where else f"{clause[0].upper()}{clause[1:]}."
