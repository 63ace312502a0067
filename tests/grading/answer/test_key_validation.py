"""Validation and description of a key."""

import pytest

from bayes_sym import InputError, check
from bayes_sym.grading.answer import make_key, validate_key


@pytest.mark.parametrize(
    ("reference", "assume", "options", "message"),
    [
        ("x/(n", [], {}, "the reference cannot be read"),
        ("", [], {}, "the reference is empty"),
        ("x", ["x >"], {}, "an assumption cannot be read"),
        ("x", ["x > 1", "x < 0"], {}, "contradict"),
        ("qbx(p, q)", [], {}, "unknown function qbx"),
        ("1/2 or 0.5", [], {}, "joins solutions"),
        ("1/3 = 0.5", [], {}, "contradicts itself"),
        ("x\nx + 1", [], {}, "must be one answer"),
        ("x y", [], {"up_to": "factor"}, "`variable` must name"),
        ("x", [], {"up_to": "sign"}, "factor or constant"),
        ("x", [], {"digits": 0}, "from 1 to 100"),
        ("x", [], {"aliases": {"x": "y"}}, "that the reference does not use"),
        ("t ~ Poison(1)", [], {}, "unknown family"),
    ],
)
def test_invalid_key_raises_input_error(reference, assume, options, message):
    with pytest.raises(InputError, match=message):
        check(reference, "x", assume, **options)


@pytest.mark.parametrize(
    ("reference", "read_as", "kind"),
    [
        (r"\hat\theta = \frac{x}{n}", "x/n", "value"),
        (r"9/22 \approx 0.409", "9/22", "value"),
        ("n/lambda - S = 0", "n/lambda - S = 0", "relation"),
        ("alpha = 31, beta = 21", "(alpha, beta) = (31, 21)", "tuple"),
        ("2/y^3, y > 1", "2/y^3 for y > 1", "value with a support"),
        ("t ~ Gamma(a, b)", "Gamma(shape = a, rate = b)", "distribution"),
    ],
)
def test_description_shows_parse_and_kind(reference, read_as, kind):
    description = validate_key(make_key(reference), timeout=10)
    assert (description.read_as, description.kind) == (read_as, kind)


def test_description_lists_inferred_types():
    assert validate_key(make_key("a^2 Var(X)"), timeout=10).inferred_types == ("X random",)


def test_declared_function_is_accepted():
    with pytest.raises(InputError, match="unknown function qbx"):
        validate_key(make_key("qbx(x, a, b)"), timeout=10)
    assert validate_key(make_key("qbx(x, a, b)", "qbx function"), timeout=10).kind == "value"
