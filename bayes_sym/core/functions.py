"""The function registry: one entry for each function that a `CALL` node may name.

The lexer, the printers and node construction read this table. Each backend (kernel, numeric, SymPy) keeps one
rule for each entry, and tests that it covers `FUNCTIONS`.
"""

from enum import StrEnum
from typing import NamedTuple


class Category(StrEnum):
    ELEMENTARY = "elementary"
    SPECIAL = "special"
    PIECEWISE = "piecewise"  # not differentiable everywhere
    MOMENT = "moment"  # maps random variables to a constant


class Function(NamedTuple):
    name: str  # the `name` field of the CALL node
    category: Category
    arities: tuple[int, ...] = (1,)  # the allowed argument counts; empty means two or more
    spellings: tuple[str, ...] = ()  # lowercase words that the lexer accepts, in any letter case or as a LaTeX command
    text: str = ""  # the plain-text name, if it differs from `name`
    latex: str = ""  # the LaTeX name, if it differs from `name` in upright type
    is_prefix: bool = False  # LaTeX omits the parentheses around a simple argument, as in log x

    def accepts_arity(self, argument_count: int) -> bool:
        return argument_count in self.arities if self.arities else argument_count >= 2


def _define_prefix_function(name: str, command: str, *aliases: str) -> Function:
    spellings = tuple(dict.fromkeys((name, command, *aliases)))
    return Function(name, Category.ELEMENTARY, spellings=spellings, latex="\\" + command, is_prefix=True)


_ENTRIES = (
    Function("exp", Category.ELEMENTARY, spellings=("exp",), latex=r"\exp"),
    _define_prefix_function("log", "log", "ln")._replace(arities=(1, 2)),  # log(x, base)
    Function("sqrt", Category.ELEMENTARY, spellings=("sqrt",)),
    Function("root", Category.ELEMENTARY, (2,), ("root",)),  # root(x, n); an odd root of a negative number is real
    *(_define_prefix_function(name, name) for name in ("sin", "cos", "tan", "cot", "sec", "csc")),
    *(_define_prefix_function(name, name) for name in ("sinh", "cosh", "tanh")),
    *(_define_prefix_function("a" + name, "arc" + name) for name in ("sin", "cos", "tan")),
    Function("asinh", Category.ELEMENTARY, spellings=("asinh", "arsinh", "arcsinh")),
    Function("acosh", Category.ELEMENTARY, spellings=("acosh", "arcosh", "arccosh")),
    Function("atanh", Category.ELEMENTARY, spellings=("atanh", "artanh", "arctanh")),
    Function("abs", Category.PIECEWISE, spellings=("abs", "fabs")),
    Function("sign", Category.PIECEWISE, spellings=("sign", "sgn"), latex=r"\mathrm{sgn}"),
    Function("floor", Category.PIECEWISE, spellings=("floor",)),
    Function("ceil", Category.PIECEWISE, spellings=("ceil", "ceiling")),
    Function("min", Category.PIECEWISE, (), ("min",), latex=r"\min"),
    Function("max", Category.PIECEWISE, (), ("max",), latex=r"\max"),
    Function("indicator", Category.PIECEWISE, spellings=("indicator", "ind")),  # the argument is a relation
    Function("cases", Category.PIECEWISE, (), ("cases",)),  # see `core.piecewise`
    Function("factorial2", Category.PIECEWISE, spellings=("doublefactorial",)),  # n!!, for integers from -1
    Function("factorial", Category.SPECIAL, spellings=("factorial", "fact")),
    Function("binomial", Category.SPECIAL, (2,), ("binomial", "binom", "comb", "combin", "nchoosek"), text="C"),
    Function("gamma", Category.SPECIAL, text="Gamma", latex=r"\Gamma"),
    Function("digamma", Category.SPECIAL, spellings=("digamma",), latex=r"\psi"),
    Function("polygamma", Category.SPECIAL, (2,), ("polygamma",)),  # polygamma(order, x)
    Function("lowergamma", Category.SPECIAL, (2,), ("lowergamma",), latex=r"\gamma"),  # (a, x), not regularized
    Function("beta", Category.SPECIAL, (2,), text="B", latex="B"),
    Function("incbeta", Category.SPECIAL, (3,), ("incbeta",)),  # incbeta(x, a, b), not regularized
    # The regularized incomplete functions and their inverses. Libraries disagree on the argument order of `betainc`,
    # so it is spelled as in R: pbeta(x, a, b) and qbeta(p, a, b). The Gamma functions take (a, x) and (a, p).
    Function("betainc", Category.SPECIAL, (3,), ("pbeta",), text="pbeta"),
    Function("betaincinv", Category.SPECIAL, (3,), ("qbeta",), text="qbeta"),
    Function("gammainc", Category.SPECIAL, (2,), ("gammainc",)),
    Function("gammaincinv", Category.SPECIAL, (2,), ("gammaincinv",)),
    Function("besseli", Category.SPECIAL, (2,), ("besseli",)),  # besseli(order, x), for an integer order
    Function("erf", Category.SPECIAL, spellings=("erf",)),
    Function("erfc", Category.SPECIAL, spellings=("erfc",)),
    Function("erfinv", Category.SPECIAL, spellings=("erfinv",), latex=r"\mathrm{erf}^{-1}"),
    Function("Phi", Category.SPECIAL, latex=r"\Phi"),
    Function("probit", Category.SPECIAL, spellings=("probit",), latex=r"\Phi^{-1}"),
    Function("E", Category.MOMENT),
    Function("Var", Category.MOMENT, spellings=("var",)),
    Function("Cov", Category.MOMENT, (2,), ("cov",)),
)

FUNCTIONS: dict[str, Function] = {entry.name: entry for entry in _ENTRIES}
# These occur only inside the kernel, so they have no spelling and no rule in the other backends.
_KERNEL_ENTRIES = (
    Function("logabs", Category.ELEMENTARY),  # log|x|
    Function("gap", Category.ELEMENTARY),  # x - 1 - log x
)
CALLABLE_FUNCTIONS = FUNCTIONS | {entry.name: entry for entry in _KERNEL_ENTRIES}
MOMENTS = frozenset(entry.name for entry in _ENTRIES if entry.category == Category.MOMENT)
