"""Measure the latency of `bayes-sym serve` on loopback, while a class types and one answer runs to its timeout.

    python benchmarks/serving.py [--students N] [--seconds S]

Each student types an answer that nobody else has, requests a preview after every key, submits it, and reads the
verdict for two seconds. Throughout, one more student resubmits an answer that reaches the timeout.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlsplit

from class_marking import PROBLEMS, write_class
from measurement import COMMAND

KEY_INTERVAL = (0.15, 0.35)  # seconds between keys: about 50 words a minute
READING_SECONDS = 2
WARM_UP_SECONDS = 5
SLOW_ANSWER = "int_0^1 int_0^1 int_0^1 int_0^1 int_0^1 sin(x t + u v w s)/(n + t + u + v) dt du dv dw ds"
TARGETS = {"preview": 50, "check": 200}  # milliseconds at the 95th percentile


def post_answer(connection: HTTPConnection, path: str, answer: str) -> tuple[float, dict]:
    """Return the milliseconds that the request took, and its reply."""
    start = time.perf_counter()
    connection.request("POST", path, json.dumps({"answer": answer}).encode())
    response = connection.getresponse()
    reply = json.load(response)
    if response.status != 200:
        raise SystemExit(f"{path} replied {response.status} to {answer}: {reply}")
    return 1000 * (time.perf_counter() - start), reply


def simulate_student(address: str, student: int, deadline: float) -> list[tuple[str, float]]:
    """Return the kind and the latency of each request that the student starts before `deadline`."""
    rng, connection, latencies = random.Random(student), HTTPConnection(address, timeout=60), []
    while time.monotonic() < deadline:
        number, unique_number = rng.randrange(len(PROBLEMS)) + 1, rng.randrange(30_000, 90_000)
        expected_mark = "correct" if rng.random() < 0.6 else "incorrect"
        answer = PROBLEMS[number - 1][2 if expected_mark == "correct" else 3]
        answer = answer.replace("K", str(unique_number)).replace("J", str(unique_number + 1))
        for length in range(1, len(answer) + 1):
            time.sleep(rng.uniform(*KEY_INTERVAL))
            if time.monotonic() >= deadline:
                return latencies
            latencies.append(
                ("preview", post_answer(connection, f"/api/problems/{number}/preview", answer[:length])[0])
            )
        latency, reply = post_answer(connection, f"/api/problems/{number}", answer)
        if reply["mark"] != expected_mark:
            raise SystemExit(f"expected {expected_mark} for {answer}, got {reply['mark']}")
        latencies.append(("check", latency))
        time.sleep(READING_SECONDS)
    return latencies


def submit_slow_answers(address: str, deadline: float) -> None:
    connection = HTTPConnection(address, timeout=300)
    while time.monotonic() < deadline:
        feedback = post_answer(connection, "/api/problems/1", SLOW_ANSWER)[1]["feedback"]
        if "time limit" not in feedback:
            raise SystemExit(f"the slow answer did not reach the timeout: {feedback}")


def measure_latencies(student_count: int, seconds: float) -> list[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as directory:
        write_class(Path(directory), 0)
        command = [COMMAND, "serve", "key.toml", "--port=0", "--json"]
        with subprocess.Popen(command, cwd=directory, stdout=subprocess.PIPE) as server:
            try:
                address = urlsplit(json.loads(server.stdout.readline())["url"]).netloc
                time.sleep(WARM_UP_SECONDS)
                deadline = time.monotonic() + seconds
                with ThreadPoolExecutor(student_count + 1) as threads:
                    slow_student = threads.submit(submit_slow_answers, address, deadline)
                    students = [threads.submit(simulate_student, address, i, deadline) for i in range(student_count)]
                    slow_student.result()
                    return [latency for student in students for latency in student.result()]
            finally:
                server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, choices=range(10, 101), metavar="N", default=30, help="10 to 100")
    parser.add_argument("--seconds", type=int, choices=range(20, 301), metavar="S", default=40, help="20 to 300")
    options = parser.parse_args()
    all_latencies = measure_latencies(options.students, options.seconds)
    print("| request | count | median | 95th percentile | target |\n|---|--:|--:|--:|--:|")
    for kind, target in TARGETS.items():
        values = [latency for latency_kind, latency in all_latencies if latency_kind == kind]
        times = (median(values), quantiles(values, n=20)[-1], target)
        print(f"| {kind} | {len(values):,} | " + " | ".join(f"{value:.0f} ms" for value in times) + " |")
