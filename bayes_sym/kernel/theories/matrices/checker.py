"""Check a certificate: expand its combinations of the relations, and pass what remains to the scalar kernel."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import Tactics
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.steps import ProofStep
from bayes_sym.kernel.theories import CheckedCertificate
from bayes_sym.kernel.theories.matrices.algebra import (
    Algebra,
    Polynomial,
    Word,
    add,
    create_constant,
    get_scalar,
    is_zero,
    scale,
    subtract,
)
from bayes_sym.kernel.theories.matrices.determinants import DeterminantSystem
from bayes_sym.kernel.theories.matrices.goals import Goal
from bayes_sym.kernel.theories.matrices.scalars import apply_function


class Summand(NamedTuple):
    """`coefficient · left · relation · right`, where `relation` indexes the relations derived so far."""

    coefficient: Form
    left: Word
    relation: int
    right: Word


Combination = tuple[Summand, ...]


class DeterminantIdentity(NamedTuple):
    exponents: dict[int, int]  # by generator
    target: int  # the generator to solve for
    gradients: dict[int, Combination]  # by letter: equals the gradient of the logarithm of the product


class Certificate(NamedTuple):
    """Its indices refer to the `Goal` of the claim. A wrong index can only make the check fail."""

    tactics: Tactics  # for the scalar kernel
    expands_entries: bool = False
    has_determinants: bool = False
    trace_words: tuple[Word, ...] = ()  # the further trace atoms, in the order of their generators
    steps: tuple[Combination, ...] = ()  # each derives one more relation
    reductions: tuple[Combination, ...] = ()  # one to subtract from each difference
    trace_equations: tuple[tuple[Combination, int], ...] = ()  # a trace that is 0, and the generator to solve it for
    determinant_steps: tuple[Combination, ...] = ()  # as `steps`, but the relations of the gradients may be used too
    determinant_identities: tuple[DeterminantIdentity, ...] = ()


class Rewriter:
    """Equations between atoms, each solved for one generator."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.values: list[tuple[int, Form]] = []

    def rewrite(self, form: Form) -> Form:
        for generator, value in self.values:
            if generator in form.generators:
                form = form.substitute(generator, value)
        return form

    def rewrite_arguments(self, form: Form) -> Form:
        """Rewrite `form`, and the arguments of its functions too."""
        form = self.rewrite(form)
        for generator in list(form.generators) if self.values else ():
            if (atom := self.algebra.atoms[generator]).arguments and atom.expr.op is not ops.INDEX:
                arguments = map(self.rewrite_arguments, atom.arguments)
                form = form.substitute(generator, apply_function(self.algebra, atom.expr, *arguments))
        return form

    def solve_equation(self, equation: Form, generator: int) -> Form:
        """Record the value of `generator` that `equation` = 0 gives. Return the divisor, which must be nonzero."""
        coefficients = Form(equation.cancel_factors().num).get_coefficients(generator)
        if len(coefficients) != 2:
            raise RuleNotApplicable("an equation of the certificate is not linear in its trace")
        self.values.append((generator, -coefficients[0] / coefficients[1]))
        return coefficients[1]


def _expand_combination(goal: Goal, relations: Sequence[Polynomial], combination: Combination) -> list[Polynomial]:
    """Return the terms of `combination`, each of which is 0."""
    terms = []
    for coefficient, left, index, right in combination:
        if not isinstance(coefficient, Form) or not 0 <= index < len(relations):
            raise RuleNotApplicable("the certificate refers to an unknown relation")
        if coefficient.cancel_factors().den is not None:
            goal.conditions.require_nonzero(Form(coefficient.den))
        terms.append(scale(goal.algebra.enclose(left, relations[index], right), coefficient))
    return terms


def _derive_relations(goal: Goal, relations: Iterable[Polynomial], steps: Iterable[Combination]) -> list[Polynomial]:
    derived = list(relations)
    for step in steps:
        derived.append(add(*_expand_combination(goal, derived, step)))
    return derived


def _reduce(goal: Goal, relations: Sequence[Polynomial], target: Polynomial, combination: Combination) -> Polynomial:
    return subtract(target, add(Polynomial(target.shape, {}), *_expand_combination(goal, relations, combination)))


def _add_determinant_values(
    goal: Goal, system: DeterminantSystem, certificate: Certificate, rewriter: Rewriter
) -> None:
    relations = _derive_relations(
        goal, goal.translator.inverter.relations + system.relations, certificate.determinant_steps
    )
    for exponents, target, combinations_by_letter in certificate.determinant_identities:
        for letter, gradient in system.combine_gradients(exponents).items():
            if _reduce(goal, relations, gradient, combinations_by_letter.get(letter, ())).terms:
                raise RuleNotApplicable("a product of determinants is not shown to be constant")
        rewriter.values.append((target, system.solve_identity(exponents, target)))
        goal.conditions.lemmas.add("differentiation")


