"""Bayesian linear regression."""

from typing import Any

from bayes_sym import Derivation, derivation

SOURCE = "A further result, standard in Bayesian regression"

DATA = ("X matrix(n, m)", "y vector(n)", "w vector(m)", "sigma > 0")
PRIOR = ("m_0 vector(m)", "S_0 matrix(m, m)", "S_0 positive definite")
POSTERIOR = ("S_n = inv(inv(S_0) + X^T X/sigma^2)", "m_n = S_n (inv(S_0) m_0 + X^T y/sigma^2)")
JOINT = "N(y | X w, sigma^2 I) N(w | m_0, S_0)"
SQUARES = "(y - X w)^T (y - X w)/sigma^2 + (w - m_0)^T inv(S_0) (w - m_0)"

# SymPy's instance: a straight line through three fixed inputs. The outputs, the prior mean and the noise stay symbolic.
LINE = {"n": 3, "m": 2, "X": "[[1, 0], [1, 1], [1, 3]]", "S_0": "[[2, 1], [1, 3]]"}
EXAMPLE = {
    "X": "[[1, 0], [1, 1], [1, 2], [1, 4]]",
    "y": "[[0.9], [3.2], [4.8], [9.1]]",
    "m_0": "[[0], [0]]",
    "S_0": "[[4, 0], [0, 4]]",
    "sigma": 1,
}


def conclude_by_step(d: Derivation, claim: str, reason: str, label: str, instance: Any, given: Any = ()) -> None:
    """Add `claim` as a step that `reason` explains, and as a conclusion named `label`."""
    d.step(claim, reason, given=given)
    d.conclude(claim, reason=label, given=given, instance=instance)


@derivation("multivariate-gaussian-mle", source=SOURCE)
def multivariate_gaussian_mle(d: Derivation) -> None:
    """Maximum likelihood estimate of a multivariate Gaussian's mean, and the score equation of its covariance.

    The sample mean maximizes the likelihood whatever the covariance is. The score of the covariance vanishes at the
    sample covariance; that this stationary point is a maximum is not shown here.
    """
    d.assume("x_i, mu vector(d)", "Sigma matrix(d, d)", "Sigma positive definite", "n positive integer")
    log_likelihood = "sum(log(N(x_i | mu, Sigma)), i, 1, n)"
    squares = "sum((x_i - mu)^T inv(Sigma) (x_i - mu), i, 1, n)"
    d.step(
        f"{log_likelihood} = -n d/2 log(2 pi) - n/2 log(det(Sigma)) - {squares}/2",
        "The log-likelihood. Only the last term depends on $mu$.",
    )
    d.step(
        f"{squares} = sum((x_i - xbar)^T inv(Sigma) (x_i - xbar), i, 1, n) + n (xbar - mu)^T inv(Sigma) (xbar - mu)",
        "Split each deviation at the sample mean; the cross terms add up to 0.",
    )
    conclude_by_step(
        d,
        "argmax(prod(N(x_i | mu, Sigma), i, 1, n), mu) = xbar",
        "The last quadratic form is positive except at the sample mean, so that is the global maximum.",
        "The maximum likelihood estimate of the mean",
        instance={"n": 3, "d": 2},
    )
    score = "inv(Sigma) (sum((x_i - {0}) (x_i - {0})^T, i, 1, n) - n Sigma) inv(Sigma)/2"
    conclude_by_step(
        d,
        f"grad({log_likelihood}, Sigma) = {score.format('mu')}",
        "Differentiate the log-determinant and the inverse, entry by entry.",
        "The score of the covariance",
        instance={"n": 2, "d": 2, "mu": "[[1], [2]]"},
    )
    conclude_by_step(
        d,
        f"{score.format('xbar')} = 0",
        "At the sample mean, the middle factor vanishes at the sample covariance.",
        "It vanishes at the sample covariance",
        given="Sigma = sum((x_i - xbar) (x_i - xbar)^T, i, 1, n)/n",
        instance={"n": 3, "d": 2},
    )


