"""The key of one problem: the reference answer, its assumptions and the marking options."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from bayes_sym.core import ops
from bayes_sym.runtime.errors import InputError

MIN_DIGITS, MAX_DIGITS = 3, 100
UP_TO_RELATIONS = {"factor": ops.PROPTO, "constant": ops.PLUS_CONST, "one-to-one": ops.EQ}
TRUTH_VALUES = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_TOLERANCE = r"(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,3})?"


class Key(NamedTuple):
    reference: str
    assume: tuple[str, ...] = ()
    up_to: str = ""  # a key of `UP_TO_RELATIONS`
    variable: str = ""  # the symbol that the factor or constant must not depend on
    digits: int = MIN_DIGITS
    aliases: tuple[tuple[str, str], ...] = ()  # each name that an answer may use, with its definition
    closed_form: bool | None = None  # None sends an unevaluated integral, limit or series to manual review
    hints_only: bool = False
    tolerance: str = ""  # the absolute error that a number may have, as a decimal
    relative_tolerance: str = ""  # the same, as a fraction of the reference
    choices: tuple[str, ...] = ()  # the options of a multiple-choice problem
    families: tuple[tuple[str, str], ...] = ()  # each signature that the course defines, with its density

    @property
    def is_choice(self) -> bool:
        """Whether the problem is a multiple-choice or a yes/no one."""
        return bool(self.choices) or self.reference.lower().strip(" .") in TRUTH_VALUES


def make_key(
    reference: object,
    assume: Iterable[str] | str = (),
    *,
    up_to: str | None = None,
    variable: str | None = None,
    digits: int | str = MIN_DIGITS,
    aliases: Mapping[str, str] | None = None,
    closed_form: bool | None = None,
    hints_only: bool = False,
    tolerance: float | str | None = None,
    relative_tolerance: float | str | None = None,
    choices: Iterable[str] | None = None,
    families: Mapping[str, str] | None = None,
) -> Key:
    """Return a `Key`. The arguments may come from JSON or TOML, so a wrong type raises `InputError`."""
    assumptions = (assume,) if isinstance(assume, str) else tuple(assume)
    if not all(isinstance(assumption, str) for assumption in assumptions):
        raise InputError("each assumption must be text, such as '0 < theta < 1'")
    if up_to and not (isinstance(up_to, str) and up_to in UP_TO_RELATIONS):
        raise InputError(f"`up_to` must be {' or '.join(UP_TO_RELATIONS)}")
    if not isinstance(variable, str | None):
        raise InputError("`variable` must be the name of a symbol")
    if digits != MIN_DIGITS and str(digits) not in map(str, range(1, MAX_DIGITS + 1)):
        raise InputError(f"`digits` must be an integer from 1 to {MAX_DIGITS}")
    if not (isinstance(closed_form, bool | None) and isinstance(hints_only, bool)):
        raise InputError("`closed_form` and `hints_only` must be true or false")
    if choices and not isinstance(choices, list | tuple):
        raise InputError('`choices` must be a list, such as ["A", "B", "C"]')
    return Key(
        str(reference).lower() if isinstance(reference, bool) else convert_to_text(reference),
        assumptions,
        up_to or "",
        variable or "",
        int(digits),
        _convert_definitions("aliases", aliases) if aliases else (),
        closed_form,
        hints_only,
        "" if tolerance is None else _convert_tolerance("tolerance", tolerance),
        "" if relative_tolerance is None else _convert_tolerance("relative_tolerance", relative_tolerance),
        tuple(map(convert_to_text, choices)) if choices else (),
        _convert_definitions("families", families) if families else (),
    )


def get_key_options(key: Key) -> dict[str, Any]:
    """Return the keyword arguments of `make_key`, other than `hints_only`, that are not defaults, in JSON types."""
    options = {
        name: getattr(key, name)
        for name, default in Key._field_defaults.items()
        if name not in ("assume", "hints_only") and getattr(key, name) != default
    }
    containers = {"aliases": dict, "families": dict, "choices": list}
    return {name: containers[name](value) if name in containers else value for name, value in options.items()}


def _convert_definitions(option: str, definitions: object) -> tuple[tuple[str, str], ...]:
    if not (isinstance(definitions, Mapping) and all(isinstance(value, str) for value in definitions.values())):
        raise InputError(f"`{option}` must map each name to a formula in quotes")
    return tuple((name.strip(), definition) for name, definition in definitions.items())


def _convert_tolerance(option: str, value: object) -> str:
    if not re.fullmatch(_TOLERANCE, str(value)):
        raise InputError(f"`{option}` must be a number that is not negative, such as 0.01")
    return str(value)


def convert_to_text(formula: object) -> str:
    """Return `formula`, a string or a number, as text. Raise `InputError` for any other type."""
    if isinstance(formula, bool) or not isinstance(formula, str | int | float):
        raise InputError(f"expected a formula as text, not {type(formula).__name__}")
    return str(formula)
