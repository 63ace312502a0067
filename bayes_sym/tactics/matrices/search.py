"""Build certificates from completions of growing size, until the kernel accepts one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import lcm

from flint import fmpq_mat

from bayes_sym import kernel
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.matrices import get_declarations
from bayes_sym.core.traversal import get_nodes
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import NO_TACTICS, Tactics
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.theories.matrices.algebra import Word, create_constant, is_zero
from bayes_sym.kernel.theories.matrices.checker import Certificate, Combination, DeterminantIdentity, Rewriter, Summand
from bayes_sym.kernel.theories.matrices.determinants import DeterminantSystem
from bayes_sym.kernel.theories.matrices.goals import Goal
from bayes_sym.runtime.timeouts import SizeLimitError
from bayes_sym.tactics.matrices.completion import Completion, get_word_order, renumber

PAIR_COUNTS = (0, 12, 40, 150, 400)  # the overlaps to process before each further attempt
_MAX_TRACE_EQUATIONS = 150


def search_proof(
    claim: Expr, assumptions: Iterable[Expr], tactics: Tactics = NO_TACTICS, avoid: Iterable[str] = ()
) -> tuple[kernel.Proof | kernel.ProofFailure, Certificate | None]:
    """Return the kernel's result for `claim`, and the certificate if it is a proof. `tactics` serve scalar subgoals."""
    assumptions = tuple(assumptions)
    result: kernel.Proof | kernel.ProofFailure = kernel.ProofFailure("the two sides do not reduce to the same form")
    for expands_entries in (False, True) if _has_constant_sizes(claim, assumptions) else (False,):
        try:
            for certificate in _iterate_certificates(
                Goal(claim, assumptions, tactics, expands_entries=expands_entries)
            ):
                if result := kernel.prove_by_certificate("matrices", claim, assumptions, certificate, avoid):
                    return result, certificate
        except (RuleNotApplicable, SizeLimitError) as error:
            result = kernel.ProofFailure(str(error))
        except ZeroDivisionError:
            result = kernel.ProofFailure("a denominator reduces to 0")
    return result, None


def find_certificate(claim: Expr, assumptions: Iterable[Expr]) -> Certificate | None:
    return search_proof(claim, assumptions)[1]


def _has_constant_sizes(claim: Expr, assumptions: tuple[Expr, ...]) -> bool:
    shapes = get_declarations(assumptions).shapes.values()
    has_short_sum = any(part.op is ops.SUM and part.args[3].op is ops.NUMBER for part in get_nodes(claim))
    return has_short_sum or any(all(size.op is ops.NUMBER for size in shape) for shape in shapes)


def _iterate_certificates(goal: Goal) -> Iterator[Certificate]:
    algebra, relations = goal.algebra, goal.translator.inverter.relations
    base = Certificate(goal.conditions.tactics, goal.translator.expands_entries)
    if not any(difference.terms for difference in goal.differences):
        yield base
    system = None
    if sum(bool(atom.determinant_of) for atom in algebra.atoms) > 1:
        system = DeterminantSystem(goal.translator)
    atom_count = len(algebra.atoms)
    completions = [Completion(algebra, relations)]
    completions += [Completion(algebra, relations + system.relations)] if system else []
    previous_summary = None
    for pair_count in PAIR_COUNTS:
        for completion in completions:
            completion.run_completion(pair_count)
        certificate = _build_certificate(goal, completions[0], base, uses_rule_traces=pair_count > PAIR_COUNTS[1])
        if certificate and system:
            certificate = _add_determinant_identities(certificate, system, completions[1])
        if certificate and (summary := _summarize(certificate)) != previous_summary:
            previous_summary = summary
            yield certificate._replace(trace_words=tuple(atom.trace_of for atom in algebra.atoms[atom_count:]))
        if pair_count > PAIR_COUNTS[1] and all(completion.is_complete for completion in completions):
            return


def _summarize(certificate: Certificate) -> tuple[object, ...]:
    """Return a value that changes when a longer completion has found something new."""
    return (
        list(map(len, certificate.reductions)),
        len(certificate.trace_equations),
        len(certificate.determinant_identities),
    )


def _build_certificate(
    goal: Goal, completion: Completion, base: Certificate, *, uses_rule_traces: bool
) -> Certificate | None:
    """Return a certificate, or None if a residual has a coefficient that is plainly not 0."""
    residuals, reductions = zip(*map(completion.reduce, goal.differences), strict=True)
    forms = [form for residual in residuals for form in residual.terms.values()]
    if goal.op is ops.EQ and any(form.as_constant() is not None for form in forms):
        return None
    scalar_forms = forms + [form for _, form in goal.conditions.obligations + goal.conditions.signs * bool(forms)]
    equations, rewriter = _find_trace_equations(goal, completion, scalar_forms, uses_rule_traces=uses_rule_traces)
    has_equations = any(op is ops.EQ for op, _ in goal.conditions.signs)
    for form in map(rewriter.rewrite, forms) if goal.op is ops.EQ and not has_equations else ():
        atoms = [goal.algebra.atoms[generator] for generator in form.generators]
        if any(atom.trace_of for atom in atoms) and not any(atom.arguments or atom.determinant_of for atom in atoms):
            return None
    steps, indices = completion.extract_steps([*reductions, *(combination for combination, _ in equations)])
    return base._replace(
        steps=steps,
        reductions=tuple(renumber(combination, indices) for combination in reductions),
        trace_equations=tuple((renumber(combination, indices), generator) for combination, generator in equations),
    )


