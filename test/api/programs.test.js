const {
  assert,
  cl,
  RW,
  device,
  has,
  build,
  upload,
  download,
  delivered,
  eventually,
  throwsCode,
  inChild,
  itWith,
  scoped,
  driver,
} = require('../support');

const PUT = 'kernel void put(global uint* out) { *out = VALUE; }';

/** Runs a program's kernel `put`, and returns what it stored. */
function put({ context, queue }, program) {
  const [kernel, out] = [cl.createKernel(program, 'put'), cl.createBuffer(context, RW, 4)];
  cl.setKernelArg(kernel, 0, 'uint*', out);
  cl.enqueueNDRangeKernel(queue, kernel, 1, null, [1]);
  return download(queue, out, Uint32Array)[0];
}

describe('programs', () => {
  it(
    'builds from several strings, and reports the options as they were given',
    scoped((parts) => {
      const program = cl.createProgramWithSource(parts.context, [PUT.slice(0, 9), PUT.slice(9)]);
      const ask = (name) => cl.getProgramBuildInfo(program, device(), name);
      assert.equal(ask(cl.PROGRAM_BUILD_STATUS), cl.BUILD_NONE);
      cl.buildProgram(program, [device()], '-DVALUE=3');
      assert.deepEqual(
        [ask(cl.PROGRAM_BUILD_STATUS), ask(cl.PROGRAM_BUILD_OPTIONS), put(parts, program)],
        [cl.BUILD_SUCCESS, '-DVALUE=3', 3],
      );
      assert.deepEqual(
        [cl.PROGRAM_SOURCE, cl.PROGRAM_KERNEL_NAMES].map((name) => cl.getProgramInfo(program, name)),
        [PUT, 'put'],
      );
      throwsCode(() => cl.buildProgram(program), 'INVALID_OPERATION', /has kernels/);
      throwsCode(() => cl.createKernel(program, 'get'), 'INVALID_KERNEL_NAME', /no kernel "get"; it has put/);
    }),
  );

  it(
    "puts the compiler's log in a failed build's error",
    scoped(async ({ context }) => {
      const failed = (call) => (error) => {
        assert.deepEqual([error.code, error.call], ['CL_BUILD_PROGRAM_FAILURE', call]);
        assert.match(error.buildLog, /VALUE/);
        return error.message.includes(error.buildLog);
      };
      assert.throws(() => build(context, PUT), failed('buildProgram'));
      await assert.rejects(cl.buildProgramAsync(cl.createProgramWithSource(context, PUT)), failed('buildProgramAsync'));
    }),
  );

  it(
    'builds a file alike whatever its editor did to it',
    scoped((parts) => {
      const clean = `#define VALUE \\\n  5\n// a comment\n${PUT}\n`;
      const variants = [
        `\uFEFF${clean}`,
        clean.replaceAll('\n', '\r\n'),
        clean.replaceAll('\n', '\r'),
        clean.replace('a comment', 'größe 大小 ✓'),
        ['\uFEFF\n', `\uFEFF${clean}`],
      ];
      for (const source of variants) assert.equal(put(parts, build(parts.context, source)), 5);
      assert.throws(() => build(parts.context, Buffer.from(clean, 'utf16le').toString()), /UTF-16/);
    }),
  );

  it(
    'loads its own binary',
    scoped((parts) => {
      const first = build(parts.context, PUT, '-DVALUE=4');
      const binaries = cl.getProgramInfo(first, cl.PROGRAM_BINARIES);
      assert.deepEqual(
        binaries.map(({ length }) => length),
        cl.getProgramInfo(first, cl.PROGRAM_BINARY_SIZES),
      );
      const second = cl.createProgramWithBinary(parts.context, [device()], binaries);
      cl.buildProgram(second);
      assert.equal(put(parts, second), 4);
      throwsCode(() => cl.setKernelArg(cl.createKernel(second, 'put'), 0, 'ulong', 1), 'INVALID_MEM_OBJECT');
      throwsCode(() => cl.createProgramWithBinary(parts.context, [device()], []), 'INVALID_VALUE');
    }),
  );

  for (const suffix of ['', 'Async']) {
    it(
      `compiles with headers and links, with compileProgram${suffix} and linkProgram${suffix}`,
      scoped(async (parts) => {
        const create = (source) => cl.createProgramWithSource(parts.context, source);
        const [main, library] = [
          create(`#include "a.h"\n#include "b.h"\n${PUT}`),
          create('uint six(void) { return 6; }'),
        ];
        const headers = [create('uint six(void);'), create('#define VALUE six()')];
        await cl[`compileProgram${suffix}`](main, null, '', headers, ['a.h', 'b.h']);
        await cl[`compileProgram${suffix}`](library);
        assert.equal(put(parts, await cl[`linkProgram${suffix}`](parts.context, null, null, [main, library])), 6);
        await assert.rejects(async () => cl[`compileProgram${suffix}`](create(PUT)), { buildLog: /VALUE/ });
      }),
    );
  }

  itWith('a linker that reports duplicate symbols', 'leaves nothing behind from a failed link', () => {
    inChild(async () => {
      const context = cl.createContext(null, [device()]);
      const twins = [0, 1].map(() =>
        cl.createProgramWithSource(context, 'kernel void twin(global int* x) { *x = 1; }'),
      );
      twins.forEach((program) => cl.compileProgram(program));
      assert.throws(() => cl.linkProgram(context, null, null, twins), cl.OpenCLError);
      await assert.rejects(cl.linkProgramAsync(context, null, null, twins), cl.OpenCLError);
      assert.equal(driver.live('program'), 2);
    });
  });

  it(
    'calls back once after a build, a compile and a link, failed or not',
    scoped(async (parts) => {
      const heard = [];
      const listen = (program, name) =>
        heard.push([name, cl.getProgramBuildInfo(program, device(), cl.PROGRAM_BUILD_STATUS)]);
      const [good, bad, part] = [0, 1, 2].map(() => cl.createProgramWithSource(parts.context, PUT));
      cl.buildProgram(good, null, '-DVALUE=1', listen, 'good');
      cl.buildProgram(bad, null, null, listen, 'bad');
      cl.compileProgram(part, null, '-DVALUE=2', null, null, listen, 'compiled');
      await eventually(() => heard.length === 3);
      const linked = cl.linkProgram(parts.context, null, null, [part], listen, 'linked');
      await eventually(() => heard.length >= 4);
      await delivered(parts.context);
      assert.deepEqual(heard.sort(), [
        ['bad', cl.BUILD_ERROR],
        ['compiled', 0],
        ['good', 0],
        ['linked', 0],
      ]);
      assert.deepEqual([put(parts, good), put(parts, linked)], [1, 2]);
    }),
  );

  itWith(
    'SPIR-V',
    'loads SPIR-V, and specializes it',
    scoped((parts) => {
      const spirv = require('../fixtures/spirv');
      const [plain, special] = [0, 1].map(() => cl.createProgramWithIL(parts.context, spirv));
      cl.setProgramSpecializationConstant(special, 1, Uint32Array.of(99));
      [plain, special].forEach((program) => cl.buildProgram(program));
      assert.deepEqual([put(parts, plain), put(parts, special)], [7, 99]);
      assert.equal(cl.getProgramInfo(plain, cl.PROGRAM_IL).length, spirv.byteLength);
    }),
  );

  itWith(
    'built-in kernels',
    'finds a built-in kernel',
    scoped(({ context }) => {
      const program = cl.createProgramWithBuiltInKernels(context, [device()], ['pocl.add.i8']);
      assert.equal(cl.getProgramInfo(program, cl.PROGRAM_CONTEXT), context);
      throwsCode(() => cl.createProgramWithBuiltInKernels(context, [device()], 'no.such.kernel'), 'INVALID_VALUE');
    }),
  );

  it(
    "calls back at a program's destruction, or says that the driver cannot",
    scoped(async ({ context }) => {
      const [program, heard] = [cl.createProgramWithSource(context, PUT), []];
      try {
        cl.setProgramReleaseCallback(program, (_, data) => heard.push(data), 1);
      } catch (error) {
        return assert.equal(error.code, 'CL_INVALID_OPERATION');
      }
      program.release();
      await eventually(() => heard.length === 1);
    }),
  );
});

