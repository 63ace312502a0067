"""Assumptions that hold for every index as written, but are meant for some: Cov(X_i, X_j) = 0 excludes i = j."""

from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import COMPARISONS, ONE, ZERO, Expr
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule
from bayes_sym.printing.text import to_text


def reject_uncertain_quantifiers(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Return `interpretation` unchanged, unless it is not certain for which indices an assumption holds."""
    if message := _find_uncertain_quantifier(interpretation.assumptions):
        raise UnsupportedNotation(message)
    if bounds := _find_index_bounds(interpretation.assumptions):
        free_names = set().union(*map(get_free_symbols, interpretation.exprs))
        for _, index, _, upper in (part.args for part in interpretation.iterate_nodes() if part.op is ops.SUM):
            if upper.name == "n" and bounds.get(index, upper) != upper and index.name not in free_names:
                raise UnsupportedNotation(
                    f"write the range of the sum over {index.name}, since an assumption gives one"
                )
    return (interpretation,)


@lru_cache(maxsize=256)
def _find_index_bounds(context: Context) -> dict[Expr, Expr]:
    """Return the K of each k = 1, ..., K in `context`, by its k."""
    pairs = [item.args for item in context if item.op is ops.LE]
    return {low: high for low, high in pairs if (ONE, low) in pairs and high.op is ops.SYMBOL}


@lru_cache(maxsize=256)
def _find_uncertain_quantifier(context: Context) -> str:
    for body, variables in (item.args for item in context if item.op is ops.FORALL and len(item.args) == 2):
        indices = get_free_symbols(variables)
        if len(indices) == 2 and _relates_distinct_elements(body, indices):
            return f"it depends on whether '{to_text(body)}' holds for {' = '.join(sorted(indices))}"
        for item in context if body.op is ops.EQ else ():
            if item.op in COMPARISONS and indices & get_free_symbols(item) and not _is_whole_range(item, indices):
                return f"it depends on whether '{to_text(body)}' holds only where {to_text(item)}"
    return ""


def _relates_distinct_elements(body: Expr, indices: set[str] | frozenset[str]) -> bool:
    """Return whether `body` makes two elements of one sequence independent, or gives a function of them one value."""
    elements = {part for part in get_nodes(body) if part.op is ops.INDEX}
    has_constant_side = body.op is ops.EQ and any(indices.isdisjoint(get_free_symbols(side)) for side in body.args)
    is_one_sequence = len(elements) == 2 and len({element.name for element in elements}) == 1
    has_one_index = all(len(element.args) == 1 for element in elements)
    return is_one_sequence and has_one_index and (has_constant_side or body.op is ops.INDEPENDENT)


def _is_whole_range(comparison: Expr, indices: set[str] | frozenset[str]) -> bool:
    """Return whether `comparison` is like 1 <= i or i <= n, and so excludes no element."""
    low, high = comparison.args[::-1] if comparison.op in (ops.GT, ops.GE) else comparison.args
    if comparison.op in (ops.LT, ops.GT):
        return low == ZERO
    is_upper_bound = low.name in indices and indices.isdisjoint(get_free_symbols(high))
    return comparison.op in (ops.LE, ops.GE) and (low in (ZERO, ONE) or is_upper_bound)


QUANTIFIER_RULE = TypeRule(reject_uncertain_quantifiers, frozenset((ops.INDEX, ops.MEAN)))
