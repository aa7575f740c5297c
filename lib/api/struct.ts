// C structs: their layout by OpenCL C's rules, their typedef, and their bytes.

import { asIs, describe, list, options, outOfRange, text, wrongType } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { exchange, VALUE_AT } from '../addon/exchange.js';
import { bytesOf, type HostData } from './host.js';
import { readValue, valueType } from './values.js';

type NumberName = 'char' | 'uchar' | 'short' | 'ushort' | 'int' | 'uint' | 'half' | 'float' | 'double';
type BigIntName = 'long' | 'ulong';
type Lanes = 2 | 3 | 4 | 8 | 16;

/** The type of a struct's field: a built-in scalar or vector of OpenCL C, or another struct. */
export type FieldType =
  `${NumberName | BigIntName}${'' | Lanes}` | { readonly name: string; readonly fields: StructFields };

/** A struct's fields, in order. */
export interface StructFields {
  readonly [name: string]: FieldType;
}

/** A struct as `unpack` gives it. A vector is an array, and a 64-bit integer a bigint. */
export type StructValue<Fields extends StructFields> = {
  -readonly [Name in keyof Fields]: Fields[Name] extends { fields: infer Inner extends StructFields }
    ? StructValue<Inner>
    : Fields[Name] extends NumberName
      ? number
      : Fields[Name] extends BigIntName
        ? bigint
        : Fields[Name] extends `${BigIntName}${Lanes}`
          ? bigint[]
          : number[];
};

/** A struct as `pack` takes it. A 64-bit integer may be a safe integer too. */
export type StructInput<Fields extends StructFields> = {
  readonly [Name in keyof Fields]: Fields[Name] extends { fields: infer Inner extends StructFields }
    ? StructInput<Inner>
    : Fields[Name] extends NumberName
      ? number
      : Fields[Name] extends BigIntName
        ? bigint | number
        : ArrayLike<Fields[Name] extends `${BigIntName}${Lanes}` ? bigint | number : number>;
};

/** A struct type that the host and kernels share. */
export interface Struct<Fields extends StructFields = StructFields> {
  /** Its name in OpenCL C. */
  readonly name: string;
  /** The type of each field. */
  readonly fields: Fields;
  /** Its size in bytes, with padding. */
  readonly size: number;
  /** The number of bytes that its address is a multiple of. */
  readonly alignment: number;
  /** Where each field starts, in bytes. */
  readonly offsets: { readonly [Name in keyof Fields]: number };
  /** Its typedef, after those of the structs in it, to put before a kernel. Repeating it does no harm. */
  readonly source: string;
  /** The bytes of one struct, for an argument, or of a list, for an array. Padding is zero. */
  pack(value: StructInput<Fields> | readonly StructInput<Fields>[]): Uint8Array;
  /** The structs in these bytes. */
  unpack(bytes: HostData): StructValue<Fields>[];
}

/** How a value of a C type lies in memory. */
export interface Encoding {
  /** The type's name in OpenCL C. */
  name: string;
  size: number;
  alignment: number;
  /** What must come before a use of the type. */
  sources: string[];
  write(value: unknown, into: Uint8Array, at: number, path: string): void;
  read(view: DataView, at: number): unknown;
}

const encodings = new WeakMap<object, Encoding>();

const RESERVED = new RegExp(
  '^(auto|bool|break|case|const|continue|default|do|else|enum|extern|for|goto|if|inline|register|restrict|return|' +
    'sizeof|static|struct|switch|typedef|union|void|volatile|while|kernel|global|local|constant|private|generic|' +
    'read_only|write_only|read_write|true|false|__.*)$',
);

/** Checks that `name` can name a variable, a field or a type in OpenCL C. */
export function identifier(name: unknown, what: string): string {
  const word = text(name, what, 255);
  if (/^[A-Za-z_]\w*$/.test(word) && !RESERVED.test(word) && !valueType(word)) return word;
  throw outOfRange(what, 'an identifier that OpenCL C does not reserve', name);
}

