"""Split a line into words and formulas."""

from __future__ import annotations

import re
from typing import NamedTuple

from bayes_sym.core.names import split_name
from bayes_sym.grading.answer.notation.brackets import is_bracketed, split_top_level
from bayes_sym.grading.answer.notation.units import parse_unit
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.grading.answer.syntax.lexicon import is_neutral
from bayes_sym.parsing.lexer import split_word, tokenize
from bayes_sym.parsing.spellings import LETTERS, PROSE, WORDS
from bayes_sym.runtime.timeouts import checkpoint

PUNCTUATION = frozenset(",;:.!")

_TEXT_COMMAND = r"\\(?:text\w*|mbox)\{([A-Za-z ,.:'’-]*)\}(?!\s*(?:\\left)?[(\[_])"
_WORD = r"[A-Za-z]+(?:['’-][A-Za-z]{2,}|['’][a-z]?)*|[A-Za-z]-[a-z]{3,}|i\.e|e\.g"
_WORD_WITH_NUMBER = (
    r"\d+(?:-(?!sigma|theta|alpha|beta|lambda|gamma)[a-z]{3,})+|\d*(?:1st|2nd|3rd|\dth)|\(\w\+1\)-?(?:th|st)"
)
_ABBREVIATIONS = frozenset("approx i.e e.g eq eqn ex ch sec fig vs".split())
_PUNCTUATING_DASH = (  # a minus sign may precede a short noun phrase, as in "1 - the prior"
    r" (?:--+|—|→|->|[-–](?= (?:(?:the|an?)(?: \w+){3}|they|it|this|so|by|see|which|that|about|very|quite|much"
    r"|\w+ly)\b))"
    r" (?=[A-Za-z]{2}|a )"
)
_HEADING_DASH = r"(?i)^(ans|answer|(?:problem|question|exercise) \d+[a-h]?) [-–] "
_ENDS_WITH_OPERATOR = r"(?:[-−+*/×·^±]|\\cdot|\\times|\\pm)$"
_STARTS_WITH_OPERATOR = r"[+*/×·^±]|[-−]$|\\(?:cdot|times|pm)"
_RELATION = r"[=≈~∝<>≤≥∈]|\\(?:approx|sim|propto|in|[lg]eq?)\b"
_OPERATOR = f"{_STARTS_WITH_OPERATOR}|{_RELATION}"
_PREFIX_FUNCTIONS = frozenset("log ln lg exp sqrt sin cos tan infinity inf".split())
_HOMOGRAPHS = frozenset(("that", "what", "somewhat", "bar"))  # not t̂ and ŵ
_NUMBERED_NOUNS = frozenset(
    "model hypothesis problem question exercise part step state coin case action eq eqn equation lecture slide chapter "
    "section example theorem figure table".split()
)
_RESTATEMENT = r"(?i)\((?:i\.e|about|approx|roughly|or\b|that is|which is|.*(?:answer|should|must|meant|get|got|give))"
_PROSE_IN_BRACKETS = (
    r"\((?:(?:I|\d[\d./]*%?(?= [A-Za-z]{2})|[A-Za-z'’.]{2,})[ ,]+[^()]*|[\d.]+ ?(?:s\.? ?f|d\.? ?p|decimal|sig)[^()]*"
    r"|[A-Z]?[a-z]{4,}|tie)\)"
)


class Segment(NamedTuple):
    text: str  # a word in lowercase, a punctuation mark, or a formula as typed
    is_formula: bool = False


