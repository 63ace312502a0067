"""Assert an identity in a unit test."""

from collections.abc import Iterable

from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT
from bayes_sym.verification import ClaimResult, Verdict, prove


def assert_identity(
    claim: str, assume: str | Iterable[str] = (), *, allow_checked: bool = False, timeout: float = DEFAULT_TIMEOUT
) -> ClaimResult:
    """Raise AssertionError, with the witness or the reason, unless `claim` is proved under `assume`."""
    __tracebackhide__ = True
    result = prove(claim, assume, timeout=timeout)
    is_checked = result.verdict == Verdict.CHECKED
    if result.verdict != Verdict.PROVED and not (allow_checked and is_checked):
        advice = " (allow_checked=True accepts this)" if is_checked else ""
        raise AssertionError(f"{result.verdict}{advice}: {result.read_as}\n{result.witness or result.reason}")
    return result
