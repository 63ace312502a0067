"""C(X, Y), which is a binomial coefficient of counts and the covariance of random variables."""

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call
from bayes_sym.core.probability.operators import is_moment
from bayes_sym.core.traversal import get_nodes
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule
from bayes_sym.parsing.type_inference.random_variables import declare_random_variables, is_random_letter


def add_covariances(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Take C(X, Y) of two random variables as a covariance: certainly if they are declared and not averaged."""
    nodes = list(interpretation.iterate_nodes())
    binomials = {part for part in nodes if part.op is ops.CALL and part.name == "binomial"}
    if not binomials or not any(re.search(r"C\}?\s*(?:\\left)?[(\[]", text) for text in source.texts):
        return (interpretation,)

    def is_random(expr: Expr) -> bool:
        names = [part.name for part in get_nodes(expr) if part.op in (ops.SYMBOL, ops.INDEX, ops.MEAN)]
        return any(is_random_letter(name) or interpretation.assumptions.is_random(name) for name in names)

    def convert(expr: Expr) -> Expr:
        if expr in covariances:
            return call("Cov", *expr.args)
        return expr.with_args(map(convert, expr.args)) if expr.args else expr

    if not (covariances := {binomial for binomial in binomials if all(map(is_random, binomial.args))}):
        return (interpretation,)
    typings = declare_random_variables(interpretation.map_exprs(convert), source)
    averaged = {part for moment in filter(is_moment, nodes) for part in get_nodes(moment)}
    has_random_variables = any(part.op in (ops.RANDOM, ops.INDEPENDENT) for part in nodes)
    if has_random_variables and averaged.isdisjoint(covariances):
        return typings
    return interpretation, *(typing.append_note("with C as a covariance") for typing in typings)


COVARIANCE_RULE = TypeRule(add_covariances, frozenset(("E", "Var", "Cov", *"XYZ")), "write Cov(X, Y), or choose(X, Y)")
