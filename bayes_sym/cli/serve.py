"""`bayes-sym serve`: start the local page, and print its address."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from bayes_sym.cli.arguments import add_jobs_option
from bayes_sym.cli.output import OK, Reply, print_reply
from bayes_sym.runtime.timeouts import MAX_DEFAULT_JOBS
from bayes_sym.web.server import DEFAULT_HOST, DEFAULT_PORT, serve


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT.toml", nargs="?", help="serve a practice page for it")
    parser.add_argument("--host", default=DEFAULT_HOST, metavar="H", help=f"listen on H (default: {DEFAULT_HOST})")
    port_help = f"listen on port N; 0 selects a free one (default: {DEFAULT_PORT})"
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, metavar="N", help=port_help)
    allow_help = "another name under which the server is reached; repeatable"
    parser.add_argument("--allow-host", action="append", default=[], metavar="NAME", help=allow_help)
    add_jobs_option(parser, MAX_DEFAULT_JOBS)


def run(options: Namespace) -> int:
    keywords = {name: getattr(options, name) for name in ("host", "port", "jobs", "timeout")}
    with serve(options.assignment, allowed_hosts=options.allow_host, block=False, **keywords) as server:
        print_reply(Reply({"url": server.url}, f"Serving at {server.url} (Ctrl+C stops it)"), options)
        with suppress(KeyboardInterrupt):
            server.wait()
    return OK
