// Connects the policy to the addon, which asks before a create when an alarm has gone off, and after a failed one.

import { native } from '../addon/addon.js';
import { hooks } from '../addon/hooks.js';
import { keeper } from '../runtime/copy.js';
import type { Id } from '../addon/natives.js';
import { vitestWorker } from '../runtime/runners.js';
import { settings } from '../lifetime/settings.js';
import { MEM_OBJECT_ALLOCATION_FAILURE } from '../errors/status.js';
import { fitPoolsToStep } from './caches.js';
import { climb, exhausted, FULL_COLLECTION, hasOtherCause, notForLackOfMemory } from './ladder.js';
import { Limiter } from './limiter.js';
import { limitsOf } from './limits.js';
import { LEAST_STEP, Pacer } from './pacer.js';
import { usageOf } from './usage.js';
import { Watch } from './watch.js';
import { world } from './world.js';

/** What the pools may hold together as another is made. */
const POOLED_AT_OPEN = 64 * 2 ** 20;

let thePacer: Pacer | undefined;
let theWatch: Watch | undefined;
const limiters = new Map<Id, Limiter>();

function pacer(): Pacer {
  return (thePacer ??= new Pacer(world));
}

function watch(): Watch {
  return (theWatch ??= new Watch(pacer(), mayCollect, askAtNextCreate));
}

function mayCollect(): boolean {
  return settings.autoCollect && settings.release === 'immediate';
}

export function collectFully(): void {
  pacer().collectFully();
}

/**
 * Runs any collection that is due before a large object's handle is made. A handle that met the collection of its own
 * create would be promoted by the next, since the loop's variable still holds it then, and only a full one would free it.
 */
export function makeRoom(near: Id, bytes: number): void {
  if (bytes >= LEAST_STEP / 32) native.admit(near);
}

/**
 * Runs before an `open()`. The pools of earlier ones may have been dropped, which only a collection could tell, and
 * released memory earns no collection.
 */
export function makeRoomForPool(): void {
  if (usageOf().cached.bytes > POOLED_AT_OPEN) native.emptyPools();
}

function askAtNextCreate(): void {
  native.setStep(0, 0);
  for (const device of limiters.keys()) native.armAccount(device, 0, 0);
}

/** Has the policy act on settings that have changed. */
export function reconsider(): void {
  askAtNextCreate();
  theWatch?.start();
}

let hasAsked = false;
let lastTestFile: string | undefined;

/**
 * What an ended test file held is old, so only a full collection finds it. If it had a copy of the library to itself,
 * that has no pacer running either, and V8 does not know what it weighs.
 */
function collectAfterEarlierFiles(): void {
  const file = vitestWorker()?.filepath;
  const isDue = hasAsked ? file !== lastTestFile : keeper.hasOtherCopies();
  [hasAsked, lastTestFile] = [true, file];
  if (isDue) collectFully();
}

function admit(context: Id, bytes: number): void {
  const devices = context === 0 ? [] : native.rootDevices(context);
  const limits = devices.map(limitsOf);
  answerOtherThreads();
  if (mayCollect()) {
    collectAfterEarlierFiles();
    const { rise } = native.gauge();
    const { step } = pacer();
    const cardRoom = limits.length > 0 ? Math.min(...limits.map((limit) => limit.cardRoom)) : 0;
    // Before the collection, so that the pool can hold what that frees.
    if (cardRoom > 0) fitPoolsToStep(Math.min(Math.max(step.bytes, rise.bytes), 2 * cardRoom));
    // A collection could not free what waiting commands keep, and would promote it.
    const bytes = step.bytes + hooks.bytesBehindBuilds();
    if (bytes > step.bytes) pacer().ignoreNextSurvivors();
    if (rise.bytes >= bytes || rise.overhead >= step.overhead) pacer().onStep(cardRoom);
    else native.setStep(bytes, step.overhead);
    watch().start();
  } else {
    native.armGauge(Infinity, Infinity);
  }
  if (limits.length > 0) native.allowPendingBytes(Math.min(...limits.map((limit) => limit.pending)));
  if (bytes > 0) for (const device of devices) applyLimits(device, bytes);
}

function drain(): void {
  native.emptyPools();
  native.waitForPendingMemory();
}

function applyLimits(device: Id, bytes: number): void {
  const limits = limitsOf(device);
  const used = (): number => native.processBytes(device);
  let limiter = limiters.get(device);
  if (!limiter) limiters.set(device, (limiter = new Limiter(pacer(), { bytes: used, drain })));
  if (mayCollect()) limiter.onRequest(bytes, limits);
  const [above, below] = mayCollect() ? limiter.thresholds(limits) : [limits.max, 0];
  native.armAccount(device, above, below);
  const shortage = { devices: [device], enough: limits.max - bytes, pacer: mayCollect() ? pacer() : undefined };
  for (let rung = 0; used() + bytes > limits.max; rung++) {
    if (bytes > limits.max || !climb(rung, shortage)) {
      throw exhausted(MEM_OBJECT_ALLOCATION_FAILURE, bytes, [device], limits.max);
    }
  }
}

export function recover(status: number, failures: number, context: Id, bytes: number): boolean {
  if (status === 0) {
    admit(context, bytes);
    return true;
  }
  const devices = native.rootDevices(context);
  const shortage = { devices, enough: 0, pacer: mayCollect() ? pacer() : undefined };
  if (hasOtherCause(status, bytes, devices)) {
    // Dropped contexts, queues and events hold resources that are not counted in bytes, so one collection is tried.
    if (failures === 0) return climb(FULL_COLLECTION, shortage);
    throw notForLackOfMemory(status, devices);
  }
  if (climb(failures, shortage)) return true;
  throw exhausted(status, bytes, devices);
}

/** Gives back this thread's garbage and idle pools, if another thread lacks memory. */
export function answerOtherThreads(): void {
  if (!native.isMemoryWanted()) return;
  if (mayCollect()) collectFully();
  native.answerMemoryRequests();
}

export function onLimitsChanged(device: Id): void {
  limiters.delete(device);
  native.armAccount(device, 0, 0);
}

/**
 * A promise that waits for a user event whose handle was dropped ends only when that handle is collected, and an
 * idle process never collects. So hurry the next look after 1.6 s, 3.2 s, 6.4 s and so on.
 */
export function onStalled(ticks: number): void {
  if (ticks >= 16 && (ticks & (ticks - 1)) === 0 && mayCollect()) watch().hurry();
}
