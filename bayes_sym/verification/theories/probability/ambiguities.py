"""Notation whose literal meaning may not be the author's. A joint table does not refute a claim that has it."""

from __future__ import annotations

from itertools import combinations

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import ONE, Expr, call
from bayes_sym.core.names import split_name
from bayes_sym.core.probability.operators import is_moment, split_operator
from bayes_sym.core.probability.statement import Statement
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.printing.text import to_text
from bayes_sym.verification.theories.undefined_symbols import find_undefined_symbol


def find_ambiguity(statement: Statement, context: Context) -> str:
    """Return why a counterexample to `statement` may miss what its author means, or ""."""
    checks = (
        _check_parameterized_densities,
        _check_implicit_conditions,
        _check_conditional_divergences,
        _check_enumerated_values,
        _check_generic_elements,
        _check_unstated_supports,
        _check_listed_values,
        _check_generic_values,
        _check_variables_beside_values,
        _check_implicit_means,
        _check_operator_letters,
        _check_particular_events,
    )
    reason = next(filter(None, (check(statement) for check in checks)), "")
    return reason or _check_functions(statement, context) or find_undefined_symbol(statement.claim, context)


def _check_parameterized_densities(statement: Statement) -> str:
    families = statement.get_families()
    parameterized = {split_name(family).base for family in families if split_name(family).subscript}
    if parameterized & set(families) or (parameterized and any(item.op is ops.EQ for item in statement.premises)):
        return "it depends on how the densities with different parameters are related"
    return ""


def _check_implicit_conditions(statement: Statement) -> str:
    """In E[x] = ∫ x p(x | θ) dx, the expectation is for a fixed θ."""
    space = statement.space
    parts = [split_operator(part) for part in statement.nodes if space.is_density(part) or is_moment(part)]
    leaves = [leaf for part in parts for item in part.arguments for leaf in get_nodes(item)]
    described = {space.get_variable_name(leaf.name) for leaf in leaves}
    conditions = {item.name for part in parts for item in part.conditions if item.op is ops.SYMBOL}
    parameters = conditions - described - space.aliases.keys() - space.events - space.roles[ops.RANDOM]

    def is_unconditional_average(part: Expr) -> bool:
        is_entropy = space.is_information(part) and not space.is_density(part.args[0])
        return is_entropy or (part.op is ops.CALL and is_moment(part))

    if parameters and any(map(is_unconditional_average, statement.nodes)):
        return f"it depends on whether the expectation is conditional on {min(parameters)}; write that condition"
    return ""


def _check_conditional_divergences(statement: Statement) -> str:
    """Some books average KL(p(y | x) || q(y | x)) over x."""
    divergences = [part for part in statement.nodes if part.name == "KL" and statement.space.is_density(part.args[0])]
    densities = [split_operator(divergence.args[0]) for divergence in divergences]
    summed = {item for density in densities for item in density.arguments}
    free = statement.space.get_leaves(statement.claim)
    if any(item in summed and item in free for density in densities for item in density.conditions):
        return "it depends on whether a conditional divergence is averaged over its condition"
    return ""


def _check_enumerated_values(statement: Statement) -> str:
    """The sum over k of p(C_k), or of p(z = k), is usually meant to cover every value of one variable."""
    space = statement.space
    samples = {group[0].name for independence in statement.independences for group in independence.groups}
    for series in (part for part in statement.nodes if part.op is ops.SUM and not space.is_operator(part)):
        items = [item for part in get_nodes(series) if space.is_density(part) for item in part.args]
        for item in (item for item in items if series.args[1].name in get_free_symbols(item)):
            if item.op is ops.EQ or (item.op is ops.INDEX and item.name not in space.events | samples):
                return (
                    "it depends on whether the sum covers every value of one variable; "
                    "assume that, as in 'C_k partition' or 'z in {1, ..., K}'"
                )
    return ""


