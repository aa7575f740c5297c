import { SCRATCH, type ArrayData } from '../compute/array-data.js';
import { PublicArray, usableArray } from '../compute/array.js';
import { copyOf } from '../compute/copies.js';
import { elementOf, type Element } from '../compute/elements.js';
import type { OpenDevice } from '../compute/open-device.js';
import type { OpenStream } from '../compute/open-stream.js';
import type { MapOptions } from '../compute/operation-types.js';
import { toElement } from '../expressions/convert.js';
import { naturalType } from '../expressions/result-type.js';
import type { Expression } from '../expressions/typing.js';
import { options, outOfRange } from '../errors/check.js';
import { current } from '../errors/errors.js';
import { Compiler } from './compiler.js';
import { storeMacro, writeFunctions } from './functions.js';
import { named, Request } from './inputs.js';
import source from './map.cl';
import { planFor, type Blueprint, type Form, type Plan } from './programs.js';
import { inputArguments, place, run } from './run.js';

export const OPTIONS = ['out', 'type', 'length', 'preamble'];
const tile = ({ group }: Form): number => (group === 1 ? 16384 : 4 * group);

function inputType(expression: Expression): Element {
  const hasArray = expression.inputs.some(({ form }) => form === 'array');
  if (!hasArray)
    throw new TypeError(`${current.call}: no input is an array, so the options must give a type, such as Float32Array`);
  const { value, element } = naturalType(expression);
  if (element) return element as Element;
  const [what, example] = value.sort === 'float' ? ['fractions', 'Float32Array'] : ['values', 'Int32Array'];
  throw new TypeError(
    `${current.call}: no input's type holds the expression's ${what}; give a type, such as { type: ${example} }`,
  );
}

function planMap(owner: OpenDevice, request: Request, chosen?: Element): Plan<Blueprint & { result: Element }> {
  return planFor(owner, `map ${chosen?.name} ${request.key}`, () => {
    const compiler = new Compiler(owner, request.preamble);
    const expression = request.parse(compiler);
    const result = chosen ?? inputType(expression);
    const values = expression.type({ type: result.scalar, isStored: true }, (context, value) =>
      toElement(context, value, result),
    );
    const functions = writeFunctions(compiler, request.given, result.scalar, { VALUE_AT: values });
    return { name: 'map', files: [source], macros: storeMacro(result.scalar), tile, functions, result };
  });
}

export function map(stream: OpenStream, text: unknown, inputs: unknown, settings: MapOptions = {}): object {
  const { owner } = stream;
  const { out: target, type, length: asked, preamble } = options(settings, 'the options', OPTIONS);
  const request = Request.read(owner, text, named(inputs, 'x'), preamble);
  const out = target === undefined ? undefined : usableArray(target, owner, 'out');
  const length = out ? request.length(out.length, 'out.length') : request.length(asked);
  if (asked !== undefined && asked !== length) throw outOfRange('length', `${length}, as out.length is`, asked);
  const typed = type === undefined ? undefined : elementOf(type);
  const plan = planMap(owner, request, out?.element ?? typed);
  const args = inputArguments(plan, request.given);
  return run(stream, plan, (job) => {
    const into = (array: ArrayData): void => job.launch('map', job.tiles(length), [length, ...place(array), ...args]);
    if (!out) return new PublicArray(job.newArray(plan.result, length, into));
    const copies: ArrayData[] = [];
    try {
      args.forEach((input, at) => {
        // An input that is `out` itself is safe, since each element is read by the work-item that writes it.
        if (typeof input !== 'object' || !input?.overlaps(out) || input.layout.hasSameBytes(out.layout)) return;
        copies.push(copyOf(stream, input, SCRATCH));
        args.splice(at, 2, ...place(copies[copies.length - 1]));
      });
      into(out);
      return target as object;
    } finally {
      for (const copy of copies) copy.storage.release();
    }
  });
}
