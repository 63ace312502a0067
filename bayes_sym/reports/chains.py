"""Lay out steps as aligned chains, in which a step that continues the previous one omits its left side."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import RELATIONS, Expr
from bayes_sym.printing import to_latex
from bayes_sym.printing.line_breaking import break_lines, format_relation_sign
from bayes_sym.printing.widths import estimate_width
from bayes_sym.verification.writeup import Step

MAX_LINE_WIDTH = 37.0  # in em; fits an A4 page, the HTML report and GitHub
_RELATION_WIDTH = 1.5
_MAX_INLINE_LEFT_WIDTH = 9.0


class Row(NamedTuple):
    """One line, as LaTeX. The rows of a chain are aligned where `left` meets `right`."""

    left: str
    right: str

    @property
    def is_too_wide(self) -> bool:
        return estimate_width(self.left + self.right) > MAX_LINE_WIDTH + 1


class Link(NamedTuple):
    """A step, merged with the following steps that have no reason of their own."""

    number: int  # 0 for a formula without text, which belongs to the previous link
    step: Step
    conditions: tuple[Expr, ...]  # only on the first link of a chain
    rows: tuple[Row, ...]

    @property
    def is_flagged(self) -> bool:
        return self.step.verdict not in ("proved", "definition")

    @property
    def has_text(self) -> bool:
        return bool(self.step.reason or self.conditions)


def build_chains(steps: Sequence[Step], across_reasons: bool = True) -> list[list[Link]]:
    """Group `steps` into chains. If `across_reasons` is false, each step with a reason starts a new chain."""
    step_groups: list[list[Step]] = []
    for step in steps:
        if step_groups and (across_reasons or not step.reason) and _continues_chain(step_groups[-1], step):
            step_groups[-1].append(step)
        else:
            step_groups.append([step])
    numbers = count(1)
    return [_build_links(chain, numbers) for chain in step_groups]


def _build_links(chain: list[Step], numbers: Iterator[int]) -> list[Link]:
    links: list[Link] = []
    for step, rows in zip(chain, _align_statements([step.statement for step in chain]), strict=True):
        if links and not step.reason and step.verdict == links[-1].step.verdict:
            links[-1] = links[-1]._replace(rows=_merge_rows(links[-1].rows, rows))
        else:
            link = Link(0, step, () if links else step.conditions, rows)
            links.append(link._replace(number=next(numbers)) if link.has_text or link.is_flagged else link)
    return links


def _merge_rows(rows: tuple[Row, ...], next_rows: tuple[Row, ...]) -> tuple[Row, ...]:
    """Concatenate `rows` and `next_rows`, on a single line (a = b = c) if the width allows."""
    joined = Row(rows[0].left, rows[0].right + " " + next_rows[0].right.removeprefix(r"\quad "))
    return (
        (joined,)
        if len(rows + next_rows) == 2 and estimate_width(joined.left + joined.right) <= MAX_LINE_WIDTH
        else rows + next_rows
    )


def _continues_chain(chain: list[Step], step: Step) -> bool:
    previous = chain[-1]
    if step.conditions != previous.conditions or {step.verdict, previous.verdict} & {"refuted", "undecided"}:
        return False
    if not {step.statement.op, previous.statement.op} <= RELATIONS - {ops.NE, ops.PLUS_CONST}:
        return False
    left = step.statement.args[0]
    # After a = b, the step a < c may be shown as "< c"; after a < b it may not.
    for earlier in reversed(chain):
        if left == earlier.statement.args[1]:
            return True
        if earlier.statement.op is not ops.EQ:
            return False
        if left == earlier.statement.args[0]:
            return True
    return False


def _align_statements(statements: list[Expr]) -> list[tuple[Row, ...]]:
    first = statements[0]
    if first.op not in RELATIONS:
        return [_break_unaligned(first)]
    left = to_latex(first.args[0])
    remaining_width = MAX_LINE_WIDTH - estimate_width(left)
    max_right_width = max(
        estimate_width(to_latex(statement.args[1]) + format_relation_sign(statement)[1]) for statement in statements
    )
    if max_right_width + _RELATION_WIDTH <= remaining_width or estimate_width(left) <= _MAX_INLINE_LEFT_WIDTH:
        rows = [_break_right_side(statement, remaining_width, "") for statement in statements]
        rows[0] = (Row(left, rows[0][0].right), *rows[0][1:])
    else:  # a wide left side gets its own line
        rows = [_break_right_side(statement, MAX_LINE_WIDTH - 1, r"\quad ") for statement in statements]
        statement_latex = to_latex(first)
        rows[0] = (
            (Row("", statement_latex),)
            if estimate_width(statement_latex) <= MAX_LINE_WIDTH
            else _break_unaligned(first.args[0]) + rows[0]
        )
    return rows


def _break_unaligned(expr: Expr) -> tuple[Row, ...]:
    first, *rest = break_lines(expr, MAX_LINE_WIDTH)
    return (Row("", first), *(Row("", rf"\qquad {line}") for line in rest))


def _break_right_side(statement: Expr, available_width: float, indent: str) -> tuple[Row, ...]:
    sign, suffix = format_relation_sign(statement)
    lines = break_lines(statement.args[1], available_width - _RELATION_WIDTH - estimate_width(suffix))
    lines[-1] += suffix
    return (Row("", f"{indent}{sign} {lines[0]}"), *(Row("", rf"{indent}\qquad {line}") for line in lines[1:]))
