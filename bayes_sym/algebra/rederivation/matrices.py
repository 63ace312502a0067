"""The SymPy pass for a claim about matrices, on an instance: the sizes are numbers, and the entries are symbols."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping
from typing import Any

import sympy

from bayes_sym.algebra.rederivation import matrix_helpers as helpers
from bayes_sym.algebra.rederivation import mpmath_helpers
from bayes_sym.algebra.rederivation.recorder import CallRecorder
from bayes_sym.algebra.rederivation.records import Outcome, Question, Task
from bayes_sym.algebra.rederivation.translation import ModelTranslator
from bayes_sym.algebra.sympy_backend.translation import TranslationError
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr, number, symbol
from bayes_sym.core.matrices import SCALAR_SHAPE, Property, get_declarations

DEFAULT_SIZE = 2
_MAX_TEXT_LENGTH = 400
Bindings = Mapping[str, Any]


class InstanceEvaluator:
    """Evaluates expressions with SymPy at the instance of `question`, and records each call."""

    def __init__(self, question: Question) -> None:
        self.recorder = CallRecorder()
        self.declarations = get_declarations(question.assumptions)
        self.instance = question.instance
        self.point: dict[Any, Any] = {}  # a value for each symbol, which makes a symmetric matrix positive definite
        self._scalar_translator = ModelTranslator(question.assumptions, [question.left], {})
        self._size_names = {size.name for shape in self.declarations.shapes.values() for size in shape}
        self._named_values: dict[str, Any] = {}
        self._rng = random.Random(0)
        self._call_count = 0

    def evaluate(self, expr: Expr, bindings: Mapping[str, Any] = {}) -> Any:
        match expr.op:
            case ops.SYMBOL | ops.INDEX:
                return self._evaluate_name(expr, bindings)
            case ops.MEAN:
                count = self.evaluate(expr.args[0], bindings)
                elements = (self.evaluate(Expr(ops.INDEX, (number(i + 1),), expr.name)) for i in range(count))
                return self._call(helpers.add_terms, *elements) / count
            case ops.SUM | ops.PRODUCT:
                body, index, *bounds = expr.args
                low, high = (self.evaluate(bound, bindings) for bound in bounds)
                terms = [self.evaluate(body, {**bindings, index.name: sympy.S(i)}) for i in range(low, high + 1)]
                return self._call(helpers.add_terms if expr.op is ops.SUM else helpers.multiply_factors, *terms)
            case ops.INTEGRAL if expr.args[2:] == (-INFINITY, INFINITY):
                return self._call(helpers.integrate_exponential, *self._evaluate_body(expr, bindings))
            case ops.ARGMAX | ops.ARGMIN:
                return self._call(helpers.solve_score_equations, *self._evaluate_body(expr, bindings))
            case ops.GRADIENT:
                point = self.evaluate(expr.args[1], bindings)
                return self._call(helpers.compute_gradient, *self._evaluate_body(expr, bindings), point)
            case ops.CALL if expr.name in ("E", "Var"):
                return self._evaluate_moment(expr, bindings)
        return self._apply_operator(expr, [self.evaluate(argument, bindings) for argument in expr.args])

    def _apply_operator(self, expr: Expr, operands: list[Any]) -> Any:
        match expr.op:
            case ops.ADD:
                return self._call(helpers.add_terms, *operands)
            case ops.MUL | ops.MATMUL:
                return self._call(helpers.multiply_factors, *operands)
            case ops.NEG:
                return -operands[0]
            case ops.DIV:
                return operands[0] / operands[1]
            case ops.POW:
                return operands[0] ** operands[1]
            case ops.TRANSPOSE:
                return self._transpose(operands[0])
            case ops.INVERSE:
                return self._call(helpers.invert_matrix, *operands)
            case ops.DETERMINANT:
                return self._call(helpers.compute_determinant, *operands)
            case ops.TRACE:
                return helpers.as_matrix(operands[0]).trace()
            case ops.NORM:
                return sympy.sqrt(sum(entry**2 for entry in helpers.as_matrix(operands[0])))
            case ops.IDENTITY:
                return helpers.cancel_entries(sympy.eye(operands[0]))
            case ops.FILLED:
                return helpers.cancel_entries(operands[0] * sympy.ones(*operands[1:]))
            case ops.BLOCKS:
                blocks = list(map(helpers.as_matrix, operands))
                rows = (sympy.Matrix.hstack(*blocks[i : i + expr.p]) for i in range(0, len(blocks), expr.p))
                return helpers.as_matrix(sympy.Matrix.vstack(*rows))
            case ops.GAUSSIAN:
                return self._call(helpers.compute_normal_density, *operands)
            case ops.CALL if expr.name == "log" and len(operands) == 1:
                return self._call(helpers.compute_logarithm, *operands)
            case ops.CALL if expr.name in ("exp", "sqrt"):
                return getattr(sympy, expr.name)(*operands)
            case ops.NUMBER | ops.CONSTANT:
                return self._scalar_translator.to_sympy(expr)
        raise TranslationError(f"SymPy is not given the matrix operator {expr.op}")

    def _call(self, function: Callable[..., Any], *args: Any) -> Any:
        self._call_count += 1
        return self.recorder.call(f"step_{self._call_count}", function, *args)

    def _transpose(self, value: Any) -> Any:
        if not isinstance(value, sympy.MatrixBase):
            return value
        self._call_count += 1
        return self.recorder.call_method(f"step_{self._call_count}", value, "transpose")

    def _evaluate_name(self, named: Expr, bindings: Bindings) -> Any:
        name = "_".join([named.name, *(str(self.evaluate(index, bindings)) for index in named.args)])
        if name in bindings:
            return bindings[name]
        if name in self.declarations.definitions:
            return self.evaluate(self.declarations.definitions[name], bindings)
        if name not in self._named_values:
            self._named_values[name] = self._create_value(named, name)
        return self._named_values[name]

    def _create_value(self, named: Expr, name: str) -> Any:
        if name in self.instance:
            return self.evaluate(self.instance[name])
        if name in self._size_names:
            return sympy.S(DEFAULT_SIZE)
        if self.declarations.get_shape(named) == SCALAR_SHAPE:
            value = self._scalar_translator.get_symbol(name)
            self.point[value] = sympy.Rational(self._rng.randint(1, 9), 4)
            return value
        properties = self.declarations.get_properties(named)
        if properties & {Property.ORTHOGONAL, Property.DIAGONAL}:
            raise TranslationError(f"{name} has a property that no matrix of symbols has")
        return self._create_symbols(name, named, is_symmetric=Property.SYMMETRIC in properties)

    def _create_symbols(self, name: str, named: Expr, *, is_symmetric: bool = False) -> Any:
        """Return a matrix of new symbols, with the shape of `named`."""
        row_count, column_count = (int(self.evaluate(size)) for size in self.declarations.get_shape(named))

        def create_entry(row: int, column: int) -> Any:
            indices = sorted((row, column)) if is_symmetric else (row, column)[: 1 + (column_count > 1)]
            entry = sympy.Symbol(f"{name}_{''.join(str(index + 1) for index in indices)}", real=True)
            offset = 3 * row_count if is_symmetric and row == column else 0
            self.point.setdefault(entry, sympy.Rational(self._rng.randint(1, 11), 4) + offset)
            return entry

        entries = [[create_entry(row, column) for column in range(column_count)] for row in range(row_count)]
        return self.recorder.assign(name, helpers.cancel_entries(sympy.Matrix(entries)))

    def _evaluate_body(self, binder: Expr, bindings: Bindings) -> tuple[Any, Any]:
        """Return the body of `binder` in new symbols for its variable, and those symbols."""
        body, variable = binder.args[:2]
        variables = self._create_symbols(f"free_{variable.name}", variable)
        return self.evaluate(body, {**bindings, variable.name: variables}), variables

    def _evaluate_moment(self, moment: Expr, bindings: Bindings) -> Any:
        """Write the one Gaussian variable as its mean plus a Cholesky factor times standard normal noise."""
        ((name, assumption),) = self.declarations.distributions.items()
        mean, covariance = (self.evaluate(parameter, bindings) for parameter in assumption.args[1].args)
        noise = self._create_symbols("noise", symbol(name))
        factor = helpers.as_matrix(covariance).cholesky(hermitian=False)
        sample = self._call(helpers.add_terms, mean, self._call(helpers.multiply_factors, factor, noise))
        value = self.evaluate(moment.args[0], {**bindings, name: sample})
        expectation = self._call(helpers.compute_expectation, value, noise)
        if moment.name == "E":
            return expectation
        residual = self._call(helpers.add_terms, value, -expectation)
        square = self._call(helpers.multiply_factors, residual, self._transpose(residual))
        return self._call(helpers.compute_expectation, square, noise)


def rederive_instance(task: Task) -> Outcome:
    """Run the SymPy pass on the equation `task`. Only a difference at a point is a disagreement."""
    if task.relation is not ops.EQ:
        return Outcome()
    evaluator = InstanceEvaluator(task.question)
    record = evaluator.recorder
    derived = record.assign("derived", evaluator.evaluate(task.question.left))
    record.add_comment("Only now is the stated answer read.")
    stated = record.assign("stated", evaluator.evaluate(task.stated))
    sides = [record.refer_to("derived"), record.refer_to("stated")]
    record.add_assertion(helpers.have_equal_entries, *sides, is_negated=task.is_false)
    sympy_code = record.flush_code()
    record.add_assertion(mpmath_helpers.have_close_entries, *sides, evaluator.point, is_negated=task.is_false)

    agrees: bool | None = None
    if not mpmath_helpers.have_close_entries(derived, stated, evaluator.point):
        agrees = task.is_false
    elif helpers.have_equal_entries(derived, stated):
        agrees = not task.is_false
    text = " ".join(sympy.sstr(derived, order="none").split())
    text = text if len(text) <= _MAX_TEXT_LENGTH else text[:_MAX_TEXT_LENGTH] + " …"
    return Outcome(agrees, text, None, (), sympy_code, record.flush_code())
