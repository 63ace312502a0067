"""Decide one relation between probabilities, densities, entropies or moments of arbitrary random variables."""

from __future__ import annotations

from bayes_sym import kernel
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import COMPARISONS, Expr, node
from bayes_sym.core.functions import FUNCTIONS, Category
from bayes_sym.core.probability.statement import Statement
from bayes_sym.core.traversal import get_nodes
from bayes_sym.numeric.tables.generation import SIMPLE_TRIAL_COUNT
from bayes_sym.numeric.tables.search import TableCounterexample, TableTester
from bayes_sym.numeric.tables.shrinking import shrink_counterexample
from bayes_sym.numeric.values import UndefinedError
from bayes_sym.runtime.errors import InputError
from bayes_sym.tactics.probability.combinations import MAX_COLUMNS, QUICK_COLUMNS, find_certificate
from bayes_sym.verification.decision import Cause, Witness
from bayes_sym.verification.theories.base import InconclusiveError, Theory
from bayes_sym.verification.theories.probability.ambiguities import find_ambiguity
from bayes_sym.verification.theories.probability.witnesses import build_witness

_INEQUALITIES = (ops.LT, ops.LE, ops.GT, ops.GE)
_SEARCH_TRIAL_COUNT = 240
_SPOT_CHECK_TRIAL_COUNT = 2
_QUICK_TRIAL_COUNT = 8
_EQUALITY_TRIAL_COUNT = 60  # a false equality fails on almost every table
_MIN_PASSED_FRACTION = 0.5


class ProbabilityTheory(Theory[TableCounterexample]):
    def __init__(self, claim: Expr, context: Context, *, quick: bool) -> None:
        super().__init__(claim, context, quick=quick)
        self.statement = Statement(claim, context)
        self.tester = TableTester(self.statement)
        self._trial_count = 0

    def run_spot_check(self) -> TableCounterexample | None:
        return self._run_trials(SIMPLE_TRIAL_COUNT if self.claim.op in _INEQUALITIES else _SPOT_CHECK_TRIAL_COUNT)

    def _run_trials(self, total_count: int) -> TableCounterexample | None:
        """Run the trials that remain of the first `total_count`."""
        trials, self._trial_count = range(self._trial_count, total_count), max(self._trial_count, total_count)
        return self.tester.run_trials(trials)

    def prove_claim(self) -> kernel.Proof | kernel.ProofFailure:
        return self._search_proof(QUICK_COLUMNS)

    def probe_failure(self, failure: kernel.ProofFailure) -> TableCounterexample | None:
        """Run the whole search, which costs less than the larger linear programs of `retry_proof`."""
        is_generic = self.claim.op is ops.EQ and self._is_smooth()
        count = _QUICK_TRIAL_COUNT if self.quick else _EQUALITY_TRIAL_COUNT if is_generic else _SEARCH_TRIAL_COUNT
        return self._run_trials(count)

    def retry_proof(self, failure: kernel.ProofFailure) -> kernel.Proof | kernel.ProofFailure:
        return failure if self.quick or self.claim.op not in _INEQUALITIES else self._search_proof(MAX_COLUMNS)

    def _search_proof(self, max_columns: int) -> kernel.Proof | kernel.ProofFailure:
        certificate = find_certificate(self.claim, self.context, max_columns)
        return kernel.prove_by_certificate("probability", self.claim, self.context, certificate)

    def cross_check_proof(self, proof: kernel.Proof) -> TableCounterexample | None:
        tester = self.tester
        trials = range(SIMPLE_TRIAL_COUNT if tester.passed_count else 0, _SEARCH_TRIAL_COUNT)
        enough = 1 if self.quick or tester.solver.equations else tester.passed_count + 1
        if counterexample := tester.run_trials(trials, enough, positive=True):
            return counterexample
        if not tester.passed_count:
            raise InconclusiveError(
                f"the kernel has a proof, but it could not be checked with numbers: {self._explain()}"
            )
        return None

    def search_counterexample(self, failure: kernel.ProofFailure) -> TableCounterexample | None:
        tester = self.tester
        if not tester.passed_count:
            raise InconclusiveError(f"no proof was found ({failure.reason}), and {self._explain()}")
        is_thorough = not self.quick and tester.passed_count >= self._trial_count * _MIN_PASSED_FRACTION
        if not (is_thorough and self._are_tables_representative()):
            evidence = (
                f"it holds on the {tester.passed_count} joint tables tried, but it may fail for other distributions"
            )
            raise InconclusiveError(f"no proof was found ({failure.reason}); {evidence}")
        return None

    def describe_search(self) -> str:
        return f"it holds on all {self.tester.passed_count} joint tables tried"

    def render_witness(self, counterexample: TableCounterexample) -> Witness:
        return build_witness(self.tester, counterexample)

    def certify_counterexample(self, counterexample: TableCounterexample) -> Witness:
        if reason := find_ambiguity(self.statement, self.context) or self._find_objection(counterexample):
            raise InconclusiveError(reason, Cause.AMBIGUOUS)
        if not self.quick:
            counterexample = shrink_counterexample(
                self.tester, counterexample, lambda candidate: not self._find_objection(candidate)
            )
        return self.render_witness(counterexample)

    def _find_objection(self, counterexample: TableCounterexample) -> str:
        """Return why `counterexample` does not refute the claim, or ""."""
        if reason := self.tester.find_continuity_gap(counterexample):
            return reason
        is_unit_dependent = self.tester.holds_in_bits(counterexample)
        return "it depends on whether information is in nats or in bits" if is_unit_dependent else ""

    def _explain(self) -> str:
        """Return why no table could be tested. Raise `InputError` if the left side is defined on none."""
        tester = self.tester
        if not tester.valid_count:
            return "no joint table was found that meets the assumptions; they may contradict each other"
        is_undefined = all(isinstance(error, UndefinedError) and error.side == 0 for error in tester.errors)
        if is_undefined and tester.valid_count >= _QUICK_TRIAL_COUNT and not self.statement.varying:
            raise InputError(f"the left side is undefined on every joint table tried: {tester.errors[0].reason}")
        return tester.errors[0].reason

    def _is_smooth(self) -> bool:
        """Return whether the claim is analytic in the probabilities and values, so that it fails generically."""
        for part in get_nodes(node(ops.TUPLE, *self.statement.claim.args)):
            is_piecewise = part.op is ops.CALL and FUNCTIONS[part.name].category == Category.PIECEWISE
            is_root = part.name in ("sqrt", "root") or (part.op is ops.POW and part.args[1].op is not ops.NUMBER)
            if is_piecewise or is_root or part.op in COMPARISONS:
                return False
        return True

    def _are_tables_representative(self) -> bool:
        """Return whether the tables that the search draws cover all the distributions that the assumptions allow."""
        statement = self.statement
        if (
            len(statement.independences) > 1
            or statement.constraints
            or statement.premises
            or self.tester.generator.sequences
        ):
            return False
        if self.claim.op is ops.EQ:
            return self._is_smooth()
        has_only_events = (
            set(self.tester.generator.names) <= statement.space.events and not self.tester.generator.scalar_names
        )
        return has_only_events and self.claim.op in (ops.LE, ops.GE) and len(self.tester.generator.names) <= 2
