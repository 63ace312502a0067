"""The theory of limits."""

from bayes_sym.core import ops
from bayes_sym.kernel.theories import Theory
from bayes_sym.kernel.theories.limits.evaluation import normalize_limit

THEORY = Theory(operators={ops.LIMIT: normalize_limit})
