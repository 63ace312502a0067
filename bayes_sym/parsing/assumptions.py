"""Parse assumption texts into a flat tuple of relations and declarations."""

import re
from collections.abc import Callable
from functools import lru_cache
from string import ascii_letters

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, ZERO, Expr, get_rational_value, node, number, symbol
from bayes_sym.core.names import GREEK
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.parsing.chains import scan_top_level_spans, split_chain
from bayes_sym.parsing.clause_parser import split_list
from bayes_sym.parsing.cursor import NameUsage, ParseOptions, ParseResult, Usage
from bayes_sym.parsing.distribution_assumptions import DISTRIBUTION_PATTERN, parse_distribution_assumptions
from bayes_sym.parsing.listed_samples import has_ellipsis, replace_listed_samples
from bayes_sym.parsing.parser import parse
from bayes_sym.parsing.probability_assumptions import PROBABILITY_PATTERN, parse_probability_assumptions
from bayes_sym.runtime.errors import Unreadable

_SIGN_OPS = {"positive": ops.GT, "negative": ops.LT, "nonnegative": ops.GE, "nonpositive": ops.LE, "nonzero": ops.NE}
_DECLARATION_OPS = {"integer": ops.INTEGER, "int": ops.INTEGER, "whole": ops.INTEGER, "random": ops.RANDOM}
_ADJECTIVE = (
    r"(?:non-? ?(?:negative|positive|zero)|positive|negative|natural|real|function|constant"
    rf"|{'|'.join(_DECLARATION_OPS)})s?"
)
_DESCRIPTION = (
    rf"(?is)(?P<subject>.*?\S)\s+(?:(?:is|are|be)\s+)?(?:an?\s+)?(?P<adjectives>{_ADJECTIVE}(?:\s+{_ADJECTIVE})*)"
    r"(?:\s+(?:number|variable)s?)?\s*(?P<range>[<>≤≥].*)?"
)
_RELATION_KINDS = ("rel", "in", "~")
_NAME = r"(?:[A-Za-z]_[a-z0-9]|[A-Za-z]+)"
_BOUND = rf" ?([<>]=?|(?<= )!=) ?(\d|{_NAME})"
_SIMPLE_ASSUMPTION = re.compile(rf"(\d|{_NAME}(?:, ?{_NAME})*)(?: integer|{_BOUND}(?:{_BOUND})?)")
_ARITHMETIC_AS_SPACES = dict.fromkeys(map(ord, "0123456789.+-*/^<=>"), " ")
_ATOM_RESULTS = {
    word: ParseResult(symbol(word), frozenset([(Usage.BARE, word)]))
    for word in {*ascii_letters, *GREEK} - {"e", "pi", "Pi", "Sigma"}
} | {str(digit): ParseResult(number(digit), frozenset()) for digit in range(10)}


