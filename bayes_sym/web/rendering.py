"""Render the templates in templates/web."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from markupsafe import Markup

from bayes_sym.documents import SUFFIXES
from bayes_sym.reports.course.teacher_text import format_teacher_text
from bayes_sym.reports.environment import render_template
from bayes_sym.web.forms import FORMS

# The symbol and the style of each verdict, mark and outcome. A symbol is always shown with its word.
_APPEARANCES = {
    **dict.fromkeys(("correct", "proved", "checked", "holds"), ("✓", "good")),
    **dict.fromkeys(("incorrect", "refuted", "wrong"), ("✗", "bad")),
    "partial credit": ("◐", "unsure"),
}


def render_html(name: str, **context: Any) -> str:
    return render_template(
        f"web/{name}.html.j2",
        forms=FORMS,
        format_text=partial(format_teacher_text, suffix="html"),
        document_suffixes=SUFFIXES,
        get_appearance=lambda outcome: _APPEARANCES.get(outcome, ("?", "unsure")),
        **context,
    )


def render_embedded(write_page: Callable[[Path, Path], object]) -> Markup:
    """Return the body of the report that `write_page(path, templates)` writes, with styles that apply only to it."""
    with TemporaryDirectory() as directory:
        path = Path(directory, "page.html")
        write_page(path, Path(str(files("bayes_sym.templates") / "web" / "embedded")))
        return Markup(path.read_text("utf-8"))
