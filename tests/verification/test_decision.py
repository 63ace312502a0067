"""`Decision.from_proof` is the only source of `proved`, and verdicts combine to the weakest."""

import ast
import json
from pathlib import Path

import pytest

import bayes_sym
from bayes_sym import read, tactics
from bayes_sym.verification import Decision, Verdict, combine_decisions, combine_verdicts

PACKAGE = Path(bayes_sym.__file__).parent
# The enum with its identity element, and the one constructor.
DEFINING_FILES = {"verification/verdict.py": 3, "verification/decision.py": 1}
EXPECTATION_NAMES = ("expect", "expected")


def is_proved_literal(node):
    if isinstance(node, ast.Attribute):
        return node.attr == "PROVED"
    return isinstance(node, ast.Constant) and node.value == "proved"


def iterate_readers(node):
    """Yield the children of `node` in which a verdict is only compared, looked up or expected."""
    if isinstance(node, ast.Compare):
        yield from (node.left, *node.comparators)
    elif isinstance(node, ast.Dict):
        yield from filter(None, node.keys)
    elif isinstance(node, ast.Subscript):
        yield node.slice
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "fromkeys":
        yield node.args[0]
    elif isinstance(node, ast.AnnAssign) and getattr(node.target, "id", "") in EXPECTATION_NAMES and node.value:
        yield node.value
    elif isinstance(node, ast.arguments):
        defaults = zip(node.kwonlyargs, node.kw_defaults, strict=True)
        yield from (default for argument, default in defaults if default and argument.arg in EXPECTATION_NAMES)


def find_proved_values(source):
    """Return the numbers of the lines in which `source` uses `proved` as a value."""
    nodes = list(ast.walk(ast.parse(source)))
    readers = [reader for node in nodes for reader in iterate_readers(node)]
    allowed = {part for reader in readers for part in (reader, *getattr(reader, "elts", ()))}
    return [node.lineno for node in nodes if is_proved_literal(node) and node not in allowed]


@pytest.mark.slow
def test_only_from_proof_creates_proved():
    violations = {}
    for path in PACKAGE.rglob("*.py"):
        name, lines = path.relative_to(PACKAGE).as_posix(), find_proved_values(path.read_text("utf-8"))
        if len(lines) > DEFINING_FILES.get(name, 0):
            violations[name] = lines
    assert violations == {}


@pytest.mark.parametrize(
    ("source", "is_violation"),
    [
        ("Decision('proved')", True),
        ("verdict = Verdict.PROVED if a == b else other", True),
        ("step._replace(verdict=Verdict.PROVED) == other", True),
        ("verdict in (Verdict.PROVED, Verdict.CHECKED)", False),
        ("{Verdict.PROVED: 0}", False),
    ],
)
def test_source_scan_separates_values_from_comparisons(source, is_violation):
    assert bool(find_proved_values(source)) == is_violation


def test_from_proof_keeps_side_conditions():
    proof = tactics.prove(read("(x^2 - 1)/(x - 1) = x + 1"), ())
    assert proof.conditions
    assert Decision.from_proof(proof).conditions == proof.conditions


def test_from_proof_rejects_a_failure():
    with pytest.raises(TypeError, match="must be a kernel.Proof"):
        Decision.from_proof(tactics.prove(read("1 = 2"), ()))


def test_verdict_behaves_as_its_string():
    assert Verdict.PROVED == "proved"
    assert (json.dumps(Verdict.PROVED), repr(Verdict.PROVED), f"{Verdict.PROVED:<7}") == (
        '"proved"',
        "'proved'",
        "proved ",
    )


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [("definition proved", "proved"), ("proved checked", "checked"), ("refuted undecided checked", "refuted")],
)
def test_conjunction_has_the_weakest_verdict(verdicts, expected):
    assert combine_verdicts(map(Verdict, verdicts.split())) == expected


def test_conjunction_merges_conditions():
    first, second = read("a > 0"), read("b > 0")
    decisions = Decision(Verdict.CHECKED, conditions=(first,)), Decision(Verdict.CHECKED, conditions=(second, first))
    assert combine_decisions(decisions).conditions == (first, second)
