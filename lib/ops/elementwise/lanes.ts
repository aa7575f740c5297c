// A CPU's compiler does not vectorize a loop that calls a built-in function, although its vector forms are ten times as
// quick. So such an expression is also written for sixteen elements at once. Its statements are repeated for each *lane*,
// and the lanes share each call.

import { PREFIX, type NamedParameter, type Statements } from '../../expressions/emit.js';

const LANES = [...'0123456789abcdef'];
/** PoCL's `fmod` of vectors of doubles may never return, and other functions gain nothing. */
const FUNCTIONS = 'a?(?:cos|sin|tan)h?|atan2|cbrt|erfc?|exp(?:2|10|m1)?|hypot|[lt]gamma|log(?:2|10|1p)?|powr?';
const OPERAND = String.raw`(?:[\w.]+|\([^(),]*\))`;
const CALL = new RegExp(String.raw`^(float|double) (\w+) = (${FUNCTIONS})\((${OPERAND}(?:, ${OPERAND})?)\);$`);
const VARIABLE = new RegExp(String.raw`\b${PREFIX}(in)?\d+\b`, 'g');

/** The inputs are arrays, with an element for each lane. */
const inLane = (text: string, lane: number): string =>
  text.replace(VARIABLE, (name, isInput) => (isInput ? `${name}[${lane}]` : `${name}_${lane}`));

const inEachLane = (text: string): string[] => LANES.map((_, lane) => inLane(text, lane));

/** PoCL gets a small angle wrong if another lane has a large one. */
function ofAngles(name: string, called: string, [x]: readonly string[]): string {
  const isSmall = `(fabs(${x}) < 0x1p23f)`;
  return `${name} = ${called}(${isSmall} ? ${x} : 0);
if (!all(${isSmall})) ${name} = ${isSmall} ? ${name} : ${called}(${x});`;
}

/** A NaN, an infinity or a subnormal spoils the other lanes of PoCL's power of doubles, so such a lane goes by itself. */
function ofPowers(name: string, called: string, vectors: readonly string[]): string {
  const areUsual = (operands: readonly string[]): string =>
    `(${operands.map((it) => `(fabs(${it}) > 0x1p-500) & (fabs(${it}) < 0x1p500)`).join(' & ')})`;
  const lane = `${PREFIX}lane`;
  const [result, ...own] = [name, ...vectors].map((it) => `((double*)&${it})[${lane}]`);
  return `${name} = ${called}(${vectors.map((it) => `${areUsual(vectors)} ? ${it} : 1`).join(', ')});
if (!all(${areUsual(vectors)})) for (int ${lane} = 0; ${lane} < 16; ${lane}++)
  if (!${areUsual(own)}) ${result} = ${called}(${own.join(', ')});`;
}

const ofAny: typeof ofPowers = (name, called, vectors) => `${name} = ${called}(${vectors.join(', ')});`;

function sharedCall([, type, name, called, list]: RegExpExecArray): string[] {
  const operands = list.split(', ');
  const vectors = operands.map((_, at) => `${name}_of${at}`);
  const isPower = type === 'double' && called.startsWith('pow');
  const call = /^(cos|sin|tan)$/.test(called) ? ofAngles : isPower ? ofPowers : ofAny;
  return [
    ...operands.map((it, at) => `${type}16 ${vectors[at]} = (${type}16)(${inEachLane(it).join(', ')});`),
    `${type}16 ${call(name, called, vectors)}`,
    ...LANES.map((digit, lane) => `${type} ${name}_${lane} = ${name}.s${digit};`),
  ];
}

/** The statements for all the lanes, unless they share no call. One within a branch is not shared. */
export function inLanes({ lines }: Statements, last: string): string[] | undefined {
  const written: string[] = [];
  let first = 0;
  let depth = 0;
  for (const [at, line] of lines.entries()) {
    depth += Number(line.endsWith('{')) - Number(line.startsWith('}'));
    const call = depth === 0 && CALL.exec(line);
    if (!call) continue;
    written.push(...inEachLane(lines.slice(first, at).join('\n')), ...sharedCall(call));
    first = at + 1;
  }
  return first === 0 ? undefined : [...written, ...inEachLane([...lines.slice(first), last].join('\n'))];
}

/** Fills an input's array with its `value` at `count` elements from `first`. A step that is known spares a load for each lane. */
export function loadLanes({ name, type }: NamedParameter, value: string): string {
  const [place, cursor] = /place\(&(.*?), i\)/.exec(value) ?? [];
  const load = (text: string): string =>
    `{ UNROLLED for (int lane = 0; lane < 16; lane++) { const long i = first + min(lane, count - 1); ${name}[lane] = ${text}; } }`;
  const known = (step: number): string =>
    place ? `if (${cursor}.step == ${step}) ${load(value.replace(place, `(${cursor}.at + i * ${step})`))} else ` : '';
  return `${type} ${name}[16]; ${known(1)}${known(0)}${load(value)}`;
}
