"""Suppression rules for notation that may not mean what the parser read."""

import re
from collections import Counter
from fractions import Fraction

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import PI, E, Expr, get_rational_value, number, symbol
from bayes_sym.core.traversal import get_nodes, walk
from bayes_sym.documents.checking.objections import DIFFERENTIAL_NAMES
from bayes_sym.documents.checking.repair import TYPO_EDITS
from bayes_sym.documents.context import prose
from bayes_sym.documents.context.quantities import collect_keys
from bayes_sym.documents.suppression.evidence import Evidence, Suppression, Suppressions
from bayes_sym.parsing.spellings import SIZE_COMMAND
from bayes_sym.verification.rounding import parse_decimal_literal

# Annotations that change the meaning of an equals sign: by definition, in distribution, almost surely, and so on.
_QUALIFIER = re.compile(r"(?:\\[a-z]+\s*\{)?\s*(?:def|set|[!?]|[dDcp+]\}?$|a\.s|\\Delta|\\triangle|\\mathcal)")
_ORDER_TERM = re.compile(rf"(?:(?<![A-Za-z])[Oo]|\{{O\}})(?:_\{{?[pP]\}}?)?\s*(?:{SIZE_COMMAND})?\(")
_PERCENT = re.compile(r"[\s$]*\\?(?:%|per ?cent)")
_MIXED_NUMBER = re.compile(r"(?<![\^_{.\d])\d+\s*\\[td]?frac\s*(?:\{\d+\}|\d)\s*(?:\{\d+\}|\d)")
_MIN_ROUNDED_INTEGER = 10


def detect_unasserted_step(evidence: Evidence) -> Suppressions:
    if prose.is_negated(evidence.chain):
        yield Suppression("the text may be presenting it as false")
    if _QUALIFIER.match(evidence.chain.statement.sides[evidence.step.side_index].annotation.strip()):
        yield Suppression("the sign is marked as something other than plain equality")


def detect_approximation(evidence: Evidence) -> Suppressions:
    if evidence.claim.op is ops.APPROX and evidence.subgoal.checker:
        yield Suppression("it is an approximation, and no error is stated")
    if prose.is_called_approximate(evidence.chain):
        yield Suppression("the text calls it an approximation")
    if ops.APPROX in evidence.chain.statement.relations[: evidence.step.side_index - 1]:
        yield Suppression("it may continue the approximation before it", TYPO_EDITS)
    if any(_ORDER_TERM.search(side.text) for side in evidence.chain.statement.sides):
        yield Suppression("it uses asymptotic notation")


def detect_ambiguous_notation(evidence: Evidence) -> Suppressions:
    chain, nodes, side_index = evidence.chain, evidence.nodes, evidence.step.side_index
    if any(side.may_be_truncated for side in chain.statement.sides[side_index - 1 : side_index + 1]):
        yield Suppression("it is not clear where one of the sides ends")
    if symbol("i") in evidence.keys and not any(part.op is ops.INDEX for part in nodes):
        yield from _detect_imaginary_unit(evidence.claim)
    if _may_pi_be_variable(evidence):
        yield Suppression("π may be a variable")
    for constant in (PI, E):
        if constant in nodes and symbol(constant.name) in nodes:
            yield Suppression(f"{constant.name} is read both as a variable and as the constant", TYPO_EDITS)
    text = " ".join(side.text for side in chain.statement.sides[side_index - 1 : side_index + 1])
    if (
        symbol("Sigma") in nodes
        and r"\Sigma" in text
        and sum(part.op is ops.SUM for part in nodes) > text.count(r"\sum")
    ):
        yield Suppression("Σ is read both as a symbol and as a sum")
    if E in evidence.form.sides and any(side.op is ops.NUMBER for side in evidence.form.sides):
        yield Suppression("e may be a variable")
    for name in DIFFERENTIAL_NAMES:
        prefix_count = sum(part.args[:-1].count(symbol(name)) for part in nodes if part.op is ops.MUL)
        if 0 < prefix_count == nodes.count(symbol(name)):
            overridden_by = TYPO_EDITS if name == "delta" else frozenset()
            yield Suppression(f"{name} may denote a differential or a difference", overridden_by)
    if any(key.op is ops.SYMBOL and chain.arrays.is_array(key) for key in evidence.keys):
        yield Suppression("its symbols may denote vectors or matrices", TYPO_EDITS)
    signatures = {(part.name, len(part.args)) for part in nodes if part.op is ops.APPLY}
    overloaded = [name for name, count in Counter(name for name, _ in signatures).items() if count > 1]
    if overloaded and all(side.op is ops.APPLY for side in evidence.form.sides):
        yield Suppression(f"{overloaded[0]} denotes different functions on the two sides")


