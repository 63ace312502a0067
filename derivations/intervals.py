"""Tests and intervals."""

from bayes_sym import Derivation, derivation

NOTES = "Bayesian Machine Learning, §1.3"


def coin_posterior_density(d: Derivation) -> None:
    """Abbreviate the posterior density after 30 heads in 50 tosses as f, and define its mass M around one half."""
    d.assume("M function")
    d.let(f=d.density("theta ~ Beta(31, 21)"))
    likelihood = d.read(d.density("x ~ Binomial(50, theta)"), x=30)
    d.label("L(theta)", likelihood, "The likelihood of 30 heads in 50 tosses")
    d.label("p(theta | D)", "f", "The Beta$(31, 21)$ density")
    d.recall("coin-posterior", "This density is the posterior under a flat prior.", given="0 < theta < 1")
    mass = "integral(f, theta, 1/2 - epsilon, 1/2 + epsilon)"
    d.define(f"M(epsilon) = {mass} for all epsilon", "The posterior mass within $epsilon$ of one half.")


@derivation("coin-posterior", source=NOTES)
def coin_posterior(d: Derivation) -> None:
    """Posterior of a coin's bias after 30 heads in 50 tosses.

    The prior is flat.
    """
    d.assume("0 < theta < 1")
    likelihood = d.label(
        "L(theta)", d.read(d.density("x ~ Binomial(50, theta)"), x=30), "The likelihood of the data $D$"
    )
    posterior = d.posterior(likelihood, 1, over="theta")
    d.label("p(D)", posterior.evidence, "The evidence")
    d.label("p(theta | D)", posterior.density, "The posterior, by Bayes' theorem")
    d.conclude_posterior(posterior, "theta | D ~ Beta(31, 21)")
    d.check(theta="0.6")
    d.check(theta="0.001")
    d.plot(
        "The flat prior and the posterior.",
        {"posterior": posterior.density, "prior": 1},
        "theta",
        (0, 1),
        y_label="density",
    )


@derivation("point-null", source=NOTES)
def point_null(d: Derivation) -> None:
    """A point null hypothesis has posterior probability zero.

    A density gives a single point no probability, so the hypothesis $theta = 1/2$ needs some width.
    """
    coin_posterior_density(d)
    limit = d.evaluate(r"\lim_{\epsilon \to 0^+} M(\epsilon)", "The mass shrinks with the interval.")
    point_mass = d.label("P(theta = 1/2 | D)", "integral(f, theta, 1/2, 1/2)", "The probability of the point null")
    d.evaluate(point_mass, "The range of integration has no width.")
    d.conclude(point_mass, "0")
    d.conclude(limit, "0")


@derivation("interval-hypothesis", source=NOTES)
def interval_hypothesis(d: Derivation) -> None:
    """Posterior probability of an interval hypothesis.

    After 30 heads in 50 tosses, the posterior mass $M$ within $epsilon$ of one half is a difference of two values of a
    binomial tail $F$.
    """
    coin_posterior_density(d)
    d.assume("0 < epsilon <= 1/2", "F function")
    d.define(
        "F(t) = sum(binomial(51, k) t^k (1 - t)^(51 - k), k, 31, 51) for all t",
        "The chance of at least 31 heads in 51 tosses.",
    )
    d.step("diff(F(theta), theta) = f", "In its derivative all terms cancel but one.")
    d.conclude("M(epsilon) = F(1/2 + epsilon) - F(1/2 - epsilon)", reason="The posterior distribution function is $F$")
    d.conclude("M(0.1)", "≈ 0.513043100988", "Two values")
    d.conclude("M(0.2)", "≈ 0.941119366150")
    d.check(epsilon="0.05")
    d.check(epsilon="0.000001")
    d.plot(
        "The posterior mass within $epsilon$ of one half.",
        {"mass": "F(1/2 + epsilon) - F(1/2 - epsilon)"},
        "epsilon",
        (0, 0.5),
    )


@derivation("credible-interval", source=NOTES)
def credible_interval(d: Derivation) -> None:
    """Credible intervals for a coin's bias.

    The posterior mass $M(epsilon)$ within $epsilon$ of one half grows with $epsilon$, so each level is reached once.
    Each endpoint is found numerically and then enclosed in exact arithmetic.
    """
    coin_posterior_density(d)
    d.conclude_roots(
        {"epsilon_50": "M(epsilon_50) = 0.5"}, (0, "1/2"), ["0.097806990749"], "The 50% half-width about 1/2"
    )
    d.conclude_roots({"epsilon_95": "M(epsilon_95) = 0.95"}, (0, "1/2"), ["0.204990953325"], "The 95% half-width")
    d.assume("F function")
    d.define("F(t) = integral(f, theta, 0, t) for all t", "The posterior distribution function.")
    tails, endpoints = {"a": "F(a) = 0.025", "b": "F(b) = 0.975"}, ["0.461140989580", "0.724157039487"]
    d.conclude_roots(tails, (0, 1), endpoints, "The equal-tailed 95% credible interval")
    shade = [(float(endpoints[0]), float(endpoints[1]))]
    d.plot(
        "The 95% interval with equal tails.", {"posterior": "f"}, "theta", (0.3, 0.9), shade=shade, y_label="density"
    )


