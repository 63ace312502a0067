"""Equality of normal forms, and collection of like terms: Γ(a+1) with Γ(a), and powers with equal exponents."""

from __future__ import annotations

from itertools import permutations

from flint import fmpq

from bayes_sym.core.expr import Expr
from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import RECURRENCE_KINDS, SQUARE_REDUCIBLE_KINDS
from bayes_sym.kernel.normal_form.forms import Form, evaluate_polynomial, group_by_monomial
from bayes_sym.kernel.normal_form.polynomials import Poly, get_generators
from bayes_sym.kernel.normal_form.recurrences import apply_duplication, apply_recurrence, apply_reflection
from bayes_sym.kernel.order.signs import NONNEGATIVE, POSITIVE
from bayes_sym.runtime.timeouts import checkpoint

MAX_SHIFT = 200


def intern_atom(scope: Scope, kind: str, *args: Form, label: str | Expr = "", dependencies: int | None = None) -> Form:
    """Return the form of the atom of this `kind` and `args`, adding the atom if no equal one exists."""
    table = scope.table
    for index in table.generators_by_kind.get((kind, label), ()):
        for existing, new in zip(table.atoms[index].args, args, strict=True):
            if not are_equal(scope, existing, new):
                break
        else:
            return scope.get_value(index)
    return table.atoms[
        table.add_atom(kind, label, args, table.get_dependencies(*args) if dependencies is None else dependencies)
    ].form


def _has_no_relations(scope: Scope, generators: list[int]) -> bool:
    """Return whether no known relation applies to `generators`, so that their forms are already canonical."""
    table = scope.table
    return (
        table.related_generators.isdisjoint(generators)
        and not (scope.substitutions and any(map(scope.substitutions.__contains__, generators)))
        and not (table.applied_generators and table.applied_generators.intersection(generators, scope.integers))
    )


def are_equal(scope: Scope, left: Form, right: Form) -> bool:
    """Return whether `left` and `right` are provably equal in `scope`."""
    if left.is_identical(right):
        return True
    return not _has_no_relations(scope, left.generators + right.generators) and is_zero(scope, left - right)


def is_zero(scope: Scope, form: Form, rounds: int = 3) -> bool:
    """Return whether `form` reduces to 0 in at most `rounds` rounds of term collection."""
    if form.num.is_zero():
        return True
    if not rounds or _has_no_relations(scope, generators := form.numerator_generators):
        return False
    numerator = _apply_relations(scope, Form(form.num, None, generators))
    if scope.table.power_generators.isdisjoint(generators := numerator.numerator_generators):
        return numerator.num.is_zero() or _is_zero_by_gamma_formulas(scope, numerator, rounds)
    parts = collect_terms(scope, Form(numerator.num, None, generators))
    return all(is_zero(scope, part, rounds - 1) for part, _ in parts) or _is_zero_by_gamma_formulas(
        scope, numerator, rounds
    )


def _is_zero_by_gamma_formulas(scope: Scope, form: Form, rounds: int) -> bool:
    atoms = scope.table.atoms
    for double, half in permutations(scope.table.filter_by_kind(form.generators, "gamma"), 2) if rounds == 3 else ():
        (double_argument,), (half_argument,) = atoms[double].args, atoms[half].args
        if (
            atoms[half].dependencies
            and (double_argument - half_argument * 2).as_integer() is not None
            and scope.has_sign(double_argument, POSITIVE)
        ):
            return is_zero(scope, form.substitute(double, apply_duplication(scope, double_argument)), rounds - 1)
        if _is_reflection_pair(scope, form, double_argument, half_argument):
            return is_zero(scope, form.substitute(double, apply_reflection(scope, double_argument)), rounds - 1)
    return False


