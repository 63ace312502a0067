"""The normal form of an expression about probabilities: a Laurent polynomial in joint densities and sums of them."""

from __future__ import annotations

from fractions import Fraction

from bayes_sym.core import ops
from bayes_sym.core.expr import E, Expr, add, call, get_rational_value, node
from bayes_sym.core.probability.operators import build_probability, is_moment, is_support_sum, split_operator
from bayes_sym.core.probability.statement import Statement
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.theories.probability import definitions
from bayes_sym.kernel.theories.probability.algebra import Algebra
from bayes_sym.kernel.theories.probability.atoms import AtomKind, AtomTable
from bayes_sym.kernel.theories.probability.measure import Bindings, Measure
from bayes_sym.kernel.theories.probability.polynomials import ONE, Polynomial, add_all, multiply_all
from bayes_sym.kernel.theories.probability.summation import IndexRange

_HALF = Fraction(1, 2)


class Normalizer:
    """Collects in `conditions` what its results rest on: that no denominator is 0, and that indices are in range."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.space, self.table = statement, statement.space, AtomTable()
        self.algebra = Algebra(self.table, tuple(statement.premises))
        self.measure = Measure(statement, self.algebra, self.normalize, self._require_in_range)
        self.extractor = definitions.SumExtractor(self.space)
        self.conditions: list[Expr] = []
        self.solutions: dict[int, Polynomial] = {}  # the atoms that the assumed equations determine
        self.generic_solutions: dict[int, int] = {}  # those that hold for every value of an index, with its atom
        self._closed_forms: dict[Expr, Polynomial] = {}

    def normalize(self, expr: Expr, bindings: Bindings | None = None) -> Polynomial:
        if bindings:
            return self.apply_solutions(self._normalize_node(expr, bindings))
        if expr not in self._closed_forms:
            self._closed_forms[expr] = self._normalize_node(expr, {})
        return self.apply_solutions(self._closed_forms[expr])

    def apply_solutions(self, polynomial: Polynomial) -> Polynomial:
        while any(map(self._has_solution, polynomial.get_atoms())):
            polynomial = add_all(
                multiply_all([self._raise_solution(*factor) for factor in monomial]).scale(coefficient)
                for monomial, coefficient in polynomial.items()
            )
        return polynomial

    def _has_solution(self, atom: int) -> bool:
        if atom not in self.solutions and self.generic_solutions:
            self._instantiate_solution(atom)
        if atom not in self.solutions and self.statement.premises and self.table[atom].kind is AtomKind.MASS:
            value = self.measure.factorizer.complete_last_value(atom)
            self.solutions.update({} if value is None else {atom: value})
        return atom in self.solutions

    def _instantiate_solution(self, atom: int) -> None:
        """Add a solution for `atom`, if it is an atom of `generic_solutions` at the index of a sum."""
        table = self.table
        slots = [leaf for leaf in table[atom].leaves if table[leaf].kind is AtomKind.SLOT]
        if len(slots) != 1 or not isinstance(table[slots[0]].label[0], IndexRange):
            return
        for generic, index in self.generic_solutions.items():
            if table.rename(((generic, 1),), {index: slots[0]}) == ((atom, 1),):
                terms = self.solutions[generic].items()
                self.solutions[atom] = Polynomial.from_terms(
                    (table.rename(term, {index: slots[0]}), value) for term, value in terms
                )

    def _raise_solution(self, atom: int, exponent: int) -> Polynomial:
        value = self.solutions.get(atom, Polynomial.from_atom(atom))
        if exponent < 0 and atom in self.solutions:
            value = self.algebra.to_single_term(value, self.algebra.get_sign(atom) > 0)
        return value**exponent

    def _normalize_node(self, expr: Expr, bindings: Bindings) -> Polynomial:
        match expr.op:
            case ops.NUMBER:
                return Polynomial.from_constant(expr.p if expr.q == 1 else Fraction(expr.p, expr.q))
            case ops.CONSTANT:
                return self.algebra.build_exp(ONE) if expr == E else self.table.create(AtomKind.SYMBOL, expr)
            case ops.SYMBOL | ops.INDEX:
                return self._normalize_name(expr, bindings)
            case ops.ADD:
                return add_all([self.normalize(term, bindings) for term in expr.args])
            case ops.NEG:
                return self.normalize(expr.args[0], bindings).scale(-1)
            case ops.MUL:
                return multiply_all([self.normalize(factor, bindings) for factor in expr.args])
            case ops.DIV:
                return self.normalize(expr.args[0], bindings) * self._factorize(expr.args[1], bindings, ops.NE) ** -1
            case ops.POW:
                return self._normalize_power(expr.args[0], expr.args[1], bindings)
            case ops.MEAN:
                return self.normalize(definitions.expand_mean(expr, self.extractor.create_index()), bindings)
            case ops.SUM | ops.INTEGRAL if is_support_sum(expr):
                return self.measure.sum_over_support(expr.args[1:2], expr.args[0], bindings, False)
            case ops.SUM:
                return self._normalize_series(expr, bindings)
            case ops.CALL | ops.APPLY:
                return self._normalize_application(expr, bindings)
        raise RuleNotApplicable(f"the rules of probability do not cover the operator '{expr.op}'")

    def _normalize_name(self, expr: Expr, bindings: Bindings) -> Polynomial:
        if self.space.is_event(expr):
            raise RuleNotApplicable(f"the event {expr.name} is used as a number")
        key = self.measure.get_variable(expr, bindings) if self.space.is_variable(expr) else expr.name
        if key in bindings and (expr.op is ops.SYMBOL or key != expr.name):
            return bindings[key]
        if expr in self.statement.definitions:
            return self.normalize(self.statement.definitions[expr], bindings)
        if expr.op is ops.SYMBOL:
            return self.table.create(AtomKind.SYMBOL, expr)
        return self._build_function(expr, bindings)

    def _build_function(self, expr: Expr, bindings: Bindings) -> Polynomial:
        arguments = [self.normalize(argument, bindings) for argument in expr.args]
        return self.table.create(AtomKind.FUNCTION, expr._replace(args=()), *arguments)

    def _factorize(self, expr: Expr, bindings: Bindings, op: ops.Op) -> Polynomial:
        """Return `expr` as a single term, and record the condition that it is not 0, or above 0 for `op` GT."""
        if expr.op is ops.MUL and (op is ops.NE or all(map(self.is_probability, expr.args))):
            return multiply_all([self._factorize(factor, bindings, op) for factor in expr.args])
        if expr.op is ops.DIV and (op is ops.NE or self.is_probability(expr.args[1])):
            return self._factorize(expr.args[0], bindings, op) * self._factorize(expr.args[1], bindings, op) ** -1
        exponent = get_rational_value(expr.args[1]) if expr.op is ops.POW else None
        is_small_integer = exponent in range(-definitions.MAX_EXPONENT, definitions.MAX_EXPONENT)
        if exponent and is_small_integer and (op is ops.NE or self.is_probability(expr.args[0])):
            return self._factorize(expr.args[0], bindings, op) ** int(exponent)
        is_nonnegative = self.is_probability(expr) or expr.name == "Var"
        if self.space.is_density(expr):
            numerator, denominator = self._weigh_density(expr, bindings)
            term = self.algebra.to_single_term(numerator, True) * denominator**-1
        else:
            term = self.algebra.to_single_term(self.normalize(expr, bindings), is_nonnegative)
        if term.get_constant() is None:
            self.conditions.append(node(ops.GT if is_nonnegative else op, expr, 0))
        return term

    def is_probability(self, expr: Expr) -> bool:
        """Return whether `expr` is built from probabilities and numbers without subtraction, and so is nonnegative."""
        if expr.op in (ops.ADD, ops.MUL, ops.DIV):
            return all(map(self.is_probability, expr.args))
        if expr.op is ops.POW or is_support_sum(expr):
            return self.is_probability(expr.args[0])
        return expr.op is ops.NUMBER or self.space.is_density(expr)

    def _weigh_density(self, density: Expr, bindings: Bindings) -> tuple[Polynomial, Polynomial]:
        numerator, denominator = self.measure.weigh_density(density, bindings)
        return self.apply_solutions(numerator), self._require_possible(density, denominator)

    def _require_possible(self, operator: Expr, mass: Polynomial) -> Polynomial:
        """Return the `mass` of the conditions of `operator` as a single term, and record that it is positive."""
        if conditions := split_operator(operator).conditions:
            name = operator.name if self.space.is_density(operator) else "P"
            self.conditions.append(node(ops.GT, build_probability(*conditions)._replace(name=name), 0))
        return self.algebra.to_single_term(self.apply_solutions(mass), True)

    def _normalize_power(self, base: Expr, exponent: Expr, bindings: Bindings) -> Polynomial:
        if base == E:
            return self.algebra.build_exp(self.normalize(exponent, bindings))
        value = self.normalize(exponent, bindings).get_constant()
        if value == _HALF:
            return self.normalize(call("sqrt", base), bindings)
        if value is None or value not in range(-definitions.MAX_EXPONENT, definitions.MAX_EXPONENT):
            return self._build_function(node(ops.POW, base, exponent), bindings)
        return (self.normalize(base, bindings) if value >= 0 else self._factorize(base, bindings, ops.NE)) ** int(value)

    def _normalize_series(self, series: Expr, bindings: Bindings) -> Polynomial:
        body, index, lower, upper = series.args
        if self.space.is_variable(index) or index.name in self.space.aliases:
            raise RuleNotApplicable(f"a sum with bounds may not cover the support of {index.name}")
        bounds = self.normalize(lower, bindings), self.normalize(upper, bindings)
        if self.table.has_slot(bounds[0].get_atoms() | bounds[1].get_atoms()):
            raise RuleNotApplicable("the bounds of a sum depend on a bound variable")
        first, last = (bound.get_constant() for bound in bounds)
        if isinstance(first, int) and isinstance(last, int) and last - first < definitions.MAX_EXPONENT:
            values = map(Polynomial.from_constant, range(first, last + 1))
            return add_all([self.normalize(body, {**bindings, index.name: value}) for value in values])
        if not self.algebra.compare_with_zero(bounds[1] - bounds[0] + ONE, ops.GE):
            self.conditions.append(node(ops.GE, upper, lower))
        slot = self.table.create_slot(IndexRange(*(bound.freeze() for bound in bounds)))
        inner = {**bindings, index.name: Polynomial.from_atom(slot)}
        return self.measure.summation.sum_over((slot,), self.normalize(body, inner))

    def _require_in_range(self, index: Polynomial, domain: IndexRange) -> bool:
        """Return whether `index` is in `domain`. For a free index, that becomes a condition."""
        if self.table.has_slot(atoms := index.get_atoms()):
            return index == Polynomial.from_atom(min(atoms)) and self.table[min(atoms)].label[0] == domain
        lower, upper = map(Polynomial, domain)
        for low, high in ((lower, index), (index, upper)):
            if not self.algebra.compare_with_zero(high - low, ops.GE):
                if (high - low).get_constant() is not None or self.algebra.compare_with_zero(low - high, ops.GT):
                    return False
                self.conditions.append(node(ops.LE, self.algebra.to_scalar(low), self.algebra.to_scalar(high)))
        return True

    def _normalize_application(self, expr: Expr, bindings: Bindings) -> Polynomial:
        if is_moment(expr):
            is_mean = expr.name == "E"
            return (
                self._normalize_mean(expr, bindings)
                if is_mean
                else self.normalize(definitions.expand_covariance(expr), bindings)
            )
        if self.space.is_density(expr):
            numerator, denominator = self._weigh_density(expr, bindings)
            return numerator * denominator**-1
        if self.space.is_information(expr):
            return self.normalize(definitions.expand_information(expr, self.space), bindings)
        match expr.name if expr.op is ops.CALL else "":
            case "indicator":
                return self.measure.build_indicator(expr.args[0], bindings)
            case "exp":
                return self.algebra.build_exp(self.normalize(expr.args[0], bindings))
            case "log" if len(expr.args) == 1:
                return self.algebra.build_log(self.apply_solutions(self._factorize(expr.args[0], bindings, ops.GT)))
            case "log":
                return self.normalize(call("log", expr.args[0]) / call("log", expr.args[1]), bindings)
            case "abs" if argument := self.normalize(expr.args[0], bindings):
                leading = Fraction(self.table.get_leading_coefficient(argument))
                return self.table.create(AtomKind.FUNCTION, expr._replace(args=()), argument.scale(1 / leading)).scale(
                    abs(leading)
                )
        return self._build_function(expr, bindings)

    def _normalize_mean(self, mean: Expr, bindings: Bindings) -> Polynomial:
        (body,), _, conditions, subscript = split_operator(mean)
        if subscript:
            return self.measure.sum_over_support(
                split_operator(subscript[0]).arguments, subscript[0] * body, bindings, True
            )
        if self.extractor.has_random_sum(expanded := self.measure.expand_definitions(body)):
            terms = []
            for binders, summand in self.extractor.extract(expanded):
                term = definitions.build_expectation(summand, mean)
                for binder in reversed(binders):
                    term = node(ops.SUM, term, *binder)
                terms.append(term)
            return self.normalize(add(*terms), bindings)
        numerator, mass = self.measure.weigh_moment(body, conditions, bindings)
        return numerator * self._require_possible(mean, mass) ** -1
