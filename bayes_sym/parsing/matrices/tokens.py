"""Tokenize a formula with matrices.

Each matrix lexeme is replaced by a private-use character and padded to its length. The shared lexer then gives a token
for that character, with the right source span, and that token is replaced.
"""

import re
from enum import StrEnum
from functools import lru_cache

from bayes_sym.core.names import GREEK
from bayes_sym.parsing.lexer import CLOSERS, MAX_LENGTH, OPENERS, Token, split_word, tokenize
from bayes_sym.parsing.spellings import BOLD_COMMAND, SIZE_COMMAND
from bayes_sym.runtime.errors import Unreadable


class Dialect(StrEnum):
    """In R and numpy, `*`, `/`, powers and scalar functions act on each entry, and a vector has no orientation."""

    LATEX = "LaTeX"
    TEXT = "text"
    R = "R"
    NUMPY = "numpy"


CODE_DIALECTS = frozenset((Dialect.R, Dialect.NUMPY))
_R_NOTATION = re.compile(
    r"%\*%|%o%|(?<![A-Za-z.\\])(?:t?crossprod|[rc]bind|solve|matrix(?=\(c\()|t(?=\(\w+\))|sum(?=\(diag\())\("
)
_NUMPY_NOTATION = re.compile(r"@|\b(?:np|numpy|scipy|linalg|torch|jnp)\.|\.T\b|\.(?:dot|transpose)\(")
_FUNCTIONS = (
    "det|determinant|logdet|slogdet|trace|Trace|tr|Tr|inverse|inv|pinv|ginv|solve|transpose|diag|eye|identity|ones"
    "|zeros|t?crossprod|outer|inner|dot|matmul|matrix_power|multiply|norm|grad|hessian|[rc]bind|array|block|matrix|KL"
)
_MODULES = "np|numpy|scipy|sp|linalg|la|torch|jnp"
_UPRIGHT_COMMAND = r"\\(?:operatorname|math(?:rm|sf|it)|text(?:rm|sf|normal)?|mbox|rm|sf)\s*"
_LEXEMES = {
    "bold": rf"(?:{BOLD_COMMAND}|(?<=\{{)\\bf\s+)"
    rf"(?:\{{(?:[^{{}}]|\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}})*\}}|\\[A-Za-z]+|\w)"
    r"|[𝐀-𝐳𝑨-𝒛𝚨-𝛡𝜜-𝝕𝟎𝟏]",
    "begin": r"\\begin\{(?:[pbvB]?matrix|(?:[pb]?small)matrix|array\}\s*\{[lcr| ]*)\}",
    "end": r"\\end\{(?:[pbvB]?matrix|(?:[pb]?small)matrix|array)\}",
    "top": rf"\\(?:top|intercal)(?![A-Za-z])|⊤|(?:(?<=\^)|(?<=\^\{{)|(?<=\^\{{-)){_UPRIGHT_COMMAND}(?:\{{T\}}|T)",
    "transpose": r"\.T\b|\.transpose\(\)|['′’]|\^\\prime|\^\{\\prime\}",
    "pseudoinverse": r"\^(?:\+(?![0-9])|\{\+\}|\\dagger|\{\\dagger\}|†)|⁺|†",
    "divergence": rf"(?:D_\{{?)?(?:{_UPRIGHT_COMMAND}\{{KL\}}|KL)\}}?(?=\s*(?:\\[a-z]+)?[(\[])",
    "function": rf"{_UPRIGHT_COMMAND}\{{\s*(?:{_FUNCTIONS})\s*\}}|\\(?:det|tr|Tr|trace|diag)(?![A-Za-z])"
    rf"|(?<![A-Za-z\\_.])(?:(?:(?:{_MODULES})\.)*(?:{_FUNCTIONS})(?=\s*(?:\\left)?[(\[])|(?:det|tr)(?= ))",
    "method": r"\.dot(?=\()",
    "matmul": r"%\*%|@",
    "elementwise": r"\.[*/^]|\\(?:odot|circ)(?![A-Za-z])|⊙|∘",
    "nabla": r"\\nabla(?![A-Za-z])|∇",
    "norm": rf"(?:{SIZE_COMMAND})?(?:\\\||\\[lr]?Vert(?![A-Za-z])|[‖∥])",
    "column": "&",
}
_SCANNER = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _LEXEMES.items()))
_FIRST_MASK = 0xF0000
_OPERAND_ENDS = CLOSERS | {"name", "num", "label", "mark", "transpose", "pseudoinverse", "word", "!", "closed"}


