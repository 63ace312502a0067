"""Parse the label of a value, such as `θ̂`, `1/λ`, `E[θ | x]` or "mean", and compare two labels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, ONE, PI, Expr, number, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.names import GREEK, split_name
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, get_nodes
from bayes_sym.parsing import read
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

PLACEHOLDER = symbol("label_quantity")  # the labelled quantity inside `Label.transform`
SCALE_NAMES = ("sigma", "tau", "s")  # conventionally positive, so that σ² determines σ
POINT_ESTIMATES = ("mle", "mode", "mean", "median")
SPREADS = ("variance", "sd", "precision")
GENERIC_NAMES = frozenset("answer ans result solution value estimate guess exact approximate it this that".split())

# The spellings of each statistic, in the order in which a list conventionally gives them.
STATISTICS = {
    "lower": "lower|low|lb|lo",
    "upper": "upper|high|ub|hi",
    "shape": "shape",
    "rate": "rate",
    "scale": "scale",
    "mle": "mle|ml|maximum likelihood",
    "mean": "mean|expectation|expected value",
    "median": "median",
    "mode": "mode|map",
    "variance": "variance|var",
    "sd": "sd|std|standard deviation|se|s e|standard error",
    "precision": "precision",
    "odds": "odds",
    "bias": "bias",
    "second derivative": "second derivative",
    "derivative": "derivative|score",
}
_LOCATION_NAMES = ("theta", "mu", "p", "pi")  # conventionally a probability or a mean
_NON_LOCATIONS = (*SPREADS, "odds", "bias")
_STATISTIC_SYMBOLS = {"mu": "mean", "m": "mean", "sigma": "sd", "v": "variance", "L": "lower", "U": "upper"}
_ROLES = {
    **dict.fromkeys(("mu", "m"), "mean"),
    **dict.fromkeys(("alpha", "a", "shape", "shape1"), "first parameter"),
    **dict.fromkeys(("beta", "b", "rate", "shape2"), "second parameter"),
    "sigma": "sd",
}
_GREEK_NAMES = {letter: name for name, letter in GREEK.items()}
_LATIN_SPELLINGS = {"alpha": "a", "beta": "b", "a": "alpha", "b": "beta"}
_STATISTIC_LETTERS = {"e": "mean", "v": "variance"}
_DENSITY_NAMES = frozenset(("p", "f", "pi", "q", "g", "m"))
_FUNCTION_SPELLINGS = {"l": "ell", "V": "Var", "J": "I", "I_n": "I", "pi_J": "p", "p_J": "p"}
_NAMED_OPS = frozenset((ops.SYMBOL, ops.INDEX, ops.MEAN))
_QUANTITY_OPS = frozenset((ops.APPLY, ops.DERIVATIVE, ops.ARGMAX, ops.ARGMIN))
CONDITIONING_BAR = r"\||\\mid|\\vert|∣"
_PROBABILITY = r"\\?Pr?\(([^()]+)\)"
_DATA = r"data|D|[xy]|[xy]\w,[xy]\w"
_BOLD_FONT = r"\\(?:mathbf|boldsymbol|bm)(?![a-z])"
FUNCTION_LETTER_CALL = (  # as a label, no special function
    r"\\?(gamma|phi|psi|beta|[γφϕψβ]|(?:pi|π)(?=\(\d))\(\\?([^\W\d_]+|(?<=[iπ]\()\d)[\w{}]*\)"
)
_ACRONYM = r"[A-Z]{2,}(?:_?\{?\w+\}?)?|(?:\\text\{)?LR\}?\^?[-+]"
_LEIBNIZ_NOTATION = r"(?:\\[dt]?frac\{)?\s*(?:d|∂|\\partial|\\mathrm\{d\})\s*(\^\{?2|²)?.*(?:d|∂|\\partial).+"
ARITHMETIC_WORDS = (
    r"(?i:\b(?:twice|thrice|hal(?:f|ved?)|doubled?|tripled?|plus|minus|negated?|times|divided?|multipl(?:y|ied)"
    r"|reciprocal|complement|opposite|inverted|(?<!chi-)(?<!\bR-)squared(?![- ](?:error|loss))|cubed?|square root"
    r"|subtract(?:ed)?|add(?:ed)?|of the answer)\b)"
)
STAGE = (  # of a sequence of updates
    r"^(?i:(?:after )?(?:day|week|month|year|step|stage|round|batch|iteration|update|toss|flip|draw|test) \d+$"
    r"|after \d+(?= [a-z]+$))"
)
_ARITHMETIC = r"[+*×·÷]|(?<![A-Za-z])[-−]|(?<![\w^{.])\d+(?![\d.]*(?:\s*\\?%|[.)]\s|[a-z]\b))"


class Label(NamedTuple):
    """The quantity that a value is given for. A field is empty where the label does not state it."""

    text: str
    variable: str = ""  # the symbol without accents and subscript; for a function, its first argument
    qualifier: str = ""  # the subscript, "prior" or "posterior", or the condition of a probability
    function: str = ""  # "I" for I(θ)
    statistic: str = ""  # a key of `STATISTICS`
    transform: Expr | None = None  # 1/PLACEHOLDER for 1/λ
    is_phrase: bool = False  # `text` is words, and not a formula

    @property
    def is_symbol(self) -> bool:
        return bool(self.variable) and not self.function

    @property
    def is_conditional(self) -> bool:
        return bool(re.search(CONDITIONING_BAR, self.text))

    @property
    def is_derivative(self) -> bool:
        return self.statistic in ("derivative", "second derivative")

    @property
    def is_plain_name(self) -> bool:
        """Whether the label names a quantity, as σ² and log L do, and is not the left side of an equation."""
        transform = self.transform
        if transform is None or not self.is_symbol:
            return True
        if has_matrices(transform):  # a determinant, a trace or a norm cannot be solved for its argument
            return True
        logarithms = [part for part in get_nodes(transform) if part.op is ops.CALL and part.name == "log"]
        if len(logarithms) == 1 and all(part.op is not ops.ADD for part in get_nodes(transform)):  # -2 log Λ
            transform = logarithms[0] if get_free_symbols(transform) == {PLACEHOLDER.name} else transform
        is_power_or_log = transform.op is ops.POW or (transform.op is ops.CALL and transform.name == "log")
        return (
            is_power_or_log and transform.args[0] == PLACEHOLDER and get_free_symbols(transform) == {PLACEHOLDER.name}
        )

    @property
    def is_reciprocal(self) -> bool:
        transform = self.transform
        if transform is None or transform.op is not ops.DIV or transform.args[0] != ONE:
            return False
        return transform.args[1] == PLACEHOLDER or self._replace(transform=transform.args[1]).is_plain_name


class LabelMatch(Enum):
    SAME = auto()  # the same quantity, up to `Label.transform`
    UNRELATED = auto()  # neither implies nor excludes the other, as "MLE" and θ̂
    DIFFERENT = auto()


@lru_cache(maxsize=1024)
def parse_label(text: str, given_names: frozenset[str] = frozenset()) -> Label | None:
    """Return the label that `text` is, or `None` if it is a formula.

    A label has exactly one quantity that is not among `given_names`, the symbols of the reference.
    """
    if re.fullmatch(_ACRONYM, text):
        return parse_words(text)
    if leibniz := re.fullmatch(_LEIBNIZ_NOTATION, text):
        return Label(text, statistic="second derivative" if leibniz[1] else "derivative")
    if text.startswith(("l''", "ℓ''", "L''", "\\ell''")):
        return Label(text, statistic="second derivative")
    if "-1" in text and (inverse := re.fullmatch(r"([A-Z])\^\{?-1\}?\(([\w.]+)\)", text)):  # a quantile function
        return Label(text, inverse[2], function=f"{inverse[1]}^-1")
    if "(" in text and (call := re.fullmatch(FUNCTION_LETTER_CALL, text)):
        names = (_GREEK_NAMES.get(name, name) for name in (call[2], call[1]))
        return Label(text, next(names), function=next(names))
    formula = re.sub(_BOLD_FONT, "", text) if "\\" in text else text
    formula = formula.replace("_*", "_s").replace("_{*}", "_s")  # a test point, as in f_*
    tree = try_parse(formula.removesuffix("*")) or try_parse(re.split(CONDITIONING_BAR, formula)[0])
    if tree == PI:  # as a label, it is a parameter
        return Label(text, "pi")
    if tree is None and (event := re.fullmatch(_PROBABILITY, text)):
        return Label(text, event[1].replace(" ", ""), function="P")
    if tree is None or tree.op is ops.TUPLE and all(map(_has_name, tree.args)):
        return parse_phrase(text)
    if tree.op is ops.MUL and text.isascii() and text.isalpha() and given_names.isdisjoint(text):  # "se" is not s·e
        return parse_words(text)
    base = tree.args[0] if tree.op is ops.POW and tree.args[1] == number(2) else tree
    if base.op is ops.SYMBOL:  # `a = a + 1` and `σ² = σ²/n` reuse a given name as the label
        given_names = given_names - {base.name}
    quantities = set(_find_quantities(tree, given_names))
    if len(quantities) != 1:  # a bar makes a name of `θ_1 - θ_2 | y`
        is_conditional = len(quantities) > 1 and len(re.findall(CONDITIONING_BAR, text)) == 1 and "(" not in text
        return Label(text, to_text(tree)) if is_conditional else None
    quantity = quantities.pop()
    transform = None if quantity == tree else replace_subtree(tree, quantity, PLACEHOLDER)
    return _describe_quantity(text, quantity)._replace(transform=transform)


def parse_phrase(text: str) -> Label | None:
    """Return the label for `text` as words, or `None` if it has arithmetic outside brackets."""
    outside_brackets = re.sub(rf"\(.*\)|\[.*\]|{STAGE}", "", text)
    return None if re.search(f"{_ARITHMETIC}|{ARITHMETIC_WORDS}", outside_brackets) else parse_words(text)


def parse_words(text: str) -> Label:
    """Return the label for the phrase `text`, such as "posterior mean"."""
    words = " ".join(re.findall(r"[a-z]+", re.sub(r"\\[A-Za-z]+", " ", text).lower()))
    stage = re.search(r"\b(?:prior|posterior)\b", words)
    return Label(text, qualifier=stage[0] if stage else "", statistic=_find_statistic(words), is_phrase=True)


def _find_statistic(words: str) -> str:
    for statistic, spellings in STATISTICS.items():
        if any(f" {spelling} " in f" {words} " for spelling in spellings.split("|")):
            return statistic
    return _STATISTIC_LETTERS.get(words, "")


def get_conventional_role(label: Label) -> str:
    """Return the statistic that `label` names, or that its symbol conventionally stands for; empty if there is none."""
    if label.transform is not None:
        return "variance" if label.variable in SCALE_NAMES and label.transform == PLACEHOLDER**2 else ""
    name = re.sub(r"_.*|\W", "", label.text).lower() if label.is_phrase else label.variable * label.is_symbol
    return "" if label.qualifier in ("0", "prior") else _ROLES.get(name) or _ROLES.get(label.statistic, label.statistic)


def try_parse(text: str) -> Expr | None:
    """Return the preferred parse of `text` on its own, or `None` if it is unreadable."""
    try:
        return read(text)
    except InputError:
        return None


def _has_name(expr: Expr) -> bool:
    return any(part.op in _NAMED_OPS or part == PI for part in get_nodes(expr))


def _find_quantities(expr: Expr, given_names: frozenset[str]) -> Iterator[Expr]:
    if expr.op in _QUANTITY_OPS or (expr.op is ops.CALL and expr.name in MOMENTS):
        yield expr
    elif expr.op in _NAMED_OPS:
        if expr.name not in given_names:
            yield expr
    else:
        if expr.op in BINDERS:
            given_names |= {variable.name for variable in get_bound_variables(expr)}
        for arg in expr.args:
            yield from _find_quantities(arg, given_names)


def _describe_quantity(text: str, quantity: Expr) -> Label:
    if quantity.op is ops.SYMBOL:
        _, base, subscript, primes = split_name(quantity.name)
        if len(base) > 1 and base not in GREEK:  # a word in \text{}
            return parse_words(text)
        if primes and base in ("l", "L", "ell"):
            return Label(text, statistic="second derivative" if len(primes) > 1 else "derivative")
        if base in ("E", "V") or (len(subscript) > 1 and _find_statistic(subscript.lower())):
            return Label(text, base, statistic=_find_statistic((subscript or base).lower()))
        return Label(text, base, subscript)
    if quantity.op in _NAMED_OPS:
        return Label(text, to_text(quantity))
    if quantity.op is ops.DERIVATIVE:
        return Label(text, statistic="second derivative" if quantity.args[0].op is ops.DERIVATIVE else "derivative")
    if quantity.op in (ops.ARGMAX, ops.ARGMIN):
        return Label(text, _get_variable(quantity.args[1]), function=quantity.op)
    bar_index = next((index for index, arg in enumerate(quantity.args) if arg.op is ops.BAR), len(quantity.args))
    get_name = to_text if quantity.name == "P" else _get_variable  # the events H_0 and H_1 differ
    variable = ",".join(map(get_name, quantity.args[:bar_index]))
    if quantity.name == "P":
        condition = ",".join(_get_variable(arg) for arg in quantity.args[bar_index + 1 :] if arg.op is not ops.BAR)
        return Label(text, variable, f"| {condition}", "P")
    is_density = quantity.name in _DENSITY_NAMES or re.match(
        rf"[fp]_\{{?\\?{re.escape(variable.lower())}\b", quantity.name[0] + quantity.name[1:].lower()
    )
    function = "p" if is_density else _FUNCTION_SPELLINGS.get(quantity.name, quantity.name)
    stage = "posterior" if function in ("E", "Var") and bar_index < len(quantity.args) else ""
    return Label(text, variable, stage, function, {"E": "mean", "Var": "variance"}.get(function, ""))


def _get_variable(expr: Expr) -> str:
    return split_name(expr.name).base if expr.op is ops.SYMBOL else to_text(expr)


def match_labels(expected: Label, actual: Label) -> LabelMatch:
    """Return whether `actual`, a label in the answer, names the same quantity as `expected`, the reference's."""
    if expected.statistic and actual.statistic and expected.statistic != actual.statistic:
        return LabelMatch.DIFFERENT
    is_location = expected.is_symbol and expected.variable in _LOCATION_NAMES and not expected.statistic
    if (expected.function == "P" or is_location) and not expected.transform and actual.statistic in _NON_LOCATIONS:
        return LabelMatch.DIFFERENT
    if not (expected.variable and actual.variable):
        return _match_phrases(expected, actual)
    if expected.is_symbol != actual.is_symbol:
        return _match_symbol_to_function(*((expected, actual) if expected.is_symbol else (actual, expected)))
    if expected.function == actual.function == "P" and re.match(r"Z ?[<>]", actual.variable):  # standardized
        return LabelMatch.SAME if expected.variable == actual.variable else LabelMatch.UNRELATED
    if expected.function == "p" and actual.function in ("ell", "L") and expected.is_conditional:
        return LabelMatch.UNRELATED  # ℓ(θ) is log p(y | θ)
    if expected.function == actual.function == "P" and _are_same_events(expected.text, actual.text):
        return LabelMatch.SAME
    if expected.function in ("F", "S") and actual.function == "P":  # F(x) is P(X ≤ x)
        is_same = re.search("[<≤]|\\\\le" if expected.function == "F" else "[>≥]|\\\\ge", actual.text)
        return LabelMatch.UNRELATED if is_same else LabelMatch.DIFFERENT
    is_other_case = actual.variable.lower() in ("x", "y", "z", "theta")  # a random variable and its value
    spellings = (expected.variable, _LATIN_SPELLINGS.get(expected.variable))
    if actual.variable not in spellings and not (
        is_other_case and actual.variable.lower() == expected.variable.lower()
    ):
        return LabelMatch.DIFFERENT
    if {expected.function, actual.function} in ({"p", "P"}, {"p", "ell"}, {"p", "L"}):
        return LabelMatch.UNRELATED
    if {expected.function, actual.function} == {"ell", "L"} and expected.transform != actual.transform:
        return LabelMatch.UNRELATED  # ℓ is log L
    has_other_qualifier = expected.qualifier and actual.qualifier and expected.qualifier != actual.qualifier
    shorter, longer = sorted((expected.function, actual.function), key=len)
    is_same_function = shorter == longer or (longer[:-1] == f"{shorter}_" and longer[-1].isupper())  # F and F_X
    return LabelMatch.SAME if is_same_function and not has_other_qualifier else LabelMatch.DIFFERENT


