"""Read the answers in the files of a Gradescope submission."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bayes_sym.grading.course.assignment import Problem
from bayes_sym.grading.course.columns import normalize_heading
from bayes_sym.io.files import read_text_any_encoding
from bayes_sym.runtime.errors import InputError

_TEXT_SUFFIXES = ("", ".txt", ".md", ".tex")
_MAX_FILE_BYTES = 1_000_000
_MAX_FILE_COUNT = 200
_SECTION_HEADING = re.compile(r"[#*\s]*(?:(?:problem|question)\s+)?([^:]{1,80}):\**(.*)", re.IGNORECASE)


def read_submission(directory: Path, problems: Sequence[Problem]) -> tuple[dict[str, str], list[str]]:
    """Return the answers by problem id, and notes for the student.

    An answer is a file named after its problem, or a section that starts with `id:`.
    """
    if not directory.is_dir():
        raise InputError(f"cannot read the submission {directory}: it is not a directory")
    problem_ids = {normalize_heading(problem.id): problem.id for problem in problems}
    problem_ids |= {problem.id: problem.id for problem in problems}
    answers: dict[str, str] = {}
    paths = [path for path in sorted(directory.rglob("*")) if _is_student_file(path, directory)]
    notes = [f"Only the first {_MAX_FILE_COUNT} files were read."] if len(paths) > _MAX_FILE_COUNT else []
    for path in paths[:_MAX_FILE_COUNT]:
        name = path.relative_to(directory)
        try:
            if path.suffix.lower() not in _TEXT_SUFFIXES or path.stat().st_size > _MAX_FILE_BYTES:
                raise InputError(f"{name} was not read: answers go in a text file of at most 1 MB")
            text = read_text_any_encoding(path)
            for problem_id, answer in _split_sections(text, problem_ids, _get_problem_id(problem_ids, path.stem)):
                if problem_id in answers:
                    notes.append(f"{problem_id} is answered more than once; the last answer, in {name}, counts.")
                answers[problem_id] = answer
        except InputError as error:
            notes.append(str(error).replace(f"{directory}/", ""))
    return answers, notes


def _is_student_file(path: Path, directory: Path) -> bool:
    """Return whether `path` is a visible regular file. A symlink is excluded, because it could point to the key."""
    is_hidden = any(part.startswith((".", "__")) for part in path.relative_to(directory).parts)
    return path.is_file() and not path.is_symlink() and not is_hidden


def _get_problem_id(problem_ids: Mapping[str, str], label: str) -> str | None:
    return problem_ids.get(label.strip()) or problem_ids.get(normalize_heading(label))


def _split_sections(text: str, problem_ids: Mapping[str, str], initial_id: str | None) -> Iterator[tuple[str, str]]:
    """Yield (problem id, answer) pairs. Lines before the first heading belong to `initial_id`."""
    sections: list[tuple[str | None, list[str]]] = [(initial_id, [])]
    for line in text.splitlines():
        heading = _SECTION_HEADING.fullmatch(line)
        if heading and (problem_id := _get_problem_id(problem_ids, heading[1])):
            sections.append((problem_id, [heading[2]]))
        else:
            sections[-1][1].append(line)
    for problem_id, lines in sections:
        if problem_id and (answer := "\n".join(lines).strip()):
            yield problem_id, answer
