// Launches the kernels of a matrix product.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor, type Element } from '../../compute/arrays/elements.js';
import type { Shape } from '../../compute/arrays/layout.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import { heldAs } from '../../expressions/element-types.js';
import { storeMacro } from '../elementwise/functions.js';
import indexer from '../elementwise/indexer.cl';
import { formOf, planFor, type Form, type Plan, type Refinement } from '../core/programs.js';
import { place, run, type Argument, type Job } from '../core/run.js';
import { bestMethod, METHODS, splitsFor, tileOf, type Method, type Sizes } from './choice.js';
import common from './common.cl';
import panels from './panels.cl';
import registers from './registers.cl';
import tensorCores from './tensor-cores.cl';
import tiles from './tiles.cl';

/** `a` has the shape (..., m, depth), and `b` is transposed to (..., n, depth). Each is dense along one of those two. */
export interface Product extends Sizes {
  readonly a: ArrayData;
  readonly b: ArrayData;
  /** What the operands' batches are broadcast to. */
  readonly batchShape: Shape;
  readonly alpha: number;
  readonly beta: number;
}

/** A smaller group is not worth its local memory, so such a device takes the form for a CPU. */
const LEAST_GROUP = 64;
/** A CPU's item takes this much of the depth, whose panel then fills half of a first-level cache of 32 KiB. */
const CHUNK = 256;
const PACKED = 64;
const PANEL_BYTES = 64;

const realOf = ({ scalar }: Element): Element => elementFor({ scalar: heldAs(scalar) });
const isDeep = ({ layout }: ArrayData): boolean => layout.strides.at(-1) === 1 || layout.shape.at(-1) === 1;
export const isDense = (x: ArrayData): boolean => isDeep(x) || x.layout.strides.at(-2) === 1;
const widthOf = (method: Method, element: Element): number =>
  16 / (method.name === 'tensor' ? element : realOf(element)).bytes;
const onSixAxes = (list: Shape, filler: number): number[] => [
  ...new Array<number>(6 - list.length).fill(filler),
  ...list,
];

function planProduct(owner: OpenDevice, { a, b }: Product, method: Method | undefined): Plan {
  const { element } = a;
  const name = method ? `${method.name} product ${isDeep(a)} ${isDeep(b)}` : 'product';
  return planFor(owner, `${name} ${element.scalar}`, () => {
    const isHalf = element.scalar === 'half';
    const real = realOf(element);
    const macros = {
      ...storeMacro(element.scalar),
      ...{ ELEMENT: isHalf ? 'ushort' : element.scalar, REAL: real.scalar, IS_HALF: Number(isHalf) },
      ...{ CHUNK, PACKED, PANEL: PANEL_BYTES / real.bytes },
    };
    const refine = (form: Form): Refinement => {
      if (!method || form.group < LEAST_GROUP) return { group: 1, macros: {} };
      const group = Math.min(form.group, method.group);
      const [A_SIZE, B_SIZE] = tileOf(method, group);
      const [OWN_ROWS, OWN_COLUMNS] = method.own;
      const layouts = { A_IS_DEEP: Number(isDeep(a)), B_IS_DEEP: Number(isDeep(b)) };
      return {
        group,
        macros: {
          A_SIZE,
          B_SIZE,
          OWN_ROWS,
          OWN_COLUMNS,
          DEPTH: method.depth,
          WIDTH: widthOf(method, element),
          ...layouts,
        },
      };
    };
    const files = [
      indexer,
      common,
      panels,
      '#if GROUP > 1',
      method?.name === 'tensor' ? tensorCores : registers,
      tiles,
      '#endif',
    ];
    return { name, files, macros, tile: () => 256, refine };
  });
}

/** The arguments for `OPERAND`, from a step of the depth on. */
function operand({ batchShape }: Product, x: ArrayData, from = 0): [ArrayData, number, number[]] {
  const strides = x.layout.stridesIn([...batchShape, ...x.shape.slice(-2)]);
  return [
    x,
    x.layout.offset + from * (strides.at(-1) as number),
    [...onSixAxes(strides.slice(0, -2), 0), ...strides.slice(-2)],
  ];
}

const countsOf = ({ batchShape }: Product): number[] => [...onSixAxes(batchShape, 1), 1, 1];

