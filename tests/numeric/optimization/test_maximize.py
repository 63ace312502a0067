import pytest

from bayes_sym import numeric, read
from bayes_sym.parsing import read_assumptions

HEIGHTS = [161, 165, 158, 163, 160, 181, 184]
NORMAL = "sum(-log(b)/2 - (x_i - a)^2/(2*b), i, 1, n)"
LAPLACE = "sum(-log(b) - abs(x_i - a)/b, i, 1, n)"
BETA_BINOMIAL = "sum(log(B(x_i + a, 10 - x_i + b)/B(a, b)), i, 1, n)"


def find_maximum(body, variable, assumptions=(), data=HEIGHTS) -> numeric.Optimum:
    point = {"x": data, "n": len(data)}
    return numeric.maximize(read(body), read(variable), point, read_assumptions(assumptions))


def build_mixture(weight, variance="25"):
    first = f"{weight}*exp(-(x_i - a)^2/(2*{variance}))/sqrt({variance})"
    return f"sum(log({first} + (1 - {weight})*exp(-(x_i - b)^2/50)/5), i, 1, n)"


@pytest.mark.parametrize(
    ("body", "assumptions", "expected"),
    [
        ("t^3*(1 - t)^7", "0 <= t <= 1", "3/10"),
        ("t^3*(1 - t)^7", "1/2 <= t <= 1", "1/2"),
        ("-(t - 57/8)^2", (), "57/8"),
        ("binomial(10, t)*2^t", ("t integer", "0 <= t <= 10"), "7"),
        ("exp(-t^2) + 2*exp(-10^6*(t - 37)^2)", (), "37"),
    ],
)
def test_unique_maximum_in_one_variable(body, assumptions, expected, assert_digits):
    optimum = find_maximum(body, "t", assumptions)
    assert optimum.status == "unique"
    assert_digits(optimum.location, expected)


@pytest.mark.parametrize(
    ("body", "assumptions", "status", "is_unbounded"),
    [
        ("t", "0 < t < 1", "unattained", False),
        ("-1/t", "t > 0", "unattained", False),
        ("log(t)", "t > 0", "unattained", True),
        ("1/(t - 2)^2", (), "unattained", True),
        ("-(t^2 - 1)^2", (), "tied", False),
        ("-abs(t - 1) - abs(t - 3)", (), "flat", False),
    ],
)
def test_no_unique_maximum_in_one_variable(body, assumptions, status, is_unbounded):
    optimum = find_maximum(body, "t", assumptions)
    assert (optimum.status, optimum.is_unbounded) == (status, is_unbounded)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "assumptions", "data", "expected"),
    [
        (NORMAL, "b > 0", [1, 4], ("5/2", "9/4")),
        (NORMAL, "b > 0", [10**12 + 1, 10**12 + 4], ("10^12 + 5/2", "9/4")),
        (LAPLACE, "b > 0", HEIGHTS, ("163", "51/7")),
        ("-(1 - a)^2 - 100*(b - a^2)^2", (), HEIGHTS, ("1", "1")),
        ("-(a + 1)^2 - (b - a - 2)^2", "a >= 0", HEIGHTS, ("0", "2")),
        ("3*log(a) + 2*log(b) + 5*log(1 - a - b)", ("a, b > 0", "a + b < 1"), HEIGHTS, ("3/10", "1/5")),
    ],
)
def test_unique_maximum_in_two_variables(body, assumptions, data, expected, assert_digits):
    optimum = find_maximum(body, "(a, b)", assumptions, data)
    assert optimum.status == "unique"
    for coordinate, text in zip(optimum.location, expected, strict=True):
        assert_digits(coordinate, text)


@pytest.mark.slow
@pytest.mark.parametrize(
    "body", [build_mixture("0.3"), "prod(0.3*exp(-(x_i - a)^2/50) + 0.7*exp(-(x_i - b)^2/50), i, 1, n)/10^200"]
)
def test_mixture_maximum_is_global(body):
    optimum = find_maximum(body, "(a, b)")
    assert (optimum.status, numeric.format_decimal(optimum.location, 4)) == ("unique", "(182.5, 161.4)")


@pytest.mark.slow
def test_label_switching_is_a_tie():
    optimum = find_maximum(build_mixture("0.5"), "(a, b)")
    assert (optimum.status, numeric.format_decimal(optimum.locations, 4)) == (
        "tied",
        "((161.4, 182.5), (182.5, 161.4))",
    )


@pytest.mark.slow
def test_tie_is_found_for_data_with_a_large_offset():
    assert find_maximum(build_mixture("0.5"), "(a, b)", data=[10**9 + value for value in HEIGHTS]).status == "tied"


def test_all_four_maxima_of_himmelblau_function_are_found():
    assert len(find_maximum("-(a^2 + b - 11)^2 - (a + b^2 - 7)^2", "(a, b)").locations) == 4


@pytest.mark.parametrize(
    ("body", "variables", "assumptions", "data"),
    [
        (build_mixture("0.3", "v"), "(a, b, v)", "v > 0", HEIGHTS),
        (NORMAL, "(a, b)", "b > 0", [3, 3]),
        ("-a^2 - b^2*(1 - a)^3", "(a, b)", (), HEIGHTS),
    ],
)
def test_unbounded_objective_is_reported(body, variables, assumptions, data):
    optimum = find_maximum(body, variables, assumptions, data)
    assert (optimum.status, optimum.is_unbounded) == ("unattained", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "assumptions", "data", "status"),
    [
        ("sum(-(x_i - a - b)^2, i, 1, n)", (), HEIGHTS, "flat"),
        (LAPLACE, "b > 0", HEIGHTS[:6], "flat"),
        ("-(a + 1)^2 - (b - a)^2", "a > 0", HEIGHTS, "unattained"),
        ("-log(1 + exp(a + b)) - log(1 + exp(a + 2*b)) - log(1 + exp(-a - 3*b))", (), HEIGHTS, "unattained"),
        pytest.param(BETA_BINOMIAL, "a, b > 0", [4, 5, 5, 4, 6], "unattained", marks=pytest.mark.slow),
    ],
)
def test_bounded_objective_without_a_unique_maximum(body, assumptions, data, status):
    optimum = find_maximum(body, "(a, b)", assumptions, data)
    assert (optimum.status, optimum.is_unbounded) == (status, False)


def test_quasi_separated_logistic_likelihood_has_no_maximum():
    body = "-log(1 + exp(a + b)) - log(1 + exp(a + 2*b)) - log(1 + exp(-a - 2*b)) - log(1 + exp(-a - 4*b))"
    assert find_maximum(body, "(a, b)").status == "unattained"


def test_argmax_of_an_unbounded_objective_diverges():
    with pytest.raises(numeric.DivergenceError, match="unbounded"):
        numeric.approximate(read("argmax(t^3 - 3*t, t)"))
