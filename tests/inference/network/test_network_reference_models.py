"""Course models against values from closed forms and from product Gauss rules on scipy's densities."""

import json
from pathlib import Path

import pytest

from bayes_sym import derive

LINES = Path(__file__).with_name("reference_models.jsonl").read_text("utf-8").splitlines()
CASES = {case["id"]: case for case in map(json.loads, LINES)}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_queries_and_evidence_match_reference_values(case):
    arguments = {key: case[key] for key in ("likelihood", "prior", "assume", "data", "query")}
    calculation, expected = derive(**arguments, results="log_evidence", plots=False, timeout=120), case["expect"]
    assert calculation.improper is expected.get("improper", False)
    for answer, value in zip(calculation.queries, expected.get("query", [None]), strict=True):
        assert answer.value is None if value is None else float(answer) == pytest.approx(float(value), rel=2e-10)
    if "log_evidence" in expected:
        assert float(calculation.log_evidence) == pytest.approx(float(expected["log_evidence"]), rel=2e-10)
    else:
        assert calculation.log_evidence.value is None
