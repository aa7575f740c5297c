// Solves Poisson's equation on a square grid by conjugate gradients. The sparse product is the only kernel.
//
//   node examples/conjugate-gradient.js [side]

const cl = require('opencl-napi');

const SOURCE = `
kernel void multiply(global const int* starts, global const int* columns, global const float* values,
                     global const float* x, global float* y) {
  size_t row = get_global_id(0);
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
  y[row] = sum;
}`;

/** The five-point Laplacian, as compressed sparse rows. */
function laplacian(side) {
  const [starts, columns, values] = [[0], [], []];
  for (let row = 0; row < side * side; row++) {
    const beside = [row % side > 0 ? row - 1 : -1, row % side < side - 1 ? row + 1 : -1];
    for (const column of [row - side, row, row + side, ...beside].filter((it) => it >= 0 && it < side * side)) {
      columns.push(column);
      values.push(column === row ? 4 : -1);
    }
    starts.push(columns.length);
  }
  return [Int32Array.from(starts), Int32Array.from(columns), Float32Array.from(values)];
}

async function solve(gpu, multiply, b) {
  const [x, r, p, q] = [gpu.zeros(b.type, b.length), b.slice(), b.slice(), gpu.empty(b.type, b.length)];
  let [residual, steps] = [await r.dot(r), 0];
  for (const goal = residual * 1e-13; residual > goal && steps < b.length; steps++) {
    multiply(p, q);
    const alpha = residual / (await p.dot(q));
    gpu.map('x + alpha * p', { x, alpha, p }, { out: x });
    gpu.map('r - alpha * q', { r, alpha, q }, { out: r });
    const next = await r.dot(r);
    gpu.map('r + beta * p', { r, beta: next / residual, p }, { out: p });
    residual = next;
  }
  return { x, steps };
}

async function main(side) {
  const gpu = cl.open();
  const { kernels } = await gpu.compile(SOURCE);
  const matrix = laplacian(side).map((part) => gpu.array(part));
  const multiply = (x, y) => kernels.multiply({ global: y.length }, ...matrix, x, y);

  // The right-hand side is made from a known solution.
  const known = gpu.random(1).uniform(Float32Array, side * side);
  const b = gpu.empty(Float32Array, known.length);
  multiply(known, b);

  const { x, steps } = await solve(gpu, multiply, b);
  const error = await gpu.reduce('max', 'fabs(x - known)', { x, known });
  if (!(error < 0.01)) throw new Error(`the solution is off by ${error}`);
  console.log(`${x.length} unknowns in ${steps} steps: right to ${error.toExponential(1)}`);
}

cl.scope(() => main(Number(process.argv[2] ?? 256)));
