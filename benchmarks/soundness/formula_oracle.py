"""Random scalar formulas as tuples, with equivalent rewrites, mutations and an mpmath evaluator.

Nothing here imports the product. A tree is an integer, the name of a symbol, or `(operator, *operands)`.
"""

from collections.abc import Iterator
from random import Random
from typing import Any

import mpmath

mp = mpmath.mp.clone()
mp.dps = 50
Tree = Any
Point = dict[str, Any]

POSITIVE_NAMES = ("a", "b", "alpha", "beta", "lambda", "sigma", "tau")
ASSUMPTIONS = (
    f"{', '.join(POSITIVE_NAMES)} > 0",
    "0 < theta < 1",
    "n positive integer",
    "k integer",
    "0 <= k <= n",
    "x_i > 0",
)
_POSITIVE_LEAVES = (*POSITIVE_NAMES, "n", "theta", ("-", 1, "theta"), ("sum",), ("mean",), ("sum_squares",))
_POINT_COUNT = 5
_MAX_MAGNITUDE = 10**12
_OPERATIONS = {
    "+": lambda left, right: left + right,
    "-": lambda left, right: left - right,
    "*": lambda left, right: left * right,
    "/": lambda left, right: left / right,
    "^": lambda base, exponent: base**exponent,
    "neg": lambda value: -value,
    "abs": abs,
    "max": max,
    "sqrt": mp.sqrt,
    "exp": mp.exp,
    "log": mp.log,
    "gamma": mp.gamma,
    "factorial": mp.factorial,
    "binomial": mp.binomial,
    "beta": mp.beta,
    "Phi": mp.ncdf,
}
_STATISTICS = {
    "sum": mp.fsum,
    "mean": lambda sample: mp.fsum(sample) / len(sample),
    "sum_squares": lambda sample: mp.fsum(sample, squared=True),
}
_CONFUSED_OPERATORS = {
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "^": "*",
    "sqrt": "log",
    "log": "exp",
    "exp": "sqrt",
    "gamma": "factorial",
    "factorial": "gamma",
    "sum": "mean",
    "mean": "sum",
    "sum_squares": "sum",
}


def generate_tree(random: Random, depth: int, *, is_positive: bool = False, is_constant: bool = False) -> Tree:
    """Return a formula that is defined wherever `ASSUMPTIONS` hold."""

    def generate_operand(is_positive: bool = is_positive, depth: int = depth - 1) -> Tree:
        return generate_tree(random, depth, is_positive=is_positive, is_constant=is_constant)

    if depth <= 0 or random.random() < 0.1:
        if is_constant or random.random() < 0.25:
            return random.randint(1, 12)
        return random.choice(_POSITIVE_LEAVES if is_positive else (*_POSITIVE_LEAVES, "mu", "k"))
    operators = ["+", "+", "*", "*", "/", "/", "^", "^", "sqrt", "exp", "special"]
    operator = random.choice(operators if is_positive else [*operators, "-", "-", "-", "neg", "log", "abs"])
    if operator in ("+", "-", "*"):
        return operator, generate_operand(), generate_operand()
    if operator == "/":
        return operator, generate_operand(), generate_operand(True)
    if operator == "^":
        exponents = [2, 2, 3, ("neg", 1), ("neg", 2), ("/", 1, 2)]
        exponents += [] if is_constant else ["n", "k", ("-", "alpha", 1), ("/", "n", 2), ("-", "n", "k")]
        return operator, generate_operand(True), random.choice(exponents)
    if operator == "exp":
        return operator, ("neg", generate_operand(False, min(depth - 1, 1)))
    if operator != "special":
        return operator, generate_operand(operator in ("sqrt", "log"))
    first, second = generate_operand(True, 0), generate_operand(True, 0)
    total, count = (random.randint(5, 12), random.randint(1, 4)) if is_constant else ("n", "k")
    specials = [("gamma", ("+", first, 1)), ("beta", first, second), ("binomial", total, count), ("factorial", count)]
    return random.choice([*specials, ("max", first, second), ("Phi", ("/", first, 8))])


def rewrite_tree(random: Random, tree: Tree) -> Tree:
    """Return a tree that equals `tree` wherever `ASSUMPTIONS` hold."""
    if not isinstance(tree, tuple):
        return tree
    rewritten = (tree[0], *(rewrite_tree(random, operand) for operand in tree[1:]))
    equivalents = list(_iterate_equivalents(rewritten))
    return random.choice(equivalents) if equivalents and random.random() < 0.4 else rewritten


