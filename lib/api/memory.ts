import { native } from '../addon/addon.js';
import { size } from '../errors/check.js';
import { keepCopyFor } from '../runtime/copy.js';
import { begin, failure } from '../errors/errors.js';
import { idOf, release, retain, type Event, type Mem, type Queue } from '../lifetime/handle.js';
import type { Natives } from '../addon/natives.js';
import * as status from '../errors/status.js';
import { idsOf, issued, on, type EventIf, type WaitList } from './command.js';
import * as cl from './constants.js';
import { onDestruction, type DestructorCallback } from './destructors.js';
import { bytesOf, isHostData, lentBytesOf } from './host.js';
import {
  bool,
  object,
  objectOrNull,
  properties,
  queries,
  timestamp,
  u32,
  u64,
  type Decoder,
  type Results,
} from './info.js';

const hostPointer: Decoder<bigint> = timestamp;

const MEM_INFO = {
  [cl.MEM_TYPE]: u32,
  [cl.MEM_MAP_COUNT]: u32,
  [cl.MEM_REFERENCE_COUNT]: u32,
  [cl.MEM_FLAGS]: u64,
  [cl.MEM_SIZE]: u64,
  [cl.MEM_OFFSET]: u64,
  [cl.MEM_HOST_PTR]: hostPointer,
  [cl.MEM_CONTEXT]: object('context'),
  [cl.MEM_ASSOCIATED_MEMOBJECT]: objectOrNull('mem'),
  [cl.MEM_USES_SVM_POINTER]: bool,
  [cl.MEM_PROPERTIES]: properties,
};
const askMemObject = queries('mem', MEM_INFO);

/** The result of each `getMemObjectInfo` parameter. */
export type MemObjectInfo = Results<typeof MEM_INFO>;

/** `clGetMemObjectInfo`. */
export function getMemObjectInfo<Name extends keyof MemObjectInfo>(object: Mem, name: Name): MemObjectInfo[Name] {
  begin('getMemObjectInfo');
  return askMemObject(idOf(object, 'mem'), name);
}

/** The host data of a new memory object, which the driver keeps if the flags say `MEM_USE_HOST_PTR`. */
export function initialBytes(host: unknown, flags: number): Uint8Array | undefined {
  return host == null ? undefined : lentBytesOf(host, 'host', (flags & cl.MEM_USE_HOST_PTR) !== 0);
}

/** A region of a memory object in host memory. */
export interface Mapping<W extends boolean = boolean> {
  /** The region. Unmapping detaches it, and so do releasing the memory object and `releaseAll`. */
  buffer: ArrayBuffer;
  /** Null unless it was asked for. */
  event: W extends true ? Event : null;
}

export function mapped<W extends boolean>(
  event: Event | undefined,
  [buffer, id]: ReturnType<Natives['mapBuffer']>,
): Mapping<W> {
  return { buffer: pinDown(buffer), event: (issued<boolean>(event, id) ?? null) as Mapping<W>['event'] };
}

function refuseTransfer(): never {
  throw new TypeError('a mapped or SVM ArrayBuffer cannot be transferred; copy it with slice()');
}

/** Node already keeps external buffers out of transfer lists. This closes the other ordinary way to move one. */
export function pinDown(buffer: ArrayBuffer): ArrayBuffer {
  keepCopyFor(buffer);
  if (!('transfer' in buffer)) return buffer;
  return Object.defineProperties(buffer, {
    transfer: { value: refuseTransfer },
    transferToFixedLength: { value: refuseTransfer },
  });
}

/** `clEnqueueUnmapMemObject`, of the ArrayBuffer that a map returned. It is detached at once. */
export function enqueueUnmapMemObject<W extends boolean = false>(
  queue: Queue,
  object: Mem,
  mapping: ArrayBuffer,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueUnmapMemObject', queue, waitList, wantEvent);
  const id = idOf(object, 'mem', 'object');
  if (isHostData(mapping) && mapping.byteLength === 0)
    throw failure(status.INVALID_VALUE, 'mapping has been unmapped already');
  return issued(event, native.unmap(q, waits, event, id, bytesOf(mapping, 'mapping')));
}

/** `clEnqueueMigrateMemObjects`. */
export function enqueueMigrateMemObjects<W extends boolean = false>(
  queue: Queue,
  objects: readonly Mem[],
  flags: number,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueMigrateMemObjects', queue, waitList, wantEvent);
  return issued(event, native.migrate(q, waits, event, idsOf(objects, 'mem', 'objects'), size(flags, 'flags')));
}

/** `clSetMemObjectDestructorCallback`. */
export function setMemObjectDestructorCallback<T = undefined>(
  object: Mem,
  callback: DestructorCallback<Mem, T>,
  userData?: T,
): void {
  begin('setMemObjectDestructorCallback');
  onDestruction(object, 'mem', callback, userData as T);
}

/** One `clRetainMemObject`. */
export function retainMemObject(object: Mem): void {
  begin('retainMemObject');
  retain(object, 'mem');
}

/** One `clReleaseMemObject`, at once. The last one kills the handle. */
export function releaseMemObject(object: Mem): void {
  begin('releaseMemObject');
  release(object, 'mem');
}
