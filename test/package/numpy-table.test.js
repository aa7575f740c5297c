// Runs both sides of each row of docs/numpy.md.

const fs = require('node:fs');
const path = require('node:path');
const { assert, cl, ROOT, itWith, opened } = require('../support');
const { numpy, python } = require('../support/numpy');

const DATA = {
  x: [
    [0.5, -2.5, 1.5, 3],
    [-0.25, 2.5, 0.75, -1],
    [2, 1.25, -1.5, 0.125],
  ],
  y: [
    [2, 0.5, 1.5, 4],
    [1, 3, 0.25, 8],
    [0.75, 1.25, 6, 5],
  ],
  s: [
    [4, 1, 0.5, -1],
    [1, 3, 0, 0.25],
    [0.5, 0, 2, 0.5],
    [-1, 0.25, 0.5, 5],
  ],
  v: [-1, 0.5, 2, 2.5],
  a: [
    [7, -7, 0, 5],
    [-5, 7, 2, 1],
    [9, 0, -8, 4],
  ],
  b: [
    [2, 2, -3, -2],
    [-3, 1, 3, 2],
    [-1, 3, 3, 1],
  ],
  at: [2, -3, 2],
};

/** A statement, or a call that gives nothing, has changed `x`. */
const JUDGE = `
import json, sys, numpy as np
np.seterr(all="ignore")
def outcome(code):
    names = {name: np.array(it, "f4" if name in "xysv" else "i4") for name, it in json.loads(sys.argv[1]).items()}
    names.update(np=np, z=names["x"].view("c8"))
    value = exec(code, names) if " = " in code else eval(code, names)
    array = np.array(names["x"] if value is None else value, order="C")
    numbers = array.astype("c16").ravel().view("f8") if array.dtype.kind == "c" else array.astype("f8").ravel()
    return {"changesX": value is None, "shape": array.shape, "values": [json.dumps(it) for it in numbers.tolist()]}
print(json.dumps([outcome(it) for it in json.loads(sys.argv[2])]))`;

const spansOf = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, code]) => code.replaceAll('\\|', '|'));

/** Each of NumPy's pieces of code with ours. */
function pairsIn(section) {
  const rows = section.split('\n').filter((line) => line.startsWith('| `'));
  return rows.flatMap((row) => {
    const [theirs, ours] = row.split(' | ').map(spansOf);
    assert.equal(ours.length, theirs.length, row);
    return theirs.map((code, at) => [code, ours[at]]);
  });
}

function asMap(expression) {
  const names = [...new Set(expression.match(/\b[abxyz]\b/g))];
  const type = expression.startsWith('1.0f') ? 'F' : undefined;
  return `gpu.map('${expression}', { ${names} }, { type: ${type} })`;
}

async function outcome(gpu, code, changesX) {
  const typeOf = (name) => (/[xysv]/.test(name) ? Float32Array : Int32Array);
  const arrays = Object.fromEntries(Object.entries(DATA).map(([name, it]) => [name, gpu.array(it, typeOf(name))]));
  const names = { ...arrays, z: arrays.x.view(cl.complex64), gpu, F: Float32Array };
  const value = await new Function(...Object.keys(names), `return (async () => ${code})()`)(...Object.values(names));
  const result = changesX ? arrays.x : value.read ? value : gpu.array(value, Float64Array);
  return { shape: result.shape, values: Array.from(await result.read(), Number) };
}

describe('the table from NumPy', () => {
  const sections = fs
    .readFileSync(path.join(ROOT, 'docs', 'numpy.md'), 'utf8')
    .split(/^## /m)
    .slice(1);
  for (const section of sections) {
    const check = async (gpu) => {
      const pairs = pairsIn(section);
      assert.ok(pairs.length > 0);
      const judged = JSON.parse(python('-c', JUDGE, JSON.stringify(DATA), JSON.stringify(pairs.map(([it]) => it))));
      for (const [at, [theirs, ours]] of pairs.entries()) {
        const { changesX, shape, values } = judged[at];
        const actual = await outcome(gpu, section.includes('| Expression |') ? asMap(ours) : ours, changesX);
        const what = `${ours} gives ${actual.values}, and ${theirs} gives ${values}`;
        const isNear = (it, k) =>
          Object.is(it, actual.values[k]) || Math.abs(it - actual.values[k]) < 2e-6 * (1 + Math.abs(it));
        assert.deepEqual([actual.shape, actual.values.length], [shape, values.length], what);
        assert.ok(values.map(Number).every(isNear), what);
      }
    };
    itWith(numpy, `is right in ${section.split('\n')[0]}`, opened(check));
  }
});
