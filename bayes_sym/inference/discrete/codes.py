"""Optimal code lengths, and the selection of a hypothesis by minimum description length."""

from __future__ import annotations

import heapq
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, call, node, number, symbol
from bayes_sym.inference.discrete.arithmetic import (
    build_literal,
    compute_expectation,
    compute_result,
    select_best,
    verify_comparison,
)
from bayes_sym.inference.discrete.tables import SymbolTable, Table, get_result_name, parse_distribution, parse_table
from bayes_sym.inference.results.calculation import Calculation
from bayes_sym.inference.results.labels import DATA, build_label
from bayes_sym.inference.results.result import Result
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import combine_verdicts
from bayes_sym.verification.writeup import Step

_MAX_BIT_COUNT = 10_000


def code_lengths(probabilities: Any) -> Calculation:
    """Return the ideal length of each message in bits, the entropy of `probabilities`, and a Huffman code."""
    table = {key: value for key, value in parse_distribution(probabilities, "the distribution").items() if value}
    symbols, code = SymbolTable(table, "m"), _build_huffman_code(table)
    results: dict[str, Result] = {}
    for key, probability in table.items():
        reason = "" if results else "The ideal length of a message is minus the logarithm of its probability."
        label = build_label("L", symbols[key])
        result = compute_result(label, _build_length(probability), reason, _get_integer_length(probability))
        results[get_result_name(key)] = result.with_fields(reason=f"code word {code[key] or 'empty'}")
    pairs = [(probability, Fraction(len(code[key]))) for key, probability in table.items()]
    reason = "Huffman's code is the best in whole bits. Its mean length is:"
    length, mean_length = compute_expectation(symbol("L"), pairs, reason)
    is_dyadic = all(_get_integer_length(probability) is not None for probability in table.values())
    entropy_sum = add(*(node(ops.MUL, build_literal(value), _build_length(value)) for value in table.values()))
    reason = "The entropy is the mean ideal length."
    entropy = compute_result(symbol("H"), entropy_sum, reason, mean_length if is_dyadic else None)
    bounds = _verify_length_bounds(code.values(), mean_length, entropy.exact or entropy_sum)
    verdict = combine_verdicts((length.verdict, *(step.verdict for step in bounds)))
    results |= {"entropy": entropy, "mean_length": length.with_fields(steps=length.steps + bounds, verdict=verdict)}
    return Calculation("Optimal code lengths", results, "Lengths are in bits." + symbols.legend, code=code)


def description_lengths(likelihood: Any, *, prior: Any = None, bits: Any = None) -> Calculation:
    """Return the hypothesis that minimizes the total code length of itself and the data.

    The length of a hypothesis is the integer in `bits`, or else the ideal length for its `prior` probability.
    With a prior, the results include the MAP hypothesis for comparison.
    """
    if prior is None and bits is None:
        raise InputError("give the prior of the hypotheses, or their lengths in bits")
    likelihoods = parse_table(likelihood, "the likelihood")
    priors = {} if prior is None else parse_table(parse_distribution(prior, "the prior"), "the prior", keys=likelihoods)
    lengths = {} if bits is None else parse_table(bits, "the length in bits", keys=likelihoods, maximum=_MAX_BIT_COUNT)
    if any(length.denominator != 1 for length in lengths.values()):
        raise InputError("a length in bits must be an integer")
    weights = {key: Fraction(1, 2 ** int(length)) for key, length in lengths.items()} or priors
    scores = {key: weights[key] * value for key, value in likelihoods.items() if weights[key] * value}
    if not scores:
        raise InputError("every hypothesis rules these data out")
    symbols = SymbolTable(likelihoods, "h")
    results: dict[str, Result] = {}
    for key, score in scores.items():
        hypothesis_length = number(lengths[key]) if lengths else _build_length(weights[key])
        total = node(ops.ADD, hypothesis_length, _build_length(likelihoods[key]))
        definition = build_label("L", symbols[key]) + build_label("L", DATA, symbols[key])
        reason = "" if results else "Describe the hypothesis, and then the data with its help."
        label = build_label("L", node(ops.TUPLE, symbols[key], DATA))
        results[get_result_name(key)] = compute_result(label, total, reason, _get_integer_length(score), definition)
    reciprocals = {key: 1 / score for key, score in scores.items()}
    best, results["decision"] = select_best(
        reciprocals, symbols, symbol("h_MDL"), "No other is as short.", minimize=True, results=results
    )
    summary = "Lengths are in bits."
    if len(scores) < len(likelihoods):
        summary += " A hypothesis of probability 0 has no description."
    if priors:
        joint = {key: priors[key] * value for key, value in likelihoods.items()}
        modes, results["map"] = select_best(joint, symbols, symbol("h_MAP"), "Compare prior times likelihood.")
        summary += f" The shortest hypothesis is {'also' if set(modes) == set(best) else 'not'} the most probable."
    return Calculation("Minimum description length", results, summary + symbols.legend, best=best)


def _build_length(probability: Fraction) -> Expr:
    return call("log", 1 / probability, 2)


def _get_integer_length(probability: Fraction) -> Fraction | None:
    """Return -log2(`probability`) if that is a nonnegative integer."""
    is_power_of_two = probability.numerator == 1 and probability.denominator.bit_count() == 1
    return Fraction(probability.denominator.bit_length() - 1) if is_power_of_two else None


def _build_huffman_code(probabilities: Table) -> dict[Hashable, str]:
    code = dict.fromkeys(probabilities, "")
    heap = [(probability, index, [key]) for index, (key, probability) in enumerate(probabilities.items())]
    heapq.heapify(heap)
    while len(heap) > 1:
        first, second = heapq.heappop(heap), heapq.heappop(heap)
        # The more probable subtree gets the digit 0; on a tie, the one with the lower index does.
        subtrees = sorted((first, second), key=lambda subtree: (-subtree[0], subtree[1]))
        for digit, (_, _, keys) in zip("01", subtrees, strict=True):
            code.update({key: digit + code[key] for key in keys})
        heapq.heappush(heap, (first[0] + second[0], min(first[1], second[1]), first[2] + second[2]))
    return code


def _verify_length_bounds(code_words: Iterable[str], mean_length: Fraction, entropy: Expr) -> tuple[Step, ...]:
    """Return steps for Kraft's inequality, and for `entropy <= mean_length < entropy + 1`."""
    kraft_sum = add(*(number(Fraction(1, 2 ** len(word))) for word in code_words))
    return (
        verify_comparison(node(ops.LE, kraft_sum, 1), "Its lengths meet Kraft's inequality."),
        verify_comparison(node(ops.LE, entropy, mean_length), "It is no shorter than the entropy."),
        verify_comparison(node(ops.LT, mean_length, entropy + 1), "It wastes less than one bit."),
    )
