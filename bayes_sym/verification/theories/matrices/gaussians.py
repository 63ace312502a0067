"""Reduce a claim such as Ax + b ~ N(m, S) to two moments: an affine function of Gaussian vectors is Gaussian."""

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node
from bayes_sym.core.matrices import Declarations, get_keys
from bayes_sym.distributions import find_family


def build_moment_claims(claim: Expr, declarations: Declarations) -> tuple[Expr, ...]:
    """Return the equations of the mean and the covariance that are equivalent to the `~` of `claim`, or ()."""
    subject, distribution, *conditions = map(declarations.expand_definitions, claim.args)
    family = find_family(distribution.name)
    is_normal = family and family.name == "Normal" and [item.op is ops.EQ for item in distribution.args] == [False] * 2
    if conditions or not is_normal or declarations.random_keys & get_keys(distribution):
        return ()
    keys = declarations.random_keys & get_keys(subject)
    if not keys or not keys <= declarations.distributions.keys() or not _is_affine(subject, keys):
        return ()
    return tuple(
        node(ops.EQ, call(name, subject), value) for name, value in zip(("E", "Var"), distribution.args, strict=True)
    )


def _is_affine(expr: Expr, keys: set[str]) -> bool:
    """Return whether `expr` is affine in the names `keys` jointly."""
    dependent = [argument for argument in expr.args if keys & get_keys(argument)]
    if expr.op is ops.SYMBOL or not keys & get_keys(expr):
        return True
    is_linear = (
        expr.op in (ops.ADD, ops.NEG, ops.TRANSPOSE, ops.BLOCKS)
        or (expr.op in (ops.MUL, ops.MATMUL) and len(dependent) == 1)
        or (expr.op is ops.DIV and not keys & get_keys(expr.args[1]))
    )
    return is_linear and all(_is_affine(argument, keys) for argument in dependent)
