import { native } from '../addon/addon.js';
import { boolean, outOfRange, size as checkSize } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { blankHandle, created, idOf, type Context, type Mem, type Queue } from '../lifetime/handle.js';
import { Direction } from '../addon/natives.js';
import { newBuffer } from '../addon/quick.js';
import * as status from '../errors/status.js';
import { makeRoom } from '../memory/pressure.js';
import {
  issued,
  on,
  placement,
  regionOf,
  type Coordinates,
  type EventIf,
  type Flag,
  type On,
  type Placement,
  type WaitList,
} from './command.js';
import { lentBytesOf, putPattern, type HostData } from './host.js';
import { initialBytes, mapped, type Mapping } from './memory.js';
import { expectNoProperties } from './properties.js';

function bufferFrom(context: Context, flags: number, size: number, host: unknown, withProperties: boolean): Mem {
  const id = idOf(context, 'context');
  const bytes = initialBytes(host, checkSize(flags, 'flags'));
  makeRoom(id, checkSize(size, 'size'));
  const buffer = blankHandle('mem');
  return created(buffer, native.createBufferFrom(buffer, id, flags, size, bytes, withProperties));
}

/** `clCreateBuffer`. With `MEM_USE_HOST_PTR`, `host` is kept alive for as long as the driver may touch it. */
export function createBuffer(context: Context, flags: number, size: number, host?: HostData | null): Mem {
  begin('createBuffer');
  if (host != null) return bufferFrom(context, flags, size, host, false);
  const id = idOf(context, 'context');
  checkSize(flags, 'flags');
  makeRoom(id, checkSize(size, 'size'));
  const buffer = blankHandle('mem');
  return created(buffer, newBuffer(buffer, id, flags, size));
}

/** `clCreateBufferWithProperties`. Core OpenCL defines no property, so `properties` must be empty. */
export function createBufferWithProperties(
  context: Context,
  properties: readonly number[] | null,
  flags: number,
  size: number,
  host?: HostData | null,
): Mem {
  begin('createBufferWithProperties');
  expectNoProperties(properties, status.INVALID_PROPERTY);
  return bufferFrom(context, flags, size, host, true);
}

/** `clCreateSubBuffer`, of `size` bytes from `origin`. It keeps its parent alive. */
export function createSubBuffer(buffer: Mem, flags: number, origin: number, size: number): Mem {
  begin('createSubBuffer');
  const part = blankHandle('mem');
  const parent = idOf(buffer, 'mem', 'buffer');
  return created(
    part,
    native.createSubBuffer(
      part,
      parent,
      checkSize(flags, 'flags'),
      checkSize(origin, 'origin'),
      checkSize(size, 'size'),
    ),
  );
}

function transfer<W extends boolean>(
  [q, waits, event]: On,
  way: Direction,
  buffer: Mem,
  blocking: Flag,
  offset: number,
  size: number,
  host: HostData,
): EventIf<W> {
  const id = idOf(buffer, 'mem', 'buffer');
  const blocks = boolean(blocking, 'blocking');
  const bytes = lentBytesOf(host, 'host', !blocks);
  if (checkSize(size, 'size') > bytes.length)
    throw outOfRange('size', `at most the ${bytes.length} bytes of host`, size);
  return issued(event, native.transfer(q, waits, event, way, id, blocks, checkSize(offset, 'offset'), size, bytes));
}

/** `clEnqueueReadBuffer`. `host` is kept alive until the command ends. */
export function enqueueReadBuffer<W extends boolean = false>(
  queue: Queue,
  buffer: Mem,
  blocking: Flag,
  offset: number,
  size: number,
  host: HostData,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const command = on('enqueueReadBuffer', queue, waitList, wantEvent);
  return transfer(command, Direction.read, buffer, blocking, offset, size, host);
}

/** `clEnqueueWriteBuffer`. `host` is kept alive until the command ends. */
export function enqueueWriteBuffer<W extends boolean = false>(
  queue: Queue,
  buffer: Mem,
  blocking: Flag,
  offset: number,
  size: number,
  host: HostData,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const command = on('enqueueWriteBuffer', queue, waitList, wantEvent);
  return transfer(command, Direction.write, buffer, blocking, offset, size, host);
}

function transferRect<W extends boolean>(
  [q, waits, event]: On,
  way: Direction,
  buffer: Mem,
  blocking: Flag,
  inside: Placement,
  outside: Placement,
  region: Coordinates,
  host: HostData,
): EventIf<W> {
  const id = idOf(buffer, 'mem', 'buffer');
  const blocks = boolean(blocking, 'blocking');
  const sides = regionOf(region);
  return issued(
    event,
    native.transferRect(q, waits, event, way, id, blocks, inside, outside, sides, lentBytesOf(host, 'host', !blocks)),
  );
}

