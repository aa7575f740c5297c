// The reductions that are methods of an array.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { PublicArray, usableArray } from '../../compute/arrays/array.js';
import { elementFor, elementOf, type Element } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import type { ReduceOptions } from '../../compute/operations/types.js';
import type { Method } from '../../compute/operations/loader.js';
import { checkSameShape, shapeText } from '../../compute/arrays/shapes.js';
import { options, outOfRange, wrongType } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { isComplexScalar, isIntegerScalar, partOf } from '../../expressions/element-types.js';
import { PREFIX } from '../../expressions/emit.js';
import { typeReduction } from '../../expressions/accumulators.js';
import type { Total } from './await-result.js';
import { Compiler } from '../elementwise/compiler.js';
import extremeSource from './extreme.cl';
import { storeMacro, writeFunctions } from '../elementwise/functions.js';
import indexer from '../elementwise/indexer.cl';
import { Request } from '../elementwise/inputs.js';
import { map } from '../map/map.js';
import { planFor } from '../core/programs.js';
import { LINES_FILES } from './reduce-lines.js';
import {
  checkOut,
  planReduction,
  reducing,
  runReduction,
  toDevice,
  toHost,
  type Reducer,
  type Reducing,
} from './reduce.js';

type Settings = Pick<ReduceOptions, 'axis' | 'keepDims' | 'out' | 'type'>;

const INDEX = { name: `${PREFIX}index`, type: 'long', parameter: { key: 'index', position: 'reduced' } } as const;
const MOST_INDICES = 2 ** 31;

/** The results along an axis are an `Int32Array`. */
export function checkIndices(count: number): void {
  if (count > MOST_INDICES) throw outOfRange('the number of elements along the axis', `at most ${MOST_INDICES}`, count);
}

function planIndex(x: ArrayData, op: 'min' | 'max', request: Request, result: Element): Reducer {
  const { owner } = x.storage;
  return planFor(owner, `index of ${op} ${x.element.scalar} ${result.scalar}`, () => {
    const compiler = new Compiler(owner);
    const { accumulator: total, values, identity } = typeReduction(op, request.parse(compiler), {}, compiler);
    const functions = writeFunctions(compiler, request.given, total.scalar, { VALUE_AT: values, IDENTITY: identity }, [
      INDEX,
    ]);
    const macros = {
      ...storeMacro(result.scalar),
      ELEMENT: x.element.bytes < 4 && isIntegerScalar(total.scalar) ? 'int' : total.scalar,
      ELEMENT_BYTES: x.element.bytes,
      BEATS: op === 'min' ? '<' : '>',
      TOTAL_BYTES: 16,
    };
    const files = [extremeSource, indexer, ...LINES_FILES];
    return { name: 'index', files, macros, tile: ({ group }) => group, functions, result, isBig: false };
  });
}

const reducedCount = ({ domain: { shape }, axes }: Reducing): number => product(axes?.map((at) => shape[at]) ?? shape);

function indexOfExtreme(x: ArrayData, op: 'min' | 'max', settings: Settings): object {
  const request = Request.of('x', { x });
  const plan = planIndex(x, op, request, elementFor({ scalar: settings.axis === undefined ? 'long' : 'int' }));
  const task = reducing(x.stream, op, plan, request, settings);
  if (!task.axes) return toHost(task, x.layout.byteLength);
  checkIndices(reducedCount(task));
  return toDevice(task, undefined);
}

/** Integers are added exactly, but for those of 64 bits, whose sum could wrap. */
function mean(x: ArrayData, settings: Settings, out: ArrayData | undefined, type: Element | undefined): object {
  const { stream, element } = x;
  const widest = elementFor({ scalar: new Compiler(stream.owner).widest });
  const isFloat = !isIntegerScalar(element.scalar);
  const result = out?.element ?? type ?? (isFloat ? element : widest);
  if (isIntegerScalar(result.scalar))
    throw wrongType(out ? 'out' : 'type', 'of floats, such as Float32Array', result.type);
  if (isComplexScalar(element.scalar) && !isComplexScalar(result.scalar))
    throw new TypeError(`${current.call}: the mean is complex, and the result is not; give it a complex type`);
  const isWide = isFloat ? partOf(result.scalar) === 'double' : element.bytes === 8;
  const request = Request.of('x', { x });
  const task = reducing(
    stream,
    'sum',
    planReduction(
      stream.owner,
      'sum',
      request,
      isWide ? { type: isComplexScalar(element.scalar) ? result : widest } : {},
    ),
    request,
    settings,
  );
  const n = reducedCount(task);
  checkOut(task, out);
  if (!out && !task.axes)
    return toHost(task, x.layout.byteLength).then((sum) => {
      const { re, im } = typeof sum === 'object' ? sum : { re: Number(sum), im: 0 };
      return isComplexScalar(result.scalar) ? { re: re / n, im: im / n } : re / n;
    });
  const quotient = !isIntegerScalar(task.plan.result.scalar) ? 'sums / n' : `(${widest.scalar})sums / n`;
  return runReduction(task, (job, into) =>
    job.withScratch(task.plan.result, task.shape, (sums) => {
      into(sums);
      return map(
        stream,
        quotient,
        { sums: new PublicArray(sums, true), n },
        { out: settings.out, type: result.type as never },
      );
    }),
  );
}

export function reduceArray(x: ArrayData, method: Method, given: ReduceOptions = {}): object {
  if (typeof given === 'number')
    throw new TypeError(`${current.call}: an axis is an option; write ${method}({ axis: ${String(given)} })`);
  const isIndex = method === 'argmin' || method === 'argmax';
  const {
    axis,
    keepDims,
    out: target,
    type,
  } = options(given, 'the options', ['axis', 'keepDims', ...(isIndex ? [] : ['type', 'out'])]);
  const settings = { axis, keepDims, out: target };
  const { stream, storage, layout } = x;
  if (isIndex) return indexOfExtreme(x, method === 'argmin' ? 'min' : 'max', settings);
  const out = target === undefined ? undefined : usableArray(target, storage.owner, 'out');
  const typed = type === undefined ? undefined : elementOf(type);
  if (method === 'mean') return mean(x, settings, out, typed);
  const request = Request.of('x', { x });
  const plan = planReduction(stream.owner, method, request, {
    type: typed,
    out: out?.element,
    isNewArray: axis !== undefined,
  });
  const task = reducing(stream, method, plan, request, settings);
  checkOut(task, out);
  return out || task.axes ? toDevice(task, target) : toHost(task, layout.byteLength);
}

export function dot(x: ArrayData, y: ArrayData): Promise<Total> {
  const { stream, element, shape, layout } = x;
  if (y.element.scalar !== element.scalar)
    throw new TypeError(`dot: y must be a device array of ${element.name}, got one of ${y.element.name}`);
  // NumPy's dot of two matrices is their product, and a sum of products in its place would be a wrong answer.
  if (shape.length > 1)
    throw new RangeError(
      `dot: the array must have one axis, got the shape ${shapeText(shape)}; reshape(-1) gives it one`,
    );
  checkSameShape('y', y.shape, 'this array', shape);
  // A product of two uints would wrap.
  const request = Request.of(element.scalar === 'uint' ? '(ulong)x * y' : 'x * y', { x, y });
  return toHost(
    reducing(stream, 'sum', planReduction(stream.owner, 'sum', request, {}), request, {}),
    2 * layout.byteLength,
  );
}
