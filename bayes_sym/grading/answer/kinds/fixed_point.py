"""An equation `m = f(m)`, compared with another form of it."""

from __future__ import annotations

from contextlib import suppress

from bayes_sym.core.expr import Expr
from bayes_sym.core.substitution import substitute
from bayes_sym.grading.answer.kinds.base import STRUCTURED_OPS, Pair
from bayes_sym.grading.answer.kinds.registry import compare_pair
from bayes_sym.grading.answer.kinds.relation import is_increasing
from bayes_sym.runtime.errors import InputError


def match_fixed_point(pair: Pair, variable: Expr, left: Expr) -> Pair | None:
    """Return a confirmed identity by which `left = pair.answer` means `variable = pair.reference`, or `None`.

    Either both have the same residual up to its sign, or a strictly increasing `left` is applied to both sides.
    """
    if {left.op, pair.answer.op, pair.reference.op} & STRUCTURED_OPS:
        return None
    residual = variable - pair.reference
    identities = [pair._replace(reference=residual * sign, answer=left - pair.answer) for sign in (1, -1)]
    with suppress(InputError):
        if is_increasing(left, variable, pair.assumptions):
            identities.append(pair._replace(reference=substitute(left, {variable.name: pair.reference})))
        return next((identity for identity in identities if compare_pair(identity).is_confirmed), None)
    return None
