"""Tell a function that the registry lacks, such as pbeta(x, a, b), from a product, such as np(1 - p)."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.functions import FUNCTIONS
from bayes_sym.core.names import GREEK, split_name
from bayes_sym.core.probability.operators import is_probability_operator
from bayes_sym.parsing.chains import scan_top_level_spans
from bayes_sym.parsing.lexer import Token, tokenize
from bayes_sym.parsing.spellings import LETTERS, WORDS
from bayes_sym.parsing.type_inference.interpretation import Interpretation
from bayes_sym.parsing.type_inference.standard_names import is_bessel_function

_WORD_BEFORE_BRACKET = re.compile(r"(?<![\\A-Za-z_])([A-Za-z]{2,})(?:\\left)?\(")
_BINOMIAL_WORD = re.compile(r"[nN]C[a-z]")
_EXPONENTIAL_DISTRIBUTION_WORD = re.compile(r"[dpqr]exp")  # R's functions, which are not p times exp
_KNOWN_FUNCTION_LETTERS = frozenset(("B", "C", "E", "P", "Gamma", "Phi", "psi"))
_FUNCTION_LETTERS = _KNOWN_FUNCTION_LETTERS | {"f", "g", "h", "p", "q", "F", "G", "I", "N", "pi"}


class _Call(NamedTuple):
    word: str
    tokens: tuple[Token, ...]  # `word` as a product
    has_separator: bool  # the bracket holds several arguments, and so cannot be a factor


def find_function_words(texts: Sequence[str]) -> frozenset[str]:
    """Return the words before a bracket that must be parsed as one function name, not as a product of letters."""
    calls = [call for text in texts if "(" in text for call in _find_calls(text)]
    if not calls:
        return frozenset()
    pattern = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(call.word for call in calls)})(?=(?:\\left)?\()")
    other_names = {token.value for text in texts for token in tokenize(pattern.sub(" ", text)) if token.kind == "name"}
    return frozenset(call.word for call in calls if not _is_product(call, other_names))


def find_unknown_functions(interpretations: Iterable[Interpretation]) -> tuple[str, ...]:
    """Return the applied names that denote some particular function, which no assumption declares as arbitrary."""
    names = {
        node.name
        for interpretation in interpretations
        for node in interpretation.iterate_nodes()
        if node.op is ops.APPLY
        and not interpretation.assumptions.is_function(node.name)
        and not is_probability_operator(node, interpretation.assumptions)
    }
    return tuple(sorted(filter(_is_particular_function, names)))


def _is_particular_function(name: str) -> bool:
    base = split_name(name).base
    return is_bessel_function(name) or (len(base) > 1 and base not in GREEK and base not in FUNCTIONS)


@lru_cache(maxsize=1024)
def _find_calls(text: str) -> tuple[_Call, ...]:
    """Return the words before a bracket that the lexer splits into several names."""
    calls = []
    for match in _WORD_BEFORE_BRACKET.finditer(text):
        word = match[1]
        if word in LETTERS or word.lower() in WORDS or _BINOMIAL_WORD.fullmatch(word):
            continue
        tokens = tuple(token for token in tokenize(word) if token.kind != "end")
        if (
            len(tokens) > 1
            and all(token.kind == "name" for token in tokens[:-1])
            and tokens[-1].kind in ("name", "func")
        ):
            calls.append(_Call(word, tokens, _has_separator(text[match.end() :])))
    return tuple(calls)


def _has_separator(arguments: str) -> bool:
    """Return whether `arguments`, the text after an opening bracket, has a separator before the closing bracket."""
    bar_count = 0
    for token, start, _ in scan_top_level_spans(arguments):
        if token.kind in (",", ";", "given") or arguments.startswith("||", start):
            return True
        if token.kind == ")" and arguments.count("(", 0, start) == arguments.count(")", 0, start):
            break
        bar_count += token.kind == "|"
    return bar_count % 2 == 1


def _is_product(call: _Call, other_names: set[str]) -> bool:
    """Return whether the word of `call` is a product, given the `other_names` that the problem uses."""
    *factors, last = call.tokens
    if last.kind == "func" or last.value in _KNOWN_FUNCTION_LETTERS:
        is_distribution = _EXPONENTIAL_DISTRIBUTION_WORD.fullmatch(call.word) is not None
        is_acronym = call.word.isupper() and len(factors) > 1
        if not (is_distribution or is_acronym):
            return True
    if call.has_separator:
        return last.value in _FUNCTION_LETTERS and all(factor.value in other_names for factor in factors)
    is_differential = len(factors) == 1 and factors[0].value == "d" and last.kind == "name"
    return is_differential or any(token.value in other_names for token in call.tokens)
