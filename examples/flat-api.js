// Computes a covariance matrix many times, with fresh buffers each time, through the flat API.
// Odd rounds release their buffers. Even rounds drop them, and the library cleans up.
//
//   node examples/flat-api.js [rounds]

const cl = require('opencl-napi');
const { SOURCE, randomMatrix, onCpu, check } = require('./covariance');

const [ROWS, COLUMNS] = [8192, 256];
const rounds = Number(process.argv[2] ?? 20);
if (!Number.isInteger(rounds) || rounds < 1) throw new RangeError('rounds must be a positive integer');

const gpu = cl.open();
const { context, queue } = gpu;
console.log(`Covariance of a ${ROWS} x ${COLUMNS} matrix, ${rounds} times, on ${gpu.name}`);

const program = cl.createProgramWithSource(context, SOURCE);
cl.buildProgram(program);
const data = randomMatrix(ROWS, COLUMNS);
const expected = onCpu(data, ROWS, COLUMNS);

function compute(tidy) {
  const result = new Float32Array(COLUMNS * COLUMNS);
  const [center, covariance] = ['center', 'covariance'].map((name) => cl.createKernel(program, name));
  const input = cl.createBuffer(context, cl.MEM_READ_WRITE | cl.MEM_COPY_HOST_PTR, data.byteLength, data);
  const output = cl.createBuffer(context, cl.MEM_WRITE_ONLY, result.byteLength);
  for (const kernel of [center, covariance]) {
    cl.setKernelArg(kernel, 0, 'float*', input);
    cl.setKernelArg(kernel, 1, 'uint', ROWS);
  }
  cl.setKernelArg(covariance, 2, 'float*', output);
  cl.enqueueNDRangeKernel(queue, center, 1, null, [COLUMNS]);
  cl.enqueueNDRangeKernel(queue, covariance, 2, null, [COLUMNS, COLUMNS]);
  cl.enqueueReadBuffer(queue, output, true, 0, result.byteLength, result);
  if (tidy) for (const handle of [center, covariance, input, output]) handle.release();
  return result;
}

for (let round = 1; round <= rounds; round++) {
  const started = performance.now();
  const result = compute(round % 2 === 1);
  const ms = (performance.now() - started).toFixed(1);
  const held = (cl.memoryInfo().allocated.bytes / 2 ** 20).toFixed(0);
  const error = check(result, expected).toExponential(1);
  console.log(`  round ${round}/${rounds}: ${ms} ms, within ${error} of the CPU, ${held} MiB held`);
}

program.release();
gpu.release();
cl.reclaim();
console.log('Every result matches the CPU. The balance of references:');
const used = Object.entries(cl.referenceCounts()).filter(([, { created }]) => created > 0);
console.table(Object.fromEntries(used));
if (used.some(([, { live }]) => live !== 0)) throw new Error('a reference is still live');
