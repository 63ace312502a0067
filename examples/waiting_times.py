"""Waiting times.

Run with `bayes-sym verify examples/waiting_times.py`, or write the report with `bayes-sym report` and the same path.
"""

from bayes_sym import Derivation, derivation


@derivation("exponential-mle")
def exponential_mle(d: Derivation) -> None:
    """Maximum likelihood estimate of an exponential rate.

    For independent exponential waiting times $x_i$, it is the number of waits over their total length.
    """
    d.assume("n integer", "n >= 1", "x_i > 0", "lambda > 0", sequences=["x"])
    likelihood = d.read("prod(f, i, 1, n)", f=d.density("x_i ~ Exponential(lambda)"))
    d.conclude(d.argmax(likelihood, over="lambda"), "n/sum(x_i, i, 1, n)")
    d.check(n=3, x=["0.5", 2, "1.25"])


@derivation("exponential-posterior")
def exponential_posterior(d: Derivation) -> None:
    """One wait updates a Gamma prior.

    The shape grows by one, and the rate by the time waited.
    """
    d.assume("a, b > 0", "x > 0", "lambda > 0")
    posterior = d.posterior("x ~ Exponential(lambda)", "lambda ~ Gamma(a, b)", over="lambda")
    d.conclude_posterior(posterior, "lambda | x ~ Gamma(a + 1, b + x)")
    curves = {"prior": d.density("lambda ~ Gamma(a, b)"), "posterior": posterior.density}
    d.plot("A long wait lowers the rate.", curves, "lambda", (0, 6), at={"a": 2, "b": 1, "x": 3}, y_label="density")


@derivation("rate-is-mean", expect="refuted")
def rate_is_mean(d: Derivation) -> None:
    """A mix-up: the mean wait is the rate."""
    d.assume("lambda > 0")
    mean = d.integrate(d.read("x f", f=d.density("x ~ Exponential(lambda)")), "x", 0, "inf")
    d.refute(d.read("m = lambda", m=mean.question), "At the rate 2, the mean wait is 1/2.", **{"lambda": 2})
