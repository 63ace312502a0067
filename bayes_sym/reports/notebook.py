"""Write the recorded SymPy calls as a Jupyter notebook that runs without this package."""

import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from bayes_sym.io.output import SIGNATURE
from bayes_sym.printing import assumptions_to_latex, to_latex
from bayes_sym.reports import messages
from bayes_sym.reports.contents import Contents, Result
from bayes_sym.reports.formats import Markdown
from bayes_sym.verification.writeup import Step, SympyAnswer

_INTRODUCTION = """# Verified derivations, in SymPy

This notebook needs only `sympy` and `mpmath`. For each statement, the first cell holds the SymPy calls that derived
its right side from its left side, as they were recorded, and then compares the answer with the stated one. The second
cell checks the statement itself numerically, with mpmath. Every such cell ends in an assertion.

For an argmax, `left_side` is the objective. `P_X_Y` is the joint probability of X and Y. A random variable is a
function of an outcome `omega` that is uniform between 0 and 1, so an expectation is an integral. The next cells
define the helper functions."""
_HELPER_MODULES = ("sympy_helpers.py", "matrix_helpers.py", "mpmath_helpers.py")
_SETUP_CODE = "import mpmath\nfrom sympy import *\n\nmpmath.mp.dps = 18"
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


class _JupyterMarkdown(Markdown):
    def format_inline_latex(self, latex: str) -> str:
        return f"${latex.strip()}$"


_FORMAT = _JupyterMarkdown()


def render_notebook(contents: Contents) -> str:
    package = files("bayes_sym.algebra.rederivation")
    cells = [("markdown", _INTRODUCTION), ("code", _SETUP_CODE)]
    cells += [("code", (package / name).read_text("utf-8").strip()) for name in _HELPER_MODULES]
    cells += [cell for result in contents.results for cell in _iterate_result_cells(result)]
    notebook = {
        "cells": [_create_cell(index, kind, source) for index, (kind, source) in enumerate(cells)],
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": _KERNEL, "generator": SIGNATURE},
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _create_cell(index: int, kind: str, source: str) -> dict[str, Any]:
    cell = {"cell_type": kind, "id": f"cell-{index}", "metadata": {}, "source": source.splitlines(keepends=True)}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _iterate_result_cells(result: Result) -> Iterator[tuple[str, str]]:
    writeup = result.writeup
    hypotheses = f" for {_FORMAT.format_assumptions(writeup.assumptions)}" if writeup.assumptions else ""
    paragraphs = [
        f"## {result.number}. {_FORMAT.format_prose(writeup.title)}",
        f"{_FORMAT.format_code(writeup.id)}: **{messages.format_verdict(writeup)}**{hypotheses}.",
        *map(_format_step, (*writeup.notation, *writeup.conclusions)),
    ]
    yield "markdown", "\n\n".join(paragraphs)
    for answer in writeup.sympy.answers:
        yield from _iterate_answer_cells(answer)


def _format_step(step: Step) -> str:
    conditions = rf"\quad \text{{for }} {', '.join(assumptions_to_latex(step.conditions))}" if step.conditions else ""
    return f"$${to_latex(step.statement)}{conditions}$$"


def _iterate_answer_cells(answer: SympyAnswer) -> Iterator[tuple[str, str]]:
    description = _FORMAT.format_prose(messages.describe_sympy_answer(answer))
    yield "markdown", f"SymPy on ${to_latex(answer.statement)}$: {description}."
    if answer.agrees is not None:
        yield "code", answer.sympy_code
        yield "code", answer.mpmath_code
