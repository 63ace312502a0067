"""Changes of variable that turn an event about several parameters into an event about one."""

from __future__ import annotations

from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import collect_coefficients
from bayes_sym.algebra.intervals import Interval
from bayes_sym.algebra.terms import split_power
from bayes_sym.core.expr import COMPARISONS, INFINITY, ONE, ZERO, Expr, add, call, get_rational_value, node
from bayes_sym.core.substitution import replace_subtree, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.network.joint import JointDensity


def isolate_linear_combination(joint: JointDensity, function: Expr) -> tuple[JointDensity, Expr]:
    """If `function` is an event that compares a sum of unbounded parameters, make that sum a parameter.

    The new parameter takes the name of one that it replaces. The Jacobian is constant, so it cancels.
    """
    comparisons = [part for part in walk(function) if part.op in COMPARISONS]
    if function.name != "indicator" or not comparisons:
        return joint, function
    terms = joint.collect(simplify_for_display(comparisons[0].args[0] - comparisons[0].args[1]))
    terms.pop(ONE, None)
    is_linear = all(joint.domain.ranges.get(key) == Interval() and key not in joint.domain.integers for key in terms)
    if len(terms) < 2 or not is_linear or joint.domain.constraints or None in map(get_rational_value, terms.values()):
        return joint, function
    (pivot, coefficient), *others = terms.items()
    values = {pivot.name: (pivot - add(*(value * key for key, value in others))) / coefficient}
    for comparison in comparisons:
        difference = joint.collect(simplify_for_display(substitute(comparison.args[0] - comparison.args[1], values)))
        function = replace_subtree(
            function, comparison, node(comparison.op, add(*(value * key for key, value in difference.items())), 0)
        )
    return joint.change_variables(values, joint.domain, ZERO), function


def isolate_ratio(joint: JointDensity, function: Expr) -> tuple[JointDensity, Expr]:
    """If `function` is an event about the ratio of two Gamma variables, replace the first by their scaled ratio."""
    variables = [variable for variable in joint.variables if variable.name in get_free_symbols(function)]
    if function.name != "indicator" or function.args[0].op not in COMPARISONS or len(variables) != 2:
        return joint, function
    (first, second), comparison = variables, function.args[0]
    for variable in variables:
        own = {key for key in joint.terms if variable.name in get_free_symbols(key)}
        is_gamma = variable in own and own <= {variable, call("log", variable)}
        is_continuous = variable not in joint.domain.integers and not joint.domain.constraints
        if not (is_gamma and is_continuous and joint.domain.ranges[variable].limits == (ZERO, INFINITY)):
            return joint, function
    rates = [simplify_for_display(-joint.terms[variable]) for variable in variables]
    values = {first.name: first * second * rates[1] / rates[0]}
    difference = simplify_for_display(substitute(comparison.args[0] - comparison.args[1], values))
    [(power, coefficient), *others] = collect_coefficients(difference, (second,)).items()
    if others or power != ONE and split_power(power)[0] != second:
        return joint, function
    return joint.change_variables(values, joint.domain, call("log", second)), call(
        "indicator", node(comparison.op, coefficient, 0)
    )
