"""Search for the kinds (scalar, vector, matrix) of the undeclared names that leave the fewest shape errors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, islice, product
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, ONE, Expr, symbol
from bayes_sym.core.matrices import (
    NAMED_OPS,
    Property,
    get_key,
    get_keys,
)
from bayes_sym.core.names import split_name
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.matrices.conversion import Conventions, Converter, Typed, split_entry
from bayes_sym.parsing.matrices.kinds import (
    OPEN_KINDS,
    TRANSPOSE_EXPONENT,
    KindEvidence,
    NameKind,
    is_capital,
    is_transposition,
)
from bayes_sym.parsing.matrices.sizes import SizeSolver
from bayes_sym.parsing.matrices.tokens import CODE_DIALECTS, Dialect
from bayes_sym.parsing.type_inference.interpretation import Interpretation
from bayes_sym.runtime.errors import Unreadable
from bayes_sym.runtime.timeouts import checkpoint

_MAX_TYPINGS = 200  # in one round of the search
_MAX_TYPED_NODES = 100_000  # in all rounds
_INVERTIBLE_PROPERTIES = (Property.INVERTIBLE, Property.POSITIVE_DEFINITE, Property.ORTHOGONAL)


class Typing(NamedTuple):
    error_counts: tuple[int, int]  # in the assumptions and the first formula; in the later formulas
    kinds: Mapping[str, NameKind]
    converter: Converter
    exprs: tuple[Expr, ...]
    assumptions: tuple[Expr, ...]


class KindSearch:
    """The kinds that each undeclared name of `interpretation` may have, and the typings that they give."""

    def __init__(
        self, interpretation: Interpretation, matrix_keys: set[str], scalar_keys: set[str], dialects: Sequence[Dialect]
    ) -> None:
        self.exprs, self.dialects = interpretation.exprs, dialects or [Dialect.LATEX] * len(interpretation.exprs)
        # A declaration for x_i holds for every index.
        bodies = [item.args[0] if item.op is ops.FORALL else item for item in interpretation.assumptions]
        self.declarations = [body for body in bodies if body.op is ops.SHAPE]
        pairs = zip(interpretation.assumptions, bodies, strict=True)
        self.assumptions = [item for item, body in pairs if body.op is not ops.SHAPE]
        declared_keys = {get_key(declaration.args[0]) for declaration in self.declarations}
        for body in bodies:
            if body.op in COMPARISONS - {ops.EQ} and any(side.op is ops.NUMBER for side in body.args):
                scalar_keys |= {get_key(side) for side in body.args if side.op in NAMED_OPS} - declared_keys
        all_exprs = [*interpretation.assumptions, *self.exprs]
        first_exprs = all_exprs[: len(interpretation.assumptions) + 1]
        matrix_keys |= declared_keys
        self.first_keys = get_keys(*first_exprs)
        first_evidence, evidence = (KindEvidence(part, matrix_keys, scalar_keys) for part in (first_exprs, all_exprs))
        self.options: dict[str, tuple[NameKind, ...]] = {}
        for part in (part for expr in all_exprs for part in walk(expr) if part.op in NAMED_OPS):
            key = get_key(part)
            if key in declared_keys or key in self.options or part == TRANSPOSE_EXPONENT:
                continue
            if split_name(part.name).base == "I" and part.op is ops.SYMBOL and key not in scalar_keys:
                continue
            kinds = (first_evidence if key in self.first_keys else evidence).get_kinds(part)
            base, indices = split_entry(part)
            if base in matrix_keys and key not in evidence.matrix_keys and len(indices) == 1 + is_capital(part):
                kinds = (NameKind.SCALAR, *(kind for kind in kinds if kind is not NameKind.SCALAR))
            self.options[key] = kinds
        for key in matrix_keys - declared_keys - set(self.options):  # a name that occurs only through its entries
            if split_name(key).base != "I":
                self.options[key] = evidence.get_kinds(symbol(key))
        self._remaining_typings = _MAX_TYPED_NODES // (sum(len(get_nodes(expr)) for expr in all_exprs) + 50)
        self.conventions = self._find_conventions(all_exprs, matrix_keys)

    def _find_conventions(self, exprs: list[Expr], matrix_keys: set[str]) -> Conventions:
        nodes = [part for expr in exprs for part in get_nodes(expr)]
        is_t_used = nodes.count(TRANSPOSE_EXPONENT) > sum(map(is_transposition, nodes))
        variables = [item.args[0] for item in self.assumptions if item.op is ops.VARIABLE]
        ranks = {
            item.args[0]: item.name
            for item in self.assumptions
            if item.op is ops.PROPERTY and (item.name.endswith("rank") or item.name in _INVERTIBLE_PROPERTIES)
        }
        variable = variables[0] if len(variables) == 1 else None
        return Conventions(is_t_used and "T" not in matrix_keys, frozenset(matrix_keys), variable, ranks)

    def find_scalar_capitals(self, typing: Typing) -> tuple[Typing, str] | None:
        """Return the typing, and its note, in which the capitals that may be scalars are, if it has no error."""
        keys = [
            key
            for key, kinds in self.options.items()
            if kinds == OPEN_KINDS and typing.kinds[key] is not NameKind.SCALAR
        ]
        kinds = {**typing.kinds, **dict.fromkeys(keys, NameKind.SCALAR)}
        for other in self._iterate_typings([kinds] if keys else [], is_frozen=True):
            if not any(other.error_counts):
                return other, f"with {' and '.join(key.rstrip('[]') for key in keys)} scalar"
        return None

    def has_inferred_sizes(self, typing: Typing) -> bool:
        return any(size not in typing.converter.sizes.flexible for size in typing.converter.sizes.variables)

    def find_typing(self, *, is_frozen: bool) -> Typing:
        """Descend from the likeliest kinds, changing up to three at a time while that removes errors."""
        best = self.create_typing({key: kinds[0] for key, kinds in self.options.items()}, is_frozen=is_frozen)
        while any(best.error_counts):
            changes = islice(self._iterate_changes(best, is_frozen), _MAX_TYPINGS)
            typings = self._iterate_typings(({**best.kinds, **change} for change in changes), is_frozen)
            better = next((typing for typing in typings if typing.error_counts < best.error_counts), None)
            if better is None:
                break
            best = better
        return best

    def _iterate_typings(self, choices: Iterable[Mapping[str, NameKind]], is_frozen: bool) -> Iterator[Typing]:
        """Yield the typing for each of `choices`, except where it would need an unsupported operator."""
        for kinds in choices:
            if self._remaining_typings <= 0:
                return
            self._remaining_typings -= 1
            with suppress(UnsupportedNotation):
                yield self.create_typing(kinds, is_frozen=is_frozen)

    def _iterate_changes(self, typing: Typing, is_frozen: bool) -> Iterator[dict[str, NameKind]]:
        fixed_keys = self.first_keys if is_frozen and not typing.error_counts[0] else set()
        keys = [key for key, kinds in self.options.items() if kinds[1:] and key not in fixed_keys]
        keys.sort(key=lambda key: (typing.kinds[key] is not NameKind.SCALAR, key[0] not in "uvwxyz"))
        for changed_keys in (group for size in (1, 2, 3) for group in combinations(keys, size)):
            alternatives = [
                [kind for kind in self.options[key] if kind is not typing.kinds[key]] for key in changed_keys
            ]
            for kinds in product(*alternatives):
                yield dict(zip(changed_keys, kinds, strict=True))

    def create_typing(self, kinds: Mapping[str, NameKind], *, is_frozen: bool, variant: str = "") -> Typing:
        checkpoint()
        converter = Converter(kinds, self.conventions._replace(variant=variant), SizeSolver(self._get_size_equations()))
        sizes = converter.sizes
        for declaration in self.declarations:
            rows, columns = (
                sizes.create_variable() if size.op is ops.UNSTATED else size for size in declaration.args[1:]
            )
            key = get_key(declaration.args[0])
            converter.names.setdefault(key, declaration.args[0])
            if not all(map(sizes.match_sizes, converter.shapes.setdefault(key, (rows, columns)), (rows, columns))):
                raise Unreadable(f"{declaration.args[0].name} is declared with two different shapes")
        assumptions = tuple(converter.convert(assumption).expr for assumption in self.assumptions)
        formulas: list[Typed] = []
        first_error_count = converter.error_count
        for expr, converter.dialect in zip(self.exprs, self.dialects, strict=True):
            formula = converter.convert(expr)
            if not formulas:
                first_error_count = converter.error_count
                sizes.freeze_sizes(list(converter.shapes.values()) if is_frozen else [])
            elif converter.dialect in CODE_DIALECTS:
                formula = converter.orient_vector(formula, formulas[0].shape)
            for pair in zip(formula.shape, formulas[0].shape, strict=True) if formulas else ():
                if ONE not in pair:  # so that the I of an answer has the size of the reference
                    sizes.match_sizes(*pair)
            formulas.append(formula)
        error_counts = first_error_count, converter.error_count - first_error_count
        return Typing(error_counts, kinds, converter, tuple(formula.expr for formula in formulas), assumptions)

    def _get_size_equations(self) -> dict[str, Expr]:
        """Return the assumptions such as n = m that define a declared size."""
        names = {name for item in self.declarations for size in item.args[1:] for name in get_free_symbols(size)}
        equations: dict[str, Expr] = {}
        for item in self.assumptions:
            is_size_equation = item.op is ops.EQ and item.args[0].name in names
            if is_size_equation and get_free_symbols(item.args[1]).isdisjoint((item.args[0].name, *equations)):
                equations.setdefault(item.args[0].name, item.args[1])
        return equations
