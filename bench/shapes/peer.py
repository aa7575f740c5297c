"""The peers of the `shapes` and `solvers` suites: those of NumPy, CuPy and PyTorch that are installed and suit the device.

It answers a row with each library's spot values, and then an empty line with each one's milliseconds. `rows.js` makes the
same inputs and times in the same way.
"""

import importlib
import importlib.util
import json
import math
import statistics
import sys
import time

import numpy
from operations import DEVICE, OPERATIONS

installed = lambda name: importlib.util.find_spec(name) is not None
on_card = DEVICE == "cuda"
names = ["cupy" if on_card else "numpy", "torch"]
libraries = {name: importlib.import_module(name) for name in names if installed(name)}
maker = libraries[names[0]]
finish = maker.cuda.Device().synchronize if on_card else lambda: None


def make(salt, stored, type, below=None, layout=None, isDefinite=False, **_):
    count = math.prod(stored) * (2 if type == "complex64" else 1)
    bits = maker.arange(salt, salt + count, dtype="uint32")
    for factor in (0x3779B1, 0xEBCA6B, 0xB2AE35):
        bits = bits * maker.uint32(factor) & 0xFFFFFF
        bits ^= bits >> 12
    if below:
        whole = (bits % below).astype(type)
    else:
        whole = ((bits + 1).astype("float64" if type == "float64" else "float32") / 2**24).view(type)
    whole = whole.reshape(stored)
    if isDefinite:
        return whole + whole.swapaxes(-1, -2) + 2 * stored[-1] * maker.eye(stored[-1], dtype=type)
    return {"transposed": whole.T, "strided": whole[..., ::2]}.get(layout, whole)


def job_in(name, row, arrays):
    xp, entry = libraries[name], OPERATIONS[row["name"]]
    function = entry[name == "torch"] if isinstance(entry, tuple) else entry
    own = [xp.from_dlpack(it) for it in arrays] if name == "torch" else arrays
    return lambda: function(xp, *own, **row["settings"])


def spots_of(result, shares):
    flat = result.reshape(-1) if hasattr(result, "reshape") else numpy.array([result])
    return [len(flat), *(flat[int(share * len(flat))].item().real for share in shares)]


def milliseconds(job, budget):
    times, cpu_started = [], time.process_time()
    while sum(times) < budget or (len(times) < 5 and sum(times) < 5 * budget):
        started = time.perf_counter()
        job()
        finish()
        times.append(1e3 * (time.perf_counter() - started))
    # A library's threads spin for a while after their work, on the cores that the next one needs.
    if not on_card and 1e3 * (time.process_time() - cpu_started) > 1.2 * sum(times):
        time.sleep(0.15)
    return statistics.median(times)


for line in sys.stdin:
    if line.strip():
        row = json.loads(line)
        arrays = [make(**it) for it in row["inputs"]]
        jobs = {name: job_in(name, row, arrays) for name in libraries}
        reply = {}
        for name, job in list(jobs.items()):
            try:
                reply[name] = spots_of(job(), row["spots"])
            except RuntimeError as error:
                # cuSOLVER refuses some large batches.
                print(f"{name}, {row['title']}: {error}", file=sys.stderr)
                del jobs[name]
    else:
        reply = {name: milliseconds(job, row["budget"]) for name, job in jobs.items()}
    finish()
    print(json.dumps(reply), flush=True)
