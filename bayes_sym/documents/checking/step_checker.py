"""Search the interpretations, forms and subgoals of one step for a confirmation, and record those that fail."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, product, tee
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, symbol
from bayes_sym.core.traversal import get_nodes, walk
from bayes_sym.documents.checking import proportionality
from bayes_sym.documents.checking.congruence import find_differing_parts
from bayes_sym.documents.checking.decisions import confirm_subgoal, probe_subgoal
from bayes_sym.documents.checking.linear_operators import has_unstated_bound
from bayes_sym.documents.checking.matrices import MatrixChecker
from bayes_sym.documents.checking.objections import find_early_objection, find_objection
from bayes_sym.documents.checking.probing import get_integral_depth
from bayes_sym.documents.checking.step_context import INEQUALITIES, UP_TO_CONSTANT, StepContext, collect_variables
from bayes_sym.documents.checking.subgoals import Subgoal, SubgoalKind, iterate_subgoals
from bayes_sym.documents.context.definitions import Definition
from bayes_sym.documents.context.densities import is_density
from bayes_sym.documents.context.dependencies import find_vacuous_derivative
from bayes_sym.documents.context.probability_terms import has_probability_terms
from bayes_sym.documents.context.prose import find_cited_labels
from bayes_sym.documents.context.quantities import (
    collect_keys,
    count_nodes,
    get_base_name,
    get_defined_quantity,
    has_op,
    is_derivative,
    is_opaque,
)
from bayes_sym.documents.context.substitution import Form, SubstitutionSearch
from bayes_sym.documents.results import Outcome
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.verification import Cause, Decision, Verdict

HOLDS_SOMEWHERE_REASON = "it holds at some points, but no natural ranges were found over which it always does"

_MAX_INTERPRETATIONS = 12
_MAX_SUBSTITUTED_PROOFS = 2
_MAX_UNSHARED_KEYS = 2
_MAX_MATRIX_NODES = 90  # of the differing parts of a substituted form


class Failure(NamedTuple):
    """A subgoal of `form` that was false at every probed point."""

    form: Form
    subgoal: Subgoal


class StepChecker:
    """Checks `step`, whose most likely sides are `left` and `right`."""

    def __init__(self, step: StepContext, left: Expr, right: Expr) -> None:
        self.step, self.chain, self.left, self.right = step, step.chain, left, right
        self.failures: list[Failure] = []
        self.holds_somewhere = False  # some subgoal is true at a probed point
        self.is_unevaluable = False  # the step as written has no value at any probed point
        self.objection: Outcome | None = None  # why a subgoal that holds does not confirm the step
        self._proof_counts: Counter[bool | None] = Counter()  # on substituted forms, by the result of the probe
        self._sides = self.chain.sides[step.side_index - 1 : step.side_index + 1]

    def find_confirmation(self) -> Outcome | None:
        """Return the outcome if the step is confirmed or repeats a definition, and None otherwise."""
        visited = set()
        for step, form, _ in self._iterate_variants(self._create_search(uses_unavailable=False), only_plausible=True):
            if self._is_restatement(form):
                return Outcome(Verdict.DEFINITION, f"it repeats {self.format_citations(form.definitions)}")
            if form.definitions and (self._is_costly_matrix_form(form) or not self._is_worth_probing(form, step)):
                continue
            for subgoal in iterate_subgoals(form, step):
                if (subgoal.claim, subgoal.assumptions) in visited:
                    continue
                visited.add((subgoal.claim, subgoal.assumptions))
                if not (decision := self._try_subgoal(form, subgoal)):
                    continue
                if not (objection := find_objection(self.step, form, subgoal, decision)):
                    return self._make_outcome(form, subgoal, decision)
                self.objection = self.objection or objection
        return None

    def find_alternative_explanation(self) -> str:
        """Run the costly probes that can only prevent an alarm. Return the reason if one succeeds, and else ""."""
        brief_probes = (subgoal for form, subgoal in self.failures if not _deserves_thorough_probe(form, subgoal))
        if any(probe_subgoal(subgoal) for subgoal in brief_probes if not subgoal.checker):
            return HOLDS_SOMEWHERE_REASON
        search = self._create_search(uses_unavailable=True)
        for step, form, is_plausible in self._iterate_variants(search, only_plausible=False):
            unavailable = [definition for definition in form.definitions if not search.is_available(definition)]
            is_new = not form.unshared_keys if self._is_costly_matrix_form(form) else unavailable or not is_plausible
            if is_new and self._is_worth_probing(form, step) and any(map(probe_subgoal, iterate_subgoals(form, step))):
                if not is_plausible:
                    return "it holds only if a function is read as a factor, or a factor as outside its product"
                if not unavailable:
                    return f"it may hold given {self.format_citations(form.definitions)}, but is too large to prove"
                return f"it holds given {self.format_citations(unavailable)}, which comes later or in another section"
        return ""

    def _create_search(self, uses_unavailable: bool) -> SubstitutionSearch:
        introduced = get_defined_quantity(self.left) if self.step.starts_chain else None
        return SubstitutionSearch(
            self.step.document, self.chain, self._list_explicit_definitions(), introduced, uses_unavailable
        )

    def _is_worth_probing(self, form: Form, step: StepContext) -> bool:
        return not (
            self._has_unrelated_sides(form, step)
            or self._introduces_costly_integral(form)
            or self._introduces_vacuous_derivative(form)
        )

    def _is_costly_matrix_form(self, form: Form) -> bool:
        """Return whether substitution gave a large matrix claim. Such a claim holds too seldom to be worth a proof."""
        if not form.definitions or not self.chain.arrays.has_array_product(form.left + form.right):
            return False
        if any(map(is_opaque, get_nodes(form.definitions[-1].name))) and not (
            form.definitions[1:] and form.unshared_keys
        ):
            return False  # the definition of a function value, such as E(w), is needed whatever its size
        is_large = sum(map(count_nodes, find_differing_parts(*form.sides))) > _MAX_MATRIX_NODES
        return is_large or len(form.definitions) + len(form.unshared_keys) > 3

    def format_citations(self, definitions: Iterable[Definition]) -> str:
        return " and ".join(f"{to_text(entry.name)} from {self._format_source(entry)}" for entry in definitions)

    def _format_source(self, definition: Definition) -> str:
        location = definition.chain.location
        if definition.chain is self.chain:
            return "the assumptions"
        if location.has_same_source(self.chain.location):
            return f"line {location.line}"
        return f"cell {location.cell}" if location.cell else str(location)

    def _list_explicit_definitions(self) -> tuple[Definition, ...]:
        step = self.step
        assumed = (Definition(self.chain, fact.args[0], fact.args[1]) for fact in step.assumptions if fact.op is ops.EQ)
        labels = find_cited_labels(self.chain, step.side_index)
        cited = (definition for label in labels for definition in step.document.get_labelled_definitions(label))
        return (*assumed, *(definition for definition in cited if definition.chain is not self.chain))

    def _iterate_variants(
        self, search: SubstitutionSearch, only_plausible: bool
    ) -> Iterator[tuple[StepContext, Form, bool]]:
        """Yield each relation and form to try, with whether its interpretation is plausible."""
        step, (left_side, right_side) = self.step, self._sides
        pairs = {
            (left, right): left not in left_side.implausible and right not in right_side.implausible
            for left, right in islice(
                product(left_side.interpretations, right_side.interpretations), _MAX_INTERPRETATIONS
            )
        }
        sides = self.left, self.right
        if step.relation == ops.EQ and proportionality.remove_constant_terms(self.chain, *sides) != sides:
            pairs = {proportionality.remove_constant_terms(self.chain, *pair): pairs[pair] for pair in pairs}
            step = step._replace(relation=ops.PLUS_CONST)
        forms = self._iterate_forms([pair for pair in pairs if pairs[pair] or not only_plausible], search)
        for variant in _iterate_relations(step, *next(iter(pairs))):
            variables = set(map(symbol, collect_variables(variant.assumptions)))
            forms, own_forms = tee(forms)
            for form, pair in own_forms:
                if not any(definition.name in variables for definition in form.definitions):
                    yield variant, form, pairs[pair]

    def _iterate_forms(
        self, pairs: list[tuple[Expr, Expr]], search: SubstitutionSearch
    ) -> Iterator[tuple[Form, tuple[Expr, Expr]]]:
        """Yield each of `pairs` as written, and then with definitions substituted, together with that pair."""
        left, right = pairs[0]
        introduced = search.introduced if search.introduced and search.introduced not in get_nodes(right) else None
        if introduced and introduced.op is ops.SYMBOL and not search.find_rules(introduced) + search.find_rules(left):
            return
        max_count = len(Form(left, right).unshared_keys)  # a name that only one side reads as a function adds to it
        pairs = [pair for pair in pairs if len(Form(*pair).unshared_keys) <= max_count]
        yield from ((Form(*pair), pair) for pair in pairs)
        if self._is_condition(left, right, introduced):
            return
        has_matrices = self.chain.arrays.has_array_product(left + right)
        for pair in pairs[:1] if has_matrices else dict.fromkeys(pairs[:2] + pairs[-1:]):
            for form in search.iterate_forms(*pair):
                if introduced is None or introduced not in get_nodes(form.left):
                    yield form, pair

    def _introduces_costly_integral(self, form: Form) -> bool:
        """Return whether the substituted `form` has a nested integral, or an arbitrary integrand that cannot cancel."""
        if not any(has_op(side, ops.INTEGRAL) for side in form.sides):
            return False
        if get_integral_depth(form.left + form.right) > 1:
            return True
        left, right = map(_collect_integrand_functions, form.sides)
        if not has_op(self.left + self.right, ops.INTEGRAL):
            return bool(left or right)
        left_names, right_names = ({part.name for part in get_nodes(side)} for side in form.sides)
        return bool(left - right_names or right - left_names)

    def _has_unrelated_sides(self, form: Form, step: StepContext) -> bool:
        """Return whether the substituted `form` is an equality with too many unshared quantities to probe."""
        unshared = [key for key in form.unshared_keys if get_base_name(key) != "I"]
        if step.relation != ops.EQ or len(unshared) <= _MAX_UNSHARED_KEYS or not all(map(collect_keys, form.sides)):
            return False
        if has_op(form.left + form.right, ops.INTEGRAL) and all(key.op is ops.SYMBOL for key in unshared):
            return all(form.unshared_keys & collect_keys(side) for side in form.sides)  # parameters may integrate out
        return len(form.definitions) > 1 or not has_probability_terms(form.left + form.right)

    def _introduces_vacuous_derivative(self, form: Form) -> bool:
        """Return whether substitution left a derivative by a vector of a formula in its entries."""
        is_vacuous = all(has_op(side, ops.DERIVATIVE) and find_vacuous_derivative(side) for side in form.sides)
        return is_vacuous and not find_vacuous_derivative(self.left + self.right)

    def _is_condition(self, left: Expr, right: Expr, introduced: Expr | None) -> bool:
        """Return whether the step imposes a condition, such as ℓ'(θ) = 0, which no definition should confirm."""
        if left == ZERO or (self.step.relation in INEQUALITIES and ops.EQ not in self.chain.statement.relations):
            return True
        is_stationary = introduced is not None and is_derivative(introduced) and right == ZERO
        return self.step.side_index == 1 and (not collect_keys(left) or is_stationary)

    def _is_restatement(self, form: Form) -> bool:
        if self.step.side_index != 1 or form.left != form.right or len(form.definitions) != 1:
            return False
        return form.definitions[0].name in (self.left, self.right)

    def _try_subgoal(self, form: Form, subgoal: Subgoal) -> Decision | None:
        """Probe `subgoal`, try to confirm it unless it is false, and record the result."""
        is_direct = not form.definitions and not form.unshared_keys
        holds = probe_subgoal(subgoal, is_thorough=_deserves_thorough_probe(form, subgoal))
        is_promising = holds or (holds is None and (is_direct or not isinstance(subgoal.checker, MatrixChecker)))
        if holds and (objection := find_early_objection(subgoal)):
            self.objection, self.holds_somewhere = self.objection or objection, True
            return None
        may_be_rounded = not collect_keys(subgoal.claim) and subgoal.claim.op in (ops.EQ, ops.APPROX)
        self._proof_counts[holds] += holds is not False and bool(form.definitions)
        decision = None
        if (is_promising or may_be_rounded) and self._proof_counts[holds] <= _MAX_SUBSTITUTED_PROOFS:
            decision = confirm_subgoal(
                subgoal, allow_numeric=holds is not None and (not self.holds_somewhere or bool(subgoal.checker))
            )
        if holds and not decision and subgoal.checker:
            result = subgoal.checker.decide_claim(subgoal.exact_claim)
            holds = not result.witness  # the engine's search is wider than the probe
            if result.cause is Cause.AMBIGUOUS:
                self.objection = self.objection or Outcome(
                    Verdict.UNDECIDED, subgoal.abstraction.restore_text(result.reason)
                )
        if holds and not decision and self.failures and _collect_integrand_functions(subgoal.claim):
            return None  # the test functions are even, so integrals of different operands often agree
        if holds or decision:
            self.holds_somewhere = True
        elif holds is False and subgoal.kind is not SubgoalKind.SUFFICIENT:
            self.failures.append(Failure(form, subgoal))
        elif subgoal.kind.is_equivalent and not form.definitions and not (subgoal.checker and self.failures):
            self.is_unevaluable = True
        return decision

    def _make_outcome(self, form: Form, subgoal: Subgoal, decision: Decision) -> Outcome:
        remarks = [subgoal.justification]
        if form.definitions:
            remarks.append(f"given {self.format_citations(form.definitions)}")
        if subgoal.step.relation == ops.PLUS_CONST:
            remarks.insert(0, "up to a constant")
        elif not form.definitions and form.sides != (self.left, self.right):
            remarks.append(f"read as {to_text(form.left)} and {to_text(form.right)}")
        if decision.verdict != Verdict.PROVED or decision.cause == Cause.ROUNDING:
            remarks.append(decision.reason)
        reason = "; ".join(filter(None, remarks)) or "it holds as written"
        conditions = assumptions_to_text(subgoal.restore_conditions(decision.conditions))
        return Outcome(decision.verdict, reason, conditions, uses_definitions=bool(form.definitions))


