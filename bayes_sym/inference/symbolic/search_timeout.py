"""A timeout for an optional search, after which the calculation continues."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from bayes_sym.runtime.timeouts import SizeLimitError, TimeLimitError, checkpoint, get_remaining_seconds, time_limit

_MAX_REMAINING_SECONDS = 60


@contextmanager
def limit_search_time(fraction: float = 0.3) -> Iterator[None]:
    """Run the block for at most `fraction` of the remaining time. Suppress its timeout or size-limit error."""
    try:
        with time_limit(fraction * min(get_remaining_seconds(), _MAX_REMAINING_SECONDS)):
            yield
    except (TimeLimitError, SizeLimitError):
        checkpoint()
