"Threads are kept between calls. That must not block a call, or let threads pile up."

import os
import subprocess
import sys
import threading

import pytest

from rfcourse.fast.threads import all_in_threads, in_threads


def threads_of_a_call(n_threads):
    "The other threads that served a call in which all had to work at once."
    barrier = threading.Barrier(n_threads, timeout=60)

    def meet(_):
        barrier.wait()
        return threading.current_thread()

    return set(in_threads(meet, range(n_threads), n_threads)) - {threading.current_thread()}


def test_later_calls_use_the_same_threads():
    assert len(set().union(*(threads_of_a_call(2) for _ in range(20)))) <= 2


def test_the_threads_of_a_pool_of_another_size_end():
    threads = threads_of_a_call(7)
    assert len(threads) == 6
    assert len(threads_of_a_call(3)) == 2
    for thread in threads:
        thread.join(60)
        assert not thread.is_alive()


def test_calls_inside_calls_get_threads_of_their_own():
    assert all_in_threads(lambda _: len(threads_of_a_call(3)), range(9), 3) == [2] * 9


def test_a_call_works_after_one_that_failed():
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda n: 1 / n, [1, 0, 2, 3], 2))
    assert list(in_threads(abs, [-1, -2, -3], 2)) == [1, 2, 3]


FORK = """
import multiprocessing
from rfcourse.fast.threads import in_threads

def work():
    assert list(in_threads(abs, range(-50, 0), 2))[-1] == 1

work()
child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
child.start()
child.join(60)
print(child.exitcode)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system cannot fork.")
def test_a_forked_process_does_not_wait_for_its_parents_threads():
    done = subprocess.run([sys.executable, "-c", FORK], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "0"
