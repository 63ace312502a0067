"""Decide a claim under assumptions that name distributions, by deciding the scalar claim that it reduces to."""

from __future__ import annotations

import re
from collections.abc import Callable

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import BINDERS, ONE, ZERO, Expr, call, node, number, symbol
from bayes_sym.core.names import append_subscript
from bayes_sym.core.substitution import create_fresh_symbol, replace_subtree, substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes, get_operations
from bayes_sym.distributions import build_parameter_conditions, resolve_distribution
from bayes_sym.distributions.aliases import format_signature
from bayes_sym.distributions.families import FAMILIES
from bayes_sym.distributions.ranges import build_implied_conditions
from bayes_sym.printing import to_text
from bayes_sym.verification.decision import Cause, Decision
from bayes_sym.verification.theories.named.expectations import Averager
from bayes_sym.verification.theories.named.integration import Integrator, require_conditions
from bayes_sym.verification.theories.named.operators import (
    GIVEN,
    OperatorRewriter,
    expand_subscripted_functions,
    is_operator,
)
from bayes_sym.verification.theories.named.variables import (
    Law,
    NamedVariables,
    UnsupportedClaimError,
    format_element_name,
    get_order_label,
    get_statement,
)
from bayes_sym.verification.theories.undefined_symbols import find_undefined_symbol
from bayes_sym.verification.verdict import Verdict

_DECLARATION_OPS = (ops.DISTRIBUTED_AS, ops.RANDOM, ops.INDEPENDENT, ops.DECLARED)
_VARIOUSLY_PARAMETERIZED = frozenset(
    (
        "Exponential",
        "Gamma",
        "Geometric",
        "InverseGamma",
        "LogNormal",
        "NegativeBinomial",
        "Normal",
        "Pareto",
        "Weibull",
    )
)

Decider = Callable[[Expr, Context], Decision]


def decide_named_claim(claim: Expr, context: Context, decide_claim: Decider) -> Decision:
    """Decide `claim`. `decide_claim` decides a claim whose assumptions name no distribution."""
    try:
        decision = _decide_in_unit(claim, context, decide_claim, ONE)
        names = {part.name for part in get_nodes(claim) if part.name != "log" or len(part.args) == 1}
        may_be_bits = decision.verdict == Verdict.REFUTED and "H" in names and "log" not in names
        if may_be_bits and _decide_in_unit(claim, context, decide_claim, call("log", 2)).is_confirmed:
            reason = "it holds if the entropy is in bits, but not in nats; write H(X)/log(2) for bits"
            return Decision(Verdict.UNDECIDED, reason, cause=Cause.AMBIGUOUS)
    except UnsupportedClaimError as error:
        return Decision(Verdict.UNDECIDED, str(error), cause=Cause.UNSUPPORTED)
    if decision.verdict != Verdict.REFUTED:
        return decision
    sample_size = _find_sample_size(claim, context) if any(item.op is ops.FORALL for item in context) else None
    if reason := find_undefined_symbol(claim, (*context, sample_size) if sample_size else context):
        return Decision(Verdict.UNDECIDED, reason, cause=Cause.AMBIGUOUS)
    return decision._replace(reason=decision.reason + _describe_parameterizations(context))


def _describe_parameterizations(context: Context) -> str:
    """Return a sentence with the signature of each family in `context` that books parameterize in several ways."""
    names = {part.name for item in context for part in get_nodes(item) if part.op is ops.DISTRIBUTION}
    signatures = [format_signature(FAMILIES[name]) for name in sorted(names & _VARIOUSLY_PARAMETERIZED)]
    return f" The parameters are read as in {', '.join(signatures)}." if signatures else ""


def _decide_in_unit(claim: Expr, context: Context, decide_claim: Decider, entropy_unit: Expr) -> Decision:
    claim, context = _rename_random_squares(*_rename_numbered_elements(claim, context))
    variables = NamedVariables(context)
    claim, context = _unfold_squares(claim, context, variables)
    claim = expand_subscripted_functions(claim, variables)
    assumptions = _build_constant_assumptions(variables, context)
    if not variables.find_names(claim) and not _mentions_variable(claim, variables):
        decision = decide_claim(claim, Context((*assumptions, *_select_other_declarations(variables, context))))
        random_names = [part.name for part in get_nodes(claim) if context.is_random(part.name)]
        if random_names and decision.verdict == Verdict.REFUTED:  # as the S of E[S^2] beside a normal sample
            raise UnsupportedClaimError(f"{random_names[0]} has no distribution; give it one, or define it")
        return decision
    statement = claim
    if claim.op is ops.DISTRIBUTED_AS:
        statement, assumptions = _state_as_probability(claim, assumptions, context, variables)
    averager = Averager(Integrator(variables, assumptions), _find_sample_size(statement, context))
    reduced_claim = OperatorRewriter(averager, context, entropy_unit).rewrite_node(statement)
    if claim.op is ops.DISTRIBUTED_AS:
        _require_distribution(claim.args[1], averager.integrator)
    return _decide_reduced_claim(reduced_claim, averager, decide_claim)


