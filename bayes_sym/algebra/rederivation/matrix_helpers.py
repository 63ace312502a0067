"""Matrix calculus on explicit SymPy matrices, where a 1×1 matrix is a scalar. The notebook includes this file."""

import functools
import operator
from typing import Any

import sympy


def as_matrix(value: Any) -> Any:
    return sympy.ImmutableMatrix(value if isinstance(value, sympy.MatrixBase) else [value])


@functools.lru_cache(maxsize=1024)
def cancel_fraction(value: Any) -> Any:
    """Write `value` in lowest terms. Arithmetic in a polynomial ring is much faster than expanding an expression."""
    if value.atoms(sympy.Function, sympy.NumberSymbol) or any(
        not each.exp.is_Integer for each in value.atoms(sympy.Pow)
    ):
        return sympy.sfield(value)[1].as_expr()
    field = sympy.field(sorted(value.free_symbols, key=str), sympy.ZZ)[0]
    return field.new(*map(field.ring.from_expr, value.as_numer_denom())).as_expr()


def cancel_entries(value: Any) -> Any:
    """Write each entry of `value` as a fraction in lowest terms."""
    matrix = as_matrix(value).applyfunc(lambda entry: cancel_fraction(entry) if entry.args else entry)
    return matrix[0] if matrix.shape == (1, 1) else matrix


def multiply_factors(*factors: Any) -> Any:
    def multiply_pair(left: Any, right: Any) -> Any:
        product = left * right
        return product[0] if getattr(product, "shape", None) == (1, 1) else product

    return functools.reduce(multiply_pair, factors)


def add_terms(*terms: Any) -> Any:
    return functools.reduce(operator.add, terms)


def invert_matrix(value: Any) -> Any:
    matrix = as_matrix(cancel_entries(value))
    return cancel_entries(matrix.adjugate() / compute_determinant(matrix) if matrix.rows > 1 else 1 / matrix[0])


def compute_determinant(value: Any) -> Any:
    return cancel_entries(as_matrix(value).det(method="berkowitz"))


def compute_normal_density(point: Any, mean: Any, covariance: Any) -> Any:
    residual = as_matrix(point - mean)
    exponent = cancel_entries(-multiply_factors(residual.T, invert_matrix(covariance), residual) / 2)
    return sympy.exp(exponent) / sympy.sqrt((2 * sympy.pi) ** residual.rows * compute_determinant(covariance))


def split_exponential(value: Any) -> Any:
    """Return (c, f), where the product `value` is c exp(f) and no factor of c is an exponential."""
    factors = sympy.Mul.make_args(value)
    exponent = sympy.Add(*(factor.exp for factor in factors if isinstance(factor, sympy.exp)))
    return sympy.Mul(*(factor for factor in factors if not isinstance(factor, sympy.exp))), exponent


def compute_logarithm(value: Any) -> Any:
    """Return the logarithm of the positive product `value`, without exponentials and square roots."""
    coefficient, exponent = split_exponential(value)
    return exponent + sympy.log(coefficient**2) / 2


@functools.cache
def compute_gaussian_integral() -> Any:
    """Return the integral of exp(-a t^2 + b t) over the real line, as a function of a and b."""
    t, a, b = sympy.Dummy(real=True), sympy.Dummy(positive=True), sympy.Dummy(positive=True)
    integral = sympy.integrate(sympy.exp(-a * t**2 + b * t), (t, -sympy.oo, sympy.oo))
    return sympy.Lambda((a, b), sympy.simplify(integral.rewrite(sympy.erf)))


def integrate_exponential(integrand: Any, variables: Any) -> Any:
    """Integrate the exponential of a concave quadratic over the real line, in each of `variables` in turn."""
    for variable in as_matrix(variables):
        coefficient, exponent = split_exponential(integrand)
        derivatives = [cancel_entries(exponent.diff(variable, order)) for order in range(3)]
        if coefficient.has(variable) or derivatives[2].has(variable):
            raise ValueError(f"the integrand is not Gaussian in {variable}")
        constant, linear, quadratic = (cancel_entries(each.subs(variable, 0)) for each in derivatives)
        integrand = coefficient * sympy.exp(constant) * compute_gaussian_integral()(-quadratic / 2, linear)
    return integrand


def solve_score_equations(objective: Any, variables: Any) -> Any:
    """Return the only stationary point of `objective`, a quadratic or the exponential of one."""
    coefficient, exponent = split_exponential(objective)
    unknowns = list(as_matrix(variables))
    quadratic = objective if coefficient.has(*unknowns) else exponent
    matrix, vector = sympy.linear_eq_to_matrix([quadratic.diff(each).expand() for each in unknowns], unknowns)
    return cancel_entries(multiply_factors(invert_matrix(matrix), as_matrix(vector)))


def compute_gradient(body: Any, variables: Any, point: Any) -> Any:
    """Differentiate the scalar `body` by each entry of the matrix `variables`, and evaluate at `point`."""
    values = dict(zip(as_matrix(variables), as_matrix(point), strict=True))
    return cancel_entries(as_matrix(variables).applyfunc(lambda each: cancel_entries(body.diff(each)).xreplace(values)))


@functools.cache
def compute_standard_moment(order: int) -> Any:
    z = sympy.Dummy(real=True)
    return sympy.integrate(z**order * compute_normal_density(z, 0, sympy.S.One), (z, -sympy.oo, sympy.oo))


def compute_expectation(body: Any, variables: Any) -> Any:
    """Return the mean of the polynomial entries of `body`, where `variables` are independent and standard normal."""

    def compute_mean(entry: Any) -> Any:
        terms = sympy.Poly(entry, *as_matrix(variables)).terms()
        return sum(coefficient * sympy.prod(map(compute_standard_moment, orders)) for orders, coefficient in terms)

    return cancel_entries(as_matrix(body).applyfunc(compute_mean))


def have_equal_entries(derived: Any, stated: Any) -> bool:
    """Compare rational entries. Two densities are positive, so their exponents and squared coefficients decide."""
    if not isinstance(derived, sympy.MatrixBase) and derived.has(sympy.exp):
        (left, left_exponent), (right, right_exponent) = map(split_exponential, (derived, stated))
        return cancel_entries(left_exponent - right_exponent) == 0 and cancel_entries((left / right) ** 2) == 1
    return as_matrix(cancel_entries(as_matrix(derived) - as_matrix(stated))).is_zero_matrix is True