@derivation("gaussian-conditional", source=SOURCE)
def gaussian_conditional(d: Derivation) -> None:
    """Marginal and conditional distributions of a partitioned Gaussian.

    The vector has the parts $u$ and $v$. The Schur complement $M$ is the covariance of $u$ given $v$.
    """
    covariance = "[[A, B], [B^T, C]]"
    d.assume("u, a vector(p)", "v, b vector(q)", "A matrix(p, p)", "B matrix(p, q)", "C matrix(q, q)")
    d.assume("A, C symmetric", f"{covariance} positive definite", "M = A - B inv(C) B^T")
    joint, instance = f"N([[u], [v]] | [[a], [b]], {covariance})", {"p": 1, "q": 2, "C": "[[2, 1], [1, 3]]"}
    d.label("Sigma", covariance, "The joint covariance")
    d.label("p(u, v)", joint, "The joint density")
    d.label("z", "[[u - a], [v - b]]", "The deviation from the mean")
    d.step(f"det({covariance}) = det(C) det(M)", "Block elimination factors the determinant.")
    d.step(
        f"[[u - a], [v - b]]^T inv({covariance}) [[u - a], [v - b]]"
        " = (u - a - B inv(C) (v - b))^T inv(M) (u - a - B inv(C) (v - b)) + (v - b)^T inv(C) (v - b)",
        "Invert by blocks, and complete the square in $u$.",
    )
    d.step(f"{joint} = N(u | a + B inv(C) (v - b), M) N(v | b, C)", "So the joint density is a product of two.")
    conclude_by_step(
        d,
        f"integral({joint}, u, -inf, inf) = N(v | b, C)",
        "The first factor is a density in $u$, and integrates to 1.",
        "The marginal of $v$",
        instance=instance,
    )
    conclude_by_step(
        d,
        f"{joint}/N(v | b, C) = N(u | a + B inv(C) (v - b), M)",
        "Divide by the marginal.",
        "The conditional of $u$ given $v$",
        instance=instance,
    )


@derivation("woodbury-identity", source=SOURCE)
def woodbury_identity(d: Derivation) -> None:
    """The Woodbury identity and the matrix determinant lemma.

    They trade the inverse or the determinant of a matrix of size $n$ for that of $M$, whose size is $m$.
    """
    d.assume("A matrix(n, n)", "U matrix(n, m)", "V matrix(m, n)", "C matrix(m, m)", "M = inv(C) + V inv(A) U")
    d.assume("A, C, M invertible", "A + U C V invertible")
    instance = {"n": 2, "m": 1}
    d.step("(A + U C V) inv(A) U = U C M", "Multiply out, and take the factor $U C$ to the left.")
    d.step(
        "(A + U C V) (inv(A) - inv(A) U inv(M) V inv(A)) = I",
        "By that equation, the two terms after the identity cancel.",
    )
    conclude_by_step(
        d,
        "inv(A + U C V) = inv(A) - inv(A) U inv(M) V inv(A)",
        "A right inverse of a square matrix is its inverse.",
        "The Woodbury identity",
        instance=instance,
    )
    d.step("det(I + inv(A) U C V) = det(I + C V inv(A) U)", "Sylvester's identity moves a factor to the other end.")
    conclude_by_step(
        d,
        "det(A + U C V) = det(M) det(C) det(A)",
        "Take out $A$ on the left side of that, and $C$ on its right side.",
        "The determinant lemma",
        instance=instance,
    )


@derivation("least-squares-matrix", source=SOURCE)
def least_squares_matrix(d: Derivation) -> None:
    """The least-squares estimate, its unbiasedness and its covariance.

    The outputs are $y$, and the rows of $X$ are the inputs. The moments are those under Gaussian noise around the true
    weights $w$.
    """
    d.assume(*DATA, "X full column rank", "b vector(m)")
    estimate, noise = "inv(X^T X) X^T y", "y ~ Normal(X w, sigma^2 I)"
    instance = {"n": 3, "m": 2, "X": "[[1, 0], [1, 1], [1, t]]"}
    d.label("hat_w", "argmin(norm(y - X b)^2, b)", "The least-squares estimate")
    d.step("grad(norm(y - X b)^2, b) = 2 X^T X b - 2 X^T y", "The gradient vanishes where the normal equations hold.")
    d.step(
        f"norm(y - X b)^2 = norm(y - X {estimate})^2 + norm(X (b - {estimate}))^2",
        "The residual at their solution is orthogonal to the columns of $X$.",
    )
    conclude_by_step(
        d,
        f"argmin(norm(y - X b)^2, b) = {estimate}",
        "The columns are independent, so the last term is positive elsewhere: the minimum is global.",
        "",
        instance=instance,
    )
    conclude_by_step(
        d, f"E[{estimate}] = w", "The estimate is linear in $y$.", "It is unbiased", given=noise, instance=instance
    )
    conclude_by_step(
        d,
        f"Cov({estimate}) = sigma^2 inv(X^T X)",
        "The covariance of $y$ is multiplied by the same linear map on both sides.",
        "Its covariance",
        given=noise,
        instance=instance,
    )


