"""Many outcomes."""

from bayes_sym import Derivation, derivation

NOTES, SLIDES = "Bayesian Machine Learning", "Bayesian Theory and Bayesian Modeling"


@derivation("categorical-likelihood", source=f"{NOTES}, §1.2")
def categorical_likelihood(d: Derivation) -> None:
    """Likelihood of a categorical sample.

    Each of $n$ rolls $x_i$ shows one of $K$ faces. The data enter only through how often each face came up.
    """
    d.assume("n, K integer", "n, K >= 1", "theta_j > 0", sequences=["theta", "x", "N"])
    d.define("N_j = sum(indicator(x_i = j), i, 1, n) for all j", "Count the rolls that show face $j$.")
    d.step(
        "prod(theta_j^indicator(x_i = j), i, 1, n) = theta_j^(N_j)", "Gather the powers of one face.", given="j integer"
    )
    claim = "prod(prod(theta_j^indicator(x_i = j), j, 1, K), i, 1, n) = prod(theta_j^(N_j), j, 1, K)"
    d.conclude(d.step(claim, "Multiply over the rolls first, then over the faces."))
    d.check(n=5, K=3, x=[1, 3, 3, 2, 3], theta=["1/2", "1/3", "1/6"])
    d.check(n=4, K=4, x=[4, 4, 1, 4], theta=["0.001", "0.2", "0.3", "0.499"])


@derivation("multinomial-pmf", source=f"{NOTES}, §1.2; {SLIDES}, slide 18")
def multinomial_pmf(d: Derivation) -> None:
    """The multinomial probability mass function.

    Every order of the same rolls has the same probability, so it remains to count the orders. Among the $S_j$ rolls
    that show one of the first $j$ faces, choose those that show face $j$. In all there are $S_K$ rolls.
    """
    d.assume("K integer", "K >= 1", "N_j integer", "N_j >= 0", "theta_j > 0", sequences=["N", "theta", "S"])
    d.assume("S_0 = 0", "S_j >= 0 for all j with j >= 0")
    d.define("S_j = S_{j-1} + N_j for all j with j >= 1", "The running total of the counts.")
    orders = "prod(binomial(S_j, N_j), j, 1, K)"
    d.induction(f"{orders} = S_K!/prod(N_j!, j, 1, K)", "K", 1, "Each further face cancels the last total's factorial.")
    probability = "prod(theta_j^(N_j), j, 1, K)"
    d.label("p(N | theta)", f"{orders} {probability}", "The number of orders times the probability of each")
    d.conclude(f"{orders} {probability} = S_K!/prod(N_j!, j, 1, K) {probability}", instance={"K": 3})
    d.check(K=3, N=[2, 0, 3], S={0: 0, 1: 2, 2: 2, 3: 5}, theta=["1/2", "1/3", "1/6"])
    d.check(K=2, N=[300, 200], S={0: 0, 1: 300, 2: 500}, theta=["0.6", "0.4"])

    simplex = ["n integer", "n >= 0", "p, q, r > 0", "p + q + r = 1"]
    inner_sum = "sum(n!/(a! b! (n - a - b)!) p^a q^b r^(n - a - b), b, 0, n - a)"
    d.evaluate(
        inner_sum,
        "With three faces, sum over the second count by the binomial theorem.",
        given=[*simplex[:3], "a integer", "0 <= a <= n"],
    )
    d.conclude(
        f"sum({inner_sum}, a, 0, n) = 1",
        reason="With three faces the probabilities add up to one",
        given=simplex,
        instance={"n": 4},
    )
    d.conclude(
        "n!/(a! (n - a)!) p^a q^(n - a) = binomial(n, a) p^a (1 - p)^(n - a)",
        reason="With two faces it is the binomial distribution",
        given=["n, a integer", "0 <= a <= n", "p, q > 0", "p + q = 1"],
    )
    d.check(n=9, p="1/2", q="1/3", r="1/6")
    d.check(n=9, a=4, p="0.3", q="0.7")


@derivation("multinomial-mle", source=f"{SLIDES}, slide 18")
def multinomial_mle(d: Derivation) -> None:
    """Maximum likelihood estimate of multinomial probabilities.

    They are the observed proportions $N_i/n$. Here $K$ counts the outcomes that were seen. Any others may hold
    part of the probability, and the proof shows that they should hold none. A $p_i$ of 0 would make the likelihood 0.
    """
    d.assume("K integer", "K >= 1", "N_i > 0", "p_i > 0", "n = sum(N_i, i, 1, K)", sequences=["N", "p"])
    d.assume("sum(p_i, i, 1, K) <= 1")
    conditions = ["c, q > 0", "q != c/n"]
    d.step(
        "c log(n q/c) < n q - c",
        "The logarithm lies below its tangent, strictly unless an outcome with count $c$ has the probability $c/n$.",
        given=conditions,
    )
    d.step("sum(N_i log(n p_i/N_i), i, 1, K) <= n (sum(p_i, i, 1, K) - 1)", "Sum this over the outcomes.")
    d.conclude(
        "sum(N_i log(p_i), i, 1, K) <= sum(N_i log(N_i/n), i, 1, K)",
        reason="The log-likelihood is greatest at $p_i = N_i/n$",
        over="p",
    )
    d.check(K=3, N=[5, 3, 2], n=10, p=["0.4", "0.4", "0.2"])
    d.check(K=4, N=[49_997, 1, 1, 1], n=50_000, p=["0.9999", "0.00002", "0.00002", "0.00006"])

    three = ["a, b, c > 0", "u, v > 0", "u + v < 1"]
    d.step(
        "u^a v^b (1 - u - v)^c = 0",
        "With three outcomes, the likelihood is 0 on an edge of the simplex, and likewise on the other two.",
        given=["a, b, c > 0", "u = 0", "0 <= v <= 1"],
    )
    maximizer = d.argmax("u^a v^b (1 - u - v)^c", over="u, v", given=three)
    d.conclude(maximizer, "(a/(a + b + c), b/(a + b + c))", "With three outcomes", given=three)
    d.check(a=5, b=3, c=2)


