"""Linear regression and the multivariate normal in matrix form, for vectors whose size is a symbol."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from bayes_sym import distributions
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import collect_coefficients, depends_on
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, call, mul, node, symbol
from bayes_sym.core.matrices import get_declarations
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.model.definition import MixtureTerm, Statement, StatementKind
from bayes_sym.inference.model.parser import name_squared_parameter, parse_lines, substitute_square
from bayes_sym.inference.model.statements import build_statement, get_variables
from bayes_sym.inference.network.conditionals import ConditionalDerivation
from bayes_sym.inference.network.definition import Factor, Network
from bayes_sym.inference.network.parser import ModelSource
from bayes_sym.inference.network.queries import Query
from bayes_sym.inference.results.cross_check import build_undecided_result
from bayes_sym.inference.results.labels import DATA, build_label, build_posterior_label
from bayes_sym.inference.results.result import Result
from bayes_sym.parsing import read_problem
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import get_remaining_seconds
from bayes_sym.verification import Verdict, combine_verdicts
from bayes_sym.verification.engine import decide
from bayes_sym.verification.writeup import Step

_FORMS = "y ~ Normal(X w, C) or x ~ Normal(mu, C), with a normal or flat prior on one vector"


class Gaussian(NamedTuple):
    """The density of `point`, whose covariance is the scalar `scale` times `matrix`, or times I if that is `None`."""

    point: Expr
    mean: Expr
    scale: Expr
    matrix: Expr | None

    @property
    def is_centered(self) -> bool:
        return self.mean.op is ops.FILLED and self.mean.args[0] == ZERO

    def format_covariance(self) -> str:
        return f"({to_text(self.scale)}) * " * (self.scale != ONE) + (
            f"({to_text(self.matrix)})" if self.matrix else "I"
        )

    def format_weighted(self, left: str, right: str) -> str:
        """Return the text of `left` times the precision times `right`."""
        factors = (left, f"inv({to_text(self.matrix)})" if self.matrix else "", right)
        return (" ".join(filter(None, factors)) or "I") + f"/({to_text(self.scale)})" * (self.scale != ONE)


class MatrixAnalysis:
    """Completes the square in the vector parameter of `source`. Raises `InputError` for any other kind of model."""

    def __init__(self, source: ModelSource) -> None:
        exprs, assumptions = parse_lines([*source.likelihoods, *source.priors], source.assume)
        self.lines, self._declarations, self._assume = exprs, get_declarations(assumptions), list(source.assume)
        self._substitutions = name_squared_parameter((), exprs, assumptions)
        vectors = [each for expr in exprs[1:] for each in get_variables(expr)[0] if self._is_array(each)]
        if len(source.likelihoods) > 1 or len(vectors) != 1 or not (likelihood := self._read_gaussian(exprs[0])):
            raise InputError(f"without data or numeric sizes, the supported vector models are {_FORMS}")
        self.vector, self.likelihood = vectors[0], likelihood
        prior_line = next(expr for expr in exprs[1:] if self.vector in get_variables(expr)[0])
        self.prior, mean = self._read_gaussian(prior_line), likelihood.mean
        self._other_lines = [expr for expr in exprs[1:] if expr is not prior_line or not self.prior]
        self.scalars = [each for expr in self._other_lines for each in get_variables(expr)[0] if each != self.vector]
        is_product = mean.op is ops.MATMUL and mean.args[-1] == self.vector and len(mean.args) == 2
        self.design = to_text(mean.args[0]) if is_product else ""
        is_flat = prior_line.op is ops.PROPTO and not depends_on(prior_line.args[1], self.vector)
        if not (is_product or mean == self.vector) or not (self.prior or is_flat):
            raise InputError(f"without data or numeric sizes, the supported vector models are {_FORMS}")
        self._size = create_fresh_symbol("n", *exprs, *assumptions).name
        self._assume += [
            to_text(each) for each in assumptions if each.op is ops.SHAPE and each.args[0] != likelihood.point
        ]
        for gaussian in filter(None, (likelihood, self.prior)):
            self._assume += [f"{name} > 0" for name in get_free_symbols(gaussian.scale)]
            self._assume += (
                [f"{gaussian.matrix.name} positive definite"] if gaussian.matrix and not gaussian.matrix.args else []
            )
        length = to_text(self._declarations.get_shape(likelihood.point)[0])
        if self.design:
            self._assume += [f"{likelihood.point.name} vector({length})"] + [
                f"{self.design} full column rank"
            ] * is_flat
        else:
            self._assume += [
                f"{likelihood.point.name}_i vector({length})",
                f"{self._size} integer",
                f"{self._size} >= 1",
            ]

        self.is_improper = None if any(line.op is ops.PROPTO for line in exprs[1:]) and self.scalars else False
        self.summary = f"Assume {'; '.join(dict.fromkeys(self._assume))}."

    def _is_array(self, expr: Expr) -> bool:
        return self._declarations.get_shape(expr) != (ONE, ONE)

    def _read_gaussian(self, line: Expr) -> Gaussian | None:
        if line.op is not ops.DISTRIBUTED_AS or not self._is_array(line.args[0]):
            return None
        family = distributions.resolve_distribution(line.args[1])
        if family.name != "Normal":
            return None
        mean, covariance = family.args
        covariance, divisor = covariance.args if covariance.op is ops.DIV else (covariance, ONE)
        factors = covariance.args if covariance.op in (ops.MATMUL, ops.MUL) else (covariance,)
        matrices = [each for each in factors if each.op is not ops.IDENTITY and self._is_array(each)]
        scale = mul(*(each for each in factors if not self._is_array(each))) / divisor
        matrix = (node(ops.MATMUL, *matrices) if matrices[1:] else matrices[0]) if matrices else None
        return Gaussian(line.args[0], mean, scale, matrix)

    def _decide(self, claim: str, reason: str, *assume: str) -> Step:
        exprs, assumptions = read_problem([claim], [*dict.fromkeys(self._assume), *assume]).interpretations[0][:2]
        decision = decide(exprs[0], assumptions, timeout=min(get_remaining_seconds() / 3, 60))
        step = Step.from_decision(exprs[0], reason, decision)
        return step if decision.verdict != Verdict.REFUTED else Step(exprs[0], reason, Verdict.UNDECIDED)

    @cached_property
    def _prior_density(self) -> str:
        prior = self.prior
        return f"N({self.vector.name} | {to_text(prior.mean)}, {prior.format_covariance()})" if prior else ""

    @cached_property
    def _likelihood_density(self) -> str:
        point, arguments = (
            self.likelihood.point.name,
            f"{to_text(self.likelihood.mean)}, {self.likelihood.format_covariance()}",
        )
        return f"N({point} | {arguments})" if self.design else f"prod(N({point}_i | {arguments}), i, 1, {self._size})"

    @cached_property
    def _completed_square(self) -> Step:
        """The step whose right side is the normal density with the collected quadratic and linear coefficients."""
        likelihood, prior, point = self.likelihood, self.prior, self.likelihood.point.name
        if self.design:
            quadratic, linear = (
                [likelihood.format_weighted(f"({self.design})^T", each)] for each in (f"({self.design})", point)
            )
        else:
            quadratic = [f"{self._size} {likelihood.format_weighted('', '')}"]
            linear = [likelihood.format_weighted("", f"sum({point}_i, i, 1, {self._size})")]
        if prior:
            quadratic.append(prior.format_weighted("", ""))
            linear += [] if prior.is_centered else [prior.format_weighted("", f"({to_text(prior.mean)})")]
        covariance = f"inv({' + '.join(quadratic)})"
        density = f"N({self.vector.name} | {covariance} * ({' + '.join(linear)}), {covariance})"
        claim = rf"{self._likelihood_density} {self._prior_density} \propto {density}"
        return self._decide(
            claim, f"Complete the square in ${self.vector.name}$.", f"as a function of {self.vector.name}"
        )

    def _build_result(self, label: Expr, formula: Expr, *steps: Step) -> Result:
        steps = (self._completed_square, *steps)
        verdict = combine_verdicts(step.verdict for step in steps)
        if verdict == Verdict.UNDECIDED:
            return build_undecided_result(label, "the matrix identity behind it was not confirmed")
        return Result(label, verdict, formula=formula, steps=steps)

    def derive_results(self, name: str) -> dict[str, Result]:
        """Return the result `name`; nothing if the model does not have it in closed form."""
        if name == "conditionals":
            return self.derive_vector_conditional() | self._derive_scalar_conditionals() if self.scalars else {}
        _, mean, covariance = self._completed_square.statement.args[1].args
        family = self._family
        label = build_posterior_label(name, self.vector)
        formulas = {"posterior": family, "mean": mean, "map": mean, "variance": covariance}
        if name in formulas and not self.scalars:
            return {name: self._build_result(label, formulas[name])}
        if name not in ("evidence", "log_evidence") or self.scalars or not self.prior:
            return {}
        joint = f"{self._likelihood_density} {self._prior_density}"
        if not self.design:  # by Bayes' rule, the evidence is likelihood times prior over posterior at any point
            left, right = self._completed_square.statement.args
            evidence = substitute(left / right, {self.vector.name: self.prior.mean})
            return {name: self._build_result(label, call("log", evidence) if name == "log_evidence" else evidence)}
        spread = f"({self.design}) ({self.prior.format_covariance()}) ({self.design})^T"
        marginal_covariance = f"{self.likelihood.format_covariance()} + {spread}"
        marginal_mean = "0" if self.prior.is_centered else f"({self.design}) ({to_text(self.prior.mean)})"
        marginal = f"N({self.likelihood.point.name} | {marginal_mean}, {marginal_covariance})"
        step = self._decide(
            f"integral({joint}, {self.vector.name}, -inf, inf) = {marginal}", "This is a Gaussian integral."
        )
        evidence = step.statement.args[1]
        return {name: self._build_result(label, call("log", evidence) if name == "log_evidence" else evidence, step)}

    @property
    def _family(self) -> Expr:
        density = self._completed_square.statement.args[1]
        return distributions.label_parameters(Expr(ops.DISTRIBUTION, density.args[1:], "Normal"))

    def derive_vector_conditional(self) -> dict[str, Result]:
        label = build_label("p", self.vector, *self.scalars, DATA)
        return {f"conditional_{self.vector.name}": self._build_result(label, self._family)}

    def _derive_scalar_conditionals(self) -> dict[str, Result]:
        """Return the conditional of each scalar parameter, in which each quadratic form is a positive constant."""
        factors, forms = [], {}
        for gaussian in filter(None, (self.likelihood, self.prior)):
            if (
                gaussian.matrix
                and depends_on(gaussian.matrix, *self.scalars)
                or depends_on(gaussian.mean, *self.scalars)
                or not self.design
            ):
                return {}
            form = symbol(f"Q_{gaussian.point.name}")
            residual = gaussian.point if gaussian.is_centered else gaussian.point - gaussian.mean
            precision = [node(ops.INVERSE, gaussian.matrix)] if gaussian.matrix else []
            forms[form.name] = node(ops.MATMUL, node(ops.TRANSPOSE, residual), *precision, residual)
            size, scale = self._declarations.get_shape(gaussian.point)[0], self._rename_square(gaussian.scale)
            density = scale ** -(size / 2) * call("exp", -(form / (2 * scale)))
            conditions = tuple(node(ops.GT, each, 0) for each in (scale, form, size))
            statement = Statement(
                density, (gaussian.point,), (), (MixtureTerm(density),), conditions, StatementKind.PROPORTIONAL
            )
            factors.append(Factor(statement, density, (), gaussian is self.likelihood))
        for line in map(self._rename_square, self._other_lines):
            statement = build_statement(line, to_text(line))
            factors.append(Factor(statement, statement.terms[0].density, statement.terms[0].support, False))
        scalars = tuple(map(self._rename_square, self.scalars))
        network = Network(tuple(factors), (self.vector, *scalars), {}, frozenset(), (), (), {}, self.lines, {})
        results = {
            f"conditional_{each.name}": ConditionalDerivation(network, (each,)).derive_result() for each in scalars
        }
        values = forms | {equation.args[0].name: equation.args[1] for equation in self._substitutions}
        return {
            key: result.with_fields(
                label=substitute(result.label, values), formula=result.formula and substitute(result.formula, values)
            )
            for key, result in results.items()
        }

    def _rename_square(self, expr: Expr) -> Expr:
        return substitute_square(expr, *self._substitutions[0].args) if self._substitutions else expr

    def answer_query(self, query: Query) -> Result:
        """Answer a query about linear functions of the vector's elements, which are jointly normal."""
        _, mean, covariance = self._completed_square.statement.args[1].args
        is_comparison = (
            query.operator == "P"
            and len(query.operands) == 1
            and query.operands[0].op in (ops.LT, ops.LE, ops.GT, ops.GE)
        )
        operands = [query.operands[0].args[0] - query.operands[0].args[1]] if is_comparison else query.operands
        combinations = [self._read_linear_combination(operand) for operand in operands]
        if self.scalars or not all(combinations) or query.operator not in ("E", "Var", "Cov") and not is_comparison:
            return build_undecided_result(
                query.label, "no closed form was found in matrix form; with data, it is computed"
            )
        first, last = combinations[0], combinations[-1]
        expectation = add(*(weight * (node(ops.ENTRY, mean, i) if i else ONE) for i, weight in first.items()))
        pairs = ((i, j) for i in first for j in last if i and j)
        variance = add(
            *(simplify_for_display(first[i] * last[j]) * node(ops.ENTRY, covariance, i, j) for i, j in pairs)
        )
        if not is_comparison:
            return self._build_result(query.label, expectation if query.operator == "E" else variance)
        score = expectation / call("sqrt", variance)
        return self._build_result(
            query.label, call("Phi", score if query.operands[0].op in (ops.GT, ops.GE) else -score)
        )

    def _read_linear_combination(self, expr: Expr) -> dict[int, Expr]:
        """Return the coefficient of each element by index, with 0 for the constant; empty unless `expr` is linear."""
        names = [name for name in get_free_symbols(expr) if name.removeprefix(f"{self.vector.name}_").isdecimal()]
        indices = {ONE: 0} | {symbol(name): int(name.rpartition("_")[2]) for name in names}
        terms = collect_coefficients(simplify_for_display(expr), list(map(symbol, names)))
        is_linear = terms.keys() <= indices.keys() and get_free_symbols(expr) == set(names)
        return {indices[key]: value for key, value in terms.items()} if is_linear else {}