def split_segments(line: str, vocabulary: Vocabulary) -> list[Segment]:
    """Return the words, punctuation marks and formulas of `line`. A formula includes its unit."""
    line = re.sub(r"(?<![_^{])" + _TEXT_COMMAND, r" \1 ", line)
    line = re.sub(r"^OR\b|(?<=[Tt]he )OR\b|(?<=an )OR\b|\bOR(?= ?[=≈]| is )", "odds-ratio", line)
    line = re.sub(r"(?<=\d) : (?=\d)", ":", line).replace("proportional to", "∝").replace("plus or minus", "±")
    line = line.replace(" w.p. ", " with probability ")
    line = re.sub(r"(?i)\b(?:because of|due to|thanks to|according to)\b", "by", line)  # prepositions, not conjunctions
    line = re.sub(_HEADING_DASH, r"\1: ", re.sub(r"(?<=[A-Za-z]{3}) (?:→|->|=>) ", ": ", line))
    line = re.sub(r"(?<=\d)-fold\b", "", line)
    line = re.sub(_PUNCTUATING_DASH, lambda dash: ", " if _is_before_words(dash, vocabulary) else dash[0], line)
    line = re.sub(r"(?<= )\[([A-Za-z]{2,}[A-Za-z ]*)\]", r"(\1)", line)
    chunks = _split_chunks(re.sub(r"(?<=[A-Za-z]{3}):(?=[^\s=])", ": ", line))
    segments: list[Segment] = []
    for index, chunk in enumerate(chunks):
        checkpoint()
        previous, following = chunks[index - 1] if index else "", "".join(chunks[index + 1 : index + 2])
        is_after_formula = bool(segments) and segments[-1].is_formula
        if chunk in PUNCTUATION or chunk == "(":
            segments.append(Segment(chunk))
        elif segments and not is_after_formula and _is_identifier(chunk, segments[-1].text, following, vocabulary):
            segments.append(Segment(chunk.lower()))
        elif is_after_formula and _continues_unit(previous, chunk, chunks[index + 1 : index + 3]):
            segments[-1] = Segment(f"{segments[-1].text} {chunk}", True)
        elif _is_word(chunk, previous, following, vocabulary):
            segments.append(Segment(chunk.lower().replace("’", "'")))
        elif is_after_formula:
            segments[-1] = Segment(f"{segments[-1].text} {chunk}", True)
        else:
            segments.append(Segment(chunk, True))
    return segments


def _is_before_words(dash: re.Match[str], vocabulary: Vocabulary) -> bool:
    """Return False if `dash` is a minus sign before a product of the key's symbols, such as `a n x` or `by`."""
    first, second, third = (*dash.string[dash.end() :].split(maxsplit=3), "", "")[:3]
    if first != "a" and not vocabulary.names.issuperset(first):
        return True
    return second.isalpha() and _is_word(second, first, third, vocabulary)


def _split_chunks(line: str) -> list[str]:
    """Split `line` at spaces outside brackets, and detach punctuation. Words in brackets become a clause."""
    chunks: list[str] = []
    for chunk in filter(None, split_top_level(r"\s+|\\[,;: ]|\\q?quad", line)):
        core = chunk.rstrip(",;:." if re.search(r"[\d)\]}]!|(?<![A-Za-z'’])\w!", chunk) else ",;:.!")
        is_prose = re.fullmatch(_PROSE_IN_BRACKETS, core) and not _has_only_notation(core)
        is_equation = chunks and re.search(r"[\d%]$", chunks[-1]) and re.fullmatch(r"\([^\W\d][^()]*[=≈<>].*\)", core)
        if is_bracketed(core) and (is_prose or is_equation):
            is_aside = re.search(r"\d", core) and not re.match(_RESTATEMENT, core)  # "(" subordinates its values
            for inner_chunk in (",", *_split_chunks(core[1:-1])):
                chunks += [inner_chunk, "("] if is_aside and inner_chunk == "," else [inner_chunk]
            chunks.append(",")
        elif core:
            chunks.append(core)
        if core != chunk and core.lower() not in _ABBREVIATIONS:
            chunks.append(chunk[-1])
    return chunks


def _has_only_notation(text: str) -> bool:
    return all(token.kind not in ("word", "bad") for token in tokenize(text))


