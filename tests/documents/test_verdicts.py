"""Short documents, each with one kind of false step or of valid step that resembles one."""

import re
from pathlib import Path

import pytest

MUTATION = re.compile("⟦(.*?)¦(.*?)⟧")


def load_sections(name):
    parts = re.split(r"^# (.*)\n", Path(__file__).with_name(name).read_text("utf-8"), flags=re.MULTILINE)
    return [pytest.param(title, text, id=title) for title, text in zip(parts[1::2], parts[2::2], strict=True)]


@pytest.mark.slow
@pytest.mark.parametrize(("title", "text"), load_sections("valid_steps.md"))
def test_valid_steps_are_not_refuted(audit_text, title, text):
    result = audit_text(text)
    assert not result.refuted, str(result)
    assert len(result.confirmed) >= int(title.rpartition(":")[2]), "\n".join(map(str, result.steps))


@pytest.mark.slow
@pytest.mark.parametrize(("title", "text"), load_sections("false_steps.md"))
def test_false_step_is_refuted_and_its_correction_confirmed(audit_text, title, text):
    line = text[: text.index("⟦")].count("\n") + 1
    mutated, corrected = audit_text(MUTATION.sub(r"\1", text)), audit_text(MUTATION.sub(r"\2", text))
    assert mutated.refuted, "\n".join(map(str, mutated.steps))
    assert all(step.line <= line <= step.end_line and step.witness for step in mutated.refuted)
    assert not corrected.refuted, str(corrected)
    assert len(corrected.confirmed) > len(mutated.confirmed), "\n".join(map(str, corrected.steps))


@pytest.mark.parametrize("name", ["c", "d", "w", r"\kappa"])
@pytest.mark.parametrize("prose", ["Expanding gives", "We need to expand", "If we want the square, we must write"])
def test_verdict_is_independent_of_symbol_names_and_wording(audit_text, name, prose):
    (step,) = audit_text(f"{prose}\n$$({name} + 2 b)^2 = {name}^2 - 4 {name} b + 4 b^2$$").steps
    assert step.verdict == "refuted"


@pytest.mark.parametrize(("last_side", "error_count"), [("a^2 + 2 a b + b^2", 1), ("a^2 - 2 a b - b^2", 2)])
def test_one_wrong_side_is_reported_once(audit_text, last_side, error_count):
    result = audit_text(f"$$ s = (a + b)^2 = a^2 - 2 a b + b^2 = {last_side} $$")
    assert len(result.refuted) == error_count


@pytest.mark.parametrize(("label", "confirmed_count"), [(r"\label{eq:c}", 1), ("", 0)])
def test_labelled_definition_applies_in_later_sections(audit_text, label, confirmed_count):
    text = rf"\section{{A}} \begin{{equation}} c = a + b {label} \end{{equation}} \section{{B}} \[ 2 c = 2 a + 2 b \]"
    assert len(audit_text(text, "page.tex").confirmed) == confirmed_count


def test_repair_search_does_not_scale_the_condition_of_an_indicator(audit_text):
    (step,) = audit_text(r"$$ E[2 \cdot \mathbf{1}[t \le m] - 1] = 0 $$").steps
    assert "internal error" not in step.reason
