"""Processing one stage at a time."""

from bayes_sym.runtime.stages import map_in_stages
from bayes_sym.runtime.timeouts import TimeLimitError, charge_cpu_time, checkpoint


def test_each_stage_gets_all_items_before_the_next():
    calls = []

    def record_call(item):
        calls.append(item)
        return item + 10

    assert map_in_stages((record_call, record_call), [1, 2], 10) == [21, 22]
    assert calls == [1, 2, 11, 12]


def test_item_leaves_at_none_or_an_exception():
    missing, error, value = map_in_stages(({0: 0, 2: 2}.get, lambda item: 1 / item, str), [1, 0, 2], 10)
    assert (missing, type(error), value) == (None, ZeroDivisionError, "0.5")


def test_timeout_covers_all_stages_of_one_item():
    def spend_seconds(seconds):
        charge_cpu_time(seconds)
        checkpoint()
        return seconds

    slow, quick = map_in_stages((spend_seconds, spend_seconds), [60, 40], 100)
    assert (type(slow), quick) == (TimeLimitError, 40)