class AssumptionParser:
    """Parses the clauses of one assumption text, and collects the parse result of each formula in it."""

    def __init__(self, text: str, options: ParseOptions) -> None:
        self.text, self.options = text, options
        self.results: list[ParseResult] = []
        self.usages: set[NameUsage] = set()

    def parse_expression(self, clause: str) -> Expr:
        try:
            self.results.append(parse(clause, self.options))
        except Unreadable as error:
            raise type(error)(error.message, self.text, max(self.text.find(clause), 0) + error.position) from None
        return self.results[-1].expr

    def parse_name(self, clause: str) -> Expr:
        expr = self.parse_expression(clause)
        if expr.op not in (ops.SYMBOL, ops.INDEX, ops.MEAN):
            raise self.create_error("expected a symbol", clause)
        return expr

    def create_error(self, message: str, clause: str) -> Unreadable:
        return Unreadable(message, self.text, max(self.text.find(clause), 0))

    def parse_clauses(self, text: str) -> list[Expr]:
        """Parse `text`: one of `DECLARATION_RULES`, or clauses that are joined by commas or `and`."""
        if _is_arithmetic_inequality(text):  # spares compiling the patterns
            return self._parse_relation(text)
        for pattern, rule in DECLARATION_RULES:
            if match := re.fullmatch(pattern, text):
                return rule(self, match)
        assumptions: list[Expr] = []
        subjects: list[str] = []  # the names that wait for the predicate of a later clause
        if has_ellipsis(text):
            text = re.sub(r"^(\S+?) ?= ?(-?\d+,[^=<>]*)$", r"\1 in {\2}", text)  # k = 0, 1, ..., n
        clauses = split_list(replace_listed_samples(self, text))
        while clauses:
            clause = clauses.pop(0)
            if self.options.matrices and (declarations := self._parse_matrix_clause(clause, subjects, assumptions)):
                assumptions += declarations
            elif match := re.fullmatch(_DESCRIPTION, clause):
                for subject in [*subjects, match["subject"]]:
                    assumptions += self._parse_description(subject, match["adjectives"])
                    assumptions += self._parse_relation(subject + match["range"]) if match["range"] else []
            elif _is_relation(clause):
                assumptions += self._parse_shared_relation(subjects, clause, clauses)
            else:
                subjects.append(clause)
                continue
            subjects = []
        if subjects:
            self.parse_expression(subjects[0])
            raise self.create_error("expected an assumption, such as 'x > 0' or 'n integer'", subjects[0])
        return assumptions

    def _parse_matrix_clause(self, clause: str, subjects: list[str], previous: list[Expr]) -> list[Expr] | None:
        from bayes_sym.parsing.matrices.declarations import parse_matrix_declaration

        return parse_matrix_declaration(clause, subjects, previous, self.parse_expression)

    def _parse_description(self, subject: str, adjectives: str) -> list[Expr]:
        """Return the assumptions of a clause such as `n positive integer`."""
        words = [word.removesuffix("s") for word in re.sub("non-? ?", "non", adjectives.lower()).split()]
        if "function" in words:
            name = subject if subject.isascii() and subject.isalpha() else self.parse_name(subject).name
            self.usages.add((Usage.DECLARED_FUNCTION, name))
            return [Expr(ops.FUNCTION, name=name)]
        if "natural" in words:
            words += ["integer", "positive"]
        relations = self._parse_relation(subject) if _is_relation(subject) else []
        if relations:
            expr = self.parse_name(split_chain(subject)[len(relations) > 1].text)
        else:
            expr = self.parse_expression(subject)
        if "constant" in words:
            self.usages.add((Usage.DECLARED_CONSTANT, expr.name))
        declarations = [node(_DECLARATION_OPS[word], expr) for word in words if word in _DECLARATION_OPS]
        return declarations + relations + [node(_SIGN_OPS[word], expr, ZERO) for word in words if word in _SIGN_OPS]

    def _parse_shared_relation(self, subjects: list[str], clause: str, remaining: list[str]) -> list[Expr]:
        """Parse `a, b > 0`, `0 < a, b` or `0 < p, q < 1`, and remove from `remaining` the clauses that it uses."""
        if subjects:
            start = next(start for token, start, _ in scan_top_level_spans(clause) if token.kind in _RELATION_KINDS)
            texts = [f"{name} {clause[start:]}" for name in [*subjects, clause[:start]]]
            return [relation for text in texts for relation in self._parse_relation(text)]
        sides = split_chain(clause)
        if len(sides) != 2 or not remaining or get_rational_value(self.parse_expression(sides[0].text)) is None:
            return self._parse_relation(clause)
        names, upper_bound = [sides[1].text], ""
        stops = (index for index, other in enumerate(remaining) if _is_relation(other) or " " in other)
        name_count = next(stops, len(remaining))
        if name_count == len(remaining):
            names += remaining
            remaining.clear()
        elif (
            len(last_sides := split_chain(remaining[name_count])) == 2
            and last_sides[1].sign[0] == sides[1].sign[0]
            and get_rational_value(self.parse_expression(last_sides[0].text)) is None
        ):
            names += [*remaining[:name_count], last_sides[0].text]
            upper_bound = remaining[name_count][last_sides[1].sign_start :]
            del remaining[: name_count + 1]
        texts = [f"{clause[: sides[1].start]}{name} {upper_bound}" for name in names]
        return [relation for text in texts for relation in self._parse_relation(text)]

    def _parse_relation(self, clause: str) -> list[Expr]:
        expr = self.parse_expression(clause)
        relations = [part for part in (expr.args if expr.op is ops.AND else (expr,)) if part.op is not ops.REAL]
        if any(relation.op not in COMPARISONS and relation.op is not ops.INTEGER for relation in relations):
            raise self.create_error("an assumption compares with =, !=, <, <=, > or >=", clause)
        return relations


