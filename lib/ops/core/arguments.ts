// A kernel's parameters are declared once, in its source. A launch names its arguments, and they are checked against that
// declaration and encoded here.

import { Tag } from '../../addon/natives.js';
import { encodingOf, structEncoding, type Encoding } from '../../api/struct.js';
import type { Traits } from '../../compute/device/traits.js';
import { current } from '../../errors/errors.js';
import type { Capture, Tensor } from './capture.js';
import { Variable, type Arguments } from './graph.js';
import { memoized } from './memo.js';
import type { Program } from './program.js';

/**
 * A tensor `x` fills both the pointer `x` and the `long xStart`, which is the index of its first element there. A kernel
 * may do without the second for a tensor that begins its own memory. A list is a vector, and an object a struct.
 */
export type Argument = Tensor | null | Variable | number | bigint | boolean | object;

interface Parameter {
  readonly name: string;
  /** Undefined for a pointer. */
  readonly encoding: Encoding | undefined;
  readonly isConst: boolean;
}

const POINTER_BYTES = 8;
/** The pointer that a kernel reports faults through. The replay fills it in, and its start. */
const ERROR_FLAG = 'errorFlag';

const withoutComments = (text: string): string => text.replace(/\/\/.*/g, '');

/** By a built-in type's name, or by a struct's fields. The programs have only a few of each, and share them. */
const encodings = new Map<string, Encoding>();

function encodingIn(program: Program, type: string): Encoding {
  if (program.types[type]) return encodingIn(program, program.types[type]);
  const struct = /^[A-Z]/.test(type) && new RegExp(`^typedef struct \\{([^}]*)\\} ${type};`, 'm');
  const body = struct && program.files.map((file) => struct.exec(file)?.[1]).find(Boolean);
  const resolved = body && withoutComments(body).replace(/\b[A-Z]\w*/g, (name) => program.types[name] ?? name);
  const key = resolved || type;
  if (!encodings.has(key)) encodings.set(key, resolved ? structOf(type, resolved) : encodingOf(type, type));
  return encodings.get(key) as Encoding;
}

function structOf(type: string, body: string): Encoding {
  const fields = [...body.matchAll(/(\w+) ([\w, ]+);/g)].flatMap(([, own, names]) =>
    names.split(', ').map((name): [string, string] => [name, own]),
  );
  return structEncoding(type, fields);
}

function parseSignature(program: Program, kernel: string): Parameter[] {
  const head = new RegExp(`^KERNEL ${kernel}\\(([^)]*)\\)`, 'm');
  const declared = program.files.map((file) => head.exec(file)?.[1]).find(Boolean);
  if (!declared) throw new Error(`opencl-napi: no kernel is named ${kernel}`);
  const expanded = withoutComments(declared).replace(/\b[A-Z_]+_PARAMETERS\b/g, (name) =>
    String(program.constants[name]),
  );
  return expanded.split(',').map((text) => {
    const words = text.match(/\w+/g) as string[];
    const encoding = text.includes('*') ? undefined : encodingIn(program, words.at(-2) as string);
    return { name: words.at(-1) as string, encoding, isConst: words.includes('const') };
  });
}

/** The bytes that the arguments take on the device, where each is aligned. */
function checkSize(parameters: readonly Parameter[], { argumentBytes }: Traits): void {
  const bytes = parameters.reduce((end, { encoding }) => {
    const { size, alignment } = encoding ?? { size: POINTER_BYTES, alignment: POINTER_BYTES };
    return Math.ceil(end / alignment) * alignment + size;
  }, 0);
  if (bytes <= argumentBytes) return;
  throw new RangeError(
    `${current.call}: the inputs take ${bytes} bytes of a kernel's arguments, and this device's DEVICE_MAX_PARAMETER_SIZE is ${argumentBytes}; split the expression`,
  );
}

/** A tensor is read if its pointer is `const`, and otherwise written. */
export function encodeArguments(
  { owner, traits }: Capture,
  program: Program,
  kernel: string,
  named: Readonly<Record<string, Argument>>,
): { args: Arguments; reads: Tensor[]; writes: Tensor[] } {
  const parameters = memoized(owner, `${kernel} of ${program.key}`, () => parseSignature(program, kernel));
  checkSize(parameters, traits);
  const mismatch = (what: string): Error => new Error(`opencl-napi: the launch of ${kernel} ${what}`);
  const surplus = Object.keys(named).find((name) => !parameters.some((it) => it.name === name));
  if (surplus) throw mismatch(`has an argument ${surplus}, which is no parameter`);

  const table = new Float64Array(2 * parameters.length);
  const values = new Uint8Array(parameters.reduce((bytes, { encoding }) => bytes + (encoding?.size ?? 0), 0));
  const buffers: Arguments['buffers'][number][] = [];
  const starts: Arguments['starts'][number][] = [];
  const variables: Arguments['variables'][number][] = [];
  const reads: Tensor[] = [];
  const writes: Tensor[] = [];
  let errorFlag: Arguments['errorFlag'];
  let at = 0;
  parameters.forEach(({ name, encoding, isConst }, index) => {
    const isStart = name.endsWith('Start') && !(name in named);
    if (name === `${ERROR_FLAG}Start`) errorFlag = { index: index - 1, at };
    const value = name.startsWith(ERROR_FLAG) ? null : named[isStart ? name.slice(0, -'Start'.length) : name];
    if (value === undefined) throw mismatch(`lacks its ${name}`);
    const tensor = value as Tensor | null;
    table.set(encoding ? [Tag.value, encoding.size] : [tensor ? Tag.mem : Tag.null, 0], 2 * index);
    if (!encoding) {
      if (!tensor) return;
      const needsStart = tensor.layout.offset !== 0 || tensor.storage.slot.kind === 'given';
      if (needsStart && parameters[index + 1]?.name !== `${name}Start`) throw mismatch(`needs a ${name}Start`);
      buffers.push({ index, slot: tensor.storage.index });
      return void (isConst ? reads : writes).push(tensor);
    }
    if (value instanceof Variable) variables.push({ at, type: encoding.name, index: value.index });
    else if (!isStart) encoding.write(typeof value === 'boolean' ? Number(value) : value, values, at, name);
    else if (tensor?.storage.slot.kind === 'given')
      starts.push({ ...tensor.place, at, elementBytes: tensor.element.bytes });
    else encoding.write(tensor?.layout.offset ?? 0, values, at, name);
    at += encoding.size;
  });
  return { args: { table, values, buffers, starts, variables, errorFlag }, reads, writes };
}
