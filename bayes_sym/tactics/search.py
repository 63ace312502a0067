"""The entry points of proof search: the kernel with the standard tactics, then the certificate searches."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module

from bayes_sym import kernel
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.traversal import get_operations
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.context.side_conditions import extends_to_isolated_points
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import ProofAttempt, Tactics
from bayes_sym.kernel.normal_form.conversion import rename_bound_variables
from bayes_sym.kernel.proof import Proof, ProofFailure
from bayes_sym.kernel.prover import create_attempt, prove_by_plans
from bayes_sym.runtime.timeouts import SizeLimitError
from bayes_sym.tactics import candidates, display, inequalities

# For each theory with a certificate checker, the operators and function names that trigger a search. The module
# `bayes_sym.tactics.<theory>` defines `find_certificate(claim, assumptions)`, which returns a certificate or `None`.
CERTIFICATE_SEARCHES: dict[str, tuple[ops.Op | str, ...]] = {
    "probability": (ops.DECLARED, ops.INDEPENDENT, "E", "Var", "Cov"),
    "matrices": (ops.SHAPE, ops.BLOCKS, ops.IDENTITY),
}


class _StandardTactics(Tactics):
    propose_display_expr = staticmethod(display.build_readable_expr)
    propose_antiderivatives = staticmethod(candidates.propose_antiderivatives)
    propose_root = staticmethod(candidates.propose_root)
    propose_closed_form = staticmethod(candidates.propose_closed_form)
    propose_constant = staticmethod(candidates.propose_constant)
    propose_tangents = staticmethod(inequalities.propose_tangents)
    propose_equality_points = staticmethod(inequalities.propose_equality_points)


STANDARD_TACTICS = _StandardTactics()


def prove(
    claim: Expr,
    assumptions: Iterable[Expr] = (),
    using: Iterable[Proof] = (),
    antiderivatives: Iterable[tuple[Expr, Expr]] = (),
    avoid: Iterable[str] = (),
) -> Proof | ProofFailure:
    """Search for a proof of `claim`. The parameters are those of `kernel.prove`."""
    assumptions, avoid = tuple(assumptions), tuple(avoid)
    result = kernel.prove(claim, assumptions, using, antiderivatives, avoid, STANDARD_TACTICS)
    for theory_name, triggers in CERTIFICATE_SEARCHES.items():
        if not result and any(get_operations(expr).intersection(triggers) for expr in (claim, *assumptions)):
            certificate = import_module(f"{__package__}.{theory_name}").find_certificate(claim, assumptions)
            if certificate is not None:
                result = kernel.prove_by_certificate(theory_name, claim, assumptions, certificate, avoid)
    return result


def prove_inequality(claim: Expr, assumptions: Iterable[Expr] = ()) -> Proof | ProofFailure:
    """Search for a proof by a named inequality or by monotonicity. It is far slower than `prove` when it fails."""
    from bayes_sym.tactics.inequality_plans import propose_plans

    assumptions = tuple(assumptions)
    plans = propose_plans(ProofAttempt(STANDARD_TACTICS), claim, assumptions)
    return prove_by_plans(claim, assumptions, plans, STANDARD_TACTICS)


def evaluate(
    expr: Expr, assumptions: Iterable[Expr] = (), using: Iterable[Proof] = (), avoid: Iterable[str] = ()
) -> Proof | ProofFailure:
    """Return a proof of `expr = value`, where `value` is the normal form of `expr`, written readably."""
    assumptions, using = tuple(assumptions), tuple(using)

    def compute_value(scope: Scope) -> Expr:
        scope.state.allows_isolated_points = extends_to_isolated_points(expr)
        return rename_bound_variables(display.build_readable_expr(scope, scope.with_mode(Mode.ASSUMED).normalize(expr)))

    result: Proof | ProofFailure = ProofFailure("no normal form was found")
    for is_generic in (True, False):
        attempt = create_attempt(assumptions, using, avoid, STANDARD_TACTICS)
        attempt.choose_ring_size(expr)
        value: Expr | RuleNotApplicable
        try:
            if is_generic:
                value = candidates.run_in_generic_case(attempt, compute_value, assumptions)
            else:
                value = attempt.run_goal(compute_value, assumptions)[1]
        except (RuleNotApplicable, SizeLimitError) as error:
            return ProofFailure(str(error))
        if isinstance(value, RuleNotApplicable) or (
            result := prove(node(ops.EQ, expr, value), assumptions, using, avoid=avoid)
        ):
            break
    return result
