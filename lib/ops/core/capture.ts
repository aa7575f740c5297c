// Records an operation's commands as a graph. An operation is a function on *tensors*, which have a type and a layout but
// no memory yet. So operations call one another freely, and none releases anything.

import { bytesOfShape } from '../../compute/arrays/array-data.js';
import type { Element } from '../../compute/arrays/elements.js';
import type { Meanings } from '../../compute/arrays/faults.js';
import { Layout, type Shape } from '../../compute/arrays/layout.js';
import { View } from '../../compute/arrays/view.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import type { Traits } from '../../compute/device/traits.js';
import { outOfRange } from '../../errors/check.js';
import { PREFIX } from '../../expressions/emit.js';
import { encodeArguments, type Argument } from './arguments.js';
import { Variable, type Command, type Derived, type Graph, type Place, type Slot, type Table } from './graph.js';
import type { Program } from './program.js';
import { assignSlots, renumbered, type Allocation } from './slots.js';

/** AMD refuses a launch of 2^32 work-items, and other drivers count them in an int. */
const MOST_ITEMS = 2 ** 30;
/** Kernels number their groups in 32 bits. */
const MOST_GROUPS = 2 ** 32 - 1;
/** Scratch memory of this size is never worth working in slabs to save. */
const LEAST_BUDGET = 8 * 2 ** 20;

/** Records commands, and yields wherever the event loop may have a turn. */
export type Steps<Result = void> = Generator<void, Result, void>;

export class Tensor extends View<Allocation> {
  constructor(
    readonly graph: Capture,
    storage: Allocation,
    element: Element,
    layout: Layout,
  ) {
    super(storage, element, layout);
  }

  viewed(layout: Layout, element = this.element): this {
    return new Tensor(this.graph, this.storage, element, layout) as this;
  }

  get place(): Place {
    return { slot: this.storage.index, byteOffset: this.layout.byteOffset };
  }
}

/** The bytes of scratch memory for an operation that can work in slabs: so many `times` those of its tensors. */
export function scratchBudget(given: readonly unknown[], times: number): number {
  const bytes = given.reduce<number>((sum, it) => sum + (it instanceof Tensor ? it.layout.byteLength : 0), 0);
  return Math.max(times * bytes, LEAST_BUDGET);
}

export class Capture {
  readonly #allocations: Allocation[] = [];
  readonly #programs: Program[] = [];
  readonly #derived: Derived[] = [];
  readonly #commands: Command[] = [];
  /** The places of the inputs that pass their faults on. */
  readonly #sources = new Map<Tensor, number>();
  readonly #meanings = new Map<number, string>();
  #variables: number;
  /** An operation of very many commands returns its results first, and leaves these to record its commands. They change no input. */
  steps: Steps | undefined;

  /** `traits` may promise less than the device's own. `inputs` is the number of the call's. */
  constructor(
    readonly owner: OpenDevice,
    readonly traits: Traits,
    inputs: number,
  ) {
    this.#variables = inputs;
  }

