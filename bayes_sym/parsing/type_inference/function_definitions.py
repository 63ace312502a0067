"""Substitute a function that an assumption defines by a formula, as `f(x) = x^2` does."""

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr
from bayes_sym.core.names import split_name
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule

_PROBABILITY_LETTERS = ("p", "q", "P", "Q", "pi", "H", "I")
_RANGE_OPS = (ops.INTEGRAL, ops.SUM, ops.PRODUCT, ops.LIMIT)  # these take their variable beyond its assumed range
_MAX_EXPANDED_SIZE = 5_000


def expand_function_definitions(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Replace each application of a defined function by its value, and drop the definition."""
    while definition := next(filter(_is_definition, interpretation.assumptions), None):
        others = Context(item for item in interpretation.assumptions if item != definition)
        interpretation = _apply_definition(definition, interpretation._replace(assumptions=others))
        if sum(1 for _ in interpretation.iterate_nodes()) > _MAX_EXPANDED_SIZE:
            raise UnsupportedNotation(f"the definitions expand to more than {_MAX_EXPANDED_SIZE:,} operations")
    return (interpretation,)


def _is_definition(assumption: Expr) -> bool:
    """Return whether `assumption` is like f(x) = x², and unlike f(a) = 0, f(a) = a and f(x) = f(-x)."""
    if assumption.op is not ops.EQ or assumption.args[0].op is not ops.APPLY:
        return False
    head, value = assumption.args
    parts = split_name(head.name)
    if parts.base in _PROBABILITY_LETTERS or parts.subscript[:1].isupper() or value.op is ops.SYMBOL:
        return False
    names = [argument.name for argument in head.args if argument.op is ops.SYMBOL]
    is_recursive = any(part.op is ops.APPLY and part.name == head.name for part in get_nodes(value))
    return len(set(names)) == len(head.args) and get_free_symbols(value) >= set(names) and not is_recursive


def _apply_definition(definition: Expr, interpretation: Interpretation) -> Interpretation:
    head, value = definition.args
    names = [argument.name for argument in head.args]
    ranges = [item for item in interpretation.assumptions if not any(part.op is ops.APPLY for part in get_nodes(item))]
    has_range = any(not get_free_symbols(item).isdisjoint(names) for item in ranges)

    def replace_applications(expr: Expr, is_in_range: bool = True) -> Expr:
        is_in_range = is_in_range and not (expr.op in _RANGE_OPS and expr.args[1].name in names)
        arguments = [replace_applications(argument, is_in_range) for argument in expr.args]
        if expr.op is not ops.APPLY or expr.name != head.name:
            return expr.with_args(arguments) if arguments else expr
        if len(arguments) != len(names) or (has_range and not (is_in_range and expr == head)):
            raise UnsupportedNotation(f"{head.name} may be used outside the range of its definition; write it out")
        return substitute(value, dict(zip(names, arguments, strict=True)))

    return interpretation.map_exprs(replace_applications)


FUNCTION_DEFINITION_RULE = TypeRule(expand_function_definitions, frozenset((ops.APPLY,)))
