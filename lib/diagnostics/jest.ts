// The Jest plugin. It follows Jest's events, since a hook could not run after all of a test's own, or see its suite.

import { actAsAtExit } from '../lifetime/exit.js';
import { jestHandlers } from '../runtime/runners.js';
import { Check, runner } from './checks.js';
import { leakError } from './leaks.js';

interface JestGlobals {
  expect: { getState(): { currentTestIdentity?(): unknown; currentConcurrentTestName?(): unknown } };
  jest: { doMock(path: string, factory: () => unknown): void };
}

/** Jest's first handlers record a test's own errors, and the later ones report them. */
const RECORDING_HANDLERS = 3;

export function installInJest(): void {
  const handlers = jestHandlers();
  if (!handlers) {
    throw new Error(
      "opencl-napi/jest needs Jest 30 or newer, and belongs in the setupFilesAfterEnv of Jest's configuration",
    );
  }
  if (runner.find) return;
  /* eslint-disable @typescript-eslint/no-require-imports -- Jest itself supplies the first, also without injectGlobals */
  const globals = require('@jest/globals') as JestGlobals;
  const core: unknown = require('./core.js');
  /* eslint-enable @typescript-eslint/no-require-imports */
  // After `resetModules` the tests would otherwise load another copy, which nothing checks.
  globals.jest.doMock('./core.js', () => core);

  const suites: Check[] = [];
  const tests = new Map<object, { check: Check; identity: unknown }>();
  const runningTest = (): unknown => {
    const state = globals.expect.getState();
    return state.currentTestIdentity?.() ?? state.currentConcurrentTestName?.();
  };
  runner.find = () => {
    const running = runningTest();
    const matching = [...tests.values()].filter(({ identity }) => identity === running);
    return matching.length === 1 ? matching[0].check : undefined;
  };

  // Before 30.2 Jest has no such event, and runs a concurrent test's body outside that test's other events.
  let groupsConcurrentTests = false;

  handlers.splice(RECORDING_HANDLERS, 0, ({ name, test }, state) => {
    groupsConcurrentTests ||= name === 'concurrent_tests_start';
    if (name === 'run_describe_start') {
      suites.push(new Check(suites.at(-1)));
    } else if (name === 'test_started' && test) {
      tests.set(test, { check: new Check(suites.at(-1)), identity: runningTest() });
    } else if (name === 'test_done' && test) {
      const leaks = tests.get(test)?.check.end() ?? [];
      tests.delete(test);
      if (test.concurrent && !groupsConcurrentTests)
        test.errors.push(new Error('opencl-napi/jest needs Jest 30.2 or newer to check a concurrent test'));
      if (leaks.length > 0 && test.errors.length === 0 && !test.failing) test.errors.push(leakError(leaks));
    } else if (name === 'run_describe_finish') {
      const leaks = suites.pop()?.end() ?? [];
      if (leaks.length > 0) state.unhandledErrors.push(leakError(leaks));
    } else if (name === 'teardown') {
      actAsAtExit();
    }
  });
}
