// Checked kernels. Each array is copied between two *guards*, which hold a *poison*: a value that no kernel is likely to
// write. A byte that has changed afterwards, outside the arrays that the kernel may write, is an overrun.

import { Buffer } from 'node:buffer';
import { native } from '../../addon/addon.js';
import { isIntegerScalar } from '../../expressions/element-types.js';
import { allocate, prepared, withScratch, type ArrayData } from '../arrays/array-data.js';
import { dataOf, PublicArray } from '../arrays/array.js';
import { copy, fillWithPattern } from '../arrays/copies.js';
import { elementFor, partsOf, type Element } from '../arrays/elements.js';
import type { Parameter, Sizes } from './kernel-function.js';
import { Layout, type Shape } from '../arrays/layout.js';
import type { OpenStream } from '../device/open-stream.js';
import { shapeText } from '../arrays/shapes.js';
import type { Storage } from '../arrays/storage.js';
import { peek } from '../transfers/transfers.js';

export interface Launch {
  readonly name: string;
  readonly global: Sizes;
  readonly offset: Sizes | undefined;
  readonly workItems: number;
  readonly args: unknown[];
  readonly parameters: readonly Parameter[];
}

/** An argument, with its place in its storage in bytes. */
interface Member {
  readonly index: number;
  readonly array: ArrayData;
  readonly isWritten: boolean;
  readonly start: number;
  readonly end: number;
}

/** Arguments that overlap go on sharing their memory, and so lie between one pair of guards. */
interface Cluster {
  readonly members: Member[];
  readonly start: number;
  end: number;
}

/** A guard is this many times as long as its array, or as the launch, if the device has room for that. */
const TIMES = 16;
const LEAST_BYTES = 2 ** 16;
/** The bytes that are compared at a time. */
const CHUNK = 2 ** 20;

const guarded = new WeakSet<Storage>();
export const isGuarded = ({ storage }: ArrayData): boolean => guarded.has(storage);

/** Each argument has its own, so that copying one to another shows. Arithmetic changes a NaN that signals, as these do. */
function poisonFor(element: Element, index: number): Uint8Array {
  const { scalar, bytes } = partsOf(element);
  const pattern = new Uint8Array(bytes).fill(0xa5 ^ (index % 64));
  if (!isIntegerScalar(scalar))
    pattern.set(bytes === 2 ? [0x7c] : [bytes === 4 ? 0xa5 : 0xf5, 0x7f], bytes === 2 ? 1 : bytes - 2);
  return pattern;
}

/** A new array whose contents are not defined. The poison is in it on return, since any queue may write to it next. */
export function poisoned(stream: OpenStream, element: Element, shape: Shape): ArrayData {
  const route = stream.idleOrSide();
  return prepared(allocate(stream, element, shape, { mustBeIdle: true }), (array) => {
    fillWithPattern(array.on(route), poisonFor(element, 63));
    native.finish(route.queueId);
  });
}

const bytesOf = (array: ArrayData, start: number, end: number): ArrayData =>
  array.viewed(new Layout([end - start], 1, start), elementFor({ scalar: 'uchar' }));

function clustersOf({ args, parameters }: Launch): Cluster[] {
  const members = args.flatMap((value, index): Member[] => {
    const array = dataOf(value);
    if (!array) return [];
    const { byteOffset: start, byteLength } = array.layout;
    return [{ index, array, isWritten: !parameters[index].isConst, start, end: start + byteLength }];
  });
  const clusters: Cluster[] = [];
  for (const member of members.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const { array, start, end } = member;
    const met = clusters.find((it) => it.members[0].array.storage === array.storage && start < Math.min(it.end, end));
    if (!met) clusters.push({ members: [member], start, end });
    met?.members.push(member);
    if (met) met.end = Math.max(met.end, end);
  }
  return clusters;
}

function guardBytes({ owner }: OpenStream, launch: Launch, { members, start, end }: Cluster): [number, number] {
  const most = Math.min(owner.traits.largestBuffer, owner.traits.memoryBytes / 8);
  const items = members.map(({ index, array }) => launch.parameters[index].value?.size ?? array.element.bytes);
  const wanted = Math.max(TIMES * (end - start), 2 * launch.workItems * Math.max(...items));
  const room = most - (end - start);
  const rounded = (bytes: number): number => Math.max(Math.floor(bytes / LEAST_BYTES), 1) * LEAST_BYTES;
  const after = rounded(Math.min(wanted + LEAST_BYTES, 0.75 * room));
  return [rounded(Math.min(TIMES * (end - start) + LEAST_BYTES, room - after)), after];
}

