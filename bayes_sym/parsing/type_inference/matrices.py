"""Detect vectors and matrices, so that the problem is parsed again with their grammar and typed by their shapes."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, get_rational_value, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.names import split_name
from bayes_sym.core.traversal import get_free_symbols, get_nodes, summarize_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.lexer import tokenize
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule

_OPERATORS = (
    "(?:s?log)?det|tr|Tr|trace|inv|pinv|diag|transpose|solve|eye|t?crossprod|norm(?!\\([^()]*,)|grad|hessian|[rc]bind"
)
# These patterns are compiled on first use, which a scalar problem seldom reaches.
_MATRIX_NOTATION = (
    r"\\(?:top|intercal|det|tr|Tr|otimes|odot)(?![A-Za-z])|⊤|%\*%|@|\\begin\{[pbvB]?matrix\}|\[\s*\[[^][]*,"
    r"|linalg\.|np\.(?:dot|outer|array)\(|(?<![A-Za-z])t\([A-Z]\)|matrix\(c\("
    r"|\^\{?\\(?:math(?:rm|sf)|text(?:rm|sf)?|rm)\s*\{?T(?![A-Za-z])|(?<=[A-Za-z)])\.T\b"
    rf"|(?<![A-Za-z])(?:(?:{_OPERATORS})(?=\s*(?:\\left)?[(\[])|det(?= ))|(?<=\{{)(?:{_OPERATORS})(?=\}})"
    r"|(?:^|(?<=[-+=*/(<>]))\s*(?:\|\|(?=[^|]+\|\|)|\\\||‖|\\lVert)"  # a norm, but not the divergence D(p || q)
)
_MATRIX_DECLARATION = (
    r"\b(?:matri(?:x|ces)|vectors?|symmetric|invertible|(?:semi)?definite|orthogonal|diagonal|full (?:\w+ )?rank)\b"
    r"|\bnon-?singular\b|\\succ|[≻⪰]|(?:\\mathbb\s*\{?R\}?|ℝ|\bin R)\^[{(]?[1-9A-Za-z]"
)
_DECLARATION_FRAGMENTS = "matri vector symm invert defin gonal rank singular succ ≻ ⪰ ^".split()
_BOLD = (
    r"(?:\\(?:mathbf|boldsymbol|bm|pmb|vec|bf)(?![A-Za-z])\s*(?P<body>\{(?:[^{}]|\{[^{}]*\})*\}|\\?[A-Za-z]+)"
    r"|(?P<letter>[𝐀-𝐳𝑨-𝒛𝚨-𝛡𝜜-𝝕]))"
)
# Every match of `_MATRIX_NOTATION` contains a match of this pattern, which is faster to compile and to search.
_CANDIDATE = re.compile(
    r"@|[.{fmt] *T|%\*|\|\||\\\||\[\s*\[|⊤|‖|top|intercal|otimes|odot|lVert"
    r"|det|[tT]r|inv|diag|solve|eye|ssprod|norm|grad|hess|bind|np\.|alg|t\([A-Z]"
)
_UNPARSED_NOTATION = r"[A-Z]\)?['′ᵀ]|[A-Za-z)}]\^\{?T|\\nabla|∇"  # evidence only if the scalar parse fails
_TRANSPOSE = symbol("T")
_TRANSPOSE_LETTERS = (symbol("t"), symbol("H"))
_VECTOR_LETTERS = "buvwxyz"
_MATRIX_LETTERS = ("A", "B", "C", "M", "Sigma", "Lambda")
_INVERTED_LETTERS = (*_MATRIX_LETTERS, *"DHJKLPQRSUVW", "Omega", "Psi")
_BAR_OR_INVERSE = re.compile(r"[|⁻]|vert|\^[{(]?(?:-1|[tH])")


class MatrixNotation(UnsupportedNotation):
    """The problem has vectors or matrices, which the scalar grammar and type rules cannot represent."""


def reject_matrix_notation(texts: Sequence[str], assumption_texts: Sequence[str]) -> None:
    """Raise `MatrixNotation` if the input has an operator or a declaration that applies only to matrices."""
    for text in texts:
        if match := _find_matrix_notation(text):
            raise _create_error(f"'{match[0].strip()}' is matrix notation", text, match.start())
    for text in assumption_texts:
        if match := _find_matrix_declaration(text):
            raise _create_error(f"'{match[0].strip()}' declares a matrix", text, match.start())


def reject_bold_names(text: str, expr: Expr | None) -> None:
    """Raise `MatrixNotation` if `expr` computes with a name that is bold in `text`.

    The bold data in p(θ | x) are only a label. With `expr` None, as after a parse error, every bold name counts.
    """
    for name, position in find_bold_names(text):
        if expr is None or name in {split_name(operand.name).base for operand in _iterate_operands(expr)}:
            raise _create_error(f"{name} is marked as a vector or matrix", text, position)


def reject_unparsed_matrices(text: str) -> None:
    """Raise `MatrixNotation` if `text`, which the scalar grammar refused, has a bold name or may have a transpose."""
    reject_bold_names(text, None)
    if match := re.search(_UNPARSED_NOTATION, text):
        raise _create_error(f"'{match[0]}' may be matrix notation", text, match.start())


def reject_transposes(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Return `interpretation` unchanged, unless `^T` or a prime may be a transpose."""
    is_exponent_scalar = _is_exponent_scalar(interpretation, source)
    names = {node.name for node in interpretation.iterate_nodes()}
    assumption_text = ", ".join(source.assumption_texts)
    relations = [(assumption_text, item) for item in interpretation.assumptions if item.op in COMPARISONS]
    for text, expr in (*zip(source.texts, interpretation.exprs, strict=True), *relations):
        if not is_exponent_scalar and any(map(_has_exponent_t, get_nodes(expr))):
            if any(map(_has_certain_transpose, interpretation.iterate_nodes())):
                raise _create_error("^T is a transpose", text)
            raise UnsupportedNotation("^T may be a power (assume 'T > 0') or a transpose (write ^\\top)", text)
        if name := _find_primed_matrix(expr, names):
            raise _create_error(f"{name} may be a transpose", text, max(text.find("'"), 0))
    return (interpretation,)


