import { localBytes, objectKind, type KernelArgument } from '../api/arguments.js';
import * as cl from '../api/constants.js';
import { bytesOf, isHostData } from '../api/host.js';
import { getKernelInfo } from '../api/kernel.js';
import { stageRange } from '../api/launch.js';
import { bytesFor, type Declaration, type ParameterType } from '../api/parameters.js';
import type { ValueType } from '../api/values.js';
import { native } from '../lifetime/addon.js';
import { asIs, describe, list, options, outOfRange, viewName, withArticle, wrongType } from '../lifetime/check.js';
import { begin, current, failure, OpenCLError, whereReleased } from '../lifetime/errors.js';
import { idOf, isHandle, isKind, type Kernel } from '../lifetime/handle.js';
import { Tag, type Id } from '../lifetime/natives.js';
import { CLAIMS } from '../lifetime/scope.js';
import {
  ARGUMENT_VALUES_AT,
  ARGUMENT_VALUES_BYTES,
  refusedArgument,
  scratch,
  stageArgument,
  stagedGlobal,
} from '../lifetime/scratch.js';
import * as status from '../lifetime/status.js';
import { ArrayOnDevice } from './array.js';
import type { DeviceArray } from './device-array.js';
import { classFor, type TypedArray } from './elements.js';
import { Commands, type Stream } from './stream.js';
import { Workspace } from './open-device.js';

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
export interface KernelFunction<Arguments extends readonly unknown[] = (DeviceArray | KernelArgument)[]> {
  (range: LaunchRange, ...args: Arguments): void;
  /** The kernel, for the flat API. A call leaves its arguments unset. */
  readonly kernel: Kernel;
  /** The kernel's parameters, as the driver reports them. */
  readonly parameters: readonly { readonly name: string; readonly type: string }[];
}

interface Parameter extends ParameterType {
  /** How messages name it. */
  title: string;
  /** The element types of the arrays that a pointer takes, or undefined for any. */
  elements: readonly string[] | undefined;
}

const { idFor, homeOf, prepareView, useOf } = ArrayOnDevice;

function describeArgument(value: unknown): string {
  if (homeOf(value)) return `a device array of ${(value as DeviceArray).type.name}`;
  return isHandle(value) ? `${withArticle(value.kind)} handle` : describe(value);
}

/** Says why `value` is not a device array that this pointer can take. */
function badPointer(value: unknown, { title, value: pointee }: Parameter, home: Workspace): Error {
  const owner = homeOf(value);
  if (owner && (value as DeviceArray).released) {
    const { label } = value as DeviceArray;
    const site = whereReleased((value as ArrayOnDevice<TypedArray>)[CLAIMS][0]);
    return failure(
      status.INVALID_MEM_OBJECT,
      `${title} is an array${label ? ` "${label}"` : ''} that has been released${site}`,
    );
  }
  if (owner && owner.root !== home) {
    return failure(
      status.INVALID_CONTEXT,
      `${title} is an array of another context; make it with the same open() as the kernel`,
    );
  }
  const expected = `a device array${pointee ? ` of ${classFor(pointee.element)}` : ''}`;
  const hint = isHostData(value) || Array.isArray(value) ? '; copy it to the device with gpu.array(...) first' : '';
  return new TypeError(`${current.call}: ${title} must be ${expected}, got ${describeArgument(value)}${hint}`);
}

/** A copy of a vector or a struct, whose reading can run user code. */
function snapshot(value: unknown, parameter: Parameter): unknown {
  const { form, title } = parameter;
  const bytes = bytesFor(parameter, value, title);
  return bytes ?? (form === 'bytes' || parameter.value?.lanes === 1 ? value : list(value, title, asIs, 16));
}

/** Stages an argument, with any bytes at `at`. Returns how many bytes. */
function stage(value: unknown, parameter: Parameter, home: Workspace, index: number, at: number): number {
  const { form, title } = parameter;
  if (form === 'value' && !(parameter.alias && isHostData(value))) {
    const encoding = parameter.value as ValueType;
    encoding.write(value, at, title);
    stageArgument(index, Tag.value, encoding.size);
    return encoding.size;
  }
  const id = form === 'pointer' ? idFor(value, home, parameter.elements) : undefined;
  if (id !== undefined) {
    stageArgument(index, Tag.mem, id);
    return 0;
  }
  const [tag, number] = stageRare(value, parameter, home, at);
  stageArgument(index, tag, number);
  return tag === Tag.value ? number : 0;
}

function stageRare(value: unknown, parameter: Parameter, home: Workspace, at: number): [tag: Tag, number: number] {
  const { form, title } = parameter;
  if (form === 'local') {
    if (typeof value !== 'number') throw wrongType(title, 'the number of bytes of local memory to set aside', value);
    return [Tag.local, localBytes(value, title)];
  }
  if (form === 'pointer' && value === null) return [Tag.null, 0];
  if (form === 'pointer' && !isKind(value, 'mem') && !isKind(value, 'svm')) throw badPointer(value, parameter, home);
  if (form === 'value' || (form === 'bytes' && !isHandle(value))) {
    if (!isHostData(value)) throw wrongType(title, 'its bytes in a typed array, since its type is not built in', value);
    const bytes = bytesOf(value, title);
    if (bytes.length === 0 || at + bytes.length > ARGUMENT_VALUES_AT + ARGUMENT_VALUES_BYTES)
      throw outOfRange(title, 'the size of its type', bytes.length);
    scratch.set(bytes, at);
    return [Tag.value, bytes.length];
  }
  const kind = objectKind(form, value);
  return [Tag[kind], idOf(value, kind, title)];
}

