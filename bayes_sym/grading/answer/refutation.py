"""A refuted answer, and the review rules for the names in it that the problem does not have."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import ONE, Expr, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.names import GREEK
from bayes_sym.core.probability.operators import is_moment, is_probability_operator
from bayes_sym.core.traversal import get_free_symbols, get_nodes, summarize_nodes
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS, STRUCTURED_OPS, Comparison, Pair, is_set
from bayes_sym.grading.answer.kinds.registry import compare_pair
from bayes_sym.grading.answer.problem import JointProblem, rename_symbols
from bayes_sym.grading.answer.response import Response
from bayes_sym.grading.answer.results import Check, request_review
from bayes_sym.grading.answer.value_trees import applies_function, is_function_key
from bayes_sym.numeric.evaluation.floats import is_close
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.sampling.float_points import draw_float_point
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Verdict
from bayes_sym.verification.rounding import is_constant

_PARAMETER_NAMES = frozenset(GREEK) - {"epsilon"}  # the question may have these, although its key does not
_MAX_RENAMED_SYMBOLS = 3
_MAX_RENAMINGS = 60


class Refutation:
    """A refuted answer. `pair` is the whole answer, and `failure.pair` its first wrong part."""

    def __init__(self, problem: JointProblem, response: Response, pair: Pair, failure: Comparison) -> None:
        self.problem, self.response, self.pair, self.failure = problem, response, pair, failure
        self.text = response.value.text
        extra_keys = analyze_symbols(pair.answer).keys - analyze_symbols(pair.reference).keys
        # The names in the answer that the problem does not have; y is one where it has only the sequence y_i.
        self.foreign_names = _find_foreign_names(set(extra_keys), pair) if extra_keys else []

    def is_confirmed_with(self, **changes: object) -> bool:
        """Return whether the answer is confirmed once the fields of `pair` in `changes` are replaced."""
        with suppress(InputError):
            return compare_pair(self.pair._replace(**changes)).is_confirmed  # type: ignore[arg-type]
        return False


def _find_foreign_names(extra_keys: set[str], pair: Pair) -> list[str]:
    """Return the names of `extra_keys` that are not assumed, an order statistic of the data, or a range's variable."""
    extra_keys = extra_keys.difference(*(analyze_symbols(assumption).keys for assumption in pair.assumptions))
    names = {key.removesuffix("[]") for key in extra_keys if not is_function_key(key)}
    pieces = pair.answer.args if is_set(pair.answer) else (pair.answer,)
    if len(names) == 1 and pair.reference.op in COMPOUND_OPS and all(piece.op in RELATION_OPS for piece in pieces):
        return []
    samples = {name.partition("_{(")[0] for name in collect_names(pair.reference, *pair.assumptions)}
    data_names = {name for name in names if "_{(" in name or f"{name}[]" in extra_keys}
    return sorted(name for name in names if name not in data_names or name.partition("_{(")[0] not in samples)


def collect_names(*exprs: Expr) -> set[str]:
    """Return the names of the free symbols and sequences in `exprs`."""
    return {key.removesuffix("[]") for expr in exprs for key in analyze_symbols(expr).keys if not is_function_key(key)}


def format_names(names: list[str], conjunction: str = "and") -> str:
    *others, last = [to_text(symbol(name)) for name in names]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _find_probability_operators(expr: Expr, pair: Pair) -> set[str]:
    context = Context(pair.assumptions)
    return {part.name for part in get_nodes(expr) if is_moment(part) or is_probability_operator(part, context)}


def review_unknown_function(refutation: Refutation) -> Check | None:
    """Review an undeclared function that only one side has: it may mean a particular function."""
    pair = refutation.pair
    has_moment = not summarize_nodes(pair.answer).names.isdisjoint(MOMENTS)
    if has_moment and not any(_find_probability_operators(tree, pair) for tree in (pair.reference, *pair.assumptions)):
        return request_review(
            "It could not be marked: it names a moment, and the key does not say of what distribution."
        )
    if not (applies_function(pair.reference) or applies_function(pair.answer)):
        return None
    expected, actual = (
        {key.partition("(")[0] for key in analyze_symbols(side).keys if is_function_key(key)}
        for side in (pair.reference, pair.answer)
    )
    declared = {assumption.name for assumption in pair.assumptions if assumption.op is ops.FUNCTION}
    if _find_probability_operators(pair.reference, pair):  # the I(X; Y) of an answer to H(X) is known
        actual -= _find_probability_operators(pair.answer, pair) - expected
    if names := actual - expected - declared:
        return request_review(f"It could not be marked: {min(names)} is not a known function.")
    if expected - actual - declared:
        return request_review("It could not be marked: the key has a function that it does not define.")
    return None


