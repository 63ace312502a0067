"""Check an assignment without responses: how each key was parsed, and whether its listed answers get their marks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from bayes_sym.grading.answer import KeyDescription
from bayes_sym.grading.course.assignment import Assignment, Problem, format_key_markdown
from bayes_sym.grading.course.scoring import score_response
from bayes_sym.grading.course.sheet import Response
from bayes_sym.runtime.errors import InputError


class ExampleResult(NamedTuple):
    """The mark of one answer in `must_pass` or `must_fail`."""

    problem: str
    answer: str
    must_pass: bool
    mark: str
    feedback: str

    @property
    def as_expected(self) -> bool:
        return (self.mark == "correct") == self.must_pass

    def __str__(self) -> str:
        requirement = f"must {'pass' if self.must_pass else 'fail'}"
        if self.as_expected:
            return f"{requirement}, and is {self.mark}: {self.answer}"
        return f"{requirement}, BUT IS {self.mark.upper()}: {self.answer}  ({self.feedback})"


class ProblemCheck(NamedTuple):
    problem: Problem
    description: KeyDescription
    examples: tuple[ExampleResult, ...]

    def as_json(self) -> dict[str, Any]:
        return {
            "problem": self.problem.id,
            "points": self.problem.points,
            "kind": self.description.kind,
            "read_as": self.description.read_as,
            "inferred": list(self.description.inferred_types),
            "examples": [{**example._asdict(), "as_expected": example.as_expected} for example in self.examples],
        }

    def __str__(self) -> str:
        return "\n  ".join(self._generate_lines())

    def _generate_lines(self) -> Iterator[str]:
        problem, description = self.problem, self.description
        points = " + ".join(f"{value:g}" for value in problem.part_points or [problem.points])
        yield f"{problem.id} ({description.kind}, out of {points}): {description.read_as}"
        if problem.key and problem.key.assume:
            yield f"assumed: {'; '.join(problem.key.assume)}"
        if description.inferred_types:
            yield f"inferred: {'; '.join(description.inferred_types)}"
        if rule := problem.follow_through:
            yield f"follow-through from {', '.join(dict(rule.sources))}, for {rule.points:g}: {rule.answer}"
        yield from map(str, self.examples)


class KeyCheck(NamedTuple):
    """The result of `grade` without responses. It is true if every listed answer gets the expected mark."""

    assignment: Assignment
    problems: tuple[ProblemCheck, ...]

    @property
    def failures(self) -> tuple[ExampleResult, ...]:
        return tuple(example for problem in self.problems for example in problem.examples if not example.as_expected)

    @property
    def summary(self) -> str:
        example_count = sum(len(problem.examples) for problem in self.problems)
        summary = f"Keys read: {len(self.problems)}, out of {self.assignment.points:g} in all."
        if example_count:
            summary += f" Listed answers marked as expected: {example_count - len(self.failures)} of {example_count}."
        return summary

    def __bool__(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        return "\n".join([self.assignment.title, "", *map(str, self.problems), "", self.summary])

    def __repr__(self) -> str:
        return f"<KeyCheck for {self.assignment.title}: {self.summary}>"

    def _repr_markdown_(self) -> str:
        lines = [f"{number}. {format_key_markdown(check.problem)}" for number, check in enumerate(self.problems, 1)]
        return "\n".join([*lines, "", self.summary])


def check_keys(assignment: Assignment, timeout: float) -> KeyCheck:
    checks = (
        ProblemCheck(problem, problem.describe_key(), mark_examples(problem, timeout))
        for problem in assignment.problems
    )
    return KeyCheck(assignment, tuple(checks))


def mark_examples(problem: Problem, timeout: float) -> tuple[ExampleResult, ...]:
    """Mark the answers in `must_pass` and `must_fail` as a student's answers are marked."""
    results = []
    for answers, must_pass in ((problem.must_pass, True), (problem.must_fail, False)):
        for answer in answers:
            score = score_response(problem, Response(answer), timeout)
            results.append(ExampleResult(problem.id, answer, must_pass, score.mark, score.feedback))
    return tuple(results)


def require_expected_examples(assignment: Assignment, path: object, timeout: float) -> None:
    """Raise an `InputError` that lists each answer in the file `path` that does not get its expected mark."""
    if failures := check_keys(assignment, timeout).failures:
        raise InputError("\n".join(f"{path}, problem {failure.problem}: {failure}" for failure in failures))