def _check_listed_values(statement: Statement) -> str:
    """Terms in p(y = 0) and p(y = 1), or in p(C_1) and p(C_2), are usually meant to cover every value of a variable."""
    sums = [part.args for part in get_nodes(statement.claim) if part.op is ops.ADD]
    complements = [statement.claim.args for side in statement.claim.args if side.op is ops.ADD and ONE in side.args]
    for terms in (*sums, *complements):
        for first, second in combinations([_get_listed_values(term, statement) for term in terms], 2):
            if names := {name for name, _ in first - second} & {name for name, _ in second - first}:
                return (
                    f"it depends on whether the terms cover every value of {min(names)}; "
                    "assume that, as in 'C_1, C_2 partition' or 'y in {0, 1}'"
                )
    return ""


def _get_listed_values(term: Expr, statement: Statement) -> set[tuple[str, Expr]]:
    """Return each argument y = 1 or C_1 of a density in `term`, with its letter. The x_1 of p(x_1, x_2) is no value."""
    space = statement.space
    groups = [[_get_letter(item) for item in part.args] for part in statement.nodes if space.is_density(part)]
    joint_letters = {letter for group in groups for letter in group if group.count(letter) > 1}
    values = set()
    for item in (item for part in get_nodes(term) if space.is_density(part) for item in split_operator(part).arguments):
        if item.op is ops.EQ and not get_free_symbols(item.args[1]):
            values.add((item.args[0].name, item))
        elif space.is_variable(item) and not space.is_event(item) and _get_letter(item) not in joint_letters:
            values.add((_get_letter(item), item))
    return {(name, item) for name, item in values if name and not statement.get_finite_range(name)}


def _get_letter(item: Expr) -> str:
    return item.name.partition("_")[0] if split_name(item.name).subscript.isdigit() else item.name


def _check_variables_beside_values(statement: Statement) -> str:
    """In E[X | Y] = Σ x p(x | y), the free y is the value that Y takes."""
    space = statement.space
    free_variables = {leaf.name for side in statement.claim.args for leaf in space.get_leaves(side)}
    for name in sorted(get_free_symbols(statement.claim) & space.aliases.keys()):
        if name.capitalize() == space.aliases[name] != name and space.aliases[name] in free_variables:
            return f"it depends on whether {name} is the value of {space.aliases[name]}; use one of them throughout"
    return ""


def _check_generic_values(statement: Statement) -> str:
    """The assumption E[Y | X = x] = 0 is usually meant for every x."""
    points = [part for item in statement.constraints for part in get_nodes(item)[1:] if part.op is ops.EQ]
    for variable, value in (point.args for point in points):
        if value.op is ops.SYMBOL and value.name != variable.name and value.name.capitalize() == variable.name:
            return f"it depends on whether an assumption holds for every {value.name}"
    return ""


def _check_implicit_means(statement: Statement) -> str:
    """The μ of X - μ is the mean of X, unless the problem has other notation for that mean."""
    space = statement.space
    nodes = get_nodes(statement.claim)
    equations = [item for item in (*statement.constraints, *statement.premises) if item.op is ops.EQ]
    defined_names = {name for equation in equations for name in get_free_symbols(equation)}
    conditions = [item for part in nodes if space.is_operator(part) for item in split_operator(part).conditions]
    defined_names.update(item.name for item in conditions)
    for variable, negated in (part.args for part in nodes if part.op is ops.ADD and len(part.args) == 2):
        name = negated.args[0].name if negated.op is ops.NEG else ""
        is_mean = name.partition("_")[0] == "mu" and name not in defined_names
        if is_mean and space.is_variable(variable) and call("E", variable) not in statement.nodes:
            return f"it depends on whether {name} is the mean of {variable.name}; if so, assume it"
    return ""


def _check_operator_letters(statement: Statement) -> str:
    """The E of `E g(X)` and the f of E[f] = Σ p(x) f(x) are parsed as factors, and |X| may count values."""
    space = statement.space
    nodes = get_nodes(statement.claim)
    for factors in (part.args for part in nodes if part.op is ops.MUL):
        for letter in (factor for factor in factors[:-1] if factor.op is ops.SYMBOL):
            if letter.name.partition("_")[0] == "E" or (letter.name in ("f", "g") and space.is_variable(letter)):
                return f"it depends on whether {letter.name} is a factor; write its argument in brackets everywhere"
    sizes = [part.args[0] for part in nodes if part.op is ops.CALL and part.name == "abs"]
    entropy_arguments = {item for part in nodes if space.is_information(part) for item in part.args}
    if alphabets := [item.name for item in sizes if item in entropy_arguments]:
        return f"it depends on whether |{alphabets[0]}| is the number of values of {alphabets[0]}"
    return ""


