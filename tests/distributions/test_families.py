"""Each density integrates to 1 and has the textbook mean, and each alias resolves to its family."""

import pytest

from bayes_sym import InputError, distributions, numeric, read, to_text
from bayes_sym.core.expr import symbol
from bayes_sym.inference import integrate_over_support

X = symbol("x")
MEANS = {
    "Bernoulli(0.3)": "0.3",
    "Binomial(7, 0.3)": "2.1",
    "Geometric(0.4)": "2.5",
    "NegativeBinomial(2.5, 0.6)": "5/3",
    "Poisson(3)": "3",
    "BetaBinomial(5, 2, 3)": "2",
    "Hypergeometric(12, 7, 8)": "14/3",
    "InverseChiSquared(6)": "1/4",
    "Inv-chi2(6, 3)": "9/2",
    "FisherF(4, 6)": "3/2",
    "DiscreteUniform(2, 7)": "4.5",
    "Categorical(0.2, 0.3, 0.5)": "2.3",
    "Normal(1, 4)": "1",
    "LogNormal(1, 4)": "exp(3)",
    "HalfNormal(4)": "sqrt(8/pi)",
    "Exponential(4)": "1/4",
    "Gamma(3, 2)": "3/2",
    "InverseGamma(3, 5)": "5/2",
    "ChiSquared(5)": "5",
    "Beta(2, 3)": "2/5",
    "BetaPrime(2, 5)": "1/2",
    "Uniform(1, 4)": "5/2",
    "Pareto(2, 3)": "3",
    "Lomax(3, 5)": "5/2",
    "Laplace(1, 2)": "1",
    "Cauchy(1, 2)": None,
    "HalfCauchy(2)": None,
    "StudentT(5, 1, 2)": "1",
    "Weibull(2, 3)": "3 sqrt(pi)/2",
    "Rayleigh(2)": "sqrt(2 pi)",
    "Logistic(1, 2)": "1",
    "Gumbel(1, 2)": "1 - 2 digamma(1)",
    "InverseGaussian(2, 3)": "2",
}


def resolve_text(text):
    return distributions.resolve_distribution(read(f"x ~ {text}").args[1])


@pytest.mark.slow
@pytest.mark.parametrize(("text", "mean"), MEANS.items())
def test_density_is_normalized_and_has_the_textbook_mean(text, mean):
    family = resolve_text(text)
    density, support = distributions.build_density(family, X), distributions.build_support(family, X)

    def compute_integral(body):
        return float(numeric.approximate(integrate_over_support(body, X, support), digits=10))

    assert compute_integral(density) == pytest.approx(1)
    if mean:
        assert compute_integral(X * density) == pytest.approx(float(numeric.evaluate(read(mean))))


def test_every_univariate_family_is_covered():
    untested = set(distributions.FAMILIES) - {resolve_text(text).name for text in MEANS}
    assert untested == {"Multinomial", "Dirichlet", "NormalInverseGamma", "NormalGamma"}


@pytest.mark.parametrize(
    ("text", "point", "value"),
    [
        ("Multinomial(4, 0.5, 0.25, 0.25)", "(2, 1, 1)", 0.1875),
        ("Dirichlet(2, 1, 3)", "(0.5, 0.25, 0.25)", 1.875),
        ("NormalGamma(0, 2, 1, 1)", "(0, 2)", 0.1079819330),
        ("NIG(0, 2, 1, 1)", "(0, 1)", 0.2075537487),
    ],
)
def test_multivariate_densities(text, point, value):
    assert float(numeric.evaluate(distributions.build_density(resolve_text(text), read(point)))) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\mathcal{N}(m, v)", "Normal(m, v)"),
        ("N(mean=m, sd=s)", "Normal(m, s^2)"),
        ("Normal(m, precision=t)", "Normal(m, 1/t)"),
        ("Gamma(scale=s, shape=a)", "Gamma(a, 1/s)"),
        ("Inv-Gamma(a, b)", "InverseGamma(a, b)"),
        (r"Beta(\beta=2, \alpha=3)", "Beta(3, 2)"),
        ("t(4)", "StudentT(4, 0, 1)"),
    ],
)
def test_aliases_and_parameterizations_resolve(text, expected):
    assert to_text(resolve_text(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Binomal(3, p)", "did you mean Binomial"),
        ("Gamma(1)", r"Gamma\(shape, rate\)"),
        ("Exponential(beta=2)", "no parameter called 'beta'"),
        ("Beta(1, a=2)", "twice"),
    ],
)
def test_invalid_distribution_reports_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        resolve_text(text)


def test_special_case_generalizes_to_its_family():
    assert distributions.generalize_family(resolve_text("Exponential(b)")) == resolve_text("Gamma(1, b)")


def test_density_inside_an_expression_is_expanded():
    expr, conditions = distributions.expand_densities(2 * read("f(x; a, 1)")._replace(name="Gamma"))
    assert float(numeric.evaluate(expr, {"x": 1, "a": 3})) == pytest.approx(0.3678794412)
    assert read("a > 0") in conditions


@pytest.mark.parametrize("text", [text for text in MEANS if distributions.build_survival(resolve_text(text), X)])
@pytest.mark.parametrize("point", ["0.5", "3"])
def test_survival_function_is_the_integral_of_the_density(text, point):
    family = resolve_text(text)
    tail = integrate_over_support(distributions.build_density(family, X), X, (read(f"x > {point}"),))
    survival = numeric.evaluate(distributions.build_survival(family, read(point)))
    assert float(survival) == pytest.approx(float(numeric.approximate(tail, digits=10)))
