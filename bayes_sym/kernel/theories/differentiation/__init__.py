"""The theory of derivatives."""

from bayes_sym.core import ops
from bayes_sym.kernel.theories import Theory
from bayes_sym.kernel.theories.differentiation.evaluation import normalize_derivative

THEORY = Theory(operators={ops.DERIVATIVE: normalize_derivative})
