"""Write a tree of `formula_oracle` as people type it, with only the brackets that it needs."""

import re
from random import Random

from benchmarks.soundness.formula_oracle import Tree

FORMULA_NOTATIONS = ("plain", "latex", "unicode")
NOTATIONS = (*FORMULA_NOTATIONS, "r", "numpy")

_SUM, _OPEN, _PRODUCT, _POWER, _ATOM = range(5)  # precedence levels; an open term has a prefix operator, as a log x
_GREEK = {"alpha": "α", "beta": "β", "lambda": "λ", "sigma": "σ", "tau": "τ", "theta": "θ", "mu": "μ"}
_SUPERSCRIPTS = str.maketrans("0123456789−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ")
# The spellings of each function, in the order of `NOTATIONS`. " ; " separates alternatives, and @ is an operand.
_SPELLINGS = {
    "sqrt": ("sqrt(@)", r"\sqrt{@}", "√(@)", "sqrt(@)", "np.sqrt(@) ; math.sqrt(@)"),
    "exp": ("exp(@)", r"\exp(@) ; \exp\left(@\right) ; \exp\{@\}", "exp(@) ; exp{@}", "exp(@)", "np.exp(@)"),
    "log": ("log(@) ; ln(@)", r"\log(@) ; \ln\left(@\right)", "ln(@) ; log(@)", "log(@)", "np.log(@) ; math.log(@)"),
    "abs": ("abs(@)", r"\left|@\right| ; \lvert @\rvert", "abs(@)", "abs(@)", "np.abs(@) ; abs(@)"),
    "max": ("max(@, @)", r"\max(@, @) ; \max\{@, @\}", "max(@, @)", "max(@, @)", "max(@, @)"),
    "gamma": ("Gamma(@) ; gamma(@)", r"\Gamma(@)", "Γ(@)", "gamma(@)", "math.gamma(@) ; special.gamma(@)"),
    "beta": ("B(@, @)", r"B(@, @) ; \mathrm{B}(@, @)", "B(@, @)", "beta(@, @)", "special.beta(@, @)"),
    "factorial": ("factorial(@)", "(@)!", "(@)!", "factorial(@)", "special.factorial(@)"),
    "binomial": ("C(@, @) ; binomial(@, @)", r"\binom{@}{@} ; {@ \choose @}", "C(@, @)", "choose(@, @)", "comb(@, @)"),
    "Phi": ("Phi(@)", r"\Phi(@) ; \Phi\left(@\right)", "Φ(@)", "pnorm(@)", "stats.norm.cdf(@)"),
    "sum": ("sum(x_i)", r"(\sum_{i=1}^n x_i) ; (\sum_i x_i)", "(Σxᵢ) ; (∑x_i)", "sum(x)", "np.sum(x) ; x.sum()"),
    "mean": ("xbar ; mean(x)", r"\bar{x} ; \overline{x}", "x̄", "mean(x)", "np.mean(x) ; x.mean()"),
    "sum_squares": ("sum(x_i^2)", r"(\sum_{i=1}^{n} x_i^2)", "(Σxᵢ²)", "sum(x^2)", "np.sum(x**2) ; (x**2).sum()"),
}
_BRACKETS = {
    "plain": ("(@)", "(@)", "(@)", "[@]"),
    "latex": ("(@)", "(@)", r"\left(@\right)", r"\left[@\right]", r"\big(@\big)", r"\mleft(@\mright)"),
    "unicode": ("(@)", "(@)", "(@)", "[@]"),
}
# The spellings without brackets, for an operand that is one symbol. Such a term may end a product, but not start one.
_PREFIX_SPELLINGS = {
    "log": ("log @ ; ln @", r"\log @ ; \ln{@}", "ln @ ; log @"),
    "sqrt": ("sqrt @", r"\sqrt @", "√@"),
    "abs": ("|@|", "|@|", "|@|"),
    "sum": ("sum x_i ; sum_i x_i", r"\sum x_i ; \sum_{i=1}^nx_i", "Σx_i ; ∑xi ; ∑_(i=1)^n▒x_i"),
    "sum_squares": ("sum x_i^2", r"\sum_i x_{i}^{2} ; \sum_{i=1}^n x^2_i", "Σxᵢ² ; Σxi^2"),
}
_PRODUCT_SIGNS = {
    "plain": ("*", " * ", " ", ""),
    "latex": (r" \cdot ", r"\times ", r"\,", " ", ""),
    "unicode": ("·", " × ", " ", ""),
    "r": ("*", " * "),
    "numpy": ("*", " * "),
}


