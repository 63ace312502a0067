"""Proofs that a form vanishes only on a negligible set, so that the zeros of a denominator can be excluded.

A nonzero polynomial in atoms can vanish on a whole region: log(√(x+1) + 1) + log(√(x+1) - 1) - log x does.
Each rule here therefore establishes the independence of the atoms that it separates.

The parameter `variables` is a mask of dependency bits. The zero set must be negligible in those variables for
every value of the others.
"""

from __future__ import annotations

from collections.abc import Iterable

from bayes_sym.core import ops
from bayes_sym.kernel.context.case_splits import request_case_split
from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import ARBITRARY, RANDOM, Atom
from bayes_sym.kernel.normal_form.collection import canonicalize, collect_terms
from bayes_sym.kernel.normal_form.exponentials import normalize_log_abs
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import factor_polynomial
from bayes_sym.kernel.order.signs import NONZERO, POSITIVE, ZERO
from bayes_sym.kernel.order.termwise import have_same_range

ALL_VARIABLES = -1
_MAX_INTEGER_BOUND = 10**6
_AGGREGATE_KINDS = (ops.SUM, "E")


def has_negligible_zeros(scope: Scope, form: Form, variables: int = ALL_VARIABLES) -> bool:
    """Return whether the zeros of `form` provably have measure zero in `variables`."""
    if form.num.is_zero() or not _has_independent_coordinates(scope, form):
        return False
    generators = form.generators
    if len(generators) == 1 and generators[0] in scope.integers and form.num.total_degree() > 1:
        return False  # x(1 - x) is 0 at every value of a binary x
    # Factor first: collecting terms turns (1 - e^x)² into three unrelated exponentials.
    for poly, _ in factor_polynomial(form.num)[1]:
        numerator = canonicalize(scope, Form(poly)).cancel_factors().num
        factors = (Form(factor) for factor, _ in factor_polynomial(numerator)[1])
        if numerator.is_zero() or not all(_has_negligible_factor_zeros(scope, item, variables) for item in factors):
            return False
    return True


def has_negligible_level_sets(scope: Scope, form: Form, variables: int = ALL_VARIABLES) -> bool:
    """Return whether `form` is constant on no region, because a partial derivative has negligible zeros."""
    return _has_independent_coordinates(scope, form) and any(
        has_negligible_zeros(scope, form.differentiate(generator), variables)
        for generator in scope.table.filter_dependent(form.generators, variables)
        if _is_free_coordinate(scope, generator, form.generators)
    )


def _has_negligible_factor_zeros(scope: Scope, factor: Form, variables: int) -> bool:
    table = scope.table
    generators = table.filter_dependent(factor.generators, variables)
    if not generators:
        if scope.has_sign(factor, NONZERO):
            return True
        request_case_split(scope, factor)
        return False
    for generator in generators:
        if _is_free_coordinate(scope, generator, generators) or _is_transcendental_log(
            scope, generator, generators, variables
        ):
            # A polynomial in this generator has finitely many roots wherever one coefficient is nonzero.
            coefficients = reversed(factor.get_coefficients(generator))
            if any(has_negligible_zeros(scope, coefficient, variables) for coefficient in coefficients):
                return True
    if scope.has_sign(factor, NONZERO):
        return True
    if (atom := table.match_atom(factor)) and atom.kind == "log":
        return all(has_negligible_zeros(scope, atom.args[0] + unit, variables) for unit in (-1, 1))
    return bool(table.filter_by_kind(generators, "exp")) and _has_independent_exponentials(scope, factor, variables)


def _has_independent_exponentials(scope: Scope, factor: Form, variables: int) -> bool:
    """Return whether `factor`, a sum of terms c·e^u, has negligible zeros."""
    table, terms = scope.table, collect_terms(scope, factor)
    generators = [generator for term in terms for form in term for generator in form.generators]
    if table.filter_by_kind(generators, "marker", "exp"):
        return False
    if _are_coordinates(scope, table.filter_dependent(generators, variables)):
        # Exponentials of rational functions with nonconstant differences are linearly independent.
        for index, (coefficient, exponent) in enumerate(terms):
            differences = (exponent - other for _, other in terms[:index] + terms[index + 1 :])
            is_isolated = all(has_negligible_level_sets(scope, difference, variables) for difference in differences)
            if is_isolated and has_negligible_zeros(scope, coefficient, variables):
                return True
    if len(terms) != 2 or not all(has_negligible_zeros(scope, coefficient, variables) for coefficient, _ in terms):
        return False
    # Two terms cancel only where their absolute values have equal logarithms. The copy absorbs the new atoms.
    scope = scope.fork()
    first, second = (normalize_log_abs(scope, coefficient) + exponent for coefficient, exponent in terms)
    return has_negligible_zeros(scope, first - second, variables)


