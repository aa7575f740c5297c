// Writes typed expressions as the functions that kernels call. `evaluator.cl` says how they do.

import type { Element } from '../../compute/arrays/elements.js';
import type { Traits } from '../../compute/device/traits.js';
import { current, failure } from '../../errors/errors.js';
import { INVALID_OPERATION } from '../../errors/status.js';
import { FAULTS, type Code, type Parameter } from '../../expressions/code.js';
import { heldAs, loadText, type Scalar } from '../../expressions/element-types.js';
import { FAULT, PREFIX, Statements, type NamedParameter } from '../../expressions/emit.js';
import type { Input } from '../../expressions/inputs.js';
import { LIMITS, pastLimit, shorten, type Written } from '../../expressions/refusals.js';
import type { Typed } from '../../expressions/typing.js';
import type { Capture } from '../core/capture.js';
import { declared, type Compiler } from '../core/compiler.js';
import leadingAxes from '../core/leading-axes.cl';
import { sourceOf } from '../core/preamble-source.js';
import { program, type Program, type ProgramOptions, type UserCode } from '../core/program.js';
import store from '../core/store.cl';
import arithmetic from './arithmetic.cl';
import complex from './complex.cl';
import common from './evaluator.cl';
import { inLanes, loadLanes } from './lanes.js';

/** The functions that an evaluator can have, with the accumulators that each takes. The others take an index. */
const ACCUMULATORS = { identity: [], combine: ['a', 'b'], finish: ['a'], value_at: undefined, key_at: undefined };
type Role = keyof typeof ACCUMULATORS;

/** A kernel calls a function dozens of times, and copying a long one into each place takes the compiler minutes. */
const MOST_INLINED_LINES = 100;
/** A product that is fused into a sum is not rounded, so `x * x - x * x` would not be 0. */
const NO_FUSING = '#pragma OPENCL FP_CONTRACT OFF';
/** The bit that an operation's own kernels set for a fault. */
export const OWN_FAULT = 1 << FAULTS.length;

/** A parameter with its name and type in a kernel. */
export type KernelInput = Parameter & { readonly name: string; readonly type: string };
/** One that differs from one element to the next, and so has a cursor. */
export type Operand = Extract<KernelInput, { arrayAt: unknown } | { position: unknown }>;

export interface Evaluator {
  readonly userCode: UserCode;
  readonly inputs: readonly KernelInput[];
  readonly operands: readonly Operand[];
  /** The places of the inputs that the text names without subscripts, and with them. */
  readonly named: readonly number[];
  readonly tables: readonly number[];
  /** The codes of its faults follow this number, so an error flag says which expression set it. */
  readonly firstCode: number;
}

export interface EvaluatorOptions {
  /** The type of `a` and `b`. */
  readonly accumulator?: Scalar;
  /** Operands of the kernel's own, which get the first cursors. */
  readonly operands?: readonly NamedParameter[];
  /** What `OWN_FAULT` means, if the kernels set it. */
  readonly ownFault?: string | undefined;
  /** Whether the kernels call `values_at` if there is one. The first part is then `value_at`. */
  readonly takesLanes?: boolean;
}

let lastCode = 0;

const isOperand = (input: KernelInput): input is Operand => 'arrayAt' in input || 'position' in input;
const isPointer = (input: KernelInput): boolean => 'arrayAt' in input || 'tableAt' in input;

export function checkDoubles({ widest }: Pick<Traits, 'widest'>, areUsed: boolean): void {
  if (areUsed && widest !== 'double') throw failure(INVALID_OPERATION, 'the device has no doubles; use Float32Array');
}

/** A preamble's macro must not change what an operator means, as one named `fmod` would `%`. */
function checkUnchanged({ preamble }: Compiler, calls: ReadonlySet<string>, { name }: Written): void {
  const changed = [...calls].find((it) => preamble.macros.has(it));
  if (!changed) return;
  throw new TypeError(
    `${current.call}: the ${name} needs OpenCL's own ${changed}, which the preamble defines as a macro; give the macro another name`,
  );
}

function meaningsOf(parts: readonly Written[], ownFault: string | undefined, firstCode: number): UserCode['meanings'] {
  if (parts.length === 0 && !ownFault) return undefined;
  const which = parts
    .map(({ name, text, caller }) => caller ?? `the ${name} ${JSON.stringify(shorten(text))}`)
    .join(' or ');
  const meanings = [...FAULTS.map((fault) => `${which} ${fault}, so this result is not valid`), ownFault ?? ''];
  return new Map(meanings.map((meaning, bit) => [firstCode + bit + 1, meaning]));
}

