"""Time each command, as a whole process, on new input of a usual size and of ten times that size."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from measurement import COMMAND, run_process

Job = Callable[[Path, int], list[object]]


def _write_batch(directory: Path, requests: list[dict[str, object]]) -> list[object]:
    (directory / "batch.jsonl").write_text("".join(json.dumps(request) + "\n" for request in requests))
    return ["--batch", directory / "batch.jsonl"]


def prepare_answers(directory: Path, size: int) -> list[object]:
    """`check --batch`: answers, each to a problem of its own, half of them wrong"""
    pairs = [(rf"\frac{{x+\alpha+{k}}}{{n+{k}}}", f"(alpha + {k + k % 2} + x)/({k} + n)") for k in range(size)]
    return [
        "check",
        *_write_batch(directory, [{"reference": a, "answer": b, "assume": ["n, alpha > 0"]} for a, b in pairs]),
    ]


def prepare_terms(directory: Path, size: int) -> list[object]:
    """`check`: terms in one answer"""
    parts = [f"{k + 2} x^{k} y" for k in range(size)]
    return ["check", " + ".join(parts), " + ".join(reversed(parts))]


def prepare_claims(directory: Path, size: int) -> list[object]:
    """`prove --batch`: Gamma integrals"""
    texts = [f"integral(t^(a-1) exp(-{k + 2} t), t, 0, inf) = Gamma(a)/{k + 2}^a" for k in range(size)]
    return ["prove", *_write_batch(directory, [{"claim": text, "assume": ["a > 0"]} for text in texts])]


def prepare_observations(directory: Path, size: int) -> list[object]:
    """`derive`: observations of a conjugate model"""
    (directory / "data.csv").write_text("x\n" + "".join(f"{k * 7919 % 1000 / 100}\n" for k in range(size)))
    return [
        "derive",
        "--likelihood",
        "x ~ Normal(m, 4)",
        "--prior",
        "m ~ Normal(0, 9)",
        "--data",
        directory / "data.csv",
    ]


def prepare_steps(directory: Path, size: int) -> list[object]:
    """`audit`: equations in one document"""
    equations = [rf"Then $$(x + {k})^2 - {k * k} = x (x + {2 * k})$$" for k in range(1, size + 1)]
    (directory / "notes.md").write_text("\n\n".join(equations))
    return ["audit", directory / "notes.md"]


JOBS: dict[Job, int] = {
    prepare_answers: 1000,
    prepare_terms: 50,
    prepare_claims: 100,
    prepare_observations: 10_000,
    prepare_steps: 200,
}


def _measure_command(arguments: list[object]) -> str:
    output, usage = run_process([COMMAND, *arguments, "--json"])
    if not output or '"error"' in output or '"unreadable"' in output:
        sys.exit(f"{arguments[0]} failed: {output[:300]}")
    return f"{usage.cpu_seconds:.2f} | {usage.megabytes:.0f}"


def main() -> None:
    print("| job | size | CPU, s | MB | at ten times the size: CPU, s | MB |")
    print("|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as scratch:
        directory = Path(scratch)
        for job, size in JOBS.items():
            small, large = (_measure_command(job(directory, count)) for count in (size, 10 * size))
            print(f"| {job.__doc__} | {size:,} | {small} | {large} |", flush=True)
        for command in (["verify"], ["report", "-o", directory / "output"]):
            print(f"| `{command[0]}`: the bundled derivations | all | {_measure_command(command)} | | |", flush=True)


if __name__ == "__main__":
    main()
