"""From the text of one value to its canonical tree: sets, mixtures, distributions and intervals."""

from __future__ import annotations

import re
from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, RELATIONS, Expr, node
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.names import GREEK
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_nodes, summarize_nodes
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import MIXTURE, SET, SIGN_PAIR
from bayes_sym.runtime.errors import InputError, Unreadable

_GREEK_SYMBOLS = GREEK.keys() - {"Gamma"}
_COMPOUND_HINT = r"^(?:\\left)?(?:\\?\{|\\lbrace)|[±∓∪∅:]|\\(?:pm|mp|cup|emptyset|varnothing)|\+/-|[)\]] ?[Uu] ?[(\[]"
_BAR = r"(?:\\left|\\right)?(?:\||\\[lr]?vert ?)"
_MAGNITUDE = rf"{_BAR}([A-Za-z])(?:_i|_\{{i\}}|ᵢ){_BAR}|(?:np\.)?abs\(([A-Za-z])(?:_i)?\)"
_LARGEST_MAGNITUDE = (  # max_i |x_i|
    rf"\\?max(?:_i|_\{{[^{{}}]*i[^{{}}]*\}})? ?(?P<bracket>\\?[({{])?"
    rf"(?:{_MAGNITUDE}|\|([A-Za-z])_?1\|, ?(?:\.\.\.|…|\\l?dots), ?\|\w_?n\|)(?(bracket)\\?[)}}])"
)
_LARGEST_SQUARE = (  # max_i x_i^2
    r"\\?max(?:_i|_\{[^{}]*i[^{}]*\})? ?(?P<bracket>\\?[({])?([A-Za-z])(?:_i|_\{i\}|ᵢ)?(?:\^2|\^\{2\}|\*\*2|²)"
    r"(?(bracket)\\?[)}])"
)
_MEDIAN = (
    r"(?:np\.|\\(?:text|mathrm|operatorname)\{)?\b[Mm]ed(?:ian)?\}? ?\\?[({]([A-Za-z])"
    r"(?:_i|_?\{?1\}?, ?(?:\.\.\.|…|\\l?dots), ?\1_?\{?n\}?)?\\?[)}]"
)
_INDICATOR_HINTS = ("I_", "1_", "𝟙_", "{1}_", "{I}_")
_MIXTURE_HINT = r"\)\s*\+"
ARITHMETIC_OPS = frozenset((ops.ADD, ops.MUL, ops.NEG, ops.DIV, ops.POW))
_NON_VALUE_OPS = (RELATIONS - COMPARISONS) | {ops.DISTRIBUTED_AS}


@lru_cache(maxsize=256)  # a reference is rewritten for each answer
def rewrite_value(text: str, expects_distribution: bool) -> str:
    """Return the value `text` with its order statistics, sets, odds and mixtures in the parser's notation."""
    if "max" in text or "min" in text:
        from bayes_sym.parsing.order_statistics import rewrite_extrema

        if "|" in text or "abs" in text or "vert" in text:
            text = re.sub(_LARGEST_MAGNITUDE, r"max(\2\3\4_{(n)}, -\2\3\4_{(1)})", text)
        if "2" in text or "²" in text:
            text = re.sub(_LARGEST_SQUARE, r"max(\2_{(n)}, -\2_{(1)})^2", text)
        text = rewrite_extrema(text, "[A-Za-z]")
    if "edian" in text or "med(" in text or "med}" in text:
        text = re.sub(_MEDIAN, r" \1_{med}", text).strip()
    if ("}(" in text or ")(" in text or "](" in text) and any(map(text.__contains__, _INDICATOR_HINTS)):
        from bayes_sym.grading.answer.notation.compound import rewrite_interval_indicators

        text = rewrite_interval_indicators(text)
    if expects_distribution and ("t_" in text or "2_" in text or "²_" in text):
        from bayes_sym.grading.answer.notation.compound import rewrite_subscripted_family

        text = rewrite_subscripted_family(text)
    if re.search(_MIXTURE_HINT if expects_distribution else _COMPOUND_HINT, text):
        from bayes_sym.grading.answer.notation.compound import rewrite_compound

        return rewrite_compound(text, expects_distribution)
    return text


