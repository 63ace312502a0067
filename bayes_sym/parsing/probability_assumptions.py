"""Parse the declarations of probability: `A, B events`, `x discrete`, `X independent of Y given Z`, `X_i iid`."""

import re
from itertools import combinations

from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, call, node, symbol
from bayes_sym.core.probability.declarations import IID, Role, declare_independence, declare_role
from bayes_sym.core.probability.operators import build_probability
from bayes_sym.parsing.clause_parser import ClauseParser, split_list
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.listed_samples import record_complete_list, reject_ellipsis, replace_listed_samples

_IID = r"i\.?i\.?d\b\.?|independent and identically distributed"
_PERPENDICULAR = r"\\perp(?:(?:\\!|\s)*\\perp)?(?![a-z])|[⊥⫫⟂]+|_\|\|?_"
_SUBSET = r"\\subset(?:eq)?(?![a-z])|[⊂⊆]|\b(?:is )?(?:a )?subset of\b"
_SET_VALUE = r"=\s*(?:\\emptyset|\\varnothing|∅)|(?:\\cup|∪)[^()=]*=\s*(?:\\Omega|Ω)"
_KEYWORD = (
    rf"{_IID}|events?|discrete|continuous|densit(?:y|ies)|p[dm]fs?|independent|uncorrelated|disjoint|exclusive"
    r"|convex|concave|partition"
)
_FILLER = r"is|are|an?|form|random|variables?|functions?|probability|mutually|jointly|conditionally|pairwise"
_ADJECTIVE = r"positive|non-?negative"
_MOMENTS = r"with mean (?P<mean>.*?)(?:,? and variance (?P<variance>.*))?"
_DESCRIPTION = (
    rf"(?P<subjects>.*?\S)(?P<words>(?:\s+(?:{_KEYWORD}|{_FILLER}|{_ADJECTIVE}))+)"
    rf"(?:\s+given\s+(?P<conditions>.*)|,?\s+{_MOMENTS})?"
)
_INDEPENDENCE = (
    rf"(?P<first>.*?)\s*(?:\s(?:is |are )?(?:conditionally )?independent (?:of|from)\s|{_PERPENDICULAR})"
    r"\s*(?P<second>.*?)(?:\s*(?:\sgiven\s|\||\\mid(?![a-z]))\s*(?P<conditions>.*))?"
)
_TRIGGER = rf"\s(?:{_KEYWORD}|with mean)(?![a-z])|{_PERPENDICULAR}|{_SUBSET}|{_SET_VALUE}"
_NAMED_FAMILY = rf"~|\\sim|∼|\s(?:{_IID})\s+(?!with|given|random|discrete|continuous|positive|non)[\\A-Za-z]"
PROBABILITY_PATTERN = rf"(?s)(?!.*(?:{_NAMED_FAMILY})).*(?:{_TRIGGER}).*"

_ROLE_WORDS = {role.value: role for role in Role} | dict.fromkeys(("densitie", "pdf", "pmf"), Role.DENSITY)
_FUNCTION_ROLES = (Role.DENSITY, Role.CONVEX, Role.CONCAVE)
_SEQUENCE_ELEMENT = r"(?P<name>.*)_[ijknt]"


def parse_probability_assumptions(parser: ClauseParser, match: re.Match[str]) -> list[Expr]:
    """Parse a text that matches `PROBABILITY_PATTERN`. It may hold several statements, of any kind, between commas."""
    assumptions: list[Expr] = []
    for statement in _split_statements(replace_listed_samples(parser, match[0])):
        if not re.search(_TRIGGER, statement):
            assumptions += parser.parse_clauses(statement)
        elif parts := re.fullmatch(_INDEPENDENCE, statement):
            groups = [_parse_subjects(parser, parts[side]) for side in ("first", "second")]
            assumptions.append(declare_independence(groups, _parse_subjects(parser, parts["conditions"])))
        elif len(sides := re.split(_SUBSET, statement)) == 2:
            subset, superset = (_parse_subject(parser, side) for side in sides)
            assumptions.append(_declare_impossible(subset, node(ops.COMPLEMENT, superset)))
        elif re.search(_SET_VALUE, statement) and len(sides := statement.split("=")) == 2:
            assumptions.append(node(ops.EQ, *(parser.parse_expression(f"Pr({side})").args[0] for side in sides)))
        elif parts := re.fullmatch(_DESCRIPTION, statement):
            assumptions += _parse_description(parser, parts)
        else:
            raise parser.create_error("expected a declaration, such as 'A, B events' or 'X, Y independent'", statement)
    return assumptions


def _split_statements(text: str) -> list[str]:
    """Split `text` after each clause that completes a statement. Bare names continue a list after `of` or `given`."""
    statements: list[str] = []
    for part in text.split(";"):
        is_open = False  # whether the last statement still lacks its predicate
        start = len(statements)
        for clause in split_list(re.sub(_IID, "iid", part)):
            has_predicate = re.search(rf"{_TRIGGER}|\s[a-z]{{3,}}$|[<>=≤≥≠]", clause) is not None
            previous = statements[-1] if len(statements) > start else ""
            if clause.startswith("variance "):
                statements[-1] += f" and {clause}"
            elif is_open or (not has_predicate and re.search(rf"\s(?:of|given)\s|{_PERPENDICULAR}", previous)):
                statements[-1] += f", {clause}"
                is_open = is_open and not has_predicate
            elif re.search(r"\sgiven\s|\|", clause) and re.fullmatch(_INDEPENDENCE, previous) and _is_tail(clause):
                statements[-1] += f", {clause}"
            else:
                statements.append(clause)
                is_open = not has_predicate
    return statements


