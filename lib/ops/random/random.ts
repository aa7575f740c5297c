// Counter-based random numbers: each block of 16 bytes is Philox4x32-10 of its own number.

import { PublicArray } from '../../compute/arrays/array.js';
import { elementOf, partsOf } from '../../compute/arrays/elements.js';
import { checkShape } from '../../compute/arrays/shapes.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { outOfRange, refuseSurplus, wrongType } from '../../errors/check.js';
import { begin } from '../../errors/errors.js';
import { isIntegerScalar } from '../../expressions/element-types.js';
import { builtin } from '../../runtime/builtin.js';
import type { Tensor } from '../core/capture.js';
import { CPU_TILE } from '../core/limits.js';
import type { Variable } from '../core/graph.js';
import { program } from '../core/program.js';
import { run } from '../core/run.js';
import { checkDoubles } from '../elementwise/evaluator.js';
import { GPU_RUN } from '../map/evaluate.js';
import philox from './philox.cl';
import source from './random.cl';

const BLOCK_BYTES = 16;

function draw(out: Tensor, isNormal: boolean, seed: Variable, position: Variable): void {
  const { graph, layout } = out;
  const { isGpu, group } = graph.traits;
  const { scalar, bytes } = partsOf(out.element);
  checkDoubles(graph.traits, scalar === 'double');
  const TILE = isGpu ? GPU_RUN.flat * group : CPU_TILE / 4;
  const constants = { FLOAT_BITS: isIntegerScalar(scalar) ? 0 : 8 * bytes, IS_NORMAL: isNormal, TILE };
  const groups = Math.ceil(layout.byteLength / (BLOCK_BYTES * TILE));
  const args = { bytes: layout.byteLength, out, seed, position };
  graph.launch(program(graph, { files: [philox, source], constants }), 'random', groups, args);
}

function checkSeed(seed: unknown): bigint {
  const expected = 'a whole number or a bigint from 0 to 2^64 - 1';
  if (typeof seed !== 'number' && typeof seed !== 'bigint') throw wrongType('seed', expected, seed);
  const exact = typeof seed === 'bigint' || Number.isSafeInteger(seed) ? BigInt(seed) : -1n;
  if (exact !== BigInt.asUintN(64, exact)) throw outOfRange('seed', expected, seed);
  return exact;
}

/** The seed is the key, and the counter numbers the blocks of 16 bytes that have been drawn. */
class Philox {
  readonly seed: bigint;
  readonly #stream: OpenStream;
  #position = 0n;

  constructor(stream: OpenStream, seed: bigint) {
    this.#stream = stream;
    this.seed = seed;
  }

  uniform(type: unknown, shape: unknown, ...surplus: unknown[]): PublicArray {
    return this.#draw('uniform', type, shape, surplus);
  }

  normal(type: unknown, shape: unknown, ...surplus: unknown[]): PublicArray {
    return this.#draw('normal', type, shape, surplus);
  }

  #draw(name: 'uniform' | 'normal', type: unknown, given: unknown, surplus: unknown[]): PublicArray {
    begin(name);
    refuseSurplus(surplus);
    const drawnAs = elementOf(type);
    const shape = checkShape(given);
    if (name === 'normal' && isIntegerScalar(drawnAs.scalar))
      throw wrongType('type', 'a class of floats, such as Float32Array', type);
    const call = { key: `${name} ${drawnAs.name} ${shape.join()}`, inputs: [this.seed, this.#position] } as const;
    const [drawn] = run(this.#stream, call, (graph, [seed, position]) => {
      const out = graph.empty(drawnAs, shape);
      draw(out, name === 'normal', seed, position);
      return out;
    });
    this.#position += BigInt(Math.ceil(drawn.layout.byteLength / BLOCK_BYTES));
    return new PublicArray(drawn);
  }
}

export function random(
  stream: OpenStream,
  seed: unknown = builtin('node:crypto').randomBytes(8).readBigUInt64LE(),
): object {
  return new Philox(stream, checkSeed(seed));
}
