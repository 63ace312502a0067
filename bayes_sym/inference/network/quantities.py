"""Turn a computed quantity, or the failure to compute it, into a result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from typing import TypeAlias

from flint import arb

from bayes_sym import kernel, numeric
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.inference.results.cross_check import (
    Formula,
    build_nonexistent_result,
    build_result,
    build_undecided_result,
    combine_formulas,
)
from bayes_sym.inference.results.decimals import WORKING_BITS, format_decimals, round_for_display
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.results.substitution import substitute_data
from bayes_sym.inference.symbolic.sample_context import SampleContext
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.inference.symbolic.simplification import simplify_expression
from bayes_sym.numeric.evaluation.adaptive import create_scope
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.printing import to_text
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import SizeLimitError, TimeLimitError, get_remaining_seconds, time_limit
from bayes_sym.verification import Verdict
from bayes_sym.verification.writeup import NumericCheck

Quantity: TypeAlias = Formula | arb  # exact, or from quadrature
MIN_DIGITS = 10
_MAX_DIGITS = 13
_CANCELLATION_DIGITS = 1000
QUADRATURE_METHOD = "quadrature at two resolutions"


def evaluate_quantity(quantity: Quantity, context: SampleContext) -> arb:
    if not isinstance(quantity, Formula):
        return quantity
    value = numeric.evaluate(quantity.value, context.point, digits=40)
    with working_precision(WORKING_BITS):
        return arb(value)


def combine_quantities(build: Callable[..., Expr], quantities: Sequence[Quantity], context: SampleContext) -> Quantity:
    """Return the function `build` of `quantities`. It is exact if they all are."""
    formulas = [quantity for quantity in quantities if isinstance(quantity, Formula)]
    if len(formulas) == len(quantities):
        return combine_formulas(build(*(formula.value for formula in formulas)), *formulas)
    point = {f"q_{index}": evaluate_quantity(quantity, context) for index, quantity in enumerate(quantities)}
    with working_precision(WORKING_BITS):
        return arb(compile_expr(build(*map(symbol, point)))(create_scope(point)))


def build_quantity_result(
    label: Expr,
    quantity: Quantity | tuple[arb, ...],
    context: SampleContext,
    method: str = QUADRATURE_METHOD,
    *,
    is_simplified: bool = False,
) -> Result:
    """Return an exact `quantity` with its steps, or a numeric one with the digits that its error bound allows."""
    if isinstance(quantity, Formula):
        value = quantity.value
        if not context.is_numeric and not is_simplified:
            with limit_search_time(0.05):
                value = simplify_expression(value, context.assumptions + quantity.conditions)
        result = build_result(label, quantity._replace(value=value), context)
        result = write_out_statistics(_resolve_zero(result, value, context), context)
        return (
            result
            if result.expr and (result.exact or result.formula)
            else result.with_fields(exact=substitute_data(value, context))
        )
    balls = quantity if isinstance(quantity, tuple) else (quantity,)
    values = tuple(map(format_certain_digits, balls))
    digit_count = min(len(Decimal(value).as_tuple().digits) for value in values)
    check = NumericCheck(method, f"${to_text(label)}$ at the data", ", ".join(values), digit_count)
    decimals = round_for_display(balls if len(balls) > 1 else balls[0])
    return Result(label, Verdict.CHECKED, values=values, decimals=decimals, checks=(check,))


def _resolve_zero(result: Result, formula: Expr, context: SampleContext) -> Result:
    """Return `result`, whose decimal may be 0 only through cancellation, as in 1 - erf(50), with its true digits."""
    if result.values != ("0",):
        return result
    value = numeric.evaluate(formula, context.point, digits=_CANCELLATION_DIGITS)
    if isinstance(value, arb) and value.contains(0) and not value.is_zero():
        return result.with_fields(values=(), decimals=None, reason=f"it is 0 to {_CANCELLATION_DIGITS} decimal places")
    return result.with_fields(values=format_decimals(value), decimals=round_for_display(value))


def write_out_statistics(result: Result, context: SampleContext) -> Result:
    """Return `result` with each statistic replaced by its sum, since its name is local to the steps."""
    formula, exact = (each and substitute(each, context.statistics) for each in (result.formula, result.exact))
    conditions = tuple(substitute(condition, context.statistics) for condition in result.conditions)
    return result.with_fields(formula=formula, exact=exact, conditions=conditions, statistics=())


def format_certain_digits(ball: arb) -> str:
    """Return `ball` to the most digits on which its bounds agree. Raises `UnknownValueError` below `MIN_DIGITS`."""
    if ball.is_integer():
        return str(ball.unique_fmpz())
    if not ball.rad() < abs(ball.mid()) * 10.0 ** (-MIN_DIGITS - 0.4):
        enclosure = f"{ball.mid().str(MIN_DIGITS, radius=False)} ± {float(ball.rad()):.0e}"
        raise numeric.UnknownValueError(f"it is {enclosure}, which does not determine {MIN_DIGITS} significant digits")
    middle, radius = (Decimal(part.str(25, radius=False)) for part in (ball.mid(), ball.rad()))
    for digit_count in range(_MAX_DIGITS, MIN_DIGITS - 1, -1):
        rounding = Context(prec=digit_count, Emin=-(10**15), Emax=10**15)
        if rounding.add(middle, radius) == rounding.subtract(middle, radius):
            break
    return f"{rounding.plus(middle):g}"


def guard_results(
    name: str, label: Expr, derive: Callable[[], dict[str, Result]], time_fraction: float
) -> dict[str, Result]:
    """Return `derive()`, or the result `name` with the reason why it failed within `time_fraction` of the time left."""
    try:
        with time_limit(time_fraction * get_remaining_seconds()):
            return derive()
    except numeric.DivergenceError:
        return {name: build_nonexistent_result(label, "the integral that defines it diverges")}
    except (TimeLimitError, SizeLimitError, numeric.EvaluationError, kernel.RuleNotApplicable) as error:
        reason = "the time limit was reached" if isinstance(error, TimeLimitError) else str(error)
        return {name: build_undecided_result(label, reason)}
