"""Split a formula into tokens. An invalid character becomes a token too, for which the parser raises the error."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

from bayes_sym.core.names import ACCENTS, GREEK
from bayes_sym.parsing.spellings import LETTERS, PROSE, SIGNS, SIZE_COMMAND, WORDS
from bayes_sym.runtime.errors import Unreadable

MAX_LENGTH = 10_000


class Token(NamedTuple):
    kind: str
    value: str = ""
    style: str = ""  # "command", "upright", or "sized" for a bracket after \left and the like
    lead: int = 0  # the character count of the spacing before it
    width: int = 0  # its character count, that spacing included


class Span(NamedTuple):
    token: Token
    start: int  # the character offset of the token, after the spacing before it
    end: int


END = Token("end")
_END_PADDING = (END,) * 8  # the longest lookahead of the grammar
OPENERS = frozenset(("(", "[", "{", "open"))
CLOSERS = frozenset((")", "]", "}", "close"))

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵃᵇᶜᵈᵉᶠᵍʰʲᵏˡᵐᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴺᴷᴹᴸᵀᵅᵝᵞᵟᶿ"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼᵣᵤᵥ"
_SPACING = (
    r"(?:[\s$&▒\u200b\u2061\u2062\ufeff]|\\(?:[,;:! ()\[\]>\n]|(?:q?quad|(?:display|text|script)style|(?:no)?limits"
    r"|boxed|mathbf(?!\{1\})|boldsymbol|bm|vec|mathit|mathop|rm|bf|thinspace|funcapply|naryand)(?![A-Za-z]))"
    r"|\\(?:(?:text)?color|hspace|phantom|label|tag)\{[^{}]*+\}|\\text\{ *+\}"
    r"|(?:np|numpy|math|sp|sympy|scipy|special)\.(?=[a-z]))*+"
)
_BEFORE_OPERAND = r" ?(?=[-+*/^(){},0-9a-l])"  # the commonest matches of `_SPACING`, found in half the time
_FONT = r"\\(?:text(?:rm|it|bf|sf|normal)?|mbox|operatorname\*?|math(?:rm|cal|scr|bb|bbm|sf|ds|bf))(?![A-Za-z])\s*"
_THOUSANDS = r"[1-9][0-9]{0,2}(?:\{,\}[0-9]{3}(?![0-9]))+(?:\.[0-9]+)?"
_LEXEMES = (
    r"[-+](?![>/])|[(){},/]|[A-Za-z](?![A-Za-z])|\^(?![*\\]|\{[*\\])",  # the commonest first
    r"[0-9]+ ?[¼-¾⅐-⅞]",
    _THOUSANDS,
    r"(?:[0-9]+(?:\\,[0-9]{3}(?![0-9]))*(?:(?:\.(?!\.)|\{,\})[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?(?:\s*(?:\\,)?\\?%)?",
    r"\\underset\{[^{}]*\}\{(?=(?:\\operatorname\*?\{)?\\?arg)(?:[^{}]|\{[^{}]*\})*\}",
    rf"(?:\\?arg(?:\s|\\[,!;])*\\?m(?:ax|in)|(?:{'|'.join(ACCENTS)})_|log1p|expm1)",
    r"[A-Za-z]+",
    rf"{SIZE_COMMAND}(?:\\[A-Za-z]+|\\?.)",
    rf"{_FONT}(?:\{{[^{{}}]*\}}|\{{\\mathrm\{{[A-Za-z]+\}}\}}|[A-Za-z1])",
    "〖[A-Za-z]{2,}〗",
    r"\\(?:overset|stackrel)\{(?:[^{}]|\{[^{}]*\})*\}\{\\sim\}",
    r"\\not=|\\[A-Za-z]+|\\.",
    r"\^(?:\*|\{\*\}|\\(?:ast|star|prime)|\{\\(?:ast|star|prime)\})",
    r"_(?:hat|bar|star|tilde)(?![A-Za-z])",
    "{LABEL}",
    r'"[A-Za-z][A-Za-z0-9]*"',
    r"[⁰¹²³⁴⁵⁶⁷⁸⁹]++[⁄/][₀-₉]+",
    rf"[{_SUPERSCRIPTS}]+|[{_SUBSCRIPTS}]+",
    r"\*\*|\+/-|=/=|<?==?>|[<>!=:~]=|<>|->|\.\.\.|.|$",
)
_LABEL_START = re.compile(r"_[A-Za-z][A-Za-z0-9]")
_WORD_LABEL = r"_[A-Za-z][A-Za-z0-9]++(?!_(?!hat|bar|star))"
# In LaTeX, `x_iy` is x_i times y.
_LATEX_LABEL = r"_(?:[A-Za-z]{3,}+|[A-Z]{2}|[i-l]{2})(?!_)"
_RELATION = r"(?:[<>=≤≥≠]|\\(?:[lgn]eq?|[lg]t)(?![A-Za-z]))"
_OPERAND = rf"(?:(?!{_RELATION})(?:[^&(){{}}\[\]\n,;@\\]|\\(?!begin)[A-Za-z]++|\([^()&]*+\)|\{{[^{{}}&]*+\}}))++"
_CONJUNCTION = rf"({_RELATION} *+{_OPERAND})(&&?+)(?= *+(?![+*/]|- {_OPERAND}=){_OPERAND}{_RELATION})"
_WORD_PARTS = "|".join(
    sorted([*GREEK, *"exp log ln lg sqrt sinh cosh tanh sin cos tan sum bar hat tilde Var Cov".split()], key=len)[::-1]
)


@lru_cache(maxsize=2)
def _compile_scanner(has_latex_label: bool) -> re.Pattern[str]:
    lexemes = "|".join(_LEXEMES).replace("{LABEL}", _LATEX_LABEL if has_latex_label else _WORD_LABEL)
    return re.compile(f"({_BEFORE_OPERAND}|{_SPACING})({lexemes})", re.DOTALL)


def separate_conjuncts(text: str) -> str:
    """Replace by a comma each `&` between two relations, as in `x > 0 & x < 1`. Any other `&` only aligns."""
    return re.sub(_CONJUNCTION, lambda match: match[1] + ",".ljust(len(match[2])), text) if "&" in text else text


def tokenize(text: str, identifiers: frozenset[str] = frozenset()) -> list[Token]:
    """Return the tokens of `text`, padded with end tokens for lookahead. Each word of `identifiers` is one name."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"a formula may have at most {MAX_LENGTH:,} characters", text, MAX_LENGTH)
    return [*_scan_tokens(text, identifiers), *_END_PADDING]


