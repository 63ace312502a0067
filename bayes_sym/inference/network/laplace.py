"""The Laplace approximation: the normal density that matches the posterior's curvature at its mode."""

from __future__ import annotations

from flint import arb

from bayes_sym import distributions, kernel, numeric
from bayes_sym.algebra import simplify_for_display
from bayes_sym.core import ops
from bayes_sym.core.expr import PI, Expr, call, node
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_operations
from bayes_sym.inference.model.definition import join_components
from bayes_sym.inference.network.maxima import NEWTON_METHOD, derive_mode, find_smooth_maximum
from bayes_sym.inference.network.posterior import NetworkPosterior
from bayes_sym.inference.network.quantities import build_quantity_result
from bayes_sym.inference.results.cross_check import Formula
from bayes_sym.inference.results.decimals import WORKING_BITS
from bayes_sym.inference.results.labels import DATA, build_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.families import build_family
from bayes_sym.inference.symbolic.simplification import simplify_expression
from bayes_sym.runtime.precision import working_precision
from bayes_sym.verification.steps import StepRecorder

_MAX_DIMENSION = 8


def derive_laplace_approximation(posterior: NetworkPosterior, has_evidence: bool) -> dict[str, Result]:
    """Return the approximating distribution and, if `has_evidence`, the approximate log evidence."""
    joint, context = posterior.joint, posterior.context
    if joint.domain.integers or any(constraint.op is ops.EQ for constraint in joint.domain.constraints):
        raise numeric.UnknownValueError("it needs continuous parameters that no equation constrains")
    if len(joint.variables) > _MAX_DIMENSION:
        raise numeric.UnknownValueError(f"it is supported for at most {_MAX_DIMENSION} parameters")
    label, evidence_label = build_label("q", join_components(joint.variables)), call("log", build_label("q", DATA))
    if formulas := _derive_formulas(posterior, label):
        results = [
            build_quantity_result(*pair, context) for pair in zip((label, evidence_label), formulas, strict=True)
        ]
    elif context.is_numeric:
        results = _compute_results(posterior, label, evidence_label)
    else:
        raise numeric.UnknownValueError("the mode has no closed form; with data, it is computed")
    return dict(zip(("laplace_approximation", "laplace_log_evidence")[: 1 + has_evidence], results, strict=False))


def _derive_formulas(posterior: NetworkPosterior, label: Expr) -> tuple[Formula, Formula] | None:
    """Return the normal distribution and the log evidence, if the mode of a sole parameter is a stationary formula."""
    joint, context, log_kernel = posterior.joint, posterior.context, posterior.joint.log_kernel
    if len(joint.variables) > 1 or not get_operations(log_kernel).isdisjoint((ops.SUM, "abs", "indicator")):
        return None
    [variable], result = joint.variables, derive_mode(joint, label, "the posterior density")
    if (mode := result.formula or result.exact) is None or ops.ARGMAX in get_operations(mode):
        return None
    interior = joint.domain.get_assumptions([variable.name])
    conditions = result.conditions + tuple(substitute(each, {variable.name: mode}) for each in interior)
    if context.refutes_any(conditions):
        return None
    recorder = StepRecorder(context.assumptions + context.remove_implied(conditions))
    first = simplify_for_display(kernel.differentiate(log_kernel, variable))
    second = simplify_for_display(kernel.differentiate(first, variable))
    second_derivative = node(ops.DERIVATIVE, node(ops.DERIVATIVE, log_kernel, variable), variable)
    at_mode = {variable.name: mode}
    variance = simplify_expression(-1 / substitute(second, at_mode), recorder.assumptions)
    claims = (
        (node(ops.EQ, substitute(first, at_mode), 0), "The derivative of the log posterior is zero at the mode.", ()),
        (node(ops.EQ, second_derivative, second), "Differentiate the log posterior twice.", interior),
        (node(ops.EQ, -1 / substitute(second, at_mode), variance), "The variance is the inverse curvature there.", ()),
    )
    if not all(recorder.prove_claim(*claim) for claim in claims):
        return None
    steps = (*posterior.builder.steps, *result.steps, *recorder.steps)
    family = distributions.label_parameters(build_family("Normal", mode, variance))
    log_evidence = joint.log_constant + substitute(log_kernel, at_mode) + call("log", 2 * PI * variance) / 2
    formula = Formula(family, conditions, steps, is_general=not posterior.network.has_data)
    return formula, formula._replace(value=simplify_for_display(log_evidence))


def _compute_results(posterior: NetworkPosterior, label: Expr, evidence_label: Expr) -> list[Result]:
    maximum, size = find_smooth_maximum(posterior.joint), len(posterior.joint.variables)
    log_constant = posterior.evaluate(Formula(posterior.joint.log_constant))
    with working_precision(WORKING_BITS):
        entries = [_snap_to_zero(entry) for entry in (*maximum.location, *maximum.precision.inv().entries())]
        log_volume = (size * (2 * arb.pi()).log() - maximum.precision.det().log()) / 2
        log_evidence = log_constant + maximum.log_kernel + log_volume
    result = build_quantity_result(label, tuple(entries), posterior.context, NEWTON_METHOD)
    assert result.decimals is not None
    mean, covariance = result.decimals.args[:size], result.decimals.args[size:]
    rows = [join_components(covariance[start : start + size]) for start in range(0, size**2, size)]
    family = distributions.label_parameters(build_family("Normal", join_components(mean), join_components(rows)))
    evidence = build_quantity_result(evidence_label, log_evidence, posterior.context, NEWTON_METHOD)
    return [result.with_fields(decimals=family, family_parameters=tuple(map(float, entries))), evidence]


def _snap_to_zero(ball: arb) -> arb:
    return arb(0) if ball.contains(0) and ball.rad() < 1e-18 else ball