@derivation("ridge-is-map", source=SOURCE)
def ridge_is_map(d: Derivation) -> None:
    """Ridge regression is the MAP estimate under a Gaussian prior.

    The weights are independent a priori, with mean 0 and variance $tau^2$. The penalty is then $sigma^2/tau^2$.
    """
    d.assume(*DATA, "tau > 0")
    joint, penalized = "N(y | X w, sigma^2 I) N(w | 0, tau^2 I)", "norm(y - X w)^2 + sigma^2/tau^2 norm(w)^2"
    d.label("hat_w_MAP", f"argmax({joint}, w)", "The maximizer of likelihood times prior")
    d.step(
        f"log({joint}) = -n/2 log(2 pi sigma^2) - m/2 log(2 pi tau^2) - ({penalized})/(2 sigma^2)",
        "Take the logarithm of likelihood times prior. Only the penalized sum of squares depends on $w$.",
    )
    d.step(f"grad({penalized}, w) = 2 (X^T X + sigma^2/tau^2 I) w - 2 X^T y", "Differentiate it.")
    conclude_by_step(
        d,
        f"argmax({joint}, w) = inv(X^T X + sigma^2/tau^2 I) X^T y",
        "Set the gradient to 0. The Hessian is positive definite, so this optimum is global.",
        "",
        instance={"n": 3, "m": 2, "X": LINE["X"]},
    )


@derivation("regression-posterior", source=SOURCE)
def regression_posterior(d: Derivation) -> None:
    """The posterior of the weights in Bayesian linear regression.

    Under a Gaussian prior and Gaussian noise it is Gaussian, with mean $m_n$ and covariance $S_n$. The precisions of
    the prior and of the data add.
    """
    d.assume(*DATA, *PRIOR, *POSTERIOR)
    d.label("p(w | y)", f"{JOINT}/integral({JOINT}, w, -inf, inf)", "The posterior, by Bayes' rule")
    d.step(
        f"-2 log({JOINT}) = (n + m) log(2 pi) + 2 n log(sigma) + log(det(S_0)) + {SQUARES}",
        "Take the logarithm of likelihood times prior.",
    )
    d.step(
        f"{SQUARES} = (w - m_n)^T inv(S_n) (w - m_n) + y^T y/sigma^2 + m_0^T inv(S_0) m_0 - m_n^T inv(S_n) m_n",
        "Complete the square in $w$. Only the first term depends on it.",
    )
    conclude_by_step(
        d,
        f"{JOINT}/integral({JOINT}, w, -inf, inf) = N(w | m_n, S_n)",
        "That term is the exponent of a Gaussian density. The constants cancel in Bayes' rule.",
        "The posterior density",
        instance=LINE,
    )
    d.check("a line through four points", **EXAMPLE, w="[[1], [2]]")
    density = "N(t | [[0, 1]] {}, [[0, 1]] * {} * [[0], [1]])"
    d.plot(
        "The slope $t$ of a straight line, before and after four observations.",
        {"posterior": density.format("m_n", "S_n"), "prior": density.format("m_0", "S_0")},
        "t",
        (-3, 5),
        at=EXAMPLE,
        y_label="density",
    )


