"""Group the rows of an export by student."""

import re
from collections import defaultdict
from unicodedata import normalize

from bayes_sym.grading.course.columns import Role, normalize_heading
from bayes_sym.grading.course.layout import Layout
from bayes_sym.grading.course.sheet import Student
from bayes_sym.io.table import Row
from bayes_sym.runtime.errors import InputError

_SUMMARY_LABELS = ("total", "totals", "average", "overallaverage", "pointspossible")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)

Record = tuple[Student, Row]


def group_rows_by_student(layout: Layout, notes: list[str]) -> dict[Student, list[Row]]:
    """Return each student's rows, in the order of the export. Append a message to `notes` for each irregularity."""
    records = []
    for row in layout.get_attempt_rows():
        if not any(map(normalize_heading, row.cells)):  # a separator row of dashes
            continue
        student = _discard_rounded_ids(layout.read_student(row), row.line)
        if normalize_heading(label := student.id or student.name or row.cells[0]) in _SUMMARY_LABELS:
            notes.append(f"Line {row.line} ({label}) is a summary, not a student, and was left out.")
        else:
            records.append((student, row))
    groups: dict[str, list[Record]] = defaultdict(list)
    for student, row in _complete_missing_ids(records, layout):
        if not student.id:
            student = student._replace(id=f"line {row.line}")
            notes.append(f'Line {row.line} names no student; it is marked as "{student.id}".')
        groups[_normalize_id(student.id)].append((student, row))
    return {student: rows for group in groups.values() for student, rows in _split_by_name(group, notes)}


def _normalize_id(student_id: str) -> str:
    return normalize("NFC", student_id).casefold()


def _discard_rounded_ids(student: Student, line: int) -> Student:
    """Return `student` without the ids that a spreadsheet rounded to scientific notation."""
    fields = {name: "" for name, value in student._asdict().items() if _ROUNDED_ID.fullmatch(value)}
    if "id" in fields:
        if not student.login or "login" in fields:
            raise InputError(
                f"line {line}: a spreadsheet rounded the id {student.id}, so students cannot be told apart. Export "
                "the responses again and use the file unedited, or set `student_column` to another column"
            )
        fields["id"] = student.login
    return student._replace(**fields)


def _complete_missing_ids(records: list[Record], layout: Layout) -> list[Record]:
    """Give a row that lacks the primary id the identity of the one student who shares its secondary id or name."""
    id_roles = [role for role in (Role.CONFIGURED_ID, *layout.id_roles) if role in layout.roles]
    has_primary_id = {row.line for _, row in records if layout.get_cell(row, *id_roles[:1])}
    students_by_alias: dict[str, dict[str, Student]] = defaultdict(dict)
    for student, row in records:
        if row.line in has_primary_id:
            for alias in filter(None, (student.sis_id, student.login, student.name)):
                students_by_alias[_normalize_id(alias)].setdefault(_normalize_id(student.id), student)
    completed = []
    for student, row in records:
        if row.line not in has_primary_id:
            alias = student.id or student.name
            matches = list(students_by_alias.get(_normalize_id(alias), {}).values())
            student = matches[0] if len(matches) == 1 else student._replace(id=alias)
        completed.append((student, row))
    return completed


def _split_by_name(group: list[Record], notes: list[str]) -> list[tuple[Student, list[Row]]]:
    """Split the rows that share an id, where the names have no word in common and no account links them."""
    people: list[tuple[Student, list[Row]]] = []
    for student, row in group:
        for other, rows in people:
            if _is_same_person(student, other):
                rows.append(row)
                break
        else:
            people.append((student, [row]))
    if len(people) == 1:
        return people
    notes.append(f"{len(people)} students with different names share the id {group[0][0].id}; each is marked.")
    return [(student._replace(id=f"{student.id} ({student.name})"), rows) for student, rows in people]


def _is_same_person(first: Student, second: Student) -> bool:
    if first.canvas_id or (first.login and _normalize_id(first.login) == _normalize_id(second.login)):
        return True
    first_words, second_words = _split_name(first.name), _split_name(second.name)
    return not (first_words and second_words) or bool(first_words & second_words)


def _split_name(name: str) -> set[str]:
    """Return the words of `name`, without case or accents."""
    words = re.split(r"[\s,.-]+", normalize("NFKD", name))
    return {re.sub(r"\W", "", word).casefold() for word in words if word}
