"""The registry of theories. A theory is a module or subpackage of this package that defines `THEORY`.

To add one, write the module and add a line to `REGISTRATIONS`. It is imported when a proof first needs it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib import import_module
from types import MappingProxyType
from typing import Any, NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.kernel.axioms import AXIOMS, Lemma
from bayes_sym.kernel.context.scope import Assumptions, Scope
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.steps import ProofStep

# The module name of each theory, and the operators and function names that it has rules for.
REGISTRATIONS: dict[str, tuple[ops.Op | str, ...]] = {
    "matrices": (),
    "exp_log": ("exp", "log", "logabs", "sqrt", "root", "gap"),
    "piecewise": ("abs", "sign", "floor", "min", "max", "cases"),
    "trigonometry": ("sin", "cos", "asin", "atan", "erf", "erfinv"),
    "special_functions": ("gamma", "polygamma", "binomial", "factorial2", "besseli"),
    "incomplete_functions": ("lowergamma", "incbeta", "betaincinv", "gammaincinv"),
    "expectation": ("E", "Var", "Cov"),
    "probability": (),
    "differentiation": (ops.DERIVATIVE,),
    "limits": (ops.LIMIT,),
    "integration": (ops.INTEGRAL,),
    "summation": (ops.SUM, ops.PRODUCT),
}
_NO_ENTRIES: Mapping[Any, Any] = MappingProxyType({})


class CheckedCertificate(NamedTuple):
    """The result of a certificate checker: the claim holds wherever the assumptions and `conditions` do."""

    lemmas: frozenset[str]
    conditions: Assumptions = ()
    steps: tuple[ProofStep, ...] = ()
    is_partial: bool = False  # whether the proof assumes that the left side is defined


class Theory(NamedTuple):
    """The rules of one theory. Each raises `RuleNotApplicable` where it does not apply."""

    operators: Mapping[ops.Op, Callable[[Scope, Expr], Form]] = _NO_ENTRIES  # the normal form of a node
    functions: Mapping[str, Callable[..., Form]] = _NO_ENTRIES  # (scope, *argument forms) to a normal form
    lazy_functions: Mapping[str, Callable[[Scope, Expr], Form]] = _NO_ENTRIES  # these normalize their own arguments
    assumptions: Mapping[ops.Op, Callable[[Scope, Expr], None]] = _NO_ENTRIES  # adds a new kind of assumption
    lemmas: Mapping[str, Lemma] = _NO_ENTRIES  # in addition to `axioms.AXIOMS`
    check_certificate: Callable[[Expr, Assumptions, Any], CheckedCertificate] | None = None


def load_theory(name: str) -> Theory:
    """Import the registered theory `name` and return its rules."""
    if name not in REGISTRATIONS:
        raise KeyError(f"no theory named {name!r} is registered")
    return import_module(f"{__name__}.{name}").THEORY


@cache
def find_theory(operation: ops.Op | str) -> Theory:
    """Return the theory registered for the operator or function name `operation`, or one without rules."""
    names = [name for name, registered in REGISTRATIONS.items() if operation in registered]
    return load_theory(names[0]) if names else Theory()


class _LemmaCatalog(Mapping[str, Lemma]):
    """The axioms followed by the lemmas of all theories. Looking up an axiom imports no theory."""

    def _load_all(self) -> dict[str, Lemma]:
        return AXIOMS | {key: lemma for name in REGISTRATIONS for key, lemma in load_theory(name).lemmas.items()}

    def __getitem__(self, key: str) -> Lemma:
        return AXIOMS.get(key) or self._load_all()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._load_all())

    def __len__(self) -> int:
        return len(self._load_all())


LEMMAS: Mapping[str, Lemma] = _LemmaCatalog()
