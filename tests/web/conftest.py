import pytest

from bayes_sym import serve

ASSIGNMENT = r"""
title = "Quiz <i>1</i>"
[[problem]]
id = "posterior"
question = 'Name the posterior of $\theta \in [0, 1]$. <script>alert(1)</script>'
answer = 'theta ~ Beta(731, 246)'
points = [1, 1]
[[problem]]
id = "mean"
answer = '731/977'
points = 2
follow_through = { answer = 'a/(a + b)', from = { posterior = ["a", "b"] }, points = 1.5 }
[[problem]]
id = "slope"
answer = '731 x + 977'
assume = "x > 0"
[[problem.mistake]]
answer = '731 x - 977'
message = 'Look at the sign of $beta$.'
[[problem]]
id = "prior"
answer = "B"
choices = ["A", "B"]
[[problem]]
id = "essay"
manual = true
[[problem]]
id = "conjugate"
answer = "Beta, Gamma"
choices = ["Beta", "Cauchy", "Gamma"]
"""


@pytest.fixture(scope="package")
def assignment_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("assignment") / "quiz.toml"
    path.write_text(ASSIGNMENT, "utf-8")
    return path


@pytest.fixture(scope="module")
def tool_server():
    with serve(port=0, jobs=1, block=False) as server:
        yield server


@pytest.fixture(scope="module")
def practice_server(assignment_path):
    with serve(assignment_path, port=0, jobs=1, block=False) as server:
        yield server