def _are_same_events(*texts: str) -> bool:
    """Return whether two probabilities differ only in spelling, as P(D | +) and P(disease | positive) do."""
    spellings = []
    for text in texts:
        arguments = re.sub(r"\\(?:left|right|text\w*|mathrm)|[\s{}_]", "", text).partition("(")[2].removesuffix(")")
        event, *conditions = re.split(CONDITIONING_BAR, arguments.replace("\\theta", "θ").replace("theta", "θ"))
        condition = re.sub(
            r"(?i)^(?:t|test)?(?:(\+|pos\w*)|-|neg\w*)$", lambda sign: "-+"[bool(sign[1])], "".join(conditions)
        )
        is_data = bool(re.fullmatch(_DATA, condition) or (not condition and re.search("[<>]", event)))
        event = re.sub(r"^([^<>=]+)>([^<>=]+)$", r"\2<\1", event)
        spellings.append((event, condition, is_data))
    (first, first_condition, is_first_data), (second, second_condition, is_second_data) = spellings
    is_same_condition = (is_first_data and is_second_data) or _is_same_name(first_condition, second_condition)
    return _is_same_name(first, second) and is_same_condition


def _is_same_name(*names: str) -> bool:
    """Return whether two names of events are equal, or one is the initial of the other."""
    initial, name = sorted(names, key=len)
    word = re.fullmatch(r"(?!(?i:no|un))([A-Za-z])[a-z]{2,}([A-Z]|\d*)", name)
    return initial == name or (word is not None and initial in (word[1].upper() + word[2], word[2] or None))


