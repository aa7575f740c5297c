import type { Id } from '../../addon/natives.js';
import type { ArrayData } from '../arrays/array-data.js';
import { passingFaults, type FaultFlow } from '../arrays/faults.js';
import type { OpenStream } from './open-stream.js';
import type { LastUses } from './order.js';

const lastUsesOf = ({ storage }: ArrayData): LastUses => storage.lastUses;

/**
 * The one way by which the compute layer's commands leave. It puts them after those of other streams that they conflict
 * with, and passes faults on: from what is read to what is written, unless `flow` says otherwise.
 *
 * An array that is only in `writes` is replaced in full. One that may be changed in part is in both lists.
 */
export function submit<T>(
  stream: OpenStream,
  reads: readonly ArrayData[],
  writes: readonly ArrayData[],
  enqueue: (queue: Id, errorFlag?: ArrayData) => T,
  flow?: FaultFlow,
): T {
  const { owner, queueId } = stream;
  const { order } = owner;
  const inOrder = (flag?: ArrayData): T => {
    if (!order) return enqueue(queueId, flag);
    const written = flag ? [...writes, flag] : writes;
    return order.run(queueId, reads.map(lastUsesOf), written.map(lastUsesOf), (queue) => enqueue(queue, flag));
  };
  owner.hasHadFault ||= flow?.meanings !== undefined;
  return owner.hasHadFault ? passingFaults(stream, flow ?? { sources: reads, targets: writes }, inOrder) : inOrder();
}
