"""Bayes' rule over a table of hypotheses, and the action that minimizes the expected loss."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, node, symbol
from bayes_sym.inference.discrete.arithmetic import build_literal, compute_expectation, compute_result, select_best
from bayes_sym.inference.discrete.tables import (
    SymbolTable,
    Table,
    get_result_name,
    parse_distribution,
    parse_fraction,
    parse_table,
)
from bayes_sym.inference.results.calculation import Calculation
from bayes_sym.inference.results.labels import DATA, build_label
from bayes_sym.inference.results.result import Result
from bayes_sym.runtime.errors import InputError

REJECT_ACTION = "reject"


def bayes_table(prior: Any, *likelihoods: Any) -> Calculation:
    """Return the posterior of each hypothesis. Each of `likelihoods` is a table of P(observation | hypothesis)."""
    priors = parse_distribution(prior, "the prior")
    if not likelihoods:
        raise InputError("give the likelihood of each hypothesis after the prior")
    tables = [parse_table(likelihood, "the likelihood", keys=priors) for likelihood in likelihoods]
    factors = {key: [*(table[key] for table in tables), priors[key]] for key in priors}
    symbols = SymbolTable(priors, "h")
    results, posteriors = apply_bayes_rule(factors, symbols, DATA, "every hypothesis rules these data out")
    best, results["map"] = select_best(posteriors, symbols, symbol("h_MAP"), "No other is as probable.")
    joint_likelihoods = {key: math.prod(factors[key][:-1], start=Fraction(1)) for key in priors}
    _, results["mle"] = select_best(joint_likelihoods, symbols, symbol("h_ML"), "No other makes the data as likely.")
    summary = "Each hypothesis is weighed by its prior probability and by how likely it makes the data $D$."
    return Calculation(
        "Bayes' rule over hypotheses", results, summary + symbols.legend, best=best, probabilities=posteriors
    )


def apply_bayes_rule(
    factors: Mapping[Hashable, Sequence[Fraction]], symbols: SymbolTable, data: Expr, error_message: str
) -> tuple[dict[str, Result], Table]:
    """Normalize the product of each hypothesis's `factors`. Return the results and the posterior probabilities.

    Raises `InputError` with `error_message` if every product is zero.
    """
    products = {key: math.prod(row, start=Fraction(1)) for key, row in factors.items()}
    total = sum(products.values(), Fraction(0))
    if not total:
        raise InputError(error_message)
    terms = {key: node(ops.MUL, *map(build_literal, row)) for key, row in factors.items()}
    definitions = {key: build_label("P", data, symbols[key]) * build_label("P", symbols[key]) for key in factors}
    evidence, reason = build_label("P", data), "By the law of total probability."
    results = {"evidence": compute_result(evidence, add(*terms.values()), reason, total, add(*definitions.values()))}
    posteriors = {key: value / total for key, value in products.items()}
    for key, term in terms.items():
        label, quotient = build_label("P", symbols[key], data), node(ops.DIV, term, build_literal(total))
        results[get_result_name(key)] = compute_result(
            label, quotient, "By Bayes' rule.", posteriors[key], definitions[key] / evidence
        )
    return results, posteriors


def least_risk(posterior: Any, loss: Any = None, *, reject: Any = None) -> Calculation:
    """Return the action with the least expected loss under `posterior`.

    `loss[action][state]` is by default 0 for the true state and 1 otherwise; `reject` is the loss of not deciding.
    """
    probabilities = parse_distribution(posterior, "the posterior")
    losses = _parse_losses(loss, reject, probabilities)
    symbols = SymbolTable(losses, "a")
    results: dict[str, Result] = {}
    risks: Table = {}
    for action, row in losses.items():
        pairs = [(row[state], probability) for state, probability in probabilities.items()]
        reason = "" if results else "The risk is the loss in each state, weighted by the probability of that state."
        label = build_label("R", symbols[action], DATA)
        results[get_result_name(action)], risks[action] = compute_expectation(label, pairs, reason)
    reason = "Every other action has more risk."
    best, results["decision"] = select_best(risks, symbols, symbol("star_a"), reason, minimize=True)
    summary = "The best action has the least expected loss under the posterior."
    return Calculation("The decision of least risk", results, summary + symbols.legend, best=best)


def _parse_losses(loss: Any, reject: Any, states: Collection[Hashable]) -> dict[Hashable, Table]:
    """Return the loss of each action in each of `states`, including the reject action if `reject` is given."""
    if loss is None:
        loss = {action: {state: int(state != action) for state in states} for action in states}
    rows = loss.items() if hasattr(loss, "items") else enumerate(loss, 1)
    losses = {action: parse_table(row, f"the loss of '{action}'", keys=states, minimum=None) for action, row in rows}
    if reject is not None:
        if REJECT_ACTION in losses:
            raise InputError(f"the loss matrix already has an action called '{REJECT_ACTION}'")
        losses[REJECT_ACTION] = dict.fromkeys(states, parse_fraction(reject, "the loss of rejecting"))
    if not losses:
        raise InputError("the loss matrix has no actions")
    return losses
