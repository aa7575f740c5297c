import { native } from '../addon/addon.js';
import { boolean, describe, list, text, uint, wrongType } from '../errors/check.js';
import { begin, failure } from '../errors/errors.js';
import {
  idOf,
  isHandle,
  isKind,
  type Kernel,
  type Mem,
  type Queue,
  type Sampler,
  type Svm,
} from '../lifetime/handle.js';
import { Tag, type Id } from '../addon/natives.js';
import { setMemArgument, setValueArgument } from '../addon/quick.js';
import { VALUE_AT } from '../addon/exchange.js';
import * as status from '../errors/status.js';
import { newCache, type Cache } from '../runtime/cache.js';
import type { Flag } from './command.js';
import * as cl from './constants.js';
import type { HostData } from './host.js';
import {
  checkWholeItems,
  declaredType,
  parseType,
  resolvedType,
  structBytes,
  type ParameterType,
} from './parameters.js';
import { pointerOf, type SvmPointer } from './svm.js';
import type { ValueType } from './values.js';

/** What a kernel argument can be. Which of these fits depends on the parameter's type. */
export type KernelArgument =
  number | bigint | readonly (number | bigint)[] | HostData | Mem | Sampler | Queue | Svm | null;

let types: Cache<ParameterType> | undefined;

/** A loop names the same type at the same index again and again, and comparing is quicker than looking up. */
const recentNames: string[] = new Array<string>(16).fill('cl_mem');
const recentTypes = recentNames.map((): ParameterType => ({ form: 'pointer', value: undefined, alias: undefined }));

function lookUpType(kernel: Kernel, index: number, given: unknown): ParameterType {
  const name = given == null ? declaredType(kernel, index) : (given as string);
  begin('setKernelArg');
  let type = (types ??= newCache(1024)).get(name);
  if (!type) types.set(name, (type = parseType(text(name, 'type', 1024))));
  recentNames[index & 15] = name;
  return (recentTypes[index & 15] = type);
}

/**
 * `clSetKernelArg`. The kernel keeps an object from the collector for as long as it is the argument.
 *
 * `type` is an OpenCL C type name, or `'local'` with a byte count, or null to ask the driver. A vector takes an array,
 * a 64-bit integer a bigint or a safe integer, a pointer a buffer, an SVM allocation or null, and a struct its bytes.
 */
export function setKernelArg(kernel: Kernel, index: number, type: string | null, value: KernelArgument): void {
  begin('setKernelArg');
  const id = idOf(kernel, 'kernel');
  uint(index, 'index');
  const recent = index & 15;
  const parsed = recentNames[recent] === type ? recentTypes[recent] : lookUpType(kernel, index, type);
  if (parsed.form === 'value') {
    const encoding = parsed.value as ValueType;
    encoding.write(value, VALUE_AT, 'value');
    setValueArgument(id, index, encoding.size);
  } else if (parsed.form === 'pointer' && isKind(value, 'mem')) {
    setMemArgument(id, index, idOf(value, 'mem', 'value'));
  } else {
    const needsCompiler = type == null && parsed.form === 'bytes' && !isHandle(value);
    setOtherArgument(id, index, type, needsCompiler ? resolvedType(kernel, index) : parsed, value);
  }
}

function setOtherArgument(id: Id, index: number, type: string | null, parameter: ParameterType, value: unknown): void {
  const { form, value: encoding } = parameter;
  const bytes = structBytes(parameter, value, 'value');
  if (bytes) return native.setBytesArgument(id, index, bytes);
  if (form === 'value' && encoding) {
    encoding.write(value, VALUE_AT, 'value');
    return setValueArgument(id, index, encoding.size);
  }
  if (form === 'local') return native.setArgument(id, index, Tag.local, localBytes(value, parameter, 'value'));
  if (form === 'pointer' && value === null) return native.setArgument(id, index, Tag.null, 0);
  if (form === 'bytes' && !isHandle(value)) {
    throw wrongType(
      'value',
      `the bytes of a struct, since ${type == null ? 'its type' : `the type ${describe(type)}`} is not built in`,
      value,
    );
  }
  const kind = objectKind(form, value);
  native.setArgument(id, index, Tag[kind], idOf(value, kind, 'value'));
}

/** The kind of handle that a parameter takes. Where its type allows several, the value decides. */
export function objectKind(form: ParameterType['form'], value: unknown): 'mem' | 'sampler' | 'queue' | 'svm' {
  if (form === 'sampler' || form === 'queue') return form;
  if (form === 'pointer' && isKind(value, 'svm')) return 'svm';
  return form === 'bytes' && isKind(value, 'sampler') ? 'sampler' : 'mem';
}

/** No device has this much local memory, and drivers that add sizes up must not overflow. */
export function localBytes(value: unknown, type: ParameterType, name: string): number {
  if (uint(value, name) === 0)
    throw failure(status.INVALID_ARG_SIZE, `${name} must be at least one byte of local memory`);
  checkWholeItems(type, value as number, name);
  return value as number;
}

/** `clSetKernelArgSVMPointer`. A view of an allocation's `arrayBuffer` points at its own offset. */
export function setKernelArgSVMPointer(kernel: Kernel, index: number, pointer: SvmPointer | null): void {
  begin('setKernelArgSVMPointer');
  const id = idOf(kernel, 'kernel');
  if (pointer === null) native.setArgument(id, uint(index, 'index'), Tag.null, 0);
  else native.setSvmArgument(id, uint(index, 'index'), pointerOf(pointer, 'pointer'));
}

/** `clSetKernelExecInfo`: pointers for `KERNEL_EXEC_INFO_SVM_PTRS`, a boolean for `KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM`. */
export function setKernelExecInfo(kernel: Kernel, name: number, value: readonly SvmPointer[] | Flag): void {
  begin('setKernelExecInfo');
  const id = idOf(kernel, 'kernel');
  if (uint(name, 'name') === cl.KERNEL_EXEC_INFO_SVM_PTRS) native.setIndirectSvm(id, list(value, 'value', pointerOf));
  else if (name === cl.KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) native.setSystemSvm(id, boolean(value, 'value'));
  else throw failure(status.INVALID_VALUE, 'name must be one of the KERNEL_EXEC_INFO_* constants');
}
