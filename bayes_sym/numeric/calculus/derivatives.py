"""Derivatives: symbolic and certified where possible, and by finite differences if the body is an estimate."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from flint import ctx, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, PI, ZERO, E, Expr, add, call, mul, node
from bayes_sym.core.piecewise import split_cases
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.evaluation.compiler import compile_expr, expand_mean, get_function
from bayes_sym.numeric.evaluation.loops import attach_error, begin_estimate
from bayes_sym.numeric.evaluation.scope import Formula, Program, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols, get_numeric_arguments, get_scope_key
from bayes_sym.numeric.values import UndefinedError, UnknownValueError, Value, is_zero
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import checkpoint

MAX_DERIVATIVE_SIZE = 20_000  # nodes; each further derivative multiplies the size


def _build_erf_derivative(u: Expr) -> Expr:
    return 2 * call("exp", -(u**2)) / call("sqrt", PI)


def _build_normal_density(u: Expr) -> Expr:
    return call("exp", -(u**2) / 2) / call("sqrt", 2 * PI)


def _build_step_derivative(difference: Expr) -> Expr:
    """Return the derivative of a step function: 0, but undefined where `difference` is 0."""
    return Expr(ops.DIV, (ZERO, difference))


_DERIVATIVES: dict[str, Callable[[Expr], Expr]] = {
    "exp": lambda u: call("exp", u),
    "log": lambda u: 1 / u,
    "sqrt": lambda u: 1 / (2 * call("sqrt", u)),
    "abs": lambda u: u / call("abs", u),
    "sign": _build_step_derivative,
    "floor": lambda u: _build_step_derivative(u - call("floor", u)),
    "ceil": lambda u: _build_step_derivative(u - call("floor", u)),
    "gamma": lambda u: call("gamma", u) * call("digamma", u),
    "factorial": lambda u: call("factorial", u) * call("digamma", u + 1),
    "digamma": lambda u: call("polygamma", 1, u),
    "sin": lambda u: call("cos", u),
    "cos": lambda u: -call("sin", u),
    "tan": lambda u: call("sec", u) ** 2,
    "cot": lambda u: -(call("csc", u) ** 2),
    "sec": lambda u: call("sec", u) * call("tan", u),
    "csc": lambda u: -(call("csc", u) * call("cot", u)),
    "asin": lambda u: 1 / call("sqrt", 1 - u**2),
    "acos": lambda u: -1 / call("sqrt", 1 - u**2),
    "atan": lambda u: 1 / (1 + u**2),
    "sinh": lambda u: call("cosh", u),
    "cosh": lambda u: call("sinh", u),
    "tanh": lambda u: 1 / call("cosh", u) ** 2,
    "asinh": lambda u: 1 / call("sqrt", u**2 + 1),
    "acosh": lambda u: 1 / call("sqrt", u**2 - 1),
    "atanh": lambda u: 1 / (1 - u**2),
    "erf": _build_erf_derivative,
    "erfc": lambda u: -_build_erf_derivative(u),
    "erfinv": lambda u: 1 / _build_erf_derivative(call("erfinv", u)),
    "Phi": _build_normal_density,
    "probit": lambda u: 1 / _build_normal_density(call("probit", u)),
}

# Functions of several arguments, in terms of those above.
_REWRITES: dict[str, Callable[..., Expr]] = {
    "log": lambda u, base: call("log", u) / call("log", base),
    "beta": lambda a, b: call("gamma", a) * call("gamma", b) / call("gamma", a + b),
    "binomial": lambda n, k: call("factorial", n) / (call("factorial", k) * call("factorial", n - k)),
    "max": lambda a, *rest: (
        (a + _build_variadic_call("max", rest) + call("abs", a - _build_variadic_call("max", rest))) / 2
    ),
    "min": lambda a, *rest: (
        (a + _build_variadic_call("min", rest) - call("abs", a - _build_variadic_call("min", rest))) / 2
    ),
    "betainc": lambda x, a, b: call("incbeta", x, a, b) / call("beta", a, b),
    "gammainc": lambda a, x: call("lowergamma", a, x) / call("gamma", a),
    "Var": lambda u: call("E", u**2) - call("E", u) ** 2,
    "Cov": lambda u, v: call("E", u * v) - call("E", u) * call("E", v),
}


def _build_variadic_call(name: str, args: tuple[Expr, ...]) -> Expr:
    return call(name, *args) if len(args) > 1 else args[0]


def compile_operator(expr: Expr) -> Program:
    body, variable = expr.args
    evaluate_body, has_functions = compile_expr(body), any("(" in key for key in analyze_symbols(body).keys)

    def compute_derivative(scope: Scope) -> Value:
        if analyze_symbols(body).is_estimated:
            return _estimate_by_differences(evaluate_body, variable, scope)
        evaluate_body(scope)  # raises where the body is undefined
        try:
            return _compile_derivative(_inline_functions(body, scope) if has_functions else body, variable)(scope)
        except UndefinedError:  # x·|x| is differentiable at 0, although its symbolic derivative is undefined there
            pass
        try:
            return _estimate_by_differences(evaluate_body, variable, scope)
        except UndefinedError as error:
            raise UnknownValueError("no derivative was found at the boundary of the domain") from error

    return compute_derivative


def _inline_functions(expr: Expr, scope: Scope) -> Expr:
    expr = expr.with_args(_inline_functions(arg, scope) for arg in expr.args)
    if expr.op is ops.APPLY and isinstance(formula := get_function(expr, scope), Formula):
        names = (parameter.name for parameter in formula.parameters)
        return substitute(formula.body, dict(zip(names, get_numeric_arguments(expr), strict=True)))
    return expr


@lru_cache(maxsize=256)
def _compile_derivative(body: Expr, variable: Expr) -> Program:
    return compile_expr(_differentiate_with_limit(body, variable))


def _differentiate_with_limit(body: Expr, variable: Expr) -> Expr:
    derivative = _differentiate(body, variable)
    if any(count > MAX_DERIVATIVE_SIZE for count, _ in enumerate(walk(derivative))):
        raise UnknownValueError("a derivative is too large to expand")
    return derivative


def _differentiate(expr: Expr, variable: Expr) -> Expr:
    checkpoint()
    op, args = expr.op, expr.args
    if get_scope_key(variable) not in analyze_symbols(expr).keys:
        return ZERO
    if op == ops.SYMBOL:
        return ONE
    if op == ops.INDEX and variable.op is ops.INDEX:
        return mul(*(call("indicator", node(ops.EQ, i, j)) for i, j in zip(args, variable.args, strict=False)))
    if op == ops.MEAN:
        return _differentiate(expand_mean(expr), variable)
    if op == ops.DERIVATIVE:
        return _differentiate(_differentiate_with_limit(*args), variable)
    if op == ops.CALL:
        return _differentiate_call(expr, variable)
    if op in (ops.SUM, ops.PRODUCT):
        return _differentiate_sum(expr, variable)
    if op not in (ops.ADD, ops.NEG, ops.MUL, ops.DIV, ops.POW):
        raise UnknownValueError("this derivative cannot be computed")
    derivatives = [_differentiate(arg, variable) for arg in args]
    if op == ops.ADD:
        return add(*derivatives)
    if op == ops.NEG:
        return -derivatives[0]
    if op == ops.MUL:
        return add(
            *(
                mul(derivative, *args[:i], *args[i + 1 :])
                for i, derivative in enumerate(derivatives)
                if derivative != ZERO
            )
        )
    (u, v), (du, dv) = args, derivatives
    if op == ops.DIV:
        return du / v if dv == ZERO else (du - expr * dv) / v
    if dv == ZERO:
        return v * u ** (v - 1) * du
    return expr * dv if u == E else expr * (dv * call("log", u) + v * du / u)


def _differentiate_call(expr: Expr, variable: Expr) -> Expr:
    name, args = expr.name, expr.args
    if name == "indicator":
        return _build_step_derivative(args[0].args[0] - args[0].args[1])
    if name == "cases":
        return _differentiate_cases(expr, variable)
    if name == "factorial2":
        raise UnknownValueError("the double factorial has no derivative")
    if name in _DERIVATIVES and len(args) == 1:
        return _DERIVATIVES[name](args[0]) * _differentiate(args[0], variable)
    if name in _REWRITES:
        return _differentiate(_REWRITES[name](*args), variable)
    if name == "E":
        return call("E", _differentiate(args[0], variable))
    position = 0 if name in ("root", "incbeta", "betaincinv") else 1
    u, others = args[position], args[:position] + args[position + 1 :]
    if any(get_scope_key(variable) in analyze_symbols(other).keys for other in others):
        raise UnknownValueError(f"{name} is not differentiated in its parameters")
    outer = {
        "root": expr / (others[0] * u),
        "incbeta": u ** (others[0] - 1) * (1 - u) ** (others[-1] - 1),
        "lowergamma": u ** (others[0] - 1) * call("exp", -u),
        "polygamma": call("polygamma", others[0] + 1, u),
        "besseli": (call("besseli", others[0] - 1, u) + call("besseli", others[0] + 1, u)) / 2,
        "betaincinv": call("beta", others[0], others[-1]) * expr ** (1 - others[0]) * (1 - expr) ** (1 - others[-1]),
        "gammaincinv": call("gamma", others[0]) * expr ** (1 - others[0]) * call("exp", expr),
    }
    return outer[name] * _differentiate(u, variable)


def _differentiate_cases(cases: Expr, variable: Expr) -> Expr:
    """Return the derivative of each branch, which is undefined on the boundaries between branches."""
    comparisons = [comparison for case in split_cases(cases) for comparison in case.comparisons]
    boundaries = [_differentiate(call("indicator", comparison), variable) for comparison in comparisons]
    arguments = [arg if index % 2 else _differentiate(arg, variable) for index, arg in enumerate(cases.args)]
    return add(cases.with_args(arguments), *boundaries)


def _differentiate_sum(expr: Expr, variable: Expr) -> Expr:
    body, index, low, high = expr.args
    if get_scope_key(variable) in analyze_symbols(node(ops.TUPLE, low, high)).keys:
        raise UnknownValueError("a sum is not differentiable with respect to its bounds")
    renamed = create_fresh_symbol(index.name, expr, variable)
    body = substitute(body, {index.name: renamed})
    derivative = _differentiate(body, variable)
    return (
        node(ops.SUM, derivative, renamed, low, high)
        if expr.op is ops.SUM
        else expr * node(ops.SUM, derivative / body, renamed, low, high)
    )


def _estimate_by_differences(evaluate_body: Program, variable: Expr, scope: Scope) -> Value:
    begin_estimate(scope, "finite differences")
    if variable.op is not ops.SYMBOL:
        raise UnknownValueError("this derivative cannot be computed")
    position, digits = compile_expr(variable)(scope), scope.digits
    step = fmpq(1, 10 ** (digits // 2 + 3)) * (min(abs(position), fmpq(1)) if not is_zero(position) else 1)
    with (
        scope.preserve_bindings(variable.name),
        scope.override_settings(digits=3 * digits // 2 + 6),
        working_precision(3 * ctx.prec // 2),
    ):
        values = []
        for multiple in (-2, -1, 1, 2):
            scope[variable.name] = position + multiple * step
            values.append(evaluate_body(scope))
        near, far = (values[2] - values[1]) / (2 * step), (values[3] - values[0]) / (4 * step)
        second_difference = (values[3] - values[2] - values[1] + values[0]) / step  # small, unless there is a kink
        size = abs(near) + abs(values[1])
        has_kink = abs(second_difference) * 10 ** (digits // 4 + 1) > size
        return attach_error(near, second_difference if has_kink else far - near, size, scope)
