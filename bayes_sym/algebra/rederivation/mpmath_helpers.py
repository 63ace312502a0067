"""Evaluate a SymPy expression with mpmath alone, by quadrature and summation. The notebook includes this file."""

import itertools
import operator
from typing import Any

import mpmath
import sympy

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
FUNCTIONS = {
    "Add": lambda *terms: mpmath.fsum(terms),
    "Mul": lambda *factors: mpmath.fprod(factors),
    "Pow": mpmath.power,
    "Abs": abs,
    "Min": min,
    "Max": max,
    "ceiling": mpmath.ceil,
    "KroneckerDelta": lambda i, j: mpmath.mpf(i == j),
    "And": lambda *parts: all(parts),
    "Or": lambda *parts: any(parts),
    "Tuple": lambda *items: list(items),
    "lowergamma": lambda a, x: mpmath.gammainc(a, 0, x),
}


def evaluate(expr: Any, point: Any) -> Any:
    """Return the value of `expr` at `point`, a dict with a value for each symbol, sequence element and function."""
    expr = sympy.S(expr) if isinstance(expr, int) else expr
    if not isinstance(expr, sympy.Basic):
        return expr
    if expr.is_Rational:
        return mpmath.mpf(expr.p) / expr.q
    if expr.is_Matrix:
        return [evaluate(entry, point) for entry in expr]
    if isinstance(expr, sympy.Indexed):
        return evaluate(point[expr.base[tuple(int(evaluate(index, point)) for index in expr.indices)]], point)
    if expr.is_Symbol:
        return evaluate(point[expr], point)
    if expr is sympy.oo or expr is sympy.S.NegativeInfinity:
        return mpmath.inf if expr > 0 else -mpmath.inf
    if expr.is_Atom:
        return bool(expr) if expr.is_Boolean else mpmath.mpmathify(expr.evalf(mpmath.mp.dps))
    if isinstance(expr, (sympy.Sum, sympy.Product, sympy.Integral)):
        return evaluate_operator(expr, point)
    if isinstance(expr, sympy.Piecewise):
        return next(evaluate(value, point) for value, condition in expr.args if evaluate(condition, point))
    if isinstance(expr, sympy.Derivative):
        variable, order = expr.variable_count[0]
        return mpmath.diff(lambda t: evaluate(expr.expr, point | {variable: t}), evaluate(variable, point), int(order))
    if isinstance(expr, sympy.Limit):
        body, variable, target, side = expr.args
        with mpmath.workdps(120):  # the body is evaluated very near the target
            offset = mpmath.mpf(10) ** -50 * (-1 if str(side) == "-" else 1)
            near = -1 / offset if target.is_infinite else evaluate(target, point) + offset
            value = evaluate(body, point | {variable: near})
        return value if abs(value) < 1e15 else mpmath.sign(value) * mpmath.inf
    arguments = [evaluate(argument, point) for argument in expr.args]
    if expr.is_Relational and expr.rel_op in COMPARISONS:
        return COMPARISONS[expr.rel_op](*arguments)  # without a tolerance, which would move a jump
    if expr.is_Relational:
        return compare_numbers(arguments[0], expr.rel_op, arguments[1])
    if expr.func in point:
        return evaluate(point[expr.func].expr, point | dict(zip(point[expr.func].variables, arguments, strict=True)))
    return (FUNCTIONS.get(expr.func.__name__) or getattr(mpmath, expr.func.__name__))(*arguments)


def evaluate_operator(expr: Any, point: Any) -> Any:
    *inner_limits, (variable, *bounds) = expr.limits
    body = expr.func(expr.function, *inner_limits) if inner_limits else expr.function
    low, high = (evaluate(bound, point) for bound in bounds)

    def evaluate_body(value: Any) -> Any:
        return evaluate(body, point | {variable: mpmath.mpf(value)})

    if isinstance(expr, sympy.Integral):
        breakpoints = [each for each in find_breakpoints(body, variable, point) if low < each < high]
        return mpmath.quad(evaluate_body, [low, *sorted(breakpoints), high])
    if high == mpmath.inf:
        return (mpmath.nsum if isinstance(expr, sympy.Sum) else mpmath.nprod)(evaluate_body, [low, high])
    values = map(evaluate_body, range(int(low), int(high) + 1))
    return mpmath.fsum(values) if isinstance(expr, sympy.Sum) else mpmath.fprod(values)


def find_breakpoints(body: Any, variable: Any, point: Any) -> Any:
    """Return the values of `variable` at which `body` has a jump or a corner."""
    for function, value in point.items():
        body = body.replace(function, value) if isinstance(value, sympy.Lambda) else body
    zeros = {each.args[0] for each in body.atoms(sympy.Abs)} | {each.lhs - each.rhs for each in body.atoms(sympy.Rel)}
    roots = [root for each in zeros if each.has(variable) for root in sympy.solve(each, variable, check=False)]
    return {evaluate(root, point) for root in roots}


def compare_numbers(left: Any, relation: str, right: Any) -> bool:
    """Compare two numbers or lists of numbers. They are equal if they agree to 12 digits."""
    if isinstance(left, list):
        return len(left) == len(right) and all(map(compare_numbers, left, itertools.repeat(relation), right))
    if left == right or mpmath.isfinite(left - right) and mpmath.almosteq(left, right, 1e-12, 1e-20):
        return relation in ("==", "<=", ">=")
    return relation != "==" and (relation == "!=" or COMPARISONS[relation](left, right))


def holds_at(left: Any, relation: str, right: Any, point: Any) -> bool:
    return compare_numbers(evaluate(left, point), relation, evaluate(right, point))


def have_close_entries(left: Any, right: Any, point: Any) -> bool:
    """Compare two matrices, or two scalars, entry by entry at `point`."""
    left, right = (list(each) if isinstance(each, sympy.MatrixBase) else [each] for each in (left, right))
    with mpmath.workdps(30):
        return len(left) == len(right) and all(holds_at(a, "==", b, point) for a, b in zip(left, right, strict=True))


def is_maximum(objective: Any, variables: Any, maximizer: Any, hypotheses: Any, point: Any) -> bool:
    """Return whether `maximizer` is allowed, and beats each allowed point of a grid about it, from near to far."""
    best = dict(zip(variables, (evaluate(each, point) for each in maximizer), strict=True))
    offsets = [0] + [sign * mpmath.mpf(10) ** power for sign in (1, -1) for power in (-4, -2, -1, -0.5, 0, 1)]
    grid = [
        point | {variable: best[variable] + offset for variable, offset in zip(variables, shift, strict=True)}
        for shift in itertools.product(offsets[:: len(variables) // 3 * 2 + 1], repeat=len(variables))
    ]
    allowed = [each for each in grid if all(evaluate(hypothesis, each) for hypothesis in hypotheses)]
    if grid[0] not in allowed:
        return False
    maximum, *others = (evaluate(objective, each) for each in allowed)
    return all(value < maximum for value in others)


def have_same_order(first: Any, second: Any, variable: Any, values: Any, point: Any) -> bool:
    """Return whether two objectives rank the `values` of `variable` alike."""
    pairs = itertools.combinations([point | {variable: value} for value in values], 2)
    return all(
        compare_numbers(evaluate(first, one), "<", evaluate(first, other))
        == compare_numbers(evaluate(second, one), "<", evaluate(second, other))
        for one, other in pairs
    )


def has_constant_ratio(first: Any, second: Any, variable: Any, values: Any, point: Any) -> bool:
    ratios = [evaluate(first / second, point | {variable: value}) for value in values]
    return all(compare_numbers(ratio, "==", ratios[0]) for ratio in ratios)
