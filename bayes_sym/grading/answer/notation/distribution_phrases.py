"""Rewrite a distribution that is described in words, as in "normal with mean m and variance v"."""

from __future__ import annotations

import re

from bayes_sym.distributions import find_family
from bayes_sym.grading.answer.notation.brackets import split_top_level
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary

_PHRASE = (
    r"(?i)\b(?:an? (?=\w\w))?(?P<family>(?:(?:inverse|inv|negative|log|half|beta|chi|student'?s?)[- ])?"
    r"(?!distribut|density|posterior|with)[a-z]+?)(?:ly)?"
    r"(?:[- ](?:distribution|distributed|density|posterior|random variable))*"
    r"(?:,? (?:now |but |again )*with |[,.:;]?\s+(?=(?:shape|mean|parameter|cent(?:er|r)ed|(?:posterior )?(?:[an]|α"
    r"|alpha"
    r"|df) ?=)))"
    r"(?:(?:updated |new |posterior )?parameters? )?"
)
_END_OF_PARAMETERS = r"(?i)\.?$|\. (?!variance|rate|scale|sd|standard dev|precision)"
_NAMED_PARAMETER = (
    r"(?i)(?:an? |the |same |posterior )*(?P<word>shape|rate|scale|mean|variance|var|sd|standard (?:deviation"
    r"|error)|precision|location"
    r"|cent(?:er|r)ed (?:at|on)"
    r"|size|trials|(?:success )?probability|degrees of freedom|df)(?: parameter)?\b(?: of| equal to| is|:)? ?"
    r"(?:\S{0,12} ?= ?)?(?P<value>.+)"
)
_TRAILING_NAME = r"(?P<value>.+) (?P<word>degrees of freedom|d\.?f|trials)"
_PARAMETER_WORD = "(?:shape|rate|scale|mean|variance|var|sd|precision)"
_OPERAND = r"(?:[^(),=]|\([^(),]*\))+"
_COMPONENT = r"[A-Z][A-Za-z]*\([^()]+\)"
_SPELLINGS = (
    (r"(?:\\?Gamma|Γ)(?:\^\{?-1\}?|⁻¹)(?= ?(?:\\left)?\()", " InvGamma"),
    (r"((?:^|, )(?:[Pp]rior|[Pp]osterior|likelihood)) (?=[A-Z][a-z]*\()", r"\1 = "),
    (r"(?<=[^\W\d])\^?\*(?= ?[,)=])", "_star"),
    (r"(?<=amma\()s ?=([^,]+), ?r ?=", r"shape =\1, rate ="),
    (r"\binverse scale\b", "rate"),
    (r"(?<=[a-z]) ?[Dd]istribution ?(?=[(\[])", ""),
    (r"(?<=[(,]) ?(\\?[^\W\d_]+)(?:['′]|_\{?(?:n|new|post|star)\}?) ?=(?= ?[\d.]+[,)])", r"\1 ="),
    (r"([A-Za-z]+\([^()]+\)),? with (?:weight|probability) ([\d./]+)", r"\2 \1"),
    (r"(?:(?:[Aa] )?mixture(?: of|:)? )?([\d./]+ [A-Za-z]+\([^()]+\))(?:,? and|[,;]) (?=[\d./]+ [A-Z])", r"\1 + "),
    (rf"([(,] ?{_PARAMETER_WORD})(?: (?=[\d.]+[/\d]*[,)]|[^=,( ][^=, ]*\)$)|: )", r"\1 = "),
    (r"(?<=,) ?(?:\\?(?:sigma|tau)|[στ])(?:_\{?\w+\}?|[₁ₙ])?(?:²|\^\{?2\}?) ?=(?=[^=(]*\))", " variance ="),
    (
        rf"\(({_OPERAND}), ?({_OPERAND})\),? (?:where \2 is the |\(|in (?:the )?shape-)"
        r"(sd|scale|precision)(?: form|\))?\.?$",
        r"(\1, \3 = \2)",
    ),
    (r"(?<=\)) \((?:with )?(mean|mode|variance)(?: =| of)? ([\d./]+)\)\.?$", r"\n\1 = \2"),
    (
        rf"(?:[Aa] )?mixture of ({_COMPONENT}) and ({_COMPONENT}),? with weights ([\d./]+) and ([\d./]*\d)",
        r"\3 \1 + \4 \2",
    ),
    (
        r"(?i)(?:an? )?scaled[- ]inv(?:erse)?[- ]chi[- ]squared? with (.+?) degrees of freedom and scale (.+?)(?=\.?$)",
        r"Scaled-Inv-chi^2(df = \1, \2)",
    ),
    (r"(?<![^=~ ])(-?[\d.]+) ?\+ ?([\d.]+) ?[*·×]? ?t_\{?(\d+)\}?$", r"StudentT(df = \3, location = \1, scale = \2)"),
    (r"(?<=[a-z]) again\b|(?<=[a-z]),(?= with)", ""),
    (r"(?<=distributed) (?:around|about) ", " with mean "),
    (rf"\(({_OPERAND}),({_OPERAND})\) [(\[]({_PARAMETER_WORD})[,/-] ?({_PARAMETER_WORD})[)\]]", r"(\3 = \1, \4 = \2)"),
    (r"(?<=niform)(?:ly)? (?:distribut\w+ )?(?:on|over) (?:the interval )?(?=[(\[])", ""),
    (r"(?<=niform)(?:ly)? (?:distribut\w+ )?(?:between|from) (\S+) (?:and|to) (\S+?)(?=\.?$)", r"(\1, \2)"),
    (r"(?i)\bstandard (?:normal|gaussian)(?: distribution)?(?=\.?$)", "N(0, 1)"),
    (r"\\(?:overset|stackrel)\{[ad]\}\{(?:=|\\to|\\rightarrow)\}|(?:→|->)[dᵈ]", "~"),
)
_ABBREVIATION = r"(?:^|(?<=~)|(?<=~ )|(?<=sim ))[A-Z][a-z]?(?=\([^()|]*\)\.?$)"  # B(n, p) for a binomial key
_EVALUATED_PARAMETERS = r"(?P<family>[A-Za-z-]+)\((?P<parameters>[^()]*\d ?= ?[-\d][^()]*)\)(?=\.?$)"
_DECIMAL_COMMAS = r"[^.;]*\([-\d, ]+;[-\d,; ]+\)"  # N(10,4; 0,8)
_UPDATE_MARK = r"(?:['′]|_(?:n|new|post|star)) *$"  # as in α* for the posterior's α
_PARAMETER_NAMES = {
    "standard deviation": "sd",
    "standard error": "sd",
    "d.f": "df",
    "success probability": "p",
    "degrees of freedom": "df",
}


