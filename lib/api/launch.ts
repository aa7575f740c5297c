import { native } from '../addon/addon.js';
import { size, uint, viewName, wrongType } from '../errors/check.js';
import { failure } from '../errors/errors.js';
import { idOf, type Kernel, type Queue } from '../lifetime/handle.js';
import { rangeDimensions, rangeGlobal, rangeLocal, rangeOffset } from '../addon/exchange.js';
import * as status from '../errors/status.js';
import { issued, on, type Coordinates, type EventIf, type WaitList } from './command.js';

const LEFT_OUT = [-1, 0, 0];
const WRONG_LENGTH = {
  global: status.INVALID_GLOBAL_WORK_SIZE,
  local: status.INVALID_WORK_GROUP_SIZE,
  offset: status.INVALID_GLOBAL_OFFSET,
};

/** Reads one of a launch's three lists. A single number stands for a list of one. */
function readSizes(name: keyof typeof WRONG_LENGTH, sizes: unknown, dimensions: number): number[] {
  if (sizes == null && name !== 'global') return LEFT_OUT;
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
  return [x, y, z];
}

function putSizes(into: Float64Array, sizes: number[]): void {
  into[0] = sizes[0];
  into[1] = sizes[1];
  into[2] = sizes[2];
}

/** Reading a list can run user code, so this comes before anything else is put in the exchange array. */
export function putRange(dimensions: number, offset: unknown, global: unknown, local: unknown): void {
  if (typeof global === 'number' && dimensions === 1 && offset == null && local == null) putLine(global);
  else putLists(dimensions, offset, global, local);
}

/** A range of one dimension, whose groups are left to the driver. */
function putLine(global: number): void {
  rangeDimensions[0] = rangeGlobal[1] = rangeGlobal[2] = 1;
  rangeGlobal[0] = size(global, 'global');
  rangeLocal[0] = rangeOffset[0] = -1;
}

/** So many groups of so many items, for an array operation. The offset on a second dimension is the first group's number. */
export function putGroups(first: number, groups: number, items: number): void {
  putLine(groups * items);
  rangeLocal[0] = items;
  rangeLocal[1] = rangeLocal[2] = 1;
  if (first === 0) return;
  rangeDimensions[0] = 2;
  putSizes(rangeOffset, [0, first, 0]);
}

function putLists(dimensions: number, offset: unknown, global: unknown, local: unknown): void {
  if (!(dimensions >= 1 && dimensions <= 3)) {
    throw failure(status.INVALID_WORK_DIMENSION, `a launch has 1, 2 or 3 dimensions, got ${dimensions}`);
  }
  const globalSizes = readSizes('global', global, dimensions);
  const localSizes = readSizes('local', local, dimensions);
  putSizes(rangeOffset, readSizes('offset', offset, dimensions));
  putSizes(rangeGlobal, globalSizes);
  putSizes(rangeLocal, localSizes);
  rangeDimensions[0] = dimensions;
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
  putRange(uint(workDim, 'workDim'), offset, global, local);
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
