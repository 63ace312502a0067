"""Identities that hold at each point: denominators, indicators, logarithms, exponentials, roots and signs."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations
from math import prod

from flint import fmpz

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, call, mul, node, number, symbol
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.prover import prove
from bayes_sym.kernel.theories.probability.atoms import AtomKind, AtomTable
from bayes_sym.kernel.theories.probability.polynomials import (
    ONE,
    ZERO,
    Monomial,
    Polynomial,
    add_all,
    multiply_all,
)

LOG, EXP, SQRT, ABS = (call(name, 1)._replace(args=()) for name in ("log", "exp", "sqrt", "abs"))
_INDICATOR_KINDS = (AtomKind.EVENT, AtomKind.STEP, AtomKind.DELTA)
_MAX_FACTORED_INTEGER = 10**12


class Algebra:
    """`premises` are the assumptions on the symbols, which the scalar rules use to decide signs."""

    def __init__(self, table: AtomTable, premises: tuple[Expr, ...]) -> None:
        self.table, self.premises = table, premises
        self.signs: dict[int, int] = {}  # the atoms whose product with this sign is known to be nonnegative
        self._scalar_results: dict[Expr, bool] = {}

    def prove_scalar(self, claim: Expr, assumptions: Iterable[Expr] = ()) -> bool:
        """Return whether the scalar rules prove `claim` without adding a condition."""
        key = node(ops.TUPLE, claim, *assumptions)
        if key not in self._scalar_results:
            proof = prove(claim, (*self.premises, *key.args[1:]))
            self._scalar_results[key] = bool(proof) and not (proof.conditions or proof.is_partial)  # type: ignore[union-attr]
        return self._scalar_results[key]

    def to_scalar(self, polynomial: Polynomial) -> Expr:
        """Return `polynomial` as an expression, with a new symbol for each atom that the scalar rules do not know."""
        return add(
            *(
                mul(number(coefficient), *(self._convert_atom(atom) ** exponent for atom, exponent in monomial))
                for monomial, coefficient in polynomial.items()
            )
        )

    def _convert_atom(self, atom: int) -> Expr:
        kind, label, args, *_ = self.table[atom]
        if kind is AtomKind.SYMBOL:
            return label
        if kind is AtomKind.GROUP:
            return self.to_scalar(Polynomial(args[0]))
        if kind is AtomKind.FUNCTION:
            return label.with_args(self.to_scalar(Polynomial(argument)) for argument in args)
        return symbol(f"?{atom}")

    def compare_with_zero(self, polynomial: Polynomial, op: ops.Op) -> bool:
        """Return whether `polynomial` is proved to be above 0, for `op` GT, or at least 0, for GE."""
        if (value := polynomial.get_constant()) is not None:
            return value > 0 or (value == 0 and op is ops.GE)
        return self.prove_scalar(node(op, self.to_scalar(polynomial), 0))

    def get_sign(self, atom: int) -> int:
        """Return 1 if `atom` is known to be nonnegative, -1 if nonpositive, and otherwise 0."""
        kind, label, args, *_ = self.table[atom]
        if atom in self.signs:
            return self.signs[atom]
        if kind in (*_INDICATOR_KINDS, AtomKind.MASS) or label in (EXP, SQRT, ABS):
            return 1
        if kind in (AtomKind.SUM, AtomKind.GROUP) and all(self.get_term_sign(*term) > 0 for term in args[0]):
            return 1
        if kind is AtomKind.SUM or self.table.has_slot((atom,)):
            return 0
        return int(self.compare_with_zero(Polynomial.from_atom(atom), ops.GE))

    def get_term_sign(self, monomial: Monomial, coefficient: int | Fraction) -> int:
        return prod(
            (self.get_sign(atom) for atom, exponent in monomial if exponent % 2), start=1 if coefficient > 0 else -1
        )

    def to_single_term(self, polynomial: Polynomial, is_nonnegative: bool) -> Polynomial:
        """Return `polynomial` as one term, with a GROUP atom for a sum. Record the sign that `is_nonnegative` gives."""
        if not polynomial:
            raise RuleNotApplicable("a denominator, or the argument of a logarithm, is 0")
        if len(polynomial) > 1:
            leading = Fraction(self.table.get_leading_coefficient(polynomial))
            polynomial = self.table.create(AtomKind.GROUP, None, polynomial.scale(1 / leading)).scale(leading)
        ((monomial, coefficient),) = polynomial.items()
        if is_nonnegative and len(monomial) == 1 and monomial[0][1] % 2:
            self.signs.setdefault(monomial[0][0], 1 if coefficient > 0 else -1)
        return polynomial

    def clear_denominators(self, polynomial: Polynomial) -> Polynomial:
        """Return `polynomial` times a positive factor, without negative exponents. No denominator may be 0."""
        while True:
            polynomial = self.simplify(polynomial)
            exponents: dict[int, int] = {}
            for atom, exponent in (factor for monomial in polynomial for factor in monomial if factor[1] < 0):
                exponents[atom] = max(exponents.get(atom, 0), -exponent)
            if not exponents:
                return polynomial
            for atom, exponent in exponents.items():
                sign = self.get_sign(atom) if exponent % 2 else 1
                polynomial *= Polynomial.from_atom(atom, exponent + (not sign)).scale(sign or 1)

    def simplify(self, polynomial: Polynomial) -> Polynomial:
        return add_all([self._simplify_term(term).scale(value) for term, value in polynomial.items()])

    def _simplify_term(self, monomial: Monomial) -> Polynomial:
        kept, expanded = [], []
        for atom, exponent in monomial:
            kind, label, args, *_ = self.table[atom]
            if kind is AtomKind.GROUP and exponent > 0:
                expanded.append(Polynomial(args[0]) ** exponent)
            elif kind is AtomKind.FUNCTION and label in (SQRT, ABS) and exponent > 1:
                expanded.append(Polynomial(args[0]) ** (exponent // 2 * (2 if label == ABS else 1)))
                kept += [(atom, 1)] * (exponent % 2)
            elif kind is AtomKind.STEP and exponent > 0 and Polynomial(args[0]).get_constant() is not None:
                expanded.append(self.build_step(Polynomial(args[0]), label))
            elif kind is AtomKind.DELTA and exponent > 0:
                delta = self.build_delta(*map(Polynomial, args))
                kept += [(atom, 1)] if delta == Polynomial.from_atom(atom) else []
                expanded += [] if delta == Polynomial.from_atom(atom) else [delta]
            else:
                kept.append((atom, min(exponent, 1) if kind in _INDICATOR_KINDS else exponent))
        steps = [atom for atom, exponent in kept if self.table[atom].kind is AtomKind.STEP and exponent > 0]
        for first, second in combinations(steps, 2):
            for stronger, weaker in ((first, second), (second, first)):
                if (stronger, 1) in kept and (weaker, 1) in kept and self._implies(stronger, weaker):
                    kept.remove((weaker, 1))
        term = Polynomial({tuple(kept): 1})
        return self.simplify(multiply_all([term, *expanded])) if expanded else term

    def _implies(self, stronger: int, weaker: int) -> bool:
        margin = self.table.get_argument(weaker) - self.table.get_argument(stronger)
        needs_strict_margin = self.table[weaker].label and not self.table[stronger].label
        if self.table.has_slot(margin.get_atoms()):
            return False
        return self.compare_with_zero(margin, ops.GT if needs_strict_margin else ops.GE)

    def build_step(self, difference: Polynomial, is_strict: bool) -> Polynomial:
        """Return the indicator of `difference` > 0 if `is_strict`, else of `difference` >= 0."""
        if (value := difference.get_constant()) is not None:
            return ONE if value > 0 or (value == 0 and not is_strict) else ZERO
        leading = Fraction(self.table.get_leading_coefficient(difference))
        step = self.table.create(AtomKind.STEP, is_strict == (leading > 0), difference.scale(1 / leading))
        return step if leading > 0 else ONE - step

    def build_delta(self, first: Polynomial, second: Polynomial) -> Polynomial:
        """Return the indicator that two indices are equal."""
        difference = first - second
        if (value := difference.get_constant()) is not None:
            return ZERO if value else ONE
        if not self.table.has_slot(difference.get_atoms()):
            sides = self.to_scalar(first), self.to_scalar(second)
            if self.prove_scalar(node(ops.NE, *sides)):
                return ZERO
        return self.table.create(AtomKind.DELTA, None, *sorted((first, second), key=Polynomial.freeze))

    def build_log(self, term: Polynomial) -> Polynomial:
        """Return the logarithm of the positive single `term`, split over its factors of known sign."""
        ((monomial, coefficient),) = term.items()
        logarithms, unsigned = [], []
        for atom, exponent in monomial:
            if self.table[atom].label == EXP:
                logarithms.append(self.table.get_argument(atom).scale(exponent))
            elif sign := self.get_sign(atom):
                coefficient *= sign if exponent % 2 else 1
                factor = Polynomial.from_atom(atom).scale(sign)
                logarithms.append(self.table.create(AtomKind.FUNCTION, LOG, factor).scale(exponent))
            else:
                unsigned.append((atom, exponent))
        sign = 1 if coefficient > 0 else -1
        if unsigned:
            logarithms.append(self.table.create(AtomKind.FUNCTION, LOG, Polynomial({tuple(unsigned): sign})))
        elif sign < 0:
            raise RuleNotApplicable("the argument of a logarithm is not positive")
        magnitude = abs(Fraction(coefficient))
        return (
            add_all(logarithms)
            + self._build_integer_log(magnitude.numerator)
            - self._build_integer_log(magnitude.denominator)
        )

    def _build_integer_log(self, value: int) -> Polynomial:
        factors = fmpz(value).factor() if value < _MAX_FACTORED_INTEGER else [(value, 1)]
        return add_all(
            self.table.create(AtomKind.FUNCTION, LOG, Polynomial.from_constant(int(prime))).scale(int(count))
            for prime, count in factors
        )

    def build_exp(self, exponent: Polynomial) -> Polynomial:
        """Return exp(`exponent`) as a product of one factor for each term."""
        factors = []
        for monomial, coefficient in exponent.items():
            is_log = len(monomial) == 1 and monomial[0][1] == 1 and self.table[monomial[0][0]].label == LOG
            if is_log and coefficient.denominator == 1:
                base = self.to_single_term(self.table.get_argument(monomial[0][0]), False)
            else:
                unit = Polynomial({monomial: Fraction(1, coefficient.denominator)})
                base = self.table.create(AtomKind.FUNCTION, EXP, unit)
            factors.append(base**coefficient.numerator)
        return multiply_all(factors)
