"""Suppression rules that check a step again under another convention."""

import re
from itertools import combinations, product

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node
from bayes_sym.core.traversal import walk
from bayes_sym.documents.checking import probing, proportionality
from bayes_sym.documents.checking.decisions import confirm_subgoal, probe_subgoal
from bayes_sym.documents.checking.repair import TYPO_EDITS
from bayes_sym.documents.checking.step_context import UP_TO_CONSTANT, StepContext
from bayes_sym.documents.checking.subgoals import iterate_subgoals
from bayes_sym.documents.context import densities, prose
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.quantities import Binders, collect_keys, get_base_name, is_moment, rewrite_expr
from bayes_sym.documents.context.substitution import Form
from bayes_sym.documents.suppression.evidence import Evidence, Suppression, Suppressions
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.verification.edits import EditKind

_MAX_EXCHANGED_VARIABLES = 4
_LIKELIHOOD = re.compile(r"(?:L|l|\\ell|\\mathcal\s*\{?L)\b")


def detect_log_base(evidence: Evidence) -> Suppressions:
    form, subgoal = evidence.failures[0]
    for base in (2, 10) if "log" in evidence.chain.statement.text else ():
        if _holds_in_any_subgoal(_set_log_base(form.left, base), _set_log_base(form.right, base), subgoal.step):
            yield Suppression(f"it holds with logarithms to base {base}")


def detect_parameterization(evidence: Evidence) -> Suppressions:
    for density in filter(densities.is_density, evidence.nodes):
        overridden_by = TYPO_EDITS if densities.has_known_parameterizations(density) else frozenset()
        yield Suppression(f"it depends on the document's parameterization of {density.name}", overridden_by)
    for form, subgoal in evidence.failures:
        if any(
            _holds_in_any_subgoal(*sides, subgoal.step) for sides in densities.iterate_reparameterizations(*form.sides)
        ):
            yield Suppression("it holds if a distribution has its other parameterization")


def detect_exchangeability(evidence: Evidence) -> Suppressions:
    """Detect a step that holds with each moment averaged over the exchange of two variables, such as X_1 and X_2."""
    form = evidence.form
    leaves = (leaf for part in evidence.nodes if is_moment(part) for leaf in walk(part))
    variables = sorted({leaf for leaf in leaves if leaf.op in (ops.SYMBOL, ops.INDEX)})[:_MAX_EXCHANGED_VARIABLES]
    for first, second in combinations(variables, 2):
        if get_base_name(first) == get_base_name(second) or prose.mentions_exchangeability(evidence.chain):
            left, right = (_average_moments(side, {first: second, second: first}) for side in form.sides)
            if _holds_in_any_subgoal(left, right, evidence.step):
                yield Suppression(f"it holds if {to_text(first)} and {to_text(second)} are exchangeable")


def _average_moments(expr: Expr, swaps: dict[Expr, Expr]) -> Expr:
    def average_moment(part: Expr, _: Binders) -> Expr | None:
        return (part + rewrite_expr(part, lambda leaf, _: swaps.get(leaf))) / 2 if is_moment(part) else None

    return rewrite_expr(expr, average_moment)


def detect_omitted_constant(evidence: Evidence) -> Suppressions:
    chain, (form, subgoal) = evidence.chain, evidence.failures[0]
    step = subgoal.step
    is_exact = step.relation not in UP_TO_CONSTANT
    if is_exact and not _may_omit_constants(chain):
        return
    if step.relation == ops.PROPTO and proportionality.is_logarithmic(chain):
        yield Suppression("between logarithms, ∝ may drop both factors and terms", TYPO_EDITS)
    if not is_exact and _is_constant_in_data(evidence):
        yield Suppression("it holds up to a constant, as a function of the data")
    likely, possible = proportionality.infer_variables(chain, *form.sides)
    has_repair = evidence.repair is not None and evidence.repair.edit.kind != EditKind.EXTRA
    for variables, relation in product(likely + possible, UP_TO_CONSTANT if is_exact else (step.relation,)):
        keeps_constants = (
            proportionality.remove_constant_parts(node(relation, *form.sides), variables).args[1] != form.right
        )
        if is_exact and has_repair and keeps_constants:
            continue
        variant = step._replace(relation=relation, assumptions=step.document.get_assumptions(chain) + variables)
        if _holds_in_any_subgoal(*form.sides, variant):
            yield Suppression(f"it holds up to a constant, {assumptions_to_text(variables)[0]}")


def _may_omit_constants(chain: Chain) -> bool:
    statement = chain.statement
    if ops.PROPTO in statement.relations or "const" in statement.text or _LIKELIHOOD.match(statement.text):
        return True
    return prose.mentions_omitted_constants(chain)


def _is_constant_in_data(evidence: Evidence) -> bool:
    """Return whether the chain starts with p(x_1, ..., x_n | θ), and the omitted constant is independent of x."""
    left, right = evidence.claim.args
    arguments, _ = proportionality.get_head_arguments(evidence.chain, left)
    constant = left / right if evidence.claim.op is ops.PROPTO else left - right
    keys = {f"{part.name}[]" for part in walk(arguments) if part.op is ops.INDEX} & analyze_symbols(constant).keys
    return bool(keys) and not any(probing.depends_on_key(constant, key) for key in keys)


def _holds_in_any_subgoal(left: Expr, right: Expr, step: StepContext) -> bool:
    return any(
        probe_subgoal(subgoal) or (not collect_keys(subgoal.claim) and confirm_subgoal(subgoal, allow_numeric=False))
        for subgoal in iterate_subgoals(Form(left, right), step)
    )


def _set_log_base(expr: Expr, base: int) -> Expr:
    def set_base(part: Expr, _: Binders) -> Expr | None:
        is_natural = part.op is ops.CALL and part.name == "log" and len(part.args) == 1
        return call("log", _set_log_base(part.args[0], base), base) if is_natural else None

    return rewrite_expr(expr, set_base)
