"""A bounded queue in front of a fixed number of worker processes, for use from an event loop."""

from __future__ import annotations

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

from bayes_sym.runtime.process_pool import Worker

_KILL_INTERVAL = 0.05  # seconds


class QueueFullError(Exception):
    """The pool already holds its maximum number of waiting tasks."""


class _Task(NamedTuple):
    future: Future[Any]
    function: Callable[..., Any]
    args: tuple[Any, ...]
    timeout: float


class WorkerPool:
    """One thread drives each worker, and replaces its process as soon as it has died."""

    def __init__(self, size: int, max_waiting: int, initializer: Callable[[], None] | None = None) -> None:
        self._max_waiting = max_waiting
        self._tasks: queue.SimpleQueue[_Task | None] = queue.SimpleQueue()
        self._is_closed = False
        self._workers = [Worker(initializer) for _ in range(size)]
        self._threads = [threading.Thread(target=self._run_tasks, args=(each,), daemon=True) for each in self._workers]
        for thread in self._threads:
            thread.start()

    async def call(self, function: Callable[..., Any], *args: Any, timeout: float) -> Any:
        """Return `function(*args)` as `Worker.call` does. Raise `QueueFullError` at once if the queue is full."""
        if self._tasks.qsize() >= self._max_waiting:
            raise QueueFullError
        future: Future[Any] = Future()
        self._tasks.put(_Task(future, function, args, timeout))
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        """Kill the workers, including busy ones, and fail the tasks that are waiting."""
        self._is_closed = True
        for _ in self._threads:
            self._tasks.put(None)
        for worker, thread in zip(self._workers, self._threads, strict=True):
            while thread.is_alive():  # the thread may start a process just after a kill
                worker.kill()
                thread.join(_KILL_INTERVAL)
            worker.close()

    def _run_tasks(self, worker: Worker) -> None:
        while task := self._wait_for_task(worker):
            if not task.future.set_running_or_notify_cancel():
                continue
            try:
                if self._is_closed:
                    raise ChildProcessError("the server is shutting down")
                task.future.set_result(worker.call(task.function, *task.args, timeout=task.timeout))
            except Exception as error:
                task.future.set_exception(error)

    def _wait_for_task(self, worker: Worker) -> _Task | None:
        if not self._is_closed:
            with suppress(Exception):  # the next task starts the process again, and reports the error
                worker.start()
        return self._tasks.get()
