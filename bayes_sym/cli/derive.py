"""`bayes-sym derive`: the estimates, posterior and predictive of one model, or of a batch of them."""

from argparse import ArgumentParser, Namespace
from typing import Any

from bayes_sym.cli.arguments import add_assume_option, add_batch_options, add_templates_option
from bayes_sym.cli.output import EXIT_STATUSES, REFUTED, Reply, print_notice, print_reply
from bayes_sym.inference.analysis.pipeline import derive
from bayes_sym.inference.results.calculation import Calculation
from bayes_sym.runtime.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--likelihood",
        action="append",
        metavar="L",
        help="'x ~ Poisson(theta)' or 'p(x|theta) = ...'; one for each sample",
    )
    parser.add_argument(
        "--prior", action="append", default=[], metavar="P", help=r"'theta ~ Gamma(a, b)' or 'p(theta) \propto ...'"
    )
    parser.add_argument("--parameter", metavar="T", help="the unknown, such as 'theta' or 'mu, sigma^2'")
    add_assume_option(parser)
    parser.add_argument("--data", nargs="+", metavar="X", help="numbers, columns such as x=1,2 y=3,4, or a file")
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="NAME",
        help="the file's column; y=NAME where there are several",
    )
    parser.add_argument(
        "--query", action="append", default=[], metavar="Q", help="such as 'P(a > b | D)' or 'E[1/theta | D]'"
    )
    parser.add_argument(
        "--hypothesis",
        action="append",
        default=[],
        dest="hypotheses",
        metavar="H",
        help="one of several to compare, such as 'H0: theta = 1/2' or 'H1: theta ~ Beta(1, 1)'",
    )
    parser.add_argument("--hypothesis-probabilities", metavar="P", help="such as 0.9,0.1 (default: equal)")
    parser.add_argument("--level", default="0.95", metavar="P", help="of the credible intervals (default: 0.95)")
    parser.add_argument("--results", metavar="NAMES", help="only these, such as mean,variance")
    parser.add_argument("--steps", action="store_true", help="print the steps too")
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="write a report: a .md, .tex, .html or .pdf file, or a directory"
    )
    add_templates_option(parser)
    add_batch_options(parser, "likelihood, prior, parameter, assume, data, query")


def run(options: Namespace) -> int:
    if options.batch is not None:
        from bayes_sym.cli.batch import run_batch

        if options.likelihood or options.output:
            raise InputError("--batch goes with neither --likelihood nor -o")
        return run_batch(options, _process_request, _build_error_record)
    if options.likelihood is None:
        raise InputError("give --likelihood, such as 'x ~ Bernoulli(theta)', or --batch FILE")
    calculation = _run_derivation({"likelihood": options.likelihood}, options)
    status = print_reply(_build_reply(calculation, options), options)
    if options.output:
        from bayes_sym.reports.derivation_report import write_report

        print_notice(f"wrote {write_report(calculation.writeup, options.output, options.templates)[0]}")
    return status


def _process_request(request: dict[str, Any], options: Namespace) -> Reply:
    """Return the reply to one line of a batch."""
    from bayes_sym.cli.batch import get_text, get_text_list

    arguments = {
        key: request[key]
        for key in ("data", "column", "hypothesis_probabilities")
        if request.get(key) not in (None, [])
    }
    arguments |= {key: get_text(request, key) for key in ("parameter", "level") if request.get(key)}
    arguments |= {
        key: get_text_list(request, key) for key in ("prior", "results", "query", "hypotheses") if request.get(key)
    }
    arguments |= {
        "likelihood": get_text_list(request, "likelihood") or get_text(request, "likelihood"),
        "assume": [*options.assume, *get_text_list(request, "assume")],
    }
    return _build_reply(_run_derivation(arguments, options), options)


def _run_derivation(arguments: dict[str, Any], options: Namespace) -> Calculation:
    """Call `derive` with `arguments`, which take precedence over the command-line `options`."""
    keys = ("prior", "parameter", "assume", "query", "hypotheses", "hypothesis_probabilities", "level", "results")
    defaults = {key: getattr(options, key) for key in (*keys, "timeout")}
    data = " ".join(options.data) if options.data else None
    defaults |= {"data": data, "column": _parse_column_options(options.column), "plots": bool(options.output)}
    return derive(**defaults | arguments)


def _parse_column_options(choices: list[str]) -> str | dict[str, str] | None:
    if len(choices) == 1 and not choices[0].partition("=")[2]:
        return choices[0]
    if any("=" not in choice for choice in choices):
        raise InputError("with several columns, write each as NAME=HEADING, such as y=height")
    return dict(choice.split("=", 1) for choice in choices) or None


def _build_reply(calculation: Calculation, options: Namespace) -> Reply:
    status = REFUTED if calculation.improper else EXIT_STATUSES[calculation.verdict]
    if options.json:
        return Reply(calculation.as_json(), "", status)
    if not options.steps:
        return Reply({}, str(calculation), status)
    from bayes_sym.reports.terminal import format_writeup

    return Reply({}, f"{format_writeup(calculation.writeup)}\n\n{calculation}", status)


def _build_error_record(_: str) -> dict[str, Any]:
    return {"improper": None, "results": {}}
