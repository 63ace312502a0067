import json

import pytest

import bayes_sym
from bayes_sym.cli import main
from bayes_sym.cli.output import BAD_INPUT, OK, REFUTED, UNDECIDED


def run_command(capsys, *arguments):
    status = main(list(map(str, arguments)))
    return status, *capsys.readouterr()


def test_expected_refutation_exits_with_success(capsys):
    status, stdout, _ = run_command(capsys, "verify", "binomial-mle", "pitfall-p-value-tail", "--json")
    records = [json.loads(line) for line in stdout.splitlines()]
    assert status == OK
    assert [(record["verdict"], record["expected"]) for record in records] == [("proved",) * 2, ("refuted",) * 2]
    assert all(record["steps"] for record in records)


def test_failure_shows_step_and_witness(derivation_file, capsys):
    status, stdout, _ = run_command(capsys, "verify", derivation_file)
    assert status == REFUTED
    assert "(a + 1)^2 = a^2 + 1" in stdout
    assert "a = 1" in stdout
    assert stdout.endswith("1 proved, 1 refuted; 1 not as expected\n")


@pytest.mark.slow
def test_output_is_independent_of_job_count(derivation_file, capsys):
    arguments = ("verify", derivation_file, "--steps")
    assert run_command(capsys, *arguments, "--jobs", 2) == run_command(capsys, *arguments)


def test_timeout_is_undecided(capsys):
    status, stdout, _ = run_command(capsys, "verify", "binomial-mle", "--timeout", "0.000001")
    assert status == UNDECIDED
    assert "time limit" in stdout


def test_list_option_runs_no_derivation(derivation_file, capsys):
    assert run_command(capsys, "verify", "--list", derivation_file) == (OK, "right\nwrong\n", "")


def test_failed_derivation_is_reported_and_sets_exit_status(derivation_file, tmp_path, capsys):
    status, _, stderr = run_command(capsys, "report", derivation_file, "-o", tmp_path / "out", "--format", "md")
    assert status == REFUTED
    assert "wrong" in stderr
    assert "refuted (expected proved)" in (tmp_path / "out/index.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["binomial-mel"], "did you mean binomial-mle"),
        (["broken.py"], "broken.py:2"),
        (["squares.py", "-o", "squares.py/out"], "squares.py is not a directory"),
        (["squares.py", "--format", "md,pdf"], "needs pdflatex"),
        (["squares.py", "--templates", "nowhere"], "nowhere: it is not a directory"),
    ],
)
def test_error_names_cause_and_preserves_output(derivation_file, arguments, cause, capsys, monkeypatch):
    directory = derivation_file.parent
    monkeypatch.chdir(directory)
    monkeypatch.setenv("PATH", str(directory))
    (directory / "broken.py").write_text("x = 1\ndef (")
    before = {path: path.read_bytes() for path in bayes_sym.report("product-rule")}
    status, _, stderr = run_command(capsys, "report", *arguments)
    assert status == BAD_INPUT
    assert cause in stderr
    assert {path.relative_to(directory): path.read_bytes() for path in directory.glob("output/**/*.*")} == before
