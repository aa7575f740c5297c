import { native } from '../addon/addon.js';
import { list, size, uint } from '../errors/check.js';
import { begin, failure } from '../errors/errors.js';
import { releaseAtExit } from '../lifetime/exit.js';
import { adopted, borrowed, idOf, release, retain, type Device, type Platform } from '../lifetime/handle.js';
import * as status from '../errors/status.js';
import * as cl from './constants.js';
import {
  askBytes,
  bool,
  decoded,
  namedVersions,
  object,
  objectOrNull,
  properties,
  queries,
  rawBytes,
  string,
  timestamp,
  u32,
  u64,
  words,
  wordsIn,
  type Results,
} from './info.js';

const partitionSchemes = decoded((bytes) => wordsIn(bytes).filter((scheme) => scheme !== 0));

const uuid = decoded((bytes) => bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'));

const pciAddress = decoded((bytes) => ({
  domain: bytes.readUInt32LE(0),
  bus: bytes.readUInt32LE(4),
  device: bytes.readUInt32LE(8),
  function: bytes.readUInt32LE(12),
}));

/** The answer is a union whose first word says which member it holds. Only that of PCI Express is defined. */
const PCIE_TOPOLOGY = 1;
const topology = decoded((bytes) =>
  bytes.readUInt32LE() === PCIE_TOPOLOGY ? { bus: bytes[21], device: bytes[22], function: bytes[23] } : null,
);

const DEVICE_INFO = {
  [cl.DRIVER_VERSION]: string,
  [cl.DEVICE_NAME]: string,
  [cl.DEVICE_VENDOR]: string,
  [cl.DEVICE_PROFILE]: string,
  [cl.DEVICE_VERSION]: string,
  [cl.DEVICE_EXTENSIONS]: string,
  [cl.DEVICE_OPENCL_C_VERSION]: string,
  [cl.DEVICE_BUILT_IN_KERNELS]: string,
  [cl.DEVICE_IL_VERSION]: string,
  [cl.DEVICE_LATEST_CONFORMANCE_VERSION_PASSED]: string,
  [cl.DEVICE_IMAGE_SUPPORT]: bool,
  [cl.DEVICE_ERROR_CORRECTION_SUPPORT]: bool,
  [cl.DEVICE_ENDIAN_LITTLE]: bool,
  [cl.DEVICE_AVAILABLE]: bool,
  [cl.DEVICE_COMPILER_AVAILABLE]: bool,
  [cl.DEVICE_LINKER_AVAILABLE]: bool,
  [cl.DEVICE_HOST_UNIFIED_MEMORY]: bool,
  [cl.DEVICE_PREFERRED_INTEROP_USER_SYNC]: bool,
  [cl.DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS]: bool,
  [cl.DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT]: bool,
  [cl.DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT]: bool,
  [cl.DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT]: bool,
  [cl.DEVICE_PIPE_SUPPORT]: bool,
  [cl.DEVICE_VENDOR_ID]: u32,
  [cl.DEVICE_MAX_COMPUTE_UNITS]: u32,
  [cl.DEVICE_MAX_WORK_ITEM_DIMENSIONS]: u32,
  [cl.DEVICE_PREFERRED_VECTOR_WIDTH_CHAR]: u32,
  [cl.DEVICE_PREFERRED_VECTOR_WIDTH_SHORT]: u32,
  [cl.DEVICE_PREFERRED_VECTOR_WIDTH_INT]: u32,
  [cl.DEVICE_PREFERRED_VECTOR_WIDTH_LONG]: u32,
  [cl.DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT]: u32,
  [cl.DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE]: u32,
  [cl.DEVICE_PREFERRED_VECTOR_WIDTH_HALF]: u32,
  [cl.DEVICE_NATIVE_VECTOR_WIDTH_CHAR]: u32,
  [cl.DEVICE_NATIVE_VECTOR_WIDTH_SHORT]: u32,
  [cl.DEVICE_NATIVE_VECTOR_WIDTH_INT]: u32,
  [cl.DEVICE_NATIVE_VECTOR_WIDTH_LONG]: u32,
  [cl.DEVICE_NATIVE_VECTOR_WIDTH_FLOAT]: u32,
  [cl.DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE]: u32,
  [cl.DEVICE_NATIVE_VECTOR_WIDTH_HALF]: u32,
  [cl.DEVICE_MAX_CLOCK_FREQUENCY]: u32,
  [cl.DEVICE_ADDRESS_BITS]: u32,
  [cl.DEVICE_MAX_READ_IMAGE_ARGS]: u32,
  [cl.DEVICE_MAX_WRITE_IMAGE_ARGS]: u32,
  [cl.DEVICE_MAX_READ_WRITE_IMAGE_ARGS]: u32,
  [cl.DEVICE_MAX_SAMPLERS]: u32,
  [cl.DEVICE_MEM_BASE_ADDR_ALIGN]: u32,
  [cl.DEVICE_MIN_DATA_TYPE_ALIGN_SIZE]: u32,
  [cl.DEVICE_GLOBAL_MEM_CACHE_TYPE]: u32,
  [cl.DEVICE_GLOBAL_MEM_CACHELINE_SIZE]: u32,
  [cl.DEVICE_MAX_CONSTANT_ARGS]: u32,
  [cl.DEVICE_LOCAL_MEM_TYPE]: u32,
  [cl.DEVICE_PARTITION_MAX_SUB_DEVICES]: u32,
  [cl.DEVICE_REFERENCE_COUNT]: u32,
  [cl.DEVICE_IMAGE_PITCH_ALIGNMENT]: u32,
  [cl.DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT]: u32,
  [cl.DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE]: u32,
  [cl.DEVICE_QUEUE_ON_DEVICE_MAX_SIZE]: u32,
  [cl.DEVICE_MAX_ON_DEVICE_QUEUES]: u32,
  [cl.DEVICE_MAX_ON_DEVICE_EVENTS]: u32,
  [cl.DEVICE_MAX_PIPE_ARGS]: u32,
  [cl.DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS]: u32,
  [cl.DEVICE_PIPE_MAX_PACKET_SIZE]: u32,
  [cl.DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT]: u32,
  [cl.DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT]: u32,
  [cl.DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT]: u32,
  [cl.DEVICE_MAX_NUM_SUB_GROUPS]: u32,
  [cl.DEVICE_NUMERIC_VERSION]: u32,
  [cl.DEVICE_TYPE]: u64,
  [cl.DEVICE_MAX_WORK_GROUP_SIZE]: u64,
  [cl.DEVICE_MAX_MEM_ALLOC_SIZE]: u64,
  [cl.DEVICE_IMAGE2D_MAX_WIDTH]: u64,
  [cl.DEVICE_IMAGE2D_MAX_HEIGHT]: u64,
  [cl.DEVICE_IMAGE3D_MAX_WIDTH]: u64,
  [cl.DEVICE_IMAGE3D_MAX_HEIGHT]: u64,
  [cl.DEVICE_IMAGE3D_MAX_DEPTH]: u64,
  [cl.DEVICE_IMAGE_MAX_BUFFER_SIZE]: u64,
  [cl.DEVICE_IMAGE_MAX_ARRAY_SIZE]: u64,
  [cl.DEVICE_MAX_PARAMETER_SIZE]: u64,
  [cl.DEVICE_HALF_FP_CONFIG]: u64,
  [cl.DEVICE_SINGLE_FP_CONFIG]: u64,
  [cl.DEVICE_DOUBLE_FP_CONFIG]: u64,
  [cl.DEVICE_GLOBAL_MEM_CACHE_SIZE]: u64,
  [cl.DEVICE_GLOBAL_MEM_SIZE]: u64,
  [cl.DEVICE_MAX_CONSTANT_BUFFER_SIZE]: u64,
  [cl.DEVICE_LOCAL_MEM_SIZE]: u64,
  [cl.DEVICE_PROFILING_TIMER_RESOLUTION]: u64,
  [cl.DEVICE_EXECUTION_CAPABILITIES]: u64,
  [cl.DEVICE_QUEUE_ON_HOST_PROPERTIES]: u64,
  [cl.DEVICE_QUEUE_ON_DEVICE_PROPERTIES]: u64,
  [cl.DEVICE_PARTITION_AFFINITY_DOMAIN]: u64,
  [cl.DEVICE_PRINTF_BUFFER_SIZE]: u64,
  [cl.DEVICE_MAX_GLOBAL_VARIABLE_SIZE]: u64,
  [cl.DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE]: u64,
  [cl.DEVICE_SVM_CAPABILITIES]: u64,
  [cl.DEVICE_ATOMIC_MEMORY_CAPABILITIES]: u64,
  [cl.DEVICE_ATOMIC_FENCE_CAPABILITIES]: u64,
  [cl.DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE]: u64,
  [cl.DEVICE_DEVICE_ENQUEUE_CAPABILITIES]: u64,
  [cl.DEVICE_MAX_WORK_ITEM_SIZES]: words,
  [cl.DEVICE_PARTITION_PROPERTIES]: partitionSchemes,
  [cl.DEVICE_PARTITION_TYPE]: properties,
  [cl.DEVICE_EXTENSIONS_WITH_VERSION]: namedVersions,
  [cl.DEVICE_ILS_WITH_VERSION]: namedVersions,
  [cl.DEVICE_BUILT_IN_KERNELS_WITH_VERSION]: namedVersions,
  [cl.DEVICE_OPENCL_C_ALL_VERSIONS]: namedVersions,
  [cl.DEVICE_OPENCL_C_FEATURES]: namedVersions,
  [cl.DEVICE_PLATFORM]: object('platform'),
  [cl.DEVICE_PARENT_DEVICE]: objectOrNull('device'),
  [cl.DEVICE_UUID_KHR]: uuid,
  [cl.DRIVER_UUID_KHR]: uuid,
  [cl.DEVICE_LUID_VALID_KHR]: bool,
  [cl.DEVICE_LUID_KHR]: rawBytes,
  [cl.DEVICE_NODE_MASK_KHR]: u32,
  [cl.DEVICE_PCI_BUS_INFO_KHR]: pciAddress,
  [cl.DEVICE_COMPUTE_CAPABILITY_MAJOR_NV]: u32,
  [cl.DEVICE_COMPUTE_CAPABILITY_MINOR_NV]: u32,
  [cl.DEVICE_REGISTERS_PER_BLOCK_NV]: u32,
  [cl.DEVICE_WARP_SIZE_NV]: u32,
  [cl.DEVICE_GPU_OVERLAP_NV]: bool,
  [cl.DEVICE_KERNEL_EXEC_TIMEOUT_NV]: bool,
  [cl.DEVICE_INTEGRATED_MEMORY_NV]: bool,
  [cl.DEVICE_PCI_BUS_ID_NV]: u32,
  [cl.DEVICE_PCI_SLOT_ID_NV]: u32,
  [cl.DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD]: u64,
  [cl.DEVICE_MAX_WORK_GROUP_SIZE_AMD]: u64,
  [cl.DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD]: u64,
  [cl.DEVICE_PCIE_ID_AMD]: u32,
  [cl.DEVICE_PROFILING_TIMER_OFFSET_AMD]: timestamp,
  [cl.DEVICE_TOPOLOGY_AMD]: topology,
  [cl.DEVICE_BOARD_NAME_AMD]: string,
  [cl.DEVICE_GLOBAL_FREE_MEMORY_AMD]: words,
  [cl.DEVICE_SIMD_PER_COMPUTE_UNIT_AMD]: u32,
  [cl.DEVICE_SIMD_WIDTH_AMD]: u32,
  [cl.DEVICE_SIMD_INSTRUCTION_WIDTH_AMD]: u32,
  [cl.DEVICE_WAVEFRONT_WIDTH_AMD]: u32,
  [cl.DEVICE_GLOBAL_MEM_CHANNELS_AMD]: u32,
  [cl.DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD]: u32,
  [cl.DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD]: u32,
  [cl.DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD]: u32,
  [cl.DEVICE_LOCAL_MEM_BANKS_AMD]: u32,
  [cl.DEVICE_THREAD_TRACE_SUPPORTED_AMD]: bool,
  [cl.DEVICE_GFXIP_MAJOR_AMD]: u32,
  [cl.DEVICE_GFXIP_MINOR_AMD]: u32,
  [cl.DEVICE_AVAILABLE_ASYNC_QUEUES_AMD]: u32,
};
export const askDevice = queries('device', DEVICE_INFO);

/** The result of each `getDeviceInfo` parameter. */
export type DeviceInfo = Results<typeof DEVICE_INFO>;

/** `clGetDeviceInfo`. */
export function getDeviceInfo<Name extends keyof DeviceInfo>(device: Device, name: Name): DeviceInfo[Name] {
  begin('getDeviceInfo');
  return askDevice(idOf(device, 'device'), name);
}

/** `clGetDeviceInfo` for any parameter, such as an extension's: the bytes of the driver's answer. */
export function getDeviceInfoBytes(device: Device, name: number): Uint8Array {
  begin('getDeviceInfoBytes');
  return askBytes('device', idOf(device, 'device'), name);
}

/** `clGetDeviceIDs`. It throws `CL_DEVICE_NOT_FOUND` if the platform has none of the type. */
export function getDeviceIDs(platform: Platform, type: number = cl.DEVICE_TYPE_ALL): Device[] {
  begin('getDeviceIDs');
  return native.devices(idOf(platform, 'platform'), size(type, 'type')).map((id) => borrowed('device', id));
}

/** `clCreateSubDevices`, with properties such as `[cl.DEVICE_PARTITION_EQUALLY, 2]`. Each sub-device owns a reference. */
export function createSubDevices(device: Device, properties: readonly number[]): Device[] {
  begin('createSubDevices');
  const parent = idOf(device, 'device');
  const [scheme, ...values] = list(properties, 'properties', uint, 4096);
  while (values.at(-1) === 0) values.pop();
  const single = scheme === cl.DEVICE_PARTITION_EQUALLY || scheme === cl.DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
  const fits = single ? values.length === 1 : scheme === cl.DEVICE_PARTITION_BY_COUNTS && values.length > 0;
  if (!fits || values.includes(0)) {
    throw failure(
      status.INVALID_VALUE,
      'properties must be one DEVICE_PARTITION_* scheme and its values, none of them 0',
    );
  }
  const units = askDevice(parent, cl.DEVICE_MAX_COMPUTE_UNITS);
  if (scheme !== cl.DEVICE_PARTITION_BY_AFFINITY_DOMAIN && values.reduce((sum, count) => sum + count) > units) {
    throw failure(
      single ? status.INVALID_VALUE : status.INVALID_DEVICE_PARTITION_COUNT,
      `the device has ${units} compute units`,
    );
  }
  releaseAtExit();
  return native.createSubDevices(parent, [scheme, ...values]).map((id) => adopted('device', id));
}

/** `clGetDeviceAndHostTimer`: the device's time and the host's, in nanoseconds. */
export function getDeviceAndHostTimer(device: Device): [device: bigint, host: bigint] {
  begin('getDeviceAndHostTimer');
  return native.deviceAndHostTimer(idOf(device, 'device'));
}

/** `clGetHostTimer`, in nanoseconds. */
export function getHostTimer(device: Device): bigint {
  begin('getHostTimer');
  return native.hostTimer(idOf(device, 'device'));
}

/** One `clRetainDevice`. */
export function retainDevice(device: Device): void {
  begin('retainDevice');
  retain(device, 'device');
}

/** One `clReleaseDevice`, at once. It does nothing to a root device. */
export function releaseDevice(device: Device): void {
  begin('releaseDevice');
  release(device, 'device');
}
