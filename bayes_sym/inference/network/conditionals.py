"""The full conditional of each parameter: its distribution given the data and all other parameters."""

from __future__ import annotations

from contextlib import suppress
from itertools import count

from bayes_sym import distributions, numeric, tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.intervals import Interval
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, call, node, number, symbol
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.network.definition import Factor, Network
from bayes_sym.inference.network.joint import add_terms
from bayes_sym.inference.network.ranges import (
    holds_almost_everywhere,
    instantiate_condition,
    list_conditions,
    list_constant_assumptions,
    list_shared_conditions,
)
from bayes_sym.inference.network.summands import Term, infer_sign, record_summation, split_factor
from bayes_sym.inference.results.cross_check import Formula, build_nonexistent_result
from bayes_sym.inference.results.labels import DATA, build_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.results.substitution import substitute_data
from bayes_sym.inference.symbolic.conditions import Assumptions, get_interior_assumptions, restrict_to_interior
from bayes_sym.inference.symbolic.decomposition import sample_claim
from bayes_sym.inference.symbolic.families import build_family, find_families, get_support
from bayes_sym.inference.symbolic.log_density import LogDensity, Terms
from bayes_sym.inference.symbolic.sample_context import SampleContext, convert_to_expr, is_short_rational
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step


def list_blocks(network: Network) -> dict[str, tuple[Expr, ...]]:
    """Return the variables of each conditional by name: one parameter, or the probabilities on a simplex."""
    blocks: dict[str, tuple[Expr, ...]] = {parameter.name: (parameter,) for parameter in network.parameters}
    for prior in network.priors:
        if any(condition.op is ops.EQ for condition in prior.support):
            variables = prior.statement.variables
            blocks = {name: block for name, block in blocks.items() if block[0] not in variables}
            stems = {variable.name.partition("_")[0] for variable in variables}
            blocks[stems.pop() if len(stems) == 1 else "_".join(each.name for each in variables)] = variables
    return blocks


