"""`bayes-sym check`: one answer against a reference, or a batch of them."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import suppress
from typing import Any

from bayes_sym.cli.arguments import add_assume_option, add_batch_options
from bayes_sym.cli.output import EXIT_STATUSES, Reply, print_reply
from bayes_sym.grading.answer import Check, make_key, mark_answer, mark_answers
from bayes_sym.grading.answer.key import MIN_DIGITS, UP_TO_RELATIONS, Key
from bayes_sym.runtime.errors import InputError

_KEY_OPTIONS = frozenset(Key._fields[2:])  # all but the reference and the assumptions


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("reference", nargs="?", metavar="REFERENCE", help="the right answer")
    parser.add_argument("answer", nargs="?", metavar="ANSWER", help="the answer to check, with or without working")
    add_assume_option(parser)
    parser.add_argument("--up-to", choices=UP_TO_RELATIONS, help="allow a factor, an added constant, or any bijection")
    parser.add_argument("--variable", metavar="NAME", help="the symbol that the factor or constant must not depend on")
    parser.add_argument(
        "--digits", type=int, metavar="N", help=f"significant digits that a decimal needs (default: {MIN_DIGITS})"
    )
    parser.add_argument("--alias", action="append", default=[], metavar="a=alpha", help="another name; repeatable")
    parser.add_argument(
        "--closed-form",
        action=BooleanOptionalAction,
        help="refuse or accept an unevaluated integral, limit or series (default: undecided)",
    )
    parser.add_argument("--tolerance", metavar="E", help="the absolute error that a number may have")
    parser.add_argument("--relative-tolerance", metavar="E", help="the same, as a fraction of the reference")
    parser.add_argument("--choice", action="append", dest="choices", metavar="TEXT", help="an option; repeatable")
    parser.add_argument(
        "--family", action="append", default=[], metavar="'F(a)=DENSITY'", help="a family that the course defines"
    )
    parser.add_argument("--hints-only", action="store_true", help="keep the right answer out of the feedback")
    add_batch_options(parser, "reference, answer, assume")


def run(options: Namespace) -> int:
    if any("=" not in definition for definition in options.alias + options.family):
        raise InputError("write an alias or a family as NAME=MEANING, such as a=alpha")
    options.families = dict(family.split("=", 1) for family in options.family)
    options.aliases = dict(alias.split("=", 1) for alias in options.alias)
    options.key_options = _select_key_options(vars(options))
    if options.batch is not None:
        from bayes_sym.cli.batch import run_batch

        if options.reference is not None:
            raise InputError("give either REFERENCE and ANSWER, or --batch")
        return run_batch(options, _process_request, _build_error_fields, chunk=64, handle_chunk=_process_chunk)
    if options.answer is None:
        raise InputError("give a REFERENCE and an ANSWER, or --batch FILE")
    key = make_key(options.reference, options.assume, **options.key_options)
    return print_reply(_build_reply(mark_answer(key, options.answer, options.timeout), options), options)


def _process_request(request: dict[str, Any], options: Namespace) -> Reply:
    return _build_reply(mark_answer(*_parse_request(request, options), options.timeout), options)


def _process_chunk(requests: list[dict[str, Any]], options: Namespace) -> list[Reply | None]:
    answers: list[tuple[Key, str] | None] = [None] * len(requests)
    for index, request in enumerate(requests):
        with suppress(Exception):  # `_process_request` reports it
            answers[index] = _parse_request(request, options)
    replies: list[Reply | None] = [None] * len(requests)
    for index, result in enumerate(mark_answers(answers, options.timeout)):
        with suppress(Exception):
            replies[index] = None if result is None else _build_reply(result, options)
    return replies


def _parse_request(request: dict[str, Any], options: Namespace) -> tuple[Key, str]:
    """Return the key and the answer of a batch line."""
    from bayes_sym.cli.batch import get_text, get_text_list

    assume = (*options.assume, *get_text_list(request, "assume"))
    answer = get_text(request, "answer", "" if "answer" in request else None)
    key_options = options.key_options
    if not _KEY_OPTIONS.isdisjoint(request):
        key_options = _select_key_options(key_options | request)
    return make_key(get_text(request, "reference"), assume, **key_options), answer


def _build_reply(result: Check, options: Namespace) -> Reply:
    status = EXIT_STATUSES[result.mark]
    return Reply(result.as_json(), "", status) if options.json else Reply({}, str(result), status)


def _select_key_options(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name in _KEY_OPTIONS and value is not None}


def _build_error_fields(message: str) -> dict[str, Any]:
    """Return the JSON fields for an invalid batch line or key. The mark is `undecided`: the student is not at fault."""
    return {"mark": "undecided", "verdict": "undecided", "read_as": None, "witness": None, "feedback": message}
