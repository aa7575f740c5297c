import { canSumTo } from './overlap.js';

export type Shape = readonly number[];

/** What a view takes of one axis: one index, which drops the axis, or `count` of them `step` apart. */
export type Selection = number | { readonly begin: number; readonly step: number; readonly count: number };

export const MOST_AXES = 8;

export function product(sizes: Shape): number {
  let length = 1;
  for (let axis = 0; axis < sizes.length; axis++) length *= sizes[axis];
  return length;
}

export function isSameShape(a: Shape, b: Shape): boolean {
  for (let axis = 0; axis < a.length; axis++) if (a[axis] !== b[axis]) return false;
  return a.length === b.length;
}

/** The strides of row-major order, in which the last axis changes fastest. */
export function rowMajor(shape: Shape): number[] {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 1; axis > 0; axis--) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

/** NumPy's rule: shapes are aligned at their ends, and a size of 1 stretches. It is undefined if they do not fit. */
export function broadcast(a: Shape, b: Shape): Shape | undefined {
  if (isSameShape(a, b)) return a;
  if (a.length < b.length) return broadcast(b, a);
  const other = (axis: number): number => (axis < a.length - b.length ? 1 : b[axis - a.length + b.length]);
  const shape = a.map((size, axis) => (size === 1 ? other(axis) : size));
  return shape.every((size, axis) => other(axis) === 1 || other(axis) === size) ? shape : undefined;
}

/** Where an array's elements lie in its storage. A view is arithmetic on one of these. */
export class Layout {
  readonly length: number;
  /** Whether the elements lie side by side, in row-major order. */
  readonly isContiguous: boolean = true;
  #strides: Shape | undefined;
  #key: string | undefined;

  constructor(
    readonly shape: Shape,
    readonly elementBytes: number,
    /** The place of the first element, counted in elements. */
    readonly offset = 0,
    strides?: Shape,
  ) {
    this.length = product(shape);
    if (!strides || this.length === 0) return;
    this.isContiguous = rowMajor(shape).every((stride, axis) => shape[axis] === 1 || stride === strides[axis]);
    if (!this.isContiguous) this.#strides = strides;
  }

