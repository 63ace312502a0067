"""The incomplete Gamma and Beta functions, and the inverses of their regularized forms."""

from __future__ import annotations

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import PI, Expr, call, node, symbol
from bayes_sym.kernel.context.constraints import add_constraint
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.context.side_conditions import require_sign
from bayes_sym.kernel.normal_form.collection import intern_atom
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.recurrences import evaluate_formula
from bayes_sym.kernel.order.signs import NONNEGATIVE, POSITIVE
from bayes_sym.kernel.theories import Theory
from bayes_sym.kernel.theories.special_functions import normalize_gamma

MAX_RECURRENCE_STEPS = 20

x, y, z, t = map(symbol, "xyzt")

# Integration by parts relates incomplete functions whose shapes differ by 1: γ(x, y), and B(x; y, z) for each shape.
_LOWER_GAMMA_DESCENT = (x - 1) * call("lowergamma", x - 1, y) - y ** (x - 1) * call("exp", -y)
_LOWER_GAMMA_ASCENT = (call("lowergamma", x + 1, y) + y**x * call("exp", -y)) / x
_BETA_RECURRENCES = (
    (
        ((y - 1) * call("incbeta", x, y - 1, z) - x ** (y - 1) * (1 - x) ** z) / (y + z - 1),
        ((y + z) * call("incbeta", x, y + 1, z) + x**y * (1 - x) ** z) / y,
    ),
    (
        ((z - 1) * call("incbeta", x, y, z - 1) + x**y * (1 - x) ** (z - 1)) / (y + z - 1),
        ((y + z) * call("incbeta", x, y, z + 1) - x**y * (1 - x) ** z) / z,
    ),
)
_BETA_REFLECTION = call("beta", y, z) - call("incbeta", 1 - x, z, y)


def _normalize_lower_gamma(scope: Scope, shape: Form, endpoint: Form) -> Form:
    strict = scope.with_mode(Mode.TRUSTED if scope.mode is Mode.TRUSTED else Mode.STRICT)
    require_sign(strict, shape, POSITIVE)
    require_sign(strict, endpoint, NONNEGATIVE)
    if (probability := _match_quantile(scope, endpoint, "gammaincinv", shape)) is not None:
        return probability * normalize_gamma(strict, shape)
    if shape.as_integer() or endpoint.num.is_zero():
        return evaluate_formula(strict, node(ops.INTEGRAL, t ** (x - 1) * call("exp", -t), t, 0, y), shape, endpoint)
    if shape.as_constant() == fmpq(1, 2):
        return evaluate_formula(strict, call("sqrt", PI) * call("erf", call("sqrt", x)), endpoint)
    if 1 < (shape.as_constant() or 0) < MAX_RECURRENCE_STEPS:
        return evaluate_formula(strict, _LOWER_GAMMA_DESCENT, shape, endpoint)
    for other_shape, other_endpoint in _get_atom_arguments(scope, "lowergamma"):
        shift = (shape - other_shape).as_integer()
        is_comparable = endpoint.is_identical(other_endpoint) and strict.has_sign(other_shape, POSITIVE)
        if is_comparable and shift and abs(shift) <= MAX_RECURRENCE_STEPS:
            scope.use_lemma("fundamental-theorem")
            return evaluate_formula(strict, _LOWER_GAMMA_DESCENT if shift > 0 else _LOWER_GAMMA_ASCENT, shape, endpoint)
    return intern_atom(scope, "lowergamma", shape, endpoint)


def _get_atom_arguments(scope: Scope, kind: str) -> list[tuple[Form, ...]]:
    return [scope.table.atoms[index].args for index in scope.table.generators_by_kind.get((kind, ""), ())]


