// The garbage collector, got without a command-line flag, and checked before it is trusted.

import { native } from '../addon/addon.js';
import { builtin } from '../runtime/builtin.js';
import { now } from '../runtime/copy.js';

type Collect = (full: boolean) => void;
type V8Collect = (options?: { type: 'minor' }) => void;

/** A search that fails is tried again, since it may merely have run out of stack. */
const MOST_SEARCHES = 8;

let collector: Collect | undefined;
let searches = 0;
let hasWarned = false;

function fromV8(gc: unknown): Collect | undefined {
  if (typeof gc !== 'function') return undefined;
  return (full) => (full ? (gc as V8Collect)() : (gc as V8Collect)({ type: 'minor' }));
}

/** The only function that a new context lists is the collector, whatever name `--expose-gc-as` has given it. */
function inNewContext(): unknown {
  // A new context can crash Electron's renderer.
  if ('type' in process && process.type === 'renderer') return undefined;
  return builtin('node:vm').runInNewContext("Object.values(globalThis).find((value) => typeof value === 'function')");
}

function withFlagForAMoment(): unknown {
  // V8 ends the process if a flag is set after they have been frozen, as NW.js's are.
  if (process.versions.nw) return undefined;
  if (/freeze.flags.after.init/.test(`${process.execArgv.join()} ${process.env.NODE_OPTIONS}`)) return undefined;
  const v8 = builtin('node:v8');
  let gc: unknown;
  // The flag is the whole process's, so another thread may put it back between these two steps.
  for (let attempt = 0; !gc && attempt < 8; attempt++) {
    v8.setFlagsFromString('--expose-gc');
    try {
      gc = inNewContext();
    } finally {
      v8.setFlagsFromString('--no-expose-gc');
    }
  }
  return gc;
}

const runtime = globalThis as { Bun?: { gc(sync: boolean): void }; gc?: unknown };

/** The program's own `gc` comes last, because it may be a wrapper that makes every collection a full one. */
const SOURCES: readonly (() => Collect | undefined)[] = [
  () => runtime.Bun && (() => runtime.Bun?.gc(true)),
  () => fromV8(inNewContext()),
  () => fromV8(withFlagForAMoment()),
  () => fromV8(runtime.gc),
];

let lastPauseMs = 0;

/** Collects, and returns whether that found an object that is known to be garbage. */
function findsGarbage(collect: Collect, full: boolean): boolean {
  native.watchCanary();
  const started = now();
  collect(full);
  lastPauseMs = now() - started;
  return native.isCanaryCollected();
}

/** The trial is the collection that was asked for, since a second one would promote all that is live. */
function search(full: boolean): Collect | undefined {
  searches++;
  for (const source of SOURCES) {
    try {
      const found = source();
      if (found && ((!full && findsGarbage(found, false)) || findsGarbage(found, true))) return found;
    } catch (error) {
      // Out of stack, which is the caller's to hear of.
      if ((error as Error | undefined)?.name !== 'RangeError') continue;
      searches--;
      throw error;
    }
  }
  if (!hasWarned) {
    process.emitWarning(
      'opencl-napi found no garbage collector that works, so dropped objects keep their memory until the runtime ' +
        'collects by itself. Release them with release(), using or scope(), or start Node with --expose-gc.',
      { code: 'OPENCL_NAPI_NO_COLLECTOR' },
    );
  }
  hasWarned = true;
  return undefined;
}

/** Runs a collection if that can be done, and returns how many milliseconds it stopped the thread for. */
export function collectGarbage(full: boolean): number {
  lastPauseMs = 0;
  if (!collector && searches < MOST_SEARCHES) collector = search(full);
  // A young collection may find nothing while V8 is busy with the heap, but a full one has no excuse.
  else if (collector && !findsGarbage(collector, full) && full) collector = undefined;
  return lastPauseMs;
}
