"""The sign search: write a generator as a bound plus a slack, until all coefficients have the same sign."""

from __future__ import annotations

from itertools import product

from flint import fmpq_poly

from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import OPERATOR_KINDS
from bayes_sym.kernel.normal_form.collection import canonicalize, collect_terms
from bayes_sym.kernel.normal_form.exponentials import normalize_exp, normalize_log_abs
from bayes_sym.kernel.normal_form.forms import Form, shift_polynomial
from bayes_sym.kernel.normal_form.polynomials import Poly, PolynomialKey, factor_polynomial, get_constant_term
from bayes_sym.kernel.order.atom_signs import is_search_exhausted
from bayes_sym.kernel.order.bounds import get_bounds
from bayes_sym.kernel.order.direct import infer_direct_sign
from bayes_sym.kernel.order.enclosures import infer_constant_sign
from bayes_sym.kernel.order.signs import (
    ANY,
    DECIDED_SIGNS,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    add_signs,
    exponentiate_sign,
    get_number_sign,
    multiply_signs,
)
from bayes_sym.kernel.order.termwise import infer_termwise_sign
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import checkpoint

MAX_SHIFTED_DEGREE = 30

# Sentinels in `eliminated`: the search has already taken logarithms, or exponentiated.
_TOOK_LOGS, _EXPONENTIATED = -1, -2


