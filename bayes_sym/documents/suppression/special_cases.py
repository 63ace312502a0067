"""Suppression rules for a step that may depend on a hypothesis stated only in prose."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import combinations, product, takewhile
from typing import NamedTuple

from bayes_sym.algebra.domain import get_positive_operands
from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, ONE, ZERO, Expr, node, number, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.documents.checking import probing
from bayes_sym.documents.checking.linear_operators import SET_SIZE_PREFIX
from bayes_sym.documents.checking.proportionality import remove_constant_parts
from bayes_sym.documents.checking.repair import TYPO_EDITS
from bayes_sym.documents.checking.subgoals import SubgoalKind
from bayes_sym.documents.context.abstraction import PLACEHOLDER_PREFIX
from bayes_sym.documents.context.densities import is_density
from bayes_sym.documents.context.dependencies import find_vacuous_derivative
from bayes_sym.documents.context.prose import find_stated_counts
from bayes_sym.documents.context.quantities import (
    OPTIMA,
    format_key,
    get_base_name,
    is_opaque,
    is_quantity,
)
from bayes_sym.documents.suppression.evidence import Evidence, Suppression, Suppressions
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.printing import to_text
from bayes_sym.printing.text import get_factors
from bayes_sym.verification.edits import EditKind

_COMMON_VALUES = (ZERO, ONE, ONE / 2, number(2))
_BINARY_VALUES = ((ZERO, ONE), (-ONE, ONE))
_MAX_BINARY_VARIABLES = 3
_SAMPLE_SIZE_NAMES = frozenset("nN")  # an omitted sample size is a typo more often than the special case n = 1
_SEQUENCE_LENGTH = 5
_ROTATION_COUNT = 3  # so that each element takes both values of a binary sequence
_MAX_LOOKBEHIND = 4  # statements


class _SequenceProperty(NamedTuple):
    description: str
    impose: Callable[[list[Fraction]], list[Fraction]]
    overridden_by: frozenset[EditKind] = frozenset()


# A hypothesis removes a term or a power. It does not reverse a sign or halve a term.
_SEQUENCE_PROPERTIES = (
    _SequenceProperty("sum to 1", lambda values: [value / sum(values) for value in values]),
    _SequenceProperty(
        "sum to 0",
        lambda values: [value - Fraction(sum(values), len(values)) for value in values],
        TYPO_EDITS,
    ),
    _SequenceProperty("are 0 or 1", lambda _: list(map(Fraction, (1, 0, 1, 1, 0))), frozenset((EditKind.SIGN,))),
    _SequenceProperty("are -1 or 1", lambda _: list(map(Fraction, (1, -1, 1, 1, -1)))),
)


def detect_unstated_range(evidence: Evidence) -> Suppressions:
    has_limit = any(part.op is ops.LIMIT for part in evidence.nodes)
    compares_optima = all(side.op in OPTIMA for side in evidence.form.sides)
    if has_limit or compares_optima or evidence.subgoal.kind is not SubgoalKind.STEP:
        yield Suppression("it may depend on ranges or distributions that the document does not state", TYPO_EDITS)


def detect_undefined_quantity(evidence: Evidence) -> Suppressions:
    """Detect quantities that only one side depends on, and that the prose may define."""
    if opaque := [key for key in evidence.keys if is_opaque(key) and not is_density(key)]:
        yield Suppression(f"it may depend on what the document means by {format_key(min(opaque))}", TYPO_EDITS)
    if derivative := find_vacuous_derivative(evidence.claim):
        yield Suppression(f"the document does not state which symbols depend on {to_text(derivative.args[1])}")
    removed, added = _compare_dependencies(evidence)
    originals = evidence.subgoal.abstraction.originals
    format_keys = partial(_format_keys, evidence)
    if any(key.startswith(SET_SIZE_PREFIX) for key in removed | added):
        yield Suppression("the document does not state over which values the sum runs")
    elif removed and added:
        yield Suppression(
            f"the document does not state how {format_keys(removed)} and {format_keys(added)} are related"
        )
    elif unknown := {key for key in removed | added if is_opaque(originals.get(_get_key_name(key), ONE))}:
        yield Suppression(f"the document does not define {format_keys(unknown)}")
    elif added:
        yield Suppression(f"the document does not define {format_keys(added)}", TYPO_EDITS)
    elif (
        removed - _SAMPLE_SIZE_NAMES and not _reappears(evidence, removed) and not _is_stale_variable(evidence, removed)
    ):
        yield Suppression(f"the document does not define {format_keys(removed)}", TYPO_EDITS)


def detect_special_case(evidence: Evidence) -> Suppressions:
    """Detect a simple hypothesis under which the step holds."""
    subgoal = evidence.subgoal
    if subgoal.kind is SubgoalKind.OPERANDS:
        yield from _detect_symmetry(evidence)
    removed, added = _compare_dependencies(evidence)
    if removed and not added and not _reappears(evidence, removed) and (values := _find_values(evidence, removed)):
        yield Suppression(f"it holds only where {subgoal.abstraction.restore_text(values)}")
    if subgoal.kind in (SubgoalKind.STEP, SubgoalKind.OPERANDS) and (equation := _find_complement(evidence.claim)):
        yield Suppression(f"it holds only where {subgoal.abstraction.restore_text(equation)}")
    yield from _detect_two_values(evidence)
    yield from _detect_sequence_property(evidence)


def _detect_two_values(evidence: Evidence) -> Suppressions:
    """Detect a step that holds for both values of one variable, or of all with one letter, such as s_1 and s_2.

    A lost square has that effect too, so a repair overrides this unless the document makes the variable binary, or it
    is an X, Y, Z or I inside an expectation.
    """
    claim, chain, restore_expr = evidence.claim, evidence.chain, evidence.subgoal.abstraction.restore_expr
    if analyze_symbols(claim).is_estimated:
        return
    bases = (base for part in walk(claim) for base in _list_power_bases(part))
    positives = {base.name for base in bases}  # every power of 0 or 1 is the same
    variables = list(map(symbol, sorted(get_free_symbols(claim) - analyze_symbols(claim).index_symbols - positives)))
    letters = {variable: get_base_name(restore_expr(variable)) for variable in variables}
    siblings = (tuple(other for other in variables if letters[other] == letters[variable]) for variable in variables)
    for group, values in product(dict.fromkeys((*zip(variables), *siblings)), _BINARY_VALUES):
        names = [variable.name for variable in group[:_MAX_BINARY_VARIABLES]]
        assignments = (dict(zip(names, row, strict=True)) for row in product(values, repeat=len(names)))
        cases = (substitute(claim, assignment) for assignment in assignments)
        if all(map(probing.holds_at_generic_point, cases)) and _distinguishes_values(claim, names[0], values):
            originals = list(map(restore_expr, group))
            is_stated = all(evidence.document.has_two_values(original, chain) for original in originals)
            is_stated |= all(name in evidence.subgoal.bound_names and name[0] in "XYZIxyz" for name in names)
            reason = f"it holds if {', '.join(map(to_text, originals))} can only be {to_text(values[0])} or 1"
            yield Suppression(reason, frozenset() if is_stated else TYPO_EDITS)


def _compare_dependencies(evidence: Evidence) -> tuple[set[str], set[str]]:
    """Return the point keys on which only the left side depends, and those on which only the right side does."""
    left, right = remove_constant_parts(evidence.claim, evidence.subgoal.assumptions).args
    left_keys, right_keys = analyze_symbols(left).keys, analyze_symbols(right).keys
    removed = {key for key in left_keys - right_keys if probing.depends_on_key(left, key)}
    return removed, {key for key in right_keys - left_keys if probing.depends_on_key(right, key)}


def _get_key_name(key: str) -> str:
    return re.split(r"[\[(]", key)[0]


def _format_keys(evidence: Evidence, keys: set[str]) -> str:
    names = []
    for key in sorted(keys):
        has_index = probing.is_sequence_key(key) and not key.startswith(PLACEHOLDER_PREFIX)
        names.append(to_text(symbol(_get_key_name(key))) + ("_i" if has_index else ""))
    return evidence.subgoal.abstraction.restore_text(", ".join(names))


def _reappears(evidence: Evidence, keys: set[str]) -> bool:
    """Return whether the next side of the chain contains `keys` again."""
    index = evidence.step.side_index + 1
    side = evidence.chain.get_expr(index) if index < len(evidence.chain.sides) else None
    return side is not None and not is_quantity(side) and keys <= analyze_symbols(side).keys


def _is_stale_variable(evidence: Evidence, keys: set[str]) -> bool:
    """Return whether `keys` are earlier integration variables that a substitution has left in a bound."""
    chain = evidence.chain
    bounds = [bound for part in walk(evidence.claim.args[0]) if part.op is ops.INTEGRAL for bound in part.args[2:]]
    earlier = evidence.document.chains[max(chain.index - _MAX_LOOKBEHIND, 0) : chain.index]
    parts = (part for other in earlier for expr in other.exprs for part in walk(expr))
    variables = {part.args[1].name for part in parts if part.op is ops.INTEGRAL}
    head = chain.get_expr(0)
    is_in_bounds = keys <= variables & {name for bound in bounds for name in get_free_symbols(bound)}
    return is_in_bounds and head is not None and not keys & get_free_symbols(head)


def _find_values(evidence: Evidence, keys: set[str]) -> str:
    """Return an assignment to `keys`, such as "σ = 1" or "x = μ", under which the claim holds, or ""."""
    right = evidence.claim.args[1]
    names = sorted(key for key in keys if not (probing.is_sequence_key(key) or probing.is_function_key(key)))
    if not 0 < len(names) < 3:
        return ""
    literals = sorted({part for part in get_nodes(right) if part.op is ops.NUMBER and part.p > 2})[:4]
    literals += map(number, find_stated_counts(evidence.chain))
    common = [*_COMMON_VALUES, *map(symbol, sorted(get_free_symbols(right))[:4])]
    domains = []
    for name in names:
        is_size = name in _SAMPLE_SIZE_NAMES and not evidence.document.find_definitions(
            (ops.SYMBOL, name), evidence.chain
        )
        domains.append(literals if is_size else common + literals)
    for values in product(*domains):
        assignment = dict(zip(names, values, strict=True))
        if probing.holds_at_generic_point(substitute(evidence.claim, assignment)):
            return " and ".join(f"{to_text(symbol(name))} = {to_text(value)}" for name, value in assignment.items())
    return ""


def _find_complement(claim: Expr) -> str:
    """Return an equation such as "p + q = 1" or "w_1 + w_2 = 1" under which `claim` holds, or ""."""
    for first, second in combinations(map(symbol, sorted(get_free_symbols(claim))[:12]), 2):
        stems = {get_base_name(name).rstrip("0123456789") for name in (first, second)}
        is_pair = len(stems) == 1 or stems == {"p", "q"}
        if is_pair and probing.holds_at_generic_point(substitute(claim, {second.name: 1 - first})):
            return f"{to_text(first)} + {to_text(second)} = 1"
    return ""


def _distinguishes_values(claim: Expr, name: str, values: tuple[Expr, Expr]) -> bool:
    """Return whether a side changes with `name`, or is constant. Both σ² and σ⁴ are 1 at -1 and at 1."""
    pairs = ([substitute(side, {name: value}) for value in values] for side in claim.args)
    return any(low == high or not probing.holds_at_generic_point(node(ops.EQ, low, high)) for low, high in pairs)


def _list_power_bases(expr: Expr) -> list[Expr]:
    """Return the operands that the node `expr` raises to a power other than a literal integer."""
    return list(get_factors(expr.args[0]) if expr.op is ops.PRODUCT else get_positive_operands(expr))


def _detect_symmetry(evidence: Evidence) -> Suppressions:
    """Detect operands that differ, but have the same integral or expectation for a symmetric variable."""
    left, right = evidence.claim.args
    # A change of variable reverses signs. In an expectation, a symmetry would instead remove the odd terms.
    # So it would with an arbitrary function, whose argument a change of variable would have reversed too.
    has_function = any(part.op is ops.APPLY for part in evidence.subgoal.abstraction.originals.values())
    may_change_variable = any(part.op in BINDERS for part in evidence.nodes) and not has_function
    overridden_by = frozenset() if may_change_variable else TYPO_EDITS
    for name in sorted(get_free_symbols(left) & get_free_symbols(right) & evidence.subgoal.bound_names)[:8]:
        variable = symbol(name)
        reflections = (node(ops.EQ, left, substitute(right, {name: image})) for image in (-variable, 1 - variable))
        if any(map(probing.holds_at_generic_point, reflections)):
            yield Suppression(f"it may depend on a symmetry in {_format_keys(evidence, {name})}", overridden_by)


def _detect_sequence_property(evidence: Evidence) -> Suppressions:
    claim, analysis = evidence.claim, analyze_symbols(evidence.claim)
    point = probing.make_generic_point(claim)
    point.update(dict.fromkeys(analysis.index_symbols, _SEQUENCE_LENGTH))
    for key, hypothesis in product(sorted(filter(probing.is_sequence_key, analysis.keys)), _SEQUENCE_PROPERTIES):
        values = hypothesis.impose([point[key](index + 1) for index in range(_SEQUENCE_LENGTH)])
        rotations = (values[shift:] + values[:shift] for shift in range(_ROTATION_COUNT))
        results = (probing.compare_sides(claim, {**point, key: partial(_get_cyclic_element, row)}) for row in rotations)
        holding = list(takewhile(lambda result: result and result.holds, results))
        is_nontrivial = ZERO in claim.args or any(result and probing.is_nonzero(result.left) for result in holding)
        if len(holding) == _ROTATION_COUNT and is_nontrivial:
            reason = f"it holds only if the {_format_keys(evidence, {key})} {hypothesis.description}"
            yield Suppression(reason, hypothesis.overridden_by)
            return


def _get_cyclic_element(values: list[Fraction], *indices: int) -> Fraction:
    return values[(indices[-1] - 1) % len(values)]
