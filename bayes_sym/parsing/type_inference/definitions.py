"""Make a defining assumption, such as `y = x^2`, hold under the operators that vary x."""

from collections.abc import Iterator
from itertools import product
from string import ascii_letters
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import BINDERS, Expr, add
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.names import GREEK
from bayes_sym.core.probability.declarations import remove_quantifier
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, get_nodes, summarize_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule
from bayes_sym.parsing.type_inference.random_variables import is_random_letter
from bayes_sym.printing.text import to_text

_OPERATORS = BINDERS - {ops.FORALL} | {ops.DERIVATIVE}
_PRIMED_NAMES = frozenset(name + primes for name in (*ascii_letters, *GREEK) for primes in ("'", "''"))
_MAX_EXPANDED_SIZE = 5_000


class _Definition(NamedTuple):
    target: Expr  # a symbol, or an element such as y_i
    value: Expr
    assumption: Expr


def expand_definitions(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Substitute each defined name that occurs under an operator on which its value depends.

    An implicit equation (`p + q = 1`) may also be a constraint on a partial derivative, so it gives two results.
    """
    if not any(ops.EQ in summarize_nodes(assumption).operators for assumption in interpretation.assumptions):
        return (interpretation,)
    _reject_primed_targets(interpretation)
    _reject_missing_indices(interpretation)
    _reject_tied_limits(interpretation)
    expanded = _expand_explicit_definitions(interpretation)
    for assumption in expanded.assumptions:
        if assumption.op is ops.EQ and (name := _find_dependent_name(assumption, expanded.exprs)):
            definition = _solve_for_term(assumption, name)
            if definition is None:
                message = f"'{to_text(assumption)}' makes {name} vary; write the assumption as '{name} = ...'"
                raise UnsupportedNotation(message)
            note = f"with {name} = {to_text(definition.value)} throughout"
            return expanded, _apply_definition(definition, expanded).append_note(note)
    return (expanded,)


def _reject_primed_targets(interpretation: Interpretation) -> None:
    """Raise `UnsupportedNotation` for a y' that may be the derivative of a defined y."""
    definitions = list(_iterate_definitions(interpretation.assumptions))
    defined_names = {definition.target.name for definition in definitions}
    function_names = {definition.target.name for definition in definitions if get_free_symbols(definition.value)}
    for name in sorted(set().union(*map(get_free_symbols, interpretation.exprs)) - defined_names):
        if (stem := name.rstrip("'")) in function_names:
            raise UnsupportedNotation(f"{name} may be a derivative of {stem}; write diff({stem}, x), or another name")


def _reject_missing_indices(interpretation: Interpretation) -> None:
    """Raise `UnsupportedNotation` if a sum over i has a symbol that is defined by an element, as in m = b x_i."""
    sums = [node for expr in interpretation.exprs for node in get_nodes(expr) if node.op in (ops.SUM, ops.PRODUCT)]
    equations = [item for item in map(remove_quantifier, interpretation.assumptions) if item.op is ops.EQ]
    for (target, value), series in product([equation.args for equation in equations], sums):
        index, names = series.args[1].name, get_free_symbols(value)
        has_index = index in names or any(name.endswith(f"_{index}") for name in names)
        is_summed = target.op is ops.SYMBOL and target.name in get_free_symbols(series.args[0]) - {index}
        has_elements = any(node.op is ops.INDEX for node in get_nodes(value)) or index not in names
        if is_summed and has_index and has_elements and _get_free_dependencies(_Definition(target, value, series)):
            raise UnsupportedNotation(f"{target.name} depends on {index}; write {target.name}_{index}")


def _expand_explicit_definitions(interpretation: Interpretation) -> Interpretation:
    expanded_names: set[str] = set()
    while True:
        definitions = [
            definition
            for definition in _iterate_definitions(interpretation.assumptions)
            if definition.target.name not in expanded_names
        ]
        needed = (definition for definition in definitions if _is_needed(definition, definitions, interpretation))
        if (definition := next(needed, None)) is None:
            return interpretation
        expanded_names.add(definition.target.name)
        interpretation = _apply_definition(definition, interpretation)
        if sum(1 for _ in interpretation.iterate_nodes()) > _MAX_EXPANDED_SIZE:
            raise UnsupportedNotation(f"the definitions expand to more than {_MAX_EXPANDED_SIZE:,} operations")


def _iterate_definitions(context: Context) -> Iterator[_Definition]:
    for assumption in context:
        is_quantified = assumption.op is ops.FORALL and len(assumption.args) == 2
        equation = assumption.args[0] if is_quantified else assumption
        if equation.op is not ops.EQ:
            continue
        for target, value in (equation.args, equation.args[::-1]):
            is_element = target.op is ops.INDEX and all(index.op is ops.SYMBOL for index in target.args)
            is_target = is_element if is_quantified else target.op is ops.SYMBOL
            if is_target and target.name not in _get_names(value):
                yield _Definition(target, value, assumption)


def _get_names(expr: Expr) -> set[str]:
    """Return the names of the free symbols and of the sequences in `expr`."""
    return get_free_symbols(expr) | {node.name for node in get_nodes(expr) if node.op in (ops.INDEX, ops.MEAN)}


def _get_variable_names(operator: Expr) -> set[str]:
    return {variable.name for variable in get_bound_variables(operator)}


def _is_needed(definition: _Definition, definitions: list[_Definition], interpretation: Interpretation) -> bool:
    """Return whether the target occurs under an operator that varies a name on which the value depends."""
    dependencies = _get_direct_dependencies(definition)
    for _ in definitions:  # the transitive closure
        for other in definitions:
            if other.target.name in dependencies and other.assumption != definition.assumption:
                dependencies |= _get_direct_dependencies(other)
    name = definition.target.name
    context = interpretation.assumptions
    statements = [item for item in map(remove_quantifier, context) if item.op is ops.DISTRIBUTED_AS]
    is_parameter = any(name in _get_names(statement.args[1]) for statement in statements)
    has_distribution = any(name in _get_names(statement.args[0]) for statement in statements)
    if statements and not has_distribution and _has_random_value(definition, context):
        return True
    for node in (node for expr in interpretation.exprs for node in get_nodes(expr)):
        if node.op in _OPERATORS and (is_parameter or name in _get_names(node.args[0])):
            variable_names = _get_variable_names(node)
            if name not in variable_names and not variable_names.isdisjoint(dependencies):
                return True
        is_moment = node.op is ops.CALL and node.name in MOMENTS
        if is_moment and name in _get_names(node) and _defines_random_variable(definition, context):
            return True
    return False


def _get_direct_dependencies(definition: _Definition) -> set[str]:
    return _get_names(definition.value) - {index.name for index in definition.target.args}


def _defines_random_variable(definition: _Definition, context: Context) -> bool:
    """Return whether `definition` is like `Y = aX + b`, and unlike `mu = E[X]` and `X + Y = c`."""
    name = definition.target.name
    is_random = name[0].isupper() or context.is_random(name)
    return _has_random_value(definition, context) or (is_random and bool(_get_free_dependencies(definition)))


def _has_random_value(definition: _Definition, context: Context) -> bool:
    return any(context.is_random(name) or is_random_letter(name) for name in _get_free_dependencies(definition))


def _get_free_dependencies(definition: _Definition) -> set[str]:
    """Return the names in the value, or none if it has a moment, which averages over them."""
    has_moment = any(node.name in (*MOMENTS, "P", "H") and node.args for node in get_nodes(definition.value))
    return set() if has_moment else _get_direct_dependencies(definition)


def _apply_definition(definition: _Definition, interpretation: Interpretation) -> Interpretation:
    """Replace the target everywhere.

    The definition stays, for its domain, unless it would fix the variable of an argmax or a random variable.
    """
    has_optimizer = any(node.op in (ops.ARGMAX, ops.ARGMIN) for node in interpretation.iterate_nodes())
    has_randomness = any(node.name in MOMENTS or node.op is ops.DISTRIBUTION for node in interpretation.iterate_nodes())
    is_kept = not has_optimizer and not has_randomness
    assumptions = []
    for assumption in interpretation.assumptions:
        if assumption in (definition.assumption, Expr(ops.RANDOM, (definition.target,))):
            assumptions += [assumption] if is_kept else []
        else:
            assumptions.append(_replace_target(assumption, definition))
    exprs = tuple(_replace_target(expr, definition) for expr in interpretation.exprs)
    return Interpretation(exprs, Context(assumptions), interpretation.note)


def _replace_target(expr: Expr, definition: _Definition) -> Expr:
    """Substitute the value for the target. Unlike `substitute`, let the enclosing operators capture its symbols."""
    target = definition.target
    if expr.op == target.op and expr.name == target.name and len(expr.args) == len(target.args):
        indices = {index.name: actual for index, actual in zip(target.args, expr.args, strict=True)}
        return substitute(definition.value, indices)
    arguments = [_replace_target(argument, definition) for argument in expr.args]
    if expr.op in _OPERATORS and target.name in _get_variable_names(expr):
        arguments[:2] = expr.args[:2]
    return expr.with_args(arguments)


def _find_dependent_name(equation: Expr, exprs: tuple[Expr, ...]) -> str | None:
    """Return a symbol that the implicit `equation` ties to the variable of a derivative or integral around it."""
    names, left_names = get_free_symbols(equation), get_free_symbols(equation.args[0])
    # Among more than two names, only a left side such as log y or s² says which one depends on the others.
    candidates = names if len(names) == 2 else left_names if len(left_names) == 1 else set()
    for node in (node for expr in exprs for node in get_nodes(expr)):
        if node.op in (ops.DERIVATIVE, ops.INTEGRAL, ops.LIMIT) and node.args[1].name in names:
            for name in candidates & get_free_symbols(node.args[0]) - {node.args[1].name}:
                return name
    return None


def _reject_tied_limits(interpretation: Interpretation) -> None:
    """Raise `UnsupportedNotation` if an equation may hold along a limit, as λ = n p does for (1 - p)^n."""
    limits = [node for expr in interpretation.exprs for node in get_nodes(expr) if node.op is ops.LIMIT]
    equations = [item for item in interpretation.assumptions if item.op is ops.EQ]
    for (body, variable, *_), equation in product([limit.args for limit in limits], equations):
        names, body_names = get_free_symbols(equation), get_free_symbols(body)
        targets = [side.name for side in equation.args if side.op in (ops.SYMBOL, ops.INDEX)]
        is_definition = any(name in _get_names(body) or name.endswith(f"_{variable.name}") for name in targets)
        if len(names) > 2 and variable.name in names and not is_definition:
            for name in sorted(names & body_names - {variable.name}):
                raise UnsupportedNotation(f"'{to_text(equation)}' may make {name} vary; write it as '{name} = ...'")


def _solve_for_term(equation: Expr, name: str) -> _Definition | None:
    """Solve `equation` for `name`, if it occurs once and as a whole term."""
    if sum(node.op is ops.SYMBOL and node.name == name for node in get_nodes(equation)) != 1:
        return None
    for side, other_side in (equation.args, equation.args[::-1]):
        for term in side.args if side.op is ops.ADD else ():
            if term.op is ops.SYMBOL and term.name == name:
                remainder = add(*(other for other in side.args if other != term))
                return _Definition(term, other_side - remainder, equation)
    return None


DEFINITION_RULE = TypeRule(
    expand_definitions,
    _OPERATORS | MOMENTS | _PRIMED_NAMES | {"P", "H", ops.DISTRIBUTED_AS},
    "write the assumption as a definition, 'q = 1 - p'",
)
