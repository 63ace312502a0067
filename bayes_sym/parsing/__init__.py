"""One parser for LaTeX, plain text and Unicode."""

from bayes_sym.parsing.chains import Side, split_chain
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.problem import Interpretation, Problem, read, read_assumptions, read_problem

__all__ = [
    "Problem",
    "Interpretation",
    "Side",
    "UnsupportedNotation",
    "read",
    "read_assumptions",
    "read_problem",
    "split_chain",
]
