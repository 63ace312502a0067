import json

import pytest

from bayes_sym import InputError, grade
from bayes_sym.cli import main

ASSIGNMENT = r"""
[[problem]]
id = "mle"
answer = 'x/n'
assume = "0 < x < n"
must_pass = ['\frac{x}{n}', '1 - (n - x)/n']
must_fail = ['n/x', 'see photo']
[[problem]]
id = "variance"
answer = 'E[X^2] - E[X]^2'
"""


def test_the_key_check_shows_readings_types_and_examples(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "key.toml").write_text(ASSIGNMENT)
    assert main(["grade", "key.toml"]) == 0
    output = capsys.readouterr().out
    assert "): x/n" in output and "inferred: X random" in output and "4 of 4" in output
    assert main(["grade", "key.toml", "--json"]) == 0
    records = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [example["as_expected"] for example in records[0]["examples"]] == [True] * 4
    assert [path.name for path in tmp_path.iterdir()] == ["key.toml"]


@pytest.mark.parametrize(("old", "new"), [("'n/x'", "'2x/(2n)'"), ("1 - (n - x)/n", "1 - x/n")])
def test_an_unexpected_mark_fails_the_check_and_stops_grading(old, new, tmp_path, grade_rows, capsys):
    with pytest.raises(InputError, match="problem mle: must"):
        grade_rows([["student", "mle", "variance"], ["a", "x/n", ""]], ASSIGNMENT.replace(old, new))
    assert [failure.answer for failure in grade(tmp_path / "key.toml").failures] == [new.strip("'")]
    assert main(["grade", str(tmp_path / "key.toml")]) == 1
    assert "BUT IS" in capsys.readouterr().out


def test_pytest_runs_the_listed_answers(pytester):
    pytester.makefile(".toml", good=ASSIGNMENT, bad=ASSIGNMENT.replace("'n/x'", "'x/n'"), other="name = 'must_pass'")
    result = pytester.runpytest()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*must fail, BUT IS CORRECT: x/n*"])
