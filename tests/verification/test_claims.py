"""`prove`, as a function and as a command."""

import json
import pickle
from pathlib import Path

import pytest

from bayes_sym import InputError, prove
from bayes_sym.cli import main
from bayes_sym.verification import CONFIRMED


def load_written_claims():
    for line in Path(__file__).with_name("claims.txt").read_text("utf-8").splitlines()[1:]:
        claim, _, assume = line[2:].partition(" @ ")
        yield {"truth": line[0] == "T", "claim": claim, "assume": assume.split(";") if assume else []}


@pytest.mark.parametrize("source", ["labelled", "written"])
@pytest.mark.slow
def test_no_verdict_is_wrong_and_nearly_all_are_decided(cases, source):
    claims = cases("claims") if source == "labelled" else list(load_written_claims())
    verdicts = [(case, prove(case["claim"], case["assume"], timeout=60).verdict) for case in claims]
    wrong = [case for case, verdict in verdicts if verdict in (("refuted",) if case["truth"] else CONFIRMED)]
    assert wrong == []
    assert sum(verdict == "undecided" for _, verdict in verdicts) <= 0.02 * len(claims)


@pytest.mark.parametrize(
    ("claim", "assume", "extra"),
    [("sqrt(s^2/n) = s/sqrt(n)", "n > 0", ["s > 0"]), ("x <= x^2", "x >= 0", ["x integer"]), ("x = 2x", (), [])],
)
def test_missing_assumption_is_reported(claim, assume, extra):
    assert prove(claim, assume).as_json()["holds_if"] == extra


def test_domain_conditions_are_listed():
    assert prove("(x^2 - 1)/(x - 1) = x + 1").conditions
    assert prove("x + 1 = (x^2 - 1)/(x - 1)").verdict in CONFIRMED


@pytest.mark.parametrize(
    ("claim", "assume", "message"),
    [
        ("x = 1", ["x > 1", "x < 0"], "contradict"),
        ("log(-1 - x^2) = 0", [], "undefined"),
        ("x + 1", [], "needs a relation"),
        ("a t propto t", [], "which symbol varies"),
    ],
)
def test_bad_input_is_never_a_vacuous_proof(claim, assume, message):
    with pytest.raises(InputError, match=message):
        prove(claim, assume)


def test_results_pickle_and_render():
    result = prove("sqrt(x^2) = x")
    assert pickle.loads(pickle.dumps(result)) == result
    assert r"\sqrt{" in result._repr_latex_() and "refuted" in result._repr_latex_()


@pytest.mark.parametrize(
    ("claim", "status", "verdict"),
    [
        ("-x = 0 - x", 0, "proved"),
        ("x = 2x", 1, "refuted"),
        ("x = )", 2, "unreadable"),
        ("f(x+y) = f(x)+f(y)", 3, "undecided"),
    ],
)
def test_command_exit_status_matches_the_verdict(capsys, claim, status, verdict):
    assert main(["prove", claim, "--json"]) == status
    reply = json.loads(capsys.readouterr().out)
    assert reply["verdict"] == verdict and {"read_as", "witness", "reason"} <= set(reply)
