"""Print replies, errors and progress, and compute the exit status."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

Item = TypeVar("Item")

OK, REFUTED, BAD_INPUT, UNDECIDED = 0, 1, 2, 3
_BY_SEVERITY = (OK, UNDECIDED, REFUTED, BAD_INPUT)

# The exit status for each verdict and mark.
EXIT_STATUSES = {
    **dict.fromkeys(("proved", "checked", "correct"), OK),
    **dict.fromkeys(("refuted", "incorrect"), REFUTED),
    "unreadable": BAD_INPUT,
    "undecided": UNDECIDED,
}

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Reply(NamedTuple):
    """A command's output for one item: `record` under --json, and `text` otherwise."""

    record: dict[str, Any]
    text: str
    status: int = OK


def get_worst_status(statuses: Iterable[int]) -> int:
    return max(statuses, key=_BY_SEVERITY.index, default=OK)


def print_reply(reply: Reply, options: Namespace, *, flush: bool = True) -> int:
    """Print a reply, and return its status."""
    if options.json:
        print_json(reply.record, flush=flush)
    elif reply.text:
        print_text(reply.text)
    return reply.status


def print_json(record: dict[str, Any], *, flush: bool = True) -> None:
    import json

    print(json.dumps(record), flush=flush)


def print_text(text: str) -> None:
    print(_replace_control_characters(text), flush=True)


def print_notice(text: str) -> None:
    """Print `text` on standard error."""
    print(_replace_control_characters(text), file=sys.stderr)


def print_error(message: str) -> None:
    print_notice(f"bayes-sym: error: {message}")


def _replace_control_characters(text: str) -> str:
    """Replace control characters, so that a user's text cannot send escape sequences to the terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def track_progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, with a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        yield from bar.track(items, total=total)