def _find_trace_equations(
    goal: Goal, completion: Completion, forms: list[Form], *, uses_rule_traces: bool
) -> tuple[list[tuple[Combination, int]], Rewriter]:
    """Reduce every rotation of the traces in `forms`, and solve the resulting equations for their largest traces."""
    algebra, rewriter = goal.algebra, Rewriter(goal.algebra)
    generators = list(dict.fromkeys(index for form in forms for index in goal.conditions.collect_generators(form)))
    equations: list[tuple[Combination, int]] = []

    def add_equation(combination: Combination) -> None:
        trace = algebra.compute_trace(completion.expand_combination(combination))
        generators.extend(index for index in trace.generators if index not in generators)
        equation = rewriter.rewrite(trace)
        traces = [index for index in equation.numerator_generators if algebra.atoms[index].trace_of]
        if traces and not is_zero(equation) and len(equations) < _MAX_TRACE_EQUATIONS:
            target = max(traces, key=lambda index: get_word_order(algebra.atoms[index].trace_of))
            if len(Form(equation.cancel_factors().num).get_coefficients(target)) == 2:
                rewriter.solve_equation(equation, target)
                equations.append((combination, target))

    if uses_rule_traces and any(algebra.atoms[index].trace_of for index in generators):
        for combination in _iterate_square_rules(completion):
            add_equation(combination)
    for generator in generators:  # the loop also visits the appended generators
        word = algebra.atoms[generator].trace_of
        for variant in dict.fromkeys(algebra.iterate_trace_variants(word)) if word else ():
            if combination := completion.reduce_word(variant):
                add_equation(combination)
    return equations, rewriter


def _iterate_square_rules(completion: Completion) -> Iterator[Combination]:
    """Yield the short rules that have a trace, each rectangular one times a letter that makes it square."""
    one, letters = create_constant(1), completion.algebra.letters
    for lead, rule in list(completion.rules.items()):
        shape = rule.polynomial.shape
        suffixes: list[Word] = [(index,) for index, letter in enumerate(letters) if letter.shape == shape[::-1]]
        for suffix in [()] if shape[0] == shape[1] else suffixes:
            if len(lead) <= 3 and not any(letters[index].is_row or letters[index].is_column for index in lead + suffix):
                yield (Summand(one, (), rule.relation, suffix),)


def _add_determinant_identities(
    certificate: Certificate, system: DeterminantSystem, completion: Completion
) -> Certificate:
    identities = []
    for exponents, target in _find_dependencies(system, completion):
        gradients = {letter: completion.reduce(part)[1] for letter, part in system.combine_gradients(exponents).items()}
        identities.append(DeterminantIdentity(exponents, target, gradients))
    steps, indices = completion.extract_steps(part for item in identities for part in item.gradients.values())
    return certificate._replace(
        has_determinants=True,
        determinant_steps=steps,
        determinant_identities=tuple(
            item._replace(gradients={letter: renumber(part, indices) for letter, part in item.gradients.items()})
            for item in identities
        ),
    )


def _find_dependencies(system: DeterminantSystem, completion: Completion) -> Iterator[tuple[dict[int, int], int]]:
    """Yield integer combinations of the reduced gradients that are 0, each with a determinant to solve it for."""
    generators = sorted(system.gradients, key=lambda index: len(system.matrices[index].terms))
    coefficients: dict[tuple[int, Word], dict[int, Form]] = {}
    for generator in generators:
        for letter, gradient in system.gradients[generator].items():
            for word, form in completion.reduce(gradient)[0].terms.items():
                coefficients.setdefault((letter, word), {})[generator] = form
    rows = [
        [_evaluate_form(forms[generator], seed) if generator in forms else 0 for generator in generators]
        for forms in coefficients.values()
        for seed in range(3)
    ]
    if not generators:
        return
    echelon, rank = fmpq_mat(rows or [[0] * len(generators)]).rref()
    pivots = [next(column for column in range(len(generators)) if echelon[row, column]) for row in range(rank)]
    for column in (column for column in range(len(generators)) if column not in pivots):
        weights = {generators[pivot]: -echelon[row, column] for row, pivot in enumerate(pivots) if echelon[row, column]}
        if lcm(*(int(weight.q) for weight in weights.values())) == 1:
            yield (
                {generators[column]: 1} | {index: int(weight.p) for index, weight in weights.items()},
                generators[column],
            )


def _evaluate_form(form: Form, seed: int) -> object:
    """Return the value of `form` at an arbitrary point, which depends on `seed`."""
    for generator in list(form.generators):
        form = form.substitute(generator, create_constant(pow(7 + seed, generator + 3, 10007)))
    return form.as_constant()