def _is_reflection_pair(scope: Scope, form: Form, first: Form, second: Form) -> bool:
    """Return whether `form` has a sine, and the Γ arguments `first` and `second` are positive and sum to 1."""
    if (first + second).as_integer() != 1 or not scope.table.filter_by_kind(form.generators, "sin"):
        return False
    return scope.has_sign(first, POSITIVE) and scope.has_sign(second, POSITIVE)


def canonicalize(scope: Scope, form: Form) -> Form:
    """Return a form equal to `form`, with like terms collected in the numerator and the denominator."""
    if _has_no_relations(scope, form.generators):
        return form
    for _ in range(3):
        previous = form = _apply_relations(scope, form)
        if (
            form.den is not None
            and len(form.den) > 1
            and not scope.table.power_generators.isdisjoint(get_generators(form.den))
        ):
            form = Form(form.num) / _collect_powers(scope, Form(form.den))
        form = _collect_powers(scope, form)
        if form.is_identical(previous):
            break
    return form


def _collect_powers(scope: Scope, form: Form) -> Form:
    if scope.table.power_generators.isdisjoint(form.generators):
        return form
    total = scope.table.zero
    for coefficient, exponent in collect_terms(scope, form):
        total = total + coefficient * build_exponential(scope, exponent)
    return total


def _apply_relations(scope: Scope, form: Form) -> Form:
    """Rewrite `form` by the substitutions of `scope` and the known relations between its atoms."""
    atoms = scope.table.atoms
    for generator in form.generators:
        if generator in scope.substitutions:
            form = form.substitute(generator, scope.substitutions[generator])
    if scope.table.related_generators == scope.table.power_generators and not scope.table.applied_generators:
        return form.cancel_factors()
    recurrent = scope.table.filter_by_kind(form.generators, *RECURRENCE_KINDS)
    for upper in recurrent if len(recurrent) > 1 else ():
        # Both atoms are present, so both are defined.
        (argument,), distance, lowest = atoms[upper].args, 0, upper
        for lower in recurrent:
            (other,) = atoms[lower].args
            if lower != upper and other.generators == argument.generators and atoms[lower][:2] == atoms[upper][:2]:
                distance, lowest = max((distance, lowest), ((argument - other).as_integer() or 0, lower))
        if 0 < distance <= MAX_SHIFT:
            form = form.substitute(upper, apply_recurrence(scope, atoms[lowest], distance))
    for generator in scope.table.filter_by_kind(form.generators, *SQUARE_REDUCIBLE_KINDS):
        degree = max(poly.degrees()[generator] for poly in (form.num, form.den) if poly is not None)
        if degree > 1 and (square := _reduce_square(scope, generator)) is not None:
            numerator = _eliminate_squares(scope, form.num, generator, square)
            form = numerator if form.den is None else numerator / _eliminate_squares(scope, form.den, generator, square)
    return form


def _reduce_square(scope: Scope, generator: int) -> Form | None:
    """Return a simpler form of the square of `generator`, or `None` if there is none."""
    kind, _, args, _, form = scope.table.atoms[generator]
    if kind == "abs":
        return args[0] ** 2
    if kind == "cos":
        scope.use_lemma("trigonometry")
        return 1 - intern_atom(scope, "sin", args[0]) ** 2
    if kind == "apply":
        is_binary = generator in scope.integers and all(scope.has_sign(f, NONNEGATIVE) for f in (form, 1 - form))
        return form if is_binary else None
    return form


def _eliminate_squares(scope: Scope, poly: Poly, generator: int, square: Form) -> Form:
    parts, form = Form(poly).get_coefficients(generator), scope.table.atoms[generator].form
    if square.is_identical(form):
        return sum(parts[1:], scope.table.zero) * form + parts[0]
    return (
        evaluate_polynomial(parts[::2], square) + evaluate_polynomial(parts[1::2] or [scope.table.zero], square) * form
    )


