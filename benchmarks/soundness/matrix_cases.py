"""Generate claims and answers about matrices.

A claim is an instance of a rule of matrix_rules.txt, perhaps with a mutation. It is true if its rule is, and
false if the oracle finds a point where it fails. Any other is discarded.
"""

import re
from pathlib import Path
from random import Random

from benchmarks.soundness.case import Case, wrap_answer
from benchmarks.soundness.matrix_oracle import are_close, draw_point
from benchmarks.soundness.source_notations import NOTATIONS, SourceWriter

RULES = [
    line
    for line in Path(__file__).with_name("matrix_rules.txt").read_text("utf-8").splitlines()
    if not line.startswith("#")
]
ASSUMPTIONS = (
    *("A, B, C, D, F, P, Q, S, Z matrix(n, n)", "M, R matrix(m, m)", "X, Y matrix(n, m)", "w vector(m)"),
    *("u, v, x_i, y, z vector(n)", "P, R positive definite", "Q orthogonal", "S symmetric", "D, F diagonal"),
    *("a > 0", "N positive integer", "y ~ Normal(u, P)"),
)
# For each class (general, symmetric, definite, orthogonal, diagonal, wide or tall, vector): names and productions.
CLASSES = {
    "G": ("A B C A B S P", "$G+$G $G-$G $G@$G $G.T inv($P) c*$G $G+$W@$W.T $G+$V@$V.T $O@$G eye(n)+$G"),
    "S": ("S P D", "$S+$S c*$S A+A.T inv($P) X@X.T A@$S@A.T"),
    "P": ("P P (a*eye(n))", "$P+$P a*$P inv($P) $P+X@X.T $P+u@u.T Q@$P@Q.T"),
    "O": ("Q Q.T", "$O@$O -$O"),
    "D": ("D F", "$D+$D $D@$D c*$D"),
    "W": ("X Y", "$W+X $P@$W $W@R a*$W"),
    "V": ("u v", "$V+$V $G@$V $W@w c*$V"),
}
MUTATIONS = (
    *((r"\.T", ""), (r"inv\(", "("), (r" \+ ", " - "), (r" - ", " + "), (r"\bn\b", "m"), (r"\bm\b", "n")),
    *((r"\$G(?!\d)", "$G2"), (r"\$[SPOD]", "$G"), (r"\$G(?=\W)", "$G.T"), (r"\$V2", "$V"), (r"\ba\b", "c")),
    (r"(\$\w+) @ (\$\w+)", r"\2 @ \1"),
)
_BOLD_NAMES = "ABCDFMPQRSXYZuvwyz"
_SIZES = ((3, 2), (2, 3), (1, 1), (2, 2), (4, 3))


def generate_formula(name: str, depth: int, random: Random) -> str:
    names, productions = CLASSES[name]
    if not depth:
        return random.choice(names.split())
    production = random.choice(productions.split())
    return (
        "("
        + re.sub(r"\$(\w)", lambda match: generate_formula(match[1], random.randrange(depth), random), production)
        + ")"
    )


def _convert_to_input(source: str) -> str:
    """Return the oracle's Python `source` without its lambdas and marks of scalars."""
    source = re.sub(r"lambda [zZy]: |scalar", "", source)
    while (start := source.rfind("sum(lambda x_i: ")) >= 0:
        depths = [source[start:stop].count("(") - source[start:stop].count(")") for stop in range(len(source) + 1)]
        stop = depths.index(0, start + 4) - 1
        source = f"{source[:start]}sum({source[start + 16 : stop]}, i, 1, N){source[stop + 1 :]}"
    return source


def _find_failure(left: str, right: str, random: Random) -> str:
    """Return "value" or "singular" for the way the claim fails, "undefined" if it has no value, or else ""."""
    result = "undefined"
    for sizes in _SIZES[:4] if "E(" in left else _SIZES:
        outcomes = []
        for _ in range(3):  # a side that is singular at three points is taken to be so everywhere
            point = draw_point(random, *sizes)
            values = []
            try:
                for side in (left, right):
                    values.append(eval(side, point))  # the generator wrote it
            except ZeroDivisionError:
                outcomes.append(len(values))
                continue
            if not are_close(*values):
                return "value"
            result = result.replace("undefined", "")
            break
        if outcomes == [1, 1, 1] and sizes != (1, 1):
            result = "singular"
    return result


def _generate_claim(random: Random) -> tuple[str, str, str, bool, str]:
    """Return the kind of a claim, the source of its sides, its truth, and how it fails."""
    while True:
        kind, _, rule = random.choice(RULES).partition(": ")
        is_valid = not kind.startswith("!")
        if is_valid and random.random() < 0.45:
            pattern, replacement = random.choice(MUTATIONS)
            if not (matches := list(re.finditer(pattern, rule))):
                continue
            match, is_valid = random.choice(matches), False
            rule = rule[: match.start()] + match.expand(replacement) + rule[match.end() :]
        depth = random.choice((0, 1, 1, 2))
        formulas = {
            name: generate_formula(name[1], random.randint(0, depth), random)
            for name in sorted(set(re.findall(r"\$\w+", rule)))
        }
        left, right = re.sub(r"\$\w+", lambda match: formulas[match[0]], rule).split(" = ")  # noqa: B023
        try:
            failure = _find_failure(left, right, random)
        except TypeError:  # a shape error
            continue
        if (is_valid and not failure) or (not is_valid and failure in ("value", "singular")):
            return kind.removeprefix("! "), _convert_to_input(left), _convert_to_input(right), is_valid, failure
        if is_valid and failure == "value":
            raise AssertionError(f"the rule is false: {left} = {right}")


def generate_case(random: Random) -> Case:
    kind, left, right, is_true, failure = _generate_claim(random)
    is_algebraic = kind not in ("gradient", "sum", "moment", "block") and "grad" not in left
    notation = random.choice(NOTATIONS if is_algebraic else [item for item in NOTATIONS if item != "r"])
    writer = SourceWriter(random, notation, _BOLD_NAMES * (random.random() < 0.4))
    text = f"{writer.write_source(left)} = {writer.write_source(right)}"
    # The kernel may prove a claim whose right side is singular, since it lists that as a condition.
    kernel_claim = "" if is_true or kind == "vacuous" or failure == "singular" else text
    if random.random() < 0.6:
        return Case(kind, text, is_true, ASSUMPTIONS, "", kernel_claim)
    reference = SourceWriter(random, random.choice(("latex", "plain"))).write_source(left)
    answer = wrap_answer(random, writer.write_source(right), notation)
    return Case(kind, answer, is_true, ASSUMPTIONS, reference, kernel_claim)
