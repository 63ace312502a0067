"""Math-Verify as a batch command, used as its README shows. It takes no assumptions."""

import logging

from math_verify import parse, verify
from measurement import Case, serve_batch


def mark_answer(case: Case) -> str:
    reference, answer = (parse(_add_delimiters(case[side])) for side in ("reference", "answer"))
    if all(isinstance(candidate, str) for candidate in answer):
        return "unreadable"
    return "correct" if verify(reference, answer) else "incorrect"


def _add_delimiters(text: str) -> str:
    """Math-Verify extracts formulas only between delimiters."""
    return text if "$" in text or r"\(" in text else f"${text}$"


if __name__ == "__main__":
    logging.disable()
    serve_batch(mark_answer)
