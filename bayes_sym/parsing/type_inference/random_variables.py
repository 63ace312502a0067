"""Infer which names inside E, Var, Cov and P are random variables."""

import re
from collections.abc import Iterator

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, COMPARISONS, E, Expr, node, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.names import split_name
from bayes_sym.core.probability.declarations import Role, get_names_by_role, remove_quantifier
from bayes_sym.core.probability.operators import EVENT_OPS, is_moment, split_operator
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, get_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule

# Names that are constants by convention, where they stand beside a random variable: Var(aX + b).
_COEFFICIENT_NAMES = frozenset(("a", "b", "c", "d", "k", "m", "n", "t", "alpha", "beta", "lambda"))
_CAPITAL_COEFFICIENTS = frozenset("ABCK")
_DATA_NAMES = frozenset("xyz")
_FUNCTION_LETTER = r"(?<![A-Za-z_\\])([fgh])(?![A-Za-z])((?:\\left)?\()?"  # with the bracket after it, if any
NOISE_LETTERS = frozenset(("epsilon", "xi"))
_INDEX = symbol("i")

# A variable is a symbol, or a sequence that is represented by its element with the index i.
Variable = Expr


def declare_random_variables(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Declare the random variables. If some names may be random or constant, return both extremes.

    A claim that holds with all of them random, and one that fails with all of them constant, does so in every case.
    """
    context = interpretation.assumptions
    roots = [*interpretation.exprs, *(assumption for assumption in context if _find_moments(assumption))]
    moments = [moment for root in roots for moment in _find_moments(root)]
    _reject_error_terms(moments)
    _reject_random_indices(interpretation)
    roles = get_names_by_role(context)
    constant_names = source.constants | roles[Role.EVENT] | roles[Role.PARTITION]
    constant_names |= _find_applied_letters(source)
    constant_names |= {name for root in roots for name in _iterate_parameter_names(root)}
    outside = {variable for root in roots for variable in _iterate_variables(root)}
    statements = [item for item in map(remove_quantifier, context) if item.op is ops.DISTRIBUTED_AS]
    latent = _find_latent_parameters(statements, moments, outside) - set(map(symbol, constant_names))
    constant_names |= {part.name for item in statements for part in get_nodes(item.args[1])[1:]}

    def get_candidates(expr: Expr) -> set[Variable]:
        variables = set(_iterate_variables(expr))
        return {
            variable
            for variable in variables
            if context.is_random(variable.name) or variable.name not in constant_names
        }

    arguments = [get_candidates(argument) for moment in moments for argument in _get_random_operands(moment)]
    inside = set().union(*arguments)
    certain = {variable for variable in inside if context.is_random(variable.name) or _is_capital(variable)}
    # The A of `E[AX] = A E[X]` may be a constant.
    coefficients = {
        item for item in certain & outside if item.name in _CAPITAL_COEFFICIENTS and not context.is_random(item.name)
    }
    certain -= coefficients
    # Without the convention of capitals, the x of `E[xy] = x E[y]` may be random although it also stands outside.
    observations = set() if certain else {variable for variable in inside & outside if variable.name in _DATA_NAMES}
    assumed_names = {part.name for item in context for part in get_nodes(item)}
    observations |= {
        variable
        for variable in inside & outside
        if split_name(variable.name).base in NOISE_LETTERS and variable.name not in assumed_names
    }
    undeclared = {variable for variable in inside - certain - outside if not _is_coefficient(variable)}
    for variables in arguments:
        if len(variables & (undeclared | certain)) == 1:
            certain |= variables & undeclared  # the only name that can make this argument random
    ambiguous = (undeclared - certain) | observations | coefficients
    ambiguous |= {parameter for parameter in latent if not context.is_random(parameter.name)}
    for moment in moments:
        variables = set().union(*map(get_candidates, _get_random_operands(moment)))
        if variables.isdisjoint(certain | ambiguous):
            ambiguous |= variables - outside or variables  # otherwise this is the moment of a constant

    minimal = _add_declarations(interpretation, certain)
    if not ambiguous:
        return (minimal,)
    note = f"with {', '.join(sorted(variable.name for variable in ambiguous))} constant"
    return _add_declarations(minimal, ambiguous), minimal.append_note(note)


def is_random_letter(name: str) -> bool:
    """Return whether `name` is one of the capitals that denote a random variable wherever they occur."""
    return split_name(name).base in ("X", "Y", "Z")


def _find_applied_letters(source: Source) -> set[str]:
    """Return those of f, g and h that stand only before brackets. Even as factors, they are not random."""
    occurrences = re.findall(_FUNCTION_LETTER, " ".join(source.texts))
    return {letter for letter, _ in occurrences} - {letter for letter, bracket in occurrences if not bracket}


def _find_latent_parameters(statements: list[Expr], moments: list[Expr], outside: set[Variable]) -> set[Variable]:
    """Return the parameters that may be random, as θ in X | θ ~ N(θ, 1), unless each of `moments` is given them.

    A claim in which one parameter after a bar stands `outside` the moments is conditional on all after that bar.
    """
    groups = [item.args[2:] for item in statements if outside.isdisjoint(item.args[2:])]
    parameters = {condition for group in groups for condition in group if condition.op is ops.SYMBOL}
    names = {name for item in statements for name in get_free_symbols(item.args[1])}
    parameters |= set(map(symbol, filter(is_random_letter, names)))
    conditions = [split_operator(moment).conditions for moment in moments]
    return {parameter for parameter in parameters - outside if not all(parameter in given for given in conditions)}


def _reject_error_terms(moments: list[Expr]) -> None:
    """Raise `UnsupportedNotation` if one of `moments` has e outside an exponential, as Var(e) does."""
    for nodes in (get_nodes(moment) for moment in moments if is_moment(moment)):
        exponents = [part.args[1] for part in nodes if part.op is ops.POW and part.args[0] == E]
        if nodes.count(E) > len(exponents) or any(moment.args[0] == E**2 for moment in nodes if is_moment(moment)):
            raise UnsupportedNotation("e may be an error term; give it another letter, or write exp(1)")


def _reject_random_indices(interpretation: Interpretation) -> None:
    indices = [index for part in interpretation.iterate_nodes() if part.op is ops.INDEX for index in part.args]
    if names := [
        name for index in indices for name in get_free_symbols(index) if interpretation.assumptions.is_random(name)
    ]:
        raise UnsupportedNotation(f"{min(names)} is random, and a random index is not supported")


def _is_moment(expr: Expr) -> bool:
    """Return whether `expr` is a moment, or a probability: the expectation of an indicator."""
    return is_moment(expr) or (expr.op is ops.APPLY and expr.name == "P")


def _get_random_operands(moment: Expr) -> list[Expr]:
    """Return the parts of `moment` that depend on a random variable. The t of X > t is a threshold, and is left out."""
    parts = split_operator(moment)
    if parts.subscript:
        return [leaf for item in parts.arguments for leaf in _iterate_variables(item) if _is_capital(leaf)]
    operands = list(parts.arguments) if is_moment(moment) else []
    operands += [item for item in parts.conditions if is_moment(moment) and item.name and _is_capital(item)]
    events = list(parts.conditions if is_moment(moment) else moment.args)
    for event in events:  # the loop also visits the appended operands
        if event.op in COMPARISONS:
            operands += [side for side in event.args if any(map(_is_capital, _iterate_variables(side)))] or [event]
        elif event.op in EVENT_OPS:
            events += event.args
    return operands


def _find_moments(expr: Expr) -> list[Expr]:
    return [part for part in get_nodes(expr) if _is_moment(part)]


def _iterate_variables(expr: Expr) -> Iterator[Variable]:
    """Yield the symbols and sequences of `expr` that are outside every moment."""
    if expr.op is ops.SYMBOL:
        yield expr
    elif expr.op in (ops.INDEX, ops.MEAN):
        yield Expr(ops.INDEX, (_INDEX,), expr.name)
    elif not _is_moment(expr):
        for argument in expr.args:
            yield from _iterate_variables(argument)


def _iterate_parameter_names(expr: Expr) -> Iterator[str]:
    """Yield the names that cannot be random: the variables of operators, indices, and the bounds of sums."""
    for part in get_nodes(expr):
        positions: tuple[Expr, ...] = ()
        if part.op in BINDERS or part.op is ops.DERIVATIVE:
            positions = get_bound_variables(part) + (part.args[2:] if part.op in (ops.SUM, ops.PRODUCT) else ())
        elif part.op in (ops.INDEX, ops.MEAN):
            positions = part.args
        yield from (leaf.name for position in positions for leaf in get_nodes(position) if leaf.op is ops.SYMBOL)


def _is_capital(variable: Variable) -> bool:
    return split_name(variable.name).base[0].isupper()


def _is_coefficient(variable: Variable) -> bool:
    parts = split_name(variable.name)
    return parts.base in _COEFFICIENT_NAMES and not parts.accents


def _add_declarations(interpretation: Interpretation, variables: set[Variable]) -> Interpretation:
    context = interpretation.assumptions
    declarations = []
    for variable in sorted(variables):
        if context.is_random(variable.name):
            continue
        declaration = node(ops.RANDOM, variable)
        is_sequence = variable.op is ops.INDEX
        declarations.append(node(ops.FORALL, declaration, node(ops.TUPLE, _INDEX)) if is_sequence else declaration)
    return interpretation._replace(assumptions=context.add_assumptions(*declarations))


RANDOM_VARIABLE_RULE = TypeRule(
    declare_random_variables, MOMENTS | {"P"}, "declare the name, as in 'X random' or 'c constant'"
)
