"""Powers and the functions of the core registry on rationals and balls, each restricted to its real domain."""

from __future__ import annotations

from collections.abc import Callable

from flint import acb, arb, ctx, fmpq, fmpz

from bayes_sym.numeric.evaluation.quantiles import invert_increasing
from bayes_sym.numeric.values import (
    EXACT_ONE,
    EXACT_ZERO,
    HALF,
    PrecisionError,
    UndefinedError,
    UnknownValueError,
    Value,
    get_magnitude,
    get_max_exact_bits,
    get_sign,
    require_finite,
    to_ball,
    to_integer,
)

MAX_SHAPE = 10**7  # the incomplete Beta and Gamma functions cannot be interrupted, and take longer as shapes grow
MAX_SPECIAL_BITS = 20_000  # nor can the other special functions, which take seconds beyond this precision


def divide_values(numerator: Value, denominator: Value) -> Value:
    if denominator == 0:
        raise UndefinedError("division by zero")
    quotient = numerator / denominator
    return quotient if type(quotient) is fmpq else require_finite(quotient)


def compute_power(base: Value, exponent: Value) -> Value:
    if type(exponent) is fmpq:
        if exponent.q == 1:
            return compute_integer_power(base, int(exponent.p))
        if type(base) is fmpq and exponent.q < 64 and (exact := _find_exact_root(base, int(exponent.q))) is not None:
            return compute_integer_power(exact, int(exponent.p))
    side = get_sign(base)
    if side > 0:
        return EXACT_ONE if type(base) is fmpq and base == 1 else require_finite(to_ball(base) ** exponent)
    if side == 0:
        return compute_integer_power(EXACT_ZERO, get_sign(exponent))
    integer = to_integer(exponent)
    if integer is None:
        raise UndefinedError("a negative number has no fractional power")
    return compute_integer_power(base, integer)


def compute_integer_power(base: Value, exponent: int) -> Value:
    if exponent == 2 and type(base) is arb:
        return base * base
    if exponent == 0:
        return EXACT_ONE
    if exponent < 0 and base == 0:
        raise UndefinedError("division by zero")
    if type(base) is fmpq:
        bit_length = base.height_bits()
        if bit_length <= 1:
            return base if exponent % 2 else base * base
        if bit_length * abs(exponent) <= get_max_exact_bits():
            return base**exponent
        base = arb(base)
    if exponent.bit_length() > 62 and base < 0:
        size = require_finite((-base) ** exponent)
        return -size if exponent % 2 else size
    result = base**exponent
    if exponent > 0 and not result.is_finite():
        return require_finite(arb(0, base.abs_upper() ** exponent))
    return require_finite(result)


def _find_exact_root(value: fmpq, degree: int) -> fmpq | None:
    numerator, denominator = value.p, value.q
    if numerator < 0:
        return None
    numerator_root, denominator_root = numerator.root(degree), denominator.root(degree)
    return (
        fmpq(numerator_root, denominator_root)
        if numerator_root**degree == numerator and denominator_root**degree == denominator
        else None
    )


def _compute_sqrt(x: Value) -> Value:
    if get_sign(x) < 0:
        raise UndefinedError("a negative number has no square root")
    exact = _find_exact_root(x, 2) if type(x) is fmpq else None
    return require_finite(to_ball(x).sqrt()) if exact is None else exact


def _compute_root(x: Value, degree: Value) -> Value:
    if get_sign(x) < 0 and (to_integer(degree) or 0) % 2:
        return -_compute_root(-x, degree)
    return compute_power(x, divide_values(EXACT_ONE, degree))


def _compute_log(x: Value, base: Value = None) -> Value:
    if get_sign(x) <= 0:
        raise UndefinedError("only a positive number has a logarithm")
    natural = EXACT_ZERO if type(x) is fmpq and x == 1 else require_finite(to_ball(x).log())
    if base is None:
        return natural
    result = divide_values(natural, _compute_log(base))
    if type(x) is type(base) is fmpq and type(result) is arb and (integer := result.unique_fmpz()) is not None:
        candidate = compute_integer_power(base, int(integer))
        if type(candidate) is fmpq and candidate == x:
            return fmpq(integer)
    return result


