"""Explanations from the proof record, labels, abbreviations and the dependency graph."""

import pytest

from bayes_sym import derivation, read, to_text
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.parsing import read_assumptions
from bayes_sym.reports.abbreviation import abbreviate_steps, count_storeys
from bayes_sym.reports.dependency_graph import build_graph
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step


def record_claim(claim, assume=()):
    recorder = StepRecorder(read_assumptions(assume))
    assert recorder.prove_claim(read(claim), "")
    return recorder.steps


@pytest.mark.parametrize(
    ("claim", "assume", "expected"),
    [
        ("integral(t^a (1 - t)^b, t, 0, 1) = B(a + 1, b + 1)", ["a, b > 0"], "Beta integral $B(a + 1, b + 1)$"),
        ("argmax(t - t^2, t) = 1/2", [], "positive at all smaller values and negative at all larger values"),
        ("argmin(t^2 - t, t) = 1/2", [], "negative at all smaller values and positive at all larger values"),
        ("argmax(2 t, t) = 1", ["0 <= t <= 1"], "positive at all smaller values. So this is the global maximum"),
    ],
)
def test_a_step_is_explained_from_its_proof(claim, assume, expected):
    assert expected in record_claim(claim, assume)[-1].reason


def test_a_gaussian_integral_shows_its_completed_square():
    square, _ = record_claim("integral(exp(2 a t - t^2), t, -inf, inf) = sqrt(pi) exp(a^2)")
    assert square.reason.startswith("Complete the square in $t$")
    assert (to_text(square.statement.args[1]), square.verdict) == ("exp(-(t - a)^2)", "proved")


def test_an_abbreviation_keeps_the_value_and_its_bound_variable():
    statement = read("y = integral((a/t)/(b/(1 + t)), t, 1, 2)")
    definition, step = abbreviate_steps([Step(statement, "")])
    assert to_text(definition.statement) == "A_1(t) = b/(1 + t)"
    assert count_storeys(step.statement) == 3
    assert replace_subtree(step.statement, *definition.statement.args) == statement


@pytest.mark.slow
def test_a_label_stands_for_its_formula_in_the_statement():
    def script(d):
        d.conclude(d.label("hat_theta", "argmax(theta - theta^2, theta)"), "1/2")

    writeup = derivation("mine")(script).run(timeout=60)
    assert to_text(writeup.conclusions[0].statement) == "hat_theta = 1/2"
    assert to_text(writeup.notation[0].statement) == "hat_theta = argmax(theta - theta^2, theta)"


def test_the_graph_omits_implied_edges_and_isolated_results():
    graph = build_graph({"a": [], "b": ["a"], "c": ["a", "b", "absent"], "d": []})
    assert [node.id for node in sorted(graph.nodes, key=lambda node: node.x)] == ["a", "b", "c"]
    assert len(graph.paths) == 2
