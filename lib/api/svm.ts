import { native } from '../addon/addon.js';
import { asIs, boolean, callable, list, size as checkSize, uint } from '../errors/check.js';
import { onDelivery, stayForCallbacks } from '../lifetime/deliveries.js';
import { begin } from '../errors/errors.js';
import {
  blankHandle,
  checkLive,
  created,
  idOf,
  isHandle,
  release,
  type Context,
  type Queue,
  type Svm,
} from '../lifetime/handle.js';
import { Releaser, type Id } from '../addon/natives.js';
import { observer } from '../lifetime/observer.js';
import { idsOf, issued, on, type EventIf, type Flag, type WaitList } from './command.js';
import * as cl from './constants.js';
import { disguised } from './event.js';
import { bytesOf, lentBytesOf, putPattern, type HostData } from './host.js';
import { pinDown } from './memory.js';

/** An address in shared virtual memory: an allocation, or a view of its `arrayBuffer`. */
export type SvmPointer = Svm | HostData;

const OWNER = Symbol('allocation');

export function ownerOf(buffer: ArrayBufferLike): Svm | undefined {
  return (buffer as { [OWNER]?: Svm })[OWNER];
}

export function pointerOf(value: unknown, name: string, keeps = false): Uint8Array {
  if (!isHandle(value)) return lentBytesOf(value, name, keeps);
  checkLive(value, 'svm', name);
  return bytesOf((value as Svm).arrayBuffer, name);
}

/** `clSVMAlloc`. The allocation lives for as long as the handle or any view of its `arrayBuffer` does. */
export function SVMAlloc(context: Context, flags: number, size: number, alignment?: number | null): Svm {
  begin('SVMAlloc');
  const svm = blankHandle('svm');
  const owner = idOf(context, 'context');
  const [id, buffer] = native.svmAlloc(
    svm,
    owner,
    checkSize(flags, 'flags'),
    checkSize(size, 'size'),
    uint(alignment ?? 0, 'alignment'),
  );
  Object.defineProperty(pinDown(buffer), OWNER, { value: svm });
  return created(Object.defineProperty(svm, 'arrayBuffer', { value: buffer }) as Svm, id);
}

/** `clSVMFree`. The ArrayBuffer is detached at once, and the memory is freed when no command can use it any more. */
export function SVMFree(context: Context, svm: Svm): void {
  begin('SVMFree');
  native.svmCheck(idOf(context, 'context'), idOf(svm, 'svm'));
  release(svm, 'svm');
}

/** `clEnqueueSVMFree`. The handles die at once. The callback only hears that the command has ended: it need free nothing. */
export function enqueueSVMFree<W extends boolean = false, T = undefined>(
  queue: Queue,
  allocations: readonly Svm[],
  callback?: ((queue: Queue, allocations: Svm[], userData: T) => void) | null,
  userData?: T,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, wanted] = on('enqueueSVMFree', queue, waitList, wantEvent);
  const handles = list(allocations, 'allocations', asIs) as Svm[];
  const ids = [...new Set(idsOf(handles, 'svm', 'allocations'))];
  if (callback != null) callable(callback, 'callback');
  const event = wanted ?? blankHandle('event');
  const id = native.svmFreeAfter(q, waits, event, ids) as Id;
  for (const freed of ids) observer?.released(freed);
  if (callback) {
    onDelivery(native.watchEvents([id], cl.COMPLETE)[0], () => callback(queue, handles, userData as T));
    stayForCallbacks();
  }
  if (wanted) disguised.set(wanted, cl.COMMAND_SVM_FREE);
  else native.releaseEach([id], Releaser.library);
  return issued(wanted, id);
}

/** `clEnqueueSVMMemcpy`. Either side may be ordinary host data. */
export function enqueueSVMMemcpy<W extends boolean = false>(
  queue: Queue,
  blocking: Flag,
  dst: SvmPointer,
  src: SvmPointer,
  size: number,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueSVMMemcpy', queue, waitList, wantEvent);
  const blocks = boolean(blocking, 'blocking');
  const to = pointerOf(dst, 'dst', !blocks);
  const from = pointerOf(src, 'src', !blocks);
  return issued(event, native.svmCopy(q, waits, event, blocks, to, from, checkSize(size, 'size')));
}

/** `clEnqueueSVMMemFill`. A number as the pattern stands for one 32-bit integer. */
export function enqueueSVMMemFill<W extends boolean = false>(
  queue: Queue,
  pointer: SvmPointer,
  pattern: HostData | number,
  size: number,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueSVMMemFill', queue, waitList, wantEvent);
  return issued(
    event,
    native.svmFill(q, waits, event, pointerOf(pointer, 'pointer'), putPattern(pattern), checkSize(size, 'size')),
  );
}

/** `clEnqueueSVMMap`. */
export function enqueueSVMMap<W extends boolean = false>(
  queue: Queue,
  blocking: Flag,
  flags: number,
  pointer: SvmPointer,
  size: number,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueSVMMap', queue, waitList, wantEvent);
  const blocks = boolean(blocking, 'blocking');
  const bits = checkSize(flags, 'flags');
  return issued(
    event,
    native.svmMap(q, waits, event, blocks, bits, pointerOf(pointer, 'pointer'), checkSize(size, 'size')),
  );
}

/** `clEnqueueSVMUnmap`. */
export function enqueueSVMUnmap<W extends boolean = false>(
  queue: Queue,
  pointer: SvmPointer,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueSVMUnmap', queue, waitList, wantEvent);
  return issued(event, native.svmUnmap(q, waits, event, pointerOf(pointer, 'pointer')));
}

/** `clEnqueueSVMMigrateMem`. Null sizes stand for the whole allocations. */
export function enqueueSVMMigrateMem<W extends boolean = false>(
  queue: Queue,
  pointers: readonly SvmPointer[],
  sizes: readonly number[] | null,
  flags: number,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueSVMMigrateMem', queue, waitList, wantEvent);
  const views = list(pointers, 'pointers', pointerOf);
  const lengths = sizes == null ? views.map(() => 0) : list(sizes, 'sizes', checkSize);
  return issued(event, native.svmMigrate(q, waits, event, views, lengths, checkSize(flags, 'flags')));
}
