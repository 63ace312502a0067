"""Review a distribution that is right under another parametrization, or for another variable."""

from __future__ import annotations

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE
from bayes_sym.grading.answer.kinds.base import match_plus_minus
from bayes_sym.grading.answer.refutation import (
    Refutation,
)
from bayes_sym.grading.answer.results import Check, request_review
from bayes_sym.grading.answer.syntax.labels import LabelMatch, match_labels

_SOFTWARE_SPELLING = r"(?:norm(?:al)?|lognormal)\(|\w+\["  # Stan, SciPy and Mathematica


def _review_other_variable(refutation: Refutation) -> Check | None:
    """Review the distribution of a variable that the key does not name, which may be a function of the key's."""
    reference, answer = refutation.pair[:2]
    if reference.op is not ops.DISTRIBUTION or answer.op is not ops.DISTRIBUTION or reference.name == answer.name:
        return None
    names = [label for label in refutation.response.labels if label.is_symbol or label.statistic == "precision"]
    expected = refutation.problem.reference.labels
    if names and all(match_labels(label, name) != LabelMatch.SAME for label in expected for name in names):
        return request_review(f"It gives the distribution of {names[0].text}, which the key does not name.")
    return None


def _review_squared_scale(refutation: Refutation) -> Check | None:
    """Review a t distribution that is right if its last parameter is the square of the scale, or the reverse."""
    reference, answer = refutation.pair[:2]
    if reference.name == answer.name == "StudentT" and answer.op is ops.DISTRIBUTION and "=" not in refutation.text:
        *others, scale = answer.args
        for variant in (scale**2, scale ** (ONE / 2)):
            if refutation.is_confirmed_with(answer=answer.with_args((*others, variant))):
                return request_review("It is right under another convention for the scale of a t distribution.")
    return None


def _review_software_convention(refutation: Refutation) -> Check | None:
    """Review `normal(m, s)` and `Gamma[a, s]`, which may be code that takes the standard deviation or the scale."""
    answer = refutation.pair.answer
    if answer.op is not ops.DISTRIBUTION or "=" in refutation.text or not re.match(_SOFTWARE_SPELLING, refutation.text):
        return None
    *others, last = answer.args
    name, value = ("scale", 1 / last) if answer.name == "Gamma" else ("standard deviation", last**2)
    is_affected = answer.name in ("Gamma", "Normal", "LogNormal")
    if is_affected and refutation.is_confirmed_with(answer=answer.with_args((*others, value))):
        return request_review(f"It is right if its last parameter is the {name}, as in some software.")
    return None


def _review_precision(refutation: Refutation) -> Check | None:
    """Review `dnorm(m, t)`, which takes the precision in BUGS."""
    answer = refutation.pair.answer
    if answer.name == "Normal" and answer.args[1].op is ops.POW and "variance =" in refutation.text:
        mean, variance = answer.args
        if refutation.is_confirmed_with(answer=answer.with_args((mean, 1 / variance.args[0]))):
            return request_review("It is right if its second parameter is the precision, as in BUGS.")
    return None


def _review_negative_binomial(refutation: Refutation) -> Check | None:
    """Review unnamed parameters of a negative binomial, whose second is p, 1 - p or the odds, depending on the book."""
    answer = refutation.pair.answer
    if answer.name == "NegativeBinomial" and answer.op is ops.DISTRIBUTION and "=" not in refutation.text:
        size, second = answer.args
        for probability in (1 - second, second / (1 + second)):
            if refutation.is_confirmed_with(answer=answer.with_args((size, probability))):
                return request_review("It is right under another convention for the negative binomial distribution.")
    return None


def _review_summary(refutation: Refutation) -> Check | None:
    """Review `m ± s` for a normal distribution with that mean and standard deviation."""
    reference, answer = refutation.pair[:2]
    parameters = match_plus_minus(answer) if reference.name == "Normal" and answer.op is ops.INTERVAL else None
    if parameters and refutation.is_confirmed_with(
        answer=reference.with_args((parameters.args[0], parameters.args[1] ** 2))
    ):
        return request_review("It gives the right mean and standard deviation, but names no distribution.")
    return None


RULES = (
    _review_other_variable,
    _review_squared_scale,
    _review_software_convention,
    _review_precision,
    _review_negative_binomial,
    _review_summary,
)
