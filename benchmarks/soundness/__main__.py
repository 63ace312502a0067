"""Run seeded claims and answers against `prove`, `check` and the kernel alone. Exits 1 on any wrong verdict."""

import argparse
import sys
from functools import partial

from bayes_sym.runtime.process_pool import map_in_order
from benchmarks.soundness.runner import GENERATORS, print_report, run_case


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soundness", description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    parser.add_argument("--generator", choices=GENERATORS, help="use only this generator")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="also list the cases that are not decided")
    options = parser.parse_args()
    seeds = range(options.start, options.start + options.count)
    results = map_in_order(partial(run_case, generator=options.generator), seeds, jobs=options.jobs, chunk=100)
    return int(print_report(results, verbose=options.verbose) > 0)


sys.exit(main())
