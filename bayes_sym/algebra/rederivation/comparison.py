"""Derive the answer to a question, and only then compare it with the stated one."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import mpmath
import sympy

from bayes_sym.algebra.rederivation import mpmath_helpers, optimization, sympy_helpers
from bayes_sym.algebra.rederivation.evaluation import evaluate_expression
from bayes_sym.algebra.rederivation.model import Model
from bayes_sym.algebra.rederivation.points import build_point
from bayes_sym.algebra.rederivation.recorder import CallRecorder, choose_term_order
from bayes_sym.algebra.rederivation.records import Outcome, Question, Task
from bayes_sym.algebra.sympy_backend.exporting import RELATION_CLASSES
from bayes_sym.algebra.sympy_backend.importing import SympyImporter
from bayes_sym.algebra.sympy_backend.translation import TranslationError
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.traversal import get_bound_variables, walk
from bayes_sym.runtime.errors import InputError

DIGITS = 25
_MAX_DISPLAYED_DENOMINATOR = 10**9
_OPTIMIZER_SIGNS = {ops.ARGMAX: 1, ops.ARGMIN: -1}
_RELATION_SIGNS = {op: relation_class.rel_op for op, relation_class in RELATION_CLASSES.items()}


class Check(NamedTuple):
    """A call of a function of the notebook, which is true if the statement holds."""

    function: Callable[..., bool]
    args: tuple[Any, ...]


def rederive(task: Task) -> Outcome:
    """Run the SymPy pass on `task`."""
    model = _create_model(task.question)
    record = model.recorder
    is_equivalence = task.question.left.op in _OPTIMIZER_SIGNS and task.stated.op in _OPTIMIZER_SIGNS
    left, derived = _derive_answer(model, task.question, task.relation, is_equivalence)
    derived = record.assign("derived", derived)
    function_names = tuple(record.function_names)

    record.add_comment("Only now is the stated answer read.")
    stated = record.assign_in_full("stated", _translate_side(model, task.stated))
    if is_equivalence:
        reduced = optimization.reduce_objective(model, stated, task.stated.args[1].name)
    else:
        reduced = evaluate_expression(model, stated)
    symbolic = _build_symbolic_check(model, task, derived, reduced)
    holds = symbolic.function(*symbolic.args)
    point, is_point_valid = build_point(model, task.point, [left, stated])
    agrees: bool | None = True
    if not holds or task.is_false:
        is_refuted = not holds and is_point_valid and _is_refuted_at(model, task, left, derived, reduced, point)
        agrees = task.is_false if is_refuted else False if holds else None
    if reduced != stated:
        record.assign("expected", reduced)
    names = map(record.refer_to, ("derived", "stated" if reduced == stated else "expected"))
    record.add_assertion(symbolic.function, *_build_symbolic_check(model, task, *names).args, is_negated=task.is_false)
    sympy_code = record.flush_code()

    numeric = _build_numeric_check(model, task, left, stated, point)
    record.add_assertion(numeric.function, *numeric.args, point, is_negated=task.is_false)
    text, value = _format_answer(derived, task.question.left if is_equivalence else None)
    return Outcome(agrees, text, value, function_names, sympy_code, record.flush_code())


def _format_answer(derived: Any, optimizer: Expr | None) -> tuple[str, Expr | None]:
    """Return `derived` as SymPy prints it and, if it is short, as a tree. With `optimizer`, it is an objective."""
    op = ops.ARGMIN if optimizer and derived.could_extract_minus_sign() else ops.ARGMAX
    derived = -derived if op is ops.ARGMIN else derived
    if derived.is_Rational and derived.q > _MAX_DISPLAYED_DENOMINATOR:
        derived = derived.evalf(15)
    order, value = choose_term_order(derived), None
    if order is None:
        with suppress(TranslationError, InputError):
            value = SympyImporter().from_sympy(derived)
    text = sympy.sstr(derived, order=order)
    if optimizer:
        return f"{op}({text}, {optimizer.args[1].name})", value and node(op, value, optimizer.args[1])
    return text, value


def _create_model(question: Question) -> Model:
    model = Model(question)
    equations = [relation for relation in model.relations if isinstance(relation, sympy.Eq)]
    for equation in sorted(equations, key=lambda each: not each.rhs.is_number or not each.lhs.is_Symbol):
        if not equation.has(sympy.Limit):
            model.add_equation(*(evaluate_expression(model, side) for side in equation.args))
    model.recorder = CallRecorder()  # the record starts with the left side
    return model


def _translate_side(model: Model, side: Expr) -> Any:
    """Translate `side`. For an argmax or an argmin, return the objective to maximize."""
    if side.op in _OPTIMIZER_SIGNS:
        return model.translate(side.args[0] if side.op is ops.ARGMAX else -side.args[0])
    return model.translate(side.args[0] - side.args[1] if side.op is ops.EQ else side)


def _get_variables(model: Model, optimizer: Expr) -> list[Any]:
    return [model.translator.get_symbol(each.name) for each in get_bound_variables(optimizer)]


def _derive_answer(model: Model, question: Question, relation: ops.Op, is_equivalence: bool) -> tuple[Any, Any]:
    """Return the translated left side and SymPy's answer. It is told the kind of the answer, never its value."""
    left = model.recorder.assign("left_side", _translate_side(model, question.left))
    if is_equivalence:
        return left, optimization.reduce_objective(model, left, question.left.args[1].name)
    if question.left.op in _OPTIMIZER_SIGNS:
        maximizer = optimization.find_maximizer(model, left, _get_variables(model, question.left))
        is_scalar = question.left.args[1].op is not ops.TUPLE and isinstance(maximizer, sympy.Tuple)
        return left, maximizer[0] if is_scalar else maximizer
    if question.left.op is ops.EQ:
        return left, optimization.find_root(model, left, model.translator.get_symbol(question.over))
    if question.over:
        sign = 1 if relation in (ops.LE, ops.LT) else -1
        return left, sign * optimization.find_maximum(model, sign * left, question.over)
    value = evaluate_expression(model, left)
    if value.has(sympy.beta, sympy.gamma):
        value = model.recorder.call("value", sympy_helpers.cancel_gammas, value)
    elif isinstance(value, sympy.Expr) and model.substitutions and value.is_rational_function():
        value = model.recorder.call("value", sympy.factor, value)
    elif isinstance(value, sympy.Abs):
        value = model.recorder.call("value", sympy.expand, value)
    return left, value


