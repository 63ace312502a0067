"""Parse a key and the formulas of an answer together, since one may determine what a name means in another."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, ONE, Expr, node, symbol
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.names import GREEK
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, get_nodes
from bayes_sym.grading.answer.key import UP_TO_RELATIONS, Key
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, MIXTURE, RELATION_OPS, Pair
from bayes_sym.grading.answer.reference import split_reference
from bayes_sym.grading.answer.response import Response
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.syntax.labels import Label, try_parse
from bayes_sym.grading.answer.value_trees import (
    ARITHMETIC_OPS,
    distribute_over_tuple,
    normalize_value,
    rewrite_value,
)
from bayes_sym.parsing import Interpretation, UnsupportedNotation, read_assumptions, read_problem
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError, Unreadable

_MAX_EXPANDED_NODES = 2000
_DECIMAL_COMMA = r"[-−]?\d+,\d+"  # in a lone number
_ENUMERATION = r"([^=]+)=(\s*\d+\s*,.*(?:\.\.|dots|…).*)"  # k = 0, 1, 2, ...


class JointProblem:
    """The reference, the aliases and the answer formulas `texts`, in each interpretation that the parser allows.

    A fault in the key raises `InputError`, and one in `texts` its subclass `Unreadable`.
    """

    def __init__(self, key: Key, texts: Sequence[str], *, allow_distribution: bool = True) -> None:
        reference = split_reference(key.reference, key.assume)
        self.key, self.reference = key, reference.response
        self.is_distribution = allow_distribution and self.reference.value.relation == ops.DISTRIBUTED_AS
        self.key_texts = [rewrite_value(self.reference.value.text, self.is_distribution)]
        for name, definition in key.aliases:
            if len(name) > 1 and name.isascii() and name.isalpha():  # in quotes, a word is one symbol
                texts = [re.sub(rf"(?<![\\A-Za-z\"{{]){name}(?![A-Za-z])", f'"{name}"', text) for text in texts]
                name = f'"{name}"'
            self.key_texts += [name, definition]
        if key.variable:
            self.key_texts.append(key.variable)
        assume = key.assume + reference.definitions
        if "max" in (assumption_text := "".join(assume)) or "min" in assumption_text:
            assume = tuple([rewrite_value(assumption, False) for assumption in assume])
        try:
            self.parsed = read_problem([*self.key_texts, *texts], assume, distribution=self.is_distribution)
        except UnsupportedNotation:
            raise
        except Unreadable as error:
            if error.text in assume:
                raise InputError(f"an assumption cannot be read: {error}") from None
            if error.text in self.key_texts:
                location = "the reference" if error.text == self.key_texts[0] else "an alias or the variable"
                raise InputError(f"{location} cannot be read: {error}") from None
            raise

    @staticmethod
    def from_response(key: Key, response: Response) -> JointProblem:
        return _parse_with_key(key, response.value.text, response.value.relation == ops.DISTRIBUTED_AS)

    def get_answer_trees(self, reading: Interpretation) -> Sequence[Expr]:
        """Return the trees of `texts` in `reading`, with each alias replaced by its definition."""
        trees = reading.exprs[len(self.key_texts) :]
        if not self.key.aliases:
            return trees
        names, definitions = (reading.exprs[start : 1 + 2 * len(self.key.aliases) : 2] for start in (1, 2))
        for name in names:
            if name.op is not ops.SYMBOL or name.name in get_free_symbols(reading.exprs[0]):
                raise InputError(f"the alias {to_text(name)} must be a symbol that the reference does not use")
        replacements = {name.name: definition for name, definition in zip(names, definitions, strict=True)}
        return [rename_symbols(tree, replacements) for tree in trees]

    def iterate_pairs(self, response: Response, *, use_alternatives: bool = False) -> Iterator[Pair]:
        """Yield the reference and the last of `texts`, which is the value of `response`, in each interpretation."""
        key = self.key
        reference_support = _parse_reference_support(self.reference.condition) if self.reference.condition else ()
        answer_support = _parse_support(self._name_range(response)) if response.condition else ()
        for reading in self.parsed.alternatives if use_alternatives else self.parsed.interpretations:
            reference, assumptions, relation = self._interpret_reference(reading)
            if response.value.unit and self.reference.value.unit not in ("", response.value.unit):
                reference = _convert_unit(reference, self.reference.value.unit, response.value.unit)
            answer = normalize_value(self.get_answer_trees(reading)[-1], key, reference.name)
            if "," in response.value.text and answer.op in ARITHMETIC_OPS and not has_matrices(answer, *assumptions):
                answer = distribute_over_tuple(answer)
            if "arg" in response.value.text and _find_optimized_names(answer) & get_free_symbols(reference):
                # The range under the argmax would become an assumption of the problem.
                raise Unreadable("it optimizes over a symbol that the problem gives; use another name")
            yield Pair(
                reference,
                answer,
                assumptions,
                relation,
                key.digits,
                reading.note,
                reference_support,
                answer_support,
                tolerances=(key.tolerance, key.relative_tolerance),
                families=key.families,
                up_to_bijection=key.up_to == "one-to-one" or "sufficient" in key.reference,
            )

    def _name_range(self, response: Response) -> str:
        """Return the condition of `response`, in which a bare interval, as in "on (0, 1)", is the variable's range."""
        interval = try_parse(response.condition)
        if interval is None or interval.op not in (ops.TUPLE, ops.INTERVAL):
            return response.condition
        names = get_free_symbols(self.parsed.interpretations[0].exprs[0]) - get_free_symbols(interval)
        variables = {label.variable for label in (*response.labels, *self.reference.labels)} & names or names
        return f"{min(variables)} in {response.condition}" if len(variables) == 1 else response.condition

    def _interpret_reference(self, reading: Interpretation) -> tuple[Expr, tuple[Expr, ...], ops.Op]:
        """Return the reference's tree, the assumptions, and the relation in which an answer must stand to it."""
        assumptions: tuple[Expr, ...] = reading.assumptions
        try:
            reference = normalize_value(reading.exprs[0], self.key, None)
        except Unreadable as error:
            raise InputError(f"the reference cannot be read: {error}") from None
        if self.is_distribution and reference.op is not ops.DISTRIBUTION and reference.name != MIXTURE:
            raise InputError("the reference has ~, so it must name a distribution")
        relation = UP_TO_RELATIONS.get(self.key.up_to, ops.EQ)
        if relation == ops.EQ and self.reference.value.relation in (ops.PROPTO, ops.PLUS_CONST):
            relation = ops.Op(self.reference.value.relation)
        if relation != ops.EQ and not any(assumption.op is ops.VARIABLE for assumption in assumptions):
            assumptions += (node(ops.VARIABLE, self._find_variable(reading)),)
        return reference, assumptions, relation

    def _find_variable(self, reading: Interpretation) -> Expr:
        """Return the symbol that the constant of "∝" or "+ const" must not depend on."""
        names = get_free_symbols(reading.exprs[0])
        if self.key.variable:
            variable = reading.exprs[len(self.key_texts) - 1]
            candidates = {variable.name} & names if variable.op is ops.SYMBOL else set()
        else:
            candidates = {_get_argument(label, reading.exprs[0]) for label in self.reference.labels} & names or names
        if len(candidates) != 1:
            raise InputError("`variable` must name the symbol of the reference that the constant does not depend on")
        return symbol(min(candidates))


