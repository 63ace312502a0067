"""Find the closed form of a kernel in several parameters."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.intervals import Interval
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.inference.posterior.joint.closed_form import JointForm
from bayes_sym.inference.posterior.joint.dirichlet import match_dirichlet
from bayes_sym.inference.posterior.joint.gaussian import match_gaussian
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.log_density import Terms
from bayes_sym.inference.symbolic.sample_context import SampleContext
from bayes_sym.inference.symbolic.simplification import contains_op


def find_joint_form(
    terms: Terms, variables: Sequence[Expr], constraints: Assumptions, context: SampleContext
) -> JointForm | None:
    """Return the Dirichlet or Gaussian form of the log kernel `terms` under `constraints`, or `None`."""
    if any(contains_op(function, ops.SUM) for function in terms):
        return None
    if any(constraint.op is ops.EQ for constraint in constraints):
        return match_dirichlet(terms, variables, constraints, context)
    intervals = solve_ranges(variables, constraints, context)
    return match_gaussian(terms, intervals, context) if intervals else None


def solve_ranges(
    variables: Sequence[Expr], constraints: Assumptions, context: SampleContext
) -> dict[Expr, Interval] | None:
    """Return the range of each of `variables`, or `None` if a constraint involves more than one of them."""
    if any(sum(depends_on(constraint, variable) for variable in variables) > 1 for constraint in constraints):
        return None
    return {variable: context.solve_range(variable, constraints).interval for variable in variables}
