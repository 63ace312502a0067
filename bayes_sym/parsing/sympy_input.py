"""Accept SymPy expressions where the public functions take text. SymPy is imported only by the caller."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any

from bayes_sym.runtime.errors import InputError

_BACKEND_MODULE = "bayes_sym.algebra.sympy_backend.importing"  # loaded on first use, like a theory


def convert_sympy_input(formulas: Sequence[Any], assume: Any) -> tuple[Sequence[Any], Any]:
    """Return `formulas` and `assume` with each SymPy expression as text, and the assumptions of its symbols added."""
    if "sympy" not in sys.modules:
        return formulas, assume
    assumptions = _convert_to_list(assume)
    if not any(map(_is_sympy_object, (*formulas, *assumptions))):
        return formulas, assumptions
    importer = import_module(_BACKEND_MODULE).SympyImporter()
    texts = [_format_formula(importer, formula) for formula in formulas]
    return texts, _convert_assumptions(importer, assumptions)


def convert_sympy_model(likelihood: Any, prior: Any, parameter: Any, assume: Any) -> tuple[Any, Any, Any, Any]:
    """Return the arguments of `derive` as text.

    A SymPy likelihood is a random variable of `sympy.stats`, or the density of one observation `x`. A SymPy prior is
    a random variable, or a density up to a constant factor.
    """
    if "sympy" not in sys.modules:
        return likelihood, prior, parameter, assume
    statements = likelihoods, priors, parameters, assumptions = [
        _convert_to_list(each) for each in (likelihood, prior, parameter, assume)
    ]
    if not any(_is_sympy_object(each) for group in statements for each in group):
        return likelihood, prior, parameter, assumptions
    backend = import_module(_BACKEND_MODULE)
    importer = backend.SympyImporter()
    names = ", ".join(_format_formula(importer, each) for each in parameters)

    def format_statement(statement: Any, density_prefix: str) -> Any:
        if not _is_sympy_object(statement):
            return statement
        if backend.is_random_variable(statement):
            return importer.format_random_variable(statement)
        if not names:
            raise InputError(f"the density {statement} needs `parameter`, the symbol to estimate")
        return f"{density_prefix} {importer.format_formula(statement)}"

    likelihood_texts = [format_statement(each, f"p(x | {names}) =") for each in likelihoods]
    prior_texts = [format_statement(each, f"p({names}) ∝") for each in priors]
    return (
        likelihood_texts[0] if len(likelihood_texts) == 1 else likelihood_texts,
        prior_texts or None,
        names or None,
        _convert_assumptions(importer, assumptions),
    )


def _is_sympy_object(value: Any) -> bool:
    sympy = sys.modules["sympy"]
    return isinstance(value, sympy.Basic | sympy.MatrixBase)


def _convert_to_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _format_formula(importer: Any, formula: Any) -> Any:
    return importer.format_formula(formula) if _is_sympy_object(formula) else formula


def _convert_assumptions(importer: Any, assumptions: list[Any]) -> list[Any]:
    """Return `assumptions` as text, without those that SymPy evaluated to true, followed by the symbols' own."""
    texts = [_format_formula(importer, each) for each in assumptions if each is not sys.modules["sympy"].true]
    return [*texts, *importer.assumptions]
