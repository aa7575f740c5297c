// Releases everything at exit, after the application's own listeners, or when a test runner is done with this copy.

import { native } from '../addon/addon.js';
import { builtin } from '../runtime/builtin.js';
import { isSandboxed, keeper, MainWeakRef, weakly } from '../runtime/copy.js';
import { forgetPending, lastLook } from './deliveries.js';
import { Releaser } from '../addon/natives.js';
import { observer } from './observer.js';
import { releaseEverything } from './registry.js';
import { vitestWorker } from '../runtime/runners.js';

/** Run just before the release, and what each returns just after it. */
const reporters: (() => () => void)[] = [];

let installed = false;
let hasEnded = false;

/** Nothing at exit may change the exit code, or keep the rest from running. */
function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    keeper.process.stderr.write(`opencl-napi: at exit: ${String(error)}\n`);
    return undefined;
  }
}

function releaseAndReport(release: () => void): void {
  const finishers = reporters.splice(0).map(attempt);
  attempt(release);
  for (const finish of finishers) if (finish) attempt(finish);
}

function atExit(code: unknown): void {
  releaseAndReport(() => {
    const [, timedOut] = releaseEverything(Releaser.exit);
    const main = timedOut && builtin('node:worker_threads').isMainThread;
    if (timedOut) native.exitWithWorkRunning(main ? Number(keeper.process.exitCode ?? code) | 0 : undefined);
  });
}

/** A copy that has a report to make is kept until it has made it. */
function listen(): void {
  installed = true;
  // V8's cache of compiled scripts keeps the contexts of Vitest's ended files through many collections.
  const run = isSandboxed ? vitestWorker() : undefined;
  keeper.listen({
    exit: reporters.length > 0 ? atExit : weakly(atExit),
    beforeExit: weakly(lastLook),
    retire: weakly(actAsAtExit),
    run: run && !hasEnded ? new MainWeakRef(run) : undefined,
  });
}

/** Called when the first object is made, so that an import changes nothing. */
export function releaseAtExit(): void {
  if (!installed) listen();
}

export function reportAtExit(reporter: () => () => void): void {
  reporters.push(reporter);
  listen();
}

/** Does now what exit would do. As at exit, pending promises never settle, since nobody is left to hear of it. */
export function actAsAtExit(): void {
  if (!installed) return;
  releaseAndReport(() => releaseEverything(Releaser.exit));
  forgetPending();
  observer?.releasedAll();
  hasEnded = true;
  listen();
}
