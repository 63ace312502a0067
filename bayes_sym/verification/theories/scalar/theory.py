"""Decide one relation between real numbers. What an ordinary claim does not need is imported lazily."""

from __future__ import annotations

from bayes_sym import kernel, numeric, tactics
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import COMPARISONS, Expr, node
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import summarize_nodes, walk
from bayes_sym.numeric.counterexamples.formatting import format_assignments, list_assignments
from bayes_sym.numeric.counterexamples.tester import Counterexample
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import TimeLimitError, checkpoint, get_remaining_seconds, time_limit
from bayes_sym.verification.decision import Cause, Witness
from bayes_sym.verification.theories.base import CONFLICT_REASON, InconclusiveError, Theory
from bayes_sym.verification.theories.scalar.witnesses import build_sentence, build_witness

_CROSS_CHECK_POINT_COUNT = 2  # for a proved claim whose values are estimates, as by quadrature
_MAX_FAILURE_RATIO = 0.1  # of inconclusive points to agreeing ones
_INEQUALITY_OPS = COMPARISONS - {ops.EQ, ops.NE}
_INEQUALITY_TIMEOUT = 3.0
_STEP_FUNCTIONS = frozenset(("floor", "ceil", "sign", "indicator", "cases"))
_PROBABILITY_OPERATORS = frozenset(("P", "p", "Pr", "E", "Var", "Cov"))


