import { ArrayOnDevice } from '../compute/array.js';
import { checkClass } from '../compute/elements.js';
import type { Workspace } from '../compute/open-device.js';
import { builtin } from '../lifetime/builtin.js';
import { outOfRange, wrongType } from '../lifetime/check.js';
import { begin } from '../lifetime/errors.js';
import { elementFor, type AnyArray, type AnyClass } from './elements.js';
import philox from './philox.cl';
import { build, launch } from './programs.js';
import source from './random.cl';

const BLOCK_BYTES = 16;

function checkSeed(seed: unknown): bigint {
  const expected = 'a whole number or a bigint from 0 to 2^64 - 1';
  if (typeof seed !== 'number' && typeof seed !== 'bigint') throw wrongType('seed', expected, seed);
  const exact = typeof seed === 'bigint' || Number.isSafeInteger(seed) ? BigInt(seed) : -1n;
  if (exact !== BigInt.asUintN(64, exact)) throw outOfRange('seed', expected, seed);
  return exact;
}

/** The seed is the key, and the counter numbers the blocks of 16 bytes that have been drawn. */
export class Philox {
  readonly seed: bigint;
  readonly #home: Workspace;
  #position = 0n;

  constructor(home: Workspace, seed: unknown = builtin('node:crypto').randomBytes(8).readBigUInt64LE()) {
    void home.queueId;
    this.#home = home;
    this.seed = checkSeed(seed);
  }

  uniform(type: AnyClass, length: number): AnyArray {
    begin('uniform');
    return this.#draw(type, length, false);
  }

  normal(type: AnyClass, length: number): AnyArray {
    begin('normal');
    return this.#draw(type, length, true);
  }

  #draw(given: AnyClass, length: number, isNormal: boolean): AnyArray {
    const [home, { type, isFloat, held }] = [this.#home, elementFor(checkClass(given))];
    if (isNormal && !isFloat) throw wrongType('type', 'a class of floats, such as Float32Array', given);
    const FLOAT_BITS = isFloat ? 8 * type.BYTES_PER_ELEMENT : 0;
    const built = build(home, `random ${FLOAT_BITS} ${isNormal}`, ({ group }) => ({
      files: [philox, source],
      macros: { FLOAT_BITS, IS_NORMAL: Number(isNormal), ELEMENT: held },
      tile: group === 1 ? 4096 : 4 * group,
    }));
    return ArrayOnDevice.prepared(home, type, length, (out) => {
      const blocks = Math.ceil(out.byteLength / BLOCK_BYTES);
      launch(home, built, 'opencl_napi_random', Math.ceil(blocks / built.tile), [
        out.byteLength,
        out,
        this.seed,
        this.#position,
      ]);
      this.#position += BigInt(blocks);
    });
  }
}
