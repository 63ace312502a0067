"""Helpers shared by sums and integrals: bodies, breakpoints, partial fractions and unevaluated atoms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.kernel.context.case_splits import request_case_split
from bayes_sym.kernel.context.constraints import is_integer
from bayes_sym.kernel.context.ranges import enter_range
from bayes_sym.kernel.context.scope import Mode, Scope, UndefinedExpression
from bayes_sym.kernel.context.side_conditions import assume_defined, require_sign
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import get_innermost_level
from bayes_sym.kernel.normal_form.collection import are_equal, canonicalize
from bayes_sym.kernel.normal_form.conversion import format_form, substitute_bound_variable
from bayes_sym.kernel.normal_form.forms import Form, get_partial_fractions
from bayes_sym.kernel.normal_form.linear_terms import LinearTerm
from bayes_sym.kernel.normal_form.polynomials import factor_polynomial
from bayes_sym.kernel.order.signs import NONZERO

# The kinds of piecewise atoms, which splitting the range may eliminate.
PIECEWISE_KINDS = ("abs", "step", "pow", "binomial")


def normalize_body(inner: Scope, body: Expr, name: str) -> tuple[Form | RuleNotApplicable, Iterator[Form]]:
    """Return the form of `body` (or the error that prevented it), and the breakpoints at which to split the range."""
    step_count = len(inner.state.steps)
    roots = _find_breakpoints(inner, len(inner.state.split_candidates))
    try:
        return inner.with_binding(name, inner.variable).normalize(body), roots
    except UndefinedExpression:
        raise
    except RuleNotApplicable as error:
        del inner.state.steps[step_count:]
        return error, roots


def _find_breakpoints(inner: Scope, start_index: int) -> Iterator[Form]:
    """Yield the root of each case-split candidate from `start_index` on as far as it is found."""
    for split_candidate in inner.state.split_candidates[start_index:]:
        if inner.binder == ops.INTEGRAL and split_candidate.den is None:
            with suppress(RuleNotApplicable):
                yield from _solve_nonlinear(inner, split_candidate)
        if (
            inner.table.filter_dependent(split_candidate.generators, inner.bit) == [inner.generator]
            and split_candidate.den is None
        ):
            parts = split_candidate.get_coefficients(inner.generator)
            if len(parts) == 2 and get_innermost_level(inner.table.get_dependencies(*parts)) < inner.level:
                if inner.has_sign(parts[1], NONZERO):
                    yield -parts[0] / parts[1]
                else:
                    request_case_split(inner, parts[1])


def _solve_nonlinear(inner: Scope, form: Form) -> list[Form]:
    """Return the roots of a `form` that is quadratic in the bound variable, or linear in its exp or log.

    A range may be split anywhere, so the roots need no proof.
    """
    assert inner.parent
    table, outer = inner.table, inner.parent.with_mode(Mode.STRICT, {})
    generators = table.filter_dependent(form.generators, inner.bit)
    parts = form.get_coefficients(generators[0]) if len(generators) == 1 else []
    if len(parts) < 2 or not outer.has_sign(parts[-1], NONZERO):
        return []
    atom = table.atoms[generators[0]]
    if generators == [inner.generator] and len(parts) == 3:
        width = outer.apply_function("sqrt", [parts[1] ** 2 - parts[0] * parts[2] * 4])
        return [(width * direction - parts[1]) / parts[2] / 2 for direction in (-1, 1)]
    if len(parts) != 2 or atom.kind not in ("exp", "log"):
        return []
    coefficient = atom.args[0].differentiate(inner.generator)
    offset = atom.args[0] - coefficient * inner.variable
    if table.get_dependencies(coefficient, offset) & inner.bit or not outer.has_sign(coefficient, NONZERO):
        return []
    value = outer.apply_function("log" if atom.kind == "exp" else "exp", [-parts[0] / parts[1]])
    return [(value - offset) / coefficient]


def contains_kind(inner: Scope, form: Form, *kinds: str) -> bool:
    """Return whether the bound variable occurs in `form`, at any depth, inside an atom of one of `kinds`."""
    bit = inner.bit
    for generator in form.generators:
        atom = inner.table.atoms[generator]
        if atom.dependencies & bit and (
            atom.kind in kinds or atom.args and any(contains_kind(inner, arg, *kinds) for arg in atom.args)
        ):
            return True
    return False


def decompose_fraction(inner: Scope, part: LinearTerm) -> tuple[Form, list[tuple[Form, Form, int]]]:
    """Split the rational term `part` into a polynomial and terms `(c, pole, order)` for c / (x - pole)^order."""
    poles = []
    for poly, multiplicity in factor_polynomial(part.den.num)[1]:
        coefficients = Form(poly).get_coefficients(inner.generator)
        if len(coefficients) != 2 or inner.table.get_dependencies(*coefficients) & inner.bit or multiplicity > 12:
            raise RuleNotApplicable("a factor is not linear")
        require_sign(inner.with_mode(Mode.STRICT), coefficients[1], NONZERO)
        poles.append((-coefficients[0] / coefficients[1], multiplicity))
    for (first, _), (second, _) in combinations(poles, 2):
        require_sign(inner.with_mode(Mode.STRICT), first - second, NONZERO)
    form = part.poly / part.den
    terms = list(get_partial_fractions(form, inner.generator, poles))
    return form - sum((c / (inner.variable - pole) ** order for c, pole, order in terms), inner.table.zero), terms


def build_operator_atom(inner: Scope, kind: ops.Op, body: Form) -> Form:
    """Return the unevaluated operator on `body` as an atom.

    It is created at the least possible depth, so that equal operators share an atom.
    """
    assert inner.parent
    low, high = inner.endpoints
    endpoints = [endpoint for endpoint in (low, high) if endpoint]
    dependencies = inner.table.get_dependencies(body) & ~inner.bit | inner.table.get_dependencies(*endpoints)
    if get_innermost_level(dependencies) < inner.level - 1:
        outer = enter_range(inner.get_ancestor(get_innermost_level(dependencies)), kind, low, high)
        return build_operator_atom(
            outer, kind, canonicalize(outer, substitute_bound_variable(outer, body, inner.level, outer.variable))
        )
    label = "" if low and high else "low" if low else "high" if high else "neither"
    args = (body, inner.variable, *endpoints)
    for index in inner.table.generators_by_kind.get((kind, label), ()):
        existing = inner.table.atoms[index].args
        if all(a.is_identical(b) for a, b in zip(existing[1:], args[1:], strict=True)) and are_equal(
            inner, existing[0], body
        ):
            return inner.parent.get_value(index)
    atom = inner.table.atoms[inner.table.add_atom(kind, label, args, dependencies)].form
    if kind != ops.INTEGRAL and high and is_integer(inner, body):
        inner.parent.integers.update(atom.generators)
    return atom


def require_convergent(inner: Scope, kind: ops.Op, body: Form, is_sole_term: bool) -> Form:
    """Return the atom of an integral or series without a closed form.

    If `body` contains an arbitrary function, convergence is recorded as a condition; otherwise it must be known.
    """
    assert inner.parent
    outer, atom = inner.parent, build_operator_atom(inner, kind, body)
    operator = inner.table.match_atom(atom)
    if operator is None or operator.kind != kind or outer.defined_atoms.issuperset(atom.generators):
        return atom
    if is_sole_term and inner.mode is Mode.TRUSTED:
        outer.defined_atoms.update(atom.generators)
    elif contains_kind(inner, body, "apply") and (inner.mode is not Mode.STRICT or kind == ops.INTEGRAL):
        assume_defined(outer.with_mode(Mode.GENERIC), atom, inner.state.side_conditions)
    else:
        raise RuleNotApplicable(f"no rule gives {format_form(outer, atom)}, or shows that it converges")
    return atom


def record_constant_factor(inner: Scope, term: LinearTerm) -> None:
    """Record the step that takes the constant of `term` out of the operator, unless it is 1."""
    if not term.constant.is_identical(inner.table.one):
        inner.record_step("constant-factor", constant=term.constant)
