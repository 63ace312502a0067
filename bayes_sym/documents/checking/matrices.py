"""Type, probe and decide a claim about vectors and matrices, with the matrix theory of the engine."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import ONE, Expr, mul, node
from bayes_sym.core.matrices import NAMED_OPS, SCALAR_SHAPE, ShapeError, get_declarations, get_key
from bayes_sym.core.names import GREEK, split_name
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.documents.checking.assumptions import INTEGER_NAMES
from bayes_sym.documents.checking.matrix_typing import ArrayKeys, type_matrix_claim
from bayes_sym.documents.checking.typed_claims import TypedChecker
from bayes_sym.documents.context.abstraction import Abstraction
from bayes_sym.documents.context.arrays import ArrayTypes
from bayes_sym.documents.context.quantities import (
    Assumptions,
    collect_keys,
    get_base_name,
    has_op,
    is_quantity,
)
from bayes_sym.documents.context.symmetry import collect_gram_factors
from bayes_sym.numeric.matrices.arithmetic import UnsupportedError
from bayes_sym.numeric.matrices.tester import SPOT_CHECK_BITS, MatrixTester, Outcome
from bayes_sym.parsing import Interpretation
from bayes_sym.parsing.grammar.series import UNSTATED
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.precision import working_precision
from bayes_sym.verification import Cause, Decision, Verdict
from bayes_sym.verification.edits import Edit, EditKind
from bayes_sym.verification.theories.matrices import edits
from bayes_sym.verification.theories.matrices.theory import passes_spot_check

_PROBE_SEED, _ENTRY_BOUND = 7, 9
_MAX_TYPINGS, _MAX_SIZE_PATTERNS = 4, 3
_SQUARE_OPS = (ops.POW, ops.DETERMINANT, ops.TRACE)
_TYPO_KINDS = {
    edits.EditKind.TRANSPOSE: EditKind.EXPONENT,
    edits.EditKind.INVERSE: EditKind.RECIPROCAL,
    edits.EditKind.ORDER: EditKind.BRACKET,
}


@dataclass(frozen=True)
class MatrixChecker(TypedChecker):
    keys: ArrayKeys
    gram_factors: frozenset[str]  # of the chapter; they are not supposed to be symmetric

    def infer_typings(self, claim: Expr) -> list[Interpretation]:
        if isinstance(result := _try_infer_typings(self, claim), InputError):
            raise result
        return result

    def select_typings(self, claim: Expr) -> list[Interpretation]:
        """Return the typings that take the most symbols, such as the K of (2π)^(K/2), as sizes."""
        typings = self.infer_typings(claim)
        counts = [len(_collect_size_names(typing)) for typing in typings]
        if counts[0] == max(counts):
            return typings[:1]
        return [typing for typing, count in zip(typings, counts, strict=True) if count == max(counts)][:_MAX_TYPINGS]

    def collect_size_names(self, claim: Expr) -> set[str]:
        """Return the symbols of `claim` that may be the sizes of its arrays."""
        with suppress(InputError):
            if not _has_unrelated_sides(claim):
                return _collect_size_names(self.select_typings(claim)[0])
        return set()

    def probe_claim(self, claim: Expr) -> bool | None:
        return False if _has_unrelated_sides(claim) else super().probe_claim(claim)

    def probe_typed_claim(self, claim: Expr, context: Context) -> bool | None:
        """Evaluate `claim` at a few exact points. A shape error gives False."""
        return _probe_typed_claim(claim, context)

    def create_repair_filter(self, claim: Expr, context: Context) -> Callable[[Expr], bool]:
        """Compare the sides at one point, whose evaluator caches the parts that an edit leaves unchanged."""
        point = None
        with suppress(InputError, ShapeError, UnsupportedError, ArithmeticError):
            tester = MatrixTester(claim, get_declarations(tuple(context)))
            point = tester.sampler.draw_point(next(tester.sampler.iterate_size_patterns()), _PROBE_SEED, _ENTRY_BOUND)

        def may_hold(repaired: Expr) -> bool:
            try:
                get_declarations(tuple(context)).get_shape(repaired)
                with working_precision(SPOT_CHECK_BITS):
                    return point is None or tester.compare_sides(repaired, point).outcome is not Outcome.FAILS
            except ShapeError:
                return False
            except (UnsupportedError, ArithmeticError, IndexError):
                return True

        return may_hold

    def accepts_repair(self, claim: Expr, context: Context) -> bool:
        """Rely on the exact spot check, since a proof about inverses can take seconds."""
        return passes_spot_check(claim, context)

    def decide_claim(self, claim: Expr) -> Decision:
        """Refuse a confirmation if the X of XᵀX fits only as a square matrix, as after a lost transpose."""
        operands = {
            part.args[0].name for part in walk(claim) if part.op in _SQUARE_OPS or part.name == "abs" and part.args
        }
        names = collect_gram_factors(claim) - operands - self.keys.symmetric
        if names and self.probe_claim(claim) and (square := names.intersection(self._list_square_names(claim))):
            return Decision(Verdict.UNDECIDED, f"it holds only if {min(square)} is square", cause=Cause.AMBIGUOUS)
        if sizes := self._find_required_sizes(claim):
            return Decision(
                Verdict.UNDECIDED,
                f"it holds only if the arrays have the sizes {', '.join(sizes)}",
                cause=Cause.AMBIGUOUS,
            )
        return super().decide_claim(claim)

    def _find_required_sizes(self, claim: Expr) -> list[str]:
        """Return the symbols that `claim` needs to be sizes, if it holds with those and fails without them."""
        if not (names := self.collect_size_names(claim)):
            return []
        generic = self.infer_typings(claim)[0]
        names -= _collect_size_names(generic)
        is_required = names and self.probe_typed_claim(generic.exprs[0], generic.assumptions) is False
        return sorted(names) if is_required and self.probe_claim(claim) else []

    def _list_square_names(self, claim: Expr) -> list[str]:
        shapes = (fact.args for fact in self.infer_typings(claim)[0].assumptions if fact.op is ops.SHAPE)
        return [name.name for name, rows, columns in shapes if rows == columns != ONE and name.op is ops.SYMBOL]

    def iterate_hypotheses(self, claim: Expr) -> Iterator[tuple[str, TypedChecker]]:
        """Yield the symmetry of each square matrix, and last that of all."""
        excluded = self.keys.symmetric | self.gram_factors | collect_gram_factors(claim)
        names = [name for name in self._list_square_names(claim) if name not in excluded and not _is_vector_name(name)]
        for group in [[name] for name in names] + ([names] if len(names) > 1 else []):
            description = f"{' and '.join(group)} {'are' if group[1:] else 'is'} symmetric"
            yield description, replace(self, keys=self.keys._replace(symmetric=self.keys.symmetric.union(group)))

    def iterate_edits(self, side: Expr, context: Context) -> Iterator[Edit]:
        declarations = get_declarations(tuple(context))
        for part in dict.fromkeys(part for part in walk(side) if part.op is ops.MATMUL):
            with suppress(ShapeError):
                scalars = [factor for factor in part.args if declarations.get_shape(factor) == SCALAR_SHAPE]
                if declarations.get_shape(part) == SCALAR_SHAPE and len(part.args) > len(scalars):
                    new = mul(*scalars, part.with_args(arg for arg in part.args if arg not in scalars) ** 2)
                    yield Edit(EditKind.EXPONENT, replace_subtree(side, part, new), part, new)
        for edit in edits.iterate_edits(side, declarations):
            if edit.kind in _TYPO_KINDS:
                yield Edit(_TYPO_KINDS[edit.kind], edit.result, edit.old, edit.new)


def create_matrix_checker(
    abstraction: Abstraction,
    assumptions: Assumptions,
    arrays: ArrayTypes,
    symmetric: Iterable[Expr],
    gram_factors: set[str],
) -> MatrixChecker:
    """Classify the names of `abstraction.exprs`. Where the document uses bold face, a plain letter is a scalar."""
    array_keys, scalar_keys, symmetric_keys, symmetric = set(), set(), set(), set(symmetric)
    for part in (part for expr in abstraction.exprs for part in walk(expr) if part.op in NAMED_OPS):
        original = abstraction.originals.get(part.name, part)
        if get_base_name(original) == "I" and original.op is ops.SYMBOL:
            continue
        if arrays.is_array(original):
            array_keys.add(get_key(part))
        elif original.op is ops.APPLY or (arrays.bold_names and not get_base_name(original)[:1].isupper()):
            scalar_keys.add(get_key(part))
        if original in symmetric:
            symmetric_keys.add(get_key(part))
    if not arrays.bold_names:
        scalar_keys = {key for key in scalar_keys if get_base_name(abstraction.originals.get(key, ONE)) in ("p", "q")}
    keys = ArrayKeys(frozenset(array_keys), frozenset(scalar_keys), frozenset(symmetric_keys))
    return MatrixChecker(assumptions, keys, keys.arrays & gram_factors)


@lru_cache(maxsize=256)
def _probe_typed_claim(claim: Expr, context: Context) -> bool | None:
    try:
        declarations = get_declarations(tuple(context))
        declarations.get_shape(claim)
        tester = MatrixTester(claim, declarations)
        outcome = _run_first_trial(tester, 2, _PROBE_SEED, _ENTRY_BOUND)
        # Small matrices of small integers can agree by coincidence.
        if (
            outcome is Outcome.HOLDS
            and _run_first_trial(tester, 3, _PROBE_SEED + 1, 10 * _ENTRY_BOUND) is Outcome.FAILS
        ):
            return False
    except ShapeError:
        return False
    except (InputError, UnsupportedError, ArithmeticError):
        return None
    return {Outcome.HOLDS: True, Outcome.FAILS: False}.get(outcome)


def _run_first_trial(tester: MatrixTester, min_size: int, seed: int, bound: int) -> Outcome:
    """Return the outcome at the first sizes that admit a point. A matrix of full column rank has none if it is wide."""
    patterns = islice(tester.sampler.iterate_size_patterns(min_size), _MAX_SIZE_PATTERNS)
    outcomes = (tester.run_trial(sizes, seed, bound).outcome for sizes in patterns)
    return next((outcome for outcome in outcomes if outcome is not Outcome.NO_POINT), Outcome.NO_POINT)


def _collect_size_names(typing: Interpretation) -> set[str]:
    sizes = (size for fact in typing.assumptions if fact.op is ops.SHAPE for size in fact.args[1:])
    return {size.name for size in sizes} & get_free_symbols(typing.exprs[0])


def _has_unrelated_sides(claim: Expr) -> bool:
    """Return whether each side of an equality has a name that the other lacks, or one side is only such a name."""
    if claim.op is not ops.EQ or has_op(claim, ops.DERIVATIVE, ops.GRADIENT, ops.INTEGRAL):
        return False
    left, right = (
        {get_base_name(key) for key in collect_keys(side)} - {"I", "T", *INTEGER_NAMES} for side in claim.args
    )
    pairs = (claim.args[0], left - right), (claim.args[1], right - left)
    return all(names for _, names in pairs) or any(names and is_quantity(side) for side, names in pairs)


def _is_vector_name(name: str) -> bool:
    letter = split_name(name).base
    return letter.islower() and (len(letter) == 1 or letter in GREEK)


@lru_cache(maxsize=256)
def _try_infer_typings(checker: MatrixChecker, claim: Expr) -> list[Interpretation] | InputError:
    """Return the error of `_infer_typings` as a value, so that it is cached too."""
    try:
        return _infer_typings(checker, claim)
    except InputError as error:
        return error


def _infer_typings(checker: MatrixChecker, claim: Expr) -> list[Interpretation]:
    """Take lowercase arrays as column vectors, unless `claim` is typed without that or holds with them as matrices.

    Otherwise the inference would make a vector a matrix in order to fit a lost transpose.
    """
    named = dict.fromkeys(part for part in walk(claim) if part.op in (ops.SYMBOL, ops.INDEX))
    vectors = {
        get_key(part): part for part in named if get_key(part) in checker.keys.arrays and _is_vector_name(part.name)
    }
    with suppress(InputError):
        typings = type_matrix_claim(claim, checker.assumptions, checker.keys)
        shapes = (fact.args for fact in typings[0].assumptions if fact.op is ops.SHAPE)
        has_matrix = any(get_key(name) in vectors and ONE not in sizes for name, *sizes in shapes)
        if not has_matrix or checker.probe_typed_claim(typings[0].exprs[0], typings[0].assumptions) is not False:
            return typings
    declarations = tuple(node(ops.SHAPE, vector, UNSTATED, ONE) for vector in vectors.values())
    return type_matrix_claim(claim, checker.assumptions + declarations, checker.keys)
