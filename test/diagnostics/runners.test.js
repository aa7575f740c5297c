// The packed package under real Jest, Vitest and node:test, and copies of it that are dropped.

const fs = require('node:fs');
const path = require('node:path');
const { assert, node } = require('../support');
const { installedApp } = require('../support/packed');

const FIXTURES = Object.fromEntries(
  ['leaky.js', 'tidy.js', 'holding.js', 'node-test.js'].map((name) => [
    name,
    fs.readFileSync(path.join(__dirname, '..', 'fixtures', 'runners', name), 'utf8'),
  ]),
);
const HELD_BYTES = 32 << 20;
const HOLDERS = [1, 2, 3, 4, 5, 6];

/** Checks that a message tells of one leak, at the line of a fixture that ends with the number. */
function assertLeak(message, fixture, number) {
  const line = FIXTURES[fixture].split('\n').findIndex((text) => text.endsWith(`// ${number}`)) + 1;
  assert.match(message, new RegExp(`1 OpenCL reference leaked:\\s+1 mem, 64 bytes, created at .*${fixture}:${line}:`));
}

/** Checks the report of a run of the leaky, tidy and holding specs. Jest and Vitest write the same form. */
function assertVerdicts({ stdout, stderr, driver }) {
  assert.match(stdout, /"testResults"/, stderr);
  const files = JSON.parse(stdout).testResults;
  const tests = files.flatMap((file) => file.assertionResults);
  const failed = tests.filter(({ status }) => status !== 'passed');
  const messages = Object.fromEntries(failed.map(({ title, failureMessages }) => [title, failureMessages]));
  assert.deepEqual(Object.keys(messages), ['leaks 1', 'fails by itself', 'leaks 2'], JSON.stringify(messages) + stderr);
  assert.deepEqual([tests.length, ...Object.values(messages).map(({ length }) => length)], [18, 1, 1, 1]);
  assert.match(messages['fails by itself'][0], /its own failure/);
  for (const number of [1, 2]) assertLeak(messages[`leaks ${number}`][0], 'leaky.js', number);
  assert.deepEqual(
    files.filter(({ status }) => status !== 'passed').map(({ name }) => path.parse(name).name),
    ['leaky.test'],
  );
  assertLeak(stderr.split(/Test suite failed to run|leaks 3/).at(-1), 'leaky.js', 3);
  assert.deepEqual(driver.balance, {});
  assert.equal(Math.floor(driver.peak('bytes') / HELD_BYTES), 1);
}

/** Without a plugin, a file's memory goes when the next file first asks for some. A runner may keep one file more. */
function assertFlat({ status, stdout, stderr, driver }) {
  assert.equal(status, 0, stdout + stderr);
  assert.equal(driver.count('create', 'context'), HOLDERS.length);
  assert.ok(driver.peak('bytes') < 3 * HELD_BYTES, `the peak was ${driver.peak('bytes') / HELD_BYTES} files' worth`);
}

function assertTraced({ status, stdout, stderr }) {
  assert.equal(status, 0, stdout + stderr);
  for (const number of [1, 2]) assert.match(stderr, new RegExp(`opencl-napi: in holding-${number}\\.test`));
  assert.equal(stderr.match(/33554432 bytes\), created at .*holding.*js:7:/g)?.length, 2, stderr);
}

