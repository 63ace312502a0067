"""Apply a person's decisions to scores, and collect the entries of the next review file.

Equal answers share one row. A row for one student takes precedence over it.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from bayes_sym.grading.course.assignment import Problem
from bayes_sym.grading.course.review_file import ReviewEntry, compute_fingerprint, compute_shared_fingerprint
from bayes_sym.grading.course.scoring import Score
from bayes_sym.grading.course.sheet import Response, Student
from bayes_sym.parsing import read_problem
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_USER_FIELDS = ("points", "comment", "extra_cells", "location")
_CONTEXT_DEPENDENT_TEXT = re.compile(r"\n|\d[, ]+\d")  # working, a decimal comma, digit groups or a mixed number
_MAX_FINGERPRINT_COUNT = 500  # in one cell, which a spreadsheet limits to about 32,000 characters


class _Row:
    """A row of the next review file, with the students and the fingerprints that it covers."""

    def __init__(self, entry: ReviewEntry) -> None:
        self.entry = entry
        self.student_ids: dict[str, None] = {}
        self.fingerprints = dict.fromkeys(entry.fingerprint.split())

    def build_entry(self) -> ReviewEntry:
        name = self.entry.name if len(self.student_ids) == 1 else f"{len(self.student_ids)} students"
        fingerprint = " ".join(list(self.fingerprints)[:_MAX_FINGERPRINT_COUNT])
        return self.entry._replace(student=", ".join(self.student_ids), name=name, fingerprint=fingerprint)


class Review:
    def __init__(self, problems: Sequence[Problem], decisions: Iterable[ReviewEntry]) -> None:
        self.problems = problems
        self.decisions = list(decisions)
        self.decision_index: dict[object, ReviewEntry] = {}
        for decision in self.decisions:
            self._index_decision(decision)
        self.applied_locations: set[str] = set()
        self.rows: dict[object, _Row] = {}

    def _index_decision(self, decision: ReviewEntry) -> None:
        # A row that the user added has no fingerprint, and refers to the student's current answer.
        keys: list[object] = [*decision.fingerprint.split()] or [(decision.student.casefold(), decision.problem)]
        for key in keys:
            previous = self.decision_index.setdefault(key, decision)
            if previous.points != decision.points:
                raise InputError(f"{decision.location}: this answer is given other points at {previous.location}")
        if compute_shared_fingerprint(decision.problem, decision.answer) in keys:  # the answer cell is unaltered
            self.decision_index.setdefault(_get_equivalence_key(decision.problem, decision.answer), decision)

    def apply_decision(self, student: Student, problem: Problem, response: Response, score: Score) -> Score:
        """Return `score`, overridden by the decision for it, if any. Record a row if it is pending or decided."""
        if score.points is not None and not self.decision_index:
            return score
        fingerprint = compute_fingerprint(student.id, problem.id, response.source_text)
        row_key: object = fingerprint
        decisions = self._find_decisions((student.id.casefold(), problem.id), fingerprint)
        if not decisions and not score.is_individual:
            fingerprint = compute_shared_fingerprint(problem.id, score.answer)
            row_key = _get_equivalence_key(problem.id, score.answer) if score.points is None else fingerprint
            decisions = self._find_decisions(fingerprint, row_key)[:1]
            row_key = decisions[0].location if decisions else row_key
        if score.points is not None and not decisions:
            return score
        self.applied_locations.update(decision.location for decision in decisions)
        if row_key not in self.rows:
            self.rows[row_key] = _Row(_create_entry(student, problem, score, decisions))
        row = self.rows[row_key]
        row.student_ids[student.id] = row.fingerprints[fingerprint] = None
        return _apply_entry(row.entry, problem, score)

    def _find_decisions(self, *keys: object) -> list[ReviewEntry]:
        return [self.decision_index[key] for key in keys if key in self.decision_index]

    def collect_entries(self, notes: list[str]) -> tuple[ReviewEntry, ...]:
        """Return the pending entries, then the decided ones, then the decisions that match no current answer."""
        order = {problem.id: index for index, problem in enumerate(self.problems)}
        entries = [row.build_entry() for row in self.rows.values()]
        entries.sort(key=lambda entry: (bool(entry.points), order[entry.problem], entry.answer))
        for decision in self.decisions:
            if decision.location not in self.applied_locations:
                notes.append(
                    f"The review list's row for {decision.student}, {decision.problem} fits no present answer."
                )
                entries.append(decision._replace(reason="Not used: the sheet has no such student, problem or answer."))
        return tuple(entries)


@lru_cache(maxsize=4096)
def _get_equivalence_key(problem_id: str, answer: str) -> str:
    """Return a key that is equal for spellings of one unambiguous formula. Any other text is equal only to itself."""
    spelling = answer
    if not _CONTEXT_DEPENDENT_TEXT.search(answer):
        with suppress(InputError):
            parsed = read_problem((answer,), ())
            if len(parsed.interpretations) == 1 and not parsed.alternatives:
                spelling = to_text(parsed.interpretations[0].exprs[0])
    return f"equivalent to {compute_shared_fingerprint(problem_id, spelling)}"


def _create_entry(student: Student, problem: Problem, score: Score, decisions: Sequence[ReviewEntry]) -> ReviewEntry:
    reason = score.feedback if score.points is None else f"Marked {score.mark}. {score.feedback}"
    entry = ReviewEntry(student.id, student.name, problem.id, score.answer, reason, f"{problem.points:g}")
    if not decisions:
        return entry
    decision = decisions[0]
    entry = entry._replace(**{name: getattr(decision, name) for name in _USER_FIELDS})
    return entry._replace(fingerprint=decision.fingerprint) if decision.is_shared else entry


def _apply_entry(entry: ReviewEntry, problem: Problem, score: Score) -> Score:
    points = entry.parse_points(problem.points)
    if points is None:
        return score
    mark = "correct" if points == problem.points and entry.points.casefold() != "incorrect" else "incorrect"
    feedback = entry.comment or "A person marked this answer."
    return score._replace(
        mark=mark, points=points, feedback=feedback, message=entry.comment, diagnosis="", by_person=True
    )