def _is_coordinate(atom: Atom) -> bool:
    """Return whether `atom` can take any value in an interval: a symbol, or a functional of arbitrary data."""
    return atom.kind in ("symbol", "apply", "E") or (atom.kind == ops.SUM and bool(atom.dependencies & ARBITRARY))


def _are_coordinates(scope: Scope, generators: Iterable[int]) -> bool:
    return all(_is_coordinate(scope.table.atoms[generator]) for generator in generators)


def _is_free_coordinate(scope: Scope, generator: int, generators: list[int]) -> bool:
    """Return whether `generator` can vary while the other `generators` stay constant."""
    others = [other for other in generators if other != generator]
    if not _is_coordinate(scope.table.atoms[generator]) or _has_finitely_many_values(scope, generator):
        return False
    return generator not in _get_nested_generators(scope, others)


def _has_finitely_many_values(scope: Scope, generator: int) -> bool:
    """Return whether `generator` is an integer with constant bounds, so that none of its values is negligible."""
    form = scope.table.atoms[generator].form
    return generator in scope.integers and all(
        scope.has_sign(_MAX_INTEGER_BOUND + form * direction, POSITIVE) for direction in (-1, 1)
    )


def _is_transcendental_log(scope: Scope, generator: int, generators: list[int], variables: int) -> bool:
    """Return whether `generator` is the logarithm of a polynomial, transcendental over the other `generators`."""
    table = scope.table
    logs = table.filter_by_kind(generators, "log")
    if generator not in logs or not _are_coordinates(scope, set(generators).difference(logs)):
        return False
    arguments = {index: table.atoms[index].args[0] for index in logs}
    if len(logs) > 1 and variables != ALL_VARIABLES:
        return False  # log(x + a) - log(x + b) vanishes for all x at a = b
    if not all(_are_coordinates(scope, argument.generators) for argument in arguments.values()):
        return False
    own_argument = arguments.pop(generator)
    is_coprime = all(own_argument.num.gcd(argument.num).is_constant() for argument in arguments.values())
    return is_coprime and has_negligible_level_sets(scope, own_argument, variables)


def _get_nested_generators(scope: Scope, generators: Iterable[int]) -> list[int]:
    """Return `generators` and all generators in their arguments, at any depth."""
    result = list(generators)
    for generator in result:  # the list grows
        for argument in scope.table.atoms[generator].args:
            result += [nested for nested in argument.generators if nested not in result]
    return result


def _has_independent_coordinates(scope: Scope, form: Form) -> bool:
    """Return whether no equation, equal arguments or reindexing can relate the coordinates in `form`."""
    table, generators = scope.table, _get_nested_generators(scope, form.generators)
    if not scope.substitutions.keys().isdisjoint(generators):
        return False
    if any(item.sign == ZERO and not set(item.generators).isdisjoint(generators) for item in scope.constraints):
        return False
    for generator in table.filter_by_kind(generators, "apply"):
        if not all(_are_coordinates(scope, argument.generators) for argument in table.atoms[generator].args):
            return False
    aggregates = [table.atoms[generator] for generator in table.filter_by_kind(generators, *_AGGREGATE_KINDS)]
    if len(aggregates) == 1:
        return _has_nonconstant_body(scope, aggregates[0])
    return all(have_same_range(atom, aggregates[0]) and _is_moment(scope, atom) for atom in aggregates)


def _has_nonconstant_body(scope: Scope, aggregate: Atom) -> bool:
    body = aggregate.args[0]
    return _is_moment(scope, aggregate) or has_negligible_level_sets(scope, body, ARBITRARY | RANDOM)


def _is_moment(scope: Scope, aggregate: Atom) -> bool:
    """Return whether the body of `aggregate` is a monomial in symbols, elements x_i and their logarithms."""
    body, index = aggregate.args[0], aggregate.args[1:2]
    for generator in body.generators:
        atom: Atom | None = scope.table.atoms[generator]
        if atom and atom.kind == "log":
            atom = scope.table.match_atom(atom.args[0])
        if atom is None or atom.kind not in ("symbol", "apply"):
            return False
        if not all(argument.is_identical(variable) for argument in atom.args for variable in index):
            return False
    return len(body.num) == 1 and (body.den is None or len(body.den) == 1)
