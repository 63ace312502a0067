"""Average over one variable: write the sum or integral, and replace it by its closed form where one is proved."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from bayes_sym import kernel, tactics
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import INFINITY, Expr, number
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.distributions.ranges import Range
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification.theories.base import InconclusiveError
from bayes_sym.verification.theories.named.variables import Law, NamedVariables, UnsupportedClaimError
from bayes_sym.verification.theories.scalar.theory import ScalarTheory


@lru_cache(maxsize=512)
def find_closed_form(operator: Expr, context: Context) -> kernel.Proof | None:
    """Return a proof, without conditions, of `operator = value` for a closed form that the numeric check confirms."""
    proof = tactics.evaluate(operator, context)
    if not isinstance(proof, kernel.Proof) or proof.conditions or analyze_symbols(proof.claim.args[1]).is_estimated:
        return None
    with suppress(InconclusiveError, InputError):
        theory = ScalarTheory(proof.claim, context, quick=True)
        if theory.run_spot_check() is None and theory.cross_check_proof(proof) is None:
            return proof
    return None


class Integrator:
    """Takes expectations over single variables under `assumptions`, which are about constants only."""

    def __init__(self, variables: NamedVariables, assumptions: tuple[Expr, ...]) -> None:
        self.variables, self.assumptions = variables, assumptions
        self.lemmas: set[str] = set()
        self.conditions: list[Expr] = []  # implied by the notation, such as 1 <= i <= n for X_i beside a mean

    def assume_conditions(self, *conditions: Expr) -> None:
        """Assume those of `conditions` that are about constants, and prove those about random variables."""
        for condition in conditions:
            if self.variables.find_names(condition):
                require_conditions([condition], self.build_context(condition))
            elif condition not in self.conditions:
                self.conditions.append(condition)

    def build_context(self, expr: Expr) -> Context:
        return Context(dict.fromkeys((*self.assumptions, *self.conditions, *self.variables.build_supports(expr))))

    def average_over(self, body: Expr, variable: Expr, law: Law) -> Expr:
        """Return the expectation of `body` where the symbol `variable` follows `law` and all else is constant."""
        if variable.name not in get_free_symbols(body):
            return body
        self.lemmas.add("unconscious-statistician")
        return self.evaluate_operator(law.support.build_operator(body * law.density(variable), variable))

    def evaluate_operator(self, operator: Expr) -> Expr:
        """Return the closed form of the sum or integral `operator`, or `operator` itself if none is found."""
        proof = find_closed_form(operator, _select_assumptions(self.build_context(operator), operator))
        if proof is None:
            return operator
        self.lemmas |= proof.lemmas
        return proof.claim.args[1]

    @contextmanager
    def enter_operator(self, operator: Expr) -> Iterator[None]:
        """Keep only the assumptions that hold wherever `operator` evaluates its body, and add its range."""
        outer_assumptions, outer_conditions = self.assumptions, self.conditions
        names = get_free_symbols(operator.args[1])

        def is_valid(assumption: Expr) -> bool:
            is_open = assumption.op in (ops.LT, ops.GT) and operator.op is ops.DERIVATIVE
            return is_open or operator.op in (ops.ARGMAX, ops.ARGMIN) or names.isdisjoint(get_free_symbols(assumption))

        self.assumptions = (*filter(is_valid, (*outer_assumptions, *outer_conditions)), *_build_range(operator))
        self.conditions = []
        try:
            yield
        finally:
            inner_conditions, self.assumptions, self.conditions = self.conditions, outer_assumptions, outer_conditions
        if dependent := [condition for condition in inner_conditions if not is_valid(condition)]:
            known = (*filter(is_valid, outer_assumptions), *_build_range(operator))
            if operator.op is ops.LIMIT and operator.args[2] == INFINITY:  # the limit of a sample size
                known += Range(number(2), INFINITY, is_discrete=True).build_membership(operator.args[1])
            require_conditions(dependent, known)
        self.assume_conditions(*filter(is_valid, inner_conditions))


def _build_range(operator: Expr) -> tuple[Expr, ...]:
    """Return what is known of the variable of a sum or product, or of an integral whose bounds are in order."""
    if operator.op not in (ops.SUM, ops.PRODUCT, ops.INTEGRAL):
        return ()
    _, variable, low, high = operator.args
    if variable.name in get_free_symbols(low) | get_free_symbols(high):
        return ()
    if operator.op is ops.INTEGRAL and high != INFINITY and low != -INFINITY:
        return ()
    return Range(low, high, operator.op is not ops.INTEGRAL).build_membership(variable)


def require_conditions(conditions: list[Expr], assumptions: tuple[Expr, ...]) -> None:
    """Raise `UnsupportedClaimError` unless `assumptions` imply all `conditions`."""
    for condition in conditions:
        proof = tactics.prove(condition, assumptions)
        if not isinstance(proof, kernel.Proof) or proof.conditions:
            raise UnsupportedClaimError(f"{to_text(condition)} does not follow from the assumptions")


def _select_assumptions(context: Context, expr: Expr) -> Context:
    """Return the assumptions that share names with `expr`, directly or through each other."""
    keys, selected = set(analyze_symbols(expr).keys), set[Expr]()
    while linked := [item for item in context if item not in selected and keys & analyze_symbols(item).keys]:
        selected.update(linked)
        keys.update(*(analyze_symbols(item).keys for item in linked))
    return Context(item for item in context if item in selected)
