"""`bayes-sym gradescope`: build an autograder, or run it on one submission."""

from argparse import ArgumentParser, Namespace

from bayes_sym.cli.output import Reply, print_reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT.toml")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: autograder.zip, or results.json")
    parser.add_argument(
        "--submission",
        metavar="DIR",
        help="mark the files in this directory as the autograder would, and write its results",
    )


def run(options: Namespace) -> int:
    from bayes_sym.grading.lms.gradescope import gradescope, write_results

    if options.submission:
        path = write_results(options.assignment, options.submission, options.output or "results.json", options.timeout)
    else:
        path = gradescope(options.assignment, options.output or "autograder.zip", timeout=options.timeout)
    return print_reply(Reply({"path": str(path)}, f"Wrote {path}"), options)
