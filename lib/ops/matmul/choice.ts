// Chooses how a matrix product is computed, from its sizes and the device's limits alone.

/** `batches` products of `m` x `depth` by `depth` x `n`. */
export interface Sizes {
  readonly batches: number;
  readonly m: number;
  readonly n: number;
  readonly depth: number;
  /** Whether one operand is the other transposed, so that half the tiles are enough. */
  readonly isSymmetric: boolean;
}

/** How a GPU's group works. `own` is the totals of one item, or on tensor cores those of one warp. */
export interface Method {
  readonly name: string;
  readonly group: number;
  readonly own: readonly [rows: number, columns: number];
  /** The steps of the depth in one stage. */
  readonly depth: number;
  /** Its speed on whole tiles, as a share of the best. */
  readonly rate: number;
  /** The groups that it takes to keep one compute unit busy. */
  readonly busy: number;
}

export const METHODS = {
  float: [
    { name: 'large', group: 128, own: [16, 8], depth: 16, rate: 1, busy: 2 },
    { name: 'small', group: 128, own: [8, 4], depth: 16, rate: 0.8, busy: 3 },
  ],
  double: [
    { name: 'large', group: 256, own: [8, 8], depth: 8, rate: 1, busy: 1 },
    { name: 'small', group: 128, own: [8, 4], depth: 8, rate: 0.85, busy: 3 },
  ],
  tensor: [{ name: 'tensor', group: 128, own: [64, 64], depth: 32, rate: 1, busy: 2 }],
} as const satisfies Record<string, readonly Method[]>;

/** The error of a sum of floats grows with the longest run of additions. */
const LONGEST_SPLIT = 16384;
/** Every method's stages divide this. */
const STEP = 32;

/** The rows and columns of a group's tile. */
export function tileOf({ name, own: [rows, columns] }: Method, group: number): [number, number] {
  const parts = name === 'tensor' ? group / 32 : group;
  const down = 2 ** Math.floor(Math.log2(parts) / 2);
  return [down * rows, (parts / down) * columns];
}

const padded = (size: number, unit: number): number => Math.ceil(size / unit) * unit;

/** Whether so little of a tile would be used that a reduction is quicker. */
export function isThin({ m, n, depth }: Sizes, isCpu: boolean): boolean {
  const [rows, columns, steps, least] = isCpu ? [6, 16, 1, 1 / 8] : [64, 64, 16, 1 / 24];
  const used = (m / padded(m, rows)) * (n / padded(n, columns)) * (depth / padded(depth, steps));
  return Math.min(m, n) === 1 || used <= least;
}

/** The depth of each split, and the time that the product then takes, in the multiplications of one compute unit. */
export function splitsFor(
  sizes: Sizes,
  method: Method,
  group: number,
  computeUnits: number,
): { chunk: number; cost: number } {
  const { batches, m, n, depth, isSymmetric } = sizes;
  const [rows, columns] = tileOf(method, group);
  const across = Math.ceil(n / columns);
  const tiles = batches * Math.ceil(m / rows) * (isSymmetric ? (across + 1) / 2 : across);
  const least = Math.ceil(depth / LONGEST_SPLIT);
  let best = { chunk: 0, cost: Infinity };
  for (
    let splits = least;
    splits === least || (splits * 4 * STEP <= depth && (splits - least) * tiles < 16 * computeUnits);
    splits = Math.ceil(1.1 * splits)
  ) {
    const chunk = padded(depth / splits, STEP);
    // A compute unit with few groups waits for memory, and so saves less time than work.
    const groups = Math.ceil((tiles * splits) / computeUnits);
    const turns = Math.max(groups, (groups + method.busy) / 2);
    // Splits cost a launch, and their totals are written and read again.
    const finishing = splits > 1 ? 6e5 + (48 * splits * batches * m * n) / computeUnits : 0;
    const cost =
      (turns * rows * columns * (chunk + STEP)) / method.rate / (method.name === 'tensor' ? 6 : 1) + finishing;
    if (cost < best.cost) best = { chunk, cost };
  }
  return best;
}

export function bestMethod(sizes: Sizes, methods: readonly Method[], computeUnits: number): Method {
  const costs = methods.map((method) => splitsFor(sizes, method, method.group, computeUnits).cost);
  return methods[costs.indexOf(Math.min(...costs))];
}