def review_renamed_symbols(refutation: Refutation) -> Check | None:
    pair, foreign_names = refutation.pair, refutation.foreign_names
    for replacements in _iterate_renamings(pair, foreign_names) if foreign_names else ():
        answer = rename_symbols(pair.answer, replacements)
        if _is_plausible(pair, answer) and refutation.is_confirmed_with(answer=answer):
            meanings = (f"{format_names([name])} means {to_text(value)}" for name, value in replacements.items())
            feedback = f"The problem has no {format_names(foreign_names, 'or')}."
            return request_review(f"{feedback} The answer is right if {' and '.join(meanings)}.", "renamed symbol")
    return None


def _iterate_renamings(pair: Pair, foreign_names: list[str]) -> Iterator[dict[str, Expr]]:
    given_names, answer_names = collect_names(pair.reference), collect_names(pair.answer)
    if len(foreign_names) == 1:
        targets = sorted(given_names, key=lambda name: (name in answer_names, name))
    else:
        targets = sorted(given_names - answer_names)
    if len(foreign_names) <= _MAX_RENAMED_SYMBOLS:
        for names in islice(permutations(targets, len(foreign_names)), _MAX_RENAMINGS):
            yield dict(zip(foreign_names, map(symbol, names), strict=True))
    may_name_statistic = len(foreign_names) == 1 and foreign_names[0] not in GREEK
    if may_name_statistic and pair.answer.op is not ops.SYMBOL:
        for part in dict.fromkeys(get_nodes(pair.reference)):
            if part.op in (ops.SUM, ops.PRODUCT, ops.MEAN):
                yield {foreign_names[0]: part}
            if part.op is ops.MEAN:
                yield {foreign_names[0]: part.args[-1] * part}
    if foreign_names == ["q"] and "p" in given_names:
        yield {"q": 1 - symbol("p")}


def _is_plausible(pair: Pair, answer: Expr) -> bool:
    """Return whether a floating-point spot check leaves `answer` worth deciding."""
    has_support = pair.reference_support or pair.answer_support
    if pair.relation != ops.EQ or has_support or {answer.op, pair.reference.op} & STRUCTURED_OPS:
        return get_free_symbols(answer) <= get_free_symbols(pair.reference) | collect_names(*pair.assumptions)
    evaluate = draw_float_point(pair.reference, pair.assumptions)
    expected, actual = evaluate(pair.reference), evaluate(answer)
    return is_close(expected, actual) or expected != expected or actual != actual


def review_foreign_letters(refutation: Refutation) -> Check | None:
    """Review letters that the problem does not have and that may be a word, a unit or other notation."""
    foreign_names, text = refutation.foreign_names, refutation.text
    if not foreign_names:
        return None
    words = [word for word in re.findall(r"(?<!\S)[A-Za-z]{2,}(?!\S)", text) if set(word) <= set(foreign_names)]
    if words or text.lower() == "n/a":
        feedback = f"It cannot be read: '{words[0] if words else text}' reads as a word, not as mathematics."
        return Check("unreadable", Verdict.UNREADABLE, feedback)
    for word in re.findall(r"(?<!\S)[A-Za-z]{3}(?!\S)", text):  # a longer word is never read as a product
        if set(word).intersection(foreign_names) and set(word) <= collect_names(refutation.pair.answer) | {"e"}:
            return request_review(f"It could not be marked: '{word}' may be a word, and not a product.")
    names = format_names(foreign_names, "or")
    if is_constant(refutation.pair.reference):
        return request_review(f"A number is expected, and the problem has no {names}.")
    if operators := {"Sigma", "Pi"}.intersection(foreign_names):
        return request_review(f"It could not be marked: {min(operators)} is read as a symbol, and not as an operator.")
    answer = refutation.pair.answer
    has_suffix = answer.op is ops.MUL and answer.args[-1] in map(symbol, foreign_names)
    if has_suffix and refutation.is_confirmed_with(answer=rename_symbols(answer, dict.fromkeys(foreign_names, ONE))):
        return request_review(f"The problem has no {names}. The answer is right if that is a unit.")
    return None


def review_undefined_abbreviations(refutation: Refutation) -> Check | None:
    """Review an answer such as `a_n/b_n` or `(a + y)/(b + n)`: a symbol of its own may stand for anything."""
    if not refutation.foreign_names:
        return None
    pair, variables = refutation.pair, {label.variable for label in refutation.problem.reference.labels}
    sizes = {part.args[-1].name for part in get_nodes(pair.answer) if part.op in (ops.MEAN, ops.SUM, ops.PRODUCT)}
    names = [name for name in refutation.foreign_names if name not in variables | sizes]
    has_all_symbols = analyze_symbols(pair.reference).keys <= analyze_symbols(pair.answer).keys
    if not names or (has_all_symbols and _PARAMETER_NAMES.issuperset(names)):
        return None
    return request_review(f"It could not be marked: the problem does not define {format_names(names, 'or')}.")
