// A panic has to unwind, which rests on how each binary was linked.

const { assert, node } = require('../support');

describe('a panic in the addon', () => {
  it('becomes an error, and the library goes on working', () => {
    const program = () => {
      let native;
      const { dlopen } = process;
      process.dlopen = (addon, path) => {
        dlopen(addon, path);
        const { exports } = addon;
        addon.exports = { ...exports, open: (hooks) => (native = exports.open(hooks)) };
      };
      const { assert, cl, rig, upload, download } = require('./test/support/kit');
      const { context, queue } = rig();
      const [device] = native.rootDevices(cl.liveObjects().find(({ kind }) => kind === 'context').id);
      // This private call panics if its deadline is past the end of the clock.
      assert.throws(() => native.waitForOtherThreads(device, 0, 1e300), /has a defect, please report it: overflow/);
      assert.deepEqual(download(queue, upload(context, Int32Array.of(7)), Int32Array), [7]);
    };
    const { status, stderr, driver } = node(['-e', `(${program})()`]);
    assert.deepEqual([status, driver.balance], [0, {}], stderr);
  });
});
