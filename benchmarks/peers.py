"""Run bayes-sym beside Math-Verify, Maxima and SymPy on the same cases, and print time next to accuracy.

The peers come from `pip install -r benchmarks/requirements.txt` and Debian's maxima and maxima-share.
"""

import argparse
import json
import math
import operator
import shutil
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import with_maxima
from measurement import COMMAND, ROOT, Case, format_json_lines, load_cases, run_process

CASE_DIRECTORY = ROOT / "tests/cases"
ANSWER_KEYS = ("reference", "answer", "assume")
MODEL_KEYS = ("likelihood", "prior", "parameter", "assume", "data")
TRUTH_VALUES = {"proved": True, "checked": True, "refuted": False}


class Run(NamedTuple):
    command: Sequence[object]
    input_text: str = ""


class Contestant(NamedTuple):
    name: str
    run: Run
    baseline: Run | None  # the start-up run, whose time is subtracted
    parse_output: Callable[[str], list[Any]]  # one result a case; None where it gave none


class Job(NamedTuple):
    title: str
    target_ratio: int
    expected: list[Any]
    ours: Contestant
    peer: Contestant
    is_equal: Callable[[Any, Any], bool] = operator.eq


def create_contestant(
    name: str, command: Sequence[object], cases: list[Case], keys: Sequence[str], get_result: Callable[[Any], Any]
) -> Contestant:
    """Return a contestant that reads `keys` of each case as JSON lines. Its baseline is an empty batch."""
    requests = format_json_lines([{key: case[key] for key in keys} for case in cases])
    return Contestant(
        name,
        Run(command, requests),
        Run(command),
        lambda output: [get_result(json.loads(line)) for line in output.splitlines()],
    )


def get_batch_command(subcommand: str) -> list[str]:
    return [COMMAND, subcommand, "--batch", "-", "--jobs", "1", "--json"]


def get_script_command(name: str, *arguments: str) -> list[object]:
    return [sys.executable, Path(__file__).with_name(name), *arguments]


def get_decided_mark(reply: Any) -> str | None:
    mark = reply["mark"] if isinstance(reply, dict) else reply
    return mark if mark in ("correct", "incorrect") else None


def create_sympy_contestant(task: str, cases: list[Case], keys: Sequence[str]) -> Contestant:
    command = get_script_command("with_sympy.py", task)
    contestant = create_contestant("SymPy", command, cases, keys, lambda result: result)
    return contestant._replace(baseline=Run([*command, "--parse-only"], contestant.run.input_text))


def create_answers_job(answers_path: Path) -> Job:
    cases = load_cases(answers_path)
    peer_command = get_script_command("with_math_verify.py")
    ours = create_contestant("bayes-sym", get_batch_command("check"), cases, ANSWER_KEYS, get_decided_mark)
    peer = create_contestant("Math-Verify", peer_command, cases, ANSWER_KEYS, get_decided_mark)
    return Job("checking unseen answers", 100, [case["expect"] for case in cases], ours, peer)


def create_pairs_job(answers_path: Path) -> Job:
    cases = [case for case in load_cases(answers_path) if with_maxima.translate_case(case)]
    command = get_script_command("without_caches.py")
    ours = create_contestant("bayes-sym", command, cases, ANSWER_KEYS, get_decided_mark)
    run, baseline = (Run(with_maxima.COMMAND, with_maxima.create_script(subset)) for subset in (cases, []))
    peer = Contestant("Maxima", run, baseline, with_maxima.parse_marks)
    return Job("pairs that Maxima can take, each alone", 2, [case["expect"] for case in cases], ours, peer)


def create_start_job(_: Path) -> Job:
    case = {"reference": r"\frac{x+1}{n+2}", "answer": "(1+x)/(2+n)"}
    ours = Contestant("bayes-sym", Run([COMMAND, "check", *case.values()]), None, lambda output: output.split()[:1])
    peer_command = get_script_command("with_math_verify.py")
    peer = create_contestant("Math-Verify", peer_command, [case], list(case), get_decided_mark)
    return Job("one check from a cold start", 5, ["correct"], ours, peer._replace(baseline=None))


def create_claims_job(_: Path) -> Job:
    cases, keys = load_cases(CASE_DIRECTORY / "claims.jsonl"), ("claim", "assume")
    command = get_batch_command("prove")
    ours = create_contestant("bayes-sym", command, cases, keys, lambda reply: TRUTH_VALUES.get(reply["verdict"]))
    peer = create_sympy_contestant("claims", cases, keys)
    return Job("scalar claims", 20, [case["truth"] for case in cases], ours, peer)


