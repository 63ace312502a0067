"""Decimal literals as rounded or truncated values."""

from fractions import Fraction

import pytest

from bayes_sym.parsing import read
from bayes_sym.verification.rounding import DecimalLiteral, is_rounded_value, parse_decimal_literal


@pytest.mark.parametrize(
    ("text", "value", "unit", "digits"),
    [
        ("0.0210", "21/1000", "1/10000", 3),
        ("20.9%", "209/1000", "1/1000", 3),
        ("-2.5e3", "-2500", "100", 2),
        ("9.31*10^-10", "931/1000000000000", "1/1000000000000", 3),
        ("47100", "47100", "100", 3),
        ("1000", "1000", "1", 4),
    ],
)
def test_literal_has_value_unit_and_significant_digits(text, value, unit, digits):
    assert parse_decimal_literal(read(text), whole=True) == DecimalLiteral(Fraction(value), Fraction(unit), digits)


@pytest.mark.parametrize(
    ("exact", "decimal", "expected"),
    [
        ("2/3", "0.667", True),
        ("2/3", "0.666", True),
        ("2/3", "0.668", False),
        ("-2/3", "-0.666", True),
        ("-2/3", "0.667", False),
        ("1/3", "0.334", False),
        ("log2(8)", "2.99", False),
        ("int_0^1 e^(-t^2) dt", "0.7468", True),
    ],
)
def test_literal_matches_when_rounded_or_truncated(exact, decimal, expected):
    assert is_rounded_value(read(exact), parse_decimal_literal(read(decimal))) is expected
