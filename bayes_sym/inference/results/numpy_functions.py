"""Wrap a formula as a function of numpy arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature
from typing import Any, NamedTuple

import numpy as np

from bayes_sym.core.expr import COMPARISONS, Expr
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.numeric.evaluation.arrays import evaluate_array
from bayes_sym.runtime.errors import InputError


class DataBindings(NamedTuple):
    """The sources of the values that the caller does not pass."""

    statistics: Mapping[str, Expr]  # the definition of each statistic as a sum over the data
    columns: tuple[str, ...]  # the name of the sample size, then the names of the data columns
    defaults: Mapping[str, Any]  # the values at the original data


def build_function(
    formula: Expr, names: Sequence[str], conditions: Assumptions, support: Assumptions, bindings: DataBindings
) -> Callable[..., Any]:
    """Return a function that evaluates `formula`, with positional parameters `names` and any symbol as a keyword.

    It returns NaN where `conditions` fail and 0 outside `support`. A data column passed as a keyword determines the
    statistics and the sample size.
    """
    fill_values = dict.fromkeys(conditions, np.nan) | dict.fromkeys(support, 0.0)

    def evaluate_formula(*args: Any, **keywords: Any) -> Any:
        if len(args) > len(names):
            raise InputError(f"this function takes {len(names)} arguments by position; give the others by name")
        arguments = dict(zip(names, args, strict=False)) | keywords
        arrays = {name.rstrip("_"): np.asarray(value, dtype=float) for name, value in arguments.items()}
        values = _SymbolValues(arrays, bindings)
        result = evaluate_array(formula, values)
        for condition, fill_value in fill_values.items():
            if condition.op in COMPARISONS:
                result = np.where(evaluate_array(condition, values), result, fill_value)
        return np.asarray(result)[()]

    if names and all(name.isidentifier() and name != "lambda" for name in names):
        parameters = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names]
        vars(evaluate_formula)["__signature__"] = Signature(parameters)
    return evaluate_formula


class _SymbolValues(dict[str, Any]):
    """The caller's arguments. A missing name is computed from the passed columns, or else read from the defaults."""

    def __init__(self, arguments: Mapping[str, Any], bindings: DataBindings) -> None:
        super().__init__(arguments)
        self.bindings = bindings

    def __missing__(self, name: str) -> Any:
        statistics, column_names, defaults = self.bindings
        columns = [self[key] for key in column_names if key in self]
        if columns and name in statistics:
            return evaluate_array(statistics[name], self)
        if columns and name == column_names[0]:
            return columns[0].shape[-1]
        if columns and name.endswith(("_max", "_min")):
            return (np.max if name.endswith("_max") else np.min)(columns[0], axis=-1)
        if name in defaults and not columns:
            return defaults[name]
        raise InputError(f"the formula needs a value for {name}")
