"""Check a student's working step by step: expressions that are rewritten, and equations that are solved."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import PI, ZERO, Expr, call, node, number, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.names import split_name
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS
from bayes_sym.grading.answer.problem import JointProblem, expand_definitions
from bayes_sym.grading.answer.reference import split_reference
from bayes_sym.grading.answer.results import Step
from bayes_sym.grading.answer.syntax.clauses import INEQUALITIES
from bayes_sym.grading.answer.syntax.labels import FUNCTION_LETTER_CALL, SCALE_NAMES, parse_label, try_parse
from bayes_sym.grading.answer.syntax.statements import Role, Statement
from bayes_sym.grading.answer.syntax.values import Value, extract_value
from bayes_sym.grading.answer.value_trees import ARITHMETIC_OPS, distribute_over_tuple
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.printing import assumptions_to_text
from bayes_sym.runtime.errors import Unreadable
from bayes_sym.verification import Decision, Verdict
from bayes_sym.verification.chain import ChainChecker, LinkKind
from bayes_sym.verification.rounding import is_constant, is_rounded_value, parse_decimal_literal

IMPLICATION_SIGN = "⇒"
_SIGNS: dict[str, str] = {ops.EQ: "=", ops.APPROX: "≈", ops.PROPTO: "∝", ops.PLUS_CONST: "="}
_FUNCTION_LABEL = r"(?:\\?(?:log|ln) ?)?\\?([LlℓfpPQ]|ell)'*(?: ?\([^-+*/()]*\))|(?:\\?(?:log|ln) ?)[Lℓ]"
_MAX_UNREADABLE_SIDES = 30
_MAX_DEFINITION_NODES = 100


class _Formula(NamedTuple):
    """An expression or an equation of the working."""

    text: str
    tree: Expr | None  # None if it is unreadable, or only names a quantity
    line_number: int


class Working:
    """The statements of an answer, parsed together. `definitions` holds the abbreviations that they introduce."""

    def __init__(self, key: Key, statements: Sequence[Statement]) -> None:
        statements = [_use_heading_as_label(statement) for statement in _remove_alternatives(statements)]
        self.chains = [[extract_value(item, index) for index in range(len(item.sides))] for item in statements]
        self.line_numbers = [statement.line_number for statement in statements]
        values = [value for chain in self.chains for value in chain if value.relation != ops.DISTRIBUTED_AS]
        problem, texts = _parse_readable(key, list(dict.fromkeys(value.text for value in values if value.text)))
        reading = problem.parsed.interpretations[0]
        self.trees = dict(zip(texts, problem.get_answer_trees(reading), strict=True))
        self.given_names = get_free_symbols(reading.exprs[0]) - {"Beta", "Gamma"}
        stated = (assumption for assumption in reading.assumptions if assumption not in problem.parsed.inferred)
        self.known_names = self.given_names.union(*map(get_free_symbols, stated))
        is_relation = reading.exprs[0].op in RELATION_OPS  # then any of its symbols may be the unknown
        calls = [part for part in walk(reading.exprs[0]) if part.op is ops.CALL]  # m is unknown in m = tanh(a m)
        unknowns = {label.variable for label in problem.reference.labels if label.text.lstrip("\\") == label.variable}
        unknowns &= set().union(*map(get_free_symbols, calls))
        self.checker = ChainChecker(reading.assumptions, () if is_relation else self.given_names - unknowns)
        self.label_texts = [key.variable, *(label.text for label in problem.reference.labels)]
        self.label_texts += [chain[0].text for chain in self.chains if len(chain) > 1]
        self.definitions = self._collect_definitions()
        self.where_clauses = [statement for statement in statements if statement.role == Role.DEFINITION]

    def find_unapplied_definition(self, line_number: int, answer_names: set[str]) -> str:
        """Return a definition on line `line_number` that is neither substituted nor implied by the key, if any.

        `answer_names` are the symbols of the final value before substitution.
        """
        formulas = (tree for tree in self.trees.values() if tree.op is not ops.SYMBOL)
        used_names = answer_names.union(*map(get_free_symbols, formulas))
        for statement in self.where_clauses:
            name, value = self.trees.get(statement.sides[0]), self.trees.get(statement.sides[-1])
            defined = name.args[0] if name and _is_squared_scale(name) else name
            is_applied = defined is not None and defined.name in used_names & self.definitions.keys()
            if statement.line_number != line_number or is_applied:
                continue
            if not (name and value and self.checker.decide_step(name, value).is_confirmed):
                return " = ".join(statement.sides)
        return ""

    def _collect_definitions(self) -> dict[str, Expr]:
        """Return abbreviations such as S = Σx, which later lines use in place of the problem's symbols."""
        definitions: dict[str, Expr] = {}
        final_label = self.trees.get(self.chains[-1][0].text) if self.chains and len(self.chains[-1]) > 1 else None
        unknowns = {split_name(name).base for name in get_free_symbols(final_label)} if final_label else set()
        for first, *rest in self.chains[:-1]:
            name, value = self.trees.get(first.text), self.trees.get(rest[-1].text) if rest else None
            if name and value and _is_squared_scale(name):
                name, value = name.args[0], call("sqrt", value)
            if not (name and value and name.op is ops.SYMBOL and rest[-1].relation == ops.EQ):
                continue
            if (
                name.name not in self.known_names | get_free_symbols(value)
                and split_name(name.name).base not in unknowns
            ):
                definitions[name.name] = expand_definitions(value, definitions, _MAX_DEFINITION_NODES)
        return definitions

    def _build_formula(self, value: Value, line_number: int) -> _Formula:
        tree = self.trees.get(value.text) if value.relation != ops.DISTRIBUTED_AS else None
        function = re.fullmatch(_FUNCTION_LABEL, value.text)
        if function and function[1] not in self.known_names:  # L(θ) is not a product, even if L also occurs bare
            tree = None
        if re.fullmatch(FUNCTION_LETTER_CALL, value.text) and value.text in self.label_texts:
            tree = None
        if tree and "," in value.text and tree.op in (ops.MUL, ops.DIV) and not has_matrices(tree):
            tree = distribute_over_tuple(tree)
        if tree is None or tree.op in RELATION_OPS or any(map(_names_quantity, walk(tree))):
            return _Formula(value.text, None, line_number)
        return _Formula(value.text, expand_definitions(tree, self.definitions), line_number)

    def check_steps(self) -> Iterator[Step]:
        """Yield each step that has a formula on both sides, with its verdict."""
        expression: _Formula | None = None  # the last side, which the next statement may continue
        equation: _Formula | None = None
        label = ""
        for position, (chain, line_number) in enumerate(zip(self.chains, self.line_numbers, strict=True)):
            formulas = [self._build_formula(value, line_number) for value in chain]
            is_last = position == len(self.chains) - 1
            if len(formulas) == 1:
                # With a symbol of its own, `expression` may be the input of a logarithm or a derivative instead.
                if expression and not equation and not label and self._has_only_given_names(expression):
                    yield from self._check_rewriting(expression, formulas[0], ops.EQ)
                elif equation and is_last:
                    yield from self._check_solving(equation, self._convert_to_solution(formulas[0], equation))
                expression = formulas[0]
                continue
            first_text = chain[0].text
            is_standalone = len(formulas) == 2 and (is_last or bool(self.chains[position + 1][0].text))
            has_label = self._is_label(chain[0], formulas[0])
            if not first_text and equation and equation.tree and equation.tree.args[0] == ZERO:
                formulas[0] = _Formula("0", ZERO, line_number)  # "0 = a", then "= b"
            elif not first_text or (has_label and first_text == label and not equation):
                formulas[0], has_label = expression or formulas[0], False
            else:
                label = first_text if has_label else ""
            is_solving = equation is not None and bool(first_text)
            equation_index = self._find_equation(formulas, chain, has_label, is_standalone, is_solving)
            for index in range(1, len(formulas)):
                if index == equation_index:
                    previous, equation = equation, _build_equation(formulas[index - 1], formulas[index])
                    yield from self._check_solving(previous, equation) if previous else ()
                elif index > 1 or not has_label:
                    yield from self._check_rewriting(formulas[index - 1], formulas[index], chain[index].relation)
            equation = equation if equation_index or not first_text else None
            is_bound = any(value.relation in INEQUALITIES for value in chain)  # "n ≥ 138.3" gives no value of n
            expression, label = (None, "") if is_bound else (formulas[-1], label)

    def _has_only_given_names(self, formula: _Formula) -> bool:
        return formula.tree is not None and get_free_symbols(formula.tree) <= self.given_names

    def _is_label(self, value: Value, formula: _Formula) -> bool:
        """Return whether a first side is a name, such as θ̂, σ², p(θ | x) or dℓ/dθ."""
        tree = self.trees.get(value.text)
        if formula.tree is None or tree is None:
            return bool(value.text)
        is_power_of_unknown = tree.op is ops.POW and tree.args[0].op is ops.SYMBOL
        return (
            tree.op is ops.SYMBOL or tree == PI or (is_power_of_unknown and tree.args[0].name not in self.given_names)
        )

    def _find_equation(
        self, formulas: list[_Formula], chain: list[Value], has_label: bool, is_standalone: bool, is_solving: bool
    ) -> int:
        """Return the index of the right side of the first link that is an equation in an unknown, or 0."""
        for index in range(1, len(formulas)):
            left, right = formulas[index - 1].tree, formulas[index].tree
            if left is None or right is None or chain[index].relation not in (ops.EQ, ops.APPROX):
                continue
            if index == 1 and has_label:
                if is_solving:
                    return index
            elif self.checker.classify_link(left, right, is_standalone=is_standalone) == LinkKind.EQUATION:
                return index
        return 0

    def _convert_to_solution(self, value: _Formula, equation: _Formula) -> _Formula:
        """Return a bare last value as an equation for the unknown of `equation`, if that has exactly one."""
        unknowns = get_free_symbols(equation.tree) - self.given_names if equation.tree else set()
        if len(unknowns) != 1 or value.tree is None or value.tree.op in COMPOUND_OPS:
            return value._replace(tree=None)
        return value._replace(tree=node(ops.EQ, symbol(unknowns.pop()), value.tree))

    def _check_solving(self, before: _Formula, after: _Formula) -> Iterator[Step]:
        if before.tree and after.tree:
            decision = self.checker.decide_step(before.tree, after.tree)
            yield Step(before.text, IMPLICATION_SIGN, after.text, decision.verdict, decision.reason, after.line_number)

    def _check_rewriting(self, before: _Formula, after: _Formula, relation: str) -> Iterator[Step]:
        if before.tree and after.tree and relation in _SIGNS:
            decision = self._decide_rewriting(before.tree, after.tree, ops.Op(relation))
            yield Step(before.text, _SIGNS[relation], after.text, decision.verdict, decision.reason, after.line_number)

    def _decide_rewriting(self, before: Expr, after: Expr, relation: ops.Op) -> Decision:
        conditions: tuple[Expr, ...] = ()
        has_variable = any(assumption.op is ops.VARIABLE for assumption in self.checker.assumptions)
        if relation in (ops.PROPTO, ops.PLUS_CONST) and not has_variable:
            labels = filter(None, map(parse_label, filter(None, self.label_texts)))
            variable = next((label.variable for label in labels if label.variable in get_free_symbols(before)), "")
            if not variable:
                return Decision(Verdict.UNDECIDED, "it is not said what the constant may depend on")
            conditions = (node(ops.VARIABLE, symbol(variable)),)
        decision = self.checker.decide_step(before, after, relation, conditions)
        if decision.verdict != Verdict.REFUTED:
            return decision
        if decision.holds_if:
            return Decision(Verdict.UNDECIDED, f"it holds if {', '.join(assumptions_to_text(decision.holds_if))}")
        if is_rounded_up(before, after):
            return Decision(Verdict.UNDECIDED, "it rounds up to an integer")
        if _is_run_on(before, after):
            return Decision(Verdict.UNDECIDED, "it goes on to compute with the value")
        names_before, names_after = analyze_symbols(before).keys, analyze_symbols(after).keys
        changed_names = {name for name in names_before ^ names_after if name.isidentifier()}
        if changed_names - self.known_names or (names_before and not names_after):
            return Decision(Verdict.UNDECIDED, "it puts in values that the key does not give")
        return decision


