"""Integrals, sums and expectations: supply omitted bounds, and reduce an equality to one of their operands."""

from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, ZERO, Expr, add, call, mul, node, number, symbol
from bayes_sym.core.probability.operators import is_moment, split_operator
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.documents.context.quantities import Assumptions, Binders, has_op, is_opaque, rewrite_expr
from bayes_sym.documents.context.substitution import try_differentiate
from bayes_sym.parsing.grammar.series import UNSTATED
from bayes_sym.printing.text import get_factors

SET_SIZE_PREFIX = "size_"


class Operands(NamedTuple):
    """What remains of two sides after removing the linear `operator` from every term."""

    left: Expr
    right: Expr
    operator: Expr
    coefficient_names: frozenset[str]  # the symbols that occurred outside the operator

    @property
    def variable_range(self) -> Assumptions:
        if self.operator.op is ops.CALL or self.operator.args[3].op is ops.UNSTATED:
            return ()
        _, variable, low, high = self.operator.args
        relation = ops.LT if self.operator.op is ops.INTEGRAL else ops.LE
        pairs = (low, variable), (variable, high)
        bounds = tuple(node(relation, *pair) for pair in pairs if INFINITY not in get_nodes(add(*pair)))
        return bounds if relation == ops.LT else (*bounds, node(ops.INTEGER, variable))


def has_unstated_bound(expr: Expr) -> bool:
    return has_op(expr, ops.UNSTATED)


def index_set_sums(expr: Expr) -> Expr:
    """Rewrite each sum or product over a set as one over a sequence of its members."""

    def index_sum(part: Expr, _: Binders) -> Expr | None:
        if part.op not in (ops.SUM, ops.PRODUCT) or part.args[2].op is not ops.UNSTATED:
            return None
        body, variable, index_set = part.args[:3]
        label = "".join(filter(str.isalnum, index_set.name.replace("mathcal", ""))) or variable.name
        member = Expr(ops.INDEX, (variable,), variable.name.upper() if len(variable.name) == 1 else "member")

        def replace_variable(inner: Expr, _: Binders) -> Expr | None:
            if is_opaque(inner) or inner.op is ops.INDEX:
                return inner
            return member if inner == variable else None

        body = index_set_sums(rewrite_expr(body, replace_variable))
        return Expr(part.op, (body, variable, ONE, symbol(SET_SIZE_PREFIX + label)))

    return rewrite_expr(expr, index_sum) if has_unstated_bound(expr) else expr


def infer_integration_bounds(expr: Expr) -> Expr:
    """Give each integral without bounds the natural domain of its integrand: (0, 1), (0, ∞) or the real line."""

    def add_bounds(part: Expr, _: Binders) -> Expr | None:
        if part.op is not ops.INTEGRAL or part.args[3].op is not ops.UNSTATED:
            return None
        body, variable = infer_integration_bounds(part.args[0]), part.args[1]
        positives = [inner.args[0] for inner in walk(body) if inner.name == "log" or _is_real_power(inner)]
        if add(ONE, -variable) in positives:
            return node(ops.INTEGRAL, body, variable, 0, 1)
        has_decay = any(inner.op is ops.NEG and variable in get_factors(inner.args[0]) for inner in get_nodes(body))
        has_square = any(inner.op is ops.POW and inner.args[1] == number(2) for inner in get_nodes(body))
        low = ZERO if variable in positives or (has_decay and not has_square) else -INFINITY
        return node(ops.INTEGRAL, body, variable, low, INFINITY)

    return rewrite_expr(expr, add_bounds)


def differentiate_sides(left: Expr, right: Expr) -> tuple[Expr, Expr] | None:
    """Return the derivatives of both sides, if their indefinite integrals all have the same variable."""
    variables = {
        part.args[1] for part in get_nodes(left + right) if part.op is ops.INTEGRAL and part.args[2] == UNSTATED
    }
    if len(variables) != 1:
        return None
    variable = variables.pop()
    new_left, new_right = _differentiate_terms(left, variable), _differentiate_terms(right, variable)
    return None if new_left is None or new_right is None else (new_left, new_right)


