const fs = require('node:fs');
const path = require('node:path');
const { spawnSync } = require('node:child_process');
const { assert, cl, device, info, tempFolder, node, inChild, itWith, onlyDriver, driver, MIB } = require('../support');

function run(args, options) {
  const result = node(args, options);
  assert.equal(result.status, 0, result.stdout + result.stderr);
  assert.deepEqual(result.driver.balance, {});
  return result;
}

const FAST = 'commands that run in the background';

describe('the examples', () => {
  itWith(FAST, "demo.js checks its result, and prints its speed beside JavaScript's", () => {
    assert.match(run(['examples/demo.js', '2']).stdout, /JavaScript: .* GFLOP\/s\n[^]*round 2\/2: .* GFLOP\/s, within/);
  });

  itWith(FAST, 'flat-api.js checks every round, and ends on the balance', () => {
    assert.match(run(['examples/flat-api.js', '2']).stdout, /round 2\/2[^]*matches the CPU[^]*live/);
  });

  itWith(FAST, 'search.js finds the item that each query was made from', () => {
    assert.match(
      run(['examples/search.js', '2000']).stdout,
      /^Query 0 is nearest to 0, [^]*\nQuery 3 is nearest to 3, /,
    );
  });

  itWith('images', 'blur.js spreads one bright pixel over its neighbours', () => {
    const { PNG } = require('pngjs');
    const [input, output] = ['in.png', 'out.png'].map((name) => path.join(tempFolder(), name));
    const png = new PNG({ width: 5, height: 3 });
    png.data.set([90, 180, 0, 225], 4 * 7);
    fs.writeFileSync(input, PNG.sync.write(png));
    run(['examples/blur.js', input, output, '1']);
    const row = [0, 1, 1, 1, 0].flatMap((lit) => [10 * lit, 20 * lit, 0, 25 * lit]);
    assert.deepEqual([...PNG.sync.read(fs.readFileSync(output)).data], [...row, ...row, ...row]);
  });

  itWith(FAST, 'fft.js is right at each size, and holds nothing afterwards', () => {
    const { stdout } = run(['examples/fft.js', '8']);
    assert.match(stdout, /32 x 32 x 32: within .*\nAfter reclaim\(\): 0 plans of 0 bytes, and 0 MiB/);
  });

  it('convolve.js spreads one bright pixel over a disc', () => {
    assert.match(run(['examples/convolve.js', '40']).stdout, /became 441 of 2\.268/);
  });

  itWith(FAST, 'split.js counts primes in parts', () => {
    assert.match(run(['examples/split.js', '300000']).stdout, /25997 primes below 300000, from \d (workers|devices)/);
  });

  it('conjugate-gradient.js finds the known solution', () => {
    assert.match(run(['examples/conjugate-gradient.js', '8']).stdout, /^64 unknowns in \d+ steps: right to /);
  });

  it('monte-carlo.js agrees with the Black-Scholes formula', () => {
    assert.match(run(['examples/monte-carlo.js', '20000']).stdout, /Black-Scholes gives 10\.4506/);
  });

  itWith(FAST, 'k-means.js, edges.js and group-by.js find the known answers', () => {
    assert.match(run(['examples/k-means.js', '4000']).stdout, /are at -?0\.\d\d .* [23]\.\d\d\n/);
    assert.match(run(['examples/edges.js', '64']).stdout, /strongest edge is 512, at column 31\n/);
    assert.match(run(['examples/group-by.js', '50000']).stdout, /^(Shop \d+ took \d+ cents\n){3}$/);
  });

  itWith(FAST, 'spectrogram.js and join.js find the known answers', () => {
    assert.match(
      run(['examples/spectrogram.js', '4']).stdout,
      /^512 Hz: -20, -20, -20 dB\n2048 Hz: -\d+, -\d+, 0 dB\n$/,
    );
    assert.match(run(['examples/join.js', '50000']).stdout, /^(Region \d000 took \d+ cents\n){4}$/);
  });

  itWith(FAST, 'regression.js and kalman.js find the known answers', () => {
    assert.match(run(['examples/regression.js', '5000']).stdout, /^3 components explain .*\n.* 2.00, -1.00, 0.50\n$/);
    assert.match(run(['examples/kalman.js', '2000']).stdout, /off by 0\.0\d+, and the filters expect 0\.0098\n$/);
  });

  itWith(FAST, 'regression.js and kalman.js stay within the memory policy in a loop that releases nothing', () => {
    const body = async () => {
      const [{ fit }, { step }] = [require('../../examples/regression'), require('../../examples/kalman')];
      const gpu = cl.open({ device: device() });
      const normal = (...shape) => gpu.random(1).normal(Float32Array, shape);
      const [x, y, measured, eye] = [
        normal(25_000, 40),
        normal(25_000),
        normal(20_000, 4, 1),
        gpu.eye(Float32Array, 4),
      ];
      let state = { x: measured, p: gpu.map('eye', { eye }, { shape: [20_000, 4, 4] }) };
      for (let round = 0; round < 90; round++) {
        await fit(gpu, x, y, 3);
        state = step(gpu, { f: eye, h: eye, r: eye }, state, measured);
      }
    };
    // llvmpipe takes five seconds for each round.
    const peak = inChild(body, { timeout: 900_000 }).driver.peak('bytes') / MIB;
    // The loop drops over 1,100 MiB.
    assert.ok(peak <= 512, `peaked at ${peak} MiB`);
  }).timeout(0);

  const clblast = {
    name: 'CLBlast',
    missing: spawnSync('sh', ['-c', '/sbin/ldconfig -p | grep libclblast']).status !== 0 && !process.env.TEST_CLBLAST,
  };
  itWith([clblast, FAST], "clblast.js computes on our buffers, and CLBlast's cache keeps no context", () => {
    const body = () => {
      const { covariance } = require('../../examples/clblast');
      const { randomMatrix, onCpu, check } = require('../../examples/covariance');
      const data = randomMatrix(256, 16);
      for (let round = 0; round < 3; round++) check(covariance(data, 256, 16), onCpu(data, 256, 16));
      assert.ok(driver.live('program') >= 3);
      cl.reclaim();
      assert.deepEqual([driver.balance, driver.count('create', 'context')], [{}, 3]);
    };
    inChild(body, { timeout: 170_000 });
  });
});

describe('the command line', () => {
  const cli = (args, env) => node(['dist/cli.js', ...args], { env });

  it('lists each device with a result', () => {
    assert.match(
      run(['dist/cli.js']).stdout,
      /\(default\)\n {2}(cpu|gpu), [\d.]+ [GM]iB, OpenCL \d\.\d.*\n {2}test kernel: ok/,
    );
    const listed = JSON.parse(run(['dist/cli.js', '--json']).stdout).devices.find(
      ({ name }) => name === info(cl.DEVICE_NAME).trim(),
    );
    assert.deepEqual([listed.ok, listed.version], [true, /^OpenCL \S+/.exec(info(cl.DEVICE_VERSION))[0]]);
  });

  it('has an exit code for each outcome', () => {
    const failed = cli(['--json'], { LAYER_FAIL: 'clBuildProgram 0 9 -11' });
    assert.deepEqual([failed.status, JSON.parse(failed.stdout).devices[0].ok], [1, false]);
    assert.deepEqual([cli(['--help']).status, cli(['--jsno']).status], [0, 2]);
    const none = cli([], onlyDriver());
    assert.deepEqual([none.status, /apt install pocl-opencl-icd/.test(none.stderr)], [3, true]);
    assert.deepEqual(JSON.parse(cli(['--json'], onlyDriver()).stdout).devices, []);
  });
});
