// Checked kernels, and Oclgrind started as it is for a C program.

const fs = require('node:fs');
const path = require('node:path');
const { execFileSync } = require('node:child_process');
const { assertNoLeaks } = require('opencl-napi/testing');
const { assert, cl, ROOT, device, opened, itWith, installed, inChild, node, tempFolder, rig } = require('../support');
const { isSimulated } = require('../support/arrays');
const { seeded } = require('../support/random');

const TYPES = { uchar: Uint8Array, short: Int16Array, float: Float32Array, long: BigInt64Array, float2: cl.complex64 };
const SOURCE =
  Object.keys(TYPES)
    .map(
      (type) => `kernel void poke_${type}(global ${type}* other, global ${type}* y, long at) {
    other[0] = 1;
    y[at + (long)get_global_id(0)] += 1;
  }`,
    )
    .join('\n') +
  `
kernel void shift(global const float* x, global float* y) { y[get_global_id(0) + 1] = x[get_global_id(0) + 1]; }
kernel void peek(global const float* x, global float* y, int at) { y[0] = x[at]; }
kernel void chain(global int* a, global int* b) { a[1] = 5; b[0] += a[1] + b[1]; }`;

/** Oclgrind itself reports these overruns, at length. */
const GUARDED = { name: 'a driver that lets a kernel overrun', missing: isSimulated() };

