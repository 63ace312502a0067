"""Review an answer that is right under an assumption or a setting that the key omits."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.names import GREEK
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.grading.answer.kinds.base import RELATION_OPS, Pair
from bayes_sym.grading.answer.kinds.registry import compare_pair
from bayes_sym.grading.answer.refutation import (
    Refutation,
    collect_names,
    format_names,
)
from bayes_sym.grading.answer.results import Check, request_review
from bayes_sym.grading.answer.syntax.labels import try_parse
from bayes_sym.numeric.evaluation.symbols import get_scalar_names
from bayes_sym.printing import assumptions_to_text
from bayes_sym.runtime.errors import InputError


def _review_order_statistics(refutation: Refutation) -> Check | None:
    """Review an answer that may be right through the order of the sample, which the comparison does not know."""
    pair = refutation.pair
    names = get_scalar_names(pair.reference) | get_scalar_names(pair.answer)
    letters = {name.partition("_")[0] for name in names if name.endswith(")}")}
    for part in get_nodes(pair.reference) + get_nodes(pair.answer) if letters else ():
        if part.op is ops.CALL and part.name in ("indicator", "abs", "min", "max"):
            operands = get_nodes(part)
            ranked = {operand for operand in operands if operand.name.endswith(")}")}
            has_elements = any(operand.op is ops.INDEX and operand.name in letters for operand in operands)
            if has_elements or (len(ranked) > 1 and not _is_refuted_in_order(pair, names)):
                return request_review("It could not be marked: it depends on the order of the observations.")
    return None


def _is_refuted_in_order(pair: Pair, names: Iterable[str]) -> bool:
    """Return whether `pair`, whose only order statistics are x_(1) and x_(n), is refuted where x_(1) < x_(n)."""
    ranked = sorted(name for name in names if name.endswith(")}"))
    if len(ranked) != 2 or ranked[0].replace("(1)", "(n)") != ranked[1]:
        return False
    return compare_pair(pair._replace(assumptions=(*pair.assumptions, node(ops.LT, *map(symbol, ranked))))).is_refuted


def _review_equivalent_statistic(refutation: Refutation) -> Check | None:
    """Review a one-to-one function of a reference that is named T, as a sufficient statistic usually is."""
    is_statistic = any("T" in (label.variable, label.function) for label in refutation.problem.reference.labels)
    if is_statistic and not refutation.pair.up_to_bijection and refutation.is_confirmed_with(up_to_bijection=True):
        return request_review("It is right if any one-to-one function of the key's statistic is.")
    return None


def _review_likelihood(refutation: Refutation) -> Check | None:
    """Review an answer to `p(y | θ) ∝ ...` that is right as a function of the other one of y and θ."""
    pair, problem = refutation.pair, refutation.problem
    labels = [label for label in problem.reference.labels if label.is_conditional and label.variable not in GREEK]
    has_variable = problem.key.variable or any("function of" in assumption for assumption in problem.key.assume)
    density = try_parse(labels[0].text) if labels and pair.relation != ops.EQ and not has_variable else None
    if density is None:
        return None
    assumptions = tuple(item for item in pair.assumptions if item.op is not ops.VARIABLE)
    for name in sorted(get_free_symbols(density) & get_free_symbols(pair.reference)):
        if refutation.is_confirmed_with(assumptions=(*assumptions, node(ops.VARIABLE, symbol(name)))):
            return request_review(f"It is right as a function of {format_names([name])}; set `variable` in the key.")
    return None


def _review_unstated_sign(refutation: Refutation) -> Check | None:
    """Review an answer that is right wherever some symbols without assumptions are positive."""
    pair, conditions = refutation.pair, refutation.failure.decision.holds_if
    if not conditions or any(condition.op not in (ops.GT, ops.GE, ops.FORALL) for condition in conditions):
        return None
    if any(part.name in ("abs", "max") for part in get_nodes(pair.reference)):  # the key allows for negative values
        return None
    declarations = " ".join(text for text in refutation.problem.key.assume if text.endswith(" real"))
    real_names = set(re.findall(r"(?<!\w)\w+", declarations.replace("_i", "")))  # these may be negative
    if not collect_names(*conditions) <= _find_unconstrained_names(pair) - real_names:
        return None
    if refutation.failure.part_name and not refutation.is_confirmed_with(assumptions=(*pair.assumptions, *conditions)):
        return None
    return _report_unstated_assumptions(conditions)


def _review_negative_solutions(refutation: Refutation) -> Check | None:
    """Review a relation whose solutions may differ only at negative values of symbols without assumptions."""
    pair = refutation.pair
    if pair.reference.op not in RELATION_OPS or refutation.failure.decision.witness:
        return None
    if any(part.name == "abs" for part in get_nodes(pair.reference)):  # the key allows for negative values
        return None
    names = _find_unconstrained_names(pair) & get_free_symbols(pair.reference)
    conditions = tuple(node(ops.GT, symbol(name), 0) for name in sorted(names))
    with suppress(InputError):
        if conditions and not compare_pair(pair._replace(assumptions=(*pair.assumptions, *conditions))).is_refuted:
            return request_review(f"It may be right if {', '.join(assumptions_to_text(conditions))}.")
    return None


def _find_unconstrained_names(pair: Pair) -> set[str]:
    """Return the names in the reference whose range no assumption restricts."""
    declarations = (ops.INTEGER, ops.VARIABLE, ops.RANDOM)
    constraints = (assumption for assumption in pair.assumptions if assumption.op not in declarations)
    return collect_names(pair.reference) - collect_names(*constraints)


def _review_binomial_range(refutation: Refutation) -> Check | None:
    """Review factorials for C(n, k), which are undefined only where the key omits 0 <= k <= n."""
    pair, witness = refutation.pair, refutation.failure.decision.witness
    if witness is None or witness.kind != "undefined":
        return None
    binomials = [part for part in get_nodes(pair.reference) if part.op is ops.CALL and part.name == "binomial"]
    arguments = [part.args for part in binomials if get_free_symbols(part) <= get_free_symbols(pair.reference)]
    conditions = tuple(
        item for total, count in arguments for item in (node(ops.LE, 0, count), node(ops.LE, count, total))
    )
    if conditions and refutation.is_confirmed_with(assumptions=(*pair.assumptions, *conditions)):
        return _report_unstated_assumptions(conditions)
    return None


def _report_unstated_assumptions(conditions: tuple[Expr, ...]) -> Check:
    feedback = f"It is right if {', '.join(assumptions_to_text(conditions))}, which the key does not state."
    return request_review(feedback, "unstated assumption")


RULES = (
    _review_order_statistics,
    _review_equivalent_statistic,
    _review_likelihood,
    _review_unstated_sign,
    _review_negative_solutions,
    _review_binomial_range,
)
