"""The maximum of a likelihood or a posterior in several parameters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from bayes_sym import numeric
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.intervals import make_strict
from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, add, call, node
from bayes_sym.core.substitution import substitute
from bayes_sym.inference.likelihood.maximum import MAXIMIZATION_METHOD, MaximizationProblem
from bayes_sym.inference.posterior.joint.closed_form import JointForm
from bayes_sym.inference.results.cross_check import build_nonexistent_result, cross_check_formula
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.conditions import Assumptions, restrict_to_interior
from bayes_sym.inference.symbolic.log_density import Terms
from bayes_sym.inference.symbolic.sample_context import Point
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step

_GLOBAL_MAXIMUM_REASON = "Every other point gives less."
_MAX_PROVED_SIMPLEX_SIZE = 4  # beyond it the search for a proof ends at its timeout


def derive_joint_mode(
    problem: MaximizationProblem, terms: Terms, form: JointForm | None, label: Expr, subject: str
) -> Result:
    """Return the mode of `form`, the closed form of the log kernel `terms`, cross-checked against `problem`.

    Without `form`, the mode is numeric. `subject` names the objective in the reason for a missing maximum.
    """
    if form is None:
        return problem.derive_result(label, subject)
    context, variables = problem.context, problem.variable.args
    if context.refutes_any(map(form.expand_abbreviations, form.mode_conditions)):
        reason = f"{subject} has no single maximum: it is flat along a line, or grows without bound"
        return build_nonexistent_result(label, reason)
    mode = node(ops.TUPLE, *(form.mode[variable] for variable in variables))
    # A condition is made strict unless it is known to hold with equality.
    conditions = tuple(
        each if context.decide_condition(form.expand_abbreviations(node(ops.EQ, *each.args))) else make_strict(each)
        for each in form.mode_conditions
    )
    objective = simplify_for_display(call("exp", form.log_kernel)) if form.is_dirichlet else form.log_kernel
    claim = node(ops.EQ, node(ops.ARGMAX, objective, problem.variable), mode)
    recorder, is_proved = StepRecorder(context.assumptions + conditions), False
    with limit_search_time():
        if not form.is_dirichlet:
            is_proved = recorder.prove_claim(claim, _GLOBAL_MAXIMUM_REASON, problem.constraints)
        elif len(variables) <= _MAX_PROVED_SIMPLEX_SIZE and all(condition.op is ops.GT for condition in conditions):
            is_proved = _prove_simplex_maximum(recorder, claim, problem.constraints)
    steps = recorder.steps if is_proved else [Step(claim, _GLOBAL_MAXIMUM_REASON, Verdict.CHECKED)]
    evaluate = partial(_maximize_on_simplex, terms, variables) if form.is_dirichlet else problem.find_maximizer
    formula = form.build_formula(mode, conditions, steps, context)
    return cross_check_formula(label, formula, context, evaluate, MAXIMIZATION_METHOD)


def _prove_simplex_maximum(recorder: StepRecorder, claim: Expr, constraints: Assumptions) -> bool:
    """Prove the argmax `claim` in the interior of the simplex, and that its objective vanishes on each face."""
    reason = "Inside the simplex, every other point gives less."
    if not recorder.prove_claim(claim, reason, restrict_to_interior(constraints)):
        return False
    objective, variables = claim.args[0].args
    signs = tuple(node(ops.GE, variable, 0) for variable in variables.args)
    for index, variable in enumerate(variables.args):
        face_claim = node(ops.EQ, substitute(objective, {variable.name: ZERO}), 0)
        if not recorder.prove_claim(face_claim, "" if index else "On each face of the simplex it is zero.", signs):
            return False
    return True


def _maximize_on_simplex(terms: Terms, variables: Sequence[Expr], point: Point) -> numeric.Value:
    """Return the numeric maximizer, found for each outcome against all other outcomes merged."""
    maximizer, total = [], add(*terms.values())
    for variable in variables:
        exponent = terms.get(call("log", variable), ZERO)
        objective = variable**exponent * (1 - variable) ** (total - exponent)
        bounds = (node(ops.GE, variable, 0), node(ops.LE, variable, 1))
        maximizer.append(numeric.maximize(objective, variable, point, bounds).location)
    return tuple(maximizer)
