import { localBytes, objectKind, type KernelArgument } from '../../api/arguments.js';
import * as cl from '../../api/constants.js';
import { bytesOf, isHostData } from '../../api/host.js';
import { askKernel } from '../../api/kernel.js';
import { putRange } from '../../api/launch.js';
import { checkWholeItems, structBytes, type Declaration, type ParameterType } from '../../api/parameters.js';
import type { ValueType } from '../../api/values.js';
import { native } from '../../addon/addon.js';
import { asIs, list, options, outOfRange, viewName, withArticle, wrongType } from '../../errors/check.js';
import { begin, current, failure, OpenCLError } from '../../errors/errors.js';
import { whereReleased } from '../../lifetime/released.js';
import { settings } from '../../lifetime/settings.js';
import { idOf, isHandle, isKind, type Kernel } from '../../lifetime/handle.js';
import { Tag } from '../../addon/natives.js';
import {
  ARGUMENT_VALUES_AT,
  ARGUMENT_VALUES_BYTES,
  refusedArgument,
  exchange,
  putArgument,
  rangeGlobal,
  saveLaunch,
} from '../../addon/exchange.js';
import * as status from '../../errors/status.js';
import { partOf } from '../../expressions/element-types.js';
import { withScratch, type ArrayData } from '../arrays/array-data.js';
import { dataOf, describeArray, PublicArray } from '../arrays/array.js';
import { hasFlags } from '../arrays/faults.js';
import type { ComplexArray } from '../arrays/complex-array.js';
import { copy } from '../arrays/copies.js';
import type { DeviceArray } from '../arrays/device-array.js';
import { classFor } from '../arrays/elements.js';
import { isGuarded, withGuards } from './guards.js';
import { Commands, type Stream } from '../device/stream.js';
import type { OpenDevice } from '../device/open-device.js';
import type { OpenStream } from '../device/open-stream.js';
import { isAddressable, subBufferOf } from './sub-buffers.js';
import { submit } from '../device/submit.js';

/** One to three sizes. */
export type Sizes = number | readonly number[];

/** The work-items of a launch. */
export interface LaunchRange {
  /** How many there are. */
  global: Sizes;
  /** How many make a work-group. The driver chooses if this is left out. */
  local?: Sizes;
  /** The first one's id. */
  offset?: Sizes;
  /** The stream to run on. The default is the device's own queue. */
  stream?: Stream;
}

/** A kernel as a function. A call enqueues the launch and returns at once; reading a result waits for it. */
export interface KernelFunction<
  Arguments extends readonly unknown[] = (DeviceArray | ComplexArray | KernelArgument)[],
> {
  (range: LaunchRange, ...args: Arguments): void;
  /** The kernel, for the flat API. A call leaves its arguments unset. */
  readonly kernel: Kernel;
  /** The kernel's parameters, as the driver reports them. */
  readonly parameters: readonly { readonly name: string; readonly type: string }[];
}

export interface Parameter extends ParameterType {
  name: string;
  /** How messages name it. */
  title: string;
  isConst: boolean;
  /** The scalar types of the arrays that a pointer takes, or undefined for any. */
  scalars: readonly string[] | undefined;
}

function badPointer(value: unknown, { title, value: pointee }: Parameter): TypeError {
  const expected = `a device array${pointee ? ` of ${classFor(pointee.element)}` : ''}`;
  const got = isHandle(value) ? `${withArticle(value.kind)} handle` : describeArray(value);
  const hint = isHostData(value) || Array.isArray(value) ? '; copy it to the device with gpu.array(...) first' : '';
  return new TypeError(`${current.call}: ${title} must be ${expected}, got ${got}${hint}`);
}

function checkArray(value: unknown, array: ArrayData, parameter: Parameter, owner: OpenDevice): void {
  const { title, scalars, value: pointee } = parameter;
  const { claim, buffer } = array.storage;
  if (!claim.open) {
    const why = `${title} is an array${buffer.label ? ` "${buffer.label}"` : ''} that has been released`;
    throw failure(status.INVALID_MEM_OBJECT, why + whereReleased(claim));
  }
  if (array.storage.owner !== owner) {
    const why = `${title} is an array of another context; make it with the same open() as the kernel`;
    throw failure(status.INVALID_CONTEXT, why);
  }
  // The usual array, of just what the parameter points to, would pass the slower checks below.
  if (pointee?.element === array.element.scalar && pointee.lanes === 1) return;
  if (scalars && !scalars.includes(partOf(array.element.scalar))) throw badPointer(value, parameter);
  checkWholeItems(parameter, array.layout.byteLength, title);
}

/** A copy of a vector or a struct, whose reading can run user code. */
function snapshot(value: unknown, parameter: Parameter): unknown {
  const { form, title } = parameter;
  return form === 'bytes' ? (structBytes(parameter, value, title) ?? value) : list(value, title, asIs, 16);
}

