"""Compare hypotheses by their evidence: Bayes factors and posterior probabilities."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from bayes_sym import numeric
from bayes_sym.algebra import simplify_for_display
from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, add, call, node, number, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_operations
from bayes_sym.inference.model.literals import parse_number
from bayes_sym.inference.model.sample import split_values
from bayes_sym.inference.model.statements import get_variables, rewrite_mixture
from bayes_sym.inference.network.parser import ModelSource, parse_network
from bayes_sym.inference.network.posterior import NetworkPosterior
from bayes_sym.inference.network.quantities import Quantity, build_quantity_result, combine_quantities, guard_results
from bayes_sym.inference.network.queries import compute_probability, convert_operand
from bayes_sym.inference.results.calculation import Calculation
from bayes_sym.inference.results.cross_check import Formula
from bayes_sym.inference.results.labels import DATA, build_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.results.substitution import substitute_data
from bayes_sym.inference.symbolic.sample_context import SampleContext
from bayes_sym.parsing import read
from bayes_sym.parsing.chains import scan_top_level_spans
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_MAX_HYPOTHESIS_COUNT = 20
_NAMED_HYPOTHESIS = re.compile(r"\s*([A-Za-z]\w*)\s*:(.*)", re.DOTALL)


class Hypothesis:
    """The model of `source`, changed by `text`: point values, priors, likelihoods and inequalities, joined by `;`."""

    def __init__(self, name: str, text: str, source: ModelSource) -> None:
        self.name, self.events = symbol(name), list[Expr]()
        likelihoods, priors = (
            {_get_variable_names(line): line for line in lines} for lines in (source.likelihoods, source.priors)
        )
        fixed_values, parts = dict[str, Expr](), _split_statements(text)
        self.statements = [read(rewrite_mixture(part)) for part in parts]
        for part, statement in zip(parts, self.statements, strict=True):
            names = _get_variable_names(part)
            if names:
                (likelihoods if names in likelihoods else priors)[names] = part
            elif statement.op is ops.EQ and len(names := frozenset(get_free_symbols(statement.args[0]))) == 1:
                fixed_values[min(names)] = _solve_point_value(statement)
                priors.pop(names, None)
            elif statement.op in (*COMPARISONS, ops.AND) and statement.op is not ops.EQ:
                self.events.append(statement)
            else:
                raise InputError(
                    f"{name}: '{part[:80]}' is not a value such as theta = 1/2, a distribution or an inequality"
                )
        source = source._replace(likelihoods=[*likelihoods.values()], priors=[*priors.values()], parameter=None)
        self.posterior = NetworkPosterior(parse_network(source._replace(fixed_values=fixed_values)))
        network = self.posterior.network
        written_names = get_free_symbols(node(ops.TUPLE, *network.lines))
        if unknown_names := sorted(fixed_values.keys() - written_names):
            raise InputError(f"{name}: the model has no parameter called {unknown_names[0]}")
        if not network.priors and network.parameters:
            raise InputError(f"{name}: {to_text(network.parameters[0])} needs a prior or a value")

    def compute_log_evidence(self) -> Quantity:
        """Return the log evidence, free of the statistics' names, which differ between hypotheses."""
        posterior, network = self.posterior, self.posterior.network
        if reason := posterior.explain_missing_evidence():
            raise numeric.UnknownValueError(f"{to_text(self.name)} has no evidence: {reason}")
        quantities = [posterior.compute_log_evidence()]
        if self.events:
            events = [convert_operand(node(ops.AND, *self.events) if self.events[1:] else self.events[0], network)]
            prior = NetworkPosterior(network._replace(factors=tuple(network.priors)))
            quantities += (compute_probability(events, each) for each in (posterior, prior))

        def restrict_prior(log_evidence: Expr, *probabilities: Expr) -> Expr:
            return log_evidence + call("log", probabilities[0] / probabilities[1]) if probabilities else log_evidence

        quantity = combine_quantities(restrict_prior, quantities, posterior.context)
        if not isinstance(quantity, Formula):
            return quantity
        value = substitute(substitute_data(quantity.value, posterior.context), posterior.context.statistics)
        conditions = tuple(
            substitute(each, posterior.context.statistics)
            for each in posterior.context.remove_implied(quantity.conditions)
        )
        is_long = posterior.context.is_numeric and ops.SUM in get_operations(value)
        return posterior.evaluate(quantity) if is_long else quantity._replace(value=value, conditions=conditions)


def _split_statements(text: str) -> list[str]:
    separators = [span for span in scan_top_level_spans(text) if span.token.kind == ";"]
    starts, ends = [0, *(span.end for span in separators)], [*(span.start for span in separators), len(text)]
    return [
        line for start, end in zip(starts, ends, strict=True) for line in text[start:end].splitlines() if line.strip()
    ]


