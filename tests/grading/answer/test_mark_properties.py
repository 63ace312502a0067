"""Marks are invariant under renaming, and no mutation that changes the meaning of an answer leaves it correct."""

import random
import re

import pytest

from bayes_sym import check

# Each case is a reference, a correct answer and the assumptions. Tokens are separated by spaces, and no single token
# of an answer is redundant: `iterate_mutations` changes its meaning wherever it applies.
CASES = [
    ("theta = x / n", "theta = 1 - ( n - x ) / n", ["0 < x < n"]),
    ("theta = n / x", "1 / theta = x / n", ["n , x > 0"]),
    ("theta = x / n", "theta = ( 2 * x ) / ( 2 * n ) = x / n > 0", ["0 < x < n"]),
    ("theta ^ 2 = x / n", "theta = sqrt ( x / n )", ["n , x > 0"]),
    ("n / theta - x = 0", "n = theta * x", ["n , x , theta > 0"]),
    ("x > a + 3 / n", "n * ( x - a ) > 3", ["n > 0"]),
    ("alpha = x + 3 , beta = n - x", "beta = n - x , alpha = 3 + x", ["0 < x < n"]),
    ("mean = a / b , variance = a / b ^ 2", "variance = a / b ^ 2 , mean = a / b", ["a , b > 0"]),
    ("2 / x ^ 3 , x > 1", "2 * x ^ ( - 3 ) for x > 1", []),
    ("3 * x ^ 2 * I( 0 < x < 1 )", "3 * x ^ 2 if 0 < x < 1 and 0 otherwise", []),
    ("6 * x * ( 1 - x )", "6 * x - 6 * x ^ 2 , 0 < x < 1", ["0 < x < 1"]),
    ("theta ~ Gamma( a + n , b + x )", "theta ~ Gamma( n + a , x + b )", ["a , b , n , x > 0"]),
    ("a < theta < a + b", "a < theta < b + a", ["a , b > 0"]),
    ("x * ( 1 - x ) / n", "x * b / n where b = 1 - x", ["0 < x < 1", "n > 0"]),
    ("theta = 31 / 52", "theta = 31 / 52 = 0.596", []),
]
SYMBOLS = ("theta", "alpha", "beta", "x", "n", "a", "b")
FRESH_SYMBOLS = ("eta", "kappa", "omega", "rho", "u", "v", "w", "y", "z", "m", "r")
REPLACEMENTS = {
    "+": ["-", "*"],
    "-": ["+"],
    "*": ["/", "+"],
    "/": ["*", "-"],
    "^": ["*"],
    "=": ["<", "!="],
    "<": [">"],
    ">": ["<"],
    ",": ["or"],
    "for": ["or", "unless"],
    "if": ["or", "unless"],
    "where": ["or"],
    "sqrt": ["log"],
    "mean": ["mode", "variance"],
    "variance": ["sd", "mean"],
    "Gamma(": ["Beta(", "InvGamma("],
}
SUFFIXES = (" or 7", ", 7", "\n7", " + 7", " is wrong", " where n = 7", "\n7 * n > 0")


def iterate_mutations(answer):
    tokens = answer.split()
    for index, token in enumerate(tokens):
        if token in SYMBOLS:
            replacements = [f"( 7 * {token} )", f"( {token} + 7 )"]
            if answer.count("=") < 2:  # a middle step may quote a general formula in symbols of its own
                replacements.append("zeta")
        elif re.fullmatch(r"[\d.]+", token):
            replacements = [f"{float(token) + 4:g}"]
        else:
            replacements = REPLACEMENTS.get(token, [])
        for replacement in replacements:
            yield " ".join([*tokens[:index], replacement, *tokens[index + 1 :]])
    yield from (answer + suffix for suffix in SUFFIXES)


def rename_symbols(text, names):
    return re.sub(r"[A-Za-z]+", lambda word: names.get(word[0], word[0]), text)


@pytest.mark.slow
@pytest.mark.parametrize(("reference", "answer", "assume"), CASES)
def test_mutated_answer_is_never_correct(reference, answer, assume):
    assert check(reference, answer, assume).mark == "correct"
    assert [mutation for mutation in iterate_mutations(answer) if check(reference, mutation, assume)] == []


@pytest.mark.slow
@pytest.mark.parametrize(("reference", "answer", "assume"), CASES)
def test_renaming_symbols_preserves_mark(reference, answer, assume):
    generator = random.Random(reference)
    for text in [answer, *generator.sample(list(iterate_mutations(answer)), 8)]:
        names = dict(zip(SYMBOLS, generator.sample(FRESH_SYMBOLS, len(SYMBOLS)), strict=True))
        renamed = [rename_symbols(item, names) for item in (reference, text, *assume)]
        assert check(*renamed[:2], renamed[2:]).mark == check(reference, text, assume).mark, renamed
