"""The operations of `operations.js` and `solver-suite.js`, each in its library's quickest usual way.

An entry is given the library, the arrays and the settings. A pair has one for NumPy and CuPy, and then one for PyTorch.
"""

import functools
import sys

DEVICE = sys.argv[1]


@functools.cache
def generator(xp):
    return xp.random.default_rng(1)


def softmax(xp, x, axis):
    powers = xp.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def topk(xp, x, k):
    # CuPy's partition loops over the rows in Python.
    best = x if xp.__name__ == "cupy" else xp.partition(x, -k)[..., -k:]
    return xp.sort(best)[..., : -k - 1 : -1]


def placed(xp, type):
    """The keywords of a new array."""
    return {"dtype": getattr(xp, type), **({"device": DEVICE} if xp.__name__ == "torch" else {})}


def put(xp, x, at):
    x[at] = 2
    return x


def matmul(xp, a, b):
    return a @ b


OPERATIONS = {
    "exp": lambda xp, x: xp.exp(x),
    "sin": lambda xp, x: xp.sin(x),
    "log": lambda xp, x: xp.log(x),
    "pow": lambda xp, x: x**2.2,
    "broadcast": lambda xp, x, y: x - y,
    "convert": (lambda xp, x: x.astype("float32"), lambda xp, x: x.float()),
    "transpose": (lambda xp, x: x.T.copy(), lambda xp, x: x.permute(*reversed(range(x.ndim))).contiguous()),
    "stencil": lambda xp, u: u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1],
    "gather": (lambda xp, x, at: x.take(at[:, 0], 0), lambda xp, x, at: x.index_select(0, at[:, 0])),
    "total": lambda xp, x: x.sum().item(),
    "sum": lambda xp, x, axis: x.sum(axis),
    "max": lambda xp, x, axis: xp.amax(x, axis),
    "argmax": lambda xp, x, axis: x.argmax(axis),
    "softmax": (softmax, lambda xp, x, axis: x.softmax(axis)),
    "counts by key": lambda xp, key, x, length: xp.bincount(key, minlength=length),
    "sums by key": lambda xp, key, x, length: xp.bincount(key, x, minlength=length),
    "scan": lambda xp, x, axis: x.cumsum(axis),
    "filter": lambda xp, x: x[x > 0.5],
    "sort": (lambda xp, x, axis: xp.sort(x, axis), lambda xp, x, axis: x.sort(axis).values),
    "argsort": lambda xp, x, axis: x.argsort(axis),
    "topk": (topk, lambda xp, x, k: x.topk(k).values),
    "uniform": (
        lambda xp, length, type: generator(xp).random(length, dtype=type),
        lambda xp, length, type: xp.rand(length, **placed(xp, type)),
    ),
    "normal": (
        lambda xp, length, type: generator(xp).standard_normal(length, dtype=type),
        lambda xp, length, type: xp.randn(length, **placed(xp, type)),
    ),
    "product": matmul,
    "product of doubles": matmul,
    "batched product": matmul,
    "matrix by vector": matmul,
    "fft": (lambda xp, x, axes: xp.fft.fftn(x, axes=axes), lambda xp, x, axes: xp.fft.fftn(x, dim=axes)),
    "rfft": (lambda xp, x, axes: xp.fft.rfftn(x, axes=axes), lambda xp, x, axes: xp.fft.rfftn(x, dim=axes)),
    "full": lambda xp, length, type: xp.full((length,), 2, **placed(xp, type)),
    "arange": lambda xp, length, type: xp.arange(length, **placed(xp, type)),
    "linspace": lambda xp, length, type: xp.linspace(1, 2, length, **placed(xp, type)),
    "stack": lambda xp, x, axis: xp.stack([x, x], axis),
    "concat": lambda xp, x, axis: xp.concatenate([x, x], axis),
    "pad": (lambda xp, x: xp.pad(x, 2), lambda xp, x: xp.nn.functional.pad(x, (2, 2) * x.ndim)),
    "take": (lambda xp, x, at: x.take(at, 0), lambda xp, x, at: x.index_select(0, at)),
    "put": put,
    "var": (lambda xp, x, axis: x.var(axis), lambda xp, x, axis: x.var(axis, correction=0)),
    "median": (lambda xp, x, axis: xp.median(x, axis), lambda xp, x, axis: x.median(axis).values),
    "histogram": (lambda xp, x, bins: xp.histogram(x, bins, (0, 1))[0], lambda xp, x, bins: x.histc(bins, 0, 1)),
    "unique": lambda xp, x: xp.unique(x),
    "searchsorted": lambda xp, x, count: xp.searchsorted(xp.linspace(0, 1, count, **placed(xp, "float32")), x),
    "nonzero": (lambda xp, x: xp.flatnonzero(x > 0.5), lambda xp, x: (x > 0.5).nonzero()),
    "cholesky": lambda xp, a: xp.linalg.cholesky(a),
    "solve": lambda xp, a, b: xp.linalg.solve(a, b),
    "inv": lambda xp, a: xp.linalg.inv(a),
    "qr": lambda xp, a: xp.linalg.qr(a)[1],
    "eigh": lambda xp, a: xp.linalg.eigh(a)[0],
    "svd": lambda xp, a: xp.linalg.svd(a, full_matrices=False)[1],
    "lstsq": lambda xp, a, b: xp.linalg.lstsq(a, b, rcond=1e-5)[0],
}
