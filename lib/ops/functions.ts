// Writes typed expressions as the functions that the operations' kernels call.

import type { Element } from '../compute/elements.js';
import { FAULTS, type Code, type Parameter } from '../expressions/code.js';
import { heldAs, type Scalar } from '../expressions/element-types.js';
import { FAULT, PREFIX, Statements } from '../expressions/emit.js';
import { LIMITS, pastLimit, shorten, type Written } from '../expressions/refusals.js';
import type { Typed } from '../expressions/typing.js';
import { failure } from '../errors/errors.js';
import { INVALID_OPERATION } from '../errors/status.js';
import type { Compiler } from './compiler.js';

/** The functions that a kernel can call, by their macros. Each takes the arguments that are named here. */
const SIGNATURES = { IDENTITY: [], COMBINE: ['a', 'b'], FINISH: ['a'], VALUE_AT: ['i'] };
type Role = keyof typeof SIGNATURES;

/** A kernel calls a function dozens of times, and copying a long one into each place takes the compiler minutes. */
const MOST_INLINED_LINES = 100;

/** The unsigned type of each size in bytes, for kernels that only move elements. */
export const BITS: Readonly<Record<number, string>> = { 1: 'uchar', 2: 'ushort', 4: 'uint', 8: 'ulong' };

/** The macro that writes element `at` of an array, which is given as a pointer of any type. */
export function storeMacro(scalar: Scalar): Record<string, string> {
  const store =
    scalar === 'half' ? 'vstore_half_rte(value, at, (global half*)array)' : `((global ${scalar}*)array)[at] = value`;
  return { 'STORE(array, at, value)': store };
}

function load({ scalar }: Element, array: string, at: string): string {
  return scalar === 'half'
    ? `vload_half(${at}, (global const half*)${array})`
    : `((global const ${scalar}*)${array})[${at}]`;
}

export function checkDoubles(compiler: Compiler, areUsed: boolean): void {
  if (areUsed && compiler.widest !== 'double')
    throw failure(INVALID_OPERATION, 'the device has no doubles; use Float32Array');
}

export interface Functions {
  readonly compiler: Compiler;
  /**
   * One for each function. `INPUTS` continues a kernel's parameters for `VALUE_AT`. `FLAG` ends the parameters of every
   * kernel and function that calls any, and `PASS_FLAG` their arguments. `PROTOTYPES` declares them all.
   */
  readonly macros: Readonly<Record<string, string>>;
  readonly definitions: string;
  /** What `INPUTS` stands for. */
  readonly parameters: readonly Parameter[];
  /** The parts that are the compiler's business. */
  readonly foreign: readonly Typed<Code>[];
  /** What each kind of fault means, if there can be one. */
  readonly faults: readonly string[] | undefined;
}

function describeFaults(parts: readonly Written[]): string[] {
  const which = parts.map(({ name, text }) => `the ${name} ${JSON.stringify(shorten(text))}`).join(' or ');
  return FAULTS.map((fault) => `${which} ${fault}, so this result is not valid`);
}

/** `given` is what a call gives, from which only the types of the arrays are taken. */
export function writeFunctions(
  compiler: Compiler,
  given: readonly unknown[],
  total: Scalar,
  parts: Partial<Record<Role, Typed<Code>>>,
): Functions {
  const bodies = (Object.keys(SIGNATURES) as Role[]).flatMap((role) => {
    const typed = parts[role];
    if (!typed) return [];
    const statements = new Statements();
    for (const { name, code } of typed.foreign?.exposed ?? []) {
      const value = statements.add(code);
      statements.lines.push(`#undef ${name}`, `${code.type} ${name} = ${value};`);
    }
    const result = statements.add(typed.result);
    checkDoubles(compiler, statements.usesDoubles);
    if (statements.parameters.length > LIMITS.inputs)
      throw pastLimit(typed.written, LIMITS.inputs, 'uses of inputs as different types');
    return { role, typed, statements, result };
  });
  const risky = bodies.filter(({ statements }) => statements.mayFault);
  const flag = risky.length > 0 ? [`global int* ${PREFIX}flag`, `int ${PREFIX}code`] : [];
  const passedFlag = risky.length > 0 ? [`${PREFIX}flag`, `${PREFIX}code`] : [];
  const continued = (items: string[]): string => items.map((it) => `, ${it}`).join('');
  const macros: Record<string, string> = {
    TOTAL: heldAs(total),
    FLAG: continued(flag),
    PASS_FLAG: continued(passedFlag),
    PROTOTYPES: '',
  };
  const inputs = bodies.find(({ role }) => role === 'VALUE_AT')?.statements.parameters ?? [];
  macros.INPUTS = continued(
    inputs.map(({ name, type, parameter }) =>
      'arrayAt' in parameter ? `global const void* ${name}, long ${name}_start` : `${type} ${name}`,
    ),
  );

  const definitions = bodies.map(({ role, typed, statements, result }) => {
    const fixed: string[] = SIGNATURES[role];
    const name = PREFIX + role.toLowerCase();
    const own = statements.parameters;
    const declared = [
      ...fixed.map((it) => `${it === 'i' ? 'long' : heldAs(total)} ${PREFIX}${it}`),
      ...own.map((it) => `${it.type} ${it.name}`),
      ...flag,
    ];
    const passed = own.map(({ name, parameter }) =>
      'arrayAt' in parameter
        ? load((given[parameter.arrayAt] as { element: Element }).element, name, `${name}_start + (i)`)
        : name,
    );
    const inlining = statements.lines.length > MOST_INLINED_LINES ? '__attribute__((noinline)) ' : '';
    const head = `${inlining}${typed.result.type} ${name}(${declared.join(', ') || 'void'})`;
    macros[fixed.length > 0 ? `${role}(${fixed.join(', ')})` : role] =
      `${name}(${[...fixed, ...passed, ...passedFlag].join(', ')})`;
    macros.PROTOTYPES += `${head}; `;
    const noted = statements.mayFault
      ? [`int ${FAULT} = 0;`, ...statements.lines, `if (${FAULT}) atomic_max(${PREFIX}flag, ${PREFIX}code + ${FAULT});`]
      : statements.lines;
    // A product that is fused into a sum is not rounded, so `x * x - x * x` would not be 0.
    return [`${head} {`, '#pragma OPENCL FP_CONTRACT OFF', ...noted, `return ${result};`, '}'].join('\n');
  });
  return {
    compiler,
    macros,
    definitions: definitions.join('\n'),
    parameters: inputs.map(({ parameter }) => parameter),
    foreign: bodies.flatMap(({ typed }) => (typed.foreign ? typed : [])),
    faults: risky.length > 0 ? describeFaults(risky.map(({ typed }) => typed.written)) : undefined,
  };
}
