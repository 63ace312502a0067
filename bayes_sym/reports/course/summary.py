"""Compute the statistics of a class, and render its summary pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from bayes_sym.grading.course.assignment import Problem
from bayes_sym.grading.course.grades import Grades
from bayes_sym.grading.course.scoring import Score
from bayes_sym.io.files import PathLike
from bayes_sym.reports.course.output_directory import SUMMARY_NAMES, get_feedback_stem
from bayes_sym.reports.course.pages import get_outcome, render_class_page

_MAX_GROUP_COUNT = 8


class AnswerGroup(NamedTuple):
    """Incorrect answers that have equal values."""

    size: int
    most_common: Score
    variant_count: int


class ProblemSummary(NamedTuple):
    problem: Problem
    column: tuple[int, str]
    counts: dict[str, int]  # by outcome
    mean: float | None  # of the points that are not pending
    groups: list[AnswerGroup]  # by decreasing size
    omitted_count: int  # incorrect answers that are in none of `groups`


def render_summary_pages(grades: Grades, templates: PathLike | None) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each summary page."""
    scores_by_problem = zip(*(script.scores for script in grades.scripts), strict=True)
    totals = [script.total for script in grades.scripts if not script.pending_count]
    context = {
        "grades": grades,
        "summaries": list(map(_summarize_problem, grades.assignment.problems, grades.columns, scores_by_problem)),
        "median_total": round(median(totals), 2) if totals else None,
        "get_feedback_stem": get_feedback_stem,
    }
    for suffix, name in SUMMARY_NAMES.items():
        yield name, render_class_page("summary", suffix, templates, **context)


def _summarize_problem(problem: Problem, column: tuple[int, str], scores: Sequence[Score]) -> ProblemSummary:
    incorrect_scores: dict[str, Counter[Score]] = defaultdict(Counter)
    for score in scores:
        if score.mark == "incorrect":
            incorrect_scores[score.group_id or score.read_as or score.answer][score] += 1
    groups = [AnswerGroup(c.total(), c.most_common(1)[0][0], len(c)) for c in incorrect_scores.values()]
    groups.sort(key=lambda group: -group.size)
    points = [score.points for score in scores if score.points is not None]
    mean = round(sum(points) / len(points), 2) if points else None
    omitted_count = sum(group.size for group in groups[_MAX_GROUP_COUNT:])
    outcome_counts = Counter(map(get_outcome, scores))
    return ProblemSummary(problem, column, outcome_counts, mean, groups[:_MAX_GROUP_COUNT], omitted_count)
