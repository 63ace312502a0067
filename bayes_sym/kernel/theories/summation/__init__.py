"""The theory of sums and products."""

from bayes_sym.core import ops
from bayes_sym.kernel.theories import Theory
from bayes_sym.kernel.theories.summation.sums import normalize_sum_or_product

THEORY = Theory(operators={ops.SUM: normalize_sum_or_product, ops.PRODUCT: normalize_sum_or_product})
