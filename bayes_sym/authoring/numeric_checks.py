"""Check the conclusions of a derivation numerically, independently of the kernel."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from math import floor, log10, sqrt
from typing import Any

from bayes_sym import numeric
from bayes_sym.authoring.instances import Instance
from bayes_sym.authoring.matrix_checks import check_at_matrices, check_at_sampled_matrices
from bayes_sym.authoring.notation import Assumptions
from bayes_sym.authoring.proof_state import DerivationFailure, ProofState, expand_approximation
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.probability.declarations import remove_quantifier
from bayes_sym.core.probability.operators import is_probability_operator
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_nodes
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Verdict, decide
from bayes_sym.verification.theories.named import has_named_distribution
from bayes_sym.verification.writeup import NumericCheck

DIGITS = 30
SAMPLE_SIZE = 200_000
MAX_STANDARD_ERRORS = 5
SEED = 1763
_SAMPLED_POINT_COUNT = 3
_DECLARATION_OPS = (ops.RANDOM, ops.VARIABLE, ops.FUNCTION, ops.DECLARED, ops.INDEPENDENT)
_EVENT_OPS = (ops.DECLARED, ops.INDEPENDENT)
_RELATION_SIGNS = {ops.LE: "≤", ops.GE: "≥", ops.NE: "≠"}


def find_violated_assumption(instance: Instance, assumptions: Assumptions, definitions: list[Expr]) -> Expr | None:
    """Return the first of `assumptions` that is false at `instance`, or None."""
    for assumption in assumptions:
        body = assumption.args[0] if assumption.op is ops.FORALL else assumption
        if body.op in _DECLARATION_OPS or (assumption in definitions and body.args[0].name not in instance.values):
            continue
        if instance.evaluate_relation(instance.instantiate_expression(assumption, definitions)) is False:
            return assumption
    return None


def check_at_instance(state: ProofState, instance: Instance, note: str, start: int) -> set[int]:
    """Check each conclusion from index `start` on to which `instance` applies, and return their indices."""
    checked_indices = set()
    for index, (claim, assumptions) in enumerate(state.claims[start:], start):
        if has_matrices(claim, *assumptions):
            where = note or instance.describe_all_values()
            state.checks.append(check_at_matrices(claim, assumptions, instance.point, where, DIGITS))
            checked_indices.add(index)
            continue
        concrete = instance.instantiate_expression(claim, state.definitions)
        if instance.has_values_for(concrete) and not find_violated_assumption(instance, assumptions, state.definitions):
            where = note or instance.describe_values(claim, concrete, *(state.definitions if claim != concrete else ()))
            _check_at_point(state, concrete, instance.point, _instantiate_all(state, instance, assumptions), where)
            checked_indices.add(index)
            if goal := state.goals_by_claim_index.get(index):
                goal.points.append(instance)
    if not checked_indices:
        violated = find_violated_assumption(instance, state.assumptions, state.definitions)
        cause = f"breaks the assumption {to_text(violated)}" if violated else "lacks a value or a condition"
        raise InputError(f"the check at {instance.values} fits no conclusion: it {cause}")
    return checked_indices


def check_at_sampled_points(state: ProofState, claim: Expr, assumptions: Assumptions) -> list[numeric.Point]:
    """Check `claim` at the first few sample points that satisfy `assumptions`, and return them."""
    if has_matrices(claim, *assumptions):
        state.checks += check_at_sampled_matrices(claim, assumptions, DIGITS)
        return []
    if has_named_distribution(assumptions) and not state.definitions:
        _check_by_decision(state, claim, assumptions, "sums and integrals of the densities", "sampled parameters")
        return []
    if any(is_probability_operator(part, Context(assumptions)) for part in get_nodes(claim)) and not state.definitions:
        _check_by_decision(state, claim, assumptions, "finite joint tables", "sampled tables that meet the assumptions")
        return []
    empty_instance = Instance({}, assumptions, state.read)
    claim = empty_instance.instantiate_expression(claim, state.definitions)
    assumptions = _instantiate_all(state, empty_instance, assumptions)
    if empty_instance.has_values_for(claim):
        _check_at_point(state, claim, {}, assumptions, "")
        return []
    points = list(islice(numeric.sample_points([claim], assumptions), _SAMPLED_POINT_COUNT))
    if not points:
        raise DerivationFailure(f"no point was found that meets the assumptions of ${to_text(claim)}$")
    for point in points:
        _check_at_point(state, claim, point, assumptions, numeric.format_point(point, [claim]))
    return points


def _check_by_decision(state: ProofState, claim: Expr, assumptions: Assumptions, method: str, where: str) -> None:
    """Check `claim` as `prove` does: sampled values would not obey the laws of probability or a named distribution."""
    names = {part.name for part in get_nodes(claim) if part.op in (ops.SYMBOL, ops.INDEX, ops.APPLY)}
    relevant = tuple(each for each in assumptions if any(part.name in names for part in get_nodes(each)))
    decision = decide(expand_approximation(claim), relevant)  # an unrelated assumption only makes tables rarer
    if not decision.is_confirmed:
        decision = decide(expand_approximation(claim), assumptions)
    if not decision.is_confirmed:
        raise DerivationFailure(f"${to_text(claim)}$ could not be checked: {decision.reason}")
    check = NumericCheck(method, where, "no counterexample", 0)
    if check not in state.checks:
        state.checks.append(check)


def check_counterexample(state: ProofState, claim: Expr, instance: Instance) -> None:
    """Confirm that `claim` fails at `instance`: by exact or ball arithmetic, or else by `decide`."""
    concrete = instance.instantiate_expression(claim, state.definitions)
    assumptions = _instantiate_all(state, instance, state.assumptions)
    if not instance.has_values_for(concrete):
        raise InputError("the witness lacks a value")
    try:
        comparison = numeric.compare(concrete, instance.point, assumptions, digits=DIGITS)
        check = NumericCheck(comparison.method, "the witness", _format_sides(comparison, "against"), DIGITS)
        is_certified = comparison.certified and comparison.holds is False
    except numeric.EvaluationError as error:
        check, is_certified = NumericCheck("numeric search", "the witness", error.reason, 0), False
    if not is_certified:
        scalars = {name: value for name, value in instance.point.items() if isinstance(value, Expr)}
        ranges = [substitute(each, scalars) for each in assumptions if not instance.has_values_for(each)]
        if decide(substitute(concrete, scalars), ranges).verdict != Verdict.REFUTED:
            raise DerivationFailure(f"${to_text(claim)}$ was not shown to fail at the witness")
    state.checks.append(check)


def check_by_simulation(
    state: ProofState, draw: Callable[[Any, int], Any], expected: Expr, instance: Instance, note: str
) -> None:
    """Check that the mean of a seeded sample from `draw` is within `MAX_STANDARD_ERRORS` of `expected`."""
    import numpy

    sample = numpy.asarray(draw(numpy.random.default_rng(SEED), SAMPLE_SIZE), dtype=float)
    concrete = instance.instantiate_expression(expected, state.definitions)
    exact = float(numeric.approximate(concrete, instance.point, digits=15))
    mean, tolerance = float(sample.mean()), MAX_STANDARD_ERRORS * float(sample.std()) / sqrt(sample.size)
    if not abs(mean - exact) <= tolerance + 1e-12 * abs(exact):
        raise DerivationFailure(f"simulation gives {mean:.5g} for ${to_text(expected)}$, not {exact:.5g}")
    digits = floor(log10((abs(exact) or 1) / max(tolerance, 1e-12)))
    state.checks.append(NumericCheck(f"simulation of {sample.size:,} samples", note, f"{exact:.4g}", max(digits, 1)))


def _instantiate_all(state: ProofState, instance: Instance, assumptions: Assumptions) -> Assumptions:
    """Return `assumptions` without the definitions, each instantiated at `instance`."""
    definitions = state.definitions
    kept = (each for each in assumptions if each not in definitions and remove_quantifier(each).op not in _EVENT_OPS)
    return tuple(instance.instantiate_expression(each, definitions) for each in kept)


def _check_at_point(state: ProofState, claim: Expr, point: numeric.Point, assumptions: Assumptions, where: str) -> None:
    """Append a `NumericCheck` for `claim` at `point`, or raise `DerivationFailure` if it does not hold there."""
    expanded = expand_approximation(claim)
    for relation in expanded.args if expanded.op is ops.AND else (expanded,):
        try:
            comparison = numeric.compare(relation, point, assumptions, digits=DIGITS)
        except numeric.EvaluationError as error:
            raise DerivationFailure(f"${to_text(relation)}$ could not be checked at {where}: {error.reason}") from None
        value = _format_value(comparison.left)
        if not comparison.holds:
            values = f"{value} against {_format_value(comparison.right)}"
            raise DerivationFailure(f"the numbers do not confirm ${to_text(relation)}$ at {where}: {values}")
        if claim.op not in (ops.EQ, ops.APPROX, ops.PROPTO):
            value = _format_sides(comparison, _RELATION_SIGNS.get(relation.op, relation.op))
        check = NumericCheck(comparison.method, where or "as stated", value, min(comparison.digits, DIGITS) or DIGITS)
        if check not in state.checks:
            state.checks.append(check)


def _format_sides(comparison: numeric.Comparison, separator: str) -> str:
    """Join both sides of `comparison` by `separator`, with enough digits to show a difference if there is one."""
    left, right = comparison.left, comparison.right
    digits = next(
        (
            count
            for count in range(6, DIGITS)
            if numeric.format_decimal(left, count) != numeric.format_decimal(right, count)
        ),
        6,
    )
    return f"{numeric.format_value(left, digits)} {separator} {numeric.format_value(right, digits)}"


def _format_value(value: numeric.Value) -> str:
    """Return `value` as a short exact fraction, or else to 12 digits."""
    if isinstance(value, tuple):
        return "(" + ", ".join(map(numeric.format_value, value)) + ")"
    text = numeric.format_value(value)
    return text if "." not in text else numeric.format_decimal(value, 12)
