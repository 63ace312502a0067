import pytest

from bayes_sym import numeric, read


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("integral(t^(-0.99)*(1 - t), t, 0, 1)", "B(0.01, 2)"),
        ("integral(t^300*(1 - t)^200, t, 0, 1)", "B(301, 201)"),
        ("integral(exp(-(t - 1000)^2/2), t, -inf, inf)", "sqrt(2*pi)"),
        ("integral(exp(-abs(t - 3)), t, -inf, inf)", "2"),
        ("integral(sin(t)/t, t, 0, inf)", "pi/2"),
        ("integral((sin(t^2) + sin(3*t))/t, t, -inf, 0)", "pi/4"),
        ("integral(t*sin(2*t)/(9 + t^2), t, 0, inf)", "pi*exp(-6)/2"),
        ("integral(exp(t), t, 1, 0)", "1 - e"),
    ],
)
def test_integral_reaches_the_requested_digits(text, expected, assert_digits):
    assert_digits(numeric.approximate(read(text)), expected)


@pytest.mark.parametrize(
    "text",
    [
        "integral(t/(1 + t^2), t, -inf, inf)",
        "integral(1/t, t, -1, 1)",
        "integral(exp(3*t)*exp(-2*t), t, 0, inf)",
        "integral(sin(t), t, 0, inf)",
    ],
)
def test_divergent_integral_has_no_value(text):
    with pytest.raises(numeric.DivergenceError):
        numeric.approximate(read(text))


@pytest.mark.parametrize("body", ["t/(b - a)", "1/(b - a)", "t^2 log(b - a)", "1/((b - a) t)"])
def test_empty_range_is_undefined_if_a_constant_factor_is(body):
    with pytest.raises(numeric.UndefinedError):
        numeric.approximate(read(f"integral({body}, t, a, b)"), {"a": 1, "b": 1})


def test_empty_range_ignores_a_singularity_of_the_integrand():
    assert numeric.approximate(read("integral(log(t)/t, t, 0, b)"), {"b": 0}) == 0