def _check_particular_events(statement: Statement) -> str:
    """The E of P(E) = 1 and the P of P(n, k) = n!/(n - k)! are particular ones, and A^* may be the complement of A."""
    space = statement.space
    operators = [part for part in statement.nodes if space.is_operator(part)]
    if statement.claim.op is ops.EQ and len(operators) == 1 and operators[0] in statement.claim.args:
        is_plain = space.is_density(operators[0]) and all(item.op is ops.SYMBOL for item in operators[0].args)
        is_one_event = len(operators[0].args) == 1 or space.events.isdisjoint(get_free_symbols(operators[0]))
        if is_plain and is_one_event and not statement.constraints and not statement.independences:
            return f"it depends on what {to_text(operators[0])} stands for; no assumption describes it"
    for name in sorted(space.events):
        if (base := name.removeprefix("star_")) != name and base in space.events:
            return f"it depends on whether {base}^* is the complement of {base}; write {base}^c if so"
    return ""


def _check_generic_elements(statement: Statement) -> str:
    """An assumption on the symbol X_i is probably meant for the symbol X_1 too."""
    for constraint in statement.constraints:
        indices = {name for part in get_nodes(constraint) if part.op is ops.INDEX for name in get_free_symbols(part)}
        if (
            unused := indices
            - get_free_symbols(statement.claim)
            - statement.generic_indices.get(constraint, frozenset())
        ):
            return f"it depends on whether an assumption holds for every {min(unused)}"
    names = [split_name(name) for name in statement.space.variables]
    for generic in (name for name in names if name.subscript in ("i", "j", "k", "n")):
        if any(other.base == generic.base and other.subscript.isdigit() for other in names):
            return f"it depends on whether {generic.base}_{generic.subscript} stands for each element of a sequence"
    return ""


def _check_unstated_supports(statement: Statement) -> str:
    """The x_i of a formula for E[X] are the values of X, and the n of H(X) <= log n is their number."""
    space = statement.space
    for constraint in statement.constraints:
        densities = [side for side in constraint.args if space.is_density(side) and get_free_symbols(side)]
        values = {name for density in densities for name in get_free_symbols(density)} - space.events
        if any(
            values & get_free_symbols(side)
            for side in constraint.args
            if not any(map(space.is_operator, get_nodes(side)))
        ):
            return "it depends on the support of a density that an assumption gives by a formula"
    plain_variables = {part.name for part in statement.nodes if part.op is ops.SYMBOL and space.is_variable(part)}
    has_entropy = any(map(space.is_information, statement.nodes))
    for part in statement.nodes:
        if part.op is ops.INDEX and part.name not in plain_variables and part.name.capitalize() in plain_variables:
            return f"it depends on whether the {part.name}_i are the values of {part.name.capitalize()}"
        if has_entropy and part.op is ops.CALL and part.name == "log" and not space.get_leaves(part):
            names = get_free_symbols(part) - space.aliases.keys()
            if names and not any(map(space.is_operator, get_nodes(part))):
                return f"it depends on whether {min(names)} is the number of values of a variable"
    return ""


def _check_functions(statement: Statement, context: Context) -> str:
    """An undeclared function that is never applied to a variable is a particular one, as F is in F(b) - F(a)."""
    space = statement.space
    if not statement.get_families():
        return ""
    applications = [part for part in statement.nodes if part.op is ops.APPLY and not space.is_operator(part)]
    arbitrary = {
        part.name for part in applications if any(space.has_value(item, space.variables) for item in part.args)
    }
    arbitrary = {name for name in arbitrary if name[0].islower()}.union(*space.roles.values())
    names = [part.name for part in applications if part.name not in arbitrary and not context.is_function(part.name)]
    return (
        f"it depends on what {names[0]}(...) stands for; assume '{names[0]} function' if it is arbitrary"
        if names
        else ""
    )
