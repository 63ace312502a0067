"""Elementary rewrites that SymPy has no single function for. The notebook includes this file."""

import itertools
from typing import Any

import sympy
from sympy import Add, Integral, KroneckerDelta, Mul, Product, Sum, Symbol


def expand_logarithm(expr: Any) -> Any:
    """Write each logarithm of a product of positive factors as a sum."""
    return sympy.expand_log(expr, force=True, factor=True)


def split_by_linearity(expr: Any, expand_powers: bool = True) -> Any:
    """Split each sum and integral by terms, take the constant factors out, and give equal sums the same index."""

    def split_terms(operator: Any, body: Any, limits: Any) -> Any:
        variable, low, high = limits
        body = expand_logarithm(body)
        terms = []
        for term in Add.make_args(sympy.expand(body, multinomial=expand_powers, power_exp=True, log=False)):
            constant, rest = term.as_independent(variable, as_Add=False)
            if rest == 1 or term == 0:
                terms.append(term * (high - low + (1 if operator is Sum else 0)))
            elif operator is Sum:
                used_names = {each.name for each in Sum(rest, limits).atoms(Symbol) - {variable}}
                index = Symbol(next(name for name in "ijklm" if name not in used_names), integer=True)
                terms.append(constant * Sum(rest.xreplace({variable: index}), (index, low, high)))
            else:
                terms.append(constant * Integral(rest, limits))
        return Add(*terms)

    def split_operator(operator: Any) -> Any:
        body, limits = operator.function, list(operator.limits)
        if not any(Add(*each[1:]).has(*operator.variables) for each in limits) and operator.func is Sum:
            limits.sort(key=lambda each: str(each[2]), reverse=True)  # finite sums may be taken in any order
        for each in limits:
            body = split_terms(operator.func, body, each)
        return body

    return expr.replace(lambda part: isinstance(part, (Sum, Integral)), split_operator)


def align_sums(expr: Any) -> Any:
    """Take the first terms out of a sum where that leaves another sum of `expr`."""
    sums = [each for each in expr.atoms(Sum) if len(each.limits) == 1 and not each.limits[0][1].is_number]
    for longer, shorter in itertools.permutations(sorted(sums, key=str), 2):
        (index, low, high), start = longer.limits[0], shorter.limits[0][1]
        if (start - low).is_Integer and start - low > 0 and shorter == Sum(longer.function, (index, start, high)):
            expr = expr.xreplace({longer: sympy.summation(longer.function, (index, low, start - 1)) + shorter})
    return expr


def cancel_gammas(expr: Any) -> Any:
    """Cancel the Gamma functions of a product whose arguments differ by integers, if none of them remains."""
    expr = sympy.powsimp(expr.rewrite(sympy.gamma))
    expanded = sympy.powsimp(sympy.expand_func(expr))
    return expr if expanded.has(sympy.gamma) or expanded == expr else sympy.factor(expanded)


def expand_products(expr: Any) -> Any:
    """Write each product of positive factors as the exponential of a sum."""
    return expr.replace(
        lambda part: isinstance(part, Product),
        lambda part: sympy.exp(Sum(expand_logarithm(sympy.log(part.function)), *part.limits)),
    )


def is_implied(relation: Any, hypotheses: Any) -> bool:
    """Return whether an inequality follows from the signs of the symbols and from `hypotheses`, factor by factor."""
    if relation in (True, False):
        return bool(relation)
    if isinstance(relation, sympy.And):
        return all(is_implied(part, hypotheses) for part in relation.args)
    if not isinstance(relation, (sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge)):
        return False
    is_strict = relation.rel_op in ("<", ">")
    known = [(sympy.S.Zero, False)] + [(each.gts - each.lts, each.rel_op in ("<", ">")) for each in hypotheses]

    def is_positive(value: Any) -> bool:
        rests = ((sympy.expand(value - bound), is_bound_strict) for bound, is_bound_strict in known)
        return any(rest.is_positive or rest.is_nonnegative and (strict or not is_strict) for rest, strict in rests)

    difference = relation.gts - relation.lts
    if is_positive(difference):
        return True
    sign = 1
    for factor in Mul.make_args(sympy.factor(difference)):
        base, exponent = factor.as_base_exp()
        if not is_positive(base):
            if not (exponent.is_Integer and is_positive(-base)):
                return False
            sign *= (-1) ** exponent
    return sign > 0


def is_consequence(relation: Any, hypotheses: Any) -> bool:
    """Return whether an inequality is implied, as it stands or after a positive multiple of a hypothesis is removed."""
    if is_implied(relation, hypotheses):
        return True
    if not isinstance(relation, (sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge)):
        return False
    difference = relation.gts - relation.lts
    for hypothesis in hypotheses:
        bound = sympy.expand((hypothesis.gts - hypothesis.lts).doit())
        for variable in sorted(bound.free_symbols & difference.free_symbols, key=str):
            if bound.is_polynomial(variable) and difference.is_polynomial(variable):
                quotient, remainder = sympy.div(difference, bound, variable)
                if quotient.is_positive and is_implied(remainder > 0, hypotheses):
                    return True
    return False


def are_equal(derived: Any, stated: Any) -> bool:
    """Return whether SymPy reduces the difference to 0."""
    if derived == stated:
        return True
    if isinstance(derived, sympy.Tuple) or isinstance(stated, sympy.Tuple) or derived.is_Matrix:
        is_same_size = hasattr(derived, "__len__") and hasattr(stated, "__len__") and len(derived) == len(stated)
        return is_same_size and all(map(are_equal, derived, stated))
    if not isinstance(derived, sympy.Expr) or not isinstance(stated, sympy.Expr):
        return False
    has_gammas = (derived - stated).has(sympy.beta, sympy.gamma, sympy.binomial, sympy.factorial)
    if has_gammas and stated != 0 and cancel_gammas(derived / stated) == 1:
        return True
    difference = split_by_linearity(expand_products(derived - stated))
    difference = difference.xreplace({each: sympy.Dummy() for each in difference.atoms(Sum, Integral, KroneckerDelta)})
    if len(difference.free_symbols) == 1 and difference.is_polynomial():
        return sympy.poly(difference, *difference.free_symbols).is_zero  # much faster than expand
    if sympy.expand(sympy.numer(sympy.together(expand_logarithm(difference)))) == 0:
        return True
    return sympy.simplify(difference.rewrite(sympy.Abs) if difference.has(sympy.Min, sympy.Max) else difference) == 0


def is_proportional(derived: Any, stated: Any, variables: Any) -> bool:
    ratio = sympy.simplify(derived / stated, doit=False)
    return ratio != 0 and not ratio.free_symbols & set(variables)
