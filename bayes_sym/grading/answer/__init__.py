"""Mark one answer against its key. Other packages import from this module only."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bayes_sym.grading.answer.key import Key, get_key_options, make_key
from bayes_sym.grading.answer.marking import check, is_correct_answer, mark_answer, mark_answers
from bayes_sym.grading.answer.results import Check, Step
from bayes_sym.grading.answer.syntax.remarks import find_reservation

if TYPE_CHECKING:
    from bayes_sym.grading.answer.grouping import compute_group_id
    from bayes_sym.grading.answer.preview import Reading, read_answer
    from bayes_sym.grading.answer.question import apply_question
    from bayes_sym.grading.answer.validation import KeyDescription, describe_key, validate_key

# The module of each name that marking one answer does not need.
_LAZY_MODULES = {
    "compute_group_id": "grouping",
    "apply_question": "question",
    "Reading": "preview",
    "read_answer": "preview",
    "KeyDescription": "validation",
    "describe_key": "validation",
    "validate_key": "validation",
}

__all__ = [
    "Check",
    "Key",
    "KeyDescription",
    "Reading",
    "Step",
    "apply_question",
    "check",
    "compute_group_id",
    "describe_key",
    "find_reservation",
    "get_key_options",
    "is_correct_answer",
    "make_key",
    "mark_answer",
    "mark_answers",
    "read_answer",
    "validate_key",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)
