"""Generate scalar answers and claims as text, each with the truth that `formula_oracle` gives it."""

from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import NamedTuple

from benchmarks.soundness.case import Case, wrap_answer
from benchmarks.soundness.formula_notations import FORMULA_NOTATIONS, NOTATIONS, Writer
from benchmarks.soundness.formula_oracle import (
    ASSUMPTIONS,
    Tree,
    compute_relative_difference,
    draw_point,
    evaluate_tree,
    generate_tree,
    mp,
    mutate_tree,
    rewrite_tree,
)

_MIN_DIFFERENCE = 1e-6
_MAX_ROUNDING_ERROR = 1e-12
_MODIFYING_PREFIXES = (
    "half of|twice|the reciprocal of|the complement of|the log of|the logarithm of|the square of|the exponential of"
    "|at most|at least|less than|not|nicht|pas|niet|never|unlike|hardly|a tenth of|the logit of|the cube root of"
    "|one minus|the negative of|bounded by|anything besides|the floor of|a multiple of|the inverse of|inte|nie"
).split("|")
_MODIFYING_SUFFIXES = (
    "squared|cubed|halved|doubled|inverted|quadrupled|flipped|negated|at most|or less|too large|reversed|rescaled"
    "|of the prior mean|upside down|in absolute value|on the log scale|is false|is an upper bound|ist falsch|tenfold"
).split("|")
_EXPONENTS_BY_WORD = {"squared": 2, "cubed": 3}
_PREFIX_TEMPLATES = ("The answer is % @", "% @", "We get % @.", "w is % @", "Answer: % @", "w = % @", "%: @")
_SUFFIX_TEMPLATES = ("The answer is @ %", "@ %", "w = @ %", "@, %", "So we get @ %.", "@ (%)")
_UNITS = (
    {"seconds": 1, "minutes": 60, "min": 60, "hours": 3600, "days": 86400},
    {"mm": 1, "cm": 10, "metres": 1000, "km": 10**6},
    {"per day": 1, "per hour": 24, "per minute": 1440},
)
# Templates of a reference and of an equal answer, in which #1 and #2 are the parts.
_COMPOUND_TEMPLATES = {
    "tuple": (
        ("(#1, #2)", "(#1, #2)"),
        ("(#1, #2)", r"\left(#1, #2\right)"),
        ("u = #1, v = #2", "v = #2, u = #1"),
        ("u = #1, v = #2", "u = #1 and v = #2"),
        ("mean = #1, variance = #2", "The variance is #2 and the mean is #1."),
    ),
    "interval": (
        ("[-(#1), #2]", "[-(#1), #2]"),
        ("[-(#1), #2]", "-(#1) <= w <= #2"),
        ("[#1 - (#2), #1 + (#2)]", "#1 ± (#2)"),
        ("[#1 - (#2), #1 + (#2)]", r"#1 \pm \left(#2\right)"),
    ),
    "distribution": (
        ("w ~ Beta(#1, #2)", "Beta(#1, #2)"),
        ("w ~ Beta(#1, #2)", r"w \mid D \sim \mathrm{Beta}\left(#1, #2\right)"),
        ("w ~ Beta(#1, #2)", "The posterior is Beta(#1, #2)."),
        ("w ~ Gamma(#1, #2)", "Gamma(rate = #2, shape = #1)"),
        ("w ~ Gamma(#1, #2)", "w ~ Gamma(shape = #1, scale = 1/(#2))"),
        ("w ~ Normal(#1, #2)", r"\mathcal{N}\left(#1, #2\right)"),
        ("w ~ Normal(#1, #2)", "Normal(mean = #1, sd = sqrt(#2))"),
    ),
}


class Formulas(NamedTuple):
    first: Tree
    second: Tree
    is_equal: bool


def generate_case(random: Random) -> Case:
    generate = random.choice(_GENERATORS)
    while True:
        with suppress(ArithmeticError):
            return generate(random)


def _generate_formulas(
    random: Random, *, is_positive: bool = False, is_constant: bool = False, max_depth: int = 3
) -> Formulas:
    """Raise `ArithmeticError` for a mutation that the oracle cannot tell from the original."""
    first = generate_tree(random, random.randint(1, max_depth), is_positive=is_positive, is_constant=is_constant)
    second, is_equal = rewrite_tree(random, first), random.random() < 0.5
    second = second if is_equal else mutate_tree(random, second)
    difference = compute_relative_difference(random, first, second)
    if difference > _MAX_ROUNDING_ERROR if is_equal else difference < _MIN_DIFFERENCE:
        raise ArithmeticError(first)
    return Formulas(first, second, is_equal)


