// Writes typed expressions as the functions that the operations' kernels call.

import type { Element } from '../../compute/arrays/elements.js';
import { FAULTS, type Code, type Parameter } from '../../expressions/code.js';
import { heldAs, loadText, type Scalar } from '../../expressions/element-types.js';
import { FAULT, PREFIX, Statements, type NamedParameter } from '../../expressions/emit.js';
import { LIMITS, pastLimit, shorten, type Written } from '../../expressions/refusals.js';
import type { Typed } from '../../expressions/typing.js';
import { current, failure } from '../../errors/errors.js';
import { INVALID_OPERATION } from '../../errors/status.js';
import type { Compiler } from './compiler.js';

/** The functions that a kernel can call, by their macros. Each takes the arguments that are named here. */
const SIGNATURES = { IDENTITY: [], COMBINE: ['a', 'b'], FINISH: ['a'], VALUE_AT: ['i'], KEY_AT: ['i'] };
type Role = keyof typeof SIGNATURES;

/** A kernel calls a function dozens of times, and copying a long one into each place takes the compiler minutes. */
const MOST_INLINED_LINES = 100;

/** The unsigned type of each size in bytes, for kernels that only move elements. */
export const BITS: Readonly<Record<number, string>> = { 1: 'uchar', 2: 'ushort', 4: 'uint', 8: 'ulong', 16: 'ulong2' };

/** The macro that writes element `at` of an array, which is given as a pointer of any type. */
export function storeMacro(scalar: Scalar): Record<string, string> {
  const store =
    scalar === 'half' ? 'vstore_half_rte(value, at, (global half*)array)' : `((global ${scalar}*)array)[at] = value`;
  return { 'STORE(array, at, value)': store };
}

export function checkDoubles(compiler: Compiler, areUsed: boolean): void {
  if (areUsed && compiler.widest !== 'double')
    throw failure(INVALID_OPERATION, 'the device has no doubles; use Float32Array');
}

export type Operand = Extract<Parameter, { arrayAt: unknown } | { position: unknown }>;
const isOperand = (parameter: Parameter): parameter is Operand => 'arrayAt' in parameter || 'position' in parameter;

export interface Functions {
  readonly compiler: Compiler;
  /**
   * One for each function, and `PROTOTYPES` to declare them all. A kernel that calls `VALUE_AT` has the parameters
   * `INPUTS`, and in a strided program `STRIDES` after them. A kernel that calls any ends its parameters with `FLAG`,
   * begins with `WATCH` and ends with `REPORT`. A function that calls any takes `NOTE`, and is given `PASS_NOTE`.
   */
  readonly macros: Readonly<Record<string, string>>;
  readonly definitions: string;
  /** Whether they need `complex.cl`. */
  readonly isComplex: boolean;
  /** What `INPUTS` stands for. */
  readonly parameters: readonly Parameter[];
  /** Those of them that differ from one element to the next, and so have strides. */
  readonly operands: readonly Operand[];
  /** The places of the inputs that are used with subscripts. */
  readonly tables: readonly number[];
  /** The parts that are the compiler's business. */
  readonly foreign: readonly Typed<Code>[];
  /** What each kind of fault means, if there can be one. */
  readonly faults: readonly string[] | undefined;
}

/** A preamble's macro must not change what an operator means, as one named `fmod` would `%`. */
function checkUnchanged({ preamble }: Compiler, calls: ReadonlySet<string>, { name }: Written): void {
  const changed = [...calls].find((it) => preamble.macros.has(it));
  if (!changed) return;
  throw new TypeError(
    `${current.call}: the ${name} needs OpenCL's own ${changed}, which the preamble defines as a macro; give the macro another name`,
  );
}

function describeFaults(parts: readonly Written[]): string[] {
  const which = parts.map(({ name, text }) => `the ${name} ${JSON.stringify(shorten(text))}`).join(' or ');
  return FAULTS.map((fault) => `${which} ${fault}, so this result is not valid`);
}

const continued = (items: readonly string[]): string => items.map((it) => `, ${it}`).join('');

/** A work-item notes its faults and reports them once, since its loads could not be in flight across an atomic. */
const WATCHING = {
  FLAG: ', global int* flag, int firstCode',
  WATCH: 'int faults = 0, *const note = &faults',
  REPORT: 'if (faults != 0) atomic_max(flag, firstCode + 32 - clz(faults))',
  NOTE: ', int* note',
  PASS_NOTE: ', note',
};
const NOT_WATCHING = Object.fromEntries(Object.keys(WATCHING).map((name) => [name, '']));

