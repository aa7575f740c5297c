// Brings the driver's callbacks to promises and user callbacks. One timer keeps the process alive while something
// is awaited, and looks for the ends that a driver fails to report.

import { native } from '../addon/addon.js';
import { builtin } from '../runtime/builtin.js';
import { every, nextTick, now, setImmediate } from '../runtime/copy.js';
import { current, OpenCLError } from '../errors/errors.js';
import { hooks } from '../addon/hooks.js';
import type { Ticker } from '../runtime/keeper.js';
import { Outlook, type Id, type Ticket } from '../addon/natives.js';
import { observer } from './observer.js';
import { INVALID_OPERATION } from '../errors/status.js';

const POLL_MS = 100;

type Listener = (status: number, linked: Id | undefined, message: string | undefined) => void;

const listeners = new Map<Ticket, Listener>();
/** A function that cancels it, for each wait that is pending. */
const waits = new Set<() => void>();
let timer: Ticker | undefined;
let needsLastLook = false;

let stalledTicks = 0;

/** A listener may wait for another delivery, which may be among those that came with its own. */
const arrived: ReturnType<typeof native.deliveries>[number][] = [];

function deliver(thorough: boolean): void {
  for (const delivery of native.deliveries(thorough)) arrived.push(delivery);
  for (let next; (next = arrived.shift());) {
    const [ticket, status, linked, message] = next;
    const listener = listeners.get(ticket);
    // Only a context's errors come with a message, and only they come more than once.
    if (message === undefined) listeners.delete(ticket);
    listener?.(status, linked, message);
  }
  hooks.answerOtherThreads();
  observer?.swept();
  const outlook = native.outlook();
  if (thorough) {
    stalledTicks = waits.size > 0 && outlook !== Outlook.running ? stalledTicks + 1 : 0;
    if (stalledTicks > 0) hooks.onStalled(stalledTicks);
  }
  if (waits.size > 0 || outlook === Outlook.running) startTimer().ref();
  else if (outlook !== Outlook.idle) startTimer().unref();
  else if (!thorough) timer?.unref();
  else {
    timer?.stop();
    timer = undefined;
  }
}

function startTimer(): Ticker {
  return (timer ??= every(POLL_MS, poll));
}

function poll(): void {
  deliver(true);
}

export function wake(): void {
  deliver(false);
}

/** Keeps the process alive until the next look, because a watched command may have been let go. */
export function stayForCallbacks(): void {
  if (listeners.size > 0) startTimer().ref();
}

/** Calls `listener` on a tick of its own, so that what it throws is an ordinary uncaught exception. */
export function onDelivery(ticket: Ticket, listener: Listener): void {
  const inCallersContext = builtin('node:async_hooks').AsyncResource.bind(listener);
  listeners.set(ticket, (...news) => nextTick(() => inCallersContext(...news)));
  needsLastLook = true;
}

/** The driver's news does not keep the event loop alive, so some may have come just as the loop ran dry. */
export function lastLook(): void {
  if (needsLastLook) deliver(true);
}

type Finish<T> = (status: number, linked?: Id) => T;

/**
 * Calls `finish` once all tickets are in or as soon as one fails, and `fail` if that throws or the wait is cancelled. Unlike
 * a promise's reactions, neither is then kept until the event loop turns.
 */
export function expectDeliveries(tickets: readonly Ticket[], finish: Finish<void>, fail: (error: Error) => void): void {
  const { call } = current;
  let left = tickets.length;
  const end = (): void => {
    waits.delete(cancel);
    for (const ticket of tickets) listeners.delete(ticket);
  };
  const cancel = (): void => {
    end();
    fail(new OpenCLError(call, INVALID_OPERATION, 'releaseAll() was called while this was pending'));
  };
  const listener: Listener = (status, linked) => {
    if (--left > 0 && status >= 0) return;
    end();
    current.call = call;
    try {
      finish(status, linked);
    } catch (error) {
      fail(error as Error);
    }
  };
  for (const ticket of tickets) listeners.set(ticket, listener);
  waits.add(cancel);
  startTimer().ref();
}

/** Settles with what `finish` returns or throws. */
export function awaitDeliveries<T>(tickets: readonly Ticket[], finish: Finish<T>): Promise<T> {
  return new Promise((resolve, reject) => expectDeliveries(tickets, (...news) => resolve(finish(...news)), reject));
}

let polled: { ticket: Ticket; until: number } | undefined;

function lookForHurried(): void {
  const { ticket, until } = polled as NonNullable<typeof polled>;
  if (listeners.has(ticket) && native.checkOldestWatches()) deliver(false);
  if (listeners.has(ticket) && now() < until) setImmediate(lookForHurried);
  else polled = undefined;
}

/** Looks for a ticket at each turn of the event loop for a moment, since news by way of another thread takes longer. */
export function pollBriefly(ticket: Ticket, longestMs = 1): void {
  if (!polled) setImmediate(lookForHurried);
  polled = { ticket, until: now() + longestMs };
}

export function forgetPending(): void {
  waits.clear();
  listeners.clear();
}

export function rejectPending(): void {
  for (const cancel of waits) cancel();
}
