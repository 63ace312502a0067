"""Asymptotic expansion in a variable w → ∞, with remainders that tend to 0."""

from __future__ import annotations

from math import factorial
from typing import NamedTuple

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import call, symbol
from bayes_sym.kernel.context.case_splits import require_strict_sign
from bayes_sym.kernel.context.ranges import get_infinity_sign
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import Atom, get_innermost_level
from bayes_sym.kernel.normal_form.collection import are_equal, canonicalize, intern_atom, is_zero
from bayes_sym.kernel.normal_form.conversion import format_expr, to_expr
from bayes_sym.kernel.normal_form.exponentials import normalize_exp, normalize_log_abs
from bayes_sym.kernel.normal_form.forms import Form, group_by_monomial
from bayes_sym.kernel.normal_form.linear_terms import split_linear_terms
from bayes_sym.kernel.normal_form.polynomials import Poly, get_generators
from bayes_sym.kernel.normal_form.recurrences import evaluate_formula
from bayes_sym.kernel.order.signs import NEGATIVE, POSITIVE
from bayes_sym.kernel.theories.differentiation.rules import differentiate

MAX_LEADING_TERMS = 8
_ANALYTIC_KINDS = ("gamma", "polygamma", "sin", "cos", "erf", "atan", "asin", "erfinv")

Limit = Form | int  # 1 and -1 are ∞ and -∞


class InsufficientOrder(RuleNotApplicable):
    """The expansion order is too low: the remainder dominates the leading term."""


class AsymptoticTerm(NamedTuple):
    """The term coefficient · e^size · (log w)^log_power, times a factor that tends to 0 if `is_remainder`."""

    coefficient: Form
    size: Form
    log_power: int
    is_remainder: bool


