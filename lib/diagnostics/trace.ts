// Watches the whole run, and reports at exit.

import { dirname, relative, resolve } from 'node:path';
import { builtin } from '../runtime/builtin.js';
import { outOfRange, text } from '../errors/check.js';
import { actAsAtExit, reportAtExit } from '../lifetime/exit.js';
import { testFile, whenRunnerIsDone } from '../runtime/runners.js';
import { usageOf } from '../memory/usage.js';
import { asHtml } from './html.js';
import { recording, Watch } from './ledger.js';
import { asText, balance, verdictOf, type Report } from './report.js';
import { Timeline } from './timeline.js';

let watch: Watch | undefined;
let file: string | undefined;
let reporting = false;

/** Gives each process, worker and test file a file of its own. */
export function pathFor(name: string): string {
  const { threadId } = builtin('node:worker_threads');
  const path = resolve(name.replaceAll('%p', String(process.pid)));
  const test = testFile();
  const suffix = test ? `.${relative('.', test).replace(/[\\/:]/g, '-')}` : threadId === 0 ? '' : `.worker-${threadId}`;
  return path.replace(/\.\w+$/, (extension) => suffix + extension);
}

/** Has `reporter` run at exit, or when a test runner is done with this copy of the library. */
export function reportAtEnd(reporter: () => () => void): void {
  reportAtExit(reporter);
  whenRunnerIsDone(actAsAtExit);
}

/** A worker's `process.stderr` goes through the main thread, which may be gone before it is heard. */
export function print(message: string): void {
  const bytes = Buffer.from(message);
  for (let at = 0, stalls = 0; at < bytes.length;) {
    try {
      at += builtin('node:fs').writeSync(2, bytes, at);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN' || ++stalls > 1000) return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

/** Says whose report follows, where there is one for each test file. */
export function heading(): string {
  const test = testFile();
  return test ? `opencl-napi: in ${relative('.', test)}\n` : '';
}

function publish(report: Report): void {
  if (file === undefined) return print(heading() + asText(report));
  const fs = builtin('node:fs');
  try {
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, /\.json$/i.test(file) ? `${JSON.stringify(report)}\n` : asHtml(report));
    print(`opencl-napi: ${verdictOf(report)}; see ${file}\n`);
  } catch (error) {
    print(`opencl-napi: the trace could not be written: ${(error as Error).message}\n${asText(report)}`);
  }
}

/** The leaks are read before the release at exit, and the balance after it. */
function report(): () => void {
  const leaks = watch?.leaks();
  const timeline = recording.timeline?.data();
  return () =>
    leaks && timeline && publish({ version: 1, balance: balance(), leaks, peakBytes: usageOf().peakBytes, timeline });
}

export function checkTrace(value: unknown, name: string): boolean | string {
  if (typeof value === 'boolean' || /\.(html?|json)$/i.test(text(value, name))) return value as boolean | string;
  throw outOfRange(name, 'on (1 or true), off (0 or false), or the name of a .html or .json file', value);
}

export function setTrace(trace: boolean | string): void {
  file = typeof trace === 'string' ? pathFor(trace) : undefined;
  if (!trace) {
    watch?.end();
    watch = recording.timeline = undefined;
    return;
  }
  watch ??= new Watch(() => true);
  recording.timeline ??= new Timeline();
  if (!reporting) reportAtEnd(report);
  reporting = true;
}
