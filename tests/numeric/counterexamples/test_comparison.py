import pytest

from bayes_sym import numeric, read
from bayes_sym.parsing import read_assumptions


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/3 + 1/6 = 1/2", True),
        ("sin(1)^2 + cos(1)^2 = 1", True),
        ("exp(pi sqrt(163)) = 262537412640768744", False),
        ("e^pi > pi^e", True),
        ("sin(1)^2 + cos(1)^2 < 1", None),
    ],
)
def test_comparison_of_constants(text, expected):
    assert numeric.compare(read(text), digits=40).holds is expected


def test_error_names_the_undefined_side():
    with pytest.raises(numeric.UndefinedError) as error:
        numeric.compare(read("1 = x/x"), {"x": 0})
    assert error.value.side == 1


@pytest.mark.parametrize(("text", "expected"), [(r"a t^2 \propto t^2", True), (r"a t^2 \propto t", False)])
def test_proportionality_varies_only_the_declared_variable(text, expected):
    assumptions = read_assumptions("as a function of t")
    assert numeric.compare(read(text), {"a": 5, "t": 7}, assumptions).holds is expected
