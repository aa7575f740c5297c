// The limits on an expression, and the errors that refuse one.

import { current, OpenCLError } from '../errors/errors.js';
import { BUILD_PROGRAM_FAILURE } from '../errors/status.js';

/** Something that the user wrote. */
export interface Written {
  /** What errors call it, such as `expression` or `combine`. */
  readonly name: string;
  readonly text: string;
  /** Set if the library wrote it, for this function. */
  readonly caller?: string | undefined;
}

export const LIMITS = {
  characters: 2 ** 18,
  /** Names, numbers, operators and brackets. */
  tokens: 8192,
  /** The same, in the parts that names stand for. Those that are used in several branches are emitted in each. */
  writtenOut: 2 ** 15,
  /** Brackets and operators that are open at once. Compilers stop at 256 brackets. */
  levels: 200,
  /** A kernel's arguments may take little more than 4 KiB on NVIDIA, and an array takes 16 bytes. */
  inputs: 250,
  /** Where any array is strided or broadcast, each takes 80 bytes. */
  stridedInputs: 40,
  /** The size of an axis whose coordinate is used. It leaves room to add a little within 32 bits. */
  coordinate: 2e9,
  /** Distinct parts whose type only the compiler knows, and how many of those may lie within one another. */
  questions: 256,
  rounds: 16,
} as const;

export function shorten(text: string): string {
  return text.length > 200 ? `${text.slice(0, 200)}...` : text;
}

export function pastLimit({ name }: Written, limit: number, of: string): RangeError {
  return new RangeError(`${current.call}: the ${name} has more than ${limit} ${of}; split it, or write a kernel`);
}

export function didNotCompile({ name, text }: Written, log: string, why?: string): OpenCLError {
  const explanation = `the ${name} did not compile: ${shorten(text)}${why ? ` (${why})` : ''}`;
  return new OpenCLError(current.call, BUILD_PROGRAM_FAILURE, explanation, log);
}

/** It is a failed build, since a program cannot tell whether the library or the compiler found the mistake. */
export function badSyntax(written: Written, at: number, why: string): OpenCLError {
  const lines = written.text.slice(0, at).split('\n');
  const column = lines[lines.length - 1].length + 1;
  const rest = JSON.stringify(written.text.slice(at, at + 20));
  return didNotCompile(written, `<${written.name}>:${lines.length}:${column}: error at ${rest}`, why);
}
