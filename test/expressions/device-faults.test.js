// Faults on the device, such as a division by zero: who hears of them, and what they cost.

const { assertNoLeaks } = require('opencl-napi/testing');
const { assert, cl, device, driver, eventually, collect, inChild, opened } = require('../support');
const { checked, assertSame, inEachForm } = require('../support/arrays');
const { seeded } = require('../support/random');

const FAULT = { name: 'RangeError', message: /^\w+: the expression "n \/ d" divided an integer by zero/ };
const ADD =
  'kernel void add(global const int* from, global int* to) { to[get_global_id(0)] += from[get_global_id(0)]; }';

/** `bad` has divided by zero, and `good` has not. */
function divisions(gpu, maker = gpu) {
  const n = gpu.array(Int32Array.of(6, 8));
  const [bad, good] = [0, 2].map((last) => maker.map('n / d', { n, d: gpu.array(Int32Array.of(3, last)) }));
  return { n, bad, good };
}

describe('a division by zero', () => {
  it(
    'is thrown by every way to read its result, each time, and by no other array',
    checked(async (gpu) => {
      const { n, bad, good } = divisions(gpu);
      for (const name of ['read', 'readSync', 'sum', 'max', 'argmin', 'read'])
        await assert.rejects(async () => bad[name](), {
          ...FAULT,
          message: new RegExp(`^${name}: the expression "n / d" divided`),
        });
      await assert.rejects(bad.at(0), FAULT);
      await assert.rejects(bad.subarray(1).view(Uint8Array).read(), FAULT);
      assert.deepEqual([await good.read(), await n.sum()], [Int32Array.of(2, 4), 14]);
    }),
  );

  it(
    'follows all that is computed from it, on any stream, after the array has gone',
    checked(async (gpu) => {
      const { add } = gpu.compileSync(ADD).kernels;
      const stream = gpu.stream();
      const { n, bad, good } = divisions(gpu, stream);
      const [byKernel, bySet, inPart, values] = [0, 1, 2, 3].map(() => good.slice());
      add({ global: 2 }, bad, byKernel);
      bySet.set(bad);
      inPart.set(bad.subarray(1), 1);
      bad.slice().sort({ values });
      const results = [
        byKernel,
        bySet,
        inPart,
        values,
        bad.slice(),
        bad.scan(),
        gpu.map('a + b', { a: good, b: bad }),
        stream.map('a + b', { a: bad, b: good }),
      ];
      results.push(gpu.reduce('sum', 'x', { x: bad }, { out: gpu.empty(Int32Array, 1) }));
      const promises = [n.filter('y', { y: bad }), n.dot(bad)].map((promise) => assert.rejects(promise, FAULT));
      bad.release();
      for (const result of results) await assert.rejects(result.read(), FAULT);
      await Promise.all(promises);
      assertSame(await good.read(), Int32Array.of(2, 4));
    }),
  );

  it(
    'is forgotten when the whole array is replaced, and not before',
    checked(async (gpu) => {
      const host = Int32Array.of(6, 8);
      for (const replace of [
        ({ bad }) => bad.fill(6).fill(8, 1),
        ({ bad }) => bad.write(host),
        ({ bad }) => bad.set(host),
        ({ bad, n }) => bad.set(n),
        ({ bad, n }) => gpu.map('n / d', { n, d: gpu.array(Int32Array.of(1, 1)) }, { out: bad }),
      ]) {
        const arrays = divisions(gpu);
        await assert.rejects(arrays.bad.fill(0, 1).read(), FAULT);
        await replace(arrays);
        assertSame(await arrays.bad.read(), host);
      }
    }),
  );

  it(
    'is found in a reduce, a filter and an operator, and named',
    checked(async (gpu) => {
      const n = gpu.array(new Int32Array(40_000).fill(2).fill(0, -1));
      await assert.rejects(gpu.reduce('sum', '4 % n', { n }), /^RangeError: reduce: the expression "4 % n" divided/);
      await assert.rejects(n.filter('4 / x'), /^RangeError: filter: the expression "4 \/ x" divided/);
      const op = { combine: 'a * b * b / b', identity: '1' };
      await assert.rejects(gpu.reduce(op, 'n / 2', { n }), /the combine "a \* b \* b \/ b" divided/);
      await assert.rejects(n.subarray(-3).scan({ op }).read(), /the combine/);
      await assert.rejects(gpu.map('n / 0', { n }).read(), /"n \/ 0" divided/);
      await assert.rejects(gpu.map('pow(n, n - 1)', { n }).read(), /raised an integer to a negative power/);
    }),
  );

  it(
    'does not happen in a branch that is not taken',
    checked(async (gpu) => {
      const d = gpu.array(Int32Array.of(0, 2));
      const text = '(d ? 8 / d : -1) + (d && 8 % d == 0) + (!d || 8 / d > 9) + (d < 0 ? 1 / 0 : 0)';
      assertSame(await gpu.map(text, { d }).read(), Int32Array.of(0, 5));
    }),
  );

  it(
    'is still named after thousands of steps that could have faulted too',
    opened(async (gpu) => {
      let { bad: x, n } = divisions(gpu);
      await gpu.finish();
      const { buffers } = cl.memoryInfo().inUse;
      for (let step = 0; step < 2000; step++) {
        const next = gpu.map('x % n', { x, n });
        x.release();
        x = next;
      }
      await gpu.finish();
      assert.ok(cl.memoryInfo().inUse.buffers <= buffers);
      await assert.rejects(x.read(), FAULT);
    }),
  );
});

