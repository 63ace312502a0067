"""Oversized claims end within their time and memory limits."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bayes_sym import InputError, prove

OVERSIZED_CLAIMS = [
    "9^9^9^9 = 1",
    "(10^9)! = 1",
    "(a+b+c+d)^500 = 1 + (d+c+b+a)^499",
    "sum(1/k, k, 1, 10^12) = 1",
    "sum(sum(sum(sin(i*j*k), k, 1, 1000), j, 1, 1000), i, 1, 1000) = 1",
    "integral(integral(integral(sin(x*y*z), x, 0, 1), y, 0, 1), z, 0, 1) = 1",
    "(" * 10_000 + "x" + ")" * 10_000 + " = 1",
    "x + " * 250_000 + "x = 1",
    "__import__('os').system('exit') = 1",
]


def get_verdict(claim):
    try:
        return prove(claim, timeout=1).verdict
    except InputError:
        return "refused"


@pytest.mark.slow
def test_oversized_claims_terminate_in_threads_without_affecting_others():
    ordinary = ["log(2) + log(3) = log(6) + 10^(-300)", "exp(x)^2 = exp(2x)"] * 4
    with ThreadPoolExecutor(4) as pool:
        verdicts = list(pool.map(get_verdict, OVERSIZED_CLAIMS))
        assert list(pool.map(get_verdict, ordinary)) == ["refuted", "proved"] * 4
    assert set(verdicts) <= {"refuted", "undecided", "refused"}


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
@pytest.mark.slow
def test_oversized_claims_stay_within_the_memory_limit():
    import resource

    process = subprocess.run(
        [sys.executable, "-m", "bayes_sym", "prove", "--batch", "-", "--json", "--jobs", "2", "--timeout", "0.5"],
        input="".join(json.dumps({"claim": claim}) + "\n" for claim in OVERSIZED_CLAIMS),
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
    )
    verdicts = [json.loads(line)["verdict"] for line in process.stdout.splitlines()]
    assert len(verdicts) == len(OVERSIZED_CLAIMS) and set(verdicts) <= {"refuted", "undecided", "unreadable"}


@pytest.mark.slow
def test_ordinary_claim_imports_no_large_library():
    script = (
        "import sys, bayes_sym; bayes_sym.prove('x(x+1) = x^2 + x'); bayes_sym.prove('x = 2');"
        "print({'sympy', 'mpmath', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
