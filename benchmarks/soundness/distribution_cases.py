"""Generate claims about named distributions.

The oracle simulates each quantity with scipy.stats, and uses nothing of bayes_sym. A claim compares the quantity with
a number that is many standard errors from the estimate, so its truth is known. A moment that does not exist is
compared with a number too, and that claim must never be confirmed.
"""

import re
from fractions import Fraction
from random import Random

import numpy as np
from scipy import special, stats

from benchmarks.soundness.case import Case

DRAW_COUNT = 100_000
STANDARD_ERROR_COUNT = 8

# Each family's text, and its scipy distribution, for a, b > 0, 0 < p < 1 and an integer m.
FAMILIES = {
    "Normal(a, b)": lambda a, b, p, m: stats.norm(a, b**0.5),
    "Gamma(a, b)": lambda a, b, p, m: stats.gamma(a, scale=1 / b),
    "Exponential(b)": lambda a, b, p, m: stats.expon(scale=1 / b),
    "Beta(a, b)": lambda a, b, p, m: stats.beta(a, b),
    "Uniform(-a, b)": lambda a, b, p, m: stats.uniform(-a, a + b),
    "Laplace(a, b)": lambda a, b, p, m: stats.laplace(a, b),
    "ChiSquared(m)": lambda a, b, p, m: stats.chi2(m),
    "Weibull(m, b)": lambda a, b, p, m: stats.weibull_min(m, scale=b),
    "LogNormal(p, p/4)": lambda a, b, p, m: stats.lognorm((p / 4) ** 0.5, scale=np.exp(p)),
    "Poisson(a)": lambda a, b, p, m: stats.poisson(a),
    "Binomial(m, p)": lambda a, b, p, m: stats.binom(m, p),
    "Bernoulli(p)": lambda a, b, p, m: stats.bernoulli(p),
    "Geometric(p)": lambda a, b, p, m: stats.geom(p),
    "NegativeBinomial(a, p)": lambda a, b, p, m: stats.nbinom(a, p),
}
# For each kind of claim, each quantity with its estimate from the draws x, y and s.
QUANTITIES = {
    "moment": {
        "E[X^2 - 3X]": lambda x, y, s: np.mean(x**2 - 3 * x),
        "Var(2X + 1)": lambda x, y, s: np.var(2 * x),
        "E[abs(X - 1)]": lambda x, y, s: np.mean(abs(x - 1)),
        "E[min(X, 2)]": lambda x, y, s: np.mean(np.minimum(x, 2)),
        "E[(X - 1)_+]": lambda x, y, s: np.mean(np.maximum(x - 1, 0)),
        "E[Phi(X)]": lambda x, y, s: np.mean(special.ndtr(x)),
        "Cov(X, X^2)": lambda x, y, s: np.cov(x, x**2)[0, 1],
    },
    "tail": {
        "P(X > 1)": lambda x, y, s: np.mean(x > 1),
        "P(X >= 1)": lambda x, y, s: np.mean(x >= 1),
        "P(1/2 < X <= 2)": lambda x, y, s: np.mean((x > 0.5) & (x <= 2)),
        "P(X^2 < 2)": lambda x, y, s: np.mean(x**2 < 2),
        "E[X | X > 1/2]": lambda x, y, s: np.mean(x[x > 0.5]),
    },
    "pair": {
        "E[(X - Y)^2]": lambda x, y, s: np.mean((x - y) ** 2),
        "Var(X Y)": lambda x, y, s: np.var(x * y),
        "Cov(X + Y, X - 2Y)": lambda x, y, s: np.cov(x + y, x - 2 * y)[0, 1],
    },
    "hierarchy": {
        "Var(Z)": lambda x, y, s: np.var(x + s[:, 0]),
        "Cov(Z, X)": lambda x, y, s: np.cov(x + s[:, 0], x)[0, 1],
    },
    "sample": {
        "Var(xbar)": lambda x, y, s: np.var(s.mean(1)),
        "E[xbar^3]": lambda x, y, s: np.mean(s.mean(1) ** 3),
        "E[sum((x_i - xbar)^2, i, 1, n)]": lambda x, y, s: np.mean(s.var(1)) * s.shape[1],
        "Cov(x_1, xbar^2)": lambda x, y, s: np.cov(s[:, 0], s.mean(1) ** 2)[0, 1],
        "Var(sum(i x_i, i, 1, n))": lambda x, y, s: np.var(s @ np.arange(1, s.shape[1] + 1)),
        "P(xbar > 1)": lambda x, y, s: np.mean(s.mean(1) > 1),
        "E[x_{(1)}]": lambda x, y, s: np.mean(s.min(1)),
        "E[x_{(2)}]": lambda x, y, s: np.mean(np.sort(s)[:, 1]),
        "P(x_{(n)} <= 1)": lambda x, y, s: np.mean(s.max(1) <= 1),
    },
}
ASSUMPTIONS = {
    "pair": ("X, Y iid {}",),
    "hierarchy": ("X ~ {}", "Z | X ~ Normal(X, 1)"),
    "sample": ("x_i iid {}",),
}
# Other spellings of the families and the operators, as replacements of regular expressions.
SPELLINGS = {
    r"\bNormal\(a, b\)": ("N(a, b)", r"\\mathcal{N}(a, b)", "Normal(mean=a, sd=sqrt(b))"),
    r"Gamma\(a, b\)": (r"\\text{Gamma}(a, b)", "Gamma(shape=a, scale=1/b)", "Gamma(rate=b, shape=a)"),
    "Exponential": ("Exp", r"\\mathrm{Exp}"),
    "Uniform": ("U", "Unif"),
    r"ChiSquared\(m\)": (r"\\chi^2(m)",),
    "Poisson": ("Pois", r"\\operatorname{Poisson}"),
    r"\bBinomial": ("Bin",),
    "Bernoulli": ("Bern",),
    "Geometric": ("Geom",),
    " ~ ": (r" \\sim ", " ∼ "),
    r"\bE\[": (r"\\mathbb{E}[",),
    r"\bP\(": (r"\\Pr(", r"\\mathbb{P}("),
    "Var|Cov": (r"\\operatorname{\g<0>}",),
    "xbar": (r"\\bar{x}", "x̄"),
    r"\^2": ("^{2}", "²"),
}
UNDEFINED_MOMENTS = (
    ("E[X]", "X ~ Cauchy(a, b)"),
    ("Var(X)", "X ~ StudentT(2 p)"),
    ("E[X^2]", "X ~ Pareto(a, 2 p)"),
    ("E[1/X]", "X ~ Gamma(p, b)"),
    ("E[exp(2 b X)]", "X ~ Exponential(b)"),
    ("E[xbar]", "x_i iid Cauchy(0, b)"),
    ("E[X Y]", "X ~ Normal(0, a), Y ~ Cauchy(0, b), independent"),
    ("E[X]", "X | Y ~ Normal(0, 1/Y), Y ~ Gamma(p/2, b)"),
)


