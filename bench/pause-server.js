// Runs one of the manual's servers beside a long kernel, and reports how its event loop paused. `pause-suite.js` forks it.

const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const { createRequire } = require('node:module');
const path = require('node:path');
const { json } = require('node:stream/consumers');
const cl = require('opencl-napi');
const { longKernel } = require('./long-kernel');
const { watchPauses } = require('./watch-pauses');

const AsyncFunction = (async () => {}).constructor;
const ROOT = path.join(__dirname, '..');

/** Runs a program's own text, so that what is measured is what the manual shows. */
function run(source, file) {
  const body = `${source}\nreturn { gpu, server };`;
  const program = new AsyncFunction('require', '__dirname', 'process', body);
  return program(createRequire(file), path.dirname(file), { argv: ['node', file, '0'], once() {} });
}

const SERVERS = {
  recipe() {
    const file = path.join(ROOT, 'docs', 'recipes.md');
    const [, source] = /```js\n([^]*?)\nconst answer = /.exec(fs.readFileSync(file, 'utf8'));
    return run(source.replace(/^import (.*) from (.*);$/gm, 'const $1 = require($2);'), file);
  },
  example() {
    const file = path.join(ROOT, 'examples', 'server.js');
    return run(fs.readFileSync(file, 'utf8'), file);
  },
  /** The recipe's sum without the device, which shows what the machine and Node pause for by themselves. */
  control() {
    const server = http.createServer(async (request, response) => {
      const numbers = await json(request);
      response.end(String(numbers.reduce((sum, x) => sum + x * x, 0) / numbers.length));
    });
    return { gpu: cl.open(), server: server.listen(0, '127.0.0.1') };
  },
};

async function main(name) {
  process.on('disconnect', () => process.exit());
  const { gpu, server } = await SERVERS[name]();
  if (!server.listening) await once(server, 'listening');
  const stream = gpu.stream();
  const launch = await longKernel(gpu, stream);
  process.send(server.address().port);
  process.on('message', async ({ isWide, ms }) => {
    const stop = watchPauses();
    for (const end = performance.now() + ms; performance.now() < end; await stream.finish()) launch(isWide);
    process.send(stop());
  });
}

main(process.argv[2]);
