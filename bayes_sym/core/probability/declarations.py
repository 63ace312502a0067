"""Build and read the declarations of events, variables, densities and independence."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node

IID = "iid"  # the name of an INDEPENDENT node whose variables also have the same distribution


class Role(StrEnum):
    """The `name` of a DECLARED node."""

    EVENT = "event"
    PARTITION = "partition"  # a sequence of events of which exactly one occurs
    DISCRETE = "discrete"
    CONTINUOUS = "continuous"
    DENSITY = "density"
    CONVEX = "convex"
    CONCAVE = "concave"


def declare_role(subject: Expr, role: Role) -> Expr:
    return Expr(ops.DECLARED, (subject,), role.value)


def declare_independence(groups: Iterable[Sequence[Expr]], conditions: Sequence[Expr] = (), name: str = "") -> Expr:
    """Return the statement that `groups` are mutually independent given `conditions`.

    A single group holds the elements of sequences, and states that those at different indices are independent.
    """
    return Expr(ops.INDEPENDENT, tuple(node(ops.TUPLE, *group) for group in (conditions, *groups)), name)


def remove_quantifier(assumption: Expr) -> Expr:
    """Return the body of an unrestricted FORALL, and any other `assumption` unchanged."""
    return assumption.args[0] if assumption.op is ops.FORALL and len(assumption.args) == 2 else assumption


def get_names_by_role(assumptions: Iterable[Expr]) -> dict[str, set[str]]:
    """Return the names that `assumptions` declare, for each `Role` and for `ops.RANDOM`."""
    names: dict[str, set[str]] = {role: set() for role in (*Role, ops.RANDOM)}
    for assumption in map(remove_quantifier, assumptions):
        if assumption.op is ops.DECLARED:
            names[assumption.name].add(assumption.args[0].name)
        elif assumption.op is ops.RANDOM:
            names[ops.RANDOM].add(assumption.args[0].name)
    return names