def _deserves_thorough_probe(form: Form, subgoal: Subgoal) -> bool:
    """Return False if a few points must suffice until the step is about to be refuted."""
    if form.definitions or form.unshared_keys:
        return False
    return not has_op(subgoal.claim, ops.INTEGRAL) or any(subgoal.make_assumption_builder().iterate_stated())


def _iterate_relations(step: StepContext, left: Expr, right: Expr) -> Iterator[StepContext]:
    """Yield `step` with each likely set of variables, if it holds up to a constant and declares none."""
    if step.relation not in UP_TO_CONSTANT or collect_variables(step.assumptions):
        yield step
        return
    likely, _ = proportionality.infer_variables(step.chain, left, right)
    relations = dict.fromkeys(
        (step.relation, ops.PLUS_CONST) if proportionality.is_logarithmic(step.chain) else (step.relation,)
    )
    for declarations, relation in product(likely, relations):
        yield step._replace(relation=relation, assumptions=step.assumptions + declarations)
    if not likely or has_unstated_bound(left + right):
        yield step._replace(relation=ops.EQ)


def _collect_integrand_functions(expr: Expr) -> set[str]:
    parts = (inner for part in walk(expr) if part.op is ops.INTEGRAL for inner in walk(part.args[0]))
    return {part.name for part in parts if part.op is ops.APPLY and not is_density(part)}
