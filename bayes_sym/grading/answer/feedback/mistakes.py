"""Common mistakes in statistics, each applied to the reference to give an unverified candidate for the answer."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, ZERO, Expr, call, get_rational_value, node, number, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.substitution import replace_subtree, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.numeric.evaluation.floats import FloatPoint, is_close
from bayes_sym.numeric.evaluation.symbols import get_scalar_names
from bayes_sym.printing import to_text
from bayes_sym.verification.edits import iterate_dropped_factors

_HYPERPARAMETERS = frozenset("alpha beta a b lambda tau kappa nu m".split())
_SCALE_NAMES = frozenset(("sigma", "tau", "s"))
_RATE_NAMES = frozenset(("lambda", "beta", "b"))
_NORMALIZER_NAMES = frozenset(("gamma", "beta", "binomial", "factorial", "pi"))
_LOG_2 = call("log", 2)
_MAX_DENOMINATOR = 12
_COMMON_DENOMINATOR = math.lcm(*range(1, _MAX_DENOMINATOR + 1))


class Mistake(NamedTuple):
    name: str
    result: Expr
    sentence: str


class MistakeFinder:
    """Builds the tree of a mistake only if its value at `point` is within `tolerance` of the answer's."""

    def __init__(self, reference: Expr, answer: Expr, point: FloatPoint, tolerance: float = 0) -> None:
        self.reference, self.answer, self.point, self.tolerance = reference, answer, point, tolerance
        self.expected, self.actual = point(reference), point(answer)
        self.names = get_scalar_names(reference)

    def is_match(self, value: float) -> bool:
        return is_close(value, self.actual) or abs(value - self.actual) < self.tolerance

    def iterate_conceptual_mistakes(self) -> Iterator[Mistake]:
        """Yield the mistakes that are more informative than a single edit."""
        if math.isfinite(self.expected) and math.isfinite(self.actual) and self.expected:
            yield from self._iterate_mean_mode_confusions()
            yield from self._iterate_omitted_priors()
            yield from self._iterate_global_transforms()
            yield from self._iterate_reparametrizations()
            yield from self._iterate_missing_factors()

    def _iterate_mean_mode_confusions(self) -> Iterator[Mistake]:
        if self.reference.op is not ops.DIV:
            return
        numerator, denominator = self.reference.args
        numerator_value, denominator_value = self.point(numerator), self.point(denominator)
        shifts = {"Beta": (1, 2.0), "inverse Gamma": (0, -2.0)} if denominator.op is ops.ADD else {"Beta": (1, 2.0)}
        names = get_scalar_names(denominator)
        if numerator.op is ops.ADD and denominator.op is ops.ADD and not get_scalar_names(numerator) & names - {"n"}:
            shifts["Gamma"] = (1, 0.0)
        if "K" in names:
            shifts["Dirichlet"] = (1, self.point["K"])
        for (family, (numerator_shift, denominator_shift)), direction in product(shifts.items(), (1, -1)):
            divisor = denominator_value + direction * denominator_shift
            if divisor and self.is_match((numerator_value + direction * numerator_shift) / divisor):
                step = symbol("K") if family == "Dirichlet" else number(int(denominator_shift))
                actual_name, expected_name = ("mean", "mode") if direction == 1 else ("mode", "mean")
                result = (numerator + direction * numerator_shift) / (denominator + (step if direction == 1 else -step))
                distribution = f"{'an' if family[0] == 'i' else 'a'} {family} distribution"
                sentence = f"Yours is the {actual_name} of {distribution} whose {expected_name} is the answer."
                yield Mistake(f"{actual_name} for {expected_name}", result, sentence)

    def _iterate_omitted_priors(self) -> Iterator[Mistake]:
        kept = get_scalar_names(self.answer)
        omitted = sorted(self.names - kept)
        if not kept or not 0 < len(omitted) <= 3:
            return
        prior = [name for name in omitted if name in _HYPERPARAMETERS or name.endswith("_0")]
        # A parameter may not matter once another is set, as the prior's mean does not once its weight is 0.
        for size in range(1, len(omitted) + 1):
            for names, values in product(combinations(omitted, size), product((1, 0), repeat=size)):
                assignment = dict(zip(names, values, strict=True))
                is_plausible = all(value or name in prior for name, value in assignment.items())
                if is_plausible and self.is_match(self.point.evaluate_with(self.reference, *assignment.items())):
                    result = substitute(self.reference, {name: number(value) for name, value in assignment.items()})
                    condition = ", ".join(f"{to_text(symbol(name))} = {value}" for name, value in assignment.items())
                    yield self._build_special_case(result, f"at {condition}", set(names) <= set(prior))
        for name in prior:
            if math.isclose(self.point.evaluate_with(self.reference, (name, 1e9)), self.actual, rel_tol=1e-6):
                result = self._build_limit(name)
                yield self._build_special_case(result, f"as {to_text(symbol(name))} grows without bound", True)

    def _build_limit(self, name: str) -> Expr:
        """Return the limit of the reference as `name` tends to infinity.

        If `name` occurs only in terms such as σ²/τ², they are set to 0, which is ten times faster to confirm.
        """
        variable, result = symbol(name), self.reference
        for quotient in (part for part in walk(self.reference) if part.op is ops.DIV):
            numerator, denominator = quotient.args
            if denominator in (variable, variable**2) and name not in get_free_symbols(numerator):
                result = replace_subtree(result, quotient, ZERO)
        if name not in get_free_symbols(result) and self.is_match(self.point(result)):
            return result
        return node(ops.LIMIT, self.reference, variable, INFINITY)

    def _build_special_case(self, result: Expr, condition: str, is_prior_omitted: bool) -> Mistake:
        parts = list(walk(self.answer))
        has_pseudocount = any(
            part.op is ops.ADD and any(get_rational_value(term) for term in part.args) for part in parts
        )
        has_function = any(part.op is ops.CALL for part in parts)
        if is_prior_omitted and self.reference.op is ops.DIV and not has_pseudocount and not has_function:
            sentence = f"Yours leaves out the prior, as the MLE does: it is what the answer becomes {condition}."
            return Mistake("MLE for MAP", result, sentence)
        sentence = f"Yours is only a special case: it is what the answer becomes {condition}."
        return Mistake("special case", result, sentence)

    def _iterate_global_transforms(self) -> Iterator[Mistake]:
        reference, expected, is_match = self.reference, self.expected, self.is_match
        if is_match(-expected):
            yield Mistake("sign", -reference, "Yours is the negative of the answer.")
        if is_match(1 / expected):
            yield Mistake("reciprocal", 1 / reference, "Yours is the reciprocal of the answer.")
        if is_match(expected * expected):
            sentence = "Yours is the square of the answer, as a variance is of a standard deviation."
            yield Mistake("variance for standard deviation", reference**2, sentence)
        if expected > 0 and is_match(math.sqrt(expected)):
            sentence = "Yours is the square root of the answer, as a standard deviation is of a variance."
            yield Mistake("standard deviation for variance", call("sqrt", reference), sentence)
        if is_match(1 - expected):
            yield Mistake("complement", 1 - reference, "Yours is 1 minus the answer.")
        if is_match(expected * math.log(2)):
            yield Mistake("base of the logarithm", reference * _LOG_2, "Yours is in nats, where the answer is in bits.")
        if is_match(expected / math.log(2)):
            yield Mistake("base of the logarithm", reference / _LOG_2, "Yours is in bits, where the answer is in nats.")
        if is_match(expected * 100) and 1e-4 < expected < 1:
            yield Mistake("per cent", reference * 100, "Yours is 100 times the answer: a percentage needs its % sign.")
        if is_match(expected / 100) and 1e-4 < expected < 1:
            yield Mistake("per cent", reference / 100, "Yours is a hundredth of the answer: a % sign divides by 100.")

    def _iterate_reparametrizations(self) -> Iterator[Mistake]:
        point, reference = self.point, self.reference
        for name in sorted(self.names):
            if (base := split_name(name).base) not in _RATE_NAMES and base not in _SCALE_NAMES:
                continue
            value, parameter = point[name], symbol(name)
            if base in _RATE_NAMES and self.is_match(point.evaluate_with(reference, (name, 1 / value))):
                sentence = (
                    f"Yours has 1/{to_text(parameter)} for {to_text(parameter)}: a scale is the reciprocal of a rate."
                )
                yield Mistake("rate for scale", substitute(reference, {name: 1 / parameter}), sentence)
            if base in _SCALE_NAMES and self.is_match(point.evaluate_with(reference, (name, value * value))):
                sentence = f"Yours has the variance {to_text(parameter**2)} in place of {to_text(parameter)}."
                yield Mistake("variance for standard deviation", substitute(reference, {name: parameter**2}), sentence)
            if base in _SCALE_NAMES and self.is_match(point.evaluate_with(reference, (name, abs(value) ** 0.5))):
                sentence = f"Yours has {to_text(parameter)} in place of the variance {to_text(parameter**2)}."
                yield Mistake(
                    "standard deviation for variance", substitute(reference, {name: call("sqrt", parameter)}), sentence
                )

    def _iterate_missing_factors(self) -> Iterator[Mistake]:
        for kept, dropped in iterate_dropped_factors(self.reference, self.point, self.is_match):
            if _is_normalizer(dropped, kept):
                yield Mistake("missing normalizer", kept, f"Yours lacks the normalizing factor {to_text(dropped)}.")
            else:
                yield Mistake("missing factor", kept, f"Yours lacks the factor {to_text(dropped)}.")

    def iterate_constant_factors(self) -> Iterator[Mistake]:
        """Yield a small rational factor. For a constant reference only 2 and 10 count, since others match by chance."""
        ratio = self.actual / self.expected if self.expected else 0
        if not 1e-6 < abs(ratio) < 1e6:
            return
        large_ratio = ratio if abs(ratio) > 1 else 1 / ratio
        multiple = _COMMON_DENOMINATOR * large_ratio
        if not self.tolerance and not math.isclose(multiple, round(multiple)):  # faster than `limit_denominator`
            return
        factor = Fraction(large_ratio).limit_denominator(_MAX_DENOMINATOR) ** (1 if abs(ratio) > 1 else -1)
        is_plausible = self.names or max(factor, 1 / factor) in (2, 10)
        if is_plausible and factor != 1 and self.is_match(self.expected * factor):
            yield Mistake("factor", number(factor) * self.reference, f"Yours is {factor} times the answer.")


def _is_normalizer(dropped: Expr, kept: Expr) -> bool:
    """Return whether `dropped` has the form of a density's normalizing constant or of Bayes' denominator."""
    if dropped.op is ops.DIV and dropped.args[0] == ONE and not get_free_symbols(dropped) and kept != ZERO:
        return True
    if dropped.op is ops.DIV and dropped.args[1].op is ops.ADD and kept in dropped.args[1].args:
        return True
    has_special_constant = not get_free_symbols(dropped) or any(
        part.name in _NORMALIZER_NAMES and part.op is not ops.SYMBOL for part in walk(dropped)
    )
    return has_special_constant and bool(get_free_symbols(kept) - get_free_symbols(dropped))