export function encodingOf(field: unknown, name: string): Encoding {
  const nested = encodings.get(field as object);
  const type = typeof field === 'string' ? valueType(field) : undefined;
  if (nested) return nested;
  if (!type) throw wrongType(name, "a built-in type such as 'float3', or the result of struct()", field);
  const { element, lanes, size } = type;
  return {
    name: lanes === 1 ? element : element + lanes,
    size,
    alignment: size,
    sources: element === 'half' ? ['#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n'] : [],
    write(value, into, at, path) {
      type.write(value, VALUE_AT, path);
      for (let byte = 0; byte < size; byte++) into[at + byte] = exchange[VALUE_AT + byte];
    },
    read: (view, at) => readValue(type, view, at),
  };
}

const roundUp = (bytes: number, alignment: number): number => Math.ceil(bytes / alignment) * alignment;

/** The guard spells out the fields, so that two different structs of one name are the compiler's error. */
function typedefOf(name: string, members: readonly { name: string; encoding: Encoding }[]): string {
  const words = members.flatMap((member) => [member.encoding.name, member.name]);
  const guard = `OPENCL_NAPI_STRUCT_${[name, ...words].map((word) => word.length + word).join('')}`;
  const body = members.map((member) => `  ${member.encoding.name} ${member.name};\n`).join('');
  return `#ifndef ${guard}\n#define ${guard}\ntypedef struct {\n${body}} ${name};\n#endif\n`;
}

export function structEncoding(name: string, entries: readonly [string, unknown][]): Encoding & { offsets: object } {
  let end = 0;
  let alignment = 1;
  const members = entries.map(([key, field]) => {
    const encoding = encodingOf(field, `fields.${identifier(key, 'the name of each field')}`);
    const offset = roundUp(end, encoding.alignment);
    [end, alignment] = [offset + encoding.size, Math.max(alignment, encoding.alignment)];
    return { name: key, encoding, offset };
  });
  if (members.length === 0) throw outOfRange('the number of fields', 'at least 1', 0);
  const size = roundUp(end, alignment);
  return {
    ...{ name, size, alignment },
    offsets: Object.freeze(Object.fromEntries(members.map((member) => [member.name, member.offset]))),
    sources: [...new Set(members.flatMap((member) => member.encoding.sources)), typedefOf(name, members)],
    write(value, into, at, path) {
      if (Object(value) !== value) throw wrongType(path, `an object with the fields of ${describe(name)}`, value);
      for (const member of members) {
        const field = (value as Record<string, unknown>)[member.name];
        member.encoding.write(field, into, at + member.offset, `${path}.${member.name}`);
      }
    },
    read: (view, at) => Object.fromEntries(members.map((it) => [it.name, it.encoding.read(view, at + it.offset)])),
  };
}

/** Describes a struct once, for the host and for kernels. A vector of three takes the room of four, as in OpenCL C. */
export function struct<const Fields extends StructFields>(name: string, fields: Fields): Struct<Fields> {
  begin('struct');
  identifier(name, 'name');
  const entries = Object.entries(options(fields, 'fields'));
  const encoding = structEncoding(name, entries);
  const { size, alignment, offsets } = encoding;
  const result = Object.freeze({
    ...{ name, size, alignment },
    fields: Object.freeze(Object.fromEntries(entries)),
    offsets,
    source: encoding.sources.join(''),
    pack(value: unknown): Uint8Array {
      begin('pack');
      const isList = Array.isArray(value);
      const items = isList ? list(value, 'value', asIs, 2 ** 32 / size) : [value];
      const bytes = new Uint8Array(items.length * size);
      items.forEach((item, index) => encoding.write(item, bytes, index * size, isList ? `value[${index}]` : 'value'));
      return bytes;
    },
    unpack(data: HostData): unknown[] {
      begin('unpack');
      const { buffer, byteOffset, length } = bytesOf(data, 'bytes');
      if (length % size !== 0) throw outOfRange('the number of bytes', `a multiple of ${name}'s ${size}`, length);
      const view = new DataView(buffer, byteOffset, length);
      return Array.from({ length: length / size }, (_, index) => encoding.read(view, index * size));
    },
  });
  encodings.set(result, encoding);
  return result as unknown as Struct<Fields>;
}