@lru_cache(maxsize=8)  # a text is scanned for its clauses, and again in each pass of the parser
def _scan_tokens(text: str, identifiers: frozenset[str]) -> tuple[Token, ...]:
    # The two scanners differ only in their labels, and each takes as long to compile as several answers to mark.
    has_latex_label = "\\" in text and _LABEL_START.search(text) is not None
    matches = _compile_scanner(has_latex_label).findall(separate_conjuncts(text))
    if identifiers:
        tokens = [token for match in matches for token in _create_identifier_tokens(match, identifiers)]
    else:
        tokens = list(chain.from_iterable(map(_create_tokens, matches)))
    if "!=" in text:
        _split_factorial_equals(tokens, text)
    return tuple(tokens)


def scan_spans(text: str) -> Iterator[Span]:
    """Yield each token of `text` with its source span. Any text is accepted, whatever its length.

    Whitespace, `$` and `&` lie between the spans. Where one character gives several tokens, the first has the span.
    """
    end = 0
    for token in _scan_tokens(text, frozenset()):
        start, end = end + token.lead, end + token.width
        if token.kind != "end":
            yield Span(token, start, end)


def get_offset(tokens: list[Token], index: int) -> int:
    """Return the character offset of `tokens[index]` in the source text."""
    return sum(token.width for token in tokens[:index]) + tokens[index].lead


