"""Make the implicit parts of probability notation explicit: the variables of E_q, KL(q || p) and p_X(x), and units."""

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, Expr, call, node, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.probability.declarations import Role, declare_role, get_names_by_role, remove_quantifier
from bayes_sym.core.probability.operators import (
    DOUBLE_BAR,
    SEMICOLON,
    Items,
    build_operator,
    build_support_sum,
    has_regular_separators,
    is_moment,
    split_operator,
)
from bayes_sym.core.probability.space import JOINT, ProbabilitySpace, UnsupportedClaim
from bayes_sym.core.substitution import create_fresh_symbol
from bayes_sym.core.traversal import get_nodes

_JOINT_LETTERS = ("f", "pi")  # as in π(θ | x) ∝ f(x | θ) π(θ)


def resolve_notation(claim: Expr, assumptions: tuple[Expr, ...]) -> tuple[Expr, tuple[Expr, ...]]:
    """Return `claim` and `assumptions` with the same meaning, in the explicit notation that the backends take."""
    exprs = _expand_partitions((claim, *assumptions))
    resolver = _DensityResolver(exprs)
    exprs = tuple(map(resolver.resolve, exprs)) + tuple(dict.fromkeys(resolver.declarations))
    operator_resolver = _OperatorResolver(exprs)
    claim, *resolved = map(operator_resolver.resolve, exprs)
    return claim, tuple(resolved)


def _expand_partitions(exprs: Items) -> Items:
    """Replace the events A_i of a partition by the events A = i of one discrete variable."""
    names = get_names_by_role(exprs[1:])[Role.PARTITION]
    sequences = {part.name for expr in exprs for part in get_nodes(expr) if part.op is ops.INDEX} & names
    if not sequences:
        return exprs
    lengths = set()

    def expand(expr: Expr) -> Expr:
        if expr.op is ops.INDEX and expr.name in sequences:
            return node(ops.EQ, symbol(expr.name), expr.args[0])
        elements = [part for part in get_nodes(expr) if part.name in sequences] if expr.op is ops.SUM else []
        if any(element.args == expr.args[1:2] for element in elements):
            lengths.add(expr.args[3])
            if expr.args[2] != ONE or expr.args[3].op is not ops.SYMBOL or len(lengths) > len(sequences):
                raise UnsupportedClaim("a sum over a partition must run over all of it, from 1 to n")
            return build_support_sum(ops.SUM, expand(expr.args[0]), expr.args[1])
        return expr.with_args(map(expand, expr.args)) if expr.args else expr

    def is_declaration(expr: Expr) -> bool:
        return expr.op is ops.DECLARED and expr.args[0].name in sequences

    claim, *assumptions = (expand(expr) for expr in exprs if not is_declaration(remove_quantifier(expr)))
    if lengths.intersection(get_nodes(claim)):
        raise UnsupportedClaim("the size of a partition is supported only as the bound of a sum")
    declarations = [node(ops.RANDOM, symbol(name)) for name in sorted(sequences)]
    return (
        claim,
        *assumptions,
        *declarations,
        *(declare_role(symbol(name), Role.DISCRETE) for name in sorted(sequences)),
    )


