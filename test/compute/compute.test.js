const fs = require('node:fs');
const path = require('node:path');
const {
  assert,
  cl,
  MIB,
  RW,
  SOURCE,
  device,
  info,
  platformName,
  upload,
  sleep,
  eventually,
  throwsCode,
  tempFolder,
  node,
  inChild,
  itWith,
  opened,
  installed,
  onlyDriver,
  driver,
} = require('../support');

const SAXPY = `kernel void saxpy(float a, global const float* x, global float* y) {
  size_t i = get_global_id(0);
  y[i] += a * x[i];
}`;

describe('open', () => {
  it('chooses by type, by name and by the environment, and lists the devices when none matches', () =>
    cl.scope(() => {
      const name = info(cl.DEVICE_NAME).trim();
      assert.equal(cl.open({ device: name.slice(1, -1).toUpperCase() }).name, name);
      const type = info(cl.DEVICE_TYPE) & cl.DEVICE_TYPE_GPU ? 'gpu' : 'cpu';
      assert.ok(cl.getDeviceInfo(cl.open({ device: type }).device, cl.DEVICE_TYPE) & info(cl.DEVICE_TYPE));
      assert.throws(
        () => cl.open({ device: 'abacus' }),
        (error) => error.code === 'CL_DEVICE_NOT_FOUND' && error.message.includes(name),
      );
      assert.throws(() => cl.open('gpu'), /an object such as \{ device: 'cpu' \}/);
      assert.match(
        node(['-e', "require('opencl-napi').open()"], { env: { OPENCL_NAPI_DEVICE: 'abacus' } }).stderr,
        /OPENCL_NAPI_DEVICE="abacus"/,
      );
    }));

  // Oclgrind calls itself a GPU.
  const oclgrind = installed('Oclgrind', '/usr/lib/oclgrind/liboclgrind-rt-icd.so');
  itWith(
    [oclgrind, installed('PoCL', '/etc/OpenCL/vendors/pocl.icd')],
    'prefers a GPU to a CPU whose platform is listed first',
    () => {
      const env = { ...onlyDriver(oclgrind.path), OCL_ICD_PLATFORM_SORT: 'none' };
      for (const name of ['a.icd', 'z.icd'])
        fs.copyFileSync('/etc/OpenCL/vendors/pocl.icd', path.join(env.OCL_ICD_VENDORS, name));
      inChild(() => assert.deepEqual([cl.getPlatformIDs().length > 1, /Oclgrind/.test(cl.open().name)], [true, true]), {
        env,
      });
    },
  );

  it('frees all that it made at release, and then refuses work', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const { kernels } = await gpu.compile(SOURCE);
      const [x, host] = [gpu.zeros(Float32Array, 4), gpu.pinned(Float32Array, 4)];
      gpu.empty(Float32Array, 100).release();
      kernels.scale({ global: 4 }, x, 2);
      await gpu.finish();
      gpu.release();
      gpu.release();
      await eventually(() => Object.keys(driver.balance).length === 0);
      assert.deepEqual([gpu.released, x.released, host.length, cl.memoryInfo().caches.programs], [true, true, 0, 0]);
      for (const use of [
        () => gpu.zeros(Int8Array, 1),
        () => gpu.compileSync(SOURCE),
        () => kernels.scale({ global: 4 }, x, 2),
      ]) {
        throwsCode(use, 'INVALID_CONTEXT', /released/);
      }
      await assert.rejects(x.read(), /the array has been released/);
    });
  });

  it(
    'works with scopes: a returned array keeps its device, and cached kernels stay',
    opened(async (gpu) => {
      let dropped, kept;
      const kernels = cl.scope(() => {
        dropped = gpu.zeros(Float32Array, 1);
        kept = cl.keep(gpu.zeros(Float32Array, 1));
        return gpu.compileSync(SAXPY).kernels;
      });
      kernels.saxpy({ global: 1 }, 1, kept, kept);
      assert.deepEqual([dropped.released, kept.released], [true, false]);
      const x = await cl.scope(async () => cl.open({ device: device() }).array(Int8Array.of(3)));
      assert.deepEqual(await x.read(), Int8Array.of(3));
    }),
  );

  it('says that a kept array needs its device kept too', () => {
    let x;
    cl.scope(() => void (x = cl.keep(cl.open({ device: device() }).zeros(Int8Array, 1))));
    assert.throws(() => x.readSync(), /keep\(\) it, with any open\(\) made there/);
  });
});

