"""Cooperative timeouts, counted in CPU time so that a busy machine changes no verdict.

Long loops call `checkpoint`, and the size of each library call is bounded beforehand. Signals are not used, because
they do not reach threads.
"""

import sys
from contextvars import ContextVar
from math import inf
from time import monotonic, thread_time

DEFAULT_TIMEOUT = 10.0
MAX_DEFAULT_JOBS = 4  # the number of processes that a command may start by default

# Reading the CPU clock is a system call, so it is done at most once in this many seconds.
_POLL_INTERVAL = 0.02


class TimeLimitError(Exception):
    """The timeout has expired. The built-in TimeoutError is an OSError, which handlers of file errors would catch."""


class WorkLimitError(TimeLimitError):
    """The budget of a `work_limit` is used up."""


class SizeLimitError(Exception):
    """A number or polynomial would exceed a size limit; the message names the limit."""


def get_wall_clock_timeout(cpu_seconds: float) -> float:
    """Return the elapsed time after which work with a CPU timeout of `cpu_seconds` is stopped in any case."""
    return 20 * cpu_seconds + 60


class _CpuClock:
    """The CPU time of one item: that of its thread and of its worker processes, without imports."""

    __slots__ = ("seconds", "_thread_time", "_module_count")

    def __init__(self) -> None:
        self.seconds = 0.0
        self._thread_time = thread_time()
        self._module_count = len(sys.modules)

    def read(self) -> float:
        """Return the seconds used. The interval since the previous call is not counted if it imported a module."""
        now, module_count = thread_time(), len(sys.modules)
        if module_count == self._module_count:
            self.seconds += now - self._thread_time
        self._thread_time, self._module_count = now, module_count
        return self.seconds


class time_limit:
    """Limit the work inside a `with` block to `seconds` of CPU time. An inner limit never extends an outer one."""

    __slots__ = ("seconds", "clock", "cpu_deadline", "wall_deadline", "next_poll", "_token")

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def __enter__(self) -> None:
        outer, now = _active_limit.get(), monotonic()
        self.clock: _CpuClock = outer.clock if outer else _CpuClock()
        self.cpu_deadline: float = outer.cpu_deadline if outer else self.seconds
        self.wall_deadline: float = outer.wall_deadline if outer else now + get_wall_clock_timeout(self.seconds)
        if outer and self.seconds < outer.cpu_deadline - self.clock.seconds:
            self.cpu_deadline = min(self.clock.read() + self.seconds, outer.cpu_deadline)
        regular_poll = outer.next_poll if outer else now + _POLL_INTERVAL
        self.next_poll: float = min(regular_poll, now + self.cpu_deadline - self.clock.seconds)
        self._token = _active_limit.set(self)

    def __exit__(self, *_: object) -> None:
        _active_limit.reset(self._token)


_active_limit: ContextVar[time_limit | None] = ContextVar("active_limit", default=None)


class work_limit:
    """Leave a `with` block, without an error, once its calls of `checkpoint` have cost `budget` units.

    Unlike a timeout, it ends the block at the same point on every machine. An inner limit never extends an outer one.
    """

    __slots__ = ("budget", "remaining", "_token")

    def __init__(self, budget: int) -> None:
        self.budget = budget

    def __enter__(self) -> None:
        if outer := _active_work_limit.get():
            self.budget = min(self.budget, outer.remaining)
        self.remaining: int = self.budget
        self._token = _active_work_limit.set(self)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        _active_work_limit.reset(self._token)
        checkpoint(self.budget - self.remaining)
        return isinstance(error, WorkLimitError)


_active_work_limit: ContextVar[work_limit | None] = ContextVar("active_work_limit", default=None)


def checkpoint(cost: int = 1) -> None:
    """Charge `cost` to the active `work_limit`. Raise `TimeLimitError` if that or the active timeout has expired."""
    if (work := _active_work_limit.get()) is not None:
        work.remaining -= cost
        if work.remaining < 0:
            raise WorkLimitError
    limit = _active_limit.get()
    if limit is not None and monotonic() >= limit.next_poll:
        remaining = get_remaining_seconds()
        if remaining <= 0:
            raise TimeLimitError
        limit.next_poll = monotonic() + min(_POLL_INTERVAL, remaining)


def get_remaining_seconds() -> float:
    """Return the CPU time until the active timeout expires, to within `_POLL_INTERVAL`; infinity if there is none."""
    limit = _active_limit.get()
    if limit is None:
        return inf
    now = monotonic()
    used_seconds = limit.clock.seconds if now < limit.next_poll else limit.clock.read()
    return min(limit.cpu_deadline - used_seconds, limit.wall_deadline - now)


def charge_cpu_time(seconds: float) -> None:
    """Count `seconds`, which a worker process spent for this thread, against the active timeout."""
    if limit := _active_limit.get():
        limit.clock.seconds += seconds
        limit.next_poll = -inf
