"""Reject what the grammar accepts provisionally: prose, units, and placeholders for missing parts."""

import re
from collections.abc import Sequence

from bayes_sym.core import ops
from bayes_sym.core.traversal import get_nodes
from bayes_sym.parsing.cursor import ParseResult, Usage
from bayes_sym.parsing.errors import UndefinedDependency, UnsupportedNotation
from bayes_sym.parsing.lexer import split_word, tokenize

_WORD_AFTER_NUMBER = r"[0-9}](?:\s|\\[,;: ])*\\(?:text(?:rm)?|mathrm|mbox)\s*\{[ ~]*([a-z]{2,}) *\}"


def validate_results(results: Sequence[ParseResult], texts: Sequence[str]) -> None:
    """Raise the first deferred error of `results`, which are those of `texts` followed by that of the assumptions."""
    for result in results:
        if result.ambiguous_words:
            _reject_prose(result, results)
        if result.deferred_errors and (error := _find_unresolved_error(result, results[-1])):
            raise error
    for text in texts:
        if "\\text" in text or "\\mathrm" in text or "\\mbox" in text:
            _reject_units(text, results)


def _find_unresolved_error(result: ParseResult, assumptions: ParseResult) -> Exception | None:
    """Return the first deferred error, except one about dy/dx where an equation says what y is."""
    equations = [assumption for assumption in assumptions.expr.args if assumption.op is ops.EQ]
    defined_names = {node.name for equation in equations for node in get_nodes(equation)}
    for error in result.deferred_errors:
        if not (isinstance(error, UndefinedDependency) and error.name in defined_names):
            return error
    return None


def _reject_prose(result: ParseResult, results: Sequence[ParseResult]) -> None:
    """Accept a word as a product only if each of its letters is also a symbol outside such words."""
    names = set()
    for other in results:
        if other.ambiguous_words:
            names |= {token.value for token in tokenize(other.ambiguous_words[0][1].text) if token.kind == "name"}
        else:
            names |= {name for kind, name in other.usages if kind in (Usage.BARE, Usage.HEAD)}
    for word, error in result.ambiguous_words:
        if any(token.kind == "name" and token.value not in names for token in split_word(word)):
            raise error


def _reject_units(text: str, results: Sequence[ParseResult]) -> None:
    """Reject an upright word after a number, unless the problem uses it as a symbol elsewhere."""
    for match in re.finditer(_WORD_AFTER_NUMBER, text):
        word = match[1]
        symbols = [node for result in results for node in get_nodes(result.expr) if node.op is ops.SYMBOL]
        if [symbol.name for symbol in symbols].count(word) == 1:
            raise UnsupportedNotation(f"'{word}' may be a unit, and units are not supported", text, match.start(1))
