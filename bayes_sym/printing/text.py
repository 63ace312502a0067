"""Print an expression as plain text that parses back to the same tree."""

from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.names import GREEK, split_name
from bayes_sym.printing.registry import PRINTERS, Precedence

_STATEMENT, _SUM, _PRODUCT, _POWER, _ATOM = Precedence
_SIMPLE_EXPONENT_OPS = frozenset((ops.NUMBER, ops.SYMBOL, ops.CONSTANT, ops.INDEX))
_MAX_DIRECT_BITS = 14_000  # `str` refuses an integer of over 4,300 digits


def to_text(expr: Expr) -> str:
    """Return `expr` as plain text."""
    return format_operand(expr, _STATEMENT)


def format_operand(expr: Expr, min_precedence: Precedence) -> str:
    """Return the text of `expr`, in parentheses if its precedence is below `min_precedence`."""
    op = expr.op
    if op is ops.SYMBOL:
        return format_name(expr.name)
    if op is ops.NUMBER:
        if expr.q == 1 or expr.name:
            return expr.name or format_integer(expr.p)
        text, precedence = f"{format_integer(expr.p)}/{format_integer(expr.q)}", _PRODUCT
    elif op is ops.MUL:
        text, precedence = "", _PRODUCT
        for factor in get_factors(expr):
            text = f"{text}*{format_operand(factor, _POWER)}" if text else format_operand(factor, _PRODUCT)
    elif op is ops.ADD:
        args = expr.args
        text, precedence = format_operand(args[0], _SUM if args[0].op is ops.NEG else _PRODUCT), _SUM
        for term in args[1:]:
            if term.op is ops.NEG:
                text = f"{text} - {format_operand(term.args[0], _PRODUCT)}"
            else:
                text = f"{text} + {format_operand(term, _PRODUCT)}"
    elif op is ops.DIV:
        numerator, denominator = expr.args
        text, precedence = f"{format_operand(numerator, _PRODUCT)}/{format_operand(denominator, _POWER)}", _PRODUCT
    elif op is ops.POW:
        base, exponent = expr.args
        is_simple = exponent.op in _SIMPLE_EXPONENT_OPS
        exponent_text = format_operand(exponent, _ATOM) if is_simple else f"({to_text(exponent)})"
        text, precedence = f"{format_operand(base, _ATOM)}^{exponent_text}", _POWER
    elif op is ops.NEG:
        text, precedence = "-" + format_operand(expr.args[0], _PRODUCT), _SUM
    else:
        printer = PRINTERS[op]
        text = printer.format_text(expr)
        precedence = _POWER if op is ops.CALL and expr.name in ("factorial", "factorial2") else printer.precedence
    return text if precedence >= min_precedence else f"({text})"


def get_factors(expr: Expr) -> list[Expr]:
    """Return the factors of `expr`, with nested products flattened."""
    if expr.op is not ops.MUL:
        return [expr]
    factors: list[Expr] = []
    for operand in expr.args:
        factors += get_factors(operand) if operand.op is ops.MUL else (operand,)
    return factors


def format_integer(value: int) -> str:
    """Return the decimal digits of the non-negative `value`, however many there are."""
    if value.bit_length() < _MAX_DIRECT_BITS:
        return str(value)
    low_digit_count = value.bit_length() * 3 // 20
    high, low = divmod(value, 10**low_digit_count)
    return format_integer(high) + format_integer(low).zfill(low_digit_count)


@lru_cache(maxsize=1024)
def format_name(name: str, indices: tuple[Expr, ...] = ()) -> str:
    """Return the symbol `name`, with `indices` as its subscript. A base of several letters is quoted."""
    if indices:
        subscript = ",".join(map(to_text, indices)).replace(" ", "")
        return f"{format_name(name)}_{subscript if subscript.isalnum() else '{' + subscript + '}'}"
    if len(name) == 1 or name in GREEK:
        return "\\Pi" if name == "Pi" else name
    accents, base, subscript, primes = split_name(name)
    base = base if len(base) == 1 or base in GREEK else f'"{base}"'
    subscript = f"{{{subscript}}}" if subscript[:1].isdigit() and not subscript.isdigit() else subscript
    return "".join(accent + "_" for accent in accents) + base + "_" * bool(subscript) + subscript + primes


def format_arguments(arguments: tuple[Expr, ...]) -> str:
    """Join `arguments` with commas, except around a BAR separator."""
    text = separator = ""
    for argument in arguments:
        if argument.op is ops.BAR:
            text += "; " if argument.name == ";" else f" {argument.name} "
            separator = ""
        else:
            text += separator + to_text(argument)
            separator = ", "
    return text
