"""Codes and description length."""

from fractions import Fraction
from itertools import pairwise

from bayes_sym import Derivation, derivation

SLIDES = "Bayesian Theory and Bayesian Modeling"

CODE = {"10": "1/4", "1110": "1/16", "110": "1/8", "1111": "1/16", "0": "1/2"}
DIE = {face: f"{face}/21" for face in range(1, 7)}


def source(d: Derivation) -> None:
    """Assume K messages with probabilities p_i, and abbreviate their entropy as H."""
    d.assume("K integer", "K >= 1", "p_i > 0", sequences=["p", "l"])
    d.let(H="-sum(p_i log2(p_i), i, 1, K)")
    d.label("H", "H", "The entropy, in bits")


def hypotheses(d: Derivation) -> None:
    d.assume("D event", "H_j events", sequences=["H"])
    d.assume("K, k integer", "1 <= k <= K", "P(H_j) > 0 for all j", "P(D | H_j) > 0 for all j", sequences=["H"])


def check_on_die(d: Derivation) -> None:
    d.check("a loaded die, three hypotheses", P=DIE, D={2, 3, 5}, H=[{1, 2}, {3, 4}, {5, 6}], K=3)
    d.check("a loaded die, two hypotheses", P=DIE, D={1, 2, 6}, H=[{1, 2, 3}, {4, 5, 6}], K=2)


@derivation("optimal-code-example", source=f"{SLIDES}, slide 27")
def optimal_code_example(d: Derivation) -> None:
    """An optimal prefix code for five messages.

    The probabilities 1/4, 1/16, 1/8, 1/16 and 1/2 get the words 10, 1110, 110, 1111 and 0. Read as a binary
    fraction, a word of length $l$ starts an interval of width $2^(-l)$ that holds all its continuations. So no word
    begins another just when these intervals do not overlap.
    """
    starts = {word: Fraction(int(word, 2), 2 ** len(word)) for word in sorted(CODE)}
    mean = d.compute(
        " + ".join(f"({p}) * {len(word)}" for word, p in CODE.items()), "Weigh each length by its probability."
    )
    entropy = d.evaluate(
        "-(" + " + ".join(f"({p}) log2({p})" for p in CODE.values()) + ")", "Each logarithm is an integer."
    )
    d.label("L", mean, "The mean length")
    d.label("H", entropy, "The entropy")
    d.conclude(mean, "15/8")
    d.conclude(entropy, "15/8")
    ideal, actual = ", ".join(f"-log2({p})" for p in CODE.values()), ", ".join(str(len(word)) for word in CODE)
    d.conclude(f"({ideal}) = ({actual})", reason="Each word has its ideal length")
    for word, next_start in pairwise(starts):
        d.conclude(
            f"{starts[word]} + 2^(-{len(word)}) <= {starts[next_start]}",
            reason=f"The interval of {word} ends before that of {next_start}",
        )


@derivation("optimal-code-length", source=f"{SLIDES}, slides 26 and 28")
def optimal_code_length(d: Derivation) -> None:
    """Optimal code lengths under Kraft's inequality: the entropy bound.

    The lengths $l_i$ of a prefix code meet Kraft's inequality. Among all real lengths that do, $-log2(p_i)$ give the
    least mean length, which is the entropy.
    """
    source(d)
    d.assume("sum(p_i, i, 1, K) = 1", "sum(2^(-l_i), i, 1, K) <= 1")
    d.step("sum(p_i log(2^(-l_i)/p_i), i, 1, K) <= sum(2^(-l_i), i, 1, K) - 1", "The logarithm lies below its tangent.")
    d.step("sum(p_i log(2^(-l_i)/p_i), i, 1, K) <= 0", "By Kraft's inequality.")
    d.conclude("sum(p_i l_i, i, 1, K) >= H", reason="The mean length is at least the entropy", over="l")
    d.conclude("sum(2^(log2(p_i)), i, 1, K) = 1", reason="The ideal lengths, whose mean is the entropy, are allowed")
    d.check(K=3, p=["0.5", "0.3", "0.2"], l=[1, 2, 2])
    d.check(K=4, p=["0.997", "0.001", "0.001", "0.001"], l=["0.005", 10, 10, 10])


