"""Check a certificate: an equality by normal forms, an inequality as a nonnegative combination of lemmas."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value, node
from bayes_sym.core.probability.operators import is_moment
from bayes_sym.core.probability.space import UnsupportedClaim
from bayes_sym.core.probability.statement import Statement
from bayes_sym.core.traversal import get_nodes
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.steps import STEP_DESCRIPTIONS, ProofStep
from bayes_sym.kernel.theories import LEMMAS, CheckedCertificate
from bayes_sym.kernel.theories.probability.algebra import SQRT
from bayes_sym.kernel.theories.probability.atoms import AtomKind
from bayes_sym.kernel.theories.probability.equations import solve_assumed_equations
from bayes_sym.kernel.theories.probability.lemmas import ASSUMPTION, RULES, Instance, is_nonnegative
from bayes_sym.kernel.theories.probability.normalizer import Normalizer
from bayes_sym.kernel.theories.probability.polynomials import Polynomial, add_all, multiply_all

STRICT_OPS = (ops.LT, ops.GT)


class Term(NamedTuple):
    coefficient: Fraction  # positive
    factors: tuple[Instance, ...]


class Certificate(NamedTuple):
    """The larger side minus the smaller, times `multipliers`, is at least the sum of `terms`."""

    terms: tuple[Term, ...] = ()
    multipliers: tuple[Instance, ...] = ()  # strict assumptions
    squaring_count: int = 0  # how often to compare squares instead, to remove square roots
    signs: tuple[Instance, ...] = ()  # these give the signs of denominators


def is_strict(instance: Instance) -> bool:
    return instance.rule == ASSUMPTION and instance.arguments[0].op in STRICT_OPS


def _needs_sign(expr: Expr) -> bool:
    """Return whether `expr` may be undefined where its first argument is negative."""
    if expr.op is ops.POW:
        exponent = get_rational_value(expr.args[1])
        return expr.args[0].op is not ops.CONSTANT and (exponent is None or exponent.denominator != 1)
    return expr.op is ops.CALL and expr.name in ("log", "sqrt", "root")


class Goal:
    """The normal form of one claim, and of the instances of lemmas that bear on it."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.normalizer = statement, Normalizer(statement)
        self.algebra = self.normalizer.algebra
        solve_assumed_equations(self.normalizer)
        self.normalizer.conditions.clear()  # an assumption is defined wherever it holds
        left, right = statement.claim.args
        if statement.claim.op is ops.PROPTO:
            self.difference = self.normalizer.normalize(left / right)
        else:
            is_ascending = statement.claim.op in (ops.LT, ops.LE)
            self.difference = self.normalizer.normalize(right - left if is_ascending else left - right)
        self.statements: dict[Instance, Expr] = {}

    def normalize_instance(self, instance: Instance) -> Polynomial:
        """Return the nonnegative quantity that `instance` gives. Raise `RuleNotApplicable` if a condition fails."""
        if instance not in self.statements:
            self.statements[instance] = RULES[instance.rule](self.normalizer, *instance.arguments)
        return self.normalizer.normalize(self.statements[instance])

    def record_sign(self, instance: Instance) -> None:
        if quantity := self.normalize_instance(instance):
            self.algebra.to_single_term(quantity, True)

    def clear_denominators(self, polynomial: Polynomial) -> Polynomial:
        return self.algebra.clear_denominators(
            self.normalizer.apply_solutions(self.algebra.clear_denominators(polynomial))
        )

    def get_target(self, squaring_count: int) -> Polynomial:
        """Return a polynomial whose being nonnegative, or positive, implies the same of the difference."""
        if squaring_count <= 0:
            return self.clear_denominators(self.difference)
        target = self.get_target(squaring_count - 1)
        table = self.normalizer.table
        roots = Polynomial(
            (monomial, coefficient)
            for monomial, coefficient in target.items()
            if any(table[atom].label == SQRT for atom, _ in monomial)
            and self.algebra.get_term_sign(monomial, coefficient) > 0
        )
        return self.clear_denominators(roots**2 - (roots - target) ** 2)

    def multiply_instances(self, instances: tuple[Instance, ...]) -> Polynomial:
        return multiply_all([self.clear_denominators(self.normalize_instance(instance)) for instance in instances])

    def check_right_domain(self) -> None:
        """Check that no logarithm or root makes the right side undefined on a region where the left side is defined."""
        left, right = (
            {part.args[0] for part in get_nodes(side) if _needs_sign(part)} for side in self.statement.claim.args
        )
        if not all(is_nonnegative(self.normalizer, argument) for argument in right - left):
            raise RuleNotApplicable("the right side takes a logarithm or a root of something that may be negative")

    def check_equality(self) -> None:
        difference = self.clear_denominators(self.difference)
        has_function = any(self.normalizer.table[atom].kind is AtomKind.FUNCTION for atom in difference.get_atoms())
        if difference and not (
            has_function and self.algebra.prove_scalar(node(ops.EQ, self.algebra.to_scalar(difference), 0))
        ):
            raise RuleNotApplicable("the two sides have different normal forms")

    def check_constant(self) -> None:
        """Check that the ratio or the difference of the sides does not depend on the varying symbols."""
        table, claim = self.normalizer.table, self.statement.claim
        names = {self.statement.space.get_variable_name(variable.name) for variable in self.statement.varying}
        equated = [item for item in (*self.statement.premises, *self.statement.constraints) if item.op is ops.EQ]
        if self.statement.definitions or equated or any(part.op is not ops.SYMBOL for part in self.statement.varying):
            raise RuleNotApplicable("an assumed equation may make other symbols vary too")
        difference = self.algebra.simplify(self.difference)
        leaves = {table[leaf].label.name for leaf in table.get_leaves(difference.get_atoms())}
        if not names or not leaves.isdisjoint(names | {variable.name for variable in self.statement.varying}):
            raise RuleNotApplicable("what remains of the two sides still depends on the variable")
        if claim.op is ops.PROPTO:
            if len(difference) != 1:
                raise RuleNotApplicable("the constant factor may be 0")
            self.normalizer.conditions.append(node(ops.NE, claim.args[0], 0))

    def check_inequality(self, certificate: Certificate) -> None:
        if not all(map(is_strict, certificate.multipliers)) or any(term.coefficient <= 0 for term in certificate.terms):
            raise RuleNotApplicable("a multiplier is not positive")
        for instance in certificate.signs:
            self.record_sign(instance)
        target = self.get_target(certificate.squaring_count) * self.multiply_instances(certificate.multipliers)
        terms = [self.multiply_instances(term.factors).scale(term.coefficient) for term in certificate.terms]
        remainder = self.algebra.simplify(target - add_all(terms))
        has_positive_term = any(all(map(is_strict, term.factors)) for term in certificate.terms)
        needs_margin = self.statement.claim.op in STRICT_OPS and not has_positive_term
        if not self.algebra.compare_with_zero(remainder, ops.GT if needs_margin else ops.GE):
            raise RuleNotApplicable("no combination of the lemmas gives the inequality")


