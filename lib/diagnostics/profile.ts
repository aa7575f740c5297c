// Profiles the whole run, and reports at exit.

import { dirname } from 'node:path';
import { timeEveryQueue } from '../api/queue.js';
import { takeProfile, type ProfileRow, type ProfileTrace } from '../compute/profile.js';
import { native } from '../addon/addon.js';
import { builtin } from '../runtime/builtin.js';
import { heading, pathFor, print, reportAtEnd } from './trace.js';

function asText(rows: ProfileRow[], { failed, unfinished, untimed }: ProfileTrace['metadata']): string {
  const { threadId } = builtin('node:worker_threads');
  const cells = [
    ['name', 'calls', 'ms', 'bytes'],
    ...rows.map(({ name, calls, ms, bytes }) => [name, String(calls), ms.toFixed(3), String(bytes)]),
  ];
  const widths = cells[0]!.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]!.length), 0));
  const pad = (cell: string, column: number) => cell[column === 0 ? 'padEnd' : 'padStart'](widths[column]!);
  const leftOut = Object.entries({ failed, unfinished, untimed }).filter(([, count]) => count > 0);
  const lines = [
    `opencl-napi: device time${threadId === 0 ? '' : ` of worker ${threadId}`}`,
    ...cells.map((row) => `  ${row.map(pad).join('  ')}`),
    ...leftOut.map(([reason, count]) => `  left out: ${count} ${reason}`),
  ];
  return `${lines.join('\n')}\n`;
}

function publish(id: number, file: string | undefined): void {
  const { rows, trace } = takeProfile(id, file !== undefined);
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
  const value = process.env.OPENCL_NAPI_PROFILE?.trim() ?? '';
  if (/^(0|false|off|no|)$/i.test(value)) return;
  const isFile = /\.json$/i.test(value);
  if (!isFile && !/^(1|true|on|yes)$/i.test(value)) {
    const choices = 'on (1 or true), off (0 or false), or the name of a .json file';
    return process.emitWarning(`opencl-napi: OPENCL_NAPI_PROFILE must be ${choices}, got ${JSON.stringify(value)}`);
  }
  const [id, file] = [native.openProfile(undefined), isFile ? pathFor(value) : undefined];
  timeEveryQueue();
  // The release at exit waits for running commands, so the profile is read after it.
  reportAtEnd(() => () => publish(id, file));
}