@derivation("critical-set", source=NOTES)
def critical_set(d: Derivation) -> None:
    """Acceptance region of a two-sided binomial test at the 5% level.

    For a fair coin, 18 to 32 is the shortest range about 25 that holds 95% of the counts in 50 tosses. It contains
    30, so 30 heads do not reject fairness.
    """
    d.let(f=d.read(d.density("k ~ Binomial(n, 1/2)"), n=50))
    d.label("p(k)", "f", "The probability that a fair coin gives $X = k$ heads in 50 tosses")
    d.label("P(18 <= X <= 32)", "sum(f, k, 18, 32)")
    d.label("P(19 <= X <= 31)", "sum(f, k, 19, 31)")
    wide = d.compute("sum(f, k, 18, 32)", "Add up the counts within 7 of 25.")
    d.compute("sum(f, k, 19, 31)", "And those within 6. A narrower range holds less still.")
    d.conclude(wide, "≈ 0.967160862436")
    d.conclude("sum(f, k, 18, 32) >= 0.95", reason="This range reaches the level")
    d.conclude("sum(f, k, 19, 31) < 0.95", reason="No shorter symmetric range does")
    d.simulate(
        "50 fair tosses: how often 18 to 32 heads",
        lambda random, size: abs(random.binomial(50, 0.5, size) - 25) <= 7,
        wide,
    )
    d.plot(
        "The counts that reject a fair coin.",
        {"probability": "f"},
        "k",
        (10, 40),
        shade=[(10, 17), (33, 40)],
        marks={"observed": 30},
        bars=True,
    )


@derivation("p-value", source=NOTES)
def p_value(d: Derivation) -> None:
    """One-sided p-values of a binomial test.

    A test that rejects a fair coin from $c$ heads upward has the level $T(c)$, which falls as $c$ rises. The tests
    that reject an observed count $x$ are those with $c <= x$. The least of their levels is $T(x)$, the p-value.
    """
    d.assume("T function", "n, c integer", "0 <= c < n")
    d.define(
        "T(c) = sum(binomial(n, k)/2^n, k, c, n) for all c", "The chance of at least $c$ heads in $n$ fair tosses."
    )
    d.let(f=d.read(d.density("k ~ Binomial(n, 1/2)"), n=20))
    d.label("P(X >= 16)", "sum(f, k, 16, 20)", "For the number $X$ of heads in 20 fair tosses")
    d.label("P(X >= 15)", "sum(f, k, 15, 20)")
    d.conclude(d.compute("sum(f, k, 16, 20)", "Add the five terms of the tail."), "1549/262144")
    fifteen = d.compute("sum(f, k, 15, 20)", "Add the term for 15 heads.")
    d.conclude(fifteen, "5425/262144")
    d.step("T(c) - T(c + 1) = binomial(n, c)/2^n", "Raising the threshold takes away one term.")
    d.conclude(
        "T(c) - T(c + 1) = binomial(n, c)/2^n", reason="Raising the threshold lowers the level, by a positive term"
    )
    d.check(n=20, c=15)
    d.check(n=1000, c=600)
    d.simulate(
        "20 fair tosses: how often 15 heads or more", lambda random, size: random.binomial(20, 0.5, size) >= 15, fifteen
    )
    d.plot(
        "The p-value of 15 heads in 20 is the marked tail.",
        {"probability": "f"},
        "k",
        (0, 20),
        shade=[(15, 20)],
        bars=True,
    )


@derivation("confidence-coverage", source=NOTES)
def confidence_coverage(d: Derivation) -> None:
    """Coverage of the confidence interval for a Gaussian mean.

    The mean $m$ of $n$ Gaussian observations is Gaussian, with variance $sigma^2/n$. The interval $m ± z sigma/sqrt(n)$
    covers $mu$ with a probability that does not depend on $mu$. The notes call this level both $alpha$ and
    $1 - alpha$.
    """
    d.assume("n integer", "n >= 1", "sigma > 0", "z > 0")
    first, second, both = (
        d.label(name, d.density(text), f"The density of ${text}$")
        for name, text in (
            ("f(y)", "y ~ Normal(a, u)"),
            ("g(s | y)", "s ~ Normal(y + b, v)"),
            ("h(s)", "s ~ Normal(a + b, u + v)"),
        )
    )
    d.step(
        d.read("integral(f g, y, -inf, inf) = h", f=first, g=second, h=both),
        "So a sum $s$ of independent Gaussians is Gaussian, with the means and the variances added.",
        given="u, v > 0",
    )
    d.let(f="sqrt(n)/(sigma sqrt(2 pi)) exp(-n (m - mu)^2/(2 sigma^2))", r="z sigma/sqrt(n)")
    covered = "integral(indicator(m - r <= mu <= m + r) f, m, -inf, inf)"
    d.label("p(m)", "f", "The density of the sample mean, $m ~ Normal(mu, sigma^2/n)$")
    d.label("r", "r", "The half-width of the interval")
    d.label("P(m - r <= mu <= m + r)", covered, "The coverage probability")
    d.step(f"{covered} = integral(f, m, mu - r, mu + r)", "The interval covers $mu$ just when $m$ is near $mu$.")
    d.evaluate("integral(f, m, mu - r, mu + r)", "Substitute the standard normal variable $sqrt(n) (m - mu)/sigma$.")
    d.conclude(f"{covered} = 2 Phi(z) - 1")
    d.check(n=9, sigma=2, mu=5, z="1.96")
    d.check(n=50_000, sigma="0.01", mu=-1000, z="0.5")
    note = "samples of 9 from a Gaussian with $mu = 5$, $sigma = 2$; $z = 1.96$"
    d.simulate(
        note,
        lambda random, size: abs(random.normal(5, 2, (size, 9)).mean(axis=1) - 5) <= 1.96 * 2 / 3,
        "2 Phi(z) - 1",
        z="1.96",
    )
