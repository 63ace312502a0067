import asyncio
import os
import time

import pytest

from bayes_sym.runtime.process_pool import WorkerExitError
from bayes_sym.runtime.timeouts import TimeLimitError
from bayes_sym.web.pool import QueueFullError, WorkerPool


def run_with_pool(scenario, size, max_waiting=5):
    pool = WorkerPool(size, max_waiting)
    try:
        asyncio.run(scenario(pool))
    finally:
        pool.close()


def test_a_slow_task_blocks_no_other():
    async def scenario(pool):
        slow = asyncio.ensure_future(pool.call(time.sleep, 600, timeout=600))
        await asyncio.sleep(0)
        assert [await pool.call(abs, -index, timeout=60) for index in range(5)] == [0, 1, 2, 3, 4]
        assert not slow.done()

    run_with_pool(scenario, size=2)


@pytest.mark.parametrize(
    ("function", "argument", "error_type"), [(os._exit, 1, WorkerExitError), (sum, range(10**15), TimeLimitError)]
)
def test_a_dead_worker_is_replaced(function, argument, error_type):
    async def scenario(pool):
        first_process_id = await pool.call(os.getpid, timeout=60)
        with pytest.raises(error_type):
            await pool.call(function, argument, timeout=0.1)
        assert await pool.call(os.getpid, timeout=60) != first_process_id

    run_with_pool(scenario, size=1)


def test_a_full_queue_refuses_without_waiting():
    async def scenario(pool):
        calls = [asyncio.ensure_future(pool.call(time.sleep, 600, timeout=600)) for _ in range(6)]
        await asyncio.sleep(0)
        errors = [type(call.exception()) for call in calls if call.done()]
        assert errors in ([QueueFullError] * 3, [QueueFullError] * 4)  # the worker may have taken one task

    run_with_pool(scenario, size=1, max_waiting=2)