class _DensityResolver:
    """Gives every density of the joint distribution one name, and moves subscripts and parameters where they belong."""

    def __init__(self, exprs: Items) -> None:
        self.declared = get_names_by_role(exprs[1:])[Role.DENSITY]
        self.declarations = [declare_role(symbol(JOINT), Role.DENSITY)] if self.declared else []
        self.assumptions = exprs[1:]
        self.nodes = [part for expr in exprs for part in get_nodes(expr)]
        self.functions = {expr.name for expr in exprs if expr.op is ops.FUNCTION}
        self.joint_names = {name for name in _JOINT_LETTERS if name in self.declared and self._is_joint(name)}

    def _is_joint(self, name: str) -> bool:
        """Return whether the density `name` is another letter for p: no other density has the same arguments."""
        applications = [part for part in self.nodes if part.op is ops.APPLY and part.name in self.declared]
        own = {part.args for part in applications if part.name == name}
        rivals = {part.args for part in applications if part.name != name}
        bare_count = sum(part == symbol(name) for part in self.nodes)  # the declaration has one
        return bool(own) and own.isdisjoint(rivals) and bare_count == 1

    def resolve(self, expr: Expr) -> Expr:
        if not expr.args:
            return expr
        expr = expr.with_args(map(self.resolve, expr.args))
        if expr.op in (ops.SUM, ops.INTEGRAL) and self._covers_support(expr):
            return build_support_sum(expr.op, *expr.args[:2])
        return self._resolve_density(expr) if self._is_density(expr) else expr

    def _covers_support(self, binder: Expr) -> bool:
        """Return whether the bounds of `binder` are infinite or assumed, and its body is 0 outside of the support."""
        body, value, lower, upper = binder.args
        if (variable := self._find_weighted_variable(body, value)) is None:
            return False
        if binder.op is ops.SUM and node(ops.INTEGER, variable) not in self.assumptions:
            return False
        return all(
            bound in (INFINITY, -INFINITY)
            or any(node(op, *pair) in self.assumptions for op in (ops.LT, ops.LE))
            or any(node(op, *pair[::-1]) in self.assumptions for op in (ops.GT, ops.GE))
            for bound, pair in ((lower, (lower, variable)), (upper, (variable, upper)))
        ) and (lower != INFINITY and upper != -INFINITY)

    def _find_weighted_variable(self, body: Expr, value: Expr) -> Expr | None:
        """Return the variable whose density at `value` is a factor of each term of `body`, or None."""
        if self._is_density(body):
            for item in split_operator(body).arguments:
                if item == value or (item.op is ops.EQ and item.args[1] == value):
                    twin = symbol(value.name.capitalize())
                    return item.args[0] if item.args else twin if node(ops.RANDOM, twin) in self.assumptions else value
        operands = {ops.MUL: body.args, ops.ADD: body.args}.get(body.op, ())
        operands = body.args[:1] if body.op in (ops.DIV, ops.NEG, ops.SUM, ops.INTEGRAL) else operands
        variables = [self._find_weighted_variable(operand, value) for operand in operands]
        return None if body.op is ops.ADD and None in variables else next(filter(None, variables), None)

    def _is_density(self, expr: Expr) -> bool:
        is_named = expr.name in self.declared or expr.name in ("P", "Prob", JOINT if self.declared else "P")
        return expr.op is ops.APPLY and is_named and expr.name not in self.functions

    def _relabel_square(self, item: Expr) -> Expr:
        """Return σ for the σ² of p(μ, σ²), if σ occurs nowhere else, so that its name is free to stand for σ²."""
        if item.op is not ops.POW or item.args[0].op is not ops.SYMBOL or item.args[1].op is not ops.NUMBER:
            return item
        count = sum(part.args.count(item) for part in self.nodes if self._is_density(part))
        return item.args[0] if count == self.nodes.count(item.args[0]) else item

    def _resolve_density(self, density: Expr) -> Expr:
        parts = split_operator(density)
        if parts.subscript or DOUBLE_BAR in density.args or not has_regular_separators(density):
            raise UnsupportedClaim(f"the arguments of {density.name}(...) are not those of a density")
        arguments, conditions = _flatten_events(parts.arguments), _flatten_events(parts.conditions)
        arguments, conditions = (tuple(map(self._relabel_square, items)) for items in (arguments, conditions))
        name = JOINT if density.name in self.joint_names else density.name
        _, base, subscript, _ = split_name(name)
        if base in "pfP" and re.fullmatch(r"\{?[U-Z](?:[,|]?[U-Z])*\}?", subscript):
            name = JOINT
            variables = re.findall("[U-Z]", subscript)
            if [item.name.upper().rstrip("'") for item in arguments + conditions] != variables:
                raise UnsupportedClaim("a density with a subscript, as p_X(x), must be taken at the same letters")
            self.declarations += [node(ops.RANDOM, symbol(variable)) for variable in variables]
        if SEMICOLON in density.args:
            if any(parameter.op is not ops.SYMBOL for parameter in parts.second):
                raise UnsupportedClaim("the parameters of a density must be symbols")
            name = f"{JOINT if name == 'P' else name}_{{{','.join(parameter.name for parameter in parts.second)}}}"
            self.declarations.append(declare_role(symbol(name), Role.DENSITY))
        return build_operator(name, arguments, conditions)


def _flatten_events(items: Items) -> Items:
    """Return `items` with each intersection as a list of its operands."""
    is_joint = [item.op in (ops.INTERSECTION, ops.AND) and bool(item.args) for item in items]
    pairs = zip(items, is_joint, strict=True)
    return tuple(part for item, has_parts in pairs for part in (_flatten_events(item.args) if has_parts else (item,)))


