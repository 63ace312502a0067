"""Parse a user's tables of numbers, and assign symbols to their keys."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

from bayes_sym import numeric
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.inference.model.literals import parse_number
from bayes_sym.inference.results.calculation import Calculation, escape_dollars
from bayes_sym.runtime.errors import InputError

Table = dict[Hashable, Fraction]
MAX_ENTRY_COUNT = 2000
_RESERVED_RESULT_NAMES = ("evidence", "map", "mle", "decision")


def parse_fraction(
    value: Any, description: str, maximum: Fraction | int | None = None, minimum: int | None = 0
) -> Fraction:
    """Return `value` as a fraction from `minimum` to `maximum`. `description` names it in an `InputError`."""
    parsed = parse_number(value)
    if parsed is None:
        raise InputError(f"{description} must be a number, not '{str(value)[:40]}'")
    fraction = numeric.to_fraction(parsed)
    if minimum is not None and fraction < minimum or maximum is not None and fraction > maximum:
        allowed = f"at least {minimum}" if maximum is None else f"from {minimum} to {maximum}"
        raise InputError(f"{description} must be {allowed}, not {value}")
    return fraction


def parse_table(values: Any, description: str, *, keys: Iterable[Hashable] | None = None, **bounds: Any) -> Table:
    """Parse a mapping, or a list that is in the order of `keys` or else numbered from 1.

    `bounds` are passed to `parse_fraction`.
    """
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{description} must be a dict or a list of numbers")
    keys = None if keys is None else list(keys)
    if not hasattr(values, "items"):
        entries = list(values)
        if keys is not None and len(entries) != len(keys):
            expected = ", ".join(map(str, keys))
            raise InputError(f"{description} has {len(entries)} entries, but needs one for each of: {expected}")
        values = dict(zip(keys or range(1, len(entries) + 1), entries, strict=True))
    table = {key: parse_fraction(value, f"{description} for '{key}'", **bounds) for key, value in values.items()}
    if not 0 < len(table) <= MAX_ENTRY_COUNT:
        raise InputError(f"{description} must have from 1 to {MAX_ENTRY_COUNT:,} entries")
    if keys is not None and (unmatched := [key for key in (*keys, *table) if (key in keys) != (key in table)]):
        raise InputError(
            f"{description} {'lacks' if unmatched[0] in keys else 'has the unknown entry'} '{unmatched[0]}'"
        )
    return {key: table[key] for key in keys or table}


def parse_distribution(values: Any, description: str) -> Table:
    """Parse probabilities, and rescale floats such as 1/3 to total exactly 1. Raises `InputError` otherwise."""
    if isinstance(values, Calculation):
        table = dict(values.probabilities)
    else:
        table = parse_table(values, description, maximum=1)
    total = sum(table.values())
    if abs(total - 1) > 1e-12:
        raise InputError(f"{description} adds up to {float(total):.12g}, not 1")
    if total != 1:
        table = {key: value.limit_denominator(10**6) for key, value in table.items()}
        total = sum(table.values())
    return {key: value / total for key, value in table.items()}


def get_result_name(key: Hashable) -> str:
    """Return the name of the result for `key`, with a prime if it would collide with a reserved name."""
    return f"{key}'" if key in _RESERVED_RESULT_NAMES else str(key)


class SymbolTable(dict[Hashable, Expr]):
    """A symbol for each key. A key that is not a valid name gets `letter` with a subscript, and a `legend` entry."""

    def __init__(self, keys: Iterable[Hashable], letter: str) -> None:
        super().__init__()
        self.legend = ""
        for index, key in enumerate(keys, 1):
            text = str(key)
            if text.isascii() and text.isalpha():
                self[key] = symbol(text)
            elif text.isascii() and text[:1].isalpha() and text[1:].isdecimal():
                self[key] = symbol(f"{text[0]}_{text[1:]}")
            else:
                self[key] = symbol(f"{letter}_{text if text.isascii() and text.isdecimal() else index}")
                self.legend += "" if text.isdecimal() else f" ${self[key].name}$ is “{escape_dollars(text)}”."
        if len(set(self.values())) < len(self):
            self.update({key: symbol(f"{letter}_{index}") for index, key in enumerate(self, 1)})
            self.legend = " The entries are numbered in the order given."
