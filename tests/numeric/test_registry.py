import subprocess
import sys

import pytest

from bayes_sym import numeric, read
from bayes_sym.core import ops
from bayes_sym.core.expr import node, symbol
from bayes_sym.numeric import registry
from bayes_sym.numeric.counterexamples.search import find_counterexample
from bayes_sym.numeric.counterexamples.tester import ClaimTester

REFERENCES = [
    *registry.OPERATOR_COMPILERS.values(),
    *registry.FUNCTION_COMPILERS.values(),
    *registry.SEARCH_STAGES,
    *registry.CLAIM_TESTERS.values(),
]


@pytest.mark.parametrize("reference", sorted(set(REFERENCES)))
def test_every_reference_resolves(reference):
    assert callable(registry.load_entry(reference))


def test_registered_compiler_evaluates_its_operator(monkeypatch):
    monkeypatch.setitem(registry.OPERATOR_COMPILERS, ops.BETWEEN, "calculus.limits:compile_operator")
    index = symbol("k")
    assert float(numeric.approximate(node(ops.BETWEEN, index + 2, index, 5))) == 7


def test_registered_tester_replaces_the_search(monkeypatch):
    class StagelessTester(ClaimTester):
        search_stages = ()

    monkeypatch.setattr(registry, "StagelessTester", StagelessTester, raising=False)
    monkeypatch.setitem(registry.CLAIM_TESTERS, ops.LT, "registry:StagelessTester")
    assert find_counterexample(numeric.create_tester(read("x <= 1"), ())) is not None
    assert find_counterexample(numeric.create_tester(read("x < 1"), ())) is None


def test_scalar_spot_check_imports_no_optional_module():
    code = "import sys; from bayes_sym import prove; prove('x = 2 x'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    for name in ("numpy", "mpmath", "numeric.optimization", "numeric.integration", "extreme_search"):
        assert name not in modules
