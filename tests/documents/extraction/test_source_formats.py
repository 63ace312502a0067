"""Each source format yields its formulas at their own lines, and nothing from code or comments."""

import json
from pathlib import Path

import pytest

from bayes_sym import audit

TRUE_STEP, FALSE_STEP = r"(a+b)^2 = a^2 + 2ab + b^2", r"(a-b)^2 = a^2 + 2ab + b^2"


def make_notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": [text]} for kind, text in cells]})


@pytest.mark.parametrize(
    ("name", "template", "line"),
    [
        ("a.md", "It costs $5 or $6.\n\n```python\n$$STEP$$\n```\n\n```math\nSTEP\n```\n", 8),
        ("a.qmd", "---\ntitle: x\n---\n<!-- $$STEP$$ -->\n$$\nSTEP\n$$ {#eq-a}\n", 6),
        ("a.Rmd", "```{r}\nx$a = y$b\n```\r\n\\[ STEP \\]\r\n", 4),
        ("a.Rmd", "\\begin{equation}\nSTEP (\\#eq:square)\n\\end{equation}", 2),
        ("a.tex", "% $$STEP$$\n\\begin{equation}\\label{e}\nSTEP\n\\end{equation}\n", 3),
        ("a.md", "```{math}\n:label: eq1\n:nowrap:\n\nSTEP\n```\n", 5),
        ("a.md", "```{math}\n---\nlabel: eq1\n---\nSTEP\n```\n", 5),
        ("a.md", "```{math}\n2(x+1) = 2x + 2\n\nSTEP\n```\n", 4),
        ("a.tex", "\\newcommand{\\eq}[1]{\\begin{align}#1\\end{align}}\n\\eq{\nSTEP}", 3),
        ("a.tex", "\\newenvironment{eqn}{\\begin{equation}}{\\end{equation}}\n\\begin{eqn}STEP\\end{eqn}", 2),
        ("a.tex", "\\[ 2(x+1) = 2x + 2 \\hskip 2em STEP \\]", 1),
        ("a.tex", "\\[ 2(x+1) = 2x + 2 \\hspace{.3\\textwidth} STEP \\]", 1),
        ("a.tex", "\\[ 2(x+1) = 2x + 2 ~~~~ STEP \\]", 1),
        ("a.tex", "\\begin{align} STEP && \\text{expand} \\end{align}", 1),
        ("a.tex", "\\begin{align} x &= 1 \\\\ \\onslide<2->{STEP \\\\} \\end{align}", 1),
        ("a.md", ":::{math}\nSTEP\n:::\n", 2),
        ("a.md", "% $$STEP$$\n\nThus {math}`STEP`.", 3),
        ("a.md", "````{prf:lemma} Title\n```{code-cell}\n$$STEP$$\n```\n$$STEP$$\n````\n", 5),
        ("a.md", "```{note}\nText\n```\n\n$$STEP$$\n\n```\n$$STEP$$\n```", 5),
    ],
)
def test_false_step_is_located_and_code_is_skipped(audit_text, name, template, line):
    result = audit_text(template.replace("STEP", FALSE_STEP), name)
    assert [step.line for step in result.refuted] == [line]
    assert not any(step.is_open for step in result.steps)


@pytest.mark.parametrize("first_row", ["&(a-b)^2", r"\lefteqn{(a-b)^2}", r"&(a-b) \\ &\quad \times (a-b)"])
def test_first_row_without_relation_is_the_left_side(audit_text, first_row):
    result = audit_text(rf"\[ x = 1 \] \begin{{align}} {first_row} \\ &= a^2 + 2ab + b^2 \end{{align}}", "a.tex")
    assert [step.right for step in result.refuted] == ["a^2 + 2ab + b^2"]


@pytest.mark.parametrize(
    "step",
    [r"\qty(a+1)^2 = \pqty{1+a}^2", r"\eval{x^2}_0^2 = 4", r"\norm{\vb{x}}^2 = \vb{x}^T \vb{x}"],
)
def test_physics_macros_are_expanded(audit_text, step):
    assert audit_text(rf"\[ {step} \]", "a.tex").confirmed


def test_notebook_location_names_the_cell(audit_text):
    text = make_notebook(("code", f"$${FALSE_STEP}$$"), ("markdown", f"So\n$${FALSE_STEP}$$"))
    assert [str(step.place) for step in audit_text(text, "a.ipynb").refuted] == ["a.ipynb:cell 2:2"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_are_read(write_source, encoding):
    Path("a.tex").write_bytes(f"Théorème de Bayes\r\n\\[ {FALSE_STEP} \\]".encode(encoding))
    assert [step.line for step in audit("a.tex").refuted] == [2]


def test_included_file_is_audited_once_with_parent_macros(write_source):
    write_source("notes/main.tex", "\\newcommand{\\sq}[1]{(#1)^2}\n\\input{part}\n")
    write_source("notes/part.tex", "\\input{main}\n$$\\sq{a-b} = a^2 + 2ab + b^2$$\n")
    assert [str(step.place) for step in audit("notes").refuted] == ["notes/part.tex:2"]


def test_quarto_include_is_relative_to_project_root(write_source, audit_text):
    write_source("book/_quarto.yml", "")
    write_source("book/_macros.qmd", r"$$\newcommand{\sq}[1]{(#1)^2}$$")
    assert audit_text("{{< include /_macros.qmd >}}\n\n$$\\sq{2a} = 4a^2$$", "book/part/one.qmd").confirmed


def test_bookdown_chapter_uses_macros_of_index(write_source, audit_text):
    write_source("index.Rmd", f"---\nsite: bookdown::bookdown_site\n---\n\\newcommand{{\\rate}}{{r}}\n$${FALSE_STEP}$$")
    assert [step.verdict for step in audit_text(r"$$(2\rate)^2 = 4r^2$$", "01-rates.Rmd").steps] == ["proved"]


@pytest.mark.parametrize(
    "step",
    [
        r"\dv{t} t^3 = 3t^2",
        r"\dv{t}(t^3 + t) = 3t^2 + 1",
        r"\dv{(t^3)}{t} = 3t^2",
        r"\dv[2]{t} t^3 = 6t",
        r"\pdv{s} s^2 t = 2st",
        r"(2 \hspace{1pt} a)^2 = 4 \hspace{2pt} a^2",
    ],
)
def test_builtin_macro_expands_at_its_own_line(audit_text, step):
    (result,) = audit_text(f"\n\\[ {step} \\]", "a.tex").steps
    assert (result.verdict, result.line, result.end_line) == ("proved", 2, 2)


def test_wide_hspace_separates_statements(audit_text):
    result = audit_text(rf"\[ {TRUE_STEP} \hspace{{1cm}} {FALSE_STEP} \]", "a.tex")
    assert [step.verdict for step in result.steps] == ["proved", "refuted"]


def test_infinitely_recursive_macro_is_unreadable(audit_text):
    (step,) = audit_text("\\def\\a{\\a\\a}\n$$\\a = 1$$", "a.tex").steps
    assert step.verdict == "unreadable"
