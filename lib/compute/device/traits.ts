// All that the compute layer knows of a device. The operations choose their methods from this record alone.

import { native } from '../../addon/addon.js';
import * as cl from '../../api/constants.js';
import { askDevice, getDeviceInfoBytes } from '../../api/device.js';
import { keepingCall } from '../../errors/errors.js';
import { idOf, type Device } from '../../lifetime/handle.js';

export interface Traits {
  /** Whether kernels take their form for a GPU, where the items of a work-group share a tile. */
  readonly isGpu: boolean;
  /** The work-items of a group: 64, 128 or 256 on a GPU. It is 1 on a CPU, where each item loops over a whole tile. */
  readonly group: number;
  /** The bytes of local memory that a group may use. A GPU has at least 16 KiB. */
  readonly localBytes: number;
  /** The bytes of a kernel's arguments. A CPU's driver passes them in memory, and takes more than it says. */
  readonly argumentBytes: number;
  readonly computeUnits: number;
  /** The 32-bit registers that a GPU's work-item can count on. OpenCL has no query, but some extensions imply it. */
  readonly registers: number;
  /** The widest float. */
  readonly widest: 'float' | 'double';
  /** Whether the compiler can be made to round a quotient and a square root of floats correctly. */
  readonly roundsCorrectly: boolean;
  /** Whether the device says that it has PTX's instructions for products of halves. */
  readonly hasTensorCores: boolean;
  readonly sharesHostMemory: boolean;
  /** Whether the driver reports a kernel that goes outside a buffer, so that each array should fill its own. */
  readonly checksBounds: boolean;
  /** Whether a work-item's loops end silently after 65,535 rounds in all. */
  readonly cutsLoops: boolean;
  /** The number of bytes that a sub-buffer's origin must be a multiple of. */
  readonly alignment: number;
  readonly largestBuffer: number;
  readonly memoryBytes: number;
}

/** A GPU with less than this gains nothing from local memory, and takes the form for a CPU. */
export const SMALLEST_GPU = { group: 64, localBytes: 16 * 1024 };
/** With more, too few groups run at once on a compute unit. */
const LARGEST_GPU = { group: 256, localBytes: 48 * 1024 };
/** A parameter of `cl_nv_device_attribute_query`. */
const DEVICE_COMPUTE_CAPABILITY_MAJOR = 0x4000;

function computeCapability(device: Device): number {
  const bytes = keepingCall(() => getDeviceInfoBytes(device, DEVICE_COMPUTE_CAPABILITY_MAJOR));
  return new Uint32Array(bytes.slice().buffer)[0];
}

export function traitsOf(device: Device): Traits {
  const id = idOf(device, 'device');
  const [longestSide] = askDevice(id, cl.DEVICE_MAX_WORK_ITEM_SIZES);
  const items = Math.min(LARGEST_GPU.group, longestSide, askDevice(id, cl.DEVICE_MAX_WORK_GROUP_SIZE));
  const localBytes = askDevice(id, cl.DEVICE_LOCAL_MEM_SIZE);
  const type = askDevice(id, cl.DEVICE_TYPE);
  const forced = process.env.OPENCL_NAPI_SHAPE;
  const seemsGpu = forced ? forced === 'gpu' : (type & cl.DEVICE_TYPE_GPU) !== 0;
  const isGpu = seemsGpu && items >= SMALLEST_GPU.group && localBytes >= SMALLEST_GPU.localBytes;
  const extensions = askDevice(id, cl.DEVICE_EXTENSIONS).split(' ');
  const capability = extensions.includes('cl_nv_device_attribute_query') ? computeCapability(device) : 0;
  return {
    isGpu,
    group: isGpu ? 2 ** Math.floor(Math.log2(items)) : 1,
    localBytes: isGpu ? Math.min(localBytes, LARGEST_GPU.localBytes) : localBytes,
    argumentBytes: type & cl.DEVICE_TYPE_CPU ? Infinity : askDevice(id, cl.DEVICE_MAX_PARAMETER_SIZE),
    computeUnits: askDevice(id, cl.DEVICE_MAX_COMPUTE_UNITS),
    registers: capability >= 5 || extensions.includes('cl_amd_device_attribute_query') ? 255 : 128,
    widest: native.hasDoubles(id) ? 'double' : 'float',
    roundsCorrectly: (askDevice(id, cl.DEVICE_SINGLE_FP_CONFIG) & cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) !== 0,
    hasTensorCores: capability >= 8,
    sharesHostMemory: askDevice(id, cl.DEVICE_HOST_UNIFIED_MEMORY),
    checksBounds: native.checksBounds(id),
    cutsLoops: (type & cl.DEVICE_TYPE_CPU) !== 0 && native.cutsLoops(id),
    alignment: askDevice(id, cl.DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
    largestBuffer: askDevice(id, cl.DEVICE_MAX_MEM_ALLOC_SIZE),
    memoryBytes: askDevice(id, cl.DEVICE_GLOBAL_MEM_SIZE),
  };
}