def _remove_alternatives(statements: Sequence[Statement]) -> list[Statement]:
    """Return `statements` without those that "or" joins: roots to choose from are not checked."""
    following_roles = [statement.role for statement in statements[1:]] + [Role.STEP]
    pairs = zip(statements, following_roles, strict=False)
    return [statement for statement, role in pairs if Role.ALTERNATIVE not in (statement.role, role)]


def _use_heading_as_label(statement: Statement) -> Statement:
    """Rewrite `mean: a` as `mean = a`, so that it is not taken for a rewriting of the previous line."""
    if not statement.heading or (statement.relations and re.search(r"[^\W\d]|^$", statement.sides[0])):
        return statement
    return statement._replace(sides=(statement.heading, *statement.sides), relations=(ops.EQ, *statement.relations))


def _build_equation(left: _Formula, right: _Formula) -> _Formula:
    is_scalar = all(side.tree and side.tree.op not in COMPOUND_OPS for side in (left, right))
    tree = node(ops.EQ, left.tree, right.tree) if left.tree and right.tree and is_scalar else None
    return _Formula(f"{left.text} = {right.text}", tree, right.line_number)


def _names_quantity(expr: Expr) -> bool:
    """Return whether `expr` has a meaning that the formula does not fix, as an optimum over an unstated range has."""
    return expr.op in (ops.APPLY, ops.DISTRIBUTION, ops.ARGMAX, ops.ARGMIN) or (
        expr.op is ops.CALL and expr.name in MOMENTS
    )


