import pytest

from bayes_sym import InputError


def test_rows_without_unique_id_are_marked(compute_points):
    rows = [["id", "name", "mle", "half"], ["", "", "x/n", "1"], ["7", "Ann", "x/n", ""], ["7", "Ben", "", ""]]
    assert list(compute_points(rows)) == ["line 2", "7 (Ann)", "7 (Ben)"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["7", "a@example.edu", "Ann"], ["", "A@example.edu", ""]),
        (["7", "", "Ann Lee"], ["", "", "ann lee"]),
        (["7", "a@example.edu", "Robert"], ["7.0", "a@example.edu", "Bob"]),
        (["7", "", "José"], ["7", "", "Jose"]),
    ],
)
def test_rows_of_one_student_are_merged(first, second, compute_points):
    rows = [["id", "email", "name", "mle", "half"], [*first, "n/x", "1"], [*second, "x/n", "1/2"]]
    assert compute_points(rows) == {"7": [2, 1]}


@pytest.mark.parametrize("rounded_id", ["2.02401E+11", "2,02401E+11", "2E+11"])
def test_rounded_ids_are_rejected(rounded_id, compute_points):
    with pytest.raises(InputError, match="line 2: a spreadsheet rounded the id"):
        compute_points([["id", "mle", "half"], [rounded_id, "x/n", "1"], [rounded_id, "n/x", "1"]])


def test_email_replaces_rounded_id(grade_rows):
    rows = [["2.02401E+11", email, "x/n", "1"] for email in ("a@example.edu", "b@example.edu")]
    students = [script.student for script in grade_rows([["id", "email", "mle", "half"], *rows]).scripts]
    assert [(student.id, student.sis_id) for student in students] == [("a@example.edu", ""), ("b@example.edu", "")]
