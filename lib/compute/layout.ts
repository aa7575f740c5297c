/** Where an array's elements lie in its storage. A view is arithmetic on one of these. */
export class Layout {
  constructor(
    readonly length: number,
    readonly elementBytes: number,
    /** The elements that come before the first. */
    readonly offset = 0,
  ) {}

  get byteOffset(): number {
    return this.offset * this.elementBytes;
  }

  get byteLength(): number {
    return this.length * this.elementBytes;
  }

  /** The elements from `begin` to `end`. As in a typed array, a negative index counts from the end. */
  part(begin: number, end: number): Layout {
    const from = this.#clamp(begin);
    return new Layout(Math.max(this.#clamp(end) - from, 0), this.elementBytes, this.offset + from);
  }

  #clamp(index: number): number {
    return index < 0 ? Math.max(this.length + index, 0) : Math.min(index, this.length);
  }

  /** The same bytes as elements of another size, or undefined if they do not start and end between such elements. */
  withElementBytes(bytes: number): Layout | undefined {
    if (this.byteOffset % bytes !== 0 || this.byteLength % bytes !== 0) return undefined;
    return new Layout(this.byteLength / bytes, bytes, this.byteOffset / bytes);
  }

  /** Whether the two have a byte in common. */
  overlaps(other: Layout): boolean {
    const end = Math.min(this.byteOffset + this.byteLength, other.byteOffset + other.byteLength);
    return Math.max(this.byteOffset, other.byteOffset) < end;
  }

  hasSameBytes(other: Layout): boolean {
    return this.byteOffset === other.byteOffset && this.byteLength === other.byteLength;
  }
}
