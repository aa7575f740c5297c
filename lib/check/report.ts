// `npx opencl-napi --check`: runs the checks on one device, and reports them with all that a bug report needs.

import { release } from 'node:os';
import { native } from '../addon/addon.js';
import * as cl from '../index.js';
import { idOf } from '../lifetime/handle.js';
import { formatBytes } from '../memory/amounts.js';
import { CHECKS, type Check } from './checks.js';

const hasDoubles = (device: cl.Device): boolean => native.hasDoubles(idOf(device, 'device'));

function describe(device: cl.Device): Record<string, string | number> {
  const platform = cl.getDeviceInfo(device, cl.DEVICE_PLATFORM);
  const floats = cl.getDeviceInfo(device, cl.DEVICE_SINGLE_FP_CONFIG);
  const yesOrNo = (flag: number | boolean): string => (flag ? 'yes' : 'no');
  return {
    Platform: `${cl.getPlatformInfo(platform, cl.PLATFORM_NAME)}, ${cl.getPlatformInfo(platform, cl.PLATFORM_VERSION)}`,
    Device: `${cl.getDeviceInfo(device, cl.DEVICE_NAME).trim()}, ${cl.getDeviceInfo(device, cl.DEVICE_VERSION)}`,
    Driver: cl.getDeviceInfo(device, cl.DRIVER_VERSION),
    GPU: yesOrNo(cl.getDeviceInfo(device, cl.DEVICE_TYPE) & cl.DEVICE_TYPE_GPU),
    'Compute units': cl.getDeviceInfo(device, cl.DEVICE_MAX_COMPUTE_UNITS),
    Memory: formatBytes(cl.getDeviceInfo(device, cl.DEVICE_GLOBAL_MEM_SIZE)),
    'Shared with the host': yesOrNo(cl.getDeviceInfo(device, cl.DEVICE_HOST_UNIFIED_MEMORY)),
    'Largest buffer': formatBytes(cl.getDeviceInfo(device, cl.DEVICE_MAX_MEM_ALLOC_SIZE)),
    'Local memory': formatBytes(cl.getDeviceInfo(device, cl.DEVICE_LOCAL_MEM_SIZE)),
    'Largest work-group': cl.getDeviceInfo(device, cl.DEVICE_MAX_WORK_GROUP_SIZE),
    'Bytes of arguments': cl.getDeviceInfo(device, cl.DEVICE_MAX_PARAMETER_SIZE),
    Doubles: yesOrNo(hasDoubles(device)),
    Subnormals: yesOrNo(floats & cl.FP_DENORM),
    'Exact division': yesOrNo(floats & cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
  };
}

/** Returns what went wrong, or null. Each check has a context of its own, since a failure can leave one unusable. */
async function faultOf({ run, tolerance = 0 }: Check, device: cl.Device): Promise<string | null> {
  try {
    const [actual, expected] = await cl.scope(() => run(cl.open({ device })));
    if (actual.length !== expected.length) return `it gave ${actual.length} elements, not ${expected.length}`;
    const at = Array.from(expected).findIndex(
      (value, at) => !(Math.abs(Number(actual[at]) - Number(value)) <= tolerance),
    );
    return at < 0 ? null : `element ${at} is ${actual[at]}, not ${expected[at]}`;
  } catch (error) {
    return (error as Error).message;
  }
}

/** With no names, all of them. */
export function checksNamed(names: readonly string[]): readonly Check[] {
  const unknown = names.find((name) => !CHECKS.some((it) => it.name.startsWith(name)));
  if (unknown !== undefined) throw new Error(`no check is named '${unknown}'`);
  return CHECKS.filter((it) => names.length === 0 || names.some((name) => it.name.startsWith(name)));
}

/** Prints each line as soon as it is known, so that a crash or a hang leaves a report too. Returns whether all passed. */
export async function check(checks: readonly Check[], device: cl.Device, version: string): Promise<boolean> {
  const print = (label: string, value: string | number): void => console.log(`${label.padEnd(26)}${value}`);
  print('opencl-napi', version);
  print('Node', `${process.version}, ${process.platform} ${release()}, ${process.arch}`);
  for (const [label, value] of Object.entries(describe(device))) print(label, value);
  console.log();
  let failures = 0;
  for (const it of checks) {
    if (it.needsDoubles && !hasDoubles(device)) {
      print(it.name, 'skipped: the device has no doubles');
      continue;
    }
    const fault = await faultOf(it, device);
    if (fault !== null) failures++;
    print(it.name, fault === null ? 'ok' : `FAILED: ${fault.trimEnd().replaceAll('\n', '\n    ')}`);
  }
  console.log(`\n${failures} of ${checks.length} checks failed.`);
  return failures === 0;
}
