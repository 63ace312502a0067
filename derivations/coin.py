"""The coin."""

from bayes_sym import Derivation, derivation

NOTES, SLIDES = "Bayesian Machine Learning", "Bayesian Theory and Bayesian Modeling"

HEADS, PRIOR = "x ~ Binomial(n, theta)", "theta ~ Beta(alpha, beta)"
COUNTS = ("n, x integer", "0 <= x <= n")
TOSSES = [1, 0, 0, 1, 1, 0, 1]


def tosses(d: Derivation) -> None:
    """Assume Bernoulli observations x_i, and abbreviate their likelihood as L."""
    d.assume("n integer", "n >= 1", "x_i integer", "0 <= x_i <= 1", sequences=["x"])
    d.let(L=d.read("prod(f, i, 1, n)", f=d.density("x_i ~ Bernoulli(theta)")))
    d.label("s", "sum(x_i, i, 1, n)", "The number of heads")
    d.label("L(theta)", "L", "The likelihood")


def label_beta_binomial_model(d: Derivation) -> None:
    likelihood = d.label("p(x | theta)", d.density(HEADS), "The likelihood of $x$ heads in $n$ tosses")
    prior = d.label("p(theta)", d.density(PRIOR), "The prior, a Beta$(alpha, beta)$ density")
    d.label("p(x)", d.read("integral(f, theta, 0, 1)", f=likelihood * prior), "The evidence")


def label_beta_posterior(d: Derivation) -> None:
    label_beta_binomial_model(d)
    joint = d.density(HEADS) * d.density(PRIOR)
    d.label("p(theta | x)", d.read("f/integral(f, theta, 0, 1)", f=joint), "The posterior, by Bayes' theorem")


def check_ordinary_and_hard(d: Derivation, **others: object) -> None:
    d.check(n=10, x=7, alpha=2, beta=3, **others)
    d.check(n=50_000, x=17_000, alpha="0.01", beta="1/2", **others)


@derivation("bernoulli-likelihood", source=f"{SLIDES}, slides 13 and 15")
def bernoulli_likelihood(d: Derivation) -> None:
    """Log-likelihood of a Bernoulli sample.

    A toss $x_i$ is 1 for heads and 0 for tails. The data enter only through the number of heads.
    """
    tosses(d)
    d.assume("0 < theta < 1")
    d.evaluate("L", "Add the exponents of each base.")
    d.conclude(d.log("L"), "sum(x_i, i, 1, n) log(theta) + (n - sum(x_i, i, 1, n)) log(1 - theta)")
    d.check(n=7, x=TOSSES, theta="0.3")
    d.check("700 tosses, $theta = 0.001$", n=700, x=TOSSES * 100, theta="0.001")


@derivation("bernoulli-mle", source=f"{SLIDES}, slide 16")
def bernoulli_mle(d: Derivation) -> None:
    """Maximum likelihood estimate from a Bernoulli sample.

    It is the proportion of heads, also when the tosses are all alike.
    """
    tosses(d)
    d.assume("0 <= theta <= 1")
    d.label("hat_theta_ML", "argmax(L, theta)", "The maximum likelihood estimate")
    d.conclude(d.argmax("L", over="theta"), "sum(x_i, i, 1, n)/n")
    d.check(n=7, x=TOSSES)
    d.check(n=3, x=[0, 0, 0])


@derivation("binomial-normalized", source=f"{NOTES}, §1.2")
def binomial_normalized(d: Derivation) -> None:
    """The binomial distribution sums to one.

    One more toss moves probability from each count to the next, and loses none. This is the binomial theorem, so
    the proof does without it.
    """
    d.avoid("binomial-theorem", "tail-sums")
    d.assume("n integer", "n >= 0", "0 <= theta <= 1", "b function")
    d.define(
        "b(n, x) = binomial(n, x) theta^x (1 - theta)^(n - x) for all n, x", "The chance of $x$ heads in $n$ tosses."
    )
    interior = ["n >= 1", "0 < theta < 1"]
    d.step(
        "b(n + 1, x) = (1 - theta) b(n, x) + theta b(n, x - 1)",
        "Pascal's rule.",
        given=[*interior, "x integer", "1 <= x <= n"],
    )
    d.step(
        "sum(b(n + 1, x) - b(n, x), x, 1, n) = theta b(n, 0) - theta b(n, n)",
        "So the changes telescope.",
        given=interior,
        antiderivative={"x": "-theta b(n, x - 1)"},
    )
    d.induction(
        "sum(b(n, x), x, 0, n) = 1",
        "n",
        0,
        "The two end terms make up for the rest, so the total stays as it was at $n = 0$.",
    )
    d.conclude(d.step("sum(binomial(n, x) theta^x (1 - theta)^(n - x), x, 0, n) = 1", "Write out the terms."))
    d.check(n=12, theta="0.3")
    d.check(n=2000, theta="0.001")
    d.check(n=5, theta=1)


