"""The notation of matrices: its dialects, declarations, inferred shapes and printed forms."""

import pytest

from bayes_sym.parsing import UnsupportedNotation, read, read_assumptions, read_problem
from bayes_sym.printing import assumptions_to_text, to_latex, to_text
from bayes_sym.runtime.errors import Unreadable

ASSUMPTIONS = ["X matrix(n, m)", "A, B matrix(n, n)", "x, y vector(n)"]


@pytest.mark.parametrize(
    "text",
    [
        r"(\mathbf{X}^\top \mathbf{X})^{-1} \mathbf{X}^{\mathrm{T}} \mathbf{y}",
        r"\left(\bm{X^TX}\right)^{-1} {\bf X}^\intercal \vec y",
        "inv(X'X) X'y",
        "(XᵀX)⁻¹Xᵀy",
        "solve(t(X) %*% X) %*% t(X) %*% y",
        "solve(crossprod(X), crossprod(X, y))",
        "np.linalg.inv(X.T @ X) @ X.T @ y",
        "np.linalg.solve(X.T.dot(X), np.dot(X.T, y))",
    ],
)
def test_every_dialect_gives_the_same_tree(text):
    assert read(text, ASSUMPTIONS) == read("(X^T X)^(-1) X^T y", ASSUMPTIONS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A * B", "A*B"),
        ("A * B %*% A", "(A .* (B*A))"),
        ("A * B @ A", "(A .* B)*A"),
        ("solve(A)^2", "(A^(-1) .^ 2)"),
        ("x @ A @ y", "x^T*A*y"),
        ("|A||B|", "det(A)*det(B)"),
        ("||x|| |A|", "norm(x)*det(A)"),
        ("A x' y", "A*(x^T*y)"),
        ("A^{-T}", "(A^(-1))^T"),
        ("A[1, 2] + x_1", "A_{1,2} + x_{1}"),
    ],
)
def test_meaning(text, expected):
    assert to_text(read(text, ASSUMPTIONS)) == expected


@pytest.mark.parametrize(
    "text",
    ["tr(A B) det(A + c I)", "norm(x - A y)^2", "[[A, X], [X', I]]^(-1)", "grad(x' A x, x)", "N(x | y, A A')", "(A')'"],
)
def test_printed_forms_parse_back(text):
    tree = read(text, ASSUMPTIONS)
    assert read(to_text(tree), ASSUMPTIONS) == tree == read(to_latex(tree), ASSUMPTIONS)


@pytest.mark.parametrize(
    "text",
    [
        "S matrix(n, n), S positive definite",
        "S is an n x n positive definite matrix",
        r"S \in \mathbb{R}^{n \times n}, S \succ 0",
    ],
)
def test_declarations(text):
    assert assumptions_to_text(read_assumptions(text)) == ("S matrix(n, n)", "S positive definite")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(X^T X + lambda I)^{-1} X^T y", ("X matrix(n, m)", "y vector(n)")),
        (r"(y - X\beta)^T (y - X\beta)", ("y vector(n)", "X matrix(n, m)", "beta vector(m)")),
        ("x^T A x + b^T x + c", ("x, b vector(n)", "A matrix(n, n)")),
        ("(t - x^T w)^2", ("x, w vector(n)",)),
    ],
)
def test_inferred_shapes(text, expected):
    assert assumptions_to_text(read_problem([text]).inferred) == expected


@pytest.mark.parametrize(
    "text", ["exp(A)", r"\|A\|", "x^2", "pinv(X)", "np.linalg.slogdet(A)", r"\|x\|_1", r"\nabla x' x"]
)
def test_ambiguous_or_unsupported_notation_is_refused(text):
    with pytest.raises(UnsupportedNotation):
        read(text, ASSUMPTIONS)


@pytest.mark.parametrize(
    ("text", "assumptions", "message"),
    [
        ("[[1, 2], [3]]", [], "rows of this matrix differ"),
        ("A", ["A matrix(n)"], "two sizes"),
        ("A", ["A matrix(0, 2)"], "positive integer"),
        ("A", ["A matrix(n, n)", "A vector(n)"], "two different shapes"),
        (r"\mathbf{A}^\top + + )", [], "character 21"),
        ("np.linalg.inv(__import__('os'))", [], "character"),
    ],
)
def test_errors(text, assumptions, message):
    with pytest.raises(Unreadable, match=message):
        read(text, assumptions)
