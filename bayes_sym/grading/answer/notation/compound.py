"""Sets, unions, ±, odds and mixtures, which only an answer can be. Each is parsed as a call, and then converted."""

from __future__ import annotations

import re

from bayes_sym.core import ops
from bayes_sym.grading.answer.kinds.base import MIXTURE, SET, SIGN_PAIR
from bayes_sym.grading.answer.notation.brackets import (
    add_brackets,
    is_bracketed,
    iterate_top_level_matches,
    split_top_level,
)
from bayes_sym.grading.answer.results import ReviewRequired

COMPONENT_PREFIX = "Component"  # before a family's name, so that Beta(a, b) is not the beta function

_BRACKET_SIZE = r"\\(?:left|right)(?![a-z])"
_PLUS_MINUS = r"±|\+/-|\\pm(?![a-z])"
_MINUS_PLUS = r"∓|\\mp(?![a-z])"
_UNION = r"∪|\\cup(?![a-z])|(?<=[)\]]) ?[Uu] ?(?=[(\[])"
_EMPTY_SET = r"∅|\\emptyset|\\varnothing|\\?\{ *\\?\}"
_FAMILY_NAME = r"(?:\\(?:math|text|operatorname)\w*\{(?P<word>[\w-]+)\}|\\?(?P<name>[A-Z][A-Za-z-]*|[a-z]{4,}|Γ|𝒩))\s*$"
_CHI_SQUARED = r"(?:\\?chi|χ)(?:\^2|²)(?:_\w+|_\{[^{},.]+\}|_?\([^(),.]+\))"  # with a level, it is a quantile
_SUBSCRIPTED_FAMILY = (
    r"(?P<family>t|\\?chi\^2|χ\^2|χ²)_(?P<df>\{[^{}]+\}|\([^()]+\)|\\?\w+)"
    r"(?: ?(?:\\left)?\((?P<parameters>.+?)(?:\\right)?\))?"
)
_STUDENT_OR_INVERSE = r"t_\{[^{},.]+-[^{},.]+\}|t_\S+\(.+,.+\)|\\text\{[\w-]*Inv-\}\\chi\^2\(.+\)"
_INTERVAL_INDICATOR = (  # I_{(0, 1)}(y)
    r"(?:(?<![A-Za-z\d])[I1𝟙]|\\math\w+\{[I1]\})_\{?([(\[])((?:[^(),]|\(\w\))+),((?:[^(),\]]"
    r"|\(\w\))+)([)\]])\}?\((\\?\w+)\)"
)
_CLOSED_UNIFORM = r"(?:\\\w+\{)?U(?:nif\w*)?\}?\[[^][]+,[^][]+\]"
_ELLIPSIS = r"^\s*(\d\d?), ?(?:(\d\d?), ?)?(?:\.\.\.|…|\\[lc]?dots) ?, ?(\d\d?)\s*$"
_TRAILING_OPERATOR = r"(?:[\s*·×⋅]|\\[,;: ]|\\cdot|\\times)*$"


def rewrite_compound(text: str, expects_distribution: bool) -> str:
    """Return the value `text` as a call of `SET`, `SIGN_PAIR` or `MIXTURE`, or odds as a quotient; else unchanged."""
    plain = re.sub(_BRACKET_SIZE, "", text).strip()
    if expects_distribution:
        components = _split_components(plain)
        arguments = [
            item
            for weight, family, call in components
            for item in (weight or "1", f'"{COMPONENT_PREFIX}{family}"{call}')
        ]
        return _format_call(MIXTURE, arguments) if len(components) > 1 else text
    plain = plain.replace(r"\lbrace", "{").replace(r"\rbrace", "}")
    if re.fullmatch(_EMPTY_SET, plain):
        raise ReviewRequired("it is the empty set")
    if re.search(rf", ?(?:{_PLUS_MINUS})", plain) and not plain.endswith(("}", ")", "]")):  # 0, ±2
        plain = f"{{{plain}}}"
    pieces = [piece for operand in split_top_level(_UNION, plain) for piece in _split_set(operand.strip())]
    signed_pieces = [signed for piece in pieces for signed in _expand_signs(piece)]
    if len(pieces) > 1:
        return _format_call(SET, signed_pieces)
    if len(signed_pieces) > 1 and not _is_centred_interval(pieces[0]):
        return _format_call(SIGN_PAIR, signed_pieces)
    if pieces[0] != plain and re.search("[<>≤≥]|\\\\[lg]e", plain):  # {x : x > 0}
        return pieces[0]
    terms = split_top_level(r"(?<!\\):(?!=)", plain)
    if re.fullmatch(r"[A-Za-z ]{3,}", terms[0]):  # a heading
        return text
    terms = [add_brackets(term) for term in terms]
    if len(terms) > 2:
        total = " + ".join(terms)
        return "(" + ", ".join(f"{term}/({total})" for term in terms) + ")"
    return "/".join(terms) if len(terms) == 2 else text


