"""Models with values from mpmath, computed independently; and the same models without their numbers."""

import json
import re
from decimal import Decimal
from pathlib import Path

import pytest

from bayes_sym import derive

SCORED = ("mle", "map", "mean", "variance", "log_evidence")
FILES = (Path(__file__).parents[1] / "cases" / "models.jsonl", Path(__file__).with_name("more_models.jsonl"))
MODELS = [json.loads(line, parse_float=str) for path in FILES for line in path.read_text("utf-8").splitlines()]
CONJUGATE_MODELS = [model for model in MODELS if model["kind"] == "table"]


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS, ids=lambda model: model["id"])
def test_results_match_reference_values(model):
    options = {key: model[key] for key in ("parameter", "assume", "data")}
    calculation = derive(model["likelihood"], model["prior"], **options, results=SCORED, timeout=120)
    expected = model["expect"]
    assert calculation.improper is expected.get("improper", False)
    for name in SCORED[2:] if calculation.improper else SCORED:
        if name in expected:
            assert (
                abs(Decimal(calculation[name].value) - Decimal(expected[name])) <= abs(Decimal(expected[name])) / 10**17
            )
            assert calculation[name].verdict == "proved" or model["kind"] != "table"
        else:
            assert calculation[name].value is None and not calculation[name].exists and calculation[name].reason


@pytest.mark.slow
@pytest.mark.parametrize("model", CONJUGATE_MODELS[:9], ids=lambda model: model["id"])
def test_symbolic_formula_matches_reference_values(model):
    values = {}

    def replace_number(number):
        values[name := "abkm"[len(values)]] = float(number[0])
        return name

    prior = re.sub(r"\d+(\.\d+)?", replace_number, model["prior"])
    calculation = derive(
        model["likelihood"], prior, assume=model["assume"], results=[*SCORED, "posterior"], timeout=120
    )
    assert calculation.verdict == "proved" and calculation.posterior.formula.op == "distribution"
    for name in SCORED:
        value = calculation[name].to_numpy()(x=[float(x) for x in model["data"]], **values)
        assert value == pytest.approx(float(model["expect"][name]), rel=1e-10)
