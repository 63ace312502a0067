"""An unnormalized likelihood or posterior of one parameter, and its reparameterizations."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from bayes_sym import distributions, kernel, tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.intervals import Endpoint, Feasibility, Interval
from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, call, node
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.likelihood.reparameterization import AbbreviationTable, Reparameterization
from bayes_sym.inference.results.substitution import substitute_data, substitute_endpoints
from bayes_sym.inference.symbolic.conditions import get_interior_assumptions
from bayes_sym.inference.symbolic.families import find_families, get_support
from bayes_sym.inference.symbolic.log_density import LogDensity, Terms, decompose_density
from bayes_sym.inference.symbolic.sample_context import SampleContext
from bayes_sym.inference.symbolic.simplification import contains_op
from bayes_sym.inference.symbolic.tails import Tail, estimate_tails
from bayes_sym.verification.writeup import Step

# The abbreviations for the parameters of each family whose standard form is worth using.
_FAMILY_LETTERS = {
    **dict.fromkeys(("Beta", "BetaPrime", "Gamma", "InverseGamma"), "ab"),
    **dict.fromkeys(("Normal", "LogNormal"), "mv"),
    "Pareto": "ma",
}
_COEFFICIENT_LETTERS = "abcdef"


class DensityKernel:
    """A function of `variable` on `domain`, given by the terms of its logarithm.

    `numeric_terms` are `terms` with the data substituted. `suffix` distinguishes its abbreviations from another's.
    """

    def __init__(
        self,
        terms: Terms,
        numeric_terms: Terms | None,
        variable: Expr,
        domain: Feasibility,
        context: SampleContext,
        suffix: str = "",
    ) -> None:
        self.terms, self.numeric_terms, self.variable = terms, numeric_terms, variable
        self.interval, self.conditions = domain.interval, domain.conditions
        self.context, self.suffix = context, suffix
        self.is_inseparable = any(contains_op(function, ops.SUM) for function in terms)

    @property
    def has_unexpanded_sum(self) -> bool:
        """Whether a sum over the data remains in every form, so that the tails cannot be estimated."""
        return self.is_inseparable and self.numeric_terms is None

    @cached_property
    def expr(self) -> Expr:
        """The kernel for numeric evaluation. A short sum over the data is expanded, which evaluates faster."""
        terms = self.numeric_terms if self.is_inseparable and self.numeric_terms is not None else self.terms
        return LogDensity(ZERO, terms).kernel

    @cached_property
    def family(self) -> Expr | None:
        """A distribution that has this kernel and whose support contains `interval`."""
        if self.is_inseparable:
            return None
        for family in find_families(self.terms, self.variable, self.interval, self.context.assumptions):
            is_valid = not self.context.refutes_any(distributions.build_parameter_conditions(family))
            if is_valid and self.context.contains_interval(get_support(family, self.variable), self.interval):
                return family
        return None

    def estimate_tails(self, form: Reparameterization | None = None) -> list[Tail | None]:
        """Return the lower and the upper tail of `form`, or by default of the kernel itself."""
        if form is None and self.is_inseparable:
            form = self.numeric_form
        terms, interval = (form.terms, form.interval) if form else (self.terms, self.interval)
        names = get_free_symbols(node(ops.TUPLE, *terms, *interval.limits)) - {self.variable.name}
        point = dict(next(self.context.generate_points(self.conditions), {})) if names else {}
        if form and names & form.definitions.keys():
            interval = Interval(*(bound._replace(value=form.expand_abbreviations(bound.value)) for bound in interval))
        return estimate_tails(terms, self.variable, interval, point)

    @cached_property
    def original_form(self) -> Reparameterization:
        """The kernel without abbreviations, and without the terms whose coefficient is zero at the data."""
        terms, conditions = {}, self.conditions
        for function, coefficient in self.terms.items():
            condition = node(ops.EQ, coefficient, 0)
            if self.context.point and self.context.decide_condition(condition):
                conditions += (condition,)
            else:
                terms[function] = coefficient
        return Reparameterization(LogDensity(ZERO, terms).kernel, terms, self.interval, conditions)

    @cached_property
    def numeric_form(self) -> Reparameterization | None:
        """The kernel with the data substituted."""
        if self.numeric_terms is None:
            return None
        context = self.context
        terms = {
            substitute_data(function, context): substitute_data(coefficient, context)
            for function, coefficient in self.numeric_terms.items()
        }
        interval = substitute_endpoints(self.interval, context)
        conditions = () if context.is_numeric else tuple(substitute_data(each, context) for each in self.conditions)
        return Reparameterization(LogDensity(ZERO, terms).kernel, terms, interval, conditions, is_general=False)

    @cached_property
    def family_form(self) -> Reparameterization | None:
        """The standard kernel of `family` with abbreviated parameters, if it is proved proportional to this one."""
        if self.family is None or self.family.name not in _FAMILY_LETTERS:
            return None
        table, variables = self._create_table(), (self.variable,)
        family = self.family.with_args(map(table.abbreviate, self.family.args, _FAMILY_LETTERS[self.family.name]))
        standard = decompose_density(
            distributions.build_density(family, self.variable), variables, expand_powers=False
        ).kernel
        log_constant, terms = decompose_density(standard, variables)
        interval = self.interval
        if family.name == "Pareto":
            interval = interval._replace(low=Endpoint(family.args[0], interval.low.is_closed))
        conditions = (*distributions.build_parameter_conditions(family), *self.conditions)
        form = Reparameterization(
            standard,
            terms,
            interval,
            conditions,
            table.definitions,
            log_factor=simplify_for_display(-log_constant),
            family=family,
        )
        claim = node(ops.EQ, self.expr, simplify_for_display(call("exp", form.log_factor)) * standard)
        interior = get_interior_assumptions(self.interval, self.variable)
        assumptions = (*self.context.assumptions, *map(form.expand_abbreviations, conditions), *interior)
        proof = tactics.prove(form.expand_abbreviations(claim), assumptions)
        if not isinstance(proof, kernel.Proof):
            return None
        reason = f"With these names, the posterior is a multiple of the kernel of the {family.name} family."
        step = Step.from_proof(claim, reason, proof, interior)
        return form._replace(steps=(*table.steps, step) if table.definitions else ())

    @cached_property
    def coefficient_form(self) -> Reparameterization | None:
        """The kernel with an abbreviation of known sign for each compound coefficient and endpoint."""
        original, table = self.original_form, self._create_table()
        if len(original.terms) > len(_COEFFICIENT_LETTERS):
            return None
        coefficients = map(table.abbreviate_magnitude, original.terms.values(), _COEFFICIENT_LETTERS)
        terms = dict(zip(original.terms, coefficients, strict=True))
        low, high = (
            bound._replace(value=table.abbreviate_magnitude(bound.value, "m")) if bound.is_finite else bound
            for bound in original.interval
        )
        if not table.definitions:
            return None
        ordering = (node(ops.LT, low.value, high.value),) if low.is_finite and high.is_finite else ()
        conditions = (*table.sign_conditions, *ordering, *original.conditions)
        return Reparameterization(
            LogDensity(ZERO, terms).kernel,
            terms,
            Interval(low, high),
            conditions,
            table.definitions,
            tuple(table.steps),
        )

    def generate_maximization_forms(self) -> Iterator[Reparameterization]:
        """Yield the forms in which to search for a maximum, in order of preference. Each is built on demand."""
        if not self.is_inseparable:
            yield self.original_form
            if self.coefficient_form:
                yield self.coefficient_form
        if self.numeric_form:
            yield self.numeric_form

    def generate_integration_forms(self) -> Iterator[Reparameterization]:
        """Yield the forms in which to search for an integral, in order of preference. Each is built on demand."""
        if self.numeric_form and self.family is None and len(self.terms) > 2:
            yield self.numeric_form  # a general formula would be long, and slow to prove
        if not self.is_inseparable:
            if self.family_form:
                yield self.family_form
            if self.coefficient_form:
                yield self.coefficient_form
            yield self.original_form
        if self.numeric_form:
            yield self.numeric_form

    def _create_table(self) -> AbbreviationTable:
        return AbbreviationTable(self.context, (self.variable, *self.terms, *self.terms.values()), f"_n{self.suffix}")
