from bayes_sym.core.expr import call, symbol
from bayes_sym.core.functions import FUNCTIONS
from bayes_sym.parsing import read
from bayes_sym.parsing.cursor import ParseOptions
from bayes_sym.parsing.grammar.precedence import Grammar, Parser, merge_grammars
from bayes_sym.parsing.parser import GRAMMAR


def test_later_rule_takes_priority_and_may_decline():
    def parse_exponent_q(parser, base):
        if parser.peek_token(1).value != "Q":
            return None
        parser.position += 2
        return call("abs", base)

    grammar = merge_grammars(GRAMMAR, Grammar(postfixes={"^": parse_exponent_q}))
    assert Parser("x^Q + y^2", ParseOptions(), grammar).parse_sum() == read("abs(x) + y^2")


def test_every_registered_spelling_parses():
    for function in FUNCTIONS.values():
        arity = min(function.arities, default=2)
        for spelling in function.spellings if function.name not in ("indicator", "cases") else ():
            assert read(f"{spelling}({', '.join('x' * arity)})") == call(function.name, *[symbol("x")] * arity)
