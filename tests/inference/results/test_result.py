import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bayes_sym import InputError, derive, write_report

BERNOULLI = "x ~ Bernoulli(theta)"


def test_to_numpy_evaluates_formulas_on_arrays(symbolic_calculation, numeric_calculation):
    mode = symbolic_calculation.map.to_numpy()
    assert mode(n=10, s=np.array([3, 0]), alpha=0.5, beta=2) == pytest.approx([2.5 / 10.5, np.nan], nan_ok=True)
    assert mode(x=[[1, 0, 1], [1, 0, 0]], alpha=2, beta=2) == pytest.approx([0.6, 0.4])
    grid = np.linspace(-1, 2, 3001)
    assert numeric_calculation.posterior.to_numpy("theta")(grid).sum() / 1000 == pytest.approx(1)
    peak = symbolic_calculation.posterior.to_numpy()(theta=0.5, n=10**6, s=500_000, alpha=1, beta=1)
    assert peak == pytest.approx(2000 / math.sqrt(2 * math.pi), rel=1e-5)
    with pytest.raises(InputError, match="needs a value for"):
        mode(n=3)


def test_results_are_picklable_and_thread_safe(numeric_calculation):
    assert pickle.loads(pickle.dumps(numeric_calculation)).as_json() == numeric_calculation.as_json()
    with ThreadPoolExecutor(3) as pool:
        calculation = pool.map(
            lambda k: derive(BERNOULLI, f"theta ~ Beta({k}, 2)", data=[1], results="map", timeout=120), (1, 2, 3)
        )
    assert [each.map.text for each in calculation] == ["1/2", "2/3", "3/4"]


def test_symbolic_report_contains_formula(symbolic_calculation, tmp_path):
    write_report(symbolic_calculation, path := tmp_path / "coin.md")
    assert r"\frac{s + \alpha}{n + \alpha + \beta}" in path.read_text("utf-8")
