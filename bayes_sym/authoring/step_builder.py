"""The methods of `Derivation` that state assumptions and add steps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple

from bayes_sym import algebra, distributions, inference, kernel, numeric, parsing, tactics
from bayes_sym.authoring.instances import Instance
from bayes_sym.authoring.labels import apply_labels
from bayes_sym.authoring.notation import Assumptions, AssumptionTexts, Formula, Result
from bayes_sym.authoring.proof_state import DerivationFailure, ProofState
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node
from bayes_sym.core.substitution import substitute
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Verdict, decide
from bayes_sym.verification.writeup import Step


class Posterior(NamedTuple):
    """The result of Bayes' rule. `density.question` is the likelihood times the prior, divided by its integral."""

    variable: Expr
    evidence: Result
    density: Result


class StepBuilder(ProofState):
    """Each method that adds a step has the kernel confirm it. `given` adds assumptions for that step alone."""

    # Assumptions and notation

    def assume(self, *assumptions: str, sequences: Iterable[str] = ()) -> None:
        """Add `assumptions` for all later steps. `sequences` declares names such as the x of `x_i > 0`."""
        self.notation.assumption_texts += assumptions
        self.notation.sequences |= set(sequences)
        if kernel.is_contradictory(self.assumptions):
            raise InputError("the assumptions contradict each other")

    def let(self, **formulas: Formula) -> None:
        """Define abbreviations for later formulas. The report shows them expanded."""
        for name, formula in formulas.items():
            self.notation.abbreviations[name] = self.read(formula)

    def label(self, name: str, formula: Formula, reason: str = "") -> Expr:
        """Show `formula` as `name`, such as `L(theta)`, throughout the report. Return the formula."""
        expr = formula.question if isinstance(formula, Result) else self.read(formula)
        equation = node(ops.EQ, parsing.read(name), apply_labels(expr, self.labels))
        self.labels.append(Step(equation, reason and reason.removesuffix(".") + ":", Verdict.DEFINITION))
        return expr

    def define(self, definition: str, reason: str = "") -> None:
        """Add a defining equation, such as `R(a) = ... for all a`, and show it as a step."""
        for assumption in self.notation.parse_assumptions(definition):
            if assumption.op is ops.RANDOM or (assumption.op is ops.FORALL and assumption.args[0].op is ops.RANDOM):
                self.notation.inferred[assumption] = None
                continue
            is_quantified = assumption.op is ops.FORALL
            equation = assumption.args[0] if is_quantified else assumption
            if equation.op is not ops.EQ or equation.args[0].op not in (ops.SYMBOL, ops.APPLY, ops.INDEX):
                raise InputError(f"a definition has a name on the left of =, unlike {to_text(assumption)}")
            self.definitions.append(self.read(assumption))
            left, right = equation.args
            self.add_definition(left, right, reason, assumption.args[2:] if is_quantified else ())

    def avoid(self, *lemmas: str) -> None:
        """Forbid the kernel's `lemmas`, so that they can be derived without circularity."""
        if unknown := set(lemmas) - set(kernel.LEMMAS):
            raise InputError(f"there is no lemma {min(unknown)}; the lemmas are {', '.join(kernel.LEMMAS)}")
        self.avoided_lemmas += lemmas

    def density(self, statement: str) -> Expr:
        """Return the density or mass function for a `statement` of the form `x ~ Family(...)`."""
        parsed = self.read(statement)
        if parsed.op is not ops.DISTRIBUTED_AS:
            raise InputError(f"expected a statement such as `x ~ Beta(a, b)`, not {statement}")
        density = distributions.build_density(distributions.resolve_distribution(parsed.args[1]), parsed.args[0])
        return algebra.simplify_for_display(density, self.assumptions)

    # Steps

    def step(
        self,
        claim: Formula,
        reason: str = "",
        *,
        given: AssumptionTexts = (),
        antiderivative: Mapping[str, Formula] = {},
    ) -> Expr:
        """Add `claim` as a step. `antiderivative={"t": F}` proposes F for an integral or telescoping sum over t."""
        conditions = self.notation.parse_assumptions(given)
        parsed = self._read_claim(claim, conditions)
        hints = [(self.read(name), self.read(candidate)) for name, candidate in antiderivative.items()]
        for index, link in enumerate(split_conjunction(parsed)):
            self.add_step(link, "" if index else reason, conditions, hints)
        return parsed

    def compute(self, formula: Formula, reason: str = "", *, given: AssumptionTexts = ()) -> Result:
        """Evaluate a derivative, sum, integral or limit with SymPy, or else simplify `formula`; confirm the value."""
        expr = self.read(formula)
        conditions = self._prepare_conditions(expr, given)
        assumptions, unfolded = self.assumptions + conditions, self._unfold_definitions(expr)
        value: Expr | None
        if unfolded.op is ops.DERIVATIVE:
            value = algebra.compute_derivative(unfolded.args[0], unfolded.args[1], assumptions)
        elif unfolded.op in (ops.SUM, ops.INTEGRAL):
            body, variable, low, high = unfolded.args
            evaluate_operator = algebra.evaluate_sum if unfolded.op is ops.SUM else algebra.evaluate_integral
            value = evaluate_operator(body, variable, low, high, assumptions)
        elif unfolded.op is ops.LIMIT:
            value = algebra.evaluate_limit(
                unfolded.args[0], unfolded.args[1], unfolded.args[2], assumptions, unfolded.name
            )
        else:
            value = algebra.simplify_with_sympy(unfolded, assumptions)
        return self._add_equality(expr, value, reason, conditions, "SymPy")

    def evaluate(self, formula: Formula, reason: str = "", *, given: AssumptionTexts = ()) -> Result:
        """Add the kernel's closed form of `formula`, under the assumptions, definitions and earlier steps."""
        expr = self.read(formula)
        conditions = self._prepare_conditions(expr, given)
        assumptions = self.assumptions + conditions
        proof = tactics.evaluate(expr, assumptions, self.proofs, self.avoided_lemmas)
        value = (
            algebra.simplify_for_display(proof.claim.args[1], assumptions) if isinstance(proof, kernel.Proof) else None
        )
        return self._add_equality(expr, value, reason, conditions, "the kernel")

    def log(self, formula: Formula, reason: str = "Take the logarithm.") -> Result:
        """Expand the logarithm of the product `formula` as a sum."""
        expr = call("log", self.read(formula))
        return self._add_equality(
            expr, algebra.split_sums(algebra.expand_log(expr), powers=False), reason, (), "expansion"
        )

    def solve(self, equation: Formula, unknown: str, reason: str = "", *, given: AssumptionTexts = ()) -> Expr:
        """Return the first of SymPy's roots that the kernel confirms by substitution."""
        parsed, variable = self.read(equation), self.read(unknown)
        conditions = self._prepare_conditions(parsed, given)
        assumptions = self.assumptions + conditions
        for root in algebra.solve_equations(parsed, variable, assumptions):
            if proof := tactics.prove(substitute(parsed, {variable.name: root}), assumptions):
                self.record_proof(proof, f"{reason} A solution is ${unknown} = {to_text(root)}$.".strip(), conditions)
                return root
        raise DerivationFailure(f"no solution of ${to_text(parsed)}$ was confirmed")

    def root(
        self, equation: Formula, unknown: str, between: tuple[Formula, Formula], places: int
    ) -> tuple[str, str, str]:
        """Return (low, root, high): an unverified root rounded to `places` decimals, and its rounding interval."""
        left, right = self._unfold_definitions(self.read(equation)).args
        lower_bound, upper_bound = map(self.read, between)
        root = numeric.find_root(left - right, self.read(unknown), lower_bound, upper_bound, digits=places + 6)
        scaled_root = round(numeric.to_fraction(root) * 10**places)
        low, middle, high = (Decimal(10 * scaled_root + offset).scaleb(-places - 1) for offset in (-5, 0, 5))
        return f"{low:f}", f"{middle:.{places}f}", f"{high:f}"

    def integrate(
        self, body: Formula, over: str, low: Formula, high: Formula, *, given: AssumptionTexts = ()
    ) -> Result:
        """Evaluate the integral of `body` with respect to `over`, from `low` to `high`."""
        integrand, variable, lower_bound, upper_bound = map(self.read, (body, over, low, high))
        integral = node(ops.INTEGRAL, integrand, variable, lower_bound, upper_bound)
        conditions = self._prepare_conditions(integral, given)
        derived = inference.integrate(integrand, variable, lower_bound, upper_bound, self.assumptions + conditions)
        return Result(integral, self.import_steps(derived, conditions, "integrate"))

    def argmax(self, objective: Formula, over: str, *, given: AssumptionTexts = ()) -> Result:
        """Find the unique global maximizer of `objective` on the assumed range. `over` may be `"mu, v"`."""
        optimizer = node(ops.ARGMAX, self.read(objective), self.read(over))
        conditions = self._prepare_conditions(optimizer, given)
        derived = inference.maximize(optimizer.args[0], optimizer.args[1], self.assumptions + conditions)
        return Result(optimizer, self.import_steps(derived, conditions, "find the maximum"))

    def posterior(self, likelihood: Formula, prior: Formula, over: str, *, given: AssumptionTexts = ()) -> Posterior:
        """Apply Bayes' rule on the assumed range of `over`. Each input is a density, or a statement with `~`."""
        likelihood_density, prior_density = (
            self.density(formula) if isinstance(formula, str) and "~" in formula else self.read(formula)
            for formula in (likelihood, prior)
        )
        variable, conditions = self.read(over), self._prepare_conditions(likelihood_density * prior_density, given)
        posterior = inference.derive_posterior(
            likelihood_density, prior_density, variable, self.assumptions + conditions
        )
        results = []
        for derived in (posterior.evidence, posterior.density):
            value = self.import_steps(derived, conditions, "find the posterior")
            results.append(Result(derived.proofs[-1].claim.args[0], value))
        return Posterior(variable, *results)

    def induction(self, claim: Formula, on: str, start: int, reason: str = "") -> None:
        """Prove `claim` for every integer `on >= start`, using the earlier steps."""
        parsed, variable, base = self._read_claim(claim, ()), self.read(on), self.read(start)
        self.notation.infer_random_variables(parsed)
        proof = tactics.prove_by_induction(parsed, variable, base, self.assumptions, self.proofs, self.avoided_lemmas)
        self.record_proof(proof, reason)

    def interchange(self, reason: str = "The integrand is positive, so integrate in the other order.") -> Result:
        """Interchange the two integrals of the last step."""
        self.record_proof(tactics.interchange_integrals(self.proofs[-1]), reason)
        return Result(*self.proofs[-1].claim.args)

    def _read_claim(self, claim: Formula, conditions: Assumptions) -> Expr:
        """Parse `claim`. Fail if it is false with a function in place of what was parsed as a factor."""
        parsed = self.read(claim)
        for alternative, note in self.notation.iterate_function_readings(claim) if isinstance(claim, str) else ():
            if decide(alternative, self.assumptions + conditions, effort="quick").verdict == Verdict.REFUTED:
                raise DerivationFailure(f"the step ${to_text(parsed)}$ is false {note}; write * for a product")
        return parsed

    def _prepare_conditions(self, expr: Expr, given: AssumptionTexts) -> Assumptions:
        """Parse `given`, and declare the random variables of `expr`."""
        conditions = self.notation.parse_assumptions(given)
        self.notation.infer_random_variables(expr, conditions)
        return conditions

    def _unfold_definitions(self, expr: Expr) -> Expr:
        return Instance({}, (), self.read).instantiate_expression(expr, self.definitions)

    def _add_equality(self, expr: Expr, value: Expr | None, reason: str, conditions: Assumptions, tool: str) -> Result:
        if value is None:
            raise DerivationFailure(f"{tool} found no closed form for ${to_text(expr)}$")
        self.add_step(node(ops.EQ, expr, value), reason, conditions)
        return Result(expr, value)


def split_conjunction(claim: Expr) -> tuple[Expr, ...]:
    return claim.args if claim.op is ops.AND else (claim,)
