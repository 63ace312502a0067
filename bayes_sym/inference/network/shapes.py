"""Decide which names of a model are vectors or matrices, and give each its elements."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from bayes_sym import distributions
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, get_rational_value, node, symbol
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.network.arrays import Array, expand_array
from bayes_sym.inference.network.dataset import Dataset
from bayes_sym.inference.network.definition import MAX_PARAMETER_COUNT, get_member
from bayes_sym.inference.network.indices import Line
from bayes_sym.runtime.errors import InputError


class SymbolicSizeError(InputError):
    """A vector has a size that neither the declarations nor the data determine."""


def find_arrays(
    likelihoods: Sequence[Line], priors: Sequence[Line], assumptions: Sequence[Expr], dataset: Dataset
) -> dict[str, Array]:
    """Return the value of each constant in `dataset`, and the element symbols of each other vector.

    A matrix with a row for each observation becomes one such row, whose elements are new columns of `dataset`.
    """
    parameters = [variable.name for prior in priors for variable in prior.variables]
    observed = [variable.name for line in likelihoods for variable in line.variables]
    names = sorted(get_free_symbols(node(ops.TUPLE, *(line.expr for line in (*likelihoods, *priors)))))
    constants = _find_constants(likelihoods, priors, dataset) - {*parameters, *observed}
    arrays: dict[str, Array] = {name: dataset.get_constant(name) for name in constants}
    declared = {each.args[0].name: each.args[1:] for each in assumptions if each.op is ops.SHAPE}
    if "I" in names and not dataset.has_column("I") and "I" not in parameters:
        arrays["I"] = ONE
    for line in likelihoods:
        if len(dataset.get_shape(name := line.variables[0].name)) == 1 and _is_one_vector(line, arrays):
            dataset.wrap_as_row(name)
            matrices = (each for each in get_free_symbols(line.expr.args[1]) if dataset.get_shape(each))
            arrays |= {each: dataset.get_constant(each) for each in matrices}
    is_grouped = {line.variables[0].name for line in likelihoods if any(len(s) == 2 for s in line.subscripts.values())}
    for name in names:
        if name not in arrays and len(dataset.get_shape(name)) == 2 and not is_grouped:
            arrays[name] = dataset.split_matrix(name)
    widths = {
        len(array[0] if isinstance(array[0], list) else array) for array in arrays.values() if isinstance(array, list)
    }
    for line in (*priors, *likelihoods):
        for name in (variable.name for variable in line.variables if variable.name not in arrays):
            is_vector = name in parameters and (
                name in declared or _is_vector_parameter(line, name, likelihoods, arrays)
            )
            size = _find_literal_size(line, arrays) if len(line.variables) == 1 else None
            if size is None and is_vector:
                size = _find_partner_size(name, likelihoods, arrays) or _find_declared_size(name, declared, dataset)
                size = size or (min(widths) if len(widths) == 1 else None)
                if size is None:
                    raise SymbolicSizeError(f"the size of {name} is not known; give data, or assume '{name} vector(3)'")
            if size is not None and (name in parameters or dataset.is_empty):
                if size > MAX_PARAMETER_COUNT:
                    raise InputError(f"{name} has {size} elements; the limit is {MAX_PARAMETER_COUNT}")
                arrays[name] = [get_member(name, index) for index in range(1, size + 1)]
    for name in (name for name in declared if name in names and name not in arrays and not dataset.has_column(name)):
        raise SymbolicSizeError(f"{name} is a vector or a matrix, but the data do not give its elements")
    return arrays


def _find_constants(likelihoods: Sequence[Line], priors: Sequence[Line], dataset: Dataset) -> set[str]:
    """Return the names whose data do not vary by observation: single numbers, covariances and the priors' arrays."""
    names = {name for line in likelihoods for name in get_free_symbols(line.expr) if dataset.is_scalar(name)}
    for line in likelihoods:
        if (family := _get_family(line)) and family.name == "Normal":
            names |= {name for name in get_free_symbols(family.args[1]) if len(dataset.get_shape(name)) == 2}
    for prior in priors:
        for name in get_free_symbols(prior.expr.args[1]):
            if dataset.is_scalar(name) or dataset.get_shape(name) and not prior.subscripts:
                names.add(name)
    return names


def _get_family(line: Line) -> Expr | None:
    return distributions.resolve_distribution(line.expr.args[1]) if line.expr.op is ops.DISTRIBUTED_AS else None


def _find_literal_size(line: Line, arrays: dict[str, Array]) -> int | None:
    """Return the size of the variable of `line` if a parameter of its family is an array that determines it."""
    family = _get_family(line)
    if family is None or family.name == "Categorical":
        return None
    for argument in family.args:
        with suppress(InputError):
            if isinstance(array := expand_array(argument, arrays), list):
                return len(array)
    return None


def _is_one_vector(line: Line, arrays: dict[str, Array]) -> bool:
    """Return whether a flat list of data for `line` is one vector, because its family is multivariate."""
    family = _get_family(line)
    if family is None or family.name not in ("Normal", "Multinomial") or len(line.variables) > 1:
        return False
    return family.name == "Multinomial" or isinstance(expand_array(family.args[1], arrays), list)


def _is_vector_parameter(prior: Line, name: str, likelihoods: Sequence[Line], arrays: dict[str, Array]) -> bool:
    family = _get_family(prior)
    has_identity = any(part.op is ops.IDENTITY or part == symbol("I") for part in walk(prior.expr))
    if family and (family.name == "Dirichlet" or family.name == "Normal" and has_identity):
        return True
    return _find_partner_size(name, likelihoods, arrays) is not None


def _find_partner_size(name: str, likelihoods: Sequence[Line], arrays: dict[str, Array]) -> int | None:
    """Return the size of the vector that `name` multiplies in a normal mean, or of which it is the mean."""
    for line in likelihoods:
        if not (family := _get_family(line)):
            continue
        observed = arrays.get(line.variables[0].name)
        if family.name == "Normal" and family.args[0] == symbol(name):
            return len(observed) if isinstance(observed, list) else _find_literal_size(line, arrays)
        for part in walk(family.args[0] if family.name == "Normal" else family):
            factors = [each.args[0] if each.op is ops.TRANSPOSE else each for each in part.args]
            if part.op in (ops.MUL, ops.MATMUL) and len(factors) == 2 and symbol(name) in factors:
                partner = arrays.get(factors[factors[0] == symbol(name)].name)
                if isinstance(partner, list):
                    return len(partner[0] if isinstance(partner[0], list) else partner)
    return None


def _find_declared_size(name: str, declared: dict[str, tuple[Expr, ...]], dataset: Dataset) -> int | None:
    if name not in declared:
        return None
    row_count, column_count = declared[name]
    if column_count != ONE:
        raise InputError(f"the parameter {name} is a matrix; only scalar and vector parameters are supported")
    if (value := get_rational_value(row_count)) is not None:
        return int(value)
    sizes = (
        size
        for other, shape in declared.items()
        for each, size in zip(shape, dataset.get_shape(other), strict=False)
        if each == row_count
    )
    return next(sizes, None)
