"""Mutation tests: each bundled derivation is rejected once its conclusion or its assumptions are altered."""

import copy

import pytest

from bayes_sym import Derivation, InputError
from bayes_sym.authoring import proof_state
from bayes_sym.authoring.discovery import get_bundled_derivations
from bayes_sym.authoring.proof_state import DerivationFailure
from bayes_sym.core import ops
from bayes_sym.core.expr import node, number
from bayes_sym.runtime.timeouts import time_limit
from bayes_sym.verification import Decision

pytestmark = pytest.mark.slow

PROVED_IDS = [id for id, definition in get_bundled_derivations().items() if definition.expect != "refuted"]
# These derivations are about constants, or hold wherever their terms are defined.
UNCONDITIONAL = """product-rule disease-test-ml disease-test-map disease-test-posterior point-null interval-hypothesis
    credible-interval critical-set bayes-squared-loss optimal-code-example optimal-classifier-outside-h""".split()
REVERSED = {ops.LT: ops.GT, ops.LE: ops.GT, ops.GT: ops.LT, ops.GE: ops.LT, ops.NE: ops.EQ}


@pytest.fixture(autouse=True)
def disable_search(boards, monkeypatch):
    """Disable the counterexample search, which would mask an unsound kernel rule."""
    monkeypatch.setattr(proof_state, "decide", lambda *_: Decision("undecided"))


def build_mutants(claim):
    """Return variants of `claim` with a wrong sign or an off-by-one error."""
    if claim.op == ops.FORALL:
        return [claim.with_args([mutant, *claim.args[1:]]) for mutant in build_mutants(claim.args[0])]
    left, right = claim.args
    if claim.op in REVERSED:
        return [node(REVERSED[claim.op], left, right)]
    if claim.op == ops.APPROX:
        return [node(ops.LT, left, right - 1), node(ops.GT, left, right + 1)]
    if right.op == ops.TUPLE:
        wrong = [right.with_args([change, *right.args[1:]]) for change in (-right.args[0], right.args[0] + 1)]
    elif right.op in (ops.ARGMAX, ops.ARGMIN):
        wrong = [right.with_args([-right.args[0], *right.args[1:]])]
    else:
        wrong = [right + 1] if claim.op == ops.PROPTO or right == number(0) else [-right, right + 1]
    return [node(claim.op, left, side) for side in wrong]


@pytest.mark.parametrize("id", PROVED_IDS)
def test_a_wrong_sign_or_an_off_by_one_is_rejected(boards, id):
    assert boards[id].verdict == "proved"
    claim, facts = boards[id].claims[0]
    for mutant in build_mutants(claim):
        builder = copy.copy(boards[id])
        builder.steps = []
        with time_limit(20), pytest.raises(DerivationFailure):
            builder.confirm_claim(mutant, "", tuple(fact for fact in facts if fact not in builder.assumptions))


class DerivationWithoutAssumption(Derivation):
    """A derivation that omits the assumption `dropped`. It runs no numeric checks, so only the kernel can reject it."""

    def __init__(self, dropped):
        super().__init__(run_numeric_checks=False)
        self.dropped = dropped

    def assume(self, *assumptions, **options):
        super().assume(*(text for text in assumptions if text != self.dropped), **options)


def is_proved_without(id, assumption):
    builder = DerivationWithoutAssumption(assumption)
    try:
        with time_limit(20):
            get_bundled_derivations()[id].script(builder)
    except (DerivationFailure, InputError):
        return False
    return builder.verdict == "proved"


@pytest.mark.parametrize("id", [id for id in PROVED_IDS if id not in UNCONDITIONAL])
def test_derivation_fails_without_some_assumption(boards, id):
    markers = ("<", ">", "=", "positive", "rank")
    conditions = [text for text in boards[id].notation.assumption_texts if any(marker in text for marker in markers)]
    assert not all(is_proved_without(id, condition) for condition in conditions)