describe('device arrays', () => {
  it(
    'holds each type of element',
    opened(async (gpu) => {
      for (const Type of [
        Int8Array,
        Uint8Array,
        Uint8ClampedArray,
        Int16Array,
        Uint16Array,
        Int32Array,
        Uint32Array,
        Float32Array,
        Float64Array,
        BigInt64Array,
        BigUint64Array,
      ]) {
        const of = (...values) => Type.from(values, Type.name.startsWith('Big') ? BigInt : Number);
        assert.deepEqual(await gpu.array(of(1, 2, 3).subarray(1)).read(), of(2, 3));
        assert.deepEqual(gpu.zeros(Type, 2).readSync(), of(0, 0));
        assert.deepEqual(gpu.empty(Type, 2).fill(of(9)[0]).readSync(), of(9, 9));
        assert.deepEqual(await gpu.array(of()).read(), of());
      }
      assert.deepEqual(gpu.array(Buffer.from('a')).readSync(), Uint8Array.of(97));
    }),
  );

  it(
    'fills a range as a typed array does',
    opened((gpu) => {
      for (const range of [[1], [1, 3], [-2], [0, -1], [3, 1], [2, 99], [-99, 1]])
        assert.deepEqual(
          gpu
            .zeros(Int16Array, 4)
            .fill(7, ...range)
            .readSync(),
          new Int16Array(4).fill(7, ...range),
        );
      assert.throws(() => gpu.zeros(Int16Array, 4).fill(7, 0.5), /start must be an integer/);
    }),
  );

  it(
    'has copied its source on return, even behind a blocked queue',
    opened(async (gpu) => {
      const gate = cl.createUserEvent(gpu.context);
      cl.enqueueWaitForEvents(gpu.queue, [gate]);
      const source = Int32Array.of(1);
      const x = gpu.array(source);
      source[0] = 2;
      cl.setUserEventStatus(gate, cl.COMPLETE);
      assert.deepEqual(await x.read(), Int32Array.of(1));
    }),
  );

  it(
    'reads and writes whole or in part, in the order given',
    opened(async (gpu) => {
      const x = gpu.zeros(Int32Array, MIB);
      const steps = [
        x.write(new Int32Array(MIB).fill(1)),
        x.read(),
        x.write(Int32Array.of(7, 8), 2),
        x.read(new Int32Array(3), 1),
      ];
      const [, whole, , part] = await Promise.all(steps);
      assert.deepEqual([whole.every((value) => value === 1), part], [true, Int32Array.of(1, 7, 8)]);
      await assert.rejects(x.write(Int32Array.of(1)), /source.length must be the array's 1048576/);
      await assert.rejects(x.write(new Float32Array(MIB)), /source must be an Int32Array, got a Float32Array/);
      assert.throws(() => x.readSync(new Int32Array(2), MIB - 1), RangeError);
      assert.throws(() => gpu.array([1, 2]), /a plain array needs a type/);
      assert.throws(() => Array.from(x), /use await x\.read\(\)/);
      assert.throws(() => (x[0] = 1), /use await x\.write/);
      assert.throws(() => gpu.compileSync('./scale.cl'), /not a path/);
      assert.throws(() => gpu.zeros(4), /class of a typed array/);
    }),
  );

  it(
    'moves data through pinned arrays, also one that is released mid-transfer',
    opened(async (gpu) => {
      const [up, down, x] = [
        gpu.pinned(Float32Array, MIB),
        gpu.pinned(Float32Array, MIB),
        gpu.empty(Float32Array, MIB),
      ];
      assert.ok(up instanceof Float32Array && up.every((value) => value === 0));
      const writing = x.write(up.fill(3));
      up.release();
      await writing;
      assert.equal(await x.read(down), down);
      assert.deepEqual([up.length, down.every((value) => value === 3)], [0, true]);
    }),
  );
});

describe('kernel functions', () => {
  it(
    'take numbers, device arrays and flat handles',
    opened(async (gpu) => {
      const { kernels } = await gpu.compile(SAXPY);
      const y = gpu.array(Float32Array.of(1, 1));
      kernels.saxpy({ global: 2 }, 2, gpu.array(Float32Array.of(1, 2)), y);
      kernels.saxpy({ global: 1, offset: 1 }, 1, upload(gpu.context, Float32Array.of(0, 10)), y.buffer);
      kernels.saxpy({ global: 0 }, 1, y, y);
      assert.deepEqual(await y.read(), Float32Array.of(3, 15));
    }),
  );

  it(
    'take local memory, vectors, structs and aliased types, in three dimensions',
    opened((gpu) => {
      const source = `typedef struct { int add; } Extra; typedef ELEMENT element;
      kernel void blend(global element* out, local element* shared, int3 weights, Extra extra, element one, ulong big) {
        shared[get_local_id(0)] = weights.x * get_global_id(0) + weights.y * get_global_id(1) + weights.z * get_global_id(2);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[2 * get_global_id(2) + get_global_id(0)] = shared[1 - get_local_id(0)] + extra.add + one + (int)(big >> 62);
      }`;
      const { blend } = gpu.compileSync(source, { defines: { ELEMENT: 'int' } }).kernels;
      const out = gpu.zeros(Int32Array, 4);
      blend({ global: [2, 1, 2], local: [2, 1, 1] }, out, 8, [10, 0, 100], Int32Array.of(1000), 1, 2n ** 63n);
      assert.deepEqual(out.readSync(), Int32Array.of(1013, 1003, 1113, 1103));
      assert.throws(
        () => blend({ global: 1 }, out, out, [1, 1, 1], Int32Array.of(0), 1, 0),
        /"shared".* bytes of local memory/,
      );
    }),
  );

  itWith(
    { name: 'PoCL', missing: !platformName().startsWith('Portable') },
    'keep a name that the driver changes',
    opened((gpu) => {
      assert.deepEqual(Object.keys(gpu.compileSync('kernel void step(global int* x) { *x = 1; }').kernels), ['step']);
    }),
  );

  it(
    'name the parameter of each mistake',
    opened((gpu) => {
      const { saxpy } = gpu.compileSync(SAXPY).kernels;
      const [x, dead, other] = [gpu.zeros(Float32Array, 1), gpu.zeros(Float32Array, 1), cl.open({ device: device() })];
      dead.release();
      const range = { global: 1 };
      for (const [args, message] of [
        [[range, 1, x], /expected 3 arguments .* "y" \(float\*\) is missing/],
        [[1, x, x], /the range, as in saxpy\(\{ global \}, float a, float\* x, float\* y\)/],
        [[{ global: 1, lokal: 1 }, 1, x, x], /has no "lokal"/],
        [[range, '1', x, x], /"a" \(float\) must be a number/],
        [[range, 1, new Float32Array(1), x], /"x".*gpu\.array/],
        [[range, 1, x, gpu.zeros(Int32Array, 1)], /"y".* of Float32Array, got a device array of Int32Array/],
        [[range, 1, dead, x], /"x".* released/],
        [[range, 1, x, dead.buffer], /"y".* released/],
        [[range, 1, x, other.zeros(Float32Array, 1)], /"y".* another context/],
        [[range, 1, cl.createBuffer(other.context, RW, 4), x], /"x".* different contexts/],
        [[{ global: [1, 1], local: 1 }, 1, x, x], /local must have 2 sizes/],
      ]) {
        assert.throws(() => saxpy(...args), message);
      }
    }),
  );

  it('hold no array after the call', () => {
    inChild(() => {
      const gpu = cl.open({ device: device() });
      const { kernels } = gpu.compileSync(SOURCE);
      (() => kernels.scale({ global: 1 }, gpu.zeros(Float32Array, 1), 2))();
      cl.reclaim();
      assert.deepEqual([driver.live('mem'), kernels.scale.kernel.released], [0, false]);
    });
  });
});

describe('the program cache', () => {
  const value = (gpu, { kernels }) => {
    const out = gpu.zeros(Int32Array, 1);
    kernels.put({ global: 1 }, out);
    return out.readSync()[0];
  };
  const PUT = 'kernel void put(global int* out) { *out = VALUE; }';

  it(
    'is keyed by the source, the options and the definitions',
    opened(async (gpu) => {
      const [first, twin] = await Promise.all(
        [0, 1].map(() => gpu.compile(PUT, { defines: { VALUE: 1, OTHER: true } })),
      );
      assert.ok(first === twin && first === gpu.compileSync(PUT, { defines: { OTHER: 1, VALUE: 1 } }));
      const others = [
        gpu.compileSync(PUT, { defines: { VALUE: '1 + 1' } }),
        gpu.compileSync(PUT, { options: '-DVALUE=3' }),
      ];
      assert.deepEqual(
        [first, ...others].map((compiled) => value(gpu, compiled)),
        [1, 2, 3],
      );
      await assert.rejects(gpu.compile(`\n${PUT}`, { defines: { A: 1, B: 2 } }), {
        call: 'compile',
        buildLog: /:2:\d+.*VALUE/,
      });
      assert.throws(() => gpu.compileSync('int helper(void) { return 1; }'), /has no kernel/);
    }),
  );

  it(
    'sees a change in a header that a header includes',
    opened((gpu) => {
      const folder = tempFolder();
      fs.writeFileSync(path.join(folder, 'outer.h'), '#include "inner.h"\n');
      const compile = (number) => {
        fs.writeFileSync(path.join(folder, 'inner.h'), `#define VALUE ${number}\n`);
        return gpu.compileSync(`#include "outer.h"\n${PUT}`, { options: `-I ${folder}` });
      };
      const [first, second, third] = [1, 2, 1].map(compile);
      assert.deepEqual([value(gpu, first), value(gpu, second), third === first], [1, 2, true]);
    }),
  );

  it('evicts the least recently used, and an evicted kernel works on', () => {
    inChild(() => {
      const gpu = cl.open({ device: device() });
      const compile = (name) => gpu.compileSync(`kernel void ${name}(global int* x) { *x = 4; }`);
      cl.setCacheLimits({ programs: 2 });
      const [a, b] = ['a', 'b', 'a', 'c'].map(compile);
      assert.deepEqual(
        [compile('a') === a, cl.memoryInfo().caches.programs, driver.count('create', 'program')],
        [true, 2, 3],
      );
      const x = gpu.zeros(Int32Array, 1);
      b.kernels.b({ global: 1 }, x);
      assert.deepEqual([x.readSync()[0], compile('b') === b], [4, false]);
    });
  });

  it('holds nothing after work at many sizes and reclaim(), or with limits of 0', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const idle = { context: 1, queue: 1 };
      for (const free of [cl.reclaim, () => cl.setCacheLimits({ programs: 0, poolBytes: 0 })]) {
        for (const N of [4, 16, 64, 256]) {
          await cl.scope(async () => {
            const { kernels } = await gpu.compile('kernel void last(global int* x) { x[N - 1] = N; }', {
              defines: { N },
            });
            const x = gpu.empty(Int32Array, N);
            kernels.last({ global: 1 }, x);
            assert.equal((await x.read())[N - 1], N);
          });
        }
        assert.ok(cl.memoryInfo().caches.programs === 4 && cl.memoryInfo().cached.bytes > 0);
        await sleep(0);
        free();
        assert.deepEqual(
          [driver.balance, cl.memoryInfo().allocated.bytes, cl.memoryInfo().caches.programs],
          [idle, 0, 0],
        );
      }
    });
  });
});

