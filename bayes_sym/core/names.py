"""The structure of a symbol name: accents, a letter or word, a subscript, then primes, as in `hat_theta_MAP'`."""

from functools import lru_cache
from typing import NamedTuple

GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
        "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell".split(),
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩℓ",
        strict=True,
    )
)
ACCENTS = ("hat", "tilde", "bar", "star", "dot", "check", "not")


class NameParts(NamedTuple):
    accents: tuple[str, ...]  # outermost first
    base: str
    subscript: str  # with its braces, if it is more than letters and digits
    primes: str


@lru_cache(maxsize=4096)
def split_name(name: str) -> NameParts:
    stem = name.rstrip("'")
    accents = []
    base, _, subscript = stem.partition("_")
    while base in ACCENTS and subscript:
        accents.append(base)
        base, _, subscript = subscript.partition("_")
    return NameParts(tuple(accents), base, subscript, name[len(stem) :])


def append_subscript(name: str, subscript: str) -> str:
    stem = name.rstrip("'")
    return f"{stem}_{subscript if subscript.isalnum() else '{' + subscript + '}'}{name[len(stem) :]}"
