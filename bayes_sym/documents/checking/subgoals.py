"""Reduce a step to claims for the engine: the step itself, the operands of its integrals, and so on."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from bayes_sym import distributions
from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, node, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.probability.operators import CONDITION_BAR, is_moment
from bayes_sym.core.traversal import get_free_symbols, get_nodes, summarize_nodes, walk
from bayes_sym.documents.checking import congruence, linear_operators
from bayes_sym.documents.checking.array_derivatives import expand_array_derivatives
from bayes_sym.documents.checking.assumptions import AssumptionBuilder
from bayes_sym.documents.checking.linear_operators import has_unstated_bound
from bayes_sym.documents.checking.matrices import create_matrix_checker
from bayes_sym.documents.checking.probability import create_probability_checker
from bayes_sym.documents.checking.step_context import StepContext
from bayes_sym.documents.checking.typed_claims import TypedChecker
from bayes_sym.documents.context.abstraction import Abstraction
from bayes_sym.documents.context.arrays import ArrayTypes
from bayes_sym.documents.context.dependencies import make_dependencies_explicit
from bayes_sym.documents.context.moments import match_distributions, remove_shared_measure
from bayes_sym.documents.context.probability_terms import has_probability_terms
from bayes_sym.documents.context.quantities import (
    Assumptions,
    Binders,
    collect_keys,
    get_base_name,
    get_defined_quantity,
    get_key,
    has_op,
    is_opaque,
    is_quantity,
    rewrite_expr,
)
from bayes_sym.documents.context.substitution import Form
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.parsing.grammar.series import UNSTATED
from bayes_sym.parsing.matrices.kinds import TRANSPOSE_EXPONENT
from bayes_sym.parsing.type_inference.named_densities import fill_support
from bayes_sym.printing import assumptions_to_text

_MAX_PROBABILITY_DEFINITIONS = 1
_RANDOM_LETTERS = ("X", "Y", "Z")  # these stay random even where a step moves them out of an expectation


class SubgoalKind(Enum):
    STEP = auto()  # the step itself
    TERMS = auto()  # a step about matrices, without the terms that its sides share
    OPERANDS = auto()  # the operands of its integrals, sums or expectations
    PROBABILITY = auto()  # the step with its probabilities and moments interpreted
    SUFFICIENT = auto()  # it can confirm the step, but its failure is no evidence against it

    @property
    def is_equivalent(self) -> bool:
        """Whether a subgoal of this kind holds exactly if its form does."""
        return self in (SubgoalKind.STEP, SubgoalKind.TERMS)


class Subgoal(NamedTuple):
    kind: SubgoalKind
    step: StepContext
    claim: Expr
    abstraction: Abstraction
    assumptions: Assumptions
    justification: str = ""
    fixed_names: frozenset[str] = frozenset()  # variables whose range a removed operator gives
    bound_names: frozenset[str] = frozenset()  # all variables over which the removed operators may range
    checker: TypedChecker | None = None  # for a claim about matrices or probabilities

    @property
    def exact_claim(self) -> Expr:
        return node(ops.EQ, *self.claim.args) if self.claim.op is ops.APPROX else self.claim

    def restore_conditions(self, conditions: Assumptions) -> Assumptions:
        """Return `conditions` in the document's names, without the ranges of the variables of removed operators."""
        free = (condition for condition in conditions if not get_free_symbols(condition) & self.fixed_names)
        return tuple(map(self.abstraction.restore_expr, free))

    def make_assumption_builder(self) -> AssumptionBuilder:
        return AssumptionBuilder(self.exact_claim, self.assumptions, self.step, self.fixed_names)


