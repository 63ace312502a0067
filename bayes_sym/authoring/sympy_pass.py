"""Have SymPy derive each conclusion of a derivation from its left side and its assumptions alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from bayes_sym import algebra, numeric
from bayes_sym.algebra.rederivation.records import FunctionValue, Outcome, Question, Task
from bayes_sym.algebra.sympy_backend import worker
from bayes_sym.authoring.instances import Instance
from bayes_sym.authoring.proof_state import ProofState, SympyGoal
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import RELATIONS, Expr, add, get_rational_value, mul, number
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.probability.operators import is_probability_operator
from bayes_sym.core.substitution import substitute
from bayes_sym.printing import assumptions_to_text
from bayes_sym.runtime.timeouts import TimeLimitError, time_limit
from bayes_sym.verification.writeup import SympyAnswer, SympyPass

_MAX_UNROLLED_TERM_COUNT = 8


def run_sympy_pass(state: ProofState, timeout: float) -> SympyPass:
    """Return SymPy's answer for each goal of `state`. Those that it does not reach in `timeout` seconds have none."""
    with time_limit(timeout):
        return SympyPass(tuple(find_sympy_answer(state, goal) for goal in state.sympy_goals))


def find_sympy_answer(state: ProofState, goal: SympyGoal) -> SympyAnswer:
    instance = Instance(goal.instance, goal.assumptions, state.read)
    outcome = Outcome()
    if has_matrices(goal.claim, *goal.assumptions):
        return _find_matrix_answer(goal, instance)
    if goal.claim.op in RELATIONS - {ops.PLUS_CONST}:
        with suppress(TimeLimitError):
            outcome = worker.run_task("rederive", _build_task(state, goal, instance)) or outcome
    restrictions = (f"${text}$" for text in assumptions_to_text(goal.where))
    description = ", ".join(filter(None, (instance.describe_all_values(), *restrictions)))
    return SympyAnswer(goal.statement, description, *outcome)


def _find_matrix_answer(goal: SympyGoal, instance: Instance) -> SympyAnswer:
    """SymPy cannot leave the sizes symbolic, so the answer is always for an instance."""
    left, stated = goal.claim.args
    task = Task(Question(left, goal.assumptions, instance.point), goal.claim.op, stated, {}, goal.is_false)
    outcome = Outcome()
    with suppress(TimeLimitError):
        outcome = worker.run_task("rederive_matrices", task) or outcome
    return SympyAnswer(goal.statement, instance.describe_all_values() or "every size 2", *outcome)


def _build_task(state: ProofState, goal: SympyGoal, instance: Instance) -> Task:
    values = _convert_instance(instance)
    scalars = {name: value for name, value in values.items() if isinstance(value, Expr)}
    scalars = {name: value for name, value in scalars.items() if name not in instance.functions}
    context = Context(goal.assumptions)
    definitions = [each for each in goal.assumptions if each in state.definitions or _is_definition(each, context)]
    instantiated_definitions = [_substitute_sizes(each, scalars) for each in definitions]

    def instantiate(expr: Expr) -> Expr:
        expr = _unroll_series(substitute(expr, scalars)) if values else expr
        expr = instance.instantiate_expression(expr, instantiated_definitions)
        return _unroll_series(substitute(expr, scalars)) if values else expr

    assumptions = tuple(instantiate(each) for each in goal.assumptions + goal.where if each not in definitions)
    left, stated = map(instantiate, goal.claim.args)
    point = next((each for each in map(_convert_point, goal.points) if _is_consistent(each, values)), {})
    question = Question(left, assumptions, values, goal.over)
    if goal.equation:
        question = question._replace(left=instantiate(goal.equation), over=left.name)
    return Task(question, goal.claim.op, stated, point, goal.is_false)


def _is_definition(assumption: Expr, context: Context) -> bool:
    """Return whether `assumption` gives a function or a sequence a value, as `p_k = 1/K for all k` does."""
    equation = assumption.args[0] if assumption.op is ops.FORALL else assumption
    return (
        equation.op is ops.EQ
        and equation.args[0].op in (ops.APPLY, ops.INDEX)
        and not is_probability_operator(equation.args[0], context)
    )


def _substitute_sizes(definition: Expr, scalars: Mapping[str, Expr]) -> Expr:
    """Substitute `scalars` in `definition`, unless it defines one of them."""
    return definition if definition.args[0].name in scalars else substitute(definition, scalars)


def _unroll_series(expr: Expr) -> Expr:
    """Write out each sum and product of a few terms, so that a recursive definition can be unfolded in each term."""
    if expr.op in (ops.SUM, ops.PRODUCT):
        body, index, *bounds = expr.args
        low, high = (get_rational_value(algebra.simplify_for_display(bound)) for bound in bounds)
        if low is not None and high is not None and high - low < _MAX_UNROLLED_TERM_COUNT:
            terms = (substitute(body, {index.name: number(each)}) for each in range(int(low), int(high) + 1))
            return (add if expr.op is ops.SUM else mul)(*map(_unroll_series, terms))
    return expr.with_args(map(_unroll_series, expr.args)) if expr.args else expr


def _convert_instance(instance: Instance) -> dict[str, Any]:
    functions = {
        name: FunctionValue(tuple(parameters), body) for name, (parameters, body) in instance.functions.items()
    }
    return _convert_point(instance.point) | functions


def _convert_point(point: Instance | numeric.Point) -> dict[str, Any]:
    """Return the values of `point` that can be sent to the worker process."""
    if isinstance(point, Instance):
        return {} if point.has_events else _convert_instance(point)
    converted = {name: _convert_value(value) for name, value in point.items()}
    return {name: value for name, value in converted.items() if value is not None}


def _convert_value(value: Any) -> Any:
    if isinstance(value, Expr):
        return value
    if isinstance(value, numeric.RandomValues):
        return None if value.weights else tuple(map(_convert_value, value.values))
    if isinstance(value, list | dict):
        items = value.items() if isinstance(value, dict) else enumerate(value, 1)
        return {index: _convert_value(item) for index, item in items}
    return number(numeric.to_fraction(value)) if hasattr(value, "denominator") else None


def _is_consistent(point: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
    names: Sequence[str] = [name for name in values if name in point]
    return all(point[name] == values[name] for name in names)