@derivation("binomial-mle", source=f"{NOTES}, §1.2; {SLIDES}, slide 6")
def binomial_mle(d: Derivation) -> None:
    """Maximum likelihood estimate of a coin's bias.

    After $x$ heads in $n$ tosses it is $x/n$, also for $x = 0$ and $x = n$. From few tosses this can be rash: two
    heads rule out tails for ever.
    """
    d.assume(*COUNTS, "n >= 1", "0 <= theta <= 1")
    likelihood = d.label("L(theta)", d.density(HEADS), "The likelihood")
    d.label("hat_theta_ML", d.read("argmax(L, theta)", L=likelihood), "The maximum likelihood estimate")
    d.conclude(d.argmax(likelihood, over="theta"), "x/n")
    d.conclude(d.read("argmax(L, theta)", L=likelihood), "0.51", "An example", given=["n = 100", "x = 51"])
    d.conclude(d.read("argmax(L, theta)", L=likelihood), "1", "Only heads", given=["n = 2", "x = 2"])
    d.check(n=100, x=51)
    d.check(n=2, x=2)
    d.check(n=10, x=7)
    d.check(n=50_000, x=3)
    d.check(n=4, x=0)
    d.plot(
        "The likelihood of 7 heads in 10 tosses.",
        {"likelihood": likelihood},
        "theta",
        (0, 1),
        at={"n": 10, "x": 7},
        marks={"$x/n$": 0.7},
    )


@derivation("beta-normalizer", source=f"{NOTES}, §1.2")
def beta_normalizer(d: Derivation) -> None:
    """The Beta integral, which normalizes the Beta distribution.

    One double integral is worked out in both orders. One way it is a product of two Gamma integrals; the other way
    it holds the integral that we want.
    """
    d.avoid("beta-integral")
    d.assume("alpha, beta > 0")
    d.let(g="u^(alpha + beta - 1) exp(-u/theta) theta^(-beta - 1) (1 - theta)^(beta - 1)")
    d.label("g(u, theta)", "g", "The integrand of the double integral")
    inner_integral = "integral(g, theta, 0, 1)"
    d.step(
        f"{inner_integral} = u^(alpha - 1) exp(-u) integral(v^(beta - 1) exp(-v), v, 0, inf)",
        "Substitute $theta = u/(u + v)$.",
        given="u > 0",
    )
    d.evaluate(f"integral({inner_integral}, u, 0, inf)", "Integrate over $u$ too: two Gamma integrals.")
    d.interchange()
    d.evaluate("integral(g, u, 0, inf)", "Now the inner integral is a Gamma integral.", given="0 < theta < 1")
    beta = d.evaluate(
        "integral(theta^(alpha - 1) (1 - theta)^(beta - 1), theta, 0, 1)",
        "Substitute this in the double integral, and divide by $Gamma(alpha + beta)$.",
    )
    d.conclude(beta, "Gamma(alpha) Gamma(beta)/Gamma(alpha + beta)")
    d.check(alpha="5/2", beta=3)
    d.check(alpha="0.01", beta=2)
    d.check(alpha=30_001, beta=20_001)


@derivation("beta-density-normalized", source=f"{NOTES}, §1.2")
def beta_density_normalized(d: Derivation) -> None:
    """The Beta density integrates to one.

    With $alpha = beta = 1$ it is flat.
    """
    d.assume("alpha, beta > 0", "0 < theta < 1")
    density = d.label("p(theta)", d.density(PRIOR), "The Beta$(alpha, beta)$ density")
    d.conclude(d.integrate(density, "theta", 0, 1), "1")
    d.conclude(density, "1", "Both exponents are 0 in the uniform case", given=["alpha = 1", "beta = 1"])
    d.check(alpha=2, beta=5, theta="0.3")
    d.check(alpha="0.01", beta="0.5")
    d.check(alpha=1, beta=1, theta="0.3")
    shapes = {f"Beta({a}, {b})": d.read(density, alpha=a, beta=b) for a, b in ((1, 1), (2, 2), (2, 5), (8, 3))}
    d.plot("Four Beta densities.", shapes, "theta", (0, 1), y_label="density")