/** `add` leaves the totals of so many splits in an array. If that is `out` itself, it multiplies them by `alpha`. */
function totalInto(
  job: Job,
  product: Product,
  splits: number,
  mayBeDirect: boolean,
  out: ArrayData,
  add: (totals: ArrayData) => void,
): void {
  const { n, alpha, beta, isSymmetric } = product;
  if (mayBeDirect && splits === 1 && beta === 0 && !isSymmetric) return add(out);
  job.withScratch(realOf(out.element), [splits, out.length], (totals) => {
    add(totals);
    const old = beta === 0 ? [null, 0] : place(out);
    job.launch('finish', job.tiles(out.length), [
      out.length,
      n,
      splits,
      Number(isSymmetric),
      alpha,
      beta,
      totals,
      ...old,
      ...place(out),
    ]);
  });
}

function inTiles(job: Job, product: Product, method: Method, out: ArrayData): void {
  const { batches, m, n, depth, isSymmetric, alpha } = product;
  const { group, computeUnits } = job.program;
  const [rows, columns] = tileOf(method, group);
  const { chunk } = splitsFor(product, method, group, computeUnits);
  const splits = Math.ceil(depth / chunk);
  const operands = [product.a, product.b].map((x): Argument[] => {
    const [array, start, strides] = operand(product, x);
    const steps = strides.toSpliced(isDeep(x) ? 7 : 6, 1, start);
    return [array, start, strides, Number(steps.every((it) => it % widthOf(method, x.element) === 0))];
  });
  totalInto(job, product, splits, true, out, (totals) => {
    const groups = splits * batches * Math.ceil(m / rows) * Math.ceil(n / columns);
    const manner = [Number(isSymmetric), Number(totals === out), totals === out ? alpha : 1];
    job.launch('product', groups, [
      m,
      n,
      depth,
      chunk,
      batches,
      countsOf(product),
      ...manner,
      ...operands[0],
      ...operands[1],
      ...place(totals),
    ]);
  });
}

function inPanels(job: Job, product: Product, out: ArrayData): void {
  const { batches, m, n, depth, isSymmetric, alpha } = product;
  const real = realOf(out.element);
  const panel = PANEL_BYTES / real.bytes;
  // A small result has several splits in each slab, so that each launch has enough to do.
  const splits = Math.max(1, Math.min(Math.ceil(depth / CHUNK), Math.floor(2 ** 18 / out.length), 128));
  const slab = Math.min(depth, splits * CHUNK);
  const withPanels = (size: number, width: number, work: (panels: ArrayData) => void): void =>
    job.withScratch(real, [batches, Math.ceil(size / width) * width, slab], work);
  const add = (totals: ArrayData, rows: ArrayData, columns: ArrayData): void => {
    for (let from = 0; from < depth; from += slab) {
      const steps = Math.min(slab, depth - from);
      const pack = (kernel: string, x: ArrayData, size: number, into: ArrayData): void =>
        job.launch(kernel, batches * Math.ceil(size / 96) * Math.ceil(steps / PACKED), [
          size,
          steps,
          countsOf(product),
          ...operand(product, x, from),
          into,
        ]);
      pack('pack_rows', product.a, m, rows);
      pack('pack_columns', product.b, n, columns);
      const groups = Math.ceil(steps / CHUNK) * batches * Math.ceil(m / 96) * Math.ceil(n / panel);
      const manner = [Number(isSymmetric), Number(from === 0), totals === out && from + slab >= depth ? alpha : 1];
      job.launch('product', groups, [m, n, steps, batches, ...manner, rows, columns, ...place(totals)]);
    }
  };
  totalInto(job, product, splits, real.bytes === out.element.bytes, out, (totals) =>
    withPanels(m, 6, (rows) => withPanels(n, panel, (columns) => add(totals, rows, columns))),
  );
}

/** `out` is contiguous, and overlaps neither operand. */
export function multiply(product: Product, out: ArrayData): void {
  const { stream, element } = out;
  const { group, computeUnits, hasTensorCores } = formOf(stream.owner);
  const methods =
    METHODS[element.scalar === 'double' ? 'double' : element.scalar === 'half' && hasTensorCores ? 'tensor' : 'float'];
  const method = group < LEAST_GROUP ? undefined : bestMethod(product, methods, computeUnits);
  run(stream, planProduct(stream.owner, product, method), (job) =>
    method && job.program.group > 1 ? inTiles(job, product, method, out) : inPanels(job, product, out),
  );
}
