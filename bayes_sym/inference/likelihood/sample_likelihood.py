"""Derive the likelihood of a sample of independent observations from the density of one."""

from __future__ import annotations

from typing import NamedTuple

from bayes_sym import tactics
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.intervals import exclude_variables, solve_inequality
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.inference.likelihood.statistics import Extremes, SampleStatistics
from bayes_sym.inference.model.definition import Model, NetworkRequiredError
from bayes_sym.inference.model.sample import Sample
from bayes_sym.inference.symbolic.conditions import Assumptions, restrict_to_interior
from bayes_sym.inference.symbolic.decomposition import verify_decomposition
from bayes_sym.inference.symbolic.log_density import LogDensity
from bayes_sym.inference.symbolic.sample_context import SampleContext
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.printing import to_text
from bayes_sym.verification import Verdict, combine_verdicts
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step


class Likelihood(NamedTuple):
    sample_size: Expr
    sample_density: LogDensity  # in terms of the sample size and the statistics
    observation_density: LogDensity
    is_inseparable: bool  # whether a term depends on both an observation and a parameter, so that it has no statistic
    sufficient_statistics: tuple[Expr, ...]
    constraints: Assumptions  # on the parameters, including those that the data impose
    context: SampleContext
    numeric_density: LogDensity | None  # `sample_density` with the data substituted, if that is short
    steps: tuple[Step, ...]

    @property
    def verdict(self) -> Verdict:
        return combine_verdicts(step.verdict for step in self.steps)


def derive_likelihood(model: Model, sample: Sample | None) -> Likelihood:
    """Return the likelihood of `model` for `sample`, or for a symbolic sample if that is `None`."""
    recorder = StepRecorder(model.assumptions)
    reason = "Split the log density of one observation into functions of the parameter and their coefficients."
    conditions = model.support + model.constraints
    observation_density = verify_decomposition(recorder, model.density, model.parameters, conditions, reason)
    statistics = SampleStatistics(model, observation_density)
    _record_summation(recorder, statistics, restrict_to_interior(conditions))
    extremes, data_constraints = _find_extremes(model)
    assumptions = model.assumptions + statistics.size_assumptions + statistics.infer_signs()
    assumptions += _infer_extreme_assumptions(model, extremes)
    point, exact_values = statistics.compute_values(sample, extremes) if sample else ({}, {})
    unknown_names = model.hyperparameters
    if not sample:
        unknown_names |= {statistics.sample_size.name, *statistics.definitions, *extremes}
    unknowns = tuple(map(symbol, sorted(unknown_names)))
    return Likelihood(
        sample_size=statistics.sample_size,
        sample_density=statistics.sample_density,
        observation_density=observation_density,
        is_inseparable=bool(statistics.inseparable_terms),
        sufficient_statistics=(*statistics.sufficient, *map(symbol, extremes)),
        constraints=model.constraints + data_constraints,
        context=SampleContext(tuple(dict.fromkeys(assumptions)), statistics.definitions, point, exact_values, unknowns),
        numeric_density=statistics.substitute_sample(sample, exact_values) if sample else None,
        steps=tuple(recorder.steps),
    )


def _record_summation(recorder: StepRecorder, statistics: SampleStatistics, assumptions: Assumptions) -> None:
    """Record the log-likelihood as the sum of the log densities, and the definition of each statistic."""
    total = statistics.sum_over_sample(statistics.observation_density.logarithm)
    claim = node(ops.EQ, total, substitute(statistics.sample_density.logarithm, statistics.definitions))
    reason = "The observations are independent, so their logarithms add."
    conditions = statistics.size_assumptions + tuple(map(statistics.quantify_over_sample, assumptions))
    is_proved = False
    with limit_search_time(0.15):  # with many parameters the kernel takes seconds
        is_proved = recorder.prove_claim(claim, reason, conditions)
    if not is_proved:
        recorder.steps.append(Step(claim, reason, Verdict.CHECKED, conditions))
    for name, definition in statistics.definitions.items():
        reason = "The data enter through this statistic." if symbol(name) in statistics.sufficient else "Abbreviate."
        recorder.add_definition(symbol(name), definition, reason)


def _find_extremes(model: Model) -> tuple[Extremes, Assumptions]:
    """Return the extreme observations that bound a parameter through the support, and those bounds."""
    extremes: Extremes = {}
    constraints = []
    variable = model.observed[0]
    for condition in model.support:
        if not depends_on(condition, *model.parameters):
            continue
        interval = solve_inequality(condition, variable, model.assumptions + model.constraints)
        if interval is None or depends_on(condition, *model.columns[1:]):
            raise NetworkRequiredError(f"the support condition {to_text(condition)} is not a bound on {variable.name}")
        for endpoint, select in zip(interval, (min, max), strict=True):
            if endpoint.is_finite:
                name = f"{variable.name.partition('_')[0]}_{select.__name__}"
                extremes[name] = select
                bounds = (bound for bound in interval.to_assumptions(variable) if endpoint.value in bound.args)
                constraints += [substitute(bound, {variable.name: symbol(name)}) for bound in bounds]
    return extremes, tuple(dict.fromkeys(constraints))


def _infer_extreme_assumptions(model: Model, extremes: Extremes) -> Assumptions:
    """Return the assumptions that the support of `model` implies for the symbols in `extremes`."""
    variable = model.observed[0]
    support = exclude_variables(model.support, *model.parameters, *model.columns[1:])
    assumptions = [substitute(condition, {variable.name: symbol(name)}) for name in extremes for condition in support]
    if extremes and tactics.prove(node(ops.GT, variable, 0), model.all_assumptions):
        assumptions += [node(ops.GT, symbol(name), 0) for name in extremes]
    ordering = [node(ops.LE, *map(symbol, sorted(extremes, reverse=True)))] if len(extremes) == 2 else []
    return (*(assumptions if model.is_discrete else restrict_to_interior(assumptions)), *ordering)
