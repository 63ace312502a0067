"""`bayes-sym check`: exit status and batch input."""

import json

import pytest

from bayes_sym.cli import main


@pytest.mark.parametrize(("answer", "status"), [("-x/n", 0), ("x/n", 1), ("x/", 2), ("-k/n", 3)])
def test_command_sets_exit_status(answer, status, capsys):
    assert main(["check", "-x/n", answer, "--assume", "n > 0", "--json"]) == status
    assert {"mark", "verdict", "read_as", "witness", "feedback"} <= set(json.loads(capsys.readouterr().out))


def test_batch_continues_after_invalid_line(tmp_path, capsys):
    lines = [
        '{"id": 1, "reference": "1/4", "answer": 0.25}',
        "not json",
        '{"id": 3, "reference": "1/(", "answer": "1"}',
        '{"id": 4, "reference": "1/3", "answer": 0.33, "digits": 2}',
        '{"id": 5, "reference": "1/3", "answer": null}',
    ]
    (tmp_path / "batch.jsonl").write_text("\n".join(lines))
    assert main(["check", "--batch", str(tmp_path / "batch.jsonl"), "--json"]) == 2
    replies = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(reply.get("id"), reply["mark"]) for reply in replies] == [
        (1, "correct"),
        (None, "undecided"),
        (3, "undecided"),
        (4, "correct"),
        (5, "unreadable"),
    ]


@pytest.mark.parametrize(("flags", "status"), [([], 3), (["--closed-form"], 1), (["--no-closed-form"], 0)])
def test_closed_form_flags_mark_unevaluated_integral(flags, status):
    assert main(["check", "1/2", "int_0^1 t dt", *flags]) == status


@pytest.mark.parametrize("function_name", ["make_key", "_build_reply"])
def test_internal_error_in_a_chunk_does_not_abort_the_batch(function_name, monkeypatch, tmp_path, capsys):
    def raise_error(*arguments, **options):
        raise ZeroDivisionError

    monkeypatch.setattr(f"bayes_sym.cli.check.{function_name}", raise_error)
    (tmp_path / "batch.jsonl").write_text('{"reference": "x", "answer": "x"}\n' * 2)
    assert main(["check", "--batch", str(tmp_path / "batch.jsonl"), "--jobs", "1"]) == 2
    assert capsys.readouterr().out.count("internal error") == 2
