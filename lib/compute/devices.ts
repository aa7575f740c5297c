import * as cl from '../api/constants.js';
import { getDeviceIDs, getDeviceInfo } from '../api/device.js';
import { getPlatformIDs, getPlatformInfo } from '../api/platform.js';
import { describe, wrongType } from '../lifetime/check.js';
import { current, OpenCLError } from '../lifetime/errors.js';
import { isHandle, type Device } from '../lifetime/handle.js';
import { howToInstall } from '../lifetime/install-advice.js';
import * as status from '../lifetime/status.js';

/** A device, a type of device, or part of the name of a device or its platform. */
export type DeviceChoice = Device | 'cpu' | 'gpu' | (string & {});

const TYPES = new Map([
  ['gpu', cl.DEVICE_TYPE_GPU],
  ['accelerator', cl.DEVICE_TYPE_ACCELERATOR],
  ['cpu', cl.DEVICE_TYPE_CPU],
]);

/** Every device of every platform. A driver that is installed without its hardware hides no other. */
export function allDevices(): Device[] {
  return getPlatformIDs().flatMap((platform) => {
    try {
      return getDeviceIDs(platform);
    } catch (error) {
      if (error instanceof OpenCLError) return [];
      throw error;
    }
  });
}

export function typeOf(device: Device): string {
  const bits = getDeviceInfo(device, cl.DEVICE_TYPE);
  return [...TYPES].find(([, type]) => bits & type)?.[0] ?? 'custom';
}

function fullName(device: Device): string {
  const platform = getPlatformInfo(getDeviceInfo(device, cl.DEVICE_PLATFORM), cl.PLATFORM_NAME);
  return `${getDeviceInfo(device, cl.DEVICE_NAME).trim()} (${platform})`;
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
  if (choice != null && typeof choice !== 'string')
    throw wrongType('device', "a device, 'cpu', 'gpu' or part of a name", choice);
  const { call } = current;
  const wanted = (choice ?? process.env.OPENCL_NAPI_DEVICE ?? '').trim().toLowerCase();
  const devices = allDevices().filter((device) => getDeviceInfo(device, cl.DEVICE_AVAILABLE));
  const ranked = devices
    .filter((device) =>
      TYPES.has(wanted) ? typeOf(device) === wanted : fullName(device).toLowerCase().includes(wanted),
    )
    .map((device) => ({ device, merits: merits(device) }))
    .sort((a, b) => b.merits.map((merit, index) => merit - a.merits[index]).find(Boolean) ?? 0);
  if (ranked.length > 0) return ranked[0].device;
  const names = devices.map((device) => `${typeOf(device)} "${fullName(device)}"`).join(', ');
  const asked = `${choice == null ? 'OPENCL_NAPI_DEVICE=' : ''}${describe(wanted)}`;
  const why = names
    ? `no device matches ${asked}; choose from ${names}`
    : `no platform has a device. ${howToInstall()}`;
  throw new OpenCLError(call, status.DEVICE_NOT_FOUND, why);
}
