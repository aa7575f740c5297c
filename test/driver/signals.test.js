// A program sees each signal as it would without OpenCL, although drivers install handlers of their own.

const { spawnSync } = require('node:child_process');
const { assert, cl, ROOT, SOURCE, device, rig, build, upload, download, sleep } = require('../support');
const { inChild, inWorker, itWith } = require('../support');

const POSIX = { name: 'POSIX signals', missing: process.platform === 'win32' };

const LAUNCH = `(() => {
  const kit = require('./test/support/kit');
  const parts = kit.rig();
  kit.cl.waitForEvents([kit.spinFor(parts, 0)]);
})()`;
const STARTS = {
  'the main thread': LAUNCH,
  'a worker': `await require('events').once(new (require('worker_threads').Worker)(${JSON.stringify(LAUNCH)}, { eval: true }), 'exit')`,
};

/** How a script ends, and what it prints. No core file is left. */
function outcome(script) {
  const args = ['-c', 'ulimit -c 0 && exec "$@"', 'sh', process.execPath, '-e', `(async () => { ${script} })()`];
  const options = { cwd: ROOT, encoding: 'utf8', timeout: 60_000, killSignal: 'SIGKILL' };
  const { status, signal, stdout } = spawnSync('sh', args, options);
  return { status, signal, stdout };
}

describe('signals', () => {
  for (const [thread, start] of Object.entries(STARTS)) {
    itWith(POSIX, `reach listeners from before and after ${thread} starts the driver, each time`, () => {
      const before = ['SIGHUP', 'SIGINT', 'SIGUSR2', 'SIGXCPU', 'SIGFPE'];
      const after = ['SIGTERM', 'SIGQUIT', 'SIGUSR1'];
      const sent = [...before, ...after, ...before, ...after];
      const script = `
        let heard;
        const listen = (name) => process.on(name, () => heard(name));
        ${JSON.stringify(before)}.forEach(listen);
        ${start};
        ${JSON.stringify(after)}.forEach(listen);
        const alive = setTimeout(() => {}, 10_000);
        for (const name of ${JSON.stringify(sent)}) {
          console.log(await new Promise((resolve) => ((heard = resolve), process.kill(process.pid, name))));
        }
        clearTimeout(alive);`;
      assert.deepEqual(outcome(script), { status: 0, signal: null, stdout: `${sent.join('\n')}\n` });
    });
  }

  for (const name of ['SIGTERM', 'SIGQUIT', 'SIGUSR2', 'SIGFPE', 'SIGXFSZ', 'SIGPIPE']) {
    itWith(POSIX, `${name} with no listener does what it does without a driver`, () => {
      const send = `process.kill(process.pid, '${name}'); setTimeout(() => console.log('alive'), 200);`;
      assert.deepEqual(outcome(`${LAUNCH}; ${send}`), outcome(send));
    });
  }

  const ONE_PLATFORM = { name: 'a single platform', missing: cl.getPlatformIDs().length > 1 };

  itWith(
    [POSIX, ONE_PLATFORM],
    "keep a listener that is added while an unknown driver's build takes the signal",
    () => {
      const body = async () => {
        const program = cl.createProgramWithSource(cl.createContext(null, [device()]), SOURCE);
        process.env.LAYER_HOLD = 'clBuildProgram';
        const built = cl.buildProgramAsync(program);
        await sleep(100);
        const heard = new Promise((resolve) => process.once('SIGTERM', resolve));
        await sleep(300);
        process.env.LAYER_HOLD = '';
        await built;
        const alive = setTimeout(() => {}, 10_000);
        process.kill(process.pid, 'SIGTERM');
        assert.equal(await heard, 'SIGTERM');
        clearTimeout(alive);
      };
      const unknown = { LAYER_PLATFORM_NAME: 'Unknown', OPENCL_NAPI_DEVICE: undefined };
      inChild(body, { env: { ...unknown, LAYER_TAKES_SIGNALS: 'clBuildProgram', LAYER_HOLD: '' } });
    },
  );

  // Without its own handler of SIGFPE, PoCL leaves LLVM to take the signals in the first build.
  itWith(POSIX, 'reach a listener after the first build of a new source', () => {
    const body = async () => {
      const heard = new Promise((resolve) => process.once('SIGUSR2', resolve));
      const number = require('node:crypto').randomInt(2 ** 30);
      build(cl.createContext(null, [device()]), `kernel void k(global int* x) { *x = ${number}; }`);
      const alive = setTimeout(() => {}, 10_000);
      process.kill(process.pid, 'SIGUSR2');
      assert.equal(await heard, 'SIGUSR2');
      clearTimeout(alive);
    };
    inChild(body, { env: { POCL_SIGFPE_HANDLER: '0' } });
  });

  it("let a kernel's integer division by zero go by", () => {
    inChild(async () => {
      await new Promise((resolve) => inWorker(() => void rig()).on('exit', resolve));
      const { context, queue } = rig();
      const program = build(context, 'kernel void divide(global int* x) { x[0] = x[1] / x[2]; x[1] = 9; }');
      const [kernel, x] = [cl.createKernel(program, 'divide'), upload(context, Int32Array.of(0, 1, 0))];
      cl.setKernelArg(kernel, 0, 'int*', x);
      cl.enqueueTask(queue, kernel);
      cl.enqueueTask(queue, kernel);
      assert.deepEqual(download(queue, x, Int32Array).slice(1), [9, 0]);
    });
  });

  it("let WebAssembly's accesses out of bounds trap", () => {
    inChild(() => {
      rig();
      // A module with one page of memory, and a function `f` that loads from the address that it is given.
      const sections = ['0061736d01000000', '01060160017f017f', '03020100', '0503010001', '07050101660000'];
      const bytes = Buffer.from([...sections, '0a0901070020002802000b'].join(''), 'hex');
      const { f } = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
      assert.equal(f(0), 0);
      for (let round = 0; round < 3; round++) assert.throws(() => f(2 ** 20), WebAssembly.RuntimeError);
    });
  });
});
