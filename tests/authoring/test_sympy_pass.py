"""SymPy derives each conclusion without its stated answer, and a wrong answer fails that pass on its own."""

import json
from dataclasses import replace

import pytest

from bayes_sym import Derivation, derivation, write_report
from bayes_sym.authoring import definitions
from bayes_sym.authoring.sympy_pass import find_sympy_answer
from bayes_sym.reports.terminal import serialize_writeup
from bayes_sym.verification.writeup import SympyPass

pytestmark = pytest.mark.slow

GENERAL_IDS = (
    "binomial-mle beta-binomial-map beta-normalizer posterior-predictive mse-is-gaussian-mle mdl-is-map".split()
)


def run_script(script):
    return derivation("mine")(script).run(timeout=60)


def find_mutant_answer(builder, mutate):
    """Run the pass alone, without the kernel, on the first conclusion with a changed right side."""
    goal = builder.sympy_goals[0]
    left, right = goal.claim.args
    return find_sympy_answer(builder, replace(goal, claim=goal.claim.with_args((left, mutate(right)))))


def test_every_bundled_result_agrees_and_most_are_general(writeups):
    assert [id for id, writeup in writeups.items() if not writeup.sympy.answers[0].agrees] == []
    assert all(writeup.sympy.agrees for writeup in writeups.values())
    general_ids = {id for id, writeup in writeups.items() if writeup.sympy.scope == "general"}
    assert len(general_ids) >= 40 and general_ids >= set(GENERAL_IDS)


@pytest.mark.parametrize(
    "id", ["binomial-mle", "beta-binomial-map", "beta-normalizer", "posterior-predictive", "gaussian-normalized"]
)
def test_a_wrong_stated_answer_fails_the_pass_on_its_own(boards, id):
    answer = find_mutant_answer(boards[id], lambda right: right * 9 / 10)
    assert answer.agrees is False
    assert answer.text == boards[id].sympy.answers[0].text


@pytest.mark.parametrize("id", ["woodbury-identity", "ridge-is-map"])
def test_a_wrong_stated_matrix_fails_the_pass_on_its_own(boards, id):
    assert find_mutant_answer(boards[id], lambda right: -right).agrees is False


@pytest.mark.parametrize("id", ["mse-is-gaussian-mle", "mdl-is-map"])
def test_the_opposite_objective_does_not_agree(boards, id):
    assert not find_mutant_answer(boards[id], lambda right: right.with_args((-right.args[0], right.args[1]))).agrees


def test_a_disagreement_fails_a_proved_result(monkeypatch):
    def disagree(builder, timeout):
        return SympyPass((find_mutant_answer(builder, lambda right: right + 1),))

    monkeypatch.setattr(definitions, "run_sympy_pass", disagree)
    writeup = run_script(lambda d: d.conclude("integral(2 t, t, 0, 1) = 1"))
    assert (writeup.verdict, writeup.sympy.agrees) == ("undecided", False)
    assert "SymPy derives 1" in writeup.reason


def test_no_answer_is_reported_and_is_no_failure():
    writeup = run_script(lambda d: d.conclude("exp(x) >= 1 + x"))
    sympy_key = serialize_writeup(writeup)["sympy"]
    assert (writeup.verdict, sympy_key["agrees"], sympy_key["result"]) == ("proved", None, None)


def test_a_stationary_minimum_is_no_disagreement():
    def script(d):
        d.assume("0 <= t <= 3")
        d.conclude("argmax((t - 1)^2, t) = 3")

    assert run_script(script).sympy.agrees is not False


def test_an_instance_is_reported_as_one():
    def script(d):
        d.assume("n integer", "n >= 1", sequences=["x"])
        d.conclude("sum(x_i - xbar, i, 1, n) = 0", instance={"n": 3})

    writeup = run_script(script)
    assert (writeup.sympy.agrees, writeup.sympy.scope, writeup.sympy.answers[0].instance) == (
        True,
        "instance",
        "$n = 3$",
    )


def test_the_notebook_of_a_user_runs_and_fails_on_a_changed_answer(tmp_path, run_notebook):
    def script(d: Derivation):
        d.assume("lambda, gamma > 0")
        d.conclude("integral(gamma t exp(-lambda t), t, 0, inf) = gamma/lambda^2")

    (path,) = write_report(run_script(script), tmp_path / "mine.ipynb")
    assert run_notebook(path).returncode == 0
    notebook = json.loads(path.read_text("utf-8"))
    source = notebook["cells"][-2]["source"]
    source[:] = [line.replace("stated = ", "stated = 2*") for line in source]
    path.write_text(json.dumps(notebook))
    assert "AssertionError" in run_notebook(path).stderr
