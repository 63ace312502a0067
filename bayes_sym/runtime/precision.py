"""The precision of ball arithmetic. FLINT has one precision for the whole process, so a lock guards it."""

from threading import Condition

from flint import ctx

from bayes_sym.runtime.timeouts import checkpoint

_lock = Condition()
_waiters: list[None] = []


class working_precision:
    """Set the precision to `bits` inside a `with` block, holding the lock. Blocks may be nested."""

    __slots__ = ("bits", "outer_bits")

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        if not _lock.acquire(False):
            _waiters.append(None)
            _lock.acquire()
            _waiters.pop()
        self.outer_bits, ctx.prec = ctx.prec, self.bits

    def __exit__(self, *_: object) -> None:
        ctx.prec = self.outer_bits
        _lock.release()


def yield_precision_lock() -> None:
    """Check the timeout and briefly release the lock to waiting threads. Call it in long loops that hold the lock."""
    checkpoint()
    if _waiters:
        bits = ctx.prec
        _lock.wait(1e-5)
        ctx.prec = bits
