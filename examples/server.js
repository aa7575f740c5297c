// Blurs PNG images over HTTP, on the loopback interface. It needs the npm package pngjs.
//
//   node examples/server.js [port]
//   curl --data-binary @in.png 'http://127.0.0.1:8080/blur?passes=8' > out.png
//   curl http://127.0.0.1:8080/metrics

const { once } = require('node:events');
const http = require('node:http');
const path = require('node:path');
const { Worker } = require('node:worker_threads');
const cl = require('opencl-napi');

const SOURCE = `
kernel void blur(global const uchar4* from, global uchar4* to) {
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
  int4 sum = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      sum += convert_int4(from[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)]);
  to[y * width + x] = convert_uchar4(sum / 9);
}`;

const LANES = 4;
const MOST_WAITING = 64;
const MOST_BYTES = 2 ** 24;
const MOST_PIXELS = 2 ** 24;

const refusal = (status, message) => Object.assign(new Error(message), { status });

const gpu = cl.open();
const { blur } = gpu.compileSync(SOURCE).kernels;
const counts = { served: 0, cancelled: 0 };

// A request needs a lane, which is a stream and a thread for PNGs, so the number of lanes limits the work in flight.
const idle = Array.from({ length: LANES }, () => ({
  stream: gpu.stream(),
  worker: new Worker(path.join(__dirname, 'server-png.js')),
}));
for (const { worker } of idle) worker.unref();
const waiting = [];

async function withLane(work) {
  if (waiting.length >= MOST_WAITING) throw refusal(503, 'too many requests are waiting');
  const lane = idle.pop() ?? (await new Promise((resolve) => waiting.push(resolve)));
  try {
    // The scope releases the request's arrays, however it ends.
    return await cl.scope(() => work(lane));
  } finally {
    if (waiting.length > 0) waiting.shift()(lane);
    else idle.push(lane);
  }
}

async function ask(worker, job, bytes) {
  worker.postMessage(job, [bytes.buffer]);
  const [answer] = await once(worker, 'message');
  if (!answer) throw refusal(400, 'the body is not a PNG');
  return answer;
}

async function readImage(worker, request) {
  const chunks = [];
  let bytes = 0;
  for await (const chunk of request) if ((bytes += chunk.length) <= MOST_BYTES) chunks.push(chunk);
  // Its memory is its own, so it can be transferred.
  const file = Buffer.allocUnsafeSlow(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  chunks.reduce((offset, chunk) => offset + chunk.copy(file, offset), 0);
  // A PNG gives its width and height at these offsets, so a huge one is refused before it is unpacked.
  const pixels =
    file.length >= 24 && file.toString('latin1', 1, 4) === 'PNG' && file.readUInt32BE(16) * file.readUInt32BE(20);
  if (bytes > MOST_BYTES || pixels > MOST_PIXELS) throw refusal(413, 'the image is too large');
  return ask(worker, { file }, file);
}

async function blurImage({ stream, worker }, png, passes, signal) {
  let [from, to] = [stream.empty(Uint8Array, png.data.length), stream.empty(Uint8Array, png.data.length)];
  // `stream.array` would copy on this thread.
  await from.write(png.data);
  for (let pass = 1; pass <= passes; pass++) {
    // A launch cannot be stopped, so only a few are given at a time.
    signal.throwIfAborted();
    blur({ global: [png.width, png.height], stream }, from, to);
    [from, to] = [to, from];
    if (pass % 8 === 0) await stream.finish();
  }
  await from.read(png.data);
  return (await ask(worker, { image: png }, png.data)).data;
}

async function answer(request, signal) {
  const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
  if (pathname === '/metrics') {
    const { allocated, cached, peakBytes } = cl.memoryInfo();
    const metrics = {
      ...counts,
      working: LANES - idle.length,
      waiting: waiting.length,
      allocated,
      cached,
      peakBytes,
    };
    return ['application/json', JSON.stringify(metrics)];
  }
  if (pathname !== '/blur' || request.method !== 'POST') throw refusal(404, 'POST a PNG to /blur, or GET /metrics');
  const passes = Number(searchParams.get('passes') ?? 1);
  if (!Number.isInteger(passes) || passes < 1 || passes > 1e6) throw refusal(400, 'passes must be from 1 to 1000000');
  const image = await withLane(async (lane) => blurImage(lane, await readImage(lane.worker, request), passes, signal));
  counts.served++;
  return ['image/png', image];
}

const server = http.createServer(async (request, response) => {
  const client = new AbortController();
  response.on('close', () => client.abort());
  const reply = (status, type, body) => {
    response
      .writeHead(status, { 'content-type': type, ...(server.listening ? {} : { connection: 'close' }) })
      .end(body);
  };
  try {
    reply(200, ...(await answer(request, client.signal)));
  } catch (error) {
    if (client.signal.aborted) counts.cancelled++;
    else
      reply(
        Number.isInteger(error.status) && error.status > 0 ? error.status : 500,
        'text/plain',
        `${error.message}\n`,
      );
  }
});

server.listen(Number(process.argv[2] ?? 8080), '127.0.0.1', () =>
  console.log(`Listening on port ${server.address().port}`),
);

// Requests that have begun are answered, and then the device is released.
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () =>
    server.close(() => {
      gpu.release();
      console.log(`Served ${counts.served} images`);
    }),
  );
}
