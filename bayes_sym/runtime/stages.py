"""Process several items one stage at a time.

The code of one stage stays in the processor's caches, where that of all stages does not. For marking, this saves
a quarter of the time.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from bayes_sym.runtime.timeouts import get_remaining_seconds, time_limit


def map_in_stages(stages: Sequence[Callable[[Any], Any]], items: Iterable[Any], timeout: float) -> list[Any]:
    """Pass each of `items` through `stages`, within `timeout` seconds for all stages of one item.

    An item leaves at the first stage that returns `None` or raises, and its result is then `None` or the exception.
    """
    values = list(items)
    if len(values) == 1 and len(stages) > 1:  # one timeout is cheaper to start than several
        return map_in_stages([partial(_apply_stages, stages)], values, timeout)
    remaining_seconds = [timeout] * len(values)
    for stage in stages:
        for index, value in enumerate(values):
            if value is None or isinstance(value, Exception):
                continue
            with time_limit(remaining_seconds[index]):
                try:
                    values[index] = stage(value)
                except Exception as error:
                    values[index] = error
                remaining_seconds[index] = get_remaining_seconds()
    return values


def _apply_stages(stages: Sequence[Callable[[Any], Any]], value: Any) -> Any:
    for stage in stages:
        if (value := stage(value)) is None:
            break
    return value
