// Runs an operation: finds the graph for the call, or captures it, and replays it.

import { ArrayData } from '../../compute/arrays/array-data.js';
import type { Lease } from '../../compute/arrays/storage.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { SMALLEST_GPU, type Traits } from '../../compute/device/traits.js';
import { builtKernels, kernelsOf, promiseKernels, UnfitProgram, type Kernels } from './build.js';
import { Capture, type Tensor } from './capture.js';
import { baseOf, Variable, type Graph } from './graph.js';
import { begunOrOutlined, toEnd, type Outlining } from './late-capture.js';
import { recall, remember } from './memo.js';
import type { Program } from './program.js';
import { replay, type Building, type Built } from './replay.js';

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
  for (let first = 0; first < at; first++) {
    const it = given[first];
    const isShared = it instanceof ArrayData && it.storage === storage;
    if (isShared && (storage === out?.storage || it.layout.byteOffset === layout.byteOffset)) return first;
  }
  return at;
}

function keyOf({ key, inputs, out }: Call<readonly unknown[]>): string {
  const given = out ? inputs.concat(out) : inputs;
  let whole = key;
  for (let at = 0; at < given.length; at++) {
    const array = given[at];
    if (array instanceof ArrayData) {
      const first = firstAlias(given, at, out);
      const offset = array.layout.byteOffset - baseOf(given[first] as ArrayData);
      whole += `\0${array.element.name}${array.layout.key}`;
      if (first < at || offset !== 0) whole += ` ${first} ${offset}`;
    } else {
      whole += array === undefined ? '\0-' : '\0#';
    }
  }
  return out ? `${whole}\0out` : whole;
}

function* capture<Inputs extends readonly unknown[]>(
  owner: OpenDevice,
  traits: Traits,
  { inputs, out }: Call<Inputs>,
  operation: Operation<Inputs>,
): Outlining<[whole: Graph, outline: Graph | undefined]> {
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
  const returned = operation(graph, captured as Parameters<typeof operation>[1], target);
  const results = out ? [] : [returned ?? []].flat();
  const outline = graph.steps && !owner.isExposed ? graph.outline(results) : undefined;
  do if (outline) yield outline;
  while (graph.steps?.next().done === false);
  return [graph.finish(results), outline];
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

/**
 * The graph of the best method whose programs the device can build, as far as is known, with what `build` makes of each.
 * `failed` is one that it has just turned out that it cannot.
 */
function* captureBest<Inputs extends readonly unknown[], T>(
  owner: OpenDevice,
  call: Call<Inputs>,
  operation: Operation<Inputs>,
  build: (owner: OpenDevice, program: Program) => T,
  failed?: UnfitProgram,
): Outlining<[Graph, T[]]> {
  const unfit = new Set([...(unfitPrograms.get(owner) ?? []), ...(failed ? [failed.key] : [])]);
  let firstError = failed?.cause;
  for (const traits of fallbacksOf(owner.traits)) {
    const [graph, outline] = yield* capture(owner, traits, call, operation);
    if (graph.programs.some(({ key }) => (traits.isGpu ? unfit.has(key) : key === failed?.key))) continue;
    try {
      const built: T[] = [];
      for (const program of graph.programs) {
        if (outline) yield outline;
        built.push(build(owner, program));
      }
      unfitPrograms.set(owner, new Set([...(unfitPrograms.get(owner) ?? []), ...unfit]));
      remember(owner, keyOf(call), graph, graph.commands.length / COMMANDS_PER_WEIGHT);
      return [graph, built];
    } catch (error) {
      if (!(error instanceof UnfitProgram)) throw error;
      firstError ??= error.cause;
      unfit.add(error.key);
    }
  }
  throw firstError;
}

/** The graph for a call, if that and its kernels are ready. */
function recallBuilt(owner: OpenDevice, key: string): Built | undefined {
  const graph = recall<Graph>(owner, key);
  if (!graph) return undefined;
  owner.checkOpen();
  const { shortcuts } = owner.operationPrograms;
  if (shortcuts.has(graph)) return shortcuts.get(graph) as Built;
  const kernels = graph.programs.map((it) => builtKernels(owner, it));
  if (kernels.includes(undefined)) return undefined;
  const built = { graph, kernels: kernels as Kernels[] };
  shortcuts.set(graph, built);
  return built;
}

/** The graph for a call, and the way to its kernels. */
function prepare<Inputs extends readonly unknown[]>(
  owner: OpenDevice,
  call: Call<Inputs>,
  operation: Operation<Inputs>,
): Built | Building {
  const key = keyOf(call);
  return recallBuilt(owner, key) ?? begunOrOutlined(startBuilds(owner, call, operation), () => recallBuilt(owner, key));
}

function* startBuilds<Inputs extends readonly unknown[]>(
  owner: OpenDevice,
  call: Call<Inputs>,
  operation: Operation<Inputs>,
): Outlining<Building> {
  const [graph, promised] = yield* captureBest(owner, call, operation, promiseKernels);
  const afterBuilds = (): Built => {
    try {
      return { graph, kernels: promised.map((it) => it.kernels()) };
    } catch (error) {
      if (!(error instanceof UnfitProgram)) throw error;
      const [portable, kernels] = toEnd(captureBest(owner, call, operation, kernelsOf, error));
      return { graph: portable, kernels };
    }
  };
  return { graph, builds: promised.flatMap(({ build }) => build ?? []), afterBuilds };
}

/** Like `run`, but it gives the graph too. */
export function runGraph<const Inputs extends readonly unknown[]>(
  stream: OpenStream,
  call: Call<Inputs>,
  operation: Operation<Inputs>,
): { graph: Graph; results: ArrayData[] } {
  const prepared = prepare(stream.owner, call, operation);
  return { graph: prepared.graph, results: replay(stream, prepared, call) };
}

/** Returns `out`, or else the new results, without waiting for a build. If it throws for lack of memory, it has changed no array. */
export function run<const Inputs extends readonly unknown[]>(
  stream: OpenStream,
  call: Call<Inputs>,
  operation: Operation<Inputs>,
): ArrayData[] {
  const results = replay(stream, prepare(stream.owner, call, operation), call);
  return call.out ? [call.out] : results;
}