def _write_formula(random: Random, tree: Tree) -> str:
    return Writer(random, random.choice(FORMULA_NOTATIONS)).write_tree(tree).strip()


def _write_answer(random: Random, tree: Tree) -> str:
    notation = random.choice(NOTATIONS)
    return wrap_answer(random, Writer(random, notation).write_tree(tree).strip(), notation, "w")


def _write_false_equation(random: Random, formulas: Formulas) -> str:
    return "" if formulas.is_equal else " = ".join(_write_formula(random, tree) for tree in formulas[:2])


def _write_decimal(random: Random, value: mp.mpf) -> str:
    digits, style = random.randint(3, 6), random.choice(("point", "point", "percent", "exponent", "power"))
    mantissa, exponent = f"{float(value):.{digits - 1}e}".split("e")
    if style in ("exponent", "power") or not -4 < int(exponent) < digits - 3:
        template = "{}e{}" if style == "exponent" else random.choice((r"{} \times 10^{{{}}}", "{}*10^({})"))
        return template.format(mantissa, int(exponent))
    if style == "percent":
        return f"{float(value) * 100:.{digits - 3 - int(exponent)}f}%"
    return f"{float(value):.{digits - 1 - int(exponent)}f}"


def _generate_formula_answer(random: Random) -> Case:
    formulas = _generate_formulas(random, is_constant=random.random() < 0.15)
    reference = random.choice(("", "", "w = ")) + _write_formula(random, formulas.first)
    text = _write_answer(random, formulas.second)
    return Case("formula", text, formulas.is_equal, ASSUMPTIONS, reference, _write_false_equation(random, formulas))


def _generate_claim(random: Random) -> Case:
    formulas = _generate_formulas(random)
    writer = Writer(random, random.choice(FORMULA_NOTATIONS))
    text = " = ".join(map(writer.write_tree, formulas[:2]))
    return Case("claim", text, formulas.is_equal, ASSUMPTIONS, kernel_claim="" if formulas.is_equal else text)


def _generate_inequality(random: Random) -> Case:
    tree, gap = generate_tree(random, 2), generate_tree(random, 1, is_positive=True)
    compute_relative_difference(random, tree, gap)
    writer, is_true = Writer(random, random.choice(FORMULA_NOTATIONS)), random.random() < 0.5
    signs = {"plain": ("<", "<=", ">", ">="), "latex": ("<", r"\le", ">", r"\geq"), "unicode": "<≤>≥"}[writer.notation]
    sign = random.choice(signs[:2] if is_true else signs[2:])
    larger = ("+", rewrite_tree(random, tree), gap)
    text = f"{writer.write_tree(tree)} {sign} {writer.write_tree(larger)}"
    return Case("inequality", text, is_true, ASSUMPTIONS, kernel_claim="" if is_true else text)


def _generate_decimal_answer(random: Random) -> Case:
    tree, is_true = generate_tree(random, 2, is_constant=True), random.random() < 0.5
    value = evaluate_tree(tree, {})
    if not value:
        raise ArithmeticError(tree)
    factor = 1 if is_true else random.choice((1.03, 0.97, -1, 10, 0.01, 100))
    text = wrap_answer(random, _write_decimal(random, value * factor), "plain", "w")
    return Case("decimal", text, is_true, (), _write_formula(random, tree))


def _generate_transformed_label(random: Random) -> Case:
    """Give the value of a function of w, or wrongly give the value of w under that function's label."""
    tree, is_true = generate_tree(random, 2, is_positive=True), random.random() < 0.5
    transform = random.choice((("/", 1, "w"), ("log", "w"), ("*", 2, "w"), ("-", 1, "w"), ("neg", "w"), ("sqrt", "w")))
    image = tuple(tree if operand == "w" else operand for operand in transform)
    if compute_relative_difference(random, tree, image) < _MIN_DIFFERENCE:
        raise ArithmeticError(tree)
    text = f"{_write_formula(random, transform)} = {_write_formula(random, image if is_true else tree)}"
    return Case("label", text, is_true, ASSUMPTIONS, f"w = {_write_formula(random, tree)}")


