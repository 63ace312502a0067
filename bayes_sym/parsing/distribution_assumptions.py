"""The assumptions that name a distribution: `X ~ Gamma(a, b)`, `X | p ~ Binomial(n, p)`, `x_i iid Normal(mu, v)`.

A sequence is quantified over its index, and its elements are independent given the parameters.
"""

from __future__ import annotations

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, number, symbol
from bayes_sym.core.names import split_name
from bayes_sym.parsing.clause_parser import ClauseParser, split_list
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.listed_samples import (
    abbreviate_samples,
    find_sample_sizes,
    has_ellipsis,
    reject_ellipsis,
    replace_listed_samples,
)
from bayes_sym.printing.text import to_text
from bayes_sym.runtime.errors import InputError

_IID = r"(?:i\.?i\.?d\.?|independent(?:ly)?|ind(?:ep)?\.?)"
_IID_MARK = rf"\\(?:overset|stackrel)\{{(?:\\[a-z]+\{{)?\s*{_IID}\s*\}}?\}}|(?<![A-Za-z]){_IID}(?![A-Za-z])"
_SIM = r"(?:~(?!=)|∼|\{?\\sim(?![a-z])\}?)"
_FAMILY = (
    r"(?:(?!of\b|given\b|with\b)[\\A-Za-z𝒩Γχ][^~∼() ]* ?[(\[].*[)\]]"
    r"|(?:t|\\?chi|χ)[\^{}2²]*_(?:\{[^{}]*\}|\\?\w+)(?:\^\{?2\}?)?)"
)
_STATEMENT = (
    rf"(?s)(?P<subjects>[^~∼<>=]+?)\s*(?:\s(?:are|is)\s+)?"
    rf"(?P<link>(?:{_IID_MARK})\s*{_SIM}?|{_SIM}\s*(?:{_IID_MARK})?)\s*"
    rf"(?P<distribution>{_FAMILY})\s*(?P<suffix>{_IID})?"
)
_INDEX_RANGE = (
    r",?\s*(?:for (?:all|each) [ijk]|(?:for )?[ijk] ?= ?1,?\s*(?:\.\.\.?|…|\\[lc]?dots),?\s*(?P<size>\w+))\s*$"
)
_COMPLETE_CLAUSE = r"[<>=≤≥≠]|\\[lg]eq?\b|\s(?!lambda|epsilon)[a-z]{6,}$"
DISTRIBUTION_PATTERN = rf"(?s).*(?:{_SIM}|\s{_IID}\s+{_FAMILY}).*"
_INDEX_LETTERS = ("i", "j", "k")


def parse_distribution_assumptions(parser: ClauseParser, match: re.Match[str]) -> list[Expr]:
    """Parse a text that matches `DISTRIBUTION_PATTERN`. It may hold several statements, of any kind."""
    index_range = re.search(_INDEX_RANGE, match[0])
    size = parser.parse_expression(index_range["size"]) if index_range and index_range["size"] else None
    assumptions: list[Expr] = []
    pending: list[str] = []  # the names that wait for the predicate of a later clause
    statements = match[0][: index_range.start() if index_range else None]
    listed_sizes = find_sample_sizes(statements)
    for clause in split_list(replace_listed_samples(parser, statements)):
        text = ", ".join((*pending, clause))
        if statement := re.fullmatch(_STATEMENT, text):
            assumptions += _parse_statement(parser, statement, size, listed_sizes)
        elif re.fullmatch(DISTRIBUTION_PATTERN, text):
            raise parser.create_error("expected a distribution, as in 'X ~ Gamma(a, b)'", clause)
        elif re.fullmatch(_IID, text):
            assumptions.append(_declare_independence(assumptions))
        elif re.search(_COMPLETE_CLAUSE, clause):
            assumptions += parser.parse_clauses(text)
        else:
            pending.append(clause)
            continue
        pending = []
    return assumptions + (parser.parse_clauses(", ".join(pending)) if pending else [])


