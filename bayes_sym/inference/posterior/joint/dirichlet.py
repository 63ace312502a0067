"""Recognize a Dirichlet kernel on the probability simplex."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bayes_sym import distributions
from bayes_sym.algebra import simplify_for_display
from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, add, call, mul, node
from bayes_sym.core.substitution import create_fresh_symbol
from bayes_sym.inference.likelihood.reparameterization import AbbreviationTable
from bayes_sym.inference.posterior.joint.closed_form import IntegralClaim, JointForm
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.families import build_family
from bayes_sym.inference.symbolic.log_density import Terms
from bayes_sym.inference.symbolic.sample_context import SampleContext


def match_dirichlet(
    terms: Terms, variables: Sequence[Expr], constraints: Assumptions, context: SampleContext
) -> JointForm | None:
    """Return the closed form of the log kernel `terms`, or `None` unless it is Dirichlet on the whole simplex."""
    logarithms = [call("log", variable) for variable in variables]
    if not _is_simplex(constraints, variables) or not set(terms) <= set(logarithms):
        return None
    table = AbbreviationTable(context, (*variables, *terms.values()))
    concentrations = {
        variable: table.abbreviate(simplify_for_display(terms.get(call("log", variable), ZERO) + 1), f"a_{index}")
        for index, variable in enumerate(variables, 1)
    }
    alphas = list(concentrations.values())
    total = simplify_for_display(add(*alphas))
    return JointForm(
        definitions=table.definitions,
        log_kernel=add(*((alpha - 1) * logarithm for alpha, logarithm in zip(alphas, logarithms, strict=True))),
        log_factor=ZERO,
        mode={variable: (alpha - 1) / (total - len(alphas)) for variable, alpha in concentrations.items()},
        mode_conditions=(*(node(ops.GE, alpha, 1) for alpha in alphas), node(ops.GT, total, len(alphas))),
        convergence_conditions=tuple(node(ops.GT, alpha, 0) for alpha in alphas),
        normalizer=mul(*(call("gamma", alpha) for alpha in alphas)) / call("gamma", total),
        distribution=distributions.label_parameters(build_family("Dirichlet", node(ops.TUPLE, *alphas))),
        marginals={
            key: build_family("Beta", alpha, simplify_for_display(total - alpha))
            for key, alpha in concentrations.items()
        },
        steps=tuple(table.steps),
        integrals=tuple(_generate_integrals(alphas)),
    )


def _is_simplex(constraints: Assumptions, variables: Sequence[Expr]) -> bool:
    """Return whether `constraints` say that `variables` sum to 1, and otherwise only that they are nonnegative."""
    signs = [node(ops.GE, variable, 0) for variable in variables]
    others = [constraint for constraint in constraints if constraint not in signs]
    return bool(others) and all(
        other.op is ops.EQ and simplify_for_display(other.args[0] - other.args[1] - add(*variables) + 1) == ZERO
        for other in others
    )


def _generate_integrals(alphas: Sequence[Expr]) -> Iterator[IntegralClaim]:
    """Yield the Beta integrals that merge the outcomes with the concentrations `alphas`, one at a time."""
    variable, bound = create_fresh_symbol("t", *alphas), create_fresh_symbol("r", *alphas)
    for index in range(1, len(alphas)):
        merged, alpha = simplify_for_display(add(*alphas[:index])), alphas[index]
        integrand = variable ** (merged - 1) * (bound - variable) ** (alpha - 1)
        value = call("beta", merged, alpha) * bound ** (merged + alpha - 1)
        claim = node(ops.EQ, node(ops.INTEGRAL, integrand, variable, 0, bound), value)
        reason = "Merge two outcomes into one, whose probability is $r$." if index == 1 else ""
        yield IntegralClaim(claim, reason, (node(ops.GT, bound, 0),))
