"""The theory of definite integrals."""

from bayes_sym.core import ops
from bayes_sym.kernel.theories import Theory
from bayes_sym.kernel.theories.integration.evaluation import normalize_integral

THEORY = Theory(operators={ops.INTEGRAL: normalize_integral})
