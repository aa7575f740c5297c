"""The benchmark's calls in pyopencl. Reads "name count" lines, and answers each with the nanoseconds per operation."""

import functools
import os
import sys
import time
from collections.abc import Callable

import numpy
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array
import pyopencl.clrandom
import pyopencl.scan
import pyopencl.tools

platform = next(it for it in cl.get_platforms() if it.name == os.environ["BENCH_PLATFORM"])
context = cl.Context(platform.get_devices()[:1])
program = cl.Program(context, os.environ["BENCH_SOURCE"]).build()
advance, single = cl.Kernel(program, "advance"), cl.Kernel(program, "single")
increment = cl.Kernel(program, "increment")
queue = cl.CommandQueue(context)
pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
single.set_scalar_arg_dtypes([numpy.float32])
FLAGS = cl.mem_flags.READ_WRITE
pair = [cl.Buffer(context, FLAGS, 4096) for _ in range(2)]


def set_buffers(values: list) -> None:
    set_arg = advance.set_arg
    for value in values:
        set_arg(0, value)


def set_declared_scalars(values: list) -> None:
    # With its type declared beforehand, a scalar takes a path many times faster than set_arg's.
    set_args = single.set_args
    for value in values:
        set_args(value)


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


# Each operation's loop, and the two values that it alternates between.
OPERATIONS: dict[str, tuple[Callable[[list], None], list]] = {
    "scalarArgument": (set_declared_scalars, [1.0, 2.0]),
    "bufferArgument": (set_buffers, pair),
    "retainRelease": (retain_release, [buffer.int_ptr for buffer in pair]),
    "createBuffer": (create_buffers, [1024, 1025]),
    "createUserEvent": (create_events, [context, context]),
    "sizeQuery": (query_sizes, pair),
}


def measure(loop: Callable[[list], None], values: list) -> float:
    started = time.perf_counter_ns()
    loop(values)
    return (time.perf_counter_ns() - started) / len(values)


def chain(count: int, mib: str, manner: str) -> float:
    """With `manner` "arrays" each step makes a typed array, as this package does, and otherwise a bare buffer."""
    size, last = int(mib) << 20, numpy.empty(1, numpy.float32)
    y = pool.allocate(size)
    cl.enqueue_fill_buffer(queue, y, numpy.float32(0), 0, size).wait()
    started = time.perf_counter_ns()
    for _ in range(count):
        if manner == "arrays":
            to = cl.array.empty(queue, size // 4, numpy.float32, allocator=pool).data
        else:
            to = pool.allocate(size)
        increment(queue, (size // 16,), None, y, to)
        y = to
    cl.enqueue_copy(queue, last, y)
    assert last[0] == count
    return (time.perf_counter_ns() - started) / count


@functools.cache
def array_operations(length: int) -> dict[str, Callable[[], object]]:
    """Each uses the pool, and pyopencl's usual way to do the job."""
    random = cl.clrandom.PhiloxGenerator(context, seed=1)
    x, y, spare = (random.uniform(queue, length, numpy.float32, allocator=pool) for _ in range(3))
    # The bits of floats that are not negative sort as the floats do.
    sorter = functools.cache(lambda: cl.algorithm.RadixSort(context, "uint *keys", "keys[i]", ["keys"]))
    scanner = functools.cache(lambda: cl.scan.InclusiveScanKernel(context, numpy.float32, "a + b", neutral="0"))
    return {
        "copy": lambda: cl.enqueue_copy(queue, spare.data, x.data, byte_count=4 * length),
        "map": lambda: 2 * x + y,
        "sum": lambda: cl.array.sum(x).get(),
        "dot": lambda: cl.array.dot(x, y).get(),
        "scan": lambda: scanner()(x, cl.array.empty_like(x), allocator=pool),
        "filter": lambda: cl.algorithm.copy_if(x, "ary[i] > 0.5f")[1].get(),
        "uniform": lambda: random.uniform(queue, length, numpy.float32, allocator=pool),
        "sort": lambda: sorter()(x.view(numpy.uint32), allocator=pool),
    }


def operation(count: int, name: str, length: str) -> float:
    run = array_operations(int(length))[name]
    queue.finish()
    started = time.perf_counter_ns()
    for _ in range(count):
        run()
        queue.finish()
    return (time.perf_counter_ns() - started) / count


# Each times itself, and is given the count and the rest of the line.
JOBS: dict[str, Callable[..., float]] = {"chain": chain, "operation": operation}

for line in sys.stdin:
    name, count, *details = line.split()
    if name in JOBS:
        print(JOBS[name](int(count), *details), flush=True)
        continue
    loop, two = OPERATIONS[name]
    print(measure(loop, two * (int(count) // 2)), flush=True)
    assert all(buffer.reference_count == 1 for buffer in pair)
