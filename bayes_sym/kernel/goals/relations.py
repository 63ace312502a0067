"""Goals of the form `left REL right`, decided on the normal form of the difference."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.kernel.context.ranges import get_infinity_sign
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.context.side_conditions import extends_to_isolated_points, require_integer
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.collection import is_zero
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.order.bounds import get_bounds
from bayes_sym.kernel.order.direct import infer_direct_sign
from bayes_sym.kernel.order.signs import NONZERO, POSITIVE, SIGN_OF, ZERO, add_signs, get_number_sign, multiply_signs

MAX_ENUMERATED_VALUES = 12  # the most values of an integer symbol to try individually


def check_right_side(scope: Scope, claim: Expr) -> None:
    """Check `claim` in a `scope` whose initial context has already normalized the left side."""
    left, right = claim.args
    _require_relation(scope, scope.state.left_forms[left], scope.with_mode(Mode.GENERIC).normalize(right), claim.op)


def check_relation(scope: Scope, claim: Expr, modes: tuple[Mode, Mode] = (Mode.ASSUMED, Mode.GENERIC)) -> None:
    """Check the comparison or integrality `claim`, normalizing its two sides in the given `modes`."""
    scope.state.allows_isolated_points = extends_to_isolated_points(claim)
    if claim.op is ops.INTEGER:
        require_integer(scope, scope.with_mode(modes[0]).normalize(claim.args[0]))
        return
    if direction := get_infinity_sign(claim.args[1]):
        side = claim.args[0]
        value: Form | int
        if side.op is ops.LIMIT:
            from bayes_sym.kernel.theories.limits.evaluation import compute_limit

            value = compute_limit(scope.with_mode(modes[0]), side)
        else:
            value = scope.normalize(side)
        if not get_number_sign((value if isinstance(value, int) else 0) - direction) & SIGN_OF[claim.op]:
            raise RuleNotApplicable("the left side is not infinite in that direction")
        return
    left, right = (scope.with_mode(mode).normalize(side) for mode, side in zip(modes, claim.args, strict=True))
    _require_relation(scope, left, right, claim.op)


def _require_relation(scope: Scope, left: Form, right: Form, relation: ops.Op) -> None:
    difference = left - right
    if is_zero(scope, difference):
        if SIGN_OF[relation] & ZERO:
            scope.record_step("normal-form", value=right)
            return
        raise RuleNotApplicable("the two sides are equal")
    if not _satisfies_relation(scope, difference, relation):
        _request_enumeration(scope, difference)
        raise RuleNotApplicable(
            "the two sides do not reduce to the same form" if relation == ops.EQ else "the sign was not found"
        )
    scope.record_step("sign", (relation, difference, scope.table.zero))


def _satisfies_relation(scope: Scope, difference: Form, relation: ops.Op) -> bool:
    required_sign = SIGN_OF[relation]
    if relation == ops.EQ:  # a nonzero normal form can be 0 only by an equality constraint
        return any(constraint.sign == required_sign for constraint in scope.constraints) and scope.has_sign(
            difference, required_sign
        )
    return scope.has_sign(difference, required_sign) or _has_sign_by_transitivity(scope, difference, required_sign)


def _has_sign_by_transitivity(scope: Scope, difference: Form, required_sign: int) -> bool:
    """Return whether `difference` is a multiple of one nonlinear constraint plus terms, all of `required_sign`."""
    denominator_sign = (
        POSITIVE if difference.cancel_factors().den is None else scope.infer_sign(Form(difference.den)) & NONZERO
    )
    for constraint in list(scope.constraints):
        for degrees, coefficient in () if constraint.is_linear else constraint.poly.terms():
            if any(degrees) and (scale := difference.num[degrees] / coefficient):
                remainder_sign = infer_direct_sign(scope, difference.num - constraint.poly * scale)
                numerator_sign = add_signs(multiply_signs(constraint.sign, get_number_sign(scale)), remainder_sign)
                if not multiply_signs(numerator_sign, denominator_sign) & ~required_sign:
                    return True
    return False


def _request_enumeration(scope: Scope, difference: Form) -> None:
    """Request a case split on each integer symbol in `difference` that has few possible values."""
    dependencies = scope.table.get_dependencies(difference)
    for generator in sorted(scope.integers):
        atom = scope.table.atoms[generator]
        if atom.kind == "symbol" and atom.dependencies & dependencies and generator not in scope.substitutions:
            bounds = [(bound.direction, bound.value.as_integer()) for bound in get_bounds(scope, generator)]
            lows, highs = (
                [value for direction, value in bounds if direction == side and value is not None] for side in (1, -1)
            )
            if lows and highs and min(highs) - max(lows) < MAX_ENUMERATED_VALUES:
                scope.state.split_candidates.append(atom.form - max(lows))