def remove_sample_notation(text: str) -> str:
    """Return `X_1, ..., X_n iid F(a)` as `X_i ~ F(a)`, for a model, whose observations are always independent."""
    match = re.fullmatch(_STATEMENT, text.strip()) if re.search(_IID, text) or has_ellipsis(text) else None
    if not match or any(size.op is not ops.SYMBOL for size in find_sample_sizes(match["subjects"]).values()):
        return text  # a stated size might contradict the data
    return f"{abbreviate_samples(match['subjects'] + ' ').strip()} ~ {match['distribution']}"


def _declare_independence(assumptions: list[Expr]) -> Expr:
    """Return the statement that the variables which `assumptions` declare are independent, given their conditions."""
    bodies = [assumption.args[0] if assumption.op is ops.FORALL else assumption for assumption in assumptions]
    statements = [body.args for body in bodies if body.op is ops.DISTRIBUTED_AS]
    conditions = dict.fromkeys(condition for statement in statements for condition in statement[2:])
    groups = [node(ops.TUPLE, statement[0]) for statement in statements if statement[0] not in conditions]
    return node(ops.INDEPENDENT, node(ops.TUPLE, *conditions), *groups)


def _parse_statement(
    parser: ClauseParser, match: re.Match[str], range_size: Expr | None, listed_sizes: dict[str, Expr]
) -> list[Expr]:
    subject_text, bar, condition_text = re.sub(r"\\mid(?![a-z])", "|", match["subjects"]).partition("|")
    names = split_list(subject_text)
    if not names:
        raise parser.create_error("expected a variable, as in 'X ~ Gamma(a, b)'", match[0])
    reject_ellipsis(parser, names)
    subjects = [_to_element(parser, _parse_subject(parser, name)) for name in names]
    statement = parser.parse_expression(f"{names[0]} {bar}{condition_text} ~ {match['distribution']}")
    distribution = _resolve_family(parser, statement.args[1], match["distribution"])
    assumptions = []
    for subject in subjects:
        parser.usages.update(
            (Usage.APPLIED, name)
            for name in (
                "p",
                *(f"{letter}_{subject.name}" for letter in "fpFM"),
                *(f"M_{subject.name}" + "'" * order for order in (1, 2)),
            )
        )
        if size := listed_sizes.get(subject.name, range_size):
            parser.usages.add((Usage.STATED_LENGTH, f"{subject.name} {to_text(size)}"))
        variable = subject.args[0] if subject.op is ops.POW else subject
        indices = [index for index in variable.args if index.op is ops.SYMBOL]
        for body in (statement.with_args((subject, distribution, *statement.args[2:])), node(ops.RANDOM, variable)):
            limits = [node(ops.LE, index, size) for index in indices if size and body.op is ops.DISTRIBUTED_AS]
            assumptions.append(node(ops.FORALL, body, node(ops.TUPLE, *indices), *limits) if indices else body)
    if len(subjects) > 1 and (match["suffix"] or re.search(_IID, match["link"])):
        assumptions.append(_declare_independence(assumptions))
    return assumptions


def _parse_subject(parser: ClauseParser, text: str) -> Expr:
    """Parse a name, or the square of a symbol, as in σ² ~ InverseGamma(a, b)."""
    expr = parser.parse_expression(text)
    is_square = expr.op is ops.POW and expr.args[0].op is ops.SYMBOL and expr.args[1] == number(2)
    return expr if is_square else parser.parse_name(text)


def _to_element(parser: ClauseParser, subject: Expr) -> Expr:
    """Return the symbol X_i as an element of the sequence X, and any other `subject` unchanged."""
    if subject.op is ops.MEAN:
        raise parser.create_error("a distribution is assumed of a variable, not of a mean", "")
    if subject.op is ops.SYMBOL and (subscript := split_name(subject.name).subscript) in _INDEX_LETTERS:
        subject = Expr(ops.INDEX, (symbol(subscript),), subject.name.rpartition("_")[0])
    if subject.op is ops.INDEX:
        parser.usages.add((Usage.SEQUENCE, subject.name))
    return subject


def _resolve_family(parser: ClauseParser, distribution: Expr, text: str) -> Expr:
    from bayes_sym.distributions import resolve_distribution

    if distribution.name == "B" and "cal" not in text:
        raise parser.create_error("B may be the Beta or the binomial distribution; write Beta or Binomial", text)
    try:
        return resolve_distribution(distribution)
    except InputError as error:
        raise parser.create_error(str(error), text) from None
