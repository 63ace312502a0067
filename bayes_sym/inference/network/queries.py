"""Parse and answer `E[g | D]`, `Var(g | D)`, `SD(g | D)`, `Cov(g, h | D)`, `Corr(g, h | D)` and `P(event | D)`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, add, call, node
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.model.parser import substitute_square
from bayes_sym.inference.network.arrays import expand_array
from bayes_sym.inference.network.definition import Network
from bayes_sym.inference.network.posterior import NetworkPosterior
from bayes_sym.inference.network.quantities import Quantity, combine_quantities
from bayes_sym.inference.results.labels import DATA
from bayes_sym.parsing import read
from bayes_sym.parsing.clause_parser import split_list
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_ARITIES = {"E": 1, "Var": 1, "SD": 1, "P": 1, "Cov": 2, "Corr": 2}
_SPELLINGS = {name.lower(): name for name in _ARITIES} | {"pr": "P", "prob": "P", "v": "Var", "cor": "Corr"}
_QUERY = re.compile(
    r"\s*(?:\\[a-z]+\s*\{\s*|\\)?(?P<name>[A-Za-z]+)\s*\}?\s*(?:\\left)?[(\[](?P<body>.*?)"
    r"(?:(?:\||\\mid)\s*(?P<given>(?:\\[a-z]+\s*\{)?\w+\}?(?:\s*,\s*\w+)*)\s*(?:\\right)?[)\]])\s*",
    re.DOTALL,
)
_DISJUNCTION = re.compile(r"\s+or\s+|\\lor\b|\\vee\b|∨")
_MAX_ALTERNATIVE_COUNT = 4


class Query(NamedTuple):
    label: Expr
    operator: str
    operands: tuple[Expr, ...]  # functions of the scalar parameters; for P, the alternatives of the event


def parse_query(text: str, network: Network | None) -> Query:
    """Return the query `text`. Raises `InputError` if it has another form, or a symbol that `network` lacks."""
    match = _QUERY.fullmatch(text)
    operator = match and _SPELLINGS.get(match["name"].lower())
    if not match or not operator:
        forms = "E[g | D], Var(g | D), SD(g | D), Cov(g, h | D), Corr(g, h | D) or P(event | D)"
        raise InputError(f"the query '{text[:80]}' is not supported; write {forms}")
    likelihoods = network.likelihoods if network else []
    columns = {column.name for factor in likelihoods for column in factor.columns}
    given = set(re.findall(r"\w+", re.sub(r"\\[a-z]+", "", match["given"])))
    observed = {factor.statement.variables[0].name for factor in likelihoods if not factor.is_censored}
    if not (given <= {"D", "data", "Data"} or observed <= given <= columns | {"X"}):
        raise InputError(f"the query '{text[:80]}' must be conditional on all the data, written D")
    if operator == "P":
        alternatives = [list(map(read, split_list(part))) for part in _DISJUNCTION.split(match["body"])]
        written = [clauses[0] if len(clauses) == 1 else node(ops.AND, *clauses) for clauses in alternatives]
        is_event = all(each.op in (*COMPARISONS, ops.AND) for clauses in alternatives for each in clauses)
        if not is_event or len(written) > _MAX_ALTERNATIVE_COUNT:
            raise InputError(
                f"'{text[:80]}' needs comparisons as its event, in at most {_MAX_ALTERNATIVE_COUNT} alternatives"
            )
    else:
        written = list(map(read, split_list(match["body"])))
        if len(written) != _ARITIES[operator] or any(each.op in (*COMPARISONS, ops.AND) for each in written):
            raise InputError(
                f"{operator} takes {_ARITIES[operator]} function(s) of the parameters, unlike '{text[:80]}'"
            )
    arguments = (
        [part for each in written for part in (Expr(ops.BAR, name="or"), each)][1:] if operator == "P" else written
    )
    label = Expr(ops.APPLY, (*arguments, Expr(ops.BAR, name="|"), DATA), operator)
    return Query(label, operator, tuple(convert_operand(each, network) if network else each for each in written))


def convert_operand(operand: Expr, network: Network) -> Expr:
    """Return `operand` in the scalar parameters of `network`."""
    for equation in network.substitutions:
        operand = substitute_square(operand, *equation.args)
    operand = expand_array(
        operand, {**network.constants, **{name: list(each) for name, each in network.members.items() if each}}
    )
    if isinstance(operand, list):
        raise InputError("a query must be about scalars; name an element of a vector or a group, such as theta_1")
    known = {each.name for each in (*network.scalar_parameters, *network.hyperparameters)}
    unknown_groups = () if network.has_data else network.group_parameters
    if unknown := sorted(
        name for name in get_free_symbols(operand) - known if name.split("_")[0] not in unknown_groups
    ):
        parameters = ", ".join(each.name for each in network.scalar_parameters[:12])
        raise InputError(f"the query contains {unknown[0]}, which is not a parameter; the parameters are {parameters}")
    for part in walk(operand):
        if part.op in (ops.APPLY, ops.INDEX, ops.MEAN) or part.op is ops.CALL and part.name in ("E", "Var", "Cov"):
            raise InputError(f"{to_text(part)} is not supported inside a query")
    return operand


def answer_query(query: Query, posterior: NetworkPosterior) -> Quantity:
    first, last = query.operands[0], query.operands[-1]
    if query.operator == "E":
        return posterior.compute_expectation(first)
    if query.operator == "P":
        return compute_probability(query.operands, posterior)
    covariance = posterior.compute_covariance(first, last)
    if query.operator == "SD":
        return combine_quantities(lambda variance: call("sqrt", variance), [covariance], posterior.context)
    if query.operator == "Corr":
        variances = (posterior.compute_covariance(each, each) for each in (first, last))
        return combine_quantities(lambda c, u, v: c / call("sqrt", u * v), [covariance, *variances], posterior.context)
    return covariance


def compute_probability(alternatives: Sequence[Expr], posterior: NetworkPosterior) -> Quantity:
    """Return the probability that one of the events `alternatives` occurs, by inclusion and exclusion."""
    continuous = {each.name for each in posterior.joint.variables if each not in posterior.joint.domain.integers}
    for part in walk(node(ops.TUPLE, *(call("indicator", each) for each in alternatives))):
        if part.op in (ops.EQ, ops.NE) and get_free_symbols(part) & continuous:
            raise InputError(
                f"{to_text(part)} concerns a continuous parameter, where a single value has probability 0; "
                "to test a point null, give it as a hypothesis"
            )
    subsets = [each for size in range(len(alternatives)) for each in combinations(alternatives, size + 1)]
    events = (subset[0] if len(subset) == 1 else node(ops.AND, *subset) for subset in subsets)
    probabilities = [posterior.compute_expectation(call("indicator", event)) for event in events]

    def add_alternating(*terms: Expr) -> Expr:
        return add(*(term if len(subset) % 2 else -term for term, subset in zip(terms, subsets, strict=True)))

    return combine_quantities(add_alternating, probabilities, posterior.context)
