import pickle

import pytest

import bayes_sym

PRIOR, POSITIVE = {"ill": 0.008, "well": 0.992}, {"ill": 0.98, "well": 0.03}


def test_bayes_table_computes_exact_posterior():
    table = bayes_sym.bayes_table(PRIOR, POSITIVE)
    assert (table["ill"].text, table.evidence.text, table.verdict) == ("49/235", "47/1250", "proved")
    assert (table.choice, table.mle.text) == ("well", '"ill"')
    assert pickle.loads(pickle.dumps(table)) == table


def test_sequential_update_equals_batch_update():
    sequential = bayes_sym.bayes_table(bayes_sym.bayes_table(PRIOR, POSITIVE), POSITIVE)
    assert sequential.probabilities == bayes_sym.bayes_table(PRIOR, POSITIVE, POSITIVE).probabilities
    assert sequential.choice == "ill"


@pytest.mark.parametrize(
    ("reject", "best"), [(None, ("a",)), (0.2, ("reject",)), (0.4, ("a",)), (0.3, ("a", "reject"))]
)
def test_reject_action_is_selected_by_its_loss(reject, best):
    assert bayes_sym.least_risk({"a": 0.7, "b": 0.3}, reject=reject).best == best


def test_asymmetric_loss_changes_decision():
    decision = bayes_sym.least_risk([0.1, 0.9], {"treat": [0, 1], "wait": [20, 0]})
    assert (decision["treat"].text, decision["wait"].text, decision.choice) == ("9/10", "2", "treat")


def test_tied_decision_has_no_choice():
    decision = bayes_sym.least_risk([1 / 3, 1 / 3, 1 / 3])
    assert decision.choice is None and "tied" in decision.decision.reason
