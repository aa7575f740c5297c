// The one way by which the compute layer's commands leave.

import type { Id } from '../../addon/natives.js';
import type { Claim } from '../../lifetime/claims.js';
import type { Mem } from '../../lifetime/handle.js';
import type { ArrayData } from '../arrays/array-data.js';
import { hasFlags, passingFaults, type ErrorFlag, type FaultFlow } from '../arrays/faults.js';
import type { OpenStream } from './open-stream.js';
import type { LastUses } from './order.js';
import type { Prerequisite } from './waitlist.js';

export interface SubmitOptions {
  /** The default is from what is read to what is written. */
  readonly flow?: FaultFlow;
  /** What must end before it can be given. */
  readonly builds?: readonly Prerequisite[] | undefined;
  /** Set for a long command. It always waits, and `enqueue` gives a part of it at each call, for as long as this holds. */
  readonly hasMore?: (() => boolean) | undefined;
  /** Whether the caller needs what `enqueue` returns, at once or as a promise. Otherwise an error of it goes to its arrays. */
  readonly caller?: 'blocks' | 'awaits' | undefined;
  /** The program's memory that it transfers. */
  readonly host?: Uint8Array | undefined;
}

/** The claim of each buffer of pinned memory, which a command that waits must keep. */
export const claimsOnHost = new WeakMap<ArrayBufferLike, Claim>();

/** Why a buffer is not valid: a command for it could not be given, and its call had returned, or had changed a part of it. */
const failures = new WeakMap<Mem, unknown>();

const lastUsesOf = ({ storage }: ArrayData): LastUses => storage.lastUses;

export function markFailed(arrays: readonly ArrayData[], error: unknown): void {
  for (const { storage } of arrays) {
    failures.set(storage.buffer, error);
    storage.owner.hasHadFailure = true;
  }
}

export function throwIfFailed({ storage }: ArrayData): void {
  if (storage.owner.hasHadFailure && failures.has(storage.buffer)) throw failures.get(storage.buffer);
}

/** Unlike a fault on the device, a failure is known only once the commands before it have been given, and so follows them. */
function passFailures({ sources, targets }: FaultFlow): void {
  const failed = sources.find(({ storage }) => failures.has(storage.buffer));
  if (failed) return markFailed(targets, failures.get(failed.storage.buffer));
  for (const { storage, coversStorage } of targets) if (coversStorage) failures.delete(storage.buffer);
}

/** Whether `submit` would only pass on a command on these arrays that is built and cannot fault. */
export const isDirect = ({ owner }: OpenStream, arrays: readonly ArrayData[]): boolean =>
  !owner.hasHadFailure && !owner.order && owner.waitlist.length === 0 && !arrays.some(hasFlags);

/**
 * Gives a command to its stream: after those that wait for builds, if it must, and after those of other streams that it
 * conflicts with. It passes faults on. `enqueue` may run later, so it owns its arguments and looks at no array's liveness.
 *
 * An array that is only in `writes` is replaced in full. One that may be changed in part is in both lists.
 */
export function submit<T>(
  stream: OpenStream,
  reads: readonly ArrayData[],
  writes: readonly ArrayData[],
  enqueue: (queue: Id, errorFlag?: ErrorFlag) => T,
  options: SubmitOptions = {},
): T | undefined {
  const { owner, queueId } = stream;
  const { waitlist } = owner;
  for (const { storage } of reads) storage.checkLive('the array');
  for (const { storage } of writes) storage.checkLive('the array');
  const { builds, hasMore, caller, host } = options;
  const isPlain = !builds && !hasMore && !options.flow?.meanings;
  if (isPlain && isDirect(stream, reads) && !writes.some(hasFlags)) return enqueue(queueId);
  const { flow = { sources: reads, targets: writes } } = options;

  const give = (written: readonly ArrayData[], flag?: ErrorFlag): T => {
    const { order } = owner;
    const result = order
      ? order.run(queueId, reads.map(lastUsesOf), written.map(lastUsesOf), (queue) => enqueue(queue, flag))
      : enqueue(queueId, flag);
    if (owner.hasHadFailure) passFailures(flow);
    return result;
  };

  const inTurn = (flag?: ErrorFlag): T | undefined => {
    const written = flag ? writes.concat(flag.page) : writes;
    if (waitlist.length === 0 && !builds?.length && !hasMore) return give(written, flag);
    const arrays = [...reads, ...written];
    if (host && waitlist.holdsUp(arrays, host.buffer)) waitlist.admit();
    const mustWait = hasMore || builds?.some(({ hasEnded }) => !hasEnded) || waitlist.holdsUp(arrays, host?.buffer);
    if (mustWait && caller === 'blocks') waitlist.finish();
    if (!mustWait || caller === 'blocks') return give(written, flag);
    const pinned = host && claimsOnHost.get(host.buffer);
    const wait = (done?: (result: T) => void, fail?: (error: unknown) => void): void => {
      const giveLater = (): boolean | void => {
        try {
          const result = give(written, flag);
          done?.(result);
          return hasMore?.();
        } catch (error) {
          markFailed(written, error);
          // One of them may be a table of a transform.
          owner.plans.trim(0);
          fail?.(error);
        }
      };
      // As in the engine, an array that the program awaits counts an eighth, since it is seldom garbage.
      const hostBytes = (host?.length ?? 0) / (caller ? 8 : 1);
      const claims = pinned ? [pinned] : [];
      waitlist.add({ stream, arrays, claims, host: host?.buffer, hostBytes, builds, give: giveLater });
    };
    return caller === 'awaits' ? (new Promise(wait) as T) : void wait();
  };

  return passingFaults(stream, flow, !builds?.length && !hasMore, inTurn);
}
