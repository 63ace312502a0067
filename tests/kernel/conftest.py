import pytest

from bayes_sym import tactics
from bayes_sym.parsing import read_problem


@pytest.fixture
def prove_text():
    """Return a function that parses a claim and its assumptions, and passes them to `tactics.prove`."""

    def parse_and_prove(claim, *assumptions, **options):
        reading = read_problem([claim], assumptions).interpretations[0]
        return tactics.prove(reading.exprs[0], reading.assumptions, **options)

    return parse_and_prove