interface Body {
  readonly role: Role;
  readonly typed: Typed<Code>;
  readonly statements: Statements;
  readonly result: string;
}

function bodyOf(compiler: Compiler, role: Role, typed: Typed<Code>, shared: NamedParameter[]): Body {
  const statements = new Statements(ACCUMULATORS[role] ? [] : shared);
  for (const { name, code } of typed.foreign?.exposed ?? []) {
    const value = statements.add(code);
    statements.lines.push(`#undef ${name}`, `${code.type} ${name} = ${value};`);
  }
  const result = statements.add(typed.result);
  checkDoubles(compiler, statements.usesDoubles);
  checkUnchanged(compiler, statements.calls, typed.written);
  if (shared.length > LIMITS.inputs) throw pastLimit(typed.written, LIMITS.inputs, 'uses of inputs as different types');
  return { role, typed, statements, result };
}

/**
 * The function itself follows the preamble, where our own names are gone. So it takes plain values, and kernels call it
 * through a wrapper, which is given `values` for its inputs.
 */
function writeFunction({ role, typed, statements, result }: Body, accumulator: string, values: string[]) {
  const { parameters, mayFault, lines } = statements;
  const accumulators: string[] | undefined = ACCUMULATORS[role];
  const name = `${PREFIX}user_${role}`;
  const own = (accumulators ?? []).map((it) => ({ name: PREFIX + it, type: accumulator }));
  const note = mayFault ? [{ name: `${PREFIX}note`, type: 'int*' }] : [];
  const list = (items: readonly { name: string; type: string }[]): string[] =>
    items.map((it) => `${it.type} ${it.name}`);
  const inlining = lines.length > MOST_INLINED_LINES ? '__attribute__((noinline)) ' : '';
  const head = `${inlining}${typed.result.type} ${name}(${list([...own, ...parameters, ...note]).join(', ') || 'void'})`;
  const noted = mayFault ? [`int ${FAULT} = 0;`, ...lines, `*${PREFIX}note = ${FAULT};`] : lines;
  const passed = [...(accumulators ? own.map((it) => it.name) : values), ...note.map(() => '&faults')];
  return {
    definition: [`${head} {`, NO_FUSING, ...noted, `return ${result};`, '}'].join('\n'),
    wrapper: `${head};
INLINE ${typed.result.type} ${role}(${['Evaluator* e', ...(accumulators ? list(own) : ['long i'])].join(', ')}) {
  int faults = 0;
  const ${typed.result.type} result = ${name}(${passed.join(', ')});
  ${mayFault ? 'e->faults |= faults;' : ''}
  return result;
}`,
  };
}

/** The same for `values_at`, if it would be quicker than `value_at`. The array of results is named as one more input. */
function writeLanes({ typed, statements, result }: Body, values: string[]) {
  const { parameters, lines } = statements;
  const results = { name: `${PREFIX}in${parameters.length}`, type: typed.result.type };
  const body =
    !typed.foreign && lines.length <= MOST_INLINED_LINES && inLanes(statements, `${results.name} = ${result};`);
  if (!body) return [];
  const head = `int ${PREFIX}user_values_at(${[...parameters, results].map((it) => `${it.type}* ${it.name}`).join(', ')})`;
  return {
    definition: [`${head} {`, NO_FUSING, `int ${FAULT} = 0;`, ...body, `return ${FAULT};`, '}'].join('\n'),
    wrapper: `#define HAS_LANES
${head};
INLINE void values_at(Evaluator* e, int first, int count, ${results.type}* results) {
  ${parameters.map((it, at) => loadLanes(it, values[at])).join('\n')}
  e->faults |= ${PREFIX}user_values_at(${[...parameters.map((it) => it.name), 'results'].join(', ')});
}`,
  };
}

