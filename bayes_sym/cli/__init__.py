"""The `bayes-sym` command. Each subcommand is a module here with `configure(parser)` and `run(options)`."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from bayes_sym import __version__
from bayes_sym.cli.arguments import Parser, create_command_parser
from bayes_sym.cli.output import BAD_INPUT, print_error
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.garbage_collection import reduce_gc_frequency

COMMANDS = {
    "verify": "run derivations and print a verdict for each",
    "report": "write derivations as Markdown, LaTeX, HTML or PDF",
    "prove": "prove or refute a claim",
    "check": "check an answer against a reference",
    "grade": "mark a whole class, with feedback",
    "gradescope": "build a Gradescope autograder for an assignment",
    "derive": "derive the MLE, posterior and evidence of a model",
    "audit": "find slips in the equations of documents",
    "serve": "start a local page for these commands, or for practising an assignment",
}
# The exit statuses that a shell reports for SIGINT and SIGPIPE.
INTERRUPTED, PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal's encoding may lack θ
    reduce_gc_frequency()
    try:
        status = _run_command(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at exit
        return PIPE_CLOSED
    except (InputError, OSError) as error:
        print_error(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _run_command(arguments: list[str]) -> int:
    name = arguments[0] if arguments else ""
    if name not in COMMANDS:
        main_parser = _create_main_parser()
        main_parser.parse_args(arguments[:1])
        main_parser.print_help(sys.stderr)
        return BAD_INPUT
    command = import_module(f"{__name__}.{name}")
    parser = create_command_parser(name, COMMANDS[name])
    command.configure(parser)
    # `check -h -h` compares two formulas.
    parser.h_is_a_formula = name == "check" and len(arguments) > 2
    return command.run(parser.parse(arguments[1:]))


def _create_main_parser() -> Parser:
    parser = Parser(
        prog="bayes-sym",
        description="Derive and verify the mathematics of Bayesian statistics.",
        epilog="Exit status: 0 all is well; 1 refuted or incorrect; 2 bad usage or input; 3 undecided.",
    )
    parser.add_argument("--version", action="version", version=f"bayes-sym {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