def iterate_subgoals(form: Form, step: StepContext) -> Iterator[Subgoal]:
    """Yield the subgoals of `form` under the relation of `step`."""
    arrays = step.chain.arrays.merge_types(definition.chain.arrays for definition in form.definitions)
    has_unknown_side = step.relation == ops.EQ and _has_unknown_side(form)
    if arrays.has_array_product(form.left + form.right):
        yield from () if has_unknown_side else _iterate_matrix_subgoals(form.left, form.right, step, arrays)
        return
    if not has_unknown_side:
        yield from _iterate_scalar_subgoals(form.left, form.right, step)
    if len(form.definitions) <= _MAX_PROBABILITY_DEFINITIONS:
        yield from _iterate_probability_subgoals(*_infer_mean_lengths(form.left, form.right), step)


def _has_unknown_side(form: Form) -> bool:
    """Return whether a side is a symbol or an arbitrary function that the other lacks, which algebra cannot relate."""
    for side, other in (form.sides, form.sides[::-1]):
        quantity = get_defined_quantity(side)
        is_named = quantity and quantity.op in (ops.SYMBOL, ops.INDEX, ops.APPLY) and not is_moment(quantity)
        if quantity and is_named and get_key(quantity) in form.unshared_keys and get_base_name(quantity) != "I":
            return quantity.name not in summarize_nodes(other).names
    return False


def _iterate_probability_subgoals(left: Expr, right: Expr, step: StepContext) -> Iterator[Subgoal]:
    """Yield the step, or else the parts in which its sides differ; then the step under the stated distributions."""
    kind = SubgoalKind.PROBABILITY
    if step.relation == ops.EQ and not has_probability_terms(left + right):
        kind, (left, right) = SubgoalKind.SUFFICIENT, congruence.find_differing_parts(left, right)
    if not has_probability_terms(left + right):
        return
    claim = node(step.relation, left, right)
    if all(
        is_moment(part) and part.args[0].op is ops.SYMBOL and CONDITION_BAR not in part.args
        for part in walk(claim)
        if part.op is ops.APPLY
    ):
        claim = remove_shared_measure(claim)  # the engine needs to know what the subscript of E_θ averages over
    match = match_distributions(claim, step.document, step.chain)
    is_determined = match is not None and match.is_determined

    def make_subgoal(claim: Expr, stated: Assumptions, is_evidence: bool) -> Subgoal:
        declarations = tuple(node(ops.RANDOM, fact.args[0]) for fact in stated if fact.op is ops.DISTRIBUTED_AS)
        checker = create_probability_checker(claim, step.assumptions + stated + declarations)
        reason = f"given {' and '.join(assumptions_to_text(stated))}" if stated else "by the rules of probability"
        own_kind = kind if is_evidence else SubgoalKind.SUFFICIENT
        return Subgoal(own_kind, step, claim, Abstraction(), stated, reason, checker=checker)

    is_formula = [bool(collect_keys(side)) and not has_probability_terms(side) for side in (left, right)]
    if not any(is_formula) or any(map(is_moment, get_nodes(claim))) or not step.find_defined_quantity():
        yield make_subgoal(claim, (), is_evidence=not is_determined)  # but p(y | θ) = θ^y follows from no rule
    independences = step.document.find_independences(step.chain)
    if match:
        yield make_subgoal(match.claim, match.statements + independences, is_evidence=is_determined)
    elif independences:
        yield make_subgoal(claim, independences, is_evidence=False)