def _normalize_incomplete_beta(scope: Scope, endpoint: Form, left: Form, right: Form) -> Form:
    strict = scope.with_mode(Mode.TRUSTED if scope.mode is Mode.TRUSTED else Mode.STRICT)
    for part, required_sign in (
        (left, POSITIVE),
        (right, POSITIVE),
        (endpoint, NONNEGATIVE),
        (1 - endpoint, NONNEGATIVE),
    ):
        require_sign(strict, part, required_sign)
    if (probability := _match_quantile(scope, endpoint, "betaincinv", left, right)) is not None:
        return probability * strict.apply_function("beta", [left, right])
    if left.as_integer() or right.as_integer() or endpoint.as_integer() is not None:
        return evaluate_formula(
            strict, node(ops.INTEGRAL, t ** (y - 1) * (1 - t) ** (z - 1), t, 0, x), endpoint, left, right
        )
    if left.is_identical(right) and (2 * endpoint).as_integer() == 1:
        return strict.apply_function("beta", [left, right]) / 2
    if formula := _relate_incomplete_beta(strict, endpoint, left, right):
        scope.use_lemma("fundamental-theorem")
        return evaluate_formula(strict, formula, endpoint, left, right)
    return intern_atom(scope, "incbeta", endpoint, left, right)


def _relate_incomplete_beta(scope: Scope, endpoint: Form, left: Form, right: Form) -> Expr | None:
    """Return the recurrence or reflection that brings B(`endpoint`; `left`, `right`) closer to an existing atom."""
    for other_endpoint, *shapes in _get_atom_arguments(scope, "incbeta"):
        is_reflected = not endpoint.is_identical(other_endpoint)
        if is_reflected and not endpoint.is_identical(1 - other_endpoint):
            continue
        pairs = zip((left, right), shapes[::-1] if is_reflected else shapes, strict=True)
        shifts = [(shape - other).as_integer() for shape, other in pairs]
        if any(shift is None or abs(shift) > MAX_RECURRENCE_STEPS for shift in shifts):
            continue
        if not all(scope.has_sign(shape, POSITIVE) for shape in shapes):
            continue
        if is_reflected:
            return _BETA_REFLECTION
        for shift, (descent, ascent) in zip(shifts, _BETA_RECURRENCES, strict=True):
            if shift:
                return descent if shift > 0 else ascent
        return None
    return None


def _match_quantile(scope: Scope, form: Form, kind: str, *shapes: Form) -> Form | None:
    """Return p if `form` is the quantile atom of this `kind` at p, with these `shapes`."""
    atom = scope.table.match_atom(form)
    if atom is None or atom.kind != kind:
        return None
    probability, *atom_shapes = atom.args if kind == "betaincinv" else atom.args[::-1]
    return probability if all(map(Form.is_identical, atom_shapes, shapes)) else None


def _require_positive(scope: Scope, *forms: Form) -> None:
    for form in forms:
        require_sign(scope.with_mode(Mode.STRICT), form, POSITIVE)


def _normalize_beta_quantile(scope: Scope, probability: Form, left: Form, right: Form) -> Form:
    _require_positive(scope, probability, 1 - probability, left, right)
    if right.as_integer() == 1:
        return evaluate_formula(scope, x ** (1 / y), probability, left)
    if left.as_integer() == 1:
        return evaluate_formula(scope, 1 - (1 - x) ** (1 / y), probability, right)
    if left.is_identical(right) and (2 * probability).as_integer() == 1:
        return probability
    quantile = intern_atom(scope, "betaincinv", probability, left, right)
    add_constraint(scope, quantile, POSITIVE)
    add_constraint(scope, 1 - quantile, POSITIVE)
    return quantile


def _normalize_gamma_quantile(scope: Scope, shape: Form, probability: Form) -> Form:
    _require_positive(scope, probability, 1 - probability, shape)
    if shape.as_integer() == 1:
        return evaluate_formula(scope, -call("log", 1 - x), probability)
    quantile = intern_atom(scope, "gammaincinv", shape, probability)
    add_constraint(scope, quantile, POSITIVE)
    return quantile


THEORY = Theory(
    functions={
        "lowergamma": _normalize_lower_gamma,
        "incbeta": _normalize_incomplete_beta,
        "betaincinv": _normalize_beta_quantile,
        "gammaincinv": _normalize_gamma_quantile,
    }
)
