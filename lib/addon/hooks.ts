// Each folder imports only from those below it. Where one must call up, it calls one of these, which `wiring.ts` sets.

import type { Id } from './natives.js';

export interface Hooks {
  /** The driver has news, or there is work to watch. */
  wake(): void;
  /** A call needs memory: returns whether to run it again. A `status` of 0 asks leave before the driver is tried. */
  recover(status: number, failures: number, context: Id, bytes: number): boolean;
  /** Called at each tick of the timer while a promise waits for nothing but user events. */
  onStalled(ticks: number): void;
  /** Another thread may be waiting for memory. */
  answerOtherThreads(): void;
  onLimitsChanged(device: Id): void;
  /** The end of a message about a dead handle. */
  whereReleased(id: Id): string;
  countCachedPrograms(): number;
  trimProgramCaches(limit: number): void;
  /** Each plan of a transform has one buffer. `all` also counts the pages of error flags. */
  countCachedBuffers(root?: Id): Record<'plans' | 'all', { bytes: number; buffers: number }>;
  /** Evicts plans down to a count, or to the cache's limits, and closes the pages of error flags. */
  trimCachedBuffers(limit?: number): void;
  discardProfiles(): void;
  /** Gives the commands that wait for builds to their queues, as far as the builds end in time. */
  finishWaiting(): void;
  /** The new memory that those commands have taken. */
  bytesBehindBuilds(): number;
  /** Those commands, and the buffers that only they still need. */
  countWaiting(root?: Id): { bytes: number; buffers: number; commands: number };
}

export const hooks = {} as Hooks;
