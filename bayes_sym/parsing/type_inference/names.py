"""Resolve the syntactic role of each name (function, factor or sequence), and the sample size of the problem."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, PI, Expr, get_rational_value, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.cursor import NameUsage, ParseOptions, Usage
from bayes_sym.parsing.parser import parse
from bayes_sym.parsing.type_inference.standard_names import is_standard_function
from bayes_sym.printing.text import to_text

# The usages that can change the options for the second pass.
RESOLVABLE_USAGES = frozenset(
    (
        Usage.HEAD,
        Usage.KNOWN_FUNCTION,
        Usage.SEQUENCE,
        Usage.IMPLICIT_LENGTH,
        Usage.DECLARED_FUNCTION,
        Usage.BEFORE_DIGIT,
        Usage.OPEN_AMBIGUITY,
        Usage.BOUNDED_PI,
    )
)
# The ambiguities that have no documented rule, each with the note and the hint for its second parse.
_UNRULED_AMBIGUITIES = {
    "comma": ("with the comma's other meaning", "write a decimal point, and no comma between thousands"),
    "superscript": (
        "with the superscript as an exponent",
        "write a subscript for an index, or no brackets for a power",
    ),
    "combination": ("with C or P as a symbol", "write C(n, k) for a binomial coefficient, or * for a product"),
}
_SAMPLE_SIZE_NAMES = ("m", "M", "T")  # besides n and N, which need no evidence
_INDEX_LETTERS = ("i", "j", "k", "t")
_MAX_ROLE_COMBINATIONS = 8


def _is_derivative_name(name: str) -> bool:
    return name[:1] in "fghFGH" and name[1:2] == "'"


@lru_cache(maxsize=256)
def _find_defined_heads(assumptions: Expr) -> frozenset[str]:
    """Return the f of each equation f(x) = ... among `assumptions`, which the first pass reads as a product."""
    heads = [item.args[0] for item in assumptions.args if item.op is ops.EQ]
    return frozenset(head.args[0].name for head in heads if head.op is ops.MUL and len(head.args) == 2)


@lru_cache(maxsize=256)
def _group_by_index(assumptions: tuple[Expr, ...], sum_variables: frozenset[str]) -> tuple[frozenset[str], ...]:
    """Return each set of names that share an index in one of `assumptions`, as w and s do in w_i = 1/s_i."""
    letters, groups = sum_variables.union(_INDEX_LETTERS), list[frozenset[str]]()
    for assumption in assumptions:
        stems_by_index = defaultdict(set)
        for part in get_nodes(assumption):
            _, _, subscript, primes = split_name(part.name if part.op is ops.SYMBOL else "x")
            stem, indices = part.name.rpartition("_")[0] + primes, set(filter(str.isalpha, subscript))
            if part.op is ops.INDEX:
                stem, indices = part.name, get_free_symbols(part)
            for index in indices if indices <= letters else ():
                stems_by_index[index].add(stem)
        groups += map(frozenset, stems_by_index.values())
    return tuple(groups)


def _find_sum_bounds(exprs: Iterable[Expr], is_n_explicit: bool) -> dict[str, set[Expr]]:
    """Return the upper bounds of the sums from 1 over each sequence. Without `is_n_explicit`, n marks a bare sum."""
    bounds = defaultdict(set)
    for series in (part for expr in exprs for part in get_nodes(expr) if part.op in (ops.SUM, ops.PRODUCT)):
        body, index, lower, upper = series.args
        is_length = upper.op in (ops.SYMBOL, ops.NUMBER) and (is_n_explicit or upper != symbol("n"))
        for part in get_nodes(body) if lower == ONE and is_length else ():
            if part.op is ops.INDEX and part.args == (index,):
                bounds[part.name].add(upper)
    return bounds


class NameResolution:
    """The parse options that the usages of a first pass call for, and the plausible alternatives to them."""

    def __init__(self, usages: Iterable[NameUsage], options: ParseOptions, exprs: tuple[Expr, ...]) -> None:
        """`exprs` holds the formulas of the first pass, followed by the conjunction of its assumptions."""
        self._names: dict[Usage, set[str]] = defaultdict(set)
        for kind, name in usages:
            self._names[kind].add(name)
        self._exprs = exprs
        names = self._names
        sequences = self._find_sequences(options)
        bare = names[Usage.BARE] | {split_name(name).base + "_" for name in names[Usage.BARE] if "_" in name}
        bare |= {name + "_" for name in sequences & names[Usage.BARE]}
        declared = options.functions | names[Usage.DECLARED_FUNCTION]
        functions = declared | (names[Usage.APPLIED] & names[Usage.HEAD] - bare)
        functions |= {name for name in names[Usage.HEAD] - bare if is_standard_function(name, exprs)}
        functions |= {name.rstrip("'") for name in names[Usage.LIKELY_FUNCTION] if _is_derivative_name(name)} - bare
        functions |= _find_defined_heads(exprs[-1]) & names[Usage.LIKELY_FUNCTION] - bare
        self._ambiguous_heads = sorted(
            name
            for name in names[Usage.HEAD] - bare - functions
            if name.rstrip("_'") not in declared
            and (name[-1] == "_" or (name not in options.factors and split_name(name).base not in sequences))
        )
        self.options = options._replace(
            functions=functions | names[Usage.LIKELY_FUNCTION].intersection(self._ambiguous_heads),
            factors=options.factors | (names[Usage.KNOWN_FUNCTION] & bare) | self._find_parameter_pi(),
            sequences=sequences,
            sample_size=self._find_sample_size() or options.sample_size,
        )
        if names[Usage.IMPLICIT_LENGTH] and (names[Usage.STATED_LENGTH] or names[Usage.SUM_LENGTH] - {"n"}):
            lengths = frozenset(item for item in self._find_lengths().items() if item[1] != self.options.sample_size)
            self.options = self.options._replace(lengths=lengths)

    def iterate_alternatives(self) -> Iterator[tuple[ParseOptions, str, str]]:
        """Yield the options of each other plausible parse, with its note and a hint on how to exclude it."""
        options = self.options
        for names in self._get_role_combinations():
            functions = options.functions ^ set(names)
            roles = [f"{name.rstrip('_')} as a {'function' if name in functions else 'factor'}" for name in names]
            hint = "write * for a product, or assume 'f function'"
            yield options._replace(functions=functions), "with " + " and ".join(roles), hint
        for ambiguity in sorted(self._names[Usage.OPEN_AMBIGUITY]):
            yield options._replace(variants=frozenset((ambiguity,))), *_UNRULED_AMBIGUITIES[ambiguity]
        if names_to_square := self._find_squared_names():
            note = "with " + " and ".join(f"{name}2 as {name}^2" for name in sorted(names_to_square))
            yield options._replace(squares=names_to_square), note, "write ^2 for a square, or _2 for a subscript"
        if extended := {item for item in options.lengths if item[1].op is ops.ADD}:  # X_{n+1} may be a new observation
            note = f"with {to_text(options.sample_size)} as the sample size"
            yield options._replace(lengths=options.lengths - extended), note, "write the range of each sum"
        if self._is_sample_size_open() and options.sample_size == symbol("n") and self._is_outside_sums("m"):
            yield options._replace(sample_size=symbol("m")), "with m as the sample size", "write the range of each sum"

    def _find_sequences(self, options: ParseOptions) -> frozenset[str]:
        """Return the known sequences, and each name that shares an index with one of them in an assumption."""
        sequences = options.sequences | self._names[Usage.SEQUENCE]
        groups = _group_by_index(self._exprs[-1].args, frozenset(self._names[Usage.SUM_VARIABLE])) if sequences else ()
        while new_names := frozenset().union(*[group for group in groups if group & sequences]) - sequences:
            sequences |= new_names
        return sequences

    def _find_parameter_pi(self) -> set[str]:
        """Return {"pi"} if an assumption compares π with a number from 0 to 1, which makes it a parameter."""
        assumptions = self._exprs[-1].args if self._names[Usage.BOUNDED_PI] else ()
        bounds = [get_rational_value(side) for item in assumptions if PI in item.args for side in item.args]
        return {"pi"} if any(bound is not None and 0 <= bound <= 1 for bound in bounds) else set()

    def _get_role_combinations(self) -> list[tuple[str, ...]]:
        heads = self._ambiguous_heads
        sizes = range(1, len(heads) + 1) if len(heads) <= 3 else (1, len(heads))
        return [names for size in sizes for names in combinations(heads, size)][-_MAX_ROLE_COMBINATIONS:]

    def _find_squared_names(self) -> frozenset[str]:
        """Return the names such as σ whose `σ2` may be a square: the problem has σ, but no σ_1."""
        bare = self._names[Usage.BARE]
        names = self._names[Usage.BEFORE_DIGIT] & bare - self.options.sequences
        return frozenset(name for name in names if f"{name}_1" not in bare)

    def _is_sample_size_open(self) -> bool:
        """Return whether a bar or a bare sum needs a sample size, in a problem without the quantity n."""
        return (
            bool(self._names[Usage.IMPLICIT_LENGTH])
            and "n" not in self._names[Usage.BARE] - self._names[Usage.SUM_VARIABLE]
        )

    def _find_sample_size(self) -> Expr | None:
        if not self._is_sample_size_open():
            return None
        lengths = self._names[Usage.SUM_LENGTH] - {""}
        if lengths:
            return symbol(min(lengths)) if len(lengths) == 1 else None
        if "N" in self._names[Usage.BARE]:
            return symbol("N")
        integers = {assumption.args[0] for assumption in self._exprs[-1].args if assumption.op is ops.INTEGER}
        sizes = [
            symbol(name) for name in _SAMPLE_SIZE_NAMES if symbol(name) in integers and self._is_outside_sums(name)
        ]
        return sizes[0] if len(sizes) == 1 else None

    def _find_lengths(self) -> dict[str, Expr]:
        """Return the length of each sequence for which the problem gives one.

        One sum up to k beside the quantity n may be a partial sum, unless another sequence has a sum up to n.
        """
        *formulas, assumptions = self._exprs
        is_n_explicit = "n" in self._names[Usage.SUM_LENGTH]
        bounds = _find_sum_bounds(self._exprs, is_n_explicit)
        has_two_samples = {symbol("n")} in bounds.values()
        if not has_two_samples:
            sources = [assumptions, *formulas[:1]] if self._is_sample_size_open() else [assumptions]
            bounds = _find_sum_bounds(sources, is_n_explicit)
        known = {part for expr in (assumptions, *formulas[:1]) for part in get_nodes(expr)}  # not an answer's own
        lengths = {name: min(uppers) for name, uppers in bounds.items() if len(uppers) == 1 and uppers <= known}
        for name, _, length in (text.partition(" ") for text in sorted(self._names[Usage.STATED_LENGTH])):
            lengths[name] = parse(length, ParseOptions()).expr
        return lengths

    def _is_outside_sums(self, name: str) -> bool:
        """Return whether the problem has the symbol `name`, and no summand does."""
        summands = [
            node.args[0] for expr in self._exprs for node in get_nodes(expr) if node.op in (ops.SUM, ops.PRODUCT)
        ]
        return name in self._names[Usage.BARE] and not any(symbol(name) in get_nodes(summand) for summand in summands)
