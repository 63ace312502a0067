"""Infer the kinds and shapes of the undeclared names of a problem, and return its typed interpretations.

The assumptions and the first formula determine the shapes. A later formula, such as a student's answer, cannot
narrow them: if it fits only narrower shapes, both typings are returned.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import PI, E, Expr, symbol
from bayes_sym.core.matrices import (
    NAMED_OPS,
    SCALAR_SHAPE,
    Property,
    ShapeError,
    declare_property,
    get_declarations,
    get_key,
    get_keys,
    has_matrices,
)
from bayes_sym.core.names import split_name
from bayes_sym.core.traversal import get_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.matrices.kind_search import KindSearch
from bayes_sym.parsing.matrices.kinds import TRANSPOSE_EXPONENT, is_transposition
from bayes_sym.parsing.matrices.moments import reject_possibly_random_names
from bayes_sym.parsing.matrices.size_names import DECLARATION_HINT, name_sizes
from bayes_sym.parsing.matrices.tokens import Dialect, detect_dialect, find_bold_names
from bayes_sym.parsing.type_inference.hidden_dependence import reject_hidden_dependence, reject_possible_functions
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source
from bayes_sym.parsing.type_inference.matrices import find_letter_transposes
from bayes_sym.parsing.type_inference.standard_names import FUNCTION_RULE
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import Unreadable

_AMBIGUITIES = {  # the note and the hint for the second meaning
    "layout": ("with the derivative of a vector in the denominator layout", "write the derivative of a scalar"),
    "division": ("with A/B as A B^-1", "write inv(B) for an inverse"),
    "power": ("with ^T as a power", "write ^\\top for a transpose, and another letter for T"),
}


def infer_matrix_types(interpretation: Interpretation, source: Source) -> tuple[list[Interpretation], list[str]]:
    """Return every plausible typing of the parsed `interpretation`, the preferred first, and the hints."""
    if not (powers := find_letter_transposes(interpretation)):
        return _infer_typings(interpretation, source)

    def transpose(expr: Expr) -> Expr:
        arguments = list(map(transpose, expr.args))
        return (
            expr.with_args((arguments[0], TRANSPOSE_EXPONENT) if expr in powers else arguments) if arguments else expr
        )

    typings, hints = _infer_typings(interpretation.map_exprs(transpose), source)
    with suppress(Unreadable):
        letter = min(power.args[1].name for power in powers)
        others, _ = _infer_typings(interpretation.append_note(f"with ^{letter} as a power"), source)
        if _has_same_shapes(others[0], typings[0]):
            return typings + others, [*hints, f"write ^T for a transpose, or assume '{letter} integer'"]
    return typings, hints


def _has_same_shapes(first: Interpretation, second: Interpretation) -> bool:
    """Return whether `first` needs no vector of `second` to be a scalar or a matrix, and no matrix to be square."""
    shapes, other_shapes = (get_declarations(tuple(typing.assumptions)).shapes for typing in (first, second))
    return all(len(set(shapes.get(key, ()))) == len(set(shape)) for key, shape in other_shapes.items())


def _infer_typings(interpretation: Interpretation, source: Source) -> tuple[list[Interpretation], list[str]]:
    bold_names = {name for text in source.texts + source.assumption_texts for name in find_bold_names(text)}
    interpretation = _rename_constants(interpretation, bold_names)
    matrix_keys = {
        get_key(part)
        for part in interpretation.iterate_nodes()
        if part.op in NAMED_OPS and _get_letter_and_subscript(part) in bold_names
    }
    dialects = list(map(detect_dialect, source.texts))
    typings, hints = type_matrix_trees(interpretation, matrix_keys, (), dialects)
    reject_hidden_dependence(typings[0], get_declarations(tuple(typings[0].assumptions)).shapes)
    reject_possible_functions(typings[0], source)
    reject_possibly_random_names(typings[0], source)
    _reject_matrix_functions(typings[0], source)
    if source.texts[1:] and not _has_own_matrices(interpretation, source):
        has_shapes = any(item.op is ops.SHAPE for item in typings[0].assumptions)
        if has_shapes and (bold_names or not _has_shape(typings[0].exprs[0], typings[0])):
            raise UnsupportedNotation("it has the notation of vectors or matrices, and the first formula has none")
    for text, expr in zip(source.texts, typings[0].exprs, strict=True) if bold_names else ():
        mixed_names = find_bold_names(text) & find_bold_names(text, is_bold=False)
        if mixed_names and not _has_shape(expr, typings[0]):
            raise UnsupportedNotation(f"{min(mixed_names)[0]} is both bold and plain; give the two different letters")
    if covariances := _find_possible_covariances(typings[0], interpretation):
        note = f"with {' and '.join(item.args[0].name for item in covariances)} positive definite"
        typings.append(Interpretation(typings[0].exprs, typings[0].assumptions.add_assumptions(*covariances), note))
        hints.append(DECLARATION_HINT)
    expanded = [result for typing in typings for result in _expand_scalar_functions(typing, source)]
    return expanded, hints + [FUNCTION_RULE.hint] * (len(expanded) > len(typings))


def _reject_matrix_functions(typing: Interpretation, source: Source) -> None:
    """Raise `UnsupportedNotation` if a derivative by the scalar t has a matrix that is written A(t), as a product."""
    shapes = get_declarations(tuple(typing.assumptions)).shapes
    variables = {part.args[1].name for part in typing.iterate_nodes() if part.op is ops.DERIVATIVE} - shapes.keys()
    for name, variable in re.findall(r"(?<![A-Za-z])([A-Za-z]+)\}?\(\\?([A-Za-z]+)\)", " ".join(source.texts)):
        if name in shapes and variable in variables:
            raise UnsupportedNotation(f"{name}({variable}) may be a function of {variable}; define {name} instead")


def _expand_scalar_functions(typing: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Give σ(a) and φ(a) their standard meanings, if every function of `typing` maps scalars to a scalar."""
    applications = [part for part in typing.iterate_nodes() if part.op is ops.APPLY]
    declarations = get_declarations(tuple(typing.assumptions))
    with suppress(ShapeError):
        if {declarations.get_shape(item) for part in applications for item in (part, *part.args)} == {SCALAR_SHAPE}:
            return FUNCTION_RULE.refine(typing, source)
    return (typing,)