/** Puts an argument in the exchange array, with any bytes at `at`. Returns how many bytes. */
function put(value: unknown, parameter: Parameter, index: number, at: number): number {
  if (parameter.form === 'value') {
    const encoding = parameter.value as ValueType;
    encoding.write(value, at, parameter.title);
    putArgument(index, Tag.value, encoding.size);
    return encoding.size;
  }
  const [tag, number] = putRare(value, parameter, at);
  putArgument(index, tag, number);
  return tag === Tag.value ? number : 0;
}

function putRare(value: unknown, parameter: Parameter, at: number): [tag: Tag, number: number] {
  const { form, title } = parameter;
  if (form === 'local') {
    if (typeof value !== 'number') throw wrongType(title, 'the number of bytes of local memory to set aside', value);
    return [Tag.local, localBytes(value, parameter, title)];
  }
  if (form === 'pointer' && value === null) return [Tag.null, 0];
  if (form === 'pointer' && !isKind(value, 'mem') && !isKind(value, 'svm')) throw badPointer(value, parameter);
  if (form === 'bytes' && !isHandle(value)) {
    if (!isHostData(value)) throw wrongType(title, 'its bytes in a typed array, since its type is not built in', value);
    const bytes = bytesOf(value, title);
    if (bytes.length === 0 || at + bytes.length > ARGUMENT_VALUES_AT + ARGUMENT_VALUES_BYTES)
      throw outOfRange(title, 'the size of its type', bytes.length);
    exchange.set(bytes, at);
    return [Tag.value, bytes.length];
  }
  const kind = objectKind(form, value);
  return [Tag[kind], idOf(value, kind, title)];
}

/** Names the parameter that the addon refused, whose index it has left in the exchange array. */
function withParameter(error: unknown, parameters: readonly Parameter[]): unknown {
  const parameter = parameters[refusedArgument[0]] as Parameter | undefined;
  if (!parameter || !(error instanceof OpenCLError)) return error;
  return failure(error.status, `${parameter.title}: ${error.message.slice(`${error.call}: ${error.code}: `.length)}`);
}

const RANGE_KEYS = ['global', 'local', 'offset', 'stream'];

/** Says why the first argument has no global size. */
function badRange(range: unknown, callExample: string): Error {
  const prototype: unknown = Object(range) === range ? Object.getPrototypeOf(range) : null;
  const isPlain = prototype !== null && Object.getPrototypeOf(prototype) === null;
  if (isPlain && 'global' in options(range as object, 'the range', RANGE_KEYS))
    return wrongType('global', 'a size', undefined);
  return wrongType('the first argument', `the range, as in ${callExample}`, range);
}

function dimensionsOf(global: unknown): number {
  if (Array.isArray(global) || viewName(global)) return (global as ArrayLike<number>).length;
  throw wrongType('global', 'a count such as x.length, or an array of up to three', global);
}

function isEmpty(): boolean {
  return rangeGlobal[0] * rangeGlobal[1] * rangeGlobal[2] === 0;
}

function scalarsFor({ value, alias }: ParameterType): string[] | undefined {
  if (!value) return undefined;
  // Halves may be held as their bits, and the sign of an enum is the compiler's choice.
  return value.element === 'half' ? ['half', 'ushort'] : alias?.isEnum ? ['int', 'uint'] : [value.element];
}

/** PoCL renames whatever has the name of a built-in function, such as `step` or `mix`. */
const asWritten = (name: string): string => name.replace(/\b_cl_/, '');

export function nameOf(kernel: Kernel): string {
  return asWritten(askKernel(idOf(kernel, 'kernel'), cl.KERNEL_FUNCTION_NAME));
}

/** A driver that checks bounds knows only those of a whole buffer. A view that shares memory must go on sharing it. */
function needsStandIn(view: ArrayData, args: readonly unknown[]): boolean {
  if (!isAddressable(view)) return true;
  if (!view.storage.owner.traits.checksBounds || view.length === 0 || isGuarded(view)) return false;
  return !args
    .map(dataOf)
    .some((it) => it?.overlaps(view) && !(it.element === view.element && it.layout.hasSameBytes(view.layout)));
}

/** Launches with a contiguous copy in each place of `view` among `args`, and copies that back if the kernel may change it. */
function withStandIn(
  stream: OpenStream,
  view: ArrayData,
  args: unknown[],
  parameters: readonly Parameter[],
  launch: () => void,
): void {
  const isSame = (it: ArrayData | undefined): boolean =>
    it?.storage === view.storage && it.element === view.element && it.layout.hasSameBytes(view.layout);
  const places = [...args.keys()].filter((index) => isSame(dataOf(args[index])));
  const written = places.find((index) => !parameters[index].isConst);
  const rival = parameters.find(
    ({ isConst }, index) => !isConst && !places.includes(index) && dataOf(args[index])?.overlaps(view),
  );
  if (written !== undefined && rival) {
    throw new RangeError(
      `${current.call}: ${parameters[written].title} is a strided or unaligned view, which is copied in and back out, ` +
        `and overlaps ${rival.title}, whose writes that would undo. Declare one of them const, or give a slice() of it`,
    );
  }
  withScratch(stream, view.element, view.shape, (standIn) => {
    copy(view, standIn);
    for (const index of places) args[index] = new PublicArray(standIn, true);
    launch();
    if (written !== undefined) copy(standIn, view.on(stream));
  });
}

