"""Collect the evidence that names denote vectors or matrices. The parser's type inference then finds their shapes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.matrices import MATRIX_OPS
from bayes_sym.core.names import split_name
from bayes_sym.core.traversal import get_nodes, walk
from bayes_sym.documents.context.hypotheses import ARRAY_NOUN, iterate_described
from bayes_sym.documents.context.normalization import GROUP, TRANSPOSE, normalize_notation
from bayes_sym.documents.context.quantities import (
    Binders,
    collect_keys,
    get_base_name,
    is_moment,
    is_opaque,
    rewrite_expr,
)
from bayes_sym.documents.extraction.formulas import Formula, Scope
from bayes_sym.documents.extraction.statements import Statement
from bayes_sym.documents.extraction.tex_tokens import join_tokens
from bayes_sym.parsing.matrices.kinds import is_transposition
from bayes_sym.parsing.matrices.tokens import find_bold_names, tokenize_matrices
from bayes_sym.parsing.spellings import BOLD_COMMAND

_ANY_TRANSPOSE = rf"{TRANSPOSE}|\^\{{?T\}}?\s*(?:[A-Za-z]|\\(?!cdot|times|right))"
_MATRIX_NOTATION = re.compile(
    rf"{_ANY_TRANSPOSE}|([A-Z])'\s*\1|\\det|\{{(?:tr|Tr|diag|rank)\}}|[bpv]matrix|\\otimes|\\Sigma|R\}}\^"
)
_VECTOR_OPERATOR = re.compile(r"\\nabla|\\\||\|\||\\[lr]?Vert|\\langle")
_CAPITAL = re.compile(r"\\(?:Sigma|Lambda|Omega|Psi)|(?<![\\A-Za-z])(?<!(?:rm|bb|al)\{)[A-JL-MO-Z](?![a-z(])")
_BOLD = re.compile(rf"(?:{BOLD_COMMAND}|\\bf\b\s*)(?:{GROUP}|\\?[A-Za-z]+)")
_NON_OPERAND = re.compile(r"[_^]\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|[A-Z])|\\times\s*[A-Z]$|^[A-Z]\s*\\times")
# A count is the bound of a sum, or is halved in an exponent.
_COUNT = re.compile(
    r"(?:\\(?:sum|prod)\s*_\s*\{[^{}]*\}\s*\^\s*\{?|\^\{-?(?:\\frac\{)?(?=[A-Z]\s*(?:/|\}\{)2))\s*([A-Z])"
)
_VECTOR_MEMBERSHIP = re.compile(r"((?:\\?[A-Za-z]+\s*,\s*)*\\?[A-Za-z]+)\s*∈\s*\\mathbb\s*\{R\}\s*\^\s*\{?[2-9A-Za-z]")
_INDEX = re.compile(r"[A-Za-z]?[0-9]|[A-Za-z]")
_IDENTITY = symbol("I")


class ArrayTypes(NamedTuple):
    """The base names that may denote vectors or matrices in one statement."""

    matrix_names: frozenset[str]  # plain letters that the chapter declares or uses as arrays
    has_transposes: bool  # whether the chapter uses ^T as a transpose
    bold_names: frozenset[tuple[str, str]] = frozenset()  # the letter and subscript of each bold name of the statement
    derived_names: frozenset[str] = frozenset()  # arrays that a rewrite has introduced

    def merge_types(self, others: Iterable["ArrayTypes"]) -> "ArrayTypes":
        types = [self, *others]
        return self._replace(
            matrix_names=frozenset().union(*(entry.matrix_names for entry in types)),
            bold_names=frozenset().union(*(entry.bold_names for entry in types)),
        )

    def is_bold(self, named: Expr) -> bool:
        if not self.bold_names:
            return False
        _, letter, subscript, _ = split_name(named.name)
        if named.op is ops.INDEX:
            return any(bold_letter == letter and _INDEX.fullmatch(index) for bold_letter, index in self.bold_names)
        return (letter, "".join(filter(str.isalnum, subscript))) in self.bold_names

    def is_array(self, quantity: Expr) -> bool:
        if is_moment(quantity):
            return any(map(self.is_bold, get_nodes(quantity)))
        if is_opaque(quantity):
            return quantity.op is ops.APPLY and self.is_bold(quantity)
        if quantity.name in self.derived_names:
            return True
        name = get_base_name(quantity)
        return self.is_bold(quantity) or (name in self.matrix_names and (name[0].isupper() or name == quantity.name))

    def may_have_matrices(self, text: str) -> bool:
        """Return whether `text`, which the scalar grammar refused, is worth parsing with the matrix grammar."""
        return bool(self.bold_names or _MATRIX_NOTATION.search(text) or _VECTOR_OPERATOR.search(text))

    def has_array_product(self, expr: Expr) -> bool:
        """Return whether `expr` has a matrix operator, or a product, power or norm of arrays."""
        has_arrays, parts = bool(self.matrix_names or self.bold_names), get_nodes(expr)
        if not MATRIX_OPS.isdisjoint([part.op for part in parts]):
            return True
        for part in parts if has_arrays or self.has_transposes else ():
            if not part.args:
                continue
            if self.has_transposes and is_transposition(part):
                return True
            if self.bold_names and part.op is ops.MUL and _IDENTITY in part.args:
                return True
            if has_arrays and part.op is ops.MUL and self._multiplies_arrays(part):
                return True
            if has_arrays and (part.op is ops.POW or part.name == "abs") and self._contains_array(part.args[0]):
                return True
        return False

    def _multiplies_arrays(self, product: Expr) -> bool:
        """In Z p(θ), where bold face marks only the argument θ, a plain capital is a scalar constant."""
        if sum(map(self._contains_array, product.args)) < 2:
            return False
        keys = collect_keys(product)
        has_function_value = any(key.op is ops.APPLY and any(map(self.is_bold, key.args)) for key in keys)
        return not has_function_value or any(map(self.is_bold, keys))

    def _contains_array(self, expr: Expr) -> bool:
        return any(map(self.is_array, collect_keys(expr)))


class ArrayEvidence:
    """The plain names that a chapter uses in matrix notation, or describes as arrays, with the scopes of that."""

    def __init__(self, statements: Sequence[tuple[Formula, Statement]], formulas: Sequence[Formula]) -> None:
        texts = [(formula.scope, normalize_notation(statement.text)) for formula, statement in statements]
        matrix_texts = [(scope, text) for scope, text in texts if _MATRIX_NOTATION.search(text)]
        declarations = [(item.scope, join_tokens(item.tokens)) for item in iterate_described(formulas, ARRAY_NOUN)]
        excluded = {name for _, text in texts for name in _COUNT.findall(text)} | {"I"}
        self._names: dict[Scope, set[str]] = defaultdict(set)
        for scope, text in matrix_texts + declarations:
            self._names[scope] |= _find_capitals(text) - excluded
            if match := _VECTOR_MEMBERSHIP.match(text):
                self._names[scope].update(name.strip("\\ ") for name in match[1].split(","))
        self._chapter_names = frozenset().union(*self._names.values())
        self._has_transposes = any(re.search(_ANY_TRANSPOSE, text) for _, text in matrix_texts)

    def infer_types(self, text: str, scope: Scope) -> ArrayTypes:
        """Return the types for the statement `text`.

        The evidence of other sections counts only if `text` has matrix notation, or two names that may not commute.
        """
        names = self._chapter_names
        has_bold = bool(_BOLD.search(text))
        if names and not (has_bold or _MATRIX_NOTATION.search(text) or _VECTOR_OPERATOR.search(text)):
            own_names = [names for other, names in self._names.items() if other.shares_section(scope)]
            if len(_find_capitals(text) & {"I", *names}) < 2:
                names = frozenset().union(*own_names)
        bold_names = find_bold_names(normalize_notation(text, has_matrices=True)) if has_bold else ()
        return ArrayTypes(names, self._has_transposes, frozenset(bold_names))


def _find_capitals(text: str) -> set[str]:
    return {name.lstrip("\\") for name in _CAPITAL.findall(_NON_OPERAND.sub(" ", _BOLD.sub(" ", text)))}


def find_mixed_letter(text: str, exprs: Iterable[Expr]) -> str:
    """Return a small letter that `text` has both bold and plain, which its parsed `exprs` do not distinguish, or ""."""
    pairs = pairwise(tokenize_matrices(normalize_notation(text, has_matrices=True)))
    bold_letters = (token.value for token, following in pairs if token.style == "bold" and following.kind != "_")
    bold_counts = Counter(letter for letter in bold_letters if len(letter) == 1 and letter.islower())
    counts = Counter(part.name for expr in exprs for part in walk(expr) if part.op is ops.SYMBOL)
    return next((letter for letter, count in bold_counts.items() if counts[letter] > count), "")


def resolve_matrix_notation(expr: Expr) -> Expr:
    """Rewrite each power A^T as a transpose, so that T is no quantity, and the element I_N as an identity matrix."""

    def resolve_power(part: Expr, _: Binders) -> Expr | None:
        if part.op is ops.INDEX and part.name == "I" and [index.op for index in part.args] == [ops.SYMBOL]:
            return symbol(f"I_{part.args[0].name}")
        if not is_transposition(part):
            return None
        base = resolve_matrix_notation(part.args[0])
        return node(ops.TRANSPOSE, base if part.args[1] == symbol("T") else base**-1)

    return rewrite_expr(expr, resolve_power)
