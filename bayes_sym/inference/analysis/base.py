"""The part of a model's analysis that is independent of the number of parameters."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property

from bayes_sym import kernel, numeric
from bayes_sym.core import ops
from bayes_sym.inference.likelihood.information import FisherInformation
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood
from bayes_sym.inference.likelihood.summaries import derive_log_likelihood, derive_score, derive_sufficient_statistics
from bayes_sym.inference.model.definition import Model
from bayes_sym.inference.results.cross_check import build_undecided_result
from bayes_sym.inference.results.labels import build_posterior_label
from bayes_sym.inference.results.result import Result
from bayes_sym.runtime.timeouts import SizeLimitError, TimeLimitError, get_remaining_seconds, time_limit
from bayes_sym.verification import Verdict, combine_verdicts
from bayes_sym.verification.writeup import Plot, Step

LIKELIHOOD_RESULTS = ("log_likelihood", "score", "sufficient_statistics", "mle", "fisher_information", "jeffreys_prior")
POSTERIOR_RESULTS = (
    *("posterior", "evidence", "log_evidence", "map", "mean", "variance", "median"),
    *("equal_tailed_interval", "highest_density_interval", "predictive"),
)
_LIKELIHOOD_SUMMARIES: dict[str, Callable[[Model, Likelihood], Result]] = {
    "log_likelihood": derive_log_likelihood,
    "score": derive_score,
    "sufficient_statistics": derive_sufficient_statistics,
}
MIN_LARGE_SAMPLE_SIZE = 200  # from which a sum over the data is evaluated in floats
_TIME_FRACTION = 0.8  # of the remaining time for one result, so that a slow one leaves time for the others


class Analysis(ABC):
    """Derives the results of `model` on demand. `level` is that of the credible intervals."""

    def __init__(self, model: Model, likelihood: Likelihood, level: Fraction) -> None:
        self.model, self.likelihood, self.level = model, likelihood, level
        self.variable, self.context = model.variable, likelihood.context
        self.is_improper: bool | None = None if model.prior else False  # set by `derive_posterior_results`
        self.prior_steps: tuple[Step, ...] = ()

    def derive_results(self, name: str) -> dict[str, Result]:
        """Return the result `name` and any per-parameter variants, each with the steps that it depends on."""
        try:
            with time_limit(_TIME_FRACTION * get_remaining_seconds()):
                is_posterior = name in POSTERIOR_RESULTS
                results = self.derive_posterior_results(name) if is_posterior else self._derive_likelihood_results(name)
        except (TimeLimitError, SizeLimitError, numeric.EvaluationError, kernel.RuleNotApplicable) as error:
            reason = "the time limit was reached" if isinstance(error, TimeLimitError) else str(error)
            return {name: build_undecided_result(build_posterior_label(name, self.variable), reason)}
        premises = self.likelihood.steps + (self.prior_steps if is_posterior else ())
        return {
            key: add_premises(result, premises).with_fields(steps=tuple(dict.fromkeys(premises + result.steps)))
            for key, result in results.items()
        }

    def _derive_likelihood_results(self, name: str) -> dict[str, Result]:
        """Return the result `name`, or nothing if it does not apply to the model."""
        model = self.model
        if name == "mle":
            return {name: self.derive_mle()}
        if name in _LIKELIHOOD_SUMMARIES:
            return {name: _LIKELIHOOD_SUMMARIES[name](model, self.likelihood)}
        if len(model.observed) > 1 or any(constraint.op is ops.EQ for constraint in model.constraints):
            return {}
        if name == "fisher_information":
            return {name: self._information.result}
        # With covariates, Jeffreys' prior depends on the whole design and not on one observation.
        return {} if model.covariates else {name: self._information.derive_jeffreys_prior()}

    @cached_property
    def _information(self) -> FisherInformation:
        return FisherInformation(self.model, self.likelihood)

    @abstractmethod
    def prefers_network(self, name: str) -> bool:
        """Return whether the result `name` is better derived by elimination and quadrature in floats."""

    @abstractmethod
    def derive_mle(self) -> Result:
        """Return the maximum likelihood estimate."""

    @abstractmethod
    def derive_posterior_results(self, name: str) -> dict[str, Result]:
        """Return the result `name` of `POSTERIOR_RESULTS`, and any per-parameter variants."""

    @abstractmethod
    def build_plots(self, results: Mapping[str, Result]) -> tuple[Plot, ...]:
        """Return the plots that `results` allow."""


def add_premises(result: Result, premises: Iterable[Step]) -> Result:
    """Return `result` with its verdict weakened to that of `premises`. A definition is unchanged."""
    if result.verdict == Verdict.DEFINITION:
        return result
    return result.with_fields(verdict=combine_verdicts((result.verdict, *(step.verdict for step in premises))))