describe('with checking on, a kernel', () => {
  let usual;
  before(() => ((usual = cl.configure().check), cl.configure({ check: true })));
  after(() => cl.configure({ check: usual }));

  itWith(
    GUARDED,
    'that writes outside an array or a view always throws, and harms nothing',
    opened(async (gpu) => {
      const { kernels } = gpu.compileSync(SOURCE);
      const random = seeded(Number(process.env.FUZZ_SEED ?? 1));
      for (let round = 0; round < (process.env.FUZZ_RUNS ?? 150); round++) {
        await assertNoLeaks(() =>
          cl.scope(() => {
            const [type, Type] = Object.entries(TYPES)[random.below(5)];
            const length = [0, 1, 1000, random.below(30_000)][random.below(4)];
            const whole = gpu.zeros(Type, 2 * length + 2048);
            const y = [
              () => gpu.zeros(Type, length),
              () => whole.subarray(1024, 1024 + length),
              () => whole.subarray(3, 3 + length),
              () => whole.pick([2, 2 + 2 * length, 2]),
            ][random.below(4)]();
            const other = random.below(2) ? whole.subarray(0, 1) : gpu.zeros(Type, 1);
            const far = random.below(2) ? 1 : 1 + random.below(15 * length + 100);
            const [isBefore, global] = [random.below(2), random.below(2) ? 1 : far];
            const bytes = far * Type.BYTES_PER_ELEMENT;
            const side = `${bytes} byte${bytes > 1 ? 's' : ''} ${isBefore ? 'before the start' : 'past the end'}`;
            assert.throws(
              () => kernels[`poke_${type}`]({ global }, other, y, isBefore ? -far : length + far - global),
              {
                name: 'RangeError',
                message: `poke_${type}: wrote ${side} of "y" (${Type.name} of ${length}), with global ${global}`,
              },
            );
            for (const array of [whole, y, other]) assert.ok(!array.readSync().some(Boolean));
          }),
        );
      }
      const [x, y] = [0, 1].map(() => gpu.zeros(Float32Array, 2));
      kernels.poke_float({ global: 2 }, x, y, 0);
      assert.deepEqual([...(await x.read()), ...(await y.read())], [1, 0, 1, 1]);
    }),
  );

  itWith(
    GUARDED,
    'is caught copying one guard to another, with a global in bytes, and within another argument',
    opened((gpu) => {
      const { kernels } = gpu.compileSync(SOURCE);
      const [x, y] = [0, 1].map(() => gpu.zeros(Float32Array, [10, 100]));
      const message = 'shift: wrote 4 bytes past the end of "y" (Float32Array of 10 x 100), with global 1000';
      assert.throws(() => kernels.shift({ global: 1000 }, x, y), { message });
      assert.throws(() => kernels.shift({ global: [y.byteLength, 1] }, x, y), /12004 bytes past .* global \[4000, 1\]/);
      assert.throws(() => kernels.shift({ global: 1e6 }, x, y), /past the end of "y"/);
      assert.throws(() => kernels.shift({ global: 1, offset: 999 }, x, y), /with global 1 and offset 999$/);
      const { cast } = gpu.compileSync('kernel void cast(global const float* x) { *(global float*)x = 5; }').kernels;
      assert.throws(() => cast({ global: 1 }, x), /wrote through the const pointer "x"/);
      const whole = gpu.zeros(Float32Array, 4096).fill(1);
      assert.throws(() => kernels.poke_float({ global: 1 }, x, whole.subarray(0, 1024), 1024), /4 bytes past/);
      const {
        kernels: { spill },
      } = gpu.compileSync(
        'kernel void spill(global const float* all, global float* part) { part[1024] = all[0] + 1; }',
      );
      assert.throws(() => spill({ global: 1 }, whole, whole.subarray(1024, 2048)), /4 bytes past the end of "part"/);
    }),
  );

  itWith(
    GUARDED,
    'meets NaN outside an array, and in what empty gave',
    opened(async (gpu) => {
      const { peek } = gpu.compileSync(SOURCE).kernels;
      const [x, y] = [gpu.zeros(Float32Array, 4096).subarray(1024, 1030), gpu.zeros(Float32Array, 1)];
      for (const [source, at] of [
        [x, -1],
        [x, 6],
        [gpu.empty(Float32Array, 3), 1],
      ]) {
        peek({ global: 1 }, source, y.fill(0), at);
        assert.equal(await y.at(0), NaN);
      }
      assert.deepEqual(
        [await gpu.empty(Float64Array, 1).at(0), await gpu.empty(cl.complex64, 1).at(0)],
        [NaN, { re: NaN, im: NaN }],
      );
    }),
  );

  for (const hasStream of [false, true]) {
    it(
      `finds what the program's own queue wrote to an empty array, beside a busy ${hasStream ? 'stream' : 'device'}`,
      opened(async (gpu) => {
        const maker = hasStream ? gpu.stream() : gpu;
        const [own, gate] = [cl.createCommandQueue(gpu.context, device()), cl.createUserEvent(gpu.context)];
        const earlier = maker.empty(Float32Array, 2);
        cl.enqueueFillBuffer(maker.queue, earlier.buffer, new Float32Array(1), 0, 8, [gate]);
        earlier.release();
        const x = maker.empty(Float32Array, 2);
        cl.enqueueWriteBuffer(own, x.buffer, true, 0, 4, Float32Array.of(2));
        cl.setUserEventStatus(gate, cl.COMPLETE);
        assert.deepEqual([...(await x.read())], [2, NaN]);
      }),
    );
  }

  it(
    'gives the same results with aliased arguments, on streams, and after a fault',
    opened(async (gpu) => {
      const { chain } = gpu.compileSync(SOURCE).kernels;
      const results = [];
      for (const check of [false, true]) {
        cl.configure({ check });
        const stream = gpu.stream();
        const [same, parts, flat] = [0, 1, 2].map(() => stream.zeros(Int32Array, 2048).fill(1));
        chain({ global: 1, stream }, same, same);
        chain({ global: 1 }, parts, parts.subarray(1024));
        chain({ global: 1, stream }, parts.subarray(0, 1100), parts.subarray(1024));
        await gpu.finish();
        chain({ global: 1 }, flat, flat.buffer);
        const faulty = gpu.map('1 / (x - 1)', { x: same });
        const passedOn = gpu.zeros(Int32Array, 2);
        chain({ global: 1 }, faulty, passedOn);
        await assert.rejects(passedOn.read(), /divided an integer by zero/);
        results.push(await Promise.all([same, parts, flat].map((it) => it.read())));
      }
      assert.deepEqual(results[1], results[0]);
      assert.deepEqual([results[1][0][0], results[1][1][1024], results[1][2][0]], [11, 13, 11]);
    }),
  );
});

describe('OPENCL_NAPI_CHECK', () => {
  it('switches checking on, and a wrong value is a warning', () => {
    inChild(() => assert.ok(cl.open({ device: device() }) && cl.configure().check), {
      env: { OPENCL_NAPI_CHECK: '1' },
    });
    const { stderr } = node(['-e', "require('opencl-napi')"], { env: { OPENCL_NAPI_CHECK: 'all' } });
    assert.match(stderr, /OPENCL_NAPI_CHECK must be/);
  });

  itWith('commands that run in the background', 'changes no result of the examples that have kernels', () => {
    for (const args of [
      ['examples/conjugate-gradient.js', '8'],
      ['examples/split.js', '30000'],
    ]) {
      const [plain, checked] = ['0', '1'].map((it) => node(args, { env: { OPENCL_NAPI_CHECK: it } }));
      const steady = ({ status, stdout, driver }) => [status, stdout.trim().split('\n').at(-1), driver.balance];
      assert.deepEqual(steady(checked), [0, steady(plain)[1], {}]);
    }
  });
});

