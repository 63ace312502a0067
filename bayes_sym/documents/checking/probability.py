"""Check a claim about probabilities, densities and moments with the probability theory of the engine."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain, combinations, product

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import BINDERS, ZERO, Expr, node, symbol
from bayes_sym.core.names import append_subscript, split_name
from bayes_sym.core.probability.declarations import Role, declare_independence, declare_role
from bayes_sym.core.probability.operators import (
    CONDITION_BAR,
    build_support_sum,
    is_moment,
    is_support_sum,
    split_operator,
)
from bayes_sym.core.probability.resolution import resolve_notation
from bayes_sym.core.probability.space import UnsupportedClaim
from bayes_sym.core.probability.statement import Statement
from bayes_sym.core.substitution import replace_subtree, substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.documents.checking.probing import is_nonzero
from bayes_sym.documents.checking.typed_claims import TypedChecker, decide_typed_claim
from bayes_sym.documents.context.probability_terms import is_probability_term, list_variables
from bayes_sym.documents.context.quantities import (
    Assumptions,
    Binders,
    collect_keys,
    get_base_name,
    has_op,
    rewrite_expr,
)
from bayes_sym.numeric.tables.search import PRECISION_BITS, TableTester
from bayes_sym.numeric.values import EvaluationError, UnknownValueError
from bayes_sym.parsing import Interpretation
from bayes_sym.parsing.grammar.subscripts import format_label
from bayes_sym.parsing.type_inference.interpretation import Source
from bayes_sym.parsing.type_inference.rules import infer_types
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.precision import working_precision
from bayes_sym.verification import Decision, Verdict
from bayes_sym.verification.edits import Edit, EditKind

MAX_VARIABLES = 4
_PROBE_TRIALS = (0, 2, 1)


@dataclass(frozen=True)
class ProbabilityChecker(TypedChecker):
    variables: tuple[Expr, ...] = ()  # of the step

    def infer_typings(self, claim: Expr) -> list[Interpretation]:
        return _infer_typings(*_rename_density_letters(_name_elements(claim), self.assumptions))

    def iterate_hypotheses(self, claim: Expr) -> Iterator[tuple[str, TypedChecker]]:
        """Yield the independence of two variables, alone and given a third, and last that of all variables."""
        if any(part.name == "Cov" for part in get_nodes(claim)) and ZERO not in claim.args:
            return  # an author who assumes independence writes no covariance
        variables = list_variables(_name_elements(claim))[:MAX_VARIABLES]
        cases: list[tuple[tuple[Expr, ...], tuple[Expr, ...]]] = [(pair, ()) for pair in combinations(variables, 2)]
        if any(CONDITION_BAR in part.args for part in get_nodes(claim)):
            cases += [(pair, (other,)) for pair, _ in list(cases) for other in variables if other not in pair]
        for group, conditions in [*cases, (tuple(variables), ())] if len(variables) > 2 else cases:
            independence = declare_independence([(variable,) for variable in group], conditions)
            description = f"{' and '.join(map(to_text, group))} are independent"
            description += "".join(f" given {to_text(condition)}" for condition in conditions)
            yield description, replace(self, assumptions=(*self.assumptions, independence))

    def probe_typed_claim(self, claim: Expr, context: Context) -> bool | None:
        """Evaluate `claim` on a few joint tables, or decide it if a named distribution is assumed."""
        if any(fact.op is ops.DISTRIBUTED_AS for fact in self.assumptions):
            decision = decide_typed_claim(claim, context)
            return decision.is_confirmed if decision.is_confirmed or decision.witness else None
        try:
            tester = TableTester(Statement(claim, context))
            # A proof follows a probe, but not that of an independence, whose simple tables often coincide too.
            if tester.run_trials(_PROBE_TRIALS, enough=None if tester.statement.independences else 2):
                return False
        except (UnsupportedClaim, UnknownValueError, InputError):
            return None
        return True if tester.passed_count else None

    def create_repair_filter(self, claim: Expr, context: Context) -> Callable[[Expr], bool]:
        """Compare the sides on the table that refutes `claim`, whose evaluator caches the unchanged terms."""
        counterexample = None
        with suppress(UnsupportedClaim, UnknownValueError, InputError):
            if claim.op is ops.EQ and not any(fact.op is ops.DISTRIBUTED_AS for fact in self.assumptions):
                counterexample = TableTester(Statement(claim, context)).run_trials(_PROBE_TRIALS)

        def may_hold(repaired: Expr) -> bool:
            if counterexample is None:
                return True
            evaluator = counterexample.evaluator
            with suppress(UnsupportedClaim, EvaluationError, LookupError), working_precision(PRECISION_BITS):
                resolved = repaired if evaluator.statement.claim == claim else resolve_notation(repaired, context)[0]
                left, right = (
                    evaluator.evaluate(side, evaluator.constants | counterexample.point) for side in resolved.args
                )
                return not is_nonzero(left - right)
            return True

        return may_hold

    def decide_claim(self, claim: Expr) -> Decision:
        """Also accept a finite table as a counterexample to integrals, since notes use them for either kind."""
        decision = super().decide_claim(claim)
        if decision.verdict == Verdict.UNDECIDED and has_op(claim, ops.INTEGRAL) and self.probe_claim(claim) is False:
            discrete = super().decide_claim(_replace_integrals(claim))
            return discrete if discrete.verdict == Verdict.REFUTED else decision
        return decision

    def iterate_edits(self, side: Expr, context: Context) -> Iterator[Edit]:
        """Yield `side` with p(b | a) for p(a | b), with p(b) for p(a), and with one other term or sign changed."""
        for term in dict.fromkeys(part for part in walk(side) if is_probability_term(part) and not is_moment(part)):
            parts, arguments = split_operator(term), []
            if parts.conditions and not parts.second:
                arguments.append((*parts.conditions, CONDITION_BAR, *parts.arguments))
            elif len(parts.arguments) == 1 and term.args[0] in self.variables:
                arguments += [(other, *term.args[1:]) for other in self.variables if other not in term.args]
            for new in (new for new in map(term.with_args, arguments) if new not in get_nodes(side)):
                yield Edit(EditKind.BRACKET, replace_subtree(side, term, new), term, new)
        if len(self.variables) > MAX_VARIABLES:
            return  # `iterate_hypotheses` does not rule out an independence
        terms = [part for part in walk(side) if is_probability_term(part) and not is_moment(part)]
        yield from _iterate_single_edits(side, terms, is_averaged=False)
        for first, second in combinations((term for term in dict.fromkeys(terms) if len(term.args) == 1), 2):
            swaps = {first: second, second: first}
            yield Edit(EditKind.BRACKET, rewrite_expr(side, partial(_get_replacement, swaps)), first, second)


def _get_replacement(replacements: dict[Expr, Expr], part: Expr, _: Binders) -> Expr | None:
    return replacements.get(part)


def _replace_integrals(expr: Expr) -> Expr:
    """Return `expr` with a sum over the support for each integral without bounds."""
    expr = expr.with_args(map(_replace_integrals, expr.args)) if expr.args else expr
    return build_support_sum(ops.SUM, *expr.args[:2]) if is_support_sum(expr) else expr


def _iterate_single_edits(expr: Expr, terms: list[Expr], is_averaged: bool) -> Iterator[Edit]:
    """Yield `expr` with one occurrence of one of `terms` changed, or with a sign changed inside a moment."""
    if expr in terms:  # a term that the side already has would state an equality, such as that of two priors
        news = (new for new in dict.fromkeys(_iterate_similar(expr, terms)) if new not in terms)
        yield from (Edit(EditKind.BRACKET, new, expr, new) for new in news)
        return
    for index, arg in enumerate(expr.args):
        edits = _iterate_single_edits(arg, terms, is_averaged or is_moment(expr))
        if is_averaged and index and expr.op is ops.ADD:
            negated = arg.args[0] if arg.op is ops.NEG else -arg
            edits = chain((Edit(EditKind.SIGN, negated, arg, negated),), edits)
        for edit in edits:
            yield edit._replace(tree=expr.with_args((*expr.args[:index], edit.tree, *expr.args[index + 1 :])))


def _iterate_similar(term: Expr, terms: list[Expr]) -> Iterator[Expr]:
    """Yield p(a, b) for p(a | b) and conversely, and `term` with a name or an argument of another of `terms`.

    The replaced part must occur in another term too. A hypothesis such as q = p would replace it everywhere.
    """
    parts, others = split_operator(term), list(terms)
    others.remove(term)
    if parts.second or parts.subscript:
        return
    if parts.conditions or len(parts.arguments) > 1:
        yield term.with_args((*parts.arguments, *parts.conditions))
        yield term.with_args((parts.arguments[0], CONDITION_BAR, *parts.arguments[1:], *parts.conditions))
    if any(other.name == term.name for other in others):
        yield from (term._replace(name=other.name) for other in others if other.args == term.args)
    items = dict.fromkeys(item for other in others for item in other.args if item.op is not ops.BAR)
    for old, new in product(term.args, items):
        if old in items and new not in term.args:
            yield term.with_args(new if item == old else item for item in term.args)


@lru_cache(maxsize=256)
def _name_elements(claim: Expr) -> Expr:
    """Replace by a symbol each list x_1, ..., x_n and each element x_i with a free index in a probability term.

    The result holds for all joint distributions only if `claim` does.
    """

    def name_element(item: Expr, bound_names: set[str]) -> Expr:
        if item.op is ops.INDEX and get_free_symbols(item).isdisjoint(bound_names):
            return symbol(append_subscript(item.name, format_label(item.args)))
        return item.with_args(name_element(arg, bound_names) for arg in item.args) if item.op is ops.EQ else item

    def rewrite_term(part: Expr, _: Binders) -> Expr | None:
        if part.op is not ops.APPLY or is_moment(part) or not is_probability_term(part):
            return None
        items = [name_element(item, bound_names) for item in part.args]
        for index in reversed([index for index, item in enumerate(items) if item.op is ops.DOTS]):
            first, last = items[index - 1], items[min(index + 1, len(items) - 1)]
            if first.op is last.op is ops.SYMBOL and get_base_name(first) == get_base_name(last):
                label = f"{split_name(first.name).subscript}..{split_name(last.name).subscript}"
                items[index - 1 : index + 2] = [symbol(append_subscript(get_base_name(first), label))]
        return part.with_args(items)

    bound_names = {name for part in get_nodes(claim) if part.op in BINDERS for name in get_free_symbols(part.args[1])}
    named = rewrite_expr(claim, rewrite_term)
    is_consistent = not any(part.op in (ops.INDEX, ops.MEAN, ops.DOTS) for part in get_nodes(named))
    return named if is_consistent else claim


def _rename_density_letters(claim: Expr, assumptions: Assumptions) -> tuple[Expr, Assumptions]:
    """Give the variable p of p(y | p) a name that differs from that of the density."""
    names = {part.name for part in get_nodes(claim) if part.op is ops.APPLY and symbol(part.name) in part.args}
    if not names:
        return claim, assumptions
    renaming = {name: symbol(append_subscript(name, "value")) for name in names}
    return substitute(claim, renaming), tuple(substitute(fact, renaming) for fact in assumptions)


@lru_cache(maxsize=256)
def _infer_typings(claim: Expr, assumptions: Assumptions) -> list[Interpretation]:
    source = Source((to_text(claim),), (), frozenset())
    return infer_types(Interpretation((claim,), Context(assumptions)), source)[0]


def create_probability_checker(claim: Expr, assumptions: Assumptions) -> ProbabilityChecker:
    claim = _name_elements(claim)
    averaged = {leaf for part in walk(claim) if is_moment(part) for leaf in get_nodes(part) if leaf.op is ops.SYMBOL}
    if any(part.op is ops.APPLY and part.name == "p" and part.args[0] in averaged for part in get_nodes(claim)):
        assumptions += (declare_role(symbol("p"), Role.DENSITY),)  # as in E[x] = ∫ x p(x) dx
    logarithms = (part for part in walk(claim) if part.op is ops.CALL and part.name == "log")
    constants = {key for part in logarithms for key in collect_keys(part) if key.op is ops.SYMBOL}
    constants -= {*averaged, *list_variables(claim)}
    assumptions += tuple(node(ops.GT, name, ZERO) for name in sorted(constants) if name.name in get_free_symbols(claim))
    return ProbabilityChecker(assumptions, tuple(list_variables(claim)))
