const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { assertNoLeaks, beginLeakCheck } = require('opencl-napi/testing');
const { allowLeaks } = require('opencl-napi/mocha');
const { assert, cl, RW, SOURCE, ROOT, device, build, sleep, tempFolder, node } = require('../support');

/** The `file:line:` of the caller. */
const here = () => /(?:\(|at )([^()]*:\d+:)\d+\)?$/.exec(new Error().stack.split('\n')[2])[1];

function leaksOf(action) {
  try {
    assertNoLeaks(action);
  } catch (error) {
    return error.leaks ?? assert.fail(error);
  }
  return [];
}

describe('an object that a leak check has released', () => {
  it('says so when it is used again', () => {
    const end = beginLeakCheck();
    const context = cl.createContext(null, [device()]);
    assert.throws(end, { name: 'LeakError' });
    assert.throws(() => context.retain(), /released at the end of the test that leaked it; call allowLeaks/);
  });
});

describe('assertNoLeaks', () => {
  let context;
  const make = (size = 16) => cl.createBuffer(context, RW, size);
  before(() => {
    allowLeaks();
    context = cl.createContext(null, [device()]);
  });
  after(() => cl.releaseAll());

  it('returns the result of a function that gives everything back', async () => {
    assert.equal(
      assertNoLeaks(() => make().retain().retain() && cl.scope(() => 1) && cl.releaseAll() && 5),
      5,
    );
    context = cl.createContext(null, [device()]);
    assert.equal(await assertNoLeaks(() => cl.scope(async () => sleep(1).then(() => make().kind))), 'mem');
    assert.deepEqual(
      leaksOf(() => make()[Symbol.dispose]()),
      [],
    );
  });

  it("names each leak's kind, size, label and line", async () => {
    let site;
    const leak = async () => {
      await sleep(1);
      for (let i = 0; i < 2; i++) [cl.createBuffer(context, RW, 2048).label, site] = ['weights', here()];
    };
    await assert.rejects(assertNoLeaks(leak), (error) =>
      error.message.includes(`2 mem, 4 KiB (4096 bytes), "weights", created at ${site}`),
    );
  });

  it('gives the same verdict whether or not the collector has run', () => {
    const programs = {
      dropped: [1, () => void make()],
      'dropped in a scope': [0, (after) => cl.scope(() => after((() => void make())()))],
      'retained in a scope': [1, (after) => cl.scope(() => after((() => void make().retain())()))],
      'an array of a device that is released': [
        0,
        (after) =>
          cl.scope(() => {
            const gpu = cl.keep(cl.open({ device: device() }));
            (() => void cl.keep(gpu.empty(Int8Array, 4)))();
            after();
            gpu.release();
          }),
      ],
      'a whole device in a scope': [
        0,
        (after) => cl.scope(() => after((() => void cl.keep(cl.open({ device: device() }).empty(Int8Array, 4)))())),
      ],
      'a whole device': [2, () => void cl.open({ device: device() }).empty(Int8Array, 4)],
    };
    for (const [name, [expected, program]] of Object.entries(programs)) {
      for (const after of [() => {}, () => void cl.reclaim()]) {
        assert.equal(leaksOf(() => after(program(after))).length, expected, name);
      }
    }
  });

  it('counts neither borrowed handles nor caches', () => {
    const gpu = cl.open({ device: device() });
    const kernel = cl.scope(() => cl.createKernel(build(context, SOURCE), 'scale'));
    const work = () => {
      cl.getKernelInfo(kernel, cl.KERNEL_PROGRAM);
      gpu.compileSync(SOURCE);
      gpu.zeros(Float32Array, 4).release();
    };
    assert.deepEqual(leaksOf(work), []);
  });

  it('gives an unmatched retain its own site', () => {
    const buffer = make();
    let site;
    const [leak, ...rest] = leaksOf(() => ([, site] = [buffer.retain(), here()]));
    assert.deepEqual([leak.by, leak.site.startsWith(site), rest], ['retain', true, []]);
  });

  it('names the forgotten event that holds a released context', () => {
    let kept;
    const forget = () => {
      const own = Object.assign(cl.createContext(null, [device()]), { label: 'old' });
      const queue = cl.createCommandQueue(own, device());
      kept = Object.assign(cl.enqueueMarker(queue), { label: 'forgotten' });
      cl.finish(queue);
      [queue, own].forEach((handle) => handle.release());
      const [held, holder] = ['old', 'forgotten'].map((label) =>
        cl.liveObjects().find((object) => object.label === label),
      );
      assert.deepEqual([held.references, held.heldBy], [0, [holder.id]]);
      assert.match(holder.stack, /^\s+at .*leaks\.test\.js/);
    };
    assert.throws(
      () => assertNoLeaks(forget),
      /1 event, "forgotten", created at .*\n +holds the released context "old"/,
    );
    kept.release();
  });

  it("puts the function's own error first, and keeps concurrent checks apart", async () => {
    assert.throws(() => assertNoLeaks(() => make().missing()), TypeError);
    const check = (leaky) =>
      assertNoLeaks(async () => {
        await sleep(1);
        const buffer = make();
        await sleep(leaky ? 1 : 10);
        if (!leaky) buffer.release();
      });
    assert.deepEqual(
      (await Promise.allSettled([check(false), check(true)])).map(({ status }) => status),
      ['fulfilled', 'rejected'],
    );
  });

  it('says where a dead handle was released', () => {
    assertNoLeaks(() => {
      const buffer = make();
      const [, site] = [buffer.release(), here()];
      assert.throws(
        () => buffer.retain(),
        (error) => error.message.includes(`released at ${site}`),
      );
    });
  });

  it('gives the path of a leak in an ES module, whatever its URL had to escape', async () => {
    const file = path.join(fs.realpathSync(tempFolder()), 'a (b) #1 50% é.mjs');
    fs.writeFileSync(file, 'export const leak = (make) =>\n  make(0, 16);');
    for (const query of ['', '?version=2']) {
      const { leak } = await import(pathToFileURL(file) + query);
      const [{ site }] = leaksOf(() => leak(cl.createBuffer.bind(null, context)));
      assert.equal(site, `${file}${query}:2:3`);
    }
  });

  it('works under node:test', () => {
    const script = `const { test } = require('node:test');
      const cl = require('opencl-napi');
      const { assertNoLeaks, beginLeakCheck } = require('opencl-napi/testing');
      test('clean', () => assertNoLeaks(async () => cl.open().release()));
      test('leaky', () => assertNoLeaks(async () => void cl.open()));`;
    assert.match(
      node(['--test-reporter=tap', '-e', script]).stdout,
      /^ok 1 - clean[^]*^not ok 2 - leaky[^]*1 context, created at/m,
    );
  });
});

