import { native } from '../addon/addon.js';
import type { Id } from '../addon/natives.js';

/** An amount of device memory. Images, pipes and SVM allocations count as buffers. */
export interface MemoryAmount {
  bytes: number;
  buffers: number;
}

/** The device memory that this thread holds. */
export interface MemoryUsage {
  /** Held by handles, or by what the driver still needs for them. */
  inUse: MemoryAmount;
  /** Idle in pools, or in the cache of plans. */
  cached: MemoryAmount;
  /** All that the driver has been asked for and not given back. */
  allocated: MemoryAmount;
  /** The most that was ever allocated. */
  peakBytes: number;
}

export function usageOf(device?: Id): MemoryUsage {
  const { inUse, cached, withheld, peakBytes } = native.usage(device);
  const sum = (field: keyof MemoryAmount): number => inUse[field] + cached[field] + withheld[field];
  return {
    inUse: { ...inUse },
    cached: { ...cached },
    allocated: { bytes: sum('bytes'), buffers: sum('buffers') },
    peakBytes,
  };
}
