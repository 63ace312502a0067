"""Names that depend on a variable although the tree does not show it: p_θ(x) on θ, N_t on t, and w on w_1."""

from collections.abc import Container

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, symbol
from bayes_sym.core.names import GREEK, split_name
from bayes_sym.core.probability.operators import NAMED_OPS, SEMICOLON, is_moment
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule

_DERIVATIVE_OPS = (ops.DERIVATIVE, ops.GRADIENT)
_DENSITY_LETTERS = ("p", "q", "P", "Q", "pi")
_CALCULUS_OPS = frozenset((*_DERIVATIVE_OPS, ops.INTEGRAL, ops.LIMIT, ops.ARGMAX, ops.ARGMIN))
# A subscript is an argument if it is a time or follows a function letter. In μ_x and S_w it is a label.
_TIME_LETTERS = ("t", "s", "u", "tau")
_FUNCTION_LETTERS = ("f", "g", "h", "p", "q", "F", "J", "L", "Z", "ell")
_CONSTANT_LETTERS = frozenset((*"abcdkmnCKN", *filter(str.islower, GREEK))) - {"ell"}


def expose_varied_parameters(interpretation: Interpretation) -> Interpretation:
    """Return `interpretation` with p_θ(x) as p_θ(x; θ), if an operator varies θ."""
    parameters = {part.name: names for part, names in _find_hidden_parameters(interpretation) if part.op is ops.APPLY}

    def append_parameters(expr: Expr) -> Expr:
        arguments = tuple(map(append_parameters, expr.args))
        if expr.op is ops.APPLY and expr.name in parameters:
            separator = () if SEMICOLON in arguments else (SEMICOLON,)
            arguments += (*separator, *map(symbol, parameters[expr.name]))
        return expr.with_args(arguments) if arguments else expr

    return interpretation.map_exprs(append_parameters) if parameters else interpretation


def reject_hidden_dependence(interpretation: Interpretation, matrix_names: Container[str] = ()) -> None:
    """Raise `UnsupportedNotation` if an operator would take for a constant a name that may depend on its variable."""
    for part, names in _find_hidden_parameters(interpretation):
        raise UnsupportedNotation(f"{part.name} depends on {names[0]}; write {names[0]} as one of its arguments")
    for derivative in (part for part in interpretation.iterate_nodes() if part.op in _DERIVATIVE_OPS):
        body, variable = derivative.args
        named = [part for part in get_nodes(body) if part.op in NAMED_OPS]
        letter = split_name(variable.name).base
        is_entry = letter in matrix_names and variable.name not in matrix_names and letter in get_free_symbols(body)
        is_absent = not any(part.op is variable.op and part.name == variable.name for part in named)
        relatives = [part.name for part in named if split_name(part.name).base.lower() == letter.lower()]
        if relatives and (is_entry or is_absent):
            raise UnsupportedNotation(f"it is not stated how {relatives[0]} depends on {variable.name}")


def _find_hidden_parameters(interpretation: Interpretation) -> list[tuple[Expr, list[str]]]:
    """Return each function, or density such as the q_θ of H(q_θ), with the varied names that only its subscript has."""
    nodes = list(interpretation.iterate_nodes())
    variables = [part.args[1] for part in nodes if part.op in BINDERS or part.op in _DERIVATIVE_OPS]
    variables += [part.args[0] for part in nodes if part.op is ops.VARIABLE]
    varied_names = {name for variable in variables for name in get_free_symbols(variable)}
    applications = [part for part in nodes if part.op is ops.APPLY]
    operands = [item for part in applications if is_moment(part) or part.name in ("H", "KL") for item in part.args]
    densities = [item for item in operands if item.op is ops.SYMBOL and split_name(item.name).base in _DENSITY_LETTERS]
    parameters = []
    for part in (*applications, *densities):
        if names := sorted(varied_names.intersection(_split_subscript(part.name)) - get_free_symbols(part)):
            parameters.append((part, names))
    return parameters


def _split_subscript(name: str) -> list[str]:
    return split_name(name).subscript.strip("{}").split(",")


def reject_possible_functions(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Return `interpretation` unchanged, unless a symbol may be a function of the variable of an operator around it."""
    statements = [
        part
        for item in interpretation.assumptions
        for part in get_nodes(item)
        if part.op in (ops.EQ, ops.DISTRIBUTED_AS)
    ]
    stated_names = source.constants.union(*map(get_free_symbols, statements))
    nodes = [part for expr in interpretation.exprs for part in get_nodes(expr)]
    operators = [part for part in nodes if part.op in _CALCULUS_OPS and part.args[1].op is ops.SYMBOL]
    for operator in operators:
        body, variable = operator.args[:2]
        # Such a variable occurs in no formula, so the derivative is either trivially 0 or that of a function.
        derivative_count = sum(part.op in _DERIVATIVE_OPS and part.args[1] == variable for part in operators)
        is_unused = operator.op in _DERIVATIVE_OPS and nodes.count(variable) == derivative_count
        is_unused = is_unused and not any(variable.name in _split_subscript(part.name) for part in get_nodes(body))
        for name in sorted(get_free_symbols(body) - stated_names):
            base = split_name(name).base
            is_argument = variable.name in _split_subscript(name) and (
                variable.name in _TIME_LETTERS or base in _FUNCTION_LETTERS
            )
            if is_argument or (is_unused and base not in _CONSTANT_LETTERS):
                message = f"{name} may depend on {variable.name}; define it, or assume '{name} constant'"
                raise UnsupportedNotation(message, source.texts[0] if source.texts else "")
    return (interpretation,)


POSSIBLE_FUNCTION_RULE = TypeRule(reject_possible_functions, _CALCULUS_OPS)
