"""`bayes-sym prove`: decide one claim, or a batch of claims."""

from argparse import ArgumentParser, Namespace
from typing import Any

from bayes_sym.cli.arguments import add_assume_option, add_batch_options
from bayes_sym.cli.output import EXIT_STATUSES, Reply, print_reply
from bayes_sym.runtime.errors import InputError, Unreadable
from bayes_sym.verification import Verdict, prove


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("claim", nargs="?", metavar="CLAIM", help="a relation, in LaTeX, plain text or Unicode")
    add_assume_option(parser)
    add_batch_options(parser, "claim, assume")


def run(options: Namespace) -> int:
    if (options.claim is None) == (options.batch is None):
        raise InputError("give either a CLAIM or --batch FILE")
    if options.batch is None:
        return print_reply(_build_reply(options.claim, options.assume, options), options)
    from bayes_sym.cli.batch import run_batch

    return run_batch(options, _handle_request, _build_error_record, chunk=4)


def _handle_request(request: dict[str, Any], options: Namespace) -> Reply:
    from bayes_sym.cli.batch import get_text, get_text_list

    return _build_reply(get_text(request, "claim"), [*options.assume, *get_text_list(request, "assume")], options)


def _build_reply(claim: str, assume: list[str], options: Namespace) -> Reply:
    try:
        result = prove(claim, assume, timeout=options.timeout)
    except Unreadable as error:
        return Reply(
            {**_build_error_record(str(error)), "verdict": Verdict.UNREADABLE},
            f"unreadable: {error}",
            EXIT_STATUSES["unreadable"],
        )
    return Reply(result.as_json(), str(result), EXIT_STATUSES[result.verdict])


def _build_error_record(message: str) -> dict[str, Any]:
    return {"verdict": Verdict.UNDECIDED, "read_as": None, "witness": None, "reason": message}
