"""Resolve the variables that documents leave implicit, as in [F(x)]_a^b, ∫ ... d(2u) and dℓ(θ̂)/dθ."""

from collections.abc import Iterable

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, PI, ZERO, E, Expr, mul, node, number, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.probability.operators import CONDITION_BAR
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.documents.context.quantities import Binders, has_op, rewrite_expr
from bayes_sym.parsing.grammar.evaluation import build_bound_difference

_CONVENTIONAL_VARIABLES = ("x", "z", "u", "t", "y", "theta", "r", "s", "v", "w")


def resolve_implicit_variables(expr: Expr, preceding_sides: Iterable[Expr]) -> Expr:
    """Return `expr` with explicit variables, inferred from its integrals and those of `preceding_sides`."""
    if not has_op(expr, ops.BETWEEN, ops.INTEGRAL, ops.DERIVATIVE):
        return expr
    measures = [part.args[1] for side in (expr, *preceding_sides) for part in walk(side) if part.op is ops.INTEGRAL]
    candidates = [measure.name for measure in measures if measure.op is ops.SYMBOL]

    def resolve_node(part: Expr) -> Expr:
        if not part.args:
            return part
        part = part.with_args(map(resolve_node, part.args))
        if part.op is ops.BETWEEN and (variable := _infer_variable(part.args[0], candidates, part.args[1:])):
            return build_bound_difference(part.args[0], variable, *map(_simplify_bound, part.args[1:]))
        if part.op is ops.INTEGRAL:
            return _resolve_integral(part, candidates)
        return _resolve_derivative(part) if part.op is ops.DERIVATIVE else part

    return resolve_node(expr)


def expand_primes(expr: Expr, chain_exprs: Iterable[Expr]) -> Expr:
    """Rewrite f'(x) as df(x)/dx, if one of `chain_exprs` differentiates a formula in f(x), such as log f(x)."""
    for derivative in (part for other in chain_exprs for part in walk(other) if part.op is ops.DERIVATIVE):
        body, variable = derivative.args
        for call in (part for part in walk(body) if part.op is ops.APPLY and part.args == (variable,)):
            expr = replace_subtree(expr, call._replace(name=call.name + "'"), node(ops.DERIVATIVE, call, variable))
    return expr


def find_variable_constants(exprs: Iterable[Expr]) -> set[Expr]:
    """Return those of π and e that `exprs` use as variables, as in 1 - π, p(x | e) and dπ."""
    variables: set[Expr] = set()
    for part in (part for expr in exprs for part in walk(expr)):
        if part.op is ops.ADD and -PI in part.args and ONE in part.args:
            variables.add(PI)
        elif part.op is ops.APPLY and (part.name in ("p", "P", "q") or CONDITION_BAR in part.args):
            variables.update(item for arg in part.args for item in (arg.args if arg.op is ops.EQ else (arg,)))
        elif part.op in (ops.INTEGRAL, ops.DERIVATIVE):
            variables.update(constant for constant in (PI, E) if part.args[1].name == constant.name)
    return variables & {PI, E}


def replace_constants(expr: Expr, constants: set[Expr]) -> Expr:
    """Return `expr` with a symbol for each of `constants`, except in the 2π of a density and in e^x."""

    def replace_constant(part: Expr, _: Binders) -> Expr | None:
        if part.op is ops.POW and part.args[0] == E and part.args[1].op is not ops.NUMBER:
            return E ** replace_constants(part.args[1], constants)
        if has_exponential and part.op is ops.MUL and part.args[:2] == (number(2), PI):
            return part
        return symbol(part.name) if part in constants else None

    has_exponential = any(part == E or part.name in ("exp", "sqrt") for part in get_nodes(expr))
    return rewrite_expr(expr, replace_constant)


def _infer_variable(body: Expr, candidates: list[str], bounds: Iterable[Expr] = ()) -> Expr | None:
    names = get_free_symbols(body)
    unbound = names.difference(*map(get_free_symbols, bounds))
    matches = [*(name for name in candidates if name in names), *(unbound if len(unbound) == 1 else ())]
    matches += [name for name in _CONVENTIONAL_VARIABLES if name in unbound]
    return symbol(matches[0]) if matches else None


def _simplify_bound(bound: Expr) -> Expr:
    """Simplify a bound that contains infinity, such as (-∞ - μ)/σ, to ±∞ or 0."""
    if bound in (INFINITY, -INFINITY) or INFINITY not in get_nodes(bound):
        return bound
    try:
        value = numeric.evaluate(
            replace_subtree(bound, INFINITY, number(10**60)), dict.fromkeys(get_free_symbols(bound), 2)
        )
    except numeric.EvaluationError:
        return bound
    if value > 100 or value < -100:
        return INFINITY if value > 0 else -INFINITY
    return ZERO if abs(float(value)) < 1e-20 else bound


def _resolve_integral(integral: Expr, candidates: list[str]) -> Expr:
    """Rewrite ∫ f d(g(u)) as ∫ f g'(u) du. If u or its bounds are ambiguous, return a node that is not a scalar."""
    body, measure, low, high = integral.args
    if measure.op is not ops.SYMBOL:
        conventional = [name for name in _CONVENTIONAL_VARIABLES if name in get_free_symbols(body)]
        variable = _infer_variable(measure, conventional + candidates)
        is_power = measure.op is ops.POW and measure.args[0] == variable
        has_invariant_bounds = (low, high) in ((ZERO, INFINITY), (ZERO, ONE)) or high.op is ops.UNSTATED
        if variable is None or (is_power and not has_invariant_bounds):
            return Expr(ops.BETWEEN, (integral, low, high))
        body, measure = mul(body, node(ops.DERIVATIVE, measure, variable)), variable
    return node(ops.INTEGRAL, body, measure, _simplify_bound(low), _simplify_bound(high))


def _resolve_derivative(derivative: Expr) -> Expr:
    """Rewrite dℓ(θ̂)/dθ as the derivative at θ̂, and df(x)/dx as f'(x)."""
    body, variable = derivative.args
    if body.op is not ops.APPLY:
        return derivative
    if variable.name not in get_free_symbols(body):
        parts = split_name(variable.name)
        same_base = [name for name in sorted(get_free_symbols(body)) if split_name(name).base == parts.base]
        matches = [name for name in same_base if split_name(name).subscript == parts.subscript] or same_base
        variable = symbol(matches[0]) if matches else variable
    return body._replace(name=body.name + "'") if body.args == (variable,) else node(ops.DERIVATIVE, body, variable)