def _iterate_equivalents(tree: Tree) -> Iterator[Tree]:
    match tree:
        case ("*", factor, ("+" | "-" as operator, left, right)):
            yield operator, ("*", factor, left), ("*", factor, right)
        case ("+" | "*" | "max" | "beta" as operator, left, right):
            yield operator, right, left
        case ("-", left, right):
            yield from (("neg", ("-", right, left)), ("+", ("neg", right), left))
        case ("/", left, right):
            yield from (("*", left, ("^", right, ("neg", 1))), ("*", ("/", 1, right), left))
        case ("^", base, 2):
            yield "*", base, base
        case ("^", base, ("neg", exponent)):
            yield "/", 1, ("^", base, exponent)
        case ("sqrt", value):
            yield "^", value, ("/", 1, 2)
        case ("exp", ("neg", value)):
            yield "/", 1, ("exp", value)
        case ("log", value):
            yield "neg", ("log", ("/", 1, value))
        case ("gamma", ("+", value, 1)):
            yield "*", value, ("gamma", value)
        case ("binomial", total, count):
            yield "/", ("factorial", total), ("*", ("factorial", count), ("factorial", ("-", total, count)))
        case ("Phi", value):
            yield "-", 1, ("Phi", ("neg", value))
        case ("sum",):
            yield "*", "n", ("mean",)
        case ("mean",):
            yield "/", ("sum",), "n"


def mutate_tree(random: Random, tree: Tree) -> Tree:
    """Return `tree` with one slip, such as another operator or a misplaced bracket. It may still be equal."""
    if isinstance(tree, int):
        return tree + 1
    if isinstance(tree, str):
        return random.choice([("+", tree, 1), ("^", tree, 2), random.choice(POSITIVE_NAMES)])
    operator, *operands = tree
    if operands and random.random() < 0.5:
        index = random.randrange(len(operands))
        operands[index] = mutate_tree(random, operands[index])
        return operator, *operands
    mutants = [("neg", tree), (operator, *reversed(operands)), *operands]
    if operator in _CONFUSED_OPERATORS:
        mutants.append((_CONFUSED_OPERATORS[operator], *operands))
    if operands and isinstance(inner := operands[-1], tuple) and len(inner) == 3:  # a/(b + c) as a/b + c
        mutants += [(inner[0], (operator, *operands[:-1], inner[1]), inner[2])] * 3
    if operands and isinstance(inner := operands[0], tuple) and len(inner) > 1:  # (a b)^2 as a b^2
        mutants += [(*inner[:-1], (operator, inner[-1], *operands[1:]))] * 3
    return random.choice(mutants)


def draw_point(random: Random) -> Point:
    point: Point = {name: mp.mpf(random.uniform(0.2, 4)) for name in POSITIVE_NAMES}
    size = random.randint(2, 7)
    point.update(n=mp.mpf(size), k=mp.mpf(random.randint(0, size)), theta=mp.mpf(random.uniform(0.05, 0.95)))
    return {**point, "mu": mp.mpf(random.uniform(-3, 3)), "x": [mp.mpf(random.uniform(0.2, 3)) for _ in range(size)]}


def evaluate_tree(tree: Tree, point: Point) -> Any:
    """Return the value of `tree` at `point`. Raise `ArithmeticError` unless it is real and of moderate size."""
    if not isinstance(tree, tuple):
        return point[tree] if isinstance(tree, str) else mp.mpf(tree)
    if tree[0] in _STATISTICS:
        return _STATISTICS[tree[0]](point["x"])
    try:
        value = _OPERATIONS[tree[0]](*(evaluate_tree(operand, point) for operand in tree[1:]))
    except ValueError as error:  # a pole
        raise ArithmeticError(tree) from error
    if not isinstance(value, mp.mpf) or not (value == 0 or 1 / _MAX_MAGNITUDE < abs(float(value)) < _MAX_MAGNITUDE):
        raise ArithmeticError(tree)
    return value


def compute_relative_difference(random: Random, left: Tree, right: Tree) -> Any:
    """Return the largest relative difference of two trees at random points. Raise as `evaluate_tree` does."""
    points = [draw_point(random) for _ in range(_POINT_COUNT)]
    pairs = [(evaluate_tree(left, point), evaluate_tree(right, point)) for point in points]
    return max(abs(first - second) / (max(abs(first), abs(second)) or 1) for first, second in pairs)
