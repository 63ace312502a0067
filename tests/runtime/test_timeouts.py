import sys
import time
from math import inf
from types import ModuleType

import pytest

from bayes_sym.runtime import timeouts
from bayes_sym.runtime.timeouts import TimeLimitError, charge_cpu_time, checkpoint, get_remaining_seconds, time_limit


def consume_cpu(seconds):
    deadline = time.thread_time() + seconds
    while time.thread_time() < deadline:
        pass


def test_cpu_time_expires_the_timeout():
    with time_limit(0.01), pytest.raises(TimeLimitError):
        consume_cpu(0.03)
        checkpoint()


def test_waiting_does_not_count():
    with time_limit(0.05):
        time.sleep(0.1)
        checkpoint()
        assert get_remaining_seconds() > 0


def test_imports_do_not_count(monkeypatch):
    with time_limit(0.05):
        consume_cpu(0.1)
        monkeypatch.setitem(sys.modules, "newly_imported", ModuleType("newly_imported"))
        checkpoint()
        assert get_remaining_seconds() > 0


def test_the_wall_clock_limit_stops_work_that_uses_no_cpu(monkeypatch):
    monkeypatch.setattr(timeouts, "get_wall_clock_timeout", lambda _: 0.01)
    with time_limit(100), pytest.raises(TimeLimitError):
        time.sleep(0.03)
        checkpoint()


def test_worker_time_counts_against_every_enclosing_limit():
    with time_limit(100):
        with time_limit(10), pytest.raises(TimeLimitError):
            charge_cpu_time(30)
            checkpoint()
        assert 60 < get_remaining_seconds() <= 70


def test_an_inner_limit_never_extends_an_outer_one():
    with time_limit(5), time_limit(100):
        assert get_remaining_seconds() <= 5
    assert get_remaining_seconds() == inf


def test_an_inner_limit_starts_expired_if_the_outer_one_is():
    with time_limit(5):
        with time_limit(1):
            charge_cpu_time(6)
        with time_limit(100), pytest.raises(TimeLimitError):
            checkpoint()


def count_iterations(budget, cost=1):
    count = 0
    with timeouts.work_limit(budget):
        while True:
            checkpoint(cost)
            count += 1
    return count


def test_a_work_limit_leaves_its_block_when_the_budget_is_used_up():
    assert (count_iterations(10), count_iterations(10, cost=3)) == (10, 3)


def test_an_inner_work_limit_is_charged_to_the_outer_one():
    counts = []
    with timeouts.work_limit(25):
        while True:
            counts.append(count_iterations(10))
    assert counts == [10, 10]


def test_a_work_limit_does_not_suppress_a_timeout():
    with pytest.raises(TimeLimitError), time_limit(0), timeouts.work_limit(10):
        checkpoint()
