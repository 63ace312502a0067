"""Model-labelled answers get their expected marks."""

import random
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from pathlib import Path

import pytest

from bayes_sym import check

MARKS = {"+": "correct", "-": "incorrect", "?": "undecided", "!": "unreadable"}


def load_problems(path):
    problems = []
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("## "):
            reference, *assume = line[3:].split(" ;; ")
            problems.append((reference, assume, []))
        elif line[:1] in MARKS:
            problems[-1][2].append((line[2:].replace("⏎", "\n"), MARKS[line[0]]))
    return problems


PROBLEMS = [problem for path in sorted(Path(__file__).parent.glob("*.txt")) for problem in load_problems(path)]


@pytest.mark.slow
@pytest.mark.parametrize(("reference", "assume", "answers"), PROBLEMS, ids=range(len(PROBLEMS)))
def test_typed_answers_get_expected_marks(reference, assume, answers):
    assert [(answer, check(reference, answer, assume).mark) for answer, _ in answers] == answers


def test_rounded_and_truncated_values_are_correct_and_adjacent_values_are_not():
    generator = random.Random(3)
    for _ in range(60):
        numerator, denominator, digits = (
            generator.randrange(-(10**6), 10**6),
            10 ** generator.randrange(12) + 7919,
            generator.randint(3, 9),
        )
        rounded, truncated = (
            Context(digits, rounding).divide(numerator, denominator) for rounding in (ROUND_HALF_UP, ROUND_DOWN)
        )
        unit = Decimal(1).scaleb(truncated.as_tuple().exponent).copy_sign(truncated)
        marks = [
            check(f"{numerator}/{denominator}", f"{value:e}").mark
            for value in (rounded, truncated, truncated - unit, truncated + 2 * unit)
        ]
        assert marks == ["correct", "correct", "incorrect", "incorrect"]


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["answers", "untuned/answers"])
def test_labelled_suites_get_expected_marks(cases, suite):
    results = [(case, check(case["reference"], case["answer"], case["assume"])) for case in cases(suite)]
    assert [(case["answer"], result.mark) for case, result in results if result.mark != case["expect"]] == []
    accepted = [result.verdict for _, result in results if result.mark == "correct"]
    assert accepted.count("proved") >= 0.95 * len(accepted)


def test_reading_shows_a_label_that_is_a_function_of_the_keys():
    assert check(r"\lambda = n/s", r"1/\lambda = n/s", "n, s > 0").read_as == "1/lambda = n/s"
    assert check(r"\sigma^2 = n/s", r"\sigma^2 = n/s", "n, s > 0").read_as == "n/s"
