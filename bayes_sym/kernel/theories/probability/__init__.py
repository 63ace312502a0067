"""Events, densities, information and moments of arbitrary random variables."""

from bayes_sym.kernel.theories import Theory
from bayes_sym.kernel.theories.probability.certificates import check_certificate
from bayes_sym.kernel.theories.probability.lemmas import LEMMAS

THEORY = Theory(lemmas=LEMMAS, check_certificate=check_certificate)
