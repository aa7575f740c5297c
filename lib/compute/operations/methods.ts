// Makes the array operations methods of arrays, devices and streams.

import { refuseSurplus } from '../../errors/check.js';
import { operations, solvers } from './loader.js';
import type { ReduceOptions } from './types.js';

/** How many arguments a method takes, and when it returns a promise. With `'unlessKept'`, the last is a reduction's options. */
type Method = readonly [count: number, awaited?: 'always' | 'unlessKept'];
type Methods<Load extends () => object = typeof operations> = { readonly [Name in keyof ReturnType<Load>]?: Method };

export const ARRAY_METHODS: Methods = {
  sum: [1, 'unlessKept'],
  mean: [1, 'unlessKept'],
  min: [1, 'unlessKept'],
  max: [1, 'unlessKept'],
  argmin: [1, 'unlessKept'],
  argmax: [1, 'unlessKept'],
  dot: [1, 'always'],
  scan: [1],
  filter: [2, 'always'],
  sort: [1],
  argsort: [1],
  topk: [2],
  fft: [1],
  ifft: [1],
  rfft: [1],
  irfft: [1],
  astype: [1],
  pad: [2],
  take: [2],
  put: [3],
  var: [1, 'unlessKept'],
  std: [1, 'unlessKept'],
  median: [1, 'unlessKept'],
  quantile: [2, 'unlessKept'],
  histogram: [1],
  unique: [1, 'always'],
  searchsorted: [2],
};

const SOLVERS: Methods<typeof solvers> = {
  solve: [3],
  inv: [1],
  det: [1],
  slogdet: [1],
  cholesky: [1],
  qr: [1],
  eigh: [2, 'always'],
  svd: [2, 'always'],
  lstsq: [3, 'always'],
};

export const STREAM_METHODS: Methods = {
  ...SOLVERS,
  map: [3],
  reduce: [4, 'unlessKept'],
  matmul: [3],
  random: [1],
  full: [3],
  eye: [2],
  arange: [4],
  linspace: [4],
  concat: [2],
  stack: [2],
  nonzero: [2, 'always'],
};

function isKeptOnDevice(name: string, args: unknown[], count: number): boolean {
  const options = args[count - 1] as ReduceOptions | undefined;
  const isList = name === 'quantile' && typeof args[0] === 'object' && args[0] !== null;
  return isList || options?.out !== undefined || options?.axis !== undefined || options?.by !== undefined;
}

/**
 * Each method calls the operation of its name, with what `enter` makes of its receiver and then its own arguments.
 * `publish` turns the result into what the program holds.
 */
export function defineMethods<Receiver>(
  prototype: Receiver,
  methods: Methods,
  enter: (receiver: Receiver, call: string) => object,
  publish: (result: unknown) => unknown,
): void {
  for (const [name, [count, awaited]] of Object.entries(methods)) {
    const load = (name in SOLVERS ? solvers : operations) as () => Record<string, unknown>;
    const operate = (receiver: Receiver, args: unknown[]): unknown => {
      const subject = enter(receiver, name);
      if (args.length > count) refuseSurplus(args.slice(count));
      return (load()[name] as (...args: unknown[]) => unknown)(subject, ...args);
    };
    // Where there is a promise, every error is its.
    const promise = async (receiver: Receiver, args: unknown[]): Promise<unknown> => {
      const result = operate(receiver, args);
      return publish(typeof result === 'object' ? await result : result);
    };
    const { [name]: value } = {
      [name](this: Receiver, ...args: unknown[]): unknown {
        const isAwaited = awaited === 'unlessKept' ? !isKeptOnDevice(name, args, count) : awaited;
        return isAwaited ? promise(this, args) : publish(operate(this, args));
      },
    };
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}
