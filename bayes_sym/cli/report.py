"""`bayes-sym report`: run derivations and write their reports."""

from argparse import ArgumentParser, Namespace

from bayes_sym.cli import verify
from bayes_sym.cli.arguments import add_templates_option
from bayes_sym.cli.output import print_json, print_notice, print_text
from bayes_sym.reports.derivation_report import DEFAULT_FORMATS, parse_formats, write_reports


def configure(parser: ArgumentParser) -> None:
    verify.add_targets_argument(parser)
    parser.add_argument(
        "-o", "--output", default="output", metavar="DIR", help="the output directory (default: output)"
    )
    parser.add_argument(
        "--format", action="append", metavar="LIST", help="any of md,tex,html,pdf,ipynb (default: md,tex,html)"
    )
    add_templates_option(parser)


def run(options: Namespace) -> int:
    formats = parse_formats(options.format or DEFAULT_FORMATS)
    writeups = list(verify.run_derivations(options))
    paths = write_reports(writeups, options.output, formats, options.templates)
    for writeup in writeups:
        if not writeup.as_expected:
            print_notice(verify.format_verdict_line(writeup))
    if options.json:
        for path in paths:
            print_json({"path": str(path)})
    else:
        print_text(verify.format_summary(writeups))
        for path in paths:
            if path.parent == paths[0].parent and path.stem in ("index", "report"):
                print_text(f"wrote {path}")
    return verify.get_exit_status(writeups)
