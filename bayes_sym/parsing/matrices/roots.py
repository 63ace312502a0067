"""The square root of a positive definite matrix, as a name of its own."""

from collections.abc import Mapping

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value, node, number, symbol
from bayes_sym.core.matrices import Property, Shape, declare_property, get_declarations
from bayes_sym.core.names import split_name
from bayes_sym.parsing.type_inference.interpretation import Interpretation


def name_square_roots(interpretation: Interpretation, shapes: Mapping[str, Shape]) -> Interpretation:
    """Replace A^(k/2) by R^k, and define A = R R. Each positive definite A has exactly one positive definite R.

    A root of a matrix that is not declared (semi)definite is left as it is, and is unsupported.
    """
    if not any(part.op is ops.POW and part.args[0].name in shapes for part in interpretation.iterate_nodes()):
        return interpretation
    added: list[Expr] = []

    def replace_roots(expr: Expr) -> Expr:
        exponent = get_rational_value(expr.args[1]) if expr.op is ops.POW else None
        if exponent is None or exponent.denominator != 2 or expr.args[0].op is not ops.SYMBOL:
            return expr.with_args(map(replace_roots, expr.args)) if expr.args else expr
        matrix, declarations = expr.args[0], get_declarations(tuple(interpretation.assumptions))
        properties = declarations.get_properties(matrix)
        if (
            matrix.name in declarations.definitions
            or matrix.name not in shapes
            or Property.POSITIVE_SEMIDEFINITE not in properties
        ):
            return expr
        root = symbol(matrix.name + ("root" if split_name(matrix.name).subscript else "_root"))
        added.append(node(ops.SHAPE, root, *shapes[matrix.name]))
        added.extend(declare_property(root, name) for name in sorted(properties))
        added.append(node(ops.EQ, matrix, node(ops.MATMUL, root, root)))
        return root ** number(exponent.numerator)

    result = interpretation.map_exprs(replace_roots)
    return result._replace(assumptions=result.assumptions.add_assumptions(*added))
