import json
import subprocess
import sys
from argparse import Namespace
from subprocess import PIPE

import pytest

import bayes_sym
from bayes_sym.cli import COMMANDS, batch, main
from bayes_sym.cli.output import BAD_INPUT, OK, REFUTED, UNDECIDED, Reply, get_worst_status, print_text

COMMAND = [sys.executable, "-m", "bayes_sym"]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_a_python_function(name, capsys):
    with pytest.raises(SystemExit) as exit_info:
        main([name, "-h"])
    assert exit_info.value.code == 0
    assert "--timeout SECONDS" in capsys.readouterr().out
    assert callable(getattr(bayes_sym, name))


def test_every_public_name_resolves():
    assert all(callable(getattr(bayes_sym, name)) for name in bayes_sym.__all__)
    assert not hasattr(bayes_sym, "no_such_name")


@pytest.mark.parametrize(
    "arguments",
    [
        ["-x/n", "-(x/n)"],
        ["-h", "-h"],
        ["--x", "x"],
        ["-x", "--assume", "-1<x<0", "abs(x)"],
        ["--assume=-x > 0", "--", "-x", "abs(x)"],
    ],
)
def test_a_formula_may_start_with_a_minus_sign(arguments, capsys):
    assert main(["check", "--json", *arguments]) == OK
    assert json.loads(capsys.readouterr().out)["mark"] == "correct"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["chekc"], "invalid choice"),
        (["check", "x", "x", "--asume", "x>0"], "unrecognized arguments: --asume"),
        (["check", "x", "x", "--timeout", "nan"], "number of seconds"),
        (["check", "x", "x", "--timeout", "-1"], "number of seconds"),
        (["check", "--batch", "-", "--jobs", "0"], "an integer"),
    ],
)
def test_bad_usage(arguments, cause, capsys):
    with pytest.raises(SystemExit) as exit_info:
        main(arguments)
    assert exit_info.value.code == BAD_INPUT
    assert cause in capsys.readouterr().err


def test_a_missing_batch_file_is_named(capsys):
    assert main(["check", "--batch", "absent.jsonl"]) == BAD_INPUT
    assert capsys.readouterr() == ("", "bayes-sym: error: cannot read absent.jsonl: No such file or directory\n")


def echo_request(request, options):
    return Reply({"x": batch.get_text(request, "x"), "assume": batch.get_text_list(request, "assume")}, "")


def test_a_batch_continues_after_an_internal_error(tmp_path, capsys):
    def invert_request(request, options):
        return Reply({"inverse": 1 / int(request["x"])}, "")

    (tmp_path / "in").write_text('{"x": 0}\n{"x": 4}\n')
    options = Namespace(batch=str(tmp_path / "in"), jobs=1, json=True)
    assert batch.run_batch(options, invert_request, lambda message: {}) == BAD_INPUT
    failure, success = map(json.loads, capsys.readouterr().out.splitlines())
    assert failure["error"].startswith("line 1: internal error (ZeroDivisionError")
    assert success == {"inverse": 0.25}


def test_a_batch_on_a_pipe_replies_before_its_input_ends():
    with subprocess.Popen([*COMMAND, "check", "--batch", "-", "--json"], stdin=PIPE, stdout=PIPE) as process:
        process.stdin.write(b'{"reference": "x", "answer": "x"}\n')
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["mark"] == "correct"


def test_a_batch_continues_after_invalid_lines(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(batch, "MAX_LINE_BYTES", 20_000)
    lines = [
        b'\xef\xbb\xbf{"id": 7, "x": 0.10, "assume": "a > 0"}\r',
        b"",
        b'{"x": ',
        b"[1]",
        b'{"id": "k"}',
        b'{"x": [true]}',
        b'{"x": "\xe9"}',
        b"[" * 19_000,
        b'{"x": "' + b"1" * 70_000 + b'"}',
        b'{"id": "last", "x": "n"}',
    ]
    (tmp_path / "in").write_bytes(b"\n".join(lines))
    options = Namespace(batch=str(tmp_path / "in"), jobs=1, json=True)
    assert batch.run_batch(options, echo_request, lambda message: {}) == BAD_INPUT
    first, *invalid, last = map(json.loads, capsys.readouterr().out.splitlines())
    assert first == {"id": 7, "x": "0.10", "assume": ["a > 0"]}
    assert last == {"id": "last", "x": "n", "assume": []}
    causes = [
        "3: not JSON",
        "4: expected a JSON object",
        '5: the key "x"',
        '6: "x" must',
        "7: not UTF-8",
        "8: ",
        "9: longer",
    ]
    assert all(reply["error"].startswith(f"line {cause}") for reply, cause in zip(invalid, causes, strict=True))
    assert invalid[2]["id"] == "k"


@pytest.mark.slow
def test_jobs_keep_the_order():
    lines = "".join(json.dumps({"id": k, "reference": "2x", "answer": f"{k % 3}x"}) + "\n" for k in range(100))
    process = subprocess.run(
        [*COMMAND, "check", "--batch", "-", "--json", "--jobs", "2"], input=lines, capture_output=True, text=True
    )
    replies = [(reply["id"], reply["mark"]) for reply in map(json.loads, process.stdout.splitlines())]
    assert replies == [(k, "correct" if k % 3 == 2 else "incorrect") for k in range(100)]
    assert (process.returncode, process.stderr) == (REFUTED, "")


def test_a_closed_pipe_ends_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "check", "--batch", "-"], **pipes) as process:
        process.stdout.close()
        process.stdin.write(b'{"reference": "x", "answer": "x"}\n')
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ordinary_answers_import_no_rewrite_solver_or_prose_module():
    pairs = [
        ("sigma^2/n", r"\hat\sigma^2 = \frac{\sigma^2}{n}"),
        ("1/sqrt(theta)", r"\left(\ln e\right)/\sqrt{\theta}"),
        ("theta | y ~ Beta(a + y, b)", r"\text{Beta}(y + a,\; 2b)"),
    ]
    script = f"import sys; from bayes_sym import check; [check(*pair) for pair in {pairs!r}]; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    prefixes = ("bayes_sym.grading.answer.notation.", "bayes_sym.grading.answer.prose", "bayes_sym.algebra")
    assert {name.rpartition(".")[2] for name in loaded if name.startswith(prefixes)} == {"respelling", "vocabulary"}


def test_an_ordinary_check_imports_no_large_library_or_subpackage():
    script = "import sys; from bayes_sym.cli import main; main(['check', 'x/n', '2x/(2n)']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "flint" in loaded
    assert not {"sympy", "mpmath", "numpy", "jinja2", "rich", "matplotlib", "shutil"} & set(loaded)
    subpackages = (
        "algebra authoring distributions documents inference reports web grading.course grading.answer.prose "
        "grading.answer.feedback parsing.matrices kernel.goals.optima kernel.theories.integration "
        "kernel.theories.limits kernel.theories.matrices kernel.theories.probability kernel.theories.summation "
        "numeric.integration numeric.matrices numeric.tables verification.theories.matrices "
        "verification.theories.probability"
    )
    assert not {f"bayes_sym.{name}" for name in subpackages.split()} & set(loaded)


def test_the_worst_status_wins():
    assert [get_worst_status(s) for s in ([], [OK, UNDECIDED], [UNDECIDED, REFUTED], [BAD_INPUT, REFUTED])] == [
        0,
        3,
        1,
        2,
    ]


def test_control_characters_are_replaced(capsys):
    print_text("a\x1b[2J\rb\nc")
    assert capsys.readouterr().out == "a\ufffd[2J\ufffdb\nc\n"
