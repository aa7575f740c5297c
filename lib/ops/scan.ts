import { ArrayOnDevice } from '../compute/array.js';
import type { Operator, ScanOptions } from '../compute/operations.js';
import type { Workspace } from '../compute/open-device.js';
import { boolean, options } from '../lifetime/check.js';
import { elementFor, type AnyArray } from './elements.js';
import groupScan from './group-scan.cl';
import { checkOperator, operatorCode, operatorKey } from './operators.js';
import { build, launch, place, withScratch, type Shape } from './programs.js';
import source from './scan.cl';

/** A tile whose elements, of so many bytes in local memory, take half of that at most. Each item has an odd number. */
export function tileFor({ group, localBytes }: Shape, bytes: number): number {
  if (group === 1) return 16384;
  const run = Math.min(15, Math.floor(Math.min(localBytes / 2, 16384) / (group * bytes)));
  return group * Math.max(1, run - 1 + (run % 2));
}

/** `out` is a whole array, and may be `x`. */
export function scanInto(home: Workspace, x: AnyArray, out: AnyArray, op: Operator, isExclusive: boolean): void {
  const element = elementFor(x.type);
  const built = build(home, `scan ${operatorKey(op)} ${x.type.name}`, (shape) => {
    const { macros, user } = operatorCode(op, element);
    const access = {
      'LOAD(array, at)': element.load('array', 'at'),
      'STORE(array, at, value)': element.store('array', 'at', 'value'),
    };
    return {
      files: [groupScan, source],
      macros: { ...macros, ...access },
      tile: tileFor(shape, element.heldBytes),
      user,
    };
  });
  const [tiles, input] = [Math.ceil(x.length / built.tile), [x.length, ...place(x)]];
  const finish = (totals: AnyArray | null): void =>
    launch(home, built, 'opencl_napi_scan', tiles, [...input, totals, out, Number(isExclusive)]);
  if (tiles <= 1) return finish(null);
  withScratch(home, element.stored === 'half' ? Float32Array : x.type, tiles, (totals) => {
    launch(home, built, 'opencl_napi_tile_totals', tiles, [...input, totals]);
    scanInto(home, totals, totals, op, true);
    finish(totals);
  });
}

export function scan(home: Workspace, x: AnyArray, settings: ScanOptions = {}): AnyArray {
  const { op = 'sum', exclusive = false } = options(settings, 'the options', ['op', 'exclusive']);
  const [operator, isExclusive] = [checkOperator(op), boolean(exclusive, 'exclusive')];
  ArrayOnDevice.usable(x, home, 'the array');
  return ArrayOnDevice.prepared(home, x.type, x.length, (out) => scanInto(home, x, out, operator, isExclusive));
}
