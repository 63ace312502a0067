"""The grammar of matrices. It extends the shared one, and leaves every product untyped for type inference."""

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, node
from bayes_sym.parsing.cursor import ParseOptions, Usage
from bayes_sym.parsing.grammar.brackets import parse_arguments
from bayes_sym.parsing.grammar.precedence import Grammar, Parser, merge_grammars
from bayes_sym.parsing.grammar.series import UNSTATED
from bayes_sym.parsing.grammar.subscripts import parse_subscript
from bayes_sym.parsing.matrices.calculus import (
    parse_covariance,
    parse_divergence,
    parse_gradient,
    parse_normal,
    require_dependency,
)
from bayes_sym.parsing.matrices.functions import (
    INNER_PRODUCT,
    MATRIX_FUNCTIONS,
    PSEUDOINVERSE,
    build_total,
)
from bayes_sym.parsing.matrices.literals import (
    create_unsupported,
    is_at_literal,
    parse_entry,
    parse_nested_lists,
    parse_ones,
    parse_r_matrix,
    parse_rows,
    parse_square_brackets,
)
from bayes_sym.parsing.matrices.tokens import CODE_DIALECTS, Dialect, detect_dialect, tokenize_matrices

_DATA_INDICES = ("i", "j", "n", "k", "t")
_ATOM_KINDS = frozenset(("name", "(", "[", "{", "matrix_function", "accent", "open"))
_merged_grammars: dict[int, Grammar] = {}


class MatrixParser(Parser):
    """A parser for a problem with matrices. `scalar_grammar` is the shared grammar, which this one extends."""

    def __init__(self, text: str, options: ParseOptions, scalar_grammar: Grammar) -> None:
        if id(scalar_grammar) not in _merged_grammars:
            names = {name: rule for name, rule in scalar_grammar.names.items() if name in ("d", "E")}
            _merged_grammars[id(scalar_grammar)] = merge_grammars(scalar_grammar._replace(names=names), _GRAMMAR)
        super().__init__("", options, _merged_grammars[id(scalar_grammar)])
        self.text, self.scalar_grammar, self.dialect = text, scalar_grammar, detect_dialect(text)
        self.tokens = list(tokenize_matrices(text, options.identifiers))
        for index, token in enumerate(self.tokens):
            if token.style == "bold" and token.value[0].isupper():
                self.record_usage(Usage.BARE, token.value)  # a factor, not the function Φ or Γ
            elif token.kind == "*" and self.dialect in CODE_DIALECTS:
                self.tokens[index] = token._replace(kind="elementwise", value="*")
            elif token.kind == "[" and self.tokens[index - 1].kind in ("name", "label", "num", "}"):
                self._mark_literal(index)

    def _mark_literal(self, index: int) -> None:
        """Keep the [[...], [...]] at `index` from being taken for the arguments of the name before it."""
        self.position = index
        if is_at_literal(self) and self.tokens[index - 1].value != "E":
            self.tokens[index] = self.tokens[index]._replace(kind="open", value="literal")
        self.position = 0


def _parse_transpose_sign(parser: Parser, operand: Expr) -> Expr:
    is_prime = parser.get_source(parser.position, parser.position + 1) in "'′’"
    if is_prime and parser.is_latex and operand.name[:1].islower() and any(t.value == "T" for t in parser.tokens):
        raise create_unsupported(parser, f"{operand.name}' may be a transpose or another vector; use one notation")
    parser.position += 1
    return node(ops.TRANSPOSE, operand)


def _parse_pseudoinverse_sign(parser: Parser, operand: Expr) -> Expr:
    parser.position += 1
    return Expr(ops.INVERSE, (operand,), PSEUDOINVERSE)


def _parse_transpose_script(parser: Parser, operand: Expr) -> Expr | None:
    """Parse ^T, so that what follows the T is not taken for its suffix. Type inference decides if it is a power."""
    if parser.peek_token(1)[:2] != ("name", "T"):
        return None
    parser.position += 2
    return Expr(ops.POW, (operand, Expr(ops.SYMBOL, name="T")))


