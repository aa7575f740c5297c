// node-opencl's commands, events and shared virtual memory.

import * as api from '../index.js';
import { isHostData, type HostData } from '../api/host.js';
import { ownerOf } from '../api/svm.js';
import { legacyError } from './errors.js';
import { padding } from './padding.js';
import {
  adapt,
  amount,
  anything,
  arrayOf,
  callback,
  context,
  coordinates,
  event,
  EVENTS,
  hostData,
  kernel,
  mem,
  nullable,
  optional,
  queue,
  transferred,
  truthy,
  user,
  word,
  type LegacyFunction,
  type Reader,
} from './signature.js';
import { unwrap, wrap } from './wrappers.js';

const pattern: Reader<HostData | number> = (value, position) => {
  if (typeof value !== 'number') return transferred(value, position);
  return (value | 0) === value ? value : Float64Array.of(value);
};

/** A mapping is its ArrayBuffer, with the rest as properties. */
function flatten({ buffer, event: done }: api.Mapping, more?: object): ArrayBuffer {
  return Object.assign(buffer, done && { event: wrap(done) }, more);
}

const sizes = nullable(arrayOf(amount));

function launch(
  on: api.Queue,
  target: api.Kernel,
  dimensions: number,
  offset?: number[],
  global?: number[],
  local?: number[],
  waits?: api.Event[],
  wantEvent?: boolean,
): unknown {
  if (offset && offset.length !== dimensions) throw legacyError(api.INVALID_GLOBAL_OFFSET);
  if (global && global.length !== dimensions) throw legacyError(api.INVALID_GLOBAL_WORK_SIZE);
  if (local && local.length !== dimensions) throw legacyError(api.INVALID_WORK_GROUP_SIZE);
  if (!global) throw legacyError(api.INVALID_GLOBAL_WORK_SIZE);
  return api.enqueueNDRangeKernel(on, target, dimensions, offset ?? null, global, local, waits, wantEvent);
}

/** The marker's event is always made, so it is released here if it is not wanted. */
function marker(on: api.Queue, waits: api.Event[] | undefined, wantEvent?: boolean): unknown {
  const done = api.enqueueMarkerWithWaitList(on, waits);
  return wantEvent ? done : done.release();
}

/** The allocation that host data views, if it views one that is still live. */
function allocationOf(data: HostData): api.Svm | undefined {
  const svm = ownerOf(ArrayBuffer.isView(data) ? data.buffer : data);
  return svm?.released ? undefined : svm;
}

/** Freed memory is empty, and freeing it again is ignored like any repeated release. */
const freeable: Reader<HostData> = (value, position) => (isHostData(value) ? value : hostData(value, position));

/** A command whose arguments, once read, are those of the main API. */
function command<A extends unknown[]>(readers: Reader<unknown>[], call: (...args: A) => unknown): LegacyFunction {
  return adapt([queue, ...readers, ...EVENTS] as { [I in keyof A]: Reader<A[I]> }, call);
}

const LINEAR = [mem, truthy, amount, amount, transferred];
const RECTANGLE = [coordinates, coordinates, coordinates, amount, amount, amount, amount];
const RECTANGULAR = [mem, truthy, ...RECTANGLE, transferred];
const PIXELS = [mem, truthy, coordinates, coordinates, amount, amount, transferred];

