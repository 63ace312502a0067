"""The one verdict type of claims, steps, derivations and marks."""

from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    """A member equals its lowercase name, as in JSON output. Members are ordered from the strongest to the weakest."""

    DEFINITION = "definition"  # a step that introduces a name and asserts nothing
    PROVED = "proved"  # assigned only by `Decision.from_proof`
    CHECKED = "checked"
    UNDECIDED = "undecided"
    UNREADABLE = "unreadable"
    REFUTED = "refuted"

    def __repr__(self) -> str:
        return repr(self.value)


CONFIRMED = (Verdict.PROVED, Verdict.CHECKED)
_WEAKNESS = {verdict: rank for rank, verdict in enumerate(Verdict)}


def combine_verdicts(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the verdict of a conjunction: the weakest of `verdicts`, and at best `proved`.

    Definitions assert nothing, so a conjunction of definitions alone, or of nothing, holds vacuously.
    """
    return Verdict(max((Verdict.PROVED, *verdicts), key=_WEAKNESS.__getitem__))