@lru_cache(maxsize=512)
def detect_dialect(text: str) -> Dialect:
    if _NUMPY_NOTATION.search(text):
        return Dialect.NUMPY
    if "\\" in text:
        return Dialect.LATEX
    return Dialect.R if _R_NOTATION.search(text) else Dialect.TEXT


@lru_cache(maxsize=512)
def tokenize_matrices(text: str, identifiers: frozenset[str] = frozenset()) -> tuple[Token, ...]:
    """Return the tokens of `text`, padded as by `tokenize`. The style of a bold name is "bold"."""
    replacements: list[tuple[int, list[Token]]] = []
    environment_depth = 0

    def mask_lexeme(match: re.Match[str]) -> str:
        nonlocal environment_depth
        environment_depth += (match.lastgroup == "begin") - (match.lastgroup == "end")
        if match.lastgroup == "column" and environment_depth <= 0:
            return match[0]
        replacements.append((len(match[0]), _classify_lexeme(match.lastgroup or "", match[0])))
        return chr(_FIRST_MASK + len(replacements) - 1).rjust(len(match[0]))

    if any(ord(character) >= _FIRST_MASK for character in text):
        raise Unreadable("a private-use character is not mathematics", text)
    masked = _SCANNER.sub(mask_lexeme, text) if len(text) <= MAX_LENGTH else text
    tokens: list[Token] = []
    for token in tokenize(masked + "\\ " * ("\\" in text and "\\" not in masked), identifiers):
        if token.kind == "bad" and ord(token.value[-1]) >= _FIRST_MASK:
            length, parts = replacements[ord(token.value[-1]) - _FIRST_MASK]
            tokens += _assign_span(parts, max(token.lead - length + 1, 0), token.width)
        elif token.kind == "word" and token.value in ("Normal", "MVN"):
            tokens.append(token._replace(kind="name"))
        elif token.kind == "word" and _is_product(token.value):
            tokens += _assign_span(split_word(token.value), token.lead, token.width)
        else:
            tokens.append(token)
    return tuple(_pair_norm_bars(_drop_hessian_transposes(tokens)))


def _assign_span(tokens: list[Token], lead: int, width: int) -> list[Token]:
    return [tokens[0]._replace(lead=lead, width=width), *[token._replace(lead=0, width=0) for token in tokens[1:]]]


def _is_product(word: str) -> bool:
    """Return whether `word`, which the lexer takes for prose, is a product such as ABA or TAx."""
    lowercase_count = sum(map(str.islower, word))
    return (
        word.isupper() or (lowercase_count == 1 and not word.istitle()) or (word.istitle() and word[1:] in "abuvwxyz")
    )


def _classify_lexeme(kind: str, lexeme: str) -> list[Token]:
    match kind:
        case "bold":
            return _tokenize_bold(lexeme)
        case "begin" | "end":
            return [Token("open" if kind == "begin" else "close", "determinant" if "{v" in lexeme else "matrix")]
        case "top":
            return [Token("name", "T", "transpose")]
        case "divergence":
            return [Token("matrix_function", "KL")] + [Token("}")] * (lexeme.count("}") > lexeme.count("{"))
        case "function":
            return [Token("matrix_function", re.findall(r"[A-Za-z_]+", lexeme)[-1].lower())]
        case "elementwise":
            return [Token("elementwise", lexeme[1] if lexeme[0] == "." else "*")]
    return [Token(kind)]