def create_matrices_job(_: Path) -> Job:
    from with_sympy_matrices import is_expressible

    from bayes_sym.parsing import read

    files = ("claims.jsonl", "further_claims.jsonl")
    cases = [case for name in files for case in load_cases(CASE_DIRECTORY / "matrices" / name)]
    cases, keys = [case for case in cases if is_expressible(read(case["claim"], case["assume"]))], ("claim", "assume")
    command = get_batch_command("prove")
    ours = create_contestant("bayes-sym", command, cases, keys, lambda reply: TRUTH_VALUES.get(reply["verdict"]))
    peer = create_sympy_contestant("matrices", cases, keys)
    return Job("matrix claims that SymPy can express", 10, [case["truth"] for case in cases], ours, peer)


def create_means_job(_: Path) -> Job:
    def is_close(value: str | float, expected: str) -> bool:
        return math.isclose(float(value), float(expected), rel_tol=1e-12)

    cases = [case for case in load_cases(CASE_DIRECTORY / "models.jsonl") if "mean" in case["expect"]]
    command = [*get_batch_command("derive"), "--results", "mean"]
    ours = create_contestant(
        "bayes-sym", command, cases, MODEL_KEYS, lambda reply: reply["results"]["mean"].get("value")
    )
    peer = create_sympy_contestant("means", cases, MODEL_KEYS)
    return Job("posterior means", 10, [case["expect"]["mean"] for case in cases], ours, peer, is_close)


JOBS = {
    "answers": create_answers_job,
    "pairs": create_pairs_job,
    "start": create_start_job,
    "claims": create_claims_job,
    "matrices": create_matrices_job,
    "means": create_means_job,
}


def measure_contestant(contestant: Contestant) -> tuple[float, list[Any]]:
    """Return the CPU seconds of one run less those of its baseline, and the results."""
    baseline_seconds = run_process(*contestant.baseline)[1].cpu_seconds if contestant.baseline else 0.0
    output, usage = run_process(*contestant.run)
    return usage.cpu_seconds - baseline_seconds, contestant.parse_output(output)


def format_cells(job: Job, seconds: float, results: list[Any]) -> str:
    """Return the table cells for the time a case, and the counts of right, wrong and missing results."""
    pairs = zip(results, job.expected, strict=True)
    matches = [job.is_equal(result, expected) for result, expected in pairs if result is not None]
    counts = (matches.count(True), matches.count(False), len(results) - len(matches))
    return f"{1000 * seconds / len(results):,.2f} | " + " | ".join(map(str, counts))


def run_job(job: Job, round_count: int) -> bool:
    """Run both sides alternately, print their median times, and return whether the target ratio is met."""
    measure_contestant(job.ours)  # compiles the bytecode
    rounds = [(measure_contestant(job.ours), measure_contestant(job.peer)) for _ in range(round_count)]
    ours, peer = ((median(seconds for seconds, _ in side), side[0][1]) for side in zip(*rounds, strict=True))
    ratio = peer[0] / ours[0]
    target = f"{job.target_ratio}×" + ("" if ratio >= job.target_ratio else " (missed)")
    print(f"| {job.title} ({len(job.expected)}) | bayes-sym | {format_cells(job, *ours)} | {ratio:,.1f}× | {target} |")
    print(f"| | {job.peer.name} | {format_cells(job, *peer)} | | |", flush=True)
    return ratio >= job.target_ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=JOBS, help="one job; repeatable (default: all)")
    parser.add_argument(
        "--answers", type=Path, default=CASE_DIRECTORY / "untuned/answers.jsonl", help="a file of labelled answers"
    )
    parser.add_argument("--rounds", type=int, default=5, help="how often each side runs (default: 5)")
    options = parser.parse_args()
    if not (find_spec("math_verify") and shutil.which("maxima")):
        parser.error(f"a peer is missing. {__doc__.splitlines()[-1]}")
    print("| job (cases) | by | ms a case | right | wrong | no result | faster by | target |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    targets_met = [run_job(JOBS[name](options.answers), options.rounds) for name in options.only or JOBS]
    return int(not all(targets_met))


if __name__ == "__main__":
    sys.exit(main())