@derivation("regression-predictive", source=SOURCE)
def regression_predictive(d: Derivation) -> None:
    """The posterior predictive distribution in Bayesian linear regression.

    It is that of the output $t$ at a new input $x$. Its variance is the noise plus the uncertainty about the weights.
    """
    d.assume("x, w, m_n vector(m)", "S_n matrix(m, m)", "S_n positive definite", "sigma > 0")
    d.assume("v = sigma^2 + x^T S_n x", "S = inv(inv(S_n) + x x^T/sigma^2)", "c = S (inv(S_n) m_n + x t/sigma^2)")
    d.step(
        "(t - x^T w)^2/sigma^2 + (w - m_n)^T inv(S_n) (w - m_n) = (w - c)^T inv(S) (w - c) + (t - x^T m_n)^2/v",
        "Complete the square in $w$, in the exponent of likelihood times posterior.",
    )
    d.step("det(S) v = sigma^2 det(S_n)", "The determinant lemma relates the normalizing constants.")
    conclude_by_step(
        d,
        "integral(N(t | x^T w, sigma^2) N(w | m_n, S_n), w, -inf, inf) = N(t | x^T m_n, sigma^2 + x^T S_n x)",
        "The Gaussian factor in $w$ integrates to 1.",
        "The predictive density",
        instance={"m": 2, "S_n": LINE["S_0"]},
    )
    precision = "(inv({S_0}) + {X}^T {X})".format(**EXAMPLE)
    posterior = {"S_n": f"inv{precision}", "m_n": f"inv{precision} {EXAMPLE['X']}^T {EXAMPLE['y']}"}
    mean, deviation = "x^T m_n", "sqrt(sigma^2 + x^T S_n x)"
    d.plot(
        "The predictive band of a line fitted at the inputs 0, 1, 2 and 4. It widens away from them.",
        {"mean": mean, "plus 2 standard deviations": f"{mean} + 2 {deviation}", "minus 2": f"{mean} - 2 {deviation}"},
        "s",
        (-6, 10),
        at={**posterior, "x": "[[1], [s]]", "sigma": EXAMPLE["sigma"]},
        y_label="output",
    )


@derivation("regression-evidence", source=SOURCE)
def regression_evidence(d: Derivation) -> None:
    """The marginal likelihood (evidence) of Bayesian linear regression.

    With the weights integrated out, the outputs are Gaussian. Their covariance $C$ adds the noise and the prior's.
    """
    d.assume(*DATA, *PRIOR, *POSTERIOR, "C = sigma^2 I + X S_0 X^T")
    d.label("p(y)", f"integral({JOINT}, w, -inf, inf)", "The evidence")
    d.step(
        f"{SQUARES} = (w - m_n)^T inv(S_n) (w - m_n) + (y - X m_0)^T inv(C) (y - X m_0)",
        "Complete the square in $w$, and simplify the remainder by the Woodbury identity.",
    )
    d.step(f"{JOINT} = N(w | m_n, S_n) N(y | X m_0, C)", "By the determinant lemma the constants agree too.")
    conclude_by_step(
        d,
        f"integral({JOINT}, w, -inf, inf) = N(y | X m_0, sigma^2 I + X S_0 X^T)",
        "The first factor is the posterior density, and integrates to 1.",
        "The evidence",
        instance=LINE,
    )


@derivation("regression-kernel-form", source=SOURCE)
def regression_kernel_form(d: Derivation) -> None:
    """The predictive distribution in kernel (Gaussian process) form.

    The inputs enter only through the prior covariances $K$ of the observed function values, and $k$ between those and
    the value at the new input $x$.
    """
    d.assume("X matrix(n, m)", "y vector(n)", "x vector(m)", "sigma > 0", *PRIOR, *POSTERIOR)
    d.assume("K = X S_0 X^T", "k = X S_0 x")
    d.step("S_n = S_0 - S_0 X^T inv(K + sigma^2 I) X S_0", "Apply the Woodbury identity to the posterior covariance.")
    d.step("S_n X^T/sigma^2 = S_0 X^T inv(K + sigma^2 I)", "The same identity moves the inverse past the inputs.")
    conclude_by_step(
        d,
        "x^T m_n = x^T m_0 + k^T inv(K + sigma^2 I) (y - X m_0)",
        "Substitute both in the predictive mean.",
        "The predictive mean",
        instance=LINE,
    )
    conclude_by_step(
        d,
        "sigma^2 + x^T S_n x = sigma^2 + x^T S_0 x - k^T inv(K + sigma^2 I) k",
        "Substitute the first in the predictive variance.",
        "The predictive variance",
        instance=LINE,
    )
