import { native, scratchNumbers } from '../lifetime/addon.js';
import { size, uint, viewName, wrongType } from '../lifetime/check.js';
import { failure } from '../lifetime/errors.js';
import { idOf, type Kernel, type Queue } from '../lifetime/handle.js';
import * as status from '../lifetime/status.js';
import { issued, on, type Coordinates, type EventIf, type WaitList } from './command.js';

/** The numbers that describe a launch, at the start of the scratch array. `src/bindings/kernel.rs` reads them. */
export const RANGE = { dimensions: 0, global: 1, local: 4, offset: 7, length: 10 } as const;

const WRONG_LENGTH = {
  global: status.INVALID_GLOBAL_WORK_SIZE,
  local: status.INVALID_WORK_GROUP_SIZE,
  offset: status.INVALID_GLOBAL_OFFSET,
};

/** Writes one of a launch's three lists. A single number stands for a list of one. */
function stageSizes(at: number, name: keyof typeof WRONG_LENGTH, sizes: unknown, dimensions: number): void {
  if (sizes == null && name !== 'global') {
    scratchNumbers[at] = -1;
    return;
  }
  const listed = typeof sizes === 'object' && (Array.isArray(sizes) || viewName(sizes) !== undefined);
  if (!listed && typeof sizes !== 'number') throw wrongType(name, 'an array of sizes', sizes);
  const items = sizes as ArrayLike<unknown>;
  const length = listed ? items.length : 1;
  if (length !== dimensions) {
    throw failure(WRONG_LENGTH[name], `${name} must have ${dimensions} sizes, one for each dimension, got ${length}`);
  }
  const padding = name === 'offset' ? 0 : 1;
  const x = size(listed ? items[0] : sizes, name);
  const y = dimensions > 1 ? size(items[1], name) : padding;
  const z = dimensions > 2 ? size(items[2], name) : padding;
  if (name === 'local' && x * y * z === 0) throw failure(WRONG_LENGTH.local, 'no local size may be 0');
  scratchNumbers[at] = x;
  scratchNumbers[at + 1] = y;
  scratchNumbers[at + 2] = z;
}

export function stageRange(dimensions: number, offset: unknown, global: unknown, local: unknown): void {
  if (typeof global === 'number' && dimensions === 1 && offset == null && local == null) {
    scratchNumbers[RANGE.dimensions] = scratchNumbers[RANGE.global + 1] = scratchNumbers[RANGE.global + 2] = 1;
    scratchNumbers[RANGE.global] = size(global, 'global');
    scratchNumbers[RANGE.local] = scratchNumbers[RANGE.offset] = -1;
  } else {
    stageLists(dimensions, offset, global, local);
  }
}

function stageLists(dimensions: number, offset: unknown, global: unknown, local: unknown): void {
  if (!(dimensions >= 1 && dimensions <= 3)) {
    throw failure(status.INVALID_WORK_DIMENSION, `a launch has 1, 2 or 3 dimensions, got ${dimensions}`);
  }
  stageSizes(RANGE.global, 'global', global, dimensions);
  stageSizes(RANGE.local, 'local', local, dimensions);
  stageSizes(RANGE.offset, 'offset', offset, dimensions);
  scratchNumbers[RANGE.dimensions] = dimensions;
}

/** `clEnqueueNDRangeKernel`. It throws if an argument is not set or has been released. */
export function enqueueNDRangeKernel<W extends boolean = false>(
  queue: Queue,
  kernel: Kernel,
  workDim: number,
  offset: Coordinates | null,
  global: Coordinates,
  local?: Coordinates | null,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueNDRangeKernel', queue, waitList, wantEvent);
  const id = idOf(kernel, 'kernel');
  stageRange(uint(workDim, 'workDim'), offset, global, local);
  return issued(event, native.launch(q, waits, event, id));
}

/** `clEnqueueTask`: a launch of one work-item. */
export function enqueueTask<W extends boolean = false>(
  queue: Queue,
  kernel: Kernel,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueTask', queue, waitList, wantEvent);
  return issued(event, native.task(q, waits, event, idOf(kernel, 'kernel')));
}
