"""The state of one pass over a formula: the token position, the parse options, and the name usages it records."""

import re
from enum import StrEnum
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple, NoReturn

from bayes_sym.core.expr import PI, E, Expr, symbol
from bayes_sym.parsing.lexer import CLOSERS, OPENERS, Token, get_offset, tokenize
from bayes_sym.runtime.errors import Unreadable

NO_NAMES: frozenset[str] = frozenset()
CONSTANTS = {"e": E, "pi": PI}
_get_kind = attrgetter("kind")
_DEPTH_CHANGES = dict.fromkeys(OPENERS, 1) | dict.fromkeys(CLOSERS, -1) | {"end": 0}
_NORMAL_DENSITY = r"exp|e\^|(?:log|ln)\W*(?:left\W|sqrt\W|√\W?)?2\W*(?:pi|π)"  # or its logarithm


class ParseOptions(NamedTuple):
    """The options of a pass: what the whole problem determines about the names in each of its formulas."""

    functions: frozenset[str] = NO_NAMES  # applied to a bracket, as arbitrary functions
    factors: frozenset[str] = NO_NAMES  # names of known functions that are symbols in this problem
    sequences: frozenset[str] = NO_NAMES
    sample_size: Expr = symbol("n")  # the upper bound of a bare sum or a mean
    lengths: frozenset[tuple[str, Expr]] = frozenset()  # the sequences whose length is not `sample_size`
    variants: frozenset[str] = NO_NAMES  # the ambiguities to parse in their second way
    identifiers: frozenset[str] = NO_NAMES  # words that are one name, not a product of letters
    squares: frozenset[str] = NO_NAMES  # names whose `x2` is the square of x
    distribution: bool = False  # `Beta(a, b)` alone is a distribution
    matrices: bool = False  # the problem has vectors or matrices, so their notation is parsed
    primed_names: bool = False  # f'(x) applies a function named f', unrelated to f


class Usage(StrEnum):
    """How a formula uses a name. Name resolution computes the options of the second pass from these."""

    BARE = "bare"  # a symbol with no bracket after it
    HEAD = "head"  # a symbol before a bracket, which may be a factor or a function
    LIKELY_FUNCTION = "likely"  # a HEAD that is more often a function
    APPLIED = "applied"  # certainly a function, as in p(x | y)
    KNOWN_FUNCTION = "known"  # a function of the registry, unless the name is also BARE
    DECLARED_FUNCTION = "declared"
    DECLARED_CONSTANT = "constant"
    SEQUENCE = "sequence"
    BEFORE_DIGIT = "digit"  # directly before a 2, which may be a subscript or an exponent
    SUM_VARIABLE = "bound"
    SUM_LENGTH = "length"  # the upper bound of a sum from 1; empty if that is no symbol
    STATED_LENGTH = "stated"  # the name is a sequence and its length, as "X m" for X_1, ..., X_m
    IMPLICIT_LENGTH = "implicit"  # the formula relies on the default length; no name
    ELLIPSIS = "dots"  # no name
    BOUNDED_PI = "pi"  # π is compared with a number, as a parameter would be; no name
    RULED_AMBIGUITY = "doubt"  # the name is that of an ambiguity with a documented rule
    OPEN_AMBIGUITY = "unruled"  # the name is that of an ambiguity whose two parses are both plausible


NameUsage = tuple[Usage, str]
OptimizerRange = tuple[Expr, tuple[Expr, ...]]  # the variable of an argmax, and the assumptions written under it


class ParseResult(NamedTuple):
    expr: Expr
    usages: frozenset[NameUsage]
    ambiguous_words: tuple[
        tuple[str, Unreadable], ...
    ] = ()  # parsed as products; each error stands if the word is prose
    deferred_errors: tuple[Unreadable, ...] = ()  # for the placeholders in `expr`, such as an integral's omitted bounds
    optimizer_ranges: tuple[OptimizerRange, ...] = ()


@lru_cache(maxsize=512)
def _get_bare_symbol(name: str) -> tuple[NameUsage, Expr]:
    return (Usage.BARE, name), CONSTANTS.get(name) or symbol(name)


