"""Fuzz the parser, the document scanner or the sheet reader with atheris. Any exception but `InputError` is a bug.

    pip install atheris
    python benchmarks/fuzz.py parser -max_total_time=60
    python benchmarks/fuzz.py scanner -max_total_time=60
    python benchmarks/fuzz.py sheets -max_total_time=60

Further options go to libFuzzer, which saves an input that fails in the current directory.
"""

import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import atheris

with atheris.instrument_imports(
    include=["bayes_sym.parsing", "bayes_sym.documents", "bayes_sym.grading", "bayes_sym.io"]
):
    from bayes_sym.documents.context.document import DocumentContext
    from bayes_sym.documents.extraction.loader import load_document
    from bayes_sym.grading.course.assignment_file import load_assignment
    from bayes_sym.grading.lms.detection import read_responses
    from bayes_sym.parsing import read_problem
    from bayes_sym.parsing.claim_sentences import read_sentence
    from bayes_sym.parsing.spellings import SIGNS, WORDS
    from bayes_sym.printing import assumptions_to_latex, to_latex, to_text
    from bayes_sym.runtime.errors import InputError

# Bytes choose among whole words, which random letters would seldom spell.
COMMON = [
    *"x n i d f p E B C I 1 2 0.5 dx x_i _{i=1} ^{n} (x) {x} , = + - _ ^ ( ) { } [ ] | \\frac \\sum \\int".split(),
    " ",
]
PHRASES = [" for ", " if ", " then ", " iid ", " as ", "+...+", "X_1,...,X_n", "~N(0,1)", "P(X=1)", "E[X]", "A^t"]
FORMULA = [*COMMON * 8, *SIGNS, *WORDS, *r"\left \right \left. \text{if} \mathrm{d} \bar \hat for all integer".split()]
FORMULA += PHRASES * 4
MARKUP = r"""$$ $ \[ \] \( \) ``` ```math ` % <!-- --> & \\ \quad \Rightarrow #1 \a \b [1] bayes-sym: assume ignore
> : ~ \begin{align} \end{align} \begin{array} \end{array} \newcommand \def \let \DeclareMathOperator
\DeclarePairedDelimiter \overset \underbrace \color \label \input \verb \left. \right.
\sim \in \text{and} \approx .""".split()
DOCUMENT = [*COMMON * 4, *MARKUP * 3, *["\n", "\n\n", "    ", "$$", "=", "$"] * 12, *SIGNS]
HEADERS = [
    "student,q1,q2",
    "name,id,section,section_id,submitted,attempt,71: q1,1.0,72: q2,1.0,n correct,n incorrect,score",
    "Last name,First name,Email address,Status,Started,Completed,Duration,Grade/10.00,Question 1,Response 1,Response 2",
    "Timestamp,Email Address,q1,q1 [Score],q2",
    "ID,Start time,Completion time,Email,Name,q1,q2",
    "Username,Last Name,First Name,Question ID 1,Question 1,Answer 1,Question ID 2,Question 2,Answer 2",
]
CELL_TEXTS = (
    'x/n 1 2.0E+11 1/2 2026-10-05 14:02 a@example.edu Finished - <p> </p> [LaTeX: ] n=>1 " ; Total q1 σ'.split()
)
SHEET = [*CELL_TEXTS, *[",", ",", ",", "\n", " "] * 6, "\t", "\r", "\0", *HEADERS]
SCRATCH = tempfile.TemporaryDirectory()


def build_text(data: bytes, lexemes: list[str]) -> str:
    return "".join(lexemes[(high * 256 + low) % len(lexemes)] for high, low in zip(data[::2], data[1::2], strict=False))


def fuzz_parser(data: bytes) -> None:
    for text in (build_text(data, FORMULA), data.decode("utf-8", "replace")):
        with suppress(InputError):
            read_sentence(text, ())
        for texts, assume in (([text], []), ([], [text])):
            with suppress(InputError):
                problem = read_problem(texts, assume)
                for reading in problem.interpretations + problem.alternatives:
                    assert all(to_text(tree) and to_latex(tree) for tree in reading.exprs)
                    assumptions_to_latex(reading.assumptions)


def fuzz_scanner(data: bytes) -> None:
    text = build_text(data, DOCUMENT)
    for name, content in (("a.md", text), ("a.tex", text), ("b.md", f"$$ x = {text} $$")):
        (path := Path(SCRATCH.name, name)).write_text(content, "utf-8")
        try:
            formulas = load_document(str(path)).formulas
        except InputError:
            continue
        DocumentContext(formulas)


def fuzz_sheets(data: bytes) -> None:
    header = HEADERS[len(data) % len(HEADERS)]
    for content in (f"{header}\n{build_text(data, SHEET)}".encode(), data):
        (path := Path(SCRATCH.name, "responses.csv")).write_bytes(content)
        with suppress(InputError):
            read_responses(path, create_assignment())


@cache
def create_assignment() -> Any:
    (path := Path(SCRATCH.name, "key.toml")).write_text(
        "".join(f'[[problem]]\nid = "q{k}"\nanswer = "x"\n' for k in (1, 2))
    )
    return load_assignment(path)


TARGETS = {"parser": fuzz_parser, "scanner": fuzz_scanner, "sheets": fuzz_sheets}

if __name__ == "__main__":
    target = TARGETS.get(sys.argv.pop(1) if sys.argv[1:] else "") or sys.exit(__doc__)
    atheris.Setup([*sys.argv, "-timeout=10", "-max_len=200"], target)
    atheris.Fuzz()
