import csv

import pytest


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(("encoding", "separator"), [("utf-8", ";"), ("cp1252", ","), ("utf-16", "\t")])
def test_decisions_persist_and_apply_only_to_their_answer(encoding, separator, compute_points, tmp_path):
    rows = [["student", "mle", "half"], ["a", "k/n", "1/2"], ["b", "x/n", "see photo"]]
    assert compute_points(rows, output="out") == {"a": [None, 1], "b": [2, None]}
    marks = [row[2:5] for row in read_csv(tmp_path / "out/marks.csv")[1:]]
    assert marks == [["review", "1", "review"], ["2", "review", "review"]]
    assert len(read_csv(tmp_path / "out/canvas.csv")) == 2

    header, first, second = read_csv(tmp_path / "out/review.csv")
    first[header.index("points")], first[header.index("comment")] = "1,5", "Écris x."
    with (tmp_path / "out/review.csv").open("w", newline="", encoding=encoding, errors="replace") as file:
        csv.writer(file, delimiter=separator).writerows([header, first, second])
    for _ in range(2):
        assert compute_points(rows, output="out") == {"a": [1.5, 1], "b": [2, None]}
    assert "Écris x." in (tmp_path / "out/feedback/a.html").read_text("utf-8")
    expected_rows = [["Points Possible", "", "", "", "", "3"], ["a", "", "", "a", "", "2.5"]]
    assert read_csv(tmp_path / "out/canvas.csv")[1:] == expected_rows

    assert compute_points([rows[0], ["a", "m/n", "1/2"]], output="out") == {"a": [None, 1]}
    assert "Écris x." in (tmp_path / "out/review.csv").read_text("utf-8")


def fill_in_review(path, row_index, points, comment=""):
    header, *rows = read_csv(path)
    rows[row_index][header.index("points")], rows[row_index][header.index("comment")] = points, comment
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def test_equal_answers_are_decided_once(compute_points, tmp_path):
    header, review_path = ["student", "mle", "half"], tmp_path / "out/review.csv"
    rows = [["a", "k/n", ""], ["b", r"\frac{k}{n}", ""], ["c", "k/n", ""], ["d", "m/n", ""]]
    compute_points([header, *rows], output="out")
    assert [row[:2] for row in read_csv(review_path)[1:]] == [["a, b, c", "3 students"], ["d", "d"]]

    fill_in_review(review_path, 0, "1")
    with review_path.open("a", encoding="utf-8") as file:
        file.write("c,,mle,,,,2,,\n")
    for _ in range(2):
        points = compute_points([header, *rows, ["late", "k ÷ n", ""]], output="out")
        assert {student: row[0] for student, row in points.items()} == {"a": 1, "b": 1, "c": 2, "d": None, "late": 1}
    assert compute_points([header, rows[1]], output="out") == {"b": [1, 0]}


@pytest.mark.parametrize(("first", "second"), [("k/nm", "(k/n)*m"), ("k/n", "maybe k/n"), ("k/n", "k/m")])
def test_answers_that_may_differ_have_separate_rows(first, second, grade_rows):
    assignment = "[[problem]]\nid = 'p'\nanswer = '1/2'"
    assert len(grade_rows([["student", "p"], ["a", first], ["b", second]], assignment).review) == 2


def test_a_decision_for_one_student_applies_to_no_other(compute_points, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/review.csv").write_text("student,problem,points,entry\na,mle,1,\n")
    rows = [["student", "mle", "half"], ["a", "k/n", ""], ["b", "k/n", ""]]
    for _ in range(2):
        assert compute_points(rows, output="out") == {"a": [1, 0], "b": [None, 0]}


def test_formulas_are_rendered_in_a_teachers_text_only(grade_rows, assignment_text, tmp_path):
    assignment = assignment_text.replace("That counts the tails.", "Use $psi$ <b>.")
    rows = [["student", "mle", "half"], ["a", "(n-x)/n", ""], ["b", "k/n", ""]]
    grade_rows(rows, assignment, output="out")
    fill_in_review(tmp_path / "out/review.csv", 0, "1", "Write $omega$.")
    grade_rows(rows, assignment, output="out")
    assert "<mi>ψ</mi></mrow></math> &lt;b&gt;." in (tmp_path / "out/feedback/a.html").read_text("utf-8")
    assert "<mi>ψ</mi>" in (tmp_path / "out/summary.html").read_text("utf-8")
    assert r"Write $`\omega`$." in (tmp_path / "out/feedback/b.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("heading", "expected"), [("email", "Email address"), ("id", "ID number"), ("login", "Username")]
)
def test_the_moodle_gradebook_has_only_numbers_and_one_identifier(heading, expected, grade_rows, tmp_path):
    first, second = ("a@example.org", "b@example.org") if heading == "email" else ("a1", "b2")
    rows = [[heading, "name", "mle", "half"], [first, "A", "x/n", "1/3"], [second, "B", "k/n", "1/2"]]
    for _ in range(2):
        grade_rows(rows, output="out")
    assert read_csv(tmp_path / "out/moodle.csv") == [[expected, "Name (not imported)", "Quiz"], [first, "A", "2"]]
