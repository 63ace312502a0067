"""Check whether an equation that is being solved follows from the previous one."""

from typing import NamedTuple

from bayes_sym import tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.substitution import substitute
from bayes_sym.documents.checking.assumptions import AssumptionBuilder, is_satisfiable
from bayes_sym.documents.checking.decisions import confirm_subgoal, decide_step
from bayes_sym.documents.checking.natural_ranges import check_natural_ranges
from bayes_sym.documents.checking.probing import holds_at_generic_point, probe_claim
from bayes_sym.documents.checking.repair import find_equation_repair
from bayes_sym.documents.checking.step_context import INEQUALITIES, StepContext
from bayes_sym.documents.checking.subgoals import Subgoal, SubgoalKind
from bayes_sym.documents.context import prose
from bayes_sym.documents.context.abstraction import Abstraction
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.quantities import Assumptions, collect_keys, get_defined_quantity, has_op, is_opaque
from bayes_sym.documents.extraction.statements import Link
from bayes_sym.documents.results import Outcome
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.printing import assumptions_to_text
from bayes_sym.verification import Verdict
from bayes_sym.verification.equations import build_sufficient_identity, strip_decorations


class Equation(NamedTuple):
    """Two sides of `chain`, taken as an equation."""

    chain: Chain
    left_index: int = 0
    right_index: int = 1

    @property
    def expr(self) -> Expr | None:
        """The equation as a node; None unless both sides are fully specified scalars."""
        left, right = self.chain.get_expr(self.left_index), self.chain.get_expr(self.right_index)
        if left is None or right is None or has_op(left + right, ops.TUPLE, ops.INTERVAL, ops.BETWEEN, ops.UNSTATED):
            return None
        return None if self.chain.arrays.has_array_product(left + right) else node(ops.EQ, left, right)

    @property
    def text(self) -> str:
        sides = self.chain.statement.sides
        return f"{sides[self.left_index].text} = {sides[self.right_index].text}"


def find_premise(chain: Chain) -> Equation | None:
    """Return the equation from which the first step of `chain` may be meant to follow."""
    previous = chain.previous
    if not previous or chain.statement.relations[0] != ops.EQ or previous.statement.relations[-1] != ops.EQ:
        return None
    if not (previous.location.has_same_source(chain.location) and previous.is_visible_from(chain)):
        return None
    is_adjacent = previous.formula is not chain.formula and prose.is_adjacent_to_previous(chain)
    if not (is_adjacent or is_linked(chain)):
        return None
    last = len(previous.sides) - 1
    constants = (index for index in range(last + 1) if (expr := previous.get_expr(index)) and not collect_keys(expr))
    return Equation(previous, min(next(constants, 0), last - 1), last)


def is_linked(chain: Chain) -> bool:
    """Return whether an arrow, a row break or a connective joins `chain` to the previous statement."""
    is_same_formula = chain.previous is not None and chain.previous.formula is chain.formula
    link = chain.statement.link
    return link is Link.ARROW or (link is Link.ROW if is_same_formula else prose.is_introduced_as_conclusion(chain))