class _OperatorResolver:
    """Applies each bare density to its variables, and expresses information in the base of the claim's logarithms."""

    def __init__(self, exprs: Items) -> None:
        self.space = ProbabilitySpace(exprs[:1], exprs[1:])
        self.nodes = get_nodes(exprs[0])
        self.generic_variable = create_fresh_symbol("x", *exprs)
        bases = {part.args[1:] for part in self.nodes if part.op is ops.CALL and part.name == "log"}
        self.base = bases.pop() if len(bases) == 1 else ()

    def resolve(self, expr: Expr) -> Expr:
        if not expr.args:
            return expr
        expr = expr.with_args(map(self.resolve, expr.args))
        if expr.op is not ops.APPLY:
            return expr
        if is_moment(expr):
            return self._resolve_moment(expr)
        if not self.space.is_information(expr):
            return expr
        if not has_regular_separators(expr):
            raise UnsupportedClaim(f"{expr.name}(...) has too many separators")
        if names := [side.name for side in expr.args if side.op is ops.SYMBOL and side.name in self.space.densities]:
            variables = self._find_variables(names) or (self.generic_variable,)
            expr = expr.with_args(self._apply_density(side, variables) for side in expr.args)
        if expr.name == "KL" and not (expr.args[1:2] == (DOUBLE_BAR,) and self.space.is_density(expr.args[0])):
            raise UnsupportedClaim("KL takes two densities, as in KL(q || p)")
        return expr / call("log", *self.base) if self.base else expr

    def _apply_density(self, side: Expr, variables: Items) -> Expr:
        is_bare = side.op is ops.SYMBOL and side.name in self.space.densities
        return build_operator(side.name, variables) if is_bare else side

    def _find_variables(self, names: list[str]) -> Items:
        """Return the variables of the densities `names`, if the claim always applies them to the same ones."""
        own_names = set(names) - {JOINT, "P"} or set(names)
        applications = [part for part in self.nodes if part.op is ops.APPLY and part.name in own_names]
        applications = applications or [part for part in self.nodes if part.op is ops.APPLY and part.name in names]
        applications = applications or list(filter(self.space.is_density, self.nodes))
        signatures = {tuple(self._get_value_symbol(item) for item in part.args) for part in applications}
        if len(signatures) > 1 or any(item.op is not ops.SYMBOL for items in signatures for item in items):
            raise UnsupportedClaim(f"say which variables {names[0]} is a density of, as in {names[0]}(z)")
        return applications[0].args if applications else ()

    def _get_value_symbol(self, item: Expr) -> Expr:
        return symbol(self.space.get_variable_name(item.name)) if item.op is ops.SYMBOL else item

    def _resolve_moment(self, moment: Expr) -> Expr:
        parts = split_operator(moment)
        arity = 2 if moment.name == "Cov" else 1
        if len(parts.arguments) != arity or parts.second or not has_regular_separators(moment):
            raise UnsupportedClaim(f"{moment.name} has the wrong number of arguments or bars")
        conditions = _flatten_events(parts.conditions)
        if not parts.subscript:
            return build_operator(moment.name, parts.arguments, conditions)
        measure = self._resolve_measure(parts.subscript[0], parts.arguments)
        density = split_operator(measure)
        if not conditions:
            return build_operator(moment.name, parts.arguments, subscript=(measure,))
        leaves = {leaf for argument in parts.arguments for leaf in self.space.get_leaves(argument)}
        is_redundant = measure.name in (JOINT, "P") and density.conditions in ((), conditions)
        if not is_redundant or not leaves <= {*density.arguments, *conditions}:
            raise UnsupportedClaim("an expectation has both a subscript and a condition, and they differ")
        return build_operator(moment.name, parts.arguments, conditions)

    def _resolve_measure(self, measure: Expr, arguments: Items) -> Expr:
        """Return the density that the subscript `measure` of a moment of `arguments` stands for."""
        if self.space.is_density(measure):
            return measure
        leaves = tuple(dict.fromkeys(leaf for argument in arguments for leaf in self.space.get_leaves(argument)))
        if measure.op is ops.SYMBOL and measure.name in self.space.densities:
            applications = {part for part in self.nodes if part.op is ops.APPLY and part.name == measure.name}
            if len(applications) == 1 and measure.name != JOINT:
                return applications.pop()
            variables = leaves if len(leaves) == 1 and not applications else self._find_variables([measure.name])
            if variables:
                return build_operator(measure.name, variables)
        elif measure in leaves:
            return build_operator("P", (measure,))
        raise UnsupportedClaim(f"say which variables the subscript {measure.name} averages over, as in E_{{q(z)}}")
