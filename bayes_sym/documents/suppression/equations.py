"""Suppression rules for a step that is not an identity, or that depends on other equations of the document."""

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.documents.checking.probing import has_constant_value
from bayes_sym.documents.checking.repair import TYPO_EDITS
from bayes_sym.documents.checking.step_context import UP_TO_CONSTANT
from bayes_sym.documents.context import prose
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.definitions import Definition, get_lookup_key
from bayes_sym.documents.context.quantities import (
    collect_keys,
    format_key,
    get_base_name,
    get_defined_quantity,
    has_op,
    is_opaque,
)
from bayes_sym.documents.extraction.statements import Link
from bayes_sym.documents.suppression.evidence import Evidence, Suppression, Suppressions
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.printing import to_text
from bayes_sym.verification.links import LinkKind, classify_link

_MAX_DEFINITIONS = 3
_MAX_LOOKAHEAD = 12  # rows of one display
_CONDITIONAL_REASON = "it may be an equation that holds only for some values, not an identity"


def detect_redefinition(evidence: Evidence) -> Suppressions:
    chain = evidence.chain
    if evidence.step.find_defined_quantity():
        yield Suppression("the name may have been given a new meaning", TYPO_EDITS)
    has_other_constant = any(not collect_keys(entry.value) for entry in _list_unused_definitions(evidence))
    for definition in evidence.form.definitions:
        source, name = definition.chain, definition.name
        others = evidence.document.find_definitions(get_lookup_key(name), source)
        is_reused = any(other.name == name and other.value != definition.value and other.is_forward for other in others)
        reason = f"{to_text(name)} may have another meaning here than on line {source.location.line}"
        if (
            is_reused
            or name.op not in (ops.SYMBOL, ops.INDEX)
            or source.index > chain.index
            or not definition.is_forward
        ):
            yield Suppression(reason, TYPO_EDITS)
        if collect_keys(definition.value) or source is chain:
            continue
        max_distance = 0 if evidence.keys else 1  # in sentences
        if has_other_constant or chain.sentence_index - source.sentence_index > max_distance:
            yield Suppression(reason)
        elif source.sentence_end < chain.index:
            yield Suppression(reason, TYPO_EDITS)


def detect_other_equation(evidence: Evidence) -> Suppressions:
    form, chain, document, keys = evidence.form, evidence.chain, evidence.document, evidence.keys
    if chain.statement.sides[evidence.step.side_index].annotation.strip():
        yield Suppression("it depends on the reason given beside it", TYPO_EDITS)
    unshared = form.unshared_keys - {part.args[1] for part in evidence.nodes if part.op is ops.INTEGRAL}
    if len(form.definitions) > _MAX_DEFINITIONS or (form.definitions and unshared):
        only_loses_symbols = all(key.op is ops.SYMBOL and key in collect_keys(form.left) for key in unshared)
        overridden_by = TYPO_EDITS if only_loses_symbols and len(form.definitions) <= _MAX_DEFINITIONS else frozenset()
        yield Suppression("the document's equations were not enough to relate the sides", overridden_by)
    sequences = sorted(key.name for key in keys if key.op is ops.INDEX)
    for name in sequences:
        recurrence = document.recurrences.get(name, chain)
        if recurrence is not chain and recurrence.is_visible_from(chain):
            yield Suppression(f"it may depend on the recurrence on line {recurrence.location.line}")
    estimates = [key for key in keys if {"hat", "star"} & set(split_name(key.name).accents)]
    if estimates and sequences:
        yield Suppression(f"it may depend on the equation that {format_key(min(estimates))} solves", TYPO_EDITS)
    constraints = [collect_keys(entry.value) for entry in _list_unused_definitions(evidence)] + document.constraints
    if any(constraint and constraint <= keys for constraint in constraints):
        yield Suppression("it may depend on another equation between the same quantities", TYPO_EDITS)


def detect_conditional_equation(evidence: Evidence) -> Suppressions:
    step, chain, (left, right) = evidence.step, evidence.chain, evidence.claim.args
    if step.find_defined_quantity() or evidence.claim.op in UP_TO_CONSTANT:
        return
    certain, possible = Suppression(_CONDITIONAL_REASON), Suppression(_CONDITIONAL_REASON, TYPO_EDITS)
    left_varies, right_varies = _may_vary(left, right), _may_vary(right, left)
    is_evaluation = has_op(left, *BINDERS, ops.DERIVATIVE) and not analyze_symbols(right).is_estimated
    following = chain.next
    precedes_arrow = following and following.formula is chain.formula and following.statement.link is Link.ARROW
    if not (left_varies or right_varies):
        if step.side_index == 1 and left.op is right.op is ops.NUMBER and not (left.name or right.name):
            yield certain  # 0 = 1 states a contradiction
    elif not left_varies or not analyze_symbols(right).keys:
        yield possible if is_evaluation and right_varies else certain
    elif step.starts_chain:
        is_linked = precedes_arrow or chain.statement.link in (Link.ARROW, Link.COLON)
        if (
            is_linked
            or prose.is_introduced_as_condition(chain)
            or get_defined_quantity(left)
            or _is_solved_later(chain)
        ):
            yield certain
        elif not is_evaluation and (kind := classify_link(left, right)) is not LinkKind.IDENTITY:
            yield certain if kind is LinkKind.EQUATION else possible
    elif _equates_two_functions(chain):
        yield certain
    elif precedes_arrow or len(set(filter(is_opaque, chain.exprs))) > 1:
        yield possible


def _may_vary(side: Expr, other_side: Expr) -> bool:
    """Return False if `side` is constant. An integral is evaluated for that only if `other_side` has no quantity."""
    is_costly = has_op(side, ops.INTEGRAL) and collect_keys(side) and collect_keys(other_side)
    return bool(is_costly) or not has_constant_value(side)


def _list_unused_definitions(evidence: Evidence) -> list[Definition]:
    """Return the earlier definitions of the symbols that remain in the failing form."""
    chain, symbols = evidence.chain, (key for key in evidence.keys if key.op is ops.SYMBOL)
    definitions = (entry for key in symbols for entry in evidence.document.find_definitions(get_lookup_key(key), chain))
    return [definition for definition in definitions if definition.chain.index <= chain.sentence_end]


def _equates_two_functions(chain: Chain) -> bool:
    """Return whether `chain` has the form R_1(x) = a = b = R_2(x), in which `a = b` is the condition."""
    first, last = chain.exprs[0], chain.exprs[-1]
    is_one_row = len({side.first_line for side in chain.statement.sides[1:]}) == 1
    has_same_head = first.op == last.op and get_base_name(first) == get_base_name(last)
    return is_one_row and is_opaque(first) and has_same_head and first != last


def _is_solved_later(chain: Chain) -> bool:
    """Return whether the next statement, or the last one of the display, isolates a symbol of `chain`."""
    base_names = {get_base_name(symbol(name)) for expr in chain.exprs[:2] for name in get_free_symbols(expr)}
    later = chain.next
    for _ in range(_MAX_LOOKAHEAD):
        if later and later.next and later.formula is chain.formula is later.next.formula:
            later = later.next
    head = later.get_expr(0) if later and later.statement.relations[0] == ops.EQ else None
    quantity = head and get_defined_quantity(head)
    return bool(quantity and quantity.op is ops.SYMBOL and get_base_name(quantity) in base_names)
