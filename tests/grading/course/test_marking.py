import pytest


@pytest.mark.parametrize(("rule", "expected"), [("last", [0, 1]), ("first", [0, 0]), ("best", [2, 0])])
def test_attempt_rule_selects_attempt(rule, expected, grade_rows, assignment_text):
    rows = [["student", "mle", "half"], ["a", "n", "3"], ["a", "x/n", "3"], ["a", "n", "1/2"]]
    grades = grade_rows(rows, f'attempts = "{rule}"\n{assignment_text}')
    assert [score.points for score in grades.scripts[0].scores] == expected
    assert "a has 3 attempts" in grades.notes[0]


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("2026/09/25 9:00:00 p. m. EST", "2026/09/25 11:00:00 a. m. EST"),
        ("2026/09/25 9:00:00 PM GMT+1", "2026/09/25 11:00:00 AM GMT+1"),
        ("01/10/2026 10:00:00", "25/09/2026 10:00:00"),
        ("10/01/2026 10:00:00", "09/25/2026 10:00:00"),
    ],
)
def test_attempts_are_sorted_by_timestamp(later, earlier, compute_points):
    rows = [["student", "time", "mle", "half"], ["a", later, "x/n", ""], ["a", earlier, "n/x", ""]]
    assert compute_points(rows) == {"a": [2, 0]}


def test_known_mistake_gets_its_points_and_message(grade_rows):
    score, blank = grade_rows([["half", "Student ID", "MLE"], ["", "b", "1-x/n"]]).scripts[0].scores
    assert (score.mark, score.points, score.feedback, blank.mark) == (
        "incorrect",
        0.5,
        "That counts the tails.",
        "blank",
    )


def test_incorrect_answers_are_grouped_by_value(grade_rows):
    assignment = "[[problem]]\nid = 'p'\nanswer = 't^a'\nassume = 't, a > 0'\nup_to = 'factor'\nvariable = 't'"
    grades = grade_rows([["student", "p"], *enumerate(["t^(a+1)", "2a t t^a", "t^(a-1)"])], assignment)
    first, second, third = (script.scores[0].group_id for script in grades.scripts)
    assert first == second != third


def test_timeout_affects_only_its_answer(compute_points):
    rows = [["student", "mle", "half"], ["a", "x/n", "sum_{k=1}^{10^12} sin(k^2)/k^3"], ["b", "x/n", "1/2"]]
    assert compute_points(rows, timeout=0.5) == {"a": [2, None], "b": [2, 1]}