def _rename_numbered_elements(claim: Expr, context: Context) -> tuple[Expr, Context]:
    """Give a symbol to each element, such as X_1, that has a distribution of its own."""
    elements = [item.args[0] for item in context if item.op is ops.DISTRIBUTED_AS and item.args[0].op is ops.INDEX]
    exprs = [claim, *context]
    for element in elements:
        exprs = [replace_subtree(expr, element, symbol(format_element_name(element))) for expr in exprs]
    sequences = {part.name for expr in exprs for part in get_nodes(expr) if part.op in (ops.INDEX, ops.MEAN)}
    if names := sequences & {element.name for element in elements}:
        raise UnsupportedClaimError(f"only some elements of {min(names)} have a distribution; write the terms out")
    return exprs[0], Context(exprs[1:])


def _rename_random_squares(claim: Expr, context: Context) -> tuple[Expr, Context]:
    """Give a symbol of its own to each square, such as σ², that has a distribution. σ is its positive root."""
    for square in [item.args[0] for item in context if item.op is ops.DISTRIBUTED_AS and item.args[0].op is ops.POW]:
        root = square.args[0]
        variable = create_fresh_symbol(append_subscript(root.name, "sq"), claim, *context)
        if any(part.op in (*BINDERS, ops.DERIVATIVE) and part.args[1] == root for part in get_nodes(claim)):
            raise UnsupportedClaimError(f"give {to_text(square)} a symbol of its own, since an operator varies it")
        renamed = (
            replace_subtree(expr, square, variable) for expr in (claim, *context) if expr != node(ops.RANDOM, root)
        )
        claim, *assumptions = (substitute(expr, {root.name: call("sqrt", variable)}) for expr in renamed)
        context = Context(assumptions)
    return claim, context


def _unfold_squares(claim: Expr, context: Context, variables: NamedVariables) -> tuple[Expr, Context]:
    """Apply each assumption such as S^2 = (a function of the sample), which defines S as the nonnegative root."""
    for item in context:
        square = item.args[0] if item.op is ops.EQ else item
        if square.op is ops.POW and square.args[0].op is ops.SYMBOL and square.args[1] == number(2):
            root, value = square.args[0], item.args[1]
            others = Context(other for other in context if other != item)
            is_constrained = any(root.name in get_free_symbols(other) for other in others if other.op is not ops.RANDOM)
            if variables.find_names(value) and not variables.find_names(root) and not is_constrained:
                claim = substitute(replace_subtree(claim, square, value), {root.name: call("sqrt", value)})
                return _unfold_squares(claim, others, variables)
    return claim, context


def _mentions_variable(claim: Expr, variables: NamedVariables) -> bool:
    """Return whether `claim` has a function, such as g_X(t) or p(x), that may refer to a named distribution."""
    names = {name.lower() for name in (*variables.laws, *variables.samples)}
    applications = [part for part in get_nodes(claim) if part.op is ops.APPLY]
    words = {part.name.lower() for application in applications for part in get_nodes(application)}
    return any(names.intersection(re.split(r"[_{}|,]", word)) for word in words)


def _state_as_probability(
    claim: Expr, assumptions: tuple[Expr, ...], context: Context, variables: NamedVariables
) -> tuple[Expr, tuple[Expr, ...]]:
    """Return the equation of masses or distribution functions that the `~` of `claim` states, with its assumptions."""
    subject, raw_distribution, *conditions = claim.args
    law = Law.from_distribution(resolve_distribution(raw_distribution))
    if variables.find_names(*law.parameters) - {condition.name for condition in conditions}:
        raise UnsupportedClaimError("the parameters of a claimed distribution must be constant, or be given")
    point = create_fresh_symbol("k" if law.support.is_discrete else "t", claim, *context)
    variable = create_fresh_symbol("u", claim, *context)
    event = node(ops.EQ if law.support.is_discrete else ops.LE, subject, point)
    probability = Expr(ops.APPLY, (event, *((GIVEN, *conditions) if conditions else ())), "P")
    distribution_function = law.support._replace(high=point).build_operator(law.density(variable), variable)
    expected = law.density(point) if law.support.is_discrete else distribution_function
    return node(ops.EQ, probability, expected), (*assumptions, *law.support.build_membership(point))


