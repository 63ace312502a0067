"""Decide one relation between matrices: check the shapes, test exact points, and ask the kernel for a proof."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from bayes_sym import kernel
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import COMPARISONS, ONE, Expr, node, symbol
from bayes_sym.core.matrices import Property, ShapeError, declare_property, get_declarations, get_keys, has_matrices
from bayes_sym.core.traversal import get_free_symbols, get_nodes, get_operations
from bayes_sym.numeric.matrices.arithmetic import UnsupportedError
from bayes_sym.numeric.matrices.sampling import Sizes, is_satisfied
from bayes_sym.numeric.matrices.tester import GENERIC_BOUND, MatrixTester, Outcome, Trial, get_word_degree
from bayes_sym.printing import assumptions_to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.precision import working_precision
from bayes_sym.tactics.matrices import search_proof
from bayes_sym.tactics.search import STANDARD_TACTICS
from bayes_sym.verification.decision import Cause, Decision, Witness, combine_decisions
from bayes_sym.verification.theories.base import InconclusiveError, Theory
from bayes_sym.verification.theories.matrices.ambiguities import find_ambiguity
from bayes_sym.verification.theories.matrices.gaussians import build_moment_claims
from bayes_sym.verification.theories.matrices.witnesses import build_shape_witness, build_witness, describe_shape_error
from bayes_sym.verification.theories.scalar.theory import ScalarTheory
from bayes_sym.verification.verdict import Verdict

_SEARCH_BITS = 3400
_SEARCH_SEED_COUNT = 4
_SPECIAL_POINT_COUNT = 20
_MAX_SEARCH_SIZE = 12
_MAX_CALCULUS_SIZE = 4
_CALCULUS_OPS = frozenset((ops.GRADIENT, ops.INTEGRAL, ops.ARGMAX, ops.ARGMIN, "E", "Var", "Cov"))
_PIECEWISE_OPERATIONS = frozenset(("abs", "sqrt", ops.NORM))


class MatrixTheory(Theory[Trial]):
    def __init__(self, claim: Expr, context: Context, *, quick: bool) -> None:
        super().__init__(claim, context, quick=quick)
        self.declarations = get_declarations(tuple(context))
        self.tester = MatrixTester(claim, self.declarations)
        self.patterns = list(self.tester.sampler.iterate_size_patterns())
        self.trials: list[Trial] = []

    def decide_claim(self) -> Decision:
        if self.claim.op is ops.DISTRIBUTED_AS and (claims := build_moment_claims(self.claim, self.declarations)):
            return combine_decisions(
                MatrixTheory(claim, self.context, quick=self.quick).decide_claim() for claim in claims
            )
        if decision := self._check_shapes():
            return self._check_refutation(decision)
        if decision := self._decide_scalar_claim():
            return decision
        try:
            decision = self._check_refutation(super().decide_claim())
        except UnsupportedError as error:
            return Decision(Verdict.UNDECIDED, str(error), cause=Cause.UNSUPPORTED)
        if decision.verdict == Verdict.REFUTED and not self.quick:
            return decision._replace(holds_if=self._find_missing_assumptions())
        return decision

    def _check_refutation(self, decision: Decision) -> Decision:
        """Return `decision`, unless it refutes a claim whose notation is ambiguous."""
        if decision.verdict == Verdict.REFUTED and (reason := find_ambiguity(self.claim, self.context)):
            return Decision(Verdict.UNDECIDED, reason, cause=Cause.AMBIGUOUS)
        return decision

    def _check_shapes(self) -> Decision | None:
        """Refute a claim whose right side does not fit. Raise `InputError` for any other shape error."""
        if self.declarations.conflicting_keys:
            raise InputError(f"{self.declarations.conflicting_keys[0]} is declared with two different shapes")
        if self.claim.op not in (*COMPARISONS, ops.PROPTO, ops.PLUS_CONST):
            return Decision(
                Verdict.UNDECIDED, "this relation between matrices is not supported", cause=Cause.UNSUPPORTED
            )
        for subject, exprs in (
            ("an assumption", self.context),
            ("the left side", self.claim.args[:1]),
            ("", [self.claim]),
        ):
            try:
                for expr in exprs:
                    self.declarations.get_shape(expr)
            except ShapeError as error:
                if subject:
                    raise InputError(f"{subject} has a shape error: {describe_shape_error(error)}") from None
                if (error.expr == self.claim and self.claim.op is not ops.EQ) or self._has_size_equations():
                    return Decision(Verdict.UNDECIDED, describe_shape_error(error), cause=Cause.UNSUPPORTED)
                return Decision.from_witness(build_shape_witness(error))
        return None

    def _has_size_equations(self) -> bool:
        """Return whether the assumptions may force two differently named sizes to be equal."""
        size_keys = set(self.tester.sampler.shape_names)
        constraints = [
            item for item in self.declarations.constraints if size_keys & get_keys(item) and item.op is ops.EQ
        ]
        ranks = [names for names in self.declarations.properties.values() if sum("rank" in name for name in names) > 1]
        return bool(constraints or ranks)

    def _decide_scalar_claim(self) -> Decision | None:
        """Decide a claim about scalars that no assumption relates to the matrices of its problem."""
        matrix_keys = self.declarations.shapes.keys()
        matrix_assumptions = [item for item in self.context if has_matrices(item) or matrix_keys & get_keys(item)]
        scalar_assumptions = [item for item in self.context if item not in matrix_assumptions]
        restrictions = [item for item in matrix_assumptions if item.op is not ops.SHAPE]
        linked_keys = get_keys(*matrix_assumptions) if restrictions else set(matrix_keys)
        for _ in scalar_assumptions:  # to the transitive closure
            linked_keys |= get_keys(*(item for item in scalar_assumptions if linked_keys & get_keys(item)))
        if has_matrices(self.claim) or linked_keys & get_keys(self.claim):
            return None
        for name in self.tester.sampler.shape_names:
            scalar_assumptions += [node(ops.INTEGER, symbol(name)), node(ops.GE, symbol(name), 1)]
        return ScalarTheory(self.claim, Context(scalar_assumptions), quick=self.quick).decide_claim()

    def _find_failure(self, trials: Iterator[Trial]) -> Trial | None:
        for trial in trials:
            self.trials.append(trial)
            if trial.outcome is Outcome.FAILS:
                return trial
        return None

    def run_spot_check(self) -> Trial | None:
        trials = map(self.tester.run_trial, self.patterns)
        if self.claim.op in (ops.LT, ops.GT, ops.NE):  # these fail at points that a generic draw misses, such as 0
            special = (
                self.tester.run_trial(self.patterns[-1], seed, min(seed, 1)) for seed in range(_SPECIAL_POINT_COUNT)
            )
            return self._find_failure(chain(trials, special))
        return self._find_failure(trials)

    def prove_claim(self) -> kernel.Proof | kernel.ProofFailure:
        return search_proof(self.claim, self.context, STANDARD_TACTICS)[0]

    def cross_check_proof(self, proof: kernel.Proof) -> Trial | None:
        """Also demand a point that meets the conditions of `proof`, at each size where the left side is defined."""
        operations = get_operations(self.declarations.expand_definitions(self.claim))
        is_optimum = not operations.isdisjoint((ops.ARGMAX, ops.ARGMIN))
        if is_optimum and ops.INVERSE not in operations and any(item.op is ops.PROPERTY for item in proof.conditions):
            raise InconclusiveError(
                f"the optimum is unique only where {', '.join(assumptions_to_text(proof.conditions))}"
            )
        ones = self.tester.sampler.create_sizes([1] * len(self.patterns[0]))
        if failure := self._find_failure(iter([self.tester.run_trial(ones)])):
            return failure
        has_held = any(trial.outcome is Outcome.HOLDS for trial in self.trials)
        if not has_held and (failure := self._find_failure(self._iterate_search_trials())):
            return failure
        self._require_general_sizes()
        for trial in self.trials if proof.conditions else ():
            is_defined = trial.point and trial.outcome is not Outcome.LEFT_UNDEFINED and trial.point.sizes != ones
            if trial.point and is_defined and not self._meets_conditions(trial, proof.conditions):
                conditions = ", ".join(assumptions_to_text(proof.conditions))
                raise InconclusiveError(f"it was proved only where {conditions}, which the assumptions do not give")
        return None

    def _meets_conditions(self, trial: Trial, conditions: tuple[Expr, ...]) -> bool:
        """Return whether `conditions` hold at the point of `trial` or, failing that, at a generic one of its sizes."""
        assert trial.point is not None
        with working_precision(self.tester.bits):
            for seed in range(3):
                current = self.tester.run_trial(trial.point.sizes, seed, GENERIC_BOUND) if seed else trial
                if current.point and all(is_satisfied(item, current.point.evaluator, 0) for item in conditions):
                    return True
        return False

    def _require_general_sizes(self) -> None:
        """Refuse a claim that has no point, or one only where sizes that the declarations keep apart are equal."""
        holding = [trial.point.sizes for trial in self.trials if trial.point and trial.outcome is Outcome.HOLDS]
        undefined = [trial for trial in self.trials if trial.outcome is Outcome.LEFT_UNDEFINED]
        if not holding:
            if undefined and all(trial.outcome is not Outcome.RIGHT_SINGULAR for trial in self.trials):
                raise InputError(f"the left side is undefined at every point tried: {undefined[0].reason}")
            raise InconclusiveError("no point was found that meets the assumptions and where both sides are defined")
        names = self.tester.sampler.shape_names
        if undefined and not any(_are_general(sizes, names) for sizes in holding):
            raise InconclusiveError(f"the left side is defined only for special values of {', '.join(names)}")

    def _iterate_search_trials(self) -> Iterator[Trial]:
        tester, sampler = self.tester, self.tester.sampler
        is_calculus = not _CALCULUS_OPS.isdisjoint(get_operations(self.claim))
        largest = min(get_word_degree(self.declarations.expand_definitions(self.claim)) + 1, _MAX_SEARCH_SIZE)
        for seed in range(1, 2 if self.quick else _SEARCH_SEED_COUNT):
            for sizes in (*self.patterns, *sampler.iterate_size_patterns(1)):
                yield tester.run_trial(sizes, seed, (2, 3, 30)[seed % 3])
        for sizes in list(sampler.iterate_size_patterns(max(_MAX_CALCULUS_SIZE if is_calculus else largest, 4)))[:3]:
            with suppress(UnsupportedError):
                yield tester.run_trial(sizes, 0, 9)

    def search_counterexample(self, failure: kernel.ProofFailure) -> Trial | None:
        self.tester.bits = self.tester.bits if self.quick else _SEARCH_BITS
        if counterexample := self._find_failure(self._iterate_search_trials()):
            return counterexample
        self._require_general_sizes()
        if obstacle := self._find_search_obstacle():
            raise InconclusiveError(f"no proof was found ({failure.reason}), and {obstacle}")
        return None

    def _find_search_obstacle(self) -> str:
        """Return why sample points cannot justify `checked`, or an empty string."""
        claim = self.declarations.expand_definitions(self.claim)
        if claim.op in COMPARISONS and claim.op is not ops.EQ:
            return "sample points cannot confirm an inequality between matrices"
        if any(part.op is ops.EQ for item in self.declarations.constraints for part in get_nodes(item)):
            return "sample points cannot cover the solutions of an assumed equation"
        if any(trial.outcome is Outcome.RIGHT_SINGULAR for trial in self.trials):
            return "the right side is undefined at some sizes"
        powers = [part for part in get_nodes(claim) if part.op is ops.POW and part.args[1].op is ops.DIV]
        squares = [part.args[0] for part in get_nodes(claim) if part.op is ops.POW and part.args[0].op is ops.NORM]
        operations = [part for part in get_nodes(claim) if (part.name or part.op) in _PIECEWISE_OPERATIONS]
        if powers or len(operations) > len(squares):
            return "it may differ in a region that the sample points miss"
        return ""

    def render_witness(self, counterexample: Trial) -> Witness:
        with working_precision(self.tester.bits):
            return build_witness(counterexample, self.declarations)

    def certify_counterexample(self, counterexample: Trial) -> Witness:
        variables = [part.args[1] for part in get_nodes(self.claim) if part.op is ops.GRADIENT]
        for variable in variables:
            if Property.SYMMETRIC in self.declarations.get_properties(variable) and self._holds_if_symmetrized(
                variable
            ):
                reason = f"it depends on the convention for a gradient by the symmetric matrix {variable.name}"
                raise InconclusiveError(reason, Cause.AMBIGUOUS)
        return self.render_witness(self.tester.shrink_counterexample(counterexample))

    def _holds_if_symmetrized(self, variable: Expr) -> bool:
        """Return whether the claim may hold with the gradient G taken as (G + Gᵀ)/2, or as G + Gᵀ off the diagonal."""
        left, right = self.claim.args
        if left.op is not ops.GRADIENT or self.claim.op is not ops.EQ:
            return False
        total = left + node(ops.TRANSPOSE, left)
        diagonal = Expr(ops.ELEMENTWISE, (left, node(ops.IDENTITY, self.declarations.get_shape(variable)[0])), "*")
        claims = (node(ops.EQ, variant, right) for variant in (total / 2, total - diagonal))
        return any(passes_spot_check(claim, self.context) for claim in claims)

    def _find_missing_assumptions(self) -> tuple[Expr, ...]:
        """Return the fewest assumptions of symmetry and positivity that were found to make the claim hold."""
        declarations, claim = self.declarations, self.declarations.expand_definitions(self.claim)
        added = []
        for name in map(symbol, sorted(get_free_symbols(claim) - set(self.tester.sampler.size_names))):
            row_count, column_count = declarations.get_shape(name)
            if name.name not in declarations.shapes and declarations.is_unrestricted(name.name):
                added.append(node(ops.GT, name, 0))
            elif row_count == column_count != ONE and Property.SYMMETRIC not in declarations.get_properties(name):
                added.append(declare_property(name, Property.SYMMETRIC))

        def holds_with(assumptions: list[Expr]) -> bool:
            context = self.context.add_assumptions(*assumptions)
            if not assumptions or not passes_spot_check(self.claim, context):
                return False
            with suppress(InputError):
                return MatrixTheory(self.claim, context, quick=True).decide_claim().is_confirmed
            return False

        if not holds_with(added):
            return ()
        for candidate in list(added):
            others = [item for item in added if item != candidate]
            added = others if holds_with(others) else added
        return tuple(added)


def _are_general(sizes: Sizes, names: list[str]) -> bool:
    return len({sizes[name] for name in names} - {1}) == len(names)


def passes_spot_check(claim: Expr, context: Context, *, relative_tolerance: float = 0) -> bool:
    """Return whether `claim` has fitting shapes, holds at an exact point and fails at none of a few. It is no proof."""
    declarations = get_declarations(tuple(context))
    has_held = False
    with suppress(ShapeError, UnsupportedError):
        declarations.get_shape(claim)
        tester = MatrixTester(claim, declarations)
        for sizes in tester.sampler.iterate_size_patterns():
            trial = tester.run_trial(sizes, 0, 9)
            if trial.outcome is Outcome.FAILS and not (relative_tolerance and trial.is_close(relative_tolerance)):
                return False
            has_held = has_held or trial.outcome in (Outcome.HOLDS, Outcome.FAILS)
        return has_held
    return False
