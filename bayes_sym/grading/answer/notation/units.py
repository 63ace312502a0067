"""Units of measurement: recognize one after a value, and convert between two."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from bayes_sym.core.expr import ONE, Expr, call, number

# For each dimension, the size and the spellings of each unit. A plural is spelled with a final s.
_UNITS = {
    "time": "1/1000 ms millisecond; 1 sec second; 60 min minute; 3600 hr hour; 86400 day; 604800 wk week; "
    "2629800 mo mth month; 31557600 yr year",
    "length": "1/1000 mm millimetre millimeter; 1/100 cm centimetre centimeter; 1 metre meter; "
    "1000 km kilometre kilometer; 0.0254 inch inches; 0.3048 ft foot feet; 1609.344 mile",
    "mass": "1/1000 mg milligram; 1 gram; 1000 kg kilogram; 453.59237 lb pound; 1000000 tonne; 28.349523125 oz ounce",
    "pressure": "1 mmhg",
    "energy": "1 joule; 1000 kj; 4184 kcal; 3600000 kwh",
    "voltage": "1/1000 mv millivolt; 1 volt",
    "concentration": "1/1000 ppb; 1 ppm; 1000000 whole",
    "power": "1 watt; 1000 kw",
    "frequency": "1 hz; 1000 khz",
    "level": "1 db deciban decibel; 10 ban bel",
    "speed": "1 kph kmh; 1.609344 mph",
    "volume": "1/1000 ml millilitre milliliter; 1/10 dl decilitre; 1 litre liter",
    "money": "1 dollar usd euro eur; 1/100 cent",
    "angle or temperature": "1 degree ° °c °f",
    "information": "1 shannon bit; 1 nat",
}
_UNITS_BY_SPELLING = {
    spelling: (dimension, Fraction(row.split()[0]))
    for dimension, rows in _UNITS.items()
    for row in rows.split(";")
    for spelling in row.split()[1:]
}
_UNIT_LETTERS = {"m": "metres", "s": "seconds", "h": "hours", "g": "grams", "L": "litres", "V": "volts"}
_FONT = r"\\(?:text\w*|mathrm|mbox)\s*\{"
_WORD = r"[A-Za-z°]+(?:\^\{?-?[12]\}?|⁻¹|²)?"
_SPACING = r"(?:\s|\\[,;: ])"
_UNIT = rf"(?:(?:[a-z]+ )?per |/ ?|(?:[a-z]+ ?/ ?))?{_WORD}(?: squared| ?(?:/|per ) ?[a-z]+)?"
_MAX_UNIT_LENGTH = 60


class Unit(NamedTuple):
    dimension: str
    exponent: int
    size: Expr  # in the base unit of `dimension`, before `exponent` applies


def split_unit(text: str) -> tuple[str, str]:
    """Return the formula in `text` and the unit after it, which is empty if there is none."""
    start = max(0, len(text) - _MAX_UNIT_LENGTH)
    for boundary in re.finditer(rf"(?<=[\w)\]}}%]){_SPACING}+|(?<=[\d)\]}}])(?=[\\A-Za-z°/])", text[start:]):
        formula, suffix = text[: start + boundary.start()], text[start + boundary.end() :]
        suffix = " ".join(re.sub(rf"{_FONT}([^{{}}]*)\}}|{_SPACING}", r" \1", suffix).split()).replace(" ^", "^")
        if "{" in text[start + boundary.end() :] and not formula[-1].isalpha():  # in \text{}, a letter is a unit
            suffix = spell_out_letters(suffix)
        if re.fullmatch(_UNIT, suffix) and parse_unit(suffix) and (len(suffix) > 2 or not formula[-1].isalpha()):
            return formula, suffix
    return text, ""


def spell_out_letters(unit: str) -> str:
    """Return a unit such as "g" or "km/h" with each unit of one letter as a word."""
    return "/".join(_UNIT_LETTERS.get(part, part) for part in unit.split("/"))


def parse_unit(text: str) -> Unit | None:
    """Parse a unit such as "cm^2" or "calls per minute", in which a word that is no unit is a count."""
    numerator, *denominator = re.split(r"/|\bper ", text.lower(), maxsplit=1)
    units = []
    for part, sign in zip((numerator, *denominator), (1, -1), strict=False):
        word = re.sub(r"[^a-z°].*", "", part.strip())
        entry = _UNITS_BY_SPELLING.get(word) or (_UNITS_BY_SPELLING.get(word.removesuffix("s")))
        if entry:
            exponent = (2 if re.search("2|²|squared", part) else 1) * (-1 if re.search("-|⁻", part) else 1)
            size = 1 / call("log", 2) if word.startswith("nat") else number(entry[1])
            units.append(Unit(entry[0], sign * exponent, size))
        elif len(word) == 1 or word in ("log", "exp", "ln"):
            return None
    if len(units) == 2:
        return Unit(f"{units[0].dimension} per {units[1].dimension}", 1, _get_size(units[0]) * _get_size(units[1]))
    return units[0] if units else None


def get_conversion_factor(source: str, target: str) -> Expr | None:
    """Return the number of `target` units in one `source` unit, or `None` if their dimensions differ."""
    first, second = parse_unit(source), parse_unit(target)
    if not first or not second or first[:2] != second[:2]:
        return None
    return ONE if first == second else _get_size(first) / _get_size(second)


def list_conversions(target: str) -> list[tuple[str, Expr]]:
    """Return each other unit of the dimension of `target`, with its conversion factor to `target`."""
    unit = parse_unit(target)
    if unit is None:
        return []
    names = [row.split()[-1] for row in _UNITS.get(unit.dimension, "").split(";") if row]
    others = [(name, other) for name in names if (other := parse_unit(name)) and other.size != unit.size]
    return [(name, _get_size(other._replace(exponent=unit.exponent)) / _get_size(unit)) for name, other in others]


def _get_size(unit: Unit) -> Expr:
    return unit.size ** number(unit.exponent)
