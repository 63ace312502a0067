"""The analysis of a network: its conditionals, its posterior summaries and the answers to queries."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call
from bayes_sym.core.traversal import get_operations
from bayes_sym.inference.analysis.base import MIN_LARGE_SAMPLE_SIZE, add_premises
from bayes_sym.inference.analysis.marginals import stack_results
from bayes_sym.inference.model.definition import join_components
from bayes_sym.inference.network.conditionals import ConditionalDerivation, list_blocks
from bayes_sym.inference.network.definition import Network
from bayes_sym.inference.network.joint import JointBuilder
from bayes_sym.inference.network.laplace import derive_laplace_approximation
from bayes_sym.inference.network.maxima import NEWTON_METHOD, derive_mode, find_smooth_maximum
from bayes_sym.inference.network.posterior import NetworkPosterior
from bayes_sym.inference.network.quantities import (
    build_quantity_result,
    combine_quantities,
    guard_results,
    write_out_statistics,
)
from bayes_sym.inference.network.queries import Query, answer_query
from bayes_sym.inference.network.summaries import MarginalSummaries, derive_joint_posterior
from bayes_sym.inference.results.cross_check import IMPROPER_REASON, build_nonexistent_result
from bayes_sym.inference.results.labels import build_estimate_label, build_posterior_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.verification import Verdict
from bayes_sym.verification.writeup import Plot

NETWORK_RESULTS = ("conditionals", "laplace_approximation")
_MAX_SUMMARIZED_COUNT = 12  # of parameters; the members of larger groups are left to queries
_MAX_MAXIMIZED_COUNT = 4
_MAX_PLOT_COUNT = 4
_INTERVAL_RESULTS = ("median", "equal_tailed_interval", "highest_density_interval")


class NetworkAnalysis:
    """Derives the results of `network` on demand. `level` is that of the credible intervals."""

    def __init__(self, network: Network, level: Fraction) -> None:
        self.network, self.level = network, level
        self.is_improper: bool | None = None if network.priors else False
        scalars = network.scalar_parameters
        self.variable = join_components(
            scalars if network.has_data and len(scalars) <= _MAX_SUMMARIZED_COUNT else network.parameters
        )
        shared = [each for each in network.parameters if each.name not in network.group_parameters]
        self._shared = tuple(shared[:_MAX_SUMMARIZED_COUNT])
        self._summarized = scalars if len(scalars) <= _MAX_SUMMARIZED_COUNT else self._shared
        self._has_members = network.has_data or not network.group_parameters
        self._marginals: dict[Expr, MarginalSummaries] = {}

    @cached_property
    def posterior(self) -> NetworkPosterior:
        if not self._has_members:
            raise numeric.UnknownValueError("the number of groups is not known; with data, it is computed")
        return NetworkPosterior(self.network)

    @cached_property
    def _propriety_failure(self) -> Result | None:
        """The result that replaces every posterior summary if the posterior is not known to be proper."""

        def decide_propriety() -> dict[str, Result]:
            self.is_improper = False if self.posterior.check_propriety() else None
            return {}

        failure = guard_results("", self.variable, decide_propriety, 0.8).get("")
        if failure and not failure.exists:
            self.is_improper = True
            return failure.with_fields(reason=IMPROPER_REASON)
        if failure and not self._has_members and self.network.has_normalized_prior:
            self.is_improper = False
        return failure

    def check_propriety(self, name: str) -> dict[str, Result]:
        """Return the result `name` with the reason why it has no value, or nothing if the posterior is proper."""
        failure = self._propriety_failure
        return {name: failure.with_fields(label=build_posterior_label(name, self.variable))} if failure else {}

    def answer_query(self, query: Query) -> Result:
        def derive() -> dict[str, Result]:
            return {"": build_quantity_result(query.label, answer_query(query, self.posterior), self.posterior.context)}

        failure = self._propriety_failure
        return failure.with_fields(label=query.label) if failure else guard_results("", query.label, derive, 0.7)[""]

    def derive_results(self, name: str) -> dict[str, Result]:
        """Return the result `name` or its per-parameter variants; nothing if it does not apply to the model."""
        derivations: dict[str, Callable[[Expr], dict[str, Result]]] = {
            "mle": self._derive_mle,
            "conditionals": self._derive_conditionals,
            "posterior": self._derive_posterior,
            "evidence": partial(self._derive_evidence, name),
            "log_evidence": partial(self._derive_evidence, name),
            "map": self._derive_map,
            "laplace_approximation": self._derive_laplace_approximation,
            **{each: partial(self._derive_marginal_results, each) for each in ("mean", "variance", *_INTERVAL_RESULTS)},
        }
        if name not in derivations:
            return {}
        is_summary = name not in ("mle", "conditionals", "posterior")
        if failure := self.check_propriety(name) if is_summary else None:
            return failure
        label = (
            build_estimate_label(self.variable, "ML") if name == "mle" else build_posterior_label(name, self.variable)
        )
        return guard_results(name, label, partial(derivations[name], label), 0.7)

    def _derive_conditionals(self, label: Expr) -> dict[str, Result]:
        def derive_conditional(key: str, variables: tuple[Expr, ...]) -> dict[str, Result]:
            return {key: ConditionalDerivation(self.network, variables).derive_result()}

        results: dict[str, Result] = {}
        for name, variables in list_blocks(self.network).items():
            key = f"conditional_{name}"
            results |= guard_results(key, label, partial(derive_conditional, key, variables), 0.5)
        return results

    def _derive_posterior(self, label: Expr) -> dict[str, Result]:
        failure = self._propriety_failure
        if failure and not failure.exists:
            return {"posterior": failure.with_fields(label=label)}
        result = derive_joint_posterior(self.network, self.posterior if self._has_members else None, label)
        if self.is_improper is None and result.relation is ops.PROPTO:
            reason = "the integral of this product was not shown to be finite, so the posterior may be improper"
            result = result.with_fields(verdict=Verdict.UNDECIDED, reason=reason)
        elif result.relation is ops.PROPTO and not self.network.has_normalized_prior:
            result = result.with_fields(verdict=Verdict.CHECKED)
        results = {"posterior": result}
        for variable in self._summarized if not failure and len(self.network.scalar_parameters) > 1 else ():
            with limit_search_time(0.1):
                if marginal := self._get_marginal(variable).derive_distribution():
                    results[f"posterior_{variable.name}"] = marginal
        return results

    def _derive_evidence(self, name: str, label: Expr) -> dict[str, Result]:
        posterior = self.posterior
        if reason := posterior.explain_missing_evidence():
            return {name: build_nonexistent_result(label, reason)}
        quantity = posterior.compute_log_evidence()
        if name == "evidence":
            quantity = combine_quantities(partial(call, "exp"), [quantity], posterior.context)
        return {name: build_quantity_result(label, quantity, posterior.context)}

    def _derive_laplace_approximation(self, _: Expr) -> dict[str, Result]:
        return derive_laplace_approximation(self.posterior, not self.posterior.explain_missing_evidence())

    def _derive_mle(self, label: Expr) -> dict[str, Result]:
        network = self.network._replace(factors=tuple(self.network.likelihoods))
        names = set().union(*(factor.names for factor in network.factors))
        has_integer = any(each.op is ops.INTEGER for prior in self.network.priors for each in prior.support)
        if has_integer or network.group_parameters or not names.issuperset(each.name for each in network.parameters):
            return {}
        return self._derive_mode("mle", JointBuilder(network), label, "the likelihood")

    def _derive_map(self, label: Expr) -> dict[str, Result]:
        joint = self.posterior.joint
        if joint.domain.integers and len(joint.variables) == 1:
            return {"map": self._get_marginal(self.variable).derive_integer_mode(label)}
        return (
            {}
            if self.network.group_parameters
            else self._derive_mode("map", self.posterior.builder, label, "the posterior density")
        )

    def _derive_mode(self, name: str, builder: JointBuilder, label: Expr, subject: str) -> dict[str, Result]:
        joint = builder.joint
        is_constrained = joint.domain.integers or any(each.op is ops.EQ for each in joint.domain.constraints)
        if is_constrained or len(joint.variables) > (_MAX_MAXIMIZED_COUNT if joint.context.is_numeric else 1):
            return {}
        row_count = sum(factor.rows.size for factor in self.network.likelihoods if factor.rows)
        is_large = row_count >= MIN_LARGE_SAMPLE_SIZE and ops.SUM in get_operations(joint.log_kernel)
        if is_large and len(joint.variables) == 1 and joint.context.is_numeric:
            with suppress(numeric.EvaluationError):
                [location] = find_smooth_maximum(joint, tolerance=1e-9).location
                return {name: build_quantity_result(label, location, joint.context, NEWTON_METHOD)}
        result = add_premises(derive_mode(joint, label, subject), builder.steps)
        if self.network.has_data:
            result = result.with_fields(formula=None, exact=result.exact or result.formula, conditions=())
        result = write_out_statistics(result, joint.context)
        return {name: result.with_fields(steps=builder.steps + result.steps)}

    def _get_marginal(self, variable: Expr) -> MarginalSummaries:
        if variable not in self._marginals:
            self._marginals[variable] = MarginalSummaries(self.posterior, variable, self.level)
        return self._marginals[variable]

    def _derive_marginal_results(self, name: str, label: Expr) -> dict[str, Result]:
        """Return the summary `name` of each parameter, as one vector if it is a number for all of them."""
        results: dict[str, Result] = {}
        for variable in self._shared if name in _INTERVAL_RESULTS else self._summarized:
            marginal, own_label = self._get_marginal(variable), build_posterior_label(name, variable)
            key = name if variable == self.variable else f"{name}_{variable.name}"
            if name not in _INTERVAL_RESULTS or marginal.has_quantiles(name):
                results |= guard_results(key, own_label, partial(marginal.derive_results, name, key, own_label), 0.5)
        is_complete = len(results) == len(self.network.scalar_parameters) > 1 and not name.endswith("interval")
        vector = stack_results(label, list(results.values())) if is_complete else None
        return {name: vector} if vector else results

    def build_plots(self, results: Mapping[str, Result]) -> tuple[Plot, ...]:
        """Return a plot of each of the first marginals, those of the shared parameters first."""
        if not self.network.priors or self._propriety_failure or not self.posterior.context.is_numeric:
            return ()
        plots = []
        for variable in sorted(self._summarized, key=lambda each: each not in self.network.parameters)[
            :_MAX_PLOT_COUNT
        ]:
            with limit_search_time(), suppress(numeric.EvaluationError):
                key = "equal_tailed_interval" + ("" if variable == self.variable else f"_{variable.name}")
                plots.append(self._get_marginal(variable).build_plot(results.get(key)))
        return tuple(plots)
