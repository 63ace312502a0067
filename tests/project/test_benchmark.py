"""In the benchmark of each answer alone, a repeated answer costs as much as a new one."""

import sys
from pathlib import Path

import pytest


def count_calls(function, case):
    call_count = 0

    def record_event(_frame, event, _argument):
        nonlocal call_count
        call_count += event == "call"

    sys.setprofile(record_event)
    try:
        function(case)
    finally:
        sys.setprofile(None)
    return call_count


def test_no_cache_outlives_an_answer(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from without_caches import mark_answer

    def measure_cost(name):
        reference, answer = f"log({name}^2) + Gamma({name} + 1)", f"2 log({name}) + {name} Gamma({name})"
        return count_calls(mark_answer, {"reference": reference, "answer": answer, "assume": [f"{name} > 0"]})

    for name in ("q_0", "q_1"):  # imports, and tables of constants
        measure_cost(name)
    assert measure_cost("q_2") == pytest.approx(measure_cost("q_2"), rel=0.02)
