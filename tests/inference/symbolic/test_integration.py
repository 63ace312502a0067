from bayes_sym import to_text
from bayes_sym.inference import derive_posterior, integrate
from bayes_sym.parsing import read_problem


def parse_problem(*texts, assume):
    exprs, assumptions, _ = read_problem(texts, assume).interpretations[0]
    return (*exprs, assumptions)


def test_only_convergent_integral_is_evaluated():
    assert to_text(integrate(*parse_problem("t^(a - 1) exp(-t)", "t", "0", "oo", assume=["a > 0"])).value) == "Gamma(a)"
    assert not integrate(*parse_problem("1/t", "t", "0", "1", assume=[]))


def test_posterior_family_is_recognized():
    posterior = derive_posterior(
        *parse_problem("t^x (1 - t)^(n - x)", "6 t (1 - t)", "t", assume=["0 <= x <= n", "0 < t < 1"])
    )
    assert (to_text(posterior.family), to_text(posterior.evidence.value)) == (
        "Beta(x + 2, n - x + 2)",
        "6*B(x + 2, n - x + 2)",
    )
