"""Sum the log density of one observation over the sample, and name the statistics that result."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from flint import fmpq

from bayes_sym import numeric, tactics
from bayes_sym.algebra import merge_logs, simplify_for_display
from bayes_sym.algebra.collecting import collect_coefficients, depends_on
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, node, symbol
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.model.definition import Model
from bayes_sym.inference.model.sample import Sample
from bayes_sym.inference.symbolic.conditions import Assumptions, normalize_comparison
from bayes_sym.inference.symbolic.log_density import LogDensity, Terms
from bayes_sym.inference.symbolic.sample_context import STATISTIC_DIGITS, convert_to_expr, is_short_rational
from bayes_sym.inference.symbolic.simplification import count_nodes
from bayes_sym.numeric.evaluation.adaptive import create_scope, get_precision_bits
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.values import EXACT_ZERO, PrecisionError, count_accurate_digits, limit_size
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.precision import working_precision, yield_precision_lock

_MAX_EXPANDED_ROW_COUNT = 24  # of distinct observations that are substituted into formulas
_MAX_DIGITS = 1000

Extremes = dict[str, Callable[..., Any]]  # maps a name such as x_max to the built-in `min` or `max`


class SampleStatistics:
    """Assigns a symbol to the sample total of each function of an observation in `observation_density`."""

    def __init__(self, model: Model, observation_density: LogDensity) -> None:
        self.model, self.observation_density = model, observation_density
        self.sample_size = self._choose_symbol("nNM")
        self.size_assumptions = (node(ops.INTEGER, self.sample_size), node(ops.GE, self.sample_size, 1))
        self.index = create_fresh_symbol("i", *model.expressions)
        self.elements = {column.name: Expr(ops.INDEX, (self.index,), column.name) for column in model.columns}
        # A term is inseparable if its function of the parameters also depends on the observation.
        self.inseparable_terms: Terms = {}
        self.separable_terms: dict[Expr, Terms] = {}
        for function, coefficient in observation_density.terms.items():
            if depends_on(function, *model.columns):
                self.inseparable_terms[function] = coefficient
            else:
                self.separable_terms[function] = collect_coefficients(coefficient, model.columns, expand_powers=False)
        constant_terms = collect_coefficients(observation_density.log_constant, model.columns, expand_powers=False)
        summands = sorted(
            {summand for terms in self.separable_terms.values() for summand in terms} - {ONE},
            key=lambda summand: (count_nodes(summand), summand),
        )
        constant_summands = [summand for summand in constant_terms if summand != ONE and summand not in summands]
        self.symbols = self._assign_symbols("sSTu", summands) | self._assign_symbols("cCHz", constant_summands)
        self.sufficient = tuple(self.symbols[summand] for summand in summands)
        self.definitions = {total.name: self.sum_over_sample(summand) for summand, total in self.symbols.items()}
        terms = {function: self._sum_terms(terms) for function, terms in self.separable_terms.items()}
        if self.inseparable_terms:
            terms[self.sum_over_sample(LogDensity(ZERO, self.inseparable_terms).log_kernel)] = ONE
        self.sample_density = LogDensity(self._sum_terms(constant_terms), terms)

    def _assign_symbols(self, letters: str, summands: Sequence[Expr]) -> dict[Expr, Expr]:
        stem = self._choose_symbol(letters).name
        return {
            summand: symbol(stem if len(summands) == 1 else f"{stem}_{index}")
            for index, summand in enumerate(summands, 1)
        }

    def _choose_symbol(self, letters: str) -> Expr:
        """Return the first of `letters` that the model does not use, with or without a numeric subscript."""
        atoms = (part for expr in self.model.expressions for part in walk(expr) if not part.args)
        used_names = {re.sub(r"_\d+$", "", atom.name) for atom in atoms}
        return symbol(next((letter for letter in letters if letter not in used_names), letters[0] + "tat"))

    def _sum_terms(self, terms: Terms) -> Expr:
        totals = {ONE: self.sample_size} | self.symbols
        return simplify_for_display(
            add(*(merge_logs(coefficient) * totals[summand] for summand, coefficient in terms.items()))
        )

    def sum_over_sample(self, summand: Expr) -> Expr:
        return node(ops.SUM, substitute(summand, self.elements), self.index, 1, self.sample_size)

    def quantify_over_sample(self, assumption: Expr) -> Expr:
        """Return `assumption` for every observation, or unchanged if it contains no data column."""
        if not depends_on(assumption, *self.model.columns):
            return assumption
        return node(ops.FORALL, substitute(assumption, self.elements), node(ops.TUPLE, self.index))

    def infer_signs(self) -> Assumptions:
        """Return a sign assumption for each total whose summand has a constant sign on the support."""
        totals = {summand: total for summand, total in self.symbols.items() if total in self.sufficient}
        for function, terms in self.separable_terms.items():
            if len(terms) > 1:
                totals[self.observation_density.terms[function]] = self.sample_density.terms[function]
        model, signs = self.model, []
        has_moving_support = any(depends_on(condition, *model.parameters) for condition in model.support)
        premises = model.all_assumptions if has_moving_support else model.support + model.assumptions
        for summand, total in totals.items():
            for op in (ops.GT, ops.LT, ops.GE, ops.LE):
                if tactics.prove(node(op, summand, 0), premises):
                    signs.append(normalize_comparison(node(op, total, 0)))
                    break
        return tuple(signs)

    def compute_values(self, sample: Sample, extremes: Extremes) -> tuple[dict[str, Any], dict[str, Expr]]:
        """Return the `point` and the `exact_values` of a `SampleContext` for `sample`."""
        point: dict[str, Any] = {f"{name}[]": column for name, column in sample.columns.items()}
        point[self.sample_size.name] = fmpq(sample.size)
        point |= {name: select(sample.columns[self.model.observed[0].name]) for name, select in extremes.items()}
        for summand, total in self.symbols.items():
            if get_free_symbols(summand) <= sample.columns.keys():
                point[total.name] = compute_total(summand, sample)
        exact_values = {name: convert_to_expr(value) for name, value in point.items() if is_short_rational(value)}
        rows = _expand_rows(sample)
        for summand, total in self.symbols.items():
            if rows and total.name not in exact_values:
                exact_values[total.name] = simplify_for_display(
                    add(*(count * substitute(summand, row) for row, count in rows))
                )
        return point, exact_values

    def substitute_sample(self, sample: Sample, exact_values: dict[str, Expr]) -> LogDensity | None:
        """Return the log-likelihood with the data substituted, or `None` if it would have too many terms."""
        rows = _expand_rows(sample) if self.inseparable_terms else []
        if self.inseparable_terms and not rows:
            return None
        terms = {key: substitute(self.sample_density.terms[key], exact_values) for key in self.separable_terms}
        density = LogDensity(self.sample_density.log_constant, {}).multiply(LogDensity(ZERO, terms))
        for row, count in rows:
            for function, coefficient in self.inseparable_terms.items():
                row_term = {simplify_for_display(substitute(function, row)): count * substitute(coefficient, row)}
                density = density.multiply(LogDensity(ZERO, row_term))
        return density


def compute_total(summand: Expr, sample: Sample) -> numeric.Value:
    """Return the sum of `summand` over `sample`. Repeat at a higher precision if digits cancel."""
    evaluate = compile_expr(summand)
    for digits in (STATISTIC_DIGITS, _MAX_DIGITS):
        with working_precision(get_precision_bits(digits)):
            scope, total = create_scope({}), EXACT_ZERO
            try:
                for index, count in sample.distinct_rows:
                    yield_precision_lock()
                    for name, column in sample.columns.items():
                        scope[name] = column[index]
                    total = limit_size(total + count * evaluate(scope))
            except numeric.UndefinedError:
                raise InputError(f"{sample.format_location(index)}: the density is zero or undefined there") from None
            except PrecisionError:
                if digits == _MAX_DIGITS:
                    raise
                continue
            if count_accurate_digits(total) >= STATISTIC_DIGITS:
                break
    return total


def _expand_rows(sample: Sample) -> list[tuple[dict[str, Expr], int]]:
    """Return a substitution and a count for each distinct observation, or an empty list if there are too many."""
    if len(sample.distinct_rows) > _MAX_EXPANDED_ROW_COUNT:
        return []
    return [
        ({name: convert_to_expr(value) for name, value in sample.get_row(index).items()}, count)
        for index, count in sample.distinct_rows
    ]
