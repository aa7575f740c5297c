"""Random cases of the everyday functions, in the form of `numpy-cases.py` and with its arguments."""

import os
import sys

sys.dont_write_bytecode = True
common = __import__("numpy-cases")
globals().update({key: it for key, it in vars(common).items() if not key.startswith("__")})

JS_TYPE = name if name.endswith("Array") else f"cl.{name}"
IS_CLAMPED = "Clamped" in name
is_long_run = "FUZZ_RUNS" in os.environ
floats = dtype if is_float else np.dtype("f8")


def literal(value):
    if np.iscomplexobj(value):
        return f"{{ re: {literal(value.real)}, im: {literal(value.imag)} }}"
    return f"{int(value)}n" if name.startswith("Big") else json.dumps(np.asarray(value).item())


def special(shape):
    """Awkward values, with zeros of both signs."""
    if dtype.kind == "c":
        return exact(shape)
    values = awkward(shape)
    if is_float and chance(0.5):
        values[draw.random(shape) < 0.2] = -0.0
    return values


def awaited(code, value):
    return f"{code}.then((it) => gpu.array(it, Float64Array))", np.asarray(value, "f8")


def listed(*pairs):
    return f"[{', '.join(code for code, _ in pairs)}]", [np.asarray(it) for _, it in pairs]


def nested():
    code, x = view_of(tuple(min(it, 6) for it in any_shape()), special)
    # Nothing tells the sizes after an empty axis.
    kept = x.shape[: x.shape.index(0) + 1] if x.size == 0 else x.shape
    return listed((f"{code}.toArray().then((it) => gpu.array(it, {JS_TYPE}))", x.reshape(kept)))


