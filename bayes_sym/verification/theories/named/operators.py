"""Rewrite E, Var, Cov, P, H and p as expectations, from the innermost operator outwards."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import BINDERS, COMPARISONS, ONE, ZERO, Expr, call, mul, node, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.printing import to_text
from bayes_sym.verification.theories.named.expectations import Averager
from bayes_sym.verification.theories.named.variables import NamedVariables, UnsupportedClaimError

_OPERATOR_NAMES = MOMENTS | {"P", "H", "p"}
_CLOSED_OPS = {ops.GT: ops.GE, ops.LT: ops.LE}
GIVEN = Expr(ops.BAR, name="|")
_NAMED_OPS = (ops.SYMBOL, ops.INDEX, ops.MEAN)


def is_operator(expr: Expr) -> bool:
    return expr.op in (ops.CALL, ops.APPLY) and expr.name in _OPERATOR_NAMES


def expand_subscripted_functions(expr: Expr, variables: NamedVariables) -> Expr:
    """Write out the density f_X(x) or p_X(x), the distribution function F_X(x), and the generating function M_X(t)."""
    expr = expr.with_args(expand_subscripted_functions(arg, variables) for arg in expr.args) if expr.args else expr
    letter, _, name = expr.name.partition("_")
    if expr.op is not ops.APPLY or len(expr.args) != 1 or name not in variables.laws or variables.find_names(expr):
        return expr
    (point,), law = expr.args, variables.laws[name]
    if letter == "F":
        return Expr(ops.APPLY, (node(ops.LE, symbol(name), point),), "P")
    if letter == "M":
        return call("E", call("exp", point * symbol(name)))
    if letter not in ("f", "p"):
        return expr
    if law.support.is_discrete:
        return Expr(ops.APPLY, (node(ops.EQ, symbol(name), point),), "P")
    if variables.get_parents(name):
        return expr
    bounds = [bound._replace(op=_CLOSED_OPS[bound.op]) for bound in law.support.build_bounds(point)]
    return call("cases", law.density(point), Expr(ops.AND, tuple(bounds)), ZERO) if bounds else law.density(point)


class OperatorRewriter:
    def __init__(self, averager: Averager, context: Context, entropy_unit: Expr = ONE) -> None:
        self.averager, self.context, self.entropy_unit = averager, context, entropy_unit
        self.integrator, self.variables = averager.integrator, averager.variables
        self._bound_names: set[str] = set()

    def rewrite_node(self, expr: Expr) -> Expr:
        """Return `expr` with sums, integrals or their closed forms in place of the operators."""
        if not any(map(is_operator, get_nodes(expr))):
            return expr
        if expr.op in BINDERS or expr.op is ops.DERIVATIVE:
            return self._rewrite_binder(expr)
        expr = expr.with_args(map(self.rewrite_node, expr.args))
        return self._rewrite_operator(expr) if is_operator(expr) else expr

    def _rewrite_binder(self, binder: Expr) -> Expr:
        body, variable, *bounds = binder.args
        if self.variables.find_names(variable):
            raise UnsupportedClaimError(f"{to_text(variable)} is both a random variable and a bound variable")
        outer_names, self._bound_names = self._bound_names, self._bound_names | get_free_symbols(variable)
        with self.integrator.enter_operator(binder):
            body = self.rewrite_node(body)
        self._bound_names = outer_names
        for quantity, unknown in self.averager.unknowns.items():
            if unknown in get_nodes(body) and get_free_symbols(variable) & get_free_symbols(quantity):
                self.averager.has_varying_unknown = True
        return binder.with_args((body, variable, *map(self.rewrite_node, bounds)))

    def _rewrite_operator(self, operator: Expr) -> Expr:
        position = operator.args.index(GIVEN) if GIVEN in operator.args else len(operator.args)
        operands, conditions = operator.args[:position], operator.args[position + 1 :]
        is_arity_valid = operator.name in ("P", "H", "p") or len(operands) == 1 + (operator.name == "Cov")
        if not is_arity_valid or any(argument.op is ops.BAR for argument in (*operands, *conditions)):
            raise UnsupportedClaimError(f"{to_text(operator)} is not supported for a named distribution")
        if operator.name == "H":
            return self._rewrite_entropy(operands, conditions)
        if operator.name == "p" and not any(operand.op in COMPARISONS for operand in operands):
            return self._rewrite_density(operands, conditions)
        event, values = self._split_conditions(conditions)
        if operator.name == "p" and any(operand.op is ops.EQ for operand in operands):
            raise UnsupportedClaimError("write P(X = x) for a probability, or f_X(x) for a density")
        if operator.name in ("P", "p"):
            operands = (mul(*map(self._build_indicator, operands)),)
        self._reject_unknown_variables(mul(event, *operands), set(values))

        def compute_mean(body: Expr) -> Expr:
            return self.averager.compute_expectation(body, event, values)

        if operator.name in ("E", "P", "p"):
            return compute_mean(operands[0])
        first, second = operands[0], operands[-1]
        product = first**2 if first == second else first * second
        return compute_mean(product) - compute_mean(first) * compute_mean(second)

    def _reject_unknown_variables(self, body: Expr, fixed_names: set[str]) -> None:
        """Raise `UnsupportedClaimError` if `body` depends on a random variable that has no distribution."""
        names = self.variables.find_names(body)
        names |= self.variables.get_ancestors(*(names - fixed_names))
        laws, samples = self.variables.laws, self.variables.samples
        parameters = [
            parameter
            for name in names - fixed_names
            for parameter in (laws[name].parameters if name in laws else samples[name].distribution.args)
        ]
        for part in (part for expr in (body, *parameters) for part in get_nodes(expr) if part.op in _NAMED_OPS):
            is_known = part.name in laws or part.name in samples or bool(self.variables.find_names(part))
            if self.context.is_random(part.name) and not is_known:
                raise UnsupportedClaimError(
                    f"{part.name} has no distribution; give it one, or assume '{part.name} constant'"
                )

    def _split_conditions(self, conditions: tuple[Expr, ...]) -> tuple[Expr, dict[str, Expr]]:
        """Return the indicator of the events among `conditions`, and the value of each variable that they fix."""
        indicators, values = [], {}
        for condition in conditions:
            variable, value = condition.args if condition.op is ops.EQ else (condition, condition)
            is_variable = variable.op is ops.SYMBOL and variable.name in self.variables.laws
            if is_variable and (value == variable or not self.variables.find_names(value)):
                if variable.name in values:
                    raise UnsupportedClaimError(f"{variable.name} is given twice")
                values[variable.name] = value
                if value != variable:
                    self._assume_in_support(variable, value)
            elif condition.op is ops.SYMBOL and self._is_parameter(condition):
                continue
            else:
                indicators.append(self._build_indicator(condition, is_condition=True))
        return mul(*indicators), values

    def _is_parameter(self, name: Expr) -> bool:
        is_used = any(name in get_nodes(distribution) for _, distribution in self.variables.distributions)
        return is_used and not self.context.is_random(name.name)

    def _assume_in_support(self, variable: Expr, value: Expr) -> None:
        conditions = self.variables.laws[variable.name].support.build_membership(value)
        self.integrator.assume_conditions(*(item for item in conditions if not self.variables.find_names(item)))

    def _build_indicator(self, event: Expr, *, is_condition: bool = False) -> Expr:
        if event.op in (ops.AND, ops.INTERSECTION, ops.UNION, ops.COMPLEMENT):
            parts = [self._build_indicator(part, is_condition=is_condition) for part in event.args]
            if event.op is ops.UNION:
                return 1 - mul(*(1 - part for part in parts))
            return 1 - parts[0] if event.op is ops.COMPLEMENT else mul(*parts)
        if event.op not in COMPARISONS or not (names := self.variables.find_names(event)):
            raise UnsupportedClaimError(f"{to_text(event)} is not an event about a variable with a distribution")
        extremum, threshold = event.args
        if extremum.op is ops.CALL and extremum.name in ("min", "max") and event.op not in (ops.EQ, ops.NE):
            needs_all = (extremum.name == "max") == (event.op in (ops.LT, ops.LE))
            events = [node(event.op, operand, threshold) for operand in extremum.args]
            if all(map(self.variables.find_names, events)):
                return self._build_indicator(node(ops.INTERSECTION if needs_all else ops.UNION, *events))
        if event.op is ops.EQ:
            self._check_equality_event(event, names, is_condition)
        return call("indicator", event)

    def _check_equality_event(self, event: Expr, names: set[str], is_condition: bool) -> None:
        """Take the k of P(X = k) in the support of X, unless an assumption mentions k."""
        laws = [self.variables.laws.get(name) for name in names]
        if is_condition and not all(law and law.support.is_discrete for law in laws):
            raise UnsupportedClaimError(f"conditioning on {to_text(event)} is supported only for discrete variables")
        variable, value = event.args
        if variable.op is ops.SYMBOL and value.op is ops.SYMBOL and names == {variable.name}:
            is_constrained = any(value.name in get_free_symbols(item) for item in self.context)
            if not is_constrained and value.name not in self._bound_names and laws[0] and laws[0].support.is_discrete:
                self._assume_in_support(variable, value)

    def _rewrite_density(self, operands: tuple[Expr, ...], conditions: tuple[Expr, ...]) -> Expr:
        """Return p(`operands` | `conditions`), as the ratio of two marginal densities."""
        conditions = tuple(condition for condition in conditions if not self._is_parameter(condition))
        arguments = (*operands, *conditions)
        names = {argument.name for argument in arguments}
        is_named = all(argument.op is ops.SYMBOL and argument.name in self.variables.laws for argument in arguments)
        if not is_named or len(names) < len(arguments) or not self.variables.has_joint_distribution(names):
            raise UnsupportedClaimError("a density needs distinct variables whose joint distribution is known")
        self._reject_unknown_variables(mul(*operands), {condition.name for condition in conditions})
        return self.averager.compute_density(frozenset(names), frozenset(condition.name for condition in conditions))

    def _rewrite_entropy(self, operands: tuple[Expr, ...], conditions: tuple[Expr, ...]) -> Expr:
        """Return H(`operands` | `conditions`) in nats, where each variable's parents are among those arguments."""
        arguments = (*operands, *conditions)
        names = {argument.name for argument in arguments}
        is_supported = all(argument.op is ops.SYMBOL and argument.name in self.variables.laws for argument in arguments)
        if not is_supported or self.variables.get_ancestors(*names) - names:
            raise UnsupportedClaimError("an entropy is supported only for variables whose joint density is named")
        if len(names) < len(arguments) and not all(self.variables.laws[name].support.is_discrete for name in names):
            raise UnsupportedClaimError("only a discrete variable may occur twice in an entropy")
        condition_names = {condition.name for condition in conditions}
        if self.variables.get_ancestors(*condition_names) - condition_names:
            raise UnsupportedClaimError("an entropy is supported only given the variables in its parameters")
        if not self.variables.has_joint_distribution(names):
            raise UnsupportedClaimError("a joint entropy needs the assumption that the variables are independent")
        total = ZERO
        for name in sorted(names - condition_names):
            self._reject_unknown_variables(symbol(name), set())
            total -= self.averager.compute_expectation(call("log", self.variables.laws[name].density(symbol(name))))
        return total / self.entropy_unit