/** `clEnqueueReadBufferRect`. The first coordinate is in bytes. */
export function enqueueReadBufferRect<W extends boolean = false>(
  queue: Queue,
  buffer: Mem,
  blocking: Flag,
  bufferOrigin: Coordinates,
  hostOrigin: Coordinates,
  region: Coordinates,
  bufferRowPitch: number,
  bufferSlicePitch: number,
  hostRowPitch: number,
  hostSlicePitch: number,
  host: HostData,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const command = on('enqueueReadBufferRect', queue, waitList, wantEvent);
  const inside = placement('buffer', bufferOrigin, bufferRowPitch, bufferSlicePitch);
  return transferRect(
    command,
    Direction.read,
    buffer,
    blocking,
    inside,
    placement('host', hostOrigin, hostRowPitch, hostSlicePitch),
    region,
    host,
  );
}

/** `clEnqueueWriteBufferRect`. The first coordinate is in bytes. */
export function enqueueWriteBufferRect<W extends boolean = false>(
  queue: Queue,
  buffer: Mem,
  blocking: Flag,
  bufferOrigin: Coordinates,
  hostOrigin: Coordinates,
  region: Coordinates,
  bufferRowPitch: number,
  bufferSlicePitch: number,
  hostRowPitch: number,
  hostSlicePitch: number,
  host: HostData,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const command = on('enqueueWriteBufferRect', queue, waitList, wantEvent);
  const inside = placement('buffer', bufferOrigin, bufferRowPitch, bufferSlicePitch);
  return transferRect(
    command,
    Direction.write,
    buffer,
    blocking,
    inside,
    placement('host', hostOrigin, hostRowPitch, hostSlicePitch),
    region,
    host,
  );
}

/** `clEnqueueFillBuffer`. A number as the pattern stands for one 32-bit integer. */
export function enqueueFillBuffer<W extends boolean = false>(
  queue: Queue,
  buffer: Mem,
  pattern: HostData | number,
  offset: number,
  size: number,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueFillBuffer', queue, waitList, wantEvent);
  const id = idOf(buffer, 'mem', 'buffer');
  return issued(
    event,
    native.fillBuffer(q, waits, event, id, putPattern(pattern), checkSize(offset, 'offset'), checkSize(size, 'size')),
  );
}

/** `clEnqueueCopyBuffer`. */
export function enqueueCopyBuffer<W extends boolean = false>(
  queue: Queue,
  src: Mem,
  dst: Mem,
  srcOffset: number,
  dstOffset: number,
  size: number,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueCopyBuffer', queue, waitList, wantEvent);
  const from = checkSize(srcOffset, 'srcOffset');
  const to = checkSize(dstOffset, 'dstOffset');
  return issued(
    event,
    native.copyBuffer(
      q,
      waits,
      event,
      idOf(src, 'mem', 'src'),
      idOf(dst, 'mem', 'dst'),
      from,
      to,
      checkSize(size, 'size'),
    ),
  );
}

/** `clEnqueueCopyBufferRect`. The first coordinate is in bytes. */
export function enqueueCopyBufferRect<W extends boolean = false>(
  queue: Queue,
  src: Mem,
  dst: Mem,
  srcOrigin: Coordinates,
  dstOrigin: Coordinates,
  region: Coordinates,
  srcRowPitch: number,
  srcSlicePitch: number,
  dstRowPitch: number,
  dstSlicePitch: number,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueCopyBufferRect', queue, waitList, wantEvent);
  const from = placement('src', srcOrigin, srcRowPitch, srcSlicePitch);
  const to = placement('dst', dstOrigin, dstRowPitch, dstSlicePitch);
  return issued(
    event,
    native.copyRect(q, waits, event, idOf(src, 'mem', 'src'), idOf(dst, 'mem', 'dst'), from, to, regionOf(region)),
  );
}

/** `clEnqueueMapBuffer`. A mapping that is dropped is unmapped when it is collected. */
export function enqueueMapBuffer<W extends boolean = false>(
  queue: Queue,
  buffer: Mem,
  blocking: Flag,
  flags: number,
  offset: number,
  size: number,
  waitList?: WaitList,
  wantEvent?: W,
): Mapping<W> {
  const [q, waits, event] = on('enqueueMapBuffer', queue, waitList, wantEvent);
  const id = idOf(buffer, 'mem', 'buffer');
  const blocks = boolean(blocking, 'blocking');
  return mapped(
    event,
    native.mapBuffer(
      q,
      waits,
      event,
      id,
      blocks,
      checkSize(flags, 'flags'),
      checkSize(offset, 'offset'),
      checkSize(size, 'size'),
    ),
  );
}