class TokenCursor:
    """A position in the tokens of `text`, with the side results of the pass."""

    def __init__(self, text: str, options: ParseOptions) -> None:
        if ("max" in text or "min" in text) and re.search(r"[A-Z][_\d₁ᵢ]", text):
            from bayes_sym.parsing.order_statistics import rewrite_extrema

            text = rewrite_extrema(text, "[A-Z]")
        self.text, self.options = text, options
        self.tokens = tokenize(text, options.identifiers)
        self.position = 0
        self.depth = 0
        self.in_absolute_value = False  # a plain | closes an absolute value
        self.in_integrand = False  # `dx` ends the current expression
        self.pending_differential: Expr | None = None  # the variable of a `dx` that stood in a numerator
        self.bound_names: tuple[str, ...] = ()
        self.usages: set[NameUsage] = set()
        self.ambiguous_words: list[tuple[str, Unreadable]] = []
        self.deferred_errors: list[Unreadable] = []
        self.optimizer_ranges: list[OptimizerRange] = []

    def build_result(self, expr: Expr) -> ParseResult:
        words, errors = tuple(self.ambiguous_words), tuple(self.deferred_errors)
        return ParseResult(expr, frozenset(self.usages), words, errors, tuple(self.optimizer_ranges))

    @property
    def is_latex(self) -> bool:
        return "\\" in self.text

    def peek_token(self, distance: int = 0) -> Token:
        return self.tokens[self.position + distance]

    def is_at(self, *kinds: str) -> bool:
        """Return whether the next tokens have exactly these `kinds`."""
        if self.tokens[self.position].kind != kinds[0]:
            return False
        return tuple(map(_get_kind, self.tokens[self.position : self.position + len(kinds)])) == kinds

    def consume_token(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept_token(self, kind: str) -> bool:
        """Consume the next token if it is of `kind`, and return whether it was."""
        if self.tokens[self.position].kind != kind:
            return False
        self.position += 1
        return True

    def expect_token(self, kind: str, description: str = "") -> Token:
        """Consume a token of `kind`, or raise an error that names `description` as expected."""
        if self.tokens[self.position].kind != kind:
            self.raise_expected(description or f"'{kind}'")
        return self.consume_token()

    def replace_token(self, replacements: list[Token]) -> None:
        """Replace the next token by `replacements`, which together keep its source span."""
        original = self.peek_token()
        first, *rest = replacements
        width = original.width - sum(token.width for token in rest)
        self.tokens[self.position : self.position + 1] = first._replace(lead=original.lead, width=width), *rest

    def enter_brackets(self, *, in_absolute_value: bool = False, in_integrand: bool = False) -> tuple[bool, bool]:
        """Set the state for the inside of a bracket. Return the outer state, for `leave_brackets`."""
        outer_state = self.in_absolute_value, self.in_integrand
        self.in_absolute_value, self.in_integrand = in_absolute_value, in_integrand
        return outer_state

    def leave_brackets(self, outer_state: tuple[bool, bool]) -> None:
        self.in_absolute_value, self.in_integrand = outer_state

    def bind_names(self, *names: str) -> tuple[str, ...]:
        """Add `names` to `bound_names`. Return its previous value, for the caller to restore."""
        outer_names = self.bound_names
        self.bound_names += names
        return outer_names

    def get_level_indices(self, start: int) -> list[int]:
        """Return the indices of the tokens from `start` at one bracket depth, up to and including the closer."""
        indices, depth, tokens = [], 0, self.tokens
        for index in range(start, len(tokens)):
            kind = tokens[index].kind
            if not depth or kind == "end":
                indices.append(index)
            if kind in _DEPTH_CHANGES:
                depth += _DEPTH_CHANGES[kind]
                if depth < 0 or kind == "end":
                    break
        return indices

    def get_level_kinds(self, start: int) -> list[str]:
        return [self.tokens[index].kind for index in self.get_level_indices(start)]

    def find_closer(self, distance: int = 0) -> int:
        """Return the index of the token that closes the bracket `distance` tokens ahead."""
        return self.get_level_indices(self.position + distance + 1)[-1]

    def get_kind_after_brackets(self, distance: int = 0) -> str:
        """Return the kind of the token that follows the bracketed group `distance` tokens ahead."""
        return self.tokens[self.find_closer(distance) + 1].kind

    def get_source(self, start: int, stop: int) -> str:
        """Return the text of the tokens with indices from `start` up to `stop`."""
        return self.text[get_offset(self.tokens, start) : get_offset(self.tokens, stop) - self.tokens[stop].lead]

    def record_usage(self, usage: Usage, name: str = "") -> None:
        self.usages.add((usage, name))

    def create_bare_symbol(self, name: str) -> Expr:
        """Return the symbol or constant `name`, and record that it occurs without a bracket."""
        usage, expr = _get_bare_symbol(name)
        self.usages.add(usage)
        return self.resolve_pi() if expr is PI else expr

    def resolve_pi(self) -> Expr:
        """Return the π before the position: the constant, unless it is a parameter, other than in a density's 2π."""
        if "pi" not in self.options.factors:
            return PI
        previous = self.peek_token(-3 if self.peek_token(-2).kind == "*" else -2)
        following = self.peek_token(self.peek_token().kind == "*")
        is_two_pi = previous[:2] == ("num", "2") and following.kind not in "(^"
        return PI if is_two_pi and re.search(_NORMAL_DENSITY, self.text) else symbol("pi")

    def choose_variant(self, ambiguity: str, *, has_rule: bool = True) -> bool:
        """Record `ambiguity`, and return whether to parse it in its second way. Without a rule, both parses count."""
        self.record_usage(Usage.RULED_AMBIGUITY if has_rule else Usage.OPEN_AMBIGUITY, ambiguity)
        return ambiguity in self.options.variants

    def create_error(self, message: str, index: int | None = None) -> Unreadable:
        """Return an error located at the token `index`, by default the next one."""
        return Unreadable(message, self.text, get_offset(self.tokens, self.position if index is None else index))

    def defer_error(self, message: str, index: int) -> None:
        """Record an error for a part that the tree holds only as a placeholder."""
        self.deferred_errors.append(self.create_error(message, index))

    def raise_expected(self, description: str) -> NoReturn:
        """Raise the error for an unexpected next token. `description` names what the grammar allows there."""
        token = self.peek_token()
        if self.ambiguous_words:
            raise self.ambiguous_words[0][1]
        if token.kind in ("prose", "word"):
            raise self.create_error(f"'{token.value}' is not mathematics")
        if token[:2] == ("bad", r"\placeholder"):
            raise self.create_error("a box of the equation editor is still empty")
        if token.kind == "bad":
            category = "command" if token.value.startswith("\\") else "sign"
            raise self.create_error(f"the {category} {token.value} is not known")
        source = self.get_source(self.position, self.position + 1) if token.kind != "end" else ""
        actual = "the end" if token.kind == "end" else f"'{source or token.kind}'"
        raise self.create_error(f"expected {description}, found {actual}")
