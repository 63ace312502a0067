"""The `@derivation` decorator, and the execution of a decorated script to a `Writeup`."""

from __future__ import annotations

import inspect
import re
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bayes_sym.authoring.builder import Derivation
from bayes_sym.authoring.labels import apply_labels, build_notation, label_steps
from bayes_sym.authoring.proof_state import DerivationFailure
from bayes_sym.authoring.registry import Entry
from bayes_sym.authoring.sympy_pass import run_sympy_pass
from bayes_sym.kernel import LEMMAS
from bayes_sym.parsing import UnsupportedNotation
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT, SizeLimitError, TimeLimitError, time_limit
from bayes_sym.verification import CONFIRMED, Verdict
from bayes_sym.verification.writeup import SympyPass, Writeup

Script = Callable[[Derivation], None]


class Definition(Entry):
    """A derivation that can be run."""

    @property
    def title(self) -> str:
        """The first paragraph of the script's docstring."""
        return " ".join((inspect.getdoc(self.script) or self.id).partition("\n\n")[0].split()).removesuffix(".")

    def execute_script(self, timeout: float = DEFAULT_TIMEOUT) -> Derivation:
        """Run the script, the numeric checks and the SymPy pass. An error in the script is raised as `InputError`."""
        builder = Derivation()
        try:
            with time_limit(timeout):
                self.script(builder)
                builder.check_remaining_conclusions()
        except DerivationFailure as failure:
            builder.failure = failure
        except (TimeLimitError, SizeLimitError) as error:
            builder.failure = DerivationFailure(str(error) or f"the time limit of {timeout:g} s has passed")
        except UnsupportedNotation as error:
            builder.failure = DerivationFailure(error.message)
        except Exception as error:
            message = format_script_error(error, self.script.__code__.co_filename)
            raise InputError(f"derivation {self.id}: {message}") from None
        builder.sympy = run_sympy_pass(builder, timeout)
        disagreement = next((answer for answer in builder.sympy.answers if answer.agrees is False), None)
        if disagreement and not builder.failure:
            reason = f"SymPy derives {disagreement.text}, which disagrees with ${to_text(disagreement.statement)}$"
            builder.failure = DerivationFailure(reason)
        return builder

    def run(self, timeout: float = DEFAULT_TIMEOUT) -> Writeup:
        return self.build_writeup(self.execute_script(timeout))

    def build_writeup(self, builder: Derivation) -> Writeup:
        """Return the `Writeup` of the finished `builder`, with the title and summary from the script's docstring."""
        summary = (inspect.getdoc(self.script) or "").partition("\n\n")[2]
        used_keys = {key for step in (*builder.steps, *builder.conclusions) for key in step.lemmas}
        lemmas = {key: lemma for key, lemma in LEMMAS.items() if key in used_keys}
        deriving_ids = [lemma.derived_in for lemma in lemmas.values() if lemma.derived_in]
        answers = (
            replace(each, statement=apply_labels(each.statement, builder.labels)) for each in builder.sympy.answers
        )
        steps, conclusions = (label_steps(each, builder.labels) for each in (builder.steps, builder.conclusions))
        return Writeup(
            id=self.id,
            title=self.title,
            verdict=builder.verdict,
            expected=self.expect,
            topic=self.topic,
            source=self.source,
            summary=summary,
            assumptions=builder.notation.get_assumptions(),
            conclusions=conclusions,
            steps=steps,
            lemmas=tuple(key for key, lemma in lemmas.items() if not lemma.derived_in),
            uses=tuple(dict.fromkeys([*builder.recalled_ids, *deriving_ids])),
            checks=tuple(builder.checks),
            plots=tuple(builder.plots),
            witness=builder.witness,
            reason=builder.failure.reason if builder.failure else "",
            corrected_by=self.corrected_by,
            notation=build_notation(builder.labels, steps, conclusions),
            sympy=SympyPass(tuple(answers)),
        )


def derivation(
    id: str, *, source: str = "", topic: str = "", expect: str = Verdict.PROVED, corrected_by: str = ""
) -> Callable[[Script], Definition]:
    """Mark a function as a derivation. Its docstring gives the title and, after an empty line, the summary.

    `topic` defaults to the first line of the module's docstring. `expect="refuted"` marks a false statement.
    """
    if not isinstance(id, str) or not re.fullmatch(r"\w[\w.-]*", id):
        raise InputError('a derivation needs an id of letters, digits and hyphens, as in @derivation("coin-mle")')
    if expect not in (*CONFIRMED, Verdict.REFUTED):
        raise InputError(f"derivation {id}: expect must be proved, checked or refuted")

    def create_definition(script: Any) -> Definition:
        heading = (script.__globals__.get("__doc__") or "").strip().partition("\n")[0].removesuffix(".")
        return Definition(id, script, source, topic or heading, Verdict(expect), corrected_by)

    return create_definition


def format_script_error(error: BaseException, filename: str) -> str:
    """Return `filename:line: cause`, for the innermost frame of `error` that lies in `filename`."""
    if isinstance(error, SyntaxError) and error.filename == filename:
        return f"{filename}:{error.lineno}: {error.msg}"
    line_numbers = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == filename]
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return f"{filename}:{line_numbers[-1]}: {cause}" if line_numbers else f"{filename}: {cause}"
