"""The truth of a claim at a point. It uses Python's parser, fractions and mpmath, and nothing of bayes_sym."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath

mp = mpmath.mp.clone()
mp.dps = 60
Number = Any  # a Fraction while it is exact, then an mpf
MIN_MAGNITUDE, MAX_MAGNITUDE = 1e-25, 1e18


class Undefined(Exception):
    """The formula is undefined at the point."""


class Nonexistent(Exception):
    """An integral, series, limit or optimum does not exist at the point."""


class Inconclusive(Exception):
    """The result at the point depends on rounding or on a convention."""


def to_mpf(x: Number) -> Any:
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def get_sign(x: Number) -> int:
    if not isinstance(x, Fraction) and abs(x) < MIN_MAGNITUDE:
        raise Inconclusive
    return (x > 0) - (x < 0)


def lift_operation(operation: Callable[[Any, Any], Any]) -> Callable[[Number, Number], Number]:
    return lambda x, y: operation(x, y) if type(x) is type(y) else operation(to_mpf(x), to_mpf(y))


subtract = lift_operation(operator.sub)


def is_integer(x: Number) -> bool:
    if isinstance(x, Fraction):
        return x.denominator == 1
    get_sign(x - mp.nint(x))
    return False


def require(condition: bool, error_type: type[Exception] = Undefined) -> None:
    if not condition:
        raise error_type


def divide(x: Number, y: Number) -> Number:
    require(get_sign(y) != 0)
    return lift_operation(operator.truediv)(x, y)


def power(x: Number, y: Number) -> Number:
    require(abs(y) < 200, Inconclusive)
    if isinstance(y, Fraction) and y.denominator == 1:
        require(y >= 0 or get_sign(x) != 0)
        return x ** int(y) if y else Fraction(1)
    if get_sign(x) <= 0:
        require(get_sign(x) == 0 and get_sign(y) > 0 or is_integer(y))
        return Fraction(0)
    return Fraction(1) if isinstance(x, Fraction) and x == 1 else to_mpf(x) ** to_mpf(y)


def sqrt(x: Number) -> Number:
    require(get_sign(x) >= 0)
    if isinstance(x, Fraction) and (root := Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))) ** 2 == x:
        return root
    return mp.sqrt(to_mpf(x))


def log(x: Number) -> Number:
    require(get_sign(x) > 0)
    return Fraction(0) if isinstance(x, Fraction) and x == 1 else mp.log(to_mpf(x))


def gamma(x: Number) -> Number:
    require(abs(x) < 200, Inconclusive)
    if isinstance(x, Fraction) and x.denominator == 1:
        require(x > 0)
        return Fraction(math.factorial(int(x) - 1))
    require(x > 1 or not is_integer(x))
    return mp.gamma(to_mpf(x))


def beta(x: Number, y: Number) -> Number:
    try:
        return to_mpf(gamma(x)) * to_mpf(gamma(y)) / to_mpf(gamma(to_mpf(x) + to_mpf(y)))
    except Undefined:
        raise Inconclusive from None


def binomial(upper: Number, count: Number) -> Number:
    require(is_integer(count) and (count >= 0 or is_integer(upper) and upper >= 0) and count < 200, Inconclusive)
    result = Fraction(count >= 0)
    for step in range(int(count)):
        result = lift_operation(operator.mul)(result, divide(subtract(upper, Fraction(step)), Fraction(step + 1)))
    return result


def floor(x: Number) -> Number:
    is_integer(x)
    return Fraction(math.floor(x) if isinstance(x, Fraction) else int(mp.floor(x)))


def select_extremum(x: Number, y: Number, direction: int) -> Number:
    """Return the maximum (`direction` 1) or minimum (-1); it is inexact if rounding may have decided the choice."""
    difference = subtract(x, y)
    choice = x if difference * direction > 0 else y
    return choice if isinstance(difference, Fraction) or abs(difference) > MIN_MAGNITUDE else to_mpf(choice)


def create_smooth_function(name: str, at_zero: int | None, domain: Callable[[Number], bool] = lambda _: True) -> Any:
    def function(x: Number) -> Number:
        require(abs(x) < 1000, Inconclusive)
        require(domain(x))
        exact = at_zero is not None and isinstance(x, Fraction) and not x
        return Fraction(at_zero or 0) if exact else getattr(mp, name)(to_mpf(x))

    return function


def raise_nonexistent() -> Number:
    raise Nonexistent


def raise_inconclusive() -> Number:
    raise Inconclusive


FUNCTIONS: dict[str, Callable[..., Number]] = {
    **{name: create_smooth_function(name, 0) for name in ("sin", "atan", "tanh", "sinh", "erf")},
    **{name: create_smooth_function(name, 1) for name in ("exp", "cos", "cosh")},
    "asin": create_smooth_function("asin", 0, lambda x: get_sign(1 - abs(x)) >= 0),
    "digamma": create_smooth_function("digamma", None, lambda x: x > 1 or gamma(x) is not None),
    "abs": abs,
    "sign": lambda x: Fraction(get_sign(x)),
    "max": lambda x, y: select_extremum(x, y, 1),
    "min": lambda x, y: select_extremum(x, y, -1),
    "ceil": lambda x: -floor(-x),
    "factorial": lambda x: gamma(x + 1),
    **{function.__name__: function for function in (sqrt, log, gamma, beta, binomial, floor)},
    "missing": raise_nonexistent,
    "unsure": raise_inconclusive,
}
OPERATORS = {
    ast.Add: lift_operation(operator.add),
    ast.Sub: subtract,
    ast.Mult: lift_operation(operator.mul),
    ast.Div: divide,
    ast.Pow: power,
}
SIGNS = {ast.Eq: (0,), ast.NotEq: (-1, 1), ast.Lt: (-1,), ast.LtE: (-1, 0), ast.Gt: (1,), ast.GtE: (0, 1)}


@lru_cache(maxsize=64)
def parse_formula(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def evaluate_formula(text: str, point: Mapping[str, Any]) -> Number:
    return evaluate_node(parse_formula(text), point)


def evaluate_node(node: ast.expr, point: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant(int(number)):
            return Fraction(number)
        case ast.Name(name):
            return +mp.pi if name == "pi" else point[name]
        case ast.Subscript(ast.Name(name), index):
            return point[name](int(evaluate_node(index, point)))
        case ast.UnaryOp(ast.USub(), operand):
            return -evaluate_node(operand, point)
        case ast.BinOp(left, op, right):
            return check_magnitude(OPERATORS[type(op)](evaluate_node(left, point), evaluate_node(right, point)))
        case ast.Compare(left, [op], [right]):
            return get_sign(subtract(evaluate_node(left, point), evaluate_node(right, point))) in SIGNS[type(op)]
        case ast.BoolOp(op, parts):
            return (all if isinstance(op, ast.And) else any)(evaluate_node(part, point) for part in parts)
        case ast.IfExp(test, then, alternative):
            return evaluate_node(then if evaluate_node(test, point) else alternative, point)
        case ast.Call(ast.Name("sum" | "prod" as name), [body, ast.Name(index), low, high]):
            total, combine = Fraction(name == "prod"), OPERATORS[ast.Add if name == "sum" else ast.Mult]
            first, last = evaluate_node(low, point), evaluate_node(high, point)
            require(last - first < 100, Inconclusive)
            for step in range(int(first), int(last) + 1):
                total = check_magnitude(combine(total, evaluate_node(body, {**point, index: Fraction(step)})))
            return total
        case ast.Call(ast.Name(name), arguments):
            return check_magnitude(FUNCTIONS[name](*(evaluate_node(argument, point) for argument in arguments)))
    raise ValueError(f"the oracle cannot read {ast.unparse(node)}")


def check_magnitude(x: Number) -> Number:
    require(abs(x) < MAX_MAGNITUDE and (not isinstance(x, Fraction) or x.denominator.bit_length() < 2000), Inconclusive)
    return x


def evaluate_claim(left: str, relation: str, right: str, point: Mapping[str, Any]) -> str:
    """Return "holds", "fails", "right undefined" (the left side is defined) or "inconclusive" for `point`."""
    try:
        first = evaluate_formula(left, point)
    except Nonexistent:
        return "fails"
    except (Undefined, Inconclusive):
        return "inconclusive"
    try:
        second = evaluate_formula(right, point)
    except Undefined:
        return "right undefined"
    except Inconclusive:
        return "inconclusive"
    difference = subtract(first, second)
    if not isinstance(difference, Fraction) and abs(difference) < 1e-18:
        return "holds" if abs(difference) < 1e-35 and relation in ("=", "<=", ">=") else "inconclusive"
    expected_signs = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}[relation]
    return "holds" if get_sign(difference) in expected_signs else "fails"
