// Memory that is short for reasons outside the thread: other threads, the runtime's flags, and the system's limits.

const os = require('node:os');
const { assert, cl, MIB, RW, device, throwsCode, node, inChild, itWith, driver, inWorker } = require('../support');

const LINUX = { name: 'Linux', missing: process.platform !== 'linux' };

describe('a thread that lacks memory', () => {
  for (const manner of ['pooled', 'dropped']) {
    itWith('buffers that are freed within their release', `gets back what another has ${manner}`, () => {
      const body = async (manner) => {
        const work = (manner) => {
          const gpu = (globalThis.gpu = cl.open({ device: device() }));
          (() =>
            manner === 'pooled' ? gpu.empty(Uint8Array, 20 * MIB).release() : void gpu.empty(Uint8Array, 20 * MIB))();
          require('node:worker_threads')
            .parentPort.on('message', () => {})
            .postMessage('ready');
        };
        const context = cl.createContext(null, [device()]);
        const worker = inWorker(work, manner);
        await require('node:events').once(worker, 'message');
        cl.setMemoryLimits({ max: '50m' });
        assert.deepEqual([cl.memoryInfo().process.bytes, cl.memoryInfo().allocated.bytes], [20 * MIB, 0]);
        cl.createBuffer(context, RW, 40 * MIB);
        assert.equal(driver.bytes, 40 * MIB);
        await worker.terminate();
      };
      inChild(body, { data: manner });
    });
  }

  itWith([LINUX, "the host's memory"], 'gets the out-of-memory error under ulimit -v, and goes on', () => {
    const script = `
      const cl = require('opencl-napi'), gpu = cl.open(), held = [];
      try {
        for (;;) held.push(gpu.empty(Uint8Array, 2 ** 25));
      } catch (error) {
        held.forEach((x) => x.fill(1));
        cl.finish(gpu.queue);
        held.splice(0, 2).forEach((x) => x.release());
        console.log(error.code, held.length > 4, gpu.zeros(Uint8Array, 2 ** 25).readSync(new Uint8Array(1), 0)[0]);
      }`;
    const limit = 3_000_000 + 200_000 * os.availableParallelism();
    const { stdout, stderr } = node(['-c', `ulimit -v ${limit} && exec "$0" -e "$1"`, process.execPath, script], {
      runtime: 'sh',
    });
    assert.equal(stdout, 'CL_MEM_OBJECT_ALLOCATION_FAILURE true 0\n', stderr);
  });
});

describe('the collector', () => {
  const loop = `
    const cl = require('opencl-napi'), context = cl.createContext(null, [cl.open().device]);
    const drop = () => void cl.createBuffer(context, cl.MEM_READ_WRITE, 2 ** 25);
    BEFORE;
    for (let i = 0; i < 200; i++) drop();
    console.log(cl.memoryInfo().allocated.buffers < 200);`;
  const overflow = `
    const dive = () => { try { dive(); } catch { cl.reclaim(); } };
    dive()`;

  for (const [title, flags, before] of [
    ['a gc that does nothing', [], 'globalThis.gc = () => {}'],
    ['a gc under another name', ['--expose-gc-as=x'], ''],
    ['a stack that overflows in the first collections', [], overflow],
    ['frozen flags and its own gc', ['--freeze-flags-after-init', '--expose-gc'], ''],
  ]) {
    it(`works beside ${title}`, () => {
      const { stdout, stderr } = node([...flags, '-e', loop.replace('BEFORE', before)]);
      assert.deepEqual([stdout, /Warning/.test(stderr)], ['true\n', false], stderr);
    });
  }

  for (const [name, pretend] of Object.entries({
    'NW.js': "process.versions.nw = '1'; require('node:v8').setFlagsFromString = process.abort",
    "Electron's renderer": "process.type = 'renderer'; require('node:vm').runInNewContext = process.abort",
  })) {
    it(`does not do what would end the process in ${name}`, () => {
      const { status, stderr } = node(['-e', loop.replace('BEFORE', pretend)]);
      assert.deepEqual([status, /OPENCL_NAPI_NO_COLLECTOR/.test(stderr)], [0, true], stderr);
    });
  }

  it('warns once if frozen flags leave none that works', () => {
    const { stdout, stderr } = node([
      '--freeze-flags-after-init',
      '-e',
      loop.replace('BEFORE', 'globalThis.gc = () => {}'),
    ]);
    // Whether anything was freed is up to V8's own collections here.
    assert.match(stdout, /^(true|false)\n$/);
    assert.equal(stderr.match(/OPENCL_NAPI_NO_COLLECTOR/g).length, 1);
  });
});

describe('the default limits', () => {
  const GIB = 1024 * MIB;

  for (const [version, files] of Object.entries({
    1: {
      '/proc/self/cgroup': '5:cpu:/x\n4:memory:/a/b\n',
      '/sys/fs/cgroup/memory/a/memory.limit_in_bytes': `${GIB}\n`,
    },
    2: {
      '/proc/self/cgroup': '0::/a/b\n',
      '/sys/fs/cgroup/a/b/memory.max': 'max\n',
      '/sys/fs/cgroup/a/memory.max': `${GIB}\n`,
    },
  })) {
    itWith(
      [LINUX, "the host's memory"],
      `take max from the hard limit of a cgroup of version ${version}, and the rest from its soft one`,
      () => {
        const body = (files) => {
          const fs = require('node:fs');
          const { readFileSync } = fs;
          fs.readFileSync = (path, ...rest) =>
            /cgroup/.test(path) ? (files[path] ?? readFileSync('/missing')) : readFileSync(path, ...rest);
          process.constrainedMemory = () => 256 * MIB;
          const context = cl.createContext(null, [device()]);
          assert.deepEqual(cl.memoryInfo(device()).limits, {
            trigger: 64 * MIB,
            high: 128 * MIB,
            max: Math.floor(0.9 * 1024 * MIB),
          });
          const held = [0, 1, 2].map(() => cl.createBuffer(context, RW, 100 * MIB));
          cl.setMemoryLimits({ max: '30%' });
          throwsCode(() => cl.createBuffer(context, RW, 100 * MIB), 'MEM_OBJECT_ALLOCATION_FAILURE');
          assert.equal(driver.live('mem'), held.length);
        };
        inChild(body, { data: files });
      },
    );
  }

  itWith(
    "the host's memory",
    "are shares of a device's own size where the firmware gave it more than the system has",
    () => {
      const bytes = 3 * os.totalmem();
      const body = (bytes) => {
        cl.createContext(null, [device()]);
        assert.equal(cl.memoryInfo(device()).limits.max, Math.floor((bytes * 90) / 100));
      };
      inChild(body, { data: bytes, env: { LAYER_DEVICE_BYTES: bytes } });
    },
  );
});
