"""The letters that some books use for the sample space or the empty set, and others for an ordinary event."""

import re

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import node, symbol
from bayes_sym.core.probability.declarations import Role, declare_role
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule

_SETS_BY_LETTER = {
    **dict.fromkeys("SU", ("the sample space", node(ops.INTERSECTION))),
    **dict.fromkeys(("O", "Phi"), ("the empty set", node(ops.UNION))),
}


def add_constant_events(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Add the interpretation of the event S as the sample space, unless it has an assumption or a complement."""
    typings = [interpretation]
    for name, (description, event) in _SETS_BY_LETTER.items():
        letter = symbol(name)
        if (declaration := declare_role(letter, Role.EVENT)) not in interpretation.assumptions:
            continue
        is_stated = any(re.search(rf"\b{name}\b", text) for text in source.assumption_texts)
        if not is_stated and node(ops.COMPLEMENT, letter) not in interpretation.iterate_nodes():
            exprs = tuple(replace_subtree(expr, letter, event) for expr in interpretation.exprs)
            context = Context(item for item in interpretation.assumptions if item != declaration)
            typings.append(
                Interpretation(exprs, context, interpretation.note).append_note(f"with {name} as {description}")
            )
    return tuple(typings)


SAMPLE_SPACE_RULE = TypeRule(
    add_constant_events,
    frozenset("P"),
    "write Omega for the sample space and ∅ for the empty set, or declare the event, as in 'S event'",
)