describe('beginLeakCheck', () => {
  const { beginLeakCheck } = require('opencl-napi/testing');

  it('keeps nested checks apart, releases their leaks, and ends once', () => {
    const endOuter = beginLeakCheck();
    const outer = cl.open();
    const endInner = beginLeakCheck();
    const inner = outer.zeros(Uint8Array, 4);
    assert.throws(endInner, /1 OpenCL reference leaked:\n {2}1 mem, 4 bytes/);
    assert.throws(() => inner.readSync(), /released/);
    endInner();
    outer.zeros(Uint8Array, 4).release();
    assert.throws(endOuter, /1 OpenCL reference leaked:\n {2}1 context/);
  });
});

describe('the mocha plugin', () => {
  const folder = tempFolder();
  const specs = ['tests.js', 'hooks.js'].map((name) => path.join(folder, name));
  const original = (name) => fs.readFileSync(path.join(__dirname, '..', 'fixtures', 'specs', name), 'utf8');
  before(() => {
    // A copy, since Windows lets few users make a link.
    for (const part of ['package.json', 'dist', 'prebuilds'])
      fs.cpSync(path.join(ROOT, part), path.join(folder, 'node_modules', 'opencl-napi', part), { recursive: true });
    for (const spec of specs) fs.writeFileSync(spec, original(path.basename(spec)));
  });

  function mocha(...args) {
    const flags = ['--require', 'opencl-napi/mocha', '--reporter', 'json', '--timeout', '60000'];
    const { status, stdout } = node([require.resolve('mocha/bin/mocha.js'), ...flags, ...args], {
      cwd: folder,
      env: { NODE_PATH: path.join(folder, 'node_modules') },
    });
    return { status, ...JSON.parse(stdout) };
  }

  for (const mode of [[], ['--parallel', '--jobs', '2']]) {
    it(`fails exactly the tests that leak, at their lines ${mode.join(' ')}`, () => {
      const { status, failures, passes, pending } = mocha(...mode, ...specs);
      const leaking = failures.filter(({ fullTitle }) => /leaks \d/.test(fullTitle));
      for (const { fullTitle, err } of leaking) {
        const number = /leaks (\d)/.exec(fullTitle)[1];
        const spec = specs[Number(number > 3)];
        const line =
          fs
            .readFileSync(spec, 'utf8')
            .split('\n')
            .findIndex((text) => text.endsWith(`// ${number}`)) + 1;
        assert.ok(
          err.message.startsWith('1 OpenCL reference leaked') && err.message.includes(`${spec}:${line}:`),
          err.message,
        );
      }
      assert.deepEqual([status, leaking.length, pending.length], [6, 5, 1]);
      assert.equal(failures.find(({ title }) => title === 'fails by itself').err.message, 'its own failure');
      const passed = [
        'compiles and uses a scope',
        'is not blamed for its suite',
        'leaves its objects to afterEach',
        'opts out',
        'runs on',
        'starts clean',
      ];
      assert.deepEqual(passes.map(({ title }) => title).sort(), passed);
    });
  }

  it('passes a clean run, and stops at a leak with --bail', () => {
    assert.equal(mocha('--grep', 'scope|tidy', ...specs).status, 0);
    const { failures, passes } = mocha('--bail', specs[0]);
    assert.deepEqual([failures.length, passes.length], [1, 0]);
  });

  it('points into TypeScript through its source map', () => {
    const typescript = require('typescript');
    const source =
      "import cl from 'opencl-napi';\ninterface Gone {\n  a: 1;\n}\n\n\n\n\n\nit('leaks', () => {\n  cl.open();\n});\n";
    const compilerOptions = { module: 'commonjs', esModuleInterop: true, inlineSourceMap: true };
    fs.writeFileSync(
      path.join(folder, 'typed.js'),
      typescript.transpileModule(source, { fileName: 'typed.ts', compilerOptions }).outputText,
    );
    assert.match(mocha('--enable-source-maps', 'typed.js').failures[0].err.message, /typed\.ts:11:/);
  });
});
