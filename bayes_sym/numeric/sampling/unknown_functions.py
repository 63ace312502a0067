"""Sample example functions for the unknown functions of a claim."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.assumptions import check_assumptions
from bayes_sym.numeric.evaluation.compiler import apply_formula, compile_expr
from bayes_sym.numeric.evaluation.scope import Formula, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols, get_numeric_arguments, get_scope_key
from bayes_sym.numeric.sampling.draws import draw_function
from bayes_sym.numeric.values import Value, get_midpoint


def assign_function(
    key: str,
    assumptions: list[Expr],
    position: int,
    moderate: bool,
    scope: Scope,
    strategy: str,
    seed: int,
    *,
    offset: int = 0,
) -> bool:
    """Bind `key` to an example function. An equation for f(x) defines it; any further equation sets a single value.

    `offset` is added to the example function, which otherwise tends to 0 at infinity.
    """
    count = key.partition("(")[2].count("_")
    plain = strategy in ("first", "second", "negative") and not assumptions
    variant = position % 2 + 2 * (strategy != "first") if plain else seed % 60
    example = draw_function(count, variant, plain=plain, integrable=moderate)
    scope[key] = formula = example._replace(body=example.body + offset)
    definitions = [
        (get_numeric_arguments(side), other)
        for assumption in assumptions
        if assumption.op is ops.EQ
        for side, other in (assumption.args, assumption.args[::-1])
        if side.op is ops.APPLY and get_scope_key(side) == key and key not in analyze_symbols(other).keys
    ]
    if definitions and all(arg.op is ops.SYMBOL for arg in definitions[0][0]):
        scope[key] = formula = Formula(*definitions.pop(0))
    if definitions:
        base = scope.copy_with()
        table = {
            tuple(get_midpoint(compile_expr(arg)(base)) for arg in args): compile_expr(value)
            for args, value in definitions
        }

        def evaluate_function(*values: Value) -> Value:
            override = table.get(tuple(map(get_midpoint, values)))
            return override(base.copy_with()) if override else apply_formula(formula, list(values), base.copy_with())

        scope[key] = evaluate_function
    return check_assumptions(assumptions, scope.copy_with())
