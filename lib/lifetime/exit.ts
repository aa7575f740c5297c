// Releases everything at exit, after the application's own listeners. A listener of ours would be skipped by an
// earlier one that throws or exits, and would run before later ones, so `emit` and `reallyExit` are wrapped instead.

import { native } from './addon.js';
import { builtin } from './builtin.js';
import { Releaser } from './natives.js';
import { releaseEverything } from './registry.js';

interface Exiting {
  emit: (...args: unknown[]) => unknown;
  reallyExit?: (...args: unknown[]) => unknown;
  _exiting?: boolean;
}

/** Run just before the release, and what each returns just after it. */
export const exitReporters: (() => () => void)[] = [];

let installed = false;

function atExit(code: unknown): void {
  // Nothing here may change the exit code, or keep the rest from running.
  const attempt = <T>(step: () => T): T | undefined => {
    try {
      return step();
    } catch (error) {
      process.stderr.write(`opencl-napi: at exit: ${String(error)}\n`);
      return undefined;
    }
  };
  const finishers = exitReporters.splice(0).map(attempt);
  attempt(() => {
    const [, timedOut] = releaseEverything(Releaser.exit);
    const main = timedOut && builtin('node:worker_threads').isMainThread;
    if (timedOut) native.exitWithWorkRunning(main ? Number(process.exitCode ?? code) | 0 : undefined);
  });
  for (const finish of finishers) if (finish) attempt(finish);
}

/** Called when the first object is made, so that an import changes nothing. */
export function releaseAtExit(): void {
  if (installed) return;
  installed = true;
  const target = process as unknown as Exiting;
  const { emit, reallyExit } = target;
  target.emit = function (this: unknown, ...args) {
    if (args[0] !== 'exit' || target._exiting === false) return emit.apply(this, args);
    try {
      return emit.apply(this, args);
    } finally {
      atExit(args[1]);
    }
  };
  if (!reallyExit) return;
  target.reallyExit = function (this: unknown, ...args) {
    atExit(args[0]);
    return reallyExit.apply(this, args);
  };
}
