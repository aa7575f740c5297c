// One call of each kind of operation, with the answer that plain JavaScript gives.

import { complex64, type DeviceArray, type Gpu } from '../index.js';

type Numbers = ArrayLike<number | bigint>;

export interface Check {
  readonly name: string;
  readonly needsDoubles?: boolean;
  /** The error that each element may have. The default is none. */
  readonly tolerance?: number;
  readonly run: (gpu: Gpu) => Promise<[actual: Numbers, expected: Numbers]>;
}

const range = (length: number): number[] => Array.from({ length }, (_, at) => at);
const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** Whole numbers from -50 to 50 in no simple order. Their sums and products here are exact in single floats. */
const sample = (length: number): number[] =>
  range(length).map((at) => ((Math.imul(at + 1, 0x9e3779b1) >>> 8) % 101) - 50);
const floats = (gpu: Gpu, ...shape: number[]) =>
  gpu.array(Float32Array.from(sample(shape.reduce((a, b) => a * b))), shape);

/** Many work-groups' worth, and no multiple of a group. */
const ROWS = 301;
const COLUMNS = 333;
const LENGTH = ROWS * COLUMNS;
const column = (values: readonly number[], at: number): number[] =>
  range(ROWS).map((row) => values[row * COLUMNS + at]);

function product(
  m: number,
  n: number,
  k: number,
  type: Float32ArrayConstructor | Float64ArrayConstructor,
): Check['run'] {
  return async (gpu) => {
    const values = sample(Math.max(m, n) * k);
    const matrix = (rows: number, columns: number) =>
      gpu.array(type.from(values.slice(0, rows * columns)), [rows, columns]);
    const expected = new Float64Array(m * n);
    for (let row = 0; row < m; row++)
      for (let step = 0; step < k; step++)
        for (let at = 0; at < n; at++) expected[row * n + at] += values[row * k + step] * values[step * n + at];
    return [await gpu.matmul(matrix(m, k), matrix(k, n)).read(), expected];
  };
}

type Floats = DeviceArray<Float32Array>;

/** Of a system whose diagonal dominates, and which is too large for one work-group. */
function solution(solve: (gpu: Gpu, a: Floats, b: Floats) => Floats | Promise<Floats>, n = 70): Check['run'] {
  return async (gpu) => {
    const a = sample(n * n).map((x, at) => (at % (n + 1) === 0 ? 2000 : x));
    const x = sample(n);
    const b = range(n).map((row) => sum(x.map((it, at) => it * a[row * n + at])));
    const found = await solve(gpu, gpu.array(Float32Array.from(a), [n, n]), gpu.array(b, Float32Array));
    return [await found.read(), x];
  };
}

function transform(length: number): Check['run'] {
  return async (gpu) => {
    const pairs = sample(2 * length);
    const expected = range(length).flatMap((frequency) => {
      const turns = range(length).map((at) => (-2 * Math.PI * at * frequency) / length);
      return [
        sum(turns.map((angle, at) => pairs[2 * at] * Math.cos(angle) - pairs[2 * at + 1] * Math.sin(angle))),
        sum(turns.map((angle, at) => pairs[2 * at] * Math.sin(angle) + pairs[2 * at + 1] * Math.cos(angle))),
      ];
    });
    const signal = floats(gpu, 2 * length).view(complex64);
    return [await signal.fft().read(), expected];
  };
}

/** A check of an operation on the sample, as a matrix of single floats. */
function ofMatrix(
  name: string,
  onDevice: (x: ReturnType<typeof floats>, gpu: Gpu) => Promise<Numbers>,
  onHost: (values: number[]) => Numbers,
  tolerance?: number,
): Check {
  return {
    name,
    tolerance,
    run: async (gpu) => [await onDevice(floats(gpu, ROWS, COLUMNS), gpu), onHost(sample(LENGTH))],
  };
}

export const CHECKS: readonly Check[] = [
  ofMatrix(
    'write and read',
    (x) => x.read(),
    (values) => values,
  ),
  ofMatrix(
    'a kernel from source',
    async (x, gpu) => {
      const { kernels } = await gpu.compile('kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }');
      kernels.twice({ global: x.length }, x);
      return x.read();
    },
    (values) => values.map((x) => 2 * x),
  ),
  ofMatrix(
    'map, with exact division',
    (x, gpu) => gpu.map('x / (i + 1)', { x }).read(),
    (values) => values.map((x, at) => Math.fround(x / (at + 1))),
  ),
  ofMatrix(
    'map, with a function',
    (x, gpu) => gpu.map('sin(x)', { x }).read(),
    (values) => values.map(Math.sin),
    1e-6,
  ),
  ofMatrix(
    'transpose',
    (x) => x.T.slice().read(),
    (values) => range(COLUMNS).flatMap((at) => column(values, at)),
  ),
  ofMatrix(
    'sum',
    async (x) => [await x.sum()],
    (values) => [sum(values)],
  ),
  ofMatrix(
    'argmax along an axis',
    (x) => x.argmax({ axis: 0 }).read(),
    (values) =>
      range(COLUMNS)
        .map((at) => column(values, at))
        .map((line) => line.indexOf(Math.max(...line))),
  ),
  ofMatrix(
    'counts by key',
    (x, gpu) => gpu.reduce('sum', '1', { x }, { by: '(int)x + 50', length: 101 }).read(),
    (values) => range(101).map((key) => values.filter((x) => x + 50 === key).length),
  ),
  ofMatrix(
    'scan',
    (x) => x.reshape(-1).scan().read(),
    (values) => {
      let total = 0;
      return values.map((x) => (total += x));
    },
  ),
  ofMatrix(
    'filter',
    async (x) => (await x.filter('x > 7')).read(),
    (values) => values.filter((x) => x > 7),
  ),
  ofMatrix(
    'sort',
    (x) => x.reshape(-1).sort().read(),
    (values) => Float32Array.from(values).sort(),
  ),
  ofMatrix(
    'topk',
    (x) => x.reshape(-1).topk(10).indices.read(),
    (values) =>
      range(LENGTH)
        .sort((a, b) => values[b] - values[a])
        .slice(0, 10),
  ),
  {
    name: 'random numbers',
    // The first of Philox4x32-10's published test vectors: a key and a counter of zeros.
    run: async (gpu) => [
      await gpu.random(0).uniform(Uint32Array, 4).read(),
      [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
    ],
  },
  { name: 'matmul', run: product(512, 512, 96, Float32Array) },
  { name: 'matmul of doubles', needsDoubles: true, run: product(70, 90, 50, Float64Array) },
  { name: 'solve', tolerance: 0.01, run: solution((gpu, a, b) => gpu.solve(a, b)) },
  { name: 'lstsq', tolerance: 0.01, run: solution(async (gpu, a, b) => (await gpu.lstsq(a, b)).x) },
  { name: 'fft of 360 points', tolerance: 0.005, run: transform(360) },
  { name: 'fft of 257 points', tolerance: 0.005, run: transform(257) },
];
