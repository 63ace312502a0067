"""Complete a point with values for the symbols, sequence elements and functions that it lacks."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from bayes_sym.algebra.rederivation.model import Model
from bayes_sym.algebra.rederivation.mpmath_helpers import evaluate
from bayes_sym.algebra.rederivation.records import Values

_SEED = 1763
_MAX_ATTEMPTS = 40
_SEQUENCE_LENGTH = 4


def build_point(model: Model, values: Values, exprs: Sequence[Any]) -> tuple[dict[Any, Any], bool]:
    """Return a point for `exprs` that extends `values`, and whether it is known to satisfy all the assumptions."""
    given = model.translator.convert_values(values)
    whole = sympy.Tuple(*exprs, *model.relations)
    names = {*whole.atoms(sympy.Symbol), *whole.atoms(sympy.IndexedBase), *(f.func for f in whole.atoms(AppliedUndef))}
    given = {key: value for key, value in given.items() if getattr(key, "base", key) in names}
    relations = [each for each in model.relations if not each.has(sympy.Integral, sympy.Limit)]  # these are slow
    generator = random.Random(_SEED)
    for _ in range(_MAX_ATTEMPTS):
        drawn = _draw_missing_values(whole, given, generator)
        point = given | drawn
        if not drawn:
            return point, True
        for substitution in reversed(model.substitutions):
            point |= {key: value for key, value in substitution.items() if key in drawn}
            point |= {
                key.func: sympy.Lambda(key.args, value)
                for key, value in substitution.items()
                if _is_pattern(key, drawn)
            }
        if _satisfies_relations(relations, point):
            return point, model.is_complete and len(relations) == len(model.relations)
    return point, False


def _is_pattern(key: Any, drawn: dict[Any, Any]) -> bool:
    """Return whether `key` applies a drawn function to symbols."""
    return isinstance(key, AppliedUndef) and key.func in drawn and all(each.is_Symbol for each in key.args)


def _draw_missing_values(expr: Any, given: dict[Any, Any], generator: random.Random) -> dict[Any, Any]:
    def draw_number(unknown: Any) -> Any:
        magnitude = generator.randint(1, _SEQUENCE_LENGTH) if unknown.is_integer else generator.randint(1, 19)
        return sympy.Rational(-magnitude if unknown.is_nonpositive else magnitude, 1 if unknown.is_integer else 13)

    bases = expr.atoms(sympy.IndexedBase)
    labels, given_bases = {base.label for base in bases}, {getattr(key, "base", None) for key in given}
    symbols = sorted((each for each in expr.free_symbols - labels if isinstance(each, sympy.Symbol)), key=str)
    drawn = {each: draw_number(each) for each in symbols if each not in given}
    for base in sorted(bases - given_bases, key=str):
        drawn |= {base[index]: draw_number(base[index]) for index in range(_SEQUENCE_LENGTH + 2)}
    for application in sorted(expr.atoms(AppliedUndef), key=sympy.default_sort_key):
        if application.func not in given and application.func not in drawn:
            parameters = sympy.symbols(f"t_:{len(application.args)}", real=True)
            # Positive and integrable, and not a product of functions of one argument.
            terms = [draw_number(each) * each**2 for each in (*parameters, sympy.Add(*parameters, 1))]
            drawn[application.func] = sympy.Lambda(parameters, sympy.exp(-sympy.Add(*terms) / 4))
    return drawn


def _satisfies_relations(relations: Sequence[Any], point: dict[Any, Any]) -> bool:
    try:
        return all(evaluate(relation, point) for relation in relations)
    except (ArithmeticError, KeyError, TypeError, ValueError):
        return False
