"""The textbook theorems that the scalar rules apply. Text between dollar signs is in the input notation."""

from typing import NamedTuple


class Lemma(NamedTuple):
    title: str
    statement: str
    derived_in: str = ""  # the id of the bundled derivation that proves this lemma from the others


AXIOMS = {
    "exp-and-log": Lemma(
        "Laws of exp and log",
        "$exp(a + b) = exp(a) exp(b)$; the logarithm is the inverse of exp, and both increase; "
        "$b^a = exp(a log(b))$ for $b > 0$.",
    ),
    "trigonometry": Lemma(
        "Values and symmetries of sine and cosine",
        "$sin(x)^2 + cos(x)^2 = 1$, $sin(x + y) = sin(x) cos(y) + cos(x) sin(y)$ and $sin(x + pi/2) = cos(x)$; "
        "sine is odd, and $sin(pi/6) = 1/2$.",
    ),
    "gamma-recurrence": Lemma("Recurrence of the Gamma function", "$Gamma(a + 1) = a Gamma(a)$, and $Gamma(1) = 1$."),
    "duplication": Lemma(
        "Legendre's duplication formula", "$Gamma(2 a) sqrt(pi) = 2^(2 a - 1) Gamma(a) Gamma(a + 1/2)$."
    ),
    "reflection": Lemma("Euler's reflection formula", "$Gamma(a) Gamma(1 - a) = pi/sin(pi a)$ for $0 < a < 1$."),
    "linearity": Lemma(
        "Linearity of sums and integrals",
        "A sum or integral may be split into convergent parts, by terms or by range, and a constant factor taken out. "
        "Finite sums may be taken in either order.",
    ),
    "expectation": Lemma(
        "Linearity of expectation",
        "$E[a X + b Y] = a E[X] + b E[Y]$ where these exist; "
        "$Cov(X, Y) = E[X Y] - E[X] E[Y]$, and $Var(X) = Cov(X, X)$.",
    ),
    "unconscious-statistician": Lemma(
        "Expectation of a function",
        "The expectation of $g(X)$ is the sum or integral of $g(x)$ times the density of $X$, where that converges "
        "absolutely. A probability is the expectation of an indicator.",
    ),
    "independent-sample": Lemma(
        "Moments of independent observations",
        "The expectation of a product of independent factors is the product of their expectations.",
    ),
    "convolution": Lemma(
        "Totals of independent observations",
        "The normal, Cauchy, Gamma, Poisson, binomial and negative binomial families are closed under sums of "
        "independent and identically distributed terms, whose parameters add.",
    ),
    "order-statistic": Lemma(
        "Density of an order statistic",
        "The $j$-th smallest of $n$ independent observations with density $f$ and distribution function $F$ has the "
        r"density $j \binom{n}{j} F^{j-1} (1-F)^{n-j} f$.",
    ),
    "monotonicity": Lemma(
        "Monotonicity of sums, integrals and expectations",
        "An inequality that holds at every point still holds after summing, integrating or averaging.",
    ),
    "induction": Lemma(
        "Induction", "What holds at a first integer, and passes from each integer to the next, holds at all later ones."
    ),
    "telescoping": Lemma("Telescoping", r"$\sum_{k=m}^{n} (g_{k+1} - g_k) = g_{n+1} - g_m$."),
    "exponential-series": Lemma("The exponential series", r"$\sum_{k=0}^{\infty} z^k/k! = e^z$."),
    "binomial-series": Lemma(
        "The binomial series", r"$\sum_{k=0}^{\infty} \binom{a+k-1}{k} z^k = (1-z)^{-a}$ for $|z| < 1$."
    ),
    "binomial-theorem": Lemma(
        "The binomial theorem", r"$\sum_{k=0}^{n} \binom{n}{k} z^k = (1+z)^n$.", "binomial-normalized"
    ),
    "vandermonde": Lemma(
        "Vandermonde's identity",
        r"$\sum_{k=0}^{n} \binom{a}{k} \binom{b}{n-k} = \binom{a+b}{n}$ for all real $a$ and $b$.",
    ),
    "differentiation": Lemma(
        "Rules of differentiation", "The sum, product and chain rules, with the derivatives of the standard functions."
    ),
    "mean-value": Lemma(
        "The mean value theorem",
        "A continuous function increases on an interval where its derivative is positive "
        "at all but finitely many points.",
    ),
    "increasing-transform": Lemma(
        "Increasing functions keep order", "Applying a strictly increasing function to an objective moves no maximum."
    ),
    "tangent-line": Lemma("The logarithm lies below its tangent", "$log(u) <= u - 1$, with equality only at $u = 1$."),
    "cauchy-schwarz": Lemma(
        "The Cauchy–Schwarz inequality",
        r"$(\sum_{i=1}^{n} a_i b_i)^2 \le (\sum_{i=1}^{n} a_i^2)(\sum_{i=1}^{n} b_i^2)$.",
    ),
    "jensen-for-sums": Lemma(
        "Jensen's inequality for sums",
        "A convex function of a weighted mean is at most the weighted mean of its values. With the logarithm this "
        "gives the AM–GM, Gibbs and log-sum inequalities.",
    ),
    "am-gm": Lemma(
        "The AM–GM inequality", "The geometric mean of nonnegative numbers is at most their arithmetic mean."
    ),
    "stirling-bounds": Lemma(
        "Stirling's bounds",
        "For $x > 0$, $log(Gamma(x))$ exceeds $(x - 1/2) log(x) - x + log(2 pi)/2$ by less than $1/(12 x)$; "
        "$log(x) - 1/x < psi(x) < log(x) - 1/(2 x)$; and $1/x + 1/(2 x^2) < trigamma(x) < 1/x + 1/x^2$.",
    ),
    "taylor": Lemma(
        "Taylor's theorem",
        "Near a point, a smooth function differs from its Taylor polynomial by a remainder of higher order.",
    ),
    "growth": Lemma(
        "Limits and rates of growth",
        "Limits respect arithmetic. An exponential outgrows each power, and a power each power of the logarithm.",
    ),
    "stirling": Lemma("Stirling's formula", "$Gamma(x)$ is asymptotic to $sqrt(2 pi) x^(x - 1/2) e^(-x)$."),
    "comparison-test": Lemma(
        "The comparison test", "A sum or integral diverges if its terms keep one sign and are at least $c/x$ in size."
    ),
    "fundamental-theorem": Lemma(
        "The fundamental theorem of calculus",
        "An integral is the difference of an antiderivative between the endpoints.",
    ),
    "change-of-variables": Lemma(
        "Change of variables",
        "An integral keeps its value when the variable is replaced by a smooth monotone function, "
        "times the absolute value of its derivative.",
    ),
    "tonelli": Lemma("Tonelli's theorem", "A function that is never negative may be integrated in either order."),
    "dominated-convergence": Lemma(
        "The dominated convergence theorem",
        "If random variables converge at every outcome, and one integrable variable bounds all their absolute values, "
        "then their expectations converge to that of the limit.",
    ),
    "differentiation-under-integral": Lemma(
        "Differentiation under the integral",
        "Inside its range of convergence, an integral may be differentiated by the exponent of a power.",
    ),
    "gamma-integral": Lemma("Euler's integral", r"$\int_0^{\infty} t^{a-1} e^{-t} dt = \Gamma(a)$ for $a > 0$."),
    "beta-integral": Lemma(
        "The Beta integral",
        r"$\int_0^1 t^{a-1} (1-t)^{b-1} dt = \Gamma(a)\Gamma(b)/\Gamma(a+b)$ for $a > 0$ and $b > 0$.",
        "beta-normalizer",
    ),
    "integral-tables": Lemma(
        "Tabulated integrals",
        r"For a standard normal $Z$, the expectations of $\Phi(a Z + b)$ and $\cos(a Z)$ are $\Phi(b/\sqrt{1 + a^2})$ "
        r"and $e^{-a^2/2}$; $\int_0^{\infty} e^{-a/t - b t}/\sqrt{t} dt = \sqrt{\pi/b} e^{-2 \sqrt{a b}}$; and "
        r"$\int_0^{2\pi} e^{a \cos(t)} dt = 2 \pi besseli(0, a)$.",
    ),
    "tail-sums": Lemma(
        "Binomial and Poisson tails",
        "The probability of at least $j$ is $pbeta(p, j, n - j + 1)$ for a binomial variable, and "
        "$gammainc(j, lambda)$ for a Poisson variable.",
    ),
    "gaussian-integral": Lemma(
        "The Gaussian integral",
        r"$\int_{-\infty}^{\infty} e^{-t^2} dt = \sqrt{\pi}$, which is also $\Gamma(1/2)$.",
        "gaussian-normalized",
    ),
}
