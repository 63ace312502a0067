"""Worker processes. Unlike multiprocessing, they are never forked and never run the user's script again."""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from functools import partial
from itertools import chain, islice
from math import inf
from typing import Any, TypeVar

from bayes_sym.runtime.garbage_collection import reduce_gc_frequency
from bayes_sym.runtime.timeouts import MAX_DEFAULT_JOBS, TimeLimitError, charge_cpu_time, get_wall_clock_timeout

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER_SCRIPT = (
    "import sys; sys.path[:] = sys.argv[1:]; from bayes_sym.runtime.process_pool import _serve_tasks; _serve_tasks()"
)
_HAS_CPU_TIMER = hasattr(signal, "setitimer")  # Windows has none


class WorkerExitError(ChildProcessError):
    """A worker process exited without a reply."""


class Worker:
    """A Python process that runs importable functions, one at a time. After a kill, the next call starts another.

    `initializer` runs in each new process, outside any timeout.
    """

    def __init__(self, initializer: Callable[[], None] | None = None) -> None:
        self._initializer = initializer
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, function: Callable[..., Result], *args: Any, timeout: float = inf) -> Result:
        """Return `function(*args)` or raise its exception, and charge its CPU time to the caller's timeout.

        After `timeout` seconds of CPU time the process is killed and `TimeLimitError` is raised.
        """
        if timeout <= 0:
            raise TimeLimitError
        task = pickle.dumps((function, args))
        process: Any = self._ensure_process()
        start = time.monotonic()
        try:
            pickle.dump((task, timeout), process.stdin)
            process.stdin.flush()
            succeeded, outcome, cpu_seconds = pickle.load(process.stdout)
        except BaseException as error:
            self.close()
            if not isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise
            exceeded_cpu_time = _HAS_CPU_TIMER and process.returncode == -signal.SIGPROF
            if exceeded_cpu_time or time.monotonic() - start >= _get_elapsed_timeout(timeout):
                charge_cpu_time(timeout)
                raise TimeLimitError from None
            raise WorkerExitError(f"a worker process ended unexpectedly, with status {process.returncode}") from None
        charge_cpu_time(cpu_seconds)
        if succeeded:
            return outcome
        raise outcome

    def start(self) -> None:
        """Start and initialize the process now, if there is none, rather than in the next call."""
        self._ensure_process()

    def _ensure_process(self) -> "subprocess.Popen[bytes]":
        """Return the running process, starting and initializing one if there is none."""
        if self._process is not None and self._process.poll() is None:
            return self._process
        self.close()
        command = [sys.executable, "-c", _WORKER_SCRIPT, *map(os.fspath, sys.path)]
        process = self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if self._initializer:
            Context().run(self.call, self._initializer)  # an empty context has no timeout to charge
        return process

    def kill(self) -> None:
        """Kill the process. Another thread may be waiting for its reply."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        """Kill the process, close its pipes and wait for it."""
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:
                pass


def _get_elapsed_timeout(timeout: float) -> float:
    """Return the wall-clock limit of a task whose CPU timeout is `timeout`."""
    return get_wall_clock_timeout(timeout) if _HAS_CPU_TIMER else timeout


@contextmanager
def _exit_on_timeout(timeout: float) -> Iterator[None]:
    """End this process after `timeout` seconds of CPU time, even inside one long C call or without its parent."""
    if timeout == inf:
        yield
        return
    with open(os.devnull, "w") as null_file:
        faulthandler.dump_traceback_later(_get_elapsed_timeout(timeout), exit=True, file=null_file)
        if _HAS_CPU_TIMER:
            signal.setitimer(signal.ITIMER_PROF, timeout)  # the default action of SIGPROF ends the process
        try:
            yield
        finally:
            if _HAS_CPU_TIMER:
                signal.setitimer(signal.ITIMER_PROF, 0)
            faulthandler.cancel_dump_traceback_later()


def _run_task(task: bytes, timeout: float) -> bytes:
    """Return the pickled reply to `task`: whether it succeeded, its result or exception, and its CPU time."""
    try:
        function, args = pickle.loads(task)
        start = time.process_time()
        with _exit_on_timeout(timeout):
            result = function(*args)
        return pickle.dumps((True, result, time.process_time() - start))
    except Exception as error:
        import traceback

        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return pickle.dumps((False, error, 0.0))


def _serve_tasks() -> None:
    """Run the tasks that arrive on standard input, until it is closed."""
    reduce_gc_frequency()
    # Only replies go to the pipe: whatever a task prints is redirected to standard error.
    reply_pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            reply = _run_task(*pickle.load(sys.stdin.buffer))
            sys.stdout.flush()
            reply_pipe.write(reply)
            reply_pipe.flush()


def choose_job_count(item_count: int, items_per_job: int) -> int:
    """Return the default number of processes, where it takes `items_per_job` items to repay starting one."""
    return min(os.cpu_count() or 1, MAX_DEFAULT_JOBS, 1 + item_count // items_per_job)


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], *, jobs: int = 1, chunk: int = 1
) -> Iterator[Result]:
    """Map `function` over `items` in `jobs` processes, `chunk` items a task. One job runs in this process."""
    return map(function, items) if jobs <= 1 else map_chunks(partial(_map_chunk, function), items, jobs, chunk)


def _map_chunk(function: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    return [function(item) for item in items]


def map_chunks(
    function: Callable[[list[Item]], list[Result]], items: Iterable[Item], jobs: int, chunk: int
) -> Iterator[Result]:
    """Apply `function` to lists of `chunk` items in `jobs` processes, and yield the items of its results in order."""
    iterator = iter(items)
    parts = iter(lambda: list(islice(iterator, chunk)), [])
    return chain.from_iterable(map(function, parts)) if jobs <= 1 else _map_in_workers(function, parts, jobs)


def _map_in_workers(
    function: Callable[[list[Item]], list[Result]], parts: Iterator[list[Item]], jobs: int
) -> Iterator[Result]:
    from concurrent.futures import Future, ThreadPoolExecutor

    workers = [Worker() for _ in range(jobs)]
    idle_workers = deque(workers)

    def run_chunk(part: list[Item]) -> list[Result]:
        worker = idle_workers.pop()
        try:
            return worker.call(function, part)
        finally:
            idle_workers.append(worker)

    threads = ThreadPoolExecutor(jobs)
    pending: deque[Future[list[Result]]] = deque()
    try:
        for part in parts:
            pending.append(threads.submit(run_chunk, part))
            # A long queue keeps the other workers busy while the oldest task is slow.
            while pending and (pending[0].done() or len(pending) >= 32 * jobs):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.kill()
        threads.shutdown()
        for worker in workers:
            worker.close()
