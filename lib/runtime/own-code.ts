// Where this library's code is, in its own files or in a bundle that it shares with the program.

import { builtin } from './builtin.js';

function fileFromStack(): string {
  const prepare: unknown = Reflect.get(Error, 'prepareStackTrace');
  const holder: { stack?: unknown } = {};
  try {
    Error.prepareStackTrace = (_, frames) => frames[0]?.getFileName();
    Error.captureStackTrace(holder);
    const name = String(holder.stack);
    return name.startsWith('file:') ? builtin('node:url').fileURLToPath(name) : name;
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepare);
  }
}

/** The file that is running. In a bundle, `__filename` may be missing or name the file that was bundled. */
export const OWN_FILE = (module as Partial<NodeJS.Module>).filename ?? fileFromStack();

export const IS_BUNDLED = !/[\\/]dist[\\/]core\.js$/.test(OWN_FILE);

/** A function that makes an error, whose stack then says where the function stands. */
type Mark = () => Error;
type Ends = [first: Mark, last: Mark];

declare global {
  /** The build gives each of the library's files these marks. It adds the last one below the exports. */
  const endsOfFile: Ends;
}

interface Place {
  file: string;
  /** The line and the column in one number. */
  position: number;
}

const marks: Ends[] = [];
const stretches: [first?: Place, last?: Place][] = [];

/** Call this as the last statement of one of the library's files. */
export function markOwnCode(ends: Ends): void {
  marks.push(ends);
}

/** The `file:line:column` in a line of a formatted stack. */
export function locationOf(frame: string): string {
  return frame.endsWith(')') ? frame.slice(frame.indexOf('(') + 1, -1) : frame.replace(/^\s*at (async )?/, '');
}

function placeOf(frame = ''): Place | undefined {
  const [, file, line, column] = /^(.*):(\d+):(\d+)$/.exec(locationOf(frame)) ?? [];
  return file === undefined ? undefined : { file, position: Number(line) * 2 ** 27 + Number(column) };
}

const placeOfMark = (mark: Mark): Place | undefined => placeOf(mark().stack?.split('\n')[1]);

/** Whether a line of a formatted stack is this library's. */
export function isOwnFrame(frame: string): boolean {
  if (!IS_BUNDLED) return frame.includes(OWN_FILE.slice(0, -'core.js'.length));
  for (const [first, last] of marks.splice(0)) stretches.push([placeOfMark(first), placeOfMark(last)]);
  const place = placeOf(frame);
  return stretches.some(
    ([first, last]) =>
      place &&
      last &&
      first?.file === place.file &&
      first.position <= place.position &&
      place.position <= last.position,
  );
}
