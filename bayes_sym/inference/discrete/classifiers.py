"""The Bayes optimal classifier, and naive Bayes with m-estimates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import Any

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, number, symbol
from bayes_sym.inference.discrete.arithmetic import build_literal, compute_expectation, compute_result, select_best
from bayes_sym.inference.discrete.hypotheses import apply_bayes_rule
from bayes_sym.inference.discrete.tables import SymbolTable, Table, get_result_name, parse_distribution, parse_fraction
from bayes_sym.inference.model.sample import get_named_columns, is_file
from bayes_sym.inference.results.calculation import Calculation, escape_dollars
from bayes_sym.inference.results.labels import DATA, build_label
from bayes_sym.inference.results.result import Result
from bayes_sym.io.spreadsheets import read_table
from bayes_sym.runtime.errors import InputError

_DECISION_LABEL = symbol("star_C")
_DECISION_REASON = "No other class is as probable."


def bayes_optimal(posterior: Any, predictions: Mapping[Hashable, Any]) -> Calculation:
    """Return the most probable class. `predictions` maps each hypothesis to a class or a distribution over classes."""
    weights = parse_distribution(posterior, "the posterior")
    if unmatched := [key for key in (*weights, *predictions) if (key in weights) != (key in predictions)]:
        raise InputError(f"'{unmatched[0]}' needs both a posterior probability and a prediction")
    tables = {
        key: parse_distribution(
            prediction if hasattr(prediction, "items") else {prediction: 1}, f"the prediction of '{key}'"
        )
        for key, prediction in predictions.items()
    }
    symbols = SymbolTable(dict.fromkeys(name for table in tables.values() for name in table), "C")
    results: dict[str, Result] = {}
    probabilities: Table = {}
    for name in symbols:
        pairs = [(tables[key].get(name, Fraction(0)), weight) for key, weight in weights.items()]
        reason = "" if results else "Weight what each hypothesis predicts by its posterior probability."
        label = build_label("P", symbols[name], DATA)
        results[get_result_name(name)], probabilities[name] = compute_expectation(label, pairs, reason)
    best, results["decision"] = select_best(probabilities, symbols, _DECISION_LABEL, _DECISION_REASON)
    summary = "Every hypothesis has a vote, not only the most probable one." + symbols.legend
    return Calculation("The Bayes optimal classifier", results, summary, best=best, probabilities=probabilities)


def m_estimate(count: Any, total: Any, *, m: Any, p: Any) -> Result:
    """Return the frequency `count / total`, smoothed by `m` pseudo-observations with the proportion `p`."""
    total = parse_fraction(total, "the total")
    count, m, p = parse_fraction(count, "the count", total), parse_fraction(m, "m"), parse_fraction(p, "p", 1)
    if total + m == 0:
        raise InputError("with a total of 0, m must be above 0")
    return _compute_m_estimate(symbol("hat_p"), count, total, m, p, "The m-estimate.")[0]


def naive_bayes(examples: Any, instance: Mapping[str, Any], *, target: str, m: Any = 0, p: Any = None) -> Calculation:
    """Return the class of `instance`, assuming that its attributes are independent within each class.

    `examples` are dicts, named columns or the path of a table, and their column `target` is the class.
    With `m` above 0, each frequency is an m-estimate; its `p` is by default uniform over the attribute's values.
    """
    columns, m = _read_examples(examples), parse_fraction(m, "m")
    if unknown_names := [name for name in (target, *instance) if name not in columns]:
        raise InputError(f"the examples have no column '{unknown_names[0]}'; they have: {', '.join(map(str, columns))}")
    if target in instance or not instance:
        raise InputError(f"the instance must give some attributes, and not its class '{target}'")
    class_sizes = Counter(columns[target])
    class_symbols, attribute_symbols = SymbolTable(class_sizes, "C"), SymbolTable(instance, "x")
    estimates: dict[str, Result] = {}
    factors: dict[Hashable, list[Fraction]] = {name: [] for name in class_sizes}
    for attribute, value in instance.items():
        cells, expected = list(map(_normalize_cell, columns[attribute])), _normalize_cell(value)
        if expected not in cells and not m:
            raise InputError(f"no example has '{value}' as its {attribute}; check its spelling, or set m above 0")
        match_counts = Counter(name for name, cell in zip(columns[target], cells, strict=True) if cell == expected)
        proportion = p.get(attribute) if isinstance(p, Mapping) else p
        proportion = Fraction(1, len({*cells, expected})) if proportion is None else parse_fraction(proportion, "p", 1)
        for name, size in class_sizes.items():
            label = build_label("P", attribute_symbols[attribute], class_symbols[name])
            reason = "" if estimates else "Estimate how often each class has the instance's value of each attribute."
            estimates[f"{attribute} | {name}"], factor = _compute_m_estimate(
                label, Fraction(match_counts[name]), Fraction(size), m, proportion, reason
            )
            factors[name].append(factor)
    for name, size in class_sizes.items():
        factors[name].append(Fraction(size, class_sizes.total()))
    error_message = "every class has a frequency of 0; set m above 0"
    results, probabilities = apply_bayes_rule(factors, class_symbols, symbol("x"), error_message)
    best, results["decision"] = select_best(probabilities, class_symbols, _DECISION_LABEL, _DECISION_REASON)
    description = escape_dollars(", ".join(f"{attribute} = {value}" for attribute, value in instance.items()))
    summary = f"The instance $x$ has {description}. Its attributes are taken to be independent within each class."
    summary += class_symbols.legend + attribute_symbols.legend
    return Calculation("Naive Bayes", estimates | results, summary, best=best, probabilities=probabilities)


def _compute_m_estimate(
    label: Expr, count: Fraction, total: Fraction, m: Fraction, p: Fraction, reason: str
) -> tuple[Result, Fraction]:
    """Return (count + m p)/(total + m) as a result and as a fraction."""
    value = (count + m * p) / (total + m)
    expr = node(ops.DIV, count, total)
    if m:
        numerator = node(ops.ADD, count, node(ops.MUL, build_literal(m), number(p)))
        expr = numerator / node(ops.ADD, total, build_literal(m))
    return compute_result(label, expr, reason, value), value


def _normalize_cell(cell: object) -> str:
    return str(cell).strip().casefold()


def _read_examples(examples: Any) -> dict[str, list[Any]]:
    """Return the columns of a file, of named columns or of a list of dicts."""
    if is_file(examples):
        table = read_table(examples)
        columns = {name: [row.cells[index] for row in table.rows] for index, name in enumerate(table.header.cells)}
    elif (named_columns := get_named_columns(examples)) is not None:
        columns = {name: list(column) for name, column in named_columns.items()}
    else:
        rows = list(examples)
        if not all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
            raise InputError("each example must be a dict with the same keys")
        columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
    if len({len(column) for column in columns.values()} - {0}) != 1:
        raise InputError("the examples must be columns of one length, and not empty")
    return columns
