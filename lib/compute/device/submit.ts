import type { Id } from '../../addon/natives.js';
import type { ArrayData } from '../arrays/array-data.js';
import { passOnSuspicion, type Suspicion } from '../arrays/faults.js';
import type { OpenStream } from './open-stream.js';
import type { LastUses } from './order.js';

const lastUsesOf = ({ storage }: ArrayData): LastUses => storage.lastUses;

/**
 * The one way by which a command of the compute layer leaves. It puts the command after those of other streams that it
 * conflicts with, and passes faults on from what it reads to what it writes.
 *
 * An array that is only in `writes` is replaced in full. One that the command may change in part is in both lists.
 * `suspicion` is given if the command can fault, and its flag is among the `writes`.
 */
export function submit<T>(
  stream: OpenStream,
  reads: readonly ArrayData[],
  writes: readonly ArrayData[],
  command: (queue: Id) => T,
  suspicion?: Suspicion,
): T {
  const { owner, queueId } = stream;
  const { order } = owner;
  const result = order ? order.run(queueId, reads.map(lastUsesOf), writes.map(lastUsesOf), command) : command(queueId);
  if ((owner.hasHadRisk ||= suspicion !== undefined)) passOnSuspicion(stream, reads, writes, suspicion);
  return result;
}
