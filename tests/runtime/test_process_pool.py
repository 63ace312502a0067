import itertools
import os
import subprocess
import sys
import time
from contextlib import closing

import pytest

from bayes_sym.runtime.process_pool import Worker, WorkerExitError, map_in_order
from bayes_sym.runtime.timeouts import TimeLimitError


@pytest.mark.parametrize(("jobs", "chunk"), [(1, 1), (2, 1), (3, 7)])
def test_results_keep_the_input_order(jobs, chunk):
    assert list(map_in_order(str, range(300), jobs=jobs, chunk=chunk)) == [str(k) for k in range(300)]


def test_input_is_consumed_lazily():
    with closing(map_in_order(str, itertools.count(), jobs=2)) as results:
        assert next(results) == "0"


def test_an_exception_is_raised_at_its_index():
    results = map_in_order(int, ["1", "x"], jobs=2)
    assert next(results) == 1
    with pytest.raises(ValueError, match="invalid literal"):
        next(results)


def test_a_worker_persists_and_recovers():
    with closing(Worker()) as worker:
        first = worker.call(os.getpid)
        assert worker.call(print, "this must not disturb the replies") is None
        assert worker.call(os.getpid) == first != os.getpid()
        with pytest.raises(TimeLimitError):
            worker.call(pow, 7, 10**9, timeout=0.05)
        with pytest.raises(WorkerExitError, match="status 7"):
            worker.call(os._exit, 7)
        assert worker.call(os.getpid) != first


def test_a_worker_that_waits_does_not_time_out():
    with closing(Worker()) as worker:
        assert worker.call(time.sleep, 0.3, timeout=0.1) is None


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from bayes_sym.runtime.process_pool import map_in_order\nprint(*map_in_order(abs, [-1, -2], jobs=2))"
    )
    process = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (process.stdout, process.stderr) == ("1 2\n", "")
