"""The recurrences of Γ and the polygamma functions, and the duplication and reflection formulas."""

from __future__ import annotations

from math import factorial

from bayes_sym.core.expr import PI, Expr, call, symbol
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.normal_form.atoms import Atom
from bayes_sym.kernel.normal_form.forms import Form, multiply_forms
from bayes_sym.runtime.timeouts import SizeLimitError

MAX_EXPANDED_FACTORS = 2_000

x = symbol("x")


def evaluate_formula(scope: Scope, expr: Expr, *args: Form) -> Form:
    """Return the normal form of `expr` with `args` bound to the symbols x, y and z."""
    return scope.with_mode(scope.mode, dict(zip("xyz", args, strict=False))).normalize(expr)


def expand_rising_factorial(start: Form, count: int) -> Form:
    """Return start · (start + 1) ··· (start + count - 1)."""
    if count > MAX_EXPANDED_FACTORS:
        raise SizeLimitError("a product has too many factors")
    return multiply_forms((start + step for step in range(count)), start**0)


def apply_recurrence(scope: Scope, atom: Atom, steps: int) -> Form:
    """Return the Γ or polygamma function of `atom` at its argument plus `steps`, in terms of `atom`."""
    scope.use_lemma("gamma-recurrence")
    (start,) = atom.args
    if atom.kind == "gamma":
        return atom.form * expand_rising_factorial(start, steps)
    order = int(str(atom.label))
    return sum(
        ((start + step) ** -(order + 1) * ((-1) ** order * factorial(order)) for step in range(steps)), atom.form
    )


def apply_duplication(scope: Scope, argument: Form) -> Form:
    """Return Γ(argument) by Legendre's duplication formula; `argument` must be positive."""
    scope.use_lemma("duplication")
    formula = 2 ** (x - 1) * call("gamma", x / 2) * call("gamma", (x + 1) / 2) / call("sqrt", PI)
    return evaluate_formula(scope.with_mode(Mode.TRUSTED), formula, argument)


def apply_reflection(scope: Scope, argument: Form) -> Form:
    """Return Γ(argument) by Euler's reflection formula; `argument` must lie strictly between 0 and 1."""
    scope.use_lemma("reflection")
    formula = PI / (call("sin", PI * x) * call("gamma", 1 - x))
    return evaluate_formula(scope.with_mode(Mode.TRUSTED), formula, argument)
