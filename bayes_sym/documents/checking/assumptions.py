"""Choose the assumptions of a claim: the ranges that the document states, and those that authors leave implicit."""

from collections.abc import Iterable, Iterator
from functools import reduce

from bayes_sym.algebra.domain import add_consistent_assumptions, get_positive_operands
from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, INFINITY, Expr, mul, node, symbol
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, get_nodes, walk
from bayes_sym.documents.checking.step_context import StepContext
from bayes_sym.documents.context.quantities import (
    OPTIMA,
    Assumptions,
    collect_keys,
    count_nodes,
    get_base_name,
    has_op,
)
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.printing.text import get_factors

INTEGER_NAMES = frozenset("nNmMkK")

_LOCATION_NAMES = ("mu", "x", "y", "z", "t")
_MAX_ASSUMPTIONS = 24
_MAX_CONDITION_NODES = 24


class AssumptionBuilder:
    """Extends `given` to assumption sets for `claim`. No condition on `fixed_names` is added."""

    def __init__(
        self, claim: Expr, given: Assumptions, step: StepContext, fixed_names: frozenset[str] = frozenset()
    ) -> None:
        self.claim, self.given, self.step, self.fixed_names = claim, given, step, fixed_names

    def iterate_candidates(self) -> Iterator[Assumptions]:
        """Yield the assumption sets under which to attempt a proof, the weakest first."""
        claim, given = self.claim, add_consistent_assumptions((), self.given)
        domain = self._select(_iterate_domain_conditions(claim, frozenset()))
        yield (defined := add_consistent_assumptions(given, domain))
        positivity = self._select(_iterate_positivity(claim))
        scales = tuple(condition for condition in positivity if not _is_about_location(condition))
        stated = self._select(self.iterate_stated(max_statements=None))
        yield reduce(add_consistent_assumptions, (stated, domain, scales), given)
        yield (positive := add_consistent_assumptions(defined, positivity))
        if any(part.op is ops.POW and part.args[0].op is ops.NEG for part in get_nodes(claim)):
            integers = (node(ops.INTEGER, symbol(name)) for name in sorted(get_free_symbols(claim) & INTEGER_NAMES))
            yield add_consistent_assumptions(positive, self._select(integers))
        if not self.fixed_names:
            yield from iterate_sign_cases(claim, positive)

    def build_stated(self) -> Assumptions:
        """Return `given` with the nearest stated range of each quantity."""
        assumptions = tuple(dict.fromkeys((*self.given, *self.iterate_stated())))
        return add_consistent_assumptions((), assumptions[:_MAX_ASSUMPTIONS])

    def build_natural(self) -> Assumptions:
        """Return assumptions strong enough that an unstated range condition cannot explain a counterexample."""
        domain = _iterate_domain_conditions(self.claim, frozenset())
        added = self._select((*domain, *self.iterate_stated(), *_iterate_positivity(self.claim)), 2 * _MAX_ASSUMPTIONS)
        return add_consistent_assumptions((), tuple(dict.fromkeys(self.given + added)))

    def _select(self, conditions: Iterable[Expr], max_count: int = _MAX_ASSUMPTIONS) -> Assumptions:
        unique = dict.fromkeys(conditions)
        return tuple(condition for condition in unique if not get_free_symbols(condition) & self.fixed_names)[
            :max_count
        ]

    def iterate_stated(self, max_statements: int | None = 1) -> Iterator[Expr]:
        """Yield the ranges that the nearest `max_statements` statements give each quantity of the claim."""
        optima = (part for part in walk(self.claim) if part.op in OPTIMA)
        quantities = {variable for optimum in optima for variable in get_bound_variables(optimum)}
        quantities |= collect_keys(self.claim) | set(map(symbol, get_free_symbols(self.claim)))
        for quantity in sorted(quantities):
            for entry in self.step.document.find_ranges(quantity, self.step.chain)[:max_statements]:
                yield from (condition for condition in entry.assumptions if collect_keys(condition) <= quantities)


def is_satisfiable(assumptions: Assumptions) -> bool:
    return add_consistent_assumptions((), assumptions) == assumptions


def find_contradicted_range(conditions: Assumptions, step: StepContext) -> Assumptions:
    """Return a range that the document last stated for a symbol of `conditions` and that excludes them, or ()."""
    chain = step.chain
    for name in sorted({name for condition in conditions for name in get_free_symbols(condition)}):
        for entry in step.document.find_ranges(symbol(name), chain)[:1]:
            names = get_free_symbols(node(ops.TUPLE, *entry.assumptions))
            own = tuple(condition for condition in conditions if get_free_symbols(condition) <= names)
            if own and entry.chain.index <= chain.sentence_end and not is_satisfiable(own + entry.assumptions):
                return entry.assumptions
    return ()


