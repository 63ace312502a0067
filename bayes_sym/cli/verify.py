"""`bayes-sym verify`: print the verdict of each derivation."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from bayes_sym import authoring
from bayes_sym.cli.arguments import add_jobs_option
from bayes_sym.cli.output import OK, REFUTED, UNDECIDED, get_worst_status, print_json, print_text, track_progress
from bayes_sym.reports.prose import to_plain_text
from bayes_sym.reports.terminal import format_failure, format_writeup, serialize_writeup
from bayes_sym.runtime.process_pool import choose_job_count, map_in_order
from bayes_sym.verification import Verdict
from bayes_sym.verification.writeup import Writeup

_DERIVATIONS_PER_JOB = 12  # each process imports SymPy in a worker of its own


def configure(parser: ArgumentParser) -> None:
    add_targets_argument(parser)
    parser.add_argument("--steps", action="store_true", help="show each derivation in full")
    parser.add_argument("--list", action="store_true", help="list the ids, and run nothing")


def add_targets_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "targets", nargs="*", metavar="ID or PATH", help="derivations, files or directories (default: all bundled ones)"
    )
    add_jobs_option(parser, default=None)


def run(options: Namespace) -> int:
    if options.list:
        for definition in authoring.find_derivations(options.targets):
            print_json({"id": definition.id}) if options.json else print_text(definition.id)
        return OK
    writeups = []
    for writeup in run_derivations(options):
        writeups.append(writeup)
        if options.json:
            print_json(serialize_writeup(writeup))
        else:
            print_text(f"{format_writeup(writeup)}\n" if options.steps else format_verdict_line(writeup))
    if not options.json:
        print_text(format_summary(writeups))
    return get_exit_status(writeups)


def run_derivations(options: Namespace) -> Iterator[Writeup]:
    definitions = authoring.find_derivations(options.targets)
    jobs = options.jobs or choose_job_count(len(definitions), _DERIVATIONS_PER_JOB)
    if jobs == 1:
        writeups: Iterator[Writeup] = (definition.run(options.timeout) for definition in definitions)
    else:
        run_one = partial(_run_in_worker, tuple(options.targets), options.timeout)
        writeups = map_in_order(run_one, range(len(definitions)), jobs=jobs)
    return track_progress(writeups, "Deriving", len(definitions))


@cache
def _find_cached(targets: tuple[str, ...]) -> list[authoring.Definition]:
    return authoring.find_derivations(targets)


def _run_in_worker(targets: tuple[str, ...], timeout: float, index: int) -> Writeup:
    """Run derivation `index` of `targets`. A user's function cannot be pickled, so each worker loads it again."""
    return _find_cached(targets)[index].run(timeout)


def format_verdict_line(writeup: Writeup) -> str:
    line = f"{writeup.verdict:<9}  {writeup.id:<29} {to_plain_text(writeup.title)}"
    if not writeup.as_expected:
        return "\n    ".join([line, *format_failure(writeup).splitlines()])
    return f"{line} (false, as expected)" if writeup.verdict == Verdict.REFUTED else line


def format_summary(writeups: list[Writeup]) -> str:
    counts = ", ".join(
        f"{count} {verdict}" for verdict, count in Counter(writeup.verdict for writeup in writeups).items()
    )
    unexpected_count = sum(not writeup.as_expected for writeup in writeups)
    return f"{counts}; {f'{unexpected_count} not' if unexpected_count else 'all'} as expected"


def get_exit_status(writeups: list[Writeup]) -> int:
    return get_worst_status(
        UNDECIDED if writeup.verdict == Verdict.UNDECIDED else REFUTED
        for writeup in writeups
        if not writeup.as_expected
    )
