import { native } from '../addon/addon.js';
import { callable, integer } from '../errors/check.js';
import { awaitDeliveries, onDelivery, stayForCallbacks } from '../lifetime/deliveries.js';
import { begin, failure } from '../errors/errors.js';
import {
  blankHandle,
  created,
  extrasOf,
  idOf,
  keepForCallbacks,
  own,
  release,
  retain,
  type Context,
  type Event,
  type KeptEvent,
  type Queue,
} from '../lifetime/handle.js';
import type { Id, Ticket } from '../addon/natives.js';
import { newUserEvent } from '../addon/quick.js';
import { EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, INVALID_VALUE } from '../errors/status.js';
import { idsOf, issued, on, type EventIf, type On, type WaitList } from './command.js';
import * as cl from './constants.js';
import { decoder, object, objectOrNull, queries, timestamp, u32, type Decoder, type Results } from './info.js';

/** The command types of events whose command reached the driver as another. */
export const disguised = new WeakMap<object, number>();

const commandType: Decoder<number> = decoder(
  (family, id, extra, name) => disguised.get(native.existingHandle(id) ?? {}) ?? u32(family, id, extra, name),
);
const executionStatus: Decoder<number> = decoder((_, id) => native.eventStatus(id));

const EVENT_INFO = {
  [cl.EVENT_COMMAND_QUEUE]: objectOrNull('queue'),
  [cl.EVENT_CONTEXT]: object('context'),
  [cl.EVENT_COMMAND_TYPE]: commandType,
  [cl.EVENT_REFERENCE_COUNT]: u32,
  [cl.EVENT_COMMAND_EXECUTION_STATUS]: executionStatus,
};
const askEvent = queries('event', EVENT_INFO);

/** The result of each `getEventInfo` parameter. */
export type EventInfo = Results<typeof EVENT_INFO>;

/** `clGetEventInfo`. */
export function getEventInfo<Name extends keyof EventInfo>(event: Event, name: Name): EventInfo[Name] {
  begin('getEventInfo');
  return askEvent(idOf(event, 'event'), name);
}

const PROFILING_INFO = {
  [cl.PROFILING_COMMAND_QUEUED]: timestamp,
  [cl.PROFILING_COMMAND_SUBMIT]: timestamp,
  [cl.PROFILING_COMMAND_START]: timestamp,
  [cl.PROFILING_COMMAND_END]: timestamp,
  [cl.PROFILING_COMMAND_COMPLETE]: timestamp,
};
const askEventProfiling = queries('profiling', PROFILING_INFO);

/** The result of each `getEventProfilingInfo` parameter. */
export type EventProfilingInfo = Results<typeof PROFILING_INFO>;

/** `clGetEventProfilingInfo`. */
export function getEventProfilingInfo<Name extends keyof EventProfilingInfo>(
  event: Event,
  name: Name,
): EventProfilingInfo[Name] {
  begin('getEventProfilingInfo');
  return askEventProfiling(idOf(event, 'event'), name);
}

/** `clCreateUserEvent`. Releasing it unset fails the commands behind it. */
export function createUserEvent(context: Context): Event {
  begin('createUserEvent');
  const event = blankHandle('event');
  return created(event, newUserEvent(event, idOf(context, 'context')));
}

/** `clSetUserEventStatus`: `cl.COMPLETE`, or a negative number to fail the commands behind it. */
export function setUserEventStatus(event: Event, status: number): void {
  begin('setUserEventStatus');
  native.setUserEventStatus(idOf(event, 'event'), integer(status, 'status', -(2 ** 31), 2 ** 31 - 1));
  keepForCallbacks(event);
  stayForCallbacks();
}

/** `clWaitForEvents`. It throws, and does not hang, if one waits for a user event that is not set. */
export function waitForEvents(events: readonly Event[]): void {
  begin('waitForEvents');
  native.waitForEvents(idsOf(events, 'event', 'events'));
}

export function throwIfFailed(outcome: number): void {
  if (outcome >= 0) return;
  throw failure(
    EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
    `a command or an event that it waited for failed with status ${outcome}`,
  );
}

/** Flushes, and resolves when all the events are complete or rejects when one fails. The event loop runs meanwhile. */
export async function waitForEventsAsync(events: readonly Event[]): Promise<void> {
  begin('waitForEventsAsync');
  return awaitDeliveries(native.watchEvents(idsOf(events, 'event', 'events'), cl.COMPLETE), throwIfFailed);
}

/** `clSetEventCallback`. The callback runs once, on the JavaScript thread, with a negative status if the event failed. */
export function setEventCallback<T = undefined>(
  event: Event,
  status: number,
  callback: (event: Event, status: number, userData: T) => void,
  userData?: T,
): void {
  begin('setEventCallback');
  const id = idOf(event, 'event');
  callable(callback, 'callback');
  const [ticket] = native.watchEvents([id], integer(status, 'status', -(2 ** 31), 2 ** 31 - 1));
  callBack(ticket, keptUnlessUnset(event, id), callback, userData as T);
  stayForCallbacks();
}

/** Apart from its caller, so that the listener has no other way to the event. */
function callBack<T>(
  ticket: Ticket,
  kept: KeptEvent,
  callback: (event: Event, status: number, userData: T) => void,
  userData: T,
): void {
  onDelivery(ticket, (reached) => callback(kept.event ?? own(blankHandle('event'), -kept.id as Id), reached, userData));
}

/** A callback keeps its event, but not an unset user event: if it did, one that nobody can set would stay for ever. */
function keptUnlessUnset(event: Event, id: Id): KeptEvent {
  if (!native.isUnsetUserEvent(id)) return { id, event };
  return (extrasOf(event).keptEvent ??= { id, event: undefined });
}

function synchronize<W extends boolean>([q, waits, event]: On, barrier: boolean): EventIf<W> {
  return issued(event, native.marker(q, waits, event, barrier));
}

/** `clEnqueueMarkerWithWaitList`. It always returns its event. */
export function enqueueMarkerWithWaitList(queue: Queue, waitList?: WaitList, _wantEvent?: boolean): Event {
  return synchronize<true>(on('enqueueMarkerWithWaitList', queue, waitList, true), false);
}

/** `clEnqueueBarrierWithWaitList`. */
export function enqueueBarrierWithWaitList<W extends boolean = false>(
  queue: Queue,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  return synchronize(on('enqueueBarrierWithWaitList', queue, waitList, wantEvent), true);
}

/** `clEnqueueMarker`, of OpenCL 1.1. */
export function enqueueMarker(queue: Queue): Event {
  return synchronize<true>(on('enqueueMarker', queue, null, true), false);
}

/** `clEnqueueBarrier`, of OpenCL 1.1. */
export function enqueueBarrier(queue: Queue): void {
  synchronize(on('enqueueBarrier', queue, null, false), true);
}

/** `clEnqueueWaitForEvents`, of OpenCL 1.1. */
export function enqueueWaitForEvents(queue: Queue, events: readonly Event[]): void {
  const command = on('enqueueWaitForEvents', queue, events, false);
  if (!command[1]?.length) throw failure(INVALID_VALUE, 'events is empty');
  synchronize(command, true);
}

/** One `clRetainEvent`. */
export function retainEvent(event: Event): void {
  begin('retainEvent');
  retain(event, 'event');
}

/** One `clReleaseEvent`, at once. The last one kills the handle. */
export function releaseEvent(event: Event): void {
  begin('releaseEvent');
  release(event, 'event');
}