/** Names the parameter that the addon refused, whose index it has left in the scratch array. */
function withParameter(error: unknown, parameters: readonly Parameter[]): unknown {
  const parameter = parameters[refusedArgument[0]] as Parameter | undefined;
  if (!parameter || !(error instanceof OpenCLError)) return error;
  return failure(error.status, `${parameter.title}: ${error.message.slice(`${error.call}: ${error.code}: `.length)}`);
}

const RANGE_KEYS = ['global', 'local', 'offset', 'stream'];

/** Says why the first argument has no global size. */
function badRange(range: unknown, usage: string): Error {
  const prototype: unknown = Object(range) === range ? Object.getPrototypeOf(range) : null;
  const isPlain = prototype !== null && Object.getPrototypeOf(prototype) === null;
  if (isPlain && 'global' in options(range as object, 'the range', RANGE_KEYS))
    return wrongType('global', 'a size', undefined);
  return wrongType('the first argument', `the range, as in ${usage}`, range);
}

function dimensionsOf(global: unknown): number {
  if (Array.isArray(global) || viewName(global)) return (global as ArrayLike<number>).length;
  throw wrongType('global', 'a count such as x.length, or an array of up to three', global);
}

function isEmpty(): boolean {
  return stagedGlobal[0] * stagedGlobal[1] * stagedGlobal[2] === 0;
}

function elementsFor({ value, alias }: ParameterType): string[] | undefined {
  if (!value) return undefined;
  // Halves may be held as their bits. The sign of an enum is the compiler's choice, and bytes are raw memory.
  const elements = value.element === 'half' ? ['half', 'ushort'] : alias?.isEnum ? ['int', 'uint'] : [value.element];
  return alias ? [...elements, 'uchar'] : elements;
}

/** A driver may rename a kernel that has the name of a built-in function, such as `step` or `mix`. */
export function nameOf(kernel: Kernel): string {
  return getKernelInfo(kernel, cl.KERNEL_FUNCTION_NAME).replace(/^_cl_/, '');
}

export function kernelFunction(
  home: Workspace,
  kernel: Kernel,
  declarations: readonly Declaration[],
  typeOf: (declaration: Declaration) => ParameterType,
): KernelFunction {
  const [id, name] = [idOf(kernel, 'kernel'), nameOf(kernel)];
  const declared = declarations.map(({ name, type }) => ({ name, type }));
  const parameters = declarations.map((declaration): Parameter => {
    const type = typeOf(declaration);
    const { form, value, alias } = type;
    return {
      form,
      value,
      alias,
      elements: elementsFor(type),
      title: `parameter "${declaration.name}" (${declaration.type})`,
    };
  });
  const count = parameters.length;
  const compound = parameters.flatMap(({ form, value, alias }, index) =>
    form === 'bytes' || (form === 'value' && (alias || value?.lanes !== 1)) ? index : [],
  );
  const usage = `${name}({ global }${declared.map(({ name, type }) => `, ${type} ${name}`).join('')})`;
  kernel.label = name;

  function launch(range: LaunchRange, ...args: unknown[]): void {
    begin(name);
    let queue = home.queueId;
    const global = range?.global;
    if (global === undefined) throw badRange(range, usage);
    const { stream } = range;
    if (stream !== undefined) queue = Commands.workspaceOf(stream, home).queueId;
    if (args.length !== count) {
      const missing = args.length < count ? `; ${parameters[args.length].title} is missing` : '';
      throw new TypeError(
        `${name}: expected ${count} arguments after the range, got ${args.length}${missing}. Call it as ${usage}`,
      );
    }
    for (const key in range)
      if (key !== 'global' && key !== 'local' && key !== 'offset' && key !== 'stream')
        options(range, 'the range', RANGE_KEYS);
    for (let at = 0; at < compound.length; at++)
      args[compound[at]] = snapshot(args[compound[at]], parameters[compound[at]]);
    const { order } = home;
    if (!order) return enqueue(queue, global, range, args);
    const uses = args.flatMap((value, index) =>
      homeOf(value)?.root === home ? [useOf(value as ArrayOnDevice<TypedArray>, !declarations[index].isConst)] : [],
    );
    // A getter may give commands of its own, which must come before the wait for them.
    const sizes = { global, local: range.local, offset: range.offset };
    order.run(queue, uses, () => enqueue(queue, global, sizes, args));
  }

  function enqueue(
    queue: Id,
    global: Sizes,
    range: Partial<Record<'local' | 'offset', Sizes | undefined>>,
    args: unknown[],
  ): void {
    if (home.hasViews) for (let index = 0; index < count; index++) prepareView(args[index], parameters[index].title);
    stageRange(typeof global === 'number' ? 1 : dimensionsOf(global), range.offset, global, range.local);
    // No user code runs from here on.
    begin(name);
    let at: number = ARGUMENT_VALUES_AT;
    for (let index = 0; index < count; index++) at += stage(args[index], parameters[index], home, index, at);
    if (isEmpty()) return;
    refusedArgument[0] = -1;
    try {
      native.invoke(queue, id, args);
    } catch (error) {
      throw withParameter(error, parameters);
    }
  }

  return Object.defineProperties(launch, {
    name: { value: name },
    kernel: { value: kernel },
    parameters: { value: declared },
  }) as KernelFunction;
}