def iterate_sign_cases(claim: Expr, assumptions: Assumptions) -> Iterator[Assumptions]:
    """Yield `assumptions` with each sign for the differences that are divisors or arguments of abs in `claim`."""
    has_absolute_value = any(part.name == "abs" for part in get_nodes(claim))
    if not (analyze_symbols(claim).is_estimated or has_absolute_value):
        return
    operands = (
        part.args[-1] for part in walk(claim) if part.op is ops.DIV or (part.op, part.name) == (ops.CALL, "abs")
    )
    factors = dict.fromkeys(factor for operand in operands for factor in _iterate_factors(operand))
    differences = [
        factor for factor in factors if _is_difference(factor) and collect_keys(factor) <= collect_keys(claim)
    ]
    for relation in (ops.GT, ops.LT) if differences else ():
        yield add_consistent_assumptions(assumptions, tuple(node(relation, part, 0) for part in differences[:4]))


def _is_difference(expr: Expr) -> bool:
    has_negative_term = expr.op is ops.ADD and any(term.op is ops.NEG for term in expr.args)
    return has_negative_term and bool(collect_keys(expr)) and not analyze_symbols(expr).is_estimated


def _iterate_domain_conditions(expr: Expr, bound_names: frozenset[str]) -> Iterator[Expr]:
    """Yield sufficient conditions for `expr` to be defined. One on a summed element holds for every index."""
    if expr.op in BINDERS and expr.op not in OPTIMA:
        bound_names |= {variable.name for variable in get_bound_variables(expr)}
    for condition in _list_node_conditions(expr):
        is_simple = count_nodes(condition) <= _MAX_CONDITION_NODES and not analyze_symbols(condition).is_estimated
        if not is_simple or not collect_keys(condition) or has_op(condition, ops.APPLY):
            continue
        indices = get_free_symbols(condition) & bound_names
        if not indices:
            yield condition
        elif _occur_only_as_indices(indices, condition):
            yield node(ops.FORALL, condition, node(ops.TUPLE, *map(symbol, sorted(indices))))
    for arg in expr.args:
        yield from _iterate_domain_conditions(arg, bound_names)


def _list_node_conditions(expr: Expr) -> list[Expr]:
    conditions = [node(ops.GT, factor, 0) for part in get_positive_operands(expr) for factor in _iterate_factors(part)]
    if expr.op in OPTIMA:
        conditions += [
            node(ops.GT, weight, 0) for weight in _iterate_weights(expr.args[0], get_free_symbols(expr.args[1]))
        ]
    elif expr.op is ops.CALL and expr.name == "binomial":
        conditions += [node(ops.GE, expr.args[1], 0), node(ops.LE, expr.args[1], expr.args[0])]
    elif expr.op is ops.CALL and expr.name == "factorial":
        conditions += [node(ops.GE, expr.args[0], 0)]
    elif expr.op in (ops.SUM, ops.PRODUCT, ops.INTEGRAL) and INFINITY not in get_nodes(expr.args[2] + expr.args[3]):
        conditions += [node(ops.LT if expr.op is ops.INTEGRAL else ops.LE, *expr.args[2:])]
    return conditions


def _iterate_weights(objective: Expr, variables: set[str]) -> Iterator[Expr]:
    """Yield the exponents and logarithm coefficients of `objective`, which are positive if its optimum is interior."""
    for part in walk(objective):
        if part.op is ops.POW and get_free_symbols(part.args[0]) & variables:
            weight = part.args[1]
        elif part.op is ops.MUL and part.args[-1].name == "log" and get_free_symbols(part.args[-1]) & variables:
            weight = mul(*part.args[:-1])
        else:
            continue
        if not get_free_symbols(weight) & variables:
            yield weight.args[0] if weight.op is ops.NEG else weight


def _occur_only_as_indices(names: set[str], expr: Expr) -> bool:
    if expr.op is ops.INDEX:
        return True
    return expr.name not in names and all(_occur_only_as_indices(names, arg) for arg in expr.args)


def _iterate_factors(expr: Expr) -> Iterator[Expr]:
    """Yield the bases of the factors of `expr`, except products over an index and functions other than log."""
    if expr.op in (ops.MUL, ops.DIV):
        yield from (base for arg in expr.args for factor in get_factors(arg) for base in _iterate_factors(factor))
    elif expr.op is ops.POW:
        yield from _iterate_factors(expr.args[0])
    elif expr.op is not ops.PRODUCT and (expr.op is not ops.CALL or expr.name == "log"):
        yield expr


def _iterate_positivity(claim: Expr) -> Iterator[Expr]:
    yield from (
        node(ops.GT, symbol(name), 0) for name in sorted(get_free_symbols(claim) - analyze_symbols(claim).index_symbols)
    )
    index = symbol("i")
    for name in sorted({part.name for part in get_nodes(claim) if part.op is ops.INDEX and len(part.args) == 1}):
        yield node(ops.FORALL, node(ops.GT, Expr(ops.INDEX, (index,), name), 0), node(ops.TUPLE, index))


def _is_about_location(condition: Expr) -> bool:
    return condition.op is ops.FORALL or get_base_name(condition.args[0]) in _LOCATION_NAMES
