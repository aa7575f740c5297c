// Runs a plan: launches its kernels, with the scratch memory and the flag for faults that they need.

import { putLine } from '../../api/launch.js';
import type { ValueType } from '../../api/values.js';
import { allocate, ArrayData, prepared, SCRATCH, withScratch } from '../../compute/arrays/array-data.js';
import { fill } from '../../compute/arrays/copies.js';
import { elementFor, type Element } from '../../compute/arrays/elements.js';
import { Risk, type Suspicion } from '../../compute/arrays/faults.js';
import { parametersOf, type Parameter } from '../../compute/kernels/kernel-function.js';
import type { Shape } from '../../compute/arrays/layout.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { submit } from '../../compute/device/submit.js';
import { FAULTS } from '../../expressions/code.js';
import { native } from '../../addon/addon.js';
import { idOf } from '../../lifetime/handle.js';
import { Tag } from '../../addon/natives.js';
import { ARGUMENT_VALUES_AT, exchange, putArgument } from '../../addon/exchange.js';
import mergeSource from './merge-flags.cl';
import { planFor, programFor, type Built, type Plan } from './programs.js';

export type Argument = ArrayData | number | bigint | readonly number[] | null;

/** The two arguments for an array or a view: a `global void*`, and the `long` index of its first element there. */
export const place = (array: ArrayData): Argument[] => [array, array.layout.offset];

const FLAG = elementFor({ scalar: 'int' });
/** The codes of a plan's faults follow this number, so a flag says which expression set it. */
const firstCodes = new WeakMap<Plan, number>();
let nextCode = 0;

function mergeFlags(stream: OpenStream, first: ArrayData, second: ArrayData): ArrayData {
  const plan = planFor(stream.owner, 'merge', () => ({
    name: 'merge',
    files: [mergeSource],
    macros: {},
    tile: () => 1,
  }));
  return run(stream, plan, (job) =>
    prepared(allocate(stream, FLAG, [1], SCRATCH), (flag) => job.launch('merge_flags', 1, [flag, first, second])),
  );
}

/** Puts an argument that is no array, and returns the place for the next. */
function putValue(value: unknown, index: number, { value: type }: Parameter, at: number): number {
  const encoding = type as ValueType;
  encoding.write(value, at, 'an input');
  putArgument(index, Tag.value, encoding.size);
  return at + encoding.size;
}

/** A kernel's last arguments, where many launches have the same ones. They are encoded once. */
export class Constants {
  #bytes: Uint8Array | undefined;

  constructor(private readonly values: readonly (number | readonly number[])[]) {}

  put(parameters: readonly Parameter[], first: number, at: number): void {
    if (!this.#bytes) {
      const end = this.values.reduce<number>(
        (place, it, index) => putValue(it, first + index, parameters[first + index], place),
        at,
      );
      this.#bytes = exchange.slice(at, end);
      return;
    }
    exchange.set(this.#bytes, at);
    for (let index = first; index < parameters.length; index++)
      putArgument(index, Tag.value, (parameters[index].value as ValueType).size);
  }
}

/** One run of a plan. */
export class Job {
  constructor(
    readonly stream: OpenStream,
    readonly plan: Plan,
    readonly program: Built,
    private readonly suspicion?: Suspicion,
  ) {}

  /** The groups that it takes to give each tile of `length` elements its own. */
  tiles(length: number): number {
    return Math.ceil(length / this.program.tile);
  }

  /** Foreign code may be undefined, and a compiler may then store nothing. What it leaves must not be another's data. */
  #clear(array: ArrayData): ArrayData {
    if (this.plan.functions?.foreign.length) fill(array, 0);
    return array;
  }

  /** A new array for the program, which `work` fills. */
  newArray(element: Element, shape: Shape, work: (array: ArrayData) => void): ArrayData {
    return prepared(allocate(this.stream, element, shape), (array) => work(this.#clear(array)));
  }

  /** Scratch memory that outlives the run, and so is the caller's to release. */
  newScratch(element: Element, shape: Shape): ArrayData {
    return prepared(allocate(this.stream, element, shape, SCRATCH), (array) => this.#clear(array));
  }

  withScratch<T>(element: Element, shape: Shape, work: (scratch: ArrayData) => T): T {
    return withScratch(this.stream, element, shape, (scratch) => work(this.#clear(scratch)));
  }

  /** An array is read if its pointer is `const`, and otherwise written. The flag's arguments are added here. */
  launch(name: string, groups: number, given: readonly Argument[], constants?: Constants): void {
    if (groups === 0) return;
    const { program, suspicion } = this;
    const fn = program.kernels[`opencl_napi_${name}`];
    const parameters = parametersOf.get(fn) as readonly Parameter[];
    const args = suspicion ? [...given, suspicion.flag, firstCodes.get(this.plan) as number] : given;
    const reads: ArrayData[] = [];
    const writes: ArrayData[] = [];
    let at: number = ARGUMENT_VALUES_AT;
    putLine(groups * program.group, program.group);
    for (let index = 0; index < args.length; index++) {
      const value = args[index];
      const parameter = parameters[index];
      if (value instanceof ArrayData) {
        (parameter.isConst ? reads : writes).push(value);
        putArgument(index, Tag.mem, value.storage.id);
      } else if (value === null) {
        putArgument(index, Tag.null, 0);
      } else {
        at = putValue(value, index, parameter, at);
      }
    }
    constants?.put(parameters, args.length, at);
    submit(this.stream, reads, writes, (queue) => native.invoke(queue, idOf(fn.kernel, 'kernel'), args), suspicion);
  }
}

export function run<T>(stream: OpenStream, plan: Plan, work: (job: Job) => T): T {
  const program = programFor(stream.owner, plan);
  const faults = plan.functions?.faults;
  if (!faults) return work(new Job(stream, plan, program));
  if (!firstCodes.has(plan)) firstCodes.set(plan, (nextCode = (nextCode + FAULTS.length) % 2 ** 30));
  const meanings = new Map(faults.map((meaning, at) => [(firstCodes.get(plan) as number) + at + 1, meaning]));
  return withScratch(stream, FLAG, [1], (flag) => {
    fill(flag, 0);
    const risk = new Risk(meanings, mergeFlags);
    risk.isOpen = true;
    const result = work(new Job(stream, plan, program, { flag, risk }));
    risk.isOpen = false;
    return result;
  });
}
