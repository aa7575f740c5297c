// A short run of the operations on each imitated GPU. The matrix's `like-` targets run all their tests there.

const { assert, cl, itWith, node, isFull } = require('../support');
const { sortingIn } = require('../support/arrays');
const { imitating, limited, withLimits } = require('../support/limits');

/** The checks that each gets in a short run. */
const CHECKS = {
  apple: ['matmul', 'sort', 'map, with exact'],
  amd: ['transpose', 'topk', 'fft of 360'],
  intel: ['sum', 'counts', 'filter', 'fft of 257'],
  minimum: ['argmax', 'scan', 'solve'],
};

for (const [name, checks] of Object.entries(CHECKS)) {
  describe(`the operations on the imitation '${name}'`, () => {
    itWith([...imitating, ...sortingIn('gpu')], 'give the known answers', () => {
      const env = limited({ LAYER_IMITATE: name });
      const { status, stdout } = node(['dist/cli.js', '--check', ...(isFull ? [] : checks)], { env, timeout: 170_000 });
      assert.match(stdout, new RegExp(`Imitated ${name} GPU`));
      assert.equal(status, 0, stdout);
    });

    itWith(imitating, "take the manual's most inputs, or name the device's limit", () => {
      const body = async () => {
        const gpu = cl.open();
        const limit = cl.getDeviceInfo(gpu.device, cl.DEVICE_MAX_PARAMETER_SIZE);
        for (const [count, shapeOf] of [
          [250, () => [2, 2]],
          [40, (at) => (at % 2 ? [2, 1] : [2])],
        ]) {
          const arrays = Array.from({ length: count }, (_, at) => [
            `x${at}`,
            gpu.empty(Int32Array, shapeOf(at)).fill(at),
          ]);
          const inputs = Object.fromEntries(arrays);
          let sums;
          try {
            sums = await gpu.map(Object.keys(inputs).join(' + '), inputs).read();
          } catch (error) {
            assert.notEqual(error.code, 'CL_BUILD_PROGRAM_FAILURE', `${count} inputs: ${error.message}`);
            assert.match(error.message.replaceAll(',', ''), new RegExp(`\\b${limit}\\b`));
            continue;
          }
          assert.deepEqual([...sums], Array(4).fill((count * (count - 1)) / 2));
        }
      };
      withLimits(body, { LAYER_IMITATE: name });
    });
  });
}

describe('the operations on a GPU that launches fewer than 2^32 work-items', () => {
  const calls = {
    'transpose 2^24 small matrices': () =>
      cl
        .open()
        .empty(Float32Array, [2 ** 24, 2, 2])
        .transpose([0, 2, 1])
        .slice(),
    'find the best of 2^24 short rows': () =>
      cl
        .open()
        .empty(Uint8Array, [2 ** 24, 65])
        .topk(1),
  };
  for (const [title, body] of Object.entries(calls))
    itWith(
      [...imitating, 'buffers over 4 GiB'],
      title,
      () => void withLimits(body, { LAYER_IMITATE: 'amd', LAYER_DRY: '1' }),
    );
});

describe('a GPU with neither doubles nor exact division', () => {
  itWith(imitating, 'rounds quotients once, near the subnormals too', () => {
    const body = async () => {
      const gpu = cl.open();
      const a = Float32Array.from({ length: 20_000 }, (_, at) => (1 + at / 20_011) * 2 ** -120);
      const b = a.map((_, at) => 50 + ((at * 7919) % 1009) / 3);
      const quotients = await gpu.map('a / b', { a: gpu.array(a), b: gpu.array(b) }).read();
      assert.equal(quotients.filter((value, at) => value !== Math.fround(a[at] / b[at])).length, 0);
    };
    withLimits(body, { LAYER_IMITATE: 'intel' });
  });
});
