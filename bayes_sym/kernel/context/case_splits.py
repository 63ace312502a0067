"""Requests for a case split, made by a rule that lacks the sign of a form."""

from __future__ import annotations

from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.collection import canonicalize
from bayes_sym.kernel.normal_form.conversion import format_form
from bayes_sym.kernel.normal_form.forms import Form, factor_form
from bayes_sym.kernel.order.signs import NEGATIVE, POSITIVE, ZERO


def request_case_split(scope: Scope, form: Form) -> None:
    """Add each factor of `form` whose sign is unknown to the case-split candidates."""
    for poly, _ in factor_form(canonicalize(scope, form))[1]:
        factor = Form(poly)
        if scope.infer_sign(factor) not in (NEGATIVE, ZERO, POSITIVE):
            atom = scope.table.match_atom(factor)
            if atom and atom.kind == "log":
                scope.state.split_candidates.append(atom.args[0] ** 2 - 1)
            elif not (atom and atom.kind in ("pow", "abs", "binomial")):  # these atoms request their own splits
                scope.state.split_candidates.append(atom.args[0] if atom and atom.kind == "zero-power" else factor)


def require_strict_sign(scope: Scope, form: Form) -> int:
    """Return the sign of `form` as 1 or -1, or request a case split and raise `RuleNotApplicable`."""
    sign = scope.infer_sign(form)
    if sign not in (NEGATIVE, POSITIVE):
        request_case_split(scope, form)
        raise RuleNotApplicable(f"could not tell the sign of {format_form(scope, form)}")
    return 1 if sign == POSITIVE else -1