def _is_tail(clause: str) -> bool:
    """Return whether `clause` is the `Z given W` that ends `X independent of Y, Z given W`."""
    return re.search(rf"{_TRIGGER}|[<>=≤≥≠]", clause) is None


def _parse_subject(parser: ClauseParser, text: str) -> Expr:
    """Parse a variable, or an event such as A^c."""
    if re.search(r"\^\{?[cC]|ᶜ|[∩∪¬]|\\(?:c[au]p|neg)|\bnot\s", text):
        return parser.parse_expression(f"Pr({text})").args[0]
    expr = parser.parse_expression(text)
    return expr if expr.op in (ops.TUPLE, ops.EQ) else parser.parse_name(text)


def _parse_subjects(parser: ClauseParser, text: str | None) -> list[Expr]:
    reject_ellipsis(parser, names := split_list(text or ""))
    subjects = [_parse_subject(parser, name) for name in names]
    return [item for subject in subjects for item in (subject.args if subject.op is ops.TUPLE else (subject,))]


def _declare_impossible(*events: Expr) -> Expr:
    return node(ops.EQ, build_probability(node(ops.INTERSECTION, *events)), ZERO)


def _parse_description(parser: ClauseParser, parts: re.Match[str]) -> list[Expr]:
    """Return the assumptions of a statement such as `X, Y independent discrete random variables`."""
    words = {word.removesuffix("s") for word in parts["words"].replace("-", "").split()}
    roles = [role for word, role in _ROLE_WORDS.items() if word in words or role.value.removesuffix("s") in words]
    if function_roles := [role for role in roles if role in _FUNCTION_ROLES]:
        names = [_parse_function_name(parser, item) for item in split_list(parts["subjects"])]
        return [declare_role(symbol(name), role) for name in names for role in dict.fromkeys(function_roles)]
    if "function" in words:
        raise parser.create_error("a function may be declared convex or concave", parts["subjects"])
    subjects = _parse_subjects(parser, parts["subjects"])
    record_complete_list(parser, subjects)
    if len(subjects) == 1 and (element := re.fullmatch(_SEQUENCE_ELEMENT, subjects[0].name)):
        parser.usages.add((Usage.SEQUENCE, element["name"]))
    if len(subjects) > 1:  # the equations of `_relate_subjects` say that listed events are a partition
        roles = [Role.EVENT if role is Role.PARTITION else role for role in roles]
    assumptions = [declare_role(subject, role) for subject in subjects for role in dict.fromkeys(roles)]
    if Role.DISCRETE in roles or Role.CONTINUOUS in roles:
        parser.usages.update((Usage.APPLIED, name) for name in "pPHh")
    if {Role.DISCRETE, Role.CONTINUOUS}.intersection(roles) or "random" in words or parts["mean"]:
        assumptions += [node(ops.RANDOM, subject) for subject in subjects]
    for subject in subjects:
        assumptions += [node(ops.GT, subject, ZERO)] if "positive" in words else []
        assumptions += [node(ops.GE, subject, ZERO)] if "nonnegative" in words else []
        for field, moment in (("mean", "E"), ("variance", "Var")):
            if parts[field]:
                assumptions.append(node(ops.EQ, call(moment, subject), parser.parse_expression(parts[field])))
    if parts["conditions"] and words.isdisjoint(("independent", IID)):
        raise parser.create_error("only independence may have a condition", parts["conditions"])
    return assumptions + _relate_subjects(parser, subjects, words, _parse_subjects(parser, parts["conditions"]))


def _parse_function_name(parser: ClauseParser, text: str) -> str:
    name = text if text.isascii() and text.isalpha() else parser.parse_name(text).name
    parser.usages.add((Usage.DECLARED_FUNCTION, name))
    return name


def _relate_subjects(parser: ClauseParser, subjects: list[Expr], words: set[str], conditions: list[Expr]) -> list[Expr]:
    """Return the statements of independence, disjointness or zero covariance among `subjects`."""
    is_independent = not words.isdisjoint(("independent", IID))
    is_disjoint = not words.isdisjoint(("disjoint", "exclusive"))
    is_pairwise = "pairwise" in words or "uncorrelated" in words or is_disjoint
    is_sequence = subjects[0].op is ops.INDEX or re.fullmatch(_SEQUENCE_ELEMENT, subjects[0].name)
    if len(subjects) == 1 and (is_pairwise or (is_independent and not is_sequence)):
        raise parser.create_error("this declaration needs at least two names", subjects[0].name)
    pairs = list(combinations(subjects, 2))
    assumptions = [_declare_impossible(*pair) for pair in pairs if is_disjoint]
    assumptions += [node(ops.EQ, call("Cov", *pair), ZERO) for pair in pairs if "uncorrelated" in words]
    if "partition" in words and len(subjects) > 1:
        assumptions += [_declare_impossible(*pair) for pair in pairs]
        assumptions.append(_declare_impossible(*(node(ops.COMPLEMENT, subject) for subject in subjects)))
    for group in (pairs if is_pairwise else [tuple(subjects)]) if is_independent else ():
        assumptions.append(declare_independence([[item] for item in group], conditions, IID if IID in words else ""))
    return assumptions
