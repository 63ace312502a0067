"""The expectation of a function of several random variables, conditional on the values of some."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, E, Expr, add, call, get_rational_value, mul, symbol
from bayes_sym.core.substitution import create_fresh_symbol, replace_subtree, substitute
from bayes_sym.core.traversal import get_nodes
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.runtime.timeouts import SizeLimitError
from bayes_sym.verification.theories.named.integration import Integrator
from bayes_sym.verification.theories.named.polynomials import expand_polynomial
from bayes_sym.verification.theories.named.samples import SampleAverager
from bayes_sym.verification.theories.named.variables import UnsupportedClaimError, get_order_label

_OSCILLATING_FUNCTIONS = ("sin", "cos")


class Averager:
    """Integrates the variables out one at a time, each before the variables in its parameters.

    An iterated or oscillating integral may converge although the expectation does not exist, so each such integrand
    is recorded for `check_existence`. Where the assumptions leave the joint distribution open, the expectation is its
    value under independence plus a symbol of `unknowns`.
    """

    def __init__(self, integrator: Integrator, sample_size: Expr | None) -> None:
        self.integrator, self.variables, self.sample_size = integrator, integrator.variables, sample_size
        self.unknowns: dict[Expr, Expr] = {}  # by the quantity that is undetermined
        self.has_varying_unknown = False  # whether one of `unknowns` is really a function of a bound variable
        self._is_undetermined = False  # whether the existence of an expectation depends on the joint distribution
        self._obligations: list[tuple[Expr, frozenset[str], tuple[Expr, ...]]] = []

    def compute_expectation(self, body: Expr, event: Expr = ONE, values: Mapping[str, Expr] = {}) -> Expr:
        """Return E[`body`], given that the indicator `event` is 1 and each variable of `values` has its value."""
        fixed = frozenset(values)
        likelihood = mul(event, *map(self._build_likelihood, self._find_observed(fixed)))
        weighted = self._name_elements(body * likelihood)
        names = self.variables.find_names(weighted) | fixed
        if not self.variables.has_joint_distribution(names) and not fixed and event == ONE:
            return self._expand_linearly(weighted)
        result = self._integrate_all(weighted, fixed)
        self._require_existence(weighted, fixed)
        if likelihood != ONE:
            result = result / self._integrate_all(self._name_elements(likelihood), fixed)
        result = substitute(result, values)
        if self.variables.has_joint_distribution(names):
            return result
        self._is_undetermined = True
        return result + self._create_unknown(result)

    def compute_density(self, names: frozenset[str], given: frozenset[str]) -> Expr:
        """Return the density of the variables `names`, on their supports, conditional on their subset `given`."""
        observed = self._find_observed(given)
        joint = mul(*map(self._build_likelihood, sorted(names - given.difference(observed))))
        evidence = mul(*map(self._build_likelihood, observed))
        return self._integrate_all(joint, names) / self._integrate_all(evidence, given)

    def _find_observed(self, fixed: frozenset[str]) -> list[str]:
        """Return the `fixed` variables that carry information about a variable which is not fixed."""
        return [name for name in sorted(fixed) if self.variables.get_parents(name) - fixed]

    def _build_likelihood(self, name: str) -> Expr:
        law, point = self.variables.laws[name], symbol(name)
        bounds = [bound for bound in law.support.build_bounds(point) if self.variables.find_names(bound.args[1])]
        return mul(*(call("indicator", bound) for bound in bounds), law.density(point))

    def _name_elements(self, body: Expr) -> Expr:
        """Replace the elements of a sample by scalar variables, if `body` has only numbered ones such as X_1.

        A sample in the parameters of another variable stays whole, since those parameters refer to its elements.
        """
        names = self.variables.find_names(body)
        for name in sorted(names & self.variables.samples.keys() - self.variables.get_ancestors(*names)):
            parts = [part for part in get_nodes(body) if part.name == name or get_order_label(part.name)]
            if all(part.op is ops.INDEX and part.args[0].op is ops.NUMBER for part in parts):
                for element in dict.fromkeys(parts):
                    body = replace_subtree(body, element, self.variables.create_element_variable(element))
        return body

    def _integrate_all(self, body: Expr, fixed: frozenset[str]) -> Expr:
        while names := self.variables.find_names(body) - fixed:
            name = self.variables.sort_children_first(names)[0]
            if name in self.variables.samples:
                body = SampleAverager(self.integrator, name, body, self.sample_size).compute_expectation()
            else:
                body = self.integrator.average_over(body, symbol(name), self.variables.laws[name])
        return body

    def _expand_linearly(self, body: Expr) -> Expr:
        terms = []
        for atoms, coefficient in expand_polynomial(body, lambda part: bool(self.variables.find_names(part))).items():
            product = mul(*atoms)
            value = self._integrate_all(product, frozenset())
            if self.variables.has_joint_distribution(self.variables.find_names(product)):
                self._require_existence(product, frozenset())
            else:
                value += self._create_unknown(product)
                for atom in atoms:  # by Hölder's inequality
                    is_determined = self.variables.has_joint_distribution(self.variables.find_names(atom))
                    self._is_undetermined |= not is_determined and atom.name != "indicator"
                    self._obligations.append((atom ** len(atoms), frozenset(), self.integrator.assumptions))
            terms.append(coefficient * value)
        return add(*terms)

    def _create_unknown(self, quantity: Expr) -> Expr:
        if quantity not in self.unknowns:
            self.unknowns[quantity] = create_fresh_symbol(f"delta_{{E{len(self.unknowns)}}}", quantity)
        return self.unknowns[quantity]

    def _require_existence(self, body: Expr, fixed: frozenset[str]) -> None:
        names = self.variables.find_names(body)
        is_iterated = len((names | self.variables.get_ancestors(*names)) - fixed) > 1
        if is_iterated or any(map(self._may_oscillate, get_nodes(body))):
            self._obligations.append((body, fixed, self.integrator.assumptions))

    def _may_oscillate(self, expr: Expr) -> bool:
        if expr.op is ops.POW:
            base = expr.args[0]
            has_sign = base != E and any(part.op is ops.NEG for part in get_nodes(base))
            return has_sign and bool(self.variables.find_names(expr.args[1]))
        return expr.op is ops.CALL and expr.name in _OSCILLATING_FUNCTIONS and bool(self.variables.find_names(expr))

    def check_existence(self) -> bool:
        """Return whether each recorded integrand is proved to be absolutely integrable."""
        obligations = dict.fromkeys(self._obligations)
        return not self._is_undetermined and all(self._is_integrable(*obligation) for obligation in obligations)

    def _is_integrable(self, body: Expr, fixed: frozenset[str], assumptions: tuple[Expr, ...]) -> bool:
        """Return whether a nonnegative function that bounds |`body`| has a finite iterated integral (Tonelli)."""
        self.integrator.assumptions = assumptions
        majorant = self._build_majorant(body)
        if not self.variables.find_names(majorant) - fixed:
            return True
        for candidate in (body**2, majorant):
            with suppress(UnsupportedClaimError, SizeLimitError):
                if not analyze_symbols(self._integrate_all(candidate, fixed)).is_estimated:
                    return True
        return False

    def _build_majorant(self, expr: Expr) -> Expr:
        """Return an expression that is at least |`expr`|."""
        if expr.op is ops.CALL and expr.name in (*_OSCILLATING_FUNCTIONS, "indicator"):
            return ONE
        if expr.op in (ops.ADD, ops.MUL):
            return expr.with_args(map(self._build_majorant, expr.args))
        if expr.op is ops.CALL and expr.name in ("min", "max", "abs"):
            return add(*map(self._build_majorant, expr.args))
        if expr.op is ops.NEG:
            return self._build_majorant(expr.args[0])
        if expr.op is ops.DIV:
            return self._build_majorant(expr.args[0]) / call("abs", expr.args[1])
        if expr.op is ops.POW and get_rational_value(expr.args[1]) is None:
            return call("abs", expr.args[0]) ** expr.args[1]
        if expr.op is ops.POW and (get_rational_value(expr.args[1]) or 0) > 0:
            return self._build_majorant(expr.args[0]) ** expr.args[1]
        return expr if expr.op is ops.NUMBER else call("abs", expr)
