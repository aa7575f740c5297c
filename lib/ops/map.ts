import { ArrayOnDevice } from '../compute/array.js';
import type { MapOptions } from '../compute/operations.js';
import type { Workspace } from '../compute/open-device.js';
import { options, outOfRange } from '../lifetime/check.js';
import type { AnyArray } from './elements.js';
import { Expression } from './inputs.js';
import source from './map.cl';
import { build, launch, place } from './programs.js';

/** An array that is `out` itself is safe, since each element is read by the work-item that writes it. */
function isHazard(input: AnyArray, out: AnyArray): boolean {
  const isSame = input.byteOffset === out.byteOffset && input.byteLength === out.byteLength;
  return !isSame && ArrayOnDevice.overlap(input, out);
}

export function map(home: Workspace, text: unknown, inputs: unknown, settings: MapOptions = {}): AnyArray {
  const {
    out: given,
    type,
    length: asked,
    preamble,
  } = options(settings, 'the options', ['out', 'type', 'length', 'preamble']);
  const expression = new Expression(home, text, inputs, preamble);
  const out = given === undefined ? undefined : ArrayOnDevice.usable(given, home, 'out');
  const length = out ? expression.length(out.length, 'out.length') : expression.length(asked);
  if (asked !== undefined && asked !== length) throw outOfRange('length', `${length}, as out.length is`, asked);
  const result = expression.resultType(out, type);
  const built = build(home, `map ${expression.key(result)}`, ({ group }) => {
    const { macros, user } = expression.code(result, result);
    const own = { RESULT: result.held, 'STORE(array, at, value)': result.store('array', 'at', 'value') };
    return {
      files: [source],
      macros: { ...macros, ...own },
      tile: group === 1 ? 16384 : 4 * group,
      user,
    };
  });
  const copies: AnyArray[] = [];
  try {
    const args = expression.arguments(result, (array) =>
      out && isHazard(array, out) ? copies[copies.push(ArrayOnDevice.copyOf(home, array)) - 1] : array,
    );
    const fill = (array: AnyArray): void =>
      launch(home, built, 'opencl_napi_map', Math.ceil(length / built.tile), [length, ...place(array), ...args]);
    if (out) fill(out);
    return out ?? ArrayOnDevice.prepared(home, result.type, length, fill);
  } finally {
    copies.forEach(ArrayOnDevice.discard);
  }
}
