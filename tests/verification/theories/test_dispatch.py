"""The types of a claim select its theory, and the shared procedure assigns the verdict."""

import pytest

from bayes_sym import prove, read, tactics
from bayes_sym.core.context import Context
from bayes_sym.core.signatures import Kind
from bayes_sym.parsing import read_problem
from bayes_sym.verification import Cause, Witness, decide, theories
from bayes_sym.verification.theories.base import InconclusiveError, Theory


@pytest.mark.parametrize(
    ("claim", "kind"),
    [
        ("a + 1 > a", Kind.SCALAR),
        ("E[X + a] = E[X] + a", Kind.RANDOM_VARIABLE),
        ("E[I(X > 0)] <= 1", Kind.EVENT),
        ("x ~ Beta(a, b)", Kind.DISTRIBUTION),
    ],
)
def test_kind_is_selected_by_priority(claim, kind):
    reading = read_problem([claim]).interpretations[0]
    assert theories.select_kind(reading.exprs[0], reading.assumptions) == kind


def test_kind_without_a_theory_is_undecided():
    decision = decide(read("x ~ Beta(a, b)"))
    assert (decision.verdict, decision.cause) == ("undecided", Cause.UNSUPPORTED)


def test_registration_redirects_only_its_kind(monkeypatch):
    monkeypatch.setitem(theories.THEORIES, Kind.RANDOM_VARIABLE, None)
    assert prove("X + X = 2 X", "X random").verdict == "undecided"
    assert prove("a + a = 2 a").verdict == "proved"


class StubTheory(Theory):
    """Uses the real kernel; every numeric stage except the spot check returns or raises `outcome`."""

    outcome = None

    def run_spot_check(self):
        return None

    def prove_claim(self):
        return tactics.prove(self.claim, self.context)

    def search_counterexample(self, _):
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome

    cross_check_proof = search_counterexample

    def render_witness(self, counterexample):
        return Witness((), "", "1", "2", counterexample)


@pytest.mark.parametrize(
    ("claim", "outcome", "verdict", "cause"),
    [
        ("1 = 1", None, "proved", None),
        ("1 = 1", "It fails.", "undecided", Cause.CONFLICT),
        ("1 = 1", InconclusiveError("no point"), "undecided", None),
        ("1 = 2", None, "checked", None),
        ("1 = 2", "It fails.", "refuted", None),
        ("1 = 2", InconclusiveError("no point"), "undecided", None),
    ],
)
def test_verdict_combines_the_proof_and_the_search(claim, outcome, verdict, cause):
    theory = StubTheory(read(claim), Context(), quick=True)
    theory.outcome = outcome
    decision = theory.decide_claim()
    assert (decision.verdict, decision.cause) == (verdict, cause)
