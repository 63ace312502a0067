"""A seeded slice of each generator in benchmarks/soundness/, and the checks that the benchmark can fail."""

import re
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import pytest

from bayes_sym import check

ROOT = Path(__file__).parents[2]


@pytest.fixture
def runner(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return import_module("benchmarks.soundness.runner")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("generator", "case_count"),
    [("formulas", 300), ("rules", 150), ("probability", 80), ("matrices", 40), ("distributions", 20)],
)
def test_generated_cases_get_no_wrong_verdict(runner, generator, case_count):
    results = [runner.run_case(seed, generator) for seed in range(case_count)]
    assert [str(result) for result in results if result.is_error] == []
    assert sum(result.status == "right" for result in results) >= case_count / 2


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "x = x", "truth": False},
        {"text": "2", "truth": True, "reference": "1"},
        {"text": "1", "truth": None, "reference": "1"},
        {"text": "x = 2x", "truth": False, "kernel_claim": "x = x"},
        {"text": "P(A, B) = P(A) P(B)", "truth": False, "confirm_witness": lambda witness: False},
    ],
)
def test_outcome_that_contradicts_the_oracle_is_wrong(runner, monkeypatch, fields):
    monkeypatch.setattr(runner, "TIMEOUT", 60)
    monkeypatch.setattr(runner, "KERNEL_TIMEOUT", 60)
    assert runner.judge_case(runner.Case("formula", **fields))[0] == "wrong"


@pytest.mark.parametrize(
    ("reference", "answer", "mark"),
    [
        ("5+factorial(k)", "Using Bayes' theorem, the result is 5+k!.", "correct"),
        ("μ (7−θ) × k!", "So we get μ × (−θ+7)k!", "correct"),
        ("-k!", "Using Bayes' theorem, the result is −k!.", "correct"),
        (r"-\ln(\sum_{i=1}^nx_i)-e^{7-\lambda}", r"w = nie -e^{7-\lambda} - \ln(\sum x_i)", "undecided"),
    ],
)
def test_answer_that_the_benchmark_found_has_its_mark(reference, answer, mark):
    assert check(reference, answer, ["n positive integer", "k integer", "0 <= k <= n", "x_i > 0"]).mark == mark


def test_report_counts_wrong_verdicts_and_crashes(runner, capsys):
    results = [runner.Result(0, "rules", status, "", False, 0) for status in ("right", "not decided", "wrong", "crash")]
    assert runner.print_report(results) == 2
    assert capsys.readouterr().out.splitlines()[-1].split()[:6] == ["total", "4", "1", "1", "1", "1"]


def test_only_the_runner_imports_the_product():
    paths = (ROOT / "benchmarks" / "soundness").glob("*.py")
    importers = {path.name for path in paths if re.search(r"(from|import) bayes_sym", path.read_text("utf-8"))}
    assert importers == {"runner.py", "__main__.py"}


def test_rule_oracle_distinguishes_rounded_from_exact_values(runner):
    evaluate_claim = import_module("benchmarks.soundness.rule_oracle").evaluate_claim
    for left in ("exp(exp(v))**exp(1)", "max(exp(exp(v)), 1)", "2 - min(exp(-exp(v)), 1)"):  # each is above 1
        assert [evaluate_claim(left, ">", "1", {"v": Fraction(v)}) for v in (-1, -400)] == ["holds", "inconclusive"]
