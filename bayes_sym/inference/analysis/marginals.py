"""The results of each parameter's marginal in a joint posterior."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from bayes_sym import distributions, numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.inference.analysis.base import add_premises
from bayes_sym.inference.analysis.univariate import UnivariateAnalysis
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood
from bayes_sym.inference.model.statements import build_family_statement
from bayes_sym.inference.posterior.joint.summaries import JointPosterior
from bayes_sym.inference.results.cross_check import Formula, build_result
from bayes_sym.inference.results.labels import build_posterior_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.log_density import LogDensity
from bayes_sym.inference.symbolic.sample_context import STATISTIC_DIGITS, SampleContext
from bayes_sym.inference.symbolic.simplification import simplify_expression
from bayes_sym.printing import to_text
from bayes_sym.verification import Verdict, combine_verdicts
from bayes_sym.verification.steps import StepRecorder


class MarginalAnalysis:
    """Analyzes the marginal of `variable` as the prior of a one-parameter model that has no data."""

    def __init__(self, posterior: JointPosterior, variable: Expr, level: Fraction) -> None:
        self.variable, self.context = variable, posterior.context
        family, subscript = posterior.form.marginals[variable], variable.name.replace("_", "")
        self.formula = posterior.build_formula(distributions.label_parameters(family))
        self.definitions = {
            f"{letter}_{subscript}": posterior.form.expand_abbreviations(parameter)
            for letter, parameter in zip("pqr", family.args, strict=False)
        }
        prior = build_family_statement((variable,), family.with_args(map(symbol, self.definitions)))
        model = posterior.model._replace(
            parameters=(variable,),
            prior=prior.terms,
            constraints=(),
            assumptions=prior.conditions,
            statements=(prior, prior),
        )
        constant, context = LogDensity(ZERO, {}), self._build_context(prior.conditions)
        likelihood = Likelihood(posterior.likelihood.sample_size, constant, constant, False, (), (), context, None, ())
        self.analysis = UnivariateAnalysis(model, likelihood, level)

    def _build_context(self, assumptions: Assumptions) -> SampleContext:
        """Return the context of the marginal's abbreviated parameters, with their values if the data determine them."""
        if not self.context.is_numeric:
            return SampleContext(assumptions, {}, {}, {}, tuple(map(symbol, self.definitions)))
        point = {
            name: numeric.evaluate(definition, self.context.point, digits=STATISTIC_DIGITS)
            for name, definition in self.definitions.items()
        }
        return SampleContext(assumptions, {}, point, {}, ())

    def derive_result(self, name: str) -> Result:
        """Return the marginal's result `name` in the symbols of the joint model."""
        if name == "posterior":
            return build_result(build_posterior_label(name, self.variable), self.formula, self.context)
        result = self.analysis.derive_results(name)[name]
        if result.formula is None or result.verdict == Verdict.DEFINITION:
            return add_premises(result, self.formula.steps)
        recorder = StepRecorder()
        for abbreviation, definition in self.definitions.items():
            reason = "" if recorder.steps else f"Name the parameters of the marginal of ${to_text(self.variable)}$."
            recorder.add_definition(symbol(abbreviation), definition, reason)
        conditions = self.formula.conditions + tuple(substitute(each, self.definitions) for each in result.conditions)
        value = simplify_expression(substitute(result.formula, self.definitions), self.context.assumptions + conditions)
        formula = Formula(
            value, conditions, (*self.formula.steps, *recorder.steps, *result.steps), self.formula.is_general
        )
        return build_result(result.label, formula, self.context, result.checks).with_fields(reason=result.reason)


def stack_results(label: Expr, results: Sequence[Result]) -> Result | None:
    """Return the scalar `results` as one vector, or `None` unless each has a value or a formula."""
    if not all(result.expr and result.verdict != Verdict.DEFINITION for result in results):
        return None
    return Result(
        label,
        combine_verdicts(result.verdict for result in results),
        formula=_stack_expressions([result.formula for result in results]),
        exact=_stack_expressions([result.exact for result in results]),
        decimals=_stack_expressions([result.decimals for result in results]),
        values=tuple(value for result in results for value in result.values),
        conditions=_merge_distinct(result.conditions for result in results),
        steps=_merge_distinct(result.steps for result in results),
        checks=_merge_distinct(result.checks for result in results),
        statistics=_merge_distinct(result.statistics for result in results),
    )


def _stack_expressions(exprs: Sequence[Expr | None]) -> Expr | None:
    return node(ops.TUPLE, *filter(None, exprs)) if all(exprs) else None


def _merge_distinct(groups: Iterable[Iterable[Any]]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
