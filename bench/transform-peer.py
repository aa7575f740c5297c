"""The `transforms` suite's jobs in NumPy, CuPy or VkFFT, whichever the argument names. It answers as `peer.py` does."""

import functools
import importlib
import os
import sys

from answering import Job, answer

library = sys.argv[1]


def in_arrays(rank: int, *shape: int) -> Job:
    x = xp.random.default_rng(1).random((*shape, 2), dtype="f4").view("c8").reshape(shape)
    return lambda: xp.fft.fftn(x, axes=range(-rank, 0))


def in_vkfft(rank: int, *shape: int) -> Job:
    x, out = (cl.clrandom.rand(queue, (*shape[:-1], 2 * shape[-1]), "f4").view("c8") for _ in "ab")
    plan = functools.cache(lambda: VkFFTApp(shape, x.dtype, queue, ndim=rank, inplace=False))
    return lambda: plan().fft(x, out)


if library == "vkfft":
    import pyopencl as cl
    import pyopencl.clrandom
    from pyvkfft.opencl import VkFFTApp

    platform = next(it for it in cl.get_platforms() if it.name == os.environ["BENCH_PLATFORM"])
    queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
    finish, job = queue.finish, functools.cache(in_vkfft)
else:
    xp, job = importlib.import_module(library), functools.cache(in_arrays)
    finish = xp.cuda.Device().synchronize if library == "cupy" else lambda: None

answer(lambda _, *sizes: job(*map(int, sizes)), finish)
