import * as cl from '../../api/constants.js';
import { getDeviceIDs, getDeviceInfo } from '../../api/device.js';
import { getPlatformIDs, getPlatformInfo } from '../../api/platform.js';
import { describe, size, wrongType } from '../../errors/check.js';
import { begin, current, OpenCLError } from '../../errors/errors.js';
import { idOf, isHandle, isOfAnotherCopy, type Device } from '../../lifetime/handle.js';
import { howToInstall } from '../../errors/install-advice.js';
import * as status from '../../errors/status.js';

/** A device, a type of device, an index in `devices()` as `1` or `'#1'`, a UUID, or part of a device's or platform's name. */
export type DeviceChoice = Device | 'cpu' | 'gpu' | number | (string & {});

/** An item of `devices()`. */
export interface ListedDevice {
  /** Its place in the list, which `open({ device })` takes. */
  index: number;
  /** The handle, for the flat API or `open({ device })`. */
  device: Device;
  /** The device's name. */
  name: string;
  /** The name of its platform. */
  platform: string;
  /** What kind of device it is. */
  type: 'gpu' | 'accelerator' | 'cpu' | 'custom';
  /** The size of its global memory. */
  bytes: number;
  /** Lower-case text in groups of 8-4-4-4-12 digits, or null if the driver gives none. */
  uuid: string | null;
}

const TYPES = new Map<string, number>([
  ['gpu', cl.DEVICE_TYPE_GPU],
  ['accelerator', cl.DEVICE_TYPE_ACCELERATOR],
  ['cpu', cl.DEVICE_TYPE_CPU],
]);

/** Every device of every platform. A driver that is installed without its hardware hides no other. */
function allDevices(): Device[] {
  return getPlatformIDs().flatMap((platform) => {
    try {
      return getDeviceIDs(platform);
    } catch (error) {
      if (error instanceof OpenCLError) return [];
      throw error;
    }
  });
}

function typeOf(device: Device): ListedDevice['type'] {
  const bits = getDeviceInfo(device, cl.DEVICE_TYPE);
  return ([...TYPES].find(([, type]) => bits & type)?.[0] ?? 'custom') as ListedDevice['type'];
}

function nameOf(device: Device): string {
  return getDeviceInfo(device, cl.DEVICE_NAME).trim();
}

function platformOf(device: Device): string {
  return getPlatformInfo(getDeviceInfo(device, cl.DEVICE_PLATFORM), cl.PLATFORM_NAME);
}

function fullName(device: Device): string {
  return `${nameOf(device)} (${platformOf(device)})`;
}

/** A UUID of zeros tells no device from another, so it counts as none. */
function uuidOf(device: Device): string | null {
  try {
    const uuid = getDeviceInfo(device, cl.DEVICE_UUID_KHR);
    return uuid.length === 36 && /[^0-]/.test(uuid) ? uuid : null;
  } catch (error) {
    if (error instanceof OpenCLError) return null;
    throw error;
  }
}

/** Every device of every platform, in the loader's order. With no driver installed the list is empty. */
export function devices(): ListedDevice[] {
  begin('devices');
  let all: Device[];
  try {
    all = allDevices();
  } catch (error) {
    if (error instanceof OpenCLError && error.status === status.PLATFORM_NOT_FOUND_KHR) return [];
    throw error;
  }
  return all.map((device, index) => ({
    index,
    device,
    name: nameOf(device),
    platform: platformOf(device),
    type: typeOf(device),
    bytes: getDeviceInfo(device, cl.DEVICE_GLOBAL_MEM_SIZE),
    uuid: uuidOf(device),
  }));
}

/** The test for the devices that a choice in lower case means. */
function matcher(wanted: string): (device: Device, index: number) => boolean {
  if (TYPES.has(wanted)) return (device) => typeOf(device) === wanted;
  if (/^#\d+$/.test(wanted)) return (_, index) => index === Number(wanted.slice(1));
  const digits = wanted.replace(/^gpu-|-/g, '');
  if (/^[\da-f]{32}$/.test(digits)) return (device) => uuidOf(device)?.replaceAll('-', '') === digits;
  return (device) => fullName(device).toLowerCase().includes(wanted);
}

/** Higher is better: GPUs first, a card before a chip that shares the host's memory, then the size of the device. */
function merits(device: Device): number[] {
  return [
    ['custom', 'cpu', 'accelerator', 'gpu'].indexOf(typeOf(device)),
    Number(!getDeviceInfo(device, cl.DEVICE_HOST_UNIFIED_MEMORY)),
    getDeviceInfo(device, cl.DEVICE_MAX_COMPUTE_UNITS),
  ];
}

export function chooseDevice(choice: unknown): Device {
  if (isHandle(choice)) return choice as Device;
  if (isOfAnotherCopy(choice)) idOf(choice, 'device');
  const text = typeof choice === 'number' ? `#${size(choice, 'device')}` : choice;
  if (text != null && typeof text !== 'string')
    throw wrongType('device', "a device, 'cpu', 'gpu', an index, a UUID or part of a name", choice);
  const { call } = current;
  const wanted = (text ?? process.env.OPENCL_NAPI_DEVICE ?? '').trim().toLowerCase();
  const all = allDevices();
  const isAvailable = (device: Device): boolean => getDeviceInfo(device, cl.DEVICE_AVAILABLE);
  const matches = matcher(wanted);
  const ranked = all
    .filter((device, index) => isAvailable(device) && matches(device, index))
    .map((device) => ({ device, merits: merits(device) }))
    .sort((a, b) => b.merits.map((merit, index) => merit - a.merits[index]).find(Boolean) ?? 0);
  if (ranked.length > 0) return ranked[0].device;
  const names = all
    .filter(isAvailable)
    .map((device) => `${typeOf(device)} "${fullName(device)}" (#${all.indexOf(device)})`)
    .join(', ');
  const asked = `${choice == null ? 'OPENCL_NAPI_DEVICE=' : ''}${describe(wanted)}`;
  const why = names
    ? `no device matches ${asked}; choose from ${names}`
    : `no platform has a device. ${howToInstall()}`;
  throw new OpenCLError(call, status.DEVICE_NOT_FOUND, why);
}
