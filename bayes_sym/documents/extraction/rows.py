"""Split a formula into logical rows, without its layout commands."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby

from bayes_sym.core import ops
from bayes_sym.documents.extraction.tex_tokens import Token, get_kind, join_tokens, peek_text, read_argument
from bayes_sym.parsing.spellings import SIGNS, SIZE_COMMAND

MEMBERSHIP = "in"  # the only relation of a statement that is not an `ops.Op`
OPERATOR_KINDS = ("+", "-", "*", "/", "pm")
ALIGNMENT = ("&", r"\quad", r"\qquad")
ARROWS = frozenset((r"\leadsto", *(spelling for spelling, (kind, _) in SIGNS.items() if kind == "implies")))
DEFINITION_SYMBOLS = frozenset(r":= =: ≔ \coloneqq \triangleq \equiv ≡".split())
CONNECTIVE = re.compile(
    r"\W*(?:and|or|if|iff|for|where|when|with|as|so|since|because|by|then|thus|hence|but|i\.e|s\.t|such|subject|"
    r"otherwise|else|at|using|from|which|gives?|is|are|implies|in|on|to|given|whenever|provided|while|a\.s)\b",
    re.IGNORECASE,
)

_RELATIONS: dict[str, str] = {
    **{spelling: value for spelling, (kind, value) in SIGNS.items() if kind == "rel"},
    "=:": ops.EQ,
    **dict.fromkeys((r"\sim", "∼"), ops.DISTRIBUTED_AS),
    **dict.fromkeys((r"\in", "∈"), MEMBERSHIP),
    r"\approx": ops.APPROX,
    r"\propto": ops.PROPTO,
}
_SPACE_WIDTHS = {" ": 0, "$": 0, r"\,": 3, r"\:": 4, r"\;": 5, "~": 6, "\\ ": 6, "\\\n": 6}  # in mu
_QUAD_WIDTH = 18
_END_MARKS = frozenset((" ", *ALIGNMENT, r"\square", r"\blacksquare", r"\Box", r"\checkmark"))
_SIZED_DELIMITER_CHANGES = {r"\left": 1, r"\right": -1}  # of the depth, by the delimiter that follows
_SIZE_COMMAND = re.compile(SIZE_COMMAND)
_LAYOUT_ENVIRONMENT = re.compile(
    r"\\(begin|end)\s*\{(equation|align|flalign|gather|multline|split|eqnarray|display|dmath|IEEE)"
)
_TEXT_COMMAND = re.compile(r"\\(?:text[a-z]*|mbox|hbox|emph|mathrm)\s*\{(.*)\}", re.DOTALL)


def get_relation(token: Token) -> str:
    """Return the relation that `token` denotes, or "" if it is not a relation symbol."""
    return _RELATIONS.get(token.text, "")


def get_prose(token: Token) -> str:
    """Return the content of a text command if it is prose, and "" if it is a name or another token."""
    match = _TEXT_COMMAND.fullmatch(token.text)
    return match[1].strip() if match and (CONNECTIVE.match(match[1]) or re.search(r"\w \w|\(", match[1])) else ""


def is_text(token: Token) -> bool:
    return bool(_TEXT_COMMAND.fullmatch(token.text))


def iterate_depths(tokens: list[Token]) -> Iterator[tuple[Token, int]]:
    """Yield each token with its bracket depth. A bracket counts as inside its own pair."""
    depth = forced_change = 0
    for token in tokens:
        change = forced_change or _get_depth_change(token.text)
        forced_change = _SIZED_DELIMITER_CHANGES.get(token.text, 0)
        if change < 0 < depth:
            depth -= 1
        yield token, depth + 1 if change or forced_change else depth
        if change > 0:
            depth += 1


@lru_cache(maxsize=1024)
def _get_depth_change(text: str) -> int:
    kind = get_kind(Token(text, 0))
    is_opener = kind in ("(", "[", "{", "open") or text.startswith(r"\begin")
    return is_opener - (kind in (")", "]", "}", "close") or text.startswith(r"\end"))


def strip_tokens(tokens: list[Token], punctuation: str = "") -> list[Token]:
    """Return `tokens` without leading spaces, and without trailing spacing, end-of-proof marks and `punctuation`."""
    trailing = _END_MARKS.union(punctuation)
    start, end = 0, len(tokens)
    while end and tokens[end - 1].text in trailing and not (end > 1 and _SIZE_COMMAND.fullmatch(tokens[end - 2].text)):
        end -= 1
    while start < end and tokens[start].text == " ":
        start += 1
    return tokens[start:end]


def split_rows(tokens: list[Token]) -> list[list[Token]]:
    """Return the rows of a formula. A physical row that continues an expression is joined to the previous one."""
    is_multline = any("multline" in token.text for token in tokens[:3])
    physical_rows: list[list[tuple[Token, int]]] = [[]]
    for token, depth in iterate_depths(_protect_cell_separators(_remove_layout(tokens))):
        if token.text == "\\\\":
            physical_rows.append([(Token(" ", token.line), depth)] if depth else [])
        else:
            physical_rows[-1].append((token, depth))
    rows: list[list[Token]] = []
    is_lone_side = False  # whether the last row is an expression without a relation
    for physical_row in physical_rows:
        row = [token for token, _ in physical_row]
        first = next((token for token in row if token.text not in (" ", *ALIGNMENT)), None)
        if first is None:
            continue
        has_relation = any(get_relation(token) or token.text in ARROWS for token, depth in physical_row if not depth)
        starts_in_brackets = physical_row[0][1] and row[0].text == " "
        is_joined = is_multline or starts_in_brackets or (is_lone_side and get_relation(first))
        if rows and (is_joined or _is_continuation(rows[-1], row, first, has_relation)):
            previous, start = strip_tokens(rows[-1]), row.index(first)
            if previous and get_kind(first) in OPERATOR_KINDS and previous[-1].text == first.text:
                start += 1  # the operator is repeated after the line break
            rows[-1] = [*previous, Token(" ", first.line), *row[start:]]
            is_lone_side = is_lone_side and not has_relation
        else:
            rows.append(row)
            is_lone_side = not has_relation and not get_prose(first)
    return rows


def _is_continuation(previous: list[Token], row: list[Token], first: Token, has_relation: bool) -> bool:
    """Return whether `row`, whose first significant token is `first`, continues the last side of `previous`."""
    tail = strip_tokens(previous[-40:])
    if not tail or get_relation(first):
        return False
    if get_kind(tail[-1]) in OPERATOR_KINDS or get_relation(tail[-1]) or get_kind(first) in ("+", "*"):
        return True
    is_indented = peek_text(row, 0) in ALIGNMENT
    if get_kind(first) == "-":
        return is_indented or not has_relation
    return is_indented and not has_relation and not get_prose(first) and tail[-1].text not in ",.;"


def _protect_cell_separators(tokens: list[Token]) -> list[Token]:
    """Pad & and \\\\ with spaces inside a matrix or cases, so that they are not taken for the formula's own layout."""
    output, depth = [], 0
    for token in tokens:
        depth += token.text.startswith(r"\begin") - token.text.startswith(r"\end")
        output.append(token._replace(text=f" {token.text} ") if depth > 0 and token.text in ("&", "\\\\") else token)
    return output


