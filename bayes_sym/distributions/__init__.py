"""Named families of distributions: their aliases, densities, supports and parameter conditions."""

from bayes_sym.distributions.aliases import find_family, format_signature, resolve_distribution, split_point
from bayes_sym.distributions.densities import (
    build_density,
    build_parameter_conditions,
    build_support,
    expand_densities,
    generalize_family,
    label_parameters,
)
from bayes_sym.distributions.families import BIVARIATE_FAMILIES, FAMILIES, VECTOR_FAMILIES, Family
from bayes_sym.distributions.survival import build_survival

__all__ = [
    "BIVARIATE_FAMILIES",
    "FAMILIES",
    "VECTOR_FAMILIES",
    "Family",
    "build_density",
    "build_parameter_conditions",
    "build_support",
    "build_survival",
    "expand_densities",
    "find_family",
    "format_signature",
    "generalize_family",
    "label_parameters",
    "resolve_distribution",
    "split_point",
]
