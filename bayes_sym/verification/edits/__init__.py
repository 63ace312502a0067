"""The catalogue of small edits to a formula, and the searches for those that repair a wrong one.

The searches compare floating-point values at one point, so each result is a candidate that must still be decided.
"""

from bayes_sym.verification.edits.catalogue import Edit, EditKind
from bayes_sym.verification.edits.factors import iterate_dropped_factors, iterate_scaling_edits
from bayes_sym.verification.edits.search import find_repairing_edits

__all__ = ["Edit", "EditKind", "find_repairing_edits", "iterate_dropped_factors", "iterate_scaling_edits"]
