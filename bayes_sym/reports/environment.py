"""The Jinja environments. `NAME.html.j2`, `NAME.md.j2` and `NAME.tex.j2` escape every value for their format."""

import traceback
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from bayes_sym.io.files import PathLike
from bayes_sym.reports.formats import FORMATS
from bayes_sym.reports.prose import format_sentence, to_plain_text
from bayes_sym.runtime.errors import InputError

# Jinja's default delimiters conflict with LaTeX's braces, % and #.
_LATEX_DELIMITERS: dict[str, Any] = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


def render_template(name: str, /, templates: PathLike | None = None, **context: object) -> str:
    """Render the template `name` with `context`. A template in the directory `templates` overrides the bundled one."""
    override_directory = None if templates is None else Path(templates).absolute()
    try:
        return _create_environment(name.split(".")[-2], override_directory).get_template(name).render(context)
    except InputError:
        raise
    except Exception as error:
        if override_directory is None:
            raise
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".j2")]
        location = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else str(override_directory / name)
        raise InputError(f"{location}: {type(error).__name__}: {error}") from None


@cache
def _create_environment(suffix: str, override_directory: Path | None) -> jinja2.Environment:
    if override_directory and not override_directory.is_dir():
        raise InputError(f"cannot read templates from {override_directory}: it is not a directory")
    bundled = jinja2.FileSystemLoader(str(files("bayes_sym.templates")))
    loaders = [jinja2.FileSystemLoader(override_directory, encoding="utf-8-sig")] if override_directory else []
    output_format = FORMATS[suffix]
    environment = jinja2.Environment(
        # An override can load the template that it replaces as `bundled/NAME`.
        loader=jinja2.ChoiceLoader([*loaders, bundled, jinja2.PrefixLoader({"bundled": bundled})]),
        autoescape=True,
        finalize=output_format.format_value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **(_LATEX_DELIMITERS if suffix == "tex" else {}),
    )
    environment.filters.update(
        join=output_format.join_values,
        prose=output_format.format_prose,
        assumptions=output_format.format_assumptions,
        plain=to_plain_text,
        sentence=format_sentence,
        display_latex=_mark_safe(output_format.format_display_latex),
        display=_mark_safe(output_format.format_display),
        code=_mark_safe(output_format.format_code),
        block=_mark_safe(output_format.format_code_block),
    )
    return environment


def _mark_safe(function: Callable[[Any], str]) -> Callable[[Any], Markup]:
    return lambda value: Markup(function(value))
