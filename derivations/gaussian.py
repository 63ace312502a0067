"""The Gaussian."""

import numpy

from bayes_sym import Derivation, derivation

SLIDES = "Bayesian Theory and Bayesian Modeling"

INPUTS, OUTPUTS = [0, 1, 2, 4], ["0.9", "3.2", "4.8", "9.1"]


@derivation("gaussian-normalized", source=f"{SLIDES}, slide 19")
def gaussian_normalized(d: Derivation) -> None:
    """Normalization, mean and variance of the Gaussian density.

    The substitution $u = (x - mu)^2/(2 sigma^2)$ turns each integral into a Gamma integral. What is left to find
    is $Gamma(1/2)$, which comes from the Beta integral.
    """
    d.avoid("gaussian-integral")
    d.assume("sigma > 0")
    d.recall("beta-normalizer", "The Beta integral, at one half and one half.", alpha="1/2", beta="1/2")
    d.avoid("beta-integral")
    arcsine = "integral(1/sqrt(t (1 - t)), t, 0, 1)"
    d.step(
        f"{arcsine} = pi",
        "The same integral has the antiderivative $2 asin(sqrt(t))$.",
        antiderivative={"t": "2 asin(sqrt(t))"},
    )
    d.step("Gamma(1/2) = sqrt(pi)", "Compare the two, and take the positive root.")
    d.let(f=d.density("x ~ Normal(mu, sigma^2)"))
    d.label("p(x)", "f", "The Gaussian density")
    d.step("integral(f, x, -inf, inf) = Gamma(1/2)/sqrt(pi)", "Substitute on each side of $mu$.")
    d.conclude(d.evaluate("integral(f, x, -inf, inf)", "Use the value of $Gamma(1/2)$."), "1")
    d.conclude(d.evaluate("integral(x f, x, -inf, inf)", "The part that is odd about $mu$ cancels."), "mu")
    d.conclude(
        d.evaluate("integral((x - mu)^2 f, x, -inf, inf)", "Here the Gamma integral is $Gamma(3/2)$."), "sigma^2"
    )
    d.check(mu=2, sigma=3)
    d.check(mu=1000, sigma="0.01")


@derivation("gaussian-mle", source=f"{SLIDES}, slide 19")
def gaussian_mle(d: Derivation) -> None:
    """Maximum likelihood estimates of a Gaussian's mean and variance.

    They are the sample's own mean and variance. The data must not all be equal, or the likelihood grows without
    bound as the variance $v$ shrinks.
    """
    d.assume("n integer", "n >= 1", "v > 0", "sum((x_i - xbar)^2, i, 1, n) > 0", sequences=["x"])
    likelihood = d.read("prod(f, i, 1, n)", f=d.density("x_i ~ Normal(mu, v)"))
    d.label("L(mu, v)", likelihood, "The likelihood")
    d.label("(hat_mu, hat_v)", d.read("argmax(L, (mu, v))", L=likelihood), "The maximum likelihood estimates")
    d.conclude(d.argmax(likelihood, over="mu, v"), "(xbar, sum((x_i - xbar)^2, i, 1, n)/n)")
    d.check(n=4, x=OUTPUTS)
    d.check(n=3, x=["1000.01", "1000.02", "1000.06"])


@derivation("mse-is-gaussian-mle", source=f"{SLIDES}, slide 23")
def mse_is_gaussian_mle(d: Derivation) -> None:
    """Least squares is maximum likelihood under Gaussian noise.

    Each $d_i$ is $h(x_i)$ plus independent Gaussian noise. The function $h$ may range over any set whatever.
    """
    d.assume("n integer", "n >= 1", "sigma > 0", "h function", sequences=["x", "d"])
    d.let(L=d.read("prod(f, i, 1, n)", f=d.density("d_i ~ Normal(h(x_i), sigma^2)")))
    d.label("p(D | h)", "L", "The likelihood of the data $D$")
    d.step(
        "log(L) = -n/2 log(2 pi sigma^2) - 1/(2 sigma^2) sum((d_i - h(x_i))^2, i, 1, n)",
        "Take the logarithm. Only the sum of squares depends on $h$, and its coefficient is negative.",
    )
    d.conclude("argmax(L, h) = argmin(sum((d_i - h(x_i))^2, i, 1, n), h)")
    d.check("lines through the origin", n=4, x=INPUTS, d=OUTPUTS, sigma=2, h="t -> h t")
    d.check("parabolas of one shape, at any height", n=4, x=INPUTS, d=OUTPUTS, sigma="1/2", h="t -> h + t^2/2")


@derivation("least-squares-line", source=f"{SLIDES}, slide 23")
def least_squares_line(d: Derivation) -> None:
    """Simple linear regression by maximum likelihood.

    Each $d_i$ is $w x_i + w_0$ plus independent Gaussian noise, and the $x_i$ are not all equal.
    """
    d.assume("n integer", "n >= 1", "sigma > 0", "sum((x_i - xbar)^2, i, 1, n) > 0", sequences=["x", "d"])
    likelihood = d.read("prod(f, i, 1, n)", f=d.density("d_i ~ Normal(w x_i + w_0, sigma^2)"))
    d.let(s=r"sum((x_i - xbar) (d_i - \bar{d}), i, 1, n)/sum((x_i - xbar)^2, i, 1, n)")
    d.label("S_xx", "sum((x_i - xbar)^2, i, 1, n)", "The sum of squares of the inputs")
    d.label("S_xd", r"sum((x_i - xbar) (d_i - \bar{d}), i, 1, n)", "The sum of cross products")
    d.label("L(w_0, w)", likelihood, "The likelihood")
    d.label("(hat_w_0, hat_w)", d.read("argmax(L, (w_0, w))", L=likelihood), "The maximum likelihood estimates")
    d.conclude(d.argmax(likelihood, over="w_0, w"), r"(\bar{d} - xbar s, s)")
    d.check(n=4, x=INPUTS, d=OUTPUTS, sigma=1)
    d.check(n=3, x=[1000, 1001, 1003], d=[5, 4, 1], sigma="0.1")


