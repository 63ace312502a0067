"""Printers for the matrix operators and declarations."""

from collections.abc import Callable

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr
from bayes_sym.printing import latex, text
from bayes_sym.printing.latex import add_delimiters, to_latex
from bayes_sym.printing.registry import NodePrinter, Precedence
from bayes_sym.printing.text import to_text

_LATEX_ELEMENTWISE_SIGNS = {"*": r" \odot ", "/": r" \oslash "}
_SELF_DELIMITED_OPS = frozenset((ops.BLOCKS, ops.IDENTITY, ops.FILLED, ops.NORM, ops.TRACE, ops.GAUSSIAN))


def _format_product_text(product: Expr) -> str:
    head, *rest = product.args
    factors = [text.format_operand(factor, Precedence.POWER) for factor in rest]
    return "*".join([text.format_operand(head, Precedence.PRODUCT), *factors])


def _format_product_latex(product: Expr) -> str:
    return to_latex(Expr(ops.MUL, product.args))


def format_latex_base(expr: Expr) -> str:
    """Return `expr` in a form that can take a superscript."""
    return to_latex(expr) if expr.op in _SELF_DELIMITED_OPS else latex.format_base(expr)


def _create_superscript_printer(text_script: str, latex_script: str) -> NodePrinter:
    return NodePrinter(
        lambda expr: f"{text.format_operand(expr.args[0], Precedence.ATOM)}^{text_script}",
        lambda expr: f"{format_latex_base(expr.args[0])}^{{{latex_script}}}",
        Precedence.POWER,
    )


def _format_call_text(expr: Expr) -> str:
    return f"{expr.op}({text.format_arguments(expr.args)})"


def _create_call_printer(latex_name: str) -> NodePrinter:
    def format_latex(expr: Expr) -> str:
        operand = to_latex(expr.args[0])
        return latex_name + (operand if expr.args[0].op is ops.BLOCKS else add_delimiters(operand))

    return NodePrinter(_format_call_text, format_latex)


def _format_rows(blocks: Expr, format_expr: Callable[[Expr], str], separator: str) -> list[str]:
    entries = list(map(format_expr, blocks.args))
    return [separator.join(entries[start : start + blocks.p]) for start in range(0, len(entries), blocks.p)]


def _format_blocks_text(blocks: Expr) -> str:
    return "[" + ", ".join(f"[{row}]" for row in _format_rows(blocks, to_text, ", ")) + "]"


def _format_blocks_latex(blocks: Expr) -> str:
    return r"\begin{pmatrix} " + r" \\ ".join(_format_rows(blocks, to_latex, " & ")) + r" \end{pmatrix}"


def _format_filled_text(filled: Expr) -> str:
    value, *shape = filled.args
    ones = f"ones({text.format_arguments(tuple(shape))})"
    if value == ZERO:
        return "0"
    return ones if value == ONE else f"({text.format_operand(value, Precedence.PRODUCT)}*{ones})"


def _format_filled_latex(filled: Expr) -> str:
    value, _, column_count = filled.args
    ones = r"\mathbf{1}" if column_count == ONE else r"\mathbf{1}\mathbf{1}^{\top}"
    if value == ZERO:
        return r"\mathbf{0}"
    return ones if value == ONE else f"{latex.format_term(value)} {ones}"


def _format_entry_text(entry: Expr) -> str:
    matrix, *indices = entry.args
    return f"{text.format_operand(matrix, Precedence.ATOM)}_{{{','.join(map(to_text, indices))}}}"


def _format_entry_latex(entry: Expr) -> str:
    matrix, *indices = entry.args
    is_plain = matrix.op is ops.SYMBOL and "_" not in matrix.name
    base = to_latex(matrix) if is_plain else add_delimiters(to_latex(matrix))
    return f"{base}_{{{','.join(map(to_latex, indices))}}}"


def _format_elementwise_text(expr: Expr) -> str:
    if expr.name.isalnum():
        return f"{expr.name}.({text.format_arguments(expr.args)})"
    return "(" + f" .{expr.name} ".join(text.format_operand(operand, Precedence.POWER) for operand in expr.args) + ")"