class ScalarTheory(Theory[Counterexample | Witness]):
    """A counterexample is a numeric `Counterexample`, or a `Witness` that the kernel has already certified."""

    def __init__(self, claim: Expr, context: Context, *, quick: bool) -> None:
        super().__init__(claim, context, quick=quick)
        self.tester = numeric.create_tester(claim, context)
        self._has_closed_form = False

    def run_spot_check(self) -> Counterexample | None:
        if self.tester.sampler.get_point(0) is None:
            if kernel.is_contradictory(self.context):
                raise InputError("the assumptions contradict each other")
            raise InconclusiveError("no point was found that meets the assumptions; they may contradict each other")
        if self.tester.is_estimated:
            return None
        return self.tester.run_spot_check((0, 3) if self.claim.op is ops.EQ else (0, 2, 3, 4, 6))

    def prove_claim(self) -> kernel.Proof | kernel.ProofFailure:
        return tactics.prove(self.claim, self.context)

    def cross_check_proof(self, proof: kernel.Proof) -> Counterexample | None:
        tester = self.tester
        for point in tester.iterate_points((1, 3, 0, 2, 5)) if tester.is_estimated else ():
            if len(tester.passing_points) >= (1 if self.quick else _CROSS_CHECK_POINT_COUNT):
                break
            if counterexample := tester.test_point(point):
                return counterexample
        if not tester.passing_points and not tester.near_tie_points:
            from bayes_sym.numeric.counterexamples.search import find_defined_point

            if counterexample := find_defined_point(tester, proof.conditions):
                return counterexample
        if not tester.passing_points and not tester.near_tie_points:
            self._require_defined_left_side()
            detail = (
                tester.failure_reasons[0]
                if tester.failure_reasons
                else "no point was found at which both sides have a value"
            )
            raise InconclusiveError(f"the kernel has a proof, but it could not be checked with numbers: {detail}")
        return None

    def probe_failure(self, failure: kernel.ProofFailure) -> Counterexample | Witness | None:
        if not self.tester.is_estimated:
            return self.tester.run_spot_check((1, 2))
        return self._test_closed_form(failure) or self.tester.run_spot_check()

    def retry_proof(self, failure: kernel.ProofFailure) -> kernel.Proof | kernel.ProofFailure:
        if self.claim.op in _INEQUALITY_OPS and not self.quick and (proof := self._prove_inequality()):
            return proof
        if not self.tester.is_estimated or self.quick or self._has_closed_form:
            return failure
        from bayes_sym.verification.closed_forms import iterate_antiderivatives

        candidates = tuple(iterate_antiderivatives(self.claim, self.context))
        if not candidates:
            return failure
        return tactics.prove(self.claim, self.context, antiderivatives=candidates) or failure

    def _prove_inequality(self) -> kernel.Proof | kernel.ProofFailure | None:
        """Search within part of the timeout, so that time is left to look for a counterexample."""
        try:
            with time_limit(min(_INEQUALITY_TIMEOUT, get_remaining_seconds() / 3)):
                return tactics.prove_inequality(self.claim, self.context)
        except TimeLimitError:
            checkpoint()
            return None

    def search_counterexample(self, failure: kernel.ProofFailure) -> Counterexample | Witness | None:
        from bayes_sym.numeric.counterexamples.search import find_counterexample

        tester = self.tester
        has_inconclusive_spot_check = bool(tester.failure_reasons)
        if (
            counterexample := find_counterexample(tester, failure.split_exprs, quick=self.quick)
            or self._find_exact_equality()
        ):
            return counterexample
        self._require_defined_left_side()
        # Extreme points may overflow. Failures that start at the simplest points may hide an undefined region.
        has_blind_region = has_inconclusive_spot_check and len(tester.failure_reasons) > _MAX_FAILURE_RATIO * len(
            tester.passing_points
        )
        if obstacle := tester.inconclusive_reason or (has_blind_region and tester.failure_reasons[0]):
            raise InconclusiveError(f"no proof was found ({failure.reason}), and {obstacle}")
        return None

    def check_singular_points(self) -> Counterexample | None:
        if self.claim.op is not ops.EQ:
            return None
        may_jump = self.tester.is_estimated or not _STEP_FUNCTIONS.isdisjoint(summarize_nodes(self.claim.args[0]).names)
        if not may_jump and not self.tester.singularities:
            return None
        from bayes_sym.verification.theories.scalar.singularities import find_nonremovable_singularity

        return find_nonremovable_singularity(self.tester, probe_denominators=may_jump)

    def describe_search(self) -> str:
        from bayes_sym.numeric.counterexamples.point_search import MAX_ESTIMATE_DIGITS
        from bayes_sym.numeric.evaluation.adaptive import MAX_DIGITS

        if self.claim.op in COMPARISONS and self.claim.op is not ops.EQ:
            return super().describe_search()
        digit_count = MAX_ESTIMATE_DIGITS if self.tester.is_estimated else MAX_DIGITS
        return f"{super().describe_search()}, to {digit_count:,} digits"

    def find_domain_conditions(self) -> tuple[Expr, ...]:
        from bayes_sym.algebra.domain import find_unproved_conditions

        return find_unproved_conditions(self.claim.args[0], self.context)

    def render_witness(self, counterexample: Counterexample | Witness) -> Witness:
        if isinstance(counterexample, Witness):
            return counterexample
        return build_witness(self.claim, self.context, counterexample)

    def certify_counterexample(self, counterexample: Counterexample | Witness) -> Witness:
        witness = counterexample if isinstance(counterexample, Witness) else self._certify_numerically(counterexample)
        if ")" in "".join(self.tester.keys) and (name := self._find_probability_operator()):
            reason = f"it depends on what {name}(...) stands for, which the assumptions do not say"
            raise InconclusiveError(reason, Cause.UNSUPPORTED)
        return witness

    def _certify_numerically(self, counterexample: Counterexample) -> Witness:
        """Shrink `counterexample`. Unless its values are exact or disjoint balls, confirm it by a second method."""
        tester = self.tester
        shrunk = tester.shrink_counterexample(counterexample)
        is_natural = tester.is_initial_point(shrunk.point) and 0 not in shrunk.point.values()
        is_certified = getattr(shrunk.detail, "certified", isinstance(shrunk.detail, numeric.UndefinedError))
        if is_certified and not tester.is_estimated:
            return self.render_witness(shrunk)._replace(is_natural=is_natural)
        from bayes_sym.verification.theories.scalar.confirmation import confirm_counterexample

        for candidate in (shrunk,) if shrunk is counterexample else (shrunk, counterexample):
            if witness := confirm_counterexample(tester, candidate):
                return witness._replace(is_natural=is_natural)
        raise InconclusiveError("one numeric method speaks against it, but a second does not confirm that")

    def _test_closed_form(self, failure: kernel.ProofFailure) -> Witness | None:
        """Search for a counterexample with each estimated side replaced by the kernel's closed form."""
        from bayes_sym.numeric.counterexamples.search import find_counterexample
        from bayes_sym.verification.closed_forms import substitute_closed_forms
        from bayes_sym.verification.theories.scalar.confirmation import are_estimates_consistent

        if (closed_claim := substitute_closed_forms(self.claim, self.context)) is None:
            return None
        self._has_closed_form = True
        exact_tester = numeric.create_tester(closed_claim, self.context)
        exact_tester.sampler = self.tester.sampler
        counterexample = exact_tester.run_spot_check() or find_counterexample(
            exact_tester, failure.split_exprs, quick=self.quick
        )
        if not counterexample:
            return None
        counterexample = exact_tester.shrink_counterexample(counterexample)
        if not are_estimates_consistent(self.tester, closed_claim, counterexample):
            raise InconclusiveError(CONFLICT_REASON, Cause.CONFLICT)
        return self.render_witness(counterexample)

    def _find_exact_equality(self) -> Witness | None:
        """Refute a strict relation at a point where the balls overlap and the kernel proves the sides equal."""
        for point in self.tester.near_tie_points[:3]:
            pairs = list_assignments(point, (self.claim,))
            if point.derived or any(name.op is not ops.SYMBOL or value.op is ops.TUPLE for name, value in pairs):
                continue
            equation = substitute(node(ops.EQ, *self.claim.args), {name.name: value for name, value in pairs})
            if tactics.prove(equation, ()):
                value, where = (
                    numeric.format_value(numeric.approximate(equation.args[0], digits=8)),
                    format_assignments(pairs),
                )
                return Witness(pairs, where, value, value, build_sentence(where, f"both sides are {value}"))
        return None

    def _require_defined_left_side(self) -> None:
        """Raise `InputError` if the left side was undefined at every point tested."""
        tester = self.tester
        if tester.left_side_error and not (
            tester.passing_points or tester.near_tie_points or tester.singularities or tester.failure_reasons
        ):
            raise InputError(f"the left side is undefined at every point tried: {tester.left_side_error.reason}")

    def _find_probability_operator(self) -> str:
        """Return the name of an undeclared probability or conditional moment in the claim, or "".

        It obeys laws that the sampled example functions do not, so those give no counterexample.
        """
        for part in walk(self.claim):
            if part.op is ops.APPLY and not self.context.is_function(part.name):
                has_events = any(arg.op in COMPARISONS or arg.name in ("|", ";") for arg in part.args)
                if has_events or part.name.partition("_")[0] in _PROBABILITY_OPERATORS:
                    return part.name
        return ""