describe('the flag for faults', () => {
  it(
    'is no leak',
    opened((gpu) =>
      assertNoLeaks(() =>
        cl.scope(async () => {
          const { bad, good } = divisions(gpu);
          await assert.rejects(gpu.map('a + b', { a: good, b: bad }).read(), FAULT);
        }),
      ),
    ),
  );

  it('goes back to the driver with the last array that it covers, released or dropped', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      cl.setCacheLimits({ poolBytes: 0 });
      const n = gpu.zeros(Int32Array, 4);
      const first = gpu.map('n / n', { n });
      const second = first.slice();
      (() => void first.slice())();
      first.release();
      assert.throws(() => second.readSync(), RangeError);
      second.release();
      await eventually(() => driver.live('mem') === 1, collect);
      n.release();
    });
  });

  it('costs an expression that cannot fault no buffer and no command, and none once it has been read as clear', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const n = gpu.array(Int32Array.of(7));
      const commands = (text, inputs) => {
        cl.scope(() => void gpu.map(text, inputs).readSync());
        const start = driver.lines.length;
        const result = gpu.map(text, inputs);
        result.readSync();
        const seen = driver.lines.slice(start).map(({ kind }) => kind);
        return [result, seen.filter((kind) => kind.startsWith('clEnqueue')).length];
      };
      const [quotient, risky] = commands('n / n', { n });
      assert.deepEqual(
        [risky, commands('(int)(n / k) + n % 3', { n, k: 2 })[1], commands('n + 1', { n: quotient })[1]],
        [4, 2, 2],
      );
    };
    inChild(body, { env: { LAYER_CALLS: '1' } });
  });
});

describe("another array's old contents", () => {
  it(
    'show in no result, even of code that C leaves undefined',
    opened(async (gpu) => {
      const preamble = `int too_large(void) { return (int)INFINITY; } int by_zero(int v) { return v / 0; }`;
      for (const length of [5, 70_000]) {
        const n = gpu.zeros(Int32Array, length);
        const poison = () =>
          [4 * length, 4, 8, 48].map((bytes) => gpu.empty(Uint8Array, bytes).fill(0xa5)).forEach((it) => it.release());
        const isPoison = (value) => value === (0xa5a5a5a5 | 0);
        poison();
        assert.ok(cl.scope(() => gpu.empty(Int32Array, length).readSync().every(isPoison)));
        for (const text of ['too_large()', 'by_zero(n)', 'convert_int2((float2)(NAN)).x', 'INFINITY', 'NAN']) {
          poison();
          assert.ok(
            !cl.scope(() => gpu.map(text, { n }, { preamble, type: Int32Array }).readSync().some(isPoison)),
            text,
          );
        }
        poison();
        assert.ok(!isPoison(await gpu.reduce('max', 'too_large()', { n }, { preamble })));
        poison();
        const into = new Int32Array(length);
        assert.throws(() => gpu.map('n / 0', { n }).readSync(into), RangeError);
        assert.ok(!into.some(isPoison));
      }
    }),
  );
});

inEachForm("a fault in an operation's later launch", () => {
  it(
    'is thrown although an input might have had one of its own',
    checked(async (gpu) => {
      const ones = gpu.zeros(Int32Array, 65536).fill(1);
      const op = { combine: '(a + b) / (a + b < 50000)', identity: '0' };
      for (const options of [{}, { axis: 0 }, { by: '0', length: 1 }]) {
        const total = async () => (await gpu.reduce(op, 'v', { v: gpu.map('1 / ones', { ones }) }, options)).read?.();
        await assert.rejects(total, /divided an integer by zero/, JSON.stringify(options));
      }
    }),
  );

  it(
    'is thrown from the last pass of a scan',
    checked(async (gpu) => {
      const op = { combine: 'a + b + 0 / (a + b - 51)', identity: '0' };
      const x = gpu.zeros(Int32Array, [2, 100]).fill(1);
      await assert.rejects(x.scan({ op }).read(), /divided an integer by zero/);
    }),
  );
});

