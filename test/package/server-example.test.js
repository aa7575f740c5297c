const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { PNG } = require('pngjs');
const { assert, ROOT, itWith, sleep } = require('../support');

describe('examples/server.js', () => {
  itWith(
    'commands that run in the background',
    'serves concurrent requests in flat memory, cancels, and shuts down gracefully',
    async () => {
      const server = spawn(process.execPath, ['examples/server.js', '0'], {
        cwd: ROOT,
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      try {
        const base = `http://127.0.0.1:${/port (\d+)/.exec(await once(server.stdout, 'data'))[1]}`;
        const post = (body, passes = 1, signal) =>
          fetch(`${base}/blur?passes=${passes}`, { method: 'POST', body, signal });
        const metricsOnce = async (holds) => {
          for (;;) {
            const metrics = await (await fetch(`${base}/metrics`)).json();
            if (holds(metrics)) return metrics;
            await sleep(5);
          }
        };
        const SIDE = 64;
        const imageOf = (shade) => {
          const png = new PNG({ width: SIDE, height: SIDE });
          png.data.fill(9 * shade, 4 * (SIDE + 1), 4 * (SIDE + 2));
          return PNG.sync.write(png);
        };
        const client = async (shade) => {
          for (let round = 0; round < 12; round++) {
            const { data } = PNG.sync.read(Buffer.from(await (await post(imageOf(shade))).arrayBuffer()));
            assert.deepEqual([data[0], data[8], data[12]], [shade, shade, 0]);
          }
        };
        await Promise.all(Array.from({ length: 16 }, (_, shade) => client(shade + 1)));
        const loaded = await metricsOnce(({ working }) => working === 0);
        // Four requests have two arrays each, and as many again may be on their way back to the pool.
        assert.ok(loaded.peakBytes <= 16 * 4 * SIDE * SIDE, `${loaded.peakBytes} bytes at the peak`);
        assert.equal(loaded.served, 192);
        assert.deepEqual([(await post('no image')).status, (await post(imageOf(1), 0)).status], [400, 400]);

        const impatient = new AbortController();
        const endless = post(imageOf(1), 1e6, impatient.signal);
        await metricsOnce(({ working }) => working === 1);
        impatient.abort();
        await assert.rejects(endless);
        await metricsOnce(({ cancelled, working }) => cancelled === 1 && working === 0);

        const last = post(imageOf(1), 4000);
        await metricsOnce(({ working, served }) => working === 1 || served > 192);
        const exit = once(server, 'exit');
        server.kill('SIGTERM');
        assert.deepEqual([(await last).status, await exit], [200, [0, null]]);
      } finally {
        server.kill('SIGKILL');
      }
    },
  );
});
