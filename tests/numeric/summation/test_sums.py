import pytest

from bayes_sym import prove


@pytest.mark.slow
@pytest.mark.parametrize(("relation", "is_refuted"), [("<=", False), (">=", True)])
def test_a_finite_sum_that_cannot_be_estimated_is_no_counterexample(relation, is_refuted):
    claim = f"exp(sum(k, k, 1, n)/n) {relation} sum(exp(k), k, 1, n)/n"
    assert (prove(claim, ["n integer", "n >= 1"]).verdict == "refuted") is is_refuted
