"""Identities and equations as the links of a chain."""

import pytest

from bayes_sym.parsing import read, read_problem
from bayes_sym.verification import Cause
from bayes_sym.verification.chain import ChainChecker, check_step
from bayes_sym.verification.links import LinkKind, classify_link

COIN = ["n, x integer", "0 < x < n", "0 < theta < 1"]
CONFIRMED_VERDICTS = ("proved", "checked")


def decide_step(before, after, assume=(), relation="="):
    reading = read_problem([before, after], assume).interpretations[0]
    return check_step(*reading.exprs, reading.assumptions, relation=relation)


@pytest.mark.parametrize(
    ("before", "relation", "after", "verdict"),
    [
        ("(a+b)^2", "=", "a^2+2ab+b^2", "proved"),
        ("(a+b)^2", "=", "a^2+b^2", "refuted"),
        ("49/235", "=", "0.209", "proved"),
        ("49/235", "approx", "0.21", "proved"),
        ("49/235", "approx", "0.29", "refuted"),
        ("0.2085/0.008", "approx", "26", "proved"),
        ("log(1+a)", "approx", "a", "undecided"),
        ("1.96*0.0693", "=", "0.1359", "undecided"),
        ("1.96*0.0693", "=", "0.1539", "refuted"),
        ("(1/3, 2/3)", "=", "(0.333, 0.667)", "proved"),
        ("a^2", ">=", "2a - 1", "proved"),
    ],
)
def test_identity_step_verdict(before, relation, after, verdict):
    assert decide_step(before, after, relation=relation).verdict == verdict


@pytest.mark.parametrize(
    ("before", "after", "assume"),
    [
        ("x/theta - (n-x)/(1-theta) = 0", "x(1-theta) = (n-x) theta", COIN),
        ("x(1-theta) = (n-x) theta", "x = n theta", COIN),
        ("x = n theta", r"\hat\theta = x/n", COIN),
        ("t^2 = 4", "t = 2", []),
        ("t^2 = 2", "2 t^2 - 1 = 3", []),
        ("-n/s + S/s^3 = 0", "s^2 = S/n", ["n, s, S > 0"]),
        ("log(p/(1-p)) = z", "p/(1-p) = e^z", ["0 < p < 1"]),
        ("n/l - sum(x_i) = 0", "n = l sum(x_i)", ["n integer", "n >= 1", "l > 0", "x_i > 0"]),
    ],
)
def test_valid_equation_step_is_confirmed(before, after, assume):
    assert decide_step(before, after, assume).verdict in CONFIRMED_VERDICTS


@pytest.mark.parametrize(
    ("before", "after", "assume"),
    [
        ("x/theta - (n-x)/(1-theta) = 0", "x(1-theta) = (n+x) theta", COIN),
        ("x = n theta", "theta = n/x", COIN),
        ("2t + 3 = 7", "2t = 10", []),
        ("t^2 = 2", "t = 3/2", []),
        ("-n/s + S/s^3 = 0", "s = S/n", ["n, s, S > 0"]),
    ],
)
def test_invalid_equation_step_has_a_witness(before, after, assume):
    decision = decide_step(before, after, assume)
    assert decision.verdict == "refuted"
    assert decision.witness.left != decision.witness.right


def test_choosing_a_double_root_is_not_refuted():
    assert decide_step("t (t-2)^2 = 0", "(t-2)^2 = 0").verdict != "refuted"


def test_equation_with_a_new_symbol_is_undecided():
    assert decide_step("2t = 4", "u = 7").verdict == "undecided"


def test_implied_equation_keeps_the_conditions_of_its_proof():
    decision = decide_step("a t = b", "a^2 t^2/(b - 1) = b^2/(b - 1)")
    assert decision.verdict == "proved"
    assert decision.conditions


def test_invalid_step_is_undecided():
    decision = decide_step("log(-1 - t^2)", "0")
    assert (decision.verdict, decision.cause) == ("undecided", Cause.INVALID_INPUT)


@pytest.mark.parametrize(
    ("link", "is_standalone", "kind"),
    [
        ("t (t + 1) = t^2 + t", True, LinkKind.IDENTITY),
        ("n t = x", True, LinkKind.EQUATION),
        ("n t = x", False, LinkKind.IDENTITY),
        ("n t - x = 0", False, LinkKind.EQUATION),
        ("n + x = n x", True, LinkKind.IDENTITY),
    ],
)
def test_link_is_classified_by_its_unknowns(link, is_standalone, kind):
    checker = ChainChecker(parameters=("n", "x"))
    assert checker.classify_link(*read(link).args, is_standalone=is_standalone) == kind


@pytest.mark.parametrize(
    ("link", "kind"),
    [
        ("2 x + 1 = 3 y", LinkKind.EQUATION),
        ("exp(x) = 3 x", LinkKind.EQUATION),
        ("x (x + y) = 2 y", LinkKind.AMBIGUOUS),
        ("(a + b)^2 = a^2 + b^2", LinkKind.IDENTITY),
        ("1/(x + 1) = 1/x + 1", LinkKind.IDENTITY),
    ],
)
def test_link_without_declared_parameters_is_classified_by_its_form(link, kind):
    assert classify_link(*read(link).args) == kind


def test_checker_decides_under_its_assumptions_and_local_conditions():
    checker, before, after = ChainChecker([read("a > 0")]), read("sqrt(a^2 b^2)"), read("a b")
    assert checker.decide_step(before, after).verdict == "refuted"
    assert checker.decide_step(before, after, conditions=(read("b > 0"),)).verdict == "proved"