def _parse_matmul_operator(parser: Parser, left: Expr) -> Expr:
    parser.position += 1
    return node(ops.MATMUL, left, parser.parse_signed(parser.parse_factor))


def _parse_dot_product(parser: Parser, left: Expr) -> Expr | None:
    """Parse a centered dot, which between two vectors is their inner product."""
    if parser.get_source(parser.position, parser.position + 1) not in (r"\cdot", "·", "⋅") or parser.in_integrand:
        return None
    parser.position += 1
    return Expr(ops.MATMUL, (left, parser.parse_juxtaposition(parser.parse_signed(parser.parse_factor))), INNER_PRODUCT)


def _parse_code_sum(parser: Parser) -> Expr | None:
    """Parse sum(M), which in R and numpy adds all the entries."""
    is_code = detect_dialect(parser.text) in CODE_DIALECTS
    if not (is_code and parser.peek_token().value == "sum" and parser.is_at("big", "(")):
        return None
    if "," in parser.get_level_kinds(parser.position + 2):
        return None
    parser.position += 1
    return build_total(parser.parse_group())


def _parse_code_operand(parser: Parser) -> Expr:
    """Parse the right operand of * or /. In R, %*% binds tighter than those."""
    operand = parser.parse_signed(parser.parse_factor)
    while detect_dialect(parser.text) is Dialect.R and parser.is_at("matmul"):
        operand = _parse_matmul_operator(parser, operand)
    return operand


def _parse_elementwise_operator(parser: Parser, left: Expr) -> Expr:
    sign = parser.consume_token().value
    return Expr(ops.ELEMENTWISE, (left, _parse_code_operand(parser)), sign)


def _parse_elementwise_power(parser: Parser, base: Expr) -> Expr | None:
    if parser.peek_token().value != "^":
        return None
    parser.position += 1
    return Expr(ops.ELEMENTWISE, (base, parser.parse_script()), "^")


def _parse_code_division(parser: Parser, dividend: Expr) -> Expr | None:
    if detect_dialect(parser.text) is not Dialect.R:
        return None
    parser.position += 1
    return Expr(ops.DIV, (dividend, _parse_code_operand(parser)))


def _parse_dot_method(parser: Parser, left: Expr) -> Expr:
    parser.position += 1
    return node(ops.MATMUL, left, parser.parse_group())


def _parse_function(parser: Parser) -> Expr:
    start = parser.position
    name = parser.consume_token().value
    if name == "KL":
        return parse_divergence(parser)
    if name == "matrix":
        return parse_r_matrix(parser)
    is_bracketed = parser.is_at("(") or (parser.is_at("[") and not is_at_literal(parser))
    if is_bracketed or parser.peek_token()[:2] == ("{", "set"):
        arguments = parse_arguments(parser)
    else:
        arguments = (parser.parse_factor(),)
        if parser.peek_token().kind in _ATOM_KINDS - {"matrix_function"}:  # tr AB, but also det A B^{-1}
            if name not in ("tr", "trace"):
                raise parser.create_error(f"put brackets round the argument of {name}", start)
            arguments = (parser.parse_juxtaposition(arguments[0], ("matrix_function",)),)
    arities, build = MATRIX_FUNCTIONS[name]
    if (arities and len(arguments) not in arities) or any(item.op in (ops.BAR, ops.EQ) for item in arguments):
        raise create_unsupported(parser, f"{name} is not supported with these arguments")
    if name == "slogdet":
        if [token.value or token.kind for token in parser.tokens[parser.position :][:3]] != ["[", "1", "]"]:
            raise create_unsupported(parser, "slogdet gives a pair; write slogdet(...)[1] for the logarithm")
        parser.position += 3
    elif parser.is_at("[") and detect_dialect(parser.text) in CODE_DIALECTS:
        raise create_unsupported(parser, "indexing in R or numpy is not supported")
    if name in ("grad", "hessian"):
        if arguments[1].op is not ops.SYMBOL:
            raise parser.create_error(f"the second argument of {name} is the variable", start)
        require_dependency(parser, arguments[0], arguments[1], start)
    return build(*arguments)


