// Chooses how to wait for the one element that a reduction gives.

import { native } from '../../addon/addon.js';
import type { ArrayData } from '../../compute/arrays/array-data.js';
import type { Complex } from '../../compute/arrays/elements.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { readElement, readElementSync } from '../../compute/transfers/transfers.js';
import { now } from '../../runtime/copy.js';

export type Total = number | bigint | Complex;
type Result = Total | Promise<Total>;

/** Work that should end within this is waited for on the spot, which is quicker than being woken. */
const BRIEF_MS = 0.25;
/** After this much of such waiting, one lets the event loop turn. */
const MOST_BLOCKED_MS = 2;
let blockedMs = 0;
/** The most bytes a millisecond that each device has been seen to reduce. Without it, a large sum on a card takes a tenth longer. */
const rates = new WeakMap<object, number>();
const LEAST_RATE = 2 ** 20;

/** `work` gives its commands, which read so many `bytes` if that is known, and then reads its result with `read`. */
export async function awaitResult(
  stream: OpenStream,
  bytes: number | undefined,
  work: (read: (result: ArrayData) => Result) => Result,
): Promise<Total> {
  const { device, smallReads } = stream.owner;
  const rate = rates.get(device) ?? LEAST_RATE;
  const started = now();
  const isBrief = bytes !== undefined && bytes <= rate * BRIEF_MS;
  const mayBlock = isBrief && blockedMs < MOST_BLOCKED_MS && native.isIdle(stream.queueId);
  smallReads.open(stream);
  const pending = work(mayBlock ? readElementSync : readElement);
  if (mayBlock) blockedMs += now() - started;
  const value = await pending;
  if (!mayBlock) blockedMs = 0;
  if (bytes !== undefined) rates.set(device, Math.max(rate, bytes / (now() - started)));
  return value;
}
