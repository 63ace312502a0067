"""Measure whole commands: the CPU time and peak memory of a process and of its descendants."""

import ctypes
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

Case = dict[str, Any]

ROOT = Path(__file__).resolve().parents[1]
TIMEOUT = 10.0  # CPU seconds a case, for bayes-sym and for each peer
_PR_SET_CHILD_SUBREAPER = 36
COMMAND = str(Path(sys.executable).with_name("bayes-sym"))


class Usage(NamedTuple):
    cpu_seconds: float
    megabytes: float  # of the largest process


def load_cases(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def format_json_lines(cases: Sequence[Case]) -> str:
    return "".join(json.dumps(case) + "\n" for case in cases)


def run_process(command: Sequence[object], input_text: str = "") -> tuple[str, Usage]:
    """Run `command` with `input_text` on standard input. Return its standard output and its resource usage."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with TemporaryFile("w+", encoding="utf-8") as input_file:
        input_file.write(input_text)
        input_file.seek(0)
        arguments = list(map(str, command))
        _adopt_orphans()
        with subprocess.Popen(arguments, stdin=input_file, stdout=subprocess.PIPE, env=environment) as process:
            output = process.stdout.read().decode() if process.stdout else ""
            return output, _wait_for_children()


def _adopt_orphans() -> None:
    """Become the parent of each worker that outlives its own. Only Linux can; elsewhere its time is not counted."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _wait_for_children() -> Usage:
    """Wait for every child of this process, and return their total usage."""
    usages = []
    with suppress(ChildProcessError):
        while True:
            usages.append(os.wait3(0)[2])
    megabytes = max(usage.ru_maxrss for usage in usages) / (2**20 if sys.platform == "darwin" else 2**10)
    return Usage(sum(usage.ru_utime + usage.ru_stime for usage in usages), megabytes)


def serve_batch(solve: Callable[[Case], Any]) -> None:
    """Print `solve(case)` as JSON for each line of standard input. This makes a library into a batch command."""
    for line in sys.stdin:
        print(json.dumps(solve(json.loads(line))))