def _parse_variable_declaration(parser: AssumptionParser, match: re.Match[str]) -> list[Expr]:
    return [node(ops.VARIABLE, parser.parse_name(clause)) for clause in split_list(match["names"])]


def _parse_quantified(parser: AssumptionParser, match: re.Match[str]) -> list[Expr]:
    variables = []
    for clause in split_list(match["variables"]):
        sides = split_chain(re.split(r"\sin\s|\\in\b|∈", clause)[0])
        variables.append(parser.parse_name(sides[len(sides) > 2].text))
    restrictions = parser.parse_clauses(match["variables"]) if _is_relation(match["variables"]) else []
    restrictions += parser.parse_clauses(match["conditions"]) if match["conditions"] else []
    bodies = parser.parse_clauses(match["body"])
    bound_names = {variable.name for variable in variables}
    for name in {name for body in bodies for name in get_free_symbols(body)}:
        base, _, subscript = name.rpartition("_")
        if base and bound_names.intersection(re.findall("[A-Za-z]+", subscript)):
            parser.usages.add((Usage.SEQUENCE, base))
    return [Expr(ops.FORALL, (body, Expr(ops.TUPLE, tuple(variables)), *restrictions)) for body in bodies]


def _parse_enumerated_range(parser: AssumptionParser, match: re.Match[str]) -> list[Expr]:
    """Parse `x_i > 0, i = 1, ..., n`."""
    assumptions = parser.parse_clauses("{body} for all {low} <= {index} <= {high}".format_map(match.groupdict()))
    for item in assumptions if match["low"] == "1" else ():
        for name in (name for name in get_free_symbols(item.args[0]) if name.endswith(f"_{match['index']}")):
            parser.usages.add((Usage.STATED_LENGTH, f"{name[:-2]} {match['high']}"))
    return assumptions


# Each pattern must match a whole assumption text. The first match selects the rule.
DECLARATION_RULES: tuple[tuple[str, Callable[[AssumptionParser, re.Match[str]], list[Expr]]], ...] = (
    (r"(?is)\s*(?:as (?:a )?functions? of|with respect to|w\.?r\.?t\.?)\s+(?P<names>.*)", _parse_variable_declaration),
    (DISTRIBUTION_PATTERN, parse_distribution_assumptions),
    (
        r"(?s)(?P<body>.*?)(?:,|,?\s+for(?: all| each)?)\s*(?P<index>[ijk]) ?= ?(?P<low>\w),"
        r"\s*(?:\.\.\.?|…|\\[lc]?dots),?\s*(?P<high>\w+)",
        _parse_enumerated_range,
    ),
    (
        r"(?s)(?P<body>.*?),?\s*(?:\bfor (?:all|every|each|any|(?=[ijk]\b))\b|\\forall|∀)\s*(?P<variables>.*?)"
        r"(?:\s(?:with|where|such that)\s(?P<conditions>.*))?",
        _parse_quantified,
    ),
    (PROBABILITY_PATTERN, parse_probability_assumptions),
)


def _is_arithmetic_inequality(text: str) -> bool:
    """Return whether `text` has only names, numbers, arithmetic and inequality signs, as `s > a + b` does."""
    words = text.translate(_ARITHMETIC_AS_SPACES).split()
    return ("<" in text or ">" in text) and all(word in _ATOM_RESULTS for word in words)


