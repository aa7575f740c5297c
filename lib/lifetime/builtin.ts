interface Builtins {
  'node:async_hooks': typeof import('node:async_hooks');
  'node:buffer': typeof import('node:buffer');
  'node:url': typeof import('node:url');
  'node:crypto': typeof import('node:crypto');
  'node:fs': typeof import('node:fs');
  'node:os': typeof import('node:os');
  'node:v8': typeof import('node:v8');
  'node:vm': typeof import('node:vm');
  'node:worker_threads': typeof import('node:worker_threads');
}

const loaded: Partial<Builtins> = {};

/** Loads a Node module when it is first needed. Loading them all would double the time of an import. */
export function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (loaded[name] ??= require(name) as Builtins[Name]) as Builtins[Name];
}

export function loadEveryBuiltin(): void {
  for (const name of ['async_hooks', 'buffer', 'url', 'crypto', 'fs', 'os', 'v8', 'vm', 'worker_threads'] as const) {
    builtin(`node:${name}`);
  }
}
