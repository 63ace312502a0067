"""Recognition of an integrand as a polynomial times powers of linear forms."""

from __future__ import annotations

from bayes_sym.kernel.context.case_splits import require_strict_sign
from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.forms import Form, shift_polynomial
from bayes_sym.kernel.normal_form.linear_terms import LinearTerm
from bayes_sym.kernel.normal_form.polynomials import factor_polynomial


class NonstandardIntegrand(RuleNotApplicable):
    """The integrand matches no standard integral."""


class LinearBase:
    """A positive linear form u that occurs in the integrand as u^(power - 1) · (log u)^log_power."""

    def __init__(self, inner: Scope, form: Form) -> None:
        parts = get_variable_coefficients(inner, form)
        if len(parts) != 2:
            raise NonstandardIntegrand("a base is not linear")
        self.form, self.sign = form, require_strict_sign(inner, form)
        self.offset, self.slope = (part * self.sign for part in parts)
        self.direction = require_strict_sign(inner, self.slope)
        self.power, self.log_power = inner.table.one, 0
        self.low, self.high = (
            endpoint and self.evaluate_at(endpoint) for endpoint in inner.endpoints[:: self.direction]
        )

    def evaluate_at(self, point: Form) -> Form:
        return self.offset + self.slope * point

    @property
    def root(self) -> Form:
        return -self.offset / self.slope

    def expand_terms(self, poly: list[Form]) -> list[tuple[Form, Form]]:
        """Rewrite poly(x) · u^(power-1) dx as pairs `(c, a)` for the terms c · u^(a-1) du."""
        parts = shift_polynomial(poly, self.root, self.slope.invert())
        scale = self.slope * self.direction
        return [(part / scale, self.power + degree) for degree, part in enumerate(parts) if not part.num.is_zero()]


def get_variable_coefficients(inner: Scope, form: Form) -> list[Form]:
    """Return the coefficients of `form` in the bound variable, or an empty list if it is not a polynomial in it."""
    table = inner.table
    if set(table.filter_dependent(form.generators, inner.bit)) - {inner.generator}:
        return []
    return (
        []
        if form.den is not None and table.get_dependencies(Form(form.den)) & inner.bit
        else form.get_coefficients(inner.generator)
    )


def remove_log_terms(inner: Scope, exponent: Form) -> Form:
    """Return `exponent` without its terms c·log u in which c is independent of the bound variable."""
    table = inner.table
    for generator in table.filter_dependent(table.filter_by_kind(exponent.generators, "log"), inner.bit):
        if not table.get_dependencies(weight := exponent.differentiate(generator)) & inner.bit:
            exponent = exponent - weight * table.atoms[generator].form
    return exponent


def extract_bases(inner: Scope, part: LinearTerm, logs: Form) -> tuple[Form, list[LinearBase]]:
    """Return the polynomial factor of `part`, and its bases with a negative or symbolic power or a logarithm."""
    table = inner.table
    bases: list[LinearBase] = []

    def intern_base(form: Form) -> LinearBase:
        if not any(base.form.is_identical(form) for base in bases):
            bases.append(LinearBase(inner, form))
        return next(base for base in bases if base.form.is_identical(form))

    if len(table.filter_by_kind(part.monomial, "log")) < len(part.monomial):
        raise NonstandardIntegrand("the integrand contains a function other than a logarithm")
    constant, factors = factor_polynomial(part.den.num)
    forms = [
        *(
            table.atoms[g].args[0]
            for g in [*table.filter_dependent(logs.generators, inner.bit), *part.monomial]
            if table.atoms[g].kind == "log"
        )
    ]
    if any(len(get_variable_coefficients(inner, form)) != 2 for form in [*forms, *(Form(poly) for poly, _ in factors)]):
        raise NonstandardIntegrand("a base is not linear")
    polynomial = part.poly / constant
    for generator in table.filter_dependent(table.filter_by_kind(logs.generators, "log"), inner.bit):
        intern_base(table.atoms[generator].args[0]).power += logs.differentiate(generator)
    for generator, degree in part.monomial.items():
        intern_base(table.atoms[generator].args[0]).log_power = degree
    for poly, multiplicity in factors:
        base = intern_base(Form(poly))
        base.power, polynomial = base.power - multiplicity, polynomial * base.sign**multiplicity
    for base in bases:
        while (division := divmod(polynomial.num, base.form.num))[1].is_zero() and not polynomial.num.is_zero():
            base.power, polynomial = base.power + 1, Form(division[0], polynomial.den) * base.sign
    return polynomial, bases