@derivation("dirichlet-posterior", source=f"{NOTES}, §1.2")
def dirichlet_posterior(d: Derivation) -> None:
    """Dirichlet–multinomial conjugacy: posterior, predictive and MAP estimate.

    The counts $N_j$ are added to the prior's parameters, which gives $a_j$. To integrate over the simplex, let
    $Z(k, s)$ be the integral of the first $k$ factors over the values that add up to $s$. The outcomes can be
    numbered in any order, so the prediction for the last one holds for each.
    """
    d.assume(
        "K integer",
        "K >= 1",
        "alpha_j > 0",
        "N_j >= 0",
        "theta_j > 0",
        "Z function",
        sequences=["alpha", "N", "theta", "a"],
    )
    d.define("a_j = alpha_j + N_j for all j", "Add the counts to the parameters.")
    joint = "prod(theta_j^(N_j), j, 1, K) prod(theta_j^(alpha_j - 1), j, 1, K)"
    d.step(
        f"{joint} = prod(theta_j^(a_j - 1), j, 1, K)", "Multiply the likelihood by the prior, without their constants."
    )
    d.define("Z(1, s) = s^(a_1 - 1) for all s with s > 0", "One value has no choice.")
    d.define(
        "Z(k, s) = integral(t^(a_k - 1) Z(k - 1, s - t), t, 0, s) for all k, s with k >= 2, s > 0",
        "The last value takes $t$, and leaves the rest to the others.",
    )
    d.let(A="sum(a_j, j, 1, K)", G="prod(Gamma(a_j), j, 1, K)")
    d.induction(
        "Z(K, s) = s^(A - 1) G/Gamma(A) for all s with s > 0", "K", 1, "Each further outcome is one Beta integral."
    )
    d.label("A", "A", "The sum of the posterior's parameters $a_j = alpha_j + N_j$")
    posterior = d.label("p(theta | N)", f"{joint}/Z(K, 1)", "Likelihood times prior, divided by its integral")
    dirichlet = d.label(
        '"Dirichlet"(theta; alpha + N)', "Gamma(A)/G prod(theta_j^(a_j - 1), j, 1, K)", "The Dirichlet density"
    )
    d.conclude("Z(K, 1) = G/Gamma(A)", reason="The normalizing constant", instance={"K": 3})
    d.check(K=2, alpha=["0.01", 2], N=[0, 40], theta=["0.2", "0.8"])
    d.check(K=3, alpha=[1, 2, 1], N=[2, 0, 1], theta=["0.5", "0.2", "0.3"])
    d.conclude(posterior, dirichlet, "The posterior", instance={"K": 2})
    d.check(K=2, alpha=["1/2", 2], N=[3, 1], theta=["0.7", "0.3"])
    d.conclude(
        "integral(t^(a_{K+1}) Z(K, 1 - t), t, 0, 1)/Z(K + 1, 1) = a_{K+1}/sum(a_j, j, 1, K + 1)",
        reason="The chance that the next roll shows the last of $K + 1$ outcomes",
        instance={"K": 1},
    )
    d.check(K=1, alpha=["1/2", 2], N=[3, 1], theta=["0.7", "0.3"])

    d.let(C="sum(a_j - 1, j, 1, K)")
    d.label("C", "C", "The sum of the exponents")
    simplex = ["alpha_j + N_j > 1", "sum(theta_j, j, 1, K) = 1"]
    d.step(
        "sum((a_j - 1) log(C theta_j/(a_j - 1)), j, 1, K) <= 0", "The logarithm lies below its tangent.", given=simplex
    )
    d.conclude(
        "sum((a_j - 1) log(theta_j), j, 1, K) <= sum((a_j - 1) log((a_j - 1)/C), j, 1, K)",
        reason="The MAP estimate is $theta_j = (a_j - 1)/C$, where the log density is greatest",
        given=simplex,
        over="theta",
    )
    d.check(K=3, alpha=[1, 1, 2], N=[4, 1, 0], theta=["0.6", "0.2", "0.2"])