def _iterate_matrix_subgoals(left: Expr, right: Expr, step: StepContext, arrays: ArrayTypes) -> Iterator[Subgoal]:
    """Yield the parts in which the sides differ, and then the step itself."""
    left, right = (_index_plain_set_sums(_expand_scalar_densities(side, arrays)) for side in (left, right))
    if expansion := expand_array_derivatives((left, right), arrays):
        pair, arrays = expansion
    else:
        pair = make_dependencies_explicit(node(ops.TUPLE, left, right), step.chain.exprs)
    left, right = pair.args
    goals = [(SubgoalKind.STEP, (left, right), "")]
    if step.relation == ops.EQ and (parts := congruence.find_differing_parts(left, right)) != (left, right):
        is_equivalent = left.op is ops.ADD and parts == congruence.remove_common_context(left, right)
        kind = SubgoalKind.TERMS if is_equivalent else SubgoalKind.OPERANDS
        goals = [(kind, parts, "the parts that differ are equal"), *([] if is_equivalent else goals)]
    if step.relation == ops.EQ and has_op(left, ops.DERIVATIVE) and not has_op(right, ops.DERIVATIVE):
        goals.append((SubgoalKind.STEP, (node(ops.TRANSPOSE, left), right), "with the transposed layout"))
    # The engine refutes no claim with an undefined estimate. Here a suppression rule weighs that.
    estimates = [symbol(name) for name in get_free_symbols(pair) if "hat" in split_name(name).accents]
    for kind, sides, justification in goals:
        subgoal = _make_subgoal(kind, step, sides, justification, reserved=(TRANSPOSE_EXPONENT, *estimates))
        matrices = {
            part
            for side in sides
            for part in walk(side)
            if part.op in (ops.SYMBOL, ops.INDEX) and arrays.is_array(part)
        }
        symmetric = [matrix for matrix in matrices if step.document.is_symmetric(matrix, step.chain)]
        if variable := _find_random_vector(node(ops.TUPLE, *sides), arrays):
            abstraction = Abstraction()
            abstraction.exprs = sides
            subgoal = Subgoal(kind, step, node(step.relation, *sides), abstraction, (node(ops.RANDOM, variable),))
        yield subgoal._replace(
            checker=create_matrix_checker(
                subgoal.abstraction, subgoal.assumptions, arrays, symmetric, step.document.gram_factors
            )
        )


def _expand_scalar_densities(expr: Expr, arrays: ArrayTypes) -> Expr:
    """Expand the named densities without array arguments, except the normal one, which the matrix theory has."""

    def expand_density(part: Expr, _: Binders) -> Expr | None:
        if part.op is not ops.APPLY or part.name == "N" or any(map(arrays.is_array, get_nodes(part))):
            return None
        return distributions.expand_densities(part)[0]

    return rewrite_expr(expr, expand_density) if has_op(expr, ops.BAR) else expr


def _index_plain_set_sums(expr: Expr) -> Expr:
    """Apply `index_set_sums` if the variables are only indices. A new sequence of members would lack their type."""
    indexed = linear_operators.index_set_sums(expr)
    return (
        indexed
        if sum(part.op is ops.INDEX for part in walk(indexed)) == sum(part.op is ops.INDEX for part in walk(expr))
        else expr
    )


def _find_random_vector(pair: Expr, arrays: ArrayTypes) -> Expr | None:
    """Return the only array that occurs in the moments of the sides `pair` and nowhere else."""
    if has_op(pair, ops.APPLY, ops.INDEX) or not all(any(map(is_moment, get_nodes(side))) for side in pair.args):
        return None
    names = set(get_free_symbols(pair)) - linear_operators.collect_outer_symbols(pair) - {TRANSPOSE_EXPONENT.name}
    variables = [variable for variable in map(symbol, names) if arrays.is_array(variable)]
    return variables[0] if len(variables) == 1 else None


