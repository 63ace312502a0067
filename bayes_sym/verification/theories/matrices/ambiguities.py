"""Matrix notation that books use with an unstated definition. A counterexample does not refute a claim that has it."""

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr
from bayes_sym.core.matrices import get_declarations
from bayes_sym.core.probability.operators import is_moment
from bayes_sym.core.traversal import get_nodes, get_operations
from bayes_sym.verification.theories.undefined_symbols import find_undefined_symbol


def find_ambiguity(claim: Expr, context: Context) -> str:
    """Return why a counterexample to `claim` may miss what its author means, or ""."""
    declarations = get_declarations(tuple(context))
    nodes = get_nodes(declarations.expand_definitions(claim))
    constrained_names = {part.name for item in declarations.constraints for part in get_nodes(item)}
    symbols = {part.name for part in nodes if part.op is ops.SYMBOL}
    sequences = {part.name for part in nodes if part.op is ops.INDEX}
    matrices = {name for name in symbols if name in declarations.shapes}
    for name in sorted(sequences):
        if containers := matrices & {name, name.capitalize()}:
            return f"it depends on whether the {name}_i are the rows, columns or entries of {min(containers)}"
    has_spectral_function = not get_operations(claim).isdisjoint((ops.TRACE, ops.DETERMINANT))
    if has_spectral_function and "lambda" in sequences - constrained_names:
        return "it depends on whether the lambda_i are eigenvalues, which are not supported"
    if estimates := {name for name in symbols - constrained_names if name.startswith("hat_")}:
        return f"it depends on what the estimate {min(estimates)} stands for; define it by an assumption"
    for first in (part.args[0] for part in nodes if part.op is ops.MATMUL):
        if first.op is ops.CALL and first.name == "E" and first.args[0].op is ops.ADD:
            return "it depends on whether E covers the whole product; write E[(x - m)(x - m)^T]"
    if not any(map(is_moment, nodes)):
        return ""
    sizes = [size for shape in declarations.shapes.values() for size in shape]
    return find_undefined_symbol(claim, (*sizes, *(item for item in context if item.op is not ops.SHAPE)))