def check_consequence(step: StepContext, source: Equation) -> Outcome | None:
    """Return the outcome of `source` implying `step`, or None if the two may be independent statements."""
    chain = step.chain
    if not (equations := _get_comparable_equations(source, chain)):
        return None
    premise, conclusion = equations
    if not collect_keys(conclusion) or not collect_keys(conclusion) <= collect_keys(premise) or premise == conclusion:
        return None
    abstraction = Abstraction(premise, conclusion)
    before, after = abstraction.exprs
    if holds_at_generic_point(before):
        return None  # every value solves an identity
    given = tuple(map(abstraction.abstract_expr, step.assumptions))
    natural = AssumptionBuilder(node(ops.TUPLE, *before.args, *after.args), given, step).build_natural()
    identity = Subgoal(SubgoalKind.SUFFICIENT, step, build_sufficient_identity(before, after)[0], abstraction, given)
    has_identity = probe_claim(identity.claim, natural, is_constrained=True, max_failures=1)
    may_be_refuted = is_linked(chain) and _has_single_premise(step, source.chain, premise, conclusion)
    if not has_identity and not may_be_refuted and not tactics.prove(after, (*natural, before)):
        return None
    witness = None
    for assumptions in dict.fromkeys((natural, given)):
        decision = decide_step(before, after, assumptions)
        if witness := decision.witness:
            break  # it also satisfies the weaker assumptions
        if not decision.is_confirmed or not _admits_solution(assumptions + decision.conditions, after):
            continue
        chain.is_consequence = True
        if decision.verdict != Verdict.PROVED and not confirm_subgoal(identity, allow_numeric=True):
            return Outcome(Verdict.UNDECIDED, "it shares solutions with the previous equation, but no proof was found")
        objection = check_natural_ranges(identity, assumptions) if has_identity else None
        if objection and not _is_root(after, identity._replace(claim=build_sufficient_identity(after, before)[0])):
            return objection
        conditions = assumptions_to_text(map(abstraction.restore_expr, assumptions + decision.conditions))
        return Outcome(decision.verdict, decision.reason, conditions)
    if not witness or not may_be_refuted:
        return None
    repair = find_equation_repair(before, after, natural)
    if not _is_presented_as_consequence(chain, premise, conclusion):
        is_typo = repair and repair.indicates_typo and chain.statement.link is Link.ROW
        if not (is_typo and (source.chain.is_consequence or _implies_next_row(step))):
            return None
    reason = "this equation does not follow from the one before it"
    suggestion = repair.format_suggestion(abstraction) if repair else ""
    return Outcome(Verdict.REFUTED, reason, (), abstraction.restore_witness(witness), suggestion)


def _get_comparable_equations(source: Equation, chain: Chain) -> tuple[Expr, Expr] | None:
    """Return the premise and the conclusion, with θ̂ renamed to θ, if both can be evaluated exactly."""
    premise, conclusion = source.expr, Equation(chain).expr
    if (
        premise is None
        or conclusion is None
        or analyze_symbols(premise).is_estimated
        or analyze_symbols(conclusion).is_estimated
    ):
        return None
    return premise, strip_decorations(conclusion, premise)


def _is_root(conclusion: Expr, converse: Subgoal) -> bool:
    """Return whether `conclusion` selects one solution, as x = √z does of z = x². `converse` substitutes it back."""
    natural = converse.make_assumption_builder().build_natural()
    is_solution = conclusion.args[0].op is ops.SYMBOL and holds_at_generic_point(converse.claim)
    return is_solution and not check_natural_ranges(converse, natural)


def _admits_solution(conditions: Assumptions, equation: Expr) -> bool:
    """Return False if `equation` gives a symbol a value that `conditions` exclude."""
    unknown, value = equation.args
    if unknown.op is not ops.SYMBOL:
        return True
    inequalities = (condition for condition in conditions if condition.op in INEQUALITIES)
    return is_satisfiable(tuple(substitute(condition, {unknown.name: value}) for condition in inequalities))


def _implies_next_row(step: StepContext) -> bool:
    """Return whether the next row follows from this one, so that the rows are not a system of equations."""
    following = step.chain.next
    if not following or following.formula is not step.chain.formula or not (source := find_premise(following)):
        return False
    if not (equations := _get_comparable_equations(source, following)):
        return False
    before, after = Abstraction(*equations).exprs
    assumptions = AssumptionBuilder(node(ops.TUPLE, *before.args, *after.args), (), step).build_natural()
    return decide_step(before, after, assumptions).is_confirmed


def _has_single_premise(step: StepContext, previous: Chain, premise: Expr, conclusion: Expr) -> bool:
    """Return whether `conclusion` is asserted, and can depend on nothing but `premise`."""
    keys = collect_keys(conclusion)
    if any(map(is_opaque, keys)) or prose.is_negated(step.chain):
        return False
    sides = (*step.chain.statement.sides, *previous.statement.sides)
    if any(side.may_be_truncated or side.annotation.strip() for side in sides):
        return False
    others = (constraint for constraint in step.document.constraints if constraint != collect_keys(premise))
    return not any(constraint and constraint <= keys for constraint in others)


def _is_presented_as_consequence(chain: Chain, premise: Expr, conclusion: Expr) -> bool:
    """Return whether `conclusion` keeps all quantities of `premise`, and follows an arrow or isolates one of them."""
    if collect_keys(premise) != collect_keys(conclusion):
        return False
    is_solution = get_defined_quantity(conclusion.args[0]) and not get_defined_quantity(premise.args[0])
    return chain.statement.link is Link.ARROW or (bool(is_solution) and len(collect_keys(conclusion)) > 1)
