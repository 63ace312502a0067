"""Match a definition, such as that of f(x) or p(θ | α, β), against a subexpression of a step."""

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, symbol
from bayes_sym.core.names import GREEK
from bayes_sym.core.probability.operators import CONDITION_BAR
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.documents.context.definitions import Definition
from bayes_sym.documents.context.document import DocumentContext
from bayes_sym.documents.context.quantities import collect_keys, get_base_name

PROBABILITY_NAMES = ("p", "P")


def instantiate_definition(definition: Definition, target: Expr, document: DocumentContext) -> Expr | None:
    """Return the value of `target` by `definition`, whose hyperparameters it may omit, or None."""
    value = _bind_parameters(definition, target)
    if value is None and (name := _omit_hyperparameters(definition.name, target, document)):
        return _bind_parameters(definition._replace(name=name), target)
    return value


def _bind_parameters(definition: Definition, target: Expr) -> Expr | None:
    """Return the value of `target`, such as f(2) from a definition of f(x), or None if `definition` does not match."""
    name, value = definition.name, definition.value
    if name == target:
        return value
    bindings: dict[str, Expr] = {}
    if name.op not in (ops.APPLY, ops.INDEX, ops.DERIVATIVE, *BINDERS) or not _match_pattern(name, target, bindings):
        return None
    changed = {old for old, new in bindings.items() if new != symbol(old)}
    if name.op in BINDERS:
        return value if changed <= {name.args[1].name} else None
    parameters = set("ijkl") if name.op is ops.INDEX or name.name in PROBABILITY_NAMES else get_free_symbols(value)
    if name.name in PROBABILITY_NAMES:  # p(x | μ) also gives p(x_i | μ̂) and p(0 | μ)
        candidates = changed & get_free_symbols(value)
        parameters |= {
            old for old in candidates if get_base_name(bindings[old]) == old or not collect_keys(bindings[old])
        }
    return substitute(value, bindings) if changed <= parameters else None


def _omit_hyperparameters(name: Expr, target: Expr, document: DocumentContext) -> Expr | None:
    """Return p(θ) for the `name` p(θ | α, β), if `target` lacks α and β and the document gives them no density."""
    if name.op is not ops.APPLY or name.name not in PROBABILITY_NAMES or CONDITION_BAR not in name.args:
        return None
    index, kept_names = name.args.index(CONDITION_BAR), get_free_symbols(target) | document.random_names
    conditions = [arg for arg in name.args[index + 1 :] if not _is_hyperparameter(arg, kept_names)]
    return name.with_args((*name.args[:index], *([CONDITION_BAR, *conditions] if conditions else ())))


def _is_hyperparameter(condition: Expr, excluded_names: set[str]) -> bool:
    """Return whether `condition` has only Greek letters other than θ, which may be random without a stated prior."""
    keys = collect_keys(condition)
    is_greek = all(
        key.op is ops.SYMBOL and get_base_name(key) in GREEK and get_base_name(key) != "theta" for key in keys
    )
    return bool(keys) and is_greek and get_free_symbols(condition).isdisjoint(excluded_names)


def _match_pattern(pattern: Expr, expr: Expr, bindings: dict[str, Expr]) -> bool:
    if pattern.op is ops.SYMBOL:
        return bindings.setdefault(pattern.name, expr) == expr
    has_same_head = (pattern.op, pattern[2:], len(pattern.args)) == (expr.op, expr[2:], len(expr.args))
    return has_same_head and all(_match_pattern(*pair, bindings) for pair in zip(pattern.args, expr.args, strict=True))
