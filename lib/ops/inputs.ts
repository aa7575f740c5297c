// An expression's named inputs: their checks, the OpenCL C that passes them, and their arguments.

import { identifier } from '../api/struct.js';
import { readValue, valueType, type ValueType } from '../api/values.js';
import { ArrayOnDevice } from '../compute/array.js';
import { builtInClass, checkClass, type TypedArray } from '../compute/elements.js';
import type { Workspace } from '../compute/open-device.js';
import { options, outOfRange, size, text, viewName, wrongType } from '../lifetime/check.js';
import { current } from '../lifetime/errors.js';
import { scratchView, VALUE_AT } from '../lifetime/scratch.js';
import { elementFor, type AnyArray, type AnyClass, type Element } from './elements.js';
import { IS_A_FLOAT, place, type UserCode } from './programs.js';

interface Input {
  name: string;
  /** Undefined for a number, which takes the result's type. */
  element: Element | undefined;
  array: AnyArray | undefined;
  value: unknown;
}

const checkedNames = new Set<string>();
const encodings = new Map<string, ValueType | undefined>();

/** Checks that the inputs are an object of names. The message offers `example` as one. */
export function named(inputs: unknown, example: string): object {
  if (!ArrayOnDevice.homeOf(inputs)) return options(inputs as object, 'inputs');
  throw new TypeError(
    `${current.call}: inputs must be an object that names each, such as { ${example} }, got a device array`,
  );
}

function readInput(home: Workspace, name: string, value: unknown): Input {
  if (!checkedNames.has(name)) {
    if (identifier(name, 'the name of each input') === 'i')
      throw outOfRange('the name of each input', 'other than i, which is the index', name);
    if (checkedNames.size < 1024) checkedNames.add(name);
  }
  if (typeof value === 'number' || typeof value === 'bigint')
    return { name, element: undefined, array: undefined, value };
  if (ArrayOnDevice.homeOf(value)) {
    const array = ArrayOnDevice.usable(value, home, `inputs.${name}`);
    return { name, element: elementFor(array.type), array, value: undefined };
  }
  const type = builtInClass(viewName(value));
  if (type && (value as TypedArray).length === 1) {
    return { name, element: elementFor(type), array: undefined, value: (value as TypedArray)[0] };
  }
  const hint = type || Array.isArray(value) ? ' (copy a longer one to the device with gpu.array first)' : '';
  throw wrongType(`inputs.${name}`, `a device array, a number, or a typed array of one element${hint}`, value);
}

/** Checks that a number fits, under its own name rather than that of our kernel's parameter. */
function fitted(value: unknown, { stored }: Element, name: string): unknown {
  if (!encodings.has(stored)) encodings.set(stored, valueType(stored));
  const encoding = encodings.get(stored) as ValueType;
  const title = `inputs.${name}, which takes the result's type of ${stored} unless it is given as in Float32Array.of(0.5),`;
  encoding.write(value, VALUE_AT, title);
  return stored === 'half' ? readValue(encoding, scratchView, VALUE_AT) : value;
}

export class Expression {
  readonly #text: string;
  readonly #preamble: string;
  readonly #inputs: Input[];
  readonly arrays: AnyArray[];
  /** Whether the program is refused if the expression's value is a float. */
  mustBeInteger = false;

  constructor(home: Workspace, expression: unknown, inputs: unknown, preamble: unknown = '') {
    this.#text = text(expression, 'expression');
    this.#preamble = text(preamble, 'preamble', 2 ** 24);
    this.#inputs = Object.entries(named(inputs, 'x')).map(([name, value]) => readInput(home, name, value));
    this.arrays = this.#inputs.filter(({ array }) => array).map(({ array }) => array as AnyArray);
  }

  /** The number of elements, which the arrays and any length that is given must agree on. */
  length(given?: unknown, source = 'length'): number {
    let length = given === undefined ? undefined : size(given, source);
    for (const { name, array } of this.#inputs) {
      if (!array) continue;
      if (length === undefined) [length, source] = [array.length, `inputs.${name}.length`];
      if (array.length !== length)
        throw outOfRange(`inputs.${name}.length`, `${length}, as ${source} is`, array.length);
    }
    if (length !== undefined) return length;
    throw new TypeError(`${current.call}: no input is an array, so the options must give a length`);
  }

  /** The result has the type of `out`, or else `type`, or else that of the first array. */
  resultType(out: AnyArray | undefined, type: AnyClass | undefined): Element {
    const given = type === undefined ? undefined : checkClass(type);
    const found = out?.type ?? given ?? (this.arrays[0] as AnyArray | undefined)?.type;
    if (found) return elementFor(found);
    throw new TypeError(`${current.call}: no input is an array, so the options must give a type, such as Float32Array`);
  }

  /** Tells its programs apart. */
  key(result: Element): string {
    let key = `${result.type.name} ${this.mustBeInteger} ${this.#text.length} ${this.#text}${this.#preamble}\0`;
    for (const { name, element, array } of this.#inputs) key += `${name}${array ? '*' : ' '}${element?.stored},`;
    return key;
  }

  /**
   * `INPUTS` continues a kernel's parameters, `VALUE_AT(i)` evaluates the expression, and `VALUE_PROTOTYPE` declares
   * the function that does. `numbers` is the type of plain numbers.
   */
  code(
    numbers: Element,
    returns: Pick<Element, 'held' | 'convert'>,
  ): { macros: Record<string, string>; user: UserCode[] } {
    const each = (write: (input: Input, held: string, at: number) => string): string =>
      this.#inputs.map((input, at) => `, ${write(input, (input.element ?? numbers).held, at)}`).join('');
    const [before, after] = returns.convert('\0').split('\0');
    const parameters = `long i${each(({ name }, held) => `${held} ${name}`)}`;
    const head = `${returns.held} opencl_napi_value(${parameters})`;
    // The compiler gives every floating-point type the class 8.
    const check = {
      name: 'expression',
      text: this.#text,
      before: `void opencl_napi_check(${parameters}) { typedef char ${IS_A_FLOAT}[__builtin_classify_type(+(`,
      after: ')) == 8 ? -1 : 1]; }',
    };
    const values = each(
      ({ array, element }, _, at) => (array && element?.load(`in${at}`, `start${at} + (i)`)) ?? `in${at}`,
    );
    return {
      macros: {
        INPUTS: each(({ array }, held, at) =>
          array ? `global const void* in${at}, long start${at}` : `${held} in${at}`,
        ),
        'VALUE_AT(i)': `opencl_napi_value(i${values})`,
        VALUE_PROTOTYPE: `${returns.held} opencl_napi_value(long${each((_, held) => held)})`,
      },
      user: [
        { name: 'preamble', text: this.#preamble },
        { name: 'expression', text: this.#text, before: `${head} { return ${before}`, after: `${after}; }` },
        ...(this.mustBeInteger ? [check] : []),
      ],
    };
  }

  /** The arguments for `INPUTS`. `instead` may give another array in the place of each. */
  arguments(numbers: Element, instead?: (array: AnyArray) => AnyArray): unknown[] {
    const args: unknown[] = [];
    for (const { name, element, array, value } of this.#inputs) {
      if (array) args.push(...place(instead?.(array) ?? array));
      else args.push(element ? value : fitted(value, numbers, name));
    }
    return args;
  }
}
