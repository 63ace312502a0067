"""Parse the sides of a chapter, using all of them to tell functions, factors and sequences apart."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.documents.context.normalization import (
    TRANSPOSE,
    distinguish_glyphs,
    find_undefined_functions,
    move_function_exponents,
    normalize_notation,
    rename_primed_vectors,
)
from bayes_sym.documents.context.quantities import Assumptions
from bayes_sym.parsing import read_assumptions
from bayes_sym.parsing.cursor import ParseOptions, ParseResult, Usage
from bayes_sym.parsing.matrices.tokens import find_bold_names
from bayes_sym.parsing.parser import parse
from bayes_sym.parsing.spellings import BOLD_COMMAND, SIZE_COMMAND
from bayes_sym.parsing.type_inference.names import NameResolution
from bayes_sym.printing.text import get_factors
from bayes_sym.runtime.errors import Unreadable

_LENGTH_NAMES = tuple("NmMT")  # besides n, the candidates for the upper bound of a sum without limits
_COUNTS = node(ops.AND, *(node(ops.INTEGER, symbol(name)) for name in _LENGTH_NAMES))
_MAX_AMBIGUOUS_HEADS = 3
_MATRIX_FUNCTION_LETTERS = ("p", "q", "f", "g", "h")
_TRANSPOSE_SCRIPT = re.compile(rf"{TRANSPOSE}|[}})]\s*\^\{{?T")
_BLACKBOARD_E = re.compile(r"\\mathbb\s*\{E\}")
_PLAIN_E_CALL = re.compile(rf"(?<![\\A-Za-z])E(?=\s*\(\s*{BOLD_COMMAND})")
_CALL_ON_VECTOR = re.compile(rf"([A-Za-z])\s*\(\s*{BOLD_COMMAND}\{{\\?[A-Za-z]+\}}\s*\)")
_CALL_ON_ELEMENT = re.compile(
    r"((?<=\\)[A-Za-z]+|(?<![\\A-Za-z_^])[A-Za-z])(_[a-z])?\((?:[a-z]|\\[a-z]+)_(?:\w|\{\w+\})\)(?!\^)"
)
_BRACKETED_PRODUCT = re.compile(rf"\\prod(?:\s*[_^]\s*(?:\{{[^{{}}]*\}}|\w))*\s*(?:{SIZE_COMMAND})?[(\[]")
_FUNCTION_NAMES = frozenset(("phi", "psi", "ell"))  # besides those that the parser takes for functions
_INDEXED_VARIABLE = re.compile(r"(?:\\partial|d\}?|\\sum_\{)\s*\{?\\?[A-Za-z]+_")  # of a derivative, integral or sum
_SPECIAL_FUNCTION_CALL = re.compile(r"\\([Pp]si|Phi)\s*\((?:\\[a-z]+\{)*\\?[A-Za-z]+\}*\)")


class ParsedSide(NamedTuple):
    interpretations: tuple[Expr, ...]  # the most likely first; empty after a parse error
    error: str = ""
    # Those that read a probable function as a factor, or end a product early. They can only suppress an alarm.
    implausible: frozenset[Expr] = frozenset()

    def map_exprs(self, transform: Callable[[Expr], Expr]) -> "ParsedSide":
        results = {expr: transform(expr) for expr in self.interpretations}
        return ParsedSide(tuple(results.values()), self.error, frozenset(results[expr] for expr in self.implausible))


class Notation:
    """The roles of the names in `statements`, each of which is given as the texts of its sides.

    `NameResolution` decides what one statement shows. This class adds the evidence of the rest of the chapter.
    """

    def __init__(self, statements: Sequence[Sequence[str]]) -> None:
        sources = [side for sides in statements for side in sides]
        self._has_blackboard_expectation = any(map(_BLACKBOARD_E.search, sources))
        self._has_transpose_scripts = any(map(_TRANSPOSE_SCRIPT.search, sources))
        self._undefined_functions = find_undefined_functions(sources)
        statements = [move_function_exponents(list(map(self.rename_symbols, sides))) for sides in statements]
        texts = dict.fromkeys(side for sides in statements for side in sides)
        self._redefined = frozenset(filter(None, map(_find_redefined_function, statements)))
        options = ParseOptions(primed_names=True, functions=self._redefined)
        results = _parse_all(texts, options)
        names = {name for result in results for name in get_free_symbols(result.expr)}
        indexed = {name.rpartition("_")[0] for name in names if split_name(name).subscript in ("i", "j", "ij")}
        self._bare_names = _collect_names(results, Usage.BARE)
        self._sequences = _collect_names(results, Usage.SEQUENCE) | indexed
        left_sides = _parse_all(dict.fromkeys(sides[0] for sides in statements), options)
        self._defined_functions = _collect_names(filter(_is_single_application, left_sides), Usage.HEAD)
        self._functions = (
            self._defined_functions | _collect_names(results, Usage.LIKELY_FUNCTION, Usage.APPLIED) - self._bare_names
        )
        self._options = options._replace(sequences=self._sequences)

    def parse_sides(self, texts: Sequence[str], has_matrices: bool = False) -> list[ParsedSide]:
        """Parse the sides of one statement. If that fails, retry with subscripted names such as θ_j as scalars."""
        texts = distinguish_glyphs(move_function_exponents(list(map(self.rename_symbols, texts))))
        options = self._options._replace(matrices=has_matrices)
        sides = self._parse_statement(texts, options)
        if any(side.error for side in sides) and any(_INDEXED_VARIABLE.search(text) for text in texts):
            others = self._parse_statement(texts, options._replace(sequences=frozenset()))
            return sides if any(side.error for side in others) else others
        return sides

    def rename_symbols(self, text: str) -> str:
        """Respell the names in `text` whose meaning depends on the rest of the chapter.

        Beside \\mathbb{E}, a plain E(w) is an arbitrary function. Beside ^T, a prime is no transpose.
        """
        if self._has_blackboard_expectation:
            text = _PLAIN_E_CALL.sub(r"\\mathrm{Err}", text)
        for name in self._undefined_functions:
            text = re.sub(rf"\\{name}(?![A-Za-z])", rf"\\operatorname{{{name}}}", text)
        return rename_primed_vectors(text) if self._has_transpose_scripts else text

    def _parse_statement(self, texts: Sequence[str], options: ParseOptions) -> list[ParsedSide]:
        results = _parse_all(texts, options)
        usages = {usage for result in results for usage in result.usages}
        if (Usage.IMPLICIT_LENGTH, "") in usages:
            bold_names = {letter for text in texts for letter, _ in find_bold_names(text)}
            usages -= {(Usage.BARE, name) for name in bold_names.intersection(_LENGTH_NAMES)}
        exprs = (*(result.expr for result in results), _COUNTS)
        resolution = NameResolution(usages, options._replace(sequences=frozenset()), exprs).options
        bare_names = _collect_names(results, Usage.BARE)
        factors = _collect_names(results, Usage.KNOWN_FUNCTION) & self._bare_names - {"E", "B", "C"}
        options = options._replace(factors=resolution.factors | factors, sample_size=resolution.sample_size)
        element_calls = _CALL_ON_ELEMENT.findall(" ".join(texts))  # the head is a symbol, or the element of a sequence
        heads = {name for head, subscript in element_calls for name in (head + subscript, head + subscript[:1])}
        functions = resolution.functions | (self._functions | _FUNCTION_NAMES | heads) - bare_names
        return [self._parse_side(normalize_notation(text, options.matrices), options, functions) for text in texts]

    def _parse_side(self, text: str, options: ParseOptions, functions: frozenset[str]) -> ParsedSide:
        """Parse `text` in every plausible way. `functions` are the names that its statement probably applies."""
        preferred = None
        try:
            first_pass = parse(text, options)
            heads, likely = (
                _collect_names([first_pass], Usage.HEAD),
                _collect_names([first_pass], Usage.LIKELY_FUNCTION),
            )
            applied = {name for name in heads if _is_single_application(first_pass, name, name not in self._bare_names)}
            if options.matrices:  # the parser does not take a name for a function if its argument is bold
                applied |= {name for name in heads if split_name(name).base in _MATRIX_FUNCTION_LETTERS}
            functions |= set(_CALL_ON_VECTOR.findall(text))
            if not _is_single_application(first_pass):  # σ(a) in a formula, although σ alone abbreviates it
                functions |= likely & self._defined_functions
            options = options._replace(functions=heads & functions | applied | self._redefined)
            result = parse(text, options)
        except Unreadable as error:
            return ParsedSide((), error.message)
        if (Usage.RULED_AMBIGUITY, "reach") in result.usages:  # the next term has the index, so the sum extends over it
            with suppress(Unreadable):
                extended = parse(text, options._replace(variants=frozenset(("reach",)))).expr
                if get_free_symbols(extended) < get_free_symbols(result.expr):
                    preferred = extended
        if result.ambiguous_words:
            return ParsedSide((), result.ambiguous_words[0][1].message)
        if _has_unresolved_ellipsis(result.expr):
            return ParsedSide((), "the terms that the ellipsis omits cannot be inferred")
        ambiguities = sorted(_collect_names([result], Usage.RULED_AMBIGUITY))
        variants = [options._replace(variants=frozenset((ambiguity,))) for ambiguity in ambiguities]
        if len(ambiguities) > 1:
            variants.append(options._replace(variants=frozenset(ambiguities)))
        ambiguous_heads = [
            name for name in sorted(heads) if (name in self._bare_names) == (name in self._functions or name in likely)
        ]
        variants += [
            options._replace(functions=options.functions ^ {name}) for name in ambiguous_heads[:_MAX_AMBIGUOUS_HEADS]
        ]
        is_plausible = {preferred or result.expr: True, result.expr: True}
        for variant in variants:
            with suppress(Unreadable):
                expr = parse(text, variant).expr
                if not _has_self_application(expr):
                    is_arbitrary = "product" in variant.variants and _moves_explicit_factor(result.expr, expr)
                    is_arbitrary = is_arbitrary and not _BRACKETED_PRODUCT.search(text)
                    is_plausible.setdefault(expr, heads & functions <= variant.functions and not is_arbitrary)
        return ParsedSide(tuple(is_plausible), "", frozenset(expr for expr in is_plausible if not is_plausible[expr]))

    def parse_assumptions(self, text: str) -> Assumptions:
        """Return the assumptions that `text` states, or () if it cannot be parsed as assumptions."""
        try:
            return read_assumptions(normalize_notation(text), sequences=self._sequences)
        except Unreadable:
            return ()

    def parse_distribution(self, variable: str, family: str) -> Expr | None:
        """Return the node `variable ~ family`, or None if that cannot be parsed."""
        results = _parse_all([f"{variable} ~ {family}"], self._options)
        return results[0].expr if results and results[0].expr.op is ops.DISTRIBUTED_AS else None


def _parse_all(texts: Iterable[str], options: ParseOptions) -> list[ParseResult]:
    """Return the results for those `texts` that can be parsed."""
    results = []
    for text in texts:
        with suppress(Unreadable):
            results.append(parse(normalize_notation(text, options.matrices), options))
    return results


def _collect_names(results: Iterable[ParseResult], *kinds: Usage) -> frozenset[str]:
    return frozenset(name for result in results for kind, name in result.usages if kind in kinds)


def _is_single_application(result: ParseResult, head: str = "", is_never_bare: bool = False) -> bool:
    """Return whether a side is one name and one bracket, like f(x) and R(0), and unlike n(n + 1) and a(1 - p)."""
    expr = result.expr
    if expr.op is not ops.MUL or len(expr.args) != 2 or expr.args[0].op not in (ops.SYMBOL, ops.CONSTANT, ops.INDEX):
        return False
    name = expr.args[0].name
    is_likely = is_never_bare or (Usage.LIKELY_FUNCTION, name) in result.usages
    return is_likely and head in ("", name) and name not in get_free_symbols(expr.args[1])


def _find_redefined_function(sides: Sequence[str]) -> str:
    """Return Ψ, ψ or Φ if `sides` define it as something other than the special function of that name."""
    match = _SPECIAL_FUNCTION_CALL.fullmatch(sides[0])
    return match[1] if match and not re.search(rf"\\{match[1]}|Gamma|int|sum|erf|^[\d.]+$", sides[1]) else ""


def _has_self_application(expr: Expr) -> bool:
    """Return whether `expr` reads a product such as σ(1 - σ) as a function of its own name."""
    return any(part.op is ops.APPLY and part.name in get_free_symbols(part) for part in get_nodes(expr))


def _moves_explicit_factor(expr: Expr, variant: Expr) -> bool:
    """Return whether `variant` ends a product of `expr` before a factor other than a function value, such as p(θ)."""
    old, new = (
        {factor for part in get_nodes(tree) if part.op is ops.PRODUCT for factor in get_factors(part.args[0])}
        for tree in (expr, variant)
    )
    return any(factor.op not in (ops.APPLY, ops.GAUSSIAN) for factor in old - new)


def _has_unresolved_ellipsis(expr: Expr) -> bool:
    operands = (arg for part in walk(expr) if part.op is not ops.APPLY for arg in part.args)
    return any(operand.op is ops.DOTS for operand in (expr, *operands))