class ConditionalDerivation:
    """Multiplies the factors of `network` that contain `variables`, and reads the family off the product."""

    def __init__(self, network: Network, variables: tuple[Expr, ...]) -> None:
        self.network, self.variables, self.variable = network, variables, variables[0]
        conditions = list_conditions(network)
        self._shared = list_shared_conditions(network, conditions)
        self._assumptions = list(list_constant_assumptions(network, conditions))
        self._recorder = StepRecorder(self._assumptions)
        self._assumptions += restrict_to_interior(each for each in self._shared if not depends_on(each, *variables))
        self._bounds = [each for each in self._shared if depends_on(each, *variables)]
        self._is_member = self.variable.name in network.group_parameters
        group_columns = [factor.group_columns.get(self.variable.name) for factor in network.likelihoods]
        self._index = symbol("j" if any(group_columns) else "i")
        self._totals, self._values = dict[str, Expr](), dict[str, Expr]()  # the sum and the value that a name denotes
        self._own_row = {self.variable.name} if self._is_member else set[str]()  # the names that take the index
        self.terms: Terms = {}
        for index, factor in enumerate(network.factors):
            if not factor.names.isdisjoint(each.name for each in variables):
                self._multiply_factor(factor, conditions[index])

    def _multiply_factor(self, factor: Factor, conditions: Assumptions) -> None:
        others = [symbol(name) for name in factor.group_columns if name != self.variable.name]
        is_single = factor.size is None or self._is_member and not factor.group_columns[self.variable.name]
        columns = () if is_single else (*factor.columns, *others)
        terms = split_factor(self._recorder, factor, self.variables, columns, conditions + self._shared)
        terms = [term for term in terms if depends_on(term.function * term.summand, *self.variables)]
        own = [each for each in conditions if not depends_on(each, *self.variables)]
        bounds = [each for each in conditions if each not in own and each not in self._shared]
        if is_single:
            self._own_row |= {each.name for each in (*factor.columns, *others)}
            self._assumptions += restrict_to_interior(own)
            self._bounds += bounds
        else:
            assert factor.size is not None
            record_summation(self._recorder, terms, factor.size, columns, conditions + self._shared)
            for bound in bounds:
                if not holds_almost_everywhere(bound, restrict_to_interior(self._shared) + tuple(own)):
                    self._bounds += instantiate_condition(bound, factor, None if self._is_member else factor.rows)[0]
        for term in terms:
            total = ONE if is_single else self._name_total(term, factor, conditions + self._shared)
            function, constant = (
                (term.function * total, ONE) if depends_on(total, *self.variables) else (term.function, total)
            )
            add_terms(self.terms, {function: simplify_for_display(term.coefficient * constant)})

    def _name_total(self, term: Term, factor: Factor, conditions: Assumptions) -> Expr:
        """Return a symbol for the sum of the summand of `term` over the rows; the sum itself if it has a variable."""
        assert factor.size is not None
        index = create_fresh_symbol("i" if factor.is_likelihood or factor.size.name[0] != "J" else "j", term.summand)
        elements = {column.name: Expr(ops.INDEX, (index,), column.name) for column in factor.columns}
        size = factor.size
        if self._is_member:
            elements = {name: element.with_args((index, self._index)) for name, element in elements.items()}
            size = symbol(f"{size.name[0]}_{self._index.name}")
        for name, column in factor.group_columns.items():
            if name != self.variable.name:
                position = Expr(
                    ops.INDEX,
                    (index, self._index) if self._is_member else (index,),
                    "g" if column in ("i", "j") else column,
                )
                elements[name] = Expr(ops.INDEX, (position if column else index,), name)
        if factor.rows and not self._is_member:
            self._values[size.name] = number(factor.rows.size)
        self._assumptions += (node(ops.INTEGER, size), node(ops.GE, size, 1))
        total = node(ops.SUM, substitute(term.summand, elements), index, 1, size)
        if term.summand == ONE or depends_on(total, *self.variables):
            return size if term.summand == ONE else total
        used_names = {part.name for line in self.network.lines for part in walk(line)} | self._totals.keys()
        name = next(name for name in (f"S_{position}" for position in count(1)) if name not in used_names)
        self._totals[name] = total
        self._recorder.add_definition(symbol(name), total, "Name this sum.")
        self._assumptions += infer_sign(symbol(name), term.summand, restrict_to_interior(conditions))
        if factor.rows and not self._is_member and get_free_symbols(term.summand) <= factor.rows.columns.keys():
            point = {f"{column}[]": list(values) for column, values in factor.rows.columns.items()}
            with suppress(numeric.EvaluationError):
                if is_short_rational(value := numeric.evaluate(substitute(total, self._values), point)):
                    self._values[name] = convert_to_expr(value)
        return symbol(name)

    def derive_result(self) -> Result:
        """Return the conditional as a named distribution if that is confirmed, and else up to a constant factor."""
        context = SampleContext(tuple(dict.fromkeys(self._assumptions)), {}, {}, {}, ())
        kernel, remark = LogDensity(ZERO, self.terms).kernel, ""
        if len(self.variables) > 1:
            exponents = [self.terms.get(call("log", variable), ZERO) for variable in self.variables]
            alphas = node(ops.TUPLE, *(simplify_for_display(exponent + 1) for exponent in exponents))
            is_dirichlet = self.terms.keys() <= {call("log", variable) for variable in self.variables}
            families, bounds = (
                [build_family("Dirichlet", alphas)] * is_dirichlet,
                tuple(node(ops.GT, each, 0) for each in self.variables),
            )
        else:
            interval = self._solve_range(context)
            bounds = get_interior_assumptions(interval, self.variable)
            is_integer = node(ops.INTEGER, self.variable) in self._bounds
            candidates = (
                [] if is_integer else list(find_families(self.terms, self.variable, interval, context.assumptions))
            )
            families = [each for each in candidates if get_support(each, self.variable).limits == interval.limits]
            shown_bounds = "; ".join(
                assumptions_to_text(tuple(map(self._display, interval.to_assumptions(self.variable))))
            )
            remark = " ".join(
                ["for integers"] * is_integer + ["with" if is_integer else "for", shown_bounds] * bool(shown_bounds)
            )
            if candidates and not families:
                truncated = self._display(distributions.label_parameters(candidates[0]))
                remark = f"{to_text(truncated)}, cut off to {shown_bounds}"
        for family in families:
            conditions = context.remove_implied(
                filter(get_free_symbols, distributions.build_parameter_conditions(family))
            )
            if context.refutes_any(
                each for each in distributions.build_parameter_conditions(family) if each.op is not ops.EQ
            ):
                return build_nonexistent_result(self._build_label(), "the conditional density has no finite integral")
            if self._confirm_family(family, kernel, context.assumptions + conditions + bounds):
                return self._build_result(distributions.label_parameters(family), ops.EQ, conditions, "")
        return self._build_result(kernel, ops.PROPTO, (), remark)

    def _solve_range(self, context: SampleContext) -> Interval:
        bounds = [each for each in dict.fromkeys(self._bounds) if each.op is not ops.INTEGER]
        for bound in reversed(bounds.copy()):
            is_plain = self.variable in bound.args
            if not is_plain and holds_almost_everywhere(
                bound, restrict_to_interior(each for each in bounds if each != bound) + context.assumptions
            ):
                bounds.remove(bound)
        names = get_free_symbols(node(ops.TUPLE, ONE, *bounds)) - {self.variable.name}
        return (
            context._replace(unknowns=tuple(map(symbol, sorted(names))))
            .solve_range(self.variable, tuple(bounds))
            .interval
        )

    def _confirm_family(self, family: Expr, kernel: Expr, assumptions: Assumptions) -> bool:
        """Record that `kernel` is proportional to the density of `family`, if numbers confirm it."""
        point = self.variable if len(self.variables) == 1 else node(ops.TUPLE, *self.variables)
        density = distributions.build_density(family, point)
        names = get_free_symbols(kernel * density)
        premises = tuple(
            each for each in dict.fromkeys(assumptions) if get_free_symbols(each) <= names and each.op is not ops.EQ
        )
        moved = {each.name: create_fresh_symbol(each.name, kernel, density) for each in self.variables}
        ratio = call("log", kernel) - call("log", density)
        copies = tuple(substitute(each, moved) for each in premises if depends_on(each, *self.variables))
        outcomes = list(sample_claim(node(ops.EQ, ratio, substitute(ratio, moved)), premises + copies, 3))
        if not outcomes or not all(outcomes):
            return False
        claim, reason = (
            node(ops.PROPTO, kernel, density),
            f"The product of these factors is the kernel of a {family.name} density.",
        )
        proof = tactics.prove(claim, (*premises, *(node(ops.VARIABLE, each) for each in self.variables)))
        if not self._recorder.record_proof(proof, reason):
            self._recorder.steps.append(Step(claim, reason, Verdict.CHECKED))
        return True

    def _display(self, expr: Expr) -> Expr:
        """Return `expr` with each sum written out, and with the index on each quantity of the variable's own row."""
        indexed = {name: symbol(f"{name}_{self._index.name}") for name in self._own_row if "_" not in name}
        return substitute(substitute(expr, self._totals), indexed)

    def _build_label(self) -> Expr:
        own = {variable.name for variable in self.variables}
        others = [each for each in self.network.parameters if each.name not in own]
        variables = (
            node(ops.TUPLE, *map(self._display, self.variables)) if self.variables[1:] else self._display(self.variable)
        )
        return build_label("p", variables, *(others if len(others) <= 6 else [symbol("rest")]), DATA)

    def _build_result(self, value: Expr, relation: ops.Op, conditions: Assumptions, remark: str) -> Result:
        formula = Formula(value, conditions, tuple(self._recorder.steps))
        exact = None
        if self._values:
            with_data = substitute(self._display(substitute(value, self._values)), self._values)
            exact = substitute_data(with_data, SampleContext((), {}, {}, {}, ()))
        return Result(
            self._build_label(),
            formula.verdict,
            formula=self._display(value),
            exact=exact,
            conditions=tuple(map(self._display, conditions)),
            reason=remark,
            steps=formula.steps,
            relation=relation,
        )
