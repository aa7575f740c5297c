// Connects the policy to the addon, which asks before a create when an alarm has gone off, and after a failed one.

import { clearInterval, setInterval } from 'node:timers';
import { native } from '../lifetime/addon.js';
import type { Id } from '../lifetime/natives.js';
import { settings } from '../lifetime/settings.js';
import { MEM_OBJECT_ALLOCATION_FAILURE } from '../lifetime/status.js';
import { world } from './collector.js';
import { climb, exhausted } from './ladder.js';
import { limitsOf } from './limits.js';
import { Limiter, Pacer, STEP } from './policy.js';

const QUIET_MS = 1000;
/** A last collection that costs more than this must have a step's worth of growth to look for. */
const QUIET_BUDGET_MS = 20;
const DRAIN_TIMEOUT_MS = 2000;

let pacer: Pacer | undefined;
const limiters = new Map<Id, Limiter>();

function getPacer(): Pacer {
  return (pacer ??= new Pacer(world));
}

function mayCollect(): boolean {
  return settings.autoCollect && settings.release === 'immediate';
}

export function collectFully(): void {
  getPacer().full();
}

/**
 * Runs any collection that is due before a large object's handle is made. A handle that met the collection of its own
 * create would be promoted by the next, since the loop's variable still holds it then, and only a full one would free it.
 */
export function makeRoom(near: Id, bytes: number): void {
  if (bytes >= STEP) native.admit(near);
}

/** Sends the next create to the policy, with whatever settings then hold. */
export function reconsider(): void {
  native.armGauge(0, 0, 0);
  for (const device of limiters.keys()) native.armAccount(device, 0, 0);
  resting = true;
}

/** The gauge goes off at the next create, however small, to start the watch for the end of a burst. */
let resting = true;
let restingWeight = 0;
let quietTimer: NodeJS.Timeout | undefined;

function watchForQuiet(): void {
  let seen = -1;
  quietTimer ??= setInterval(() => {
    const { weight, serial } = native.gauge();
    if (serial !== seen) return void (seen = serial);
    clearInterval(quietTimer);
    quietTimer = undefined;
    const growth = weight - Math.min(restingWeight, weight);
    const worthIt = getPacer().fullMs <= QUIET_BUDGET_MS ? weight > 0 : growth >= STEP / 2;
    if (worthIt && mayCollect()) collectFully();
    restingWeight = worthIt ? world.weight() : weight - growth;
    reconsider();
  }, QUIET_MS).unref();
}

let undrained = 0;
let lastFence = 0;

/**
 * A released buffer stays in the driver until its commands have run, so a loop that never waits could get any
 * distance ahead of the device. After each `allowance` of collected bytes it waits for the work before the previous one.
 */
function letDeviceCatchUp(freed: number, allowance: number): void {
  undrained += freed;
  if (undrained < allowance) return;
  undrained = 0;
  native.waitForWork(lastFence, DRAIN_TIMEOUT_MS);
  lastFence = native.followAll();
}

function admit(context: Id, bytes: number): void {
  const { weight, floor, bytesInUse, headStart } = native.gauge();
  const devices = context === 0 ? [] : native.rootDevices(context);
  if (!mayCollect()) {
    native.armGauge(Infinity, Infinity, 0);
  } else if (weight - floor + headStart >= STEP) {
    const { step, ceiling, delayMs } = getPacer().onGrowth(weight - floor);
    native.armGauge(step, ceiling, delayMs);
  } else if (resting) {
    native.armGauge(STEP, 0, 0);
  }
  if (mayCollect()) watchForQuiet();
  restingWeight = Math.min(restingWeight, floor);
  resting = false;
  if (bytes > 0) for (const device of devices) applyLimits(device, bytes);
  const capacity = Math.min(...devices.map((device) => limitsOf(device).capacity));
  letDeviceCatchUp(bytesInUse - native.gauge().bytesInUse, capacity / 64);
}

function applyLimits(device: Id, bytes: number): void {
  const limits = limitsOf(device);
  const used = (): number => native.processBytes(device);
  let limiter = limiters.get(device);
  if (!limiter) limiters.set(device, (limiter = new Limiter(world, getPacer(), used)));
  if (mayCollect()) limiter.onRequest(bytes, limits);
  const [above, below] = mayCollect() ? limiter.thresholds(limits) : [limits.max, 0];
  native.armAccount(device, above, below);
  for (let rung = 0; used() + bytes > limits.max; rung++) {
    if (bytes > limits.max || !climb(rung, mayCollect() ? collectFully : undefined)) {
      throw exhausted(MEM_OBJECT_ALLOCATION_FAILURE, bytes, [device], limits.max);
    }
  }
}

export function recover(status: number, failures: number, context: Id, bytes: number): boolean {
  if (status === 0) admit(context, bytes);
  else if (!climb(failures, mayCollect() ? collectFully : undefined)) {
    throw exhausted(status, bytes, native.rootDevices(context));
  }
  return true;
}

export function onLimitsChanged(device: Id): void {
  limiters.delete(device);
  native.armAccount(device, 0, 0);
}

/**
 * A promise that waits for a user event whose handle was dropped ends only when that handle is collected, and an
 * idle process never collects. So look after 1.6 s, 3.2 s, 6.4 s and so on.
 */
export function onStalled(ticks: number): void {
  if (ticks >= 16 && (ticks & (ticks - 1)) === 0 && mayCollect()) collectFully();
}
