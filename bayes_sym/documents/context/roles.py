"""Find the quantities that are positive by their role in a formula: counts, probabilities, scales and arguments."""

from collections.abc import Iterator
from functools import lru_cache

from bayes_sym.algebra.domain import get_positive_operands
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, PI, E, Expr, get_rational_value
from bayes_sym.core.probability.operators import is_moment
from bayes_sym.core.traversal import get_nodes
from bayes_sym.documents.context.densities import is_density
from bayes_sym.documents.context.probability_terms import is_probability_term
from bayes_sym.documents.context.quantities import collect_keys, get_base_name, get_key, is_quantity


def is_positive_by_notation(quantity: Expr) -> bool:
    """Return whether `quantity` is a probability, a density, a variance, a σ, or has the letter of a sample size."""
    if is_moment(quantity):
        return quantity.name == "Var"
    if quantity.op is ops.APPLY:
        return is_probability_term(quantity) or is_density(quantity) or get_base_name(quantity) == "pi"
    return get_base_name(quantity) in ("sigma", "n", "N")


@lru_cache(maxsize=1024)
def collect_positive_keys(expr: Expr) -> frozenset[Expr]:
    """Return the keys of the quantities that are positive wherever `expr` has its usual meaning."""
    return frozenset(map(get_key, filter(is_quantity, _iterate_positive_parts(expr))))


@lru_cache(maxsize=1024)
def collect_probability_keys(expr: Expr) -> frozenset[Expr]:
    """Return the key of each p such that both p and 1 - p are factors or arguments of logarithms in `expr`."""
    parts = get_nodes(expr)
    operands = {
        base
        for part in parts
        if part.op in (ops.MUL, ops.DIV) or part.name == "log"
        for arg in part.args
        for base, _ in _iterate_powers(arg)
    }
    return frozenset(get_key(part) for part in operands if is_quantity(part) and ONE - part in operands)


def collect_binary_keys(expr: Expr) -> set[Expr]:
    """Return the key of each x such that x and 1 - x are exponents in `expr`, as in a Bernoulli probability."""
    exponents = {part.args[1] for part in get_nodes(expr) if part.op is ops.POW}
    return {get_key(part) for part in exponents if is_quantity(part) and ONE - part in exponents}


def _iterate_positive_parts(expr: Expr) -> Iterator[Expr]:
    yield from collect_probability_keys(expr)
    for part in get_nodes(expr):
        for operand in get_positive_operands(part):  # the x of log(2x), but not of log(x²) or log(xy)
            powers = list(_iterate_powers(operand))
            if len(powers) == 1 and powers[0][1] % 2:
                yield powers[0][0]
        if part.op in (ops.SUM, ops.PRODUCT):
            yield part.args[3]
        elif part.op is ops.CALL and part.name in ("factorial", "binomial"):
            yield from part.args
        yield from (base for variance in _list_variances(part) for base, _ in _iterate_powers(variance))


def _list_variances(expr: Expr) -> list[Expr]:
    """Return the v of N(x | m, v), the s² of 2πs², and the s² of exp(-x²/(2s²)), if `expr` is one of them."""
    if expr.op in (ops.APPLY, ops.GAUSSIAN) and expr.name in ("N", "Normal") and expr.args[1:]:
        return [expr.args[-1]]
    if expr.op is ops.MUL and PI in expr.args:
        return [base for base, exponent in _iterate_powers(expr) if exponent == 2]
    if (expr.op, expr.name) == (ops.CALL, "exp") or (expr.op is ops.POW and expr.args[0] == E):
        argument = expr.args[-1]
        powers = _iterate_powers(argument.args[0] if argument.op is ops.NEG else argument)
        return [base for base, exponent in powers if exponent == -2]
    return []


def _iterate_powers(expr: Expr, exponent: int = 1) -> Iterator[tuple[Expr, int]]:
    """Yield the base and the integer exponent of each factor of `expr` that is not constant."""
    power = get_rational_value(expr.args[1]) if expr.op is ops.POW else None
    if expr.op in (ops.MUL, ops.DIV):
        for index, arg in enumerate(expr.args):
            yield from _iterate_powers(arg, -exponent if index and expr.op is ops.DIV else exponent)
    elif power is not None and power.denominator == 1:
        yield from _iterate_powers(expr.args[0], exponent * int(power))
    elif collect_keys(expr):
        yield expr, exponent
