"""Numeric literals: decimals, percentages, scientific notation and separators."""

import re
from functools import lru_cache
from math import gcd

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value

MAX_DIGITS = 2_000

_LONE_WITH_COMMA = r"[\s$]*[-−+]?[0-9]+(,)[0-9]+(?:[eE][-+]?[0-9]+|\s*(?:[*×·x]|\\times|\\cdot)\s*10\^\S+)?[\s\\%$]*"
_AMBIGUOUS_COMMA = r"[\s$]*[-−+]?[1-9][0-9]{0,2}(?:,|\{,\})[0-9]{3}[\s$]*"
_GROUPED = r"\s*[-−+]?[0-9]{1,3}(?:(?:,[0-9]{3}){2,}|(?:,[0-9]{3})+\.[0-9]+)\s*"


@lru_cache(maxsize=1024)
def parse_literal(source: str) -> Expr | None:
    """Return the exact value of `source`, or None past `MAX_DIGITS`. A non-integer keeps its spelling as its name."""
    source = source.removesuffix(".")
    mantissa, _, exponent = source.rstrip("%").lower().partition("e")
    if len(mantissa) > MAX_DIGITS or len(exponent) > 6 or abs(int(exponent or 0)) > MAX_DIGITS:
        return None
    if source.isdigit():
        return Expr(ops.NUMBER, p=int(source))
    integer_part, _, decimals = mantissa.partition(".")
    shift = int(exponent or 0) - len(decimals) - 2 * source.endswith("%")
    numerator, denominator = int(integer_part + decimals) * 10 ** max(shift, 0), 10 ** max(-shift, 0)
    divisor = gcd(numerator, denominator)
    return Expr(
        ops.NUMBER, (), "0" + source if source[0] == "." else source, numerator // divisor, denominator // divisor
    )


def combine_scientific(mantissa: Expr, power: Expr) -> Expr | None:
    """Return `mantissa` × `power` as one literal if it has the form 2.09 × 10^-1, else None."""
    if mantissa.op is not ops.NUMBER or power.op is not ops.POW or power.args[0] != Expr(ops.NUMBER, p=10):
        return None
    source, exponent = mantissa.name or str(mantissa.p), get_rational_value(power.args[1])
    if exponent is None or exponent.denominator != 1 or not source.replace(".", "").isdigit():
        return None
    return parse_literal(f"{source}e{exponent}")


def is_comma_ambiguous(text: str) -> bool:
    """Return whether `text` is a lone number, such as 22,100, whose comma may mark decimals or thousands."""
    return _may_be_number(text) and re.fullmatch(_AMBIGUOUS_COMMA, text) is not None


def _may_be_number(text: str) -> bool:
    """Return False for the usual text with a comma, which has a space after it or does not start as a number."""
    return ", " not in text and text.replace("$", "").lstrip()[:1] in "-−+0123456789"


def normalize_commas(text: str, use_variant: bool) -> str:
    """Rewrite a lone number that has a decimal comma or thousands separators.

    An ambiguous `,` marks decimals, and an ambiguous `{,}` thousands; `use_variant` swaps the two.
    """
    if not _may_be_number(text):
        return text
    if is_comma_ambiguous(text):
        marks_thousands = ("{,}" in text) != use_variant
        return text.replace("{,}", ",").replace(",", "" if marks_thousands else ".")
    if re.fullmatch(_LONE_WITH_COMMA, text):
        return text.replace(",", ".")
    return text.replace(",", "") if re.fullmatch(_GROUPED, text) else text
