"""The argument parser, and the options that commands share."""

import argparse
import re
from functools import partial
from typing import Any

from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT, MAX_DEFAULT_JOBS

_LONG_OPTION = re.compile(r"--[a-z][a-z-]+(=.*)?", re.DOTALL)


class Parser(argparse.ArgumentParser):
    """An argument parser that accepts a value such as `-x/n`, where argparse would see an unknown option."""

    h_is_a_formula = False

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        # argparse creates a help formatter for each argument, and a formatter without a width imports shutil.
        self.formatter_class = partial(argparse.HelpFormatter, width=80)
        try:
            return super().add_argument(*names, **options)
        finally:
            self.formatter_class = argparse.HelpFormatter

    def _parse_optional(self, argument: str) -> Any:
        if argument == "-h" and self.h_is_a_formula:
            return None
        if argument in self._option_string_actions or _LONG_OPTION.fullmatch(argument):
            return super()._parse_optional(argument)
        return None

    def parse(self, arguments: list[str]) -> argparse.Namespace:
        """Parse `arguments`, allowing options between positional arguments unless there is a `--`."""
        is_intermixed = "--" not in arguments and any(argument.startswith("-") for argument in arguments)
        return self.parse_intermixed_args(arguments) if is_intermixed else self.parse_args(arguments)


def create_command_parser(name: str, summary: str) -> Parser:
    parser = Parser(prog=f"bayes-sym {name}", description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False)
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument(
        "--timeout",
        type=_parse_seconds,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help=f"the CPU time limit for each item (default: {DEFAULT_TIMEOUT:g})",
    )
    return parser


def add_assume_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--assume", action="append", default=[], metavar="A", help="an assumption, such as '0 < theta < 1'; repeatable"
    )


def add_jobs_option(parser: argparse.ArgumentParser, default: int | None = 1) -> None:
    help_text = f"work in N processes (default: {default or f'up to {MAX_DEFAULT_JOBS}, by the size of the job'})"
    parser.add_argument("--jobs", type=_parse_job_count, default=default, metavar="N", help=help_text)


def add_batch_options(parser: argparse.ArgumentParser, keys: str) -> None:
    parser.add_argument(
        "--batch", metavar="FILE", help=f"read one JSON object a line, with the keys {keys}; - is standard input"
    )
    add_jobs_option(parser)


def add_templates_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--templates", metavar="DIR", help="a directory of Jinja templates that override the bundled ones"
    )


def _parse_seconds(text: str) -> float:
    try:
        if 0 < float(text) <= 1e6:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number of seconds above 0 and up to a million, not {text!r}")


def _parse_job_count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 256):
        raise argparse.ArgumentTypeError(f"expected an integer from 1 to 256, not {text!r}")
    return int(text)
