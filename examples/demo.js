// Computes a covariance matrix many times, from the host and back, and never releases an array.
//
//   node examples/demo.js [rounds]

const cl = require('opencl-napi');
const { randomMatrix, onCpu, check } = require('./covariance');

const [ROWS, COLUMNS] = [8192, 256];
const rounds = Number(process.argv[2] ?? 10);
if (!Number.isInteger(rounds) || rounds < 1) throw new RangeError('rounds must be a positive integer');
const gpu = cl.open();

function covariance(data) {
  const x = gpu.array(data, [ROWS, COLUMNS]);
  const centred = gpu.map('x - mean', { x, mean: x.mean({ axis: 0 }) });
  return gpu.matmul(centred.T, centred, { alpha: 1 / (ROWS - 1) }).readSync();
}

/** Both sides work out only half of the matrix, which is symmetric. */
function timed(work) {
  const started = performance.now();
  const result = work();
  const ms = performance.now() - started;
  return [result, `${ms.toFixed(1)} ms, ${((ROWS * COLUMNS ** 2) / ms / 1e6).toFixed(1)} GFLOP/s`];
}

console.log(`Covariance of a ${ROWS} x ${COLUMNS} matrix on ${gpu.name}. The first round builds the programs.`);
const data = randomMatrix(ROWS, COLUMNS);
const [expected, plain] = timed(() => onCpu(data, ROWS, COLUMNS));
console.log(`  plain JavaScript: ${plain}`);
for (let round = 1; round <= rounds; round++) {
  const [result, speed] = timed(() => covariance(data));
  const held = (cl.memoryInfo().allocated.bytes / 2 ** 20).toFixed(0);
  const error = check(result, expected).toExponential(1);
  console.log(`  round ${round}/${rounds}: ${speed}, within ${error} of JavaScript, ${held} MiB held`);
}
