import math
import pickle

import numpy as np
import pytest

from bayes_sym import InputError, derive, write_report

TWO_RATES = ["x ~ Poisson(a)", "y ~ Poisson(b)"], ["a ~ Gamma(2, 1)", "b ~ Gamma(2, 1)"]
SCHOOLS = "y_i ~ Normal(theta_i, s_i^2)", ["theta_i ~ Normal(mu, tau^2)", r"p(mu, tau) \propto 1"]
REGRESSION = ["X matrix(n, m)", "w vector(m)"]


def answer_query(likelihood, prior, query, **options):
    return derive(likelihood, prior, query=query, results="score", plots=False, timeout=120, **options).queries[0]


def test_conjugate_query_is_exact_and_proved():
    answer = answer_query("x ~ Bernoulli(p)", "p ~ Beta(2, 2)", "E[p/(1 - p) | D]", data=[1, 1, 0])
    assert (answer.text, answer.verdict) == ("2", "proved")


def test_query_without_data_lists_its_condition():
    answer = answer_query("x ~ Poisson(t)", "t ~ Gamma(a, b)", "E[1/t | D]")
    assert answer.verdict == "proved" and answer.text == "(b + n)/(a + sum(x_i, i, 1, n) - 1)"
    assert str(answer).endswith("a + sum(x_i, i, 1, n) > 1")


def test_comparison_of_two_rates_has_a_formula_without_data():
    assert "pbeta" in answer_query(*TWO_RATES, "P(a > b | D)").text


@pytest.mark.parametrize(
    ("likelihood", "prior", "data", "query"),
    [
        ("x ~ Normal(mu, v)", r"p(mu, v) \propto 1/v", [1, 3], "E[mu | D]"),
        ("x ~ Normal(mu, 1)", "mu ~ Normal(0, 100)", [50, 51], "E[1/mu | D]"),
        ("x ~ Normal(mu, 1)", "mu ~ Normal(0, 100)", [50, 51], "E[log(mu) | D]"),
        ("x ~ Poisson(t)", "t ~ Gamma(0.5, 1)", [0, 0], "E[1/t | D]"),
        ("x ~ Cauchy(m, 1)", "m ~ Cauchy(0, 1)", [1, 2], "E[exp(m) | D]"),
    ],
)
def test_expectation_that_does_not_exist_has_no_value(likelihood, prior, data, query):
    assert answer_query(likelihood, prior, query, data=data).value is None


def test_tiny_probability_is_not_rounded_to_zero():
    answer = answer_query("x ~ Normal(mu, 1)", r"p(mu) \propto 1", "P(mu < 0 | D)", data=[75])
    assert answer.value.endswith("e-1224")


def test_narrow_event_of_a_normal_posterior():
    answer = answer_query("x ~ Normal(mu, 1)", r"p(mu) \propto 1", "P(abs(mu - 50) < 0.001 | D)", data=[50])
    assert float(answer) == pytest.approx(math.erf(0.001 / math.sqrt(2)), rel=1e-12)


def test_groups_are_named_by_their_labels():
    data = {"y": [1, 2, 3, 5], "g": ["a", "a", "b", "b"]}
    assert answer_query("y ~ Normal(t[g], 1)", "t_j ~ Normal(0, 4)", "E[t_b - t_a | D]", data=data).text == "20/9"


def test_samples_in_one_file_may_differ_in_length(tmp_path):
    (path := tmp_path / "counts.csv").write_text("x,y\n3,2\n1,\n", "utf-8")
    assert answer_query(*TWO_RATES, "E[a + b | D]", data=path).text == "4"


def test_conditionals_of_a_hierarchical_model():
    calculation = derive(*SCHOOLS, assume="tau > 0", results="conditionals", timeout=120)
    assert calculation.conditional_mu.text == "Normal(mean = sum(theta_i, i, 1, n)/n, variance = tau^2/n)"
    assert calculation.conditional_mu.verdict == "proved"
    assert calculation.conditional_theta.text.startswith("Normal(") and "∝" in str(calculation.conditional_tau)


def test_four_remaining_parameters_give_conditionals_and_a_reason():
    data = {"y": [1, 0, 1], "X": [[1, 2, 0, 1], [1, 1, 1, 0], [0, 2, 1, 1]]}
    calculation = derive("y ~ Bernoulli(sigmoid(X w))", "w ~ Normal(0, I)", data=data, results="conditionals,mean")
    assert "conditional_w_4" in calculation.results
    assert calculation.mean_w_1.value is None and "at most 3" in calculation.mean_w_1.reason


def test_point_null_against_a_uniform_prior():
    hypotheses = {"fair": "theta = 1/2", "any": "theta ~ Beta(1, 1)"}
    data = [1] * 8 + [0] * 2
    calculation = derive(
        "x ~ Bernoulli(theta)", data=data, hypotheses=hypotheses, hypothesis_probabilities=[0.75, 0.25]
    )
    assert calculation.bayes_factor_any_fair.text == "1024/495" and calculation.probability_fair.text == "1485/2509"