class SignSearch:
    """The state of one sign query. `eliminated` holds the generators that have been replaced by their bounds."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.is_outermost = scope, scope.state.search_steps is None
        self.results: dict[tuple[PolynomialKey, bool, frozenset[int]], int] = {}

    def __enter__(self) -> SignSearch:
        self.scope.state.search_steps = self.scope.state.search_steps or 0
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_outermost:
            self.scope.state.search_steps = None

    def infer_sign(self, form: Form, eliminated: frozenset[int], target_sign: int = 0) -> int:
        """Return the sign of `form`, stopping once it is a subset of `target_sign`."""
        denominator_sign = self._infer_denominator_sign(form, eliminated)
        numerator_target = multiply_signs(target_sign, denominator_sign) if denominator_sign != NONZERO else 0
        return multiply_signs(self._infer_polynomial_sign(form.num, eliminated, numerator_target), denominator_sign)

    def _infer_denominator_sign(self, form: Form, eliminated: frozenset[int]) -> int:
        """Reduce `form` to lowest terms, and return the sign of its denominator."""
        if form.cancel_factors().den is None:
            return POSITIVE
        return self._infer_polynomial_sign(form.den, eliminated, 0) & NONZERO

    def _infer_polynomial_sign(self, poly: Poly, eliminated: frozenset[int], target_sign: int) -> int:
        sign = direct_sign = infer_direct_sign(self.scope, poly)
        for direction in (NEGATIVE, POSITIVE) if target_sign & NONZERO == NEGATIVE else (POSITIVE, NEGATIVE):
            if sign not in DECIDED_SIGNS and sign & ~target_sign and sign & direction:
                strictly = not (target_sign & ZERO and target_sign & direction)
                oriented, oriented_sign = (
                    poly if direction == POSITIVE else -poly,
                    multiply_signs(direct_sign, direction),
                )
                sign &= multiply_signs(
                    self._search_nonnegative(oriented, oriented_sign, eliminated, strictly), direction
                )
                if not sign & multiply_signs(direction, NEGATIVE):
                    break
        return sign

    def _prove_form_nonnegative(self, form: Form, eliminated: frozenset[int], strictly: bool) -> int:
        form = canonicalize(self.scope, form)
        denominator_sign = self._infer_denominator_sign(form, eliminated)
        if denominator_sign == NONZERO:
            return ANY
        return self._prove_nonnegative(form.num if denominator_sign == POSITIVE else -form.num, eliminated, strictly)

    def _prove_nonnegative(self, poly: Poly, eliminated: frozenset[int], strictly: bool) -> int:
        """Return the sign of `poly`, searching only for a proof that it is nonnegative (positive if `strictly`)."""
        return self._search_nonnegative(poly, infer_direct_sign(self.scope, poly), eliminated, strictly)

    def _search_nonnegative(self, poly: Poly, sign: int, eliminated: frozenset[int], strictly: bool) -> int:
        """Narrow `sign`, the direct sign of `poly`, by each rule in turn."""
        goal = POSITIVE if strictly else NONNEGATIVE
        if sign in DECIDED_SIGNS or not sign & ~goal or not sign & POSITIVE or is_search_exhausted(self.scope):
            return sign
        key = (PolynomialKey(poly), strictly, eliminated)
        if key not in self.results:
            self.results[key] = sign
            self.scope.state.search_steps = (self.scope.state.search_steps or 0) + 1
            checkpoint(10)
            form = Form(poly)
            for rule in (
                self._try_enclosure,
                self._try_factorization,
                self._try_root_isolation,
                self._try_atom_comparison,
                self.try_bounds,
            ):
                sign &= rule(form, eliminated, strictly)
                if sign in DECIDED_SIGNS or not sign & ~goal or not sign & POSITIVE:
                    break
            self.results[key] = sign
        return self.results[key]

    def _try_enclosure(self, form: Form, eliminated: frozenset[int], strictly: bool) -> int:
        return ANY if self.scope.table.get_dependencies(form) else infer_constant_sign(self.scope, form)

    def _try_factorization(self, form: Form, eliminated: frozenset[int], strictly: bool) -> int:
        constant, factors = factor_polynomial(form.num)
        if len(factors) == 1 and factors[0][1] == 1:
            return ANY
        sign = get_number_sign(constant)
        for factor, count in factors:
            if count % 2 == 0 and not strictly:
                sign = multiply_signs(sign, NONNEGATIVE)
            else:
                sign = multiply_signs(
                    sign, exponentiate_sign(self._infer_polynomial_sign(factor, eliminated, 0), count)
                )
        return sign

    def try_bounds(self, form: Form, eliminated: frozenset[int], strictly: bool) -> int:
        """Substitute bound plus slack for each generator in turn, and test the signs of the coefficients."""
        sign = ANY
        if form.num.total_degree() == 1 and self._has_only_linear_bounds(form):
            return sign
        for generator in reversed(form.generators):
            parts = form.get_coefficients(generator)
            if generator in eliminated or len(parts) > MAX_SHIFTED_DEGREE:
                continue
            bounds = [
                bound for bound in get_bounds(self.scope, generator) if eliminated.isdisjoint(bound.value.generators)
            ]
            options = [(shift_polynomial(parts, bound.value, bound.direction), [bound.slack]) for bound in bounds]
            if len(parts) > 2 or not parts[1].num.is_constant():
                pairs = product(
                    [bound for bound in bounds if bound.direction > 0],
                    [bound for bound in bounds if bound.direction < 0],
                )
                options += [
                    (_to_bernstein_basis(parts, low.value, high.value), [low.slack, high.slack]) for low, high in pairs
                ]
            for transformed, slacks in options:
                sign &= self._prove_coefficients_nonnegative(transformed, slacks, eliminated | {generator}, strictly)
                if sign == POSITIVE or (not strictly and not sign & NEGATIVE):
                    return sign
            if len(parts) == 3 and self._prove_nonnegative(parts[2].num, eliminated, True) == POSITIVE:
                negated_discriminant = parts[0] * parts[2] * 4 - parts[1] ** 2
                sign &= add_signs(
                    NONNEGATIVE, self._prove_nonnegative(negated_discriminant.num, eliminated | {generator}, strictly)
                )
                if sign == POSITIVE or (not strictly and not sign & NEGATIVE):
                    return sign
        return sign

    def _has_only_linear_bounds(self, form: Form) -> bool:
        """Return whether all bounds on `form` are linear, in which case Fourier-Motzkin has already used them."""
        generators = list(form.generators)
        for generator in generators:  # the list grows
            for bound in get_bounds(self.scope, generator):
                if not bound.is_linear:
                    return False
                generators += [other for other in bound.value.generators if other not in generators]
        return not self.scope.table.filter_by_kind(generators, *OPERATOR_KINDS, "E", "exp", "log")

    def _prove_coefficients_nonnegative(
        self, parts: list[Form], slacks: list[int], eliminated: frozenset[int], strictly: bool
    ) -> int:
        """Return the sign of Σ cⱼ·sʲ, or for two `slacks` of Σ cⱼ·sʲ·t^(d-j), where `parts` are the cⱼ."""
        signs = []
        for part in reversed(parts):
            signs.append(self._prove_form_nonnegative(part, eliminated, False))
            if signs[-1] & NEGATIVE:
                return ANY
        if not strictly:
            return NONNEGATIVE

        def is_positive(index: int) -> bool:
            return (
                signs[-1 - index] == POSITIVE
                or self._prove_form_nonnegative(parts[index], eliminated, True) == POSITIVE
            )

        # Where a slack may be 0, only the coefficient without it is left.
        needed = [index for index, slack in zip((0, len(parts) - 1), slacks, strict=False) if slack & ZERO]
        is_strict = all(map(is_positive, needed)) if needed else any(map(is_positive, range(len(parts))))
        return POSITIVE if is_strict else NONNEGATIVE

    def _try_root_isolation(self, form: Form, eliminated: frozenset[int], strictly: bool) -> int:
        """Return the sign of a univariate `form` that has no real root between the bounds of its generator."""
        if len(form.generators) > 1 or not 1 < form.num.total_degree() <= 200:
            return ANY
        bounds = [(bound.direction, bound.value.as_constant()) for bound in get_bounds(self.scope, form.generators[0])]
        low = max((value for direction, value in bounds if direction > 0 and value is not None), default=None)
        high = min((value for direction, value in bounds if direction < 0 and value is not None), default=None)
        poly = fmpq_poly([part.as_constant() for part in form.get_coefficients(form.generators[0])])
        with working_precision(128):
            for root, _ in poly.complex_roots():
                is_outside = (low is not None and root.real < low) or (high is not None and root.real > high)
                if root.imag.contains(0) and not is_outside:
                    return ANY
        return get_number_sign(poly(low if low is not None else high if high is not None else 0))

    def _try_atom_comparison(self, form: Form, eliminated: frozenset[int], strictly: bool) -> int:
        """Compare sums term by term, logarithms by their arguments, and two powers by their logarithms."""
        scope, table = self.scope, self.scope.table
        if table.filter_by_kind(form.generators, *OPERATOR_KINDS, "E"):
            sign = infer_termwise_sign(scope, form)
            if sign != ANY:
                return sign
        if table.filter_by_kind(form.generators, "exp") and _TOOK_LOGS not in eliminated:
            terms = collect_terms(scope, form)
            if len(terms) == 2 and not any(
                table.filter_by_kind(exponent.generators, "marker") for _, exponent in terms
            ):
                leading = [self.infer_sign(coefficient, eliminated) for coefficient, _ in terms]
                if set(leading) == {POSITIVE, NEGATIVE}:
                    first, second = (
                        normalize_log_abs(scope, coefficient_form) + exponent for coefficient_form, exponent in terms
                    )
                    return multiply_signs(self.infer_sign(first - second, eliminated | {_TOOK_LOGS}), leading[0])
        logs = table.filter_by_kind(form.generators, "log")
        if logs and form.num.total_degree() == 1 and _EXPONENTIATED not in eliminated:
            _, ((primitive_part, _),) = factor_polynomial(form.num)
            if (
                len(logs) == len(form.generators)
                and max(abs(c) for c in primitive_part.coeffs()) + abs(get_constant_term(primitive_part)) < 50
            ):
                ratio = normalize_exp(scope, Form(primitive_part)) - 1
                return multiply_signs(
                    self.infer_sign(ratio, eliminated | {_TOOK_LOGS, _EXPONENTIATED}),
                    get_number_sign(form.num.leading_coefficient()),
                )
        return ANY


def _to_bernstein_basis(parts: list[Form], low: Form, high: Form) -> list[Form]:
    """Return the cⱼ of p(v)·(high - low)^d = Σ cⱼ·(v - low)ʲ·(high - v)^(d-j), where p has coefficients `parts`."""
    return shift_polynomial(shift_polynomial(parts, low, high - low)[::-1], low**0)[::-1]