def _is_pole(x: Value) -> bool:
    return not x > 0 and to_integer(x) is not None


def _to_special_argument(x: Value) -> arb:
    """Convert `x` to a ball. Raise `UnknownValueError` past the precision limit of special functions."""
    if ctx.prec > MAX_SPECIAL_BITS and get_magnitude(x) < ctx.prec / 32:
        raise UnknownValueError("a special function would need too many digits")
    return to_ball(x)


def _compute_gamma(x: Value) -> Value:
    if _is_pole(x):
        raise UndefinedError("the Gamma function has a pole there")
    if type(x) is fmpq and x.q == 1 and x.p * x.height_bits() <= get_max_exact_bits():
        return fmpq(fmpz.fac_ui(int(x.p) - 1))
    return require_finite(_to_special_argument(x).gamma())


def _compute_reciprocal_gamma(x: Value) -> Value:
    return EXACT_ZERO if _is_pole(x) else divide_values(EXACT_ONE, _compute_gamma(x))


def _compute_beta(a: Value, b: Value) -> Value:
    return divide_values(_compute_gamma(a) * _compute_gamma(b), _compute_gamma(a + b))


def _compute_binomial(numerator: Value, denominator: Value) -> Value:
    if type(denominator) is not fmpq or denominator.q != 1:
        return (
            _compute_gamma(numerator + 1)
            * _compute_reciprocal_gamma(denominator + 1)
            * _compute_reciprocal_gamma(numerator - denominator + 1)
        )
    count = int(denominator.p)
    if type(numerator) is fmpq and numerator.q == 1:
        if numerator < 0 <= count:
            return _compute_binomial(denominator - numerator - 1, denominator) * (-1 if count % 2 else 1)
        count = min(count, int(numerator.p) - count)
        if count >= 0 and numerator < 1 << 60 and count * numerator.height_bits() <= get_max_exact_bits():
            return fmpq(fmpz.bin_uiui(int(numerator.p), count))
    if count < 0:
        return EXACT_ZERO
    if count > 64:
        return (
            _compute_gamma(numerator + 1)
            * _compute_reciprocal_gamma(denominator + 1)
            * _compute_reciprocal_gamma(numerator - denominator + 1)
        )
    result = EXACT_ONE
    for step in range(count):
        result = result * (numerator - step) / (step + 1)
    return result


def _compute_polygamma(order: Value, x: Value) -> Value:
    integer = to_integer(order)
    if integer is None or not 0 <= integer <= 1000:
        raise UnknownValueError("the order of polygamma must be an integer from 0 to 1000")
    if _is_pole(x):
        raise UndefinedError("the polygamma function has a pole there")
    if integer and x < -1000:
        raise UnknownValueError("polygamma is not computed for arguments below -1000")
    return require_finite(
        acb(_to_special_argument(x)).polygamma(integer).real if integer else _to_special_argument(x).digamma()
    )


def _check_shapes(*shapes: Value) -> None:
    if not all(0 < shape < MAX_SHAPE for shape in shapes):
        raise UnknownValueError(
            f"an incomplete Beta or Gamma function is computed only for shapes between 0 and {MAX_SHAPE:,}"
        )


def _compute_lower_gamma(shape: Value, x: Value) -> Value:
    _check_shapes(shape)
    if get_sign(x) < 0:
        raise UnknownValueError("the incomplete Gamma function is not computed below zero")
    if shape > 100 and 10 * x > 9 * shape:  # FLINT's lower function is slow and inaccurate near a large shape
        difference = to_ball(shape).gamma() - _to_special_argument(x).gamma_upper(to_ball(shape))
        if difference.rel_accuracy_bits() > ctx.prec // 2:
            return difference
    value = _to_special_argument(x).gamma_lower(to_ball(shape))
    if 0 < 10 * x <= 9 * shape and value.rel_accuracy_bits() <= ctx.prec // 2:
        value = _sum_lower_gamma_series(to_ball(shape), to_ball(x))
    return require_finite(value)


