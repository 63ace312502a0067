"""Show how the fields of a form are parsed, without deciding anything."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.grading.answer import Key, describe_key, make_key, read_answer
from bayes_sym.parsing import read, read_assumptions
from bayes_sym.parsing.distribution_assumptions import remove_sample_notation
from bayes_sym.printing import assumptions_to_latex, assumptions_to_text, to_latex, to_text
from bayes_sym.runtime.errors import InputError, Unreadable
from bayes_sym.runtime.timeouts import SizeLimitError, TimeLimitError, time_limit
from bayes_sym.verification.claims import read_claim
from bayes_sym.web.forms import CHECK, Fields, split_lines
from bayes_sym.web.rendering import render_html

TIMEOUT = 0.5  # CPU seconds for one field
_MAX_WORKING_LINES = 30


class Preview(NamedTuple):
    read_as: str = ""
    latex: tuple[str, ...] = ()  # one formula for each line
    inferred: tuple[str, ...] = ()
    working: tuple[Expr | str, ...] = ()  # each line of an answer that has several; text if it is not a formula
    error: str = ""
    position: int | None = None  # the index in the field of the character that cannot be read


def preview_check(fields: Fields, timeout: float) -> dict[str, Any]:
    assume = _select_readable_assumptions(fields["assume"])
    key = make_key(fields["reference"], assume)
    reference = build_preview(fields["reference"], partial(_preview_key, key), timeout)
    valid_key = key if reference["read_as"] else None
    answer = build_preview(fields["answer"], partial(preview_answer, valid_key, timeout), timeout)
    return _add_assumptions({"reference": reference, "answer": answer}, fields, timeout)


def preview_prove(fields: Fields, timeout: float) -> dict[str, Any]:
    preview_claim = partial(_preview_claim, _select_readable_assumptions(fields["assume"]))
    return _add_assumptions({"claim": build_preview(fields["claim"], preview_claim, timeout)}, fields, timeout)


def preview_derive(fields: Fields, timeout: float) -> dict[str, Any]:
    preview_lines = partial(_preview_model_lines, _select_readable_assumptions(fields["assume"]))
    parsers: dict[str, Callable[[str], Preview]] = dict.fromkeys(("likelihood", "prior", "parameter"), preview_lines)
    parsers["query"] = _preview_queries
    previews = {name: build_preview(fields[name], parse_field, timeout) for name, parse_field in parsers.items()}
    return _add_assumptions(previews, fields, timeout)


def warm_up() -> None:
    """Load the modules and templates that a preview needs."""
    for example in CHECK.examples.values():
        preview_check({"assume": "", **example}, TIMEOUT)


def build_preview(text: str, parse_field: Callable[[str], Preview], timeout: float) -> dict[str, Any]:
    """Return the JSON object for a field that holds `text`: the result of `parse_field`, or its error."""
    try:
        with time_limit(timeout):
            preview = parse_field(text) if text.strip() else Preview()
    except Unreadable as error:
        offset = text.find(error.text) if error.text else -1
        preview = Preview(error=error.message, position=None if offset < 0 else offset + error.position)
    except InputError as error:
        preview = Preview(error=str(error))
    except (TimeLimitError, SizeLimitError):
        preview = Preview(error="it is too long to preview")
    return {
        "read_as": preview.read_as or None,
        "inferred": list(preview.inferred),
        "error": preview.error or None,
        "position": preview.position,
        "html": render_html("preview", preview=preview, text=text).strip(),
    }


def preview_answer(key: Key | None, timeout: float, text: str) -> Preview:
    reading, lines = read_answer(key, text, timeout), split_lines(text)
    assume = key.assume if key else ()
    working = [parse_or_keep(line, assume) for line in lines] if 1 < len(lines) <= _MAX_WORKING_LINES else []
    if working and not isinstance(working[-1], str) and to_text(working[-1]) == reading.read_as:
        working.pop()
    return Preview(reading.read_as, _list_formulas(reading.latex), reading.inferred_types, tuple(working))


def parse_or_keep(text: str, assume: Iterable[str]) -> Expr | str:
    """Return the tree of `text` if it is one formula, after any leading equals sign, and otherwise `text`."""
    try:
        return read(text.removeprefix("="), assume)
    except InputError:
        return text


def _list_formulas(latex: str) -> tuple[str, ...]:
    return (latex,) if latex else ()  # a choice has no formula


def _add_assumptions(previews: dict[str, Any], fields: Fields, timeout: float) -> dict[str, Any]:
    return {"fields": {**previews, "assume": build_preview(fields["assume"], _preview_assumptions, timeout)}}


def _select_readable_assumptions(text: str) -> list[str]:
    """Return the lines of `text`, or none if one is unreadable, so that only its own field shows the error."""
    try:
        with time_limit(TIMEOUT):
            read_assumptions(split_lines(text))
    except (InputError, TimeLimitError, SizeLimitError):
        return []
    return split_lines(text)


def _preview_assumptions(text: str) -> Preview:
    assumptions = read_assumptions(split_lines(text))
    return Preview("; ".join(assumptions_to_text(assumptions)), (r";\quad ".join(assumptions_to_latex(assumptions)),))


def _preview_key(key: Key, _: str) -> Preview:
    description = describe_key(key)
    return Preview(description.read_as, _list_formulas(description.latex), description.inferred_types)


def _preview_claim(assume: Sequence[str], text: str) -> Preview:
    problem, conditions = read_claim(text, tuple(assume))
    claim = problem.interpretations[0].exprs[0]
    return Preview(to_text(claim), (to_latex(claim),), tuple(assumptions_to_text(conditions + problem.inferred)))


def _preview_model_lines(assume: Sequence[str], text: str) -> Preview:
    from bayes_sym.inference.model.statements import rewrite_mixture

    lines = map(remove_sample_notation, split_lines(text))
    trees = [_name_parameters(read(rewrite_mixture(line), assume)) for line in lines]
    return Preview("; ".join(map(to_text, trees)), tuple(map(to_latex, trees)))


def _preview_queries(text: str) -> Preview:
    """Show each query as it parses alone. Only `derive` can tell whether it is valid, so there are no errors."""
    lines = split_lines(text)[:_MAX_WORKING_LINES]
    return Preview("; ".join(lines), working=tuple(parse_or_keep(line, ()) for line in lines))


def _name_parameters(tree: Expr) -> Expr:
    """Return `tree` with the parameters of its distribution named, which shows the parametrization."""
    from bayes_sym.distributions import label_parameters, resolve_distribution

    if tree.op is not ops.DISTRIBUTED_AS or tree.args[1].op is not ops.DISTRIBUTION:
        return tree
    return tree.with_args((tree.args[0], label_parameters(resolve_distribution(tree.args[1]))))
