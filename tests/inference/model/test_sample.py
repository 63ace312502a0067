from fractions import Fraction

import numpy as np
import pytest

from bayes_sym import InputError, numeric
from bayes_sym.inference.model.sample import read_sample


def read_values(data, names=("x",), **headings):
    columns = read_sample(data, names, headings).columns
    return [[str(numeric.to_fraction(value)) for value in columns[name]] for name in names]


@pytest.mark.parametrize(
    "data",
    [
        [0.1, -2, Fraction(3, 4)],
        np.array([0.1, -2, 0.75]),
        np.array([0.1, -2, 0.75], dtype="float32"),
        ["1e-1", "−2", "75%"],
        "0.1 -2 3/4",
        "[.1, -2, 0.75]",
        "0.1,-2,0.75",
        {"x": [0.1, -2, 0.75], "other": [1, 2, 3]},
    ],
)
def test_numbers_are_parsed_exactly(data):
    assert read_values(data) == [["1/10", "-2", "3/4"]]


@pytest.mark.parametrize("data", ["x=1,2 y=3,4", {"Y": [3, 4], "X": [1, 2]}, [(3, 1), (4, 2)], "(3, 1), (4, 2)"])
def test_multiple_columns_are_matched_to_names(data):
    assert read_values(data, ("y", "x")) == [["3", "4"], ["1", "2"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("1,5 2,5", "decimals or thousands"),
        ("1,000", "decimals or thousands"),
        ([], "from 1 to"),
        ([1, float("nan")], "observation 2"),
        (["1e999999"], "not a number"),
    ],
)
def test_invalid_inline_data_raises_input_error(data, message):
    with pytest.raises(InputError, match=message):
        read_values(data)
