"""Signs and bounds of sums, integrals and expectations, from those of their bodies."""

from __future__ import annotations

from collections.abc import Iterator

from bayes_sym.core import ops
from bayes_sym.kernel.context.ranges import enter_atom_range
from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import OPERATOR_KINDS, RANDOM, Atom, get_endpoints, get_innermost_level
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import PolynomialKey
from bayes_sym.kernel.order.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE, add_signs


def have_same_range(left: Atom, right: Atom) -> bool:
    return left[:2] == right[:2] and all(a.is_identical(b) for a, b in zip(left.args[1:], right.args[1:], strict=True))


def infer_termwise_sign(scope: Scope, form: Form) -> int:
    """Return the sign of a combination of operators over one range, from the sign of the combined body."""
    key, in_progress = PolynomialKey(form.num), scope.state.in_progress
    if key in in_progress or len(in_progress) > 2:
        return ANY
    in_progress.add(key)
    try:
        return _infer_combined_sign(scope, form)
    finally:
        in_progress.remove(key)


def _infer_combined_sign(scope: Scope, form: Form) -> int:
    table = scope.table
    generators = table.filter_by_kind(form.generators, *OPERATOR_KINDS, "E")
    first = table.atoms[generators[-1]]
    if first.kind == ops.PRODUCT:
        sign = enter_atom_range(scope, first).infer_sign(first.args[0]) if table.match_atom(form) else ANY
        return sign if sign in (POSITIVE, NONNEGATIVE, NONZERO) else ANY
    body, remainder = table.zero, form
    for generator in generators:
        atom = table.atoms[generator]
        if have_same_range(atom, first) and len(parts := remainder.get_coefficients(generator)) == 2:
            body, remainder = body + parts[1] * atom.args[0], parts[0]
            if table.get_dependencies(parts[1]) & RANDOM and first.kind == "E":
                return ANY
    if first.kind == "E":
        if table.get_dependencies(remainder) & RANDOM:
            return ANY
        inner, measure = scope, table.one
    else:
        if get_innermost_level(table.get_dependencies(form)) >= get_innermost_level(
            table.get_dependencies(first.args[1])
        ):
            return ANY
        inner, (low, high) = enter_atom_range(scope, first), get_endpoints(first)
        measure = high - low + int(first.kind == ops.SUM) if low and high else table.zero
    if body.num.is_zero() or any(
        have_same_range(table.atoms[g], first) for g in table.filter_by_kind((body + remainder).generators, first.kind)
    ):
        return ANY
    has_finite_measure = not measure.num.is_zero()
    sign = inner.infer_sign(body + remainder / measure if has_finite_measure else body)
    if sign & NONZERO == NONZERO:
        return ANY
    scope.use_lemma("monotonicity")
    return sign if has_finite_measure else add_signs(sign, scope.infer_sign(remainder))


def get_cauchy_schwarz_bounds(scope: Scope, atom: Atom) -> Iterator[Form]:
    """Yield lower bounds of `atom` = Σa² from (Σa)² ≤ n·Σa² and (Σab)² ≤ Σa²·Σb², and likewise for E."""
    if atom.label:
        return
    table = scope.table
    matching_atoms = [
        table.atoms[index]
        for index in table.generators_by_kind[atom.kind, ""]
        if have_same_range(table.atoms[index], atom)
    ]
    polynomial_atoms = [
        other for other in matching_atoms if other.args[0].den is None and _is_total(scope, other.args[0])
    ]
    if not any(other is atom for other in polynomial_atoms) or not _is_square(atom.args[0]):
        return
    count = table.one if atom.kind == "E" else atom.args[3] - atom.args[2] + 1
    weights = [
        (table.one, count),
        *((o.args[0], o.form) for o in polynomial_atoms if o is not atom and _is_square(o.args[0])),
    ]
    for cross in polynomial_atoms:
        for weight, total in weights:
            if (cross.args[0] ** 2).is_identical(atom.args[0] * weight) and scope.has_sign(total, POSITIVE):
                scope.use_lemma("cauchy-schwarz")
                yield cross.form**2 / total


def _is_total(scope: Scope, body: Form) -> bool:
    """Return whether `body` contains only symbols and function values, and so is defined in every scope."""
    return len(scope.table.filter_by_kind(body.generators, "symbol", "apply")) == len(body.generators)


def _is_square(body: Form) -> bool:
    return len(body.num) == 1 and body.num.leading_coefficient() > 0 and not any(d % 2 for d in body.num.degrees())
