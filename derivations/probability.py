"""Probability rules."""

from bayes_sym import Derivation, derivation

NOTES, SLIDES = "Bayesian Machine Learning", "Bayesian Theory and Bayesian Modeling"

FAIR_DIE = dict.fromkeys(range(1, 7), "1/6")
LOADED_DIE = {face: f"{face}/21" for face in range(1, 7)}
PATIENTS = {"ill +": 784, "ill -": 16, "well +": 2976, "well -": 96224}


def hypotheses(d: Derivation) -> None:
    """Assume data D, and hypotheses H_1, ..., H_K of positive probability."""
    d.assume("D event", "H_j events", "K, k integer", "1 <= k <= K", sequences=["H"])
    d.assume("P(D) > 0", "P(H_j) > 0 for all j")


def partition(d: Derivation) -> None:
    """Assume an event X, and a partition Y_1, ..., Y_n of the sample space."""
    d.assume("X event", "Y_i partition", "n integer", "n >= 1", "P(Y_i) > 0 for all i", sequences=["Y"])


def check_on_dice(d: Derivation, **others: int) -> None:
    d.check("a fair die", P=FAIR_DIE, X={2, 3, 5}, Y=[{1, 3, 5}, {2, 4, 6}], n=2, **others)
    d.check("a loaded die", P=LOADED_DIE, X={1, 4, 5, 6}, Y=[{1, 2}, {3, 4, 5}, {6}], n=3, **others)


def diagnostic_test(d: Derivation) -> None:
    """Assume the sensitivity and the specificity of a test, for the events D (disease) and T (positive test)."""
    d.assume("D, T events", "P(T | D) = 0.98", "P(T^c | D^c) = 0.97")


def check_on_patients(d: Derivation) -> None:
    events = {"D": {"ill +", "ill -"}, "T": {"ill +", "well +"}}
    d.check("counting 100,000 patients", P={group: f"{count}/100000" for group, count in PATIENTS.items()}, **events)


@derivation("product-rule", source=f"{NOTES}, §1.1")
def product_rule(d: Derivation) -> None:
    """The product rule.

    A joint probability is a conditional one times the probability of the condition, in either order.
    """
    d.assume("X, Y events", "P(X) > 0", "P(Y) > 0")
    d.step("P(Y | X) = P(X, Y)/P(X)", "The definition of a conditional probability.")
    d.conclude(d.step("P(Y | X) P(X) = P(X, Y)", "Multiply by its denominator."))
    d.conclude(d.step("P(X | Y) P(Y) = P(X, Y)", "Exchange the roles of the two events."))
    d.check("a fair die", P=FAIR_DIE, X={2, 4, 6}, Y={4, 5, 6})
    d.check("a loaded die", P=LOADED_DIE, X={1, 2, 6}, Y={2, 3, 5, 6})


@derivation("total-probability", source=f"{NOTES}, §1.1")
def total_probability(d: Derivation) -> None:
    """The law of total probability.

    Exactly one of the events $Y_i$ happens. For continuous variables, densities replace the probabilities and an
    integral replaces the sum.
    """
    partition(d)
    total = "sum(P(X | Y_i) P(Y_i), i, 1, n)"
    d.step(f"{total} = sum(P(X, Y_i), i, 1, n)", "Apply the product rule to each term.")
    d.step("sum(P(X, Y_i), i, 1, n) = P(X)", "These events are disjoint, and their union is $X$.")
    d.conclude(total, "P(X)")
    check_on_dice(d)
    densities = ["p density", "z, theta continuous", "p(theta) > 0 for all theta"]
    d.step(
        r"\int p(z | \theta) p(\theta) d\theta = \int p(z, \theta) d\theta",
        "Apply the product rule for densities.",
        given=densities,
    )
    d.step(r"\int p(z, \theta) d\theta = p(z)", "A marginal density is the integral of the joint one.", given=densities)
    d.conclude(r"\int p(z | \theta) p(\theta) d\theta = p(z)", given=densities)


@derivation("bayes-theorem", source=f"{NOTES}, §1.1; {SLIDES}, slides 7–8")
def bayes_theorem(d: Derivation) -> None:
    """Bayes' theorem.

    Exactly one of the events $Y_i$ happens. Seeing $X$ reweighs each by how well it predicted $X$.
    """
    partition(d)
    d.assume("P(X) > 0", "k integer", "1 <= k <= n")
    d.step("P(Y_k | X) = P(X, Y_k)/P(X)", "The definition of a conditional probability.")
    d.step("P(Y_k | X) = P(X | Y_k) P(Y_k)/P(X)", "Apply the product rule to the numerator.")
    d.recall("total-probability", "The denominator is a total probability.")
    d.conclude(d.step("P(Y_k | X) = P(X | Y_k) P(Y_k)/sum(P(X | Y_i) P(Y_i), i, 1, n)", "Substitute it."))
    d.conclude(d.step("sum(P(Y_i | X), i, 1, n) = 1", "The numerators add up to the denominator."))
    check_on_dice(d, k=2)


