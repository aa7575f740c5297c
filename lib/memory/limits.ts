// Each device's capacity and limits.

import { native } from '../addon/addon.js';
import { options } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { idOf, NO_ID, type Device } from '../lifetime/handle.js';
import { hooks } from '../addon/hooks.js';
import { Family, type Id } from '../addon/natives.js';
import { infoNumber } from '../addon/quick.js';
import { parseAmount, type Amount, type MemoryLimit } from './amounts.js';
import { hostMemory } from './host.js';
import type { Limits } from './limiter.js';

/** The limits of `setMemoryLimits`. Each counts the request that is being made. */
export interface MemoryLimits {
  /** Crossing this forces one full collection. It re-arms below. */
  trigger?: MemoryLimit;
  /** Above this, collections have no time budget, and back off only while they free nothing. */
  high?: MemoryLimit;
  /** A request that would pass this fails. */
  max?: MemoryLimit;
}

type Amounts = Partial<Record<keyof MemoryLimits, Amount>>;

const NAMES = ['trigger', 'high', 'max'] as const;
const DEVICE_GLOBAL_MEM_SIZE = 0x101f;
const DEVICE_HOST_UNIFIED_MEMORY = 0x1035;

/** A card reports its own exhaustion. The host does not: the system kills the process instead. */
const DEFAULTS = {
  separate: { trigger: '50%', high: '75%', max: null },
  unified: { trigger: '25%', high: '50%', max: '90%' },
};

interface DeviceLimits extends Limits {
  /** The most garbage to keep on a card for the sake of speed, or 0 where the memory is the host's. */
  cardRoom: number;
  /** The pending bytes past which the program waits for the device. */
  pending: number;
}

const forAll: Amounts = {};
const forDevice = new Map<Id, Amounts>();
const resolved = new Map<Id, DeviceLimits>();

function maxFromEnvironment(): Amount | undefined {
  const value = process.env.OPENCL_NAPI_MEMORY_MAX?.trim();
  return value ? parseAmount(value, 'OPENCL_NAPI_MEMORY_MAX') : undefined;
}

function resolveLimits(device: Id): DeviceLimits {
  const info = (name: number, size: number): number => infoNumber(Family.device, device, 0, name, size);
  const host = hostMemory();
  const ownBytes = device === 0 ? 0 : info(DEVICE_GLOBAL_MEM_SIZE, 8);
  const isUnified = device === 0 || info(DEVICE_HOST_UNIFIED_MEMORY, 4) !== 0;
  // A device with more memory than the system has was given it by the firmware, though it calls it the host's.
  const isInHost = isUnified && ownBytes <= host.installed;
  const chosen = (name: keyof Amounts): Amount | undefined =>
    forDevice.get(device)?.[name] ?? forAll[name] ?? (name === 'max' ? maxFromEnvironment() : undefined);
  const capacity = isInHost ? host.hard : ownBytes;
  const [trigger, high, max] = NAMES.map((name) => {
    const byDefault = parseAmount(DEFAULTS[isUnified ? 'unified' : 'separate'][name], name);
    return chosen(name)?.(capacity) ?? byDefault(isInHost && name !== 'max' ? host.soft : capacity);
  });
  return {
    trigger,
    // A program whose live set is near the default would otherwise pay a full collection for every few objects.
    rearm: chosen('trigger') ? trigger : trigger / 2,
    high,
    max,
    cardRoom: isUnified ? 0 : Math.min(capacity / 50, trigger / 4, high / 4, max / 4),
    pending: Math.min(capacity / 128, host.hard / 128, max / 8),
  };
}

/** The limits of a root device, or of the host if `device` is 0. */
export function limitsOf(device: Id): DeviceLimits {
  if (!resolved.has(device)) resolved.set(device, resolveLimits(device));
  return resolved.get(device) as DeviceLimits;
}

/** The root device that a device shares its memory with. */
export function rootOf(device: Device): Id {
  const id = idOf(device, 'device');
  native.usage(id);
  return native.rootDevices(id)[0];
}

/**
 * Sets the limits of one device, or of all. Those left out stay as they are. The limits are this thread's, and are
 * compared with what all threads of the process hold on the device.
 */
export function setMemoryLimits(limits: MemoryLimits, device?: Device): void {
  begin('setMemoryLimits');
  options(limits, 'limits', NAMES);
  const changes: Amounts = {};
  for (const name of NAMES) {
    const limit = limits[name];
    if (limit !== undefined) changes[name] = parseAmount(limit, name);
  }
  const roots = device == null ? native.rootDevices(NO_ID) : [rootOf(device)];
  if (device == null) Object.assign(forAll, changes);
  resolved.clear();
  for (const root of roots) {
    forDevice.set(root, { ...forDevice.get(root), ...changes });
    hooks.onLimitsChanged(root);
  }
}
