// Where in the user's code something happened.

import { builtin } from '../runtime/builtin.js';
import { isOwnFrame, locationOf } from '../runtime/own-code.js';

const FRAMES = 24;

/** The caller's stack, without this library's frames. It is the formatted one, so that source maps apply. */
export function userStack(): string {
  const holder: { stack?: unknown } = {};
  const limit = Error.stackTraceLimit;
  Reflect.set(Error, 'stackTraceLimit', FRAMES);
  Error.captureStackTrace(holder);
  Reflect.set(Error, 'stackTraceLimit', limit);
  const frames = String(holder.stack).split('\n').slice(1);
  const first = frames.findIndex(
    (frame) => /:\d+:\d+\)?$/.test(frame) && !isOwnFrame(frame) && !/[ (]node:/.test(frame),
  );
  return frames.slice(first < 0 ? frames.length : first).join('\n');
}

/** The `file:line:column` of a stack's first frame. */
export function siteOf(stack: string): string {
  const location = locationOf(stack.split('\n', 1)[0].trim()) || '(unknown)';
  // A module's URL may have a query, and the line and column come after that.
  const [, url, rest] = /^(file:\/\/.*?)([?#].*|:\d+:\d+|)$/.exec(location) ?? [];
  try {
    // Copied, so that a site does not keep the whole stack that it was cut from.
    return [...(url ? builtin('node:url').fileURLToPath(url) + rest : location)].join('');
  } catch {
    return location;
  }
}
