// Node's own modules. The build sends every import of one through here.

/* eslint-disable @typescript-eslint/no-require-imports */

/** Each name is written out, since a bundler follows no other `require`. */
const MODULES = {
  'node:async_hooks': () => require('node:async_hooks') as typeof import('node:async_hooks'),
  'node:buffer': () => require('node:buffer') as typeof import('node:buffer'),
  'node:crypto': () => require('node:crypto') as typeof import('node:crypto'),
  'node:fs': () => require('node:fs') as typeof import('node:fs'),
  'node:module': () => require('node:module') as typeof import('node:module'),
  'node:os': () => require('node:os') as typeof import('node:os'),
  'node:path': () => require('node:path') as typeof import('node:path'),
  'node:perf_hooks': () => require('node:perf_hooks') as typeof import('node:perf_hooks'),
  'node:timers': () => require('node:timers') as typeof import('node:timers'),
  'node:url': () => require('node:url') as typeof import('node:url'),
  'node:util': () => require('node:util') as typeof import('node:util'),
  'node:util/types': () => require('node:util/types') as typeof import('node:util/types'),
  'node:v8': () => require('node:v8') as typeof import('node:v8'),
  'node:vm': () => require('node:vm') as typeof import('node:vm'),
  'node:worker_threads': () => require('node:worker_threads') as typeof import('node:worker_threads'),
};

type Builtins = { [Name in keyof typeof MODULES]: ReturnType<(typeof MODULES)[Name]> };

const loaded: Partial<Record<keyof Builtins, object>> = {};

/**
 * Loads a Node module when it is first needed. Loading them all would double the time of an import. A bundle that is
 * an ES module has no `require`, and Node before 20.16 has nothing else.
 */
export function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] {
  return (loaded[name] ??= process.getBuiltinModule?.(name) ?? MODULES[name]()) as Builtins[Name];
}

export function loadEveryBuiltin(): void {
  for (const name of Object.keys(MODULES)) builtin(name as keyof Builtins);
}
