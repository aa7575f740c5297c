// Makes the buffer of a plan's tables. The host writes a short one, which takes no program, and the device any other.

import { ArrayData, prepared, SCRATCH } from '../../compute/arrays/array-data.js';
import { hostArray, type Element } from '../../compute/arrays/elements.js';
import { Layout } from '../../compute/arrays/layout.js';
import { Storage } from '../../compute/arrays/storage.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { floatText } from '../../expressions/code.js';
import type { Capture, Tensor } from '../core/capture.js';
import { program } from '../core/program.js';
import { run } from '../core/run.js';
import { launchPass, ORDERS, plain } from './pass.js';
import type { Plan } from './plan.js';
import { typesFor } from './programs.js';
import { root } from './roots.js';
import source from './tables.cl';

/** The host writes this many entries in a millisecond or two. */
const MOST_ON_HOST = 2 ** 13;
/** The coarse roots divide a circle into 2 to this power. The Taylor series in `tables.cl` are exact for what is left. */
const COARSE_BITS = 9;
const ENTRIES_PER_ITEM = { cpu: 4096, gpu: 4 };

function keyOf({ element, length, size, written, isPacked, passes, device }: Plan): string {
  const stages = passes.map(({ radices }) => radices.join('x'));
  return `fft ${element.scalar} ${length} ${size > length && written} ${isPacked} ${stages.join()} ${device.isGpu}`;
}

function upload(stream: OpenStream, element: Element, length: number, fill: (parts: Float64Array) => void): ArrayData {
  const parts = hostArray(element, length) as Float64Array;
  fill(parts);
  const storage = Storage.copyOf(stream.owner, new Uint8Array(parts.buffer), SCRATCH);
  return new ArrayData(stream, storage, element, new Layout([length], element.bytes));
}

function writeGrids({ grids }: Plan, parts: Float64Array): void {
  for (const { at, rows, columns, n, step, offset } of grids) {
    for (let index = 0; index < rows * columns; index++) {
      const entry = root((Math.floor(index / columns) + 1) * (index % columns) * step, n);
      parts[2 * (at + index)] = entry[0] - offset;
      parts[2 * (at + index) + 1] = entry[1];
    }
  }
}

/** Each is followed by what rounding left of it. */
function writeCoarseRoots(parts: Float64Array): void {
  for (let k = 0; k < 2 ** COARSE_BITS; k++) {
    root(k, 2 ** COARSE_BITS).forEach((exact, part) => {
      parts[4 * k + part] = exact;
      parts[4 * k + 2 + part] = exact - parts[4 * k + part];
    });
  }
}

/** The fraction `k / n` of a circle, in two words. It is rounded up, so that a multiple that is a right angle is exactly that. */
function unitOf(k: number, n: number): bigint[] {
  const fraction = ((BigInt(k) << 128n) + BigInt(n - 1)) / BigInt(n);
  return [fraction >> 64n, fraction].map((word) => BigInt.asUintN(64, word));
}

/** Replaces the chirp in `filter` by the conjugate of its conjugate's spectrum, in the order that the passes leave. */
function transformFilter(plan: Plan, tables: Tensor, filter: Tensor): void {
  plan.passes.forEach((pass, at) => {
    const isLast = at === plan.passes.length - 1;
    const [from, to] = [at === 0, isLast].map((conjugates) => ({ ...plain(filter), conjugates }));
    const options = { order: ORDERS.SCRAMBLE, scale: isLast ? plan.filterScale : 1 };
    launchPass({ plan, axis: 0, tables }, pass, from, to, options);
  });
}

function fillTables(plan: Plan, coarseRoots: Tensor, tables: Tensor): void {
  const { graph } = tables;
  const { length, size, written } = plan;
  const types = typesFor(plan);
  const each = ENTRIES_PER_ITEM[graph.traits.isGpu ? 'gpu' : 'cpu'];
  const RADIANS_PER_STEP = floatText((2 * Math.PI) / 2 ** 64, types.Real);
  const constants = { COARSE_BITS, RADIANS_PER_STEP, ENTRIES_PER_ITEM: each };
  const filler = program(graph, { files: [source], types, constants });
  const fill = (kernel: string, at: number, count: number, args: object): void => {
    const table = tables.part(at, at + count);
    graph.launch(filler, kernel, Math.ceil(count / each / filler.group), { ...args, count, coarseRoots, table });
  };
  for (const { at, rows, columns, n, step, offset } of plan.grids)
    fill('fill_grid', at, rows * columns, { unit: unitOf(step, n), columns, offset });
  if (size === length) return;

  // The chirp is exp(-pi i k^2 / length). For an odd length its sign alternates too, so that it is symmetric.
  const chirp = { unit: unitOf(length % 2 ? length + 1 : 1, 2 * length), signal: length };
  fill('fill_chirp', plan.chirps, plan.filter - plan.chirps, { ...chirp, ahead: length });
  fill('fill_chirp', plan.filter, size, { ...chirp, ahead: written });
  transformFilter(plan, tables, tables.part(plan.filter, plan.filter + size));
}

function makeTables(stream: OpenStream, plan: Plan): ArrayData {
  const { element, entries } = plan;
  if (plan.size === plan.length && entries <= MOST_ON_HOST)
    return upload(stream, element, Math.max(entries, 1), (parts) => writeGrids(plan, parts));
  const layout = new Layout([entries], element.bytes);
  const storage = Storage.unpooled(stream.owner, layout.byteLength);
  return prepared(new ArrayData(stream, storage, element, layout), (out) => {
    const roots = upload(stream, element, 2 * 2 ** COARSE_BITS, writeCoarseRoots);
    try {
      const call = { key: `tables of ${keyOf(plan)}`, inputs: [roots], out } as const;
      run(stream, call, (_, [coarseRoots], tables) => fillTables(plan, coarseRoots, tables as Tensor));
    } finally {
      roots.storage.release();
    }
  });
}

export const tablesOf = (graph: Capture, plan: Plan): Tensor =>
  graph.table(plan.element, plan.entries, { key: keyOf(plan), make: makeTables, recipe: plan });