@lru_cache(maxsize=8)  # a value may be tried as a plain formula, as a part, and as the final answer
def _parse_with_key(key: Key, text: str, has_tilde: bool) -> JointProblem:
    if "," in text and re.fullmatch(_DECIMAL_COMMA, text):
        text = text.replace(",", ".")
    reference = split_reference(key.reference, key.assume).response
    text = rewrite_value(text, has_tilde or reference.value.relation == ops.DISTRIBUTED_AS)
    return JointProblem(key, [f"X ~ {text}" if has_tilde and MIXTURE not in text else text])


@lru_cache(maxsize=1024)
def parse_key(key: Key) -> tuple[JointProblem, Pair]:
    """Return the parse of `key` alone, and its reference paired with itself. Raise `InputError` for a faulty key."""
    response = split_reference(key.reference, key.assume).response
    try:
        problem = JointProblem(key, [rewrite_value(response.value.text, response.value.relation == ops.DISTRIBUTED_AS)])
        pair = next(problem.iterate_pairs(response))
    except UnsupportedNotation:
        raise
    except Unreadable as error:
        raise InputError(f"the reference cannot be read: {error}") from None
    applied_names = {part.name for part in get_nodes(pair.reference) if part.op is ops.APPLY}
    if applied_names and (names := sorted(applied_names.intersection(problem.parsed.unknown_functions))):
        raise InputError(
            f"the reference uses the unknown function {names[0]}; write it out, write * for a product, "
            f"or assume '{names[0]} function' if it is arbitrary"
        )
    return problem, pair


