"""Which files a run replaces or deletes. release_0_1/ holds files that release 0.1 wrote, with review decisions."""

import shutil
from pathlib import Path

import pytest

from bayes_sym import InputError, grade
from bayes_sym.cli import main


@pytest.fixture
def release_directory(tmp_path, monkeypatch):
    directory = shutil.copytree(Path(__file__).parent / "release_0_1", tmp_path / "release")
    monkeypatch.chdir(directory)
    return directory


def snapshot_directory(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_release_output_is_replaced_and_its_decisions_apply(release_directory):
    expected_marks = Path("marks/marks.csv").read_text("utf-8")
    grades = grade("quiz.toml", "responses.csv", "marks")
    assert [[score.points for score in script.scores] for script in grades.scripts] == [[1.5, 1], [2, 0.5]]
    assert Path("marks/marks.csv").read_text("utf-8") == expected_marks
    assert "Écris x." in Path("marks/feedback/1.md").read_text("utf-8")


def test_release_pages_from_custom_templates_are_replaced(release_directory):
    Path("templates/class").mkdir(parents=True)
    Path("templates/class/feedback.md.j2").write_text("Total: {{ script.total }}")
    Path("marks/feedback/1.md").write_text("Total: 0")
    grade("quiz.toml", "responses.csv", "marks", templates="templates")
    assert Path("marks/feedback/1.md").read_text("utf-8").startswith("Total: 2.5")


def test_dropped_student_pages_are_deleted(release_directory):
    Path("marks/feedback/notes.md").write_text("My notes")
    Path("marks/feedback/2.md").write_text("My own letter")
    lines = Path("responses.csv").read_text("utf-8").splitlines()
    Path("responses.csv").write_text("\n".join(lines[:-1]), "utf-8")
    grade("quiz.toml", "responses.csv", "marks")
    assert sorted(path.name for path in Path("marks/feedback").iterdir()) == ["1.html", "1.md", "2.md", "notes.md"]


@pytest.mark.parametrize(
    "name", ["marks.csv", "canvas.csv", "review.csv", "summary.md", "summary.html", "feedback/2.html", "feedback/1.md"]
)
def test_grade_never_replaces_user_file(name, release_directory):
    Path("marks", name).write_text("student,points\nann,3\n")
    initial_state = snapshot_directory(release_directory)
    with pytest.raises(InputError, match=Path(name).name):
        grade("quiz.toml", "responses.csv", "marks")
    assert snapshot_directory(release_directory) == initial_state


def test_grade_never_replaces_responses(release_directory):
    shutil.copy("responses.csv", "marks.csv")
    with pytest.raises(InputError, match="would replace the responses"):
        grade("quiz.toml", "marks.csv", ".")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("audit notes.md --html", "audit.html"),
        ("gradescope quiz.toml --submission marks -o", "results.json"),
        ("gradescope quiz.toml -o", "autograder.zip"),
        ("derive --likelihood x~Poisson(theta) --results mle -o", "model.md"),
    ],
)
def test_command_replaces_only_its_own_output(command, name, release_directory, capsys):
    Path("notes.md").write_text("$$x + x = 2x$$")
    arguments = [*command.split(), name]
    assert [main(arguments), main(arguments)] == [0, 0]
    Path(name).write_text("{}")
    assert main(arguments) == 2
    assert f"{name} was not written by bayes-sym" in capsys.readouterr().err
    assert Path(name).read_text() == "{}"
