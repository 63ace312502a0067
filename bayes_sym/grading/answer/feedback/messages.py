"""Compose the feedback for a refuted answer."""

from __future__ import annotations

from contextlib import suppress

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.grading.answer.feedback.diagnosis import HINTS, diagnose_answer
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import Comparison, Pair
from bayes_sym.grading.answer.refutation import Refutation, format_names
from bayes_sym.grading.answer.results import Check
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.runtime.timeouts import TimeLimitError
from bayes_sym.verification import Verdict, Witness
from bayes_sym.verification.rounding import parse_decimal_literal

_CONFUSED_STATISTICS = {"mean for mode": "mode", "mode for mean": "mean"}  # what each says is asked for
_MIN_DISPLAYED_DIGITS, _MAX_DISPLAYED_DIGITS = 4, 40


def explain_refutation(key: Key, refutation: Refutation) -> Check:
    """Return the mark `incorrect`, with the diagnosis and the counterexample as feedback."""
    failure, diagnosis = refutation.failure, None
    with suppress(TimeLimitError):  # the mark does not depend on the diagnosis
        diagnosis = diagnose_answer(refutation.pair, failure, _has_named_parameters(refutation))
    if diagnosis and diagnosis.name in _CONFUSED_STATISTICS and not _may_ask_for(refutation, diagnosis.name):
        diagnosis = None
    name = diagnosis.name if diagnosis else ""
    sentences = []
    if refutation.foreign_names:
        sentences.append(f"The problem has no {format_names(refutation.foreign_names, 'or')}.")
    if diagnosis:
        sentences.append(HINTS[name] if key.hints_only else diagnosis.sentence)
    if name != "too few digits":
        evidence = _describe_evidence(failure, key.hints_only).rstrip(".")
        sentences.append(f"{evidence[:1].upper()}{evidence[1:]}.")
    if holds_if := failure.decision.holds_if:
        sentences.append(f"It would be right if {', '.join(assumptions_to_text(holds_if))}.")
    witness = None if key.hints_only else failure.decision.witness
    return Check("incorrect", Verdict.REFUTED, " ".join(sentences), witness=witness, diagnosis=name)


def _may_ask_for(refutation: Refutation, diagnosis_name: str) -> bool:
    """Return whether the key may be the statistic that the diagnosis takes it for. A bare 9/22 shows neither."""
    statistics = {label.statistic for label in refutation.problem.reference.labels} - {""}
    if statistics:
        return _CONFUSED_STATISTICS[diagnosis_name] in statistics
    return any(part.op is not ops.NUMBER for part in refutation.failure.pair.reference.args)


def _has_named_parameters(refutation: Refutation) -> bool:
    """Return whether the answer is a distribution that says which parametrization it uses."""
    problem = refutation.problem
    tree = problem.get_answer_trees(problem.parsed.interpretations[0])[-1]
    tree = tree.args[1] if tree.op is ops.DISTRIBUTED_AS else tree
    return tree.op is ops.DISTRIBUTION and tree.args[-1].op is ops.EQ


def _describe_evidence(failure: Comparison, hints_only: bool) -> str:
    witness = failure.decision.witness
    if witness is None:  # a wrong shape or family, whose reason does not quote the reference
        return failure.decision.reason
    location = f"at {witness.where} " if witness.where else ""
    subject = f"{failure.part_name} of yours" if failure.part_name else "yours"
    if witness.kind == "undefined":
        return f"{location}{subject} is undefined" + ("" if hints_only else f"; it should be {witness.left}")
    if failure.pair.relation != ops.EQ:
        quantity = "ratio to" if failure.pair.relation == ops.PROPTO else "difference from"
        return f"its {quantity} the answer is not constant" + ("" if hints_only else f". {witness.sentence}")
    if witness.kind != "values":
        return f"{subject} has no value" if hints_only else witness.sentence
    if hints_only:
        return f"{location}{subject} is {witness.right}, which is not right" if location else f"{subject} is not right"
    actual, expected = _format_values(failure.pair, witness)
    return f"{location}{subject} is {actual}; it should be {expected}"


def _format_values(pair: Pair, witness: Witness) -> tuple[str, str]:
    """Return the actual and the expected value, both as decimals if the answer is one."""
    difference = witness.sentence.rstrip(".").partition("; they differ by ")[2]
    decimal = parse_decimal_literal(pair.answer)
    if not witness.where and not difference and (decimal or "." in witness.right and "/" in witness.left):
        with suppress(numeric.EvaluationError):
            digits = decimal.digits + 1 if decimal else len(witness.right)
            digits = max(_MIN_DISPLAYED_DIGITS, min(digits, _MAX_DISPLAYED_DIGITS))
            expected = numeric.format_decimal(numeric.approximate(pair.reference, digits=digits + 3), digits)
            return to_text(pair.answer) if decimal else witness.right, expected
    return witness.right, f"{witness.left} (they differ by {difference})" if difference else witness.left
