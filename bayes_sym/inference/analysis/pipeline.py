"""`derive`: from a likelihood, a prior and data to each result with its verdict."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from bayes_sym import numeric
from bayes_sym.inference.analysis.assembly import Request, analyze_network, analyze_single_sample, analyze_vector_form
from bayes_sym.inference.analysis.base import LIKELIHOOD_RESULTS, POSTERIOR_RESULTS
from bayes_sym.inference.analysis.matrix_form import MatrixAnalysis
from bayes_sym.inference.analysis.simplex_form import find_simplex_analysis
from bayes_sym.inference.model.data_files import remove_index
from bayes_sym.inference.model.definition import NetworkRequiredError
from bayes_sym.inference.model.literals import parse_number
from bayes_sym.inference.network.parser import ModelSource
from bayes_sym.inference.network.shapes import SymbolicSizeError
from bayes_sym.inference.results.calculation import Calculation
from bayes_sym.parsing.distribution_assumptions import remove_sample_notation
from bayes_sym.parsing.sympy_input import convert_sympy_model
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT, SizeLimitError, TimeLimitError, time_limit

_DEFAULT_RESULTS = (*LIKELIHOOD_RESULTS, POSTERIOR_RESULTS[0], "conditionals", *POSTERIOR_RESULTS[1:])
_ALL_RESULTS = (*_DEFAULT_RESULTS, "laplace_approximation")
_MAX_QUERY_COUNT = 100


def derive(
    likelihood: str | Sequence[str],
    prior: str | Sequence[str] | None = None,
    *,
    parameter: str | None = None,
    assume: str | Iterable[str] = (),
    data: Any = None,
    column: str | Mapping[str, str] | None = None,
    query: str | Iterable[str] = (),
    hypotheses: Mapping[str, str] | Sequence[str] = (),
    hypothesis_probabilities: Any = None,
    level: float | str | Fraction = "0.95",
    results: str | Iterable[str] | None = None,
    plots: bool = True,
    timeout: float = DEFAULT_TIMEOUT,
) -> Calculation:
    """Derive the estimates, the posterior and the predictive of a model, for independent observations.

    `data` are numbers, named columns or the path of a table; `results` selects some of the results by name.
    Each `query`, such as `P(a > b | D)`, is answered in `queries`. With `hypotheses`, the results compare them.
    """
    likelihood, prior, parameter, assume = convert_sympy_model(likelihood, prior, parameter, assume)
    likelihoods, priors, queries = _split_lines(likelihood), _split_lines(prior), _convert_to_list(query)
    likelihoods = list(map(remove_sample_notation, likelihoods))
    request = Request(*_parse_result_names(results, bool(priors)), queries, _parse_level(level), plots)
    _check_request(request, bool(priors), bool(hypotheses), hypothesis_probabilities is not None)
    if not likelihoods:
        raise InputError("give a likelihood, such as 'x ~ Bernoulli(theta)'")
    if column is not None and data is None:
        raise InputError("--column needs --data")
    if isinstance(column, Mapping):
        column = {remove_index(name): heading for name, heading in column.items()}
    data = list(data) if isinstance(data, Iterator) else data  # it may be read twice
    source = ModelSource(likelihoods, priors, parameter, _convert_to_list(assume), data, column)
    try:
        with time_limit(timeout):
            if hypotheses:
                from bayes_sym.inference.network.hypotheses import compare_hypotheses

                return compare_hypotheses(source, hypotheses, hypothesis_probabilities)
            if simplex_analysis := find_simplex_analysis(source):
                return analyze_vector_form(simplex_analysis, request)
            with suppress(NetworkRequiredError):
                return analyze_single_sample(source, request)
            try:
                return analyze_network(source, request)
            except SymbolicSizeError:
                if data is not None:
                    raise
            return analyze_vector_form(MatrixAnalysis(source), request)
    except TimeLimitError:
        message = f"the model and its data were not read within {timeout:g} seconds; raise the timeout"
        raise InputError(message) from None
    except SizeLimitError as error:
        raise InputError(f"the model is too large: {error}") from None
    except numeric.EvaluationError as error:
        raise InputError(f"the model cannot be evaluated at these data: {error.reason}") from None


def _check_request(request: Request, has_prior: bool, has_hypotheses: bool, has_probabilities: bool) -> None:
    if has_hypotheses and (request.queries or request.is_selection):
        raise InputError("a comparison of hypotheses takes neither queries nor a selection of results")
    if has_probabilities and not has_hypotheses:
        raise InputError("prior probabilities of hypotheses need the hypotheses")
    if request.queries and not has_prior:
        raise InputError("a query needs a prior")
    if len(request.queries) > _MAX_QUERY_COUNT:
        raise InputError(f"the limit is {_MAX_QUERY_COUNT} queries, not {len(request.queries)}")


def _split_lines(texts: str | Iterable[str] | None) -> list[str]:
    """Return each statement in `texts`. A line without a relation continues the previous one."""
    statements: list[str] = []
    for text in _convert_to_list(texts):
        for index, line in enumerate(filter(str.strip, text.splitlines())):
            is_continuation = index and not re.search(r"[~=∝∼]|\\sim|\\propto", line)
            statements.append(f"{statements.pop()} {line}" if is_continuation else line)
    return statements


def _convert_to_list(texts: str | Iterable[str] | None) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts or ())


def _parse_result_names(results: str | Iterable[str] | None, has_prior: bool) -> tuple[list[str], bool]:
    """Return the names in `results` in display order and true, or the default names and false if there are none."""
    names = ",".join(_convert_to_list(results)).lower().replace("-", "_").replace(",", " ").split()
    names = ["conditionals" if name.startswith("conditional_") else name for name in names]  # derived together
    for name in names:
        if name not in _ALL_RESULTS:
            raise InputError(f"there is no result called '{name}'; there are: {', '.join(_ALL_RESULTS)}")
        if name not in LIKELIHOOD_RESULTS and not has_prior:
            raise InputError(f"the {name} needs a prior")
    defaults = _DEFAULT_RESULTS if has_prior else LIKELIHOOD_RESULTS
    return [name for name in _ALL_RESULTS if name in (names or defaults)], bool(names)


def _parse_level(level: object) -> Fraction:
    value = parse_number(level)
    if value is None or not 0 < value < 1:
        raise InputError(f"the level of an interval must lie between 0 and 1, such as 0.9 or 90%, not {level}")
    return numeric.to_fraction(value)