def _get_argument(label: Label, reference: Expr) -> str:
    """Return the symbol that `label` is a function of. For a likelihood `p(y | θ)`, that is θ.

    It is a likelihood if `reference` has several factors or terms with θ, and none with y alone.
    """
    density = try_parse(label.text) if label.is_conditional and label.variable not in GREEK else None
    conditions = (get_free_symbols(density) & get_free_symbols(reference)) - {label.variable} if density else set()
    parameters = conditions & {*GREEK, "p"}
    if len(parameters) != 1 or label.function not in ("p", "P"):
        return label.variable
    name = parameters.pop()
    terms = _split_operands(reference, (ops.ADD, ops.NEG) if label.transform else (ops.MUL, ops.DIV))
    term_names = [names for names in map(get_free_symbols, terms) if names & {label.variable, name}]
    return name if len(term_names) > 1 and all(name in names for names in term_names) else label.variable


def _split_operands(expr: Expr, operators: tuple[ops.Op, ...]) -> list[Expr]:
    return [part for arg in expr.args for part in _split_operands(arg, operators)] if expr.op in operators else [expr]


def _convert_unit(amount: Expr, source: str, target: str) -> Expr:
    from bayes_sym.grading.answer.notation.units import get_conversion_factor

    factor = get_conversion_factor(source, target)
    if factor is None or (factor != ONE and (amount.op is ops.DISTRIBUTION or amount.op in RELATION_OPS)):
        raise ReviewRequired(f"it is in {target}, which could not be converted to the key's unit")
    return scale_value(amount, factor)


def scale_value(value: Expr, factor: Expr) -> Expr:
    """Return `value`, or each of its parts, times `factor`."""
    if factor == ONE:
        return value
    return value.with_args(part * factor for part in value.args) if value.op in COMPOUND_OPS else value * factor


def rename_symbols(expr: Expr, replacements: Mapping[str, Expr]) -> Expr:
    """Substitute `replacements`. Where one name replaces another, also rename sequence elements and sample means."""

    def rename_sequences(part: Expr) -> Expr:
        replacement = replacements.get(part.name)
        if part.op in (ops.INDEX, ops.MEAN) and replacement and replacement.op is ops.SYMBOL:
            part = part._replace(name=replacement.name)
        return part.with_args(map(rename_sequences, part.args)) if part.args else part

    return rename_sequences(substitute(expr, replacements))


def expand_definitions(expr: Expr, definitions: Mapping[str, Expr], max_nodes: int = _MAX_EXPANDED_NODES) -> Expr:
    """Substitute `definitions` in `expr`. Raise `Unreadable` if the result would exceed `max_nodes`."""
    used = [definitions[part.name] for part in get_nodes(expr) if part.op is ops.SYMBOL and part.name in definitions]
    if used and sum(len(get_nodes(tree)) for tree in (expr, *used)) > max_nodes:
        raise Unreadable("its abbreviations are too long once they are written out")
    return substitute(expr, definitions)


def _parse_support(condition: str) -> tuple[Expr, ...]:
    if enumeration := re.fullmatch(_ENUMERATION, condition):
        condition = f"{enumeration[1]} in {{{enumeration[2]}}}"
    try:
        support = tuple(read_assumptions(condition))
    except InputError:
        support = ()
    if not support or any(item.op not in COMPARISONS | {ops.INTEGER} for item in support):
        raise ReviewRequired(f"the condition '{condition[:60]}' is not understood")
    return support


def _parse_reference_support(condition: str) -> tuple[Expr, ...]:
    try:
        return _parse_support(condition)
    except ReviewRequired as error:
        raise InputError(f"the reference cannot be read: {error}") from None


def _find_optimized_names(expr: Expr) -> set[str]:
    optima = [part for part in get_nodes(expr) if part.op in (ops.ARGMAX, ops.ARGMIN)]
    return {variable.name for optimum in optima for variable in get_bound_variables(optimum)}
