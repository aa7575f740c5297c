"""Prints random cases as JSON: arrays, a line of JavaScript that uses them, and what NumPy gives for the same.

The arguments are the kind of case, a typed array's class or a complex type, a seed, the number of cases, and the most elements.
"""

import base64
import json
import math
import random
import sys
import warnings

import numpy as np

kind, name, seed, count, most = sys.argv[1:3] + [int(it) for it in sys.argv[3:]]
dtype = np.dtype(name.removeprefix("Big").removesuffix("Array").removesuffix("Clamped").lower())
is_float = dtype.kind in "fc"
wide = np.dtype({"c": "c16", "f": "f8", "i": "i8", "u": "u8"}[dtype.kind])
choose = random.Random(f"{kind} {name} {seed}")
draw = np.random.default_rng(choose.getrandbits(32))
warnings.simplefilter("ignore")
arrays = {}


def packed(array, type_name=None):
    usual = ("Big" if array.dtype.name.endswith("int64") else "") + array.dtype.name.capitalize() + "Array"
    usual = array.dtype.name if array.dtype.kind == "c" else usual
    return {"type": type_name or usual, "shape": array.shape, "data": base64.b64encode(array.tobytes()).decode()}


def chance(share):
    return choose.random() < share


def any_shape(least_rank=0, least_size=0):
    """Most are small, with sizes of 1 and 0. The rest have axes that are longer than a tile."""
    is_large = chance(0.4)
    rank = choose.randint(max(least_rank, 1), 3) if is_large else choose.randint(least_rank, 8)
    shape, room = [], most
    for _ in range(rank):
        size = int(room ** choose.choice([1, choose.random()])) if is_large else choose.choice([1, 1, 2, 2, 3, 4, 5])
        shape.append(max(1, min(size - choose.randint(0, 1) * is_large, room)))
        room //= shape[-1]
    choose.shuffle(shape)
    if shape and least_size == 0 and chance(0.08):
        shape[choose.randrange(rank)] = 0
    return tuple(shape)


def exact(shape):
    """Integers of any size, or floats whose sums are exact."""
    if is_float:
        parts = draw.integers(-3, 4, (2, *shape))
        return np.asarray(parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0], dtype)
    return np.asarray(draw.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))


