// A service that meets every operation from a cold start, and reports how its event loop paused. `pause-suite.js` forks it.

const { setTimeout: sleep } = require('node:timers/promises');
const cl = require('opencl-napi');
const { watchPauses } = require('./watch-pauses');

const CLIENTS = 4;
/** A client waits up to this long between requests. */
const ARRIVAL_MS = 40;
const ROUNDS = 3;
const FLOATS = [Float32Array, Float64Array];
const TYPES = [...FLOATS, Uint8Array, Int16Array, Int32Array, BigInt64Array];

let state = Number(process.env.BENCH_SEED ?? 1);
const below = (limit) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * limit);
const pick = (list) => list[below(list.length)];
/** Each order of magnitude is as likely as another. */
const upTo = (most) => Math.ceil(most ** (below(1000) / 1000));

function requestsOn(gpu) {
  const random = gpu.random(1);
  const array = (types = TYPES, shape = [upTo(300), upTo(3000)]) => random.uniform(pick(types), shape);
  const axis = () => ({ axis: below(2) });
  const reductions = ['sum', 'mean', 'min', 'max', 'argmin', 'argmax'];
  return [
    () => gpu.map('x > 1 ? x : y', { x: array([Int32Array], [upTo(300), 1]), y: array([Int32Array], [upTo(3000)]) }),
    (x = array(FLOATS)) => gpu.map('exp(x) / k + x[0][i1]', { x, k: upTo(9) }),
    () => array().T.slice(),
    ...reductions.map((name) => () => array()[name](below(2) ? axis() : undefined)),
    (x = array(FLOATS, [upTo(1e6)])) => x.dot(x),
    () => gpu.reduce('sum', 'x * x', { x: array(FLOATS) }, axis()),
    (length = upTo(1e5)) => gpu.reduce('sum', 'x', { x: array(FLOATS), length }, { by: 'i % length', length }),
    () => array(FLOATS).scan(axis()),
    () => array().filter('x > 0'),
    () => array().sort(axis()),
    () => array().argsort(axis()),
    (x = array()) => x.topk(upTo(x.shape[1])).indices,
    () => random.normal(pick(FLOATS), upTo(1e6)),
    (x = array(FLOATS, [upTo(4), upTo(500), upTo(500)])) => gpu.matmul(x, x.transpose([0, 2, 1])),
    () => array(FLOATS).fft().ifft(),
    (x = array()) => gpu.concat([x, x], axis()).pad(1, { mode: pick(['constant', 'reflect', 'wrap']) }),
    (at = gpu.arange(Int32Array, upTo(9)), x = array(TYPES, [9, upTo(1e5)])) => x.put(at, x.take(at)),
    () => array()[pick(['var', 'median'])](axis()),
    () => array().histogram({ bins: upTo(1e4), range: [0, 1] }),
    async (x = array()) => (await x.unique()).values.searchsorted(x),
    (n = upTo(300), x = array(FLOATS, [upTo(4), n, n])) => gpu.solve(x, gpu.qr(x).q),
    async (x = array(FLOATS, [upTo(300), upTo(300)])) => (await gpu.svd(x)).s,
    (sizes = 1 + upTo(3e6)) => array(FLOATS, [8]).rfft({ sizes }).irfft({ sizes }),
  ];
}

async function serve(gpu) {
  const requests = requestsOn(gpu);
  const queue = Array.from({ length: ROUNDS }, () => requests).flat();
  const client = async () => {
    while (queue.length > 0) {
      await sleep(below(ARRIVAL_MS));
      await cl.scope(async () => {
        const result = await queue.splice(below(queue.length + 1) - 1, 1)[0]?.();
        if (result?.length > 0) await result.at(0);
      });
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return ROUNDS * requests.length;
}

/** Keeps the cores as busy with `compile`, which shows what the machine, the driver and Node pause for by themselves. */
async function control(gpu, ms) {
  const end = performance.now() + ms;
  let count = 0;
  const client = async () => {
    while (performance.now() < end) {
      const source = `kernel void k(global float* x) { x[get_global_id(0)] = exp(x[0] * ${++count}); }`;
      const x = gpu.zeros(Float32Array, upTo(1e6));
      (await gpu.compile(source)).kernels.k({ global: x.length }, x);
      await x.at(0);
      x.release();
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return count;
}

async function main(controlMs) {
  const gpu = cl.open();
  // This loads the operations, and builds nothing.
  gpu.random(0);
  const [stop, started] = [watchPauses(), performance.now()];
  const requests = await (controlMs ? control(gpu, controlMs) : serve(gpu));
  console.log(JSON.stringify({ requests, ms: performance.now() - started, ...stop() }));
}

main(Number(process.argv[2]));
