"""A claim that is written as a sentence: `log x <= x - 1 for x > 0`, `x > 1 ⟹ x^2 > 1`, `1/n → 0 as n → ∞`.

Only a text that is not one plain relation gets here.
"""

import re
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.chains import split_chain
from bayes_sym.parsing.listed_samples import has_ellipsis
from bayes_sym.parsing.problem import Problem, read_assumptions, read_problem
from bayes_sym.printing.text import to_text
from bayes_sym.runtime.errors import Unreadable

_PROSE_COMMAND = (  # not a name such as \text{bias}
    r"\\(?:text(?:rm)?|mathrm|mbox)\s*\{(?=[^{}]*[ ,]|(?:for|iff?|then|where|when|and|or|as|at|with)\})([a-z ,]+)\}"
)
_MARKUP = (
    r"\\(?:begin|end)\{(?:equation|align|aligned|gather|split|displaymath)\*?\}|\\(?:label|tag)\{[^{}]*\}"
    r"|\\nonumber\b|\\notag\b|\\\\\s*(?=&\s*(?:[=<>]|\\[lg]e))|^\s*\\[\[(]|\\[\])]\s*$|\$"
)
_UNIVERSAL = r"(?:\\forall\b|∀|\b[Ff]or (?:all|every|each|any)\b)"
_IMPLIES = r"\\(?:implies|Rightarrow|Longrightarrow)\b|(?<![<=])==?>|[⇒⟹]"
_ARROW = r"\\(?:to|rightarrow|longrightarrow)\b|->|→"
_BEFORE_CONDITION = rf"{_UNIVERSAL}|(?<!only )\b(?:for|if|where|when(?:ever)?|provided(?: that)?|at|with)\s"
_LEADING_CONDITIONS = (  # what stands before and after a condition that precedes the claim
    (r"(?:[Ii]f|[Ll]et|(?:[Ss]uppose|[Aa]ssume)(?: that)?)\s", r"\b[Tt]hen\b"),
    (rf"{_UNIVERSAL}|[Ff]or\s", r":|(?<!\\),(?=[^,]*$)"),
    ("", _IMPLIES),
)
_SET_OPERATOR = r"\\(?:cup|cap|setminus|subseteq)\b|[∪∩∖⊆]"
_RANGE_OPS = (ops.SYMBOL, ops.INDEX, ops.NUMBER, ops.NEG, ops.DIV, ops.CONSTANT, ops.TUPLE, ops.FORALL, ops.INTEGER)


def read_sentence(text: str, assume: tuple[str, ...]) -> tuple[Problem, tuple[Expr, ...]]:
    """Return the problem of the claim `text` under `assume`, and the further assumptions that `text` states."""
    claim, conditions = _split_sentence(text)
    problem = read_problem((claim,), assume + conditions)
    if has_ellipsis(claim):  # 1 + 2 + ... + n has at least one term
        expr = problem.interpretations[0].exprs[0]
        bounds = [part.args[2:] for part in get_nodes(expr) if part.op in (ops.SUM, ops.PRODUCT)]
        names = get_free_symbols(expr) - set().union(*map(get_free_symbols, problem.interpretations[0].assumptions))
        conditions += tuple(
            f"{to_text(high)} >= {low.p}"
            for low, high in bounds
            if set() < get_free_symbols(high) <= names and low.op is ops.NUMBER
        )
        problem = read_problem((claim,), assume + conditions)
    return problem, tuple(read_assumptions(conditions))


def _split_sentence(text: str) -> tuple[str, tuple[str, ...]]:
    """Return the relation that `text` claims, and the conditions that it states."""
    claim, condition = _split_condition(re.sub(_PROSE_COMMAND, r" \1 ", re.sub(_MARKUP, " ", text)).strip())
    condition = re.sub(
        r"^(?:all )?(?:(real|(?:positive )?integer)s? (?:numbers? )?(\S+)$)?",
        _swap_words,
        _strip_punctuation(condition),
    )
    is_trivial = re.fullmatch(r"\\?[A-Za-z]+(?:, ?\\?[A-Za-z]+)*|", condition)  # as in "for all x, y"
    return _rewrite_set_relation(_rewrite_limit(_strip_punctuation(claim))), () if is_trivial else (condition,)


