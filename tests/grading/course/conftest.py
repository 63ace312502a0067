import csv

import pytest

from bayes_sym import grade

ASSIGNMENT = """
title = "Quiz"
[[problem]]
id = "mle"
answer = 'x/n'
assume = ["n, x integer", "0 < x < n"]
points = 2
[[problem.mistake]]
answer = '(n-x)/n'
message = "That counts the tails."
points = 0.5
[[problem]]
id = "half"
answer = '1/2'
"""


@pytest.fixture
def assignment_text():
    return ASSIGNMENT


@pytest.fixture
def grade_rows(tmp_path):
    """Return a function that saves `rows` as a sheet and grades it against the TOML text `assignment`."""

    def grade_rows(rows, assignment=ASSIGNMENT, output=None, **options):
        (tmp_path / "key.toml").write_text(assignment, "utf-8")
        with (tmp_path / "class.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return grade(tmp_path / "key.toml", tmp_path / "class.csv", output and tmp_path / output, **options)

    return grade_rows


@pytest.fixture
def compute_points(grade_rows):
    """Return a function that grades rows and maps each student id to the points per problem."""

    def compute_points(*arguments, **options):
        scripts = grade_rows(*arguments, **options).scripts
        return {script.student.id: [score.points for score in script.scores] for script in scripts}

    return compute_points
