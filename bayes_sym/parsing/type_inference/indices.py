"""What notation implies about indices: the range of the j in ∂/∂x_j, Kronecker's δ, and the size |S| of a set."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, INFINITY, ONE, ZERO, Expr, call, node, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule

_MEMBERSHIP_SUFFIX = "_member"


def build_membership(set_name: str, index: Expr) -> Expr:
    """Return the condition that `index` is in a set of indices, which an arbitrary sequence represents by its signs."""
    return node(ops.GT, Expr(ops.INDEX, (index,), set_name + _MEMBERSHIP_SUFFIX), ZERO)


def _expand_set_sizes(interpretation: Interpretation, source: Source) -> Interpretation:
    for series in [part for part in interpretation.iterate_nodes() if part.op in (ops.SUM, ops.PRODUCT)]:
        for element in get_nodes(series.args[0]):
            if element.name.endswith(_MEMBERSHIP_SUFFIX) and element.args == series.args[1:2]:
                name = symbol(element.name.removesuffix(_MEMBERSHIP_SUFFIX))
                size = node(ops.SUM, call("indicator", node(ops.GT, element, ZERO)), *series.args[1:])
                interpretation = _replace_everywhere(interpretation, call("abs", name), size)
                if name in interpretation.iterate_nodes():
                    message = f"{name.name} is a set, so it may occur only under a sum or as |{name.name}|"
                    raise UnsupportedNotation(message, source.texts[0])
    return interpretation


def _replace_everywhere(interpretation: Interpretation, old: Expr, new: Expr) -> Interpretation:
    return interpretation.map_exprs(lambda expr: replace_subtree(expr, old, new))


def _expand_kronecker_deltas(interpretation: Interpretation) -> Interpretation:
    """Replace δ_ij by the indicator of i = j, where both are indices of other sequences and no assumption has δ."""
    if any(split_name(part.name).base == "delta" for item in interpretation.assumptions for part in get_nodes(item)):
        return interpretation
    parts = list(interpretation.iterate_nodes())
    indices = {index for part in parts if part.op is ops.INDEX and part.name != "delta" for index in part.args}
    for part in parts:
        name = split_name(part.name)
        if name.base != "delta" or name.accents or part.op not in (ops.SYMBOL, ops.INDEX):
            continue
        pair = part.args or tuple(map(symbol, name.subscript.strip("{}").replace(",", "")))
        if len(pair) == 2 and indices.issuperset(pair):
            interpretation = _replace_everywhere(interpretation, part, call("indicator", node(ops.EQ, *pair)))
    return interpretation


def _find_selected_indices(part: Expr) -> tuple[Expr, ...]:
    """Return the indices by which `part` picks out one term of a series."""
    if part.op is ops.DERIVATIVE and part.args[1].op is ops.INDEX:
        return part.args[1].args
    return part.args if part.op in (ops.EQ, ops.NE) and all(arg.op is ops.SYMBOL for arg in part.args) else ()


def _assume_index_ranges(interpretation: Interpretation) -> Interpretation:
    """Take each free index without assumptions in the range that all the series share, if a term is selected."""
    parts = [part for expr in interpretation.exprs for part in get_nodes(expr)]
    ranges = {part.args[2:] for part in parts if part.op in (ops.SUM, ops.PRODUCT) and part.args[3] != INFINITY}
    ranges |= {(ONE, part.args[0]) for part in parts if part.op is ops.MEAN}
    selected = {index for part in parts for index in _find_selected_indices(part)}
    indices = {index for part in parts if part.op is ops.INDEX for index in part.args}
    if len(ranges) != 1 or selected.isdisjoint(indices):
        return interpretation
    ((low, high),) = ranges
    constraints = [item for item in interpretation.assumptions if item.op is not ops.INTEGER]
    constrained = set().union(*map(get_free_symbols, constraints))
    free_names = set().union(*map(get_free_symbols, interpretation.exprs)) - constrained - get_free_symbols(high)
    assumptions = []
    for index in sorted(indices):
        if index.op is ops.SYMBOL and index.name in free_names:
            assumptions += [node(ops.INTEGER, index), node(ops.LE, low, index), node(ops.LE, index, high)]
        elif index.op is ops.NUMBER and index in selected and high.op is ops.SYMBOL:
            assumptions.append(node(ops.LE, index, high))
    return interpretation._replace(assumptions=interpretation.assumptions.add_assumptions(*assumptions))


def _reject_defined_dependencies(interpretation: Interpretation, source: Source) -> None:
    """Raise `UnsupportedNotation` if an assumption defines a name by a sequence that a derivative varies."""
    derivatives = [part for part in interpretation.iterate_nodes() if part.op is ops.DERIVATIVE]
    sequences = {part.args[1].name for part in derivatives if part.args[1].op is ops.INDEX}
    varied = {part.name for derivative in derivatives for part in get_nodes(derivative.args[0])} - sequences - {""}
    for equation in (part for item in interpretation.assumptions for part in get_nodes(item) if part.op is ops.EQ):
        names = {part.name for part in get_nodes(equation)}
        has_defined_side = any(side.name in varied and side.op not in BINDERS for side in equation.args)
        if names & sequences and has_defined_side:
            message = "write out the names that depend on the element by which a derivative is taken"
            raise UnsupportedNotation(message, source.texts[0])


def infer_index_meanings(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    if not any(part.op is ops.INDEX for part in interpretation.iterate_nodes()):
        return (interpretation,)
    _reject_defined_dependencies(interpretation, source)
    return (_assume_index_ranges(_expand_kronecker_deltas(_expand_set_sizes(interpretation, source))),)


INDEX_RULE = TypeRule(infer_index_meanings, frozenset((ops.DERIVATIVE, "indicator", "cases", "delta")))
