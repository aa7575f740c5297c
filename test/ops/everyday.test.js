// What NumPy cannot judge of the everyday functions: their refusals, faults, printing and read-only views.

const { assert, cl, has, itWith, opened } = require('../support');

const F = Float32Array;
const I = Int32Array;

describe('the everyday functions', () => {
  const refusals = [
    [({ gpu }) => gpu.array([1, 2]), /a plain array needs a type/],
    [({ gpu }) => gpu.array([[1, 2], [3]], F), /source\[1\] must be an array of 2, .* got one of 1/],
    [({ gpu }) => gpu.array([[1], 2], F), /source\[1\] must be an array of 1, .* got 2/],
    [({ gpu }) => gpu.array([1, [2]], F), /source\[1\] must be a number, got an array/],
    [
      ({ gpu }) =>
        gpu.array(
          [
            [1, 2],
            [3, 256],
          ],
          Uint8ClampedArray,
        ),
      /source\[1\]\[1\] must be an integer from 0 to 255, got 256/,
    ],
    [({ gpu }) => gpu.array([0.5], I), /source\[0\] must be an integer/],
    [({ gpu }) => gpu.array([1e39], F), /source\[0\] must be within the range of float/],
    [({ gpu }) => gpu.array([2n ** 63n], BigInt64Array), /source\[0\] must be a bigint/],
    [({ gpu }) => gpu.array([[[[[[[[[1]]]]]]]]], F), /nested more than 8 deep/],
    [({ gpu }) => gpu.zeros(F, [2 ** 30, 0]).toArray(), /\[1073741824, 0\] is too large for nested arrays/],
    [({ x }) => JSON.stringify({ x }), /toArray/],
    [({ gpu }) => gpu.full(I, 2, 0.5), /value must be an integer/],
    [({ gpu }) => gpu.arange(I, 0, 1, 0.5), /step must be a safe integer or a bigint for Int32Array, got 0.5/],
    [({ gpu }) => gpu.arange(F, 0, 1, 0), /step must be other than 0/],
    [({ gpu }) => gpu.arange(Uint8Array, 257), /the last value must be an integer from 0 to 255, got 256/],
    [({ gpu }) => gpu.linspace(F, 0, Infinity, 3), /stop must be finite/],
    [({ gpu }) => gpu.concat([]), /list.length must be at least 1/],
    [({ gpu, x }) => gpu.concat([x, x.T]), /list\[1\] has the shape \[3, 2\], which does not fit the \[2, 3\]/],
    [({ gpu, x, at }) => gpu.stack([x, at]), /list\[1\] must be a device array of Float32Array, .* astype/],
    [({ gpu, x }) => gpu.stack([x], { axis: 3 }), /axis must be from -3 to 2/],
    [({ gpu, full }) => gpu.stack([full]), /of over 8 axes/],
    [({ x }) => x.pad([[1, 1]]), /widths.length must be 2 for the shape \[2, 3\], got 1/],
    [({ x }) => x.pad(-1), /each of widths must be an integer from 0/],
    [({ x }) => x.pad(1, { mode: 'mirror' }), /mode must be one of 'constant', .* got "mirror"/],
    [({ x }) => x.pad(1, { mode: 'edge', value: 1 }), /'constant' beside a value/],
    [({ x }) => x.pick([0, 0]).pad(1, { mode: 'wrap' }), /to pad an empty axis of the shape \[0, 3\]/],
    [({ x }) => x.windows(4), /size must be at most 3 for the shape \[2, 3\], got 4/],
    [({ full }) => full.windows(1), /of over 8 axes/],
    [({ x }) => x.take([0]), /gpu.array\(list, Int32Array\), got an array/],
    [({ x }) => x.take(x), /at.astype\(Int32Array\), got a device array of Float32Array/],
    [({ x, at }) => x.pick([0, 0]).take(at), /no index is within axis 0 of the shape \[0, 3\]/],
    [({ x, at }) => x.put(at, x.T), /values has the shape \[3, 2\], which does not fit the \[2, 3\]/],
    [({ x, at }) => x.put(at, 1, { op: 'mean' }), /op must be one of 'sum', 'min', 'max'/],
    [({ x }) => x.var({ ddof: -1 }), /ddof must be at least 0/],
    [({ x }) => x.std({ axis: 2 }), /axis must be from -2 to 1 for the shape \[2, 3\], got 2/],
    [({ x }) => x.median(0), /write median\({ axis: 0 }\)/],
    [({ x }) => x.quantile([0.5, 90]), /q must be a number from 0 to 1.* got 90/],
    [({ gpu, x }) => gpu.reduce('mean', 'x', { x }, { axis: 0, type: I }), /type must be of floats/],
    [({ gpu, at }) => gpu.reduce('mean', 'at / 255', { at }), /at \/ 255 divides integers/],
    [({ x }) => x.histogram({ bins: 3 }), /range must be an array/],
    [({ x }) => x.histogram({ bins: 3, range: [1, 0] }), /range must be \[least, greatest\], got \[1, 0\]/],
    [({ x }) => x.histogram({ bins: 1000, range: [1e15, 1e15 + 1] }), /cannot hold the edges of 1000 bins/],
    [({ x }) => x.searchsorted(1), /must have one axis, got the shape \[2, 3\]/],
    [({ at }) => at.searchsorted(0.5), /x must be an integer/],
    [({ gpu, x }) => gpu.nonzero('x[0][0]', { x }), /an array without subscripts/],
    [({ z }) => z.median(), /no order/],
    [({ z }) => z.unique(), /no order/],
    [({ z }) => z.searchsorted(z), /no order/],
    [({ z }) => z.histogram({ bins: 1, range: [0, 1] }), /no order/],
    [({ z, at }) => z.put(at, z, { op: 'max' }), /no order/],
    [({ x }) => x.reshape(3, 2), /write reshape\(\[3, 2\]\)/],
    [({ gpu, x }) => gpu.map('x[i0, i1]', { x }), /as in x\[i0\]\[i1\]/],
    [({ gpu, x, at }) => gpu.map('at[x]', { x, at }), /has a float as its subscript; .* t\[\(int\)k\]/],
    [({ gpu, at }) => gpu.matmul(at, at), /integers cannot be multiplied .* x.astype\(Float32Array\)/],
    [({ gpu, x }) => gpu.map('x * y', { x }), /y is not defined; give it among the inputs, as in { x, y }/],
    [({ gpu, x }) => gpu.map('let x = 1; x', { x }), /x has a meaning already/],
    [({ gpu, x }) => gpu.map('let a = x; let a = 2; a', { x }), /a has a meaning already/],
    [({ gpu, x }) => gpu.map('let a = x a', { x }), /expected ';'/],
    [({ gpu, x }) => gpu.map('let a = x;', { x }), /expected a value, found the end/],
    [({ gpu, x }) => gpu.map('x; x', { x }), /a semicolon only ends a let/],
    [({ gpu, x }) => gpu.map('let a = x; a = 2', { x }), /cannot assign/],
    [({ gpu, x }) => gpu.map('let a = x; nothing(a)', { x }), /did not compile[^]*nothing/],
    [({ gpu, at }) => gpu.map('let a = at / 2; a', { at }, { type: F }), /at \/ 2 divides integers/],
    [({ gpu, x }) => gpu.map(chain(40, 'A + A'), { x }), /more than 32768 .* once each let is written out/],
    [({ gpu, x }) => gpu.map(chain(300, 'A'), { x }), /more than 200 levels/],
  ];

  /** So many names, each for `text` with the one before in place of A. */
  function chain(length, text) {
    const lets = Array.from({ length }, (_, at) => `let a${at + 1} = ${text.replaceAll('A', `a${at}`)};`);
    return `let a0 = x; ${lets.join(' ')} a${length}`;
  }

  it(
    'refuse a mistake, and show it',
    opened(async (gpu) => {
      const arrays = {
        x: gpu.zeros(F, [2, 3]),
        at: gpu.zeros(I, 2),
        z: gpu.zeros(cl.complex64, 2),
        full: gpu.zeros(F, new Array(8).fill(1)),
      };
      for (const [call, message] of refusals)
        await assert.rejects(async () => call({ gpu, ...arrays }), message, String(call));
    }),
  );

  it(
    'type a part that let names as if it were written out',
    opened(async (gpu) => {
      const [x, t] = [
        gpu.array([1.75, -0.25], F),
        gpu.array(
          [
            [5, 6],
            [7, 8],
          ],
          I,
        ),
      ];
      assert.deepEqual(await gpu.map('let f = x * s; let g = floor(f); (f) - g', { x, s: 3 }).toArray(), [0.25, 0.25]);
      const text = 'let row = t[1]; let half_ = i / n; let never = 1 / (i - i); i < 9 ? row[half_] : never';
      assert.deepEqual(await gpu.map(text, { t, n: 2 }, { length: 4 }).toArray(), [7, 7, 8, 8]);
      assert.deepEqual(await gpu.map(chain(10, 'A + A'), { x }).toArray(), [1792, -256]);
    }),
  );

  it(
    'make a fault of an index that is out of range, and pass faults on',
    opened(async (gpu) => {
      for (const index of [3, -4]) {
        const [x, at] = [gpu.zeros(I, 3), gpu.array([0, index], I)];
        const faulty = x.take(at);
        const fault = /take used an index that is out of range/;
        for (const derive of [
          () => faulty.toArray(),
          () => gpu.concat([faulty, x]).read(),
          () => faulty.pad(1).read(),
          () => faulty.unique(),
          () => x.slice().put(gpu.zeros(I, 2), faulty).read(),
          () => gpu.reduce('mean', 'faulty', { faulty, k: gpu.zeros(I, 2) }, { by: 'k', length: 1 }).read(),
        ])
          await assert.rejects(derive, fault, String(derive));
        await assert.rejects(x.put(at, 1).read(), /put used an index that is out of range/);
      }
    }),
  );

  it(
    'read the indices and values of put as they were',
    opened(async (gpu) => {
      const x = gpu.array([1, 2, 3, 0], I);
      assert.deepEqual(await x.put(x, x.pick([null, null, -1])).toArray(), [1, 0, 3, 2]);
      const long = gpu.zeros(I, 1000).put(gpu.array([7, 999, 7], I), x.pick([1]));
      assert.deepEqual([await long.at(7), await long.at(999), await long.sum()], [2, 3, 5]);
    }),
  );

  it(
    'count the terms of a mean by key that has tables and broadcast keys',
    opened(async (gpu) => {
      const inputs = {
        t: gpu.array([1, 2, 6], I),
        at: gpu.array(
          [
            [0, 1],
            [2, 2],
          ],
          I,
        ),
        k: gpu.array([[2], [0]], I),
      };
      assert.deepEqual(await gpu.reduce('mean', 't[at]', inputs, { by: 'k', length: 3 }).toArray(), [6, NaN, 1.5]);
    }),
  );

  it(
    'give an infinite variance for an overflow, and NaN for an infinity',
    opened(async (gpu) => {
      assert.equal(await gpu.array([3e38, -3e38, 1], F).var(), Infinity);
      assert.equal(await gpu.array([1, Infinity], F).var(), NaN);
      const longs = gpu.array(new Array(32).fill([2n ** 62n, -(2n ** 62n)]), BigInt64Array);
      assert.ok(Math.abs((await longs.std()) / 2 ** 62 - 1) < 1e-6, 'integers never overflow');
    }),
  );

  it(
    'let nothing write to windows, or to a view of them',
    opened(async (gpu) => {
      const x = gpu.array([1, 2, 3, 4], F);
      const source = 'kernel void last(global float* to, global const float* from) { to[0] = from[5]; }';
      const { last } = gpu.compileSync(source).kernels;
      for (const w of [x.windows(2), x.windows(2).pick(0), x.windows(4).view(I).view(F).T]) {
        const other = gpu.zeros(F, w.shape);
        for (const write of [
          () => w.fill(0),
          () => w.set(other),
          () => w.write(new F(w.length)),
          () => w.writeSync(new F(w.length)),
          () => w.sort(),
          () => other.sort({ values: w }),
          () => w.put(gpu.zeros(I, 1), 0),
          () => gpu.map('other', { other }, { out: w }),
          () => gpu.reduce('sum', 'other', { other }, { axis: [], out: w }),
          () => other.mean({ axis: [], out: w }),
          () => gpu.matmul(other, other, { out: w }),
          () => other.irfft({ out: w }),
          () => last({ global: 1 }, w, other),
        ])
          await assert.rejects(async () => write(), /is a view of windows, which cannot be written/, String(write));
      }
      last({ global: 1 }, x, x.windows(2));
      assert.deepEqual(await x.windows(2).slice().fill(0, 4).toArray(), [
        [4, 2],
        [2, 3],
        [0, 0],
      ]);
    }),
  );

  it(
    'print the values in columns, without the middle of a long axis',
    opened(async (gpu) => {
      const printed = async (x) => {
        const { log } = console;
        let text;
        console.log = (it) => (text = it);
        await x.print().finally(() => (console.log = log));
        return text;
      };
      assert.equal(
        await printed(
          gpu.array(
            [
              [0.1, -0],
              [NaN, 16777216],
            ],
            F,
          ),
        ),
        '[[     0.1,       -0],\n [     NaN, 16777216]]',
      );
      assert.equal(await printed(gpu.array([{ re: 1, im: -0.1 }, 2], cl.complex64)), '[1-0.1i,   2+0i]');
      assert.equal(await printed(gpu.array(5n, BigInt64Array)), '5');
      assert.equal(await printed(gpu.zeros(F, [2, 0])), '[]');
      const lines = (
        await printed(
          gpu.array(
            I.from({ length: 2000 }, (_, at) => at),
            [20, 100],
          ),
        )
      ).split('\n');
      assert.deepEqual(
        [lines.length, lines[0], lines[3], lines[6]],
        [7, '[[   0,    1,    2, ...,   97,   98,   99],', ' ...,', ' [1900, 1901, 1902, ..., 1997, 1998, 1999]]'],
      );
    }),
  );

  it(
    'fill a large array with the same bits as a small one',
    opened(async (gpu) => {
      for (const [type, value] of [
        [Uint8Array, 255],
        [Int16Array, -2],
        [F, -0],
        [F, NaN],
        [Float64Array, 0.1],
        [BigInt64Array, -(2n ** 63n)],
        [cl.complex64, { re: 1, im: -2 }],
      ]) {
        const bytesOf = async (length) => Buffer.from((await gpu.full(type, length, value).read()).buffer);
        const large = await bytesOf(2 ** 20 + 3);
        assert.ok(large.equals(Buffer.alloc(large.length, await bytesOf(1))), `${type.name} ${value}`);
      }
    }),
  );

  it(
    'join lists of each length, and pad a large array as they do a small one',
    opened(async (gpu) => {
      for (const length of [1, 4, 5, 8, 9]) {
        const rows = Array.from({ length }, (_, at) => [at, -1 - at]);
        const pieces = rows.map((row) => gpu.array(row, I));
        assert.deepEqual(await gpu.stack(pieces, { axis: 1 }).T.toArray(), rows);
        assert.deepEqual(await gpu.concat(pieces).toArray(), rows.flat());
      }
      for (const n of has('the speed for millions of elements') ? [3, 3000] : [3])
        for (const value of [undefined, 2]) {
          const padded = gpu.full(I, [n, n], 5).pad([1, 2], { value });
          const wrong = 'x != (i0 >= 1 && i0 <= n && i1 >= 1 && i1 <= n ? 5 : value)';
          assert.equal(await gpu.reduce('sum', wrong, { x: padded, n, value: value ?? 0 }), 0);
        }
    }),
  );

  it(
    'put one value at repeated indices, which may be the array itself',
    opened(async (gpu) => {
      const x = gpu.array([2, 2, -1, 0, 0], I);
      assert.deepEqual(await x.put(x, 7).toArray(), [7, 2, 7, 0, 7]);
      await assert.rejects(
        gpu
          .zeros(I, 3)
          .put(gpu.array([1, 3], I), 7)
          .read(),
        /put used an index that is out of range/,
      );
    }),
  );

  itWith(
    'doubles',
    'count in bins that are too narrow for single floats',
    opened(async (gpu) => {
      const counts = gpu.array([1e7, 1e7 + 1, 1e7 + 2], F).histogram({ bins: 8, range: [1e7, 1e7 + 2] });
      assert.deepEqual(Array.from(await counts.read(), Number), [1, 0, 0, 0, 1, 0, 0, 1]);
    }),
  );
});
