"""Abbreviate subexpressions in steps, so that no fraction has more than three storeys."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, get_rational_value, node, symbol
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, walk
from bayes_sym.verification import Verdict
from bayes_sym.verification.writeup import Step

MAX_STOREY_COUNT = 3
_STEMS = "AQRUWYZ"


def count_storeys(expr: Expr) -> int:
    """Return the height of `expr` in lines of a fraction. An exponent or a rational number counts as one line."""
    if expr.op is ops.DIV and get_rational_value(expr) is None:
        return sum(map(count_storeys, expr.args))
    operands = expr.args[:1] if expr.op is ops.POW else expr.args
    return max(map(count_storeys, operands), default=1)


def abbreviate_steps(steps: Sequence[Step], context: Sequence[Step] = ()) -> list[Step]:
    """Name a part of each fraction that is too tall, in a definition before its first use and in all later steps.

    The new names occur neither in `steps` nor in `context`.
    """
    used_names = {part.name for step in (*steps, *context) for part in walk(step.statement)}
    names = _iterate_new_names(used_names)
    abbreviations: list[tuple[Expr, Expr]] = []
    abbreviated: list[Step] = []

    def abbreviate(statement: Expr) -> Expr:
        for part, name in abbreviations:
            statement = replace_subtree(statement, part, name)
        while tall_part := _find_tall_part(statement, frozenset()):
            part, variables = tall_part
            name = Expr(ops.APPLY, variables, next(names)) if variables else symbol(next(names))
            abbreviations.append((part, name))
            abbreviated.append(Step(node(ops.EQ, name, part), "Abbreviate.", Verdict.DEFINITION))
            statement = replace_subtree(statement, part, name)
        return statement

    for step in steps:
        statement = abbreviate(step.statement)
        abbreviated.append(replace(step, statement=statement))
    return abbreviated


def _iterate_new_names(used_names: set[str]) -> Iterator[str]:
    stem = next((each for each in _STEMS if not any(name.split("_")[0] == each for name in used_names)), "Aux")
    return (f"{stem}_{index}" for index in range(1, 10**6))


def _find_tall_part(expr: Expr, varying_names: frozenset[str]) -> tuple[Expr, tuple[Expr, ...]] | None:
    """Return the taller side of an innermost fraction that is too tall, with the bound variables that it has."""
    if expr.op in BINDERS or expr.op is ops.DERIVATIVE:
        varying_names |= {variable.name for variable in get_bound_variables(expr)}
    for argument in expr.args:
        if found := _find_tall_part(argument, varying_names):
            return found
    if expr.op is not ops.DIV or count_storeys(expr) <= MAX_STOREY_COUNT:
        return None
    part = max(reversed(expr.args), key=count_storeys)
    return part, tuple(map(symbol, sorted(get_free_symbols(part) & varying_names)))
