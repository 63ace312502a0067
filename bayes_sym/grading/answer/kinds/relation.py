"""An equation or an inequality, compared by its solutions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, ONE, ZERO, E, Expr, add, call, node
from bayes_sym.core.substitution import create_fresh_symbol, replace_subtree
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.grading.answer.kinds.base import (
    RELATION_OPS,
    Comparator,
    Comparison,
    Pair,
    decide_claim,
    describe_mismatch,
    make_refuted,
    make_undecided,
)
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Decision, Verdict

_MAX_UNKNOWNS = 5
_STRICT = frozenset((ops.LT, ops.GT))
_NEGATIONS = {ops.LT: ops.GE, ops.GE: ops.LT, ops.GT: ops.LE, ops.LE: ops.GT, ops.EQ: ops.NE, ops.NE: ops.EQ}
_CONTINUOUS_FUNCTIONS = frozenset("exp log sqrt tanh atanh sigmoid logit Phi".split())
_DIFFERENT_SOLUTIONS = "yours does not have the same solutions as the answer"


def get_conjuncts(relation: Expr) -> tuple[Expr, ...]:
    return relation.args if relation.op is ops.AND else (relation,)


def negate_comparison(comparison: Expr) -> Expr:
    return Expr(_NEGATIONS[comparison.op], comparison.args)


def check_implication(
    premises: Sequence[Expr], conclusions: Sequence[Expr], assumptions: Sequence[Expr]
) -> bool | None:
    """Return whether `premises` imply all `conclusions` under `assumptions`, or `None` if that is undecided.

    Sampling can miss a narrow gap between two bounds, so `True` needs a proof.
    """
    hypotheses = (*assumptions, *premises)
    verdicts = set()
    for conclusion in conclusions:
        if conclusion not in hypotheses:
            try:
                verdicts.add(decide_claim(conclusion, hypotheses).verdict)
            except InputError:  # contradictory premises, or a conclusion that is not a relation
                verdicts.add(Verdict.UNDECIDED)
    if Verdict.REFUTED in verdicts:
        return False
    return all(verdict == Verdict.PROVED for verdict in verdicts) or None


def is_contradictory(comparisons: Sequence[Expr], assumptions: Sequence[Expr]) -> bool:
    """Return whether it is proved that no point meets `comparisons` and `assumptions`."""
    hypotheses = list(assumptions)
    for comparison in comparisons:
        if comparison.op in RELATION_OPS and check_implication(hypotheses, [negate_comparison(comparison)], ()):
            return True
        hypotheses.append(comparison)
    return False


def check_equivalence(first: Sequence[Expr], second: Sequence[Expr], assumptions: Sequence[Expr]) -> bool | None:
    """Return whether two conjunctions have the same solutions under `assumptions`, or `None` if undecided."""
    forward = check_implication(first, second, assumptions)
    if forward is False:
        return False
    backward = check_implication(second, first, assumptions)
    return forward if backward else backward


def compare_relations(pair: Pair, compare: Comparator) -> Comparison:
    pair = _replace_sample_mean(pair)
    if not {pair.reference.op, pair.answer.op} <= RELATION_OPS or (pair.reference.op is ops.EQ) != (
        pair.answer.op is ops.EQ
    ):
        return make_undecided(pair, describe_mismatch(pair))
    logarithms = pair._replace(
        reference=_take_logarithms(pair.reference, pair), answer=_take_logarithms(pair.answer, pair)
    )
    if pair.reference.op in COMPARISONS and pair.answer.op in COMPARISONS:
        for variant in dict.fromkeys((logarithms, pair)):
            for unknown in _list_unknowns(variant):
                with suppress(InputError):  # a root violates the assumptions
                    if result := _compare_roots(variant, unknown, compare):
                        return result
        if result := _compare_in_shared_sum(pair, compare) or _compare_monotone(pair, compare):
            return result
    reference, answer = logarithms.reference, logarithms.answer
    is_equivalent = check_equivalence(get_conjuncts(reference), get_conjuncts(answer), pair.assumptions)
    if is_equivalent is None:
        return make_undecided(pair, "its solutions could not be compared with those of the answer")
    return Comparison(Decision(Verdict.CHECKED), pair) if is_equivalent else make_refuted(pair, _DIFFERENT_SOLUTIONS)


def is_increasing(expr: Expr, variable: Expr, assumptions: Sequence[Expr]) -> bool:
    """Return whether it is proved that `expr` has no pole or jump in `variable`, and has a positive derivative."""
    parts = [part for part in walk(expr) if variable in walk(part)]
    if any(part.op is ops.CALL and part.name not in _CONTINUOUS_FUNCTIONS for part in parts):
        return False
    denominators = [part.args[1] for part in parts if part.op is ops.DIV]
    bases = [part.args[0] for part in parts if part.op is ops.POW and not (part.args[1].p > 0 and part.args[1].q == 1)]
    arguments = [part.args[0] for part in parts if part.op is ops.CALL and part.name in ("log", "sqrt")]
    operands = [operand for operand in (*denominators, *bases, *arguments) if variable in walk(operand)]
    positives = (*operands, node(ops.DERIVATIVE, expr, variable))
    return bool(check_implication((), [node(ops.GT, value, ZERO) for value in positives], assumptions))


def _compare_in_shared_sum(pair: Pair, compare: Comparator) -> Comparison | None:
    """Confirm two relations that have the same root in a sum that both contain, whatever the value of that sum."""
    total = next((part for part in walk(pair.reference) if part.op is ops.SUM and part in walk(pair.answer)), None)
    if total is None:
        return None
    unknown = create_fresh_symbol("s", pair.reference, pair.answer, *pair.assumptions)
    reference, answer = (replace_subtree(side, total, unknown) for side in pair[:2])
    with suppress(InputError):
        result = _compare_roots(pair._replace(reference=reference, answer=answer), unknown, compare)
        return result._replace(pair=pair) if result and result.is_confirmed else None
    return None


def _compare_monotone(pair: Pair, compare: Comparator) -> Comparison | None:
    """Confirm an inequality whose sides are monotone, and equal at the root of the reference `unknown < root`."""
    reference, answer = pair.reference, pair.answer
    unknown, root = reference.args
    if unknown.op is not ops.SYMBOL or unknown in walk(root) or {reference.op, answer.op} & {ops.EQ, ops.NE}:
        return None
    is_same_direction = (reference.op in (ops.LT, ops.LE)) == (answer.op in (ops.LT, ops.LE))
    left, right = answer.args if is_same_direction else answer.args[::-1]
    if (reference.op in _STRICT) != (answer.op in _STRICT) or not is_increasing(
        left - right, unknown, pair.assumptions
    ):
        return None
    with suppress(InputError):
        left, right = (replace_subtree(side, unknown, root) for side in (left, right))
        result = compare(Pair(left, right, _substitute_root(pair.assumptions, unknown, root)))
        return result._replace(pair=pair) if result.is_confirmed else None
    return None


def _replace_sample_mean(pair: Pair) -> Pair:
    """Return `pair` with x̄ as a symbol, which can be solved for, if nothing else refers to the data."""
    trees = (pair.reference, pair.answer, *pair.assumptions)
    data = {part for tree in trees for part in walk(tree) if part.op in (ops.MEAN, ops.INDEX)}
    if len(data) != 1 or (mean := data.pop()).op is not ops.MEAN:
        return pair
    name = create_fresh_symbol("m", *trees)
    reference, answer, *assumptions = (replace_subtree(tree, mean, name) for tree in trees)
    return pair._replace(reference=reference, answer=answer, assumptions=tuple(assumptions))


def _take_logarithms(relation: Expr, pair: Pair) -> Expr:
    """Return `e^u > c` as `u > log(c)`, if `relation` has a symbol in an exponent and both its sides are positive."""
    exponents = (part.args[-1] for part in walk(relation) if part.op is ops.POW or part.name == "exp")
    if relation.op not in COMPARISONS or not any(map(get_free_symbols, exponents)):
        return relation
    factors: list[Expr] = []
    logarithms = [_expand_logarithm(side, factors) for side in relation.args]
    is_positive = check_implication((), [node(ops.GT, factor, ZERO) for factor in factors], pair.assumptions)
    return relation.with_args(logarithms) if is_positive else relation


def _expand_logarithm(expr: Expr, factors: list[Expr]) -> Expr:
    """Return the logarithm of `expr` as a sum, and append to `factors` the operands that must be positive for that."""
    if expr.op is ops.CALL and expr.name == "exp" or (expr.op is ops.POW and expr.args[0] == E):
        return expr.args[-1]
    if expr.op is ops.POW:
        return expr.args[1] * _expand_logarithm(expr.args[0], factors)
    if expr.op in (ops.MUL, ops.DIV):
        terms = [_expand_logarithm(operand, factors) for operand in expr.args]
        return add(*terms) if expr.op is ops.MUL else terms[0] - terms[1]
    factors.append(expr)
    return call("log", expr)


def _list_unknowns(pair: Pair) -> Iterator[Expr]:
    """Yield the symbols and sample means of both relations, isolated ones first and integers last."""
    shared = {part for part in walk(pair.reference) if part.op in (ops.SYMBOL, ops.MEAN)} & set(walk(pair.answer))
    integers = {assumption.args[0] for assumption in pair.assumptions if assumption.op is ops.INTEGER}
    isolated = {*pair.reference.args, *pair.answer.args}
    ranked = sorted(shared, key=lambda unknown: (unknown in integers, unknown not in isolated, unknown.name))
    yield from ranked[:_MAX_UNKNOWNS]


def _compare_roots(pair: Pair, unknown: Expr, compare: Comparator) -> Comparison | None:
    """Compare two relations that are linear in `unknown` by their roots. Return `None` if that is inconclusive."""
    reference = _factor_residual(pair.reference, unknown, pair)
    answer = reference and _factor_residual(pair.answer, unknown, pair)
    if not reference or not answer:
        return None
    (reference_root, reference_coefficient), (answer_root, answer_coefficient) = reference, answer
    has_direction = not {pair.reference.op, pair.answer.op} & {ops.EQ, ops.NE}
    sign_claim = node(ops.GT if has_direction else ops.NE, reference_coefficient * answer_coefficient, ZERO)
    if decide_claim(sign_claim, pair.assumptions).verdict != Verdict.PROVED:
        return None
    root_pair = Pair(
        reference_root, answer_root, (), digits=pair.digits, integers_are_exact=True, tolerances=pair.tolerances
    )
    for root in (reference_root, answer_root):  # a solution of either relation must solve the other
        roots = compare(root_pair._replace(assumptions=_substitute_root(pair.assumptions, unknown, root)))
        if not roots.is_confirmed:
            break
    if roots.is_refuted and unknown.op is ops.SYMBOL and pair.reference.op is ops.EQ:
        return roots._replace(part_name=f"the solution for {unknown.name}")
    if not roots.is_confirmed:
        return None
    if (pair.reference.op is ops.NE) != (pair.answer.op is ops.NE):
        return None
    if (pair.reference.op in _STRICT) != (pair.answer.op in _STRICT):
        if node(ops.INTEGER, unknown) in pair.assumptions:
            return None
        return make_undecided(pair, "the bound is right, but it differs in whether it includes the bound")
    return roots


def _substitute_root(assumptions: Sequence[Expr], unknown: Expr, root: Expr) -> tuple[Expr, ...]:
    """Return the assumptions at `unknown = root`, without any declaration of `unknown`."""
    return tuple(
        replace_subtree(assumption, unknown, root)
        for assumption in assumptions
        if assumption.op in COMPARISONS or unknown not in walk(assumption)
    )


def _factor_residual(relation: Expr, unknown: Expr, pair: Pair) -> tuple[Expr, Expr] | None:
    """Return `(root, coefficient)` such that the residual of `relation` is `coefficient * (unknown - root)`.

    The residual is oriented so that an inequality says that it is positive. The solver's result is verified.
    """
    from bayes_sym.algebra.solving import solve_linear

    left, right = relation.args[::-1] if relation.op in (ops.LT, ops.LE) else relation.args
    if left == unknown and unknown not in walk(right):  # keep a decimal as typed
        return right, ONE
    if right == unknown and unknown not in walk(left):
        return left, -ONE
    solution = solve_linear(left - right, unknown)
    if solution is None:
        return None
    identity = node(ops.EQ, left - right, solution[1] * (unknown - solution[0]))
    return solution if decide_claim(identity, pair.assumptions).is_confirmed else None
