"""The sign of a single atom."""

from __future__ import annotations

from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import OPERATOR_KINDS
from bayes_sym.kernel.order.signs import ANY, DECIDED_SIGNS, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from bayes_sym.kernel.order.termwise import infer_termwise_sign

MAX_SEARCH_STEPS = 200


def is_search_exhausted(scope: Scope) -> bool:
    """Return whether the current sign search has exceeded MAX_SEARCH_STEPS; its results are then not cached."""
    return (scope.state.search_steps or 0) > MAX_SEARCH_STEPS


def infer_generator_sign(scope: Scope, generator: int) -> int:
    """Return the sign of `generator` from the constraints of `scope` and the kind of its atom."""
    assumed_sign = scope.signs.get(generator, ANY)
    if assumed_sign in DECIDED_SIGNS or scope.table.atoms[generator].kind in ("symbol", "apply"):
        return assumed_sign
    if generator not in scope.cache:
        scope.cache[generator] = ANY
        intrinsic_sign = _infer_intrinsic_sign(scope, generator)
        scope.cache[generator] = intrinsic_sign
        if intrinsic_sign in DECIDED_SIGNS:
            scope.signs[generator] = intrinsic_sign
        elif is_search_exhausted(scope):
            return assumed_sign & scope.cache.pop(generator)
    return assumed_sign & scope.cache.get(generator, ANY)


def _infer_intrinsic_sign(scope: Scope, generator: int) -> int:
    atom = scope.table.atoms[generator]
    kind, args = atom.kind, atom.args
    if kind in ("exp", "pi") or (kind == "besseli" and args[0].num.is_zero()):
        return POSITIVE
    if kind in OPERATOR_KINDS or kind == "E":
        return infer_termwise_sign(scope, atom.form)
    if kind == "gamma":
        return POSITIVE if scope.has_sign(args[0], POSITIVE) else NONZERO
    if kind == "log":
        return scope.infer_sign(args[0] ** 2 - 1)
    if kind in ("abs", "gap"):
        return POSITIVE if scope.has_sign(args[0] - int(kind == "gap"), NONZERO) else NONNEGATIVE
    if kind in ("erf", "erfinv", "atan", "asin"):
        return scope.infer_sign(args[0])
    if kind in ("lowergamma", "incbeta"):
        return scope.infer_sign(args[kind == "lowergamma"]) & NONNEGATIVE
    if kind in ("sin", "cos") and (pi_generators := scope.table.generators_by_kind.get(("pi", ""))):
        pi = scope.table.atoms[pi_generators[0]].form
        angle = args[0] if kind == "sin" else args[0] + pi / 2
        return POSITIVE if scope.has_sign(angle, POSITIVE) and scope.has_sign(pi - angle, POSITIVE) else ANY
    if kind == "pow":
        base = scope.infer_sign(args[0])
        return NONNEGATIVE if not base & NEGATIVE else ANY if base & ZERO else NONZERO
    if kind == "polygamma" and atom.label != "0" and scope.has_sign(args[0], POSITIVE):
        return POSITIVE if int(str(atom.label)) % 2 else NEGATIVE
    return NONNEGATIVE if kind in ("step", "delta", "zero-power") else NONZERO if kind == "parity" else ANY