/** `described` has the expression's inputs, of which only the arrays' types matter. */
export function writeEvaluator(
  compiler: Compiler,
  described: readonly Input[],
  parts: Partial<Record<Role, Typed<Code>>>,
  { accumulator = 'int', operands: own = [], ownFault, takesLanes }: EvaluatorOptions = {},
): Evaluator {
  const shared = [...own];
  const bodies = Object.entries(parts).map(([role, typed]) => bodyOf(compiler, role as Role, typed, shared));
  const inputs = shared.map(({ parameter, type }, at): KernelInput => ({ ...parameter, type, name: `in${at}` }));
  const operands = inputs.filter(isOperand);
  const values = inputs.map((input) => {
    if (!isOperand(input)) return `e->${input.name}`;
    const place = `place(&e->cursors[${operands.indexOf(input)}], i)`;
    if ('position' in input) return place;
    return loadText((described[input.arrayAt] as Input & { form: 'array' }).element.scalar, `e->${input.name}`, place);
  });
  const lanes = takesLanes && compiler.preamble.macros.size === 0 ? writeLanes(bodies[0], values) : [];
  const functions = bodies.map((body) => writeFunction(body, heldAs(accumulator), values)).concat(lanes);
  const definitions = functions.map(({ definition }) => definition).join('\n');
  const wrappers = functions.map(({ wrapper }) => wrapper).join('\n');
  const precisions = !/opencl_napi_\w+2\(/.test(definitions) ? [] : [...new Set(['float', compiler.widest])];
  const risky = bodies.flatMap(({ statements, typed }) => (statements.mayFault ? typed.written : []));
  const firstCode = (lastCode = (lastCode + FAULTS.length + 1) % 2 ** 30);
  const userCode = {
    key: [wrappers, sourceOf(compiler.section), definitions].join('\0'),
    preamble: compiler.section,
    declarations: [arithmetic, ...precisions.map((it) => complex.replaceAll('PART', it)), common, wrappers].join('\n'),
    definitions,
    foreign: bodies.flatMap(({ typed: { written, foreign } }) =>
      foreign ? { written, inputs: foreign.inputs.map(declared) } : [],
    ),
    meanings: meaningsOf(risky, ownFault, firstCode),
  };
  const ofElements = bodies.filter(({ role }) => !ACCUMULATORS[role]).map(({ typed }) => typed);
  const named = ofElements.flatMap((it) => it.named);
  return { userCode, inputs, operands, named, tables: ofElements.flatMap((it) => it.tables), firstCode };
}

/** The constants that `evaluator.cl` and the kernels are written in terms of. */
function constantsOf({ inputs, operands, userCode }: Evaluator, isFlat: boolean): ProgramOptions['constants'] {
  const mayFault = userCode.meanings !== undefined;
  const parameters = inputs.flatMap((input) => [
    ...('position' in input ? [] : [`${isPointer(input) ? 'global const void*' : input.type} ${input.name}`]),
    ...(isPointer(input) || isOperand(input) ? [`long ${input.name}Start`] : []),
  ]);
  // Side by side, these need no padding to be aligned.
  if (!isFlat) parameters.unshift(...operands.map(({ name }) => `long8 ${name}Strides`));
  const cursors = operands.map(({ name }) => `{${name}Start, 1, ${isFlat ? 'FLAT_STRIDES' : `${name}Strides`}}`);
  // Some compilers crash on an array of cursors that is all constants, so the unused one is not.
  if (cursors.length === 0) cursors.push('{group_id(), 1, FLAT_STRIDES}');
  const fields = inputs.filter((it) => !('position' in it));
  const firstOf = (it: KernelInput): string =>
    'tableAt' in it ? `(global const char*)${it.name} + ${it.name}Start` : it.name;
  return {
    IS_FLAT: isFlat,
    MAY_FAULT: mayFault,
    OPERANDS: Math.max(operands.length, 1),
    INPUT_FIELDS: fields.map((it) => `${isPointer(it) ? 'global const void*' : it.type} ${it.name};`).join(' '),
    EVALUATOR_PARAMETERS: [
      ...parameters,
      'global int* errorFlag',
      ...(mayFault ? ['long errorFlagStart', 'int firstCode'] : []),
    ].join(', '),
    EVALUATOR: `{{${cursors.join(', ')}}, ${mayFault ? 'errorFlag + errorFlagStart, firstCode' : 'errorFlag, 0'}, 0, ${fields.map(firstOf).join(', ')}}`,
  };
}

/** A program whose kernels call `evaluator`, and `store` its results to arrays of `stored`. */
export function evaluatingProgram(
  graph: Capture,
  evaluator: Evaluator,
  { isFlat, stored, files, types, constants }: ProgramOptions & { readonly isFlat: boolean; readonly stored: Element },
): Program {
  const { roundsCorrectly, widest } = graph.traits;
  const exact = roundsCorrectly ? 'float' : widest === 'double' && widest;
  const isHalf = stored.scalar === 'half';
  return program(graph, {
    files: [store, leadingAxes, ...files],
    types: { Element: isHalf ? 'ushort' : stored.scalar, Result: heldAs(stored.scalar), ...types },
    constants: {
      ...(exact && { EXACT_FLOAT: exact }),
      IS_HALF: isHalf,
      ...constantsOf(evaluator, isFlat),
      ...constants,
    },
    userCode: evaluator.userCode,
  });
}
