import { native } from '../addon/addon.js';
import { boolean, callable, size } from '../errors/check.js';
import { onDelivery } from '../lifetime/deliveries.js';
import { begin, failure } from '../errors/errors.js';
import { releaseAtExit } from '../lifetime/exit.js';
import {
  created,
  idOf,
  release,
  retain,
  blankHandle,
  type Context,
  type Device,
  type Platform,
} from '../lifetime/handle.js';
import type { Id, Ticket } from '../addon/natives.js';
import * as status from '../errors/status.js';
import { idsOf } from './command.js';
import * as cl from './constants.js';
import { onDestruction, type DestructorCallback } from './destructors.js';
import { getDeviceInfo } from './device.js';
import { objects, properties, queries, u32, type Decoder, type Results } from './info.js';
import { pairsOf } from './properties.js';

/** Flat pairs: `cl.CONTEXT_PLATFORM` and a platform, or `cl.CONTEXT_INTEROP_USER_SYNC` and a boolean. */
export type ContextProperties = readonly (number | boolean | Platform)[] | null;

const contextProperties: Decoder<(number | Platform)[]> = (family, id, extra, name) => {
  const values = properties(family, id, extra, name);
  const platform = (): Platform =>
    getDeviceInfo(objects('device')(family, id, 0, cl.CONTEXT_DEVICES)[0], cl.DEVICE_PLATFORM);
  return values.map((value, index) =>
    index % 2 === 1 && values[index - 1] === cl.CONTEXT_PLATFORM ? platform() : value,
  );
};

const CONTEXT_INFO = {
  [cl.CONTEXT_REFERENCE_COUNT]: u32,
  [cl.CONTEXT_NUM_DEVICES]: u32,
  [cl.CONTEXT_DEVICES]: objects('device'),
  [cl.CONTEXT_PROPERTIES]: contextProperties,
};
const askContext = queries('context', CONTEXT_INFO);

/** The result of each `getContextInfo` parameter. */
export type ContextInfo = Results<typeof CONTEXT_INFO>;

/** `clGetContextInfo`. */
export function getContextInfo<Name extends keyof ContextInfo>(context: Context, name: Name): ContextInfo[Name] {
  begin('getContextInfo');
  return askContext(idOf(context, 'context'), name);
}

function readProperties(given: unknown): [platform: Id | undefined, interopUserSync: boolean | undefined] {
  let platform: Id | undefined;
  let sync: boolean | undefined;
  for (const [name, value] of pairsOf(given)) {
    if (name === cl.CONTEXT_PLATFORM && platform === undefined) platform = idOf(value, 'platform', 'CONTEXT_PLATFORM');
    else if (name === cl.CONTEXT_INTEROP_USER_SYNC && sync === undefined)
      sync = boolean(value, 'CONTEXT_INTEROP_USER_SYNC');
    else
      throw failure(
        status.INVALID_PROPERTY,
        'properties may have CONTEXT_PLATFORM and CONTEXT_INTEROP_USER_SYNC, once each',
      );
  }
  return [platform, sync];
}

function newContext<T>(
  given: unknown,
  devices: Id[] | undefined,
  type: number | undefined,
  onError?: ContextCallback<T> | null,
  userData?: T,
): Context {
  const [platform, sync] = readProperties(given);
  const context = blankHandle('context');
  if (onError != null) callable(onError, 'callback');
  releaseAtExit();
  const [id, ticket] = native.createContext(context, platform, sync, devices, type, onError != null);
  if (ticket !== undefined && onError) reportErrors(ticket, onError, userData as T);
  return created(context, id);
}

/** Apart from `newContext`, so that the listener does not keep the context from the collector. */
function reportErrors<T>(ticket: Ticket, onError: ContextCallback<T>, userData: T): void {
  onDelivery(ticket, (_status, _linked, message) => message !== undefined && onError(message, userData));
}

/** Receives each error that the driver reports in a context, on the JavaScript thread. */
export type ContextCallback<T> = (message: string, userData: T) => void;

/** `clCreateContext`. */
export function createContext<T = undefined>(
  properties: ContextProperties,
  devices: readonly Device[],
  callback?: ContextCallback<T> | null,
  userData?: T,
): Context {
  begin('createContext');
  const ids = idsOf(devices, 'device', 'devices');
  if (ids.length === 0) throw failure(status.INVALID_VALUE, 'devices is empty');
  return newContext(properties, ids, undefined, callback, userData);
}

/** `clCreateContextFromType`. */
export function createContextFromType<T = undefined>(
  properties: ContextProperties,
  type: number,
  callback?: ContextCallback<T> | null,
  userData?: T,
): Context {
  begin('createContextFromType');
  return newContext(properties, undefined, size(type, 'type'), callback, userData);
}

/** `clSetContextDestructorCallback`. */
export function setContextDestructorCallback<T = undefined>(
  context: Context,
  callback: DestructorCallback<Context, T>,
  userData?: T,
): void {
  begin('setContextDestructorCallback');
  onDestruction(context, 'context', callback, userData as T);
}

/** One `clRetainContext`. */
export function retainContext(context: Context): void {
  begin('retainContext');
  retain(context, 'context');
}

/** One `clReleaseContext`, at once. The last one kills the handle. */
export function releaseContext(context: Context): void {
  begin('releaseContext');
  release(context, 'context');
}