def test_inequality_hypothesis_renormalizes_the_prior():
    calculation = derive("x ~ Bernoulli(p)", "p ~ Beta(1, 1)", data=[1], hypotheses=["p > 3/4", "p = 1/2"])
    assert float(calculation.bayes_factor_H0_H1) == pytest.approx(7 / 4)


def test_improper_prior_gives_no_bayes_factor():
    calculation = derive("x ~ Normal(m, 1)", data=[1], hypotheses=["m = 0", r"p(m) \propto 1"])
    assert calculation.bayes_factor_H0_H1.value is None and calculation.probability_H0.value is None


def test_laplace_approximation_of_a_gamma_posterior():
    calculation = derive("x ~ Poisson(t)", "t ~ Gamma(2, 1)", data=[3, 5], results="laplace_approximation")
    assert calculation.laplace_approximation.text == "Normal(mean = 3, variance = 1)"
    expected = 9 * math.log(3) - 9 - math.log(720) + math.log(2 * math.pi) / 2
    assert float(calculation.laplace_log_evidence) == pytest.approx(expected)


def test_laplace_approximation_is_exact_for_a_normal_posterior():
    priors, data = ["a ~ Normal(0, 4)", "b ~ Normal(1, 4)"], {"x": [1, 2, 4], "y": [2, 3, 7]}
    calculation = derive("y ~ Normal(a + b x, 1)", priors, data=data, results="laplace_approximation,log_evidence")
    assert float(calculation.laplace_log_evidence) == pytest.approx(float(calculation.log_evidence), rel=1e-10)


def test_posteriors_convert_to_scipy():
    pytest.importorskip("scipy")
    rate = derive("x ~ Exponential(t)", "t ~ Gamma(2, 4)", data=[1, "5+"], results="posterior").posterior.to_scipy()
    assert (rate.mean(), rate.var()) == pytest.approx((0.3, 0.03))
    data = {"X": [[1, 0], [1, 1], [1, 2]], "y": [1, 2, 4]}
    line = derive("y ~ Normal(X w, 2 I)", "w ~ Normal(0, 4 I)", assume=REGRESSION, data=data, results="posterior")
    assert line.posterior.to_scipy().cov == pytest.approx(np.array([[44, -24], [-24, 28]]) / 41)
    with pytest.raises(InputError, match="numeric parameters"):
        derive("x ~ Poisson(t)", "t ~ Gamma(a, b)", results="posterior").posterior.to_scipy()


def test_regression_in_matrix_form():
    calculation = derive("y ~ Normal(X w, v I)", ["w ~ Normal(0, I)", "v ~ IG(a, b)"], assume=REGRESSION, timeout=120)
    assert calculation.verdict == "proved" and "variance = (X^T*X/v + I)^(-1)" in calculation.conditional_w.text
    assert calculation.conditional_v.text == "InverseGamma(shape = a + n/2, scale = b + (y - X*w)^T*(y - X*w)/2)"


def test_dirichlet_with_symbolic_category_count():
    calculation = derive("x ~ Multinomial(m, p)", "p ~ Dirichlet(alpha)", timeout=120)
    assert calculation.posterior.verdict == "proved" and calculation.verdict == "checked"
    assert calculation.mean.text == "(alpha_k + n_k)/sum(alpha_j + n_j, j, 1, K)"


@pytest.mark.slow
def test_report_plots_the_marginals(tmp_path):
    priors = ["theta ~ Gamma(2, b)", "b ~ Exponential(1)"]
    calculation = derive("x ~ Poisson(theta)", priors, data=[3, 1, 4], query="E[b | D]", timeout=120)
    assert pickle.loads(pickle.dumps(calculation)).queries == calculation.queries
    assert [plot.variable.name for plot in calculation.plots] == ["theta", "b"]
    for plot in calculation.plots:
        xs, ys = np.array(plot.curves[0].points).T
        assert np.sum(np.diff(xs) * (ys[1:] + ys[:-1]) / 2) == pytest.approx(0.996, abs=0.003)
    write_report(calculation, tmp_path / "model.md")
    assert "Query 1" in (tmp_path / "model.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("priors", "options", "message"),
    [
        (["a ~ Gamma(b, 1)", "b ~ Gamma(a, 1)"], {}, "in a cycle"),
        ("a ~ Gamma(2, 1)", {"query": "E[z | D]"}, "z, which is not a parameter"),
        ("a ~ Gamma(2, 1)", {"query": "E[a]"}, "is not supported"),
        ("a ~ Gamma(2, 1)", {"query": "E[a | b]"}, "conditional on all the data"),
        ("a ~ Gamma(2, 1)", {"query": "P(a = 1 | D)"}, "give it as a hypothesis"),
        ("a ~ Gamma(2, 1)", {"hypotheses": ["a = 1", "z = 2"]}, "no parameter called z"),
        ("a_i ~ Gamma(2, 1)", {}, "needs its index"),
    ],
)
def test_unsupported_part_is_named(priors, options, message):
    with pytest.raises(InputError, match=message):
        derive("x ~ Poisson(a)", priors, data=[1, 2], **options)