export const commands = {
  flush: adapt([queue], api.flush),
  finish: adapt([queue], api.finish),
  setUserEventStatus: adapt([event, word], (target, outcome) => api.setUserEventStatus(target, outcome | 0)),
  waitForEvents: adapt([arrayOf(event)], api.waitForEvents),
  setEventCallback: adapt([anything, word, anything, user], (wrapper, wanted, given, data) => {
    const done = callback(given ?? 0, 2) as LegacyFunction;
    api.setEventCallback(unwrap(wrapper, 'event'), wanted | 0, (_, reached) => done(data, reached >>> 0, wrapper));
  }),

  enqueueReadBuffer: command(LINEAR, api.enqueueReadBuffer),
  enqueueWriteBuffer: command(LINEAR, padding(5, api.enqueueWriteBuffer)),
  enqueueReadBufferRect: command(RECTANGULAR, api.enqueueReadBufferRect),
  enqueueWriteBufferRect: command(RECTANGULAR, padding(10, api.enqueueWriteBufferRect)),
  enqueueFillBuffer: command([mem, pattern, amount, amount], api.enqueueFillBuffer),
  enqueueCopyBuffer: command([mem, mem, amount, amount, amount], api.enqueueCopyBuffer),
  enqueueCopyBufferRect: command([mem, mem, ...RECTANGLE], api.enqueueCopyBufferRect),
  enqueueReadImage: command(PIXELS, api.enqueueReadImage),
  enqueueWriteImage: command(PIXELS, padding(7, api.enqueueWriteImage)),
  enqueueFillImage: command([mem, transferred, coordinates, coordinates], padding(2, api.enqueueFillImage)),
  enqueueCopyImage: command([mem, mem, coordinates, coordinates, coordinates], api.enqueueCopyImage),
  enqueueCopyImageToBuffer: command([mem, mem, coordinates, coordinates, amount], api.enqueueCopyImageToBuffer),
  enqueueCopyBufferToImage: command([mem, mem, amount, coordinates, coordinates], api.enqueueCopyBufferToImage),
  enqueueMapBuffer: command([mem, truthy, word, amount, amount], (...args: Parameters<typeof api.enqueueMapBuffer>) =>
    flatten(api.enqueueMapBuffer(...args)),
  ),
  enqueueMapImage: command(
    [mem, truthy, word, coordinates, coordinates],
    (...args: Parameters<typeof api.enqueueMapImage>) => {
      const mapping = api.enqueueMapImage(...args);
      return flatten(mapping, { image_row_pitch: mapping.rowPitch, image_slice_pitch: mapping.slicePitch });
    },
  ),
  enqueueUnmapMemObject: command([mem, freeable], api.enqueueUnmapMemObject),
  enqueueMigrateMemObjects: command([arrayOf(mem, api.INVALID_VALUE), word], api.enqueueMigrateMemObjects),
  enqueueNDRangeKernel: command([kernel, word, sizes, sizes, sizes], launch),
  enqueueTask: command([kernel], api.enqueueTask),
  enqueueMarkerWithWaitList: adapt([queue, nullable(arrayOf(event)), optional(truthy)], marker),
  enqueueBarrierWithWaitList: adapt([queue, nullable(arrayOf(event)), optional(truthy)], (...args) =>
    api.enqueueBarrierWithWaitList(...args),
  ),
  enqueueMarker: adapt([queue, optional(truthy)], (on, wantEvent) => marker(on, undefined, wantEvent)),
  enqueueBarrier: adapt([queue], api.enqueueBarrier),
  enqueueWaitForEvents: adapt([queue, arrayOf(event)], api.enqueueWaitForEvents),
  enqueueNativeKernel(): never {
    throw new Error('enqueueNativeKernel is not supported: a driver thread cannot run JavaScript');
  },

  SVMAlloc: adapt([context, word, amount, word], (...args) => {
    try {
      return api.SVMAlloc(...args).arrayBuffer;
    } catch (cause) {
      throw legacyError(api.INVALID_ARG_VALUE, cause);
    }
  }),
  SVMFree: adapt([context, freeable], (owner, data) => {
    const svm = allocationOf(data);
    if (svm) api.SVMFree(owner, svm);
  }),
  enqueueSVMFree: adapt(
    [anything, arrayOf(freeable), callback, user, ...EVENTS],
    (wrapper, list, done, data, waits, wantEvent) => {
      const allocations = list.flatMap((item) => allocationOf(item) ?? []);
      return api.enqueueSVMFree(
        unwrap(wrapper, 'queue'),
        allocations,
        done && (() => done(data, wrapper)),
        undefined,
        waits,
        wantEvent,
      );
    },
  ),
  enqueueSVMMemcpy: command([truthy, hostData, hostData, amount], api.enqueueSVMMemcpy),
  enqueueSVMMemFill: command([hostData, hostData, amount], (...args: Parameters<typeof api.enqueueSVMMemFill>) => {
    if (args[3] > (args[2] as HostData).byteLength) throw legacyError(api.INVALID_VALUE);
    return api.enqueueSVMMemFill(...args);
  }),
  enqueueSVMMap: command([truthy, word, hostData, amount], api.enqueueSVMMap),
  enqueueSVMUnmap: command([hostData], api.enqueueSVMUnmap),
  setKernelArgSVMPointer: adapt([kernel, word, hostData], (...args) => api.setKernelArgSVMPointer(...args)),
};
