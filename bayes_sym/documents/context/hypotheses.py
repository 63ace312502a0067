"""Find the hypotheses that a document states about its names: a type, a sign, a symmetry or an independence."""

import re
from collections.abc import Iterator, Sequence

from bayes_sym.documents.extraction.formulas import Formula
from bayes_sym.documents.extraction.tex_tokens import join_tokens

ARRAY_NOUN = re.compile(r"matri[xc]|vector", re.IGNORECASE)
SYMMETRY = re.compile(r"(?<![\w-])(?<!not )(?<!cross )(?:symmetric|covariance|precision|positive[ -]definite)", re.I)

_POSITIVE = r"(?<![\w-])(?<!not )(?<!log )(?:positive|non-?negative|standard deviation|variance|precision|scale|rate)s?"
_POSITIVE_BEFORE = re.compile(rf"{_POSITIVE}(?:\s+(?:real|number|constant|integer|parameter|scalar)s?)*\s*$")
_POSITIVE_AFTER = re.compile(rf"\s+(?:is|are|be|denotes?)\s+(?:(?:an?|the|strictly|both|all)\s+)*{_POSITIVE}\b")
_TWO_VALUES = re.compile(
    r"binary|indicator|boolean|dichotomous|one-hot|(?:0|zero) or (?:1|one)|plus or minus|Bern|\\pm\s*1"
    r"|\{\s*(?:0\s*,\s*1|[-+]?1\s*,\s*[-+]?1)\s*\\\}",
    re.IGNORECASE,
)
_LIST_SEPARATOR = re.compile(r"[\s,]*(?:and)?\s*")
_SENTENCE_END = re.compile(r"[.;?!]\s")
_INDEPENDENCE_AFTER = re.compile(r"\s+(?:are|be)\s+(?:two\s+|mutually\s+)?independent\b(?![^.]*\b(?:of|given|if|cond))")
_INDEPENDENCE_BEFORE = re.compile(r"(?<!not )(?<!ally )(?<!wise )\bindependent\s+(?:random\s+variables\s+)?$")
_PERPENDICULAR = re.compile(r"(?:\\perp\s*(?:\\!\s*)*)+|\\indep\b|\\ci\b|\\Perp\b|⊥|⫫")


def iterate_described(formulas: Sequence[Formula], description: re.Pattern[str]) -> Iterator[Formula]:
    """Yield the inline formulas beside a match of `description`, and those listed with one, as in "A and B"."""
    for group in _group_lists(formulas):
        before, after = _SENTENCE_END.split(group[0].text_before)[-1], _SENTENCE_END.split(group[-1].text_after)[0]
        if description.search(f"{before[-25:]} {after[:40]}"):
            yield from group


def iterate_called_positive(formulas: Sequence[Formula]) -> Iterator[Formula]:
    """Yield the inline formulas of phrases such as "for positive a and b" and "s is the standard deviation"."""
    for group in _group_lists(formulas):
        if _POSITIVE_BEFORE.search(group[0].text_before[-60:]) or _POSITIVE_AFTER.match(group[-1].text_after):
            yield from group


def iterate_two_valued(formulas: Sequence[Formula]) -> Iterator[Formula]:
    """Yield the formulas that start with a variable with two values, as in x ∈ {0, 1} and "the indicator z"."""
    yield from iterate_described(formulas, _TWO_VALUES)
    yield from (formula for formula in formulas if _TWO_VALUES.search(join_tokens(formula.tokens)))


def iterate_independences(formulas: Sequence[Formula]) -> Iterator[tuple[Formula, str]]:
    """Yield each statement of independence, in the notation of an assumption, with its formula."""
    for group in (group for group in _group_lists(formulas) if len(group) > 1):
        if _INDEPENDENCE_AFTER.match(group[-1].text_after) or _INDEPENDENCE_BEFORE.search(group[0].text_before[-50:]):
            names = [join_tokens(formula.tokens) for formula in group]
            for index in range(1, len(names)):
                yield group[0], rf"{', '.join(names[:index])} \perp {names[index]}"
    for formula in formulas:
        if any(_PERPENDICULAR.match(token.text) for token in formula.tokens):
            yield formula, _PERPENDICULAR.sub(r" \\perp ", join_tokens(formula.tokens).rstrip(".,"))


def _group_lists(formulas: Sequence[Formula]) -> list[list[Formula]]:
    groups: list[list[Formula]] = []
    for formula in (formula for formula in formulas if not formula.is_display):
        if not groups or not _LIST_SEPARATOR.fullmatch(formula.text_before):
            groups.append([])
        groups[-1].append(formula)
    return groups
