// node-opencl's functions that make, retain and release objects.

import * as api from '../index.js';
import { native } from '../addon/addon.js';
import { idOf, type Handle, type Kind } from '../lifetime/handle.js';
import { legacyError } from './errors.js';
import { padding } from './padding.js';
import {
  adapt,
  amount,
  anything,
  arrayOf,
  context,
  device,
  hostData,
  mem,
  nullable,
  optional,
  platform,
  truthy,
  word,
  type LegacyFunction,
  type Reader,
} from './signature.js';
import { unwrap, Wrapper } from './wrappers.js';

function counting(name: string, kind: Kind): Record<string, LegacyFunction> {
  const checked = (value: unknown): Handle => {
    const found = unwrap(value, kind);
    const isRoot = kind === 'device' && !found.released && native.isImmortal(idOf(found, kind));
    if (isRoot) throw legacyError(api.INVALID_DEVICE);
    return found;
  };
  return {
    [`retain${name}`]: adapt([anything], (value) => void checked(value).retain()),
    [`release${name}`]: adapt([anything], (value) =>
      checked(value) === value ? (value as Handle).release() : Wrapper.releaseOnce(value as Wrapper),
    ),
  };
}

const contextProperties: Reader<api.ContextProperties> = (value, position) => {
  const items = nullable(arrayOf(anything))(value, position) ?? [];
  return items.map((item, at) =>
    at % 2 === 1 && items[at - 1] === api.CONTEXT_PLATFORM ? unwrap(item, 'platform') : word(item, at),
  );
};

/** Property lists are the one place where node-opencl checks a number instead of coercing it. */
const property: Reader<number> = (value, position) => {
  if (typeof value !== 'number') throw legacyError(api.INVALID_VALUE);
  return word(value, position);
};

const queueProperties: Reader<number[]> = (value, position) => {
  const pairs = arrayOf(property)(value, position);
  const unknown = pairs.some((key, at) => at % 2 === 0 && key !== api.QUEUE_PROPERTIES && key !== api.QUEUE_SIZE);
  if (unknown) throw legacyError(api.INVALID_QUEUE_PROPERTIES);
  return pairs;
};

const samplerProperties: Reader<number[]> = (value, position) =>
  arrayOf(anything)(value, position).map((item, at, items) => {
    const needsBoolean = at % 2 === 1 && items[at - 1] === api.SAMPLER_NORMALIZED_COORDS;
    if (!needsBoolean) return property(item, position);
    if (typeof item !== 'boolean') throw legacyError(api.INVALID_VALUE);
    return Number(item);
  });

/** No two flags of a row go together. */
const EXCLUSIVE_FLAGS = [
  [api.MEM_READ_WRITE, api.MEM_WRITE_ONLY, api.MEM_READ_ONLY],
  [api.MEM_HOST_WRITE_ONLY, api.MEM_HOST_READ_ONLY, api.MEM_HOST_NO_ACCESS],
  [api.MEM_USE_HOST_PTR, api.MEM_ALLOC_HOST_PTR],
  [api.MEM_USE_HOST_PTR, api.MEM_COPY_HOST_PTR],
];

/** Drivers report contradictory flags first, while the main API first compares the flags with the host data. */
const memFlags: Reader<number> = (value, position) => {
  const flags = word(value, position);
  const clash = EXCLUSIVE_FLAGS.some((row) => row.filter((flag) => flags & flag).length > 1);
  if (clash) throw legacyError(api.INVALID_VALUE);
  return flags;
};

function fields(value: unknown): Record<string, unknown> {
  return Object(value) as Record<string, unknown>;
}

const format: Reader<api.ImageFormat> = (value, position) => ({
  channel_order: word(fields(value).channel_order, position),
  channel_data_type: word(fields(value).channel_data_type, position),
});

const description: Reader<api.ImageDescription> = (value, position) => {
  const names = ['type', 'width', 'height', 'depth', 'array_size', 'row_pitch', 'slice_pitch'];
  const numbers = Object.fromEntries(names.map((name) => [name, amount(fields(value)[name], position)]));
  return { type: 0, width: 0, ...numbers, buffer: nullable(mem)(fields(value).buffer, position) };
};

export const objects = {
  ...counting('Device', 'device'),
  ...counting('Context', 'context'),
  ...counting('CommandQueue', 'queue'),
  ...counting('MemObject', 'mem'),
  ...counting('Sampler', 'sampler'),
  ...counting('Program', 'program'),
  ...counting('Kernel', 'kernel'),
  ...counting('Event', 'event'),
  releaseAll: adapt([], () => void api.releaseAll()),

  getPlatformIDs: adapt([], api.getPlatformIDs),
  getDeviceIDs: adapt([platform, optional(word)], (owner, type) => api.getDeviceIDs(owner, type)),
  createSubDevices: adapt([device, arrayOf(word)], api.createSubDevices),
  createContext: adapt([contextProperties, arrayOf(device, api.INVALID_VALUE)], (properties, devices) =>
    api.createContext(properties, devices),
  ),
  createContextFromType: adapt([contextProperties, word, anything, anything], (properties, type, _callback, _data) =>
    api.createContextFromType(properties, type),
  ),
  createCommandQueue: adapt([context, device, word], (owner, target, bits) =>
    api.createCommandQueue(owner, target, bits),
  ),
  createCommandQueueWithProperties: adapt([context, device, queueProperties], (owner, target, pairs) => {
    try {
      return api.createCommandQueueWithProperties(owner, target, pairs);
    } catch (error) {
      // The adapter always looks like a 2.x build, so programs choose this function with a 1.2 device or library too.
      const isTooNew = error instanceof api.OpenCLError && error.status === api.INVALID_OPERATION;
      if (!isTooNew || pairs.length > 2 || pairs[0] === api.QUEUE_SIZE) throw error;
    }
    return api.createCommandQueue(owner, target, pairs[1]);
  }),
  createBuffer: adapt([context, memFlags, amount, optional(hostData)], padding(3, api.createBuffer)),
  createSubBuffer: adapt([mem, word, word, fields], (parent, flags, type, { origin, size }) => {
    if (type !== api.BUFFER_CREATE_TYPE_REGION) throw legacyError(api.INVALID_VALUE);
    return api.createSubBuffer(parent, flags, amount(origin, 3), amount(size, 3));
  }),
  createImage: adapt([context, memFlags, format, description, optional(hostData)], padding(4, api.createImage)),
  createImage2D: adapt(
    [context, memFlags, format, amount, amount, amount, optional(hostData)],
    padding(6, api.createImage2D),
  ),
  getSupportedImageFormats: adapt([context, word, word], api.getSupportedImageFormats),
  createPipe: adapt([context, word, word, word, anything], (owner, flags, packetSize, packets, properties) => {
    if (properties !== null) throw legacyError(api.INVALID_VALUE);
    return api.createPipe(owner, flags, packetSize, packets);
  }),
  createSampler: adapt([context, truthy, word, word], (...args) => api.createSampler(...args)),
  createSamplerWithProperties: adapt([context, samplerProperties], (...args) =>
    api.createSamplerWithProperties(...args),
  ),
  createUserEvent: adapt([context], api.createUserEvent),
};