def _tokenize_bold(lexeme: str) -> list[Token]:
    """Return the tokens of the argument of a bold command, with every name outside a script marked bold."""
    content = re.sub(rf"^(?:{BOLD_COMMAND}|\\bf\s+)", "", lexeme)
    tokenize_content = tokenize if content == lexeme else tokenize_matrices  # a bold Unicode letter has no command
    tokens = [token for token in tokenize_content(content) if token.kind != "end"]
    while len(tokens) > 2 and tokens[0].kind == "{" and all(token.kind not in "{}" for token in tokens[1:-1]):
        tokens = tokens[1:-1]
    if [token.kind for token in tokens] == ["{", "{", "name", "}", "}"]:
        tokens = tokens[2:3]
    if [token.value for token in tokens] == ["1"]:
        return [Token("ones")]
    script_depth = depth = 0
    for index, token in enumerate(tokens):
        is_script = index > 0 and tokens[index - 1].kind in "^_"
        depth += (token.kind == "{") - (token.kind == "}")
        script_depth = depth if is_script and token.kind == "{" and not script_depth else script_depth
        script_depth = 0 if depth < script_depth else script_depth
        if token.kind == "name" and not (is_script or script_depth):
            tokens[index] = token._replace(style="bold")
    if len(tokens) > 2 and tokens[0].kind == "{" and all(token.kind not in "+-" for token in tokens[1:3]):
        return tokens[1:-1] if tokens[2].kind == "name" and tokens[-1].kind == "}" else tokens
    return tokens or [Token("bad", lexeme)]


def _drop_hessian_transposes(tokens: list[Token]) -> list[Token]:
    """Remove the transpose of ∂x ∂xᵀ, which only states the layout of a Hessian."""
    for index in range(len(tokens) - 1, -1, -1):
        if [token.kind for token in tokens[index : index + 4]] != ["partial", "name", "partial", "name"]:
            continue
        for pattern in (["^", "T"], ["^", "{", "T", "}"], ["transpose"]):
            scripts = tokens[index + 4 : index + 4 + len(pattern)]
            if [token.value or token.kind for token in scripts] == pattern:
                name = tokens[index + 3]
                width = name.width + sum(token.width for token in scripts)
                tokens[index + 3 : index + 4 + len(pattern)] = [name._replace(width=width)]
    return tokens


def _pair_norm_bars(tokens: list[Token]) -> list[Token]:
    """Turn double bars into the brackets of a norm. One without a partner separates arguments, as in KL(p ‖ q)."""
    result: list[Token] = []
    pending: list[tuple[str, int]] = []  # the open brackets and bars, with their indices in `result`
    previous_kind, index = "", 0
    while index < len(tokens):
        token, top = tokens[index], pending[-1][0] if pending else ""
        closes_bar = token.kind == top == "|" and previous_kind in _OPERAND_ENDS
        if token.kind == "|" and not closes_bar and tokens[index + 1][:4] == ("|", "", token.style, 0):
            index += 1
            token = token._replace(kind="norm", width=token.width + tokens[index].width)
        kind = token.kind
        if kind in ("norm", "|") and kind == top and previous_kind in _OPERAND_ENDS:
            opener_index = pending.pop()[1]
            if kind == "norm":
                result[opener_index] = result[opener_index]._replace(kind="open", value="norm")
                token = token._replace(kind="close", value="norm")
            kind = "closed"
        elif kind in OPENERS or kind in ("norm", "|"):
            pending.append((kind, len(result)))
            token = token._replace(kind="given", value="||") if kind == "norm" else token
        elif kind in CLOSERS or kind == ",":
            while pending and pending[-1][0] not in OPENERS:
                pending.pop()
            del pending[len(pending) - (kind != ",") :]
        result.append(token)
        previous_kind, index = kind, index + 1
    return result


def find_bold_names(text: str, *, is_bold: bool = True) -> set[tuple[str, str]]:
    """Return the letter and the subscript of each bold name in `text`, or without `is_bold` of each other name."""
    tokens = [token for token in tokenize_matrices(text) if token.kind != "mark"]
    names = set()
    for index, token in enumerate(tokens):
        if (
            token.kind == "name"
            and (token.style == "bold") == is_bold
            and (len(token.value) == 1 or token.value in GREEK)
        ):
            names.add((token.value, _get_subscript(tokens, index + 1)))
    return names


def _get_subscript(tokens: list[Token], index: int) -> str:
    """Return the letters and digits of the subscript at `index`, which may follow a superscript."""
    while tokens[index].kind == "}":
        index += 1
    for _ in range(2):
        sign, stop = tokens[index].kind, index + 1
        if sign not in "^_":
            break
        depth = tokens[stop].kind == "{"
        while depth and tokens[stop].kind != "end":
            stop += 1
            depth += (tokens[stop].kind == "{") - (tokens[stop].kind == "}")  # type: ignore[assignment]
        if sign == "_":
            return "".join(filter(str.isalnum, "".join(token.value for token in tokens[index : stop + 1])))
        index = stop + 1
    return ""
