"""User derivations: which are accepted, and how the others fail."""

from pathlib import Path

import pytest

from bayes_sym import InputError, derivation, kernel, verify
from bayes_sym.authoring import numeric_checks
from bayes_sym.authoring.discovery import get_bundled_derivations
from bayes_sym.authoring.proof_state import DerivationFailure, ProofState


def run_script(script, **options):
    return derivation("mine", **options)(script).run(timeout=60)


@pytest.mark.slow
def test_the_example_file_runs_by_path():
    writeups = verify(Path(__file__).parents[2] / "examples/waiting_times.py", timeout=60)
    assert [writeup.verdict for writeup in writeups] == ["proved", "proved", "refuted"]


def test_a_computed_value_must_have_the_stated_form():
    def derive_mle(stated):
        def script(d):
            d.assume("k > 0", "lambda > 0")
            d.conclude(d.argmax("lambda^k exp(-lambda)", over="lambda"), stated)

        return run_script(script)

    assert derive_mle("k").verdict == "proved"
    assert derive_mle("k - 1").verdict == "refuted"


def test_step_with_an_unstated_condition_is_undecided():
    writeup = run_script(lambda d: d.conclude("(x^2 - 1)/(x - 1) = x + 1"))
    assert writeup.verdict == "undecided"
    assert "needs $x - 1 != 0$" in writeup.reason


@pytest.mark.parametrize(("claim", "is_true"), [("B(2, 3) = 1/12", True), ("B(2, 3) = 1/12 + 10^(-25)", False)])
def test_numeric_check_is_independent_of_the_kernel(claim, is_true):
    state = ProofState()
    try:
        numeric_checks.check_at_sampled_points(state, state.read(claim), ())
    except DerivationFailure:
        assert not is_true
    assert bool(state.checks) == is_true


@pytest.mark.parametrize(("mean", "verdict"), [("1/2", "proved"), ("0.51", "undecided")])
def test_a_simulation_can_fail(mean, verdict):
    def script(d):
        d.conclude("integral(x, x, 0, 1) = 1/2")
        d.simulate("uniform draws", lambda generator, size: generator.random(size), mean)

    assert run_script(script).verdict == verdict


def test_witness_must_satisfy_the_assumptions_and_falsify_the_claim():
    def refute_at(x):
        def script(d):
            d.assume("x > 0")
            d.refute("x^2 >= x", "It fails.", x=x)

        return run_script(script, expect="refuted")

    assert refute_at("1/2").verdict == "refuted"
    assert refute_at(2).verdict == "undecided"
    with pytest.raises(InputError, match="breaks the assumption"):
        refute_at(-1)


def test_a_derivation_needs_a_conclusion():
    with pytest.raises(InputError, match="no conclusion"):
        run_script(lambda d: d.step("1 + 1 = 2"))


@pytest.mark.slow
def test_dependencies_are_acyclic(writeups):
    def assert_acyclic(id, ancestors):
        assert id not in ancestors, ancestors
        for dependency in writeups[id].uses:
            assert_acyclic(dependency, (*ancestors, id))

    for id in writeups:
        assert_acyclic(id, ())


@pytest.mark.slow
def test_a_derived_lemma_is_avoided_where_it_is_derived(boards):
    derived = {key: lemma.derived_in for key, lemma in kernel.LEMMAS.items() if lemma.derived_in}
    assert derived
    assert all(key in boards[id].avoided_lemmas for key, id in derived.items())


@pytest.mark.slow
def test_each_result_has_a_numeric_check_and_each_false_one_a_witness(writeups):
    assert all(writeup.checks for writeup in writeups.values())
    assert all(writeups[id].witness for id, each in get_bundled_derivations().items() if each.expect == "refuted")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Var(a X) = a^2 Var(X)", "proved"),
        ("Var(a X) = a Var(X)", "refuted"),
        ("Var(X + theta) = Var(X)", "undecided"),
        ("c(u + v) = c(v + u) + c(u - u)", "undecided"),
    ],
)
def test_types_are_inferred_as_for_a_claim(claim, verdict):
    assert run_script(lambda d: d.conclude(claim)).verdict == verdict


def test_random_variable_inside_an_abbreviation_is_inferred():
    def script(d):
        d.let(L="X Y")
        d.conclude("E[L] = L")

    assert run_script(script).verdict == "refuted"


def test_later_step_does_not_undo_a_refutation():
    def script(d):
        d.refute("x^2 >= x", "It fails.", x="1/2")
        d.step("1 + 1 = 2")

    assert run_script(script).verdict == "refuted"


@pytest.mark.slow
def test_integral_is_computed_and_confirmed():
    assert run_script(lambda d: d.conclude(d.compute("integral(t exp(t), t, 0, 1)"), "1")).verdict == "proved"
