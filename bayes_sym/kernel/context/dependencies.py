"""Detection of a defined name, such as y in y = x², under an operator on a variable that it depends on.

Normalization treats every other name as constant in the variable of an operator. The parser substitutes such
definitions; the kernel rejects a claim in which one remains.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, get_nodes, get_operations
from bayes_sym.kernel.context.assumptions import flatten_conjunctions
from bayes_sym.kernel.context.scope import Assumptions
from bayes_sym.kernel.errors import RuleNotApplicable

_NAMED_OPS = (ops.SYMBOL, ops.APPLY, ops.INDEX)
_OPTIMUM_OPS = (ops.ARGMAX, ops.ARGMIN)
_VARYING_OPS = frozenset((ops.DERIVATIVE, ops.INTEGRAL, ops.LIMIT, ops.SUM, ops.PRODUCT, *_OPTIMUM_OPS))


def reject_hidden_dependencies(claim: Expr, assumptions: Assumptions) -> None:
    """Raise `RuleNotApplicable` if a defined name in `claim` depends on the variable of an enclosing operator."""
    if not (equations := _get_equations(assumptions)):
        return
    for operator in get_nodes(claim):
        if operator.op not in _VARYING_OPS:
            continue
        variables = {variable.name for variable in get_bound_variables(operator)}
        # `p + q = 1` constrains the range of an optimum; elsewhere it defines q implicitly.
        definitions = _get_definitions(equations, include_implicit=operator.op not in _OPTIMUM_OPS)
        dependent_names = set(variables)
        for _ in definitions:
            dependent_names |= {name for name, inputs in definitions if inputs & dependent_names}
        if hidden_names := (dependent_names - variables) & _get_names(operator.args[0]):
            raise RuleNotApplicable(f"{min(hidden_names)} depends on {', '.join(sorted(variables))} by an assumption")


@lru_cache(maxsize=256)
def _get_equations(assumptions: Assumptions) -> tuple[tuple[Expr, frozenset[str]], ...]:
    """Return each equation among `assumptions`, with the names that are universally quantified in it."""
    equations = []
    for assumption in flatten_conjunctions(assumptions):
        if assumption.op is ops.EQ:
            equations.append((assumption, frozenset[str]()))
        elif assumption.op is ops.FORALL and assumption.args[0].op is ops.EQ:
            equations.append(
                (assumption.args[0], frozenset(variable.name for variable in get_bound_variables(assumption)))
            )
    return tuple(equations)


def _get_definitions(
    equations: Iterable[tuple[Expr, frozenset[str]]], include_implicit: bool
) -> list[tuple[str, set[str]]]:
    """Return `(name, inputs)` for each equation with the lone `name` on the left.

    With `include_implicit`, also those with it on the right, and both directions of an equation in two symbols.
    """
    definitions = []
    for equation, quantified_names in equations:
        head, body = equation.args
        if head.op not in _NAMED_OPS and include_implicit:
            names = _get_names(equation)
            if len(names) == 2 and names == get_free_symbols(equation) and not get_operations(equation) & _VARYING_OPS:
                definitions += [(name, names - {name}) for name in sorted(names)]
            head, body = body, head
        if head.op in _NAMED_OPS:
            definitions.append((head.name, _get_names(body) - _get_names(head) - quantified_names))
    return definitions


def _get_names(expr: Expr) -> set[str]:
    """Return the free symbols of `expr` and the names of its functions and sequences."""
    return get_free_symbols(expr) | {
        part.name for part in get_nodes(expr) if part.op in (ops.APPLY, ops.INDEX, ops.MEAN)
    }
