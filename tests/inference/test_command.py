import json

import pytest

from bayes_sym.cli import main

BERNOULLI = "x ~ Bernoulli(theta)"


@pytest.mark.slow
def test_command_reads_file_and_writes_report(tmp_path, capsys):
    (data := tmp_path / "counts.csv").write_text("day;calls\n1;2\n2;5\n", "utf-8")
    model = ["--likelihood", "x ~ Poisson(theta)", "--prior", "theta ~ Gamma(2, 3)"]
    report = tmp_path / "calls.html"
    options = ["--data", str(data), "--column", "calls", "-o", str(report), "--json", "--timeout", "120"]
    assert main(["derive", *model, *options]) == 0
    assert json.loads(capsys.readouterr().out)["results"]["mean"]["value"] == "1.8000000000000000000"
    assert "<img" in report.read_text("utf-8")


def test_batch_continues_after_invalid_request(tmp_path, capsys):
    lines = [
        {"id": 1, "likelihood": "x ~ Nope(theta)"},
        {"id": 2, "likelihood": BERNOULLI, "data": [1, 0], "results": "mle"},
    ]
    (batch := tmp_path / "models.jsonl").write_text("\n".join(map(json.dumps, lines)), "utf-8")
    assert main(["derive", "--batch", str(batch), "--json"]) == 2
    error_record, result_record = map(json.loads, capsys.readouterr().out.splitlines())
    assert "Nope" in error_record["error"] and result_record["results"]["mle"]["text"] == "1/2"


@pytest.mark.slow
def test_improper_joint_posterior_sets_exit_status(capsys):
    model = ["--likelihood", "x ~ BetaBinomial(10, a, b)", "--prior", r"p(a, b) \propto 1"]
    assert main(["derive", *model, "--data", "1 5 9 3", "--results", "posterior,map", "--json"]) == 1
    record = json.loads(capsys.readouterr().out)
    assert record["improper"] is True
    assert not any(result["exists"] for result in record["results"].values())


def test_batch_answers_queries_in_order(tmp_path, capsys):
    request = {"likelihood": ["x ~ Poisson(a)", "y ~ Poisson(b)"], "prior": ["a ~ Gamma(2, 1)", "b ~ Gamma(2, 1)"]}
    request |= {"data": {"x": [3, 1], "y": [2]}, "results": "mean", "query": ["E[a - b | D]", "Var(b | D)"]}
    (path := tmp_path / "models.jsonl").write_text(json.dumps(request), "utf-8")
    assert main(["derive", "--batch", str(path), "--json"]) == 0
    assert [result["text"] for result in json.loads(capsys.readouterr().out)["queries"]] == ["0", "1"]


def test_output_does_not_replace_a_user_file(tmp_path, capsys):
    (path := tmp_path / "notes.md").write_text("My notes", "utf-8")
    assert main(["derive", "--likelihood", BERNOULLI, "--results", "mle", "-o", str(path)]) == 2
    assert path.read_text("utf-8") == "My notes"
    assert "notes.md" in capsys.readouterr().err
