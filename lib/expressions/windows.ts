// A *window* is a table whose subscripts are each a coordinate, a literal, or a coordinate plus or minus a literal, as in a
// stencil. If none is out of range it is only a view of the table, which needs no check on the device. Where only
// some subscripts are of that kind, as in `x[at][i1]`, the table stays one, and only the others are checked.

import type { Tree } from './parse.js';

/** `axis` is that of the coordinate, if there is one. */
export interface Shift {
  readonly axis: number | undefined;
  readonly by: number;
}

export interface Window {
  readonly key: string;
  /** The table's place in what a call gives. */
  readonly tableAt: number;
  /** One for each subscript, unless that is of another kind. */
  readonly shifts: readonly (Shift | undefined)[];
}

function plainLiteral(tree: Tree): number | undefined {
  const literal = tree.kind === 'literal' ? tree.literal : undefined;
  return literal?.sort === 'integer' && !literal.isUnsigned && literal.value < 2 ** 31
    ? Number(literal.value)
    : undefined;
}

function shiftOf(tree: Tree, axisOf: (name: string) => number | undefined): Shift | undefined {
  const [first, links] = tree.kind === 'chain' ? [tree.first, tree.links] : [tree, []];
  const axis = first.kind === 'name' ? axisOf(first.name) : undefined;
  let by = axis === undefined ? (plainLiteral(first) ?? NaN) : 0;
  for (const { operator, operand } of links)
    by += ({ '+': 1, '-': -1 }[operator] ?? NaN) * (plainLiteral(operand) ?? NaN);
  return Number.isNaN(by) ? undefined : { axis, by };
}

/** The windows of one expression. Their views follow the inputs in what a call gives. */
export class Windows {
  readonly found: Window[] = [];

  constructor(private readonly firstAt: number) {}

  /** The window that these subscripts make, if any of them is a shift. `arrayAt` is the place of its view. */
  find(
    tableAt: number,
    subscripts: readonly Tree[],
    axisOf: (name: string) => number | undefined,
  ): (Window & { arrayAt: number }) | undefined {
    const shifts = subscripts.map((it) => shiftOf(it, axisOf));
    if (shifts.every((it) => it === undefined)) return undefined;
    const window = { key: `window ${tableAt} ${JSON.stringify(shifts)}`, tableAt, shifts };
    if (!this.found.some((it) => it.key === window.key)) this.found.push(window);
    return { ...window, arrayAt: this.firstAt + this.found.findIndex((it) => it.key === window.key) };
  }
}