def _is_identifier(chunk: str, noun: str, following: str, vocabulary: Vocabulary) -> bool:
    """Return whether `chunk` only tells which `noun` is meant, as in "machine B", "model M1" and "urn 2"."""
    pattern = r"[A-Z]_?\d?|\d+(?:\.\d+(?<=[1-9]\.\d))?" if noun in _NUMBERED_NOUNS else r"[A-Z]_?\d?|\d"
    if not re.fullmatch(pattern, chunk) or chunk in vocabulary.names or re.match(_OPERATOR, following):
        return False
    is_count = chunk.isdigit() and re.fullmatch(r"[a-z]{2,}[^aisu]s", following) is not None  # "order 3 cakes"
    is_count &= following not in ("gets", "gives", "wins", "yields", "scores", "needs", "shows")
    return noun in _NUMBERED_NOUNS or not (is_count or is_neutral(noun) or noun.endswith(("s", "ed")))


def _continues_unit(previous: str, chunk: str, later_chunks: list[str]) -> bool:
    following = "".join(later_chunks[:1])
    if chunk.lower() in ("percent", "cent") or (chunk, following) == ("per", "cent"):
        return True
    if chunk == "per":
        return parse_unit(following) is not None
    if following == "per" and parse_unit(later_chunks[-1]):  # "calls per minute"
        return True
    return parse_unit(chunk) is not None and (len(chunk) > 2 or previous[-1:].isdigit())


def _is_word(chunk: str, previous: str, following: str, vocabulary: Vocabulary) -> bool:
    """Return whether `chunk` is prose. Letters beside an operator, or that spell a name of the key, are not."""
    if chunk == "choose":  # "n choose k", but "we choose k"
        return not re.fullmatch(r".*[\d)]|[^\WI]|[(\w][-+\w]*[-+]\w", previous)
    if chunk in _PREFIX_FUNCTIONS:  # "log x", but "the log of x"
        return following not in {"a", "sum", "prod", *_PREFIX_FUNCTIONS} and _is_word(following, "", "", vocabulary)
    if chunk.lower() in ("beta", "gamma") and following in ("prior", "posterior", "distribution", "family", "density"):
        return True
    if following[:1].isalpha() and re.fullmatch(_WORD_WITH_NUMBER, chunk):  # "a 70-year-old has"
        return True
    if not re.fullmatch(_WORD, chunk) or chunk in LETTERS:
        return False
    if re.search(_ENDS_WITH_OPERATOR, previous) or re.match(_STARTS_WITH_OPERATOR, following):
        return False
    if chunk in ("I", "a", "A"):
        is_before_word = re.fullmatch(r"[A-Za-z'’-]{2,}", following) is not None and following not in LETTERS
        is_before_value = (
            chunk != "I" and re.match(r"[\d.]+\d|\d%|\d/\d|1$|(?:[A-Z]|[a-z]{4})[\w-]*\(", following) is not None
        )
        is_operand = re.search(f"(?:{_RELATION})$", previous) or (
            chunk in vocabulary.names and following in (*PROSE, "over", "divided", "times", "plus", "minus")
        )
        return (is_before_word or is_before_value) and not is_operand
    letters = set(chunk) - set("'’")
    if len(chunk.rstrip("'’")) == 1 or (chunk[1] in "'’" and letters <= vocabulary.names):  # v' and X'y are transposes
        return False
    if chunk.lower() in PROSE or chunk.isupper() and not set(chunk) <= vocabulary.names or not chunk.isalpha():
        return True
    if chunk.lower() in WORDS:  # "sum x_i", but "the sum is"
        return not re.match(r"[(\[]|\w_", following) or chunk.lower() in ("in", "mean")
    names = {token.value for token in split_word(chunk) if token.kind == "name"}
    is_known_product = names <= {split_name(name).base for name in vocabulary.names} | vocabulary.sequences
    has_vowel = len(chunk) > 2 and re.search("[aeiou]|y$", chunk.lower()) is not None
    return chunk.lower() in _HOMOGRAPHS or (has_vowel and not is_known_product and not chunk.endswith(("bar", "hat")))
