"""Parse a data value as an exact rational number."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

from flint import fmpq

BOOLEAN_VALUES = {"true": "1", "false": "0"}
MISSING_VALUES = frozenset(("", "na", "n/a", "nan", "null", "none", "-"))
_DECIMAL = re.compile(r"([-+]?)(\d{0,100})(?:\.(\d{0,100}))?(?:[eE]([-+]?\d{1,3}))?")
_FRACTION = re.compile(r"([-+]?\d{1,100})/(0*[1-9]\d{0,100})")


def parse_number(value: Any) -> fmpq | None:
    """Return `value` as a rational, or `None` if it is not a number. A float is parsed from its decimal form."""
    if isinstance(value, int | Fraction):
        return fmpq(value.numerator, value.denominator)
    text = str(value).strip().replace("\N{MINUS SIGN}", "-")
    match = _DECIMAL.fullmatch(text) or _DECIMAL.fullmatch(BOOLEAN_VALUES.get(text.lower(), text))
    sign, integer_part, fractional_part, exponent = match.groups("") if match else ("",) * 4
    if integer_part or fractional_part:
        digits, shift = int(sign + integer_part + fractional_part), int(exponent or 0) - len(fractional_part)
        return fmpq(digits * 10**shift) if shift >= 0 else fmpq(digits, 10**-shift)
    if text.endswith("%") and text.count("%") == 1 and (percentage := parse_number(text[:-1])) is not None:
        return percentage / 100
    match = _FRACTION.fullmatch(text)
    return fmpq(int(match[1]), int(match[2])) if match else None
