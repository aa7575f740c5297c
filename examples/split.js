// Counts primes, with the job split across every device, or across two workers if there is only one device.
// Each takes the next piece when it is free, so a faster device does more.
//
//   node examples/split.js [limit]

const { once } = require('node:events');
const { isMainThread, parentPort, Worker, workerData } = require('node:worker_threads');
const cl = require('opencl-napi');

const PIECE = 2 ** 16;
const SOURCE = `
kernel void count(uint limit, global uint* found) {
  uint n = get_global_id(0);
  if (n < 2 || n >= limit) return;
  for (uint divisor = 2; divisor * divisor <= n; divisor++) if (n % divisor == 0) return;
  atomic_inc(found);
}`;

const devices = cl.getPlatformIDs().flatMap((platform) => cl.getDeviceIDs(platform));

function work({ index, limit, next }) {
  return cl.scope(async () => {
    const gpu = cl.open({ device: devices[index] });
    const { kernels } = await gpu.compile(SOURCE);
    const found = gpu.zeros(Uint32Array, 1);
    let pieces = 0;
    for (let offset; (offset = Atomics.add(next, 0, PIECE)) < limit; pieces++) {
      kernels.count({ offset, global: PIECE }, limit, found);
      await gpu.finish();
    }
    console.log(`${gpu.name}: ${pieces} pieces`);
    return (await found.read())[0];
  });
}

function sieve(limit) {
  const composite = new Uint8Array(limit).fill(1, 0, 2);
  for (let n = 2; n * n < limit; n++)
    for (let multiple = n * n; multiple < limit; multiple += n) composite[multiple] = 1;
  return limit - composite.reduce((sum, flag) => sum + flag);
}

async function main(limit) {
  const job = { limit, next: new Uint32Array(new SharedArrayBuffer(4)) };
  const inWorker = async () => (await once(new Worker(__filename, { workerData: { ...job, index: 0 } }), 'message'))[0];
  const parts = devices.length > 1 ? devices.map((_, index) => work({ ...job, index })) : [inWorker(), inWorker()];
  const primes = (await Promise.all(parts)).reduce((sum, part) => sum + part);
  if (primes !== sieve(limit)) throw new Error(`${primes} is not the number of primes below ${limit}`);
  console.log(`${primes} primes below ${limit}, from ${parts.length} ${devices.length > 1 ? 'devices' : 'workers'}`);
}

if (isMainThread) main(Number(process.argv[2] ?? 2_000_000));
else work(workerData).then((found) => parentPort.postMessage(found));
