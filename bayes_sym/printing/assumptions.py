"""Print a flat tuple of assumptions in their conventional grouped form: `0 < θ < 1`, `α, β > 0`, `n, x integer`."""

from collections.abc import Callable, Iterable

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.printing.latex import to_latex
from bayes_sym.printing.text import to_text

_CONVERSES = {ops.LT: ops.GT, ops.LE: ops.GE, ops.GT: ops.LT, ops.GE: ops.LE}
_NAMED_OPS = (ops.SYMBOL, ops.INDEX, ops.MEAN)
_PLURALS = {"event": "events", "density": "densities"}
_PLACEHOLDER = Expr(ops.SYMBOL, name="?")


def assumptions_to_text(assumptions: Iterable[Expr]) -> tuple[str, ...]:
    return _format_groups(assumptions, to_text)


def assumptions_to_latex(assumptions: Iterable[Expr]) -> tuple[str, ...]:
    return _format_groups(assumptions, to_latex)


def _format_groups(assumptions: Iterable[Expr], format_expr: Callable[[Expr], str]) -> tuple[str, ...]:
    subjects_by_template: dict[Expr, list[str]] = {}
    for assumption in _join_bounds(list(dict.fromkeys(map(_remove_implicit_quantifier, assumptions)))):
        template, subject = _split_subject(assumption)
        subjects_by_template.setdefault(template, []).append(format_expr(subject))
    return tuple(
        format_expr(_to_plural(template) if subjects[1:] else template).replace(_PLACEHOLDER.name, ", ".join(subjects))
        for template, subjects in subjects_by_template.items()
    )


def _to_plural(template: Expr) -> Expr:
    return template._replace(name=_PLURALS.get(template.name, template.name))


def _remove_implicit_quantifier(assumption: Expr) -> Expr:
    """Return `assumption` without a "for all i" that its indices imply, as in `x_i > 0`."""
    if assumption.op is ops.FORALL and len(assumption.args) == 2:
        body, variables = assumption.args
        indices = {name for node in walk(body) if node.op is ops.INDEX for name in get_free_symbols(node)}
        if get_free_symbols(variables) <= indices & set("ijkl"):
            return body
    return assumption


def _swap_sides(inequality: Expr) -> Expr:
    return Expr(_CONVERSES[inequality.op], inequality.args[::-1])


def _join_bounds(assumptions: list[Expr]) -> list[Expr]:
    """Replace each pair of a lower and an upper bound on one quantity by their chain."""
    ascending = {
        assumption: _swap_sides(assumption) if assumption.op in (ops.GT, ops.GE) else assumption
        for assumption in assumptions
        if assumption.op in _CONVERSES
    }
    replacements: dict[Expr, Expr | None] = {}
    for upper_key, upper in ascending.items():
        quantity = upper.args[0]
        for lower_key, lower in ascending.items():
            are_unused = lower_key != upper_key and lower_key not in replacements and upper_key not in replacements
            if (
                are_unused
                and lower.args[1] == quantity
                and quantity.op is not ops.NUMBER
                and lower.args[0] != upper.args[1]
            ):
                replacements[lower_key], replacements[upper_key] = Expr(ops.AND, (lower, upper)), None
    return [result for assumption in assumptions if (result := replacements.get(assumption, assumption))]


def _split_subject(assumption: Expr) -> tuple[Expr, Expr]:
    """Return `assumption` with a placeholder for its subject, and that subject, if other names could share it."""
    if assumption.op in _CONVERSES and assumption.args[0].op is ops.NUMBER and assumption.args[1].op is not ops.NUMBER:
        assumption = _swap_sides(assumption)
    if assumption.op in (ops.INTEGER, ops.RANDOM, ops.VARIABLE, ops.DECLARED, ops.SHAPE, ops.PROPERTY):
        return assumption.with_args((_PLACEHOLDER, *assumption.args[1:])), assumption.args[0]
    if assumption.op in _CONVERSES or assumption.op is ops.NE:
        subject, bound = assumption.args
        if subject.op in _NAMED_OPS and bound.op is ops.NUMBER:
            return assumption.with_args((_PLACEHOLDER, bound)), subject
    return assumption, _PLACEHOLDER
