"""An assumption on X_1, ..., X_n says nothing about X_{n+1}, although it is stored for every index."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import COMPARISONS, Expr
from bayes_sym.core.probability.declarations import Role, get_names_by_role
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.evaluation import evaluate_arithmetic
from bayes_sym.parsing.listed_samples import find_sample_sizes
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule
from bayes_sym.printing.text import to_text

# An index is compared with a size at one point. A free index, as in X_k, is thereby taken to lie in the sample.
_SIZE_VALUE, _FREE_VALUE = 1000, 2


def reject_unlisted_elements(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Return `interpretation` unchanged, unless a formula has an element outside the sample that is assumed."""
    for name, size in _find_sizes(interpretation.assumptions, source.assumption_texts).items():
        values = _choose_values(size, interpretation.assumptions)
        indices = (index for expr in interpretation.exprs for index in _iterate_indices(expr, name, values))
        if any(index < 1 or index > _evaluate_index(size, values) for index in indices):
            extent = f"{name}_1 to {to_text(Expr(ops.INDEX, (size,), name))}"
            raise UnsupportedNotation(f"an assumption covers only {extent}; state it for {name}_i if it holds for all")
        is_partition = name in get_names_by_role(interpretation.assumptions)[Role.PARTITION]
        for series in (part for part in interpretation.iterate_nodes() if is_partition and part.op is ops.SUM):
            if series.args[3] != size and any(part.name == name for part in get_nodes(series)):
                raise UnsupportedNotation(f"a sum over the partition must run over all of it, up to {to_text(size)}")
    return (interpretation,)


def _choose_values(size: Expr, context: Context) -> dict[str, float]:
    """Return a large value for each symbol of `size`, and the least one for an index, as far as `context` allows."""
    size_names = get_free_symbols(size)
    values: dict[str, float] = dict.fromkeys(size_names, _SIZE_VALUE)
    for item in (item for item in context if item.op in COMPARISONS - {ops.NE}):
        low, high = item.args[::-1] if item.op in (ops.GT, ops.GE, ops.EQ) else item.args
        gap = item.op in (ops.LT, ops.GT)
        if high.op is ops.SYMBOL and (item.op is ops.EQ or high.name not in size_names):
            values[high.name] = max(_evaluate_index(low, values) + gap, _FREE_VALUE)
        elif low.name in size_names and high.op is ops.NUMBER:
            values[low.name] = _evaluate_index(high, values) - gap
    return values


@lru_cache(maxsize=256)
def _find_sizes(context: Context, assumption_texts: tuple[str, ...]) -> dict[str, Expr]:
    sizes = {name: size for text in assumption_texts for name, size in find_sample_sizes(text).items()}
    for body, _, *limits in (item.args for item in context if item.op is ops.FORALL):
        if body.op in (ops.DISTRIBUTED_AS, ops.RANDOM) and limits and limits[-1].op is ops.LE:
            sizes[body.args[0].name] = limits[-1].args[1]
    return sizes


def _iterate_indices(expr: Expr, name: str, values: Mapping[str, float]) -> Iterator[float]:
    """Yield the indices of the sequence `name` in `expr`, at both ends of each sum."""
    if expr.op in (ops.INDEX, ops.MEAN) and expr.name == name:
        yield _evaluate_index(expr.args[0], values)
    if expr.op in (ops.SUM, ops.PRODUCT):
        body, variable, *bounds = expr.args
        for bound in bounds:
            yield from _iterate_indices(body, name, {**values, variable.name: _evaluate_index(bound, values)})
    else:
        for argument in expr.args:
            yield from _iterate_indices(argument, name, values)


def _evaluate_index(expr: Expr, values: Mapping[str, float]) -> float:
    return evaluate_arithmetic(expr, values, lambda _: _FREE_VALUE)


SAMPLE_RANGE_RULE = TypeRule(reject_unlisted_elements, frozenset((ops.INDEX, ops.MEAN)))
