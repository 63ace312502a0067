"""The data of a network: columns, matrices, constants, and lists of groups."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bayes_sym.core.expr import Expr
from bayes_sym.inference.model.data_files import remove_index
from bayes_sym.inference.model.literals import parse_number
from bayes_sym.inference.model.sample import Sample, find_column_names, get_named_columns, read_sample, split_values
from bayes_sym.inference.network.arrays import Array
from bayes_sym.inference.network.definition import get_member
from bayes_sym.inference.symbolic.sample_context import convert_to_expr
from bayes_sym.runtime.errors import InputError


class Dataset:
    """Reads `data` as `derive` takes them. `default_name` names a bare list of rows."""

    def __init__(self, data: Any, headings: Mapping[str, str], default_name: str) -> None:
        self._data, self._headings = data, headings
        named = get_named_columns(data)
        if named is None and _is_nested(data):
            named = {default_name: data}
        self._values: dict[str, Any] | None = None
        if named is not None:
            self._values = {_remove_subscript(str(name)): _convert_to_lists(value) for name, value in named.items()}

    @property
    def is_empty(self) -> bool:
        return self._data is None

    def has_column(self, name: str) -> bool:
        if self._values is not None:
            return name in self._values or name in self._headings
        return name in self._headings or bool(find_column_names(self._data, [name]))

    def get_shape(self, name: str) -> tuple[int, ...]:
        """Return the length of the inline column `name`, then that of its first row if it has rows."""
        value = (self._values or {}).get(name)
        if not isinstance(value, list):
            return ()
        return (len(value), len(value[0])) if _is_nested(value) else (len(value),)

    def is_scalar(self, name: str) -> bool:
        return self._values is not None and name in self._values and not isinstance(self._values[name], list)

    def get_constant(self, name: str) -> Array:
        """Return the number, vector or matrix `name` as expressions."""

        def convert(value: Any) -> Array | Expr:
            if isinstance(value, list):
                return list(map(convert, value))
            if (rational := parse_number(value)) is None:
                raise InputError(f"the value '{str(value)[:40]}' of {name} is not a number")
            return convert_to_expr(rational)

        return convert((self._values or {})[name])

    def split_matrix(self, name: str) -> list[Expr]:
        """Add a column for each column of the matrix `name`, and return their symbols."""
        values = self._values or {}
        rows = values[name]
        for index, row in enumerate(rows, 1):
            if not isinstance(row, list) or len(row) != len(rows[0]):
                raise InputError(f"row {index} of {name} must have {len(rows[0])} numbers, as the first has")
        members = [get_member(name, index) for index in range(1, len(rows[0]) + 1)]
        values |= {member.name: list(column) for member, column in zip(members, zip(*rows, strict=True), strict=True)}
        return members

    def wrap_as_row(self, name: str) -> None:
        """Treat the list `name` as one observation of a vector."""
        values = self._values or {}
        values[name] = [values[name]]

    def flatten_groups(self, name: str, group_column: str, covariates: Iterable[str]) -> None:
        """Concatenate the lists in `name`, and number them in `group_column`. A covariate may have one value a list."""
        values = self._values or {}
        sizes = [len(group) if isinstance(group, list) else 0 for group in values[name]]
        if not all(sizes):
            raise InputError(f"each group of {name} must be a list of at least one observation")
        values[group_column] = list(range(1, len(sizes) + 1))
        for column in dict.fromkeys((name, group_column, *covariates)):
            if len(values.get(column, ())) == len(sizes):
                groups = zip(values[column], sizes, strict=True)
                values[column] = [cell for group, size in groups for cell in _repeat_scalar(group, size)]

    def read_columns(self, names: Sequence[str], *, is_only_sample: bool) -> Sample:
        """Read the numeric columns `names`. Only a sole sample may take a column whose name differs."""
        if not is_only_sample and (missing := [name for name in names if not self.has_column(name)]):
            raise InputError(f"the data have no column called {missing[0]}; name each sample, as in x=1,2 y=3,4")
        headings = {name: heading for name, heading in self._headings.items() if name in names}
        return read_sample(
            self._data if self._values is None else self._values, names, headings, may_end_early=not is_only_sample
        )

    def read_labels(self, name: str) -> list[str]:
        """Return the group of each row in the column `name`, as the subscript of the group's parameter."""
        if self._values is None:
            cells: Sequence[object] = self.read_columns([name], is_only_sample=False).columns[name]
        else:
            cells = split_values(self._values[self._headings.get(name, name)])
        labels = [str(cell if (value := parse_number(cell)) is None else value).strip() for cell in cells]
        if invalid := [label for label in labels if not (label.isascii() and label.isalnum())]:
            raise InputError(f"the group '{invalid[0][:40]}' in the column {name} must be a whole number or one word")
        return labels


def has_arrays(data: Any, columns: Sequence[str], constants: Iterable[str]) -> bool:
    """Return whether inline `data` give one of `columns` as a matrix, or a covariate or constant as one number."""
    dataset = Dataset(data, {}, columns[0] if len(columns) == 1 else "")
    has_matrix = any(len(dataset.get_shape(name)) == 2 and dataset.get_shape(name)[1] > 1 for name in columns)
    return has_matrix or any(map(dataset.is_scalar, (*columns[1:], *constants))) and bool(dataset.get_shape(columns[0]))


def _remove_subscript(name: str) -> str:
    return remove_index(name.removesuffix("_ij").removesuffix("_{ij}"))


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _is_nested(value: Any) -> bool:
    return _is_sequence(value) and _is_sequence(next(iter(value), None))


def _convert_to_lists(value: Any) -> Any:
    """Return an array, a tuple or inline text as a list, and a list of rows as a list of lists."""
    if isinstance(value, str) and ";" in value.strip(" ;") and "," in value:
        return [split_values(row) for row in value.strip(" ;").split(";")]
    if isinstance(value, str):
        return split_values(value)
    if not _is_sequence(value):
        return value
    return [list(cell) if _is_sequence(cell) else cell for cell in value]


def _repeat_scalar(value: Any, count: int) -> list[Any]:
    return value if isinstance(value, list) else [value] * count