def _split_factorial_equals(tokens: list[Token], text: str) -> None:
    """Split `!=` into a factorial and `=` in texts such as `n!=n(n-1)!` and `5!=120`, but not in `c!=0`."""
    has_factorial_hint = re.search(r"!(?!=)|Gamma|Γ|prod|^\s*[0-9]+!=", text)
    for index, token in enumerate(tokens):
        if has_factorial_hint and token[:2] == ("rel", "!=") and token.width == 2 and not token.lead:
            tokens[index : index + 1] = Token("!", width=1), Token("rel", "=", width=1)


def _create_identifier_tokens(match: tuple[str, str], identifiers: frozenset[str]) -> tuple[Token, ...]:
    spacing, lexeme = match
    if lexeme in identifiers:
        return (Token("name", lexeme, "upright", len(spacing), len(spacing) + len(lexeme)),)
    return _create_tokens(match)


@lru_cache(maxsize=4096)
def _create_tokens(match: tuple[str, str]) -> tuple[Token, ...]:
    spacing, lexeme = match
    first, *rest = _classify_lexeme(lexeme)
    width = len(spacing) + len(lexeme) - sum(token.width for token in rest)
    return Token(first.kind, first.value, first.style, len(spacing), width), *rest


def _classify_lexeme(lexeme: str) -> list[Token]:
    if not lexeme:
        return [END]
    if lexeme in SIGNS:
        return [Token(*SIGNS[lexeme])]
    if lexeme.isascii() and lexeme.replace(".", "").isdigit():
        return [Token("num", lexeme)]
    first = lexeme[0]
    if first in "0123456789." and lexeme != ".":
        if not lexeme[-1].isascii():  # a mixed number, such as 3½
            return [
                Token("("),
                Token("num", lexeme[:-1].strip()),
                Token("+"),
                *_classify_unicode(lexeme[-1]),
                Token(")"),
            ]
        if re.fullmatch(_THOUSANDS, lexeme):
            return [Token("num", lexeme.replace("{,}", ""))]
        return [Token("num", re.sub(r"\\,|[\\\s]", "", lexeme).replace("{,}", ".").replace("−", "-"))]
    if "underset" in lexeme and (underset := re.fullmatch(r"\\underset(\{.*?\})\{(.*)\}", lexeme, re.DOTALL)):
        return _tokenize_without_spans(f"{underset[2]}_{underset[1]}")
    if "arg" in lexeme and re.fullmatch(r"\\?arg.*m(ax|in)", lexeme, re.DOTALL):
        return [Token("optimum", "arg" + lexeme[-3:])]
    if first == "\\":
        return _classify_command(lexeme)
    if first == "_":
        return [Token("mark", lexeme[1:])] if lexeme[1:] in ACCENTS else [Token("_"), Token("label", lexeme[1:])]
    if first == '"' and len(lexeme) > 1:
        return [_create_upright_name(lexeme[1:-1])]
    if first == "〖":  # Word brackets a function name that has a script
        return _tokenize_without_spans(lexeme[1:-1])
    if lexeme[-1] == "_":
        return [Token("accent", lexeme[:-1])]
    if lexeme.isascii():
        return _classify_word(lexeme) if first.isalpha() else [Token("bad", lexeme)]
    return _classify_unicode(lexeme)


def _tokenize_without_spans(text: str) -> list[Token]:
    return [token._replace(lead=0, width=0) for token in tokenize(text) if token.kind != "end"]


def _classify_unicode(lexeme: str) -> list[Token]:
    normalized = normalize("NFKD", lexeme).replace("ɑ", "α")
    if normalized == lexeme or "\\" in normalized:
        return [Token("bad", lexeme)]
    inner = _tokenize_without_spans(normalized)
    if lexeme[0] in _SUPERSCRIPTS and lexeme[-1] in _SUBSCRIPTS:
        return [Token("("), *inner, Token(")")]
    if lexeme[0] in _SUPERSCRIPTS or lexeme[0] in _SUBSCRIPTS:
        return [Token("^" if lexeme[0] in _SUPERSCRIPTS else "_"), Token("{"), *inner, Token("}")]
    return [Token("("), *inner, Token(")")] if "⁄" in normalized else inner or [Token("bad", lexeme)]


