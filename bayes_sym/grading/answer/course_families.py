"""Families of distributions that a course defines, or that only its key names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.distributions import FAMILIES, Family, find_family, resolve_distribution, split_point
from bayes_sym.grading.answer.notation.brackets import split_top_level
from bayes_sym.parsing import read, read_assumptions
from bayes_sym.runtime.errors import InputError

Definitions = tuple[tuple[str, str], ...]  # as `Key.families`
_TYPO_SIMILARITY = 0.8


@lru_cache(maxsize=256)
def parse_families(definitions: Definitions) -> dict[str, Family]:
    """Return each defined family by its lowercase name. Raise `InputError` for a faulty definition."""
    families = [_parse_family(signature, formula) for signature, formula in definitions]
    return {family.name.lower(): family for family in families}


def _parse_family(signature: str, formula: str) -> Family:
    """Parse "Name(a, b)" and "density, support". The variable is the one symbol that is not a parameter."""
    match = re.fullmatch(r"([A-Za-z]+) ?\((.+)\)", signature)
    if match is None or find_family(match[1]):
        raise InputError(f"the family '{signature}' must have a new name and its parameters, as in Maxwell(a)")
    density_text, *conditions = split_top_level(r"(?<!\\),|\bfor\b", formula)
    try:
        parameters = tuple(read(name).name for name in match[2].split(","))
        density = read(density_text, [f"{name} real" for name in parameters])
        support = read_assumptions([condition for condition in conditions if condition.strip()])
    except InputError as error:
        raise InputError(f"the family {match[1]} cannot be read: {error}") from None
    variables = get_free_symbols(density) - set(parameters)
    if len(variables) != 1:
        raise InputError(f"the density of {match[1]} must have exactly one symbol besides its parameters")
    names = (*variables, *parameters)

    def instantiate(expr: Expr, values: Sequence[Expr]) -> Expr:
        return substitute(expr, dict(zip(names, values, strict=True)))

    return Family(
        match[1],
        parameters,
        lambda *values: instantiate(density, values),
        lambda *values: tuple(instantiate(condition, values) for condition in support),
        lambda *values: (),
    )


def resolve_course_distribution(raw: Expr, definitions: Definitions, key_family: str | None) -> Expr:
    """Return the canonical node for `raw`, whose family is not built in. Raise `InputError` if it is unknown.

    `key_family` is the family of the reference, or `None` if `raw` is the reference.
    """
    arguments = split_point(raw)[1].args
    if family := parse_families(definitions).get(raw.name.lower()):
        named = {argument.args[0].name: argument.args[1] for argument in arguments if argument.op is ops.EQ}
        positional = iter([argument for argument in arguments if argument.op is not ops.EQ])
        if len(arguments) != len(family.parameters) or len(named.keys() & family.parameters) != sum(
            argument.op is ops.EQ for argument in arguments
        ):
            raise InputError(f"expected {family.name}({', '.join(family.parameters)})")
        values = tuple(named.get(name) or next(positional) for name in family.parameters)
        return Expr(ops.DISTRIBUTION, values, family.name)
    if key_family is None and not get_close_matches(raw.name, FAMILIES, cutoff=_TYPO_SIMILARITY):
        key_family = raw.name
    if not key_family or key_family.lower() != raw.name.lower():
        return resolve_distribution(raw)  # raises the error for an unknown family
    if any(argument.op is ops.EQ for argument in arguments):
        raise InputError(f"the names of the parameters of {key_family} are not known; give them in order")
    return Expr(ops.DISTRIBUTION, arguments, key_family)
