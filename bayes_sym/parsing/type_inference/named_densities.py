"""Expand the densities, entropies and divergences of named distributions: N(x | m, v), KL(N(a, 1) || N(b, 1))."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import BINDERS, INFINITY, ONE, ZERO, Expr, call, node
from bayes_sym.core.substitution import create_fresh_symbol
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, get_nodes, get_operations
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule
from bayes_sym.runtime.errors import InputError, Unreadable

_UNSTATED = Expr(ops.UNSTATED)
_SEPARATORS = (Expr(ops.BAR, name="|"), Expr(ops.BAR, name=";"))
# Elsewhere g(x; a, b) or t(x | n) is an arbitrary function. Books order the parameters of St(x | ...) differently.
_SHORT_NAMES = ("N", "U")
_AMBIGUOUS_NAMES = ("St", "mu", "Student")


def match_density(expr: Expr) -> tuple[Expr, Expr] | None:
    """Return the point and the distribution of a named density of one variable, or None if `expr` is not one."""
    if expr.op is not ops.APPLY or len(expr.args) < 3 or expr.args[1] not in _SEPARATORS:
        return None
    if (len(expr.name) == 1 and expr.name not in _SHORT_NAMES) or expr.name in _AMBIGUOUS_NAMES:
        return None
    from bayes_sym.distributions import build_support, resolve_distribution

    try:
        distribution = resolve_distribution(expr._replace(name="N") if expr.name == "phi" else expr)
        build_support(distribution, expr.args[0])
        return expr.args[0].args[-1] if expr.args[0].op is ops.EQ else expr.args[0], distribution
    except InputError:
        return None


def fill_support(operator: Expr) -> Expr:
    """Give the sum or integral `operator`, which has no limits, the support of the named densities in its body."""
    body, variable = operator.args[:2]
    applications = [
        part for part in get_nodes(body) if part.op is ops.APPLY and variable.name in get_free_symbols(part)
    ]
    matches = [match for match in map(match_density, applications) if match]
    if not matches or len(matches) < len(applications):
        return operator
    from bayes_sym.distributions.ranges import Range, get_range

    ranges = {get_range(distribution) for point, distribution in matches if point == variable}
    if not ranges and all(item.name == "Normal" and item.args[0] == variable for _, item in matches):
        ranges = {Range(-INFINITY, INFINITY, is_discrete=False)}  # the density is symmetric in its point and its mean
    if not ranges or any(item.is_discrete != (operator.op is ops.SUM) for item in ranges):
        return operator
    lows, highs = {item.low for item in ranges}, {item.high for item in ranges}
    if len(lows) > 1 and operator.op is ops.SUM:
        return operator
    low, high = lows.pop() if len(lows) == 1 else -INFINITY, highs.pop() if len(highs) == 1 else INFINITY
    return operator.with_args((body, variable, low, high))


class _DensityExpander:
    """Rewrites the formulas of one interpretation, and collects the assumptions that the families bring."""

    def __init__(self, interpretation: Interpretation) -> None:
        self.context = interpretation.assumptions
        self.assumptions: list[Expr] = []
        self.constrained_names = {part.name for assumption in self.context for part in get_nodes(assumption)}
        operations = set().union(*map(get_operations, interpretation.exprs))
        self.is_piecewise = not operations.isdisjoint(("cases", "indicator"))

    def expand_node(self, expr: Expr, bound_names: frozenset[str] = frozenset()) -> Expr:
        if not expr.args:
            return expr
        if expr.op in (ops.SUM, ops.INTEGRAL) and expr.args[2:] == (_UNSTATED, _UNSTATED):
            expr = fill_support(expr)
        if expr.op in BINDERS and expr.op not in (ops.ARGMAX, ops.ARGMIN):
            bound_names |= {variable.name for variable in get_bound_variables(expr)}
        is_sample = expr.op in (ops.SUM, ops.PRODUCT) and expr.args[2] == ONE and expr.args[3].op is ops.SYMBOL
        if is_sample and any(map(match_density, get_nodes(expr))):
            self._assume_conditions((node(ops.GE, expr.args[3], ZERO),), bound_names)
        expr = expr.with_args(self.expand_node(argument, bound_names) for argument in expr.args)
        if expr.op is not ops.APPLY or self.context.is_function(expr.name):
            return expr
        if expr.name in ("KL", "H") and expr.args[0].op is ops.DISTRIBUTION:
            return self._expand_information(expr, bound_names)
        if expr.name == "Phi" and (match := match_density(expr._replace(name="N"))):
            self._assume_parameters(match[1], bound_names)
            return call("Phi", (match[0] - match[1].args[0]) / call("sqrt", match[1].args[1]))
        match = match_density(expr)
        return self._expand_density(*match, bound_names) if match else expr

    def _expand_density(self, point: Expr, distribution: Expr, bound_names: frozenset[str]) -> Expr:
        """Return the density, which is 0 off its support. A free symbol without a range is taken in the support."""
        from bayes_sym.distributions import build_density, build_support

        self._assume_parameters(distribution, bound_names)
        density, support = build_density(distribution, point), build_support(distribution, point)
        bounds = tuple(condition for condition in support if condition.op is not ops.INTEGER)
        is_name = point.op in (ops.SYMBOL, ops.INDEX) and point.name not in bound_names
        if is_name:
            self._assume_conditions(tuple(condition for condition in support if condition not in bounds), bound_names)
        has_fixed_support = not any(get_free_symbols(bound) & bound_names - get_free_symbols(point) for bound in bounds)
        if is_name and has_fixed_support and not self.is_piecewise and point.name not in self.constrained_names:
            self._assume_conditions(bounds, bound_names)
            return density
        return _restrict_density(density, bounds)

    def _expand_information(self, expr: Expr, bound_names: frozenset[str]) -> Expr:
        """Return the entropy of a distribution, or the divergence of one from another, as a sum or an integral."""
        from bayes_sym.distributions import build_density, resolve_distribution
        from bayes_sym.distributions.ranges import get_range

        distributions = [resolve_distribution(argument) for argument in expr.args[::2]]
        point, ranges = create_fresh_symbol("x", expr), list(map(get_range, distributions))
        if ranges[0].is_discrete != ranges[-1].is_discrete:
            raise InputError("a divergence needs two discrete or two continuous distributions")
        for distribution in distributions:
            self._assume_parameters(distribution, bound_names)
        density = build_density(distributions[0], point)
        if expr.name == "H":
            return -ranges[0].build_operator(density * call("log", density), point)
        other = build_density(distributions[1], point)
        other = other if ranges[0] == ranges[1] else _restrict_density(other, ranges[1].build_bounds(point))
        return ranges[0].build_operator(density * call("log", density / other), point)

    def _assume_parameters(self, distribution: Expr, bound_names: frozenset[str]) -> None:
        from bayes_sym.distributions.ranges import build_implied_conditions

        self._assume_conditions(build_implied_conditions(distribution, self.constrained_names), bound_names)

    def _assume_conditions(self, conditions: tuple[Expr, ...], bound_names: frozenset[str]) -> None:
        """Assume each condition that has free names only, or bound ones only as the indices of elements."""
        for condition in conditions:
            parts = get_nodes(condition)
            indices = [index for part in parts if part.op is ops.INDEX for index in part.args]
            bound_symbols = [part for part in parts if part.op is ops.SYMBOL and part.name in bound_names]
            if bound_symbols and len(bound_symbols) == sum(index in bound_symbols for index in indices):
                self.assumptions.append(node(ops.FORALL, condition, node(ops.TUPLE, *dict.fromkeys(bound_symbols))))
            elif not bound_symbols:
                self.assumptions.append(condition)


def _restrict_density(density: Expr, bounds: tuple[Expr, ...]) -> Expr:
    if not bounds:
        return density
    return call("cases", density, bounds[0] if len(bounds) == 1 else Expr(ops.AND, bounds), ZERO)


def expand_named_densities(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Replace each named density by its formula, except where a formula is a distribution as a whole."""
    if any(expr.op in (ops.DISTRIBUTED_AS, ops.DISTRIBUTION) or match_density(expr) for expr in interpretation.exprs):
        return (interpretation,)
    expander = _DensityExpander(interpretation)
    try:
        expanded = interpretation.map_exprs(expander.expand_node)
    except InputError as error:
        raise Unreadable(str(error), source.texts[0]) from None
    return (expanded._replace(assumptions=Context(dict.fromkeys((*expanded.assumptions, *expander.assumptions)))),)


NAMED_DENSITY_RULE = TypeRule(expand_named_densities, frozenset((ops.BAR, ops.DISTRIBUTION)))