def _parse_readable(key: Key, texts: list[str]) -> tuple[JointProblem, list[str]]:
    """Parse the readable ones among `texts` together with `key`. Return the problem and those texts."""
    value = split_reference(key.reference, key.assume).response.value
    is_named = value.relation == ops.DISTRIBUTED_AS and try_parse(value.text) is None  # Inv-Gamma is no function
    for _ in range(_MAX_UNREADABLE_SIDES):
        try:
            return JointProblem(key, texts, allow_distribution=is_named), texts
        except Unreadable as error:
            if error.text not in texts:
                break
            texts = [text for text in texts if text != error.text]
    return JointProblem(key, [], allow_distribution=is_named), []


def summarize_steps(steps: Sequence[Step], is_incorrect: bool, line_count: int) -> str:
    """Return the feedback on `steps`: the first wrong one, and whether the rest follows from it."""
    wrong_indices = [index for index, step in enumerate(steps) if step.verdict == Verdict.REFUTED]
    if not wrong_indices:
        all_hold = steps and all(step.verdict != Verdict.UNDECIDED for step in steps)
        if is_incorrect and all_hold:
            return "Every step that could be checked holds, so the mistake comes before them."
        return ""
    first, rest = steps[wrong_indices[0]], steps[wrong_indices[0] + 1 :]
    location = f", on line {first.line}," if line_count > 1 else ""
    text = f"The first wrong step{location} is from {first.before} to {first.after}. {first.reason}"
    if len(wrong_indices) > 1:
        return f"{text} A later step, to {steps[wrong_indices[1]].after}, is wrong too."
    if any(step.verdict == Verdict.UNDECIDED for step in rest):
        return f"{text} Not all of the rest could be checked."
    return f"{text} The rest follows from it." if rest else text


def is_rounded_up(value: Expr, integer: Expr) -> bool:
    """Return whether `value` is a decimal above 1 whose ceiling is `integer`, as a sample size is."""
    decimal = parse_decimal_literal(value)
    return decimal is not None and decimal.value > 1 and integer == number(ceil(decimal.value))


def _is_run_on(before: Expr, after: Expr) -> bool:
    """Return whether `after` starts with the value of the arithmetic `before`, as in `2*3 = 6 + 1`."""
    operand = after
    while operand.op in (ops.ADD, ops.MUL, ops.DIV):
        operand = operand.args[0]
    decimal = parse_decimal_literal(operand, whole=True) if operand != after and before.op in ARITHMETIC_OPS else None
    is_decimal_quotient = after.op is not ops.DIV or any("." in part.name for part in after.args)  # not 6/2 = 3/2
    return bool(decimal and is_decimal_quotient and is_constant(before) and is_rounded_value(before, decimal))


def _is_squared_scale(expr: Expr) -> bool:
    """Return whether `expr` is like τ_n², whose value determines τ_n."""
    if expr.op is not ops.POW or expr.args[1] != number(2) or expr.args[0].op is not ops.SYMBOL:
        return False
    return split_name(expr.args[0].name).base in SCALE_NAMES