export function kernelFunction(
  owner: OpenDevice,
  kernel: Kernel,
  declarations: readonly Declaration[],
  typeOf: (declaration: Declaration) => ParameterType,
): KernelFunction {
  const id = idOf(kernel, 'kernel');
  const name = nameOf(kernel);
  const declared = declarations.map(({ name, type }) => ({ name: asWritten(name), type: asWritten(type) }));
  const parameters = declarations.map((declaration, index): Parameter => {
    const type = typeOf(declaration);
    const title = `parameter "${declared[index].name}" (${declared[index].type})`;
    const { form, value, alias } = type;
    return {
      form,
      value,
      alias,
      name: declared[index].name,
      title,
      isConst: declaration.isConst,
      scalars: scalarsFor(type),
    };
  });
  const count = parameters.length;
  const compound = parameters.flatMap(({ form, value }, index) =>
    form === 'bytes' || (form === 'value' && value?.lanes !== 1) ? index : [],
  );
  const callExample = `${name}({ global }${declared.map(({ name, type }) => `, ${type} ${name}`).join('')})`;
  kernel.label = name;

  /** The same launch, once other arrays have been put among its arguments. */
  const again = (global: Sizes, offset: unknown, local: unknown, stream: unknown, args: unknown[]) => (): void =>
    launch({ global, offset, local, stream } as LaunchRange, ...args);

  function launch(range: LaunchRange, ...args: unknown[]): void {
    begin(name);
    owner.checkOpen();
    const global = range?.global;
    if (global === undefined) throw badRange(range, callExample);
    const { stream: given, offset, local } = range;
    const stream = given === undefined ? owner.defaultStream : Commands.streamOf(given, owner);
    if (args.length !== count) {
      const missing = args.length < count ? `; ${parameters[args.length].title} is missing` : '';
      throw new TypeError(
        `${name}: expected ${count} arguments after the range, got ${args.length}${missing}. Call it as ${callExample}`,
      );
    }
    for (const key in range)
      if (key !== 'global' && key !== 'local' && key !== 'offset' && key !== 'stream')
        options(range, 'the range', RANGE_KEYS);
    for (let at = 0; at < compound.length; at++)
      args[compound[at]] = snapshot(args[compound[at]], parameters[compound[at]]);
    // What the flat API has made may be used in ways that the waitlist knows nothing of.
    if (owner.waitlist.length > 0 && args.some(isHandle)) owner.waitlist.finish();
    putRange(typeof global === 'number' ? 1 : dimensionsOf(global), offset, global, local);

    // No user code runs from here on.
    begin(name);
    const reads: ArrayData[] = [];
    const writes: ArrayData[] = [];
    let at: number = ARGUMENT_VALUES_AT;
    for (let index = 0; index < count; index++) {
      const parameter = parameters[index];
      const array = parameter.form === 'pointer' ? dataOf(args[index]) : undefined;
      if (!array) {
        at += put(args[index], parameter, index, at);
        continue;
      }
      checkArray(args[index], array, parameter, owner);
      if (!parameter.isConst) array.writable(parameter.title);
      const { coversStorage, storage } = array;
      if (!(coversStorage && array.layout.isContiguous) && needsStandIn(array, args))
        return withStandIn(stream, array, args, parameters, again(global, offset, local, given, args));
      putArgument(index, Tag.mem, coversStorage ? storage.claim.id : subBufferOf(array, reads));
      reads.push(array);
      if (!parameter.isConst) writes.push(array);
    }
    if (isEmpty()) return;
    // An array that is also given as its flat buffer must stay in that.
    if (settings.check && reads.length > 0 && !reads.some((it) => isGuarded(it) || args.includes(it.storage.buffer))) {
      const checked = {
        name,
        global,
        offset,
        workItems: rangeGlobal[0] * rangeGlobal[1] * rangeGlobal[2],
        args,
        parameters,
      };
      return withGuards(stream, checked, again(global, offset, local, given, args));
    }
    // Other launches may come first: those that pass faults on, and those that wait for builds.
    const isDelayed = owner.waitlist.length > 0 || reads.some(hasFlags);
    const restore = isDelayed ? saveLaunch(count, at - ARGUMENT_VALUES_AT) : undefined;
    submit(stream, reads, writes, (queue) => {
      restore?.();
      refusedArgument[0] = -1;
      try {
        native.invoke(queue, restore ? idOf(kernel, 'kernel') : id, args);
      } catch (error) {
        throw withParameter(error, parameters);
      }
    });
  }

  return Object.defineProperties(launch, {
    name: { value: name },
    kernel: { value: kernel },
    parameters: { value: declared },
  }) as KernelFunction;
}
