"""A `Proof` is immutable, and only the kernel constructs one."""

import ast
from pathlib import Path

import pytest

from bayes_sym import kernel, read

PACKAGE_DIRECTORY = Path(kernel.__file__).parents[1]


def test_proof_cannot_be_forged_or_modified(prove_text):
    with pytest.raises(TypeError, match="only the kernel"):
        kernel.Proof(object(), claim=read("1 = 2"))
    with pytest.raises(AttributeError, match="immutable"):
        prove_text("1 + 1 = 2").claim = read("1 = 2")
    with pytest.raises(TypeError, match="must be a Proof"):
        prove_text("1 = 2", using=[kernel.ProofFailure("no proof")])


def test_only_the_kernel_constructs_a_proof():
    paths = set()
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        source = path.read_text("utf-8")
        if "_CONSTRUCTOR_TOKEN" in source or "conclude_attempt" in source:
            paths.add(path)
        elif "Proof(" in source:
            callees = {ast.unparse(node.func) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)}
            assert not any(name.rpartition(".")[2] == "Proof" for name in callees), path
    relative_paths = {path.relative_to(PACKAGE_DIRECTORY).as_posix() for path in paths}
    assert relative_paths == {
        "kernel/proof.py",
        "kernel/prover.py",
        "kernel/inference_rules.py",
        "kernel/limit_rules.py",
    }
