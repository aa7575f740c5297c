// A compiler recurses on each level of an expression, and must have the stack for that on whichever thread it is asked.

const { assert, cl, device, upload, download, inChild, inWorker } = require('../support');

/** The source needs more than 8 MiB of stack. Its number keeps it out of the driver's cache. */
async function buildAndRun(how) {
  const context = cl.createContext(null, [device()]);
  const queue = cl.createCommandQueue(context, device());
  const number = require('node:crypto').randomInt(2 ** 30);
  const source = `kernel void deep(global int* x) { *x = ${number} + ${'!'.repeat(10_000)}*x; }`;
  let program = cl.createProgramWithSource(context, source);
  await cl[how](program);
  if (how === 'compileProgram') program = cl.linkProgram(context, null, null, [program]);
  const kernel = cl.createKernel(program, 'deep');
  const x = upload(context, Int32Array.of(5));
  cl.setKernelArg(kernel, 0, 'int*', x);
  cl.enqueueTask(queue, kernel);
  assert.deepEqual(download(queue, x, Int32Array), [number + 1]);
}

describe('an expression of 10,000 levels', () => {
  for (const how of ['buildProgram', 'buildProgramAsync', 'compileProgram']) {
    it(`goes through ${how}, and runs`, () => void inChild(buildAndRun, { data: how }));
  }

  it('is built in a worker', () => {
    const body = async (source) => {
      const [code] = await require('node:events').once(inWorker(source, 'buildProgram'), 'exit');
      assert.equal(code, 0);
    };
    inChild(body, { data: String(buildAndRun) });
  });
});
