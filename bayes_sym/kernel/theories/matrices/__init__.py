"""Matrices of symbolic size: the checker of the certificates that `tactics.matrices` finds."""

from bayes_sym.kernel.axioms import Lemma
from bayes_sym.kernel.theories import Theory
from bayes_sym.kernel.theories.matrices.checker import check_certificate

THEORY = Theory(
    lemmas={
        "matrix-algebra": Lemma(
            "Laws of matrix algebra",
            "Products are associative and distribute over sums, also block by block; $(A B)^T = B^T A^T$ and "
            "$tr(A B) = tr(B A)$. A sum of terms $B^T A B$ with each $A$ positive definite is positive semidefinite, "
            "and positive definite if one $B$ has full column rank.",
        ),
        "determinant": Lemma(
            "Laws of determinants",
            "$det(A B) = det(A) det(B)$ and $det(A^T) = det(A)$; the determinant of a block triangular matrix is the "
            "product of those of its diagonal blocks; the differential of $det(A)$ is $det(A)$ times the trace of "
            "$A^{-1}$ times the differential of $A$.",
        ),
        "multivariate-gaussian": Lemma(
            "The multivariate Gaussian integral",
            "For a positive definite $A$ of size $n$, the integral of $exp(-x^T A x/2)$ over all $x$ is "
            "$(2 pi)^(n/2)/sqrt(det(A))$. Under that weight, an odd moment is 0 and an even one is the sum over "
            "pairings of products of entries of $A^{-1}$ (Isserlis' theorem).",
        ),
    },
    check_certificate=check_certificate,
)
