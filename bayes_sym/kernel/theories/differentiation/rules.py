"""Symbolic differentiation. Wherever the resulting expression is defined, the derivative exists and equals it."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, PI, RELATIONS, ZERO, E, Expr, add, call, get_rational_value, mul, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.kernel.context.ranges import get_infinity_sign
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.conversion import format_expr
from bayes_sym.kernel.theories.definitions import DEFINITIONS

x, y, z = map(symbol, "xyz")
_BETA_QUANTILE, _GAMMA_QUANTILE = call("betaincinv", x, y, z), call("gammaincinv", x, y)

# The partial derivatives of each function of x, y and z; None where the kernel has no rule.
_PARTIAL_DERIVATIVES: dict[str, tuple[Expr | None, ...]] = {
    "exp": (call("exp", x),),
    "log": (1 / x,),
    "logabs": (1 / x,),
    "sqrt": (1 / (2 * call("sqrt", x)),),
    "root": (call("root", x, y) / (x * y), None),
    "abs": (x / call("abs", x),),
    "gamma": (call("gamma", x) * call("digamma", x),),
    "polygamma": (None, call("polygamma", x + 1, y)),
    "sin": (call("cos", x),),
    "cos": (-call("sin", x),),
    "asin": (1 / call("sqrt", 1 - x**2),),
    "atan": (1 / (1 + x**2),),
    "erf": (2 * call("exp", -(x**2)) / call("sqrt", PI),),
    "erfinv": (call("sqrt", PI) * call("exp", call("erfinv", x) ** 2) / 2,),
    "lowergamma": (None, y ** (x - 1) * call("exp", -y)),
    "incbeta": (x ** (y - 1) * (1 - x) ** (z - 1), None, None),
    "betaincinv": (call("beta", y, z) * _BETA_QUANTILE ** (1 - y) * (1 - _BETA_QUANTILE) ** (1 - z), None, None),
    "gammaincinv": (None, call("gamma", x) * _GAMMA_QUANTILE ** (1 - x) * call("exp", _GAMMA_QUANTILE)),
    "besseli": (None, (call("besseli", x - 1, y) + call("besseli", x + 1, y)) / 2),
}
_EQUIVALENT_FORMULAS = {
    ("log", 2): call("log", x) / call("log", y),
    ("binomial", 2): call("gamma", x + 1) / (call("gamma", y + 1) * call("gamma", x - y + 1)),
    ("max", 2): (x + y + call("abs", x - y)) / 2,
    ("min", 2): (x + y - call("abs", x - y)) / 2,
}


def differentiate(expr: Expr, variable: Expr) -> Expr:
    """Return the derivative of `expr` in `variable`, or raise `RuleNotApplicable`."""
    if variable.name not in get_free_symbols(expr):
        return ZERO
    op, args = expr.op, expr.args
    if op == ops.SYMBOL:
        return ONE
    if op == ops.ADD:
        return add(*(differentiate(term, variable) for term in args))
    if op == ops.NEG:
        return -differentiate(args[0], variable)
    if op == ops.MUL:
        return add(
            *(_apply_chain_rule(mul(*args[:i], *args[i + 1 :]), factor, variable) for i, factor in enumerate(args))
        )
    if op == ops.DIV:
        return _apply_chain_rule(1 / args[1], args[0], variable) - _apply_chain_rule(
            args[0] / args[1] ** 2, args[1], variable
        )
    if op == ops.POW:
        base, exponent = args
        if variable.name not in get_free_symbols(exponent):
            return _apply_chain_rule(exponent * base ** (exponent - 1), base, variable)
        exponent_term = _apply_chain_rule(expr if base == E else expr * call("log", base), exponent, variable)
        return exponent_term + _apply_chain_rule(expr * exponent / base, base, variable)
    if op == ops.DERIVATIVE and args[1].op is ops.SYMBOL:
        return differentiate(differentiate(*args), variable)
    if op == ops.CALL:
        return _differentiate_call(expr, variable)
    if op == ops.APPLY and all(arg.op not in (ops.BAR, ops.DOTS) or not arg.args for arg in args):
        suffixes = ["'" if len(args) == 1 else f"'{index + 1}" for index in range(len(args))]
        return add(
            *(
                _apply_chain_rule(expr._replace(name=expr.name + suffix), arg, variable)
                for suffix, arg in zip(suffixes, args, strict=True)
            )
        )
    if op in (ops.SUM, ops.PRODUCT) and _has_fixed_range(expr, variable):
        derivative = differentiate(args[0], variable)
        return (
            node(ops.SUM, derivative, *args[1:])
            if op == ops.SUM
            else expr * node(ops.SUM, derivative / args[0], *args[1:])
        )
    if op == ops.LIMIT and (value := match_difference_quotient(expr)):
        return differentiate(value, variable)
    if op == ops.INTEGRAL and _has_continuous_integrand(expr, variable):
        lower, upper = (_apply_chain_rule(substitute(args[0], {args[1].name: end}), end, variable) for end in args[2:])
        return upper - lower
    raise RuleNotApplicable(f"the kernel cannot differentiate {format_expr(expr)}")


def match_difference_quotient(limit: Expr) -> Expr | None:
    """Return the derivative that `limit` denotes if it is lim (F(a + h) - F(a))/h, as f'(g(x)) is parsed."""
    quotient, step, point = limit.args
    if point != ZERO or quotient.op is not ops.DIV or quotient.args[1] != step or quotient.args[0].op is not ops.ADD:
        return None

    def remove_step(part: Expr) -> Expr:
        if part.op is ops.ADD and part.args[1:] == (step,):
            return remove_step(part.args[0])
        return part.with_args(map(remove_step, part.args)) if part.args else part

    shifted, *others = quotient.args[0].args
    if others != [-remove_step(shifted)] or step.name in get_free_symbols(others[0]):
        return None
    return substitute(differentiate(shifted, step), {step.name: ZERO})