def _is_relation(clause: str) -> bool:
    return any(token.kind in _RELATION_KINDS for token, _, _ in scan_top_level_spans(clause))


def _parse_simple_assumption(text: str, options: ParseOptions, results: list[ParseResult]) -> list[Expr]:
    """Parse the commonest forms (`n, x integer`, `a, b > 0`, `0 <= x_i <= n`) ten times faster than the general path.

    Append the parse result of each operand to `results`. Return no assumptions if `text` has another form.
    """
    match = _SIMPLE_ASSUMPTION.fullmatch(text)
    if not match:
        return []
    subject_list, sign, bound, last_sign, last_bound = match.groups()
    subjects = subject_list.replace(",", " ").split()
    words = dict.fromkeys(filter(None, (*subjects, bound, last_bound)))
    if (subjects[1:] and last_bound) or not all(word in _ATOM_RESULTS or word[1:2] == "_" for word in words):
        return []
    atoms = {word: _ATOM_RESULTS.get(word) or parse(word, options) for word in words}
    results += atoms.values()
    if not sign:
        return [Expr(ops.INTEGER, (atoms[name].expr,)) for name in subjects]
    relations = [Expr(ops.Op(sign), (atoms[name].expr, atoms[bound].expr)) for name in subjects]
    if last_bound:
        relations.append(Expr(ops.Op(last_sign), (atoms[bound].expr, atoms[last_bound].expr)))
    return relations


@lru_cache(maxsize=1024)
def parse_assumptions(texts: tuple[str, ...], options: ParseOptions) -> ParseResult:
    """Parse `texts` under `options`. The expression of the result is the conjunction of all the assumptions."""
    assumptions: list[Expr] = []
    results: list[ParseResult] = []
    usages: set[NameUsage] = set()
    for text in texts:
        if simple_assumptions := _parse_simple_assumption(text, options, results):
            assumptions += simple_assumptions
            continue
        plain_text = re.sub(r"\\text\{([a-z. ]+)\}", r" \1 ", text.replace("$", " ")).strip().removesuffix(".")
        parser = AssumptionParser(plain_text, options)
        assumptions += parser.parse_clauses(plain_text)
        results += parser.results
        usages |= parser.usages
    return ParseResult(
        Expr(ops.AND, tuple(dict.fromkeys(assumptions))),
        frozenset(usages.union(*[result.usages for result in results])),
        tuple([word for result in results for word in result.ambiguous_words]),
        tuple([error for result in results for error in result.deferred_errors]),
    )


def quantify_indices(assumptions: tuple[Expr, ...], exprs: tuple[Expr, ...], bound_names: set[str]) -> tuple[Expr, ...]:
    """Quantify `x_i > 0` over i, unless the index is a quantity of the problem, as n is in `x_n > 0`."""
    if not any(map(_get_free_indices, assumptions)):
        return assumptions
    quantities = frozenset().union(*map(_get_quantity_names, (*exprs, *assumptions))) - bound_names
    quantified = []
    for assumption in assumptions:
        variables = tuple(map(symbol, sorted(_get_free_indices(assumption) - quantities)))
        quantified.append(Expr(ops.FORALL, (assumption, Expr(ops.TUPLE, variables))) if variables else assumption)
    return tuple(quantified)


@lru_cache(maxsize=256)
def _get_free_indices(assumption: Expr) -> frozenset[str]:
    indices = [index for part in walk(assumption) if part.op is ops.INDEX for index in part.args]
    return frozenset({name for index in indices for name in get_free_symbols(index)} & get_free_symbols(assumption))


@lru_cache(maxsize=256)
def _get_quantity_names(expr: Expr) -> frozenset[str]:
    """Return the free symbols of `expr` that occur outside of indices."""
    return frozenset(get_free_symbols(_remove_elements(expr)))


def _remove_elements(expr: Expr) -> Expr:
    if expr.op is ops.INDEX:
        return ZERO
    return expr.with_args(map(_remove_elements, expr.args)) if expr.args else expr
