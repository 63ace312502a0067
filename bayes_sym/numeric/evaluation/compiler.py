"""Compile an expression tree to nested closures that compute its value in a scope."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from flint import arb, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, INFINITY, ONE, Expr, call, node
from bayes_sym.core.substitution import create_fresh_symbol
from bayes_sym.numeric.evaluation.functions import BALL_FUNCTIONS, compute_integer_power, compute_power, divide_values
from bayes_sym.numeric.evaluation.scope import Formula, Program, RandomValues, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols, get_numeric_arguments, get_scope_key
from bayes_sym.numeric.registry import FUNCTION_COMPILERS, OPERATOR_COMPILERS, load_entry
from bayes_sym.numeric.values import (
    EXACT_ONE,
    EXACT_ZERO,
    DivergenceError,
    UndefinedError,
    UnknownValueError,
    Value,
    get_sign,
    is_infinite,
    limit_size,
    to_integer,
)
from bayes_sym.runtime.precision import yield_precision_lock

SATISFYING_SIGNS = {ops.EQ: (0,), ops.NE: (-1, 1), ops.LT: (-1,), ops.LE: (-1, 0), ops.GT: (1,), ops.GE: (0, 1)}
_MAX_FLAT_OPERANDS = 12
_MINUS_INFINITY = -INFINITY
_TUPLE_OPS = frozenset((ops.TUPLE, ops.INTERVAL, ops.DISTRIBUTION))
_NON_OPERAND_OPS = _TUPLE_OPS | {ops.CONSTANT, ops.NEG}  # the possible roots of a value that is no finite number


def compile_expr(expr: Expr) -> Program:
    """Return a function from a scope to the value of `expr`. Only the root, not an operand, may be infinite."""
    if expr.op not in _NON_OPERAND_OPS:
        return compile_operand(expr)
    if expr == INFINITY:
        return lambda _: arb.pos_inf()
    if expr == _MINUS_INFINITY:
        return lambda _: arb.neg_inf()
    return _compile_tuple(expr) if expr.op in _TUPLE_OPS else compile_operand(expr)


def _compile_tuple(expr: Expr) -> Program:
    parts = [compile_expr(arg) for arg in expr.args]
    return lambda scope: tuple([part(scope) for part in parts])


def subtract_values(left: Value, right: Value) -> Value:
    """Return `left - right`, where either may be infinite. Equal infinities give 0."""
    if type(left) is tuple or type(right) is tuple:
        raise UnknownValueError("a tuple cannot be compared with a number")
    if type(left) is arb and is_infinite(left) and is_infinite(right) and (left > 0) == (right > 0):
        return EXACT_ZERO
    return left - right


def require_integer(value: Value, role: str) -> int:
    integer = to_integer(value)
    if integer is None:
        raise UndefinedError(f"{role} must be an integer")
    return integer


@lru_cache(maxsize=4096)
def compile_operand(expr: Expr) -> Program:
    """Compile `expr` as an operand of arithmetic, which must be a finite number. Answers share most operands."""
    if len(expr.args) > _MAX_FLAT_OPERANDS and expr.op in (ops.ADD, ops.MUL) and not any(map(is_indicator, expr.args)):
        return _compile_balanced(expr)
    return _COMPILERS.get(expr.op, _compile_registered)(expr)


def _compile_balanced(expr: Expr) -> Program:
    """Compile a long sum or product as a balanced tree, with a size bound and a timeout check at each node."""
    middle = len(expr.args) // 2
    first, second = (compile_operand(expr.with_args(half)) for half in (expr.args[:middle], expr.args[middle:]))

    def combine_halves(scope: Scope) -> Value:
        yield_precision_lock()
        return limit_size(first(scope) + second(scope) if expr.op is ops.ADD else first(scope) * second(scope))

    return combine_halves


def _compile_number(expr: Expr) -> Program:
    value = fmpq(expr.p, expr.q)
    return lambda _: value


def _compile_symbol(expr: Expr) -> Program:
    name = expr.name

    def get_value(scope: Scope) -> Value:
        value = scope[name]
        return value.values[scope.outcome] if type(value) is RandomValues else value

    return get_value


def _compile_constant(expr: Expr) -> Program:
    if expr.name == "inf":
        return _compile_error("there is no arithmetic with infinity")
    evaluator = arb.pi if expr.name == "pi" else arb.const_e
    return lambda _: evaluator()


def _compile_error(reason: str) -> Program:
    def raise_error(_: Scope) -> Value:
        raise UnknownValueError(reason)

    return raise_error


def _compile_add(expr: Expr) -> Program:
    # Subtraction, rather than adding the negation, keeps 1 - x exact when x exceeds the working precision.
    positive_terms, negative_terms = [], []
    for arg in expr.args:
        if arg.op is ops.NEG:
            negative_terms.append(compile_operand(arg.args[0]))
        else:
            positive_terms.append(compile_operand(arg))
    first = positive_terms.pop() if positive_terms else lambda _: EXACT_ZERO
    if len(expr.args) == 2 and len(negative_terms) < 2:
        (second,) = negative_terms or positive_terms
        if negative_terms:
            return lambda scope: first(scope) - second(scope)
        return lambda scope: first(scope) + second(scope)

    def compute_sum(scope: Scope) -> Value:
        value = first(scope)
        for term in positive_terms:
            value = value + term(scope)
        for term in negative_terms:
            value = value - term(scope)
        return value

    return compute_sum


def is_indicator(expr: Expr) -> bool:
    return expr.op is ops.CALL and expr.name == "indicator"


def _compile_mul(expr: Expr) -> Program:
    first, *others = map(compile_operand, expr.args)

    def compute_product(scope: Scope) -> Value:
        value = first(scope)
        for factor in others:
            value = value * factor(scope)
        return value

    indicators = [compile_operand(arg) for arg in expr.args if arg.name == "indicator"]
    if not indicators:
        return compute_product
    return lambda scope: compute_product(scope) if all(indicator(scope) for indicator in indicators) else EXACT_ZERO


def _compile_neg(expr: Expr) -> Program:
    inner = compile_operand(expr.args[0])
    return lambda scope: -inner(scope)


def _compile_div(expr: Expr) -> Program:
    numerator, denominator = map(compile_operand, expr.args)
    return lambda scope: divide_values(numerator(scope), denominator(scope))


def _compile_pow(expr: Expr) -> Program:
    if expr.args[0].op is ops.CONSTANT and expr.args[0].name == "e":
        return compile_operand(call("exp", expr.args[1]))
    base, exponent = map(compile_operand, expr.args)
    if expr.args[1].op is ops.NUMBER and expr.args[1].q == 1:
        degree = expr.args[1].p
        return lambda scope: compute_integer_power(base(scope), degree)
    return lambda scope: compute_power(base(scope), exponent(scope))


def _compile_call(expr: Expr) -> Program:
    if is_indicator(expr):
        return _compile_indicator(expr.args[0])
    if expr.name in FUNCTION_COMPILERS:
        return load_entry(FUNCTION_COMPILERS[expr.name])(expr)
    if (function := BALL_FUNCTIONS.get(expr.name)) is None:
        return _compile_error(f"the function {expr.name} has no numeric implementation")
    if len(expr.args) == 1:
        argument = compile_operand(expr.args[0])
        return lambda scope: function(argument(scope))
    parts = [compile_operand(arg) for arg in expr.args]
    return lambda scope: function(*[part(scope) for part in parts])


def _compile_indicator(relation: Expr) -> Program:
    if relation.op not in COMPARISONS:
        return _compile_error("an indicator needs a comparison")
    left, right = map(compile_expr, relation.args)
    accepted_signs = SATISFYING_SIGNS[relation.op]
    return lambda scope: (
        EXACT_ONE if get_sign(subtract_values(left(scope), right(scope))) in accepted_signs else EXACT_ZERO
    )


def _compile_index(expr: Expr) -> Program:
    key, indices = get_scope_key(expr), [compile_operand(arg) for arg in expr.args]

    def get_element(scope: Scope) -> Value:
        if len(indices) == 1 and type(only_index := indices[0](scope)) is fmpq and only_index.q == 1:
            value = scope[key](int(only_index.p))
        else:
            value = scope[key](*[require_integer(index(scope), "an index") for index in indices])
        return value.values[scope.outcome] if type(value) is RandomValues else value

    return get_element


def expand_mean(mean: Expr) -> Expr:
    count = mean.args[0]
    index = create_fresh_symbol("i", count)
    return node(ops.SUM, Expr(ops.INDEX, (index,), mean.name), index, ONE, count) / count


def _compile_mean(expr: Expr) -> Program:
    count, average = compile_operand(expr.args[0]), compile_operand(expand_mean(expr))

    def compute_mean(scope: Scope) -> Value:
        if get_sign(count(scope)) <= 0:
            raise UndefinedError("the mean of an empty sequence is undefined")
        return average(scope)

    return compute_mean


def get_function(expr: Expr, scope: Scope) -> Formula | Callable[..., Value]:
    return scope.get(get_scope_key(expr)) or scope[expr.name + "()"]


def _compile_application(expr: Expr) -> Program:
    parts = [compile_operand(arg) for arg in get_numeric_arguments(expr)]

    def apply_function(scope: Scope) -> Value:
        function, values = get_function(expr, scope), [part(scope) for part in parts]
        return apply_formula(function, values, scope) if isinstance(function, Formula) else function(*values)

    return apply_function


def apply_formula(formula: Formula, values: list[Value], scope: Scope) -> Value:
    names = [parameter.name for parameter in formula.parameters]
    with scope.preserve_bindings(*names):
        scope.update(zip(names, values, strict=True))
        return compile_expr(formula.body)(scope)


def _compile_registered(expr: Expr) -> Program:
    if expr.op not in OPERATOR_COMPILERS:
        return _compile_error("a relation, tuple or distribution is not a number")
    evaluator: Program = load_entry(OPERATOR_COMPILERS[expr.op])(expr)

    def evaluate_operator(scope: Scope) -> Value:
        try:
            return evaluator(scope)
        except DivergenceError as divergence:
            divergence.source_expr = expr
            raise

    return evaluate_operator


def hoist_invariants(body: Expr, names: frozenset[str]) -> tuple[Expr, dict[str, Program]]:
    """Replace the subexpressions of `body` that do not depend on `names` with new symbols.

    Return the new body and the program of each new symbol, so that a loop evaluates them once.
    """
    invariants: dict[str, Program] = {}
    prefix = "#" + "".join(sorted(names))

    def bind_invariant(part: Expr) -> Expr:
        if part.op in (ops.NUMBER, ops.SYMBOL, ops.CONSTANT):
            return part
        if part.op is ops.NEG:
            return -bind_invariant(part.args[0])
        name = f"{prefix}{len(invariants)}"
        invariants[name] = compile_operand(part)
        return Expr(ops.SYMBOL, (), name)

    def visit_node(part: Expr) -> Expr:
        if any(map(is_indicator, part.args)):
            return part  # its other factors may be undefined where the indicator is 0
        if not analyze_symbols(part).keys & names:
            return bind_invariant(part)
        if part.op in (ops.ADD, ops.MUL):
            constant_args = [arg for arg in part.args if not analyze_symbols(arg).keys & names]
            varying = [visit_node(arg) for arg in part.args if analyze_symbols(arg).keys & names]
            grouped = [part.with_args(constant_args)] if len(constant_args) > 1 else constant_args
            return part.with_args([*map(bind_invariant, grouped), *varying])
        if part.op in (ops.NEG, ops.DIV, ops.POW) or part.op is ops.CALL and part.name in BALL_FUNCTIONS:
            return part.with_args(map(visit_node, part.args))
        return part

    return visit_node(body), invariants


_COMPILERS: dict[ops.Op, Callable[[Expr], Program]] = {
    ops.SYMBOL: _compile_symbol,
    ops.NUMBER: _compile_number,
    ops.CONSTANT: _compile_constant,
    ops.ADD: _compile_add,
    ops.MUL: _compile_mul,
    ops.NEG: _compile_neg,
    ops.DIV: _compile_div,
    ops.POW: _compile_pow,
    ops.CALL: _compile_call,
    ops.INDEX: _compile_index,
    ops.MEAN: _compile_mean,
    ops.APPLY: _compile_application,
}
