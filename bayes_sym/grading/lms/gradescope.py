"""Gradescope: build the autograder's zip, and write the results for one submission."""

from __future__ import annotations

import html
import json
import zipfile
from importlib.resources import files
from pathlib import Path
from typing import Any

from bayes_sym.grading.course.assignment import Assignment, Problem
from bayes_sym.grading.course.assignment_file import load_assignment, serialize_assignment
from bayes_sym.grading.course.key_check import require_expected_examples
from bayes_sym.grading.course.marking import score_attempt
from bayes_sym.grading.course.scoring import Score
from bayes_sym.grading.lms.gradescope_submission import read_submission
from bayes_sym.grading.lms.signature import remove_signature
from bayes_sym.grading.lms.wheel import build_wheel, build_zip
from bayes_sym.io.files import PathLike
from bayes_sym.io.output import write_output_file
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT

_SCRIPT_NAMES = ("setup.sh", "run_autograder")
_ASSIGNMENT_NAME = "assignment.toml"
_TEST_KEYS = ["number", "name", "score", "max_score", "status", "output"]


def gradescope(assignment: PathLike, output: PathLike = "autograder.zip", *, timeout: float = DEFAULT_TIMEOUT) -> Path:
    """Write the autograder for the file `assignment` to `output`, and return its path."""
    script_directory = files("bayes_sym.templates") / "gradescope"
    texts = {name: (script_directory / name).read_text("utf-8") for name in _SCRIPT_NAMES}
    texts["run_autograder"] = texts["run_autograder"].replace("@TIMEOUT@", f"{timeout:g}")
    texts[_ASSIGNMENT_NAME] = serialize_assignment(_load_for_autograder(assignment, timeout))
    wheel_name, wheel = build_wheel()
    members = {name: text.encode() for name, text in texts.items()} | {wheel_name: wheel}
    return write_output_file(output, build_zip(members, executable=_SCRIPT_NAMES), is_generated=_is_generated_zip)


def write_results(assignment_path: PathLike, submission: PathLike, output: PathLike, timeout: float) -> Path:
    """Mark the files in the directory `submission`, and write Gradescope's results file to `output`."""
    assignment = _load_for_autograder(assignment_path, max(timeout, DEFAULT_TIMEOUT))
    problems = assignment.problems
    answers, notes = read_submission(Path(submission), problems)
    answers = {
        problem.id: remove_signature(problem, answers[problem.id], timeout)
        for problem in problems
        if problem.id in answers
    }
    scores = score_attempt(problems, answers, timeout)
    pairs = list(zip(problems, scores, strict=True))
    # The top-level output is always visible, so it says nothing about the marks of hidden tests.
    visible_pairs = [(problem, score) for problem, score in pairs if problem.visibility in ("", "visible")]
    if pending_ids := [problem.id for problem, score in visible_pairs if problem.key and score.points is None]:
        notes.append(
            f"Not marked automatically: {', '.join(pending_ids)}. Retype them, or ask for a person to mark them."
        )
    if any(problem.has_column and problem.id not in answers for problem in problems):
        lines = "\n".join(f"{problem.id}: ..." for problem in problems if problem.has_column)
        notes.append(f"Submit a text file, such as answers.txt, with each answer after its problem's name:\n{lines}")
    # Gradescope renders the top-level output as HTML, and each test's output as plain text.
    summary = html.escape("\n\n".join([assignment.title, *notes]), quote=False).replace("\n", "<br>")
    tests = [_format_test(number, *pair) for number, pair in enumerate(pairs, 1)]
    text = json.dumps({"output": summary, "tests": tests}, indent=1)
    return write_output_file(output, text, is_generated=_is_generated_results)


def _load_for_autograder(path: PathLike, timeout: float) -> Assignment:
    assignment = load_assignment(path, timeout=timeout)
    require_expected_examples(assignment, path, timeout)
    return assignment.with_hints_by_default()


def _format_test(number: int, problem: Problem, score: Score) -> dict[str, Any]:
    read_as = f"Read as: {score.read_as}\n" if score.read_as else ""
    test = {
        "number": str(number),
        # Gradescope has no status for a pending answer, so the name reports it.
        "name": problem.id if score.points is not None else f"{problem.id} (NOT MARKED: needs a person)",
        "score": score.points or 0,
        "max_score": problem.points,
        "status": "passed" if score.mark == "correct" else "failed",
        "output": read_as + score.feedback,
    }
    return {**test, "visibility": problem.visibility} if problem.visibility else test


def _is_generated_zip(path: Path) -> bool:
    """Return whether the archive at `path` contains the scripts, the assignment, our wheel and nothing else."""
    try:
        with zipfile.ZipFile(path) as archive:
            other_names = set(archive.namelist()) ^ {*_SCRIPT_NAMES, _ASSIGNMENT_NAME}
    except zipfile.BadZipFile:
        return False
    return len(other_names) == 1 and other_names.pop().startswith("bayes_sym-")


def _is_generated_results(path: Path) -> bool:
    """Return whether the JSON at `path` has exactly the keys that `write_results` writes, in the same order."""
    try:
        results = json.loads(path.read_bytes())
        return list(results) == ["output", "tests"] and list(results["tests"][0]) in (
            _TEST_KEYS,
            [*_TEST_KEYS, "visibility"],
        )
    except (ValueError, TypeError, LookupError):
        return False