@derivation("beta-binomial-evidence", source=f"{NOTES}, §1.2")
def beta_binomial_evidence(d: Derivation) -> None:
    """Marginal likelihood of the beta-binomial model.

    The probability of $x$ heads in $n$ tosses, averaged over a Beta prior.
    """
    d.assume(*COUNTS, "alpha, beta > 0")
    label_beta_binomial_model(d)
    evidence = d.integrate(d.density(HEADS) * d.density(PRIOR), "theta", 0, 1)
    d.conclude(evidence, "binomial(n, x) B(x + alpha, n - x + beta)/B(alpha, beta)")
    check_ordinary_and_hard(d)
    d.check(n=3, x=0, alpha="0.01", beta=2)


@derivation("beta-binomial-posterior", source=f"{NOTES}, §1.2")
def beta_binomial_posterior(d: Derivation) -> None:
    """Beta–binomial conjugacy: the posterior is a Beta distribution.

    Heads are added to the first parameter, and tails to the second.
    """
    d.assume(*COUNTS, "alpha, beta > 0", "0 < theta < 1")
    label_beta_posterior(d)
    posterior = d.posterior(HEADS, PRIOR, over="theta")
    d.conclude_posterior(posterior, "theta | x ~ Beta(x + alpha, n - x + beta)")
    check_ordinary_and_hard(d, theta="0.34")
    curves = {"prior": d.density(PRIOR), "likelihood, scaled": d.density(HEADS) * 11, "posterior": posterior.density}
    at = {"n": 10, "x": 7, "alpha": 2, "beta": 3}
    d.plot("From a Beta(2, 3) prior, by 7 heads in 10 tosses.", curves, "theta", (0, 1), at=at, y_label="density")


@derivation("beta-binomial-map", source=f"{NOTES}, §1.2")
def beta_binomial_map(d: Derivation) -> None:
    """MAP estimate of a coin's bias under a Beta prior.

    The posterior is Beta with parameters $x + alpha$ and $n - x + beta$, and its constant factor moves no maximum.
    The familiar formula needs both parameters above 1. Otherwise the maximum is at an endpoint, or there is none.
    """
    d.assume(*COUNTS, "alpha, beta > 0", "0 <= theta <= 1")
    label_beta_posterior(d)
    d.let(f="theta^(x + alpha - 1) (1 - theta)^(n - x + beta - 1)")
    d.label("f(theta)", "f", "The posterior without its constant factor")
    d.label("hat_theta_MAP", "argmax(f, theta)", "The maximum a posteriori estimate")
    d.recall("beta-binomial-posterior", "The posterior is a Beta density.", given="0 < theta < 1")
    heads, tails = "x + alpha", "n - x + beta"
    interior = [f"{heads} > 1", f"{tails} > 1"]
    d.conclude(d.argmax("f", over="theta", given=interior), "(x + alpha - 1)/(n + alpha + beta - 2)", given=interior)
    d.conclude("argmax(f, theta) = 0", reason="At the lower endpoint", given=[f"{heads} = 1", f"{tails} > 1"])
    d.conclude("argmax(f, theta) = 1", reason="At the upper endpoint", given=[f"{heads} > 1", f"{tails} = 1"])
    d.conclude("f = 1", reason="Flat, with no single maximum", given=[f"{heads} = 1", f"{tails} = 1"])
    d.conclude(d.read(r"\lim_{\theta \to 0^+} f = \infty"), reason="Unbounded, with no maximum", given=f"{heads} < 1")
    d.conclude(
        d.read(r"\lim_{\theta \to 1^-} f = \infty"), reason="Unbounded at the other endpoint", given=f"{tails} < 1"
    )
    check_ordinary_and_hard(d)
    d.check(n=3, x=0, alpha=1, beta=2)
    d.check(n=3, x=3, alpha=2, beta=1)
    d.check(n=0, x=0, alpha=1, beta=1, theta="0.3")
    d.check(n=0, x=0, alpha="1/2", beta="1/2")


@derivation("pseudocount", source=f"{NOTES}, §1.2")
def pseudocount(d: Derivation) -> None:
    """Pseudocounts: a Beta prior acts like extra observations.

    The prior Beta(2, 1) leads to the same posterior as a flat prior with one more toss that came up heads.
    """
    d.assume(*COUNTS, "0 < theta < 1")
    informative = d.posterior(HEADS, "theta ~ Beta(2, 1)", over="theta")
    flat = d.posterior(d.read(d.density(HEADS), x="x + 1", n="n + 1"), 1, over="theta")
    d.label("f(theta)", d.density(HEADS), "The likelihood of $x$ heads in $n$ tosses")
    d.label("g(theta)", d.read(d.density(HEADS), x="x + 1", n="n + 1"), "The likelihood with one more head")
    d.label("p_1(theta)", informative.density, "The posterior under the prior Beta$(2, 1)$, whose density is $2 theta$")
    d.label("p_2(theta)", flat.density, "The posterior under the flat prior, with the extra head")
    d.conclude(informative.density, flat.density.question, "The two densities are the same")
    d.check(n=10, x=7, theta="0.6")
    d.check(n=50_000, x=0, theta="0.0001")