def _parse_r_function(parser: Parser) -> Expr | None:
    """Parse t(X) and c(1, 2), which outside R are products."""
    is_call = parser.peek_token(1)[:4] == ("(", "", "", 0)
    return _parse_function(parser) if is_call and detect_dialect(parser.text) is Dialect.R else None


def _parse_fenced(parser: Parser) -> Expr | None:
    """Parse a norm, an inner product ⟨x, y⟩ or a matrix environment."""
    name = parser.peek_token().value
    if name == "literal":
        return parse_nested_lists(parser)
    if name in ("matrix", "determinant"):
        matrix = parse_rows(parser, "column", "newline", "close")
        return matrix if name == "matrix" else node(ops.DETERMINANT, matrix)
    if name != "norm" and not (name == "E" and "," in parser.get_level_kinds(parser.position + 1)):
        return None
    parser.position += 1
    outer_state = parser.enter_brackets()
    operand = parser.parse_sum()
    second = parser.parse_sum() if name == "E" and parser.accept_token(",") else None
    parser.expect_token("close", "the closing bracket")
    parser.leave_brackets(outer_state)
    if second:
        return node(ops.MATMUL, node(ops.TRANSPOSE, operand), second)
    exponent = parser.parse_script() if parser.accept_token("^") else ONE
    label = parse_subscript(parser).label if parser.accept_token("_") else ""
    if label not in ("", "2", "F", "Fro"):
        raise create_unsupported(parser, "only the Euclidean and Frobenius norms are supported")
    return Expr(ops.NORM, (operand,), "" if label.startswith("F") else "vector") ** exponent


def _parse_integral(parser: Parser) -> Expr | None:
    """Parse an integral whose limits may be omitted, as they are over a vector."""
    assert isinstance(parser, MatrixParser)
    error_count = len(parser.deferred_errors)
    integral = parser.scalar_grammar.atoms["int"](parser)
    if integral and integral.args[2:] == (UNSTATED, UNSTATED):
        del parser.deferred_errors[error_count : error_count + 1]
    return integral


def _parse_letter_series(parser: Parser) -> Expr | None:
    """Parse Σ as a sum only if it has a range, or is the Unicode letter before an indexed term."""
    assert isinstance(parser, MatrixParser)
    term = parser.tokens[parser.position + 1 : parser.position + 6]
    subscripts = [
        second.value or third.value
        for first, second, third in zip(term, term[1:], term[2:], strict=False)
        if first.kind == "_"
    ]
    is_unicode = parser.get_source(parser.position, parser.position + 1) in "ΣΠ"
    is_sum = is_unicode and any(subscript in _DATA_INDICES for subscript in subscripts[:1])
    if is_sum or parser.is_at("name", "_", "{", "name", "rel"):
        return parser.scalar_grammar.names["Sigma"](parser)
    return None


_GRAMMAR = Grammar(
    atoms={
        "matrix_function": _parse_function,
        "nabla": parse_gradient,
        "open": _parse_fenced,
        "[": parse_square_brackets,
        "(": parse_entry,
        "ones": parse_ones,
        "big": _parse_code_sum,
        "int": _parse_integral,
        "func": parse_covariance,
    },
    names={
        **dict.fromkeys("tc", _parse_r_function),
        **dict.fromkeys(("N", "Normal", "MVN"), parse_normal),
        **dict.fromkeys(("Sigma", "Pi"), _parse_letter_series),
    },
    postfixes={
        "transpose": _parse_transpose_sign,
        "^": _parse_transpose_script,
        "pseudoinverse": _parse_pseudoinverse_sign,
        "method": _parse_dot_method,
        "elementwise": _parse_elementwise_power,
    },
    product_operators={
        "matmul": _parse_matmul_operator,
        "elementwise": _parse_elementwise_operator,
        "/": _parse_code_division,
        "*": _parse_dot_product,
    },
)
