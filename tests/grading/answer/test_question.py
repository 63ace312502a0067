"""The text of a question gives its key a label and a unit."""

import pytest

from bayes_sym.grading.answer import apply_question, make_key


@pytest.mark.parametrize(
    ("reference", "question", "expected"),
    [
        ("3", "Find the posterior mean.", "mean: 3"),
        ("3", "The prior mean is 2. What is the standard deviation of $x$?", "sd: 3"),
        ("9/22", "Give the MAP estimate.", "mode: 9/22"),
        ("7.5", "What is the expected wait, in minutes?", "7.5 minutes"),
        ("7.5", "Find the median (in days).", "median: 7.5 days"),
        ("7.5 hours", "What is the wait, in minutes?", "7.5 hours"),
        ("v = 3", "Find the mean.", "v = 3"),
        ("3", "Find the mean squared error.", "3"),
        ("0.3", "Find the probability that the mean is positive.", "0.3"),
        ("0.3", "What is the chance of a call in 5 minutes?", "0.3"),
        ("(1, 2)", "Find the mean, in days.", "(1, 2)"),
        ("yes", "Find the mean.", "yes"),
    ],
)
def test_question_adds_only_what_the_key_lacks(reference, question, expected):
    assert apply_question(make_key(reference), question).reference == expected
