"""Render a counterexample as joint tables with exact fractions, and as a sentence."""

from __future__ import annotations

from fractions import Fraction

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node, number, symbol
from bayes_sym.core.probability.space import JOINT
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.numeric.tables.evaluation import Bindings, TableEvaluator
from bayes_sym.numeric.tables.model import Column, compute_marginal, get_name
from bayes_sym.numeric.tables.search import TableCounterexample, TableTester
from bayes_sym.numeric.values import Value, format_value, to_fraction
from bayes_sym.printing import to_text
from bayes_sym.verification.decision import Witness
from bayes_sym.verification.joint_tables import JointTable
from bayes_sym.verification.theories.scalar.witnesses import format_distinct_values

Pairs = tuple[tuple[Expr, Expr], ...]


def build_witness(tester: TableTester, counterexample: TableCounterexample) -> Witness:
    evaluator = TableEvaluator(tester.statement, counterexample.evaluator.model)  # to list only the values used
    evaluator.constants = counterexample.evaluator.constants
    for point in filter(None, (counterexample.point, counterexample.second_point)) if counterexample.point else ({},):
        tester.evaluate_sides(evaluator, point)
    pairs = (
        _list_constants(tester, counterexample.evaluator)
        + _list_pairs(counterexample.point)
        + _list_function_values(evaluator)
    )
    left, right, remark = format_distinct_values(counterexample.left, counterexample.right)
    if counterexample.second_point is not None:
        quantity = "ratio" if tester.statement.claim.op is ops.PROPTO else "difference"
        changes = tuple(pair for pair in _list_pairs(counterexample.second_point) if pair not in pairs)
        clause = f"the {quantity} of the sides is {left}, but at {_format_pairs(changes)} it is {right}{remark}"
    elif left == right and not remark:
        clause = f"both sides are {left}"
    else:
        clause = f"the left side is {left} and the right side is {right}{remark}"
    tables = tuple(_build_table(tester, evaluator, family) for family in _list_families(tester))
    clause = f"at {_format_pairs(pairs)}, {clause}" if pairs else clause
    notes = _describe_continuous_variables(tester, evaluator) + _describe_copies(tester)
    where = "; ".join(table.format_inline() for table in tables)
    caption = f"For the {'distributions' if tables[1:] else 'distribution'} below, {clause}.{notes}"
    kind = "values" if counterexample.second_point is None else "ratio"
    return Witness(pairs, where, left, right, f"With {where}, {clause}.{notes}", kind, True, tables, caption)


def _list_families(tester: TableTester) -> list[str]:
    families = tester.statement.get_families()
    uses_joint = any(
        part.op is ops.CALL and part.name in ("E", "Var", "Cov") or part.name in ("H", "I")
        for part in tester.statement.nodes
    )
    return sorted({*families, JOINT} if uses_joint or not families else families)


def _to_expr(value: Value) -> Expr:
    return number(to_fraction(value))


def _get_variable(column: Column) -> Expr:
    return symbol(column) if isinstance(column, str) else Expr(ops.INDEX, (number(column[1]),), column[0])


def _list_pairs(bindings: Bindings) -> Pairs:
    return tuple((_get_variable(column), _to_expr(value)) for column, value in bindings.items())


def _format_pairs(pairs: Pairs) -> str:
    return ", ".join(to_text(node(ops.EQ, *pair)) for pair in pairs)


def _list_constants(tester: TableTester, evaluator: TableEvaluator) -> Pairs:
    """Return the values of the free constants. One that is a square root is written as such."""
    statement = tester.statement
    names = get_free_symbols(node(ops.TUPLE, statement.claim, *statement.definitions.values()))
    roots = {name: value.args[0] for name, value in tester.solver.derived if value.name == "sqrt"}
    pairs = []
    for name, value in evaluator.constants.items():
        if name in roots and "." in format_value(value):
            radicand = evaluator.evaluate(roots[str(name)], evaluator.constants)
            pairs.append((symbol(str(name)), call("sqrt", _to_expr(radicand))))
        else:
            pairs.append((symbol(str(name)), _to_expr(value)))
    return tuple(pair for pair in pairs if pair[0].name in names)


def _list_function_values(evaluator: TableEvaluator) -> Pairs:
    return tuple(
        (function.with_args(number(Fraction(text)) for text in arguments), _to_expr(value))
        for function, values in evaluator.function_values.items()
        for arguments, value in values.items()
    )


def _get_shown_columns(tester: TableTester, evaluator: TableEvaluator, family: str) -> list[Column]:
    """Return the columns of the table of `family`. A lone i.i.d. sample is shown by its first element."""
    statement, columns = tester.statement, list(evaluator.model.columns)
    if family != JOINT:
        items = [item for part in statement.nodes if statement.get_family(part) == family for item in part.args]
        names = {
            statement.space.get_variable_name((item.args[0] if item.op is ops.EQ else item).name) for item in items
        }
        return [column for column in columns if get_name(column) in names]
    return columns[:1] if _is_one_sample(tester) else columns


def _is_one_sample(tester: TableTester) -> bool:
    return any(set(copies) == set(tester.generator.names) for copies in tester.generator.list_copies())


def _build_table(tester: TableTester, evaluator: TableEvaluator, family: str) -> JointTable:
    model, space = evaluator.model, tester.space
    columns = _get_shown_columns(tester, evaluator, family)
    masses = compute_marginal(model.weights[family], map(model.columns.index, columns))
    rows = []
    for cell, mass in masses.items():
        entries = []
        for column, index in zip(columns, cell, strict=True):
            value = model.values[get_name(column)][index]
            entries.append(bool(value) if get_name(column) in space.events else to_fraction(value))
        rows.append((tuple(entries), to_fraction(mass)))
    is_event_table = all(get_name(column) in space.events for column in columns)
    name = (
        "P"
        if family == JOINT and (is_event_table or JOINT not in {part.name for part in tester.statement.nodes})
        else family
    )
    return JointTable(name, tuple(map(_get_variable, columns)), tuple(rows))


def _describe_copies(tester: TableTester) -> str:
    return (
        " The other variables are independent copies."
        if _is_one_sample(tester) and len(tester.generator.names) + len(tester.generator.sequences) > 1
        else ""
    )


def _describe_continuous_variables(tester: TableTester, evaluator: TableEvaluator) -> str:
    names = ", ".join(to_text(symbol(name)) for name in tester.generator.names if name in tester.space.continuous)
    if not names:
        return ""
    width = (
        "a very short interval" if tester.uses_continuous_values else f"an interval of length {evaluator.model.width}"
    )
    return f" Each value of {names} stands for {width}, over which its probability is spread evenly."
