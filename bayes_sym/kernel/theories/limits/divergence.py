"""Divergence of a sum or integral, by the comparison test."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.kernel.context.ranges import get_infinity_sign
from bayes_sym.kernel.context.scope import Scope, backtrack_on_failure
from bayes_sym.kernel.context.side_conditions import require_sign
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.order.signs import NONZERO, POSITIVE
from bayes_sym.kernel.theories.limits.evaluation import compute_one_sided_limit


def check_divergence(scope: Scope, expr: Expr) -> None:
    """Prove that near one endpoint the body of `expr` has constant sign and magnitude at least c/x."""
    if expr.op not in (ops.SUM, ops.INTEGRAL):
        raise RuleNotApplicable("only a sum or an integral can diverge")
    body, variable, *endpoints = expr.args
    points = [None if get_infinity_sign(endpoint) else scope.normalize(endpoint) for endpoint in endpoints]
    if get_infinity_sign(endpoints[0]) > 0 or get_infinity_sign(endpoints[1]) < 0:
        raise RuleNotApplicable("the endpoints are in reverse order")
    if points[0] and points[1]:
        require_sign(scope, points[1] - points[0], POSITIVE)
    for endpoint, point, side in zip(endpoints, points, (1, -1), strict=True):
        if point and (expr.op is ops.SUM or variable.name in get_free_symbols(endpoint)):
            continue
        weighted_body = body * (variable - endpoint if point else variable)
        with backtrack_on_failure(scope.state.steps):
            value = compute_one_sided_limit(scope, weighted_body, variable.name, point, side, expr.op is ops.SUM)
            if isinstance(value, Form):
                require_sign(scope, value, NONZERO)
            scope.use_lemma("comparison-test")
            scope.record_step("comparison-test", endpoint=endpoint)
            return
    raise RuleNotApplicable("no divergence was found at either endpoint")