@derivation("whole-bit-code-length", source=f"{SLIDES}, slides 27–28")
def whole_bit_code_length(d: Derivation) -> None:
    """Shannon code lengths are within one bit of the entropy.

    Rounding each ideal length up to an integer $l_i$ keeps Kraft's inequality, and adds less than one bit to the mean.
    """
    source(d)
    d.define("l_i = ceil(-log2(p_i)) for all i", "Round up.")
    d.step("-log2(p_k) <= l_k < 1 - log2(p_k)", "Rounding adds less than 1.", given="k integer")
    d.step("sum(2^(-l_i), i, 1, K) <= sum(p_i, i, 1, K)", "So each term of Kraft's sum is at most the probability.")
    d.step("sum(p_i l_i, i, 1, K) < H + sum(p_i, i, 1, K)", "Weigh the lengths by the probabilities.")
    d.assume("sum(p_i, i, 1, K) = 1")
    instance = {"K": 2, "p": ["1/3", "2/3"]}
    d.conclude("sum(2^(-l_i), i, 1, K) <= 1", reason="Kraft's inequality", instance=instance)
    d.conclude("H <= sum(p_i l_i, i, 1, K) < H + 1", reason="The mean length", instance=instance)
    d.check(K=2, p=["1/3", "2/3"])
    d.check(K=4, p=["0.997", "0.001", "0.001", "0.001"])


@derivation("few-short-hypotheses", source=f"{SLIDES}, slide 26")
def few_short_hypotheses(d: Derivation) -> None:
    """The number of binary descriptions shorter than a given length.

    There are $2^k$ binary strings of length $k$. All those shorter than $L$ together are fewer than those of length
    $L$, so a short hypothesis is unlikely to fit the data by chance.
    """
    d.assume("L integer", "L >= 0")
    d.conclude(d.compute("sum(2^k, k, 0, L - 1)", "A geometric sum, which counts the empty string too."), "2^L - 1")
    d.check(L=10)
    d.check(L=200)


@derivation("map-as-code-length", source=f"{SLIDES}, slides 28–29")
def map_as_code_length(d: Derivation) -> None:
    """The MAP hypothesis minimizes the code length.

    A probability becomes a length by the logarithm. Maximum likelihood counts only the length of the data.
    """
    hypotheses(d)
    d.step(
        "-log2(P(D | H_k) P(H_k)) = -log2(P(H_k)) - log2(P(D | H_k))",
        "The negative logarithm reverses order, and turns the product into a sum.",
    )
    d.conclude("argmax(P(D | H_k) P(H_k), k) = argmin(-log2(P(H_k)) - log2(P(D | H_k)), k)")
    d.conclude("argmax(P(D | H_k), k) = argmin(-log2(P(D | H_k)), k)", reason="Without the prior")
    check_on_die(d)


@derivation("mdl-is-map", source=f"{SLIDES}, slides 29–30")
def mdl_is_map(d: Derivation) -> None:
    """Minimum description length equals MAP under optimal codes.

    Write $L(k)$ for the length of hypothesis $k$ plus that of the data given it. Other codes can choose differently.
    Take two hypotheses with priors 3/4 and 1/4, and likelihoods 1/2 and 1. Give each hypothesis a word of one bit,
    and code the data optimally.
    """
    hypotheses(d)
    d.assume("L function")
    d.define(
        "L(k) = -log2(P(H_k)) - log2(P(D | H_k)) for all k",
        "The length of a hypothesis and of the data given it, in optimal codes.",
    )
    d.step("2^(-L(k)) = P(D | H_k) P(H_k)", "Undo the logarithm.")
    d.conclude("argmin(L(k), k) = argmax(P(D | H_k) P(H_k), k)")
    check_on_die(d)
    d.conclude("(1/2) * (3/4) > 1 * (1/4)", reason="In the example the first hypothesis is the more probable")
    d.conclude("1 - log2(1/2) > 1 - log2(1)", reason="But its description is the longer")