def _sum_lower_gamma_series(shape: arb, x: arb) -> arb:
    """Sum the series of γ(`shape`, `x`), whose positive terms shrink by a factor of at most 0.9."""
    total, term = arb(0), x**shape * (-x).exp() / shape
    for index in range(1, 7 * ctx.prec):
        total, term = total + term, term * x / (shape + index)
    return total + arb(0, (10 * term).upper())


def _compute_incomplete_beta(x: Value, a: Value, b: Value) -> Value:
    _check_shapes(a, b)
    if get_sign(x) < 0 or get_sign(x - 1) > 0:
        raise UnknownValueError("the incomplete Beta function is computed only from 0 to 1")
    if x == 0 or x == 1:
        return EXACT_ZERO if x == 0 else _compute_beta(a, b)
    if x * (a + b) > a:
        return _compute_beta(a, b) - _sum_incomplete_beta_series(1 - x, b, a)
    return _sum_incomplete_beta_series(x, a, b)


def _sum_incomplete_beta_series(x: Value, a: Value, b: Value) -> Value:
    """Sum the hypergeometric series, whose terms are positive and decreasing below the mean. FLINT's series cancels."""
    series = _to_special_argument(x).hypgeom([to_ball(a + b), arb(1)], [to_ball(a + 1)])
    if series.rel_accuracy_bits() < ctx.prec // 2:
        return require_finite(to_ball(x).beta_lower(to_ball(a), to_ball(b)))
    return series * compute_power(x, a) * compute_power(1 - x, b) / a


def _compute_regularized_beta(x: Value, a: Value, b: Value) -> Value:
    return divide_values(_compute_incomplete_beta(x, a, b), _compute_beta(a, b))


def _compute_regularized_gamma(shape: Value, x: Value) -> Value:
    return divide_values(_compute_lower_gamma(shape, x), _compute_gamma(shape))


def _check_probability(p: Value) -> None:
    if get_sign(p) < 0 or get_sign(p - 1) > 0:
        raise UndefinedError("a quantile is defined only for a probability from 0 to 1")


def _compute_beta_quantile(p: Value, a: Value, b: Value) -> Value:
    _check_shapes(a, b)
    _check_probability(p)
    if p == 0 or p == 1:
        return p
    if 2 * p > 1:
        return 1 - _compute_beta_quantile(1 - p, b, a)

    def to_point(log_odds: arb) -> arb:
        return 1 / (1 + (-log_odds).exp())

    return to_point(
        invert_increasing(
            lambda u: _compute_incomplete_beta(to_point(u), a, b),
            lambda u: to_point(u) ** a * to_point(-u) ** b,
            p * _compute_beta(a, b),
        )
    )


def _compute_gamma_quantile(shape: Value, p: Value) -> Value:
    _check_shapes(shape)
    _check_probability(p)
    if p == 1:
        raise UndefinedError("the Gamma distribution has no largest value")
    if p == 0:
        return p
    return invert_increasing(
        lambda u: _compute_lower_gamma(shape, u.exp()),
        lambda u: (u * shape - u.exp()).exp(),
        p * _compute_gamma(shape),
    ).exp()