def rewrite_distribution_phrases(text: str, vocabulary: Vocabulary) -> str:
    return "\n".join(_rewrite_line(line, vocabulary.reference.name) for line in text.split("\n"))


def _rewrite_line(line: str, key_family: str) -> str:
    """Return `line` with such a phrase as `Family(name = value, ...)`. `key_family` may be the course's own."""
    for pattern, replacement in _SPELLINGS:
        line = re.sub(pattern, replacement, line)
    if re.fullmatch(_DECIMAL_COMMAS, line):
        line = re.sub(r"(?<=\d),(?=\d)", ".", line)
    line = re.sub(_ABBREVIATION, lambda name: key_family if key_family.startswith(name[0]) else name[0], line)
    line = re.sub(_EVALUATED_PARAMETERS, _keep_final_values, line)
    for phrase in re.finditer(_PHRASE, line):
        family = find_family(phrase["family"])
        name = family.name if family else phrase["family"].capitalize()
        if name == key_family or (family and (len(phrase["family"]) > 2 or " with " in phrase[0])):
            text = re.split(_END_OF_PARAMETERS, line[phrase.end() :])[0]
            parameters = map(_format_parameter, split_top_level(r",? (?:and|with) |[,;] ?|\. ", text))
            return f"{line[: phrase.start()]}{name}({', '.join(parameters)}){line[phrase.end() + len(text) :]}"
    return line


def _keep_final_values(call: re.Match[str]) -> str:
    """Return `Beta(a = 2 + 3 = 5, 1 + 6 = 7)` without the arithmetic that leads to each parameter."""
    if not find_family(call["family"]):
        return call[0]
    parameters = []
    for parameter in split_top_level(",", call["parameters"]):
        first, *others = split_top_level("=", parameter)
        is_name = not re.search(r"[-+*/]", first)
        parameters.append(f"{first}={others[-1]}" if others and is_name else [first, *others][-1])
    return f"{call['family']}({','.join(parameters)})"


def _format_parameter(text: str) -> str:
    named = re.fullmatch(_NAMED_PARAMETER, text.strip()) or re.fullmatch(_TRAILING_NAME, text.strip())
    sides = split_top_level("[=≈]", named["value"] if named else text)
    if named:
        word = "mean" if named["word"].startswith("cent") else named["word"].lower()
        return f"{_PARAMETER_NAMES.get(word, word)} = {sides[-1]}"
    return f"{re.sub(_UPDATE_MARK, '', sides[0])} = {sides[-1]}" if sides[1:] else text
