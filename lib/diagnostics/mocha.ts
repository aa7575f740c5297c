// The mocha plugin. A hook that fails aborts its suite, and mocha announces a pass before it runs the `afterEach`
// hooks, so the runner is made to hold each pass back until those have run and the verdict is in.

import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Check } from './checks.js';
import { leakError, type Leak } from './leaks.js';

interface Runnable {
  state?: string;
  parent?: Suite;
  ctx?: unknown;
  file?: string;
}

interface Suite extends Runnable {
  root?: boolean;
}

interface Runner {
  emit: (this: Runner, event: string, ...details: unknown[]) => boolean;
  hookUp: (this: Runner, name: string, done: (...outcome: unknown[]) => void) => void;
  fail(runnable: Runnable, error: Error): void;
}

interface Mocha {
  Suite: unknown;
  Hook: new (title: string, fn: () => void) => Runnable;
  Runner: { prototype: Runner };
}

/** A test or a suite that is running. */
interface Frame {
  owner: Runnable;
  check: Check;
  /** A test that has passed, as far as mocha knows. */
  passed: boolean;
}

const frames: Frame[] = [];
const patched = new WeakSet<object>();

function enter(owner: Runnable): void {
  frames.push({ owner, check: new Check(frames.at(-1)?.check), passed: false });
}

/** Ends the innermost frame, and returns its leaks after cleaning them up. */
function leave(): Leak[] {
  return (frames.pop() as Frame).check.end();
}

/** The copy of mocha that is running, wherever this package is installed. */
function findMocha(suite: object): Mocha {
  const isIt = (candidate: unknown): candidate is Mocha =>
    (candidate as Mocha | undefined)?.Suite === suite.constructor && (candidate as Mocha).Runner !== undefined;
  const loaded = Object.entries(require.cache).filter(([path]) => path.includes('mocha'));
  const found = loaded.map(([, module]): unknown => module?.exports).find(isIt);
  if (found) return found;
  for (const from of [() => realpathSync(process.argv[1]), () => join(process.cwd(), 'index.js'), () => __filename]) {
    try {
      const candidate: unknown = createRequire(from())('mocha');
      if (isIt(candidate)) return candidate;
    } catch {
      // It is not installed there.
    }
  }
  throw new Error('opencl-napi/mocha could not find the mocha that is running; use assertNoLeaks in each test instead');
}

function patch({ Runner: { prototype }, Hook }: Mocha): void {
  if (patched.has(prototype)) return;
  patched.add(prototype);
  const { emit, hookUp } = prototype;
  const tests = new WeakSet<object>();
  const runningTest = (): Frame | undefined => frames.slice(-1).find(({ owner }) => tests.has(owner));

  function judgeTest(runner: Runner): void {
    const frame = runningTest();
    if (!frame) return;
    const leaks = leave();
    if (!frame.passed) return;
    if (leaks.length > 0) runner.fail(frame.owner, leakError(leaks));
    else if (frame.owner.state === 'passed') emit.call(runner, 'pass', frame.owner);
    emit.call(runner, 'test end', frame.owner);
  }

  function judgeSuite(runner: Runner, suite: Suite): void {
    const leaks = frames.at(-1)?.owner === suite ? leave() : [];
    if (leaks.length === 0) return;
    const hook = Object.assign(new Hook('"after all" hook: leak check', () => {}), {
      parent: suite,
      ctx: suite.ctx,
      file: suite.file,
    });
    runner.fail(hook, leakError(leaks));
  }

  prototype.emit = function (event, ...details) {
    const subject = details[0] as Runnable;
    const frame = runningTest();
    if (frame && frame.owner === subject && (event === 'pass' || (event === 'test end' && frame.passed))) {
      return (frame.passed = true);
    }
    // A run that was cut short skips the hooks, but not these.
    if (frames.length > 0 && ['test', 'suite', 'suite end', 'end'].includes(event)) {
      judgeTest(this);
      if (event === 'test') tests.add(subject);
      if (event === 'test' || event === 'suite') enter(subject);
      if (event === 'suite end') judgeSuite(this, subject);
      while (event === 'end' && frames.length > 0) leave();
    }
    return emit.call(this, event, ...details);
  };

  prototype.hookUp = function (name, done) {
    hookUp.call(this, name, (...outcome) => {
      if (name === 'afterEach') judgeTest(this);
      done(...outcome);
    });
  };
}

/** The root hook that `mocha --require opencl-napi/mocha` installs. */
export const mochaHooks: { beforeAll(this: unknown): void } = {
  beforeAll() {
    const root = (this as { runnable(): Runnable }).runnable().parent as Suite;
    patch(findMocha(root));
    enter(root);
  },
};