def _swap_words(match: re.Match[str]) -> str:
    return f"{match[2]} {match[1]}" if match[1] else ""


def _split_condition(text: str) -> tuple[str, str]:
    for opener, separator in _LEADING_CONDITIONS:
        if (start := re.match(opener, text)) and len(parts := _split_outside_brackets(separator, text)) == 2:
            return parts[1], parts[0][start.end() :]
    is_piecewise = re.search(r"\b(?:otherwise|else)\b", text) or len(re.findall(r"\bif\b", text)) > 1
    if not is_piecewise and len(parts := _split_outside_brackets(_BEFORE_CONDITION, text)) == 2:
        return parts[0], parts[1]
    if (
        len(parts := _split_outside_brackets(r"(?<!\\)[,;]|\\q?quad|\s(?=\([^()]*(?:[<>≤≥]|\\[lg]e)[^()]*\)$)", text))
        == 2
    ):
        condition = re.sub(r"^\((.*)\)$", r"\1", _strip_punctuation(parts[1]))
        if len(split_chain(parts[0])) > 1 and _is_range(condition) and not _is_range(parts[0]):
            return parts[0], condition
    return text, ""


def _split_outside_brackets(separator: str, text: str) -> list[str]:
    """Return the text before and after the first match of `separator` that no bracket encloses, or else `[text]`."""
    depth = 0
    for match in re.finditer(rf"(?P<open>[(\[{{]|\\begin\b)|(?P<close>[)\]}}]|\\end\b)|{separator}", text):
        depth += bool(match["open"]) - bool(match["close"])
        if not (depth or match["close"] or match["open"]):
            return [text[: match.start()], text[match.end() :]]
    return [text]


def _strip_punctuation(text: str) -> str:
    return re.sub(r"^(?:[\s,;]|\\q?quad|\\[ ,;])+|(?<![\s,;])(?:[\s,;]|\\q?quad|\\[ ,;]|(?<!\.)\.(?!\.))+$", "", text)


def _is_range(text: str) -> bool:
    """Return whether `text` only bounds symbols, as 0 < p < 1 and |r| < 1 do. Any other relation may be a claim."""
    with suppress(Unreadable):
        nodes = [part for item in read_assumptions(text) for part in get_nodes(item)]
        return all(
            part.op in (*_RANGE_OPS, ops.LT, ops.LE, ops.GT, ops.GE, ops.NE) or part.name == "abs" for part in nodes
        )
    return False


def _rewrite_limit(claim: str) -> str:
    """Return `claim` in the notation of limits, if it has the form `f → a as x → b`."""
    parts = [
        part for side in _split_outside_brackets(r"\sas\s", claim) for part in _split_outside_brackets(_ARROW, side)
    ]
    if len(parts) != 4 or len(split_chain(claim)) > 1:
        return claim
    body, value, variable, point = map(_strip_punctuation, parts)
    return f"lim_{{{variable} → {point}}} ({body}) = {value}"


def _rewrite_set_relation(claim: str) -> str:
    """Return a relation between events as the claim that their difference has probability 0, for every distribution."""
    sides = _split_outside_brackets(r"=|\\subseteq\b|⊆", claim)
    if len(sides) != 2 or not re.search(_SET_OPERATOR, claim):
        return claim
    if re.search(
        r"[A-Za-z]\}?(?:\\left)?[(\[]", re.sub(_SET_OPERATOR, " ", claim)
    ):  # a function of events, as P(A ∪ B)
        return claim
    operator = r"\triangle" if "=" in claim else r"\setminus"
    return f"P(({sides[0]}) {operator} ({sides[1]})) = 0"
