"""Names that a claim leaves undefined because books give them a meaning. Varying one refutes nothing."""

from collections import Counter

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, COMPARISONS, Expr, symbol
from bayes_sym.core.names import GREEK, split_name
from bayes_sym.core.probability.operators import is_probability_operator
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing import Interpretation, Problem

_ARBITRARY_LETTERS = ("f", "g", "h", "u", "v")
_OPERATOR_LETTERS = ("O", "o", "D", "delta", "Delta")
_SIGMA_SQUARED = symbol("sigma") ** 2


def find_conventional_name(problem: Problem) -> str:
    """Return why a counterexample to the first formula of `problem` may miss what its author means, or ""."""
    reading = problem.interpretations[0]
    if names := problem.unknown_functions or _find_particular_functions(problem):
        return f"{names[0]}(...) is not a known function; define it, or assume '{names[0]} function' if it is arbitrary"
    claim = reading.exprs[0]
    if name := _find_loose_limit(claim):
        return f"it depends on what is held fixed as {name} tends to its limit; write each term as a formula in {name}"
    assumed_names = {part.name for item in reading.assumptions for part in get_nodes(item)}
    free_names = get_free_symbols(claim) - assumed_names
    if name := _find_imaginary_unit(claim, free_names):
        return f"{name} may be the imaginary unit, and complex numbers are not supported; or else assume '{name} != 0'"
    if name := _find_complement_sign(claim, free_names):
        return f"^{name} may be a complement; declare its base as an event, or give {name} a range if it is a power"
    if _has_variance_operator(claim, free_names):
        return "sigma^2(...) may be a variance; write Var(...), or give sigma a range if it is a factor"
    if name := min(_find_defined_quantities(claim, free_names), default=""):
        return f"it depends on what {name} stands for; define it, or give it a range if it is arbitrary"
    return ""


def _find_particular_functions(problem: Problem) -> list[str]:
    """Return the undeclared functions that are applied only once, as zeta is in `zeta(2) = pi^2/6`.

    No claim about an arbitrary function has that form, so the author means a particular one. So does one who takes
    another letter than f, g, h, u or v, as in D(X) for a variance, Q(x) for a tail probability and O(x^2).
    """
    preferred, *others = problem.interpretations
    counts = Counter(_get_applied_names(preferred))
    names = [name for name, count in counts.items() if count == 1 or split_name(name).base not in _ARBITRARY_LETTERS]
    assumed_names = set().union(*map(get_free_symbols, preferred.assumptions))
    names += [name for other in others for name in _get_applied_names(other) if name in _OPERATOR_LETTERS]
    variables = [item.args[0].name for item in preferred.assumptions if item.op is ops.DISTRIBUTED_AS]
    defined_names = {f"{letter}_{variable}" for letter in "fpFM" for variable in variables} | assumed_names
    return [name for name in names if name not in defined_names and not preferred.assumptions.is_function(name)]


def _get_applied_names(reading: Interpretation) -> list[str]:
    applications = [part for part in reading.iterate_nodes() if part.op is ops.APPLY]
    return [part.name for part in applications if not is_probability_operator(part, reading.assumptions)]


def _find_loose_limit(claim: Expr) -> str:
    """Return the variable of a limit that has an arbitrary sequence in it, or whose value has that variable."""
    for body, variable, _ in (part.args for part in get_nodes(claim) if part.op is ops.LIMIT):
        has_sequence = any(part.op in (ops.INDEX, ops.MEAN) for part in get_nodes(body))
        has_element = any(split_name(name).subscript == variable.name for name in get_free_symbols(body))
        if has_sequence or has_element or variable.name in get_free_symbols(claim):
            return variable.name
    return ""


def _find_imaginary_unit(claim: Expr, free_names: set[str]) -> str:
    """Return i or j if it is a factor or squared, and never an index, a bound or a count."""
    nodes = get_nodes(claim)
    operands = [item for part in nodes if part.op is ops.MUL for item in part.args]
    operands += [part.args[0] for part in nodes if part.op is ops.POW]
    operands += [item.args[0] for item in operands if item.op is ops.NEG]
    counts = [
        item for part in nodes if part.op is ops.INDEX or part.name in ("factorial", "binomial") for item in part.args
    ]
    counts += [bound for part in nodes if part.op in BINDERS for bound in part.args[1:]]
    names = free_names.difference(*map(get_free_symbols, counts)) & {"i", "j"}
    return min(names) if len(names) == 1 and symbol(min(names)) in operands else ""


def _find_complement_sign(claim: Expr, free_names: set[str]) -> str:
    """Return c or C if it occurs only as the exponent of formulas in capitals, as in (A^c)^c."""
    nodes = get_nodes(claim)
    powers = [part.args for part in nodes if part.op is ops.POW]
    for sign in map(symbol, sorted(free_names & {"c", "C"})):
        bases = [get_free_symbols(base) - {sign.name} for base, exponent in powers if exponent == sign]
        if len(bases) == nodes.count(sign) and all(
            names and all(name[0].isupper() for name in names) for names in bases
        ):
            return sign.name
    return ""


def _has_variance_operator(claim: Expr, free_names: set[str]) -> bool:
    """Return whether a σ² without a range stands before a formula in X, Y or Z."""
    products = [part.args for part in get_nodes(claim) if part.op is ops.MUL and _SIGMA_SQUARED in part.args]
    operands = [factor for factors in products for factor in factors[factors.index(_SIGMA_SQUARED) + 1 :]]
    return "sigma" in free_names and any(get_free_symbols(operand) & {"X", "Y", "Z"} for operand in operands)


def _find_defined_quantities(claim: Expr, free_names: set[str]) -> set[str]:
    """Return the names on one side of `claim` that abbreviate a quantity: H_n, z_{0.05}, x_(1), the s beside x̄."""
    if claim.op not in COMPARISONS:
        return set()
    left_names, right_names = map(get_free_symbols, claim.args)
    nodes = get_nodes(claim)
    has_mean = any(part.op is ops.MEAN for part in nodes)

    def is_abbreviation(name: str) -> bool:
        _, base, subscript, _ = parts = split_name(name)
        is_order_statistic = subscript.startswith("{(")
        is_indexed_constant = base in tuple("ACFHPSzt") + ("chi",) and subscript and not subscript.isdigit()
        is_word = len(base) > 1 and base not in GREEK
        is_statistic = has_mean and base in ("s", "S", "r")
        is_binomial = (
            base == "C" and subscript and any(part.op is ops.POW and part.args[0].name == name for part in nodes)
        )
        return bool(
            is_order_statistic or is_indexed_constant or is_word or is_statistic or is_binomial or "dot" in parts[0]
        )

    names = set(filter(is_abbreviation, free_names & (left_names ^ right_names)))
    return names | free_names.intersection(part.name for part in nodes if part.op is ops.MEAN)  # p̄ beside p is 1 - p