def normalize_value(tree: Expr, key: Key, key_family: str | None) -> Expr:
    """Resolve the distributions and densities in `tree`, and turn `a < θ < b` into an interval.

    `key_family` is the name of the reference's tree, or `None` if `tree` is the reference.
    """
    if tree.op is ops.APPLY and tree.name in (SET, SIGN_PAIR, MIXTURE):
        return _convert_compound(tree, key)
    if key_family is None and tree.op in ARITHMETIC_OPS and "," in key.reference and not has_matrices(tree):
        tree = distribute_over_tuple(tree) if ops.TUPLE in (operand.op for operand in tree.args) else tree
    if tree.op is ops.AND:
        return _convert_to_interval(tree) or tree
    if tree.op is ops.SYMBOL and re.fullmatch(r"[A-Z][a-z]{3,}", tree.name) and tree.name not in _GREEK_SYMBOLS:
        raise Unreadable(f"'{tree.name}' alone is only a name; give its parameters or arguments")
    if tree.op is ops.DISTRIBUTED_AS:
        tree = tree.args[1]
    if tree.op in _NON_VALUE_OPS:
        raise Unreadable("expected a value, but this is a statement about values")
    if tree.op is ops.DISTRIBUTION:
        return _resolve_distribution(tree, key, key_family)
    if applies_function(tree):
        from bayes_sym.distributions import expand_densities

        try:
            return expand_densities(tree)[0]
        except InputError as error:
            raise Unreadable(str(error)) from None
    return tree


def distribute_over_tuple(expr: Expr) -> Expr:
    """Return `(a, b)/c` or `c (a, b)` as a tuple. Raise `Unreadable` for other arithmetic on a list."""
    if expr.op is ops.POW and expr.args[0].op in (ops.TUPLE, ops.INTERVAL) and expr.args[1].name == "T":
        return expr.args[0]
    operands = [operand for part in get_nodes(expr) if part.op in ARITHMETIC_OPS for operand in part.args]
    lists = [operand for operand in operands if operand.op in (ops.TUPLE, ops.INTERVAL)]
    if not lists:
        return expr
    if len(lists) > 1 or lists[0] not in {ops.MUL: expr.args, ops.DIV: expr.args[:1]}.get(expr.op, ()):
        raise Unreadable("it computes with a list of values, where a number is expected")
    return lists[0].with_args(replace_subtree(expr, lists[0], item) for item in lists[0].args)


def _convert_compound(tree: Expr, key: Key) -> Expr:
    """Return the call that `rewrite_compound` wrote as an unordered tuple."""
    from bayes_sym.grading.answer.notation.compound import COMPONENT_PREFIX

    if tree.name != MIXTURE:
        pieces = [piece if piece.op is ops.AND else normalize_value(piece, key, "") for piece in tree.args]
        return Expr(ops.TUPLE, tuple(pieces), tree.name)
    components = [Expr(ops.APPLY, raw.args, raw.name.removeprefix(COMPONENT_PREFIX)) for raw in tree.args[1::2]]
    distributions = [_resolve_distribution(component, key, "") for component in components]
    pairs = zip(tree.args[::2], distributions, strict=True)
    return Expr(ops.TUPLE, tuple([node(ops.TUPLE, *component) for component in pairs]), MIXTURE)


def _resolve_distribution(raw: Expr, key: Key, key_family: str | None) -> Expr:
    from bayes_sym.distributions import find_family, resolve_distribution

    if key.families:
        from bayes_sym.grading.answer.course_families import parse_families

        parse_families(key.families)  # a faulty definition is the key's error, not the answer's
    try:
        if find_family(raw.name):
            return resolve_distribution(raw)
        from bayes_sym.grading.answer.course_families import resolve_course_distribution

        return resolve_course_distribution(raw, key.families, key_family)
    except InputError as error:
        raise Unreadable(str(error)) from None


def _convert_to_interval(chain: Expr) -> Expr | None:
    """Return `a < θ ≤ b` or `b ≥ θ > a` as the interval (a, b], or `None` for any other conjunction."""
    operators = {link.op for link in chain.args}
    if len(chain.args) != 2 or not (operators <= {ops.LT, ops.LE} or operators <= {ops.GT, ops.GE}):
        return None
    first, second = chain.args
    if first.args[1].op is not ops.SYMBOL or first.args[1] != second.args[0]:
        return None
    ends = [(first.args[0], first.op in (ops.LE, ops.GE)), (second.args[1], second.op in (ops.LE, ops.GE))]
    (low, includes_low), (high, includes_high) = ends if first.op in (ops.LT, ops.LE) else ends[::-1]
    return Expr(ops.INTERVAL, (low, high), ("[" if includes_low else "(") + ("]" if includes_high else ")"))


def applies_function(expr: Expr) -> bool:
    """Return whether `expr` applies a function that is not in the registry."""
    return ops.APPLY in summarize_nodes(expr).operators


def is_function_key(key: str) -> bool:
    """Return whether `key`, from `analyze_symbols`, is that of a function, and not a symbol such as x_{(n)}."""
    return "(" in key and "(" in key.replace("_{(", "")
