"""The output directory of `grade`: its file names, and which existing files a run may replace or delete."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from bayes_sym.grading.course.marks_file import is_generated_marks_table, list_feedback_pages
from bayes_sym.grading.course.review_file import read_decisions
from bayes_sym.grading.lms import canvas, moodle
from bayes_sym.io.files import PathLike
from bayes_sym.io.output import check_replaceable, has_signature, write_output_files
from bayes_sym.io.spreadsheets import read_table
from bayes_sym.io.transaction import recover_transactions
from bayes_sym.reports.generated_files import is_generated_file
from bayes_sym.runtime.errors import InputError

MARKS_NAME, CANVAS_NAME, MOODLE_NAME, REVIEW_NAME = "marks.csv", "canvas.csv", "moodle.csv", "review.csv"
_TABLE_RECOGNIZERS = {
    MARKS_NAME: is_generated_marks_table,
    CANVAS_NAME: canvas.is_generated_gradebook,
    MOODLE_NAME: moodle.is_generated_gradebook,
}
PAGE_SUFFIXES = ("html", "md")
SUMMARY_NAMES = {suffix: f"summary.{suffix}" for suffix in PAGE_SUFFIXES}
_FEEDBACK_STEM = re.compile(r"feedback/[a-z0-9@._+-]+")
_WINDOWS_DEVICE_NAME = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")


def get_feedback_stem(student_id: str) -> str:
    """Return the path of a student's page, without a suffix. It is safe, deterministic and unique to `student_id`."""
    student_id = student_id.casefold()
    ascii_id = unicodedata.normalize("NFKD", student_id).encode("ascii", "ignore").decode()
    slug = re.sub(r"[^a-z0-9@._]+|\.{2,}", "-", ascii_id)[:60].strip("-.@")
    if slug != student_id or _WINDOWS_DEVICE_NAME.match(slug):
        digest = sha256(student_id.encode("utf-8", "replace")).hexdigest()[:12]
        slug = f"{slug.replace('.', '-') or 'student'}+{digest}"
    return f"feedback/{slug}"


class OutputDirectory:
    """The state of the directory before a run. The constructor raises `InputError` if a user's file is in the way."""

    def __init__(self, path: PathLike, responses_path: PathLike, *, has_custom_templates: bool) -> None:
        self.path = Path(path)
        recover_transactions(self.path)
        table_paths = [(self.path / name).resolve() for name in (*_TABLE_RECOGNIZERS, REVIEW_NAME)]
        if Path(responses_path).resolve() in table_paths:
            raise InputError(
                f"writing to {path} would replace the responses, {responses_path}; choose another directory"
            )
        for name in _TABLE_RECOGNIZERS:
            check_replaceable(self.path / name, _is_generated_table)
        self.decisions = read_decisions(self.path / REVIEW_NAME)
        self.previous_pages = list(self._find_previous_pages())
        # Release 0.1 signed no page, and a page from a custom template has no other recognizable content.
        is_unsigned = not any(has_signature(self.path / name) for name in self.previous_pages)
        self.unsigned_paths = set()
        if has_custom_templates and self.previous_pages and is_unsigned:
            self.unsigned_paths = {self.path / name for name in (*self.previous_pages, *SUMMARY_NAMES.values())}
        for name in SUMMARY_NAMES.values():
            check_replaceable(self.path / name, self._is_generated)

    def write_files(self, files: Iterable[tuple[str, str]]) -> None:
        """Write `files` atomically, and delete the generated pages of students who are no longer in the class."""
        obsolete_names = [name for name in self.previous_pages if self._is_generated(self.path / name)]
        write_output_files(
            self.path, self._guard_decisions(files), is_generated=self._is_generated, obsolete_names=obsolete_names
        )

    def _guard_decisions(self, files: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """Yield `files`, then abort the write if review.csv was edited since it was read."""
        yield from files
        if read_decisions(self.path / REVIEW_NAME) != self.decisions:
            raise InputError(
                f"{self.path / REVIEW_NAME} was changed during the run, so nothing was written; run it again"
            )

    def _find_previous_pages(self) -> Iterator[str]:
        """Yield the existing feedback pages that marks.csv lists."""
        marks_path = self.path / MARKS_NAME
        if not marks_path.is_file() or not marks_path.stat().st_size:
            return
        for page_name in list_feedback_pages(read_table(marks_path)):
            if _FEEDBACK_STEM.fullmatch(stem := page_name.removesuffix(".html")):
                names = (f"{stem}.{suffix}" for suffix in PAGE_SUFFIXES)
                yield from (name for name in names if (self.path / name).is_file())

    def _is_generated(self, path: Path) -> bool:
        if path.suffix == ".csv":
            return path.name == REVIEW_NAME or _is_generated_table(path)  # `read_decisions` validated review.csv
        return path in self.unsigned_paths or is_generated_file(path)


def _is_generated_table(path: Path) -> bool:
    try:
        table = read_table(path)
    except InputError:
        return False
    return _TABLE_RECOGNIZERS[path.name](table)
