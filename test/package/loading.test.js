const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const {
  assert,
  cl,
  ROOT,
  node,
  tempFolder,
  itWith,
  installed,
  inChild,
  device,
  driver,
  rig,
  has,
} = require('../support');
const { BINARY } = require('../support/packed');

const compiler = installed('cc');

/** The message with which the import fails. */
function refusal(flags, binary) {
  const script = "try { require('./dist') } catch ({ code, message }) { console.log(code, message) }";
  const { stdout } = node([...flags, '-e', script], { env: { OPENCL_NAPI_BINARY: binary } });
  assert.match(stdout, /^OPENCL_NAPI_NO_BINARY opencl-napi could not load its binary for \w+-\w+\. /);
  return stdout;
}

/** A copy of the binary, with `change` made to its bytes. */
function copyOfBinary(change) {
  const file = path.join(tempFolder(), 'a copy.node');
  fs.writeFileSync(file, change(fs.readFileSync(BINARY)));
  return file;
}

const replacing = (from, to) => (bytes) => Buffer.from(bytes.latin1Slice().replaceAll(from, to), 'latin1');

describe('loading the binary', () => {
  it('takes the one that OPENCL_NAPI_BINARY names, relative to the working folder', () => {
    const copy = copyOfBinary((bytes) => bytes);
    const script = `require(${JSON.stringify(ROOT)}); console.log(process.report.getReport().sharedObjects.join())`;
    const { stdout } = node(['-e', script], { cwd: path.dirname(copy), env: { OPENCL_NAPI_BINARY: 'a copy.node' } });
    assert.ok(stdout.includes(copy) && !stdout.includes(BINARY));
  });

  it('names the flag that forbids addons, and does not blame the binary', () => {
    const permission = process.allowedNodeEnvironmentFlags.has('--permission')
      ? '--permission'
      : '--experimental-permission';
    const messages = [refusal([permission, '--allow-fs-read=*']), refusal(['--no-addons'])];
    assert.match(messages[0], /start it with --allow-addons/);
    assert.match(messages[1], /Start it without --no-addons/);
    assert.doesNotMatch(messages.join(), /Rust/);
    const allowed = node([
      permission,
      '--allow-fs-read=*',
      '--allow-addons',
      '-p',
      "require('./dist').open().zeros(Int8Array, 2).readSync().join()",
    ]);
    assert.equal(allowed.stdout, '0,0\n', allowed.stderr);
  });

  it('says what is wrong with a file that is missing, damaged, or for another system or release', () => {
    const { version } = require('../../package.json');
    const forAnotherProcessor = (bytes) => (bytes.writeUInt16LE(21, 18), bytes);
    for (const [file, expected] of [
      [path.join(tempFolder(), 'none.node'), /OPENCL_NAPI_BINARY names .*none\.node, where there is no file/],
      [copyOfBinary(() => 'not a binary'), /The system says: .*damaged, or is for another platform/],
      [copyOfBinary(forAnotherProcessor), /damaged, or is for another platform/],
      [copyOfBinary(replacing('GLIBC_2.17', 'GLIBC_9.17')), /GLIBC_9\.17.*newer glibc/],
      [
        copyOfBinary(replacing(version, version.replace(/\d/g, '9'))),
        /is not the binary of opencl-napi .*Point OPENCL_NAPI_BINARY/,
      ],
    ]) {
      assert.match(refusal([], file), expected);
    }
  });
});

describe('a runtime that allows no ArrayBuffer over outside memory', () => {
  function likeElectron(body) {
    const audit = path.join(tempFolder(), 'audit.so');
    execFileSync(compiler.path, [
      '-shared',
      '-fPIC',
      '-o',
      audit,
      path.join(__dirname, '..', 'support', 'no-external-buffers.c'),
    ]);
    return inChild(body, { env: { LD_AUDIT: audit } });
  }

  itWith(compiler, 'gives an ordinary array for a pinned one, and reduces as usual', () =>
    likeElectron(async () => {
      const gpu = cl.open({ device: device() });
      const host = gpu.pinned(Int32Array, 4).fill(3);
      const x = gpu.array(host);
      assert.equal(await x.sum(), 12);
      const reading = x.fill(5).read(host);
      host.release();
      assert.deepEqual([...(await reading)], [5, 5, 5, 5]);
      assert.equal(driver.count('create', 'mapping'), 0);
    }),
  );

  itWith(compiler, 'refuses maps and SVM with a code, and names the way round', () =>
    likeElectron(() => {
      const { context, queue } = rig();
      const buffer = cl.createBuffer(context, cl.MEM_READ_WRITE, 64);
      const expected = { code: 'CL_INVALID_OPERATION', message: /like Electron.*enqueueReadBuffer/ };
      assert.throws(() => cl.enqueueMapBuffer(queue, buffer, true, cl.MAP_READ, 0, 64), expected);
      if (has('SVM')) assert.throws(() => cl.SVMAlloc(context, cl.MEM_READ_WRITE, 64, 0), expected);
    }),
  );
});
