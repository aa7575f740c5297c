const { assert, cl, info, itWith, node, onlyDriver } = require('../support');
const { isSimulated } = require('../support/arrays');
const { layerTools, limited } = require('../support/limits');
const { version } = require('../../package.json');

const check = (env, ...flags) => node(['dist/cli.js', '--check', ...flags], { env, timeout: 170_000 });
const failures = (report) => report.split('\n').filter((line) => line.includes('FAILED'));

describe('opencl-napi --check', () => {
  const quick = { name: 'a driver that is no simulator', missing: isSimulated() };

  itWith(quick, 'reports the versions, the device, its limits and each check', () => {
    const { status, stdout, driver } = check();
    assert.equal(status, 0, stdout);
    const report = Object.fromEntries(stdout.split('\n').map((line) => [line.slice(0, 26).trim(), line.slice(26)]));
    assert.equal(report['opencl-napi'], version);
    assert.ok(report.Node.startsWith(process.version) && report.Device.startsWith(info(cl.DEVICE_NAME).trim()));
    assert.equal(report['Largest work-group'], String(info(cl.DEVICE_MAX_WORK_GROUP_SIZE)));
    for (const name of ['sum', 'scan', 'filter', 'sort', 'topk', 'matmul']) assert.equal(report[name], 'ok');
    assert.match(stdout, /\n0 of \d+ checks failed\.\n$/);
    assert.deepEqual(driver.balance, {});
  });

  itWith([quick, ...layerTools], 'names a wrong element, and goes on', () => {
    const { status, stdout } = check(limited({ LAYER_SKIP: 'twice' }), 'a kernel', 'sort');
    assert.equal(status, 1);
    assert.match(failures(stdout).join('\n'), /^a kernel from source +FAILED: element 0 is (-?\d+), not -?\d+$/);
    assert.match(stdout, /\nsort +ok\n[^]*\n1 of \d+ checks failed/);
  });

  itWith([quick, ...layerTools], 'passes no operation whose kernels do not run', () => {
    const { status, stdout } = check(limited({ LAYER_DRY: '1' }));
    assert.equal(status, 1);
    assert.deepEqual(stdout.match(/^.*?(?= +ok$)/gm), ['write and read']);
  });

  itWith(quick, 'gives the error of a build that fails, and goes on', () => {
    const { status, stdout } = check({ LAYER_FAIL: 'clBuildProgram 0 1 -11' }, 'a kernel', 'sort');
    assert.equal(status, 1);
    assert.match(failures(stdout).join('\n'), /^a kernel from source +FAILED: .*CL_BUILD_PROGRAM_FAILURE.*$/);
    assert.match(stdout, /\nsort +ok\n[^]*\n1 of \d+ checks failed/);
  });

  it('has an exit code for no driver, no such device and wrong usage', () => {
    const unmatched = check({ OPENCL_NAPI_DEVICE: 'no such device' });
    assert.match(unmatched.stderr, /No device matches/);
    assert.match(check({}, 'sorts').stderr, /^no check is named 'sorts'/);
    assert.deepEqual([check(onlyDriver()).status, unmatched.status, check({}, '--json').status], [3, 1, 2]);
  });
});