@derivation("central-limit", source=f"{SLIDES}, slide 24")
def central_limit(d: Derivation) -> None:
    """Moments of the sample mean, and the limit of its standardized characteristic function.

    The $Y_i$ are independent, each with mean $mu$ and variance $sigma^2$. Write $Z$ for one of them, standardized.
    The characteristic function of $Z$ at $t/sqrt(n)$ has a real part $a_n$ and an imaginary part $b_n$. For
    independent, identically distributed variables, that of the standardized mean at $t$ is its $n$-th power; this
    product rule is taken as known.

    The proof expands both parts to second order, and finds the limits of the power's modulus and argument. They are
    those of $exp(-t^2/2)$, the characteristic function of the standard normal distribution.
    """
    d.assume("n integer", "n >= 1", "sigma > 0", "Y_i random", "E[Y_i] = mu for all i", sequences=["Y"])
    d.assume("Cov(Y_i, Y_j) = sigma^2 indicator(i = j) for all i, j")
    d.let(M="sum(Y_i, i, 1, n)/n")
    d.conclude(d.evaluate("E[M]", "Expectation is linear."), "mu", instance={"n": 2})
    d.step("Var(M) = sum(sum(Cov(Y_i, Y_j), j, 1, n), i, 1, n)/n^2", "Multiply out the square.")
    d.conclude(d.evaluate("Var(M)", "Only the terms with $i = j$ are left."), "sigma^2/n", instance={"n": 2})
    d.check("two fair coins", n=2, mu="1/2", sigma="1/2", Y=[[0, 0, 1, 1], [0, 1, 0, 1]])
    draws = [[(-1, 2, 5)[outcome // 3**index % 3] for outcome in range(27)] for index in range(3)]
    d.check("three draws from −1, 2 and 5", n=3, mu=2, sigma="sqrt(6)", Y=draws)
    note = "the squared error of the mean of 30 exponential variables"
    d.simulate(
        note, lambda random, size: (random.exponential(1, (size, 30)).mean(axis=1) - 1) ** 2, "sigma^2/n", sigma=1, n=30
    )

    d.assume("Z random", "E[Z] = 0", "E[Z^2] = 1", "t constant", sequences=["u", "v"])
    d.let(s="t Z/sqrt(n)")
    d.let(U="E[n (cos(s) - 1)]", V="E[n (sin(s) - s)]")
    d.label("a_n", "1 + U/n", "The real part, with its deviation from 1 set apart")
    d.label("b_n", "V/n", "The imaginary part, less a term whose expectation is 0")
    d.step("1 + U/n = E[cos(s)]", "These are the two parts of the characteristic function.")
    d.step("V/n = E[sin(s)]")
    d.taylor_bound("|cos(x) - 1| <= x^2/2", "x", "Apply Taylor's theorem to the cosine.")
    d.dominated_limit("n (cos(s) - 1)", "n", "-t^2 Z^2/2", bound="t^2 Z^2/2", x="s")
    d.step("limit(U, n, inf) = -t^2/2")
    d.taylor_bound("|sin(x) - x| <= x^2/2", "x", "Do the same for the sine.")
    d.dominated_limit("n (sin(s) - s)", "n", "0", bound="t^2 Z^2/2", x="s")
    d.step("limit(V, n, inf) = 0")
    limits, coin = ["limit(u_n, n, inf) = -t^2/2", "limit(v_n, n, inf) = 0"], {"Z": [-1, 1]}
    d.step("limit(((1 + u_n/n)^2 + (v_n/n)^2)^(n/2), n, inf) = exp(-t^2/2)", "Expand the logarithm.", given=limits)
    modulus = d.substitute_sequences("n", "The two expectations are such sequences.", u="U", v="V")
    d.step("limit(n atan((v_n/n)/(1 + u_n/n)), n, inf) = 0", "Expand the arctangent.", given=limits)
    argument = d.substitute_sequences("n", "Substitute them again.", u="U", v="V")
    d.conclude(modulus, reason="The modulus of the $n$-th power", instance=coin)
    d.conclude(argument, reason="Its argument", instance=coin)
    d.check("a fair coin, $t = 2$", t=2, Z=[-1, 1])
    d.check("a skewed variable, $t = 1$", t=1, Z=["-1/2", "-1/2", "-1/2", "-1/2", 2])
    note = "the characteristic function at $t = 1$, for the mean of 1,000 exponential variables"
    d.simulate(
        note, lambda random, size: numpy.cos((random.gamma(1000, 1, size) - 1000) / 1000**0.5), "exp(-t^2/2)", t=1
    )