def makers():
    shape, n, value = any_shape(), choose.choice([0, 1, 2, 70]), special((1,))[0]
    count = choose.choice([0, 1, 2, choose.randint(3, 3000)])
    if is_float:
        start, stop, step = choose.uniform(-50, 50), choose.uniform(-50, 50), choose.choice([0.1, -0.3, 1, 7.5])
        steps = np.arange(start, stop, step)
    else:
        least, greatest = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        start, stop = (choose.randint(least, greatest) for _ in "ab")
        step = choose.choice([1, 1, -1]) * ((stop - start) // (count + 1) or 1)
        steps = np.array([*range(start, stop, step)], dtype)
    ends = [choose.uniform(0, 100) for _ in "ab"]
    numbers = ", ".join(json.dumps(it) if is_float else f"{it}n" for it in (start, stop, step))
    return listed(
        (f"gpu.full({JS_TYPE}, {list(shape)}, {literal(value)})", np.full(shape, value, dtype)),
        (f"gpu.eye({JS_TYPE}, {n})", np.eye(n, dtype=dtype)),
        (f"gpu.arange({JS_TYPE}, {n})", np.arange(n).astype(dtype)),
        (f"gpu.arange({JS_TYPE}, {numbers})", steps.astype(dtype)),
        (f"gpu.linspace({JS_TYPE}, ...{ends}, {count})", np.linspace(*ends, count, dtype=dtype)),
    )


def conversions():
    code, x = view_of(any_shape(), special)
    to, written = (np.complex128, "cl.complex128") if dtype.kind == "c" else (np.float32, "Float32Array")
    return listed((f"{code}.astype({written})", x.astype(to)))


def joins():
    shape = any_shape()[:7]
    if not shape or chance(0.4):
        pieces, axis = [view_of(shape, special) for _ in range(choose.randint(1, 3))], choose.randint(-len(shape) - 1, len(shape))
        call, join = "stack", np.stack
    else:
        axis = choose.randrange(-len(shape), len(shape))
        sized = lambda: tuple(choose.randint(0, it) if at == axis % len(shape) else it for at, it in enumerate(shape))
        pieces, call, join = [view_of(sized(), special) for _ in range(choose.randint(1, 4))], "concat", np.concatenate
    return listed((f"gpu.{call}([{', '.join(it for it, _ in pieces)}], {{ axis: {axis} }})", join([it for _, it in pieces], axis)))


def pads():
    mode = choose.choice(["constant", "edge", "reflect", "symmetric", "wrap"])
    code, x = view_of(any_shape(least_size=mode != "constant"), special)
    widest = 23 if x.ndim < 3 and max(x.shape, default=0) < 400 else 1 + (x.ndim < 6)
    widths = [[choose.randint(0, widest) for _ in "ab"] for _ in x.shape]
    value = special((1,))[0]
    options = f"{{ value: {literal(value)} }}" if mode == "constant" else f"{{ mode: '{mode}' }}"
    result = x
    for axis, (before, after) in enumerate(widths):
        if mode == "constant":
            result = np.pad(result, [(before, after) if at == axis else (0, 0) for at in range(x.ndim)], constant_values=value)
        else:
            # NumPy 1 loses the period in a margin that is wider than the array, unless it is a whole number of periods.
            n = x.shape[axis]
            margin = 2 * n * max(n - 1, 1) * widest if max(before, after) >= n else max(before, after)
            result = result.take(np.pad(np.arange(n), margin, mode)[margin - before : margin + n + after], axis)
    return listed((f"{code}.pad({widths}, {options})", result))


def windows():
    code, x = view_of(any_shape(least_rank=1)[:7], special)
    axis, step = choose.randrange(-x.ndim, x.ndim), choose.choice([1, 1, 2, 9])
    size = choose.choice([choose.randint(0, min(x.shape[axis], 5)), x.shape[axis]])
    view = np.lib.stride_tricks.sliding_window_view(x, size, axis)[(slice(None),) * (axis % x.ndim) + (slice(None, None, step),)]
    code = f"{code}.windows({size}, {{ axis: {axis}, step: {step} }})"
    return listed((code, view), chain(code, view))


def indexing():
    """A shape, one of its axes, and indices along that."""
    shape = any_shape(least_rank=1)[: 1 if chance(0.25) else 8]
    axis = choose.randrange(-len(shape), len(shape))
    n, room = shape[axis], most * shape[axis] // max(math.prod(shape), 1)
    own = choose.choice([(choose.randint(0, room),), (min(room, 3),), (), (2, 1, 2)[: 9 - len(shape)]]) if n else (0,)
    kind = choose.choice(["int32", "int64", "uint8"]) if is_long_run else "int32"
    low, high = (0, min(n, 256)) if kind == "uint8" else (-n, choose.choice([n, min(n, 2)]))
    return shape, axis, view_of(own, lambda it: np.asarray(draw.integers(low, max(high, 1), it), kind), None)


def takes():
    shape, axis, (at, indices) = indexing()
    code, x = view_of(shape, special)
    return listed((f"{code}.take({at}, {{ axis: {axis} }})", x.take(indices, axis)))


def puts(op=None):
    shape, axis, (at, indices) = indexing()
    make = special if op is None else exact if op == "sum" and not IS_CLAMPED else awkward
    made = []
    code, x = view_of(shape, lambda it: made.append(make(it)) or made[0])
    key = (slice(None),) * (axis % x.ndim) + (indices,)
    source, values = view_of(narrowed(x[key].shape), make)
    if chance(0.2):
        values = make((1,))[0]
        source = literal(values)
    if op is None:
        # In row-major order, which NumPy does not promise for a view.
        x[(*key[:-1], indices.ravel())] = np.broadcast_to(values, x[key].shape).reshape(x.take(indices.ravel(), axis).shape).copy()
    elif op == "sum" and (dtype == "f2" or IS_CLAMPED):
        totals = x.astype("f8")
        np.add.at(totals, key, values)
        x[...] = totals.clip(0, 255) if IS_CLAMPED else totals
    else:
        {"sum": np.add, "min": np.minimum, "max": np.maximum}[op].at(x, key, values)
    return listed((f"({code}.put({at}, {source}, {{ axis: {axis}, op: {json.dumps(op)} ?? undefined }}), {code.split('.')[0]})", made[0]))


def updates():
    return puts(choose.choice(["sum", "min", "max"]) if is_long_run and dtype.kind != "c" else "sum")


def offset_values(shape):
    """Values whose spread is small beside their size."""
    if dtype.kind == "c" or chance(0.5):
        return special(shape)
    offset = 2 ** np.finfo(dtype).nmant if is_float else np.iinfo(dtype).max - 6
    return np.asarray(small(shape) + dtype.type(offset), dtype)


def variances():
    code, x = view_of(any_shape(), offset_values)
    call, ddof = choose.choice(["var", "std"]), choose.choice([0, 0, 1, 2.5])
    exactly = x.astype(np.clongdouble if dtype.kind == "c" else np.longdouble)
    # A whole offset changes nothing, and NumPy's own mean would be rounded beside it.
    if x.size and dtype.kind != "c" and np.ptp(exactly) < 6:
        exactly = exactly - exactly.min()
    if chance(0.3):
        return listed(awaited(f"{code}.{call}({{ ddof: {ddof} }})", getattr(np, call)(exactly, ddof=ddof)))
    ours, theirs = along(any_axes(x.ndim))
    return listed((f"{code}.{call}({{ {ours}, ddof: {ddof} }})", getattr(np, call)(exactly, ddof=ddof, **theirs).astype(np.finfo(floats).dtype)))


def quantile_of(x, q, **options):
    """Beside an infinity NumPy has NaN, and we have the limit."""
    if x.size == 0:
        return np.full(np.shape(q) + x.sum(**options).shape, np.nan)
    x = x.astype("f8")
    lower, higher = (np.quantile(x, q, method=it, **options) for it in ["lower", "higher"])
    between = np.quantile(np.nan_to_num(x, nan=np.nan, posinf=1e300, neginf=-1e300), q, **options)
    return np.where(np.isinf(lower) | np.isinf(higher), lower + higher, between)


def quantiles():
    code, x = view_of(any_shape()[:7], special)
    any_q = lambda: choose.choice([0, 1, 0.5, 0.25, choose.random()])
    q = choose.choice([0.5, any_q(), [any_q() for _ in range(choose.randint(1, 3))]])
    ours, theirs = along(any_axes(x.ndim)) if chance(0.7) else ("", {})
    code = f"{code}.median({{ {ours} }})" if q == 0.5 else f"{code}.quantile({q}, {{ {ours} }})"
    result = quantile_of(x, q, **theirs)
    return listed((code, result.astype(floats)) if ours or isinstance(q, list) else awaited(code, result))


def averages():
    shape = any_shape()
    # Values of one sign, so that each mean has a small relative error.
    positive = lambda it: np.asarray(small(it) if is_float else exact(it) & dtype.type(np.iinfo(dtype).max), dtype)
    code, x = view_of(shape if chance(0.5) else narrowed(shape), positive)
    if chance(0.4):
        length = choose.choice([1, 7, 9000] if is_long_run else [7])
        key, keys = view_of(shape, lambda it: np.asarray(draw.integers(0, length, it), "i4"), None)
        sums = np.zeros(length, np.clongdouble if dtype.kind == "c" else np.longdouble)
        np.add.at(sums, keys.ravel(), np.broadcast_to(x, shape).ravel())
        means = sums / np.bincount(keys.ravel(), minlength=length)
        return listed((f"gpu.reduce('mean', 'x', {{ x: {code}, key: {key} }}, {{ by: 'key', length: {length} }})", means.astype(floats)))
    exactly = x.astype(np.clongdouble if dtype.kind == "c" else np.longdouble)
    if dtype.kind != "c" and chance(0.3):
        return listed(awaited(f"gpu.reduce('mean', 'x', {{ x: {code} }})", exactly.mean()))
    ours, theirs = along(any_axes(x.ndim))
    return listed((f"gpu.reduce('mean', 'x', {{ x: {code} }}, {{ {ours} }})", exactly.mean(**theirs).astype(floats)))


def histograms():
    bins = choose.choice([1, 3, 10, 30, 1000] + [9000] * is_long_run)
    ends = choose.choice([[0, 100], [0, 1], [-7.3, 55.1], [5, 5], [-3e9, 3e9]])
    at_edges = lambda it: np.asarray(draw.choice(np.linspace(*ends, bins + 1), it), dtype)
    code, x = view_of(any_shape(), at_edges if is_float and chance(0.5) else special)
    low, high = np.histogram_bin_edges([], 1, ends)
    kind = "f4" if is_float and dtype.itemsize < 8 else "f8"
    counts, _ = np.histogram(x.astype(kind)[x == x], np.linspace(low, high, bins + 1).astype(kind))
    return listed((f"{code}.histogram({{ bins: {bins}, range: {ends} }})", counts))


def uniques():
    code, x = view_of(any_shape(), special)
    values, inverse, counts = np.unique(x, return_inverse=True, return_counts=True)
    if is_float:
        values[values == 0] = -0.0 if np.signbit(x[x == 0]).any() else 0
    asked = {"counts": counts, "inverse": inverse.reshape(x.shape).astype("i4")}
    asked = {key: it for key, it in asked.items() if chance(0.7)}
    return f"{code}.unique({json.dumps(dict.fromkeys(asked, True))}).then(Object.values)", [values, *asked.values()]


def searches():
    values, side = np.sort(special((math.prod(any_shape()),))), choose.choice(["left", "right"])
    table = stored(values)[0] if chance(0.5) else f"{stored(np.repeat(values[::-1], 2))[0]}.pick([null, null, -2])"
    present = lambda it: np.asarray(draw.choice(values, it))
    code, x = view_of(any_shape(), present if values.size and chance(0.5) else special)
    if chance(0.2):
        x = special((1,))[0]
        code = literal(x)
    return listed((f"{table}.searchsorted({code}, {{ side: '{side}' }})", np.searchsorted(values, x, side).astype("i4")))


def nonzeros():
    shape = any_shape()
    (x, a), (y, b) = view_of(shape, special), view_of(narrowed(shape), special)
    return listed((f"gpu.nonzero('let same = x == y; !same', {{ x: {x}, y: {y} }})", np.flatnonzero(a != b).astype("i4")))


def powers():
    parts = lambda scale: np.asarray(scale * (draw.normal(size=50) + 1j * draw.normal(size=50)), dtype)
    ends = [0, 1, -1, 1j, complex(-1, -0.0), 1 + 1e-4j, np.inf, complex(np.nan, 1), np.finfo(dtype).max * (1 + 1j)]
    (wild, a), (z, b) = stored(np.append(parts(10.0 ** draw.integers(-30, 30, 50)), np.array(ends, dtype))), stored(parts(1) * (draw.random(50) < 0.9))
    w, c = stored(choose.choice([abs(parts(1)) + 1j * parts(1).imag, draw.integers(0, 9, 50), parts(1).real ** 2]).astype(dtype))
    return listed(
        (f"gpu.map('log(z)', {{ z: {wild} }})", np.log(a.astype(np.clongdouble)).astype(dtype)),
        (f"gpu.map('pow(z, w)', {{ z: {z}, w: {w} }})", np.where(b == 0, c == 0, b.astype("c16") ** c).astype(dtype)),
        (f"gpu.map('pow(z, w)', {{ z: gpu.full({JS_TYPE}, 50, {{ re: 1, im: 2 }}), w: gpu.arange({JS_TYPE}, -5, 7.5, 0.25) }})", ((1 + 2j) ** np.arange(-5, 7.5, 0.25)).astype(dtype)),
    )


common.print_cases(globals()[kind])
