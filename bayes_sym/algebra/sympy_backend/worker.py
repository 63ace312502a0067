"""SymPy runs in a worker process, which is reused between tasks and killed when a task exceeds its timeout."""

from __future__ import annotations

import atexit
import os
import sys
from importlib import import_module
from typing import Any

from bayes_sym.runtime.process_pool import Worker, WorkerExitError
from bayes_sym.runtime.timeouts import TimeLimitError, checkpoint, get_remaining_seconds

MAX_TASK_SECONDS = 60.0  # applies where the caller has set no shorter timeout
MAX_MEMORY_BYTES = 900 * 2**20

_TASK_MODULE = "bayes_sym.algebra.sympy_backend.tasks"
_idle_workers: list[Worker] = []  # a thread removes a worker from this list while it uses it


def run_task(task: str, *args: object) -> Any:
    """Return the result of the SymPy task named `task`, or None if it fails. Raise past the caller's timeout."""
    checkpoint()
    try:
        worker = _idle_workers.pop()
    except IndexError:
        worker = Worker(_initialize_worker)
    try:
        return worker.call(_call_task, task, args, timeout=min(get_remaining_seconds(), MAX_TASK_SECONDS))
    except (TimeLimitError, WorkerExitError):
        checkpoint()
        return None
    finally:
        _idle_workers.append(worker)


@atexit.register
def _close_workers() -> None:
    while _idle_workers:
        _idle_workers.pop().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle_workers.clear)


def _initialize_worker() -> None:
    """Limit the worker's memory, and import SymPy before any task's timeout starts."""
    if sys.platform == "linux":
        import resource

        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= soft_limit < MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, hard_limit))
    import_module(_TASK_MODULE)


def _call_task(task: str, args: tuple[object, ...]) -> object:
    function = getattr(import_module(_TASK_MODULE), task)
    try:
        return function(*args)
    except Exception:  # SymPy signals failure with exceptions of every type
        return None