@derivation("map-drops-evidence", source=f"{NOTES}, §1.2; {SLIDES}, slide 8")
def map_drops_evidence(d: Derivation) -> None:
    """The MAP hypothesis does not depend on the evidence.

    The posterior is likelihood times prior, divided by a number that is the same for every hypothesis.
    """
    hypotheses(d)
    d.assume("as a function of k")
    d.step("P(H_k | D) = P(D | H_k) P(H_k)/P(D)", "Bayes' theorem.")
    d.conclude("P(H_k | D) ∝ P(D | H_k) P(H_k)")
    d.conclude("argmax(P(H_k | D), k) = argmax(P(D | H_k) P(H_k), k)")
    d.check("a fair die", P=FAIR_DIE, D={2, 3, 5, 6}, H=[{1, 2}, {3, 4, 5}, {6}], K=3, k=1)
    d.check("a loaded die", P=LOADED_DIE, D={1, 2, 6}, H=[{1, 2, 3}, {4, 5, 6}], K=2, k=1)


@derivation("map-is-ml-for-flat-prior", source=f"{SLIDES}, slide 8")
def map_is_ml_for_flat_prior(d: Derivation) -> None:
    """MAP equals maximum likelihood under a uniform prior.

    If all $K$ hypotheses are equally probable beforehand, the prior is one more constant factor.
    """
    hypotheses(d)
    d.assume("P(H_j) = 1/K for all j")
    d.label("h_MAP", "argmax(P(H_k | D), k)", "The maximum a posteriori hypothesis")
    d.label("h_ML", "argmax(P(D | H_k), k)", "The maximum likelihood hypothesis")
    d.step("P(H_k | D) = P(D | H_k) P(H_k)/P(D)", "Bayes' theorem.")
    d.step("P(H_k | D) = P(D | H_k)/(K P(D))", "Substitute the uniform prior.")
    d.conclude("argmax(P(H_k | D), k) = argmax(P(D | H_k), k)")
    d.check("a fair die", P=FAIR_DIE, D={2, 3, 4}, H=[{1, 2}, {3, 4}, {5, 6}], K=3)
    d.check("a loaded die", P=LOADED_DIE, D={1, 3, 5}, H=[{1, 6}, {2, 5}, {3, 4}], K=3)


@derivation("disease-test-ml", source=f"{SLIDES}, slides 9–10")
def disease_test_ml(d: Derivation) -> None:
    """A positive diagnostic test: the maximum likelihood hypothesis is illness.

    Write $D$ for the disease and $T$ for a positive test, whose sensitivity is 0.98 and specificity 0.97.
    """
    diagnostic_test(d)
    d.assume("0 < P(D) < 1")
    d.step("P(T | D^c) = 1 - P(T^c | D^c)", "A healthy patient tests either positive or negative.")
    d.conclude("P(T | D^c)", "0.03")
    d.conclude("P(T | D) > P(T | D^c)", reason="Illness has the greater likelihood")
    check_on_patients(d)


@derivation("disease-test-map", source=f"{SLIDES}, slide 11")
def disease_test_map(d: Derivation) -> None:
    """A positive diagnostic test: the MAP hypothesis is health.

    The disease $D$ is so rare that false positive tests $T$ outnumber true ones.
    """
    diagnostic_test(d)
    d.assume("P(D) = 0.008")
    d.step("P(T | D) P(D) = 0.98 * 0.008", "Likelihood times prior, for illness.")
    d.conclude("P(T | D) P(D)", "0.00784")
    d.step("P(T | D^c) P(D^c) = (1 - 0.97) (1 - 0.008)", "And for health.")
    d.conclude("P(T | D^c) P(D^c)", "0.02976")
    d.conclude("P(T | D) P(D) < P(T | D^c) P(D^c)", reason="So health is the more probable")
    check_on_patients(d)


@derivation("disease-test-posterior", source=f"{SLIDES}, slide 12")
def disease_test_posterior(d: Derivation) -> None:
    """A positive diagnostic test: the posterior probability of illness.

    After a positive test $T$, the disease $D$ is still improbable, but about 26 times as probable as before.
    """
    diagnostic_test(d)
    d.assume("P(D) = 0.008", "P(T) > 0")
    d.step("P(T) = P(T | D) P(D) + P(T | D^c) P(D^c)", "The law of total probability.")
    d.step("P(T) = 0.98 * 0.008 + 0.03 * 0.992 = 47/1250", "Substitute the numbers.")
    d.step("P(D | T) = P(T | D) P(D)/P(T)", "Bayes' theorem.")
    d.conclude(d.step("P(D | T) = 49/235", "Substitute the numbers."))
    d.conclude("P(T)", "47/1250")
    d.step("P(D | T)/P(D) = 1225/47", "Compare the posterior with the prior.")
    d.conclude("P(D | T)/P(D)", "≈ 26.06")
    check_on_patients(d)