  /** Says what the codes mean that a kernel may write to its `errorFlag`. It comes too late in `steps`. */
  mayFault(meanings: Meanings | undefined): void {
    meanings?.forEach((meaning, code) => this.#meanings.set(code, meaning));
  }

  #allocate(slot: Slot, element: Element, layout: Layout): Tensor {
    const allocation = { slot, index: this.#allocations.length, firstUse: Infinity, lastUse: -1, firstWrite: Infinity };
    this.#allocations.push(allocation);
    return new Tensor(this, allocation, element, layout);
  }

  /** The call's array at a place, which lies in the memory of an earlier one if that is given. */
  given(at: number, element: Element, layout: Layout, earlier?: Tensor): Tensor {
    const tensor = earlier?.viewed(layout, element) ?? this.#allocate({ kind: 'given', at }, element, layout);
    if (at < this.#variables) this.#sources.set(tensor, at);
    return tensor;
  }

  /** Keeps the faults of an input that the call does not use from its results. */
  ignore(input: Tensor): void {
    this.#sources.delete(input);
  }

  /** A new contiguous tensor, with whatever the memory held. It is scratch memory unless the call returns it. */
  empty(element: Element, shape: Shape): Tensor {
    const layout = new Layout(shape, element.bytes);
    return this.#allocate({ kind: 'scratch', bytes: bytesOfShape(layout) }, element, layout);
  }

  table<Recipe>(element: Element, length: number, table: Table<Recipe>): Tensor {
    return this.#allocate({ kind: 'table', ...table }, element, new Layout([length], element.bytes));
  }

  derive(derived: Derived): Variable[] {
    if (derived.values.length > 0) this.#derived.push(derived);
    return derived.values.map(() => new Variable(this.#variables++));
  }

  #add(command: Command, reads: readonly Tensor[], writes: readonly Tensor[]): void {
    const at = this.#commands.push(command) - 1;
    for (const { storage } of [...reads, ...writes]) {
      storage.firstUse = Math.min(storage.firstUse, at);
      storage.lastUse = at;
    }
    for (const { storage } of writes) storage.firstWrite = Math.min(storage.firstWrite, at);
  }

  /** Both are contiguous, and do not overlap. */
  copyBytes(from: Tensor, to: Tensor): void {
    if (to.length > 0)
      this.#add({ kind: 'copy', from: from.place, to: to.place, bytes: to.layout.byteLength }, [from], [to]);
  }

  /** `to` is contiguous. */
  zero(to: Tensor): void {
    if (to.length > 0) this.#add({ kind: 'zero', to: to.place, bytes: to.layout.byteLength }, [], [to]);
  }

  /** Runs so many work-groups of a kernel, at most `mostAtOnce` to a launch. `named` has an argument for each parameter. */
  launch(
    program: Program,
    kernel: string,
    groups: number,
    named: Readonly<Record<string, Argument>>,
    mostAtOnce = Infinity,
  ): void {
    if (groups === 0) return;
    if (groups > MOST_GROUPS) throw outOfRange('the number of work-groups', `at most ${MOST_GROUPS}`, groups);
    const { args, reads, writes } = encodeArguments(this, program, kernel, named);
    // Foreign code may be undefined, and a compiler may then store nothing. What it leaves must not be another's data.
    for (const it of program.userCode?.foreign.length ? writes : [])
      if (it.storage.slot.kind === 'scratch' && it.storage.lastUse < 0)
        this.#add({ kind: 'zero', to: { ...it.place, byteOffset: 0 }, bytes: it.storage.slot.bytes }, [], [it]);
    this.mayFault(program.userCode?.meanings);
    let index = this.#programs.findIndex(({ key }) => key === program.key);
    if (index < 0) index = this.#programs.push(program) - 1;
    const most = Math.min(Math.floor(MOST_ITEMS / program.group), mostAtOnce);
    for (let firstGroup = 0; firstGroup < groups; firstGroup += most) {
      const count = Math.min(most, groups - firstGroup);
      this.#add(
        { kind: 'launch', program: index, kernel: PREFIX + kernel, firstGroup, groups: count, args },
        reads,
        writes,
      );
    }
  }

  /** A graph with the call's own arrays and its results, but no commands. It stands in for one that is not yet whole. */
  outline(results: readonly Tensor[]): Graph {
    const given = this.#allocations.flatMap(({ slot }) => (slot.kind === 'given' ? slot : []));
    return {
      ...{ programs: [], derived: [], commands: [], changed: [], firstChange: 0, isOutline: true },
      slots: [...given, ...results.map(({ layout }): Slot => ({ kind: 'result', bytes: layout.byteLength }))],
      results: results.map(({ element, layout }, at) => ({ slot: given.length + at, element, layout })),
      sources: [...this.#sources.values()],
      meanings: this.#meanings.size > 0 ? this.#meanings : undefined,
    };
  }

  /** `results` are the tensors that the call returns as new arrays. Each is the whole of one from `empty`. */
  finish(results: readonly Tensor[]): Graph {
    const allocations = this.#allocations;
    for (const { storage, layout } of results) storage.slot = { kind: 'result', bytes: layout.byteLength };
    const { slots, slotOf, firstUses } = assignSlots(allocations);
    const changed = allocations.filter(({ slot, firstWrite }) => slot.kind === 'given' && firstWrite < Infinity);
    const firstChange = Math.min(...changed.map(({ firstWrite }) => firstWrite));
    // A card finds that it lacks memory only at a buffer's first use, which must therefore come before any change.
    const touches = slots.flatMap(({ kind }, slot): Command[] => {
      const isLate = kind === 'scratch' && firstUses[slot] > firstChange && !this.traits.sharesHostMemory;
      return isLate ? [{ kind: 'zero', to: { slot, byteOffset: 0 }, bytes: 1 }] : [];
    });
    return {
      slots,
      programs: this.#programs,
      derived: this.#derived,
      commands: [...touches, ...this.#commands.map((command) => renumbered(command, slotOf))],
      results: results.map(({ storage, element, layout }) => ({ slot: slotOf[storage.index], element, layout })),
      changed: changed.map(({ index }) => slotOf[index]),
      firstChange: firstChange + touches.length,
      sources: [...this.#sources.values()],
      meanings: this.#meanings.size > 0 ? this.#meanings : undefined,
    };
  }
}
