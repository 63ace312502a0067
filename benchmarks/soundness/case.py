"""A generated case, and the words that may stand around an answer."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

# In each template, @ is the value.
NEUTRAL_TEMPLATES = (
    "@|@|@|@|$@$|@.|Answer: @|The estimate is @.|So we get @|posterior mean = @|@, which is the answer"
    "|Using Bayes' theorem, the result is @.|@ since the prior is conjugate|final answer = @"
).split("|")
LATEX_TEMPLATES = (r"\boxed{@}", r"\(@\)", r"\[ @ \]", r"\text{answer} = @")
CODE_TEMPLATES = ("@", "@", "@  # posterior mean", "print(@)")
CODE_NOTATIONS = ("r", "numpy")


class Case(NamedTuple):
    """The claim `text`, or the answer `text` to `reference`."""

    kind: str
    text: str
    truth: bool | None  # None if words change the value, so that either mark would be a guess
    assume: tuple[str, ...] = ()
    reference: str = ""
    kernel_claim: str = ""  # a false claim that the kernel alone must not prove
    confirm_witness: Callable[[Any], bool] | None = None  # recomputes a witness that has tables

    def __str__(self) -> str:
        reference = f" for {self.reference!r}" if self.reference else ""
        return f"{self.text!r}{reference} is {self.truth} under {self.assume}"


def wrap_answer(random: Random, value: str, notation: str, label: str = "") -> str:
    """Return `value` among words or delimiters that do not change it, and perhaps after `label`."""
    is_code = notation in CODE_NOTATIONS
    templates = [*(CODE_TEMPLATES if is_code else NEUTRAL_TEMPLATES), *(LATEX_TEMPLATES * (notation == "latex"))]
    templates += [f"{label} = @"] * 2 if label else []
    if label and not is_code:
        templates += [f"Therefore {label} = @", f"{label} =\n@", rf"\hat{{{label}}} = @", f"{label}\u0302 = @"]
    return random.choice(templates).replace("@", value)
