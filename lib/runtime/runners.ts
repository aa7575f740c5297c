// What Jest and Vitest show of themselves to a test file.

import { isSandboxed } from './copy.js';

/** One of the functions that Jest calls for each step of a test file's run. */
export type JestHandler = (event: JestEvent, state: { unhandledErrors: unknown[] }) => void;

export interface JestEvent {
  name: string;
  test?: { errors: unknown[]; failing?: boolean; concurrent?: boolean };
}

interface VitestWorker {
  filepath?: string;
  config: { isolate?: boolean };
  ctx?: { files?: unknown[] };
  onCleanup?(listener: () => void): void;
}

/** The list that jest-circus's `addEventHandler` adds to. */
export function jestHandlers(): JestHandler[] | undefined {
  const handlers: unknown = Reflect.get(globalThis, Symbol.for('EVENT_HANDLERS'));
  return Array.isArray(handlers) ? (handlers as JestHandler[]) : undefined;
}

export function vitestWorker(): VitestWorker | undefined {
  return Reflect.get(globalThis, '__vitest_worker__') as VitestWorker | undefined;
}

/** Whether Vitest's files share their modules, and so this copy. Its `vm` pools do that if there is one worker. */
export function isSharedByFiles(): boolean {
  const worker = vitestWorker();
  return worker?.config.isolate === false && (!isSandboxed || (worker.ctx?.files?.length ?? 1) > 1);
}

/** The path of the test file for which Jest or Vitest loaded this copy, if it serves only one. */
export function testFile(): string | undefined {
  if (isSharedByFiles()) return undefined;
  const jest = Reflect.get(globalThis, Symbol.for('$$jest-matchers-object')) as
    { state?: { testPath?: string } } | undefined;
  return vitestWorker()?.filepath ?? jest?.state?.testPath;
}

/** Calls `listener` when the runner is done with this copy. Both runners end their workers with no `exit` event. */
export function whenRunnerIsDone(listener: () => void): void {
  jestHandlers()?.push(({ name }) => name === 'teardown' && listener());
  vitestWorker()?.onCleanup?.(listener);
}
