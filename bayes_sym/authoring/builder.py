"""`Derivation`: the builder on which a derivation script records its steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from bayes_sym import kernel, tactics
from bayes_sym.algebra.inequalities import make_strict
from bayes_sym.authoring import numeric_checks
from bayes_sym.authoring.instances import Instance
from bayes_sym.authoring.limit_steps import LimitStepBuilder
from bayes_sym.authoring.matrix_checks import tabulate_curve
from bayes_sym.authoring.notation import Assumptions, AssumptionTexts, Formula, Result
from bayes_sym.authoring.proof_state import DerivationFailure, SympyGoal, get_rounding_bounds
from bayes_sym.authoring.registry import load_bundled_entries
from bayes_sym.authoring.step_builder import Posterior, split_conjunction
from bayes_sym.core import ops
from bayes_sym.core.expr import RELATIONS, Expr, node
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes, get_operations
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Verdict, combine_verdicts
from bayes_sym.verification.explanations import explain_proof
from bayes_sym.verification.writeup import Curve, Plot, Step


class Derivation(LimitStepBuilder):
    """Adds recalled results, conclusions, numeric checks and plots to the steps of `StepBuilder`.

    With `run_numeric_checks=False`, `check` and `simulate` do nothing.
    """

    def __init__(self, *, run_numeric_checks: bool = True) -> None:
        super().__init__()
        self._run_numeric_checks = run_numeric_checks
        self._checked_indices: set[int] = set()
        self._latest_indices = range(0)  # of the conclusions that the next `check` applies to

    def recall(self, id: str, reason: str = "", /, *, given: AssumptionTexts = (), **values: Formula) -> Expr:
        """Add the first conclusion of the bundled derivation `id` as a step, instantiated at `values`."""
        replacements = {name: self.read(value) for name, value in values.items()}
        proof = _prove_first_conclusion(id)
        if proof.lemmas & set(self.avoided_lemmas):
            raise DerivationFailure(f"{id} rests on a rule that this derivation avoids")
        self.recalled_ids.append(id)
        conditions = self.notation.parse_assumptions(given)
        assumptions = self.assumptions + conditions
        is_applicable = not replacements and set(proof.assumptions) <= set(assumptions) and _is_about_events(proof)
        instantiated = proof if is_applicable else tactics.instantiate_proof(proof, replacements, assumptions)
        self.record_proof(instantiated, reason, conditions)
        self.steps[-1] = replace(self.steps[-1], lemmas=())  # the recalled derivation lists them
        return self.proofs[-1].claim

    # Conclusions

    def conclude(
        self,
        claim: Formula,
        stated: Formula | None = None,
        reason: str = "",
        *,
        given: AssumptionTexts = (),
        instance: Mapping[str, Any] = {},
        where: AssumptionTexts = (),
        over: str = "",
    ) -> None:
        """Conclude `claim` or, if `stated` is given, that `claim` equals `stated`, which may start with ≈.

        SymPy derives the right side again: in general, or at the values in `instance`, restricted by `where`. For
        an inequality, `over` names the variable over which it optimizes the left side to find the bound.
        """
        conditions = self.notation.parse_assumptions(given)
        if stated is None:
            parsed = self._read_claim(claim, conditions)
        else:
            left = claim.question if isinstance(claim, Result) else self.read(claim)
            if isinstance(stated, str) and stated.startswith("≈"):
                parsed = node(ops.APPROX, left, self.read(stated[1:]))
            else:
                parsed = node(ops.EQ, left, self.read(stated))
        for index, link in enumerate(split_conjunction(parsed)):
            goal = SympyGoal(link, (), link, instance, self.notation.parse_assumptions(where), over)
            self._add_conclusion(goal, "" if index else reason, conditions, is_computed=isinstance(claim, Result))

    def conclude_posterior(self, posterior: Posterior, statement: str, reason: str = "") -> None:
        """Conclude that `posterior` is the named distribution in `statement`, such as `theta | x ~ Beta(a, b)`."""
        displayed, assumptions = self.read(statement), self.assumptions
        interior = (make_strict(assumption) for assumption in assumptions if posterior.variable in assumption.args)
        conditions = tuple(condition for condition in interior if condition not in assumptions)
        claim = node(ops.EQ, posterior.density.question, self.density(statement))
        self._add_conclusion(SympyGoal(claim, (), displayed), reason, conditions)
        self.conclusions[-1] = replace(self.conclusions[-1], statement=displayed, conditions=())

    def conclude_roots(
        self, equations: Mapping[str, str], between: tuple[Formula, Formula], stated: Sequence[str], reason: str = ""
    ) -> None:
        """Conclude that each of `equations`, by unknown, has a root that rounds to its decimal in `stated`.

        Each left side must be continuous and increasing `between` the bounds. Two roots are shown as an interval.
        """
        unknowns, decimals = [self.read(name) for name in equations], [self.read(text) for text in stated]
        steps = []
        for unknown, equation, decimal in zip(unknowns, map(self.read, equations.values()), decimals, strict=True):
            low, high = map(self.read, between)
            bounds = (node(ops.LT, low, unknown), node(ops.LT, unknown, high))
            statement = node(ops.APPROX, unknown, decimal)
            self.add_definition(equation.args[0], equation.args[1], f"Solve for ${to_text(unknown)}$.")
            self.sympy_goals.append(SympyGoal(statement, self.assumptions + bounds, statement, equation=equation))
            steps += self._enclose_root(equation, unknown, decimal, bounds)
        sides = (Expr(ops.INTERVAL, tuple(each), "[]") if len(each) == 2 else each[0] for each in (unknowns, decimals))
        verdict = combine_verdicts(step.verdict for step in steps)
        self.conclusions.append(Step(node(ops.APPROX, *sides), reason, verdict))

    def _enclose_root(self, equation: Expr, unknown: Expr, decimal: Expr, bounds: Assumptions) -> list[Step]:
        """Add and return the steps which show that the only root of `equation` within `bounds` rounds to `decimal`."""
        (left, level), step_count = equation.args, len(self.steps)
        below, above = (substitute(left, {unknown.name: each}) for each in get_rounding_bounds(decimal))
        increase = node(ops.GT, node(ops.DERIVATIVE, left, unknown), 0)
        self.add_step(increase, "The left side increases, so there is at most one root.", bounds)
        for claim, reason in ((node(ops.LT, below, level), "Enclose it."), (node(ops.LT, level, above), "")):
            self.steps.append(self.confirm_claim(claim, reason))
            self.claims.append((claim, self.assumptions))
        return self.steps[step_count:]

    def refute(self, claim: Formula, witness: str, /, **point: Any) -> None:
        """End with a false `claim`. It must fail at `point`, which satisfies the assumptions; `witness` is prose."""
        parsed = self.read(claim)
        self.notation.infer_random_variables(parsed)
        instance = self._create_instance(point)
        if violated := numeric_checks.find_violated_assumption(instance, self.assumptions, self.definitions):
            raise InputError(f"the witness breaks the assumption {to_text(violated)}")
        numeric_checks.check_counterexample(self, parsed, instance)
        self.conclusions.append(Step(parsed, "", Verdict.REFUTED))
        self.sympy_goals.append(SympyGoal(parsed, self.assumptions, parsed, point, is_false=True))
        self.witness = witness

    # Numeric checks and plots

    def check(self, note: str = "", /, **point: Any) -> None:
        """Check the latest conclusions at `point` (see `Instance`), to 30 digits. `note` describes the point."""
        if not self._run_numeric_checks:
            return
        if len(self.claims) > self._latest_indices.stop:
            self._latest_indices = range(self._latest_indices.stop, len(self.claims))
        instance = self._create_instance(point)
        self._checked_indices |= numeric_checks.check_at_instance(self, instance, note, self._latest_indices.start)

    def simulate(self, note: str, draw: Callable[[Any, int], Any], mean: Formula, /, **point: Any) -> None:
        """Check that the mean of the numpy array `draw(generator, size)` agrees with `mean` at `point`."""
        if self._run_numeric_checks:
            numeric_checks.check_by_simulation(self, draw, self.read(mean), self._create_instance(point), note)

    def plot(
        self,
        caption: str,
        curves: Mapping[str, Formula],
        over: str,
        span: tuple[float, float],
        *,
        at: Mapping[str, Formula] = {},
        shade: Iterable[tuple[float, float]] = (),
        marks: Mapping[str, float] = {},
        y_label: str = "",
        bars: bool = False,
    ) -> None:
        """Plot `curves` against `over`, with the other symbols set by `at`. `shade` applies to the first curve."""
        values, variable = {name: self.read(value) for name, value in at.items()}, self.read(over)
        plotted: list[Curve] = []
        for label, formula in curves.items():
            if has_matrices(self.read(formula), *self.assumptions):
                points = tabulate_curve(self.read(formula), variable, span, self.assumptions, values)
                plotted.append(Curve(label, self.read(formula), () if plotted else tuple(shade), points))
                continue
            expr = substitute(self._unfold_definitions(self.read(formula)), values)
            if unset := get_free_symbols(expr) - {variable.name}:
                raise InputError(f"the plot has no value for {min(unset)}")
            plotted.append(Curve(label, expr, () if plotted else tuple(shade)))
        vertical_lines = tuple((position, label) for label, position in marks.items())
        self.plots.append(Plot(caption, variable, span, tuple(plotted), y_label, bars, vertical_lines))

    def check_remaining_conclusions(self) -> None:
        """Check, at sampled points, each conclusion that no call of `check` has covered."""
        if not self.conclusions:
            raise InputError("it has no conclusion; end it with conclude(...) or refute(...)")
        for index, (claim, assumptions) in enumerate(self.claims):
            if index not in self._checked_indices:
                points = numeric_checks.check_at_sampled_points(self, claim, assumptions)
                if goal := self.goals_by_claim_index.get(index):
                    goal.points += points

    def _create_instance(self, point: Mapping[str, Any]) -> Instance:
        return Instance(point, self.assumptions, self.read)

    def _add_conclusion(self, goal: SympyGoal, reason: str, conditions: Assumptions, is_computed: bool = False) -> None:
        claim, proof_count = goal.claim, len(self.proofs)
        self.notation.infer_random_variables(claim, conditions)
        goal.assumptions = self.assumptions + conditions
        self.sympy_goals.append(goal)
        step = self.confirm_claim(claim, reason, conditions)
        proofs = self.proofs[proof_count:]
        self.conclusion_proofs += proofs
        if not self._is_shown(step):
            self._add_final_step(step, proofs, is_computed)
        self.conclusions.append(step)
        self.goals_by_claim_index[len(self.claims)] = goal
        self.claims.append((claim, goal.assumptions))

    def _is_shown(self, step: Step) -> bool:
        """Return whether the proof already has `step`, as one step or as the ends of its last chain of equations."""
        if any(earlier.statement == step.statement for earlier in self.steps):
            return True
        if step.statement.op is not ops.EQ or step.verdict != Verdict.PROVED:
            return False
        left, current = step.statement.args
        for earlier in reversed(self.steps):
            is_link = earlier.statement.op is ops.EQ and earlier.conditions == step.conditions
            if current == left or not is_link or earlier.statement.args[1] != current:
                break
            current = earlier.statement.args[0]
        return current == left != step.statement.args[1]

    def _add_final_step(self, step: Step, proofs: Sequence[kernel.Proof], is_computed: bool) -> None:
        """Append the conclusion `step` to the proof. It replaces a computed step with a longer form of its value."""
        previous = self.steps[-1] if self.steps else None
        is_rewrite = (
            previous is not None
            and (previous.verdict, previous.conditions) == (step.verdict, step.conditions)
            and step.statement.args[0] in previous.statement.args
            and step.statement.op in RELATIONS
        )
        if previous and is_computed and is_rewrite and previous.statement.op is step.statement.op is ops.EQ:
            has_same_left = previous.statement.args[0] == step.statement.args[0]
            if has_same_left and len(get_nodes(step.statement)) <= len(get_nodes(previous.statement)):
                lemmas = tuple(dict.fromkeys(previous.lemmas + step.lemmas))
                self.steps[-1] = replace(step, reason=previous.reason, lemmas=lemmas)
                return
        label = step.reason and step.reason.removesuffix(".") + "."
        explanation = " ".join([label, *map(explain_proof, proofs)]).strip()
        if is_rewrite and (not label or step.statement.op is ops.EQ):
            explanation = ""
        elif not explanation and previous:
            explanation = "Evaluate." if step.statement.op is ops.APPROX else "Combine the steps above."
        self.steps.append(replace(step, reason=explanation))


def _is_about_events(proof: kernel.Proof) -> bool:
    """Return whether `proof` is an identity of probabilities alone, whose meaning no further assumption changes."""
    is_identity = proof.claim.op is ops.EQ and get_operations(proof.claim).isdisjoint(
        (ops.ARGMAX, ops.ARGMIN, *MOMENTS)
    )
    return is_identity and "probability-rules" in proof.lemmas


@cache
def _prove_first_conclusion(id: str) -> kernel.Proof:
    """Run the bundled derivation `id` without its numeric checks, and return the proof of its first conclusion."""
    if id not in load_bundled_entries():
        raise InputError(f"there is no bundled derivation {id}")
    builder = Derivation(run_numeric_checks=False)
    load_bundled_entries()[id].script(builder)
    if builder.verdict != Verdict.PROVED:
        raise InputError(f"{id} is not a proved result")
    return builder.conclusion_proofs[0]