describe('under Jest', () => {
  let app;
  before(() => {
    const spec = (name, first = '') =>
      `const globals = require('@jest/globals');\n${first}\nrequire('./${name}.js')(globals);`;
    app = installedApp(['jest'], {
      ...FIXTURES,
      'leaky.test.js': spec('leaky', 'globals.jest.resetModules();'),
      'tidy.test.js': spec('tidy', 'globals.jest.useFakeTimers();'),
      ...Object.fromEntries(HOLDERS.map((number) => [`holding-${number}.test.js`, spec('holding')])),
      'concurrent.test.js': `test.concurrent('one', async () => {}); test('another', () => {});`,
      'older.js': `globalThis[Symbol.for('EVENT_HANDLERS')].unshift((event) => {
          if (event.name === 'concurrent_tests_start') event.name = 'nothing';
        });`,
      'reset.test.js': `const gpu = require('opencl-napi').open();
        jest.resetModules();
        test('sums', async () => expect(await gpu.array(Float32Array.of(1, 2)).sum()).toBe(3));`,
      // The library's timers and a first operation run after Jest has torn this file down.
      'late.test.js': `const { setTimeout } = require('node:timers');
        const { writeSync } = require('node:fs');
        const cl = require('opencl-napi');
        test('leaves work behind', () => {
          const gpu = cl.open();
          const late = async () => {
            const sum = await gpu.random().uniform(Float32Array, 4).sum();
            writeSync(1, typeof sum + ' ' + cl.reclaim().buffers);
          };
          setTimeout(late, 2500);
        });`,
    });
  });

  function jest(config, patterns, env) {
    const all = { transform: {}, cacheDirectory: path.join(app, 'cache'), testTimeout: 60_000, ...config };
    const args = ['node_modules/jest/bin/jest.js', '-i', '--no-watchman', '--json', '--config', JSON.stringify(all)];
    return node([...args, ...patterns], { cwd: app, env });
  }
  const plugin = { setupFilesAfterEnv: ['opencl-napi/jest'] };

  it('fails only what leaks, at its line, with no globals and with fake timers', () => {
    assertVerdicts(jest({ ...plugin, injectGlobals: false }, ['leaky', 'tidy', 'holding-[123]']));
  });

  it('names the version that concurrent tests need, where Jest has not the events of 30.2', () => {
    const { status, stderr } = jest({ setupFilesAfterEnv: ['opencl-napi/jest', './older.js'] }, ['concurrent']);
    assert.deepEqual(
      [status, /needs Jest 30\.2/.test(stderr), /1 failed, 1 passed/.test(stderr)],
      [1, true, true],
      stderr,
    );
  });

  it('works without the plugin, with timers faked from the start, and after resetModules', () => {
    const { status, stderr, driver } = jest({ fakeTimers: { enableGlobally: true } }, ['tidy', 'reset']);
    assert.deepEqual([status, driver.balance], [0, {}], stderr);
  });

  it('keeps memory flat without the plugin', () => {
    const result = jest({}, ['holding']);
    assertFlat(result);
    assert.deepEqual(result.driver.balance, {});
  });

  it('loads no module after a file has been torn down', () => {
    const { status, stdout, stderr } = jest({}, ['late']);
    assert.equal(status, 0, stderr);
    assert.match(stdout, /number \d+$/);
    assert.doesNotMatch(stderr, /torn down/);
  });

  it('prints a trace for each file', () => assertTraced(jest({}, ['holding-[12]'], { OPENCL_NAPI_TRACE: '1' })));

  it('says where the plugin belongs', () => {
    assert.match(node(['-r', 'opencl-napi/jest', '-e', ''], { cwd: app }).stderr, /belongs in the setupFilesAfterEnv/);
  });
});

describe('under Vitest', () => {
  let app;
  before(() => {
    const spec = (name, first = '') => `import { createRequire } from 'node:module';
      import * as vitest from 'vitest';
      ${first}
      createRequire(import.meta.url)('./${name}.js')(vitest);`;
    const fakes =
      "vitest.vi.useFakeTimers({ toFake: ['setTimeout', 'setInterval', 'clearInterval', 'setImmediate', 'hrtime', 'performance', 'Date'] });";
    // Where files share their modules, it matters that the lines are the test file's own.
    const holding = FIXTURES['holding.js']
      .replace("const cl = require('opencl-napi');", "import cl from 'opencl-napi'; import * as vitest from 'vitest';")
      .replace('module.exports =', 'const define =')
      .concat('define(vitest);');
    const sharing = `import { test } from 'vitest';
      import { shared } from './shared.mjs';
      test('reads', () => shared.read());`;
    app = installedApp(['vitest'], {
      'shared.mjs': "import cl from 'opencl-napi';\nexport const shared = cl.open().zeros(Uint8Array, 4);",
      'sharing-1.test.mjs': sharing,
      'sharing-2.test.mjs': sharing,
      ...FIXTURES,
      'leaky.test.mjs': spec('leaky', "import { allowLeaks } from 'opencl-napi/vitest';\nallowLeaks();"),
      'tidy.test.mjs': spec('tidy', fakes),
      ...Object.fromEntries(HOLDERS.map((number) => [`holding-${number}.test.mjs`, holding])),
      'plugin.config.mjs': "export default { test: { setupFiles: ['opencl-napi/vitest'] } };",
    });
  });

  function vitest(pool, args, { env, workers = 1 } = {}) {
    const flags = ['--pool', pool, `--maxWorkers=${workers}`, '--testTimeout=60000', '--hookTimeout=60000'];
    return node(['node_modules/vitest/vitest.mjs', 'run', ...flags, ...args], {
      cwd: app,
      env: { NO_COLOR: '1', ...env },
    });
  }

  for (const pool of ['threads', 'forks', 'vmThreads']) {
    it(`fails only what leaks, at its line, with fake timers, in ${pool}`, () => {
      const reporters = ['--reporter=dot', '--reporter=json', '--outputFile=report.json'];
      const specs = ['leaky', 'tidy', 'holding-1', 'holding-2', 'holding-3'];
      const result = vitest(pool, ['-c', 'plugin.config.mjs', ...reporters, ...specs]);
      const stdout = fs.readFileSync(path.join(app, 'report.json'), 'utf8');
      fs.rmSync(path.join(app, 'report.json'));
      const ofSuites = result.stderr.split('Failed Tests')[0];
      assertVerdicts({ stdout, stderr: ofSuites, driver: result.driver });
    });

    it(`prints a trace for each file in ${pool}`, () =>
      assertTraced(vitest(pool, ['holding-1', 'holding-2'], { env: { OPENCL_NAPI_TRACE: '1' }, workers: 2 })));
  }

  // One worker runs every file in one context, and several give each file its own.
  for (const workers of [1, 2]) {
    it(`keeps memory flat in vmThreads without the plugin, with maxWorkers ${workers}`, () =>
      assertFlat(vitest('vmThreads', ['holding'], { workers })));
  }

  it('spares what a module made for files that share it', () => {
    const { status, stdout, stderr, driver } = vitest('threads', [
      '-c',
      'plugin.config.mjs',
      '--no-isolate',
      'sharing',
      'holding',
    ]);
    assert.equal(status, 0, stdout + stderr);
    assert.deepEqual([driver.count('create', 'context'), Math.floor(driver.peak('bytes') / HELD_BYTES)], [7, 1]);
  });
});

