"""Format a parsed answer or reference. A distribution names its parameters, and so its parametrization."""

from __future__ import annotations

from collections.abc import Callable

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.grading.answer.kinds.base import MIXTURE, STRUCTURED_OPS, is_set
from bayes_sym.printing import to_latex, to_text


def format_answer_text(tree: Expr) -> str:
    return _format_answer(tree, to_text, "{%s}", " or ", "(%s) %s")


def format_answer_latex(tree: Expr) -> str:
    return _format_answer(tree, to_latex, r"\left\{%s\right\}", r" \text{ or } ", r"\left(%s\right)\,%s")


def _format_answer(
    tree: Expr, format_expr: Callable[[Expr], str], set_template: str, disjunction: str, component_template: str
) -> str:
    if is_set(tree):
        if any(piece.op in STRUCTURED_OPS for piece in tree.args):
            return disjunction.join(map(format_expr, tree.args))
        return set_template % ", ".join(map(format_expr, tree.args))
    if tree.op is ops.TUPLE and tree.name == MIXTURE:
        components = (component.args for component in tree.args)
        return " + ".join(
            component_template % (format_expr(weight), format_expr(_add_parameter_names(distribution)))
            for weight, distribution in components
        )
    return format_expr(_add_parameter_names(tree))


def _add_parameter_names(expr: Expr) -> Expr:
    if expr.op is not ops.DISTRIBUTION:
        return expr
    from bayes_sym.distributions import FAMILIES, label_parameters

    return label_parameters(expr) if expr.name in FAMILIES else expr