def check_certificate(claim: Expr, assumptions: tuple[Expr, ...], certificate: Certificate) -> CheckedCertificate:
    if claim.op not in (ops.EQ, ops.PROPTO, ops.PLUS_CONST, ops.LE, ops.GE, *STRICT_OPS):
        raise RuleNotApplicable(f"the rules of probability do not prove the relation '{claim.op}'")
    try:
        goal = Goal(Statement(claim, assumptions))
        goal.check_right_domain()
        if claim.op is ops.EQ:
            goal.check_equality()
        elif claim.op in (ops.PROPTO, ops.PLUS_CONST):
            goal.check_constant()
        else:
            goal.check_inequality(certificate)
    except UnsupportedClaim as error:
        raise RuleNotApplicable(str(error)) from None
    keys = ["probability-rules"] + ["independence"] * bool(goal.statement.independences)
    keys += ["expectation"] * any(map(is_moment, get_nodes(claim)))
    steps = [ProofStep(key, f"apply the lemma “{LEMMAS[key].title}”") for key in keys]
    for instance, quantity in goal.statements.items():
        if instance.rule != ASSUMPTION:
            keys.append(instance.rule)
            description = f"apply the lemma “{LEMMAS[instance.rule].title}”"
            steps.append(ProofStep(instance.rule, description, node(ops.GE, quantity, 0)))
    rule = "normal-form" if claim.op is ops.EQ else "sign"
    steps.append(ProofStep(rule, STEP_DESCRIPTIONS[rule], claim))
    return CheckedCertificate(frozenset(keys), _select_conditions(goal), tuple(steps), is_partial=True)


def _select_conditions(goal: Goal) -> tuple[Expr, ...]:
    """Return the conditions of `goal` that the assumptions do not already give."""
    selected = []
    for condition in dict.fromkeys(goal.normalizer.conditions):
        nodes = get_nodes(condition)
        is_scalar = not any(map(goal.statement.space.is_operator, nodes))
        if condition not in goal.statement.constraints and not (is_scalar and goal.algebra.prove_scalar(condition)):
            selected.append(condition)
    return tuple(selected)
