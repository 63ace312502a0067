"""Show a formula by its textbook name, such as L(theta) for a likelihood."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, mul
from bayes_sym.core.traversal import walk
from bayes_sym.printing.text import get_factors
from bayes_sym.verification import Verdict
from bayes_sym.verification.writeup import Step


def apply_labels(expr: Expr, labels: Sequence[Step]) -> Expr:
    """Replace the right side of each equation in `labels` by its left side, in order."""
    for label in labels:
        name, formula = label.statement.args
        expr = _replace_formula(expr, formula, name)
    return expr


def label_steps(steps: Sequence[Step], labels: Sequence[Step]) -> tuple[Step, ...]:
    return tuple(replace(step, statement=_label_statement(step.statement, labels)) for step in steps)


def build_notation(labels: Sequence[Step], steps: Sequence[Step], conclusions: Sequence[Step]) -> tuple[Step, ...]:
    """Return `labels`, and the definitions among `steps` without which `conclusions` could not be read."""
    definitions = [step for step in steps if step.verdict == Verdict.DEFINITION]
    label_names, conclusion_names = _get_names(labels), _get_names(conclusions)
    needed: list[Step] = []
    for definition in reversed(definitions):
        if _get_defined_names(definition) & (label_names | conclusion_names | _get_names(needed)):
            needed.insert(0, definition)
    has_definitions_first = any(_get_defined_names(each) & label_names for each in needed)
    return (*needed, *labels) if has_definitions_first else (*labels, *needed)


def _get_names(steps: Sequence[Step]) -> set[str]:
    return {part.name for step in steps for part in walk(step.statement)}


def _get_defined_names(definition: Step) -> set[str]:
    """Return the name on the left of `definition`. An equation such as `F(a) = 0.5` defines its argument too."""
    left, right = definition.statement.args
    is_implicit = left.op is ops.APPLY and right.op is ops.NUMBER
    return {left.name, *(each.name for each in left.args if is_implicit)}


def _label_statement(statement: Expr, labels: Sequence[Step]) -> Expr:
    """Apply `labels`, except to a right side that would then repeat the left side."""
    labelled = apply_labels(statement, labels)
    if labelled.op is ops.EQ and labelled.args[0] == labelled.args[1] and labels:
        return statement.with_args((labelled.args[0], _label_statement(statement, labels[:-1]).args[1]))
    return labelled


def _replace_formula(expr: Expr, formula: Expr, name: Expr) -> Expr:
    """Replace `formula` as a subtree, and as a run of consecutive factors of a product."""
    if expr == formula:
        return name
    if expr.op is ops.MUL and formula.op is ops.MUL:
        factors, run = get_factors(expr), get_factors(formula)
        for start in range(len(factors) - len(run) + 1):
            if factors[start : start + len(run)] == run:
                return _replace_formula(mul(*factors[:start], name, *factors[start + len(run) :]), formula, name)
    return expr.with_args(_replace_formula(each, formula, name) for each in expr.args) if expr.args else expr
