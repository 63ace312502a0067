"""Choices, tolerances, manual problems, credit for parts, and follow-through."""

import pytest

from bayes_sym import InputError
from bayes_sym.grading.course.assignment_file import load_assignment, serialize_assignment

POSTERIOR_AND_MEAN = """
[[problem]]
id = "posterior"
answer = 'theta ~ Beta(9, 13)'
points = [1, 2]
[[problem]]
id = "mean"
answer = '9/22'
points = 2
[problem.follow_through]
answer = 'a/(a + b)'
from = { posterior = ["a", "b"] }
points = 1.5
"""
OTHER_KINDS = """
[[problem]]
id = "prior"
answer = "B"
choices = ["A", "B", "C"]
[[problem]]
id = "proper"
answer = "yes"
[[problem]]
id = "simulated"
answer = 0.684
tolerance = 0.01
[[problem]]
id = "relative"
answer = 250
relative_tolerance = 0.02
"""
MANUAL = """
[[problem]]
id = "half"
answer = '1/2'
[[problem]]
id = "essay"
manual = true
points = 3
[[problem]]
id = "plot"
manual = true
column = false
points = 2
"""


def test_choices_and_tolerances(compute_points):
    rows = [
        ["student", "prior", "proper", "simulated", "relative"],
        ["right", "(b)", "Yes.", "0.69", "246"],
        ["wrong", "C", "no", "0.70", "244"],
    ]
    assert compute_points(rows, OTHER_KINDS) == {"right": [1, 1, 1, 1], "wrong": [0, 0, 0, 0]}


@pytest.mark.parametrize(
    ("posterior", "mean", "expected"),
    [
        ("Beta(9, 13)", "9/22", [3, 2]),
        ("Beta(9, 13)", "9/21", [3, 0]),
        ("Beta(9, 12)", "9/21", [1, 1.5]),
        ("Beta(8, 13)", "0.381", [2, 1.5]),
        ("Beta(8, 12)", "9/22", [0, 2]),
        ("Beta(8, 12)", "8/12", [0, 0]),
        ("", "8/20", [0, 0]),
        ("see photo", "8/20", [None, None]),
        ("see photo", "9/22", [None, 2]),
        ("Gamma(8, 12)", "8/12", [0, None]),
    ],
)
def test_part_credit_and_follow_through(posterior, mean, expected, compute_points):
    rows = [["student", "posterior", "mean"], ["a", posterior, mean]]
    assert compute_points(rows, POSTERIOR_AND_MEAN) == {"a": expected}


def test_follow_through_depends_on_each_students_own_answer(compute_points):
    rows = [["student", "posterior", "mean"], ["a", "Beta(8, 12)", "0.4"], ["b", "Beta(7, 12)", "0.4"]]
    assert compute_points(rows, POSTERIOR_AND_MEAN, jobs=1) == {"a": [0, 1.5], "b": [0, 0]}


def test_follow_through_from_symbolic_answers_earns_full_points_by_default(grade_rows):
    assignment = """
    [[problem]]
    id = "mle"
    answer = 'x/n'
    assume = "0 < x < n"
    [[problem]]
    id = "variance"
    answer = 'x(n - x)/n^3'
    assume = "0 < x < n"
    follow_through = { answer = 'p*(1 - p)/n', from = { mle = "p" } }
    """
    rows = [["student", "mle", "variance"], ["a", "x/(n+1)", "x(n+1-x)/(n(n+1)^2)"]]
    score = grade_rows(rows, assignment).scripts[0].scores[1]
    assert (score.points, score.diagnosis) == (1, "follow-through")
    assert "follows correctly from your answer to mle" in score.feedback


def test_named_parts_earn_their_own_points_in_any_order(compute_points):
    assignment = "[[problem]]\nid = 'p'\nanswer = '(a, b) = (3, 4)'\npoints = [1, 2]"
    assignment += "\n[[problem]]\nid = 'q'\nanswer = '3/4'\nfollow_through = {answer = 'u/v', from = {p = ['u', 'v']}}"
    rows = [["student", "p", "q"], ["s", "b = 4, a = 5", "5/4"], ["t", "b = 4, a = 5", "4/5"]]
    assert compute_points(rows, assignment) == {"s": [2, 1], "t": [2, 0]}


def test_manual_problems_wait_for_a_person_and_count_in_the_total(grade_rows, tmp_path):
    rows = [["student", "half", "essay"], ["a", "1/2", "see file"], ["b", "1/2", "see file"], ["c", "1/2", ""]]
    grades = grade_rows(rows, MANUAL, output="out")
    assert grades.max_points == 6
    expected_entries = {("a", "essay"), ("b", "essay"), ("a", "plot"), ("b", "plot"), ("c", "plot")}
    assert {(entry.student, entry.problem) for entry in grades.review} == expected_entries
    (tmp_path / "out/review.csv").write_text("student,problem,points,entry\na,essay,2.5,\na,plot,correct,\n")
    scripts = grade_rows(rows, MANUAL, output="out").scripts
    assert [(script.total, script.pending_count) for script in scripts] == [(5.5, 0), (1, 2), (1, 1)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[1, 2]", "[1, 2, 3]", "one number for each of the answer's 2 parts"),
        ("[1, 2]", "[1, 'two']", "`points` must be from 0"),
        ("points = 2", "points = [1, 1]", "the answer has no parts"),
        ("a/(a + b)", "b/(a + b)", "which is not the answer"),
        ("a/(a + b)", "9/22", "has none of the symbols"),
        ('["a", "b"]', '"a"', "one symbol for each part"),
        ("{ posterior", "{ mean", "not a valid earlier problem"),
        ("1.5", "3", "`points` must be from 0 to 2"),
        ("points = 2", "manual = true", "`answer` has no effect"),
        ("points = 2", "column = false", "false with `manual = true`"),
        ("points = 2", "visibility = 'never'", "one of visible, hidden"),
    ],
)
def test_invalid_rules_are_refused(old, new, message, tmp_path):
    (tmp_path / "key.toml").write_text(POSTERIOR_AND_MEAN.replace(old, new))
    with pytest.raises(InputError, match=message):
        load_assignment(tmp_path / "key.toml")


def test_every_kind_survives_serialization(tmp_path):
    (tmp_path / "key.toml").write_text(f"visibility = 'hidden'\n{POSTERIOR_AND_MEAN}{OTHER_KINDS}{MANUAL}")
    assignment = load_assignment(tmp_path / "key.toml")
    (tmp_path / "copy.toml").write_text(serialize_assignment(assignment))
    assert load_assignment(tmp_path / "copy.toml") == assignment


def test_question_states_the_statistic_and_the_unit(compute_points):
    assignment = """
    [[problem]]
    id = "wait"
    question = "Find the posterior mean, in minutes."
    answer = '7.5'
    """
    answers = ["7.5", "450 seconds", "mean = 7.5, variance = 2", "7.5 hours", "variance = 7.5"]
    points = compute_points([["student", "wait"], *zip("abcde", answers, strict=True)], assignment)
    assert points == {"a": [1], "b": [1], "c": [1], "d": [0], "e": [None]}
