"""Format text, formulas and code for each output format. Every return value is escaped for that format."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from markupsafe import Markup, escape

from bayes_sym import printing
from bayes_sym.core.expr import Expr
from bayes_sym.reports import escaping
from bayes_sym.reports.prose import split_prose


class Format(ABC):
    @abstractmethod
    def escape_text(self, text: str) -> str: ...

    @abstractmethod
    def format_inline_latex(self, latex: str) -> str: ...

    @abstractmethod
    def format_display_latex(self, latex: str) -> str: ...

    @abstractmethod
    def format_code(self, text: str) -> str: ...

    @abstractmethod
    def format_code_block(self, text: str) -> str: ...

    def format_value(self, value: object) -> Markup:
        """Format `value` for a template: an `Expr` as inline maths, `None` as "", and anything else as escaped text."""
        if isinstance(value, Markup):
            return value
        if isinstance(value, Expr):
            return Markup(self.format_inline_latex(printing.to_latex(value)))
        return Markup(self.escape_text("" if value is None else str(value)))

    def join_values(self, values: Iterable[object], separator: str = "") -> Markup:
        return self.format_value(separator).join(map(self.format_value, values))

    def format_prose(self, text: str) -> Markup:
        return self.join_values(split_prose(text))

    def format_assumptions(self, assumptions: Iterable[Expr]) -> Markup:
        return self.join_values(
            (Markup(self.format_inline_latex(latex)) for latex in printing.assumptions_to_latex(assumptions)), "; "
        )

    def format_display(self, expr: Expr) -> str:
        return self.format_display_latex(printing.to_latex(expr))


class Html(Format):
    def escape_text(self, text: str) -> str:
        return escape(text)

    def format_inline_latex(self, latex: str) -> str:
        from bayes_sym.printing.mathml import to_mathml

        return to_mathml(latex)

    def format_display_latex(self, latex: str) -> str:
        from bayes_sym.printing.mathml import to_mathml

        return f'<span class="display">{to_mathml(latex, display=True)}</span>'

    def format_code(self, text: str) -> str:
        return f"<code>{escape(text)}</code>"

    def format_code_block(self, text: str) -> str:
        return f"<pre>{escape(text)}</pre>"


class Markdown(Format):
    def escape_text(self, text: str) -> str:
        return escaping.escape_markdown(text)

    def format_inline_latex(self, latex: str) -> str:
        # An unescaped "|" would end a table cell.
        return "$`" + latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").replace("`", "'").strip() + "`$"

    def format_display_latex(self, latex: str) -> str:
        return f"```math\n{latex}\n```"

    def format_code(self, text: str) -> str:
        return escaping.format_code_span(text)

    def format_code_block(self, text: str) -> str:
        return escaping.format_code_block(text)


class Latex(Format):
    def escape_text(self, text: str) -> str:
        return escaping.escape_latex(text)

    def format_inline_latex(self, latex: str) -> str:
        return f"${latex}$"

    def format_display_latex(self, latex: str) -> str:
        return f"\\[ {latex} \\]"

    def format_code(self, text: str) -> str:
        return f"\\texttt{{{escaping.escape_latex(text)}}}"

    def format_code_block(self, text: str) -> str:
        return "\\par\n".join(map(self.format_code, text.splitlines()))


FORMATS: dict[str, Format] = {"html": Html(), "md": Markdown(), "tex": Latex()}