def _format_elementwise_latex(expr: Expr) -> str:
    if expr.name.isalnum():
        return latex.format_upright(expr.name) + r"_{\circ}" + add_delimiters(latex.format_arguments(expr.args))
    if expr.name == "^":
        return rf"{format_latex_base(expr.args[0])}^{{\circ {latex.format_term(expr.args[1])}}}"
    return add_delimiters(_LATEX_ELEMENTWISE_SIGNS[expr.name].join(map(latex.format_term, expr.args)))


def _format_gradient_latex(gradient: Expr) -> str:
    body, variable = gradient.args
    order = ""
    if body.op is ops.GRADIENT and body.args[1] == variable:
        body, order = body.args[0], "^2"
    return rf"\nabla{order}_{{{to_latex(variable)}}} " + add_delimiters(to_latex(body), "[", "]")


def _format_gaussian_text(density: Expr) -> str:
    return f"N({to_text(density.args[0])} | {text.format_arguments(density.args[1:])})"


def _format_gaussian_latex(density: Expr) -> str:
    arguments = rf"{to_latex(density.args[0])} \mid {latex.format_arguments(density.args[1:])}"
    return r"\mathcal{N}" + add_delimiters(arguments)


def _format_divergence_text(divergence: Expr) -> str:
    first, second = (text.format_arguments(divergence.args[start : start + 2]) for start in (0, 2))
    return f"KL(N({first}) || N({second}))"


def _format_divergence_latex(divergence: Expr) -> str:
    first, second = (add_delimiters(latex.format_arguments(divergence.args[start : start + 2])) for start in (0, 2))
    return r"\mathrm{KL}" + add_delimiters(rf"\mathcal{{N}}{first} \,\|\, \mathcal{{N}}{second}")


def _format_shape_text(declaration: Expr) -> str:
    name, row_count, column_count = map(to_text, declaration.args)
    return f"{name} vector({row_count})" if column_count == "1" else f"{name} matrix({row_count}, {column_count})"


def _format_shape_latex(declaration: Expr) -> str:
    name, *sizes = declaration.args
    exponent = to_latex(sizes[0]) if sizes[1] == ONE else r" \times ".join(map(latex.format_term, sizes))
    return rf"{to_latex(name)} \in \mathbb{{R}}^{{{exponent}}}"


def format_shape(shape: tuple[Expr, Expr]) -> str:
    """Return `shape` for a message: "a scalar" or "n×m"."""
    return "a scalar" if shape == (ONE, ONE) else "×".join(text.format_operand(size, Precedence.ATOM) for size in shape)


PRINTERS = {
    ops.MATMUL: NodePrinter(_format_product_text, _format_product_latex, Precedence.PRODUCT),
    ops.TRANSPOSE: _create_superscript_printer("T", r"\top"),
    ops.INVERSE: _create_superscript_printer("(-1)", "-1"),
    ops.TRACE: _create_call_printer(r"\operatorname{tr}"),
    ops.DETERMINANT: _create_call_printer(r"\det"),
    ops.DIAGONAL: _create_call_printer(r"\operatorname{diag}"),
    ops.NORM: NodePrinter(_format_call_text, lambda norm: add_delimiters(to_latex(norm.args[0]), r"\|", r"\|")),
    ops.IDENTITY: NodePrinter(lambda _: "I", lambda _: "I"),
    ops.FILLED: NodePrinter(_format_filled_text, _format_filled_latex),
    ops.BLOCKS: NodePrinter(_format_blocks_text, _format_blocks_latex),
    ops.ENTRY: NodePrinter(_format_entry_text, _format_entry_latex),
    ops.ELEMENTWISE: NodePrinter(_format_elementwise_text, _format_elementwise_latex),
    ops.GRADIENT: NodePrinter(_format_call_text, _format_gradient_latex),
    ops.GAUSSIAN: NodePrinter(_format_gaussian_text, _format_gaussian_latex),
    ops.GAUSSIAN_KL: NodePrinter(_format_divergence_text, _format_divergence_latex),
    ops.SHAPE: NodePrinter(_format_shape_text, _format_shape_latex),
    ops.PROPERTY: NodePrinter(
        lambda declaration: f"{to_text(declaration.args[0])} {declaration.name}",
        lambda declaration: rf"{to_latex(declaration.args[0])} \text{{ {declaration.name}}}",
    ),
}