def _has_continuous_integrand(integral: Expr, variable: Expr) -> bool:
    """Return whether `variable` occurs only in the bounds of `integral`, whose arbitrary functions are continuous."""

    def erase_functions(part: Expr) -> Expr:
        args = tuple(erase_functions(arg) for arg in part.args)
        return add(*(arg for arg in args if arg.op is not ops.BAR)) if part.op is ops.APPLY else part.with_args(args)

    body, bound_variable = integral.args[:2]
    is_constant = variable == bound_variable or variable.name not in get_free_symbols(body)
    has_event = any(arg.op in RELATIONS for part in walk(body) for arg in part.args)
    return is_constant and not has_event and is_continuous(erase_functions(body), bound_variable)


def _apply_chain_rule(outer: Expr, inner: Expr, variable: Expr) -> Expr:
    derivative = differentiate(inner, variable)
    return ZERO if derivative == ZERO else outer * derivative


def _has_fixed_range(expr: Expr, variable: Expr) -> bool:
    return not any(
        get_infinity_sign(endpoint) or variable.name in get_free_symbols(endpoint) for endpoint in expr.args[2:]
    )


def _differentiate_call(expr: Expr, variable: Expr) -> Expr:
    values = dict(zip("xyz", expr.args, strict=False))
    if other := DEFINITIONS.get(expr.name) or _EQUIVALENT_FORMULAS.get((expr.name, len(expr.args))):
        return differentiate(substitute(other, values), variable)
    terms = []
    for index, arg in enumerate(expr.args):
        if variable.name in get_free_symbols(arg):
            partial_derivative = _PARTIAL_DERIVATIVES[expr.name][index] if expr.name in _PARTIAL_DERIVATIVES else None
            if partial_derivative is None:
                raise RuleNotApplicable(f"the kernel cannot differentiate {format_expr(expr)}")
            terms.append(_apply_chain_rule(substitute(partial_derivative, values), arg, variable))
    return add(*terms)


def is_continuous(expr: Expr, variable: Expr) -> bool:
    """Return whether `expr` is syntactically continuous in `variable` wherever it is defined."""
    if variable.name not in get_free_symbols(expr):
        return True
    op, args = expr.op, expr.args
    if op == ops.POW and variable.name in get_free_symbols(args[1]):  # 0^x is discontinuous at 0
        is_allowed = args[0] == E or (get_rational_value(args[0]) or 0) > 0
    elif op == ops.CALL:
        if definition := DEFINITIONS.get(expr.name):
            return is_continuous(substitute(definition, dict(zip("xyz", args, strict=False))), variable)
        is_allowed = expr.name in _PARTIAL_DERIVATIVES or expr.name in ("min", "max", "gap")
    elif op in (ops.SUM, ops.PRODUCT):
        return _has_fixed_range(expr, variable) and is_continuous(args[0], variable)
    else:
        is_allowed = op in (ops.SYMBOL, ops.ADD, ops.NEG, ops.MUL, ops.DIV, ops.POW)
    return is_allowed and all(is_continuous(arg, variable) for arg in args)
