"""Split the log density of a factor into functions of some variables times sums over the factor's rows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from bayes_sym import tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import collect_coefficients, depends_on
from bayes_sym.algebra.terms import join_product, split_product
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, call, node
from bayes_sym.core.substitution import create_fresh_symbol, replace_subtree, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.network.definition import Factor
from bayes_sym.inference.symbolic.conditions import NEGATED_OPS, Assumptions, restrict_to_interior
from bayes_sym.inference.symbolic.decomposition import verify_decomposition
from bayes_sym.inference.symbolic.log_density import LogDensity
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.printing import to_text
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step


class Term(NamedTuple):
    """The term `coefficient * function * summand`. Only `summand` varies by row, and `coefficient` has no variable."""

    function: Expr
    coefficient: Expr
    summand: Expr


def split_factor(
    recorder: StepRecorder, factor: Factor, variables: Sequence[Expr], columns: Sequence[Expr], conditions: Assumptions
) -> list[Term]:
    """Return the terms of the log density of one row of `factor`, and record that step. `columns` vary by row."""
    names = ", ".join(f"${to_text(variable)}$" for variable in factor.statement.variables)
    reason = f"Take the logarithm of the {'likelihood' if factor.is_likelihood else 'prior'} of {names}."
    symbols = factor.names
    conditions = tuple(each for each in dict.fromkeys(conditions) if set() < get_free_symbols(each) <= symbols)
    terms = []
    for weight, branch in _split_cases(recorder, factor.density, columns):
        density = verify_decomposition(recorder, branch, variables, conditions, reason)
        terms += [term._replace(summand=weight * term.summand) for term in _separate_columns(density, columns)]
    return terms


def _split_cases(recorder: StepRecorder, density: Expr, columns: Sequence[Expr]) -> list[tuple[Expr, Expr]]:
    """Return the indicator and the density of each side of a change point; for any other `density`, 1 and itself."""
    indicators = dict.fromkeys(part for part in walk(density) if part.op is ops.CALL and part.name == "indicator")
    condition = next(iter(indicators)).args[0] if indicators else density
    if condition.op not in (ops.LT, ops.LE, ops.GT, ops.GE) or not depends_on(condition, *columns):
        return [(ONE, density)]
    sides = call("indicator", condition), call("indicator", node(NEGATED_OPS[condition.op], *condition.args))
    branches = [
        simplify_for_display(replace_subtree(replace_subtree(density, own, ONE), other, ZERO))
        for own, other in (sides, sides[::-1])
    ]
    if ZERO in branches or not indicators.keys() <= set(sides):
        return [(ONE, density)]
    claim = node(ops.EQ, density, sides[0] * branches[0] + sides[1] * branches[1])
    record_claim(recorder, claim, "Each row is on one side of the change point.", ())
    return list(zip(sides, branches, strict=True))


def _separate_columns(density: LogDensity, columns: Sequence[Expr]) -> list[Term]:
    terms, inseparable = [], dict[Expr, list[Expr]]()
    for function, coefficient in {**density.terms, ONE: density.log_constant}.items():
        powers = split_product(function)[1]
        varying = {base: exponent for base, exponent in powers.items() if depends_on(base**exponent, *columns)}
        if varying:
            outer = join_product(Fraction(1), {base: powers[base] for base in powers if base not in varying})
            inseparable.setdefault(outer, []).append(coefficient * join_product(Fraction(1), varying))
        else:
            summands = collect_coefficients(coefficient, columns, expand_powers=False)
            terms += [Term(function, constant, summand) for summand, constant in summands.items()]
    return terms + [Term(function, ONE, add(*summands)) for function, summands in inseparable.items()]


def record_summation(
    recorder: StepRecorder, terms: Sequence[Term], size: Expr, columns: Sequence[Expr], conditions: Assumptions
) -> None:
    """Record that the sum of `terms` over `size` rows is the sum of their functions times the summands' totals."""
    row_density = add(*(simplify_for_display(term.coefficient * term.function * term.summand) for term in terms))
    index = create_fresh_symbol("i", row_density)
    elements = {column.name: Expr(ops.INDEX, (index,), column.name) for column in columns}

    def sum_rows(summand: Expr) -> Expr:
        return size if summand == ONE else node(ops.SUM, substitute(summand, elements), index, 1, size)

    totals = (simplify_for_display(term.coefficient * term.function * sum_rows(term.summand)) for term in terms)
    claim = node(ops.EQ, sum_rows(row_density), add(*totals))
    premises = [node(ops.INTEGER, size), node(ops.GE, size, 1)]
    for condition in restrict_to_interior(dict.fromkeys(conditions)):
        if set() < get_free_symbols(condition) <= get_free_symbols(row_density):
            quantified = node(ops.FORALL, substitute(condition, elements), node(ops.TUPLE, index))
            premises.append(quantified if depends_on(condition, *columns) else condition)
    if row_density != ZERO:
        record_claim(recorder, claim, "The rows are independent, so their logarithms add.", tuple(premises))


def record_claim(recorder: StepRecorder, claim: Expr, reason: str, conditions: Assumptions) -> None:
    """Record `claim`, which the caller has confirmed otherwise: as proved if the kernel succeeds, else as checked."""
    with limit_search_time(0.05):
        if recorder.prove_claim(claim, reason, conditions):
            return
    recorder.steps.append(Step(claim, reason, Verdict.CHECKED, conditions))


def infer_sign(total: Expr, summand: Expr, conditions: Iterable[Expr]) -> Assumptions:
    """Return the sign of `total`, a sum of values of `summand`, if `conditions` determine it."""
    premises = tuple(each for each in conditions if not get_free_symbols(each).isdisjoint(get_free_symbols(summand)))
    if not premises and any(
        base.op is ops.SYMBOL and power == ONE for base, power in split_product(summand)[1].items()
    ):
        return ()  # a factor of either sign
    signs = (op for op in (ops.GT, ops.GE, ops.LT, ops.LE) if tactics.prove(node(op, summand, 0), premises))
    return tuple(node(op, total, 0) for op in [next(signs, None)] if op)
