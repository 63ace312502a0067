"""Read the prose around a formula: its cross-references, and statements about what its equals sign means."""

import re

from bayes_sym.documents.context.chain import Chain

_MAX_LOOKBEHIND = 12  # statements
_SENTENCE_END = re.compile(r"[.?!]\s+")
_REFERENCE = re.compile(
    r"\\(?:eq|auto|c|C)?ref\s*\{([^{}]*)\}|@(eq-[\w-]+)|\\@ref\(([^()]+)\)|\{eq\}`([^`]+)`|\((\d[\d.]*)\)"
)


def _compile_phrases(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


# A word such as "error" or "false" that qualifies a noun, as in "the error function", is about the subject matter.
_NEGATION = _compile_phrases(
    r"(wrong|false|incorrect|erroneous|absurd|mistake|mistaken|(common|typical|spot the|find the) (error|slip))s?"
    r"(?= *([^\w\s-]|\n|$)| (is|to|in|that|would|here|because|since|when|for|unless|formula|identity|claim|step)\b)|"
    r"(wrongly|falsely|incorrectly|erroneously|mistakenly)(?! (class|label|reject|assign))|fallac\w+|tempt\w+|"
    r"contradict\w+|(not|\w+n't) (true|hold|write|correct|valid|follow|the case|conclude)|modulo|mod|in binary|in base"
)
_HYPOTHESIS = re.compile(r"\W*(?:If|When)\b|.*\b(?:[Ff]or|if|when|whenever)\s*$", re.DOTALL)
_CONDITION = re.compile(
    r"\b(?:iff|(?:only|exactly|precisely|holds?|equal(?:ity)?)\s+(?:if|when)|unless|provided(?: that)?)\W*$",
    re.IGNORECASE,
)
_COUNT_WORDS = {"single": 1, "one": 1, "two": 2, "pair": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
_COUNT = _compile_phrases(rf"(?:{'|'.join(_COUNT_WORDS)})(?! (?:can|may|gets?|has|obtains?|finds?|sees?)\b)")
_APPROXIMATION = _compile_phrases(r"approximately|roughly|to (an? \w+ approximation|(first|second|leading).order)")
_OMITTED_CONSTANT = _compile_phrases(r"up to|constant terms?|proportional\w*|dropp?\w*|ignor\w+|omitt?\w*|discard\w*")
_EXCHANGEABILITY = _compile_phrases(r"exchangeab\w+|identically|same distribution|i\.?i\.?d|symmetry")
_CONCLUSION = re.compile(
    r"[\s,]*(?:\w+[\s,:]+){0,8}?(?:so|gives?|giving|yields?|hence|thus|get|obtain|i\.e|is|or)\b[^.]*"
)
_MAX_DISPLAY_GAP, _MAX_INLINE_GAP = 24, 3  # words between an equation and its consequence


def find_cited_labels(chain: Chain, side_index: int) -> list[str]:
    text = f"{chain.formula.text_before} {chain.statement.sides[side_index].annotation}"
    return [label for groups in _REFERENCE.findall(text) for label in groups if label]


def is_negated(chain: Chain) -> bool:
    """Return whether the prose presents `chain` as false in real arithmetic, or as a question."""
    sentence = _SENTENCE_END.split(re.split(r"\n\s*\n", chain.formula.text_before.strip())[-1])[-1]
    suffix = re.split(r"\n\s*\n|(?<=\w)[.!]\s", chain.formula.text_after.strip())[0][:120]
    return suffix[:1] == "?" or bool(_NEGATION.search(f"{sentence}\n{_get_sentence_prefix(chain)}\n{suffix}"))


def is_hypothesis(chain: Chain) -> bool:
    """Return whether `chain` is in a sentence of the form "If ..., then ...", or follows "for", "if" or "when"."""
    return bool(_HYPOTHESIS.match(_get_sentence_prefix(chain)))


def is_introduced_as_condition(chain: Chain) -> bool:
    """Return whether `chain` directly follows a connective such as "if and only if"."""
    return bool(_CONDITION.search(chain.formula.text_before[-80:]))


def find_stated_counts(chain: Chain) -> list[int]:
    """Return the numbers that the prose before `chain` gives in words, as in "a single observation"."""
    text = f"{chain.formula.text_before[-200:]} {_get_sentence(chain)}"
    return sorted({_COUNT_WORDS[word.lower()] for word in _COUNT.findall(text)})


def is_called_approximate(chain: Chain) -> bool:
    return bool(_APPROXIMATION.search(_get_sentence(chain)))


def mentions_exchangeability(chain: Chain) -> bool:
    return bool(_EXCHANGEABILITY.search(f"{chain.formula.text_before[-200:]} {_get_sentence(chain)}"))


def mentions_omitted_constants(chain: Chain) -> bool:
    return bool(_OMITTED_CONSTANT.search(_get_sentence(chain)))


def is_introduced_as_conclusion(chain: Chain) -> bool:
    """Return whether a connective such as "so" asserts that `chain` follows from the previous formula."""
    return bool(_CONCLUSION.fullmatch(chain.formula.text_before))


def is_adjacent_to_previous(chain: Chain) -> bool:
    """Return whether only one short phrase separates `chain` from the previous formula."""
    text = chain.formula.text_before
    are_displays = chain.formula.is_display and chain.previous is not None and chain.previous.formula.is_display
    max_count = _MAX_DISPLAY_GAP if are_displays else _MAX_INLINE_GAP
    return 0 < count_words_before(chain) <= max_count and not _SENTENCE_END.search(text.strip(" .\n"))


def count_words_before(chain: Chain) -> int:
    """Return the number of words between the formula of `chain` and the previous formula."""
    return len(re.findall(r"[^\W\d]{2,}", chain.formula.text_before))


def _get_sentence_prefix(chain: Chain) -> str:
    """Return the prose of the sentence of `chain` that precedes it."""
    text, current = chain.formula.text_before, chain
    while current.previous and current.index > chain.index - _MAX_LOOKBEHIND and not _SENTENCE_END.search(text):
        if current.previous.formula is not current.formula:
            if current.previous.formula.is_display:
                break
            text = f"{current.previous.formula.text_before} {text}"
        current = current.previous
    return _SENTENCE_END.split(re.sub(r"\]\([^()]*\)", "", text))[-1]


def _get_sentence(chain: Chain) -> str:
    suffix = re.match(r"[\s,]*[a-z(][^.]*", chain.formula.text_after)
    return f"{_get_sentence_prefix(chain)} {suffix[0] if suffix else ''}"
