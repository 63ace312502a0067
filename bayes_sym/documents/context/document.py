"""The symbol table of one chapter: its parsed statements, definitions, ranges and distributions."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import accumulate, groupby, takewhile
from typing import NamedTuple, TypeVar

from bayes_sym import distributions
from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, get_rational_value, symbol
from bayes_sym.core.probability.operators import build_operator, split_operator
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.documents.context import roles, symmetry
from bayes_sym.documents.context.arrays import ArrayEvidence, ArrayTypes, resolve_matrix_notation
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.definitions import Definition, LookupKey, extract_definitions, get_lookup_key
from bayes_sym.documents.context.densities import build_density, resolve_r_densities
from bayes_sym.documents.context.hypotheses import (
    SYMMETRY,
    iterate_called_positive,
    iterate_described,
    iterate_independences,
    iterate_two_valued,
)
from bayes_sym.documents.context.implicit_variables import (
    expand_primes,
    find_variable_constants,
    replace_constants,
    resolve_implicit_variables,
)
from bayes_sym.documents.context.notation import Notation, ParsedSide
from bayes_sym.documents.context.prose import is_hypothesis
from bayes_sym.documents.context.quantities import (
    Assumptions,
    collect_keys,
    get_base_name,
    get_defined_quantity,
    get_key,
    has_op,
    is_opaque,
    is_quantity,
)
from bayes_sym.documents.extraction.formulas import Formula, Scope
from bayes_sym.documents.extraction.rows import MEMBERSHIP, get_relation
from bayes_sym.documents.extraction.statements import EQUALITIES, Statement, iterate_statements
from bayes_sym.documents.extraction.tex_tokens import join_tokens
from bayes_sym.runtime.errors import InputError

# The number of entries for one name that a lookup returns, in each direction.
_MAX_DEFINITIONS, _MAX_RANGES = 16, 4
_MAX_CONSTRAINTS = 50
_MAX_DEFINITION_DEPTH = 3
_MAX_RANGE_NODES = 11
_ROLE_LIFETIME = 20  # statements
_SENTENCE_START = re.compile(r"^\W*(?!Where|Here)[A-Z]|[a-z][.?!]\s+(?!Here)[A-Z]")
_LISTED_SEQUENCE = re.compile(r"(\\?[A-Za-z]+)_\{?1\}?,[^|]*(?:dots[bc]?|\.\.\.)[\s,]*\1_\{?[A-Za-z]\}?")
_FAMILY_CALL = re.compile(r"(?:\\(?:text|math[a-z]+|operatorname)[\s{]*)?[A-Z][A-Za-z-]*[\s}]*(?:\\[a-zB]+)?\(")
_VARIABLE_PI = re.compile(
    r"1\s*-\s*\\pi(?![_(a-z])|\\pi\s*(?:\\mid|\|)|(?:\\mid|\|)\s*\\pi\s*[,)]|(?:^|\()\\pi\s*[~∈)]"
)


class Range(NamedTuple):
    chain: Chain
    assumptions: Assumptions


Entry = TypeVar("Entry", Definition, Range)


class DocumentContext:
    """Parses `formulas`, which belong to one chapter, and indexes what they state."""

    def __init__(self, formulas: Sequence[Formula]) -> None:
        statements = list(iterate_statements(formulas))
        side_texts = [[side.text for side in statement.sides] for _, statement in statements]
        self.notation = Notation(side_texts)
        self.is_pi_variable = any(_VARIABLE_PI.search(statement.text) for _, statement in statements)
        self.chains: list[Chain] = []

        self.recurrences: dict[str, Chain] = {}  # the first recurrence relation of each sequence
        self.constraints: list[frozenset[Expr]] = []  # the quantities of the latest equations that are not identities
        self._arrays = ArrayEvidence(statements, formulas)
        self._definitions: dict[LookupKey, list[Definition]] = defaultdict(list)
        self._nearest_definitions: dict[tuple[LookupKey, int], list[Definition]] = {}  # the cache of lookups
        self._definitions_by_label: dict[str, list[Definition]] = defaultdict(list)
        self._formulas = formulas
        self._symmetric_scopes = self._index_subjects(iterate_described(formulas, SYMMETRY), has_matrices=True)
        self._variable_constants: dict[int, set[Expr]] = defaultdict(set)  # by the identity of a formula
        self._ranges: dict[Expr, list[Range]] = defaultdict(list)
        self._distributions: dict[Expr, list[Range]] = defaultdict(list)
        sentence_counts = accumulate(len(_SENTENCE_START.findall(formula.text_before)) for formula in formulas)
        sentence_indices = dict(zip(map(id, formulas), sentence_counts, strict=True))
        self._independences = [
            (sentence_indices[id(formula)], formula.scope, assumption)
            for formula, text in iterate_independences(formulas)
            for assumption in self.notation.parse_assumptions(text)
            if assumption.op is ops.INDEPENDENT
        ]
        for formula, statement in statements:
            self._add_statement(formula, statement, sentence_indices[id(formula)])

    @cached_property
    def random_names(self) -> set[str]:
        """The symbols that have a distribution, or are the point of a density, anywhere in the chapter."""
        parts = (part for chain in self.chains for expr in chain.exprs for part in walk(expr))
        points = [point for part in parts if part.op is ops.APPLY for point in split_operator(part).arguments]
        return {name for point in (*points, *self._distributions) for name in get_free_symbols(point)}

    @cached_property
    def gram_factors(self) -> set[str]:
        """The names X of the products XᵀX and XXᵀ anywhere in the chapter."""
        exprs = (expr for chain in self.chains for expr in chain.exprs if has_op(expr, ops.TRANSPOSE))
        return set().union(*map(symmetry.collect_gram_factors, exprs))

    @cached_property
    def _positive_scopes(self) -> dict[Expr, list[Scope]]:
        return self._index_subjects(iterate_called_positive(self._formulas))

    @cached_property
    def _two_valued_scopes(self) -> dict[Expr, list[Scope]]:
        return self._index_subjects(iterate_two_valued(self._formulas))

    def _index_subjects(self, formulas: Iterable[Formula], has_matrices: bool = False) -> dict[Expr, list[Scope]]:
        """Return the scopes of `formulas`, by the expression before their first relation."""
        scopes = defaultdict(list)
        for formula in formulas:
            text = join_tokens(takewhile(lambda token: not get_relation(token), formula.tokens))
            for expr in self.notation.parse_sides([text], has_matrices)[0].interpretations[:1]:
                scopes[expr if has_matrices else get_key(get_defined_quantity(expr) or expr)].append(formula.scope)
        return scopes

    def has_two_values(self, quantity: Expr, chain: Chain) -> bool:
        """Return whether a statement in the scope of `chain` makes `quantity` binary."""
        key = get_key(quantity)
        is_described = any(scope.encloses(chain.formula.scope) for scope in self._two_valued_scopes.get(key, ()))
        return is_described or any(key in roles.collect_binary_keys(expr) for expr in self._list_recent_exprs(chain))

    def is_positive(self, quantity: Expr, chain: Chain) -> bool:
        """Return whether the role of `quantity` in `chain`, in a statement shortly before, or in prose, implies it."""
        key, scope = get_key(quantity), chain.formula.scope
        return (
            roles.is_positive_by_notation(quantity)
            or any(key in roles.collect_positive_keys(expr) for expr in self._list_recent_exprs(chain))
            or any(other.encloses(scope) for other in self._positive_scopes.get(key, ()))
        )

    def _list_recent_exprs(self, chain: Chain) -> list[Expr]:
        """Return the sides of the last statements in scope, up to the end of the sentence of `chain`."""
        recent = self.chains[max(chain.index - _ROLE_LIFETIME, 0) : chain.sentence_end + 1]
        return [expr for other in reversed(recent) if other.is_visible_from(chain) for expr in other.exprs]

    def get_assumptions(self, chain: Chain) -> Assumptions:
        """Return the assumptions of the `assume` directives before `chain`."""
        return tuple(fact for text in chain.formula.assumptions for fact in self.notation.parse_assumptions(text))

    def get_labelled_definitions(self, label: str) -> list[Definition]:
        return self._definitions_by_label.get(label, [])

    def find_definitions(self, key: LookupKey, chain: Chain) -> list[Definition]:
        """Return the definitions before `chain`, nearest first, and then those after it.

        Special cases of other scopes are omitted. Other definitions are included even if they are not in scope,
        because they can explain a step that they must not confirm.
        """
        if (entries := self._nearest_definitions.get((key, chain.index))) is None:
            nearest = _select_nearest(self._definitions.get(key, []), chain, _MAX_DEFINITIONS)
            entries = [entry for entry in nearest if entry.chain.is_visible_from(chain) or not entry.is_special_case]
            self._nearest_definitions[key, chain.index] = entries
        return entries

    def is_in_scope(self, definition: Definition, chain: Chain) -> bool:
        """Return whether `definition` may confirm a step of `chain`.

        A special case applies only within its own section, passage or "if" sentence.
        Any other definition extends into subsections, and into later sections if it names a derived quantity,
        such as θ̂ or ℓ(θ), that no other section defines, or if it has a label and `chain` has no other in scope.
        A plain letter counts as derived where `chain` also uses a derived quantity of the same section.
        """
        scope, name, is_special_case = definition.chain.formula.scope, definition.name, definition.is_special_case
        is_other_sentence = definition.chain.sentence_index != chain.sentence_index
        is_other_passage = definition.chain.formula.passage not in (0, chain.formula.passage)
        if is_special_case and (is_other_passage or (is_other_sentence and is_hypothesis(definition.chain))):
            return False
        if definition.chain.is_visible_from(chain):
            return scope.section == chain.formula.scope.section or not is_special_case
        is_result = is_opaque(name) and scope.section == chain.formula.scope.section  # E[X], after its proof
        is_local = (scope.is_block and not is_result) or (_is_letter(name) and not self._continues_scope(chain, scope))
        is_labelled = bool(definition.chain.formula.labels) and definition.is_forward
        if is_special_case or (is_local and not is_labelled):
            return False
        entries = self.find_definitions(get_lookup_key(name), chain)
        others = (entry for entry in entries if entry.name == name and entry.chain.index < chain.index)
        if is_labelled:
            return not any(entry.chain.is_visible_from(chain) and entry.is_forward for entry in others)
        return all(entry.chain.formula.scope == scope for entry in others)

    def _continues_scope(self, chain: Chain, scope: Scope) -> bool:
        """Return whether `chain` has a derived symbol, such as λ_0, whose only earlier definitions are in `scope`."""
        for name in {symbol(name) for expr in chain.exprs for name in get_free_symbols(expr)}:
            entries = [] if _is_letter(name) else self.find_definitions(get_lookup_key(name), chain)
            earlier = [entry for entry in entries if entry.is_forward and entry.chain.index < chain.index]
            if {entry.chain.formula.scope for entry in earlier} == {scope}:
                return True
        return False

    def find_ranges(self, quantity: Expr, chain: Chain) -> list[Range]:
        """Return the ranges of `quantity` in the scope of `chain`, in the order of `find_definitions`."""
        visible = [entry for entry in self._ranges.get(quantity, []) if entry.chain.is_visible_from(chain)]
        return _select_nearest(visible, chain, _MAX_RANGES)

    def find_distributions(self, variables: Sequence[Expr], chain: Chain, conditions: Assumptions = ()) -> Assumptions:
        """Return, for each of `variables` that has one, the latest statement `X ~ ...` in the scope of `chain`.

        One with the given `conditions` takes priority.
        """
        statements: Assumptions = ()
        for variable in variables:
            earlier = [
                entry
                for entry in self._distributions.get(variable, ())
                if entry.chain.index <= chain.sentence_end and entry.chain.is_visible_from(chain)
            ]
            earlier.sort(key=lambda entry: entry.assumptions[0].args[2:] == conditions)
            statements += earlier[-1].assumptions if earlier else ()
        return statements

    def find_independences(self, chain: Chain) -> Assumptions:
        """Return the statements of independence in the sentence of `chain`, or in the one before it."""
        return tuple(
            assumption
            for sentence_index, scope, assumption in self._independences
            if 0 <= chain.sentence_index - sentence_index <= 1 and scope == chain.formula.scope
        )

    def is_symmetric(self, matrix: Expr, chain: Chain, depth: int = _MAX_DEFINITION_DEPTH) -> bool:
        """Return whether `matrix` is described, used or defined as symmetric for `chain`.

        That of a plain capital such as A must be in scope; that of a name such as Σ or S_N holds in the chapter.
        """
        is_local = len(matrix.name) == 1 and matrix.op is ops.SYMBOL
        if any(not is_local or scope.encloses(chain.formula.scope) for scope in self._symmetric_scopes.get(matrix, ())):
            return True
        definitions = self.find_definitions(get_lookup_key(matrix), chain) if depth else []
        for definition in (entry for entry in definitions if entry.name == matrix and self.is_in_scope(entry, chain)):
            is_known = partial(self.is_symmetric, chain=definition.chain, depth=depth - 1)
            return symmetry.is_symmetric(definition.value, definition.chain.arrays, is_known)
        return False

    def add_constraint(self, quantities: frozenset[Expr]) -> None:
        self.constraints = [*self.constraints, quantities][-_MAX_CONSTRAINTS:]

    def _add_statement(self, formula: Formula, statement: Statement, sentence_index: int) -> None:
        previous = self.chains[-1] if self.chains else None
        arrays = self._arrays.infer_types(self.notation.rename_symbols(statement.text), formula.scope)
        sides = self._parse_sides(statement, formula, previous, arrays)
        chain = Chain(
            len(self.chains),
            sentence_index,
            formula,
            statement,
            sides,
            arrays,
            previous,
        )
        if previous:
            previous.next = chain
        self.chains.append(chain)
        if ops.DISTRIBUTED_AS in statement.relations:
            self._add_distribution(chain, statement.relations.index(ops.DISTRIBUTED_AS))
        elif not statement.has_equality:
            assumptions = self.notation.parse_assumptions(statement.text)
            ranges = tuple(filter(_is_range, assumptions))
            chain.is_range = 0 < len(ranges) == len(assumptions) or MEMBERSHIP in statement.relations
            self._add_ranges(chain, ranges)
        for matrix in symmetry.iterate_covariances(chain):
            self._symmetric_scopes[matrix].append(formula.scope)
        for definition in extract_definitions(chain):
            self._definitions[get_lookup_key(definition.name)].append(definition)
            for label in formula.labels:
                self._definitions_by_label[label].append(definition)
        left, right = chain.get_expr(0), chain.get_expr(1)
        if left and right and _is_recurrence(left, right):
            self.recurrences.setdefault(left.name, chain)

    def _parse_sides(
        self, statement: Statement, formula: Formula, previous: Chain | None, arrays: ArrayTypes
    ) -> list[ParsedSide]:
        texts = [side.text for side in statement.sides]
        parsed = self.notation.parse_sides(texts)
        has_matrices = any(
            arrays.has_array_product(side.interpretations[0])
            if side.interpretations
            else arrays.may_have_matrices(text)
            for side, text in zip(parsed, texts, strict=True)
        )
        if has_matrices:
            matrix_sides = self.notation.parse_sides(texts, has_matrices=True)
            parsed = [
                (side if new.error and not side.error else new).map_exprs(resolve_matrix_notation)
                for side, new in zip(parsed, matrix_sides, strict=True)
            ]
        if constants := find_variable_constants(expr for side in parsed for expr in side.interpretations[:1]):
            self._variable_constants[id(formula)] |= constants
        if constants := self._variable_constants.get(id(formula), set()):
            parsed = [side.map_exprs(partial(replace_constants, constants=constants)) for side in parsed]
        sides: list[ParsedSide] = []
        preceding = previous.exprs[:-4:-1] if previous else []
        for source, side in zip(statement.sides, parsed, strict=True):
            if source.relation in EQUALITIES and sides and (density := self._parse_density(source.text, sides)):
                side = ParsedSide((density,))
            side = side.map_exprs(resolve_r_densities)
            sides.append(side.map_exprs(partial(resolve_implicit_variables, preceding_sides=preceding)))
            preceding = [*sides[-1].interpretations[:1], *preceding[:10]]
        exprs = [expr for side in sides for expr in side.interpretations[:1] if has_op(expr, ops.DERIVATIVE)]
        return [side.map_exprs(partial(expand_primes, chain_exprs=exprs)) for side in sides] if exprs else sides

    def _parse_density(self, text: str, preceding: list[ParsedSide]) -> Expr | None:
        """Parse Beta(a, b), after a formula in a, b and θ, as the density at θ and not as the Beta function."""
        if not (_FAMILY_CALL.match(text) and preceding[0].interpretations and preceding[-1].interpretations):
            return None
        if not (statement := self.notation.parse_distribution("x", text)):
            return None
        distribution, previous = statement.args[1], preceding[-1].interpretations[0]
        if not distributions.find_family(distribution.name) or any(arg.op is ops.BAR for arg in distribution.args):
            return None
        head = next((part for part in walk(preceding[0].interpretations[0]) if part.op is ops.APPLY), None)
        if not head or head.args[0].name not in get_free_symbols(previous) - get_free_symbols(distribution):
            return None
        if is_quantity(previous):
            return None
        return build_density(head.args[0], distribution)

    def _add_ranges(self, chain: Chain, assumptions: Assumptions) -> None:
        for quantity in {key for assumption in assumptions for key in collect_keys(assumption)}:
            relevant = tuple(assumption for assumption in assumptions if quantity in collect_keys(assumption))
            self._ranges[quantity].append(Range(chain, relevant))

    def _add_distribution(self, chain: Chain, side_index: int) -> None:
        texts = [side.text for side in chain.statement.sides[side_index : side_index + 2]]
        if not (statement := self.notation.parse_distribution(_LISTED_SEQUENCE.sub(r"\1_i", texts[0]), texts[1])):
            return
        variable, _, *conditions = statement.args
        try:
            distribution = distributions.resolve_distribution(statement.args[1])
            assumptions = distributions.build_parameter_conditions(distribution)
            if is_quantity(variable):
                assumptions += distributions.build_support(distribution, variable)
        except InputError:
            return
        self._distributions[variable].append(
            Range(chain, (statement.with_args((variable, distribution, *conditions)),))
        )
        if variable.op in (ops.SYMBOL, ops.INDEX):
            name, density = build_operator("p", (variable,), tuple(conditions)), build_density(variable, distribution)
            self._definitions[get_lookup_key(name)].append(Definition(chain, name, density))
        self._add_ranges(chain, tuple(filter(_is_range, map(_take_positive_root, assumptions))))


def split_chapters(formulas: Sequence[Formula]) -> Iterator[list[Formula]]:
    for _, chapter in groupby(formulas, lambda formula: formula.scope.chapter):
        yield list(chapter)


def _select_nearest(entries: list[Entry], chain: Chain, count: int) -> list[Entry]:
    start, end = (bisect_left(entries, chain.index + offset, key=lambda entry: entry.chain.index) for offset in (0, 1))
    return entries[max(start - count, 0) : start][::-1] + entries[end : end + count]


def _is_letter(name: Expr) -> bool:
    return name.op is ops.SYMBOL and name.name == get_base_name(name)


def _is_recurrence(left: Expr, right: Expr) -> bool:
    elements = {part for part in get_nodes(right) if part.op is ops.INDEX and part.name == left.name}
    return left.op is ops.INDEX and any(get_free_symbols(part) & get_free_symbols(left) for part in elements - {left})


def _is_range(assumption: Expr) -> bool:
    """Return whether `assumption` bounds a sum of symbols, as 0 < θ < 1 and α + β > 2 do."""
    parts = list(walk(assumption))
    if assumption.op is ops.EQ or len(parts) > _MAX_RANGE_NODES or not collect_keys(assumption):
        return False
    excluded = {ops.CALL, ops.POW, ops.MUL, *BINDERS} - {ops.FORALL}
    return not any(
        is_opaque(part) or part.op in excluded or (part.op is ops.DIV and not get_rational_value(part))
        for part in parts
    )


def _take_positive_root(assumption: Expr) -> Expr:
    """Rewrite the parameter condition σ² > 0 as σ > 0."""
    if assumption.op is ops.GT and assumption.args[0].op is ops.POW:
        return assumption.with_args((assumption.args[0].args[0], assumption.args[1]))
    return assumption
