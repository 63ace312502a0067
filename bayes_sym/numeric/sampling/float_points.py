"""A generic floating-point point, for filtering candidate expressions."""

from __future__ import annotations

from functools import lru_cache
from itertools import islice
from math import isfinite

from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.floats import FloatPoint, MemoizedFloatPoint, hash_to_float
from bayes_sym.numeric.evaluation.scope import RandomValues
from bayes_sym.numeric.evaluation.symbols import analyze_symbols, get_scalar_names
from bayes_sym.numeric.sampling.sampler import sample_points

_MAX_ATTEMPTS = 5


@lru_cache(maxsize=256)
def draw_float_point(expr: Expr, assumptions: tuple[Expr, ...]) -> FloatPoint:
    """Return a point at which `expr` is finite, near one that satisfies `assumptions`.

    The real symbols are perturbed, so that different expressions do not agree there by coincidence.
    """
    info = analyze_symbols(expr)
    names = get_scalar_names(expr)
    for point in islice(sample_points((expr,), assumptions) if names else (), _MAX_ATTEMPTS):
        perturbed = MemoizedFloatPoint()
        for name in names:
            if not isinstance(point[name], RandomValues):
                perturbed[name] = float(point[name]) + (0 if name in info.index_symbols else hash_to_float(name) / 17)
        if isfinite(perturbed(expr)):
            return perturbed
    return MemoizedFloatPoint()
