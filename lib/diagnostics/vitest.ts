// The Vitest plugin. Its hooks go around a test's own, so that what those release counts.

import { actAsAtExit } from '../lifetime/exit.js';
import { isSharedByFiles, vitestWorker } from '../runtime/runners.js';
import { Check } from './checks.js';
import { leakError } from './leaks.js';
import { Watch } from './ledger.js';

interface Task {
  type: string;
  file: Task;
  suite?: Task;
  tasks?: Task[];
  fails?: boolean;
  result?: { state: string };
}

type Run = () => Promise<void>;

/** The part of the `vitest` module that the plugin uses. */
export interface Vitest {
  aroundAll?(hook: (run: Run, fixtures: object, file: Task) => Promise<void>, timeout: number): void;
  aroundEach(hook: (run: Run, context: { task: Task }) => Promise<void>): void;
  TestRunner: { getSuiteHooks(suite: Task): { aroundAll: ((run: Run) => Promise<void>)[] } };
}

/** Ends the running file. One that is skipped or fails to load runs no hooks, and is ended by the next. */
let endFile: (() => void) | undefined;

function beginFile(path: string | undefined): void {
  endFile?.();
  if (!isSharedByFiles()) return void (endFile = actAsAtExit);
  // What an imported module made may serve the next file too, so only what the file's own lines made is released.
  const watch = new Watch(() => true);
  endFile = () => {
    endFile = undefined;
    watch.cleanUp((site) => site.replaceAll('\\', '/').startsWith(`${path}:`));
    watch.end();
  };
}

export function installInVitest(vitest: Vitest): void {
  const worker = vitestWorker();
  if (!worker || !vitest.aroundAll) {
    throw new Error(
      "opencl-napi/vitest needs Vitest 4.1 or newer, and belongs in the setupFiles of Vitest's configuration",
    );
  }
  beginFile(worker.filepath);
  const checks = new Map<Task, Check>();

  async function checked(task: Task, run: Run): Promise<void> {
    const check = new Check(checks.get(task.suite ?? task.file));
    checks.set(task, check);
    try {
      await check.run(run);
    } catch (error) {
      check.end();
      throw error;
    } finally {
      checks.delete(task);
    }
    const leaks = check.end();
    const hasVerdict = task.type === 'test' && (task.fails || task.result?.state !== 'pass');
    if (leaks.length > 0 && !hasVerdict) throw leakError(leaks);
  }

  /** A setup file's hooks for all tests run for the file only, so each suite within is given its own. */
  function checkSuitesIn({ tasks = [] }: Task): void {
    for (const suite of tasks.filter(({ type }) => type === 'suite')) {
      vitest.TestRunner.getSuiteHooks(suite).aroundAll.unshift((run) => checked(suite, run));
      checkSuitesIn(suite);
    }
  }

  const NO_TIMEOUT = 0;
  // eslint-disable-next-line no-empty-pattern -- Vitest reads from the pattern which fixtures a hook wants
  vitest.aroundAll(async (run, {}, file) => {
    checkSuitesIn(file);
    try {
      await checked(file, run);
    } finally {
      endFile?.();
    }
  }, NO_TIMEOUT);
  vitest.aroundEach((run, { task }) => checked(task, run));
}
