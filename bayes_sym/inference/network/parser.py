"""Build a `Network` from the text of its likelihoods, priors and assumptions, and from its data."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from bayes_sym.algebra.collecting import depends_on
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.model.definition import Statement, StatementKind
from bayes_sym.inference.model.parser import name_squared_parameter, parse_lines, substitute_square
from bayes_sym.inference.model.statements import build_statement, get_variables, merge_mixture_terms, rewrite_mixture
from bayes_sym.inference.model.validation import validate_rows
from bayes_sym.inference.network.arrays import expand_statement, flatten_arrays, remove_sizes
from bayes_sym.inference.network.censoring import split_censored_rows
from bayes_sym.inference.network.dataset import Dataset
from bayes_sym.inference.network.definition import MAX_PARAMETER_COUNT, Factor, Network, Rows, get_member
from bayes_sym.inference.network.indices import Line, check_acyclic, find_index_letters, remove_subscripts
from bayes_sym.inference.network.shapes import find_arrays
from bayes_sym.inference.symbolic.maximization import get_components
from bayes_sym.parsing import read
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_DECLARATION_OPS = (ops.SHAPE, ops.PROPERTY, ops.REAL)


class ModelSource(NamedTuple):
    """A model and its data, as `derive` receives them."""

    likelihoods: Sequence[str]
    priors: Sequence[str]
    parameter: str | None
    assume: Sequence[str]
    data: Any
    column: str | Mapping[str, str] | None
    fixed_values: Mapping[str, Expr] = {}  # of the parameters that a point hypothesis determines


def parse_network(source: ModelSource) -> Network:
    """Return the network of `source`. Raises `InputError` that names any unsupported part."""
    return _NetworkParser(source).build_network()


class _NetworkParser:
    def __init__(self, source: ModelSource) -> None:
        texts = [*source.likelihoods, *source.priors]
        self.written, assumptions = parse_lines([rewrite_mixture(text) for text in texts], source.assume)
        for expr, text in zip(self.written, texts, strict=True):
            if not get_variables(expr)[0]:
                build_statement(expr, text)  # raises the error for a malformed line
        count, self.has_fixed_values = len(source.likelihoods), bool(source.fixed_values)
        exprs, assumptions = (
            tuple(substitute(each, source.fixed_values) for each in group) for group in (self.written, assumptions)
        )
        requested = get_components(read(source.parameter)) if source.parameter else ()
        self.substitutions: tuple[Expr, ...] = ()
        while equations := name_squared_parameter(requested, exprs[count - 1 :], assumptions + self.substitutions):
            self.substitutions += equations
            exprs, assumptions, requested = (
                tuple(substitute_square(expr, *equations[0].args) for expr in group)
                for group in (exprs, assumptions, requested)
            )
        letters = find_index_letters(exprs[:count], exprs[count:])
        lines = [remove_subscripts(expr, letters) for expr in exprs]
        self.likelihoods, self.priors = lines[:count], lines[count:]
        check_acyclic(self.priors)
        first_name = self.likelihoods[0].variables[0].name
        headings = {first_name: source.column} if isinstance(source.column, str) else source.column or {}
        self.dataset, self.headings = Dataset(source.data, headings, first_name), dict[str, str]()
        self.arrays = find_arrays(self.likelihoods, self.priors, assumptions, self.dataset)
        self.assumptions = tuple(
            flatten_arrays(remove_subscripts(each, letters).expr, self.arrays)
            for each in assumptions
            if each.op not in _DECLARATION_OPS
        )
        self.observed = {variable.name for line in self.likelihoods for variable in line.variables}
        self.names = self._select_parameters([remove_subscripts(each, letters).expr for each in requested])
        self.group_names = frozenset(
            name for line in lines for name in line.subscripts if name in self.names and name not in self.arrays
        )
        self.parameters = tuple(chain.from_iterable(self.arrays.get(name, [symbol(name)]) for name in self.names))
        self.groups: dict[str, Rows] = {}  # a row for each member of each group parameter
        self.sizes: dict[str, Expr] = {}  # the symbol for the number of its members

    def _select_parameters(self, requested: Sequence[Expr]) -> list[str]:
        names = [variable.name for prior in self.priors for variable in prior.variables]
        if self.priors and requested and sorted(names) != sorted(each.name for each in requested):
            expected = ", ".join(map(to_text, requested))
            raise InputError(f"the prior is about {', '.join(names)}, but it must be about each of {expected} once")
        if self.observed.intersection(names) or len(self.observed) < len(self.likelihoods):
            raise InputError("each observed variable must have exactly one likelihood and no prior")
        symbols = get_free_symbols(node(ops.TUPLE, *(line.expr for line in self.likelihoods)))
        unknowns = [name for name in sorted(symbols) if name not in self.arrays and not self._is_column(name)]
        parents = get_free_symbols(
            node(
                ops.TUPLE,
                *(
                    prior.expr.args[1]
                    for prior in self.priors
                    if prior.expr.op is ops.DISTRIBUTED_AS or len(self.priors) > 1
                ),
            )
        )
        names = [each.name for each in requested] or names
        if not names and not self.has_fixed_values:
            names = ["theta"] if "theta" in unknowns else unknowns
        if unused := [name for name in names if name not in symbols | parents and not self._has_joint_prior(name)]:
            raise InputError(f"neither the likelihood nor another prior depends on the parameter {unused[0]}")
        return names

    def _has_joint_prior(self, name: str) -> bool:
        return any(symbol(name) in prior.variables and len(prior.variables) > 1 for prior in self.priors)

    def _is_column(self, name: str) -> bool:
        return name in self.observed or self.dataset.has_column(name) or bool(re.fullmatch(r"x(_\d+)?", name))

    def build_network(self) -> Network:
        factors = [factor for line in self.likelihoods for factor in self._build_likelihood_factors(line)]
        factors += [
            self._build_prior_factor(line, each) for line in self.priors for each in self._build_statements(line)
        ]
        members = {name: tuple(self.arrays[name]) for name in self.names if name in self.arrays}
        for name in self.group_names:
            labels = self.groups[name].labels[name] if name in self.groups else ()
            members[name] = tuple(get_member(name, label) for label in labels)
        if sum(map(len, members.values())) > MAX_PARAMETER_COUNT:
            raise InputError(f"the model has more than {MAX_PARAMETER_COUNT} parameters")
        names = set().union(*(factor.names for factor in factors))
        for assumption in self.assumptions:
            if get_free_symbols(assumption) and names.isdisjoint(get_free_symbols(assumption)):
                raise InputError(
                    f"the assumption {to_text(assumption)} contains no symbol of the likelihood or the prior"
                )
        constants = {name: array for name, array in self.arrays.items() if isinstance(array, Expr)}
        return Network(
            tuple(factors),
            self.parameters,
            members,
            self.group_names,
            tuple(
                each for each in self.assumptions if not any(depends_on(each, *factor.columns) for factor in factors)
            ),
            self.substitutions,
            constants,
            self.written,
            self.headings,
        )

    def _build_statements(self, line: Line) -> list[Statement]:
        expanded = expand_statement(line.expr, self.arrays)
        return expanded or [build_statement(flatten_arrays(line.expr, self.arrays), to_text(line.expr))]

    def _find_columns(self, line: Line, statement: Statement, is_likelihood: bool) -> tuple[Expr, ...]:
        elements = {
            each.name
            for array in self.arrays.values()
            if isinstance(array, list)
            for each in array
            if isinstance(each, Expr)
        }
        exprs = (expr for term in statement.terms for expr in (term.density, *term.support))
        names = get_free_symbols(node(ops.TUPLE, *exprs, *statement.conditions)) - {
            each.name for each in self.parameters
        }
        covariates = [
            name for name in sorted(names) if name in line.subscripts or name in elements or self._is_column(name)
        ]
        return tuple(dict.fromkeys((*(statement.variables if is_likelihood else ()), *map(symbol, covariates))))

    def _create_size_symbol(self, stem: str) -> Expr:
        scalar_forms = (remove_sizes(expr) for expr in self.written)
        return create_fresh_symbol(stem, *scalar_forms, *self.assumptions)

    def _build_likelihood_factors(self, line: Line) -> list[Factor]:
        name = line.variables[0].name
        size = self._create_size_symbol("n" if len(self.likelihoods) == 1 else f"n_{name.replace('_', '')}")
        group_columns = {
            each: self._find_group_column(line, each) for each in sorted(self.group_names & get_free_symbols(line.expr))
        }
        for parameter, column in group_columns.items():
            self.sizes[parameter] = self._create_size_symbol("J") if column else size
        factors = []
        for statement in self._build_statements(line):
            if statement.kind == StatementKind.PROPORTIONAL:
                raise InputError(
                    "the likelihood needs its whole density, after =: a dropped factor may hold the parameter"
                )
            density, support = merge_mixture_terms(statement.terms)
            columns = self._find_columns(line, statement, is_likelihood=True)
            support += tuple(
                each
                for each in self.assumptions
                if depends_on(each, *columns) and get_free_symbols(each) & self.observed <= {c.name for c in columns}
            )
            factor = Factor(statement, density, support, True, size, columns, group_columns)
            factors += [factor] if self.dataset.is_empty else self._attach_rows(factor)
        return factors

    def _find_group_column(self, line: Line, name: str) -> str:
        """Return the column that assigns observations to the members of `name`; empty if each has its own."""
        if name not in line.subscripts:
            raise InputError(f"{name} has one value for each group, so it needs its index in the likelihood too")
        subscript, own_subscript = line.subscripts[name], line.subscripts.get(line.variables[0].name, "")
        is_per_row = subscript == own_subscript or not own_subscript and not self.dataset.has_column(subscript)
        return "" if is_per_row else subscript

    def _attach_rows(self, factor: Factor) -> list[Factor]:
        """Return `factor` with its data, split into exact and censored observations."""
        names = [column.name for column in factor.columns]
        for column in filter(None, factor.group_columns.values()):
            if len(self.dataset.get_shape(names[0])) == 2:
                self.dataset.flatten_groups(names[0], column, names)
            if not self.dataset.has_column(column):
                raise InputError(
                    f"give the group of each observation in a column {column}, or {names[0]} as a list of groups"
                )
        sample = self.dataset.read_columns(names, is_only_sample=len(self.likelihoods) == 1)
        validate_rows(factor.support + factor.statement.conditions, sample)
        self.headings |= sample.headings
        row_numbers = [str(index) for index in range(1, sample.size + 1)] if factor.group_columns else []
        labels = {
            name: self.dataset.read_labels(column) if column else row_numbers
            for name, column in factor.group_columns.items()
        }
        if any(len(column) != sample.size for column in labels.values()):
            raise InputError(f"the column of groups and the column {names[0]} have different lengths")
        rows = Rows(sample.size, sample.columns, labels)
        for name, row_labels in labels.items():
            known = self.groups[name].labels[name] if name in self.groups else ()
            distinct = list(dict.fromkeys((*known, *row_labels)))
            self.groups[name] = Rows(len(distinct), {}, {name: sorted(distinct, key=lambda label: (len(label), label))})
        if not sample.censoring:
            return [factor._replace(rows=rows)]
        return split_censored_rows(factor, rows, sample.censoring, self.parameters, self.assumptions)

    def _build_prior_factor(self, line: Line, statement: Statement) -> Factor:
        density, support = merge_mixture_terms(statement.terms)
        factor = Factor(statement, density, support, False)
        columns = self._find_columns(line, statement, is_likelihood=False)
        own_names = {variable.name for variable in statement.variables}
        if not own_names & self.group_names:
            if indexed := sorted((factor.names & self.group_names) | {column.name for column in columns}):
                raise InputError(
                    f"the prior depends on {indexed[0]}, which has one value for each observation or group"
                )
            return factor
        name, group_names = min(own_names), sorted(factor.names & self.group_names)
        if len({line.subscripts.get(each) for each in group_names}) > 1 or not own_names <= self.group_names:
            raise InputError(f"the prior of {name} mixes different indices, and nested groups are not supported")
        known = next((each for each in group_names if each in self.sizes), None)
        if known is None or self.observed & factor.names:
            raise InputError(
                f"the prior of {name} must not depend on the data, and the likelihood must depend on {name}"
            )
        self.sizes |= dict.fromkeys(group_names, self.sizes[known])
        factor = factor._replace(size=self.sizes[known], columns=columns, group_columns=dict.fromkeys(group_names, ""))
        if self.dataset.is_empty:
            return factor
        labels = self.groups[known].labels[known]
        self.groups |= {each: Rows(len(labels), {}, {each: labels}) for each in group_names}
        values = (
            self.dataset.read_columns([each.name for each in columns], is_only_sample=False).columns if columns else {}
        )
        if any(len(column) != len(labels) for column in values.values()):
            raise InputError(
                f"a covariate in the prior of {name} must have one value for each of its {len(labels)} groups"
            )
        return factor._replace(rows=Rows(len(labels), values, dict.fromkeys(group_names, labels)))
