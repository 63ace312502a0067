"""Detect answers that were matched to the wrong problems, because the platform shuffled the questions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from bayes_sym.grading.answer import is_correct_answer
from bayes_sym.grading.course.assignment import Problem
from bayes_sym.grading.course.scoring import Score, make_pending_score
from bayes_sym.grading.course.sheet import Attempt
from bayes_sym.runtime.errors import InputError

_MAX_SHUFFLED_FRACTION = 0.2  # of the attempts; above it, the columns are wrong, not the students


def check_alignment(
    problems: Sequence[Problem], scores: Mapping[Attempt, list[Score]], indices: frozenset[int], timeout: float
) -> None:
    """Look for attempts with correct answers permuted among the problems in `indices`.

    If they are rare, replace those entries of `scores` by pending scores. Otherwise raise `InputError`.
    """
    if len(indices) < 2:
        return
    solved_by_answer = _index_correct_answers(problems, list(scores.values()), indices, timeout)
    shuffled: dict[Attempt, list[int]] = {}
    for attempt, row in scores.items():
        unsolved = {index for index in indices if row[index].mark != "correct"}
        solved = {index: solved_by_answer.get(row[index].answer, set()) & unsolved - {index} for index in unsolved}
        if permuted := sorted(index for index in unsolved if any(solved[other] for other in solved[index])):
            shuffled[attempt] = permuted
    if len(shuffled) >= max(min(2, len(scores)), _MAX_SHUFFLED_FRACTION * len(scores)):
        attempt, permuted = next(iter(shuffled.items()))
        raise InputError(
            f"the questions seem to be shuffled: in {len(shuffled)} of {len(scores)} attempts, as on line "
            f"{attempt.line}, the columns of {', '.join(problems[index].id for index in permuted)} hold the right "
            "answers to other problems. Export the responses with the question text, and give each problem its "
            "`question`; or, if every student had the same order, its `column`"
        )
    for attempt, permuted in shuffled.items():
        for index in permuted:
            reason = "It is the right answer to another problem; the questions may have been shuffled."
            scores[attempt][index] = make_pending_score(scores[attempt][index].answer, reason, is_individual=True)


def _index_correct_answers(
    problems: Sequence[Problem], rows: Sequence[Sequence[Score]], indices: frozenset[int], timeout: float
) -> dict[str, set[int]]:
    """Map answer texts to the indices of the problems that they are known to solve.

    Only a rejected answer that outnumbers the correct ones in its column is checked against the other keys.
    """
    solved_by_answer: dict[str, set[int]] = defaultdict(set)
    for index in indices:
        column = [row[index] for row in rows if row[index].answer]
        correct_answers = [score.answer for score in column if score.mark == "correct"]
        for answer in correct_answers:
            solved_by_answer[answer].add(index)
        rejected = Counter(score.answer for score in column if score.mark != "correct")
        for answer, count in rejected.most_common(2):
            if count >= len(correct_answers):
                others = indices - {index}
                solved_by_answer[answer] |= {i for i in others if _is_solution(problems[i], answer, timeout)}
    return solved_by_answer


def _is_solution(problem: Problem, answer: str, timeout: float) -> bool:
    try:
        return problem.key is not None and is_correct_answer(problem.key, answer, timeout)
    except InputError:
        return False
