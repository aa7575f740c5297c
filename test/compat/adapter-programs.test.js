const { assert, SOURCE, itWith } = require('../support');
const { old, PIXELS, SQUARE, fails, counting, adapted, read, kernelOf, calledBack } = require('../support/adapter');

describe("the node-opencl adapter's code and events", () => {
  describe('programs', () => {
    it(
      'give back their source as it came, and their options without a NUL',
      adapted(({ target, context }) => {
        const source = SOURCE.replaceAll('\n', '\r\n');
        const program = old.createProgramWithSource(context, source);
        assert.equal(old.getProgramBuildInfo(program, target, old.PROGRAM_BUILD_STATUS), old.BUILD_NONE);
        assert.equal(old.buildProgram(program, null, '-DX=1'), 0);
        assert.equal(old.getProgramInfo(program, old.PROGRAM_SOURCE), source);
        assert.match(old.getProgramBuildInfo(program, target, old.PROGRAM_BUILD_OPTIONS), /^-DX=1 ?$/);
      }),
    );

    it(
      'refuse options that are not a string, and lists of unequal length',
      adapted(({ target, context }) => {
        const program = old.createProgramWithSource(context, SOURCE);
        fails(() => old.buildProgram(program, null, 1), 'Invalid build options');
        fails(() => old.compileProgram(program, null, 1), 'Invalid compiler options');
        fails(() => old.linkProgram(context, null, 1, [program]), 'Invalid compiler options');
        fails(() => old.compileProgram(program, null, null, [program], []), 'Invalid value');
        fails(() => old.createProgramWithBinary(context, [target], [1], []), 'Invalid value');
      }),
    );

    it(
      'load binaries as the query gave them, or as bytes',
      adapted(({ target, context }) => {
        const program = old.createProgramWithSource(context, SOURCE);
        old.buildProgram(program, [target]);
        const sizes = old.getProgramInfo(program, old.PROGRAM_BINARY_SIZES);
        const [binary] = old.getProgramInfo(program, old.PROGRAM_BINARIES);
        assert.ok(Buffer.isBuffer(binary.buffer));
        for (const given of [binary, binary.buffer]) {
          const loaded = old.createProgramWithBinary(context, [target], sizes, [given]);
          old.buildProgram(loaded);
          assert.equal(old.createKernelsInProgram(loaded).length, 3);
        }
      }),
    );

    itWith(
      'built-in kernels',
      'can be made of built-in kernels',
      adapted(({ target, context }) => {
        const builtIn = (name) => old.createProgramWithBuiltInKernels(context, [target], [name]);
        assert.equal(old.getProgramInfo(builtIn('pocl.add.i8'), old.PROGRAM_NUM_DEVICES), 1);
        fails(() => builtIn('missing'), 'Invalid value');
      }),
    );

    it(
      'call back later with the data and the program',
      adapted(async ({ context }) => {
        const [built, compiled] = [0, 1].map(() => old.createProgramWithSource(context, SOURCE));
        const afterBuild = await calledBack((done) => old.buildProgram(built, null, null, done, 'b'));
        assert.ok(afterBuild[0] === 'b' && afterBuild[1] === built);
        const afterCompile = await calledBack((done) =>
          old.compileProgram(compiled, null, null, null, null, done, 'c'),
        );
        assert.ok(afterCompile[0] === 'c' && afterCompile[1] === compiled);
        let linked;
        const afterLink = await calledBack(
          (done) => (linked = old.linkProgram(context, null, null, [compiled], done, 'l')),
        );
        assert.ok(afterLink[0] === 'l' && afterLink[1] === linked);
      }),
    );

    it(
      'throw when a build fails, and call back all the same',
      adapted(async ({ target, context }) => {
        const program = old.createProgramWithSource(context, 'kernel void f() { undeclared = 1; }');
        await calledBack((done) => fails(() => old.buildProgram(program, null, null, done), 'Program build failure'));
        assert.equal(old.getProgramBuildInfo(program, target, old.PROGRAM_BUILD_STATUS), old.BUILD_ERROR);
        assert.match(old.getProgramBuildInfo(program, target, old.PROGRAM_BUILD_LOG), /^[^\0]*undeclared[^\0]*$/);
      }),
    );
  });

  describe('kernels', () => {
    const ECHO = `kernel void echo(global long* out, local int* shared, char a, uint b, long c, float d, int3 e) {
      shared[0] = a;
      out[0] = shared[0]; out[1] = b; out[2] = c; out[3] = d * 2; out[4] = e.z;
    }`;
    const TYPES = ['cl_mem', '__local', 'char', 'uint', 'long', 'float', 'int3'];

    it(
      "take arguments by type name or by the driver's word, and cast them",
      adapted(({ context, queue }) => {
        const kernel = kernelOf(context, ECHO);
        for (const types of [TYPES, TYPES.map(() => null)]) {
          const out = old.createBuffer(context, 0, 40);
          const values = [out, 4, 255, 2 ** 32 - 1, -(2 ** 40) - 0.5, 1.5, [1, 2, 3]];
          values.forEach((value, index) => assert.equal(old.setKernelArg(kernel, index, types[index], value), 0));
          assert.equal(old.enqueueTask(queue, kernel), 0);
          assert.deepEqual(read(queue, out, BigInt64Array).map(Number), [-1, 2 ** 32 - 1, -(2 ** 40), 3, 3]);
        }
      }),
    );

    it(
      'refuse arguments that do not fit their type',
      adapted(({ context }) => {
        const kernel = kernelOf(context, ECHO);
        const set = (index, type, value) => () => old.setKernelArg(kernel, index, type, value);
        fails(set(0, 'long*', null), 'Invalid memory object');
        fails(set(2, 'char', 0.5), 'Invalid argument value');
        fails(set(3, 'uint', -1), 'Invalid argument value');
        fails(set(4, 'long', 1n), 'Invalid argument value');
        fails(set(6, 'int3', [1, 2]), 'Invalid argument size');
        fails(set(7, null, 1), 'Invalid argument index');
        fails(set(2, 'thing', 1), 'Unsupported OpenCL argument type: thing');
        assert.throws(set(2, 8, 1), { message: 'Typename has to be given as string' });
      }),
    );

    it(
      'take a bool as four bytes, and encode a half',
      adapted(({ context, queue }) => {
        const kernel = kernelOf(
          context,
          'kernel void f(global uint* out, uint a, ushort b) { out[0] = a; out[1] = b; }',
        );
        const out = old.createBuffer(context, 0, 8);
        old.setKernelArg(kernel, 0, 'uint*', out);
        old.setKernelArg(kernel, 1, 'bool', 'yes');
        old.setKernelArg(kernel, 2, 'half', 1.5);
        old.enqueueNDRangeKernel(queue, kernel, 1, null, [1], null);
        assert.deepEqual(read(queue, out, Uint32Array), [1, 0x3e00]);
      }),
    );

    itWith(
      'images',
      'take images and samplers',
      adapted(({ context, queue }) => {
        const kernel = kernelOf(
          context,
          `kernel void f(global uint* out, read_only image2d_t image, sampler_t sampler) {
          out[0] = read_imageui(image, sampler, (int2)(5, 5)).x;
        }`,
        );
        const out = old.createBuffer(context, 0, 4);
        const image = old.createImage(context, old.MEM_COPY_HOST_PTR, PIXELS, SQUARE, counting(16));
        const sampler = old.createSampler(context, null, old.ADDRESS_CLAMP_TO_EDGE, old.FILTER_NEAREST);
        [out, image, sampler].forEach((value, index) => old.setKernelArg(kernel, index, null, value));
        old.enqueueTask(queue, kernel);
        assert.deepEqual(read(queue, out, Uint32Array), [13]);
      }),
    );

    it(
      'need one size for each dimension',
      adapted(({ context, queue }) => {
        const kernel = kernelOf(context, 'kernel void f() {}');
        const launch =
          (...sizes) =>
          () =>
            old.enqueueNDRangeKernel(queue, kernel, 2, ...sizes);
        fails(launch([0], [1, 1], null), 'Invalid global offset');
        fails(launch(null, [1], null), 'Invalid global work size');
        fails(launch(null, null, null), 'Invalid global work size');
        fails(launch(null, [1, 1], [1]), 'Invalid work group size');
        assert.throws(old.enqueueNativeKernel, /not supported/);
      }),
    );
  });

  describe('events', () => {
    it(
      "call back later with the data, the status and the caller's own handle",
      adapted(async ({ context, queue }) => {
        const gate = old.createUserEvent(context);
        const marker = old.enqueueMarkerWithWaitList(queue, [gate], true);
        assert.deepEqual([old.enqueueMarkerWithWaitList(queue, null), old.flush(queue)], [0, 0]);
        const [data, status, event] = await calledBack((done) => {
          old.setEventCallback(marker, old.COMPLETE, done, 'mine');
          old.setUserEventStatus(gate, old.COMPLETE);
        });
        assert.deepEqual([data, status, event === marker], ['mine', old.COMPLETE, true]);
      }),
    );
  });
});