@derivation("map-with-prior-counts", source=f"{SLIDES}, slide 17")
def map_with_prior_counts(d: Derivation) -> None:
    """MAP estimate with prior counts.

    A prior proportional to $theta^(m_1) (1 - theta)^(m_2)$ counts as $m_1$ heads and $m_2$ tails seen before.
    """
    tosses(d)
    d.assume("m_1, m_2 >= 0", "0 <= theta <= 1")
    mode = d.argmax("L theta^(m_1) (1 - theta)^(m_2)", over="theta")
    d.label("hat_theta_MAP", mode, "The maximizer of likelihood times prior")
    d.conclude(mode, "(sum(x_i, i, 1, n) + m_1)/(n + m_1 + m_2)")
    d.conclude(
        "(sum(x_i, i, 1, n) + m_1)/(n + m_1 + m_2)",
        "(sum(x_i, i, 1, n) + alpha - 1)/(n + alpha + beta - 2)",
        reason="This is the mode under a Beta prior",
        given=["alpha = m_1 + 1", "beta = m_2 + 1"],
    )
    d.check(n=7, x=TOSSES, m_1=2, m_2=5, alpha=3, beta=6)
    d.check(n=2, x=[1, 1], m_1="0.01", m_2=0)


@derivation("sequential-update", source=f"{SLIDES}, slide 14")
def sequential_update(d: Derivation) -> None:
    """Sequential Bayesian updating.

    From a flat prior we see a head, then a tail. Each posterior is the prior for the next toss.
    """
    d.assume("0 <= theta <= 1")
    first = d.posterior("theta", 1, over="theta")
    second = d.posterior("1 - theta", first.density, over="theta")
    d.label("p_1(theta)", first.density, "The posterior after the head, whose likelihood is $theta$")
    d.label("p_2(theta)", second.density, "The posterior after the tail, with $p_1(theta) = 2 theta$ as its prior")
    d.conclude(first.density, "2 theta", "After the head")
    d.conclude(d.argmax(first.density, over="theta"), "1", "Its MAP estimate")
    d.conclude(second.density, "6 theta (1 - theta)", "After the tail")
    d.conclude(d.argmax(second.density, over="theta"), "1/2", "Its MAP estimate")
    d.conclude(
        second.density, "theta (1 - theta)/integral(theta (1 - theta), theta, 0, 1)", "Both at once give the same"
    )
    d.check(theta="0.3")
    curves = {"prior": 1, "after the head": first.density, "after the tail": second.density}
    d.plot("The posterior after each toss.", curves, "theta", (0, 1), y_label="density")


@derivation("posterior-predictive", source=f"{NOTES}, §1.2")
def posterior_predictive(d: Derivation) -> None:
    """Posterior predictive distribution of the beta-binomial model.

    A prediction averages over the posterior. The chance of a head is the posterior mean, and the number of heads in
    $m$ more tosses is beta-binomial.
    """
    d.assume(*COUNTS, "alpha, beta > 0")
    label_beta_posterior(d)
    d.recall("beta-binomial-posterior", "The posterior is a Beta density.", given="0 < theta < 1")
    posterior = d.density("theta ~ Beta(x + alpha, n - x + beta)")
    d.label("f(theta)", posterior, "The Beta$(x + alpha, n - x + beta)$ density")
    next_toss = d.integrate(d.read("theta") * posterior, "theta", 0, 1)
    d.label("P(X = 1 | x)", next_toss, "The probability that the next toss $X$ is a head")
    d.conclude(next_toss, "(x + alpha)/(n + alpha + beta)")
    count_range = ["m, k integer", "0 <= k <= m"]
    batch_predictive = d.integrate(d.density("k ~ Binomial(m, theta)") * posterior, "theta", 0, 1, given=count_range)
    d.label("p(k | x)", batch_predictive, "The probability of $k$ heads in $m$ more tosses")
    stated = "binomial(m, k) B(k + x + alpha, m - k + n - x + beta)/B(x + alpha, n - x + beta)"
    d.conclude(batch_predictive, stated, given=count_range)
    check_ordinary_and_hard(d, m=5, k=2)
    note = "a bias from Beta(9, 6), then 5 tosses: how often 2 heads"
    at = {"n": 10, "x": 7, "alpha": 2, "beta": 3, "m": 5, "k": 2}
    d.simulate(note, lambda random, size: random.binomial(5, random.beta(9, 6, size)) == 2, stated, **at)
