import { native } from '../addon/addon.js';
import { options, outOfRange, size } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { NO_ID, type Device } from '../lifetime/handle.js';
import { hooks } from '../addon/hooks.js';
import { parseAmount } from './amounts.js';
import { cacheLimits, choosePoolLimit, clearOtherCaches, externalCaches, type CacheLimits } from './caches.js';
import { limitsOf, rootOf } from './limits.js';
import { collectFully } from './pressure.js';
import { unsettledReads } from './unsettled-reads.js';
import { usageOf, type MemoryAmount, type MemoryUsage } from './usage.js';
import { tally } from './world.js';

/** What `memoryInfo` returns. */
export interface MemoryInfo extends MemoryUsage {
  /**
   * What only unfinished commands still keep: released buffers and SVM that they use, the host arrays that they or their promises hold,
   * and the commands themselves. The device memory among it counts against the limits, and is not in `allocated`.
   */
  pending: { bytes: number; buffers: number; commands: number };
  /** The device memory of every thread together, pending memory included. This is what the limits are compared with. */
  process: { bytes: number };
  /** The garbage collections that the library has asked for, young and full. */
  collections: number;
  /** The full ones among them. */
  fullCollections: number;
  /** The times that a request was tried again for lack of memory. */
  retries: number;
  /** The cached programs, the idle pool bytes, the plans of transforms, the names given to `registerCache`, and the bounds of each `open()`. */
  caches: {
    programs: number;
    poolBytes: number;
    plans: number;
    planBytes: number;
    registered: string[];
    limits: { programs: number; poolBytes: number; plans: number; planBytes: number };
  };
  /** In bytes, or null for none. Without a device, the lowest of all devices seen so far. */
  limits: { trigger: number | null; high: number | null; max: number | null };
}

/** The device memory that this thread holds on one device, or on all. */
export function memoryInfo(device?: Device): MemoryInfo {
  begin('memoryInfo');
  native.settle();
  const root = device == null ? undefined : rootOf(device);
  const roots = root === undefined ? native.rootDevices(NO_ID) : [root];
  const all = (roots.length > 0 ? roots : [NO_ID]).map(limitsOf);
  const lowest = (name: 'trigger' | 'high' | 'max'): number | null => {
    const limit = Math.min(...all.map((limits) => limits[name]));
    return limit === Infinity ? null : limit;
  };
  const pending = { ...native.pending(root) };
  // The array of a read whose command still runs is counted already.
  const reads = unsettledReads(root);
  const onDevice = native.usage(root).pending;
  pending.bytes = Math.max(pending.bytes, onDevice.bytes + reads.bytes);
  pending.buffers = Math.max(pending.buffers, onDevice.buffers + reads.buffers);
  const usage = usageOf(root);
  const waiting = hooks.countWaiting(root);
  for (const field of ['bytes', 'buffers'] as const) {
    usage.inUse[field] -= waiting[field];
    usage.allocated[field] -= waiting[field];
    pending[field] += waiting[field];
  }
  pending.commands += waiting.commands;
  const { plans, all: kept } = hooks.countCachedBuffers(root);
  const beside = ({ bytes, buffers }: MemoryAmount, sign: number): MemoryAmount => ({
    bytes: bytes + sign * kept.bytes,
    buffers: buffers + sign * kept.buffers,
  });
  const { programs, poolBytes, planBytes } = cacheLimits;
  return {
    ...usage,
    inUse: beside(usage.inUse, -1),
    cached: beside(usage.cached, 1),
    pending,
    process: { bytes: native.processBytes(root) },
    ...tally,
    caches: {
      programs: hooks.countCachedPrograms(),
      poolBytes: usage.cached.bytes,
      plans: plans.buffers,
      planBytes: plans.bytes,
      registered: [...externalCaches].map(({ name }) => name),
      limits: { programs, poolBytes, plans: cacheLimits.plans, planBytes },
    },
    limits: { trigger: lowest('trigger'), high: lowest('high'), max: lowest('max') },
  };
}

/** Empties every cache, collects garbage and releases what it held, before returning. Returns the memory freed. */
export function reclaim(): MemoryAmount {
  begin('reclaim');
  hooks.finishWaiting();
  const before = usageOf().allocated;
  clearOtherCaches();
  collectFully();
  native.emptyPools();
  native.waitBriefly();
  native.emptyPools();
  native.trimHeap();
  const after = usageOf().allocated;
  return { bytes: Math.max(0, before.bytes - after.bytes), buffers: Math.max(0, before.buffers - after.buffers) };
}

function checkBytes(given: number | string | undefined, name: string): number | undefined {
  if (given === undefined) return undefined;
  const bytes = typeof given === 'string' ? parseAmount(given, name)(NaN) : size(given, name);
  if (Number.isSafeInteger(bytes)) return bytes;
  throw outOfRange(name, "a number of bytes or a size such as '512m'", given);
}

/** Bounds the caches and the pool of each `open()`, evicting at once. A limit of 0 turns that cache off. */
export function setCacheLimits(limits: CacheLimits): void {
  begin('setCacheLimits');
  const given = options(limits, 'limits', ['programs', 'poolBytes', 'plans', 'planBytes']);
  const [poolBytes, planBytes] = (['poolBytes', 'planBytes'] as const).map((name) => checkBytes(given[name], name));
  const [programs, plans] = (['programs', 'plans'] as const).map((name) =>
    given[name] === undefined ? undefined : size(given[name], name),
  );
  if (programs !== undefined) cacheLimits.programs = cacheLimits.operations = programs;
  if (poolBytes !== undefined) choosePoolLimit(poolBytes);
  cacheLimits.plans = plans ?? cacheLimits.plans;
  cacheLimits.planBytes = planBytes ?? cacheLimits.planBytes;
  hooks.trimCachedBuffers();
  if (programs === undefined) return;
  const cached = hooks.countCachedPrograms();
  hooks.trimProgramCaches(programs);
  // An evicted program's kernels go on working for whoever has them, so only a collection finds those that nobody has.
  if (hooks.countCachedPrograms() < cached) collectFully();
}
