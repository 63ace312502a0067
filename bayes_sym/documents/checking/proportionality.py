"""Relations up to a constant: infer their variables, and recognize the terms that denote the constant."""

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, mul, node, symbol
from bayes_sym.core.names import GREEK
from bayes_sym.core.probability.operators import split_operator
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.documents.checking.linear_operators import has_unstated_bound
from bayes_sym.documents.checking.step_context import UP_TO_CONSTANT, collect_variables
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.quantities import Assumptions, get_base_name, iterate_quantities
from bayes_sym.printing.text import get_factors

_CONSTANT_NAME = re.compile(r"[cCK](_\w+)?'*")
_DATA_NAMES = ("x", "y", "k", "X", "Y", "D")
_MAX_POSSIBLE_VARIABLES = 8
_MAX_LOOKBEHIND = 12  # statements


def get_head_arguments(chain: Chain, default: Expr) -> tuple[Expr, Expr]:
    """Return, as tuples, the arguments before and after the bar of the function with which `chain` starts."""
    first = chain.get_expr(0) or default
    if first.op in (ops.SYMBOL, ops.INDEX) and chain.statement.relations[0] == ops.EQ:  # as in r = p(z | x) ∝ ...
        second = chain.get_expr(1)
        first = second if second and second.op is ops.APPLY else first
    head = next((part for part in walk(first) if part.op in (ops.APPLY, ops.GAUSSIAN)), None)
    args = head.args if head else ()
    if head and head.op is ops.GAUSSIAN:
        return node(ops.TUPLE, args[0]), node(ops.TUPLE, *args[1:])
    bar_index = next((index for index, arg in enumerate(args) if arg.op is ops.BAR), len(args))
    before, after = (
        [arg for arg in group if arg.op not in (ops.BAR, ops.DOTS)] for group in (args[:bar_index], args[bar_index:])
    )
    return node(ops.TUPLE, *before or [ZERO]), node(ops.TUPLE, *after or [ZERO])


def infer_variables(chain: Chain, left: Expr, right: Expr) -> tuple[list[Assumptions], list[Assumptions]]:
    """Return the likely, and the merely possible, declarations of the variables of `left ∝ right`.

    They follow from the head of `chain`: θ for p(θ | x), and θ or x for p(x | θ).
    """
    present = get_free_symbols(left + right)
    arguments, conditions = (_collect_argument_names(group) & present for group in get_head_arguments(chain, left))
    if arguments and not _may_be_likelihood(chain, right, arguments, conditions):
        likely, possible = [arguments], arguments
    elif inherited := _find_inherited_variables(chain) & present:
        likely, possible = [inherited, arguments], inherited | arguments | conditions
    elif arguments or conditions:
        likely, possible = [_select_greek(arguments | conditions) or conditions, arguments], arguments | conditions
    else:
        likely, possible = (
            [_select_greek(get_free_symbols(right)) - {"alpha", "beta"} or present],
            get_free_symbols(right),
        )
    singletons = [{name} for name in sorted(possible)[:_MAX_POSSIBLE_VARIABLES]]
    return [_declare_variables(names) for names in likely if names], list(map(_declare_variables, singletons))


def is_logarithmic(chain: Chain) -> bool:
    """Return whether `chain` starts with a logarithm, for which ∝ often means equality up to an added constant."""
    head = chain.get_expr(0)
    if head is None:
        return False
    functions = [head, *(part for part in walk(head) if part.op in (ops.APPLY, ops.CALL))]
    return any(part.name == "log" or get_base_name(part) in ("ell", "l", "LL") for part in functions)


def remove_constant_terms(chain: Chain, left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """Remove from each side a last term that denotes an arbitrary constant, such as `const` or C."""
    prose = f"{chain.formula.text_before[-80:]} {chain.formula.text_after[:80]}"
    allows_letter = has_unstated_bound(left + right) or is_logarithmic(chain) or "constant" in prose

    def remove_constant(side: Expr, other: Expr) -> Expr:
        *terms, last = side.args if side.op is ops.ADD else (side,)
        if not terms or last.op is not ops.SYMBOL:
            return side
        is_letter = _CONSTANT_NAME.fullmatch(last.name) and last.name not in get_free_symbols(add(*terms, other))
        return add(*terms) if last.name == "cst" or (allows_letter and is_letter) else side

    return remove_constant(left, right), remove_constant(right, left)


def remove_constant_parts(claim: Expr, assumptions: Assumptions) -> Expr:
    """Return a `claim` up to a constant without its constant factors or terms, and any other `claim` unchanged."""
    if claim.op not in UP_TO_CONSTANT:
        return claim
    variables = collect_variables(assumptions)
    operators, identity = ((ops.MUL, ops.DIV), ONE) if claim.op is ops.PROPTO else ((ops.ADD, ops.NEG), ZERO)

    def remove_constants(part: Expr) -> Expr:
        if not get_free_symbols(part) & variables:
            return identity
        if part.op not in operators:
            return part
        args = [remove_constants(arg) for arg in part.args]
        if part.op in (ops.MUL, ops.ADD):
            return mul(*args) if part.op is ops.MUL else add(*args)
        return part.with_args(args)

    return claim.with_args(map(remove_constants, claim.args))


def _may_be_likelihood(chain: Chain, right: Expr, arguments: set[str], conditions: set[str]) -> bool:
    """Return whether the p(x | θ) that starts `chain` may be meant as a function of θ.

    It is not if θ has a data letter too, if `chain` also has p(θ | x), or if `right` keeps a factor in x alone.
    """
    if not any(map(_is_data_name, arguments)) or (conditions and all(map(_is_data_name, conditions))):
        return False
    densities = (split_operator(part) for expr in chain.exprs[1:] for part in walk(expr) if part.op is ops.APPLY)
    if any(symbol(name) in parts.conditions for parts in densities for name in arguments):
        return False
    factors = (get_free_symbols(factor) for factor in get_factors(right) if factor.name != "binomial")
    return not conditions or not any(names & arguments and not names & conditions for names in factors)


def _is_data_name(name: str) -> bool:
    return get_base_name(symbol(name)) in _DATA_NAMES


def _find_inherited_variables(chain: Chain) -> set[str]:
    """Return θ if the nearest earlier chain in scope that holds up to a constant starts with p(θ | ...)."""
    earlier = chain.previous
    while earlier and earlier.is_visible_from(chain) and chain.index - earlier.index <= _MAX_LOOKBEHIND:
        if ops.PROPTO in earlier.statement.relations or "const" in earlier.statement.text:
            names = _collect_argument_names(get_head_arguments(earlier, ZERO)[0])
            if names and not any(map(_is_data_name, names)):
                return names
        earlier = earlier.previous
    return set()


def _collect_argument_names(arguments: Expr) -> set[str]:
    """Return the symbols of `arguments` other than sequence indices, such as n in x_n."""
    quantities = (quantity for quantity, _ in iterate_quantities(arguments) if quantity.op is not ops.INDEX)
    return {name for quantity in quantities for name in get_free_symbols(quantity)}


def _select_greek(names: set[str]) -> set[str]:
    return {name for name in names if get_base_name(symbol(name)) in GREEK}


def _declare_variables(names: set[str]) -> Assumptions:
    return tuple(node(ops.VARIABLE, symbol(name)) for name in sorted(names))