def summable(shape):
    """Like `exact`, but no running sum overflows."""
    values = exact(shape)
    return values if is_float or dtype.itemsize < 4 else np.asarray(values // dtype.type(values.size + 1))


def small(shape):
    return np.asarray(draw.integers(0, 6, shape), dtype)


def awkward(shape):
    """Values to order: with ties, the ends of the type and NaN, or already in order."""
    values = np.asarray(draw.integers(0, choose.choice([2, 100]), shape), dtype) if chance(0.5) else exact(shape)
    if is_float and chance(0.5):
        values = np.asarray(draw.uniform(0.5, 1000, shape) * draw.choice([-1, 1], shape), dtype)
    ends = [np.inf, -np.inf, np.nan] if is_float else [np.iinfo(dtype).min, np.iinfo(dtype).max]
    for end in ends:
        values[draw.random(shape) < choose.choice([0, 0, 0.001, 0.1, 1])] = end
    return np.sort(values, axis=None).reshape(shape) if chance(0.15) else values


def stored(values, type_name=name):
    label = f"a{len(arrays)}"
    arrays[label] = packed(values, type_name)
    return label, values


def view_of(shape, make, type_name=name):
    """A view of this shape into a new array, with steps, dropped axes and its axes in any order."""
    if chance(0.3):
        return stored(make(shape), type_name)
    order = choose.sample(range(len(shape)), len(shape))
    sizes, keys = [], []
    for size in (shape[axis] for axis in order):
        step, margin = (choose.choice([1, -1, 2, -3]), choose.randint(0, 1)) if chance(2 / (len(shape) + 2)) else (1, 0)
        reach = max(size * abs(step) - abs(step) + 1, 0)
        sizes.append(reach + 2 * margin)
        keys.append(slice(margin, margin + reach, step) if step > 0 else slice(-1 - margin, -1 - margin - reach, step))
    if len(shape) < 8 and chance(0.2):
        at = choose.randint(0, len(shape))
        sizes.insert(at, 2)
        keys.insert(at, choose.randint(-2, 1))
    code, view = picked(*stored(make(tuple(sizes)), type_name), keys)
    back = np.argsort(order).tolist()
    return f"{code}.transpose({back})", view.transpose(back)


def picked(code, array, keys):
    written = [it if isinstance(it, int) else None if it == slice(None) else [it.start, it.stop, it.step] for it in keys]
    return f"{code}.pick(...{json.dumps(written)})", array[(*keys, ...)]


def any_key(size):
    if size and chance(0.15):
        return choose.randint(-size, size - 1)
    bound = lambda: choose.randint(-size - 1, size + 1) if chance(0.2) else None
    return slice(bound(), bound(), choose.choice([None, None, 1, -1, 2, -2, 7]))


def chain(code, array):
    """Any picks, transposes and reshapes. A reshape takes a copy only where NumPy's does."""
    for _ in range(choose.randint(1, 4)):
        if chance(0.4):
            code, array = picked(code, array, [any_key(size) for size in array.shape[: choose.randint(0, array.ndim)]])
        elif chance(0.5):
            axes = choose.sample(range(array.ndim), array.ndim)
            code, array = (f"{code}.T", array.T) if chance(0.3) else (f"{code}.transpose({axes})", array.transpose(axes))
        elif array.size:
            first = choose.choice([it for it in range(1, 13) if array.size % it == 0])
            cut = choose.randint(0, min(array.ndim, 6))
            shape = choose.choice([[first, -1], [-1, first], [*array.shape[:cut], -1], [1, -1, *array.shape[::-1][:cut][::-1]]])
            shaped = array.reshape(shape)
            code, array = f"{code}{'' if np.may_share_memory(shaped, array) else '.slice()'}.reshape({shape})", shaped
    return code, array


def narrowed(shape):
    return tuple(1 if chance(0.3) else size for size in shape[choose.choice([0, choose.randint(0, len(shape))]) :])


def any_axes(rank):
    axes = [axis - rank * chance(0.3) for axis in choose.sample(range(rank), choose.randint(0, rank))]
    return choose.randrange(-rank, rank) if rank and chance(0.5) else axes


def along(axes):
    keep = chance(0.3)
    return f"axis: {axes}, keepDims: {json.dumps(keep)}", {"axis": axes if isinstance(axes, int) else tuple(axes), "keepdims": keep}


def views():
    root, whole = stored(exact(any_shape()))
    code, view = chain(root, whole)
    if chance(0.5) or ".slice()" in code:
        return f"[{code}, {code}.slice()]", [view, view]
    if chance(0.3):
        begin, end = sorted(choose.randint(0, view.size) for _ in "ab")
        view.flat[begin:end] = 5
        return f"({code}.fill({'5n' if name.startswith('Big') else 5}, {begin}, {end}), [{root}])", [whole]
    source, values = picked(code, view, [slice(None, None, -1)] * view.ndim) if chance(0.5) else view_of(view.shape, exact)
    view[...] = values.copy()
    return f"({code}.set({source}), [{root}])", [whole]


def broadcasts():
    shape = any_shape()
    (x, a), (y, b) = view_of(narrowed(shape), small), view_of(narrowed(shape), small)
    if chance(0.5):
        return f"[gpu.map('x * 7 + y', {{ x: {x}, y: {y} }})]", [np.asarray(a * 7 + b, dtype)]
    # `out` and `x` are two windows of one array.
    root, whole = stored(small(tuple(size + (axis < 2) for axis, size in enumerate(shape))))
    window = lambda: [
        slice(at, at + size) if chance(0.7) else slice(at + size - 1 - whole.shape[axis], at - 1 - whole.shape[axis], -1)
        for axis, size in enumerate(shape)
        for at in [choose.randint(0, axis < 2)]
    ]
    (out, target), (x, a) = picked(root, whole, window()), picked(root, whole, window())
    if chance(0.3):
        x, a = picked(x, a, [slice(0, 1) if chance(0.5) else slice(None) for _ in shape])
    target[...] = a * 7 + b
    return f"(gpu.map('x * 7 + y', {{ x: {x}, y: {y} }}, {{ out: {out} }}), [{root}])", [whole]


def stencil(shape):
    """Its subscripts are coordinates and literals. `out` may be a part of the table."""
    shape, shifts = shape[:2], [(choose.randint(0, 2), choose.randint(0, 2)) for _ in "ab"]
    table, values = view_of((max(shape) + 2,) * 2 if max(shape) < 300 else (shape[0] + 2, shape[1] + 2), exact)
    i0, i1 = np.indices(shape)
    first = choose.choice(["i0", "0", "i1"][: 2 + (len(values) == len(values.T))])
    terms = [f"u[{row} + {down}][i1 + {right + 1} - 1]" for row, (down, right) in zip([first, "i0"], shifts)]
    a, b = (values[eval(row, {"i0": i0, "i1": i1}) + down, i1 + right] for row, (down, right) in zip([first, "i0"], shifts))
    out = f"out: {picked(table, values, [slice(1, size + 1) for size in shape])[0]}" if chance(0.5) else f"shape: {list(shape)}"
    return f"[gpu.map('i0 % 3 ? {terms[0]} : {terms[1]}', {{ u: {table} }}, {{ {out} }})]", [np.where(i0 % 3, a, b)]


def subscripts():
    shape = any_shape(least_rank=2)
    if chance(0.4):
        return stencil(shape)
    table, values = view_of((choose.randint(1, 40), choose.randint(1, 9)), exact)
    rows, indices = view_of(narrowed(shape), lambda it: np.asarray(draw.integers(0, len(values), it), "i4"), "Int32Array")
    i0, i1 = np.indices(shape)[:2]
    columns = (i0 * 3 + i1 + np.arange(math.prod(shape)).reshape(shape)) % values.shape[1]
    inputs = f"{{ table: {table}, rows: {rows}, n: {values.shape[1]} }}"
    return f"[gpu.map('table[rows][(i0 * 3 + i1 + i) % n]', {inputs}, {{ shape: {list(shape)} }})]", [values[indices, columns]]


def sums():
    code, view = view_of(any_shape(), exact)
    if chance(0.3):
        code, view = chain(code, view)
    options, theirs = along(any_axes(view.ndim))
    total = np.asarray(view.sum(dtype=wide, **theirs))
    return f"[{code}.sum({{ {options} }})]", [total.astype(dtype) if is_float else total]


def means():
    code, view = view_of(any_shape(), small)
    options, theirs = along(any_axes(view.ndim))
    mean = np.asarray(view.mean(dtype="f8", **theirs))
    return f"[{code}.mean({{ {options} }})]", [mean.astype(dtype) if is_float else mean]


def expressions():
    shape = any_shape(least_rank=1)
    (x, a), (y, b) = view_of(shape, small), view_of(narrowed(shape), small)
    options, theirs = along(any_axes(len(shape)))
    total = np.asarray((a.astype(wide) * b).sum(**theirs), "i4")
    out, target = view_of(total.shape, lambda it: np.zeros(it, "i4"), "Int32Array")
    return f"[gpu.reduce('sum', 'x * y', {{ x: {x}, y: {y} }}, {{ {options}, out: {out} }})]", [total]


def extremes():
    code, view = view_of(any_shape(least_size=1), awkward)
    axes = any_axes(view.ndim)
    options, theirs = along(axes)
    op = "min" if dtype.itemsize in (1, 4) else "max"
    best = np.asarray(getattr(view, op)(**theirs))
    reduced = sorted(axis % view.ndim for axis in np.atleast_1d(axes).astype(int))
    rows = np.moveaxis(view, reduced, range(-len(reduced), 0)).reshape(best.size, -1)
    where = getattr(rows, f"arg{op}")(axis=1).astype("i4").reshape(best.shape)
    return f"[{code}.{op}({{ {options} }}), {code}.arg{op}({{ {options} }})]", [best, where]


def groups():
    shape = any_shape()
    length = choose.choice([1, 3, 200, 1000, 3000, 70000][: 6 if most > 9999 else 5])
    used = choose.choice([1, length, length])
    key, keys = view_of(narrowed(shape), lambda it: np.asarray(length - 1 - draw.integers(0, used, it), "i4"), "Int32Array")
    x, values = view_of(shape, exact)
    keys = np.broadcast_to(keys, shape).ravel()
    totals, greatest = np.zeros(length, wide), np.full(length, -np.inf if is_float else np.iinfo(dtype).min, dtype)
    np.add.at(totals, keys, values.ravel().astype(wide))
    np.maximum.at(greatest, keys, values.ravel())
    call = f"'x', {{ x: {x}, key: {key} }}, {{ by: 'key', length: {length} }}"
    return f"[gpu.reduce('sum', {call}), gpu.reduce('max', {call})]", [totals.astype(dtype) if is_float else totals, greatest]


def scans():
    code, view = view_of(any_shape(least_rank=1), summable)
    axis, exclusive = choose.randrange(-view.ndim, view.ndim), chance(0.5)
    result = dtype if is_float or dtype.itemsize >= 4 else np.dtype(f"{dtype.kind}4")
    totals = view.cumsum(axis, wide) - view.astype(wide) * exclusive
    return f"[{code}.scan({{ axis: {axis}, exclusive: {json.dumps(exclusive)} }})]", [(totals + 0).astype(result)]


def orders():
    code, view = view_of(any_shape(least_rank=1), awkward)
    axis, descending = choose.randrange(-view.ndim, view.ndim), chance(0.5)
    size = view.shape[axis]
    order = size - 1 - np.flip(np.flip(view, axis).argsort(axis, "stable"), axis) if descending else view.argsort(axis, "stable")
    values, order = np.take_along_axis(view, order, axis), order.astype("i4")
    k = min(size, choose.choice([0, 1, 2, 10, 63, 64, 65]))
    top = f"{code}.topk({k}, {{ axis: {axis}, smallest: {json.dumps(not descending)} }})"
    options = f"{{ axis: {axis}, descending: {json.dumps(descending)} }}"
    expected = [values.take(range(k), axis), order.take(range(k), axis), order, values]
    return f"[...Object.values({top}), {code}.argsort({options}), {code}.sort({options})]", expected


def filters():
    shape = any_shape()
    (x, a), (y, b) = view_of(shape, small), view_of(narrowed(shape), small)
    return f"[{x}.filter('x > y', {{ y: {y} }})]", [a[a > b]]


def products():
    edges = [0, 1, 1, 2, 5, 6, 7, 15, 16, 17, 31, 32, 33, 63, 64, 65, 95, 96, 97, 127, 128, 129, 255, 256, 257, 300]
    m, n, depth = (choose.choice(edges[: 21 if most < 9999 else None]) for _ in range(3))
    if chance(0.15) and most > 9999:
        m, n, depth = choose.choice([(m % 40, n % 40, choose.choice([4096, 16385, 40001])), (1500, 1536, depth % 40)])
    batch = tuple(choose.choice([1, 2, 3, 0][: 3 + chance(0.1)]) for _ in range(choose.choice([0, 0, 1, 2]) * (m * n * depth < most * 20)))

    def values(shape):
        made = exact(shape)
        if made.size and chance(0.15) and dtype.kind == "f":
            made.flat[choose.randrange(made.size)] = choose.choice([np.nan, np.inf])
        return made

    def matrix(*shape):
        if len(shape) < 2 or chance(0.4):
            return view_of(shape, values)
        turn = [*range(len(shape) - 2), -1, -2]
        code, array = stored(values(shape[:-2] + shape[:-3:-1]))
        return (f"{code}.transpose({turn})", array.transpose(turn)) if chance(0.5) else stored(values(shape))

    x, a = matrix(*(narrowed(batch) + (m, depth) if chance(0.9) else (depth,)))
    y, b = matrix(*(narrowed(batch) + (depth, n) if chance(0.9) else (depth,)))
    if a.ndim > 1 and chance(0.25):
        turn = [*range(a.ndim - 2), -1, -2]
        y, b = f"{x}.transpose({turn})", a.transpose(turn)
    alpha, beta = choose.choice([1, 1, -0.5]), choose.choice([0, 2])
    result = np.asarray(alpha * (a.astype(wide) @ b.astype(wide)))
    if chance(0.5):
        return f"[gpu.matmul({x}, {y}, {{ alpha: {alpha} }})]", [result.astype(dtype)]
    fits = a.ndim == result.ndim and all(own >= size for own, size in zip(a.shape, result.shape))
    out, old = picked(x, a, [slice(size) for size in result.shape]) if fits else view_of(result.shape, values)
    total = result + beta * old.astype(wide) if beta else result
    return f"[gpu.matmul({x}, {y}, {{ alpha: {alpha}, beta: {beta}, out: {out} }})]", [np.asarray(total, dtype)]


def noise(shape, kind=None):
    parts = draw.normal(choose.choice([0, 1]), 1, (2, *shape))
    return np.asarray(parts[0] + 1j * parts[1] if (kind or dtype).kind == "c" else parts[0], kind or dtype)


def any_length(room):
    smooth = math.prod(choose.choice([2, 2, 2, 3, 5, 7, 11, 13, 17, 37, 103, 127]) for _ in range(choose.randint(0, 7)))
    return smooth if smooth <= room and chance(0.7) else max(1, int(room ** choose.random()))


def transformed(call, x, **options):
    """In doubles, whatever the type is."""
    return np.asarray(getattr(np.fft, f"{call}n")(x.astype("c16" if x.dtype.kind == "c" else "f8"), **options))


def transforms():
    """The type is a complex one."""
    real = np.dtype(f"f{dtype.itemsize // 2}")
    call = choose.choice(["fft", "ifft", "rfft", "irfft"])
    kind = real if call == "rfft" or chance(0.15) else dtype
    shape, room = [], most
    for _ in range(choose.choice([1, 2, 2, 3, 4, 5])):
        shape.append(any_length(room))
        room //= shape[-1]
    choose.shuffle(shape)
    axes = choose.sample(range(len(shape)), choose.randint(1, min(len(shape), 4))) if chance(0.7) else [-1]
    code, x = view_of(tuple(shape), lambda it: noise(it, kind), None)
    ours, theirs = {"axes": axes, "norm": choose.choice(["backward", "ortho", "forward"])}, {}
    if chance(0.4) or shape[axes[-1]] == 1:
        ours["sizes"] = theirs["s"] = [choose.choice([shape[axis], choose.randint(1, 2 * shape[axis])]) for axis in axes]
    result = transformed(call, x, axes=axes, norm=ours["norm"], **theirs)
    result_type = real if call == "irfft" else dtype
    options = json.dumps(ours)[:-1]
    if result.shape == x.shape and kind == result_type and chance(0.5):
        return f"[{code}.{call}({options}, out: {code}{choose.choice(['', '.pick([null, null, -1])'])} }})]", [result]
    out = f", out: {view_of(result.shape, lambda it: np.zeros(it, result_type), None)[0]}" if chance(0.3) else ""
    return f"[{code}.{call}({options}{out} }}), {code}]", [result, x]


def lines():
    """The type is a complex one, and `most` is the length."""
    (z, a), (x, b) = stored(noise((2, most)), None), stored(noise((most,), np.dtype(f"f{dtype.itemsize // 2}")), None)
    calls = f"[{z}.fft(), {z}.T.slice().ifft({{ axes: 0 }}), {x}.rfft(), {z}.pick(0).irfft({{ sizes: {most} }})]"
    results = [transformed("fft", a, axes=[1]), transformed("ifft", a.T, axes=[0]), transformed("rfft", b)]
    return calls, [*results, transformed("irfft", a[0], s=[most], axes=[0])]


def case(make):
    arrays.clear()
    code, results = make()
    own = lambda it: name if it.dtype == dtype else None
    return {"arrays": dict(arrays), "code": code, "results": [packed(it, own(it)) for it in results]}


def print_cases(make):
    json.dump([case(make) for _ in range(count)], sys.stdout)


if __name__ == "__main__":
    print_cases(globals()[kind])
