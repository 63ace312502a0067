import pytest

from bayes_sym import InputError


def make_form_rows(titles, *answer_rows):
    rows = [["1/2/2026 9:00", f"{index}@b.org", *answers] for index, answers in enumerate(answer_rows)]
    return [["Timestamp", "Email Address", *titles], *rows]


def test_column_option_selects_question(grade_rows, assignment_text):
    rows = make_form_rows(["Comments?", "B", "A"], ["no", "0.5", "x/n"])
    with pytest.raises(InputError, match="Give each a `column`"):
        grade_rows(rows)
    assignment = assignment_text.replace('"mle"', '"mle"\ncolumn = "A"').replace('"half"', '"half"\ncolumn = 4')
    grades = grade_rows(rows, assignment)
    assert (grades.columns, grades.scripts[0].total) == (((5, "A"), (4, "B")), 3)


def test_question_text_overrides_position(compute_points, assignment_text):
    assignment = assignment_text.replace('"mle"', '"mle"\nquestion = "Find P(X > 1)"')
    rows = make_form_rows(["Find P(X < 1)", "Find P(X > 1)"], ["0.5", "x/n"])
    assert compute_points(rows, assignment) == {"0@b.org": [2, 1]}


def test_id_in_another_title_does_not_override_position(compute_points):
    rows = make_form_rows(["Estimate it from half of the data", "What is the chance?"], ["x/n", "0.5"])
    assert compute_points(rows) == {"0@b.org": [2, 1]}


@pytest.mark.parametrize("ordered_count", [0, 3])
def test_shuffled_questions_are_rejected(ordered_count, grade_rows):
    rows = make_form_rows("AB", ["0.5", "x/n"], ["0.5", "x/n"], *[["x/n", "0.5"]] * ordered_count)
    with pytest.raises(InputError, match="seem to be shuffled"):
        grade_rows(rows)


def test_one_permuted_attempt_is_sent_to_review(compute_points):
    points = compute_points(make_form_rows("AB", ["0.5", "x/n"], ["x/n", "0.5"], ["0.5", "0.5"]))
    assert list(points.values()) == [[None, None], [2, 1], [0, 1]]
