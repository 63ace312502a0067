"""Definitions, special cases and types apply only within their scope."""

import pytest

from bayes_sym import audit


@pytest.mark.parametrize(
    ("template", "is_confirmed"),
    [
        (r"Let $b = a$. STEP", True),
        (r"Let $b = a$. \begin{proof} STEP \end{proof}", True),
        (r"Let $b = a$. \section{General case} STEP", False),
        (r"\section{Equal shapes} Let $b = a$. \section{General case} STEP", False),
        (r"\begin{example} Let $b = a$. \end{example} STEP", False),
        (r"\begin{exercise} Let $b = a$. \end{exercise} STEP", False),
        (r"\begin{exercise} Let $b = a$. \end{exercise} \begin{solution} STEP \end{solution}", True),
        (r"\begin{exercise} Let $b = a$. \end{exercise} \begin{solution} \end{solution} STEP", False),
        (r"\begin{exercise} Let $b = a$. \end{exercise} \textbf{Solution.} STEP", True),
        (r"\begin{problem} Let $b = a$. \end{problem} \textbf{Solution.} \begin{problem} STEP \end{problem}", False),
        (r"\begin{remark} Let $b = a$. \end{remark} STEP", False),
        (r"\begin{enumerate} \item Let $b = a$. \item STEP \end{enumerate}", False),
        (r"Let $b = a$. \begin{enumerate} \item STEP \end{enumerate}", True),
        (r"\paragraph{Equal shapes} Let $b = a$. \paragraph{General case} STEP", False),
        (r"\paragraph{Claim} Let $b = a$. \paragraph{Proof} STEP", True),
        (r"The prior is symmetric for $b = a$. In general, STEP", False),
        (r"\section{One} \[ b = a \label{equal} \] \section{Two} By \eqref{equal}, STEP", True),
    ],
)
def test_special_case_applies_in_its_own_scope(audit_text, template, is_confirmed):
    result = audit_text(template.replace("STEP", r"\[ m = \frac{a}{a+b} = \frac{1}{2} \]"), "a.tex")
    assert bool(result.confirmed) == is_confirmed
    assert not result.refuted


@pytest.mark.parametrize(
    ("text", "is_confirmed"),
    [
        ("# A\nLet $r = 2s$.\n## B\n$$ v = r^2 + 1 = 4s^2 + 1 $$", True),
        ("A\n---\nLet $r = 2s$.\n\nB\n---\n$$ v = r^2 + 1 = 4s^2 + 1 $$", False),
        ("::: {#exm-a}\nLet $r = 2s$.\n:::\n$$ v = r^2 + 1 = 4s^2 + 1 $$", False),
        ("::: {#exr-a}\nLet $r = 2s$.\n:::\n$$ v = r^2 + 1 = 4s^2 + 1 $$", False),
        ("::: {#exr-a}\nLet $r = 2s$.\n:::\n::: {.solution}\n$$ v = r^2 + 1 = 4s^2 + 1 $$\n:::", True),
        ("# A\nLet $r = 2s$ and $s_0 = s^2$.\n# B\n$$ v = r^2 + s_0 = 5s^2 $$", True),
        ("::: {#def-a}\nLet $r = 2s$.\n:::\n$$ v = r^2 + 1 = 4s^2 + 1 $$", True),
        ("```{prf:example}\nLet $r = 2s$.\n```\n$$ v = r^2 + 1 = 4s^2 + 1 $$", False),
        ("# A\nLet $r = 2s$.\n# B\n$$ v = r^2 + 1 = 4s^2 + 1 $$", False),
        ("# A\nLet $\\hat r = 2s$.\n# B\n$$ v = \\hat r^2 + 1 = 4s^2 + 1 $$", True),
        ("# A\nLet $\\hat r = 3s$.\n# B\nLet $\\hat r = 2s$.\n# C\n$$ v = \\hat r^2 + 1 = 4s^2 + 1 $$", False),
    ],
)
def test_definition_extends_to_later_sections_only_for_unique_derived_name(audit_text, text, is_confirmed):
    assert bool(audit_text(text).confirmed) == is_confirmed


def test_bold_symbol_does_not_affect_plain_symbol(audit_text):
    result = audit_text(r"The fit is $s = \mathbf{u}^T \mathbf{v}$. $$ w = (u + v)(u - v) = u^2 + v^2 $$")
    assert len(result.refuted) == 1


@pytest.mark.parametrize(
    "step",
    [
        r"\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}",
        r"\mathbf{X}\,\mathrm{Cov}[\mathbf{w}, \mathbf{w}] = \mathrm{Cov}[\mathbf{w}, \mathbf{w}]\,\mathbf{X}",
    ],
)
def test_matrix_product_does_not_commute(audit_text, step):
    assert not audit_text(f"$${step}$$").confirmed


def test_book_has_same_verdicts_as_its_chapters(write_source):
    chapters = [
        write_source("one.tex", r"\[ w = (A + B)(A - B) = A^2 + B^2 \]"),
        write_source("two.tex", r"\[ (AB)^\top = B^\top A^\top \]"),
    ]
    book = audit(write_source("book.tex", r"\include{one} \include{two}"))
    assert book.steps == audit(chapters).steps
    assert len(book.refuted) == 1


def test_moment_outlives_the_proof_that_computes_it(audit_text):
    text = r"\begin{proof} \[ E[v] = 2b \] \end{proof} \[ s = E[v]^2 + 1 = 4b^2 + 1 \]"
    assert audit_text(text, "a.tex").steps[-1].verdict == "proved"