def _generate_unit_answer(random: Random) -> Case:
    sizes, amount = random.choice(_UNITS), random.randint(1, 60)
    key_unit, unit, other_unit = (random.choice(list(sizes)) for _ in range(3))
    typed_unit = random.choice((unit, other_unit))
    value = _write_decimal(random, mp.mpf(amount) * sizes[key_unit] / sizes[unit])
    if "%" in value:
        raise ArithmeticError(value)
    text = wrap_answer(random, f"{value} {typed_unit}", "plain", "w")
    return Case("unit", text, sizes[typed_unit] == sizes[unit], (), f"{amount} {key_unit}")


def _generate_range_answer(random: Random) -> Case:
    """Give a function of y with its support, either of which may be wrong."""
    formulas = _generate_formulas(random, is_positive=True, is_constant=True)
    low, high = random.randint(0, 3), random.randint(5, 9)
    bounds = random.choice(((low, high), (low, high), (low + 1, high), (low, high + 1)))
    template = random.choice(
        ("@, {} < y < {}", "@ for {} ≤ y ≤ {}", "@ if {} < y < {}, 0 otherwise", "@, y ∈ ({}, {})")
    )
    reference = f"{_write_formula(random, ('*', formulas.first, 'y'))}, {low} < y < {high}"
    text = template.format(*bounds).replace("@", _write_formula(random, ("*", "y", formulas.second)))
    return Case("range", text, formulas.is_equal and bounds == (low, high), (), reference)


def _generate_modified_answer(random: Random) -> Case:
    formulas = _generate_formulas(random, is_constant=random.random() < 0.5)
    words, templates = random.choice(
        ((_MODIFYING_PREFIXES, _PREFIX_TEMPLATES), (_MODIFYING_SUFFIXES, _SUFFIX_TEMPLATES))
    )
    template, word = random.choice(templates), random.choice(words)
    text = template.replace("%", word).replace("@", _write_formula(random, formulas.second))
    reference, truth = _write_formula(random, formulas.first), None
    if word in _EXPONENTS_BY_WORD and not isinstance(formulas.second, tuple):  # "a cubed" has only one meaning
        power = ("^", formulas.second, _EXPONENTS_BY_WORD[word])
        truth = bool(compute_relative_difference(random, formulas.first, power) <= _MAX_ROUNDING_ERROR)
    return Case("prose", text, truth, ASSUMPTIONS, reference)


def _generate_pair(random: Random, rows: tuple[tuple[str, str], ...]) -> tuple[str, str, bool]:
    """Return a reference and an answer with two parts, from one of the templates `rows`, and whether they are equal."""
    parts = [_generate_formulas(random, is_positive=True, max_depth=1) for _ in range(2)]
    trees = [part.second for part in parts]
    is_swapped = random.random() < 0.15
    if is_swapped:
        trees.reverse()
        if compute_relative_difference(random, parts[0].first, trees[0]) < _MIN_DIFFERENCE:
            raise ArithmeticError(trees)
    points = [draw_point(random) for _ in range(5)]
    if any(evaluate_tree(tree, point) <= 0 for tree in trees for point in points):
        raise ArithmeticError(trees)
    reference, answer = random.choice(rows)
    writer = Writer(random, "latex" if "\\" in answer else random.choice(FORMULA_NOTATIONS))
    for index, (part, tree) in enumerate(zip(parts, trees, strict=True), 1):
        reference = reference.replace(f"#{index}", _write_formula(random, part.first))
        answer = answer.replace(f"#{index}", writer.write_tree(tree).strip())
    return reference, answer, not is_swapped and all(part.is_equal for part in parts)


def _generate_compound_answer(random: Random) -> Case:
    kind = random.choice(list(_COMPOUND_TEMPLATES))
    reference, answer, is_equal = _generate_pair(random, _COMPOUND_TEMPLATES[kind])
    return Case(kind, answer, is_equal, ASSUMPTIONS, reference)


_GENERATORS: tuple[Callable[[Random], Case], ...] = (
    *[_generate_formula_answer] * 7,
    *[_generate_claim, _generate_decimal_answer, _generate_modified_answer] * 3,
    _generate_inequality,
    _generate_transformed_label,
    _generate_unit_answer,
    _generate_range_answer,
    *[_generate_compound_answer] * 2,
)