def _iterate_scalar_subgoals(left: Expr, right: Expr, step: StepContext) -> Iterator[Subgoal]:
    if step.relation == ops.EQ and left.op is right.op is ops.DERIVATIVE and left.args[1] == right.args[1]:
        bodies = left.args[0], right.args[0]
        if not any(has_unstated_bound(body) or has_op(body, ops.INTEGRAL) or is_quantity(body) for body in bodies):
            yield _make_subgoal(SubgoalKind.SUFFICIENT, step, bodies, "the operands are equal")
    pair = make_dependencies_explicit(node(ops.TUPLE, *_infer_mean_lengths(left, right)), step.chain.exprs)
    pair, conditions = distributions.expand_densities(_fill_density_bounds(pair))
    left, right = map(linear_operators.index_set_sums, pair.args)
    conditions = tuple(condition for condition in conditions if get_free_symbols(condition) <= get_free_symbols(pair))
    step = step._replace(assumptions=step.assumptions + conditions)
    is_equality, pair = step.relation == ops.EQ, node(ops.TUPLE, left, right)
    if is_equality:
        for objectives in congruence.iterate_objective_pairs(left, right):
            yield _make_subgoal(SubgoalKind.SUFFICIENT, step, objectives, "the objectives are equivalent")
        yield from _iterate_operand_subgoals(left, right, step)
    if has_unstated_bound(pair):
        yield from _iterate_unbounded_subgoals(pair, step)
        return
    yield _make_subgoal(SubgoalKind.STEP, step, pair.args, extra_assumptions=tuple(_iterate_index_ranges(pair)))
    if is_equality and _has_comparable_arguments(left, right):
        tuples = [node(ops.TUPLE, *(arg for arg in side.args if arg.op is not ops.BAR)) for side in pair.args]
        yield _make_subgoal(SubgoalKind.SUFFICIENT, step, tuple(tuples), "the arguments are equal")


def _iterate_index_ranges(pair: Expr) -> Iterator[Expr]:
    """Yield 1 ≤ k ≤ K for a derivative by x_k of a sum over the elements x_1, ..., x_K."""
    for derivative in (part for part in walk(pair) if part.op is ops.DERIVATIVE and part.args[1].op is ops.INDEX):
        body, element = derivative.args
        for series in (part for part in walk(body) if part.op in (ops.SUM, ops.PRODUCT)):
            if len(element.args) == 1 and element.with_args(series.args[1:2]) in walk(series.args[0]):
                yield from (node(ops.LE, series.args[2], *element.args), node(ops.LE, *element.args, series.args[3]))


def _fill_density_bounds(pair: Expr) -> Expr:
    """Give each integral of named densities their support, if it has no bounds and is not an antiderivative."""

    def fill_bounds(part: Expr, _: Binders) -> Expr | None:
        lacks_bounds = part.op is ops.INTEGRAL and part.args[2:] == (UNSTATED, UNSTATED)
        return fill_support(part) if lacks_bounds and part.args[1].name not in get_free_symbols(pair) else None

    return rewrite_expr(pair, fill_bounds) if has_unstated_bound(pair) else pair


def _make_subgoal(
    kind: SubgoalKind,
    step: StepContext,
    sides: tuple[Expr, ...],
    justification: str = "",
    extra_assumptions: Assumptions = (),
    reserved: tuple[Expr, ...] = (),
) -> Subgoal:
    variables = (assumption.args[0] for assumption in step.assumptions if assumption.op is ops.VARIABLE)
    abstraction = Abstraction(*sides, variables=variables, reserved=reserved)
    claim = node(step.relation, *abstraction.exprs)
    assumptions = map(abstraction.abstract_expr, step.assumptions + extra_assumptions)
    relevant = (
        fact
        for fact in assumptions
        if fact.op is ops.VARIABLE or analyze_symbols(fact).keys & analyze_symbols(claim).keys
    )
    return Subgoal(kind, step, claim, abstraction, tuple(relevant), justification)


