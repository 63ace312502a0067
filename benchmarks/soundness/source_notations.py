"""Write the Python source of `rule_cases` or `matrix_cases` in another notation."""

import ast
import re
from random import Random

NOTATIONS = ("latex", "plain", "r", "numpy")
_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # precedence levels
# The spellings of each operator, in the order of `NOTATIONS`. " ; " separates alternatives. #1 is the first operand,
# and @1 is that operand as an atom. An operator that has no spelling is written as a call.
_SPELLINGS = {
    "T": (r"@1^\top ; @1^{\mathsf{T}} ; @1^T ; @1^{\intercal}", "@1' ; @1^T ; @1ᵀ", "t(#1)", "@1.T"),
    "inv": ("@1^{-1}", "inv(#1) ; @1^-1 ; @1⁻¹", "solve(#1)", "np.linalg.inv(#1) ; inv(#1)"),
    "det": (r"\det(#1) ; \left|#1\right|", "det(#1)", "det(#1)", "np.linalg.det(#1)"),
    "tr": (
        r"\operatorname{tr}(#1) ; \mathrm{Tr}(#1)",
        "tr(#1) ; trace(#1)",
        "sum(diag(#1))",
        "np.trace(#1)",
    ),
    "eye": ("I_#1", "I_#1 ; eye(#1)", "diag(#1)", "np.eye(#1)"),
    "grad": (r"\left(\nabla_{#2} @1\right) ; \left(\frac{\partial}{\partial #2} @1\right)",),
    "E": (r"\mathbb{E}\left[#1\right] ; E[#1]",),
    "sum": (r"\left(\sum_{#2=#3}^{#4} @1\right)",),
    "prod": (r"\left(\prod_{#2=#3}^{#4} @1\right)",),
    "integrate": (r"\left(\int_{#3}^{#4} @1 \, d#2\right) ; \left(\int\limits_{#3}^{#4} @1 \,\mathrm{d}#2\right)",),
    "limit": (r"\left(\lim_{#2 \to #3} @1\right)",),
    "diff": (r"\left(\frac{d}{d#2} @1\right) ; \left(\frac{\partial}{\partial #2} @1\right)",),
    "argmax": (r"\left(\arg\max_{#2} @1\right) ; \left(\operatorname*{argmax}_#2 @1\right)",),
    "argmin": (r"\left(\arg\min_{#2} @1\right)",),
    "sqrt": (r"\sqrt{#1}",),
    "exp": (r"e^{#1} ; \exp\left(#1\right)",),
    "log": (r"\log(#1) ; \ln\left(#1\right)",),
    "abs": (r"\left|#1\right| ; \lvert #1\rvert",),
    "floor": (r"\lfloor #1\rfloor",),
    "ceil": (r"\left\lceil #1\right\rceil",),
    "factorial": ("@1!",),
    "binomial": (r"\binom{#1}{#2} ; {#1 \choose #2}",),
    "gamma": (r"\Gamma(#1)",),
    "digamma": (r"\psi(#1)",),
    "beta": ("B(#1, #2)",),
    "atan": (r"\arctan(#1)",),
}
_POSTFIX_OPERATORS = ("T", "inv", "exp", "log", "factorial")  # a further exponent needs brackets
_LATEX_NAMES = {"pi": r"\pi ", "oo": r"\infty ", "xbar": r"\bar{x}"}
_MATRIX_PRODUCT_SIGNS = {"latex": " ", "plain": " ", "r": " %*% ", "numpy": " @ "}


class SourceWriter:
    """Writes source in `notation`, and draws each choice of spelling from `random`."""

    def __init__(self, random: Random, notation: str, bold_names: str = "") -> None:
        self.random, self.notation, self.bold_names = random, notation, bold_names
        self.is_latex = notation == "latex"

    def write_source(self, source: str) -> str:
        return self._write(ast.parse(source.strip(), mode="eval").body).strip()

    def _write(self, node: ast.expr, min_precedence: int = _SUM) -> str:
        text, precedence = self._write_node(node)
        if precedence >= min_precedence:
            return text
        return rf"\left({text}\right)" if self.is_latex and self.random.random() < 0.3 else f"({text})"

    def _write_node(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Name(name) if self.is_latex:
                return rf"\mathbf{{{name}}}" if name in self.bold_names else _LATEX_NAMES.get(name, name), _ATOM
            case ast.Subscript(ast.Name(name), index) if self.is_latex:
                return f"{name}_{{{self._write(index)}}}", _ATOM
            case ast.UnaryOp(_, operand):
                return "-" + self._write(operand, _PRODUCT), _SUM
            case ast.BinOp(left, operator, right):
                return self._write_binary(left, operator, right)
            case ast.Attribute(operand, name):
                return self._write_call(name, [operand])
            case ast.Call(ast.Name("block"), [ast.List(rows)]) if self.is_latex:
                lines = (" & ".join(map(self._write, row.elts)) for row in rows)
                return r"\begin{pmatrix} " + r" \\ ".join(lines) + r" \end{pmatrix}", _ATOM
            case ast.Call(ast.Name(name), operands):
                return self._write_call(name, operands)
            case ast.List(items):
                return f"[{', '.join(map(self._write, items))}]", _ATOM
        return ast.unparse(node), _ATOM

    def _write_binary(self, left: ast.expr, operator: ast.operator, right: ast.expr) -> tuple[str, int]:
        if isinstance(operator, ast.Add | ast.Sub):
            sign = "+" if isinstance(operator, ast.Add) else "-"
            return f"{self._write(left)} {sign} {self._write(right, _PRODUCT)}", _SUM
        if isinstance(operator, ast.Pow):
            exponent = f"{{{self._write(right)}}}" if self.is_latex else self._write(right, _ATOM)
            return self._write(left, _ATOM) + ("**" if self.notation == "numpy" else "^") + exponent, _POWER
        if isinstance(operator, ast.Div) and self.is_latex:
            return rf"\frac{{{self._write(left)}}}{{{self._write(right)}}}", _POWER
        first, second = self._write(left, _PRODUCT), self._write(right, _POWER)
        if isinstance(operator, ast.MatMult):
            sign = _MATRIX_PRODUCT_SIGNS[self.notation]
        elif self.is_latex:
            sign = r" \cdot " if re.match(r"\d|\\frac", second) else " "
        else:
            sign = "/" if isinstance(operator, ast.Div) else " * "
        return first + sign + second, _PRODUCT

    def _write_call(self, name: str, operands: list[ast.expr]) -> tuple[str, int]:
        spellings = dict(zip(NOTATIONS, _SPELLINGS.get(name, ()), strict=False)).get(self.notation, "")
        if set(re.findall(r"[#@](\d)", spellings)) != {str(index + 1) for index in range(len(operands))}:
            head = rf"\operatorname{{{name}}}" if self.is_latex else name
            return f"{head}({', '.join(map(self._write, operands))})", _ATOM

        def write_operand(match: re.Match[str]) -> str:
            return self._write(operands[int(match[2]) - 1], _ATOM if match[1] == "@" else _SUM)

        text = re.sub(r"([#@])(\d)", write_operand, self.random.choice(spellings.split(" ; ")))
        return text, _POWER if name in _POSTFIX_OPERATORS else _ATOM
