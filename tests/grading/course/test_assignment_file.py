from pathlib import Path

import pytest

from bayes_sym import InputError
from bayes_sym.grading.course.assignment_file import load_assignment, serialize_assignment

HOMEWORK = Path(__file__).parents[3] / "examples" / "class" / "homework.toml"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("'x/n'", "'x/(n'", "problem mle: .*cannot be read"),
        ("'1/2'", "'frobnicate(3, 4)'", "problem half: .*frobnicate"),
        ("'1/2'", "'qbx(p, q)'", "problem half: .*qbx"),
        ("points = 2", "pionts = 2", "unknown key `pionts` .did you mean `points`"),
        ('"0 < x < n"', '"0 < x < n", "n < 0"', "contradict"),
        ("'(n-x)/n'", "'1-(n-x)/n'", "it equals the answer"),
        ("points = 0.5", "points = 3", "from 0 to 2"),
        ("'1/2'", "'1/0'", "problem half: .*undefined"),
        ("'1/2'", '"\\frac12"', "between single quotes"),
        ("'1/2'", '"\\alpha"', "between single quotes"),
        ('"half"', '"mle"', "the same id"),
        ("title", "format = 2\ntitle", "a later release"),
        ("answer = '1/2'", "derivation = 'no-such-result'", "no-such-result"),
    ],
)
def test_invalid_assignment_is_rejected_before_marking(old, new, message, grade_rows, assignment_text, tmp_path):
    with pytest.raises(InputError, match=message):
        grade_rows([["student", "mle", "half"], ["a", "1", "1"]], assignment_text.replace(old, new), "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_derivation_provides_the_key(compute_points):
    assignment = '[[problem]]\nid = "map"\nderivation = "beta-binomial-map"'
    rows = [["student", "map"], ["a", "(x+α-1)/(n+α+β-2)"], ["b", "(x+α)/(n+α+β)"]]
    assert compute_points(rows, assignment) == {"a": [1], "b": [0]}
    rows = [["student", "map"], ["a", "Beta(α+x, β+n-x)"], ["b", "Beta(x, n-x)"]]
    assert compute_points(rows, assignment.replace("binomial-map", "binomial-posterior")) == {"a": [1], "b": [0]}


def test_serialization_round_trips(tmp_path):
    assignment = load_assignment(HOMEWORK)
    (tmp_path / "copy.toml").write_text(serialize_assignment(assignment), "utf-8")
    copy = load_assignment(tmp_path / "copy.toml")
    assert copy.problems == tuple(problem._replace(question="") for problem in assignment.problems)
