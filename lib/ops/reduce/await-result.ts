// Chooses how to wait for the few elements that an operation hands to the host, such as a sum or a count.

import { native } from '../../addon/addon.js';
import { SCRATCH, type ArrayData } from '../../compute/arrays/array-data.js';
import type { Complex } from '../../compute/arrays/elements.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { readElement, readElementSync } from '../../compute/transfers/transfers.js';
import { now } from '../../runtime/copy.js';
import { hasCodeOfUser } from '../core/build.js';
import type { Graph } from '../core/graph.js';
import { runGraph, type Call, type Operation } from '../core/run.js';

export type Scalar = number | bigint | Complex;
/** What an awaited reduction gives. The method that the program calls makes a promise of it. */
export type Awaitable = Scalar | Promise<Scalar>;

/** Work that should end within this is waited for on the spot, which is quicker than being woken. */
const BRIEF_MS = 0.25;
/** After this much of such waiting, one lets the event loop turn. */
const MOST_BLOCKED_MS = 2;
let blockedMs = 0;
/** The graphs that were brief when they last began on an idle device. The user's own OpenCL C could take any time. */
const brief = new WeakSet<Graph>();

const LEASES = [SCRATCH, SCRATCH];

export interface Started {
  readonly results: ArrayData[];
  /** Reads the one element of each array. The caller calls it at once, and may then release those. */
  read(this: void, arrays: readonly ArrayData[]): Scalar[] | Promise<Scalar[]>;
}

/** Runs an operation of which the caller needs some elements. */
export function start<const Inputs extends readonly unknown[]>(
  stream: OpenStream,
  call: Call<Inputs>,
  operation: Operation<Inputs>,
): Started {
  const { smallReads, waitlist } = stream.owner;
  const started = now();
  const wasIdle = native.isIdle(stream.queueId);
  smallReads.open(stream);
  const { graph, results } = runGraph(stream, call, operation);
  const noted = (values: Scalar[], hasBlocked: boolean): Scalar[] => {
    const ms = now() - started;
    blockedMs = hasBlocked ? blockedMs + ms : 0;
    if (ms < BRIEF_MS && !graph.programs.some(hasCodeOfUser)) brief.add(graph);
    else if (wasIdle) brief.delete(graph);
    return values;
  };
  const mayBlock = wasIdle && brief.has(graph) && blockedMs < MOST_BLOCKED_MS && !waitlist.holdsUp(results);
  const read: Started['read'] = (arrays) =>
    mayBlock
      ? noted(arrays.map(readElementSync), true)
      : Promise.all(arrays.map(readElement)).then((values) => noted(values, false));
  return { results, read };
}

/** Runs an operation whose one or two results have an element each, and gives what `finish` makes of those. */
export function awaitResult<const Inputs extends readonly unknown[]>(
  stream: OpenStream,
  { key, inputs }: Call<Inputs>,
  operation: Operation<Inputs>,
  finish: (...values: Scalar[]) => Scalar,
): Awaitable {
  const { results, read } = start(stream, { key, inputs, leases: LEASES }, operation);
  try {
    const values = read(results);
    return Array.isArray(values) ? finish(...values) : values.then((it) => finish(...it));
  } finally {
    results.forEach(({ storage }) => storage.release());
  }
}
