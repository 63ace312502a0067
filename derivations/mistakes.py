"""False statements."""

from bayes_sym import Derivation, derivation

NOTES, SLIDES = "Bayesian Machine Learning", "Bayesian Theory and Bayesian Modeling"


@derivation("erratum-absolute-loss-mean", source=f"{NOTES}, §1.4", expect="refuted", corrected_by="bayes-absolute-loss")
def erratum_absolute_loss_mean(d: Derivation) -> None:
    """Erratum: the mean minimizes the absolute loss.

    The notes say so, but it is the median that does. The two differ for a skewed posterior such as Beta(1, 3),
    whose mean is 1/4. Write $R(a)$ for the expected loss of the estimate $a$.
    """
    d.assume("R function", "0 < a < 1")
    d.let(f="3 (1 - theta)^2", m="1 - 2^(-1/3)")
    d.define("R(a) = integral(|theta - a| f, theta, 0, 1) for all a", "The expected absolute loss under Beta(1, 3).")
    mean = d.integrate("theta f", "theta", 0, 1)
    d.step("integral(f, theta, 0, m) = 1/2", "Half the mass lies below the median.")
    d.evaluate("R(a)", "Split the integral at $a$.")
    d.step(d.read("R(m) < R(c)", c=mean), "The median does better than the mean.")
    d.refute(
        d.read("R(c) <= R(a)", c=mean), "The median, $a = 1 - 2^(-1/3)$, has a smaller loss than the mean 1/4.", a="m"
    )
    d.plot(
        "The expected loss is least at the median.",
        {"loss": "a - 1/4 + (1 - a)^4/2"},
        "a",
        (0.1, 0.35),
        marks={"median": 1 - 2 ** (-1 / 3), "mean": 0.25},
    )


@derivation("erratum-credible-95", source=f"{NOTES}, §1.3", expect="refuted", corrected_by="credible-interval")
def erratum_credible_95(d: Derivation) -> None:
    """Erratum: the interval from 0.3 to 0.7 holds 95%.

    The notes round loosely. For 95% of Beta(31, 21), the interval must reach 0.205 to each side of one half.
    """
    d.let(M=d.read("integral(f, theta, 0.3, 0.7)", f=d.density("theta ~ Beta(31, 21)")))
    d.label("P(0.3 < theta < 0.7 | D)", "M", "The posterior mass of the interval")
    d.step("M ≈ 0.941119366150", "Integrate the polynomial exactly.")
    d.step("M < 0.95", "Compare with the level.")
    d.refute("M >= 0.95", "The interval holds 94.1%.")


@derivation("erratum-clt-independence", source=f"{SLIDES}, slide 24", expect="refuted", corrected_by="central-limit")
def erratum_clt_independence(d: Derivation) -> None:
    """Erratum: identical distributions are enough for the variance of a mean.

    The slide leaves out independence. Copies of one variable are identically distributed, and averaging them gains
    nothing.
    """
    d.assume(
        "n integer",
        "n >= 1",
        "sigma > 0",
        "Y_i random",
        "E[Y_i] = mu for all i",
        "Var(Y_i) = sigma^2 for all i",
        sequences=["Y"],
    )
    d.evaluate(
        "Var(sum(X, i, 1, n)/n)", "Let every $Y_i$ be the same variable $X$.", given=["X random", "Var(X) = sigma^2"]
    )
    witness = "Both $Y_1$ and $Y_2$ show the same fair toss of −1 or 1. Their mean has variance 1, not 1/2."
    d.refute("Var(sum(Y_i, i, 1, n)/n) = sigma^2/n", witness, n=2, mu=0, sigma=1, Y=[[-1, 1], [-1, 1]])


@derivation("pitfall-p-value-tail", expect="refuted", corrected_by="p-value")
def pitfall_p_value_tail(d: Derivation) -> None:
    """Pitfall: leaving the observed count out of the p-value.

    The p-value of 15 heads in 20 is the chance of a result at least as extreme, and that includes 15 itself. This
    is a misreading that §1.3 of the notes invites, not something that they say.
    """
    d.let(f=d.read(d.density("k ~ Binomial(n, 1/2)"), n=20))
    d.label("P(X >= 15)", "sum(f, k, 15, 20)", "For the number $X$ of heads in 20 fair tosses")
    d.label("P(X >= 16)", "sum(f, k, 16, 20)")
    d.compute("sum(f, k, 15, 20)", "The p-value.")
    d.compute("sum(f, k, 16, 20)", "The tail beyond the observation.")
    d.refute("sum(f, k, 15, 20) = sum(f, k, 16, 20)", "The p-value is 0.0207, not 0.0059.")


@derivation("pitfall-map-any-prior", expect="refuted", corrected_by="beta-binomial-map")
def pitfall_map_any_prior(d: Derivation) -> None:
    """Pitfall: using the MAP formula with any Beta prior.

    The formula finds a zero of the derivative, which need not be a maximum or even lie in the range. This is a
    misreading that §1.2 of the notes invites, not something that they say.
    """
    d.assume("n, x integer", "0 <= x <= n", "alpha, beta > 0", "0 < theta < 1")
    d.let(f="theta^(x + alpha - 1) (1 - theta)^(n - x + beta - 1)", m="(x + alpha - 1)/(n + alpha + beta - 2)")
    d.label("f(theta)", "f", "The posterior without its constant factor")
    d.label("hat_theta_MAP", "argmax(f, theta)", "The maximum a posteriori estimate")
    case = ["alpha = 1/2", "beta = 1/2", "x = 0", "n = 3"]
    d.evaluate("m", "The formula gives a negative number.", given=case)
    d.step(r"\lim_{\theta \to 0^+} f = \infty", "The density has no maximum at all.", given=case)
    witness = "With $alpha = beta = 1/2$ and no heads in 3 tosses, the formula gives $-1/4$."
    d.refute("argmax(f, theta) = m", witness, alpha="1/2", beta="1/2", x=0, n=3)


@derivation("pitfall-code-length-any-p", expect="refuted", corrected_by="whole-bit-code-length")
def pitfall_code_length_any_p(d: Derivation) -> None:
    """Pitfall: integer code lengths always reach the entropy.

    They do when every probability is a power of 1/2, as in the example of slide 27, which does not claim more. With
    two messages each word needs at least one bit, so the best code is 0 and 1.
    """
    d.assume("0 < p < 1")
    d.step(
        "p l + (1 - p) m >= 1",
        "No lengths $l$ and $m$ do better than one bit each.",
        given=["l, m integer", "l, m >= 1"],
    )
    d.let(H="-p log2(p) - (1 - p) log2(1 - p)")
    d.label("H", "H", "The entropy, in bits")
    d.step("H ≈ 0.918", "The entropy is smaller.", given="p = 1/3")
    d.refute(
        "p * 1 + (1 - p) * 1 = H", "For $p = 1/3$ the best code takes 1 bit, and the entropy is 0.918 bits.", p="1/3"
    )
