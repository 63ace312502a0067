"""The title, the summary and the assumptions that introduce a model's results."""

from __future__ import annotations

from bayes_sym import tactics
from bayes_sym.core import ops
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood
from bayes_sym.inference.model.definition import Model, StatementKind
from bayes_sym.inference.model.sample import Sample
from bayes_sym.inference.network.definition import Network
from bayes_sym.inference.results.calculation import escape_dollars
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.printing import to_text


def build_title(model: Model) -> str:
    likelihood, *priors = (
        statement.expr.args[1].name if statement.kind == StatementKind.FAMILY else "" for statement in model.statements
    )
    if not likelihood:
        return "Inference from a density"
    return f"{likelihood} likelihood" + (f", {priors[0]} prior" if len(priors) == 1 and priors[0] else "")


def build_summary(model: Model, likelihood: Likelihood, sample: Sample | None) -> str:
    """Return prose that states how the model and the data were interpreted, and defines the statistics."""
    observation, *priors = (f"${to_text(statement.expr)}$" for statement in model.statements)
    sample_size = likelihood.sample_size.name + (f" = {sample.size}" if sample else "")
    sentences = [f"The data $D$ are ${sample_size}$ independent observations of {observation}."]
    if model.covariates:
        covariates = " and ".join(f"${to_text(covariate)}$" for covariate in model.covariates)
        sentences.append(f"Each observation has its own known {covariates}.")
    for name, heading in sample.headings.items() if sample else ():
        sentences.append(f"${name}$ is the column “{escape_dollars(heading)}”.")
    if priors:
        sentences.append(f"The prior is {' and '.join(priors)}.")
    definitions = [f"${to_text(equation)}$" for equation in model.substitutions]
    definitions += [f"${name} = {to_text(total)}$" for name, total in likelihood.context.statistics.items()]
    if definitions:
        sentences.append(f"Write {', '.join(definitions)}.")
    return " ".join(sentences)


def remove_redundant_assumptions(assumptions: Assumptions) -> Assumptions:
    """Return `assumptions` without those that the others imply, as sigma > 0 implies sigma^2 > 0."""
    for assumption in reversed(assumptions):
        others = tuple(other for other in assumptions if other != assumption)
        has_same_symbols = any(get_free_symbols(other) == get_free_symbols(assumption) for other in others)
        if has_same_symbols and tactics.prove(assumption, others):
            assumptions = others
    return assumptions


def build_network_title(network: Network) -> str:
    families = (factor.statement.expr.args[1] for factor in network.likelihoods)
    names = dict.fromkeys(family.name if family.op is ops.DISTRIBUTION else "" for family in families)
    kind = "Hierarchical model" if network.group_parameters else "Model"
    return f"{kind} with a {' and '.join(names)} likelihood" if all(names) else "Inference from a density"


def build_network_summary(network: Network) -> str:
    """Return prose that states how the model and the data were interpreted."""
    sentences = []
    for factor in network.likelihoods:
        assert factor.size is not None
        size = to_text(factor.size) + (f" = {factor.rows.size}" if factor.rows else "")
        statement, variables = factor.statement.expr, factor.statement.variables
        if factor.is_censored:
            sentences.append(
                f"${size}$ observations are censored at ${to_text(variables[0])}$, "
                f"each with probability ${to_text(factor.density)}$."
            )
            continue
        opening = "They also have" if sentences else "The data $D$ are"
        sentences.append(f"{opening} ${size}$ independent observations of ${to_text(statement)}$.")
        if covariates := [f"${to_text(column)}$" for column in factor.columns if column not in variables]:
            sentences.append(f"Each observation has its own known {' and '.join(covariates)}.")
        for name, column in factor.group_columns.items():
            sentences.append(f"Each {'group' if column else 'observation'} has its own ${name}$.")
    renamed = {name: heading for name, heading in network.headings.items() if name != heading}
    sentences += (f"${name}$ is the column “{escape_dollars(heading)}”." for name, heading in renamed.items())
    if network.priors:
        sentences.append(
            f"The prior is {' and '.join(f'${to_text(prior.statement.expr)}$' for prior in network.priors)}."
        )
    if network.substitutions:
        sentences.append(f"Write {', '.join(f'${to_text(equation)}$' for equation in network.substitutions)}.")
    return " ".join(sentences)