def _get_tolerance(stated: Expr) -> Any:
    """Return half a unit in the last digit of the decimal `stated`."""
    literal = next(part.name for part in walk(stated) if part.op is ops.NUMBER)
    return sympy.Rational(1, 2 * 10 ** len(literal.partition(".")[2]))


def _get_varied_symbols(model: Model, task: Task) -> list[Any]:
    return [model.translator.to_sympy(each.args[0]) for each in task.question.assumptions if each.op is ops.VARIABLE]


def _build_symbolic_check(model: Model, task: Task, derived: Any, stated: Any) -> Check:
    if task.relation is ops.EQ or task.question.over and task.relation in (ops.LE, ops.GE):
        return Check(sympy_helpers.are_equal, (derived, stated))
    if task.relation is ops.PROPTO:
        return Check(sympy_helpers.is_proportional, (derived, stated, _get_varied_symbols(model, task)))
    if task.relation is ops.APPROX:
        return Check(
            sympy_helpers.is_implied, (sympy.Le(abs(derived - stated), _get_tolerance(task.stated), evaluate=False), [])
        )
    relation = RELATION_CLASSES[task.relation](derived, stated, evaluate=False)
    return Check(sympy_helpers.is_consequence, (relation, model.hypotheses))


def _build_numeric_check(model: Model, task: Task, left: Any, stated: Any, point: dict[Any, Any]) -> Check:
    """Return the check, without its last argument `point`, that mpmath makes of the statement itself."""
    question = task.question
    if question.left.op in _OPTIMIZER_SIGNS and task.stated.op not in _OPTIMIZER_SIGNS:
        variables = _get_variables(model, question.left)
        maximizer = list(stated) if isinstance(stated, sympy.Tuple) else [stated]
        constraints = [each for each in model.relations if each.has(*variables)]
        return Check(mpmath_helpers.is_maximum, (left, variables, maximizer, constraints))
    if question.left.op in _OPTIMIZER_SIGNS:
        variable = _get_variables(model, question.left)[0]
        return Check(mpmath_helpers.have_same_order, (left, stated, variable, [1, 2]))
    if task.relation is ops.PROPTO:
        variable = _get_varied_symbols(model, task)[0]
        values = [1, 2] if variable.is_integer else [point[variable], point[variable] * sympy.Rational(9, 10)]
        return Check(mpmath_helpers.has_constant_ratio, (left, stated, variable, values))
    if question.left.op is ops.EQ:
        variable, tolerance = model.translator.get_symbol(question.over), _get_tolerance(task.stated)
        product = left.subs(variable, stated - tolerance) * left.subs(variable, stated + tolerance)
        return Check(mpmath_helpers.holds_at, (sympy.sign(product, evaluate=False), "<", 0))
    if task.relation is ops.APPROX:
        return Check(
            mpmath_helpers.holds_at, (sympy.Abs(left - stated, evaluate=False), "<=", _get_tolerance(task.stated))
        )
    return Check(mpmath_helpers.holds_at, (left, _RELATION_SIGNS[task.relation], stated))


def _is_refuted_at(model: Model, task: Task, left: Any, derived: Any, stated: Any, point: dict[Any, Any]) -> bool:
    """Return whether `derived` contradicts `stated` at `point`, where SymPy may merely have failed to simplify."""
    if model.is_generic:
        return False
    with suppress(ArithmeticError, AttributeError, KeyError, TypeError, ValueError), mpmath.workdps(DIGITS):
        if task.question.left.op in _OPTIMIZER_SIGNS or task.question.over and task.question.left.op is not ops.EQ:
            # A stationary point need not be the maximum, so the statement itself must fail too.
            if task.stated.op in _OPTIMIZER_SIGNS:
                left = derived
            check = _build_numeric_check(model, task, left, stated, point)
        else:
            relation = task._replace(question=task.question._replace(left=task.stated))
            check = _build_numeric_check(model, relation, derived, stated, point)
            values = mpmath_helpers.evaluate(sympy.Tuple(derived, stated), point)
            if any(isinstance(each, mpmath.mpc) for each in values):
                return False
        return not check.function(*check.args, point)
    return False
