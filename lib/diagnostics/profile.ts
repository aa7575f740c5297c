// Profiles the whole run, and reports at exit.

import { dirname } from 'node:path';
import { timeEveryQueue } from '../api/queue.js';
import { takeProfile, type ProfileRow, type ProfileTrace } from '../compute/device/profile.js';
import { native } from '../addon/addon.js';
import { builtin } from '../runtime/builtin.js';
import { readSwitch, tableLines } from './text.js';
import { heading, pathFor, print, reportAtEnd } from './trace.js';

function asText(rows: ProfileRow[], { failed, unfinished, untimed }: ProfileTrace['metadata']): string {
  const { threadId } = builtin('node:worker_threads');
  const cells = rows.map(({ name, calls, ms, bytes }) => [name, calls, ms.toFixed(3), bytes]);
  const leftOut = Object.entries({ failed, unfinished, untimed }).filter(([, count]) => count > 0);
  const lines = [
    `opencl-napi: device time${threadId === 0 ? '' : ` of worker ${threadId}`}`,
    ...tableLines([['name', 'calls', 'ms', 'bytes'], ...cells]),
    ...leftOut.map(([reason, count]) => `  left out: ${count} ${reason}`),
  ];
  return `${lines.join('\n')}\n`;
}

function publish(id: number, file: string | undefined): void {
  const { rows, makeTrace } = takeProfile(id);
  const trace = makeTrace();
  if (file === undefined) return print(heading() + asText(rows, trace.metadata));
  const fs = builtin('node:fs');
  try {
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, `${JSON.stringify(trace)}\n`);
    const { dropped } = trace.metadata;
    print(`opencl-napi: the profile is in ${file}${dropped > 0 ? `, without the last ${dropped} commands` : ''}\n`);
  } catch (error) {
    print(`opencl-napi: the profile could not be written: ${(error as Error).message}\n`);
    print(asText(rows, trace.metadata));
  }
}

/** Applies `OPENCL_NAPI_PROFILE`. A wrong value is a warning, since a switch for debugging must not stop a program. */
export function profileFromEnvironment(): void {
  const value = readSwitch('OPENCL_NAPI_PROFILE');
  if (!value) return;
  if (value !== true && !/\.json$/i.test(value)) {
    const choices = 'on (1 or true), off (0 or false), or the name of a .json file';
    return process.emitWarning(`opencl-napi: OPENCL_NAPI_PROFILE must be ${choices}, got ${JSON.stringify(value)}`);
  }
  const id = native.openProfile(undefined);
  const file = value === true ? undefined : pathFor(value);
  timeEveryQueue();
  // The release at exit waits for running commands, so the profile is read after it.
  reportAtEnd(() => () => publish(id, file));
}
