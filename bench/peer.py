"""The benchmark's calls in pyopencl. Reads "name count" lines, and answers each with the nanoseconds per operation."""

import os
import struct
import sys
import time
from collections.abc import Callable

import numpy
import pyopencl as cl

platform = next(it for it in cl.get_platforms() if it.name == os.environ["BENCH_PLATFORM"])
context = cl.Context(platform.get_devices()[:1])
advance = cl.Kernel(cl.Program(context, os.environ["BENCH_SOURCE"]).build(), "advance")
FLAGS = cl.mem_flags.READ_WRITE
pair = [cl.Buffer(context, FLAGS, 4096) for _ in range(2)]


def set_arguments(index: int, values: list) -> None:
    set_arg = advance.set_arg
    for value in values:
        set_arg(index, value)


def retain_release(addresses: list) -> None:
    # pyopencl has no bare retain. This is its documented way to take a reference, which is dropped at once.
    wrap = cl.Buffer.from_int_ptr
    for address in addresses:
        wrap(address)


def create_buffers(sizes: list) -> None:
    buffer, owner, flags = cl.Buffer, context, FLAGS
    for size in sizes:
        buffer(owner, flags, size)


def create_events(owners: list) -> None:
    event = cl.UserEvent
    for owner in owners:
        event(owner)


def query_sizes(buffers: list) -> None:
    name = cl.mem_info.SIZE
    for buffer in buffers:
        assert buffer.get_info(name) == 4096


# Each way is a loop and the two values that it alternates between. The faster way counts.
WAYS: dict[str, list[tuple[Callable[[list], None], list]]] = {
    "scalarArgument": [
        (lambda values: set_arguments(2, values), [numpy.float32(1), numpy.float32(2)]),
        (lambda values: set_arguments(2, values), [struct.pack("f", 1), struct.pack("f", 2)]),
    ],
    "bufferArgument": [(lambda values: set_arguments(0, values), pair)],
    "retainRelease": [(retain_release, [buffer.int_ptr for buffer in pair])],
    "createBuffer": [(create_buffers, [1024, 1025])],
    "createUserEvent": [(create_events, [context, context])],
    "sizeQuery": [(query_sizes, pair)],
}


def measure(loop: Callable[[list], None], values: list) -> float:
    started = time.perf_counter_ns()
    loop(values)
    return (time.perf_counter_ns() - started) / len(values)


for line in sys.stdin:
    name, count = line.split()
    print(min(measure(loop, two * (int(count) // 2)) for loop, two in WAYS[name]), flush=True)
    assert all(buffer.reference_count == 1 for buffer in pair)