/** The first and the last byte of `actual` that differ. `expected` has the same bytes of the original, or else a poison. */
function changesIn(actual: ArrayData, expected: ArrayData | Uint8Array): number[] {
  const { length, layout } = actual;
  const [found, wanted] = [0, 1].map(() => Buffer.allocUnsafe(Math.min(length, CHUNK)));
  if (expected instanceof Uint8Array) wanted.fill(expected);
  const changes: number[] = [];
  for (let at = 0; at < length; at += CHUNK) {
    const [now, before] = [found, wanted].map((it) => it.subarray(0, length - at));
    peek(actual.part(at, at + now.length), now);
    if (!(expected instanceof Uint8Array)) peek(expected.part(at, at + now.length), before);
    if (now.equals(before)) continue;
    const differs = (byte: number, index: number): boolean => byte !== before[index];
    changes[0] ??= layout.offset + at + now.findIndex(differs);
    changes[1] = layout.offset + at + now.findLastIndex(differs);
  }
  return changes;
}

/** `changes` are places in the cluster's storage, all on one side of each argument that may be written. */
function overrun(launch: Launch, { members }: Cluster, [first, last]: number[]): RangeError {
  const distance = ({ start, end }: Member): number => Math.max(start - last, first - end);
  const suspects = members.some((it) => it.isWritten) ? members.filter((it) => it.isWritten) : members;
  const { index, array, start, end } = suspects.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  const { name, bytes } = array.element;
  const reach = Math.ceil((first < start ? start - first : last + 1 - end) / bytes) * bytes;
  const side = `${reach} byte${reach > 1 ? 's' : ''} ${first < start ? 'before the start' : 'past the end'} of`;
  const where = first >= start && last < end ? 'through the const pointer' : side;
  const what = `"${launch.parameters[index].name}" (${name} of ${array.shape.join(' x ') || 1})`;
  const text = (sizes: Sizes): string => (typeof sizes === 'number' ? String(sizes) : shapeText([...sizes]));
  const range = `global ${text(launch.global)}${launch.offset ? ` and offset ${text(launch.offset)}` : ''}`;
  return new RangeError(`${launch.name}: wrote ${where} ${what}, with ${range}`);
}

/** `keeps` copy the results back, once every cluster has been found right. */
function runGuarded(
  stream: OpenStream,
  launch: Launch,
  [cluster, ...others]: Cluster[],
  run: () => void,
  keeps: (() => void)[],
): void {
  if (!cluster) {
    run();
    return keeps.forEach((keep) => keep());
  }
  const { members, start, end } = cluster;
  const [before, after] = guardBytes(stream, launch, cluster);
  const original = members[0].array.on(stream);
  const pattern = poisonFor(original.element, members[0].index);
  const padded = Math.ceil((end - start) / 16) * 16;
  withScratch(stream, elementFor({ scalar: 'uchar' }), [before + padded + after], (block) => {
    const shift = before - start;
    const inBlock = (from: number, to: number): ArrayData => bytesOf(block, from + shift, to + shift);
    guarded.add(block.storage);
    fillWithPattern(block, pattern);
    copy(bytesOf(original, start, end), inBlock(start, end));
    for (const { index, array, start: own } of members) {
      const { bytes } = array.element;
      launch.args[index] = new PublicArray(
        block.viewed(new Layout(array.shape, bytes, (own + shift) / bytes), array.element),
        true,
      );
    }
    const written = members.filter((it) => it.isWritten);
    const verify = (from: number, to: number, expected?: Uint8Array): void => {
      const changes = from < to ? changesIn(inBlock(from, to), expected ?? bytesOf(original, from, to)) : [];
      if (changes.length > 0)
        throw overrun(
          launch,
          cluster,
          changes.map((it) => it - shift),
        );
    };
    const runAndVerify = (): void => {
      run();
      verify(end, block.length - shift, rotated(pattern, end + shift));
      verify(-shift, start, pattern);
      // What only `const` pointers reach may have been hit through a cast, or from an argument that overlaps it.
      let at = start;
      for (const member of written) {
        verify(at, member.start);
        at = Math.max(at, member.end);
      }
      verify(at, end);
    };
    const keep = (): void =>
      written.forEach((it) => copy(inBlock(it.start, it.end), bytesOf(original, it.start, it.end)));
    runGuarded(stream, launch, others, runAndVerify, [...keeps, keep]);
  });
}

const rotated = (pattern: Uint8Array, by: number): Uint8Array =>
  pattern.map((_, at) => pattern[(at + by) % pattern.length]);

/** `run` launches the kernel with `launch.args`. If it overruns an array, none is changed. */
export function withGuards(stream: OpenStream, launch: Launch, run: () => void): void {
  runGuarded(stream, launch, clustersOf(launch), run, []);
}
