// Chooses how to wait for the few elements that an awaited reduction gives.

import { native } from '../../addon/addon.js';
import { SCRATCH, type ArrayData } from '../../compute/arrays/array-data.js';
import type { Complex } from '../../compute/arrays/elements.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { readElement, readElementSync } from '../../compute/transfers/transfers.js';
import { now } from '../../runtime/copy.js';
import type { Graph } from '../core/graph.js';
import { runGraph, type Call, type Operation } from '../core/run.js';

export type Scalar = number | bigint | Complex;

/** Work that should end within this is waited for on the spot, which is quicker than being woken. */
const BRIEF_MS = 0.25;
/** After this much of such waiting, one lets the event loop turn. */
const MOST_BLOCKED_MS = 2;
let blockedMs = 0;
/** The most bytes a millisecond that each device has been seen to reduce. Without it, a large sum on a card takes a tenth longer. */
const rates = new WeakMap<object, number>();
const LEAST_RATE = 2 ** 20;
/** The graphs that have run to their end. A driver may compile a kernel at its first launch, so no other is brief. */
const ended = new WeakSet<Graph>();

const LEASES = [SCRATCH, SCRATCH];

/** Reads each array's one element, and gives its memory back at once. */
function readAndRelease(arrays: readonly ArrayData[], mayBlock: boolean): Scalar[] | Promise<Scalar[]> {
  try {
    return mayBlock ? arrays.map(readElementSync) : Promise.all(arrays.map(readElement));
  } finally {
    for (const { storage } of arrays) storage.release();
  }
}

/**
 * Runs an operation whose one or two results have an element each, and gives what `finish` makes of those. `bytes` is what
 * it reads, if that is known.
 */
export function awaitResult<const Inputs extends readonly unknown[]>(
  stream: OpenStream,
  bytes: number | undefined,
  call: Call<Inputs>,
  operation: Operation<Inputs>,
  finish: (...values: Scalar[]) => Scalar,
): Promise<Scalar> {
  const { device, smallReads, waitlist } = stream.owner;
  const rate = rates.get(device) ?? LEAST_RATE;
  const started = now();
  const isBrief = bytes !== undefined && bytes <= rate * BRIEF_MS && blockedMs < MOST_BLOCKED_MS;
  const wasIdle = isBrief && native.isIdle(stream.queueId);
  smallReads.open(stream);
  const { graph, results } = runGraph(stream, { key: call.key, inputs: call.inputs, leases: LEASES }, operation);
  const mayBlock = wasIdle && ended.has(graph) && !waitlist.holdsUp(results);
  const reading = readAndRelease(results, mayBlock);
  if (mayBlock) blockedMs += now() - started;
  return Promise.resolve(reading).then((values) => {
    ended.add(graph);
    if (!mayBlock) blockedMs = 0;
    if (bytes !== undefined) rates.set(device, Math.max(rate, bytes / (now() - started)));
    return finish(...values);
  });
}
