// What to try when memory has run out, cheapest first, and the error when nothing helped.

import { native } from '../addon/addon.js';
import { codeOf, failure, type OpenCLError } from '../errors/errors.js';
import type { Id } from '../addon/natives.js';
import { observer } from '../lifetime/observer.js';
import { liveObjects } from '../lifetime/registry.js';
import { settings } from '../lifetime/settings.js';
import { MEM_OBJECT_ALLOCATION_FAILURE, OUT_OF_RESOURCES } from '../errors/status.js';
import { now } from '../runtime/copy.js';
import { formatBytes } from './amounts.js';
import { clearOtherCaches } from './caches.js';
import type { Pacer } from './pacer.js';
import { tally } from './world.js';
import { hooks } from '../addon/hooks.js';
import { usageOf } from './usage.js';

const WORK_TIMEOUT_MS = 5000;
const THREADS_TIMEOUT_MS = 3000;
const LATE_FREE_MS = 100;
const HOLDERS_SHOWN = 5;
/** No call fails for want of less device memory than this. */
const NEGLIGIBLE_BYTES = 2 ** 20;
const OTHER_CAUSES =
  'an earlier kernel went out of bounds or ran for too long, the work-group is too large for the ' +
  "kernel's registers or private arrays, or other programs have filled the device";

interface Shortage {
  devices: readonly Id[];
  /** The usage at which the request would fit, or 0 if only the driver knows. */
  enough: number;
  /** Missing if collecting is switched off. */
  pacer: Pacer | undefined;
}

function heldByOtherThreads(device: Id): number {
  const { allocated } = usageOf(device);
  return native.processBytes(device) - allocated.bytes - native.usage(device).pending.bytes;
}

/** A driver may free a released buffer later, on a thread of its own, and nothing tells when it has. */
function outwaitLateFrees(): void {
  // Not `Atomics.wait`, which Electron's renderer forbids.
  for (const until = now() + LATE_FREE_MS; now() < until;);
}

const RUNGS: readonly ((shortage: Shortage) => unknown)[] = [
  () => hooks.finishWaiting(),
  ({ pacer }) => pacer?.collectYoung(),
  ({ pacer }) => pacer?.collectFully(),
  () => native.waitForWork(WORK_TIMEOUT_MS),
  ({ devices, enough, pacer }) => {
    clearOtherCaches();
    pacer?.collectFully();
    native.emptyPools();
    for (const device of devices) {
      if (heldByOtherThreads(device) > 0) native.waitForOtherThreads(device, enough, THREADS_TIMEOUT_MS);
    }
  },
];

/** The rung that collects all garbage. */
export const FULL_COLLECTION = 2;

/**
 * Whether a failure has some other cause than the memory that this process holds. Drivers report `OUT_OF_RESOURCES`
 * for a full device, but also for most things that go wrong in a kernel.
 */
export function hasOtherCause(status: number, bytes: number, devices: readonly Id[]): boolean {
  const isNearlyEmpty = (device: Id): boolean => native.processBytes(device) + bytes < NEGLIGIBLE_BYTES;
  return status === OUT_OF_RESOURCES && devices.every(isNearlyEmpty);
}

export function notForLackOfMemory(status: number, devices: readonly Id[]): OpenCLError {
  const held = formatBytes(devices.reduce((sum, device) => sum + native.processBytes(device), 0));
  return failure(status, `this process holds only ${held} of device memory. It is likely that ${OTHER_CAUSES}`);
}

/** Climbs one rung, or returns false if there is none left. */
export function climb(rung: number, shortage: Shortage): boolean {
  if (rung >= RUNGS.length) return false;
  RUNGS[rung](shortage);
  // Whatever a rung frees may have gone to a pool, or may still be in use by commands.
  native.emptyPools();
  native.waitForPendingMemory();
  if (rung === RUNGS.length - 1 && shortage.enough === 0) outwaitLateFrees();
  tally.retries++;
  observer?.happened('retry');
  return true;
}

function largestHolders(): string[] {
  const holders = liveObjects().filter(({ bytes }) => bytes > 0);
  const lines = holders
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, HOLDERS_SHOWN)
    .map(({ id, kind, bytes, label, stack }) => {
      const site = stack?.split('\n', 1)[0].trim() ?? '';
      return `  ${formatBytes(bytes)} ${kind} ${label === undefined ? `#${id}` : JSON.stringify(label)} ${site}`.trimEnd();
    });
  if (holders.length > HOLDERS_SHOWN) lines.push(`  and ${holders.length - HOLDERS_SHOWN} more`);
  return lines.length > 0 ? ['Largest holders:', ...lines] : [];
}

/** `max` is given if the request broke that limit, and not the device's. */
export function exhausted(status: number, bytes: number, devices: readonly Id[], max?: number): OpenCLError {
  const { inUse, allocated } = usageOf(devices.length === 1 ? devices[0] : undefined);
  const elsewhere = devices.length === 1 ? heldByOtherThreads(devices[0]) : 0;
  const request = bytes > 0 ? `${formatBytes(bytes)} (${bytes} bytes)` : 'what the call needs';
  const reason = max === undefined ? `the driver reports ${codeOf(status)}` : `the max limit is ${formatBytes(max)}`;
  const lines = [
    `out of memory for ${request}: ${reason}. In use: ${formatBytes(inUse.bytes)} in ${inUse.buffers} buffers` +
      (elsewhere > 0 ? `, and ${formatBytes(elsewhere)} in other threads.` : '.'),
    ...largestHolders(),
    settings.release === 'atExit'
      ? `With release: 'atExit', ${formatBytes(allocated.bytes)} stay allocated until releaseAll().`
      : `Release something and try again${max === undefined ? '' : ', or raise the limit with setMemoryLimits'}.`,
    ...(status === OUT_OF_RESOURCES ? [`The driver may also mean that ${OTHER_CAUSES}.`] : []),
  ];
  return failure(MEM_OBJECT_ALLOCATION_FAILURE, lines.join('\n'));
}
