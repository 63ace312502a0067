"""Operator precedence (sums, products, postfixes, atoms), and the rule tables through which it reaches the rest.

The recursion of the grammar goes through `Parser.grammar`, so this module imports no grammar module that imports it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.ops import Op
from bayes_sym.parsing.cursor import ParseOptions, TokenCursor
from bayes_sym.parsing.grammar.literals import MAX_DIGITS, combine_scientific, parse_literal
from bayes_sym.parsing.grammar.lookahead import (
    is_at_differential,
    is_at_opening_bar,
    is_at_times_letter,
    split_word_token,
)
from bayes_sym.parsing.lexer import Token

MAX_NESTING_DEPTH = 50
ELLIPSIS = Expr(ops.DOTS)

_SUM_TERMINATORS = frozenset(("}", ")", "end", "rel", ","))
_PRODUCT_TERMINATORS = _SUM_TERMINATORS | {"+", "-"}
_LEAF_TERMINATORS = _PRODUCT_TERMINATORS | {"*", "/"}

# A rule starts at the token that selected it. It declines by returning None, with no token consumed.
Rule = Callable[["Parser"], Expr | None]
InfixRule = Callable[["Parser", Expr], Expr | None]  # also receives the left operand


class Grammar(NamedTuple):
    """Rule tables. The key is the kind of the next token, unless the comment says otherwise."""

    atoms: Mapping[str, Rule] = {}  # start a factor, by juxtaposition too
    prefixes: Mapping[str, Rule] = {}  # start a factor only where an operand is required
    groups: Mapping[str, Rule] = {}  # a bracketed expression, without what may follow it
    names: Mapping[str, Rule] = {}  # by name: a letter that may be an operator, as d is in d/dx
    applications: Mapping[str, Callable[[Parser, str, str], Expr | None]] = {}  # by name: called with name and style
    postfixes: Mapping[str, InfixRule] = {}  # bind tighter than a product
    product_operators: Mapping[str, InfixRule] = {}  # bind as a product does, from left to right
    sum_postfixes: Mapping[str, Callable[[Parser, list[Expr]], list[Expr] | None]] = {}  # rewrite the terms so far
    relations: Mapping[str, InfixRule] = {}
    statements: Mapping[str, Rule] = {}  # by any unique label: tried in turn on the whole formula
    ellipses: Mapping[Op, Callable[[Parser, list[Expr]], list[Expr]]] = {}  # by op: rewrite operands that hold dots


def merge_grammars(*grammars: Grammar) -> Grammar:
    """Return the union of `grammars`. Rules with the same key are tried from the last to the first."""
    tables: dict[str, Any] = {field: {} for field in Grammar._fields}
    for grammar in grammars:
        for field, table in tables.items():
            for key, rule in getattr(grammar, field).items():
                table[key] = _chain_rules(rule, table[key]) if key in table else rule
    return Grammar(**tables)


def _chain_rules(first: Callable[..., Any], fallback: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: first(*arguments) or fallback(*arguments)


def build_product(factors: list[Expr]) -> Expr:
    """Return the flattened product of `factors`. Unlike `mul`, keep a written factor 1."""
    if len(factors) == 1:
        return factors[0]
    flattened: list[Expr] = []
    for factor in factors:
        flattened += factor.args if factor.op is ops.MUL else (factor,)
    return Expr(ops.MUL, tuple(flattened))


class Parser(TokenCursor):
    """A recursive descent parser that dispatches every construct but + − × ÷ to the rules of `grammar`."""

    def __init__(self, text: str, options: ParseOptions, grammar: Grammar) -> None:
        super().__init__(text, options)
        self.grammar = grammar

    def parse_relation(self, left: Expr) -> Expr:
        """Parse the relation that follows `left`, or return `left` if none does."""
        rule = self.grammar.relations.get(self.tokens[self.position].kind)
        return (rule and rule(self, left)) or left

    def parse_sum(self, should_continue: Callable[[], bool] | None = None) -> Expr:
        """Parse terms joined by + and −. `should_continue` is asked at each sign whether the sum includes it."""
        tokens, postfixes = self.tokens, self.grammar.sum_postfixes
        first = self.parse_term()
        if tokens[self.position].kind in _SUM_TERMINATORS:
            return first
        terms = [first]
        while True:
            kind = tokens[self.position].kind
            if kind in "+-":
                if tokens[self.position + 1].kind == "constant" or (should_continue and not should_continue()):
                    break
                self.position += 1
                terms.append(self.parse_term() if kind == "+" else Expr(ops.NEG, (self.parse_term(),)))
            elif kind in postfixes and should_continue is None and (rewritten := postfixes[kind](self, terms)):
                terms = rewritten
            else:
                break
        if len(terms) > 1 and ELLIPSIS in terms:
            terms = self.grammar.ellipses[ops.SUM](self, terms)
        return Expr(ops.ADD, tuple(terms)) if len(terms) > 1 else terms[0]

    def parse_term(self) -> Expr:
        """Parse products and quotients from left to right, with their leading sign."""
        tokens = self.tokens
        if tokens[self.position].kind in "+-":
            return self.parse_signed(self.parse_term)
        first = self.parse_factor()
        if tokens[self.position].kind in _PRODUCT_TERMINATORS:
            return first
        factors, operators = [first], self.grammar.product_operators
        while (kind := tokens[self.position].kind) not in _PRODUCT_TERMINATORS:
            if kind in operators and (combined := operators[kind](self, build_product(factors))):
                factors = [combined]
            elif kind == "*" or (kind == "name" and is_at_times_letter(self)):
                is_cross = bool(self.consume_token().value)
                if not (self.in_integrand and is_at_differential(self)):
                    factors.append(self.parse_signed(self.parse_factor))
                if is_cross and len(factors) == 2 and (literal := combine_scientific(*factors)):
                    factors = [literal]
            elif self.is_at_juxtaposed_factor():
                factors.append(self.parse_factor())
            else:
                break
        return build_product(self.grammar.ellipses[ops.PRODUCT](self, factors) if ELLIPSIS in factors else factors)

    def parse_signed(self, parse_operand: Callable[[], Expr]) -> Expr:
        """Parse any number of unary signs, then call `parse_operand`."""
        minus_count = 0
        while (kind := self.tokens[self.position].kind) in "+-":
            minus_count += kind == "-"
            self.position += 1
        operand = parse_operand()
        for _ in range(minus_count):
            operand = Expr(ops.NEG, (operand,))
        return operand

    def is_at_juxtaposed_factor(self) -> bool:
        """Return whether another factor starts here, with no operator before it."""
        kind = self.tokens[self.position].kind
        if kind == "name":
            return not (self.in_integrand and is_at_differential(self))
        if kind == "|":
            return is_at_opening_bar(self)
        if kind == "num" and self.peek_token(-1).kind == "num" and self.peek_token(-2).kind not in "^_":
            raise self.create_error("two numbers stand side by side; put a sign between them")
        return kind in self.grammar.atoms

    def parse_juxtaposition(self, first: Expr, stop_kinds: tuple[str, ...] = ()) -> Expr:
        """Return the product of `first` and the juxtaposed factors after it, up to a token in `stop_kinds`."""
        factors = [first]
        while self.peek_token().kind not in stop_kinds and self.is_at_juxtaposed_factor():
            factors.append(self.parse_factor())
        return build_product(factors)

    def parse_factor(self) -> Expr:
        """Parse an atom and its postfix operators."""
        grammar, token = self.grammar, self.tokens[self.position]
        kind = token.kind
        if self.tokens[self.position + 1].kind in _LEAF_TERMINATORS:  # most factors are one token
            if kind == "num":
                return self.parse_number()
            if kind == "name" and token.value not in grammar.names:
                self.position += 1
                return self.create_bare_symbol(token.value)
        self.depth += 1
        if self.depth > MAX_NESTING_DEPTH:
            raise self.create_error(f"a formula may be nested at most {MAX_NESTING_DEPTH} deep")
        rule = grammar.atoms.get(kind) or grammar.prefixes.get(kind)
        factor = (rule and rule(self)) or self.raise_expected("a number, a symbol or a bracket")
        if self.tokens[self.position].kind in grammar.postfixes:
            factor = self.parse_postfixes(factor)
        self.depth -= 1
        return factor

    def parse_postfixes(self, operand: Expr) -> Expr:
        rules = self.grammar.postfixes
        while (rule := rules.get(self.tokens[self.position].kind)) and (result := rule(self, operand)):
            operand = result
        return operand

    def parse_group(self) -> Expr:
        """Parse a bracketed expression, tuple or interval."""
        rule = self.grammar.groups.get(self.tokens[self.position].kind)
        return (rule and rule(self)) or self.raise_expected("a bracket")

    def parse_command_argument(self, single_digit: bool = False) -> Expr:
        """Parse the argument of a LaTeX command or a script. With `single_digit`, `\\frac12` takes one digit."""
        token = self.tokens[self.position]
        if token.kind in "{(":
            return self.parse_group()
        if token.kind == "word":
            split_word_token(self)
            token = self.peek_token()
        if token.kind == "label":
            self.replace_token([Token("name", token.value, "upright")])
        if token.kind in ("name", "label"):
            return self.create_bare_symbol(self.consume_token().value)
        if token.kind == "num" and single_digit and len(token.value) > 1 and token.value.isdigit():
            rest = token.value[1:]
            self.replace_token([Token("digit", token.value[0]), Token("num", rest, width=len(rest))])
        if token.kind == "num":
            return self.parse_number()
        if token.kind == "inf":
            return self.grammar.atoms["inf"](self) or self.raise_expected("infinity")
        return self.parse_factor()

    def parse_script(self) -> Expr:
        """Parse a subscript or superscript that may have a sign."""
        return self.parse_signed(self.parse_command_argument)

    def parse_number(self) -> Expr:
        literal = parse_literal(self.tokens[self.position].value)
        if literal is None:
            raise self.create_error(f"a number may have at most {MAX_DIGITS:,} digits")
        self.position += 1
        return literal
