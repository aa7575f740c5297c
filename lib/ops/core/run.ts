// Runs an operation: finds the graph for the call, or captures it, and replays it.

import { ArrayData } from '../../compute/arrays/array-data.js';
import type { Lease } from '../../compute/arrays/storage.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { SMALLEST_GPU, type Traits } from '../../compute/device/traits.js';
import { kernelsOf, UnfitProgram, type Kernels } from './build.js';
import { Capture, type Tensor } from './capture.js';
import { baseOf, Variable, type Graph } from './graph.js';
import { recall, remember } from './memo.js';
import { replay } from './replay.js';

export interface Call<Inputs extends readonly unknown[]> {
  /** All that the commands depend on, beside the arrays' types and layouts. */
  readonly key: string;
  /** Arrays, and numbers whose values do not change the commands. An array that is updated in place is among them. */
  readonly inputs: Inputs;
  /** The program's array for the result. It takes the inputs' faults, as new results do. */
  readonly out?: ArrayData | undefined;
  /** For each new result that is not simply the program's. */
  readonly leases?: readonly (Lease | undefined)[];
}

type Captured<T> = T extends ArrayData
  ? Tensor
  : T extends undefined
    ? undefined
    : unknown extends T
      ? unknown
      : Variable;

/**
 * Gives a call's commands. It sees a tensor for each array and a variable for each number, and returns the new results.
 * One that is given `out` leaves its result there, and what it returns then counts for nothing.
 */
export type Operation<Inputs extends readonly unknown[]> = (
  graph: Capture,
  inputs: { readonly [At in keyof Inputs]: Captured<Inputs[At]> },
  out: Tensor | undefined,
) => Tensor | readonly Tensor[] | void;

/** A graph weighs 1 in the cache for each so many commands. */
const COMMANDS_PER_WEIGHT = 16;

/** The first array whose memory this one shares in a way that an operation can care about: with `out`, or from one byte on. */
function firstAlias(given: readonly unknown[], at: number, out: ArrayData | undefined): number {
  const { storage, layout } = given[at] as ArrayData;
  const isAlias = (it: unknown): boolean =>
    it instanceof ArrayData &&
    it.storage === storage &&
    (storage === out?.storage || it.layout.byteOffset === layout.byteOffset);
  return given.findIndex(isAlias);
}

function keyOf({ key, out }: Call<readonly unknown[]>, given: readonly unknown[]): string {
  let whole = key;
  for (let at = 0; at < given.length; at++) {
    const array = given[at];
    if (array instanceof ArrayData) {
      const first = firstAlias(given, at, out);
      const offset = array.layout.byteOffset - baseOf(given[first] as ArrayData);
      whole += `\0${array.element.name} ${array.layout.key} ${first} ${offset}`;
    } else {
      whole += array === undefined ? '\0-' : '\0#';
    }
  }
  return out ? `${whole}\0out` : whole;
}

export function capture<Inputs extends readonly unknown[]>(
  owner: OpenDevice,
  traits: Traits,
  { inputs, out }: Call<Inputs>,
  operation: Operation<Inputs>,
): Graph {
  const graph = new Capture(owner, traits, inputs.length);
  const given = out ? [...inputs, out] : inputs;
  const captured: (Tensor | Variable | undefined)[] = [];
  given.forEach((array, at) => {
    if (!(array instanceof ArrayData)) return captured.push(array === undefined ? array : new Variable(at));
    const first = firstAlias(given, at, out);
    const layout = array.layout.shifted(-baseOf(given[first] as ArrayData) / array.element.bytes);
    captured.push(graph.given(at, array.element, layout, captured[first] as Tensor | undefined));
  });
  const target = out && (captured.pop() as Tensor);
  const results = operation(graph, captured as Parameters<typeof operation>[1], target);
  return graph.finish(out ? [] : [results ?? []].flat());
}

/** The device's traits, and then those of ever more portable methods, for a device that fails to build the better ones. */
function fallbacksOf(traits: Traits): Traits[] {
  if (!traits.isGpu) return [traits];
  const plain = { ...traits, hasTensorCores: false };
  const small = { ...plain, ...SMALLEST_GPU };
  return [...(traits.hasTensorCores ? [traits] : []), plain, small, { ...small, isGpu: false, group: 1 }];
}

/** The keys of the programs that have failed on each device, and that a more portable one has stood in for. */
const unfitPrograms = new WeakMap<OpenDevice, ReadonlySet<string>>();

/** The graph of the best method whose programs the device can build, with their kernels. */
function captureBest<Inputs extends readonly unknown[]>(
  owner: OpenDevice,
  call: Call<Inputs>,
  operation: Operation<Inputs>,
): [Graph, Kernels[]] {
  const unfit = new Set(unfitPrograms.get(owner));
  let firstError: unknown;
  for (const traits of fallbacksOf(owner.traits)) {
    const graph = capture(owner, traits, call, operation);
    if (traits.isGpu && graph.programs.some(({ key }) => unfit.has(key))) continue;
    try {
      const kernels = graph.programs.map((it) => kernelsOf(owner, it));
      unfitPrograms.set(owner, unfit);
      return [graph, kernels];
    } catch (error) {
      if (!(error instanceof UnfitProgram)) throw error;
      firstError ??= error.cause;
      unfit.add(error.key);
    }
  }
  throw firstError;
}

/** Returns `out`, or else the new results. If it throws for lack of memory, it has changed no array. */
export function run<const Inputs extends readonly unknown[]>(
  stream: OpenStream,
  call: Call<Inputs>,
  operation: Operation<Inputs>,
): ArrayData[] {
  const { owner } = stream;
  const { inputs, out, leases } = call;
  const given = out ? [...inputs, out] : inputs;
  const key = keyOf(call, given);
  let graph = recall<Graph>(owner, key);
  let kernels = graph?.programs.map((it) => owner.operationPrograms.find(it.key)?.kernels);
  if (!graph || kernels?.includes(undefined)) {
    [graph, kernels] = captureBest(owner, call, operation);
    remember(owner, key, graph, graph.commands.length / COMMANDS_PER_WEIGHT);
  }
  const results = replay(stream, graph, kernels as Kernels[], inputs, out, leases);
  return out ? [out] : results;
}