class Writer:
    """Writes trees in `notation`, and draws each choice of spelling from `random`."""

    def __init__(self, random: Random, notation: str) -> None:
        self.random, self.notation = random, notation
        self.minus = "−" if notation == "unicode" else "-"
        self.space = random.choice(("", " "))

    def write_tree(self, tree: Tree, min_precedence: int = _SUM) -> str:
        text, precedence = self._write_node(tree)
        if precedence >= min_precedence:
            return text
        return self.random.choice(_BRACKETS.get(self.notation, ("(@)",))).replace("@", text)

    def _write_node(self, tree: Tree) -> tuple[str, int]:
        match tree:
            case int():
                return str(tree), _ATOM
            case str():
                spellings = {"latex": rf"\{tree} ", "unicode": _GREEK[tree]} if tree in _GREEK else {}
                return spellings.get(self.notation, tree), _ATOM
            case ("+" | "-" as operator, left, right):
                sign = self.space + operator.replace("-", self.minus) + self.space
                return self.write_tree(left) + sign + self.write_tree(right, _OPEN), _SUM
            case ("neg", value):
                return self.minus + self.write_tree(value, _OPEN), _SUM
            case ("*", left, right):
                return self._write_product(left, right)
            case ("/", left, right) if self.notation == "latex" and self.random.random() < 0.8:
                return rf"\frac{{{self.write_tree(left)}}}{{{self.write_tree(right)}}}", _POWER
            case ("/", left, right):
                return f"{self.write_tree(left, _PRODUCT)}/{self.write_tree(right, _POWER)}", _PRODUCT
            case ("^", base, exponent):
                return self._write_power(base, exponent), _POWER
            case ("exp", exponent) if self.notation in FORMULA_NOTATIONS and self.random.random() < 0.5:
                return self._write_power("e", exponent), _POWER
        is_prefix = self._may_omit_brackets(tree) and self.random.random() < 0.5
        spellings = (_PREFIX_SPELLINGS if is_prefix else _SPELLINGS)[tree[0]][NOTATIONS.index(self.notation)]
        template = self.random.choice(spellings.split(" ; "))
        for operand in tree[1:]:
            template = template.replace("@", self.write_tree(operand), 1)
        if is_prefix:
            return template, _OPEN
        is_atom = tree[0] != "log" and not template.endswith("!")  # \ln(x)^n has two conventional meanings
        return re.sub(r"^\((\w)\)!$", r"\1!", template), _ATOM if is_atom else _POWER

    def _may_omit_brackets(self, tree: Tree) -> bool:
        has_one_symbol = all(isinstance(operand, str) for operand in tree[1:])
        return tree[0] in _PREFIX_SPELLINGS and has_one_symbol and self.notation in FORMULA_NOTATIONS

    def _write_product(self, left: Tree, right: Tree) -> tuple[str, int]:
        """Juxtapose the factors only where that has one conventional meaning."""
        first, (second, precedence) = self.write_tree(left, _PRODUCT), self._write_node(right)
        if precedence in (_SUM, _PRODUCT):
            second = f"({second})"
        sign = self.random.choice(_PRODUCT_SIGNS[self.notation])
        is_mixed_number = first[-1].isdigit() and second.startswith(r"\frac")
        if sign.strip() in ("", r"\,") and ("/" in first or second[0].isdigit() or is_mixed_number):
            sign = _PRODUCT_SIGNS[self.notation][0]
        is_one_word = not sign and first[-1].isascii() and first[-1].isalpha() and second[0].isalpha()
        return first + (" " if is_one_word else sign) + second, _OPEN if precedence == _OPEN else _PRODUCT

    def _write_power(self, base: Tree, exponent: Tree) -> str:
        text, plain_exponent = self.write_tree(base, _ATOM), self.write_tree(exponent)
        if self.notation == "latex":
            is_braced = len(plain_exponent) > 1 or self.random.random() < 0.5
            return f"{text}^{{{plain_exponent}}}" if is_braced else f"{text}^{plain_exponent} "
        if self.notation == "unicode" and re.fullmatch(r"−?\d+|n", plain_exponent):
            return text + plain_exponent.translate(_SUPERSCRIPTS)
        if isinstance(exponent, tuple) and exponent[0] == "neg" and isinstance(exponent[1], int):
            return text + ("**" if self.notation == "numpy" else "^") + plain_exponent
        return text + ("**" if self.notation == "numpy" else "^") + self.write_tree(exponent, _ATOM)