describe('under node:test', () => {
  let app;
  before(() => (app = installedApp([], FIXTURES)));

  for (const FAKE of ['before', 'after']) {
    it(`fails only what leaks, at its line, with timers mocked ${FAKE} the import`, () => {
      const { stdout, stderr, driver } = node(['--test-reporter=tap', 'node-test.js'], { cwd: app, env: { FAKE } });
      const results = [...stdout.matchAll(/^ {4}(not )?ok \d+ - (.*)\n([^]*?)^ {6}\.\.\./gm)];
      const failed = Object.fromEntries(results.filter(([, not]) => not).map(([, , title, text]) => [title, text]));
      assert.deepEqual(
        [results.length, ...Object.keys(failed)],
        [8, 'leaks 1', 'fails by itself', 'leaks 2'],
        stdout + stderr,
      );
      for (const number of [1, 2]) assertLeak(failed[`leaks ${number}`], 'node-test.js', number);
      assert.doesNotMatch(failed['fails by itself'], /leaked/);
      assert.deepEqual(driver.balance, {});
    });
  }
});

describe('a copy of the library', () => {
  const run = (body) => {
    const script = `const assert = require('node:assert/strict');
      const { DriverLog } = require(${JSON.stringify(require.resolve('../support/driver-log'))});
      const driver = new DriverLog(process.env.LAYER_LOG);
      function load() {
        const cl = require('opencl-napi');
        for (const name of Object.keys(require.cache)) if (name.includes('node_modules')) delete require.cache[name];
        module.children.length = 0;
        return cl;
      }
      async function collect() {
        for (let round = 0; round < 5; round++) await new Promise((resolve) => setTimeout(resolve, 1)).then(() => gc());
      }
      (${body})(load, collect, driver).then(() => console.log('finished'));`;
    const result = node(['--expose-gc', 'main.js'], { cwd: installedApp([], { 'main.js': script }) });
    assert.deepEqual([result.stdout, result.stderr, result.driver.balance], ['finished\n', '', {}]);
  };

  it('is collected with its caches, pools and unset user events, however many there are', () =>
    run(async (load, collect, driver) => {
      const use = (cl) => {
        const gpu = cl.open();
        gpu.zeros(Uint8Array, 1 << 20).release();
        const event = cl.createUserEvent(gpu.context);
        cl.setEventCallback(event, cl.COMPLETE, () => gpu);
        cl.enqueueMarkerWithWaitList(gpu.queue, [event]);
        return new WeakRef(cl.open);
      };
      const copies = Array.from({ length: 12 }, () => use(load()));
      await collect();
      assert.equal(copies.filter((copy) => copy.deref()).length, 0);
      assert.deepEqual([driver.count('create', 'context'), driver.balance], [12, {}]);
    }));

  it('lasts while the program has its memory, or awaits it', () =>
    run(async (load, collect) => {
      const pinned = (() => load().open().pinned(Uint8Array, 16).fill(7))();
      const reading = (() => load().open().array(Int32Array.of(1, 2)).read())();
      await collect();
      assert.deepEqual([pinned[15], ...(await reading)], [7, 1, 2]);
    }));
});