def extract_operands(left: Expr, right: Expr) -> Operands | None:
    """Return the operands of the linear operator that all terms share. Their equality implies `left = right`."""
    sides = _split_terms(left), _split_terms(right)
    operators = [operator for side in sides for _, operator in side if operator != ONE]
    if len(set(map(_get_signature, operators))) != 1:
        return None
    first = operators[0]
    names = frozenset(name for side in sides for factor, _ in side for name in collect_outer_symbols(factor))
    if first.op is ops.APPLY:
        if names & _collect_averaged_names(first):
            return None
        first = call("E", first.args[-1])
    if first.op is not ops.CALL and (
        len(operators) < sum(map(len, sides)) or first.args[1].name in get_free_symbols(left + right)
    ):
        return None

    def get_operand(operator: Expr) -> Expr:
        if first.op is ops.CALL:
            return operator.args[-1] if operator.args else ONE
        return substitute(operator.args[0], {operator.args[1].name: first.args[1]})

    new_left, new_right = (add(*(factor * get_operand(operator) for factor, operator in side)) for side in sides)
    return Operands(new_left, new_right, first, names)


def _get_signature(operator: Expr) -> tuple[ops.Op, tuple[Expr, ...]]:
    """Return what two operators must share: the bounds of a sum or an integral, or the subscript of E."""
    return operator.op, operator.args[:-1] if operator.op is ops.APPLY else operator.args[2:]


def _collect_averaged_names(expectation: Expr) -> set[str]:
    """Return the names in the subscript of `expectation`, except that of a density, as in E_{p(x)}."""
    names = {name for item in split_operator(expectation).subscript for name in get_free_symbols(item)}
    return names - {"p", "q"} or names


def _is_expectation(expr: Expr) -> bool:
    """Return whether `expr` is E of one argument, with or without a subscript, and without conditions."""
    return expr.name == "E" and is_moment(expr) and split_operator(expr)[:3] == (expr.args[-1:], (), ())


def collect_outer_symbols(expr: Expr) -> set[str]:
    """Return the symbols that occur in `expr` outside moments and arbitrary functions."""
    return get_free_symbols(rewrite_expr(expr, lambda part, _: ZERO if is_opaque(part) else None))


def _is_real_power(expr: Expr) -> bool:
    return expr.op is ops.POW and not (expr.args[1].op is ops.NUMBER and expr.args[1].q == 1)


def _differentiate_terms(side: Expr, variable: Expr) -> Expr | None:
    terms = []
    for factor, operator in _split_terms(side):
        is_antiderivative = operator.op is ops.INTEGRAL and variable.name not in get_free_symbols(factor)
        if is_antiderivative and not has_unstated_bound(operator.args[0]):
            terms.append(factor * operator.args[0])
        elif not has_unstated_bound(factor * operator) and (term := try_differentiate(factor * operator, variable)):
            terms.append(term)
        else:
            return None
    return add(*terms)


def _split_terms(expr: Expr) -> list[tuple[Expr, Expr]]:
    """Return `expr` as terms (coefficient, linear operator). The operator is 1 in a term that has none."""
    if expr.op in (ops.INTEGRAL, ops.SUM) or _is_expectation(expr):
        return [(ONE, expr)]
    if expr.op is ops.ADD:
        return [term for arg in expr.args for term in _split_terms(arg)]
    if expr.op is ops.NEG:
        return [(-factor, operator) for factor, operator in _split_terms(expr.args[0])]
    if expr.op is ops.DIV:
        return [(factor / expr.args[1], operator) for factor, operator in _split_terms(expr.args[0])]
    for index in reversed(range(len(expr.args) if expr.op is ops.MUL else 0)):
        terms = _split_terms(expr.args[index])
        if any(operator != ONE for _, operator in terms):
            return [(mul(*expr.args[:index], factor, *expr.args[index + 1 :]), operator) for factor, operator in terms]
    return [(expr, ONE)]
