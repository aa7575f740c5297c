// The host array of a read is held until the event loop has turned and its promise has settled, which can be long after
// its command has ended.

import type { Id } from '../addon/natives.js';
import type { MemoryAmount } from './usage.js';

/** For each array, its size, its root device, and how many reads hold it. */
const held = new Map<object, { bytes: number; device: Id; reads: number }>();

export async function holdWhile(host: object, bytes: number, device: Id, reading: Promise<void> | void): Promise<void> {
  const entry = held.get(host) ?? { bytes, device, reads: 0 };
  held.set(host, entry);
  entry.reads++;
  try {
    await reading;
  } finally {
    if (--entry.reads === 0) held.delete(host);
  }
}

/** On one root device, or on all. */
export function unsettledReads(device: Id | undefined): MemoryAmount {
  const chosen = [...held.values()].filter((entry) => device === undefined || entry.device === device);
  return { bytes: chosen.reduce((sum, { bytes }) => sum + bytes, 0), buffers: chosen.length };
}
