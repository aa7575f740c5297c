// PoCL-Remote. `npm run test:matrix -- remote` runs these in a private network namespace, and nothing else should:
// pocld listens on every interface.

const fs = require('node:fs');
const os = require('node:os');
const { spawn } = require('node:child_process');
const { assert, cl, rig, spinFor, sleep, eventually, node, inChild, itWith } = require('../support');

const isolated = Object.keys(os.networkInterfaces()).join() === 'lo';
const pocld = { name: 'pocld in a private network namespace', missing: !process.env.TEST_POCLD || !isolated };

describe('remote devices', () => {
  const servers = [];
  let nextPort = 11_000;
  afterEach(() => servers.splice(0).forEach((server) => server.kill('SIGKILL')));

  /** Returns the environment of a client of `count` new servers. */
  async function serve(count) {
    const env = { POCL_DEVICES: Array(count).fill('remote').join(' ') };
    for (let index = 0; index < count; index++) {
      const port = (nextPort += 10);
      servers.push(spawn(process.env.TEST_POCLD, ['-a', '127.0.0.1', '-p', port], { stdio: 'ignore' }));
      await eventually(() => fs.readFileSync('/proc/net/tcp', 'utf8').includes(`:${port.toString(16).toUpperCase()} `));
      env[`POCL_REMOTE${index}_PARAMETERS`] = `127.0.0.1:${port}/0`;
    }
    return env;
  }

  itWith(pocld, 'split one job across two servers', async () => {
    const { stdout, stderr, driver } = node(['examples/split.js', '1000000'], { env: await serve(2), timeout: 60_000 });
    assert.match(stdout, /78498 primes below 1000000, from 2 devices/, stderr);
    assert.deepEqual(driver.balance, {});
  });

  itWith(pocld, 'leave a promise pending when their server is lost, until releaseAll rejects it', async () => {
    const body = async (server) => {
      cl.configure({ exitTimeoutMs: 200 });
      const waited = cl.waitForEventsAsync([spinFor(rig(), 10_000)]);
      await sleep(500);
      process.kill(server, 'SIGKILL');
      assert.equal(await Promise.race([waited, sleep(2000).then(() => 'pending')]), 'pending');
      cl.releaseAll();
      await assert.rejects(waited, /releaseAll/);
      process.exit(3);
    };
    const env = await serve(1);
    inChild(body, { env, data: servers[0].pid, code: 3, balanced: false, timeout: 30_000 });
  });
});
