"""The `products` suite's jobs in NumPy, CuPy or CLBlast, whichever the argument names. It answers as `peer.py` does."""

import ctypes
import functools
import importlib
import os
import sys

import numpy
from answering import Job, answer

library = sys.argv[1]


def in_arrays(name: str, kind: str, m: int, n: int, k: int) -> Job:
    random = xp.random.default_rng(1)
    uniform = lambda *shape: random.random(shape, dtype="f4").astype(kind, copy=False)
    if name in ("product", "vector"):
        a, b = uniform(m, k), uniform(k, n) if name == "product" else uniform(k)
        return lambda: a @ b
    x = uniform(k, n)
    if name == "symmetric":
        return lambda: x.T @ x
    to_host = getattr(xp, "asnumpy", numpy.asarray)
    host = to_host(x)

    def covariance() -> object:
        x = xp.asarray(host)
        centred = x - x.mean(axis=0)
        return to_host(centred.T @ centred / (k - 1))

    return covariance


def in_clblast(name: str, kind: str, m: int, n: int, k: int) -> Job:
    letter, real = ("S", ctypes.c_float) if kind == "f4" else ("D", ctypes.c_double)
    size, row_major, plain, transposed, upper = ctypes.c_size_t, 101, 111, 112, 121
    a, b, c = (cl.clrandom.rand(queue, length, kind) for length in (m * k, k * n, m * n))
    at = lambda array, step: (ctypes.c_void_p(array.data.int_ptr), size(0), size(step))
    routine, arguments = {
        "product": ("gemm", lambda: (plain, plain, size(m), size(n), size(k), real(1), *at(a, k), *at(b, n))),
        "vector": ("gemv", lambda: (plain, size(m), size(k), real(1), *at(a, k), *at(b, 1))),
        "symmetric": ("syrk", lambda: (upper, transposed, size(n), size(k), real(1), *at(b, n))),
    }[name]
    function, own_queue = getattr(clblast, f"CLBlast{letter}{routine}"), ctypes.c_void_p(queue.int_ptr)

    def run() -> None:
        assert function(row_major, *arguments(), real(0), *at(c, n), ctypes.byref(own_queue), None) == 0

    return run


if library == "clblast":
    import pyopencl as cl
    import pyopencl.clrandom

    platform = next(it for it in cl.get_platforms() if it.name == os.environ["BENCH_PLATFORM"])
    queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
    clblast, finish, job = ctypes.CDLL("libclblast.so.1"), queue.finish, functools.cache(in_clblast)
else:
    xp, job = importlib.import_module(library), functools.cache(in_arrays)
    finish = xp.cuda.Device().synchronize if library == "cupy" else lambda: None

answer(lambda name, bits, *sizes: job(name, f"f{int(bits) // 8}", *map(int, sizes)), finish)
