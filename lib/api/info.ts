// Info queries. Each object's file has a table from parameter to decoder, which also gives the result's type.

import { native } from '../addon/addon.js';
import { uint } from '../errors/check.js';
import { failure } from '../errors/errors.js';
import { borrowed, type Handle, type Kind } from '../lifetime/handle.js';
import { Family, type Id as NativeId } from '../addon/natives.js';
import type { Id } from '../lifetime/plain-id.js';
import { infoNumber } from '../addon/quick.js';
import { INVALID_VALUE } from '../errors/status.js';

/** Asks the addon for one parameter. `extra` is a device or an argument's index. */
export type Decoder<T> = (family: number, id: Id, extra: number, name: number) => T;

/** Makes a decoder that calls the addon. `queries` gives it nothing but a family and an id that it was given as such. */
export function decoder<T>(ask: (family: Family, id: NativeId, extra: number, name: number) => T): Decoder<T> {
  return ask as Decoder<T>;
}

/** The result type of each parameter in a table. */
export type Results<Table> = { [Name in keyof Table]: Table[Name] extends Decoder<infer T> ? T : never };

/** A name with its version, which `VERSION_MAJOR` and its siblings take apart. */
export interface NameVersion {
  name: string;
  version: number;
}

type Ask<Table> = <Name extends keyof Table>(id: NativeId, name: Name, extra?: number) => Results<Table>[Name];

/** Makes the function that answers a table's parameters. No other name reaches the driver. */
export function queries<Table extends object>(family: keyof typeof Family, table: Table): Ask<Table> {
  const index = Family[family];
  const decoders = table as Partial<Record<number, Decoder<never>>>;
  return (id, name, extra = 0) => {
    const decode = decoders[uint(name, 'name')];
    if (!decode) throw failure(INVALID_VALUE, `0x${Number(name).toString(16)} is not a parameter of this query`);
    return decode(index, id, extra, name as number);
  };
}

/** The answer to a parameter that no table need know. */
export function askBytes(family: 'platform' | 'device', id: NativeId, name: number): Uint8Array {
  return rawBytes(Family[family], id, 0, uint(name, 'name'));
}

function cString(bytes: Buffer): string {
  const end = bytes.indexOf(0);
  return bytes.toString('utf8', 0, end < 0 ? bytes.length : end);
}

function chunks<T>(bytes: Buffer, size: number, decode: (chunk: Buffer) => T): T[] {
  const length = Math.floor(bytes.length / size);
  return Array.from({ length }, (_, index) => decode(bytes.subarray(index * size, (index + 1) * size)));
}

export function wordsIn(bytes: Buffer): number[] {
  return chunks(bytes, 8, (word) => Number(word.readBigUInt64LE()));
}

export function decoded<T>(decode: (bytes: Buffer) => T): Decoder<T> {
  return decoder((family, id, extra, name) => decode(native.infoBytes(family, id, extra, name)));
}

export const u32: Decoder<number> = decoder((family, id, extra, name) => infoNumber(family, id, extra, name, 4));
/** A size or a set of flags. */
export const u64: Decoder<number> = decoder((family, id, extra, name) => infoNumber(family, id, extra, name, 8));
export const bool: Decoder<boolean> = (family, id, extra, name) => u32(family, id, extra, name) !== 0;
export const timestamp: Decoder<bigint> = decoded((bytes) => bytes.readBigUInt64LE());
export const string: Decoder<string> = decoded(cString);
/** The answer as it is, in memory of its own. */
export const rawBytes: Decoder<Uint8Array> = decoded((bytes) => new Uint8Array(bytes));
export const words: Decoder<number[]> = decoded(wordsIn);
/** A list of properties, without its terminator. */
export const properties: Decoder<number[]> = decoded((bytes) => wordsIn(bytes).slice(0, -1));
export const namedVersions: Decoder<NameVersion[]> = decoded((bytes) =>
  chunks(bytes, 68, (item) => ({ name: cString(item.subarray(4)), version: item.readUInt32LE() })),
);

export function objects<K extends Kind>(kind: K): Decoder<Handle<K>[]> {
  return decoder((family, id, _, name) => native.infoObjects(family, id, name).map((found) => borrowed(kind, found)));
}

export function objectOrNull<K extends Kind>(kind: K): Decoder<Handle<K> | null> {
  const decode = objects(kind);
  return (...query) => decode(...query)[0] ?? null;
}

export function object<K extends Kind>(kind: K): Decoder<Handle<K>> {
  return objectOrNull(kind) as Decoder<Handle<K>>;
}
