import { PublicArray } from '../../compute/arrays/array.js';
import { elementOf, partsOf } from '../../compute/arrays/elements.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { checkShape } from '../../compute/arrays/shapes.js';
import { isFloatScalar } from '../../expressions/element-types.js';
import { builtin } from '../../runtime/builtin.js';
import { outOfRange, refuseSurplus, wrongType } from '../../errors/check.js';
import { begin } from '../../errors/errors.js';
import { Compiler } from '../elementwise/compiler.js';
import { checkDoubles } from '../elementwise/functions.js';
import philox from './philox.cl';
import { planFor } from '../core/programs.js';
import source from './random.cl';
import { run } from '../core/run.js';

const BLOCK_BYTES = 16;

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
    const { owner } = this.#stream;
    const drawnAs = elementOf(type);
    const element = partsOf(drawnAs);
    const shape = checkShape(given);
    const isFloat = isFloatScalar(element.scalar);
    if (name === 'normal' && !isFloat) throw wrongType('type', 'a class of floats, such as Float32Array', type);
    const plan = planFor(owner, `${name} ${element.name}`, () => {
      checkDoubles(new Compiler(owner), element.scalar === 'double');
      const macros = { FLOAT_BITS: isFloat ? 8 * element.bytes : 0, IS_NORMAL: Number(name === 'normal') };
      return { name: 'random', files: [philox, source], macros, tile: ({ group }) => (group === 1 ? 4096 : 4 * group) };
    });
    const drawn = run(this.#stream, plan, (job) =>
      job.newArray(drawnAs, shape, (out) => {
        const { byteLength } = out.layout;
        const blocks = Math.ceil(byteLength / BLOCK_BYTES);
        job.launch('random', job.tiles(blocks), [byteLength, out, this.seed, this.#position]);
        this.#position += BigInt(blocks);
      }),
    );
    return new PublicArray(drawn);
  }
}

export function random(
  stream: OpenStream,
  seed: unknown = builtin('node:crypto').randomBytes(8).readBigUInt64LE(),
): object {
  return new Philox(stream, checkSeed(seed));
}