def find_possible_matrix(interpretation: Interpretation, texts: Sequence[str]) -> str:
    """Return a name that is a valid scalar but is written like a matrix, as in |cA|, A^t and B^{-1} A^{-1}, or ""."""
    if not any(map(_BAR_OR_INVERSE.search, texts)):
        return ""
    transposes = find_letter_transposes(interpretation)
    if names := [name for power in transposes for name in _find_transposed_names(power, interpretation)]:
        return min(names)
    if any(expr.op in COMPARISONS - {ops.EQ} for expr in interpretation.exprs):  # as the triangle inequality
        return ""
    return _find_possible_determinant(interpretation) or _find_possible_inverse(interpretation)


def find_letter_transposes(interpretation: Interpretation) -> set[Expr]:
    """Return the powers such as A^t and A^H whose exponent occurs nowhere else, and so may mark a transpose."""
    if all(summarize_nodes(expr).names.isdisjoint("tH") for expr in interpretation.exprs):
        return set()
    nodes = list(interpretation.iterate_nodes())
    powers = [part for part in nodes if part.op is ops.POW and part.args[1] in _TRANSPOSE_LETTERS]
    exponents = [power.args[1] for power in powers if not _is_scalar_base(power.args[0])]
    return {power for power in powers if exponents.count(power.args[1]) == nodes.count(power.args[1])}


def _is_scalar_base(base: Expr) -> bool:
    return _has_constant_term(base) or split_name(base.name or "x").base in (
        "gamma",
        "rho",
        "delta",
        "lambda",
        "p",
        "q",
    )


def _find_transposed_names(power: Expr, interpretation: Interpretation) -> list[str]:
    """Return the names without assumptions in the base of `power` that are usual for a matrix, or a vector in x^t y."""
    names = get_free_symbols(power.args[0]).difference(*map(get_free_symbols, interpretation.assumptions))
    products = [part.args for part in interpretation.iterate_nodes() if part.op is ops.MUL]
    is_inner_product = any(power in factors[:-1] and factors[-1].name in tuple(_VECTOR_LETTERS) for factors in products)
    letters = (*_MATRIX_LETTERS, *"QUVWXY", *(_VECTOR_LETTERS * is_inner_product))
    return [name for name in names if split_name(name).base in letters]


def _find_possible_inverse(interpretation: Interpretation) -> str:
    """Return a capital of a first formula that inverts one and multiplies two, none of which has an assumption."""
    nodes = get_nodes(interpretation.exprs[0])
    assumed_names = {part.name for item in interpretation.assumptions for part in get_nodes(item)}

    def get_capitals(expr: Expr) -> list[str]:
        names = sorted(get_free_symbols(expr) - assumed_names)
        return [name for name in names if split_name(name).base in _INVERTED_LETTERS]

    inverted = [name for part in nodes if _is_reciprocal(part) for name in get_capitals(part)]
    has_divisor = any(part.op is ops.DIV and get_capitals(part.args[1]) for part in nodes)
    has_product = any(part.op is ops.MUL and sum(map(bool, map(get_capitals, part.args))) > 1 for part in nodes)
    return inverted[0] if inverted and has_product and not has_divisor else ""


def _is_reciprocal(expr: Expr) -> bool:
    return expr.op is ops.POW and get_rational_value(expr.args[1]) == -1


def _find_possible_determinant(interpretation: Interpretation) -> str:
    """Return a capital that occurs only between bars."""
    bars = [part for expr in interpretation.exprs for part in get_nodes(expr) if part.name == "abs"]
    enclosed = [part for bar in bars for part in get_nodes(bar) if part.op is ops.SYMBOL]
    capitals = [part for part in enclosed if split_name(part.name).base in _MATRIX_LETTERS]
    nodes = list(interpretation.iterate_nodes()) if capitals else []
    return capitals[0].name if capitals and all(nodes.count(item) == enclosed.count(item) for item in capitals) else ""