def _respell_text(random: Random, text: str) -> str:
    """Return `text` with some of `SPELLINGS` applied."""
    for pattern, replacements in SPELLINGS.items():
        text = re.sub(pattern, random.choice((r"\g<0>", *replacements)), text)
    return text


def generate_case(random: Random) -> Case:
    a, b = (Fraction(random.randint(2, 9), random.choice((2, 3))) for _ in range(2))
    p, m, n = Fraction(random.randint(2, 5), 7), random.randint(2, 4), random.randint(2, 4)
    values = (f"a = {a}", f"b = {b}", f"p = {p}", f"m = {m}", f"n = {n}")
    kind = random.choice([*QUANTITIES, "undefined"])
    if kind == "undefined":
        moment, assumption = random.choice(UNDEFINED_MOMENTS)
        return Case(kind, f"{moment} {random.choice(('= 0', '< 100'))}", False, (assumption, *values))
    family, quantity = random.choice(list(FAMILIES)), random.choice(list(QUANTITIES[kind]))
    distribution = FAMILIES[family](float(a), float(b), float(p), m)
    generator = np.random.default_rng(random.getrandbits(64))
    estimates = []
    for _ in range(20):
        x, y = distribution.rvs((2, DRAW_COUNT // 20), random_state=generator)
        sample = (stats.norm if kind == "hierarchy" else distribution).rvs(size=(len(x), n), random_state=generator)
        estimates.append(QUANTITIES[kind][quantity](x, y, sample))
    margin = STANDARD_ERROR_COUNT * stats.sem(estimates) + 1e-3
    is_above, is_upper_bound = random.random() < 0.5, random.random() < 0.5
    bound = np.mean(estimates) + (margin if is_above else -margin)
    assumptions = (_respell_text(random, text.format(family)) for text in ASSUMPTIONS.get(kind, ("X ~ {}",)))
    text = f"{_respell_text(random, quantity)} {'<' if is_upper_bound else '>'} {bound:.5f}"
    return Case(kind, text, is_above == is_upper_bound, (*assumptions, *values))