  /** The distance between neighbours along each axis, in elements. */
  get strides(): Shape {
    return (this.#strides ??= rowMajor(this.shape));
  }

  /** The same for two layouts only if they have the same shape and strides. */
  get key(): string {
    return (this.#key ??= this.isContiguous ? this.shape.join() : `${this.shape.join()}:${this.strides.join()}`);
  }

  get byteOffset(): number {
    return this.offset * this.elementBytes;
  }

  get byteLength(): number {
    return this.length * this.elementBytes;
  }

  /** The least and the greatest place of an element. */
  get span(): [number, number] {
    const reaches = this.shape.map((size, axis) => (size - 1) * this.strides[axis]);
    const furthest = (pick: typeof Math.min): number => reaches.reduce((at, it) => at + pick(it, 0), this.offset);
    return [furthest(Math.min), furthest(Math.max)];
  }

  /** The bounds that `begin` and `end` mean to a typed array, where a negative index counts from the end. */
  range(begin: number, end: number): [number, number] {
    const clamp = (index: number): number =>
      index < 0 ? Math.max(this.length + index, 0) : Math.min(index, this.length);
    return [clamp(begin), Math.max(clamp(begin), clamp(end))];
  }

  /** The same shape and strides, so many elements further on. */
  shifted(by: number): Layout {
    return by === 0 ? this : new Layout(this.shape, this.elementBytes, this.offset + by, this.strides);
  }

  /** The elements from `begin` to `end` of a contiguous layout, on one axis. */
  part(begin: number, end: number): Layout {
    const [from, to] = this.range(begin, end);
    return new Layout([to - from], this.elementBytes, this.offset + from);
  }

  /** Layouts that together have the elements from `from` to `to`, in row-major order. */
  pieces(from: number, to: number): Layout[] {
    if (from === to) return [];
    if (to - from === this.length) return [this];
    if (this.isContiguous) return [this.part(from, to)];
    const row = this.length / this.shape[0];
    const within = (index: number, begin: number, end: number): Layout[] =>
      begin === end ? [] : this.pick([index]).pieces(begin - index * row, end - index * row);
    const first = Math.ceil(from / row);
    const last = Math.floor(to / row);
    if (first > last) return within(last, from, to);
    const whole = first < last ? [this.pick([{ begin: first, step: 1, count: last - first }])] : [];
    return [...within(first - 1, from, first * row), ...whole, ...within(last, last * row, to)];
  }

  /** Axes without a selection are taken whole. */
  pick(selections: readonly (Selection | undefined)[]): Layout {
    const shape: number[] = [];
    const strides: number[] = [];
    let { offset } = this;
    this.strides.forEach((stride, axis) => {
      const taken = selections[axis] ?? { begin: 0, step: 1, count: this.shape[axis] };
      offset += stride * (typeof taken === 'number' ? taken : taken.begin);
      if (typeof taken === 'number') return;
      shape.push(taken.count);
      strides.push(taken.count > 1 ? stride * taken.step : stride);
    });
    return new Layout(shape, this.elementBytes, shape.includes(0) ? this.offset : offset, strides);
  }

  transpose(axes: readonly number[]): Layout {
    const moved = (list: Shape): Shape => axes.map((axis) => list[axis]);
    return new Layout(moved(this.shape), this.elementBytes, this.offset, moved(this.strides));
  }

  /** The same elements in another shape of the same length, or undefined if no strides describe that. */
  reshape(shape: Shape): Layout | undefined {
    if (this.isContiguous) return new Layout(shape, this.elementBytes, this.offset);
    const old = this.shape.flatMap((size, axis) => (size === 1 ? [] : { size, stride: this.strides[axis] }));
    const strides = shape.map(() => 0);
    // From the last axis on, each new one takes its elements from a run of evenly spaced ones.
    let run = old.pop() as (typeof old)[number];
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      while (run.size % shape[axis] !== 0) {
        const next = old.pop() as typeof run;
        if (run.size > 1 && next.stride !== run.size * run.stride) return undefined;
        run = run.size > 1 ? { size: run.size * next.size, stride: run.stride } : next;
      }
      strides[axis] = run.stride;
      run = { size: run.size / shape[axis], stride: run.stride * shape[axis] };
    }
    return new Layout(shape, this.elementBytes, this.offset, strides);
  }

  /** The strides with which it is broadcast to `shape`. */
  stridesIn(shape: Shape): number[] {
    const added = shape.length - this.shape.length;
    return shape.map((_, axis) => (axis >= added && this.shape[axis - added] > 1 ? this.strides[axis - added] : 0));
  }

  /** The bytes of a contiguous layout as elements of another size, or undefined if its rows do not suit that. */
  withElementBytes(bytes: number): Layout | undefined {
    if (bytes === this.elementBytes) return this;
    const rowBytes = (this.shape.at(-1) ?? 1) * this.elementBytes;
    if (this.byteOffset % bytes !== 0 || rowBytes % bytes !== 0) return undefined;
    return new Layout([...this.shape.slice(0, -1), rowBytes / bytes], bytes, this.byteOffset / bytes);
  }

  /** The first or the second half of each element. */
  halves(which: 0 | 1): Layout {
    const strides = this.strides.map((it) => 2 * it);
    return new Layout(this.shape, this.elementBytes / 2, 2 * this.offset + which, strides);
  }

  /** Whether the two have a byte in common. Where that is hard to tell, they are taken to. */
  overlaps(other: Layout): boolean {
    if (this.length === 0 || other.length === 0) return false;
    if (this.isContiguous && other.isContiguous)
      return (
        this.byteOffset < other.byteOffset + other.byteLength && other.byteOffset < this.byteOffset + this.byteLength
      );
    const terms = [this, other].flatMap(({ shape, strides, elementBytes }) => [
      ...shape.map((size, axis) => ({ step: Math.abs(strides[axis]) * elementBytes, most: size - 1 })),
      { step: 1, most: elementBytes - 1 },
    ]);
    // Steps up from the first byte of one must meet steps down from the last byte of the other.
    return canSumTo(terms, (other.span[1] + 1) * other.elementBytes - 1 - this.span[0] * this.elementBytes);
  }

  /** Whether the elements of both, in row-major order, are the same bytes in the same order. */
  hasSameBytes(other: Layout): boolean {
    if (this.byteOffset !== other.byteOffset || this.byteLength !== other.byteLength) return false;
    if (this.isContiguous && other.isContiguous) return true;
    const { shape } = this;
    return isSameShape(shape, other.shape) && isSameShape(this.stridesIn(shape), other.stridesIn(shape));
  }
}
