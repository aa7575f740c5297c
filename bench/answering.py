"""The loop in which a peer answers "job count details..." with the nanoseconds that one run takes."""

import sys
import time
from collections.abc import Callable

Job = Callable[[], object]


def answer(job_for: Callable[..., Job], finish: Job) -> None:
    """`job_for` is given a line's details, and `finish` waits for the device."""
    for line in sys.stdin:
        _, count, *details = line.split()
        run = job_for(*details)
        finish()
        started = time.perf_counter_ns()
        for _ in range(int(count)):
            run()
            finish()
        print((time.perf_counter_ns() - started) / int(count), flush=True)
