"""The Fisher information of one observation, and Jeffreys' prior."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property, partial
from itertools import combinations, combinations_with_replacement, permutations

from bayes_sym import kernel, numeric
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import collect_coefficients, depends_on
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, call, mul, node
from bayes_sym.core.traversal import walk
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood
from bayes_sym.inference.model.definition import Model, join_components
from bayes_sym.inference.results.cross_check import (
    Formula,
    build_nonexistent_result,
    combine_formulas,
    cross_check_formula,
)
from bayes_sym.inference.results.decimals import approximate_value
from bayes_sym.inference.results.labels import build_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.conditions import restrict_to_interior
from bayes_sym.inference.symbolic.integration import evaluate_closed_form, integrate_over_support
from bayes_sym.inference.symbolic.log_density import decompose_density
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.inference.symbolic.simplification import contains_op, count_nodes, simplify_expression
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step

_MAX_INTEGRAND_NODE_COUNT = 34  # on a longer integrand, the kernel takes seconds to fail


class FisherInformation:
    """Derives the information of one observation: a scalar, or for several parameters a tuple of rows."""

    def __init__(self, model: Model, likelihood: Likelihood) -> None:
        self.model, self.likelihood, self.density = model, likelihood, likelihood.observation_density
        self.context = model.build_context(*model.parameters, *model.covariates)
        self.scores = {each: self.density.differentiate(each, model.constraints) for each in model.parameters}

    @cached_property
    def result(self) -> Result:
        """The information, cross-checked against the expected outer product of the score."""
        model, label = self.model, build_label("I", self.model.variable)
        if any(depends_on(condition, *model.parameters) for condition in model.support):
            reason = "the support depends on the parameter, so the model is not regular"
            return build_nonexistent_result(label, reason, self.likelihood.verdict)
        pairs = list(combinations_with_replacement(model.parameters, 2))
        entries = {pair: entry for pair in pairs if (entry := self._derive_entry(*pair))}
        definition = self._build_matrix(
            {(row, column): self._build_expectation(self.scores[row] * self.scores[column]) for row, column in pairs}
        )
        if len(entries) < len(pairs):
            return Result(label, Verdict.DEFINITION, definition, reason="no closed form was found")
        matrix = self._build_matrix({pair: entry.value for pair, entry in entries.items()})
        method = f"{'summation' if model.is_discrete else 'quadrature'} of the squared score"
        formula = combine_formulas(matrix, *entries.values())
        return cross_check_formula(label, formula, self.context, partial(approximate_value, definition), method)

    def derive_jeffreys_prior(self) -> Result:
        """Return the square root of the determinant of the information, up to a constant factor."""
        information, parameters, assumptions = self.result, self.model.parameters, self.context.assumptions
        label = build_label("p_J", self.model.variable)
        if information.formula is None:
            return information.with_fields(label=label)
        determinant = _expand_determinant(information.formula) if len(parameters) > 1 else information.formula
        recorder = StepRecorder((*assumptions, *(node(ops.VARIABLE, parameter) for parameter in parameters)))
        density = call("sqrt", determinant)
        if information.verdict != Verdict.DEFINITION:
            density = call("sqrt", simplify_expression(determinant, assumptions))
            with suppress(numeric.EvaluationError):
                simplified = simplify_for_display(decompose_density(density, parameters).kernel, assumptions)
                reason = "Jeffreys' prior is proportional to the square root of the information."
                if simplified != density and recorder.prove_claim(node(ops.PROPTO, density, simplified), reason):
                    density = simplified
        if density == call("sqrt", ZERO):
            return build_nonexistent_result(
                label, "the information of one observation is singular", information.verdict
            )
        return Result(label, information.verdict, density, steps=tuple(recorder.steps), relation=ops.PROPTO)

    def _build_expectation(self, expr: Expr) -> Expr:
        model = self.model
        return integrate_over_support(expr * model.density, model.observed[0], model.support + self.context.assumptions)

    def _build_matrix(self, entries: dict[tuple[Expr, Expr], Expr]) -> Expr:
        """Return the symmetric matrix that has the upper triangle `entries`."""
        parameters = self.model.parameters
        rows = ([entries.get((row, column)) or entries[column, row] for column in parameters] for row in parameters)
        return join_components(list(map(join_components, rows)))

    def _derive_entry(self, row: Expr, column: Expr) -> Formula | None:
        """Return the matrix entry for the parameters `row` and `column`, or `None` if it has no closed form."""
        model, recorder = self.model, StepRecorder(self.context.assumptions)
        if any(part.name == "abs" for function in self.density.terms for part in walk(function)):
            integrand, description = (
                simplify_for_display(self.scores[row] * self.scores[column]),
                "the mean squared score",
            )
        else:
            integrand, description = (
                simplify_for_display(-kernel.differentiate(self.scores[row], column)),
                "minus the mean curvature",
            )
            second_derivative = node(ops.DERIVATIVE, node(ops.DERIVATIVE, self.density.log_kernel, row), column)
            claim = node(ops.EQ, -second_derivative, integrand)
            if not recorder.prove_claim(
                claim, "Differentiate the log density twice.", restrict_to_interior(model.support)
            ):
                return None
        if not depends_on(integrand, *model.observed):
            return Formula(simplify_expression(integrand, recorder.assumptions), (), tuple(recorder.steps))
        reason, value = f"The Fisher information of one observation is {description}.", None
        expectation = self._build_expectation(integrand)
        if count_nodes(integrand) <= _MAX_INTEGRAND_NODE_COUNT:
            with limit_search_time(0.1):
                value = evaluate_closed_form(recorder, expectation, reason)
        if (value is None or contains_op(value, ops.SUM)) and (value := self._compute_mean_from_score(integrand)):
            recorder.steps.append(Step(node(ops.EQ, expectation, value), reason, Verdict.CHECKED))
        return Formula(value, (), tuple(recorder.steps)) if value else None

    def _compute_mean_from_score(self, expr: Expr) -> Expr | None:
        """Return the mean of `expr` from E[score] = 0, if both are linear in the same single statistic."""
        if len(self.scores) > 1:
            return None
        score_terms, terms = (
            collect_coefficients(each, self.model.observed, expand_powers=False)
            for each in (*self.scores.values(), expr)
        )
        statistics = (score_terms.keys() | terms.keys()) - {ONE}
        if len(statistics) != 1 or not statistics <= score_terms.keys():
            return None
        [statistic] = statistics
        mean = -score_terms.get(ONE, ZERO) / score_terms[statistic]
        return simplify_expression(terms.get(ONE, ZERO) + terms[statistic] * mean, self.context.assumptions)


def _expand_determinant(matrix: Expr) -> Expr:
    """Return the Leibniz expansion of the determinant of `matrix`, a tuple of rows."""
    terms = []
    for permutation in permutations(range(len(matrix.args))):
        term = mul(*(row.args[column] for row, column in zip(matrix.args, permutation, strict=True)))
        inversion_count = sum(first > second for first, second in combinations(permutation, 2))
        terms.append(-term if inversion_count % 2 else term)
    return add(*terms)
