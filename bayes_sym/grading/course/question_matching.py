"""Match the problems of an assignment to the questions of an export."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from bayes_sym.grading.course.assignment import Problem
from bayes_sym.grading.course.columns import find_column, find_equal_texts, format_columns, normalize_heading
from bayes_sym.grading.course.layout import Layout, Question
from bayes_sym.runtime.errors import InputError

# Returns the indices of the question titles that match a problem.
TitleMatcher = Callable[[Sequence[str], Problem], list[int]]


def match_questions(layout: Layout, problems: Sequence[Problem]) -> tuple[list[Question], frozenset[int]]:
    """Return the question of each problem, and the indices of the problems that were matched only by inference.

    The rules, in order of precedence: `column`, a title equal to `id` or `question`, a title that contains
    `question`, a title that contains `id`, and position. Raise `InputError` if a problem remains unmatched.
    """
    matching = _Matching(layout, problems)
    matching.match_explicit_columns()
    if layout.has_question_order:
        matching.match_titles(_find_equal_question)
    matching.match_titles(_find_equal_id)
    inferred_indices = frozenset(matching.unmatched_indices)
    if layout.has_question_order:
        matching.match_titles(_find_containing_question)
        # Another problem's title may mention an id, so a partial match by id does not override the position.
        matching.match_titles(_find_containing_id, all_or_none=True)
        matching.match_positions()
        matching.match_titles(_find_containing_id)
    if matching.unmatched_indices:
        raise InputError(matching.describe_failure())
    return [matching.questions[index] for index in range(len(problems))], inferred_indices


class _Matching:
    """A partial map from problem indices to questions."""

    def __init__(self, layout: Layout, problems: Sequence[Problem]) -> None:
        self.layout, self.problems = layout, problems
        self.questions: dict[int, Question] = {}
        self.is_reordered = False  # matches by title contradict the order of the problems

    @property
    def unmatched_indices(self) -> list[int]:
        return [index for index in range(len(self.problems)) if index not in self.questions]

    @property
    def unmatched_questions(self) -> list[Question]:
        matched_questions = set(self.questions.values())
        return [question for question in self.layout.questions if question not in matched_questions]

    def match_explicit_columns(self) -> None:
        """Apply each `column`. It selects a random question by its text, never by its position."""
        random_questions = [question for question in self.layout.questions if question.is_random]
        for index, problem in enumerate(self.problems):
            if problem.column is None:
                continue
            text = problem.column.casefold() if isinstance(problem.column, str) else ""
            matches = [question for question in random_questions if text and text in question.title.casefold()]
            if len(matches) == 1:
                self.questions[index] = matches[0]
                continue
            column = find_column(self.layout.headings, problem.column, f"problem {problem.id}")
            if not (question := self.layout.get_question(column)).is_random:
                self.questions[index] = question

    def match_titles(self, find_matches: TitleMatcher, *, all_or_none: bool = False) -> None:
        """Match each problem for which `find_matches` selects one question that no other problem selects."""
        candidates = self.unmatched_questions
        titles = [question.title for question in candidates]
        matches = {index: find_matches(titles, self.problems[index]) for index in self.unmatched_indices}
        targets = {index: (hits[0], self.problems[index].blank) for index, hits in matches.items() if len(hits) == 1}
        target_counts = Counter(targets.values())
        unique = {index: target[0] for index, target in targets.items() if target_counts[target] == 1}
        if all_or_none and len(unique) < len(matches):
            return
        self.is_reordered |= any(unique.get(index, position) != position for position, index in enumerate(matches))
        self.questions |= {index: candidates[position] for index, position in unique.items()}

    def match_positions(self) -> None:
        """Match the remaining problems in order, unless the questions are known to be shuffled."""
        indices, candidates = self.unmatched_indices, self.unmatched_questions
        is_shuffled = self.is_reordered or any(question.is_random for question in candidates)
        if len(indices) == len(candidates) and (len(indices) == 1 or not is_shuffled):
            self.questions.update(zip(indices, candidates, strict=True))

    def describe_failure(self) -> str:
        problem_ids = ", ".join(self.problems[index].id for index in self.unmatched_indices)
        candidates = self.unmatched_questions
        choices = format_columns((question.column, question.title) for question in candidates)
        if any(question.is_random for question in candidates):
            return (
                f"the questions differ between students, so no one column holds the answers to {problem_ids}. "
                f"Give each a `question` in the assignment, with the text of one of these: {choices}"
            )
        cause = ""
        if self.layout.has_question_order:
            cause = f"its {len(self.layout.questions)} questions do not line up with {len(self.problems)} problems, so "
        return (
            f"{cause}no one column is known to hold the answers to {problem_ids}. "
            f"Give each a `column` in the assignment, by number or by heading: {choices}"
        )


def _find_equal_id(titles: Sequence[str], problem: Problem) -> list[int]:
    return find_equal_texts(titles, problem.id)


def _find_equal_question(titles: Sequence[str], problem: Problem) -> list[int]:
    return find_equal_texts(titles, problem.question)


def _find_containing_question(titles: Sequence[str], problem: Problem) -> list[int]:
    question = normalize_heading(problem.question)
    return [index for index, title in enumerate(titles) if question and question in normalize_heading(title)]


def _find_containing_id(titles: Sequence[str], problem: Problem) -> list[int]:
    word = re.compile(rf"(?<![\w-]){re.escape(problem.id)}(?![\w-])", re.IGNORECASE)
    return [index for index, title in enumerate(titles) if len(problem.id) > 2 and word.search(title)]
