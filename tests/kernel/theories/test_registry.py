"""The theory registry: coverage of the core functions, lazy loading, and the extension points."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from bayes_sym import kernel, read, tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import call, node, number, symbol
from bayes_sym.core.functions import FUNCTIONS, Category
from bayes_sym.kernel import theories
from bayes_sym.kernel.theories.definitions import DEFINITIONS
from bayes_sym.tactics import search

INTERNAL_FUNCTIONS = {"logabs", "gap"}


def test_each_core_function_has_exactly_one_rule():
    loaded = map(theories.load_theory, theories.REGISTRATIONS)
    ruled = [name for theory in loaded for name in (*theory.functions, *theory.lazy_functions)]
    assert sorted([*ruled, *DEFINITIONS, "indicator"]) == sorted({*FUNCTIONS, *INTERNAL_FUNCTIONS})


@pytest.mark.parametrize(
    "name", [name for name, entry in FUNCTIONS.items() if entry.category in (Category.ELEMENTARY, Category.SPECIAL)]
)
def test_each_smooth_function_has_a_derivative_in_some_argument(name):
    x, arity = symbol("x"), FUNCTIONS[name].arities[0]
    position = 1 if name in ("polygamma", "lowergamma", "gammainc", "gammaincinv", "besseli") else 0
    args = [x if index == position else number(2) for index in range(arity)]
    assert kernel.differentiate(call(name, *args), x) != number(0)


@pytest.mark.parametrize("name", theories.REGISTRATIONS)
def test_registration_lists_the_rules_of_the_theory(name):
    theory = theories.load_theory(name)
    assert {*theory.operators, *theory.functions, *theory.lazy_functions, *theory.assumptions} == set(
        theories.REGISTRATIONS[name]
    )


def test_scalar_proof_does_not_import_the_integration_theory():
    script = (
        "import sys; from bayes_sym import read, tactics; assert tactics.prove(read('exp(x)^2 = exp(2x)'));"
        "print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "bayes_sym.kernel.theories.exp_log" in modules
    assert "bayes_sym.kernel.theories.integration" not in modules


def check_divisor_certificate(claim, assumptions, quotient):
    """Check the toy claim `m ≈ n`, read as "m divides n", whose certificate is the quotient."""
    divisor, dividend = claim.args
    if divisor.p * quotient != dividend.p:
        raise kernel.RuleNotApplicable("the quotient is wrong")
    return theories.CheckedCertificate(frozenset({"division"}), steps=(kernel.ProofStep("division", "divide"),))


@pytest.fixture
def toy_theory(monkeypatch):
    """Register a theory with an operator rule, a lemma and a certificate checker, and a search for its certificates."""
    theory = theories.Theory(
        operators={ops.BETWEEN: lambda scope, expr: scope.normalize(expr.args[2] - expr.args[1])},
        lemmas={"division": kernel.Lemma("Division", "$m$ divides $m q$.")},
        check_certificate=check_divisor_certificate,
    )
    finder = SimpleNamespace(find_certificate=lambda claim, assumptions: claim.args[1].p // claim.args[0].p)
    monkeypatch.setitem(sys.modules, "bayes_sym.kernel.theories.toy", SimpleNamespace(THEORY=theory))
    monkeypatch.setitem(sys.modules, "bayes_sym.tactics.toy", finder)
    monkeypatch.setitem(theories.REGISTRATIONS, "toy", (ops.BETWEEN,))
    monkeypatch.setitem(search.CERTIFICATE_SEARCHES, "toy", (ops.APPROX,))
    theories.find_theory.cache_clear()
    yield
    theories.find_theory.cache_clear()


def test_registered_operator_is_normalized(toy_theory):
    length = node(ops.BETWEEN, symbol("t"), symbol("a"), symbol("b"))
    assert tactics.prove(node(ops.EQ, read("b - a"), length))
    assert not tactics.prove(node(ops.EQ, read("a - b"), length))


def test_certificate_yields_a_proof_only_if_it_checks(toy_theory):
    proof = tactics.prove(node(ops.APPROX, 3, 12))
    assert [kernel.LEMMAS[key].title for key in proof.lemmas] == ["Division"]
    assert [step.description for step in proof.build_steps()] == ["divide"]
    assert tactics.prove(node(ops.APPROX, 5, 12)).reason == "the quotient is wrong"
    assert not tactics.prove(node(ops.APPROX, 3, 12), avoid=["division"])


def test_theory_without_a_checker_accepts_no_certificate():
    assert not kernel.prove_by_certificate("exp_log", read("1 = 2"), (), None)
