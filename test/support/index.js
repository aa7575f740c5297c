// The kit, and ways to run a test in a scope or in a child process.

const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { DriverLog, ORDER } = require('./driver-log');
const kit = require('./kit');

const { assert, cl, has } = kit;
const ROOT = path.join(__dirname, '..', '..');
const LAYER = process.env.TEST_LAYER ?? path.join(ROOT, 'build', 'layer.so');

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'opencl-napi-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

// PoCL drops its library of built-in functions with its last context, and takes half a second to load it again. Most
// tests have a context of their own, so mocha's process holds one more throughout. Children have no such hooks.
if (globalThis.before) {
  let held;
  before(() => {
    if (/Portable/.test(kit.platformName())) held = cl.createContext(null, [kit.device()]);
  });
  after(() => {
    if (held && !held.released) held.release();
  });
}

function tempFolder() {
  return fs.mkdtempSync(path.join(scratch, 'test-'));
}

/** Runs Node under the test layer. The result has `status`, `signal`, `stdout`, `stderr` and `driver`. */
function node(args, { env, cwd = ROOT, timeout = 100_000, runtime = process.execPath } = {}) {
  const log = path.join(tempFolder(), 'driver.log');
  const options = { cwd, timeout, killSignal: 'SIGKILL', encoding: 'utf8', maxBuffer: 2 ** 28 };
  const result = spawnSync(runtime, args, {
    ...options,
    env: { ...process.env, OPENCL_LAYERS: LAYER, LAYER_LOG: log, ...env },
  });
  assert.equal(result.signal, null, `the child crashed or hung:\n${result.stdout}${result.stderr}`);
  assert.ifError(result.error);
  return { ...result, driver: new DriverLog(log) };
}

/**
 * Runs `body` in a child, where the kit's names, `driver` and `inWorker` are in scope but nothing else of this file.
 * The child must exit with `code`, and unless `balanced` is false, leave no reference at the driver.
 */
function inChild(body, { data, code = 0, balanced = true, env, ...options } = {}) {
  const [runtime, ...flags] = process.env.TEST_RUNTIME ? JSON.parse(process.env.TEST_RUNTIME) : [];
  const job = { CHILD_JOB: JSON.stringify({ source: String(body), data }) };
  const result = node([...flags, path.join(__dirname, 'child.js')], { runtime, env: { ...env, ...job }, ...options });
  assert.equal(result.status, code, result.stdout + result.stderr);
  if (balanced) {
    assert.ok(result.driver.lines.length > 0, 'the test layer saw nothing');
    assert.deepEqual(result.driver.balance, {});
  }
  return result;
}

/**
 * Like `inChild`, but returns at once, so that children can wait side by side. The child has a channel to its parent,
 * and `ended` rejects unless it exits with 0 and leaves no reference at the driver.
 */
function startChild(body, data) {
  const driver = new DriverLog(path.join(tempFolder(), 'driver.log'));
  const job = JSON.stringify({ source: String(body), data });
  const child = spawn(process.execPath, [path.join(__dirname, 'child.js')], {
    env: { ...process.env, OPENCL_LAYERS: LAYER, LAYER_LOG: driver.path, CHILD_JOB: job },
    stdio: ['ignore', 'inherit', 'pipe', 'ipc'],
    timeout: 170_000,
    killSignal: 'SIGKILL',
  });
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const ended = new Promise((resolve) => child.on('close', resolve)).then((status) => {
    assert.equal(status, 0, stderr);
    assert.deepEqual(driver.balance, {});
  });
  return { child, driver, ended };
}

/** Like `it`, but skipped with the reason if the device lacks a feature or `missing` names a program. */
function itWith(needs, title, body) {
  const lacking = [needs].flat().filter((need) => (typeof need === 'string' ? !has(need) : need.missing));
  if (lacking.length === 0) return it(title, body);
  return it.skip(`${title} (needs ${lacking.map((need) => need.name ?? need).join(' and ')})`);
}

/** Whether the cases run that mostly build more programs for the same code, such as those of further types. */
const isFull = Boolean(process.env.TEST_FULL || process.env.FUZZ_RUNS);
/** For `itWith`, in such a case. */
const fullRun = (isFurther = true) => ({ name: 'TEST_FULL=1', missing: isFurther && !isFull });

/** A test's body that is given a fresh rig, and whose objects are released when it ends. */
const scoped = (body, properties) => () => cl.scope(() => body(kit.rig(properties)));

/** A test's body that is given an open device. */
const opened = (body) => () => cl.scope(() => body(cl.open({ device: kit.device() })));

/** A program or file that a test needs, for `itWith`. */
function installed(name, ...places) {
  const onPath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name));
  const found = (places.length > 0 ? places : onPath).find((place) => place && fs.existsSync(place));
  return { name, path: found, missing: !found };
}

/** An environment in which the loader finds only this driver library, or none. */
function onlyDriver(library) {
  const folder = tempFolder();
  if (library) fs.writeFileSync(path.join(folder, 'only.icd'), library);
  return { OCL_ICD_VENDORS: folder, OCL_ICD_FILENAMES: undefined, OPENCL_NAPI_DEVICE: undefined };
}

// In scope inside `inChild` only. They are listed so that a test file can name them.
const [driver, inWorker] = [];

module.exports = {
  ...kit,
  ROOT,
  ORDER,
  tempFolder,
  node,
  inChild,
  startChild,
  itWith,
  isFull,
  fullRun,
  scoped,
  opened,
  installed,
  onlyDriver,
  driver,
  inWorker,
};
