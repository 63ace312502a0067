"""The maximum of a likelihood or a posterior: numeric search decides its existence, and the kernel proves it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from bayes_sym import numeric
from bayes_sym.algebra.intervals import Endpoint, Interval
from bayes_sym.algebra.solving import find_roots
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.likelihood.density_kernel import DensityKernel
from bayes_sym.inference.likelihood.reparameterization import Reparameterization
from bayes_sym.inference.results.cross_check import (
    Formula,
    build_nonexistent_result,
    build_undecided_result,
    cross_check_formula,
)
from bayes_sym.inference.results.decimals import WORKING_DIGITS, are_close, evaluate_formula
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.conditions import Assumptions, get_interior_assumptions, normalize_comparison
from bayes_sym.inference.symbolic.maximization import find_nonsmooth_points, find_stationary_points, prove_maximum
from bayes_sym.inference.symbolic.sample_context import Point, SampleContext, convert_to_expr, is_short_rational
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.inference.symbolic.simplification import has_radical
from bayes_sym.printing import to_text
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step

MAXIMIZATION_METHOD = "numeric maximization"
_MAX_INSEPARABLE_TERM_COUNT = 3  # with more terms, the zeros of the derivative have no useful closed form


class MaximizationProblem:
    """Maximizes `objective` over `variable` within `constraints`. A closed form is sought only with `density`."""

    def __init__(
        self,
        objective: Expr,
        variable: Expr,
        constraints: Assumptions,
        context: SampleContext,
        density: DensityKernel | None = None,
    ) -> None:
        self.objective, self.variable, self.constraints = objective, variable, constraints
        self.context, self.density = context, density
        self._data_optimum: numeric.Optimum | None = None

    @classmethod
    def from_kernel(cls, density: DensityKernel) -> MaximizationProblem:
        constraints = density.interval.to_assumptions(density.variable)
        return cls(density.expr, density.variable, constraints, density.context, density)

    def find_optimum(self, point: Point) -> numeric.Optimum:
        """Return the numeric optimum at `point`. The one at the data is cached."""
        if point is self.context.point and self._data_optimum is not None:
            return self._data_optimum
        optimum = numeric.maximize(self.objective, self.variable, point, self.constraints, digits=WORKING_DIGITS)
        if point is self.context.point:
            self._data_optimum = optimum
        return optimum

    def find_maximizer(self, point: Point) -> numeric.Value:
        """Return the numeric maximizer at `point`. Raises `numeric.Unknown` unless it exists and is unique."""
        optimum = self.find_optimum(point)
        if optimum.status != "unique":
            raise numeric.UnknownValueError("there is no single maximum")
        return optimum.location

    def derive_result(self, label: Expr, subject: str) -> Result:
        """Return the maximizer as a result. `subject` names the objective in the reason for a missing maximum."""
        if endpoint := self._find_unbounded_endpoint():
            reason = f"{subject} grows without bound as {to_text(self.variable)} tends to {to_text(endpoint.value)}"
            return build_nonexistent_result(label, reason)
        if self.context.is_numeric:
            try:
                optimum = self.find_optimum(self.context.point)
            except numeric.EvaluationError as error:
                return build_undecided_result(label, f"{MAXIMIZATION_METHOD} gave no value: {error.reason}")
            if optimum.status != "unique":
                return build_nonexistent_result(label, f"{subject} {_describe_optimum(optimum, self.variable)}")
        formula = self._derive_formula(self.density) if self.density else None
        return cross_check_formula(label, formula, self.context, self.find_maximizer, MAXIMIZATION_METHOD)

    def _find_unbounded_endpoint(self) -> Endpoint | None:
        if self.density is None or self.density.has_unexpanded_sum:
            return None
        for tail, endpoint in zip(self.density.estimate_tails(), self.density.interval, strict=True):
            if tail and self.context.decide_condition(tail.get_unbounded_condition()):
                return endpoint
        return None

    def _derive_formula(self, density: DensityKernel) -> Formula | None:
        """Return the first proved formula for the maximizer, or else the first unproved one."""
        unproved = None
        for form in density.generate_maximization_forms():
            with limit_search_time(0.1 if form.is_general and self.context.is_numeric else 0.2):
                for formula in self._generate_formulas(density, form):
                    if formula.verdict == Verdict.PROVED:
                        return formula
                    unproved = unproved or formula
        return unproved

    def _generate_formulas(self, density: DensityKernel, form: Reparameterization) -> Iterator[Formula]:
        """Yield each candidate maximizer of `form` as an unproved formula, and then as a proved one if possible."""
        variable, context, tails = self.variable, self.context, density.estimate_tails(form)
        # A kernel that decays faster than any power is undefined at the endpoint itself.
        low, high = (
            Endpoint(bound.value, bound.is_closed and not (tail and tail.decay))
            for bound, tail in zip(form.interval, tails, strict=True)
        )
        interval = Interval(low, high)
        bounds = interval.to_assumptions(variable)
        vanishing = tuple(
            normalize_comparison(tail.get_vanishing_condition()) for tail in tails if tail and not tail.is_regular
        )
        differentiation = StepRecorder(context.assumptions + form.conditions + bounds)
        roots = []
        if not density.is_inseparable or len(form.terms) <= _MAX_INSEPARABLE_TERM_COUNT:
            roots = find_stationary_points(differentiation, form.kernel, variable, find_roots)
        candidates = (*roots, *find_nonsmooth_points(form.kernel, variable, bounds), *self._rationalize_maximizer(form))
        for candidate in dict.fromkeys(candidates):
            if not self._matches_numeric_maximizer(form.expand_abbreviations(candidate)):
                continue
            is_stationary = candidate in roots
            interior = get_interior_assumptions(interval, candidate) if is_stationary else ()
            strongest = vanishing + tuple(map(normalize_comparison, interior))
            # A formula such as x/n may hold unconditionally at a closed endpoint, so that is tried first.
            choices = [(), vanishing, strongest] if low.is_closed or high.is_closed else [vanishing, strongest, ()]
            choices = [
                each for each in dict.fromkeys(choices) if not context.refutes_any(map(form.expand_abbreviations, each))
            ]
            if is_stationary and strongest in choices or context.is_numeric and not form.is_general:
                yield from self._propose_candidate(form, candidate, strongest, differentiation.steps)
            for conditions in () if _is_too_complex_to_prove(candidate) else choices:
                recorder = StepRecorder(context.assumptions + form.conditions + conditions + bounds)
                recorder.steps = differentiation.steps.copy()
                if prove_maximum(recorder, form.kernel, variable, candidate, is_stationary=is_stationary):
                    yield form.build_formula(candidate, recorder, form.conditions + conditions, context)
                    return

    def _propose_candidate(
        self, form: Reparameterization, candidate: Expr, conditions: Assumptions, steps: Sequence[Step]
    ) -> Iterator[Formula]:
        """Yield `candidate` as a formula for the numeric cross-check, if its `conditions` can be satisfied."""
        claim = node(ops.EQ, node(ops.ARGMAX, form.kernel, self.variable), candidate)
        recorder = StepRecorder()
        recorder.steps = [*steps, Step(claim, "A numeric search of the range ends here.", Verdict.CHECKED)]
        conditions = form.conditions + (conditions if form.is_general else ())
        formula = form.build_formula(candidate, recorder, conditions, self.context)
        if self.context.is_numeric or any(self.context.generate_points(formula.conditions)):
            yield formula

    def _rationalize_maximizer(self, form: Reparameterization) -> list[Expr]:
        """Return a short fraction near the numeric maximizer as a candidate, if `form` is numeric."""
        if form.is_general or not self.context.is_numeric:
            return []
        maximizer = self.find_maximizer(self.context.point)
        if type(maximizer) is not fmpq:
            maximizer = fmpq(*numeric.to_fraction(maximizer).limit_denominator(10**6).as_integer_ratio())
        return [convert_to_expr(maximizer)] if is_short_rational(maximizer) else []

    def _matches_numeric_maximizer(self, candidate: Expr) -> bool:
        if not self.context.is_numeric:
            return True
        with suppress(numeric.EvaluationError):
            return are_close(evaluate_formula(candidate, self.context.point), self.find_maximizer(self.context.point))
        return False


def _is_too_complex_to_prove(candidate: Expr) -> bool:
    return has_radical(candidate) or candidate.op is ops.POW and bool(get_free_symbols(candidate.args[1]))


def _describe_optimum(optimum: numeric.Optimum, variable: Expr) -> str:
    """Return the reason why `optimum` is not a unique maximum."""
    if optimum.is_unbounded:
        return "grows without bound, so it has no maximum"
    if optimum.status == "unattained":
        return f"has no maximum: it only approaches its highest value as {to_text(variable)} nears an end of its range"
    maximizers = " and ".join(map(numeric.format_value, optimum.locations[:4]))
    if optimum.status == "flat":
        return "has a flat top, so no maximum is the only one" + (
            f": {maximizers} are equally high" if maximizers else ""
        )
    return f"has several equally high maxima: {maximizers}"
