"""The registry of type inference rules, and the driver that applies them."""

from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import summarize_nodes
from bayes_sym.parsing.type_inference import (
    antiderivatives,
    covariances,
    definitions,
    expectation_scope,
    function_definitions,
    hidden_dependence,
    indices,
    mass_tables,
    matrices,
    named_densities,
    probability,
    quantifiers,
    random_variables,
    sample_ranges,
    sample_space,
    standard_names,
)
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source

# Each rule refines the results of the rules before it.
TYPE_RULES = (
    matrices.TRANSPOSE_RULE,
    function_definitions.FUNCTION_DEFINITION_RULE,
    named_densities.NAMED_DENSITY_RULE,
    antiderivatives.ANTIDERIVATIVE_RULE,
    standard_names.FUNCTION_RULE,
    standard_names.EULER_CONSTANT_RULE,
    expectation_scope.EXPECTATION_SCOPE_RULE,
    definitions.DEFINITION_RULE,
    hidden_dependence.POSSIBLE_FUNCTION_RULE,
    quantifiers.QUANTIFIER_RULE,
    sample_ranges.SAMPLE_RANGE_RULE,
    indices.INDEX_RULE,
    probability.PROBABILITY_RULE,
    sample_space.SAMPLE_SPACE_RULE,
    random_variables.RANDOM_VARIABLE_RULE,
    covariances.COVARIANCE_RULE,
    mass_tables.MASS_TABLE_RULE,
)
_TRIGGERS = frozenset().union(*(rule.triggers for rule in TYPE_RULES))


def infer_types(interpretation: Interpretation, source: Source) -> tuple[list[Interpretation], list[str]]:
    """Return every plausible typing of `interpretation`, the preferred first, and a hint for each ambiguity."""
    typings, hints = [interpretation], []
    features = _TRIGGERS & frozenset().union(*map(_get_features, interpretation.exprs))
    assumption_text = "".join(source.assumption_texts)
    if "T" in assumption_text or "'" in assumption_text or not assumption_text.isascii():  # as in x^T A x > 0
        for assumption in interpretation.assumptions:
            features |= _get_features(assumption) & matrices.TRANSPOSE_RULE.triggers
    for rule in TYPE_RULES if features else ():
        if rule.triggers.isdisjoint(features):
            continue
        refinements = [refinement for typing in typings for refinement in rule.refine(typing, source)]
        if len(refinements) > len(typings):
            hints.append(rule.hint)
        typings = refinements
    return typings, hints


def _get_features(expr: Expr) -> frozenset[str]:
    operators, names = summarize_nodes(expr)
    return names | operators
