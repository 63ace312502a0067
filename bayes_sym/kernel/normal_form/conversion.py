"""Conversion of a normal form back to an expression, for further rules, for conditions and for messages."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, INFINITY, PI, Expr, add, call, mul, node, number, symbol
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_bound_variables, walk
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import OPERATOR_KINDS, Atom, get_endpoints
from bayes_sym.kernel.normal_form.collection import are_equal
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import Poly
from bayes_sym.printing import to_text

MAX_MESSAGE_LENGTH = 120
_INTEGRATION_VARIABLES, _SUMMATION_INDICES = "tuvw", "ijkl"


def substitute_bound_variable(scope: Scope, form: Form, level: int, value: Form) -> Form:
    """Return `form` with `value` for the variable bound at depth `level`. `value` must lie in that variable's range."""
    return scope.with_mode(Mode.TRUSTED, {f"#{level}": value}).normalize(to_expr(scope, form))


def to_expr(scope: Scope, form: Form) -> Expr:
    """Return an expression that has the value of `form` in every scope."""

    def convert_atom(atom: Atom) -> Expr:
        return build_atom_expr(atom, [to_expr(scope, argument) for argument in atom.args])

    return build_form_expr(scope, form, convert_atom)


def build_form_expr(scope: Scope, form: Form, convert_atom: Callable[[Atom], Expr]) -> Expr:
    """Return `form` as a quotient of expanded polynomials in the expressions that `convert_atom` gives."""

    def convert_polynomial(poly: Poly) -> Expr:
        terms = []
        for degrees, coefficient in poly.terms():
            factors = [convert_atom(scope.table.atoms[g]) ** int(degree) for g, degree in enumerate(degrees) if degree]
            term = mul(number(Fraction(abs(int(coefficient.p)), int(coefficient.q))), *factors)
            terms.append(term if coefficient > 0 else -term)
        return add(*sorted(terms, key=lambda term: term.op is ops.NEG))

    numerator = convert_polynomial(form.cancel_factors().num)
    return numerator if form.den is None else numerator / convert_polynomial(form.den)


def build_atom_expr(atom: Atom, args: list[Expr]) -> Expr:
    """Return the expression for `atom`, given the expressions `args` for its arguments."""
    kind, label = atom.kind, atom.label
    if kind == "symbol":
        return symbol(str(label))
    if kind in OPERATOR_KINDS:
        low, high = get_endpoints(atom)
        return node(ops.Op(kind), *args[:2], args[2] if low else -INFINITY, args[-1] if high else INFINITY)
    if isinstance(label, Expr):
        return substitute(label, {f"@{index + 1}": argument for index, argument in enumerate(args)})
    if kind in ("parity", "zero-power"):
        return node(ops.POW, -1 if kind == "parity" else 0, args[0])
    if kind in ("step", "delta"):
        return call("indicator", node(ops.GT if kind == "step" else ops.EQ, args[0], 0))
    if kind == "polygamma":
        return call("digamma", *args) if label == "0" else call(kind, int(label), *args)
    if kind == "pow":
        return node(ops.POW, *args)
    return PI if kind == "pi" else call("logabs" if kind == "log" else kind, *args)


def to_display_expr(scope: Scope, form: Form) -> Expr:
    """Return the readable expression that a tactic proposes for `form`. It is unchecked: use it in messages only."""
    propose = scope.state.propose_display_expr
    return (propose and propose(scope, form)) or expand_internal_functions(to_expr(scope, form))


def to_checked_expr(scope: Scope, form: Form) -> Expr:
    """Return a readable expression that is proved to equal `form` wherever it is defined in `scope`."""
    candidate, exact = to_display_expr(scope, form), to_expr(scope, form)
    if candidate == exact:
        return exact
    checking_scope = scope.fork().with_mode(Mode.TRUSTED, {})
    with suppress(RuleNotApplicable):
        if are_equal(checking_scope, checking_scope.normalize(candidate), form):
            return candidate
    return expand_internal_functions(exact)


def expand_internal_functions(expr: Expr) -> Expr:
    """Rewrite `logabs` and `gap`, which exist only inside the kernel, with functions of the core registry."""
    if not expr.args:
        return expr
    args = [expand_internal_functions(argument) for argument in expr.args]
    if expr.op is ops.CALL and expr.name == "logabs":
        return call("log", call("abs", *args))
    if expr.op is ops.CALL and expr.name == "gap":
        return args[0] - 1 - call("log", *args)
    return expr.with_args(args)


def rename_bound_variables(expr: Expr) -> Expr:
    """Rename the bound variables `#1`, `#2`, ... of `expr` to unused letters."""
    expr = expr.with_args(map(rename_bound_variables, expr.args)) if expr.args else expr
    for variable in get_bound_variables(expr) if expr.op in BINDERS else ():
        if variable.name[0] == "#":
            used_names = {part.name for part in walk(expr)}
            letters = _INTEGRATION_VARIABLES if expr.op is ops.INTEGRAL else _SUMMATION_INDICES
            unused = [letter for letter in letters if letter not in used_names]
            renaming = {variable.name: symbol(unused[0]) if unused else create_fresh_symbol("i", expr)}
            bound_count = len(expr.args) if expr.op is ops.FORALL else 2
            renamed = (substitute(argument, renaming) for argument in expr.args[:bound_count])
            expr = expr.with_args([*renamed, *expr.args[bound_count:]])
    return expr


def rename_internal_variables(expr: Expr) -> Expr:
    """Rename all variables `#1`, `#2`, ... of `expr`, including those that occur outside their binder."""
    internal_names = {part.name for part in walk(expr) if part.name.startswith("#")}
    expr = rename_bound_variables(expr)
    for name in sorted(internal_names):
        expr = substitute(expr, {name: create_fresh_symbol("t", expr)})
    return expr


def format_form(scope: Scope, form: Form) -> str:
    return format_expr(to_display_expr(scope, form))


def format_expr(expr: Expr) -> str:
    """Return `expr` as text for a message, truncated to MAX_MESSAGE_LENGTH characters."""
    text = to_text(rename_internal_variables(expr))
    return text if len(text) <= MAX_MESSAGE_LENGTH else text[: MAX_MESSAGE_LENGTH - 1] + "…"
