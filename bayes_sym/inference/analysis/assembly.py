"""Run the analysis that suits a model, and assemble its results into a `Calculation`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from bayes_sym.algebra.intervals import ParameterRangeError
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.inference.analysis.base import POSTERIOR_RESULTS, Analysis
from bayes_sym.inference.analysis.description import (
    build_network_summary,
    build_network_title,
    build_summary,
    build_title,
    remove_redundant_assumptions,
)
from bayes_sym.inference.analysis.matrix_form import MatrixAnalysis
from bayes_sym.inference.analysis.network import NETWORK_RESULTS, NetworkAnalysis
from bayes_sym.inference.analysis.simplex_form import SimplexAnalysis
from bayes_sym.inference.analysis.univariate import UnivariateAnalysis
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood, derive_likelihood
from bayes_sym.inference.model.definition import Model, NetworkRequiredError
from bayes_sym.inference.model.parser import parse_model
from bayes_sym.inference.model.sample import Sample, find_column_names, read_sample
from bayes_sym.inference.model.validation import validate_model, validate_rows
from bayes_sym.inference.network.dataset import has_arrays
from bayes_sym.inference.network.parser import ModelSource, parse_network
from bayes_sym.inference.network.posterior import NetworkPosterior
from bayes_sym.inference.network.queries import parse_query
from bayes_sym.inference.network.validation import validate_network
from bayes_sym.inference.results.calculation import Calculation
from bayes_sym.inference.results.cross_check import build_undecided_result
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import TimeLimitError
from bayes_sym.verification.writeup import Plot

# These results are derived first, so that a timeout affects them last.
_PRIORITY_RESULTS = ("log_likelihood", "mle", "map", "mean", "log_evidence", "variance", "posterior")
_NETWORK_PRIORITY_RESULTS = ("log_evidence", "mean", "variance", "conditionals", "posterior", "evidence")


class Request(NamedTuple):
    """What to derive of a model."""

    result_names: Sequence[str]  # in display order
    is_selection: bool  # whether the user named them
    queries: Sequence[str]
    level: Fraction
    has_plots: bool


def analyze_single_sample(source: ModelSource, request: Request) -> Calculation:
    """Analyze one sample with shared continuous parameters. Raises `NetworkRequiredError` for any other model."""
    try:
        return _analyze_sample(source, request)
    except ParameterRangeError as error:
        if ranges := _find_implied_ranges(_parse_single_sample(source)):
            with suppress(ParameterRangeError):
                return _analyze_sample(source._replace(assume=[*source.assume, *map(to_text, ranges)]), request)
        raise error


def _find_implied_ranges(model: Model) -> list[Expr]:
    """Return the support of the prior; without a prior, s > 0 for each parameter s that occurs only as s^2."""
    if model.substitutions or any(term.support != model.prior[0].support for term in model.prior):
        return []
    if model.prior:
        return [item for item in model.prior[0].support if len(get_free_symbols(item)) == 1]
    nodes = get_nodes(model.density)
    return [node(ops.GT, each, 0) for each in model.parameters if nodes.count(each) == nodes.count(each**2)]


def _analyze_sample(source: ModelSource, request: Request) -> Calculation:
    model, sample = _read_single_sample(source)
    likelihood = derive_likelihood(model, sample)
    analysis = _create_analysis(model, likelihood, request.level)
    summary = build_summary(model, likelihood, sample)  # now, since the results may use all the time
    assumptions = remove_redundant_assumptions(model.all_assumptions)
    is_multivariate = len(model.parameters) > 1
    names = [name for name in request.result_names if name != "conditionals" or is_multivariate or request.is_selection]
    delegated_names = [name for name in names if name in NETWORK_RESULTS or analysis.prefers_network(name)]
    network = NetworkAnalysis(parse_network(source), request.level) if delegated_names or request.queries else None
    answers = _answer_queries(network, request) if network else ()
    groups = {
        name: network.derive_results(name)
        for name in _order_results(delegated_names, _NETWORK_PRIORITY_RESULTS)
        if network
    }
    uses_network = bool(network) and analysis.prefers_network("posterior")
    for name in _order_results([name for name in names if not groups.get(name)], _PRIORITY_RESULTS):
        if name not in delegated_names or request.is_selection and name not in NETWORK_RESULTS:
            failure = network.check_propriety(name) if network and uses_network and name in POSTERIOR_RESULTS else {}
            groups[name] = failure or analysis.derive_results(name)
    columns = (likelihood.sample_size.name, *(column.name for column in model.columns))
    data_values = _convert_data_to_floats(likelihood)
    results = {
        key: result if name in delegated_names else result.with_fields(columns=columns, data_values=data_values)
        for name in names
        for key, result in groups[name].items()
    }
    owner = network if network and uses_network else analysis
    return Calculation(
        build_title(model),
        results,
        summary,
        assumptions,
        network.is_improper if network and owner.is_improper is None else owner.is_improper,
        plots=_build_plots(owner, results, request),
        source_columns=sample.headings if sample else {},
        queries=answers,
    )


def _build_plots(
    analysis: Analysis | NetworkAnalysis, results: Mapping[str, Result], request: Request
) -> tuple[Plot, ...]:
    with suppress(TimeLimitError):  # the results are returned even if no time is left for plots
        return analysis.build_plots(results) if request.has_plots else ()
    return ()


def _parse_single_sample(source: ModelSource) -> Model:
    if len(source.likelihoods) > 1:
        raise NetworkRequiredError("there are several samples")
    headings = source.column if isinstance(source.column, Mapping) else {}

    def find_columns(names: Sequence[str]) -> set[str]:
        return {*headings, *find_column_names(source.data, names)}

    return parse_model(source.likelihoods[0], source.priors, source.parameter, source.assume, find_columns)


def _read_single_sample(source: ModelSource) -> tuple[Model, Sample | None]:
    model = _parse_single_sample(source)
    headings = dict(source.column) if isinstance(source.column, Mapping) else {}
    if isinstance(source.column, str):
        headings[model.observed[0].name] = source.column
    names = [column.name for column in model.columns]
    if source.data is not None and has_arrays(source.data, names, model.hyperparameters):
        raise NetworkRequiredError("the data have a matrix or a constant")
    sample = None if source.data is None else read_sample(source.data, names, headings)
    if sample and sample.censoring:
        raise NetworkRequiredError("an observation is censored")
    validate_model(model)
    if sample:
        validate_rows(model.support, sample)
    return model, sample


def analyze_network(source: ModelSource, request: Request) -> Calculation:
    analysis = NetworkAnalysis(network := parse_network(source), request.level)
    validate_network(network)
    if network.has_data or not network.group_parameters:
        analysis.posterior = NetworkPosterior(network)  # an error in the model is an input error, and not a result
    summary = build_network_summary(network)
    answers = _answer_queries(analysis, request)
    is_multivariate = len(network.parameters) > 1 or network.group_parameters
    names = [name for name in request.result_names if name != "conditionals" or is_multivariate or request.is_selection]
    groups = {name: analysis.derive_results(name) for name in _order_results(names, _NETWORK_PRIORITY_RESULTS)}
    results = {
        key: result for name in names for key, result in (groups[name] or _report_unsupported(name, request)).items()
    }
    if "conditionals" in names and not analysis.is_improper and network.members.keys() - network.group_parameters:
        with suppress(InputError, TimeLimitError), limit_search_time():
            results |= MatrixAnalysis(source).derive_vector_conditional()
    return Calculation(
        build_network_title(network),
        results,
        summary,
        network.assumptions,
        analysis.is_improper,
        plots=_build_plots(analysis, results, request),
        source_columns=dict(network.headings),
        queries=answers,
    )


def analyze_vector_form(analysis: MatrixAnalysis | SimplexAnalysis, request: Request) -> Calculation:
    """Analyze a model whose vector parameter has a symbolic size."""
    results: dict[str, Result] = {}
    for name in request.result_names:
        results |= analysis.derive_results(name) or _report_unsupported(name, request)
    likelihood, *priors = (f"${to_text(line)}$" for line in analysis.lines)
    summary = f"The likelihood is {likelihood}, and the prior is {' and '.join(priors)}. {analysis.summary}"
    answers = tuple(analysis.answer_query(parse_query(text, None)) for text in request.queries)
    return Calculation("Model in vector form", results, summary, improper=analysis.is_improper, queries=answers)


def _report_unsupported(name: str, request: Request) -> dict[str, Result]:
    """Return an undecided result if the user asked for the result `name`, which does not apply; else nothing."""
    return (
        {name: build_undecided_result(symbol(name), "it is not supported for this model")}
        if request.is_selection
        else {}
    )


def _answer_queries(analysis: NetworkAnalysis, request: Request) -> tuple[Result, ...]:
    queries = [parse_query(text, analysis.network) for text in request.queries]
    return tuple(map(analysis.answer_query, queries))


def _order_results(names: Sequence[str], priorities: Sequence[str]) -> list[str]:
    return sorted(names, key=lambda name: (*priorities, name).index(name))


def _create_analysis(model: Model, likelihood: Likelihood, level: Fraction) -> Analysis:
    if len(model.parameters) == 1:
        return UnivariateAnalysis(model, likelihood, level)
    from bayes_sym.inference.analysis.multivariate import MultivariateAnalysis

    return MultivariateAnalysis(model, likelihood, level)


def _convert_data_to_floats(likelihood: Likelihood) -> dict[str, Any]:
    """Return the values that the data determine. The columns are included only if the formulas contain them."""
    values: dict[str, Any] = {}
    for name, value in likelihood.context.point.items():
        if not isinstance(value, list):
            values[name] = float(value)
        elif likelihood.is_inseparable:
            values[name.removesuffix("[]")] = list(map(float, value))
    return values
