// What to try when memory has run out, cheapest first, and the error when nothing helped.

import { native } from '../lifetime/addon.js';
import { codeOf, failure, type OpenCLError } from '../lifetime/errors.js';
import type { Id } from '../lifetime/natives.js';
import { observer } from '../lifetime/observer.js';
import { liveObjects } from '../lifetime/registry.js';
import { settings } from '../lifetime/settings.js';
import { MEM_OBJECT_ALLOCATION_FAILURE } from '../lifetime/status.js';
import { formatBytes } from './amounts.js';
import { clearOtherCaches } from './caches.js';
import { tally, world } from './collector.js';
import { usageOf } from './usage.js';

const WORK_TIMEOUT_MS = 5000;
const HOLDERS_SHOWN = 5;

/** Each is given the full collection, unless collecting is switched off. */
const RUNGS: readonly ((collectFully?: () => void) => unknown)[] = [
  () => undefined,
  (collectFully) => collectFully && world.collect(false),
  (collectFully) => collectFully?.(),
  () => native.waitForWork(native.followAll(), WORK_TIMEOUT_MS),
  (collectFully) => {
    clearOtherCaches();
    collectFully?.();
  },
];

/** Climbs one rung, or returns false if there is none left. */
export function climb(rung: number, collectFully?: () => void): boolean {
  if (rung >= RUNGS.length) return false;
  RUNGS[rung](collectFully);
  // Whatever a rung frees may have gone to a pool.
  native.emptyPools();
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
  const elsewhere = devices.length === 1 ? native.processBytes(devices[0]) - allocated.bytes : 0;
  const request = bytes > 0 ? `${formatBytes(bytes)} (${bytes} bytes)` : 'what the call needs';
  const reason = max === undefined ? `the driver reports ${codeOf(status)}` : `the max limit is ${formatBytes(max)}`;
  const lines = [
    `out of memory for ${request}: ${reason}. In use: ${formatBytes(inUse.bytes)} in ${inUse.buffers} buffers` +
      (elsewhere > 0 ? `, and ${formatBytes(elsewhere)} in other threads.` : '.'),
    ...largestHolders(),
    settings.release === 'atExit'
      ? `With release: 'atExit', ${formatBytes(allocated.bytes)} stay allocated until releaseAll().`
      : `Release something and try again${max === undefined ? '' : ', or raise the limit with setMemoryLimits'}.`,
  ];
  return failure(MEM_OBJECT_ALLOCATION_FAILURE, lines.join('\n'));
}