describe('kernels', () => {
  /** Makes a kernel that copies its argument's bytes to a buffer, and returns a function that runs it. */
  function echoes({ context, queue }, types, prelude = '') {
    const kernels = types.map(
      (type, index) => `kernel void k${index}(global ${type}* out, ${type} value) { *out = value; }`,
    );
    const [program, out] = [build(context, prelude + kernels.join('\n')), cl.createBuffer(context, RW, 128)];
    return (type, value, Type, length, as = type) => {
      const kernel = cl.createKernel(program, `k${types.indexOf(type)}`);
      cl.setKernelArg(kernel, 0, `${type}*`, out);
      cl.setKernelArg(kernel, 1, as, value);
      cl.enqueueTask(queue, kernel);
      return download(queue, out, Type, length);
    };
  }

  const LIMITS = {
    char: [Int8Array, -128, 127],
    uchar: [Uint8Array, 0, 255],
    short: [Int16Array, -32768, 32767],
    ushort: [Uint16Array, 0, 65535],
    int: [Int32Array, -(2 ** 31), 2 ** 31 - 1],
    uint: [Uint32Array, 0, 2 ** 32 - 1],
    long: [BigInt64Array, -(2n ** 63n), 2n ** 63n - 1n],
    ulong: [BigUint64Array, 0n, 2n ** 64n - 1n],
    float: [Float32Array, -Infinity, Math.fround(3.4e38)],
    double: [Float64Array, Number.MIN_VALUE, Number.MAX_VALUE],
  };

  for (const [scalar, [Type, least, most]] of Object.entries(LIMITS)) {
    itWith(
      scalar === 'double' ? 'doubles' : [],
      `passes ${scalar} and its vectors exactly`,
      scoped((parts) => {
        const widths = [2, 3, 4, 8, 16];
        const echo = echoes(parts, [scalar, ...widths.map((width) => scalar + width)]);
        assert.deepEqual([...echo(scalar, least, Type, 1), ...echo(scalar, most, Type, 1, null)], [least, most]);
        for (const width of widths) {
          const lanes = Array.from({ length: width }, (_, lane) => (lane % 3 ? least : most));
          assert.deepEqual(echo(scalar + width, width === 4 ? Type.from(lanes) : lanes, Type, width), lanes);
        }
        assert.throws(() => echo(`${scalar}3`, [most, most], Type, 1), RangeError);
        assert.throws(() => echo(scalar, '1', Type, 1), TypeError);
        if (scalar === 'double') return;
        const one = typeof most === 'bigint' ? 1n : 1;
        for (const value of scalar === 'float' ? [3.5e38] : [least - one, most + one, 0.5, 2 ** 53]) {
          assert.throws(() => echo(scalar, value, Type, 1), { name: 'RangeError', message: /^setKernelArg: value/ });
        }
      }),
    );
  }

  it(
    'encodes half, rounding to even',
    scoped((parts) => {
      const echo = echoes(parts, ['ushort', 'ushort4']);
      const bits = (value) => echo('ushort', value, Uint16Array, 1, 'half')[0];
      const values = [
        1,
        -2,
        65504,
        2 ** -24,
        2 ** -25,
        1 + 2 ** -11,
        1 + 3 * 2 ** -11,
        2 - 2 ** -12,
        -0,
        Infinity,
        NaN,
      ];
      assert.deepEqual(
        values.map(bits),
        [0x3c00, 0xc000, 0x7bff, 1, 0, 0x3c00, 0x3c02, 0x4000, 0x8000, 0x7c00, 0x7e00],
      );
      assert.deepEqual(echo('ushort4', [1, 2, 0.5], Uint16Array, 4, 'half3'), [0x3c00, 0x4000, 0x3800, 0]);
      assert.throws(() => bits(65520), RangeError);
    }),
  );

  it(
    "takes a struct as bytes, a safe integer as a long, and C's other spellings",
    scoped((parts) => {
      const echo = echoes(parts, ['Pair', 'long', 'uint'], 'typedef struct { int a; int b; } Pair;\n');
      assert.deepEqual(echo('Pair', Int32Array.of(1, -2), Int32Array, 2, null), [1, -2]);
      assert.deepEqual(echo('long', 2 ** 53 - 1, BigInt64Array, 1), [2n ** 53n - 1n]);
      assert.deepEqual(echo('uint', 2 ** 31, Uint32Array, 1, 'const unsigned int'), [2 ** 31]);
      assert.throws(() => echo('uint', 1, Uint32Array, 1, 'unit'), /"unit" is not built in/);
    }),
  );

  it(
    'takes local memory and null pointers, and runs in three dimensions',
    scoped(({ context, queue }) => {
      const source = `kernel void ids(global int* out, local int* shared, global int* nothing) {
      shared[get_local_id(0)] = get_global_id(0) + 10 * get_global_id(1) + 100 * get_global_id(2) + (nothing ? 1000 : 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_group_id(2) * 2 + get_local_id(0)] = shared[1 - get_local_id(0)];
    }`;
      const [kernel, out] = [cl.createKernel(build(context, source), 'ids'), cl.createBuffer(context, RW, 16)];
      cl.setKernelArg(kernel, 0, '__global int *', out);
      cl.setKernelArg(kernel, 1, 'local', 8);
      cl.setKernelArg(kernel, 2, 'int*', null);
      cl.enqueueNDRangeKernel(queue, kernel, 3, [1, 2, 3], [2, 1, 2], [2, 1, 1]);
      assert.deepEqual(download(queue, out, Int32Array), [322, 321, 422, 421]);
      throwsCode(() => cl.enqueueNDRangeKernel(queue, kernel, 2, null, [2]), 'INVALID_GLOBAL_WORK_SIZE');
      throwsCode(() => cl.enqueueNDRangeKernel(queue, kernel, 4, null, [1, 1, 1, 1]), 'INVALID_WORK_DIMENSION');
    }),
  );

  itWith(
    'SVM',
    'takes null and a buffer after an SVM pointer, or says why not',
    scoped(({ context, queue }) => {
      const source = 'kernel void given(global int* x, global int* out) { *out = x ? 1 : 2; }';
      const [kernel, out] = [cl.createKernel(build(context, source), 'given'), cl.createBuffer(context, RW, 4)];
      const run = (value) => {
        [value, out].forEach((argument, index) => cl.setKernelArg(kernel, index, 'int*', argument));
        cl.enqueueTask(queue, kernel);
        return download(queue, out, Int32Array)[0];
      };
      assert.equal(run(cl.SVMAlloc(context, RW, 4)), 1);
      if (has('buffers after SVM in one argument')) assert.deepEqual([null, out].map(run), [2, 1]);
      else for (const value of [null, out]) throwsCode(() => run(value), 'INVALID_KERNEL_ARGS', /a kernel for each/);
    }),
  );

  it(
    'never lets a number be read as an object',
    scoped(({ context, scale }) => {
      throwsCode(() => cl.setKernelArg(scale, 0, 'ulong', 0xdeadbeefn), 'INVALID_MEM_OBJECT', /takes a buffer/);
      throwsCode(() => cl.setKernelArg(scale, 0, 'struct x', new Uint8Array(8).fill(1)), 'INVALID_MEM_OBJECT');
      throwsCode(
        () => cl.setKernelArg(scale, 1, 'float*', cl.createBuffer(context, RW, 4)),
        'INVALID_ARG_VALUE',
        /takes a value/,
      );
      throwsCode(() => cl.setKernelArg(scale, 2, 'float', 1), 'INVALID_ARG_INDEX', /has 2 arguments/);
    }),
  );

  it(
    'answers queries about kernels',
    scoped(({ program, scale }) => {
      const names = cl
        .createKernelsInProgram(program)
        .map((kernel) => cl.getKernelInfo(kernel, cl.KERNEL_FUNCTION_NAME));
      assert.deepEqual(names.sort(), ['add', 'scale', 'spin']);
      assert.equal(cl.getKernelInfo(scale, cl.KERNEL_PROGRAM), program);
      assert.deepEqual(
        [cl.KERNEL_ARG_NAME, cl.KERNEL_ARG_TYPE_NAME].map((name) => cl.getKernelArgInfo(scale, 0, name)),
        ['x', 'float*'],
      );
      assert.ok(cl.getKernelWorkGroupInfo(scale, null, cl.KERNEL_WORK_GROUP_SIZE) >= 1);
      assert.equal(cl.getKernelWorkGroupInfo(scale, device(), cl.KERNEL_COMPILE_WORK_GROUP_SIZE).length, 3);
    }),
  );

  itWith(
    'OpenCL 2.1',
    'clones a kernel with its arguments',
    scoped(({ context, queue, scale }) => {
      const buffer = upload(context, Float32Array.of(1));
      cl.setKernelArg(scale, 0, 'float*', buffer);
      cl.setKernelArg(scale, 1, 'float', 2);
      const clone = cl.cloneKernel(scale);
      cl.setKernelArg(scale, 1, 'float', 3);
      for (const kernel of [clone, scale]) cl.enqueueTask(queue, kernel);
      assert.deepEqual(download(queue, buffer, Float32Array), [6]);
      buffer.release();
      throwsCode(() => cl.enqueueTask(queue, clone), 'INVALID_MEM_OBJECT');
      throwsCode(() => cl.cloneKernel(scale), 'INVALID_MEM_OBJECT');
    }),
  );

  itWith(
    'sub-groups',
    'answers queries about sub-groups',
    scoped(({ scale }) => {
      const ask = (name, input) => cl.getKernelSubGroupInfo(scale, device(), name, input);
      const size = ask(cl.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, [64]);
      assert.equal(ask(cl.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, [64]), Math.ceil(64 / size));
      assert.equal(ask(cl.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1).length, 3);
    }),
  );

  itWith(
    ['sub-groups', "a count of a kernel's most sub-groups"],
    "gives a kernel's most sub-groups",
    scoped(({ scale }) => assert.ok(cl.getKernelSubGroupInfo(scale, device(), cl.KERNEL_MAX_NUM_SUB_GROUPS) >= 1)),
  );
});
