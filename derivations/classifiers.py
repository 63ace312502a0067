"""Classifiers."""

from fractions import Fraction
from itertools import product
from math import prod

from bayes_sym import Derivation, derivation

SLIDES = "Bayesian Theory and Bayesian Modeling"


@derivation("bayes-optimal-classifier", source=f"{SLIDES}, slides 41–42")
def bayes_optimal_classifier(d: Derivation) -> None:
    """The Bayes optimal classifier.

    For one new input, $c$ is its class. Given the true hypothesis $h$, the data $D$ say no more about the class. Each
    hypothesis then votes with its posterior probability.

    In the example, three hypotheses have the posteriors 0.4, 0.3 and 0.3. The first says class 1 and the others say
    class 2, so the vote goes against the most probable hypothesis.
    """
    d.assume(
        "p density",
        "c, h, D discrete",
        "c independent of D given h",
        "p(D) > 0",
        "p(h) > 0 for all h",
        "p(h, D) > 0 for all h",
    )
    vote = r"\sum_h p(c | h) p(h | D)"
    d.step(rf"{vote} = \sum_h p(c | h, D) p(h | D)", "Use the conditional independence.")
    d.step(r"\sum_h p(c | h, D) p(h | D) = p(c | D)", "The law of total probability, given $D$.")
    d.conclude(vote, "p(c | D)")
    d.assume(sequences=["q"])
    d.conclude(
        "argmin(1 - q_j, j) = argmax(q_j, j)",
        reason="If class $j$ gets the vote $q_j$, choosing it errs with probability $1 - q_j$, so the top vote is best",
        given=["J, j integer", "1 <= j <= J"],
    )
    d.check(J=3, q=["0.25", "0.46", "0.29"])
    d.conclude(
        "1 * 0.4 + 0 * 0.3 + 0 * 0.3 < 0 * 0.4 + 1 * 0.3 + 1 * 0.3",
        reason="In the example, class 1 gets fewer votes than class 2",
    )


@derivation("optimal-classifier-outside-h", source=f"{SLIDES}, slide 42")
def optimal_classifier_outside_h(d: Derivation) -> None:
    """The Bayes optimal classifier need not lie in the hypothesis space.

    There are three inputs and three equally probable hypotheses. Hypothesis $k$ gives input $x$ the label $h(k, x)$:
    0 to input $k$, and 1 to the other two. The vote $g$ gives 1 to all three, as no hypothesis does.
    """
    d.assume("h function", "g function")
    d.define("h(k, x) = indicator(x != k) for all k, x", "The label that hypothesis $k$ gives to input $x$.")
    d.define("g(x) = indicator(sum(h(j, x)/3, j, 1, 3) > 1/2) for all x", "The label that wins the vote.")
    d.step("sum(h(j, x)/3, j, 1, 3) = 2/3", "At each input, two hypotheses say 1.", given=["x integer", "1 <= x <= 3"])
    d.conclude("(g(1), g(2), g(3)) = (1, 1, 1)", reason="The vote gives 1 to every input")
    d.conclude("(h(1, 1), h(2, 2), h(3, 3)) = (0, 0, 0)", reason="Each hypothesis gives 0 to one input")


def check_on_features(d: Derivation, priors: list[str], probabilities: list[list[str]]) -> None:
    """Check on a sample space of a class and binary features that are independent given the class."""
    count = len(probabilities[0])
    space = {
        (j, *bits): Fraction(prior)
        * prod(Fraction(p) if bit else 1 - Fraction(p) for p, bit in zip(probabilities[j], bits, strict=True))
        for j, prior in enumerate(priors)
        for bits in product((0, 1), repeat=count)
    }
    features = [{outcome for outcome in space if outcome[i + 1]} for i in range(count)]
    classes = [{outcome for outcome in space if outcome[0] == j} for j in range(len(priors))]
    note = f"{len(priors)} classes and {count} features, by counting outcomes"
    d.check(note, P=space, X=features, D=set.intersection(*features), C=classes, J=len(priors), m=count)


@derivation("naive-bayes", source=f"{SLIDES}, slides 44–46")
def naive_bayes(d: Derivation) -> None:
    """The naive Bayes classifier.

    The observation $D$ consists of $m$ feature values $X_i$, which are independent given the class. Each factor is
    estimated by a frequency: a value that was seen $n_c$ times in $n$ has the maximum likelihood estimate $n_c/n$.
    """
    d.assume("D event", "C_k events", "X_i events", "J, j, m integer", "1 <= j <= J", "m >= 1", sequences=["C", "X"])
    d.assume("P(D) > 0", "P(C_k) > 0 for all k", "P(D | C_k) = prod(P(X_i | C_k), i, 1, m) for all k")
    d.step("P(C_j | D) = P(D | C_j) P(C_j)/P(D)", "Bayes' theorem.")
    d.step("P(C_j | D) = P(C_j) prod(P(X_i | C_j), i, 1, m)/P(D)", "Use the conditional independence.")
    d.conclude("argmax(P(C_j | D), j) = argmax(P(C_j) prod(P(X_i | C_j), i, 1, m), j)")
    check_on_features(d, ["9/14", "5/14"], [["2/9", "3/9", "3/9"], ["3/5", "1/5", "4/5"]])
    check_on_features(d, ["0.2", "0.3", "0.5"], [["0.9", "0.8"], ["0.5", "0.5"], ["0.1", "0.99"]])
    counts = ["n, n_c integer", "0 <= n_c <= n", "n >= 1", "0 <= q <= 1"]
    d.conclude(
        d.argmax("q^(n_c) (1 - q)^(n - n_c)", over="q", given=counts),
        "n_c/n",
        "The estimate of one factor",
        given=counts,
    )
    d.check(n=9, n_c=2)
    d.check(n=5, n_c=0)


@derivation("m-estimate", source=f"{SLIDES}, slide 47")
def m_estimate(d: Derivation) -> None:
    """The m-estimate is a posterior mean.

    It adds $m$ imagined examples, of which a proportion $p$ have the value in question. So a value that was never seen
    does not get the probability 0.
    """
    d.assume("n, n_c integer", "0 <= n_c <= n", "m > 0", "0 < p < 1", "0 < theta < 1")
    posterior = d.posterior("n_c ~ Binomial(n, theta)", "theta ~ Beta(m p, m (1 - p))", over="theta")
    d.label("p(n_c | theta)", d.density("n_c ~ Binomial(n, theta)"), "The likelihood")
    d.label("q(theta)", d.density("theta ~ Beta(m p, m (1 - p))"), "The prior, a Beta$(m p, m (1 - p))$ density")
    d.label("Z", posterior.evidence, "The evidence")
    d.label("q(theta | n_c)", posterior.density, "The posterior")
    d.label("f(theta)", posterior.density.value, "The Beta density that the posterior turns out to be")
    mean = d.integrate(d.read("theta f", f=posterior.density), "theta", 0, 1)
    d.label("E[theta | n_c]", mean, "The posterior mean")
    d.conclude(mean, "(n_c + m p)/(n + m)")
    d.check(n=5, n_c=0, m=3, p="1/3")
    d.check(n=50_000, n_c=12, m="0.02", p="1/2")
