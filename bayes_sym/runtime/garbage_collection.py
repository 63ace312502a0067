"""The garbage collector's settings in the processes that bayes-sym owns."""

import atexit
import gc


def reduce_gc_frequency() -> None:
    """Raise the collection thresholds, and skip the collections at exit.

    Expression trees hold no cycles, and the default thresholds cost up to 20% of the time. Freeing every module at
    exit costs 15% of a single check.
    """
    gc.set_threshold(200_000, 10, 10)
    atexit.register(gc.freeze)
