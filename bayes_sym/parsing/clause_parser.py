"""What the rules for declarations need of the assumption parser, and the lists that they split."""

from typing import Protocol

from bayes_sym.core.expr import Expr
from bayes_sym.parsing.chains import scan_top_level_spans
from bayes_sym.parsing.cursor import NameUsage
from bayes_sym.runtime.errors import Unreadable


class ClauseParser(Protocol):
    """The part of `assumptions.AssumptionParser` that a declaration rule uses."""

    usages: set[NameUsage]

    def parse_expression(self, clause: str) -> Expr: ...
    def parse_name(self, clause: str) -> Expr: ...
    def parse_clauses(self, text: str) -> list[Expr]: ...
    def create_error(self, message: str, clause: str) -> Unreadable: ...


def split_list(text: str) -> list[str]:
    """Return the nonempty items of `text` between its top-level commas, semicolons and `and`s."""
    spans = [span for span in scan_top_level_spans(text) if span.token.kind in (",", ";") or span.token.value == "and"]
    starts, ends = [0] + [span.end for span in spans], [span.start for span in spans] + [len(text)]
    return [item for start, end in zip(starts, ends, strict=True) if (item := text[start:end].strip())]