def _get_variable_names(line: str) -> frozenset[str]:
    variables = get_variables(read(rewrite_mixture(line)))[0]
    return frozenset(name for variable in variables for name in get_free_symbols(variable))


def _solve_point_value(equation: Expr) -> Expr:
    left, right = equation.args
    if left.op is not ops.SYMBOL and (left.op is not ops.POW or left.args[1] != number(2) or left.args[0].args):
        raise InputError(f"a point hypothesis must give the value of a parameter, unlike {to_text(equation)}")
    return right if left.op is ops.SYMBOL else call("sqrt", right)


def compare_hypotheses(source: ModelSource, hypotheses: Mapping[str, str] | Sequence[str], weights: Any) -> Calculation:
    """Return the evidence, Bayes factors and probabilities of `hypotheses`, whose prior has `weights`."""
    models = [Hypothesis(name, text, source) for name, text in _name_hypotheses(hypotheses).items()]
    probabilities = _parse_probabilities(weights, len(models))
    unknowns = tuple(dict.fromkeys(unknown for model in models for unknown in model.posterior.context.unknowns))
    assumptions = tuple(
        each
        for model in models
        for each in model.posterior.context.assumptions
        if get_free_symbols(each) <= {"n", *(u.name for u in model.posterior.network.hyperparameters)}
    )
    context, evidences = SampleContext(assumptions, {}, {}, {}, unknowns), dict[Expr, Quantity]()
    results: dict[str, Result] = {}

    def add_result(name: str, label: Expr, build: Any, operands: Sequence[Hypothesis]) -> None:
        def derive() -> dict[str, Result]:
            evidences.update(
                (each.name, each.compute_log_evidence()) for each in operands if each.name not in evidences
            )
            quantity = combine_quantities(build, [evidences[each.name] for each in operands], context)
            return {name: build_quantity_result(label, quantity, context)}

        results.update(guard_results(name, label, derive, 0.8))

    def build_probability(index: int, *logs: Expr) -> Expr:
        others = (k for k in range(len(logs)) if k != index)
        return 1 / (
            1
            + add(
                *(number(probabilities[k] / probabilities[index]) * _build_ratio(logs[k], logs[index]) for k in others)
            )
        )

    for model in models:
        add_result(f"log_evidence_{model.name.name}", call("log", build_label("p", DATA, model.name)), add, [model])
    for pair in (
        (first, second) for first in models for second in models if first is not second and models[0] in (first, second)
    ):
        label = build_label("p", DATA, pair[0].name) / build_label("p", DATA, pair[1].name)
        add_result(f"bayes_factor_{pair[0].name.name}_{pair[1].name.name}", label, _build_ratio, pair)
    for index, model in enumerate(models):
        add_result(
            f"probability_{model.name.name}",
            build_label("P", model.name, DATA),
            partial(build_probability, index),
            models,
        )
    likelihoods = (f"${to_text(read(rewrite_mixture(line)))}$" for line in source.likelihoods)
    sentences = [f"The data $D$ are independent observations of {' and '.join(likelihoods)}."]
    for model, probability in zip(models, probabilities, strict=True):
        statements = " and ".join(f"${to_text(statement)}$" for statement in model.statements) or "the model as given"
        sentences.append(f"{model.name.name} is {statements}, with prior probability {probability}.")
    return Calculation("Comparison of hypotheses", results, " ".join(sentences))


def _build_ratio(log_numerator: Expr, log_denominator: Expr) -> Expr:
    return simplify_for_display(call("exp", simplify_for_display(log_numerator - log_denominator)))


def _name_hypotheses(hypotheses: Mapping[str, str] | Sequence[str]) -> dict[str, str]:
    texts = [f"{name}: {text}" for name, text in hypotheses.items()] if isinstance(hypotheses, Mapping) else hypotheses
    matches = map(_NAMED_HYPOTHESIS.fullmatch, texts)
    named = dict(
        (match[1], match[2]) if match else (f"H{index}", text)
        for index, (match, text) in enumerate(zip(matches, texts, strict=True))
    )
    if not 2 <= len(named) == len(texts) <= _MAX_HYPOTHESIS_COUNT:
        raise InputError(
            f"give from 2 to {_MAX_HYPOTHESIS_COUNT} hypotheses with different names, such as 'H0: theta = 1/2'"
        )
    return named


def _parse_probabilities(weights: Any, count: int) -> list[Fraction]:
    if weights is None:
        return [Fraction(1, count)] * count
    values = [parse_number(weight) for weight in split_values(weights)]
    probabilities = [numeric.to_fraction(value) for value in values if value is not None and value > 0]
    if not len(probabilities) == len(values) == count or sum(probabilities) != 1:
        raise InputError(f"the hypotheses need {count} positive prior probabilities whose sum is 1, not {weights}")
    return probabilities
