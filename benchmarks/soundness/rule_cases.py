"""Seeded claims of known truth, made from the rules in rules.txt.

A claim is true when its rule's placeholders are filled with formulas of the classes that its preconditions name.
A near miss violates one precondition, or has a mutation; it is false when the oracle finds a point where it fails.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from benchmarks.soundness.case import Case
from benchmarks.soundness.rule_oracle import evaluate_claim
from benchmarks.soundness.source_notations import SourceWriter


def _parse_fractions(text: str) -> list[Fraction]:
    return [Fraction(item) for item in text.split()]


_REAL, _POSITIVE = _parse_fractions("0 1 -1 2 -2 1/2 -1/2 -3 7/3 -13/7 5"), _parse_fractions("1 2 1/2 3 1/7 11/5 6")
_UNIT, _INTEGER = _parse_fractions("1/2 1/3 3/4 1/9 10/11"), _parse_fractions("0 1 -1 2 -2 3 -3 5")
# Each symbol's assumptions, and the values at which the oracle tries it.
SYMBOLS: dict[str, tuple[tuple[str, ...], list[Fraction]]] = {
    **dict.fromkeys("xyt", ((), _REAL)),
    **{name: ((f"{name} > 0",), _POSITIVE) for name in "ab"},
    **{name: ((f"0 < {name} < 1",), _UNIT) for name in "pq"},
    **{name: ((f"{name} integer",), _INTEGER) for name in "jki"},
    "u": (("u >= 0",), [Fraction(0), *_POSITIVE]),
    "v": (("v < 0",), [-value for value in _POSITIVE]),
    "c": (("c != 0",), [value for value in _REAL if value]),
    "w": (("0 <= w <= 1",), _parse_fractions("0 1 0 1") + _UNIT),
    "r": (("-1 < r < 1",), _parse_fractions("0 -1/2 -7/8") + _UNIT),
    "g": (("g > 1",), [1 + value for value in _POSITIVE]),
    "n": (("n integer", "n >= 1"), _parse_fractions("1 1 2 3 4 7")),
    "m": (("m integer", "m >= 0"), _parse_fractions("0 0 1 2 3 6")),
    "z": ((), _REAL),
    "s": (("s[i] > 0",), _POSITIVE),
}
# For each class, its base cases and its productions. All of these are defined everywhere.
GRAMMAR = {
    "any": ("x y x y a p n c j r v 2 -1", "any+any any-any any*any any/nonzero any**2 abs(any) pos neg int within"),
    "pos": (
        "a b a b p g n 2 1/2",
        "pos+nonneg pos*pos pos/pos exp(within) sqrt(pos) 1-unit gt1-1 log(gt1) -neg nonzero**2 pos**within 1+within",
    ),
    "nonneg": ("u u w m a", "any**2 abs(any) nonneg+nonneg nonneg*nonneg sqrt(nonneg) 1-closedunit nonneg/pos"),
    "neg": ("v v -2", "-pos neg*pos neg-nonneg log(unit) 1/neg neg**3 unit-1"),
    "nonzero": ("c c a v", "pos neg nonzero*nonzero 1/nonzero -nonzero"),
    "unit": ("p q p 1/3", "1-unit unit*unit 1/gt1 unit**2 exp(neg) sqrt(unit)"),
    "closedunit": ("w w p", "1-closedunit closedunit*closedunit closedunit**2 within**2"),
    "within": ("r r p", "-within within*closedunit unit-unit within**3"),
    "gt1": ("g g 3", "1+pos gt1*gt1 1/unit exp(unit) gt1+nonneg"),
    "int": ("j j m n -1", "int+int int-int -int 2*int nat-1"),
    "nat": ("m m n 0 3", "nat+nat 2*nat posint-1"),
    "posint": ("n n 1 2", "nat+1 posint+nat 2*posint"),
    "term": ("k z[k] z[k] s[k]", "term+any term*term term**2 term-term any*term"),
}
PARTIAL = ("1/any", "log(any)", "sqrt(any)", "any/any", "any**int", "gamma(any)")
INTEGER_CLASSES = ("int", "nat", "posint")
CONTEXTS = ("_ + any", "nonzero*_", "any - _", "_/pos", "_**3", "exp(_)")
MUTATIONS = (
    (r"\+", "-"),
    (" - ", " + "),
    (r"\b1\b", "2"),
    (r"\b2\b", "3"),
    (r"\b0\b", "1"),
    ("/", "*"),
    ("$", " + 1/10**9"),
)
_CLASS = re.compile(r"\b(" + "|".join(GRAMMAR) + r")\b")
_PLACEHOLDER = re.compile(r"\b[ABCNMFG]\b")
_LATEX_RELATIONS = {"<=": r"\le", ">=": r"\geq", "!=": r"\ne"}
_STRICTER = {"<=": "<", ">=": ">"}


class Rule(NamedTuple):
    kind: str
    left: str
    relation: str
    right: str
    preconditions: dict[str, str] | None  # None for a rule that is never valid
    reference: str
    ranges: tuple[str, ...]


def _load_rules() -> Iterator[Rule]:
    kind = ""
    for line in Path(__file__).with_name("rules.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            claim, preconditions, reference, ranges = ([field.strip() for field in line.split("|")] + ["", "", ""])[:4]
            left, relation, right = re.split(r" (=|!=|<=?|>=?) ", claim)
            classes = (
                None
                if preconditions == "never"
                else dict(precondition.split(":") for precondition in preconditions.split())
            )
            yield Rule(kind, left, relation, right, classes, reference, (ranges,) if ranges else ())


RULES = list(_load_rules())


def _expand_pattern(pattern: str, depth: int, random: Random) -> str:
    return _CLASS.sub(lambda match: generate_formula(match[0], depth, random), pattern)


def generate_formula(kind: str, depth: int, random: Random) -> str:
    base_cases, productions = GRAMMAR[kind]
    if depth <= 0 or random.random() < 0.3:
        text = random.choice(base_cases.split())
    else:
        text = _expand_pattern(random.choice(productions.split()), depth - 1, random)
    return text if text.isalnum() else f"({text})"


def generate_case(random: Random) -> Case:
    while True:
        if claim := _instantiate_rule(random.choice(RULES), random):
            return claim


def _instantiate_rule(rule: Rule, random: Random) -> Case | None:
    names = sorted(set(_PLACEHOLDER.findall(rule.left + " " + rule.right)))
    default_classes = {name: "int" if name in "NM" else "term" if name in "FG" else "any" for name in names}
    classes, is_valid = default_classes | (rule.preconditions or {}), rule.preconditions is not None
    mutation = random.choice(("none", "none", "none", "precondition", "precondition", "token")) if is_valid else "none"
    if mutation == "precondition" and rule.preconditions:
        name = random.choice(sorted(rule.preconditions))
        classes[name] = random.choice(INTEGER_CLASSES if name in "NM" else list(GRAMMAR)[:-1])
    depth = random.choice((0, 1, 1) if rule.reference else (0, 1, 2, 2, 3))
    substitutions = {
        name: generate_formula(classes[name], min(depth, 1) if name in "NMFG" else depth, random) for name in names
    }
    free = [name for name in names if classes[name] == "any" and name in rule.left]
    is_partial = (
        bool(free)
        and not rule.reference
        and "sum" not in rule.left
        and "prod" not in rule.left
        and random.random() < 0.2
    )
    if is_partial:
        substitutions[random.choice(free)] = f"({_expand_pattern(random.choice(PARTIAL), 1, random)})"
    left, right, reference = (
        _PLACEHOLDER.sub(lambda match: substitutions[match[0]], text)
        for text in (rule.left, rule.right, rule.reference or rule.left)
    )
    relation = rule.relation
    if mutation == "token":
        relation, right = (
            (_STRICTER[relation], right) if relation in _STRICTER else (relation, _mutate_formula(right, random))
        )
    if relation == "=" and not rule.reference and not is_partial and random.random() < 0.3:
        left, right, reference = right, left, right
    if relation == "=" and rule.kind != "optima" and random.random() < 0.3:
        context = _expand_pattern(random.choice(CONTEXTS), 1, random)
        left, right, reference = (context.replace("_", f"({text})") for text in (left, right, reference))
    used = sorted(set(re.findall(r"\b[a-z]\b", f"{left} {right}")) & set(SYMBOLS))
    truth = _decide_truth(reference, relation, right, used, is_valid and mutation == "none", random)
    if truth is None:
        return None
    bound_only = "ki" if rule.kind != "indices" else ""
    assume = tuple(assumption for name in used if name not in bound_only for assumption in SYMBOLS[name][0])
    text = f"{left} {relation} {right}"
    if random.random() < 0.5:
        writer = SourceWriter(random, "latex")
        text = f"{writer.write_source(left)} {_LATEX_RELATIONS.get(relation, relation)} {writer.write_source(right)}"
    return Case(rule.kind, text, truth, assume + rule.ranges, kernel_claim="" if truth else text)


def _mutate_formula(text: str, random: Random) -> str:
    sites = [(match, new) for old, new in MUTATIONS for match in re.finditer(old, text)]
    match, new = random.choice(sites)
    return text[: match.start()] + new + text[match.end() :]


def _decide_truth(
    left: str, relation: str, right: str, names: list[str], is_theorem: bool, random: Random
) -> bool | None:
    holds = False
    for _ in range(5 if is_theorem else 25):
        point = {name: _sample_value(name, random) for name in names}
        result = evaluate_claim(left, relation, right, point)
        if result == "right undefined" and all(
            evaluate_claim(left, relation, right, nearby_point) == "right undefined"
            for nearby_point in _get_nearby_points(point)
        ):
            result = "fails"
        if result == "fails" and is_theorem:
            raise AssertionError(f"a rule is wrong: {left} {relation} {right} at {point}")
        if result == "fails":
            return False
        holds |= result == "holds"
    return True if holds and is_theorem else None


def _sample_value(name: str, random: Random) -> Any:
    if name not in "zs":
        return random.choice(SYMBOLS[name][1])
    elements = random.choices(SYMBOLS[name][1], k=11)
    return lambda index: elements[index % len(elements)]


def _get_nearby_points(point: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield admissible points near `point`, to distinguish an undefined region from a removable singularity."""

    def perturb_value(name: str, value: Any, step: int) -> Any:
        shift = Fraction(step * ord(name), 100_003)
        if name in "zs":
            return lambda index: value(index) + shift / (index * index + 2)
        if name in "jkinm":  # distinct strides, so that the point leaves a line such as j - n = -1
            return value + step * (1 + "jkinm".index(name))
        return value - shift if name == "w" and value else value + shift

    return ({name: perturb_value(name, value, step) for name, value in point.items()} for step in (1, 2))
