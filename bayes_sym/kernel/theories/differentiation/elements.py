"""The derivative by one element of a sequence, as the derivative along a perturbation of that element."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, call, mul, node
from bayes_sym.core.substitution import create_fresh_symbol, substitute


def perturb_element(body: Expr, element: Expr, step: Expr) -> Expr:
    """Return `body` with `step` added to each element of the sequence whose indices equal those of `element`.

    `body` must contain no derivative by an element.
    """
    placeholders: list[Expr] = []
    for _ in element.args:
        placeholders.append(create_fresh_symbol("j", body, element, step, *placeholders))

    def perturb_node(part: Expr) -> Expr:
        if part.op is ops.MEAN and part.name == element.name:
            index = create_fresh_symbol("i", part, step)
            part = node(ops.SUM, Expr(ops.INDEX, (index,), part.name), index, ONE, part.args[0]) / part.args[0]
        if part.op is ops.INDEX and part.name == element.name and len(part.args) == len(placeholders):
            matches = (call("indicator", node(ops.EQ, *pair)) for pair in zip(part.args, placeholders, strict=True))
            return node(ops.ADD, part, mul(step, *matches))
        return part.with_args(map(perturb_node, part.args)) if part.args else part

    indices = {placeholder.name: index for placeholder, index in zip(placeholders, element.args, strict=True)}
    return substitute(perturb_node(body), indices)  # renames the bound variables that would capture an index
