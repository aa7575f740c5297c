"""The `shapes` suite's operations in NumPy or CuPy, whichever the argument names. It answers as `peer.py` does."""

import functools
import importlib
import sys
from collections.abc import Callable

from answering import answer

xp = importlib.import_module(sys.argv[1])
finish = xp.cuda.Device().synchronize if sys.argv[1] == "cupy" else lambda: None
BINS = 1000


@functools.cache
def jobs(side: int, score_count: int) -> dict[str, Callable[[], object]]:
    length = side * side
    random = xp.random.default_rng(1)
    x = random.random(length, dtype="f4")
    at, key = (random.integers(0, n, length, dtype="i4") for n in (length, BINS))
    u, thin = x.reshape(side, side), x.reshape(-1, 4)
    row, column = u[0].copy(), u[:, :1].copy()
    scores = random.random((64, score_count), dtype="f4")

    def top() -> object:
        best = xp.argpartition(scores, -10, axis=1)[:, -10:]
        return xp.take_along_axis(best, xp.argsort(-xp.take_along_axis(scores, best, 1), axis=1), 1)

    reductions = {
        f"{prefix}{name}-{axis}": functools.partial(getattr(array, name), axis=axis)
        for prefix, array in (("", u), ("thin-", thin))
        for name in ("sum", "argmax")
        for axis in (0, 1)
    }
    return {
        **reductions,
        "transposed": lambda: xp.ascontiguousarray(u.T),
        "minus-row": lambda: u - row,
        "minus-column": lambda: u - column,
        "stencil": lambda: u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1],
        "gather": lambda: x[at],
        "counts": lambda: xp.bincount(key, minlength=BINS),
        "sums-by-key": lambda: xp.bincount(key, x, minlength=BINS),
        "top-10": top,
    }


answer(lambda name, *sizes: jobs(*map(int, sizes))[name], finish)