def _create_error(cause: str, text: str, position: int = 0) -> MatrixNotation:
    return MatrixNotation(f"vectors and matrices are not supported here: {cause}", text, position)


@lru_cache(maxsize=1024)
def _find_matrix_notation(text: str) -> re.Match[str] | None:
    return re.search(_MATRIX_NOTATION, text) if _CANDIDATE.search(text) else None


@lru_cache(maxsize=1024)
def _find_matrix_declaration(text: str) -> re.Match[str] | None:
    is_candidate = any(map(text.__contains__, _DECLARATION_FRAGMENTS))
    return (re.search(_MATRIX_DECLARATION, text) if is_candidate else None) or _find_matrix_notation(text)


@lru_cache(maxsize=1024)
def find_bold_names(text: str) -> tuple[tuple[str, int], ...]:
    """Return each name that is bold or has an arrow in `text`, with its character offset."""
    has_styled_letter = not text.isascii() and max(text) >= "𝐀"  # the first of Unicode's mathematical letters
    if not has_styled_letter and not any(map(text.__contains__, ("bf", "bold", "\\bm", "pmb", "vec"))):
        return ()
    return tuple(
        (token.value, match.start())
        for match in re.finditer(_BOLD, text)
        for token in tokenize(match["body"] or match["letter"])
        if token.kind == "name"
    )


def _iterate_operands(expr: Expr) -> Iterator[Expr]:
    """Yield the symbols and sequences of `expr`, except those that are a whole argument of an arbitrary function."""
    if expr.op in (ops.SYMBOL, ops.INDEX, ops.MEAN):
        yield expr
    arguments = expr.args[:2] if expr.op is ops.DISTRIBUTED_AS else expr.args
    if expr.op in (ops.INTEGRAL, ops.SUM) and expr.args[2].op is ops.UNSTATED:
        arguments = expr.args[:1]  # a marginal does not compute with its variable
    for argument in arguments:
        if expr.op is not ops.APPLY or argument.op is not ops.SYMBOL:
            yield from _iterate_operands(argument)


def _has_exponent_t(expr: Expr) -> bool:
    """Return whether `expr` is x^T, or A^{-T} with a capital A."""
    if expr.op is not ops.POW:
        return False
    base, exponent = expr.args
    return exponent == _TRANSPOSE or (base.op is ops.SYMBOL and base.name[0].isupper() and exponent == -_TRANSPOSE)


def _has_certain_transpose(expr: Expr) -> bool:
    """Return whether `expr` is X^T, or a product such as x^T y. The factors of gamma^T r may be scalars."""
    is_product = expr.op is ops.MUL
    for factor in expr.args if is_product else (expr,):
        names = [split_name(part.name).base for part in get_nodes(factor)[1:] if part.name and part != _TRANSPOSE]
        if _has_exponent_t(factor) and any(name[0].isupper() or (is_product and name in "abkuvwxyz") for name in names):
            return True
    return is_product and any(map(_has_exponent_t, expr.args[:-1])) and expr.args[-1].name in tuple(_VECTOR_LETTERS)


def _is_exponent_scalar(interpretation: Interpretation, source: Source) -> bool:
    """Return whether T is a scalar: it occurs other than as an exponent, or over a scalar base, as in (1 - p)^T."""
    all_nodes = list(interpretation.iterate_nodes())
    bases = [node.args[0] for node in all_nodes if _has_exponent_t(node)]
    is_declared = "T" in source.constants or any(
        re.match(r"\s*T\s+(is )?real", text) for text in source.assumption_texts
    )
    return is_declared or all_nodes.count(_TRANSPOSE) > len(bases) or any(map(_has_constant_term, bases))


def _has_constant_term(expr: Expr) -> bool:
    terms = expr.args if expr.op is ops.ADD else (expr,)
    return any(all(node.op not in (ops.SYMBOL, ops.INDEX, ops.MEAN) for node in get_nodes(term)) for term in terms)


def _find_primed_matrix(expr: Expr, names: set[str]) -> str | None:
    """Return a primed factor of `expr` that is written like a transpose, as in X'y and x'Ax."""
    if expr.op is ops.CALL and expr.name in MOMENTS:
        return None  # X' is an independent copy of X
    factor_names = [factor.name for factor in expr.args if factor.op is ops.SYMBOL] if expr.op is ops.MUL else []
    for index, name in enumerate(factor_names):
        if len(name) == 2 and name[1] == "'":
            is_matrix = name[0].isupper() and name[0] in names
            if is_matrix or (name[0] in _VECTOR_LETTERS and name[0] in factor_names[index:]):
                return name
    return next(filter(None, (_find_primed_matrix(argument, names) for argument in expr.args)), None)


TRANSPOSE_RULE = TypeRule(
    reject_transposes, frozenset(("T", *(letter + "'" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ" + _VECTOR_LETTERS)))
)
