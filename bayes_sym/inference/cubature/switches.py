"""Find the functions whose zeros are the corners and jumps of an integrand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, number, symbol
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import walk
from bayes_sym.inference.cubature.integrand import Integrand

_MAX_SWITCH_COUNT = 400
_EXTREME_COORDINATE = 200  # at which a bounded variable equals its endpoint in floats


def find_switches(integrand: Integrand, exprs: Iterable[Expr]) -> tuple[Expr, ...]:
    """Return the switch functions of the transformed `exprs`, each after those that it contains."""
    parts = [part for expr in exprs for part in integrand.walk_with_definitions(expr)]
    switches = dict.fromkeys(switch for part in reversed(parts) for switch in _list_switches(part))
    switches = dict.fromkeys(each for switch in switches for each in _expand_rows(integrand, switch))
    # Integrating out an axis leaves a corner where a zero crosses an endpoint of that axis.
    for switch in list(switches):
        index = integrand.find_last_axis(switch)
        if index > 0 and not integrand.axes[index].is_unbounded:
            coordinate = symbol(f"#{integrand.axes[index].variable.name}")
            for sign in (-1, 1):
                switches[replace_subtree(switch, coordinate, number(sign * _EXTREME_COORDINATE))] = None
    if len(switches) > _MAX_SWITCH_COUNT:
        raise numeric.UnknownValueError(f"the integrand has more than {_MAX_SWITCH_COUNT} corners")
    return tuple(switches)


def _list_switches(expr: Expr) -> list[Expr]:
    if expr.op in COMPARISONS:
        return [expr.args[0] - expr.args[1]]
    if expr.op is ops.CALL and expr.name in ("abs", "sign"):
        return [expr.args[0]]
    if expr.op is ops.CALL and expr.name in ("min", "max"):
        return [left - right for left, right in combinations(expr.args, 2)]
    return []


def _expand_rows(integrand: Integrand, switch: Expr) -> Iterator[Expr]:
    """Yield `switch` at each distinct row of the data columns in it."""
    elements = list(dict.fromkeys(part for part in walk(switch) if part.op is ops.INDEX))
    if not elements:
        yield switch
    for row in dict.fromkeys(zip(*(integrand.point[f"{element.name}[]"] for element in elements), strict=True)):
        expanded = switch
        for element, value in zip(elements, row, strict=True):
            expanded = replace_subtree(expanded, element, number(numeric.to_fraction(value)))
        yield expanded
