"""Group incorrect answers that have the same values."""

from contextlib import suppress
from math import isfinite, nan

from bayes_sym.core import ops
from bayes_sym.core.expr import add
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, is_unordered
from bayes_sym.grading.answer.problem import parse_key
from bayes_sym.grading.answer.results import Check
from bayes_sym.numeric.sampling.float_points import draw_float_point
from bayes_sym.runtime.timeouts import TimeLimitError


def compute_group_id(key: Key, result: Check) -> str:
    """Return a string that is equal for answers that are equal up to any constant that `key` allows.

    It is empty if the answer in `result` has no finite value.
    """
    if key.is_choice:
        return result.read_as
    if result.tree is None or result.diagnosis == "not closed form":
        return result.diagnosis
    pair, answer = parse_key(key)[1], result.tree
    if is_unordered(pair.reference) or is_unordered(answer):
        return result.read_as
    with suppress(TimeLimitError):
        point = draw_float_point(
            add(*pair.reference.args) if pair.reference.op in COMPOUND_OPS else pair.reference, pair.assumptions
        )
        parts = answer.args if answer.op in COMPOUND_OPS else (answer,)
        values = [point(part) for part in parts]
        if pair.relation != ops.EQ:
            variables = [item.args[0].name for item in pair.assumptions if item.op is ops.VARIABLE]
            baselines = map(point.copy_with({name: 0.9 * point[name] for name in variables}), parts)
            values = [
                value / (baseline or nan) if pair.relation == ops.PROPTO else value - baseline
                for value, baseline in zip(values, baselines, strict=True)
            ]
        if all(map(isfinite, values)):
            family = answer.name if answer.op is ops.DISTRIBUTION else ""
            return " ".join([family, *(f"{value:.9g}" for value in values)])
    return ""
