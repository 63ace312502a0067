"""A named distribution, compared with another one or with a density."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, symbol
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.substitution import create_fresh_symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.grading.answer.kinds.base import (
    COMPOUND_OPS,
    Comparator,
    Comparison,
    Pair,
    describe_mismatch,
    make_refuted,
    make_undecided,
    split_indicators,
)
from bayes_sym.grading.answer.kinds.tuples import compare_parts
from bayes_sym.runtime.errors import InputError

_DESCRIPTIVE_PARAMETERS = ("shape", "rate", "scale", "mean", "variance", "location")
_ORDINALS = ("first", "second", "third", "fourth")
# Families that share some members, which `generalize` does not map to one family.
_OVERLAPPING_FAMILIES = (
    {"Gamma", "Weibull", "Rayleigh"},
    {"BetaPrime", "Lomax"},
    {"Beta", "Dirichlet", "Uniform"},
    {"Binomial", "BetaBinomial", "DiscreteUniform", "Categorical", "Multinomial"},
)


def compare_distributions(pair: Pair, compare: Comparator) -> Comparison:
    from bayes_sym.distributions import FAMILIES, generalize_family

    reference, answer = pair.reference, pair.answer
    if reference.op != answer.op:
        return _compare_with_formula(pair, compare)
    if reference.name != answer.name:
        reference, answer = generalize_family(reference), generalize_family(answer)
    is_built_in = reference.name in FAMILIES and answer.name in FAMILIES
    if not is_built_in and (reference.name, len(reference.args)) != (answer.name, len(answer.args)):
        point = create_fresh_symbol("t", reference, answer, *pair.assumptions)
        densities = _compare_densities(pair, point, compare)
        if densities is None:
            return make_undecided(pair, "it is of another family, and the key does not define the density of its own")
        return densities._replace(part_name="the density")
    if reference.name == answer.name:
        names = FAMILIES[reference.name].parameters if is_built_in else [""] * len(reference.args)
        part_names = [_describe_parameter(name, index) for index, name in enumerate(names)]
        parameters = pair._replace(reference=reference, answer=answer, integers_are_exact=True)
        return compare_parts(parameters, part_names, compare)
    is_multivariate = any(side.name == "Dirichlet" and len(side.args[0].args) > 2 for side in (reference, answer))
    if not is_multivariate and any({reference.name, answer.name} <= families for families in _OVERLAPPING_FAMILIES):
        point = create_fresh_symbol("t", reference, answer, *pair.assumptions)
        densities = _compare_densities(Pair(reference, answer, pair.assumptions), point, compare)
        if densities is None or not densities.is_refuted:
            return make_undecided(pair, "it is of another family, which has members in common")
    return make_refuted(pair, f"yours is of the {pair.answer.name} family, and the right one is not")


def _describe_parameter(name: str, index: int) -> str:
    if name in _DESCRIPTIVE_PARAMETERS:
        return f"the {name}"
    return f"the {_ORDINALS[index]} parameter" if index < len(_ORDINALS) else f"parameter {index + 1}"


def build_density_and_support(pair: Pair, distribution: Expr, point: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    """Return the density and the support at `point`. Raise `InputError` if the family has no scalar density."""
    from bayes_sym.distributions import FAMILIES, build_density, build_support

    if distribution.name in FAMILIES:
        return build_density(distribution, point), build_support(distribution, point)
    from bayes_sym.grading.answer.course_families import parse_families

    family = parse_families(pair.families).get(distribution.name.lower())
    if family is None:
        raise InputError(f"the density of {distribution.name} is not defined")
    return family.density(point, *distribution.args), family.support(point, *distribution.args)


def _compare_densities(pair: Pair, point: Expr, compare: Comparator) -> Comparison | None:
    """Compare the density of `pair.reference` at `point` with `pair.answer`. Return `None` if it has no density."""
    try:
        is_named = pair.answer.op is ops.DISTRIBUTION
        formula = build_density_and_support(pair, pair.answer, point)[0] if is_named else pair.answer
        density, support = build_density_and_support(pair, pair.reference, point)
        return compare(Pair(density, formula, (*pair.assumptions, *support)))
    except InputError:
        return None


def _compare_with_formula(pair: Pair, compare: Comparator) -> Comparison:
    """Compare a distribution with something else. Only its density is accepted in its place."""
    expects_distribution = pair.reference.op is ops.DISTRIBUTION
    distribution, other = (pair.reference, pair.answer) if expects_distribution else (pair.answer, pair.reference)
    variables = sorted(get_free_symbols(other) - get_free_symbols(distribution))
    if expects_distribution and len(variables) == 1 and other.op not in COMPOUND_OPS:
        density_pair = Pair(distribution, other, pair.assumptions, families=pair.families)
        densities = _compare_densities(density_pair, symbol(variables[0]), compare)
        if densities and densities.is_confirmed:
            return densities
    reason = describe_mismatch(pair)
    may_be_density = bool(variables) or (distribution.name == "Uniform" and other.op not in COMPOUND_OPS)
    if may_be_density or (other.op is ops.TUPLE and len(other.args) == len(distribution.args)):
        return make_undecided(pair, reason.replace("a single value", "a formula"))
    may_be_function = pair.reference.name == "Beta" and other.op not in COMPOUND_OPS
    if may_be_function and compare(pair._replace(reference=call("beta", *distribution.args))).is_confirmed:
        return make_undecided(pair, "it is right if the key means the beta function; write that as B(a, b)")
    return make_refuted(pair, reason)


def compare_with_density(pair: Pair, compare: Comparator) -> Comparison:
    """Compare a reference that is a formula in one more symbol with the density of the distribution `pair.answer`."""
    if has_matrices(pair.reference):
        return make_undecided(pair, "it is a distribution, and a matrix is expected")
    variables = get_free_symbols(pair.reference) - get_free_symbols(pair.answer)
    if len(variables) != 1 or pair.relation == ops.PLUS_CONST or pair.answer_support:
        return _compare_with_formula(pair, compare)
    try:
        density, support = build_density_and_support(pair, pair.answer, symbol(variables.pop()))
        if pair.reference_support or pair.reference.name == "cases" or split_indicators(pair.reference)[1]:
            result = compare(pair._replace(answer=density, answer_support=support))
        else:
            result = compare(pair._replace(answer=density, assumptions=(*pair.assumptions, *support)))
    except InputError:
        return make_undecided(pair, describe_mismatch(pair))
    if result.is_refuted:
        return make_refuted(pair, "the answer is not the density of that distribution")
    if result.is_confirmed and all(parameter.op is ops.SYMBOL for parameter in pair.answer.args):  # it may be given
        return make_undecided(pair, "it names the right distribution, but its density is asked for")
    return result
