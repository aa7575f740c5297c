#!/usr/bin/env node
// `npx opencl-napi`: lists the devices and tries a small kernel on each, or checks the operations on one.

import './core.js';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { check, checksNamed } from './check/report.js';
import { chooseDevice } from './compute/device/devices.js';
import * as api from './index.js';
import { begin } from './errors/errors.js';
import { formatBytes } from './memory/amounts.js';

const HELP = `Usage: npx opencl-napi [--json | --check [NAME...]]

Lists the OpenCL devices and runs a small kernel on each.
OPENCL_NAPI_DEVICE takes a device's index, as '#1', or its UUID.

  --json     print the result as JSON
  --check    instead, try each kind of operation on the default device, and print a report;
             with names, only the checks whose own names begin with one
  --version  print the version
  --help     print this

Exit codes: 0 all is well, 1 a device or a check failed, or OPENCL_NAPI_DEVICE matches no device,
2 wrong usage, 3 no device was found.`;

const EXIT = { ok: 0, failed: 1, usage: 2, none: 3 };

/** Returns what went wrong, or null. */
function tryKernel(device: api.Device): string | null {
  try {
    return api.scope(() => {
      const gpu = api.open({ device });
      const { kernels } = gpu.compileSync(
        'kernel void square(global int* x) { int i = get_global_id(0); x[i] *= x[i]; }',
      );
      const numbers = gpu.array(Int32Array.from({ length: 256 }, (_, index) => index));
      kernels.square({ global: numbers.length }, numbers);
      return numbers.readSync().every((value, index) => value === index ** 2) ? null : 'the kernel gave a wrong result';
    });
  } catch (error) {
    return (error as Error).message;
  }
}

interface Finding {
  index: number;
  uuid: string | null;
  name: string;
  platform: string;
  type: string;
  version: string;
  driver: string;
  memoryBytes: number;
  /** `open()` chooses this device. */
  default: boolean;
  ok: boolean;
  error: string | null;
}

function examine(
  { index, uuid, device, name, platform, type, bytes }: api.ListedDevice,
  chosen: api.Device | undefined,
): Finding {
  const error = tryKernel(device);
  return {
    index,
    uuid,
    name,
    platform,
    type,
    version: api.getDeviceInfo(device, api.DEVICE_VERSION).split(' ', 2).join(' '),
    driver: api.getDeviceInfo(device, api.DRIVER_VERSION),
    memoryBytes: bytes,
    default: device === chosen,
    ok: error === null,
    error,
  };
}

/** The device that `open()` chooses, or why there is none. */
function choose(): { chosen?: api.Device; error: string | null } {
  try {
    begin('open');
    return { chosen: chooseDevice(undefined), error: null };
  } catch (cause) {
    return { error: (cause as Error).message.replace(/^\w+: \w+: /, '') };
  }
}

function inWords(finding: Finding): string {
  const { index, uuid, name, platform, type, version, driver, memoryBytes, default: chosen, error } = finding;
  return [
    `${name}${chosen ? ' (default)' : ''}`,
    `  ${type}, ${formatBytes(memoryBytes)}, ${version}, ${platform}, driver ${driver}`,
    `  test kernel: ${error === null ? 'ok' : `FAILED: ${error}`}`,
    `  index #${index}, ${uuid === null ? 'no UUID' : `UUID ${uuid}`}`,
  ].join('\n');
}

async function main(): Promise<number> {
  const flag = { type: 'boolean' } as const;
  const options = { json: flag, check: flag, version: flag, help: { ...flag, short: 'h' } };
  let flags, checks;
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: process.argv.includes('--check') });
    [flags, checks] = [values, checksNamed(positionals)];
    if (flags.check && flags.json) throw new Error('--check has no --json');
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${HELP}`);
    return EXIT.usage;
  }
  const { version } = JSON.parse(readFileSync(join(__dirname, '..', 'package.json'), 'utf8')) as { version: string };
  if (flags.help || flags.version) {
    console.log(flags.help ? HELP : version);
    return EXIT.ok;
  }
  const { chosen, error } = choose();
  if (flags.check && chosen) return (await check(checks, chosen, version)) ? EXIT.ok : EXIT.failed;
  const devices = api.devices().map((listed) => examine(listed, chosen));
  if (flags.json) console.log(JSON.stringify({ devices, error }, null, 2));
  else if (devices.length > 0) console.log(devices.map(inWords).join('\n\n'));
  if (error !== null && !flags.json) console.error(error[0].toUpperCase() + error.slice(1));
  if (devices.length === 0) return EXIT.none;
  return error === null && devices.every(({ ok }) => ok) ? EXIT.ok : EXIT.failed;
}

// A driver that loses a command lets the process end with `main` unfinished.
process.exitCode = EXIT.failed;
void main().then((code) => (process.exitCode = code));
