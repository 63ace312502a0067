"""Convert a user's SymPy expressions to the input notation, with the assumptions of their symbols."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from bayes_sym.algebra.sympy_backend.exporting import MATRIX_CLASSES, RELATION_CLASSES
from bayes_sym.algebra.sympy_backend.translation import SympyTranslator, TranslationError
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, call, mul, node, symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.parsing import read
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_MAX_SORTED_TERM_COUNT = 20  # sorting is slow
_OPS_BY_CLASS = {sympy_class: op for op, sympy_class in (RELATION_CLASSES | MATRIX_CLASSES).items()}
# The first that holds is used.
_SIGN_TEXTS = {"zero": "= 0", "positive": "> 0", "negative": "< 0", "nonnegative": ">= 0", "nonpositive": "<= 0"}
_SIGN_TEXTS |= {"nonzero": "!= 0"}
# For each class of sympy.stats: the family, and its parameters from the arguments of the class.
_DISTRIBUTIONS: dict[str, tuple[str, Callable[..., tuple[Any, ...]]]] = {
    "BernoulliDistribution": ("Bernoulli", lambda p, *_: (p,)),
    "BinomialDistribution": ("Binomial", lambda n, p, *_: (n, p)),
    "GeometricDistribution": ("Geometric", lambda p: (p,)),
    "PoissonDistribution": ("Poisson", lambda rate: (rate,)),
    "ExponentialDistribution": ("Exponential", lambda rate: (rate,)),
    "GammaDistribution": ("Gamma", lambda shape, scale: (shape, 1 / scale)),
    "GammaInverseDistribution": ("InverseGamma", lambda shape, scale: (shape, scale)),
    "NormalDistribution": ("Normal", lambda mean, deviation: (mean, deviation**2)),
    "LogNormalDistribution": ("LogNormal", lambda mean, deviation: (mean, deviation**2)),
    "BetaDistribution": ("Beta", lambda a, b: (a, b)),
    "UniformDistribution": ("Uniform", lambda low, high: (low, high)),
    "ParetoDistribution": ("Pareto", lambda scale, shape: (scale, shape)),
    "LaplaceDistribution": ("Laplace", lambda location, scale: (location, scale)),
    "CauchyDistribution": ("Cauchy", lambda location, scale: (location, scale)),
}


class SympyImporter(SympyTranslator):
    """Converts the expressions of one problem, and collects in `assumptions` what their symbols declare."""

    def __init__(self) -> None:
        super().__init__()
        self.assumptions: dict[str, None] = {}  # an ordered set
        self._originals: dict[str, Any] = {}

    def format_formula(self, value: Any) -> str:
        """Return `value` as text. Raise `InputError` if the text would not have the same meaning."""
        if isinstance(value, sympy.logic.boolalg.BooleanAtom):
            raise InputError(f"SymPy has already evaluated the relation to {value}; build it with evaluate=False")
        try:
            tree = self.from_sympy(value)
        except TranslationError as error:
            raise InputError(f"the SymPy expression {value} contains {error}, which is not supported") from None
        text = to_text(tree)
        if changed_names := get_free_symbols(tree) - get_free_symbols(read(text, self.assumptions)):
            raise InputError(f"the name {min(changed_names)} has another meaning in bayes-sym; rename that symbol")
        for each in sorted(value.free_symbols, key=str):
            if isinstance(each, sympy.Symbol) and each not in {base.label for base in value.atoms(sympy.IndexedBase)}:
                self._declare_properties(each, to_text(self._convert_symbol(each)))
        return text

    def format_random_variable(self, variable: Any) -> str:
        """Return `name ~ Family(...)` for a random variable of `sympy.stats`."""
        distribution = getattr(variable.pspace, "distribution", None)
        class_name = type(distribution).__name__
        counts_successes = class_name in ("BernoulliDistribution", "BinomialDistribution")
        has_other_outcomes = counts_successes and variable.pspace.distribution.args[-2:] != (1, 0)
        if distribution is None or class_name not in _DISTRIBUTIONS or has_other_outcomes:
            raise InputError(f"the distribution of {variable} is not supported; give its density")
        family, get_parameters = _DISTRIBUTIONS[class_name]
        parameters = ", ".join(self.format_formula(each) for each in get_parameters(*distribution.args))
        return f"{to_text(_parse_name(variable.symbol.name))} ~ {family}({parameters})"

    def from_sympy(self, value: Any) -> Expr:
        if is_random_variable(value):
            variable = _parse_name(value.symbol.name)
            has_distribution = hasattr(value.pspace, "distribution")
            self.assumptions[self.format_random_variable(value) if has_distribution else f"{value} random"] = None
            return variable
        if type(value) in _OPS_BY_CLASS:
            operands = value.args[:1] if isinstance(value, sympy.Inverse) else value.args
            return node(_OPS_BY_CLASS[type(value)], *map(self.from_sympy, operands))
        if isinstance(value, sympy.MatrixExpr | sympy.MatrixBase):
            return self._convert_matrix(value)
        if isinstance(value, sympy.Symbol):
            return self._convert_symbol(value)
        if value.is_Float:
            return read(repr(float(value)) if value._prec <= 53 else str(value))
        if value.is_Add and len(value.args) <= _MAX_SORTED_TERM_COUNT:
            return add(*map(self.from_sympy, value.as_ordered_terms()))
        if value.is_Mul or value.is_Pow:
            return self._convert_product(value)
        if isinstance(value, sympy.Indexed):
            name = self._convert_symbol(value.base.label).name
            indices = tuple(map(symbol, "ijk"[: value.rank]))
            quantifier = f" for all {', '.join(index.name for index in indices)}"
            self._declare_properties(value.base, to_text(Expr(ops.INDEX, indices, name)), quantifier)
            return Expr(ops.INDEX, tuple(map(self.from_sympy, value.indices)), name)
        if isinstance(value, AppliedUndef):
            return self._convert_function(value)
        if isinstance(value, sympy.Piecewise):
            parts = [self.from_sympy(part) for piece in value.args for part in piece.args if part is not sympy.true]
            return call("cases", *parts)
        if isinstance(value, sympy.Limit):
            side = "" if value.args[2].is_infinite or str(value.args[3]) == "+-" else str(value.args[3])
            return Expr(ops.LIMIT, tuple(map(self.from_sympy, value.args[:3])), side)
        if isinstance(value, sympy.Interval):
            brackets = "[("[bool(value.left_open)] + "])"[bool(value.right_open)]
            return Expr(ops.INTERVAL, (self.from_sympy(value.start), self.from_sympy(value.end)), brackets)
        if builder := _NODE_BUILDERS.get(type(value).__name__):
            return builder(*map(self.from_sympy, value.args))
        if not isinstance(value, sympy.Expr) or value is sympy.I:
            raise TranslationError(type(value).__name__)
        return super().from_sympy(value)

    def _convert_matrix(self, value: Any) -> Expr:
        if isinstance(value, sympy.MatrixSymbol):
            name, shape = self._convert_symbol(value), ", ".join(to_text(self.from_sympy(size)) for size in value.shape)
            self.assumptions[f"{to_text(name)} matrix({shape})"] = None
            return name
        if isinstance(value, sympy.MatAdd):
            return add(*map(self.from_sympy, value.args))
        if isinstance(value, sympy.MatPow) and value.exp.is_Integer and value.exp > 0:
            return self.from_sympy(value.base) ** int(value.exp)
        if isinstance(value, sympy.Identity):
            return node(ops.IDENTITY, self.from_sympy(value.rows))
        if isinstance(value, sympy.MatrixBase):
            return Expr(ops.BLOCKS, tuple(map(self.from_sympy, value)), p=value.cols)
        raise TranslationError(type(value).__name__)

    def _convert_product(self, value: Any) -> Expr:
        """Convert a product or power, with its sign in front and its negative powers in a denominator."""
        if value.is_Mul and value.args[0].is_Number and value.args[0] < 0:
            return -self.from_sympy(
                sympy.Mul(*(-value.args[0], *value.args[1:])[value.args[0] == -1 :], evaluate=False)
            )
        numerator: list[Expr] = []
        denominator: list[Expr] = []
        for factor in sympy.Mul.make_args(value):
            if not factor.is_Pow:
                numerator.append(self.from_sympy(factor))
                continue
            base, exponent = self.from_sympy(factor.base), factor.exp
            is_inverted = bool(exponent.is_Rational and exponent < 0)
            exponent = -exponent if is_inverted else exponent
            power = call("sqrt", base) if exponent is sympy.S.Half else base ** self.from_sympy(exponent)
            (denominator if is_inverted else numerator).append(power)
        return mul(*numerator) / mul(*denominator)

    def _convert_symbol(self, value: Any) -> Expr:
        tree = _parse_name(value.name)
        if self._originals.setdefault(tree.name, value) != value:
            raise InputError(f"two different SymPy symbols have the name {value.name}; use one, or rename the other")
        return tree

    def _convert_function(self, value: Any) -> Expr:
        name = _parse_name(value.func.__name__).name
        self.assumptions[f"{to_text(symbol(name))} function"] = None
        application = Expr(ops.APPLY, tuple(map(symbol, "uvw"[: len(value.args)])), name)
        quantifier = f" for all {', '.join(argument.name for argument in application.args)}"
        self._declare_properties(sympy.Symbol(name, **value.func.default_assumptions), to_text(application), quantifier)
        return application.with_args(map(self.from_sympy, value.args))

    def _declare_properties(self, value: Any, name: str, quantifier: str = "") -> None:
        """Add the sign and the integrality of `value`. Raise `InputError` if it has any other property."""
        properties = value.assumptions0
        known = [next((sign for sign in _SIGN_TEXTS if properties.get(sign)), "real")]
        known += ["integer"] if properties.get("integer") else []
        implied = sympy.Symbol("x", **{"real": True, **dict.fromkeys(known, True)}).assumptions0
        if unsupported := [f"{key}={holds}" for key, holds in sorted(properties.items()) if implied.get(key) != holds]:
            raise InputError(
                f"the symbol {name} has {', '.join(unsupported)}; only a sign and integer=True are supported"
            )
        for key in known:
            if key != "real":
                self.assumptions[f"{name} {_SIGN_TEXTS.get(key, key)}{quantifier}"] = None


def is_random_variable(value: Any) -> bool:
    return hasattr(value, "pspace") and hasattr(value, "symbol")


def _parse_name(name: str) -> Expr:
    """Return the symbol that `name` spells, such as theta for `\\theta`. A word such as `rate` is one symbol."""
    try:
        tree = read(name)
    except InputError:
        tree = None
    if tree is not None and tree.op is ops.SYMBOL:
        return tree
    if not (name.isascii() and name.isidentifier()):
        raise InputError(f"the symbol name {name!r} is not supported; use letters, digits and underscores")
    return symbol(name)


_NODE_BUILDERS: dict[str, Any] = {
    "Tuple": lambda *items: node(ops.TUPLE, *items),
    "And": lambda *relations: node(ops.AND, *relations),
    "UnevaluatedExpr": lambda argument: argument,
    "beta": lambda a, b: call("beta", a, b),
    "loggamma": lambda x: call("log", call("gamma", x)),
    "RisingFactorial": lambda x, k: call("gamma", x + k) / call("gamma", x),
    "KroneckerDelta": lambda i, j: call("indicator", node(ops.EQ, i, j)),
    "Expectation": lambda argument, *conditions: call("E", argument, *conditions),
    "Variance": lambda argument, *conditions: call("Var", argument, *conditions),
    "Covariance": lambda *arguments: call("Cov", *arguments),
}