def _remove_layout(tokens: list[Token]) -> list[Token]:
    """Remove alignment environments, empty groups, and the null delimiters around line breaks."""
    tokens = list(_merge_spaces(token for token in _unwrap_array(tokens) if token.text != r"\!"))
    has_line_break = any(token.text == "\\\\" for token in tokens)
    output: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        next_text = peek_text(tokens, index) if token.text[0] in "\\{" else ""
        is_null_delimiter = next_text == "." and _SIZE_COMMAND.fullmatch(token.text)
        if match := _LAYOUT_ENVIRONMENT.match(token.text):
            if match[1] == "begin" and next_text == "[" and "ed}" in token.text:
                index = read_argument(tokens, index, "[]")[1]
            if match[1] == "begin" and re.search(r"at\*?\}|IEEE", token.text):
                index = read_argument(tokens, index)[1]
        elif has_line_break and is_null_delimiter and not _opens_evaluation_bar(tokens, index - 1):
            index = read_argument(tokens, index)[1]
        elif token.text == "{" and next_text == "}":
            end = read_argument(tokens, index)[1]
            if peek_text(tokens, end) in ("^", "_") or (output and get_kind(output[-1]) in ("frac", "}", "^", "_")):
                output.append(token)
            else:
                index = end
        else:
            output.append(token)
    return output


def _merge_spaces(tokens: Iterable[Token]) -> Iterator[Token]:
    """Replace each run of spacing by one space, or by \\quad if it is as wide as that."""
    for is_space, group in groupby(tokens, lambda token: token.text in _SPACE_WIDTHS):
        run = list(group)
        if is_space:
            is_wide = sum(_SPACE_WIDTHS[token.text] for token in run) >= _QUAD_WIDTH
            run = [run[0]._replace(text=r"\quad" if is_wide else " ")]
        yield from run


def _opens_evaluation_bar(tokens: list[Token], index: int) -> bool:
    row = join_tokens(tokens[index : index + 300]).partition("\\\\")[0]
    return bool(re.match(r"\\left\s*\..*\\right\s*(?:\||\\r?vert)\s*[_^]", row))


def _unwrap_array(tokens: list[Token]) -> list[Token]:
    """Return the body of an array that spans the whole formula, since such an array only aligns its rows."""
    indices = [
        index for index, token in enumerate(tokens) if token.text != " " and not _LAYOUT_ENVIRONMENT.match(token.text)
    ]
    if indices and tokens[indices[0]].text == r"\begin{array}" and tokens[indices[-1]].text == r"\end{array}":
        return tokens[read_argument(tokens, indices[0] + 1)[1] : indices[-1]]
    return tokens
