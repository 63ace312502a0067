"""The steps of a proof, as a report shows them. Recorded forms become expressions only when the steps are read."""

from __future__ import annotations

from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.kernel.context.scope import Assumptions, RecordedStep, Scope
from bayes_sym.kernel.errors import RingExhausted, RuleNotApplicable
from bayes_sym.kernel.normal_form.conversion import (
    expand_internal_functions,
    rename_internal_variables,
    to_checked_expr,
    to_expr,
)
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.runtime.timeouts import SizeLimitError

STEP_DESCRIPTIONS: dict[str, str] = {
    "side-condition": "check a side condition",
    "domain-condition": "the left side is defined only under this condition",
    "exclude-zeros": "exclude the isolated zeros of a denominator",
    "normal-form": "both sides have the same normal form",
    "sign": "determine the sign of the difference of the two sides",
    "constant-factor": "take constant factors out",
    "drop-constant-factor": "drop constant factors",
    "drop-constant-term": "drop constant terms",
    "split-range": "split the range at a breakpoint",
    "complete-square": "complete the square",
    ops.DERIVATIVE: "differentiate",
    ops.INTEGRAL: "evaluate the integral",
    ops.SUM: "evaluate the sum",
    ops.PRODUCT: "evaluate the product",
    ops.LIMIT: "evaluate the limit",
    "gamma-integral": "apply the Gamma integral",
    "beta-integral": "apply the Beta integral",
    "gaussian-integral": "apply the Gaussian integral",
    "geometric-series": "sum the geometric series",
    "telescoping": "the sum telescopes",
    "fundamental-theorem": "evaluate an antiderivative at the endpoints",
    "change-of-variables": "change the variable of integration",
    "tangent-line": "bound a logarithm or an exponential by its tangent line",
    "increasing-transform": "an increasing function of the objective has the same maximizer",
    "eliminate-constraint": "solve the constraint for one variable",
    "derivative-sign": "the derivative has one sign on this side of the optimum",
    "second-derivative-sign": "the derivative is 0 at the optimum and decreases on this side",
    "objective-comparison": "the objective is smaller everywhere on this side of the optimum",
    "single-sign-change": "the derivative changes sign once, so the optimum is global",
    "global-optimum": "every other point of the range is worse, so the optimum is global",
    "equality-point": "the two sides are equal at the point where their difference is smallest",
    "instantiation": "substitute values into a proved result",
    "induction": "apply induction",
}


class ProofStep(NamedTuple):
    """One application of `rule`, valid under the assumptions of the proof and those of its `case`."""

    rule: str  # a key of STEP_DESCRIPTIONS or of `LEMMAS`
    description: str
    statement: Expr | None = None  # the relation that the step establishes
    parameters: tuple[tuple[str, Expr], ...] = ()  # the values of the variables of the rule, by name
    case: Assumptions = ()


def build_proof_step(step: RecordedStep, case: Assumptions, description: str) -> ProofStep:
    """Convert the forms of `step` to expressions."""
    statement = None
    if step.statement:
        op, *sides = step.statement
        statement = rename_internal_variables(node(op, *(_convert_value(step.scope, side) for side in sides)))
    parameters = tuple(
        (name, rename_internal_variables(_convert_value(step.scope, value))) for name, value in step.parameters.items()
    )
    return ProofStep(step.rule, description, statement, parameters, tuple(map(expand_internal_functions, case)))


def _convert_value(scope: Scope | None, value: Form | Expr) -> Expr:
    """Return `value` as an expression, in which a bound variable has the name that the claim gave it."""
    if scope is None:
        assert isinstance(value, Expr)
        return value
    if isinstance(value, Form):
        expr = _convert_form(scope, value)
    else:
        expr = substitute(value, {name: _convert_form(scope, form) for name, form in scope.env.items()})
    atoms = {name: scope.table.match_atom(form) for name, form in scope.env.items()}
    bound_names = {str(atom.label): name for name, atom in atoms.items() if atom and atom.kind == "symbol"}
    renaming = {label: create_fresh_symbol(name, expr) for label, name in bound_names.items() if label[0] == "#"}
    return expand_internal_functions(substitute(expr, renaming))


def _convert_form(scope: Scope, form: Form) -> Expr:
    try:
        # The scope may be in the cache of initial scopes, so it must not gain atoms.
        return to_checked_expr(scope.fork(), form)
    except (RuleNotApplicable, RingExhausted, SizeLimitError, ZeroDivisionError):
        return to_expr(scope, form)