def _iterate_operand_subgoals(left: Expr, right: Expr, step: StepContext) -> Iterator[Subgoal]:
    """Remove one shared operator at a time. A finite sum is decided as a whole, so it gives no evidence."""
    ranges: Assumptions = ()
    last_side = right
    are_single_sums = left.op is right.op is ops.SUM
    fixed_names: frozenset[str] = frozenset()
    bound_names: frozenset[str] = frozenset()
    if not any(has_op(side, ops.SUM, ops.INTEGRAL) or "E" in summarize_nodes(side).names for side in (left, right)):
        return
    left, right = remove_shared_measure(node(ops.TUPLE, left, right)).args
    while operands := linear_operators.extract_operands(left, right) or linear_operators.extract_operands(
        *congruence.remove_common_context(left, right)
    ):
        left, right, operator, coefficient_names = operands
        is_expectation = operator.op is ops.CALL
        if is_expectation and any(_is_random(symbol(name), last_side) for name in coefficient_names):
            return
        if is_expectation and len(coefficient_names) > 1 and get_free_symbols(left + right) <= coefficient_names:
            return  # nothing would be random
        has_bounds = not is_expectation and not any(map(has_unstated_bound, operator.args[2:]))
        ranges += operands.variable_range
        if has_bounds:
            fixed_names |= {operator.args[1].name}
        bound_names |= get_free_symbols(operator) - coefficient_names if is_expectation else {operator.args[1].name}
        is_finite_sum = has_bounds and not analyze_symbols(operator).is_estimated
        if not has_unstated_bound(left + right) and (not is_finite_sum or are_single_sums):
            is_nested = is_expectation and any(map(is_moment, get_nodes(left + right)))  # E[X - E[X]] is 0
            kind = SubgoalKind.SUFFICIENT if is_nested or is_finite_sum else SubgoalKind.OPERANDS
            subgoal = _make_subgoal(kind, step, (left, right), "the operands are equal", ranges)
            yield subgoal._replace(fixed_names=fixed_names, bound_names=bound_names)


def _is_random(name: Expr, right: Expr) -> bool:
    """Return whether `name` has the letter of a random variable, or keeps a moment of its own on the side `right`."""
    return get_base_name(name) in _RANDOM_LETTERS or any(
        is_moment(part) and part.args == (name,) for part in walk(right)
    )


def _iterate_unbounded_subgoals(pair: Expr, step: StepContext) -> Iterator[Subgoal]:
    """Interpret integrals without bounds as antiderivatives, or else as integrals over the natural domain."""
    is_indefinite = any(
        part.op is ops.INTEGRAL and part.args[1].name in get_free_symbols(pair) for part in get_nodes(pair)
    )
    if step.relation == ops.EQ and is_indefinite and (sides := linear_operators.differentiate_sides(*pair.args)):
        yield _make_subgoal(SubgoalKind.OPERANDS, step, sides, "up to a constant of integration")
        return
    bounded = linear_operators.infer_integration_bounds(pair)
    if not has_unstated_bound(bounded) and not any(map(is_opaque, get_nodes(pair))):
        yield _make_subgoal(SubgoalKind.SUFFICIENT, step, bounded.args, "over the whole domain of the integrand")


def _has_comparable_arguments(left: Expr, right: Expr) -> bool:
    """Return whether both sides apply the same function to scalar arguments."""
    is_same_function = left.op is right.op is ops.APPLY and _get_signature(left) == _get_signature(right)
    return is_same_function and not has_op(left + right, *COMPARISONS, ops.AND, ops.DOTS, ops.INTEGER, ops.REAL)


def _get_signature(application: Expr) -> tuple[str, ...]:
    return application.name, *(arg.name if arg.op is ops.BAR else "" for arg in application.args)


def _infer_mean_lengths(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """Set the length of each sample mean to the upper bound of the step's sums over the same sequence."""
    if not (has_op(left, ops.MEAN) or has_op(right, ops.MEAN)):
        return left, right
    sums = [part for part in walk(left + right) if part.op in (ops.SUM, ops.PRODUCT) and part.args[3].op is ops.SYMBOL]
    bounds = {(inner.name, part.args[3]) for part in sums for inner in get_nodes(part.args[0]) if inner.op is ops.INDEX}

    def set_length(part: Expr, _: Binders) -> Expr | None:
        lengths = [bound for name, bound in bounds if name == part.name] if part.op is ops.MEAN else []
        return part.with_args(lengths) if len(lengths) == 1 and part.args[0].name in tuple("nNmMT") else None

    return rewrite_expr(left, set_length), rewrite_expr(right, set_length)