def _match_phrases(expected: Label, actual: Label) -> LabelMatch:
    if {expected.qualifier, actual.qualifier} == {"prior", "posterior"}:
        return LabelMatch.DIFFERENT
    if expected.statistic and expected.statistic == actual.statistic:
        return LabelMatch.SAME
    for name, phrase in ((expected, actual), (actual, expected)):
        if name.is_symbol and not name.qualifier and _STATISTIC_SYMBOLS.get(name.variable) == phrase.statistic:
            return LabelMatch.SAME
    expected_text, actual_text = (re.sub(r"\\text\w*|[\s{}_]", "", label.text).lower() for label in (expected, actual))
    return LabelMatch.SAME if expected_text == actual_text else LabelMatch.UNRELATED


def _match_symbol_to_function(name: Label, application: Label) -> LabelMatch:
    is_probability = application.function == "P" and name.text == "p"
    is_same_statistic = name.statistic and name.statistic == application.statistic
    if name.variable == application.function or is_probability or is_same_statistic:
        return LabelMatch.SAME
    may_describe_variable = application.function in ("E", "p", "P", ops.ARGMAX, ops.ARGMIN)
    if name.variable == application.variable and not may_describe_variable:
        return LabelMatch.DIFFERENT
    return LabelMatch.UNRELATED
