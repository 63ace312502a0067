"""Renaming the symbols of a step, or rewording the prose around it, leaves its verdict unchanged."""

import random
import re

import pytest

# The letters without a conventional meaning; docs/audit.md lists the others.
NAMES = [*"abcmnqrstuvwz", *(rf"\{name} " for name in "alpha beta theta lambda mu nu rho sigma tau omega".split())]
PHRASES = [
    "Expanding gives",
    "We need to expand. Then",
    "The error function is therefore",
    "The probability of a mistake equals",
    "For the incorrectly classified points,",
    "The false positive rate is",
    "We use a proof by contradiction. Observe that",
    "One then checks that",
    "Daraus folgt",
    "",
]
# @1, @2 and @3 are symbols. The true text and the false one are between « and », separated by ¦.
STEPS = {
    "polynomial": r"(@1 + @2)^2 = @1^2 + «2¦» @1 @2 + @2^2",
    "derivative": r"\frac{\partial}{\partial @1} (@1^2 @2) = «2¦3» @1 @2",
    "integral": r"@3 = \int_0^1 @2 @1^2 \, \mathrm{d} @1 = \frac{@2}{«3¦2»}",
    "product": r"\log \prod_{j=1}^{@3} @1 \exp(-@1 @2_j) = «@3¦» \log @1 - @1 \sum_{j=1}^{@3} @2_j",
    "posterior": r"p(@1 \mid @2) \propto @1^{@2} (1 - @1)^3 @1^2 \propto @1^{@2 + «2¦3»} (1 - @1)^3",
    "Bayes' rule": r"p(@1 \mid @2) = \frac{p(@2 \mid @1) p(«@1¦@2»)}{p(@2)}",
    "variance": r"@3 = \text{Var}(@1) = \mathbb{E}[@1^2] «-¦+» \mathbb{E}[@1]^2",
    "definition": r"@3 = 2 @1, \qquad @2 = @3^2 + 1 = «4¦2» @1^2 + 1",
    "vectors": r"@3 = (\mathbf{@1} + \mathbf{@2})^T \mathbf{@1}"
    r" = \mathbf{@1}^T \mathbf{@1} «+¦-» \mathbf{@2}^T \mathbf{@1}",
}


def get_verdicts(audit_text, template, names, phrase=""):
    """Return the verdicts on the last step of the true and of the false variant of `template`."""
    text = re.sub(r"@(\d)", lambda match: names[int(match[1]) - 1], f"{phrase} $$ {template} $$")
    variants = (re.sub("«(.*?)¦(.*?)»", replacement, text) for replacement in (r"\1", r"\2"))
    return [audit_text(variant).steps[-1].verdict for variant in variants]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("step", STEPS)
def test_verdict_is_invariant_under_renaming_and_rewording(audit_text, step, seed):
    generator = random.Random(f"{step} {seed}")
    names, phrase = generator.sample(NAMES, 3), generator.choice(PHRASES)
    assert get_verdicts(audit_text, STEPS[step], names, phrase) == ["proved", "refuted"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "names"),
    [
        ("polynomial", "io"),
        ("polynomial", "dl"),
        ("posterior", "xy"),
        ("posterior", ["x", r"\mu "]),
        ("posterior", "kl"),
        ("integral", [r"\pi ", "a", "b"]),
        ("derivative", "ei"),
        ("Bayes' rule", [r"\pi ", "e"]),
    ],
)
def test_structure_overrides_the_convention_for_a_letter(audit_text, step, names):
    assert get_verdicts(audit_text, STEPS[step], names) == ["proved", "refuted"]


@pytest.mark.parametrize(
    "template",
    ["A common mistake is STEP", "It is tempting to write STEP", "STEP is false.", "This is wrong:\n\nSTEP"],
)
def test_prose_that_denies_a_step_suppresses_the_alarm(audit_text, template):
    (step,) = audit_text(template.replace("STEP", "$$(a + b)^2 = a^2 + ab + b^2$$")).steps
    assert step.suppressed_by == "not-asserted"


@pytest.mark.parametrize(
    "text",
    [
        r"\log \prod_{j=1}^n \Sigma \exp(-\Sigma x_j) = n \log \Sigma - \Sigma \sum_{j=1}^n x_j",
        r"p(e \mid m) \propto e^m (1 - e)^3 e^2 \propto e^{m + 2} (1 - e)^3",
        r"p(\pi \mid m) \propto \exp(-(\pi - m)^2) \propto \exp(-\pi^2 + 2 \pi m)",
    ],
)
def test_letter_with_two_parses_in_one_step_is_no_error(audit_text, text):
    assert audit_text(f"$$ {text} $$").steps[-1].suppressed_by == "ambiguous-notation"
