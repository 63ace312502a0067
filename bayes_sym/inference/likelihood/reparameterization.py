"""Reparameterize a kernel with abbreviations for its coefficients, which shortens proofs and reports."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.intervals import Interval
from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, get_rational_value, node, symbol
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.results.cross_check import Formula
from bayes_sym.inference.symbolic.conditions import Assumptions, normalize_comparison
from bayes_sym.inference.symbolic.log_density import Terms
from bayes_sym.inference.symbolic.sample_context import SampleContext
from bayes_sym.inference.symbolic.simplification import collect_like_terms, contains_op, simplify_expression
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step


class Reparameterization(NamedTuple):
    """A form of a kernel for the prover. The original kernel is `exp(log_factor) * kernel`."""

    kernel: Expr
    terms: Terms
    interval: Interval
    conditions: Assumptions = ()  # in terms of the abbreviations
    definitions: Mapping[str, Expr] = {}  # of the abbreviations
    steps: tuple[Step, ...] = ()
    log_factor: Expr = ZERO
    is_general: bool = True  # false if the data are substituted
    family: Expr | None = None  # the distribution that has this kernel

    def expand_abbreviations(self, expr: Expr) -> Expr:
        return substitute(expr, self.definitions)

    def build_formula(
        self,
        value: Expr,
        recorder: StepRecorder,
        conditions: Assumptions,
        context: SampleContext,
        *,
        cancel_fractions: bool = True,
    ) -> Formula:
        """Return `value`, which `recorder` derived under `conditions`, in the symbols of `context`."""
        proof_conditions = (condition for proof in recorder.proofs for condition in proof.conditions)
        conditions += tuple(condition for condition in proof_conditions if self._is_reportable(condition, context))
        expanded = tuple(normalize_comparison(self.expand_abbreviations(condition)) for condition in conditions)
        if self.definitions:
            simplify = simplify_expression if cancel_fractions else collect_like_terms
            value = simplify(self.expand_abbreviations(value), context.assumptions + expanded)
        steps = (_attach_conditions(step, conditions, context) for step in recorder.steps)
        return Formula(value, expanded, (*self.steps, *steps), self.is_general)

    def _is_reportable(self, condition: Expr, context: SampleContext) -> bool:
        """Return whether the side condition `condition` concerns only the statistics and the hyperparameters."""
        if condition.op is ops.NE and contains_op(condition, ops.CALL):
            return False  # a normalizing constant is always nonzero
        names = {*context.point, *(unknown.name for unknown in context.unknowns)}
        return get_free_symbols(self.expand_abbreviations(condition)) <= names


class AbbreviationTable:
    """Assigns fresh symbols to compound expressions, and records their definitions as steps."""

    def __init__(self, context: SampleContext, reserved: Iterable[Expr], suffix: str = "") -> None:
        self.context, self.suffix = context, suffix
        self.reserved = [*reserved, *context.assumptions, *context.unknowns, *map(symbol, context.statistics)]
        self.definitions: dict[str, Expr] = {}
        self.steps: list[Step] = []
        self.sign_conditions: list[Expr] = []

    def abbreviate(self, expr: Expr, stem: str) -> Expr:
        """Return a fresh symbol, named from `stem`, that stands for `expr`. Return a symbol or a number unchanged."""
        if expr.op is ops.SYMBOL or get_rational_value(expr) is not None:
            return expr
        abbreviation = create_fresh_symbol(stem + self.suffix, *self.reserved)
        self.reserved.append(abbreviation)
        self.definitions[abbreviation.name] = expr
        self.steps.append(
            Step(node(ops.EQ, abbreviation, expr), "" if self.steps else "Abbreviate.", Verdict.DEFINITION)
        )
        return abbreviation

    def abbreviate_magnitude(self, expr: Expr, stem: str) -> Expr:
        """Return `expr` as plus or minus an abbreviation, which is recorded as positive if the sign is known."""
        is_negative = self.context.decide_condition(node(ops.LT, expr, 0))
        abbreviation = self.abbreviate(simplify_for_display(-expr) if is_negative else expr, stem)
        if get_rational_value(abbreviation) is None and (
            is_negative or self.context.decide_condition(node(ops.GT, expr, 0))
        ):
            self.sign_conditions.append(node(ops.GT, abbreviation, 0))
        return -abbreviation if is_negative else abbreviation


def _attach_conditions(step: Step, conditions: Assumptions, context: SampleContext) -> Step:
    """Return `step` with those `conditions` that share a symbol with it and that `context` does not imply."""
    if step.verdict == Verdict.DEFINITION:
        return step
    names = get_free_symbols(step.statement)
    relevant = context.remove_implied(condition for condition in conditions if get_free_symbols(condition) & names)
    return dataclasses.replace(step, conditions=tuple(dict.fromkeys((*relevant, *step.conditions))))
