const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const {
  assert,
  cl,
  MIB,
  RW,
  device,
  collect,
  tempFolder,
  node,
  inChild,
  itWith,
  installed,
  inWorker,
} = require('../support');

const trace = (target, env) => node(['test/fixtures/leaky.js'], { env: { OPENCL_NAPI_TRACE: target, ...env } });

describe('tracing', () => {
  it('prints the balance, and the leaks by site, to stderr', () => {
    const { status, stdout, stderr } = trace('1');
    assert.deepEqual([status, stdout], [0, '']);
    assert.match(stderr, /kind +created +retained +by program +by scope +by collector +by exit +by library +live/);
    assert.match(stderr, /81 OpenCL references leaked\n +40 mem, 240 MiB .*"gradient", created at .*leaky\.js:14:/);
    assert.match(stderr, /1 event, "last step", .*\n +holds the released context, created at .*leaky\.js:9:/);
    assert.deepEqual([trace('0').stderr, /OPENCL_NAPI_TRACE must be/.test(trace('out.txt').stderr)], ['', true]);
  });

  it('writes versioned JSON, whose balance is what the driver saw', () => {
    const file = path.join(tempFolder(), 'new', 'trace.json');
    const { driver } = trace(file);
    const { version, balance, leaks, timeline } = JSON.parse(fs.readFileSync(file, 'utf8'));
    const { program, scope, collector, exit } = balance.mem.released;
    assert.deepEqual([version, balance.mem.created, balance.mem.live], [1, driver.count('create', 'mem'), 0]);
    assert.deepEqual([program, scope, collector + exit, collector > 0], [1, 40, 80, true]);
    assert.deepEqual(
      leaks.map(({ kind, count }) => [kind, count]),
      [
        ['mem', 40],
        ['mem', 40],
        ['event', 1],
      ],
    );
    assert.equal(timeline.sites.length, 4);
  });

  it('falls back to stderr if the file cannot be written, and keeps the exit code', () => {
    const { status, stderr } = trace('/dev/null/trace.html');
    assert.deepEqual([status, /could not be written[^]*81 OpenCL references leaked/.test(stderr)], [0, true]);
  });

  it('gives each worker a file of its own', () => {
    const folder = tempFolder();
    inChild(() => void inWorker(() => void cl.open()), { env: { OPENCL_NAPI_TRACE: path.join(folder, 'trace.json') } });
    const leaks = (name) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')).leaks.length;
    assert.deepEqual([leaks('trace.json'), leaks('trace.worker-1.json')], [0, 1]);
  });

  it('takes bounded memory and writes a bounded file, however long the run', () => {
    const file = path.join(tempFolder(), 'trace.html');
    const body = async (file) => {
      cl.configure({ trace: file });
      const context = cl.createContext(null, [device()]);
      const heapAfter = async (rounds) => {
        for (let i = 0; i < rounds; i++) {
          cl.createBuffer(context, RW, 64).label = `dropped ${i}`;
          cl.createBuffer(context, RW, 64).release();
        }
        cl.reclaim();
        await collect();
        return process.memoryUsage().heapUsed;
      };
      const before = await heapAfter(10_000);
      const growth = (await heapAfter(40_000)) - before;
      assert.ok(growth < 2 * MIB && !context.released, `grew by ${growth}`);
    };
    assert.match(inChild(body, { data: file }).stderr, /50001 OpenCL references leaked/);
    assert.ok(fs.statSync(file).size < 100_000);
  });

  const chromium = installed('chromium');
  itWith(chromium, 'writes a page that a browser shows, with labels as text and nothing fetched', async () => {
    const [file, label] = [path.join(tempFolder(), 'report.html'), '</td><script>alert(1)</script><img src=x>&amp;'];
    trace(file, { LABEL: label });
    const browser = await require('playwright-core').chromium.launch({ executablePath: chromium.path });
    try {
      const [page, requests] = [await browser.newPage(), []];
      page.on('request', (request) => requests.push(request.url()));
      await page.goto(pathToFileURL(file).href);
      const count = (selector) => page.locator(selector).count();
      assert.deepEqual(
        [await page.textContent('h1'), requests.length],
        ['opencl-napi: 81 OpenCL references leaked', 1],
      );
      assert.deepEqual(
        [await count('script, img'), await count('#leaks tbody tr'), await count('#legend li')],
        [0, 3, 4],
      );
      assert.ok((await page.locator('#leaks td').allTextContents()).includes(label));
      for (const shape of ['path.site', 'path.young', 'path.retry']) {
        assert.ok((await page.locator(shape).first().boundingBox()).height > 5, shape);
      }
    } finally {
      await browser.close();
    }
  });
});