class Expansion:
    """Expands forms to a given `order` in terms of w, log w, exponentials of unbounded terms, and remainders."""

    def __init__(self, inner: Scope, order: int) -> None:
        self.scope, self.table, self.order = inner.with_mode(Mode.STRICT, {}), inner.table, order
        self.w = inner.variable
        self.log_w = normalize_log_abs(inner, self.w)
        self.expanded_atoms: dict[int, Form] = {}

    def add_remainder(self) -> Form:
        """Return a new atom that tends to 0."""
        return self.table.atoms[self.table.add_atom("remainder", "", (), self.scope.bit)].form

    def expand_form(self, form: Form) -> Form:
        form = canonicalize(self.scope, form).cancel_factors()
        numerator = self._expand_polynomial(form.num)
        return numerator if form.den is None else numerator / self._expand_polynomial(form.den)

    def _expand_polynomial(self, poly: Poly) -> Form:
        total = self.table.zero
        for degrees, coefficient in group_by_monomial(
            poly, self.table.filter_dependent(get_generators(poly), self.scope.bit)
        ):
            term = Form(coefficient)
            for generator, degree in degrees.items():
                if generator not in self.expanded_atoms:
                    self.expanded_atoms[generator] = self._expand_atom(self.table.atoms[generator])
                term = term * self.expanded_atoms[generator] ** degree
            total = total + term
        return total

    def _expand_atom(self, atom: Atom) -> Form:
        if atom.form.is_identical(self.w) or atom.form.is_identical(self.log_w):
            return atom.form
        if get_innermost_level(atom.dependencies) > self.scope.level:
            raise RuleNotApplicable("a limit cannot be taken inside this operator")
        if atom.kind == "exp":
            return self._expand_exp(self.expand_form(atom.args[0]))
        if atom.kind == "log":
            return self._expand_log(self.expand_form(atom.args[0]))
        if atom.kind == "floor":
            return self.expand_form(atom.args[0]) + self._add_bounded_term()
        if atom.kind == "parity":
            return self._add_bounded_term()
        if atom.kind in _ANALYTIC_KINDS:
            return self._expand_function(atom, self.expand_form(atom.args[0]))
        for assumed_limit, value in list(self.scope.state.rewrites.items()) if atom.kind == "apply" else ():
            if (
                assumed_limit.op is ops.LIMIT
                and get_infinity_sign(assumed_limit.args[2]) == 1
                and self.scope.generator in self.scope.integers
            ):
                trusted = self.scope.with_mode(Mode.TRUSTED)
                if (
                    trusted.with_binding(assumed_limit.args[1].name, self.w)
                    .normalize(assumed_limit.args[0])
                    .is_identical(atom.form)
                ):
                    return trusted.normalize(value) + self.add_remainder()
        raise RuleNotApplicable(
            f"the kernel cannot expand {format_expr(to_expr(self.scope, atom.form)) if atom.args else 'this'}"
        )

    def _add_bounded_term(self) -> Form:
        return self.log_w * self.add_remainder()

    def _build_taylor_polynomial(self, coefficients: list[Form], increment: Form) -> Form:
        """Return the Taylor polynomial with `coefficients` at `increment`, with a Peano remainder."""
        if increment.num.is_zero():
            return coefficients[0]
        self.scope.use_lemma("taylor")
        total = coefficients[-1] + self.add_remainder()
        for coefficient in coefficients[-2::-1]:
            total = total * increment + coefficient
        return total

    def _expand_exp(self, exponent: Form) -> Form:
        leading_sum = self.table.zero
        for _ in range(MAX_LEADING_TERMS):
            if self._tends_to_zero(exponent):
                series = [self.table.make_constant(fmpq(1, factorial(k))) for k in range(self.order + 1)]
                return normalize_exp(self.scope, leading_sum) * self._build_taylor_polynomial(series, exponent)
            leading = self._to_form(self.get_leading_term(exponent, nonzero=False))
            leading_sum, exponent = leading_sum + leading, exponent - leading
        raise RuleNotApplicable("an exponent has too many growing terms")

    def _expand_log(self, form: Form) -> Form:
        leading = self.get_leading_term(form)
        if leading.log_power:
            raise RuleNotApplicable("the kernel cannot expand the logarithm of a logarithm")
        series = [self.table.zero, *(self.table.make_constant(fmpq((-1) ** k, k + 1)) for k in range(self.order))]
        increment = form / self._to_form(leading) - 1
        return (
            normalize_log_abs(self.scope, leading.coefficient)
            + leading.size
            + self._build_taylor_polynomial(series, increment)
        )

    def _expand_function(self, atom: Atom, argument: Form) -> Form:
        scope, x = self.scope, symbol("x")
        center = self.compute_limit(argument)
        if isinstance(center, Form):
            formula = call(atom.kind, int(str(atom.label)), x) if atom.kind == "polygamma" else call(atom.kind, x)
            series = []
            for degree in range(self.order + 1):
                series.append(evaluate_formula(scope, formula, center) / factorial(degree))
                formula = differentiate(formula, x)
            return self._build_taylor_polynomial(series, argument - center)
        if atom.kind in ("sin", "cos"):
            return self._add_bounded_term()
        if atom.kind == "erf":
            return self._expand_exp(-(argument**2)) * self.add_remainder() + center
        if atom.kind == "atan":
            return intern_atom(scope, "pi") * fmpq(center, 2) - (1 + self.add_remainder()) / argument
        if center < 0 or atom.label not in ("", "0"):
            raise RuleNotApplicable(f"the kernel cannot expand {atom.kind} at an infinite argument")
        scope.use_lemma("stirling")
        if atom.kind == "polygamma":
            return self._expand_log(argument) - (self.add_remainder() + fmpq(1, 2)) / argument
        remainder = (
            normalize_log_abs(scope, 2 * intern_atom(scope, "pi")) / 2 + (self.add_remainder() + fmpq(1, 12)) / argument
        )
        return self._expand_exp((argument - fmpq(1, 2)) * self._expand_log(argument) - argument + remainder)

    def _collect_terms(self, poly: Poly) -> list[AsymptoticTerm]:
        terms: list[AsymptoticTerm] = []
        for part in split_linear_terms(self.scope, Form(poly), self.scope.bit):
            degrees = dict(part.monomial)
            size = part.exponent + self.log_w * degrees.pop(self.scope.generator, 0)
            log_power = degrees.pop(self.log_w.generators[0], 0)
            if len(self.table.filter_by_kind(degrees, "remainder")) < len(degrees) or not self.table.one.is_identical(
                part.den
            ):
                if degrees or len(part.den.num) > 1 or part.den.generators != [self.scope.generator]:
                    raise RuleNotApplicable("the kernel cannot compare these rates of growth")
                size = size - self.log_w * int(part.den.num.total_degree())
            term = AsymptoticTerm(part.constant, size, log_power, bool(degrees))
            for index, other in enumerate(terms):
                if other[2:] == term[2:] and are_equal(self.scope, other.size, size):
                    terms[index] = (
                        other if term.is_remainder else other._replace(coefficient=other.coefficient + part.constant)
                    )
                    break
            else:
                terms.append(term)
        return [term for term in terms if term.is_remainder or not is_zero(self.scope, term.coefficient)]

    def _compare_growth(self, first: AsymptoticTerm, second: AsymptoticTerm) -> int:
        """Return 1 if `first` grows faster than `second`, -1 if slower, and 0 if at the same rate."""
        difference = first.size - second.size
        if is_zero(self.scope, difference):
            return (first.log_power > second.log_power) - (first.log_power < second.log_power)
        return require_strict_sign(self.scope, self.get_leading_term(difference).coefficient)

    def _find_dominant_term(self, terms: list[AsymptoticTerm], nonzero: bool = True) -> AsymptoticTerm:
        if not terms:
            raise InsufficientOrder("the expansion has no nonzero term")
        dominant = terms[0]
        for term in terms[1:]:
            order = self._compare_growth(term, dominant)
            if order > 0 or (order == 0 and dominant.is_remainder):
                dominant = term
        if dominant.is_remainder:
            raise InsufficientOrder("the remainder dominates the expansion")
        if nonzero and not self.scope.has_sign(dominant.coefficient, NEGATIVE | POSITIVE):
            require_strict_sign(self.scope, dominant.coefficient)
        return dominant

    def _get_denominator_term(self, form: Form) -> AsymptoticTerm:
        return (
            AsymptoticTerm(self.table.one, self.table.zero, 0, False)
            if form.den is None
            else self._find_dominant_term(self._collect_terms(form.den))
        )

    def get_leading_term(self, form: Form, nonzero: bool = True) -> AsymptoticTerm:
        numerator, denominator = (
            self._find_dominant_term(self._collect_terms(form.num), nonzero),
            self._get_denominator_term(form),
        )
        return AsymptoticTerm(
            numerator.coefficient / denominator.coefficient,
            numerator.size - denominator.size,
            numerator.log_power - denominator.log_power,
            False,
        )

    def _to_form(self, term: AsymptoticTerm) -> Form:
        return term.coefficient * normalize_exp(self.scope, term.size) * self.log_w**term.log_power

    def _get_nonvanishing_terms(self, form: Form) -> tuple[list[AsymptoticTerm], AsymptoticTerm]:
        """Return the numerator terms of `form` with a nonzero limit, and the leading denominator term."""
        denominator = self._get_denominator_term(form)
        return [
            term
            for term in self._collect_terms(form.num)
            if self._compare_growth(term, denominator) >= term.is_remainder
        ], denominator

    def _tends_to_zero(self, form: Form) -> bool:
        return not self._get_nonvanishing_terms(form)[0]

    def compute_limit(self, form: Form) -> Limit:
        terms, denominator = self._get_nonvanishing_terms(form)
        if not terms:
            return self.table.zero
        numerator = self._find_dominant_term(terms, nonzero=False)
        ratio = numerator.coefficient / denominator.coefficient
        return require_strict_sign(self.scope, ratio) if self._compare_growth(numerator, denominator) else ratio