def _classify_command(lexeme: str) -> list[Token]:
    if size := re.match(SIZE_COMMAND, lexeme):
        return [_classify_sized_bracket(size[0].strip(), lexeme[size.end() :])]
    if font := re.match(_FONT, lexeme):
        content = lexeme[font.end() :].strip("{}").removeprefix("\\mathrm{")
        return _classify_font_content(font[0], re.sub(r"\\[,;:! ]|~", " ", content).strip())
    word = lexeme[1:]
    if word.endswith(r"{\sim}"):
        return [Token("~")]
    if word in LETTERS:
        return [Token("name", LETTERS[word], "command")]
    if word == "Pr":
        return [Token("name", "P", "upright")]
    return [Token(*WORDS[word.lower()], "command") if word.lower() in WORDS else Token("bad", lexeme)]


def _classify_sized_bracket(size: str, bracket: str) -> Token:
    kind, value = SIGNS.get(bracket, ("bad", size + bracket))
    is_opener, is_closer = size.endswith(("left", "l")), size.endswith(("right", "r"))
    if bracket == ".":
        return Token("{" if is_opener else "}", "blank")
    if kind == "|" and (is_opener or is_closer):
        return Token("open" if is_opener else "close", "abs")
    if kind == "|" and size == r"\middle":
        return Token("given", "|")
    if bracket in "<>":
        return Token("open" if bracket == "<" else "close", "E")
    return Token(kind, value, "sized")


def _classify_font_content(font: str, content: str) -> list[Token]:
    if content == "1" or (content == "I" and "bb" in font):
        return [Token("func", "indicator") if re.search("bb|bf|ds", font) else Token("num", "1")]
    if "bb" in font and content in ("R", "N", "Z", "V"):
        return [Token("func", "Var") if content == "V" else Token("set", content)]
    if re.fullmatch(r"arg\s*m(ax|in)|[0-9.]+\\?%?", content):
        return _classify_lexeme(content)
    word = content.removeprefix("\\").removesuffix(".")
    if word.lower() in WORDS:
        return [Token(*WORDS[word.lower()], "upright")]
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", word) or word in GREEK.values():
        return [_create_upright_name(word)]
    return [Token("prose", content)]


def _create_upright_name(word: str) -> Token:
    return Token(
        "name", SIGNS[word][1] if word in SIGNS else LETTERS.get(word, "P" if word == "Pr" else word), "upright"
    )


def _classify_word(word: str) -> list[Token]:
    if len(word) == 1 or word in LETTERS:
        return [Token("name", "pi" if word == "Pi" else LETTERS.get(word, word))]
    if word.lower() in WORDS:
        return [Token(*WORDS[word.lower()])]
    if word == "Pr":
        return [_create_upright_name(word)]
    parts = split_word(word)
    single_letters = "".join(part.value for part in parts if part.kind == "name" and len(part.value) == 1)
    is_pronounceable = len(word) > 2 and re.search(r"[eiouEIOU]|.[aA]", single_letters) and list(word) != sorted(word)
    if is_pronounceable or len(single_letters) > 3 or word.lower() in PROSE or re.search(r"(.)\1\1|^hmm", word):
        return [Token("word", word)]
    return parts


def split_word(word: str) -> list[Token]:
    """Return the tokens of `word` as a product: `nxbar` gives n, x and the mark bar."""
    tokens: list[Token] = []
    for part in re.findall(f"{_WORD_PARTS}|.", word):
        kind, value = WORDS.get(part if len(part) == 1 or part in GREEK else part.lower(), ("name", part))
        tokens.append(Token("mark" if kind == "accent" and tokens else kind, value, width=len(part)))
    return tokens
