"""The table of suppression rules. docs/audit.md describes each id."""

from collections.abc import Callable

from bayes_sym.documents.suppression import equations, hypotheses, notation, retests, special_cases
from bayes_sym.documents.suppression.evidence import Evidence, Suppression, Suppressions

Rules = dict[str, Callable[[Evidence], Suppressions]]

# In order of increasing cost.
RULES: Rules = {
    "not-asserted": notation.detect_unasserted_step,
    "approximation": notation.detect_approximation,
    "ambiguous-notation": notation.detect_ambiguous_notation,
    "number-format": notation.detect_number_format,
    "redefinition": equations.detect_redefinition,
    "other-equation": equations.detect_other_equation,
    "unstated-range": special_cases.detect_unstated_range,
    "conditional-equation": equations.detect_conditional_equation,
    "undefined-quantity": special_cases.detect_undefined_quantity,
    "special-case": special_cases.detect_special_case,
}
# These check the step again under another convention, and run only if no rule above applies.
RETEST_RULES: Rules = {
    "exchangeability": retests.detect_exchangeability,
    "log-base": retests.detect_log_base,
    "parameterization": retests.detect_parameterization,
    "omitted-constant": retests.detect_omitted_constant,
}


# The rules for a claim about matrices or probabilities, to which the scalar probes of the others do not apply.
TYPED_RULES: Rules = {
    **{rule_id: RULES[rule_id] for rule_id in ("not-asserted", "approximation", "redefinition", "other-equation")},
    "exchangeability": retests.detect_exchangeability,
    "unstated-hypothesis": hypotheses.detect_unstated_hypothesis,
}


def find_suppression(evidence: Evidence) -> tuple[str, Suppression] | None:
    """Return the id of a rule that explains the failure, with its result. One that no repair overrides comes first."""
    for rules in (TYPED_RULES,) if evidence.subgoal.checker else (RULES, RETEST_RULES):
        overridable = []
        for rule_id, detect in rules.items():
            for suppression in detect(evidence):
                if not suppression.overridden_by:
                    return rule_id, suppression
                overridable.append((rule_id, suppression))
        for rule_id, suppression in overridable:
            if not evidence.overrides_suppression(suppression):
                return rule_id, suppression
    return None