def _compute_double_factorial(n: Value) -> Value:
    integer = to_integer(n)
    if integer is None or integer < -1:
        raise UndefinedError("the double factorial is defined only for integers from -1")
    half = fmpq((integer + 1) // 2)
    even_part = compute_power(fmpq(2), half) * _compute_gamma(half + 1)
    return _compute_gamma(2 * half + 1) / even_part if integer % 2 else even_part


def _compute_bessel_i(order: Value, x: Value) -> Value:
    if to_integer(order) is None:
        raise UnknownValueError("the Bessel function is computed only for an integer order")
    return require_finite(_to_special_argument(x).bessel_i(to_ball(order)))


def _compute_floor(x: Value) -> Value:
    if type(x) is fmpq:
        return fmpq(x.floor())
    integer = x.floor().unique_fmpz() if get_magnitude(x) < get_max_exact_bits() else None
    if integer is None:
        raise PrecisionError
    return fmpq(integer)


def _compute_max(*values: Value) -> Value:
    best = values[0]
    for value in values[1:]:
        if value >= best:
            best = value
        elif not value <= best:
            best = to_ball(best).max(to_ball(value))
    return best


def _wrap_total_function(method: Callable[[arb], arb], at_zero: Value = None) -> Callable[[Value], Value]:
    def apply_method(x: Value) -> Value:
        if type(x) is fmpq:
            if at_zero is not None and not x:
                return at_zero
            x = arb(x)
        return require_finite(method(x))

    return apply_method


def _wrap_unit_interval_function(method: Callable[[arb], arb], name: str, *, closed: bool) -> Callable[[Value], Value]:
    def apply_method(x: Value) -> Value:
        if get_sign(1 - abs(x)) < (0 if closed else 1):
            raise UndefinedError(f"{name} is defined only between -1 and 1")
        return require_finite(method(to_ball(x)))

    return apply_method


def _compute_acosh(x: Value) -> Value:
    if get_sign(x - 1) < 0:
        raise UndefinedError("acosh is defined only for arguments of at least 1")
    return require_finite(to_ball(x).acosh())


_sin, _cos = _wrap_total_function(arb.sin, EXACT_ZERO), _wrap_total_function(arb.cos, EXACT_ONE)
_erfinv = _wrap_unit_interval_function(lambda x: _to_special_argument(x).erfinv(), "the inverse of erf", closed=False)

BALL_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "exp": _wrap_total_function(arb.exp, EXACT_ONE),
    "sqrt": _compute_sqrt,
    "root": _compute_root,
    "log": _compute_log,
    "abs": abs,
    "sign": lambda x: fmpq(get_sign(x)),
    "floor": _compute_floor,
    "ceil": lambda x: -_compute_floor(-x),
    "max": _compute_max,
    "min": lambda *values: -_compute_max(*(-value for value in values)),
    "factorial": lambda x: _compute_gamma(x + 1),
    "gamma": _compute_gamma,
    "beta": _compute_beta,
    "binomial": _compute_binomial,
    "digamma": lambda x: _compute_polygamma(EXACT_ZERO, x),
    "polygamma": _compute_polygamma,
    "lowergamma": _compute_lower_gamma,
    "incbeta": _compute_incomplete_beta,
    "betainc": _compute_regularized_beta,
    "betaincinv": _compute_beta_quantile,
    "gammainc": _compute_regularized_gamma,
    "gammaincinv": _compute_gamma_quantile,
    "factorial2": _compute_double_factorial,
    "besseli": _compute_bessel_i,
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: divide_values(_sin(x), _cos(x)),
    "cot": lambda x: divide_values(_cos(x), _sin(x)),
    "sec": lambda x: divide_values(EXACT_ONE, _cos(x)),
    "csc": lambda x: divide_values(EXACT_ONE, _sin(x)),
    "asin": _wrap_unit_interval_function(arb.asin, "asin", closed=True),
    "acos": _wrap_unit_interval_function(arb.acos, "acos", closed=True),
    "atan": _wrap_total_function(arb.atan, EXACT_ZERO),
    "sinh": _wrap_total_function(arb.sinh, EXACT_ZERO),
    "cosh": _wrap_total_function(arb.cosh, EXACT_ONE),
    "tanh": _wrap_total_function(arb.tanh, EXACT_ZERO),
    "asinh": _wrap_total_function(arb.asinh, EXACT_ZERO),
    "acosh": _compute_acosh,
    "atanh": _wrap_unit_interval_function(arb.atanh, "atanh", closed=False),
    "erf": _wrap_total_function(lambda x: _to_special_argument(x).erf(), EXACT_ZERO),
    "erfc": _wrap_total_function(lambda x: _to_special_argument(x).erfc(), EXACT_ONE),
    "erfinv": _erfinv,
    "Phi": _wrap_total_function(lambda x: (-_to_special_argument(x) / arb(2).sqrt()).erfc() / 2, HALF),
    "probit": lambda p: _erfinv(2 * p - 1) * arb(2).sqrt(),
}
