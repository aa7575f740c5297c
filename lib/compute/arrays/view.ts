import type { Element } from './elements.js';
import type { Layout, Shape } from './layout.js';

/** Elements of one type, laid out in some memory. Views with the same `storage` may overlap, and others do not. */
export abstract class View<Memory = unknown> {
  constructor(
    readonly storage: Memory,
    readonly element: Element,
    readonly layout: Layout,
  ) {}

  /** Another view of the same memory. */
  abstract viewed(layout: Layout, element?: Element): this;

  get length(): number {
    return this.layout.length;
  }

  get shape(): Shape {
    return this.layout.shape;
  }

  /** Only for a contiguous view. */
  part(begin: number, end: number): this {
    return this.viewed(this.layout.part(begin, end));
  }

  /** Only for a shape that needs no copy. */
  reshaped(shape: Shape): this {
    return this.viewed(this.layout.reshape(shape) as Layout);
  }

  /** The indices from `begin` up to `end` of one axis. */
  narrowed(axis: number, begin: number, end: number): this {
    const selections = this.shape.map((_, at) => (at === axis ? { begin, step: 1, count: end - begin } : undefined));
    return this.viewed(this.layout.pick(selections));
  }

  /** The same with one axis moved to the end. */
  withAxisLast(axis: number): this {
    const others = [...this.shape.keys()].filter((it) => it !== axis);
    return axis === others.length ? this : this.viewed(this.layout.transpose([...others, axis]));
  }

  pieces(from: number, to: number): this[] {
    return this.layout.pieces(from, to).map((layout) => this.viewed(layout));
  }

  overlaps(other: View): boolean {
    return this.storage === other.storage && this.layout.overlaps(other.layout);
  }
}