def _require_distribution(raw_distribution: Expr, integrator: Integrator) -> None:
    """Raise `UnsupportedClaimError` unless the parameters of `raw_distribution` are proved to be in their ranges."""
    conditions = build_parameter_conditions(resolve_distribution(raw_distribution))
    require_conditions(list(conditions), integrator.build_context(raw_distribution))


def _select_other_declarations(variables: NamedVariables, context: Context) -> list[Expr]:
    """Return the declarations of the random variables that have no named distribution."""
    declarations = [item for item in context if get_statement(item).op in _DECLARATION_OPS]
    return [item for item in declarations if not variables.find_names(item)]


def _build_constant_assumptions(variables: NamedVariables, context: Context) -> tuple[Expr, ...]:
    """Return the assumptions on constants, with those that the families bring. Those on random variables must hold."""
    stated = [item for item in context if get_statement(item).op not in _DECLARATION_OPS]
    constrained_names = {part.name for assumption in stated for part in get_nodes(assumption)}
    implied = []
    for assumption, distribution in variables.distributions:
        for condition in build_implied_conditions(distribution, constrained_names | variables.laws.keys()):
            is_indexed = assumption.op is ops.FORALL and get_free_symbols(assumption.args[1]) & get_free_symbols(
                condition
            )
            implied.append(node(ops.FORALL, condition, assumption.args[1]) if is_indexed else condition)

    def is_random(item: Expr) -> bool:
        return item.op is not ops.VARIABLE and bool(variables.find_names(item))

    assumptions = tuple(item for item in dict.fromkeys((*stated, *implied)) if not is_random(item))
    for item in (*stated, *implied):
        if is_random(item):
            if any(map(is_operator, get_nodes(item))):
                raise UnsupportedClaimError(f"assume the parameters of a distribution, rather than {to_text(item)}")
            require_conditions([item], (*assumptions, *variables.build_supports(item)))
    return assumptions


def _find_sample_size(claim: Expr, context: Context) -> Expr | None:
    """Return the size of a sample whose assumption states none: n or N, whichever the problem uses."""
    names = set().union(*map(get_free_symbols, (claim, *context)))
    names.update(label[1] for label in map(get_order_label, list(names)) if label)
    return next((symbol(name) for name in ("n", "N") if name in names), None)


def _decide_reduced_claim(claim: Expr, averager: Averager, decide_claim: Decider) -> Decision:
    integrator, variables = averager.integrator, averager.variables
    if any(get_order_label(name) for name in get_free_symbols(claim)) or _has_unknown_operator(claim, variables):
        raise UnsupportedClaimError(
            "it applies a function or operator whose meaning for a named distribution is not known"
        )
    context, conditions = integrator.build_context(claim), tuple(integrator.conditions)
    independent_claim = substitute(claim, {unknown.name: ZERO for unknown in averager.unknowns.values()})
    decision = decide_claim(independent_claim, context)
    if decision.verdict == Verdict.REFUTED and ops.APPLY in get_operations(claim):
        raise UnsupportedClaimError("it may depend on what an undeclared function stands for")
    if not decision.is_confirmed:
        is_example = averager.unknowns and decision.verdict == Verdict.REFUTED
        return (
            decision._replace(reason=f"{decision.reason} The variables are independent there.")
            if is_example
            else decision
        )
    if averager.unknowns:
        decision = decide_claim(claim, context)
        if not decision.is_confirmed or averager.has_varying_unknown:
            reason = "it holds for independent variables; if they are, assume it, as in 'X, Y independent'"
            return Decision(Verdict.UNDECIDED, reason, cause=Cause.AMBIGUOUS)
    lemmas = tuple(sorted({*decision.lemmas, *integrator.lemmas})) if decision.verdict == Verdict.PROVED else ()
    implied = tuple(condition for condition in conditions if condition not in integrator.assumptions)
    if not averager.check_existence():
        return Decision(Verdict.UNDECIDED, "an expectation in it was not shown to exist")
    return decision._replace(lemmas=lemmas, conditions=tuple(dict.fromkeys((*implied, *decision.conditions))))


def _has_unknown_operator(claim: Expr, variables: NamedVariables) -> bool:
    """Return whether a function such as p(X), F(X) or I(X; Y), which may refer to the distribution, is left."""
    parts = get_nodes(claim)
    has_operator_letter = any(part.op is ops.SYMBOL and part.name in ("E", "P", "H", "V") for part in parts)
    has_application = any(part.op is ops.APPLY and variables.find_names(part) for part in parts)
    has_subscript = any(part.op is ops.APPLY and "_" in part.name for part in parts)
    return has_application or has_subscript or (has_operator_letter and bool(variables.find_names(claim)))
