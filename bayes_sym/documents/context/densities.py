"""Named densities, and the parameterizations that textbooks use for their last parameter."""

from collections.abc import Callable, Iterator
from functools import partial

from bayes_sym import distributions
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.probability.operators import build_operator
from bayes_sym.core.traversal import get_nodes
from bayes_sym.documents.context.quantities import Binders, has_op, rewrite_expr

Conversion = Callable[[Expr], Expr]

# For each family with known parameterizations: the conversions of the last parameter to the default one.
_CONVERSIONS: dict[str, tuple[Conversion, ...]] = {
    **dict.fromkeys(("Beta", "Binomial", "Bernoulli", "Poisson"), ()),
    **dict.fromkeys(("Gamma", "InverseGamma", "Exponential"), (lambda scale: 1 / scale,)),
    "Normal": (lambda deviation: deviation**2, lambda precision: 1 / precision),
}


def is_density(expr: Expr) -> bool:
    return expr.op is ops.APPLY and distributions.expand_densities(expr)[0].op is not ops.APPLY


def build_density(point: Expr, distribution: Expr) -> Expr:
    """Return the named density of `distribution` at `point`, as in Beta(θ | a, b)."""
    return build_operator(distribution.name, (point,), distribution.args)


def resolve_r_densities(expr: Expr) -> Expr:
    """Rewrite each density function of R, such as dgamma(x, a, b), as a named density. dnorm takes a deviation."""

    def resolve_call(part: Expr, _: Binders) -> Expr | None:
        is_call = part.op is ops.APPLY and part.name[:1] == "d" and len(part.name) > 3 and len(part.args) > 1
        if not is_call or not (family := distributions.find_family(part.name[1:])) or family.name not in _CONVERSIONS:
            return None
        point, *parameters = (arg for arg in part.args if arg.op is not ops.BAR)
        if family.name == "Normal" and parameters and parameters[-1].op is not ops.EQ:
            parameters[-1] **= 2
        return build_operator(family.name, (point,), tuple(parameters))

    return rewrite_expr(expr, resolve_call) if has_op(expr, ops.APPLY) else expr


def has_known_parameterizations(density: Expr) -> bool:
    return distributions.resolve_distribution(density).name in _CONVERSIONS


def iterate_reparameterizations(left: Expr, right: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Yield `left` and `right` under each other parameterization of one of their families."""
    for family in sorted(
        {distributions.resolve_distribution(part).name for part in get_nodes(left + right) if is_density(part)}
    ):
        for conversion in _CONVERSIONS.get(family, ()):
            callback = partial(_convert_density, family, conversion)
            yield rewrite_expr(left, callback), rewrite_expr(right, callback)


def iterate_other_distributions(distribution: Expr) -> Iterator[Expr]:
    """Yield what `distribution` denotes under each other parameterization of its family."""
    for conversion in _CONVERSIONS.get(distribution.name, ()):
        yield distribution.with_args((*distribution.args[:-1], conversion(distribution.args[-1])))


def _convert_density(family: str, conversion: Conversion, part: Expr, _: Binders) -> Expr | None:
    if not is_density(part) or distributions.resolve_distribution(part).name != family or part.args[-1].op is ops.EQ:
        return None
    return part.with_args((*part.args[:-1], conversion(part.args[-1])))
