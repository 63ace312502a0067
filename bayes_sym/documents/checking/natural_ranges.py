"""Test whether a confirmation depends on a natural range that the document does not imply."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, islice
from typing import Any

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import ONE, ZERO, Expr, get_rational_value, node, symbol
from bayes_sym.core.traversal import get_nodes, get_operations, walk
from bayes_sym.documents.checking import probing
from bayes_sym.documents.checking.matrices import MatrixChecker
from bayes_sym.documents.checking.step_context import INEQUALITIES
from bayes_sym.documents.checking.subgoals import Subgoal
from bayes_sym.documents.context.quantities import ARITHMETIC_OPS, Assumptions, get_key
from bayes_sym.documents.context.roles import collect_probability_keys
from bayes_sym.documents.results import Outcome
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.printing import assumptions_to_text
from bayes_sym.verification import Verdict

_FACTORS = tuple(map(Fraction, "-1 1009/10 10/1009 -1009/10 1000003/10 10/1000003".split()))
_ARITHMETIC_OPERATIONS = ARITHMETIC_OPS | {
    *(ops.EQ, ops.NUMBER, ops.SYMBOL, ops.CONSTANT, ops.INDEX, ops.MEAN, ops.POW, ops.SUM, ops.PRODUCT, ops.DERIVATIVE)
}
_MAX_POINTS, _MAX_ESTIMATED_POINTS = 48, 3


def check_natural_ranges(subgoal: Subgoal, conditions: Assumptions) -> Outcome | None:
    """Return a warning if `subgoal`, which holds under `conditions`, needs one that the document does not imply."""
    facts = _find_required_signs(subgoal) if subgoal.checker else _find_required_conditions(subgoal, conditions)
    required = assumptions_to_text(subgoal.restore_conditions(facts))
    reason = f"it holds if {' and '.join(required)}, which the document does not state"
    return Outcome(Verdict.UNDECIDED, reason, suppressed_by="unstated-range") if required else None


def _find_required_conditions(subgoal: Subgoal, conditions: Assumptions) -> Assumptions:
    """Return the natural ranges, among `conditions`, that exclude a counterexample to the scalar `subgoal`.

    At a counterexample both sides are defined, and each quantity is in the range that is stated or that its role gives.
    """
    claim, added = subgoal.claim, [fact for fact in conditions if _is_range(fact) and fact not in subgoal.assumptions]
    if not added or _is_analytic_identity(claim):
        return ()
    implied = _list_implied_ranges(subgoal)
    natural = [fact for fact in added if fact not in implied]
    if not natural or (start := probing.find_generic_point(claim, conditions)) is None:
        return ()
    count_keys = analyze_symbols(claim).index_symbols
    keys = sorted({key for fact in natural for key in analyze_symbols(fact).keys} & start.keys() - count_keys)
    candidates = (
        (point, violated)
        for point in _iterate_variations(start, keys)
        if all(numeric.evaluate_assumption(fact, point) is not False for fact in implied)
        and (violated := tuple(fact for fact in natural if numeric.evaluate_assumption(fact, point) is False))
    )
    max_count = _MAX_ESTIMATED_POINTS if analyze_symbols(claim).is_estimated else _MAX_POINTS
    for point, violated in islice(candidates, max_count):
        ranges = probing.select_variable_ranges(claim, tuple(fact for fact in conditions if fact not in violated))
        if (comparison := probing.compare_sides(claim, point, ranges)) and comparison.holds is False:
            return violated
    return ()


def _find_required_signs(subgoal: Subgoal) -> Assumptions:
    """Return c > 0 for a scalar c of a matrix claim that its typing takes as positive, if the claim fails for c < 0."""
    claim, checker = subgoal.exact_claim, subgoal.checker
    has_root = any(
        part.name == "sqrt" or (part.op is ops.POW and part.args[1].op is ops.DIV) for part in get_nodes(claim)
    )
    if not isinstance(checker, MatrixChecker) or not (has_root or claim.op in INEQUALITIES):
        return ()
    typing, implied = checker.infer_typings(claim)[0], _list_implied_ranges(subgoal)
    for fact in (fact for fact in typing.assumptions if fact.op is ops.GT and fact not in implied):
        context = Context(node(ops.LT, *fact.args) if other == fact else other for other in typing.assumptions)
        if checker.probe_typed_claim(typing.exprs[0], context) is False:
            return (fact,)
    return ()


def _list_implied_ranges(subgoal: Subgoal) -> Assumptions:
    """Return the assumptions of `subgoal`, the stated ranges of its quantities, and those that their roles give."""
    document, chain = subgoal.step.document, subgoal.step.chain
    facts = [*subgoal.assumptions, *subgoal.make_assumption_builder().iterate_stated(max_statements=None)]
    probability_keys = frozenset().union(*map(collect_probability_keys, chain.exprs))
    for key in sorted(analyze_symbols(subgoal.claim).keys):
        name = key.removesuffix("[]")
        quantity = Expr(ops.INDEX, (symbol("i"),), name) if probing.is_sequence_key(key) else symbol(name)
        original = subgoal.abstraction.originals.get(name, quantity)
        ranges = [fact for entry in document.find_ranges(get_key(original), chain)[:1] for fact in entry.assumptions]
        bounds = [node(ops.LT, quantity, ONE)] if get_key(original) in probability_keys else []
        if document.is_positive(original, chain) or (original != quantity and ranges):
            bounds.append(node(ops.GT, quantity, ZERO))
        is_sequence = probing.is_sequence_key(key)
        facts += (node(ops.FORALL, fact, node(ops.TUPLE, symbol("i"))) if is_sequence else fact for fact in bounds)
    return tuple(facts)


def _is_analytic_identity(claim: Expr) -> bool:
    """Return whether `claim` has only arithmetic and either exp or log, so that no sign can change its truth."""
    operations = get_operations(claim) - _ARITHMETIC_OPERATIONS
    exponents = (get_rational_value(part.args[1]) for part in walk(claim) if part.op is ops.POW)
    are_integers = all(exponent is not None and exponent.denominator == 1 for exponent in exponents)
    return are_integers and operations in (set(), {"exp"}, {"log"}) and not analyze_symbols(claim).is_estimated


def _is_range(fact: Expr) -> bool:
    return any(part.op in INEQUALITIES and part.op is not ops.NE for part in get_nodes(fact))


def _iterate_variations(start: dict[str, Any], keys: list[str]) -> Iterator[dict[str, Any]]:
    """Yield `start` with the sign or the magnitude of one of `keys` changed, and with the signs of several."""
    keys = [key for key in keys if not probing.is_function_key(key)]
    groups = [([key], factor) for factor in _FACTORS for key in keys]
    groups[len(keys) : len(keys)] = [(list(group), _FACTORS[0]) for group in (keys, *combinations(keys, 2))]
    for group, factor in groups:
        yield start | {key: _scale_value(start[key], factor) for key in group}


def _scale_value(value: Any, factor: Fraction, *indices: int) -> Any:
    """Return `value` times `factor`. A sequence keeps its second element, so that it can have both signs."""
    if callable(value) and not indices:
        return partial(_scale_value, value, factor)
    number = value(*indices) if indices else value
    return (number if isinstance(number, int | Fraction) else numeric.to_fraction(number)) * (
        1 if indices[:1] == (2,) else factor
    )
