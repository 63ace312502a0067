"""A joint distribution with exact probabilities, as part of a witness, and its text, LaTeX and HTML forms."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from html import escape
from typing import Any, NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, number
from bayes_sym.printing import to_latex, to_text

Entry = bool | Fraction  # whether an event occurs, or the value of a variable


class JointTable(NamedTuple):
    name: str  # of the probability or density, such as P or q
    variables: tuple[Expr, ...]
    rows: tuple[tuple[tuple[Entry, ...], Fraction], ...]  # an outcome and its probability

    def _get_label(self, position: int, entry: Entry) -> Expr:
        """Return A, the complement of A, or X = 1."""
        variable = self.variables[position]
        if isinstance(entry, bool):
            return variable if entry else node(ops.COMPLEMENT, variable)
        return node(ops.EQ, variable, entry)

    def build_grid(self, format_expr: Callable[[Expr], str]) -> list[list[str]]:
        """Return the header and the rows. The last variable runs across the columns, and the others down the rows."""
        last = len(self.variables) - 1
        entries = list(dict.fromkeys(outcome[-1] for outcome, _ in self.rows))
        masses = dict(self.rows)
        grid = [
            [format_expr(Expr(ops.SYMBOL, name=self.name)), *(format_expr(self._get_label(last, e)) for e in entries)]
        ]
        for prefix in dict.fromkeys(outcome[:-1] for outcome, _ in self.rows):
            heading = ", ".join(format_expr(self._get_label(position, entry)) for position, entry in enumerate(prefix))
            grid.append([heading, *(format_expr(number(masses[(*prefix, entry)])) for entry in entries)])
        return grid

    def format_inline(self) -> str:
        """Return the table as a list of equations, such as `P(A, B^c) = 1/4`."""
        return ", ".join(
            f"{self.name}({', '.join(to_text(self._get_label(*item)) for item in enumerate(outcome))}) = {mass}"
            for outcome, mass in self.rows
        )

    def __str__(self) -> str:
        grid = self.build_grid(to_text)
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines = [
            f"{heading:<{widths[0]}} | " + "  ".join(map(str.rjust, cells, widths[1:])) for heading, *cells in grid
        ]
        return "\n".join((lines[0], "-" * widths[0] + "-+-" + "-" * (len(lines[0]) - widths[0] - 3), *lines[1:]))

    def format_latex(self) -> str:
        header, *rows = (" & ".join(row) for row in self.build_grid(to_latex))
        body = r" \\ ".join(rows)
        return rf"\begin{{array}}{{l|{'c' * header.count('&')}}} {header} \\ \hline {body} \end{{array}}"

    def _repr_html_(self) -> str:
        header, *rows = (
            [escape(text).replace("^c", "<sup>c</sup>") for text in row] for row in self.build_grid(to_text)
        )
        head = "".join(f'<th scope="col">{text}</th>' for text in header)
        body = "".join(
            f'<tr><th scope="row">{heading}</th>{"".join(f"<td>{text}</td>" for text in cells)}</tr>'
            for heading, *cells in rows
        )
        return f'<table class="joint-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'

    def as_json(self) -> dict[str, Any]:
        rows = [
            {
                "values": [entry if isinstance(entry, bool) else str(entry) for entry in outcome],
                "probability": str(mass),
            }
            for outcome, mass in self.rows
        ]
        return {"name": self.name, "variables": list(map(to_text, self.variables)), "rows": rows}