describe('a part whose value is dropped', () => {
  it(
    'is still checked',
    checked(async (gpu) => {
      const [x, t] = [0, 1].map(() => gpu.zeros(Float32Array, 1));
      const inputs = {
        x,
        t,
        z: gpu.zeros(cl.complex64, 1),
        k: gpu.array(Int32Array.of(3)),
        d: gpu.zeros(Int32Array, 1),
      };
      for (const [text, fault] of [
        ['imag(z - t[k])', /out of range/],
        ['imag(t[k])', /out of range/],
        ['real(complex(x, (int)(1 / d)))', /by zero/],
        ['2 * imag(complex(t[k], 1))', /out of range/],
        ['(t[k] ? 1 : 1) + 2', /out of range/],
        ['pow(8 % d, 0) & 0', /by zero/],
      ])
        await assert.rejects(gpu.map(text, inputs, { type: Float32Array, length: 1 }).read(), fault, text);
    }),
  );
});

inEachForm('a table with a coordinate for only one subscript', () => {
  it(
    'gives its elements, and faults if either subscript is out of range',
    checked(async (gpu) => {
      const x = gpu.arange(Int32Array, 60).reshape([20, 3]).T;
      const rows = (text, list, width) =>
        gpu
          .map(text, { x, at: gpu.array(list, Int32Array).reshape([-1, 1]) }, { shape: [list.length, width] })
          .toArray();
      const whole = await x.toArray();
      assert.deepEqual(await rows('x[at][i1]', [2, 0], 20), [whole[2], whole[0]]);
      assert.deepEqual(await rows('x[at][i1 + 1]', [1], 19), [whole[1].slice(1)]);
      assert.deepEqual(await rows('i1 < 19 ? x[at][i1 + 1] : 0', [1], 20), [[...whole[1].slice(1), 0]]);
      await assert.rejects(rows('x[at][i1]', [0, 3], 20), /out of range/);
      await assert.rejects(rows('x[at][i1]', [0, 1], 21), /out of range/);
      await assert.rejects(rows('x[at][i1 - 1]', [0, 1], 20), /out of range/);
    }),
  );
});

describe('an empty table', () => {
  it('faults, and is not read, whichever of its subscripts are in range', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const inputs = { table: gpu.zeros(Float32Array, [0, 1e9]), at: gpu.array(Int32Array.of(1e9 - 1)) };
      await assert.rejects(gpu.map('table[0][at]', inputs).read(), /index that is out of range/);
    });
  });
});

describe("a fault's flag", () => {
  it(
    'is told from the others in its page, however results are derived from each other',
    checked(async (gpu) => {
      const random = seeded(7);
      const [zero, one] = [0, 1].map((it) => gpu.array(Int32Array.of(it)));
      const made = [{ array: one, isBad: false }];
      const recent = () => random.pick(random.below(4) > 0 ? made.slice(-6) : made);
      for (let step = 0; step < 600; step++) {
        const [a, b] = [recent(), random.below(2) > 0 ? recent() : made[0]];
        const inputs = { a: a.array, b: b.array };
        const divides = random.below(4) > 0;
        const faults = divides && random.below(10) === 0;
        const array = divides
          ? gpu.map('(a | b) / d', { ...inputs, d: faults ? zero : one })
          : gpu.map('a | b', inputs);
        made.push({ array, isBad: faults || a.isBad || b.isBad });
        if (made.at(-1).isBad) made.push(...Array(3).fill(made[0]));
        // Pages are shared only once nothing waits for a build.
        if (step % 20 === 0) await gpu.finish();
      }
      assert.ok([true, false].every((it) => made.filter(({ isBad }) => isBad === it).length > 100));
      for (const { array, isBad } of made)
        if (isBad) await assert.rejects(array.read(), /divided an integer by zero/);
        else assert.deepEqual([...(await array.read())], [1]);
    }),
  );

  it(
    'takes no command of its own, as a rule, and its page counts as cached',
    checked(async (gpu) => {
      const d = gpu.array(Int32Array.of(1));
      const divide = () => gpu.map('1 / d', { d }).release();
      divide();
      await gpu.finish();
      const before = cl.memoryInfo().inUse;
      const { rows } = await gpu.profile(() => Array.from({ length: 64 }, divide));
      assert.deepEqual(Object.fromEntries(rows.map(({ name, calls }) => [name, calls])), { map: 64, 'fill buffer': 4 });
      assert.ok(cl.memoryInfo().inUse.buffers <= before.buffers);
    }),
  );

  it('ends with its device, although an array that shared it was collected long before', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const kept = gpu.map('1 / d', { d: gpu.array(Int32Array.of(1)) });
      gpu.map('kept', { kept });
      await collect();
      for (let round = 0; round < 200; round++) gpu.empty(Int32Array, 1).release();
      gpu.release();
      await eventually(() => Object.keys(driver.balance).length === 0);
      assert.ok(kept.released);
    });
  });
});