describe('a tool that is preloaded', () => {
  const oclgrind = installed('oclgrind');
  const alone = {
    OPENCL_LAYERS: undefined,
    OPENCL_NAPI_DEVICE: undefined,
    OPENCL_NAPI_CHECK: undefined,
    LD_PRELOAD: undefined,
  };
  const under = (flags, ...args) => node([...flags, process.execPath, ...args], { runtime: oclgrind.path, env: alone });

  /** Runs a kernel from a file with a header and a definition, and returns Oclgrind's reports. */
  function reportsFor(body, call, flags = []) {
    const folder = tempFolder();
    fs.writeFileSync(path.join(folder, 'one.h'), '\n\n#define ONE 1\n');
    fs.writeFileSync(
      path.join(folder, 'k.cl'),
      `#include "one.h"\nkernel void k(global float* x, local float* spare) {\n  int i = get_global_id(0);\n${body}\n}\n`,
    );
    const program = `const gpu = require('opencl-napi').open();
      const { k } = gpu.compileFileSync(${JSON.stringify(path.join(folder, 'k.cl'))}, { defines: { N: 4 } }).kernels;
      (async (x) => { ${call}; await gpu.finish(); })(gpu.zeros(Float32Array, 1000));`;
    const { status, stderr } = under(flags, '-e', program);
    assert.equal(status, 0, stderr);
    return stderr;
  }

  itWith(oclgrind, 'is the device that the command line lists, if it is Oclgrind', () => {
    const { status, stdout } = under([], path.join(ROOT, 'dist', 'cli.js'), '--json');
    assert.deepEqual(
      [status, JSON.parse(stdout).devices.map(({ platform, ok }) => [platform, ok])],
      [0, [['Oclgrind', true]]],
    );
  });

  itWith(oclgrind, 'builds many programs at once, if it is Oclgrind', () => {
    const program = `const gpu = require('opencl-napi').open();
      const build = (_, at) => gpu.compile('kernel void k(global float* x) { *x = sin(*x) * ' + at + '; }');
      Promise.all(Array.from({ length: 48 }, build)).then((all) => console.log(new Set(all).size));`;
    assert.equal(under([], '-e', program).stdout, '48\n');
  });

  itWith(oclgrind, 'reports an overrun by one of an array, a view and what a filter kept, with its line', () => {
    const overrun = (call) => reportsFor('  x[i + ONE] = N;', call);
    assert.equal(overrun('k({ global: 999 }, x, 4)'), '');
    for (const array of ['x', 'x.subarray(0, 512)', "await x.filter('i < 900')"])
      assert.match(
        overrun(`x = ${array}; k({ global: x.length }, x, 4)`),
        /Invalid write of size 4 at global[^]*At line 4 .*\/k\.cl:/,
      );
  });

  itWith(oclgrind, 'reports local memory that is too small, and a missing barrier, with their lines', () => {
    const swap = (between) => `  spare[i] = i;${between}\n  x[i] = spare[N - 1 - i];`;
    const launch = (bytes) => `k({ global: 4, local: 4 }, x, ${bytes})`;
    const barrier = ' barrier(CLK_LOCAL_MEM_FENCE);';
    assert.equal(reportsFor(swap(barrier), launch(16), ['--data-races']), '');
    assert.match(reportsFor(swap(barrier), launch(4)), /Invalid write of size 4 at local[^]*At line 4 .*\/k\.cl:/);
    assert.match(reportsFor(swap(''), launch(16), ['--data-races']), /data race at local[^]*At line 5 .*\/k\.cl:/);
  });

  itWith([installed('cc')], 'sees our calls, and can pass them on, if it has only some functions', () => {
    const [source, tool] = ['tool.c', 'tool.so'].map((name) => path.join(tempFolder(), name));
    fs.writeFileSync(
      source,
      `#define _GNU_SOURCE
      #include <dlfcn.h>
      #include <stdio.h>
      void* clCreateCommandQueue(void* a, void* b, long c, void* d) {
        fputs("a queue\\n", stderr);
        return ((void* (*)(void*, void*, long, void*))dlsym(RTLD_NEXT, "clCreateCommandQueue"))(a, b, c, d);
      }`,
    );
    execFileSync('cc', ['-shared', '-fPIC', '-o', tool, source, '-ldl']);
    const env = { LD_PRELOAD: [process.env.LD_PRELOAD, tool].filter(Boolean).join(':') };
    assert.match(inChild(() => assert.ok(rig().queue), { env }).stderr, /a queue/);
  });
});
