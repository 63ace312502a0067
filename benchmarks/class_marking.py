"""Time `bayes-sym grade` on a synthetic class in which no two answers are the same text.

    python benchmarks/class_marking.py [STUDENTS ...] [--jobs N]

Six answers in ten are right. The others have one of the usual slips, or are wrong in no way that can be diagnosed.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

COIN = ["n, x integer", "0 <= x <= n", "n >= 1", "alpha, beta > 1"]
# The reference, its assumptions, a right answer and a wrong one. K stands for a number that no other answer has.
PROBLEMS = [
    ("x/n", COIN, "(K x)/(K n)", "(x + 1)/(n + K)"),
    ("(x+alpha-1)/(n+alpha+beta-2)", COIN, "(x+alpha+K-J)/(n+alpha+beta-2)", "(x+alpha+K-K)/(n+alpha+beta)"),
    ("theta | x ~ Beta(x+alpha, n-x+beta)", COIN, "Beta(x+alpha, n+K-(x+K)+beta)", "Beta(n-x+beta, x+alpha+K-K)"),
    (
        "B(alpha, beta)",
        ["alpha, beta > 0"],
        r"\frac{K\Gamma(\alpha)\Gamma(\beta)}{K\Gamma(\alpha+\beta)}",
        r"\frac{K\Gamma(\alpha+\beta)}{K\Gamma(\alpha)\Gamma(\beta)}",
    ),
    (
        "x/theta - (n-x)/(1-theta)",
        [*COIN[:2], "0 < theta < 1"],
        "K(x − nθ)/(Kθ(1 − θ))",
        "x/θ + K(n − x)/(K − Kθ)",
    ),
    ("49/235", [], "(49*K)/(235*K)", "0.2K"),
    (
        "exp(-(x-mu)^2/(2 sigma^2))/sqrt(2 pi sigma^2)",
        ["sigma > 0"],
        r"\frac{K}{K\sigma\sqrt{2\pi}} e^{-\frac{(x-\mu)^2}{2\sigma^2}}",
        r"e^{-\frac{K(x-\mu)^2}{2\cdot K\sigma^2}}",
    ),
    (
        "sum(x_i y_i)/(lambda + sum(x_i^2))",
        ["n integer", "n >= 2", "lambda > 0"],
        "sum(K x_i y_i)/(K lambda + K sum(x_i^2))",
        "sum(K x_i y_i)/sum(K x_i^2)",
    ),
    ("[m - 1.96 s, m + 1.96 s]", ["s > 0"], "m ± (1.96*K/K) s", "m ± 1.7K s"),
    ("p log(p/q)", ["0 < p < 1", "0 < q < 1"], "p log(K p) - p log(K q)", "p log(p) + p log(q) + log(K/K)"),
]


def write_class(directory: Path, students: int) -> Counter[str]:
    """Write the assignment and the responses, and return the marks that they should get."""
    tables = (
        f'[[problem]]\nid = "q{number}"\nanswer = {json.dumps(reference)}\nassume = {json.dumps(assume)}\n'
        for number, (reference, assume, _, _) in enumerate(PROBLEMS, 1)
    )
    (directory / "key.toml").write_text("".join(tables), "utf-8")
    rng, marks = random.Random(1), Counter[str]()
    with (directory / "class.csv").open("w", newline="", encoding="utf-8") as file:
        sheet = csv.writer(file)
        sheet.writerow(["student", *(f"q{number}" for number in range(1, len(PROBLEMS) + 1))])
        for student in range(students):
            unique_number, row = 30_001 + student, []
            for _, _, right, wrong in PROBLEMS:
                mark = "correct" if rng.random() < 0.6 else "incorrect"
                marks[mark] += 1
                row.append(
                    (right if mark == "correct" else wrong)
                    .replace("K", str(unique_number))
                    .replace("J", str(unique_number + 1))
                )
            sheet.writerow([f"s{student:05}", *row])
    return marks


def measure_grading(students: int, jobs: int | None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        expected = write_class(directory, students)
        command = [sys.executable, "-m", "bayes_sym", "grade", "key.toml", "class.csv", "--json"]
        command += [f"--jobs={jobs}"] if jobs else []
        start = time.perf_counter()
        with (directory / "marks.jsonl").open("w") as replies:
            process = subprocess.Popen(command, cwd=directory, stdout=replies)  # its progress bar shows on a terminal
            _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        with (directory / "marks.jsonl").open() as replies:
            marks = Counter(json.loads(line)["mark"] for line in replies)
    if status or marks != expected:
        raise SystemExit(f"expected {dict(expected)}, got {dict(marks)}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return f"| {students:,} × {len(PROBLEMS)} | {elapsed:.1f} s | {cpu_seconds:.1f} s | {megabytes:.0f} MB |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("students", nargs="*", type=int, default=[1000, 10_000])
    parser.add_argument("--jobs", type=int, help="default: as `grade` chooses")
    options = parser.parse_args()
    rows = [measure_grading(students, options.jobs) for students in options.students]
    print("| students × problems | elapsed | processor | peak memory |\n|--:|--:|--:|--:|", *rows, sep="\n")
