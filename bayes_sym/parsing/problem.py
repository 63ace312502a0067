"""Parse the formulas and assumptions of a problem together, since each may determine a name in another."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import COMPARISONS, Expr, symbol
from bayes_sym.core.traversal import get_nodes
from bayes_sym.parsing.assumptions import parse_assumptions, quantify_indices
from bayes_sym.parsing.cursor import NameUsage, ParseOptions, ParseResult, Usage
from bayes_sym.parsing.parser import parse
from bayes_sym.parsing.type_inference.interpretation import Interpretation as Interpretation
from bayes_sym.parsing.type_inference.interpretation import Source
from bayes_sym.parsing.type_inference.matrices import (
    MatrixNotation,
    find_bold_names,
    find_possible_matrix,
    reject_bold_names,
    reject_matrix_notation,
    reject_unparsed_matrices,
)
from bayes_sym.parsing.type_inference.names import RESOLVABLE_USAGES, NameResolution
from bayes_sym.parsing.type_inference.rules import infer_types
from bayes_sym.parsing.type_inference.unknown_functions import find_function_words, find_unknown_functions
from bayes_sym.parsing.validation import validate_results
from bayes_sym.runtime.errors import Unreadable

# The documented rule for each syntactic ambiguity, as feedback for a user who meant the other parse.
AMBIGUITIES = {
    "division": "a/bc is read from left to right, as (a/b)·c; write a/(bc) to divide by both",
    "function": "log x y is read as log(xy); put brackets round the argument of a function",
    "quotient": "log x/y is read as (log x)/y; write log(x/y) for the logarithm of the quotient",
    "power": "a power after log(...) may belong inside or outside; write (log x)^2 or log(x^2)",
    "exponent": "e^2x is read as e^2·x; put brackets round the whole exponent",
    "radical": "√ab is read as √a·b; put brackets round everything under the root",
    "sum": "a power or a bracket after sum(...) may belong inside or outside; add brackets to say which",
    "product": "a product sign reaches to the next + or −; put brackets round it to end it sooner",
    "dot": "a product sign reaches past a · or *; put brackets round it to end it sooner",
    "reach": "a sum reaches only to the next + or −; put brackets round all that is summed",
    "evaluation": "a bar with limits takes all the terms before it; put brackets round what is evaluated",
    "derivative": "d/dx (f)·g differentiates f alone; put brackets round all that is differentiated",
    "mixed": "a number before a fraction multiplies it; write + for a mixed number",
}
_DEFAULT_OPTIONS = ParseOptions()


class Problem:
    """Formulas and assumptions, parsed and typed.

    `interpretations` holds every plausible interpretation, the preferred first; a verdict must hold under all of them.
    `hint` tells the user how to exclude the others. `inferred` holds the declarations that type inference added
    to the preferred interpretation.
    """

    def __init__(self, texts: tuple[str, ...], assumption_texts: tuple[str, ...], options: ParseOptions) -> None:
        self._texts, self._assumption_texts = texts, assumption_texts
        self._hints: list[str] = []
        if not options.matrices:
            reject_matrix_notation(texts, assumption_texts)
        if not options.matrices and (function_words := find_function_words(texts + assumption_texts)):
            options = options._replace(identifiers=function_words)
        results = self._parse_all(options)

        usages = frozenset().union(*[result.usages for result in results])
        if options.matrices:
            usages, options = _separate_sample_size(usages, options, results)
        resolution = None
        self._options = options
        if not RESOLVABLE_USAGES.isdisjoint(dict(usages)):
            resolution = NameResolution(usages, options, tuple([result.expr for result in results]))
            self._options = resolution.options
            results = results if self._options == options and not options.matrices else self._parse_all(self._options)

        if not options.matrices:
            self._reject_bold_names(results)
        interpretations = self._interpret(results, "", self._hints)
        self._results, self._declared = results, results[-1].expr.args
        for other_options, note, hint in resolution.iterate_alternatives() if resolution else ():
            with suppress(Unreadable):
                others = self._interpret(self._parse_all(other_options), note, self._hints)
                if others[0]._replace(note="") != interpretations[0]:
                    interpretations += others
                    self._hints.append(hint)
        if not options.matrices and (name := find_possible_matrix(interpretations[0], texts)):
            with suppress(Unreadable):
                matrix_problem = Problem(texts, assumption_texts, options._replace(matrices=True))
                interpretations.append(matrix_problem.interpretations[0]._replace(note=f"with {name} as a matrix"))
                self._hints.append(f"assume '{name} matrix(n, n)', or write abs({name}) and 1/{name} for a scalar")
        self.interpretations: tuple[Interpretation, ...] = tuple(interpretations)

    @property
    def hint(self) -> str:
        return "; ".join(dict.fromkeys(self._hints))

    @property
    def inferred(self) -> tuple[Expr, ...]:
        if self.interpretations[0].assumptions == self._declared:
            return ()
        declared = Context(self._declared)
        stated = {part for assumption in declared for part in get_nodes(assumption)}
        declarations = []
        for assumption in self.interpretations[0].assumptions:
            body = assumption.args[0] if assumption.op is ops.FORALL else assumption
            is_new_role = body.op in (ops.DECLARED, ops.SHAPE, ops.PROPERTY) and body not in stated
            if is_new_role or (body.op is ops.RANDOM and not declared.is_random(body.args[0].name)):
                declarations.append(assumption)
        return tuple(declarations)

    @cached_property
    def unknown_functions(self) -> tuple[str, ...]:
        """The names, such as `pbeta`, that are parsed as arbitrary functions but mean a particular one.

        A proof holds for every function, but a counterexample shows nothing.
        """
        return find_unknown_functions(self.interpretations)

    @property
    def alternatives(self) -> tuple[Interpretation, ...]:
        """The interpretations that go against a documented rule of `AMBIGUITIES`. They serve only for feedback."""
        preferred = self._results
        ambiguities = {name for result in preferred for kind, name in result.usages if kind == Usage.RULED_AMBIGUITY}
        interpretations = []
        for ambiguity in sorted(ambiguities):
            with suppress(Unreadable):
                results = self._parse_all(self._options._replace(variants=frozenset((ambiguity,))))
                if len(self._texts) > 1 and results[-2].expr != preferred[-2].expr:
                    results[:-2] = preferred[:-2]  # vary only the last formula, which is the answer
                interpretations.append(self._interpret(results, AMBIGUITIES[ambiguity], [])[0])
        return tuple([other for other in interpretations if other.exprs != self.interpretations[0].exprs])

    def _reject_bold_names(self, results: list[ParseResult]) -> None:
        for text, result in zip(self._texts, results, strict=False):
            reject_bold_names(text, result.expr)
        for text in filter(find_bold_names, self._assumption_texts):
            for relation in (item for item in results[-1].expr.args if item.op in COMPARISONS):
                reject_bold_names(text, relation)

    def _parse_all(self, options: ParseOptions) -> list[ParseResult]:
        """Return the parse result of each formula, followed by that of the assumptions."""
        results: list[ParseResult] = []
        for text in self._texts:
            try:
                results.append(parse(text, options))
            except Unreadable:
                if not options.matrices:
                    reject_unparsed_matrices(text)
                raise
            if results[-1].expr.op is ops.DISTRIBUTED_AS:
                options = options._replace(distribution=True)
        options = options._replace(distribution=False) if options.distribution else options
        return [*results, parse_assumptions(self._assumption_texts, options)]

    def _interpret(self, results: list[ParseResult], note: str, hints: list[str]) -> list[Interpretation]:
        """Validate and type the parse `results`. Append to `hints` how to resolve each ambiguity of their types."""
        exprs = tuple([result.expr for result in results[:-1]])
        assumptions = results[-1].expr.args
        validate_results(results, self._texts)
        if any(result.optimizer_ranges for result in results):
            assumptions += self._get_optimizer_ranges(results)
        if self._options.sequences:
            bound_names = {name for result in results for kind, name in result.usages if kind == Usage.SUM_VARIABLE}
            assumptions = quantify_indices(assumptions, exprs, bound_names)
        constants = frozenset([name for kind, name in results[-1].usages if kind == Usage.DECLARED_CONSTANT])
        source = Source(self._texts, self._assumption_texts, constants)
        infer = infer_types
        if self._options.matrices:
            from bayes_sym.parsing.matrices.inference import infer_matrix_types as infer
        typings, type_hints = infer(Interpretation(exprs, Context(assumptions), note), source)
        hints += type_hints
        return typings

    def _get_optimizer_ranges(self, results: list[ParseResult]) -> tuple[Expr, ...]:
        """Return the assumptions that are written under an argmax or argmin."""
        ranges = dict.fromkeys(pair for result in results for pair in result.optimizer_ranges)
        if len(ranges) > len({variable for variable, _ in ranges}):
            raise Unreadable("one variable is optimized over two ranges; give them different names", self._texts[0])
        return tuple(dict.fromkeys(bound for _, bounds in ranges for bound in bounds if bound.op is not ops.REAL))


def _separate_sample_size(
    usages: frozenset[NameUsage], options: ParseOptions, results: list[ParseResult]
) -> tuple[frozenset[NameUsage], ParseOptions]:
    """Keep the n of `x_i vector(n)` from being the sample size, where the formulas have another."""
    lengths = {name for kind, name in usages if kind == Usage.SUM_LENGTH and name}
    if len(lengths) == 1:
        return usages, options._replace(sample_size=symbol(min(lengths)))
    is_in_formulas = any((Usage.BARE, "n") in result.usages for result in results[:-1])
    return usages if is_in_formulas else usages - {(Usage.BARE, "n")}, options


def read_problem(
    texts: Sequence[str], assume: Iterable[str] | str = (), *, sequences: Iterable[str] = (), distribution: bool = False
) -> Problem:
    """Parse and type `texts` under `assume`. After a formula with `~`, `Beta(a, b)` is a distribution.

    Raises `UnsupportedNotation` for mathematics that the engine cannot represent, and `Unreadable` for other errors.
    """
    options = _DEFAULT_OPTIONS
    if sequences or distribution:
        options = ParseOptions(sequences=frozenset(sequences), distribution=distribution)
    assumption_texts = (assume,) if isinstance(assume, str) else tuple(assume)
    with suppress(MatrixNotation):
        return Problem(tuple(texts), assumption_texts, options)
    return Problem(tuple(texts), assumption_texts, options._replace(matrices=True))


def read(text: str, assume: Iterable[str] | str = (), *, sequences: Iterable[str] = ()) -> Expr:
    """Return the preferred interpretation of the formula `text` under the assumptions `assume`."""
    return read_problem((text,), assume, sequences=sequences).interpretations[0].exprs[0]


def read_assumptions(assume: Iterable[str] | str, *, sequences: Iterable[str] = ()) -> Context:
    """Parse `assume` into a context, with each name in `sequences` taken as a sequence."""
    return read_problem((), assume, sequences=sequences).interpretations[0].assumptions
