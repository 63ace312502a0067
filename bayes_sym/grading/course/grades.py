"""The result of grading a class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from bayes_sym.grading.course.assignment import Assignment, format_key_markdown, sum_points
from bayes_sym.grading.course.review_file import ReviewEntry
from bayes_sym.grading.course.scoring import Score
from bayes_sym.grading.course.sheet import Student


class Script(NamedTuple):
    """The exam script of one student: the attempt that counts, with one score per problem."""

    student: Student
    scores: tuple[Score, ...]
    max_points: float  # of the questions that the student was given

    @property
    def total(self) -> float:
        return sum_points(score.points or 0 for score in self.scores)

    @property
    def pending_count(self) -> int:
        """The number of answers that a person has yet to mark."""
        return sum(score.points is None for score in self.scores)


class Grades(NamedTuple):
    assignment: Assignment
    platform: str
    columns: tuple[tuple[int, str], ...]  # the 1-based number and the heading of each problem's column
    scripts: tuple[Script, ...]
    review: tuple[ReviewEntry, ...]
    notes: tuple[str, ...]

    @property
    def pending_count(self) -> int:
        return sum(script.pending_count for script in self.scripts)

    @property
    def max_points(self) -> float:
        return max(script.max_points for script in self.scripts)

    def count_marks(self) -> Iterator[tuple[int, ...]]:
        """Yield the numbers of correct, incorrect, blank and pending answers for each problem."""
        for scores in zip(*(script.scores for script in self.scripts), strict=True):
            counts = Counter("review" if score.points is None else score.mark for score in scores)
            yield tuple(counts[mark] for mark in ("correct", "incorrect", "blank", "review"))

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield a JSON object for each student and problem, in the order of the sheet."""
        for student, scores, _ in self.scripts:
            for problem, score in zip(self.assignment.problems, scores, strict=True):
                yield {"student": student.id, "name": student.name, "problem": problem.id, **score.as_json()}

    def __repr__(self) -> str:
        counts = f"{len(self.scripts)} students, {self.pending_count} answers to review"
        return f"<Grades for {self.assignment.title}: {counts}>"

    def _repr_markdown_(self) -> str:
        rows = ["| problem | answer | correct | incorrect | blank | review |", "|--:|---|--:|--:|--:|--:|"]
        for number, (problem, counts) in enumerate(zip(self.assignment.problems, self.count_marks(), strict=True), 1):
            rows.append(f"| {number} | {format_key_markdown(problem)} | {' | '.join(map(str, counts))} |")
        return "\n".join(rows)