def detect_number_format(evidence: Evidence) -> Suppressions:
    claim, chain = evidence.claim, evidence.chain
    if collect_keys(claim):
        return
    if any(part.name in ("sin", "cos", "tan") and part.args[0].op is ops.NUMBER for part in get_nodes(claim)):
        yield Suppression("its angles may be in degrees")
    if any(_MIXED_NUMBER.fullmatch(side.text) for side in chain.statement.sides):
        yield Suppression("an integer before a fraction may form a mixed number")
    if claim.op not in (ops.EQ, ops.APPROX) or not (literal := parse_decimal_literal(claim.args[1], whole=True)):
        return
    try:
        value = numeric.to_fraction(numeric.approximate(claim.args[0]))
    except (numeric.EvaluationError, TypeError):
        if claim.op is ops.APPROX:
            yield Suppression("the left side could not be computed")
        return
    has_percent = "%" in chain.statement.text or _PERCENT.match(chain.formula.text_after)
    if has_percent and min(abs(value * 100 - literal.value), abs(value / 100 - literal.value)) < literal.unit:
        yield Suppression("one side may be in per cent")
    error = abs(value - literal.value)
    if literal.unit == 1:
        if literal.value >= _MIN_ROUNDED_INTEGER and error < _get_integer_tolerance(value, literal.value):
            yield Suppression("the right side may be the value rounded")
    elif claim.op is ops.APPROX and error < 2.5 * literal.unit:
        yield Suppression("it is near the value, though it is not the value rounded")


def _get_integer_tolerance(value: Fraction, literal: Fraction) -> Fraction:
    """Return 1, which allows rounding up, or half the unit of the last nonzero digit of `literal`."""
    zero_count = len(str(literal)) - len(str(literal).rstrip("0"))
    min_zero_count = 2 if value.denominator == 1 else 1
    return Fraction(10**zero_count, 2) if zero_count >= min_zero_count else Fraction(1)


def _detect_imaginary_unit(claim: Expr) -> Suppressions:
    """Detect that i² = -1 may matter: `claim` is not linear in i, and its right side does not keep i²."""
    unit = symbol("i")
    if unit**2 in walk(claim.args[1]):
        return
    for part in walk(claim):
        uses = [unit in walk(arg) for arg in part.args]
        is_operand = part.op in (ops.POW, ops.CALL) and any(uses) or part.op is ops.DIV and uses[1]
        if is_operand or (part.op is ops.MUL and sum(uses) > 1):
            yield Suppression("i may be the imaginary unit")
            return


def _may_pi_be_variable(evidence: Evidence) -> bool:
    sides = evidence.form.sides
    if PI in sides and (evidence.keys or any(get_rational_value(side) is not None for side in sides)):
        return True
    return evidence.document.is_pi_variable and any(map(_has_ambiguous_pi, sides))


def _has_ambiguous_pi(expr: Expr) -> bool:
    """Return whether `expr` contains π other than in 2π, which is always the constant."""
    if expr.op is ops.MUL and expr.args[:2] == (number(2), PI):
        return False
    return expr == PI or any(map(_has_ambiguous_pi, expr.args))