def collect_terms(scope: Scope, form: Form) -> list[tuple[Form, Form]]:
    """Return `(c, u)` pairs such that `form` is the sum of the terms c · `build_exponential(u)`."""
    table = scope.table
    if table.power_generators.isdisjoint(form.cancel_factors().generators):
        return [] if form.num.is_zero() else [(form, table.zero)]
    merged: list[tuple[Form, Form]] = []
    pending = [(form, table.zero)]
    while pending:
        checkpoint()
        part, outer = pending.pop()
        den = part.cancel_factors().den
        if den is not None and (
            power_generators := table.filter_by_kind(get_generators(content := den.term_content()), "exp", "parity")
        ):
            degrees = {generator: int(content.degrees()[generator]) for generator in power_generators}
            den, outer = den / table.build_monomial(degrees).num, outer - _get_total_exponent(scope, degrees)
        for degrees, poly in group_by_monomial(
            part.num, sorted(table.power_generators.intersection(part.numerator_generators))
        ):
            factor, exponent = extract_integer_powers(scope, outer + _get_total_exponent(scope, degrees))
            coefficient = Form(poly, den) * factor
            if not table.power_generators.isdisjoint(factor.numerator_generators):
                pending.append((coefficient, exponent))
                continue
            for index, (accumulated, other) in enumerate(merged):
                if are_equal(scope, exponent, other):
                    merged[index] = (accumulated + coefficient, other)
                    break
            else:
                merged.append((coefficient, exponent))
    return [(coefficient, exponent) for coefficient, exponent in merged if not coefficient.num.is_zero()]


def _get_total_exponent(scope: Scope, degrees: dict[int, int]) -> Form:
    table = scope.table
    total = table.zero
    for generator, degree in degrees.items():
        kind, _, (argument,), _, _ = table.atoms[generator]
        total = total + (argument if kind == "exp" else argument * table.atoms[table.intern_marker(kind)].form) * degree
    return total


def build_exponential(scope: Scope, exponent: Form) -> Form:
    """Return e^exponent; a multiple of the marker log(-1) or log(0) gives a power of -1 or of 0."""
    table = scope.table
    result = table.one
    if exponent is table.zero:
        return result
    for marker in table.filter_by_kind(exponent.generators, "marker"):
        weight = exponent.differentiate(marker)
        exponent = exponent - weight * table.atoms[marker].form
        result = result * intern_atom(scope, str(table.atoms[marker].label), weight)
    if exponent.num.is_zero():
        return result
    scope.use_lemma("exp-and-log")
    return result * intern_atom(scope, "exp", exponent)


def extract_integer_powers(scope: Scope, exponent: Form) -> tuple[Form, Form]:
    """Split e^exponent into a rational factor and a reduced exponent, so that θ^(a+1) becomes θ · θ^a."""
    table = scope.table
    factor = table.one
    generators = table.filter_by_kind(exponent.generators, "log", "marker")
    if not generators:
        return factor, exponent
    quotient = exponent.num if exponent.den is None else exponent.num // exponent.den
    for generator in generators:
        kind, label, args, _, form = table.atoms[generator]
        if label == "zero-power":
            if scope.has_sign(exponent.differentiate(generator), POSITIVE):
                return table.zero, table.zero
            continue
        multiplicity = int(quotient[form.num.monomial(0)].floor())
        if multiplicity:
            exponent = exponent - form * multiplicity
            factor = factor * (
                scope.apply_function("abs", [args[0]]) ** multiplicity if kind == "log" else 1 - multiplicity % 2 * 2
            )
        if label == "parity":
            exponent = exponent - form * _get_even_part(scope, exponent.differentiate(generator))
    return factor, exponent


def _get_even_part(scope: Scope, form: Form) -> Form:
    even = scope.table.zero
    for degrees, poly in group_by_monomial(form.cancel_factors().num, form.generators) if form.den is None else ():
        if scope.integers.issuperset(degrees):
            even = even + scope.table.build_monomial(degrees) * fmpq(2 * (poly.leading_coefficient() / 2).floor())
    return even