def _get_quadratic_signs(goal: Goal) -> list[tuple[ops.Op, Form]]:
    """Return the signs of the quadratic forms of the claim, and the Cauchy-Schwarz inequality for its traces."""
    algebra, conditions = goal.algebra, goal.conditions
    for atom in list(algebra.atoms):
        if len(atom.trace_of) > 1:
            factors = [algebra.create_monomial((letter,)) for letter in atom.trace_of]
            conditions.record_product(algebra.create_monomial(atom.trace_of), factors, [])
    signs = [
        (ops.GE, algebra.compute_trace(part.total))
        for part in list(conditions.decompositions)
        if part.outer is not None and conditions.get_decomposed_definiteness(part)
    ]
    squares = [
        part
        for part in conditions.decompositions
        if part.outer and not part.factors and conditions.get_definiteness(part.parts[0])
    ]
    for first, second in combinations(squares, 2):
        assert first.outer is not None and second.outer is not None
        if first.outer.shape == second.outer.shape and not subtract(first.parts[0], second.parts[0]).terms:
            product = algebra.compute_trace(
                algebra.multiply(algebra.transpose(first.outer), first.parts[0], second.outer)
            )
            signs.append(
                (ops.GE, algebra.compute_trace(first.total) * algebra.compute_trace(second.total) - product**2)
            )
            total = algebra.compute_trace(first.total) + algebra.compute_trace(second.total)
            signs += [(ops.GE, total + 2 * product), (ops.GE, total - 2 * product)]
            conditions.lemmas.add("cauchy-schwarz")
    return [(op, form) for op, form in signs if form.as_constant() is None]


def _split_orientations(goal: Goal, form: Form) -> list[Form]:
    """Return `form` for each choice of ±1 for the determinants of orthogonal matrices."""
    cases = [form]
    for generator in form.generators:
        is_sign = (
            any(op is ops.EQ for op, _ in goal.conditions.get_atom_signs(generator))
            if goal.algebra.atoms[generator].determinant_of
            else False
        )
        if is_sign:
            cases = [case.substitute(generator, create_constant(sign)) for case in cases for sign in (1, -1)]
    return cases


def check_certificate(claim: Expr, assumptions: tuple[Expr, ...], certificate: Certificate) -> CheckedCertificate:
    """Return what `certificate` establishes about `claim`, or raise `RuleNotApplicable`."""
    try:
        return _check_goal(
            claim,
            Goal(claim, assumptions, certificate.tactics, expands_entries=certificate.expands_entries),
            certificate,
        )
    except (ZeroDivisionError, IndexError):
        raise RuleNotApplicable("a denominator reduces to 0, or the certificate has an unknown index") from None


def _check_goal(claim: Expr, goal: Goal, certificate: Certificate) -> CheckedCertificate:
    algebra, conditions, rewriter = goal.algebra, goal.conditions, Rewriter(goal.algebra)
    system = DeterminantSystem(goal.translator) if certificate.has_determinants else None
    for word in certificate.trace_words:
        algebra.compute_trace(algebra.create_monomial(word))
    relations = _derive_relations(goal, goal.translator.inverter.relations, certificate.steps)
    reductions = certificate.reductions or ((),) * len(goal.differences)
    residuals = [
        _reduce(goal, relations, goal.differences[index], reductions[index]) for index in range(len(goal.differences))
    ]
    for combination, generator in certificate.trace_equations:
        equation = algebra.compute_trace(add(*_expand_combination(goal, relations, combination)))
        conditions.require_nonzero(rewriter.solve_equation(rewriter.rewrite(equation), generator))
    if system:
        _add_determinant_values(goal, system, certificate, rewriter)

    signs = conditions.signs + (_get_quadratic_signs(goal) if goal.op is not ops.EQ else [])
    signs += [
        sign
        for generator, _ in rewriter.values
        if algebra.atoms[generator].determinant_of
        for sign in conditions.get_atom_signs(generator)
    ]
    signs = [(op, rewriter.rewrite_arguments(form)) for op, form in signs]
    subgoals = [(ops.EQ, form) for residual in residuals for form in residual.terms.values()]
    for op, form in conditions.obligations + (subgoals if goal.op is ops.EQ else [(goal.op, get_scalar(residuals[0]))]):
        rewritten = rewriter.rewrite_arguments(form)
        if not all(
            (op is ops.EQ and is_zero(case)) or conditions.prove_relation(op, case, signs)
            for case in _split_orientations(goal, rewritten)
        ):
            raise RuleNotApplicable("the two sides do not reduce to the same form")
    step = ProofStep("matrix-algebra", "expand both sides, and cancel each matrix against its inverse", claim)
    return CheckedCertificate(
        frozenset(conditions.lemmas), tuple(conditions.listed), (step,), bool(conditions.restricted_keys)
    )
