"""Define and expand TeX macros."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, overload

from bayes_sym.documents.extraction.builtin_macros import EXPANDERS, PREAMBLE, Expansion
from bayes_sym.documents.extraction.tex_tokens import (
    Token,
    get_kind,
    join_tokens,
    peek_text,
    read_argument,
    skip_spaces,
    skip_star,
    tokenize,
)
from bayes_sym.runtime.errors import InputError

MAX_TOKENS = 200_000
MAX_EXPANSIONS = 10_000
MAX_BRACE_DEPTH = 100

DEFINITION_COMMANDS = (
    "newcommand renewcommand providecommand DeclareRobustCommand DeclareMathOperator DeclarePairedDelimiter "
    "NewDocumentCommand def gdef let newenvironment renewenvironment"
).split()

_BINARY_COMMAND_KINDS = ("frac", "binom")
_OPERATOR_KINDS = ("rel", "+", "-", "*", "~")


class Macro(NamedTuple):
    body: list[Token]
    arity: int = 0
    default: list[Token] | None = None  # the default value of an optional first argument


class MacroTable:
    def __init__(self, definitions: dict[str, Macro] | None = None) -> None:
        self.definitions = dict(_load_preamble() if definitions is None else definitions)

    def _read_definition(self, tokens: Sequence[Token]) -> int:
        """Register the definition at the start of `tokens`. Return the index after it."""
        command = tokens[0].text[1:]
        name_tokens, index = read_argument(tokens, skip_star(tokens, 1))
        name, arity, default = join_tokens(name_tokens), 0, None
        if command == "let":
            return self._read_alias(name, tokens, index)
        while peek_text(tokens, index)[:1] == "#":
            arity, index = arity + 1, skip_spaces(tokens, index) + 1
        if peek_text(tokens, index) == "[":
            digit, index = read_argument(tokens, index, "[]")
            arity = int(join_tokens(digit)) if re.fullmatch("[0-9]", join_tokens(digit)) else 0
        if peek_text(tokens, index) == "[":
            default, index = read_argument(tokens, index, "[]")
        body, index = read_argument(tokens, index)
        if command == "DeclareMathOperator":
            body = tokenize(rf"\operatorname{{{join_tokens(body)}}}")
        elif command == "DeclarePairedDelimiter":
            closer, index = read_argument(tokens, index)
            body, arity, default = tokenize(rf"\left{join_tokens(body)} #2 \right{join_tokens(closer)}"), 2, []
        elif command.endswith("environment"):
            closer, index = read_argument(tokens, index)
            self.definitions[rf"\end{{{name}}}"] = Macro(closer)
            name = rf"\begin{{{name}}}"
        elif command == "NewDocumentCommand":
            signature = join_tokens(body).replace(" ", "")
            body, index = read_argument(tokens, index)
            arity = len(signature)
            if signature.strip("m"):
                return index
        self.definitions[name] = Macro(body, arity, default)
        return index

    def _read_alias(self, name: str, tokens: Sequence[Token], index: int) -> int:
        """Bind `name` to the target of \\let at `index`. Return the index after the target."""
        if peek_text(tokens, index) == "=":
            index = skip_spaces(tokens, index) + 1
        target_tokens, index = read_argument(tokens, index)
        target = join_tokens(target_tokens)
        if target != r"\relax":
            self.definitions[name] = self.definitions.get(target, Macro([Token(target or " ", 0, is_primitive=True)]))
        return index

    def expand_tokens(self, tokens: list[Token]) -> list[Token]:
        """Return `tokens` with every macro expanded, and register the definitions among them."""
        output: list[Token] = []
        pending = _TokenStack(tokens)
        expansion_count = 0
        while pending:
            token = pending[0]
            if token.text[1:] in DEFINITION_COMMANDS:
                pending.replace_prefix(self._read_definition(pending), [])
            elif token.text in self.definitions and not token.is_primitive:
                macro = self.definitions[token.text]
                if any(item.text == token.text and not item.is_primitive for item in macro.body):
                    raise InputError(f"macro expansion exceeds the limit: {token.text} is defined by itself")
                pending.replace_prefix(*_expand_call(macro, pending))
                expansion_count += 1
            elif token.text in EXPANDERS:
                pending.replace_prefix(*EXPANDERS[token.text](pending))
                expansion_count += 1
            else:
                output.append(pending.pop_first())
                if len(output) <= MAX_TOKENS:
                    continue  # the total length has not changed
            if expansion_count > MAX_EXPANSIONS or len(output) + len(pending) > MAX_TOKENS:
                raise InputError(
                    f"macro expansion exceeds the limit of {MAX_TOKENS:,} tokens or {MAX_EXPANSIONS:,} expansions"
                )
        return _remove_redundant_braces(output)


class _TokenStack(Sequence[Token]):
    """A token sequence whose prefix can be replaced in time independent of its length."""

    def __init__(self, tokens: list[Token]) -> None:
        self._stack = tokens[::-1]

    def __len__(self) -> int:
        return len(self._stack)

    @overload
    def __getitem__(self, index: int) -> Token: ...

    @overload
    def __getitem__(self, index: slice) -> list[Token]: ...

    def __getitem__(self, index: int | slice) -> Token | list[Token]:
        if isinstance(index, slice):
            return [self._stack[-1 - offset] for offset in range(*index.indices(len(self)))]
        return self._stack[-1 - index]

    def pop_first(self) -> Token:
        return self._stack.pop()

    def replace_prefix(self, length: int, tokens: list[Token]) -> None:
        self._stack[len(self._stack) - length :] = tokens[::-1]


@cache
def _load_preamble() -> dict[str, Macro]:
    table = MacroTable({})
    table.expand_tokens(tokenize(PREAMBLE))
    return table.definitions


def _expand_call(macro: Macro, tokens: Sequence[Token]) -> Expansion:
    """Expand the call at the start of `tokens`. Tokens of the macro body get the line number of the call site."""
    arguments: list[list[Token]] = []
    index = skip_star(tokens, 1) if macro.arity else 1
    if macro.default is not None:
        if peek_text(tokens, index) == "[":
            argument, index = read_argument(tokens, index, "[]")
        else:
            argument = [token._replace(line=tokens[0].line) for token in macro.default]
        arguments.append(argument)
    while len(arguments) < macro.arity:
        argument, index = read_argument(tokens, index)
        arguments.append(argument)
    body: list[Token] = []
    for token in macro.body:
        parameter = int(token.text[1]) if token.text[0] == "#" and token.text[1:] else 0
        if 0 < parameter <= len(arguments):
            body += arguments[parameter - 1]
        else:
            body.append(token._replace(line=body[-1].line if body else tokens[0].line))
        if len(body) > MAX_TOKENS:
            break
    return index, body


def _remove_redundant_braces(tokens: list[Token]) -> list[Token]:
    """Remove braces that delimit no argument and enclose a top-level operator, as in `a {= b}` and `a {- b}`."""
    levels: list[list[Token]] = [[]]
    pending_arguments = [0]  # for each level, the number of arguments that the last command still takes
    for token in tokens:
        if token.text == "{":
            if len(levels) > MAX_BRACE_DEPTH:
                raise InputError(f"braces are nested more than {MAX_BRACE_DEPTH} levels deep")
            levels.append([token])
            pending_arguments.append(0)
        elif token.text == "}" and len(levels) > 1:
            opener, *group = levels.pop()
            pending_arguments.pop()
            is_redundant = not pending_arguments[-1] and _has_outer_operator(group)
            levels[-1] += group if is_redundant else [opener, *group, token]
            pending_arguments[-1] = max(pending_arguments[-1] - 1, 0)
        else:
            levels[-1].append(token)
            if token.text != " ":
                pending_arguments[-1] = _get_arity(token) or max(pending_arguments[-1] - 1, 0)
    return [token for level in levels for token in level]


def _get_arity(token: Token) -> int:
    if get_kind(token) in _BINARY_COMMAND_KINDS:
        return 2
    is_command = token.text[0] == "\\" and token.text[1:2].isalpha() and get_kind(token) not in _OPERATOR_KINDS
    return int(token.text in ("^", "_", "]") or (is_command and not token.text.startswith((r"\begin", r"\q"))))


def _has_outer_operator(group: list[Token]) -> bool:
    """Return whether `group` starts or ends with an operator, or has a relation outside brackets."""
    outer, depth = [], 0
    for token in group:
        depth -= get_kind(token) in (")", "]", "}")
        if not depth and token.text != " ":
            outer.append(token)
        depth += get_kind(token) in ("(", "[", "{")
    kinds = [get_kind(token) for token in outer]
    if "over" in kinds or any(token.text == r"\choose" for token in outer):
        return False
    return bool(kinds) and (kinds[0] in _OPERATOR_KINDS or kinds[-1] in _OPERATOR_KINDS or "rel" in kinds)