def _has_shape(expr: Expr, typing: Interpretation) -> bool:
    with suppress(ShapeError):
        return bool(get_declarations(tuple(typing.assumptions)).get_shape(expr))
    return False


def _has_own_matrices(untyped: Interpretation, source: Source) -> bool:
    """Return whether the assumptions or the first formula show matrices. A later one may be bold for emphasis."""
    exprs = (*untyped.exprs[:1], *untyped.assumptions)
    has_transposition = any(is_transposition(part) for expr in exprs for part in get_nodes(expr))
    return has_matrices(*exprs) or has_transposition or bool(find_bold_names(source.texts[0]))


def _find_possible_covariances(typing: Interpretation, untyped: Interpretation) -> list[Expr]:
    """Return the definiteness of each undeclared square Σ or Λ, which books leave unsaid."""
    declarations, stated_keys = get_declarations(tuple(typing.assumptions)), get_keys(*untyped.assumptions)
    names = [
        symbol(key) for key, shape in declarations.shapes.items() if shape[0] == shape[1] and key not in stated_keys
    ]
    return [
        declare_property(name, Property.POSITIVE_DEFINITE)
        for name in names
        if split_name(name.name).base in ("Sigma", "Lambda")
        and name.name[-1].isalnum()
        and not declarations.get_properties(name)
    ]


def _rename_constants(interpretation: Interpretation, bold_names: set[tuple[str, str]]) -> Interpretation:
    """Make e a name if it is bold, transposed or declared, except as the base of an exponential."""
    nodes = list(interpretation.iterate_nodes())
    operands = {part.args[0] for part in nodes if is_transposition(part) or part.op in (ops.TRANSPOSE, ops.SHAPE)}
    if ("pi", "") in bold_names or PI in operands:
        raise UnsupportedNotation("pi is the constant; give the vector another letter")

    def rename_constant(expr: Expr) -> Expr:
        if expr.op is ops.POW and expr.args[0] == E and not is_transposition(expr):
            return expr.with_args((E, rename_constant(expr.args[1])))
        return symbol("e") if expr == E else expr.with_args(map(rename_constant, expr.args)) if expr.args else expr

    return interpretation.map_exprs(rename_constant) if ("e", "") in bold_names or E in operands else interpretation


def type_matrix_trees(
    interpretation: Interpretation,
    matrix_keys: Iterable[str] = (),
    scalar_keys: Iterable[str] = (),
    dialects: Sequence[Dialect] = (),
) -> tuple[list[Interpretation], list[str]]:
    """Type untyped trees, given the keys (see `get_key`) that are known to be vectors or matrices, and scalars."""
    search = KindSearch(interpretation, set(matrix_keys), set(scalar_keys), dialects)
    best = search.find_typing(is_frozen=True)
    if best.converter.unsupported:
        raise best.converter.unsupported
    typings, hints = [(best, "")], []
    if best.error_counts[1] and search.has_inferred_sizes(best):
        narrower = search.find_typing(is_frozen=False)
        if not any(narrower.error_counts):
            typings.append((narrower, "with narrower shapes than the first formula needs"))
            hints.append(DECLARATION_HINT)
    if scalar_capitals := search.find_scalar_capitals(best):
        typings.append(scalar_capitals)
        hints.append(DECLARATION_HINT)
    for ambiguity in sorted(best.converter.ambiguities):
        other = search.create_typing(best.kinds, is_frozen=True, variant=ambiguity)
        if other.converter.unsupported:
            continue
        if other.error_counts < best.error_counts:
            typings[0] = other, ""
        elif other.error_counts == best.error_counts:
            typings.append((other, _AMBIGUITIES[ambiguity][0]))
            hints.append(_AMBIGUITIES[ambiguity][1])
    if any(best.error_counts) and interpretation.note:
        raise Unreadable("this parse has a shape error")
    results = [result for typing, note in typings for result in name_sizes(typing, note or interpretation.note)]
    return results, hints + [DECLARATION_HINT] * (len(results) > len(typings))


def _get_letter_and_subscript(named: Expr) -> tuple[str, str]:
    _, base, subscript, _ = split_name(named.name)
    if named.op is ops.INDEX:
        subscript += "".join(map(to_text, named.args))
    return base, "".join(filter(str.isalnum, subscript))