function inputMacros(inputs: readonly NamedParameter[]): Record<string, string> {
  const operands = inputs.flatMap(({ name, parameter }) => (isOperand(parameter) ? name : []));
  const declared = inputs.map(({ name, type, parameter }) => {
    if ('arrayAt' in parameter) return `global const void* ${name}, long ${name}_start`;
    return 'position' in parameter ? `long ${name}_start` : `${type} ${name}`;
  });
  return {
    INPUTS: continued(declared),
    STRIDES: continued(operands.map((name) => `long8 ${name}_strides`)),
    'EACH_INPUT(DO)': operands.map((name) => `DO(${name})`).join(' '),
    'PLACE(name, i)': '(name##_start + (i))',
  };
}

/** `given` is what a call gives, from which only the types of the arrays are taken. `inputs` are any of the kernel's own. */
export function writeFunctions(
  compiler: Compiler,
  given: readonly unknown[],
  total: Scalar,
  parts: Partial<Record<Role, Typed<Code>>>,
  inputs: NamedParameter[] = [],
): Functions {
  const bodies = (Object.keys(SIGNATURES) as Role[]).flatMap((role) => {
    const typed = parts[role];
    if (!typed) return [];
    const statements = new Statements(role.endsWith('_AT') ? inputs : []);
    for (const { name, code } of typed.foreign?.exposed ?? []) {
      const value = statements.add(code);
      statements.lines.push(`#undef ${name}`, `${code.type} ${name} = ${value};`);
    }
    const result = statements.add(typed.result);
    checkDoubles(compiler, statements.usesDoubles);
    checkUnchanged(compiler, statements.calls, typed.written);
    if (inputs.length > LIMITS.inputs)
      throw pastLimit(typed.written, LIMITS.inputs, 'uses of inputs as different types');
    return { role, typed, statements, result };
  });
  const risky = bodies.filter(({ statements }) => statements.mayFault);
  const macros: Record<string, string> = {
    TOTAL: heldAs(total),
    PROTOTYPES: '',
    ...(risky.length > 0 ? WATCHING : NOT_WATCHING),
    ...inputMacros(inputs),
  };

  const definitions = bodies.map(({ role, typed, statements, result }) => {
    const fixed: string[] = SIGNATURES[role];
    const totals = fixed.filter((it) => it !== 'i');
    const name = PREFIX + role.toLowerCase();
    const { parameters, mayFault, lines } = statements;
    const declared = [
      ...totals.map((it) => `${heldAs(total)} ${PREFIX}${it}`),
      ...parameters.map((it) => `${it.type} ${it.name}`),
      ...(mayFault ? [`int* ${PREFIX}note`] : []),
    ];
    const passed = parameters.map(({ name, parameter }) => {
      if (!isOperand(parameter)) return name;
      const place = `PLACE(${name}, i)`;
      if ('position' in parameter) return place;
      return loadText((given[parameter.arrayAt] as { element: Element }).element.scalar, name, place);
    });
    const inlining = lines.length > MOST_INLINED_LINES ? '__attribute__((noinline)) ' : '';
    const head = `${inlining}${typed.result.type} ${name}(${declared.join(', ') || 'void'})`;
    macros[fixed.length > 0 ? `${role}(${fixed.join(', ')})` : role] =
      `${name}(${[...totals, ...passed, ...(mayFault ? ['note'] : [])].join(', ')})`;
    macros.PROTOTYPES += `${head}; `;
    const noted = mayFault ? [`int ${FAULT} = 0;`, ...lines, `*${PREFIX}note |= ${FAULT};`] : lines;
    // A product that is fused into a sum is not rounded, so `x * x - x * x` would not be 0.
    return [`${head} {`, '#pragma OPENCL FP_CONTRACT OFF', ...noted, `return ${result};`, '}'].join('\n');
  });
  const parameters = inputs.map(({ parameter }) => parameter);
  return {
    compiler,
    macros,
    definitions: definitions.join('\n'),
    isComplex: definitions.some((it) => /opencl_napi_\w+2\(/.test(it)),
    parameters,
    operands: parameters.filter(isOperand),
    tables: parameters.flatMap((it) => ('tableAt' in it ? it.tableAt : [])),
    foreign: bodies.flatMap(({ typed }) => (typed.foreign ? typed : [])),
    faults: risky.length > 0 ? describeFaults(risky.map(({ typed }) => typed.written)) : undefined,
  };
}