def _format_call(name: str, arguments: list[str]) -> str:
    return f'"{name}"({", ".join(arguments)})'


def _split_set(text: str) -> list[str]:
    """Return the elements of `text` if it is in braces, or the condition of {x : condition}; else `text` alone."""
    unescaped = text.removeprefix("\\")
    if not (unescaped.startswith("{") and is_bracketed(unescaped)):
        return [text]
    content = unescaped[1:-1].removesuffix("\\")
    content = re.sub(r"^\s*\\?\w+\s*(?::|\||\\mid)(?=.*(?:[<>≤≥]|\\[lg]e))", "", content)
    return split_top_level(r"(?<!\\)[,;]|\bor\b", re.sub(_ELLIPSIS, _expand_ellipsis, content))


def _expand_ellipsis(match: re.Match[str]) -> str:
    """Return `0, 1, ..., 5` with all its integers, if it starts with consecutive ones."""
    first, second, last = int(match[1]), int(match[2] or int(match[1]) + 1), int(match[3])
    return ", ".join(map(str, range(first, last + 1))) if second == first + 1 <= last else match[0]


def _expand_signs(text: str) -> list[str]:
    if not re.search(f"{_PLUS_MINUS}|{_MINUS_PLUS}", text):
        return [text]
    return [re.sub(_MINUS_PLUS, other, re.sub(_PLUS_MINUS, sign, text)) for sign, other in ("-+", "+-")]


def _is_centred_interval(text: str) -> bool:
    """Return whether the parser reads `text` as it stands: as the interval `m ± d`, or as a relation."""
    operands = split_top_level(_PLUS_MINUS, text)
    has_relation = any(sign in text for sign in (ops.LT, ops.GT))
    return has_relation or (len(operands) == 2 and bool(operands[0].strip()) and not re.search(_MINUS_PLUS, text))


def rewrite_subscripted_family(text: str) -> str:
    """Return `χ²_k` as `χ²(k)`, and `t_ν(m, v)` as a call too, where v is the square of the scale."""
    match = re.fullmatch(_SUBSCRIPTED_FAMILY, text)
    if match is None:
        return text
    if not match["parameters"]:
        return f"{match['family']}({match['df']})"
    parameters = split_top_level(r"(?<!\\),", match["parameters"])
    if match["family"] != "t" or len(parameters) != 2 or "=" in re.sub(r"_\{.*?\}", "", match["parameters"]):
        return text
    return f"t({match['df']}, {parameters[0]}, sqrt({parameters[1]}))"


def rewrite_interval_indicators(text: str) -> str:
    """Return `I_{(0, 1)}(y)` as `I(0 < y < 1)`."""
    return re.sub(_INTERVAL_INDICATOR, _format_indicator, text)


def _format_indicator(match: re.Match[str]) -> str:
    opener, low, high, closer, point = match.groups()
    lower = "" if re.search("inf|∞", low) else f"{low} {'<' if opener == '(' else '<='} "
    upper = "" if re.search("inf|∞", high) else f" {'<' if closer == ')' else '<='} {high}"
    return f" I({lower}{point}{upper})" if lower or upper else ""


def is_named_distribution(text: str) -> bool:
    """Return whether `text` is `F(...)` or `w F(...) + v G(...)`, in named families and without a point `x |`."""
    if re.fullmatch(f"{_CHI_SQUARED}|{_STUDENT_OR_INVERSE}|{_CLOSED_UNIFORM}", text):
        return True
    components = _split_components(re.sub(_BRACKET_SIZE, "", text).strip())
    if len(components) == 1 and (components[0][0] or re.fullmatch(r"[A-Z]\([^,]*\)", text)):  # N(1 - p) is a product
        return False
    return bool(components) and not re.search(r"[|∣]|(?<!\\);|\\mid", text)


def _split_components(text: str) -> list[tuple[str, str, str]]:
    """Return the weight, the family and the bracketed parameters of each term of a mixture; none for other text."""
    from bayes_sym.distributions import find_family

    components = []
    for term in map(str.strip, split_top_level(r"\+", text)):
        openers = list(iterate_top_level_matches(r"\(", term))
        if not openers or not is_bracketed(term[openers[-1].start() :]):
            return []
        head, parameters = term[: openers[-1].start()], term[openers[-1].start() :]
        match = re.search(_FAMILY_NAME, head[-80:])
        name = match and (match["word"] or match["name"])
        family = name and find_family({"Γ": "Gamma", "𝒩": "N"}.get(name, name))
        if not match or not family:
            return []
        components.append(
            (re.sub(_TRAILING_OPERATOR, "", head.removesuffix(match[0]), count=1), family.name, parameters)
        )
    return components
