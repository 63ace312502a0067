"""Infer which names are events and which are densities, from where they occur."""

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, call, node, symbol
from bayes_sym.core.names import GREEK, split_name
from bayes_sym.core.probability.declarations import Role, declare_role, get_names_by_role
from bayes_sym.core.probability.operators import (
    INFORMATION_MEASURES,
    NAMED_OPS,
    SET_OPS,
    get_event_leaves,
    is_moment,
    is_support_sum,
    split_operator,
)
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.type_inference.hidden_dependence import expose_varied_parameters, reject_hidden_dependence
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule
from bayes_sym.runtime.errors import Unreadable

_DENSITY_LETTERS = ("p", "q", "P", "Q", "pi")  # these are densities beside any other density
_OTHER_LETTERS = ("f", "g", "r")  # these need evidence of their own
_DATA_LETTERS = frozenset("xykXYD")
_INDEX = symbol("i")


def declare_events_and_densities(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Declare the events, the densities, and the variables that independence and entropy call for."""
    interpretation = expose_varied_parameters(interpretation)
    reject_hidden_dependence(interpretation)
    declared = get_names_by_role(interpretation.assumptions)
    interpretation = _resolve_differential_entropies(interpretation, declared[Role.CONTINUOUS], source)
    events = _find_events(interpretation, declared)
    event_names = {event.name for event in events} | declared[Role.EVENT] | declared[Role.PARTITION]
    if event_names:
        interpretation = interpretation.map_exprs(lambda expr: _convert_event_notation(expr, event_names))
    nodes = list(interpretation.iterate_nodes())
    random = declared[ops.RANDOM] | event_names
    densities = _find_densities(interpretation, nodes, declared[Role.DENSITY], random)
    _reject_missing_ranges(nodes, densities, source)

    declarations = [declare_role(event, Role.EVENT) for event in events]
    declarations += [declare_role(symbol(name), Role.DENSITY) for name in sorted(densities - {"P"})]
    integrated = {part.args[1].name.lower() for part in nodes if part.op is ops.INTEGRAL}
    for part in nodes:
        for variable in _get_variables(part, interpretation):
            if variable.name not in random and variable.name not in densities:
                declarations.append(node(ops.RANDOM, variable))
                if part.name == "H" and variable.name[0].isupper() and variable.name.lower() not in integrated:
                    declarations.append(declare_role(variable, Role.DISCRETE))
    declarations = [_quantify_element(declaration) for declaration in declarations]
    declared_context = interpretation.assumptions.add_assumptions(*declarations)
    typings: list[Interpretation] = []
    for variables in _infer_varying_symbols(interpretation, densities):
        context = declared_context.add_assumptions(*(node(ops.VARIABLE, variable) for variable in variables))
        typing = interpretation._replace(assumptions=context)
        typings.append(typing.append_note("as a function of the parameters") if typings else typing)
    return tuple(typings)


def _resolve_differential_entropies(
    interpretation: Interpretation, continuous: set[str], source: Source
) -> Interpretation:
    """Return `interpretation` with h(X) as the entropy H(X), unless h is declared or also occurs inside a moment."""
    nodes = list(interpretation.iterate_nodes())
    applications = [part for part in nodes if _is_operator(part, {"h"}, interpretation)]
    if not applications or any(
        part in applications for moment in filter(is_moment, nodes) for part in get_nodes(moment)
    ):
        return interpretation
    capitals = {name for part in applications for name in get_free_symbols(part) if name.isupper()}
    if capitals & continuous:
        return interpretation.map_exprs(_rename_entropies)
    if variables := capitals & set("XYZ"):
        name = min(variables)
        message = f"h({name}) may be a differential entropy; assume '{name} continuous', or 'h function'"
        raise UnsupportedNotation(message, source.texts[0] if source.texts else "")
    return interpretation


def _rename_entropies(expr: Expr) -> Expr:
    if expr.op is ops.APPLY and expr.name == "h":
        return expr._replace(name="H")
    return expr.with_args(map(_rename_entropies, expr.args)) if expr.args else expr


def _quantify_element(declaration: Expr) -> Expr:
    subject = declaration.args[0]
    if subject.op is not ops.INDEX:
        return declaration
    return node(ops.FORALL, declaration.with_args((subject.with_args((_INDEX,)),)), node(ops.TUPLE, _INDEX))


def _is_operator(expr: Expr, names: frozenset[str] | set[str], interpretation: Interpretation) -> bool:
    return expr.op is ops.APPLY and expr.name in names and not interpretation.assumptions.is_function(expr.name)


def _get_variables(expr: Expr, interpretation: Interpretation) -> list[Expr]:
    """Return the names that must be random because `expr` is a statement of independence, an entropy or the like."""
    items: tuple[Expr, ...] = ()
    if expr.op is ops.INDEPENDENT:
        items = tuple(item for group in expr.args for item in group.args)
    elif _is_operator(expr, INFORMATION_MEASURES - {"KL"}, interpretation):
        has_bar = any(argument.name == "|" for argument in expr.args)
        items = tuple(item for item in expr.args if has_bar or item.name[:1] in ("x", "y", "z") or item.name.isupper())
    return [item for item in items if item.op in NAMED_OPS]


def _find_events(interpretation: Interpretation, declared: dict[str, set[str]]) -> list[Expr]:
    """Return the undeclared capitals and words inside P(...) that the problem never uses as numbers."""
    nodes = list(interpretation.iterate_nodes())
    operators = [part for part in nodes if _is_operator(part, {"P", "Prob"}, interpretation) or part.op in SET_OPS]
    leaves = [leaf for part in operators for item in part.args for leaf in get_event_leaves(item)]
    leaves += [
        part.args[0] for part in nodes if part.name == "indicator" and part.args and part.args[0].op in NAMED_OPS
    ]
    excluded = declared[ops.RANDOM] | declared[Role.EVENT] | declared[Role.PARTITION]
    for part in nodes:
        if is_support_sum(part):
            excluded.add(part.args[1].name)
        elif is_moment(part) or _is_operator(part, INFORMATION_MEASURES, interpretation):
            arguments = split_operator(part).arguments
            excluded.update(item.name for item in arguments)
            inner = [
                other for item in arguments for other in get_nodes(item) if other in operators
            ]  # as in E[P(A | X)]
            excluded.update(item.name for other in inner for item in split_operator(other).conditions)
        elif part.op is ops.EQ and any(side.op in SET_OPS or _is_complement_power(side) for side in part.args):
            continue
        elif part.op in (ops.ADD, ops.MUL, ops.DIV, ops.CALL, *COMPARISONS) and part.name != "indicator":
            excluded.update(argument.name for argument in part.args if argument.op in NAMED_OPS)
    events = [leaf for leaf in leaves if leaf.name not in excluded and _is_event_name(leaf.name)]
    events = [leaf._replace(name="+" if leaf.name == "-" else leaf.name.rstrip("'")) for leaf in events]
    names = {event.name for event in events} | declared[Role.EVENT]
    for part in nodes:  # what an event is independent of, or conditioned on, is an event unless it is used otherwise
        items = [item for group in part.args for item in group.args] if part.op is ops.INDEPENDENT else []
        if any(item.name in names for item in items):
            events += [item for item in items if item.op in NAMED_OPS and item.name not in excluded]
    return list(dict.fromkeys(event for event in events if event.name not in excluded))


def _is_complement_power(expr: Expr) -> bool:
    return expr.op is ops.POW and expr.args[1].name in ("c", "C")


def _is_event_name(name: str) -> bool:
    """Return whether `name` is a capital, a word or a sign. A small letter or a Greek one is a variable."""
    base = split_name(name).base
    return base[:1].isupper() or not base.isalpha() or (len(base) > 1 and base not in GREEK)


def _convert_event_notation(expr: Expr, event_names: set[str]) -> Expr:
    """Return `expr` with A^c, A', ¬A and Ā as complements and I_A as an indicator, where the grammar could not tell."""
    if expr.op is ops.DECLARED:
        return expr
    if _is_complement_power(expr) and expr.args[0].name in event_names:
        return node(ops.COMPLEMENT, expr.args[0])
    if expr.op is ops.SYMBOL and expr.name == "-" and "+" in event_names:
        return node(ops.COMPLEMENT, symbol("+"))
    if expr.op is ops.SYMBOL and expr.name.startswith("I_") and expr.name[2:] in event_names:
        return call("indicator", symbol(expr.name[2:]))
    if expr.op is ops.INDEX and expr.name == "I" and expr.args[0].name in event_names:
        return call("indicator", expr.args[0])
    if expr.op is ops.MEAN and expr.name in event_names:
        return node(ops.COMPLEMENT, symbol(expr.name))
    if expr.op in NAMED_OPS and expr.name not in event_names:
        for name in (expr.name.removesuffix("'"), expr.name.removeprefix("not_"), expr.name.removeprefix("bar_")):
            if name in event_names:
                return node(ops.COMPLEMENT, expr._replace(name=name))
    return (
        expr.with_args(_convert_event_notation(argument, event_names) for argument in expr.args) if expr.args else expr
    )


def _find_densities(
    interpretation: Interpretation, nodes: list[Expr], declared: set[str], random: set[str]
) -> set[str]:
    """Return the names of the densities. P counts as one wherever it is applied."""
    applications = [part for part in nodes if _is_operator(part, {part.name}, interpretation)]
    summed = {part.args[1].name for part in nodes if is_support_sum(part)}
    random = random | {name.lower() for name in random}
    names = set(declared)
    averaged = {leaf.name for part in nodes if is_moment(part) for leaf in get_nodes(part)}
    compared = {part.args[0].name for part in nodes if part.op in COMPARISONS and part not in interpretation.exprs}
    capitals = (averaged | (compared if any(part.name == "P" for part in applications) else set())) & set("XYZ")
    for binder in (part for part in nodes if part.op in (ops.SUM, ops.INTEGRAL)):  # the f of E[X] = ∫ x f(x) dx
        functions = {part.name for part in get_nodes(binder) if part in applications}
        if (
            functions & {"p", "P", "f"} == {"f"}
            and binder.args[1].name.capitalize() in averaged
            and "f" not in averaged
        ):
            names.add("f")
    for part in applications:
        parts, (_, base, subscript, _) = split_operator(part), split_name(part.name)
        if part.name == "KL":
            names.update(side.name for side in part.args if side.op is ops.SYMBOL or _has_density_letter(side))
        elif is_moment(part) or part.name == "H":
            items = parts.subscript if is_moment(part) else parts.arguments
            names.update(item.name for item in items if split_name(item.name).base in ("p", "q", "P", "Q", "pi"))
            names.update(item.name for item in parts.subscript if item.op is ops.APPLY)
        elif base in _DENSITY_LETTERS + _OTHER_LETTERS:
            variables = {argument.name for argument in parts.arguments}
            has_variable = not variables.isdisjoint(random | summed | capitals | set(map(str.lower, capitals))) or (
                base == "p" and len(variables) > 1
            )
            has_capital_subscript = base in "pfP" and subscript.strip("{")[:1] in ("X", "Y", "Z")
            if parts.conditions or has_capital_subscript or (base in _DENSITY_LETTERS and has_variable):
                names.add(part.name)
    if names:
        names.update(part.name for part in applications if split_name(part.name).base in _DENSITY_LETTERS)
    return names | {part.name for part in applications if part.name == "P"}


def _has_density_letter(expr: Expr) -> bool:
    return expr.op is ops.APPLY and split_name(expr.name).base in _DENSITY_LETTERS + _OTHER_LETTERS


def _reject_missing_ranges(nodes: list[Expr], densities: set[str], source: Source) -> None:
    """Raise the error that the grammar left open, for a sum without bounds whose body has no density after all."""
    for binder in filter(is_support_sum, nodes):
        if not any(part.name in densities or is_moment(part) for part in get_nodes(binder.args[0])):
            is_sum = binder.op is ops.SUM
            message = "say what this sum runs over" if is_sum else "an integral needs both of its limits"
            raise Unreadable(message, source.texts[0] if source.texts else "")


def _infer_varying_symbols(interpretation: Interpretation, densities: set[str]) -> list[list[Expr]]:
    """Return each plausible list of varying symbols: θ for p(θ | x) ∝ ..., and x or θ for a formula for p(x | θ)."""
    if any(assumption.op is ops.VARIABLE for assumption in interpretation.assumptions):
        return [[]]
    claims = [expr for expr in interpretation.exprs if expr.op in (ops.PROPTO, ops.PLUS_CONST)]
    left = claims[0].args[0] if len(claims) == len(interpretation.exprs) == 1 else symbol("")
    left = left.args[0] if left.op is ops.CALL and left.name == "log" else left
    if left.op is not ops.APPLY or left.name not in densities:
        return [[]]
    parts = split_operator(left)
    arguments, conditions = (
        [item for item in items if item.op is ops.SYMBOL] for items in (parts.arguments, parts.conditions)
    )
    is_formula = not any(part.op is ops.APPLY and part.name in densities for part in get_nodes(claims[0].args[1]))
    is_likelihood = (
        bool(conditions)
        and all(split_name(item.name).base in _DATA_LETTERS for item in arguments)
        and all(split_name(item.name).base not in _DATA_LETTERS for item in conditions)
    )
    return [arguments, conditions] if is_formula and is_likelihood else [arguments]


PROBABILITY_RULE = TypeRule(
    declare_events_and_densities,
    frozenset((ops.APPLY, ops.INDEPENDENT, "E", "Var", "Cov")),
    "assume 'as a function of theta', or of the data",
)
