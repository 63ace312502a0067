"""A variable whose distribution the assumptions give as a table: P(X = 0) = 0.4, P(X = 5) = 0.6."""

from fractions import Fraction

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import COMPARISONS, ONE, ZERO, Expr, add, call, get_rational_value, mul, node, number, symbol
from bayes_sym.core.probability.operators import is_moment, split_operator
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule

_MAX_NODE_COUNT = 300  # of the operand of a moment, since nested moments grow exponentially


def expand_mass_table(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Write the moments and probabilities of the only random variable as sums, if its table is complete."""
    context = interpretation.assumptions
    names = context.get_declared_names(ops.RANDOM)
    if len(names) != 1:
        return (interpretation,)
    (name,) = names
    equations = [item for item in context if name in get_free_symbols(item) and item.op is not ops.RANDOM]
    if not (table := _read_table(name, equations)):
        return (interpretation,)

    def average(body: Expr) -> Expr:
        return add(*(mass * substitute(body, {name: number(value)}) for value, mass in table.items() if mass != ZERO))

    def expand(expr: Expr) -> Expr:
        arguments = [expand(argument) for argument in expr.args]
        if sum(len(get_nodes(argument)) for argument in arguments) > _MAX_NODE_COUNT and is_moment(expr):
            return expr
        if expr.op is ops.CALL and expr.name == "E":
            return average(arguments[0])
        if expr.op is ops.CALL and expr.name in ("Var", "Cov"):
            return average(arguments[0] * arguments[-1]) - average(arguments[0]) * average(arguments[-1])
        if expr.op is ops.APPLY and expr.name == "P":
            parts = split_operator(expr.with_args(arguments))
            events, conditions = (_build_indicator(items) for items in (parts.arguments, parts.conditions))
            if events and conditions:
                return average(events * conditions) / (average(conditions) if parts.conditions else ONE)
        return expr.with_args(arguments) if arguments else expr

    exprs = tuple(map(expand, interpretation.exprs))
    if any(name in get_free_symbols(expr) for expr in exprs):
        return (interpretation,)
    assumptions = [item for item in context if name not in get_free_symbols(item)]
    assumptions += [node(ops.GE, mass, 0) for mass in table.values()]
    return (Interpretation(exprs, Context(assumptions), interpretation.note),)


def _build_indicator(events: tuple[Expr, ...]) -> Expr | None:
    """Return the indicator that all of `events` occur, or None unless they are comparisons."""
    comparisons = [item for event in events for item in (event.args if event.op is ops.AND else (event,))]
    is_supported = all(item.op in COMPARISONS for item in comparisons)
    return mul(*(call("indicator", item) for item in comparisons)) if is_supported else None


def _read_table(name: str, equations: list[Expr]) -> dict[Fraction, Expr]:
    """Return the probability of each value, or nothing unless `equations` state just those and they add up to 1."""
    table: dict[Fraction, Expr] = {}
    for equation in reversed(equations):  # P(X = 1) = P(X = -1) = 1/2 gives its last link first
        value = _get_value(name, equation.args[0]) if equation.op is ops.EQ else None
        if value is None or value in table:
            return {}
        other_value = _get_value(name, equation.args[1])
        table[value] = table.get(other_value, equation.args[1]) if other_value is not None else equation.args[1]
    masses = list(table.values())
    numbers = [value for value in map(get_rational_value, masses) if value is not None]
    is_complete = len(numbers) == len(masses) and sum(numbers) == 1
    has_complement = len(masses) == 2 and (masses[0] == 1 - masses[1] or masses[1] == 1 - masses[0])
    return dict(sorted(table.items())) if is_complete or has_complement else {}


def _get_value(name: str, probability: Expr) -> Fraction | None:
    """Return the number c of P(name = c)."""
    event = probability.args[0] if probability.name == "P" and len(probability.args) == 1 else probability
    is_point = event is not probability and event.op is ops.EQ and event.args[0] == symbol(name)
    return get_rational_value(event.args[1]) if is_point else None


MASS_TABLE_RULE = TypeRule(expand_mass_table, frozenset(("E", "Var", "Cov", "P")))