describe('the pool', () => {
  const address = (array) => cl.nativeHandle(array.buffer);

  itWith('a pool that rounds sizes up', 'lends a block again under a fresh handle, within its bound', () => {
    inChild(() => {
      const gpu = cl.open({ device: device() });
      const first = gpu.empty(Uint8Array, 1000);
      first.release();
      const second = gpu.empty(Uint8Array, 1001);
      assert.deepEqual(
        [driver.count('create', 'mem'), first.buffer.released, cl.getMemObjectInfo(second.buffer, cl.MEM_SIZE)],
        [1, true, 1001],
      );
      cl.setCacheLimits({ poolBytes: '2m' });
      cl.scope(() => void Array.from({ length: 5 }, () => gpu.empty(Uint8Array, MIB)));
      assert.deepEqual([cl.memoryInfo().cached, driver.live('mem')], [{ bytes: 2 * MIB, buffers: 2 }, 4]);
      cl.setCacheLimits({ poolBytes: 0 });
      gpu.empty(Uint8Array, MIB).release();
      assert.deepEqual([cl.memoryInfo().cached.bytes, driver.live('mem'), second.released], [0, 2, false]);
    });
  });

  it(
    'takes a block back only after its sub-buffers and retains',
    opened((gpu) => {
      const x = gpu.zeros(Int32Array, 1024);
      const block = address(x);
      const holders = [x.buffer.retain(), cl.createSubBuffer(x.buffer, 0, 0, 4)];
      x.release();
      for (const holder of holders) {
        assert.notEqual(address(gpu.empty(Int32Array, 1024)), block);
        holder.release();
      }
      assert.equal(address(gpu.empty(Int32Array, 1024)), block);
    }),
  );

  for (const user of ['its own queue', 'another queue']) {
    it(
      `does not lend a block that ${user} has yet to write`,
      opened(async (gpu) => {
        const [other, gate] = [cl.createCommandQueue(gpu.context, device()), cl.createUserEvent(gpu.context)];
        const [a, b] = user === 'its own queue' ? [gpu.queue, other] : [other, gpu.queue];
        const x = gpu.empty(Int32Array, 1024);
        const block = address(x);
        cl.enqueueFillBuffer(a, x.buffer, 1, 0, 4096, [gate]);
        x.release();
        const y = gpu.empty(Int32Array, 1024);
        cl.enqueueWriteBuffer(b, y.buffer, true, 0, 4, Int32Array.of(2));
        cl.setUserEventStatus(gate, cl.COMPLETE);
        await cl.finishAsync(a);
        assert.deepEqual([y.readSync()[0], address(gpu.empty(Int32Array, 1024))], [2, block]);
      }),
    );
  }

  itWith(
    'commands that run in the background',
    'makes a new queue wait for the last user of a reused block',
    opened((gpu) => {
      const { spin } = gpu.compileSync(SOURCE).kernels;
      const x = gpu.zeros(Float32Array, 1);
      spin({ global: 1 }, x, 50_000_000);
      x.release();
      const [y, late] = [gpu.empty(Float32Array, 1), cl.createCommandQueue(gpu.context, device())];
      cl.enqueueWriteBuffer(late, y.buffer, true, 0, 4, Float32Array.of(-1));
      cl.finish(late);
      assert.equal(y.readSync()[0], -1);
    }),
  );
});
