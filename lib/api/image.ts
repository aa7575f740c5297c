import { native } from '../addon/addon.js';
import { boolean, options, size, uint } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { blankHandle, created, idOf, type Context, type Mem, type Queue } from '../lifetime/handle.js';
import { Direction } from '../addon/natives.js';
import * as status from '../errors/status.js';
import {
  issued,
  on,
  originOf,
  placement,
  regionOf,
  type Coordinates,
  type EventIf,
  type Flag,
  type On,
  type Placement,
  type WaitList,
} from './command.js';
import * as cl from './constants.js';
import { bytesOf, lentBytesOf, type HostData } from './host.js';
import { decoded, objectOrNull, queries, u32, u64, type Decoder, type Results } from './info.js';
import { initialBytes, mapped, type Mapping } from './memory.js';
import { expectNoProperties } from './properties.js';

/** A `cl_image_format`. */
export interface ImageFormat {
  channel_order: number;
  channel_data_type: number;
}

/** A `cl_image_desc`, without the `image_` before each name. A field that is left out is 0. */
export interface ImageDescription {
  /** One of the `MEM_OBJECT_IMAGE*` constants. */
  type: number;
  width: number;
  height?: number;
  depth?: number;
  array_size?: number;
  row_pitch?: number;
  slice_pitch?: number;
  /** The buffer whose memory the image shares. */
  buffer?: Mem | null;
}

/** A region of an image in host memory. */
export interface ImageMapping<W extends boolean = boolean> extends Mapping<W> {
  rowPitch: number;
  /** 0 unless the image has slices or layers. */
  slicePitch: number;
}

const imageFormat: Decoder<ImageFormat> = decoded((bytes) => ({
  channel_order: bytes.readUInt32LE(0),
  channel_data_type: bytes.readUInt32LE(4),
}));

const IMAGE_INFO = {
  [cl.IMAGE_FORMAT]: imageFormat,
  [cl.IMAGE_ELEMENT_SIZE]: u64,
  [cl.IMAGE_ROW_PITCH]: u64,
  [cl.IMAGE_SLICE_PITCH]: u64,
  [cl.IMAGE_WIDTH]: u64,
  [cl.IMAGE_HEIGHT]: u64,
  [cl.IMAGE_DEPTH]: u64,
  [cl.IMAGE_ARRAY_SIZE]: u64,
  [cl.IMAGE_BUFFER]: objectOrNull('mem'),
  [cl.IMAGE_NUM_MIP_LEVELS]: u32,
  [cl.IMAGE_NUM_SAMPLES]: u32,
};
const askImage = queries('image', IMAGE_INFO);

/** The result of each `getImageInfo` parameter. */
export type ImageInfo = Results<typeof IMAGE_INFO>;

/** `clGetImageInfo`. */
export function getImageInfo<Name extends keyof ImageInfo>(image: Mem, name: Name): ImageInfo[Name] {
  begin('getImageInfo');
  return askImage(idOf(image, 'mem'), name);
}

function newImage(
  context: Context,
  flags: number,
  format: ImageFormat,
  description: ImageDescription,
  host: unknown,
  withProperties = false,
): Mem {
  const image = blankHandle('mem');
  const id = idOf(context, 'context');
  const { channel_order: order, channel_data_type: dataType } = options(format, 'format');
  const { type, buffer } = options(description, 'description');
  const side = (name: keyof ImageDescription): number => size(description[name] ?? 0, `description.${name}`);
  const numbers = [
    uint(order, 'format.channel_order'),
    uint(dataType, 'format.channel_data_type'),
    uint(type, 'description.type'),
    ...([
      side('width'),
      side('height'),
      side('depth'),
      side('array_size'),
      side('row_pitch'),
      side('slice_pitch'),
    ] as const),
  ] as const;
  const source = buffer == null ? undefined : idOf(buffer, 'mem', 'description.buffer');
  const bytes = initialBytes(host, size(flags, 'flags'));
  return created(image, native.createImage(image, id, flags, numbers, source, bytes, withProperties));
}

/** `clCreateImage`. */
export function createImage(
  context: Context,
  flags: number,
  format: ImageFormat,
  description: ImageDescription,
  host?: HostData | null,
): Mem {
  begin('createImage');
  return newImage(context, flags, format, description, host);
}

/** `clCreateImageWithProperties`. Core OpenCL defines no property, so `properties` must be empty. */
export function createImageWithProperties(
  context: Context,
  properties: readonly number[] | null,
  flags: number,
  format: ImageFormat,
  description: ImageDescription,
  host?: HostData | null,
): Mem {
  begin('createImageWithProperties');
  expectNoProperties(properties, status.INVALID_PROPERTY);
  return newImage(context, flags, format, description, host, true);
}

/** `clCreateImage2D`, of OpenCL 1.1. */
export function createImage2D(
  context: Context,
  flags: number,
  format: ImageFormat,
  width: number,
  height: number,
  rowPitch?: number,
  host?: HostData | null,
): Mem {
  begin('createImage2D');
  return newImage(context, flags, format, { type: cl.MEM_OBJECT_IMAGE2D, width, height, row_pitch: rowPitch }, host);
}

/** `clCreateImage3D`, of OpenCL 1.1. */
export function createImage3D(
  context: Context,
  flags: number,
  format: ImageFormat,
  width: number,
  height: number,
  depth: number,
  rowPitch?: number,
  slicePitch?: number,
  host?: HostData | null,
): Mem {
  begin('createImage3D');
  const description = {
    type: cl.MEM_OBJECT_IMAGE3D,
    width,
    height,
    depth,
    row_pitch: rowPitch,
    slice_pitch: slicePitch,
  };
  return newImage(context, flags, format, description, host);
}

/** `clGetSupportedImageFormats`. */
export function getSupportedImageFormats(context: Context, flags: number, type: number): ImageFormat[] {
  begin('getSupportedImageFormats');
  const formats = native.imageFormats(idOf(context, 'context'), size(flags, 'flags'), uint(type, 'type'));
  return formats.map(([order, dataType]) => ({ channel_order: order, channel_data_type: dataType }));
}

function transfer<W extends boolean>(
  [q, waits, event]: On,
  way: Direction,
  image: Mem,
  blocking: Flag,
  place: Placement,
  region: Coordinates,
  host: HostData,
): EventIf<W> {
  const id = idOf(image, 'mem', 'image');
  const blocks = boolean(blocking, 'blocking');
  const sides = regionOf(region);
  return issued(
    event,
    native.transferImage(q, waits, event, way, id, blocks, place, sides, lentBytesOf(host, 'host', !blocks)),
  );
}

/** `clEnqueueReadImage`. A pitch of 0 means tightly packed. */
export function enqueueReadImage<W extends boolean = false>(
  queue: Queue,
  image: Mem,
  blocking: Flag,
  origin: Coordinates,
  region: Coordinates,
  rowPitch: number,
  slicePitch: number,
  host: HostData,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const command = on('enqueueReadImage', queue, waitList, wantEvent);
  return transfer(command, Direction.read, image, blocking, placement('', origin, rowPitch, slicePitch), region, host);
}

/** `clEnqueueWriteImage`. A pitch of 0 means tightly packed. */
export function enqueueWriteImage<W extends boolean = false>(
  queue: Queue,
  image: Mem,
  blocking: Flag,
  origin: Coordinates,
  region: Coordinates,
  rowPitch: number,
  slicePitch: number,
  host: HostData,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const command = on('enqueueWriteImage', queue, waitList, wantEvent);
  return transfer(command, Direction.write, image, blocking, placement('', origin, rowPitch, slicePitch), region, host);
}

/** `clEnqueueFillImage`. The colour is four floats, four 32-bit integers for an unnormalized format, or one float for a depth. */
export function enqueueFillImage<W extends boolean = false>(
  queue: Queue,
  image: Mem,
  color: HostData,
  origin: Coordinates,
  region: Coordinates,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueFillImage', queue, waitList, wantEvent);
  const id = idOf(image, 'mem', 'image');
  const at = originOf(origin, 'origin');
  const sides = regionOf(region);
  return issued(event, native.fillImage(q, waits, event, id, bytesOf(color, 'color'), at, sides));
}

/** `clEnqueueCopyImage`. */
export function enqueueCopyImage<W extends boolean = false>(
  queue: Queue,
  src: Mem,
  dst: Mem,
  srcOrigin: Coordinates,
  dstOrigin: Coordinates,
  region: Coordinates,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueCopyImage', queue, waitList, wantEvent);
  const from = originOf(srcOrigin, 'srcOrigin');
  const to = originOf(dstOrigin, 'dstOrigin');
  return issued(
    event,
    native.copyImage(q, waits, event, idOf(src, 'mem', 'src'), idOf(dst, 'mem', 'dst'), from, to, regionOf(region)),
  );
}

/** `clEnqueueCopyImageToBuffer`. */
export function enqueueCopyImageToBuffer<W extends boolean = false>(
  queue: Queue,
  image: Mem,
  buffer: Mem,
  origin: Coordinates,
  region: Coordinates,
  offset: number,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueCopyImageToBuffer', queue, waitList, wantEvent);
  const from = idOf(image, 'mem', 'image');
  const to = idOf(buffer, 'mem', 'buffer');
  const at = originOf(origin, 'origin');
  return issued(
    event,
    native.copyImageBuffer(q, waits, event, Direction.read, from, to, at, regionOf(region), size(offset, 'offset')),
  );
}

/** `clEnqueueCopyBufferToImage`. */
export function enqueueCopyBufferToImage<W extends boolean = false>(
  queue: Queue,
  buffer: Mem,
  image: Mem,
  offset: number,
  origin: Coordinates,
  region: Coordinates,
  waitList?: WaitList,
  wantEvent?: W,
): EventIf<W> {
  const [q, waits, event] = on('enqueueCopyBufferToImage', queue, waitList, wantEvent);
  const from = idOf(buffer, 'mem', 'buffer');
  const to = idOf(image, 'mem', 'image');
  const at = originOf(origin, 'origin');
  return issued(
    event,
    native.copyImageBuffer(q, waits, event, Direction.write, to, from, at, regionOf(region), size(offset, 'offset')),
  );
}

/** `clEnqueueMapImage`. The ArrayBuffer ends with the last pixel of the region. */
export function enqueueMapImage<W extends boolean = false>(
  queue: Queue,
  image: Mem,
  blocking: Flag,
  flags: number,
  origin: Coordinates,
  region: Coordinates,
  waitList?: WaitList,
  wantEvent?: W,
): ImageMapping<W> {
  const [q, waits, event] = on('enqueueMapImage', queue, waitList, wantEvent);
  const id = idOf(image, 'mem', 'image');
  const blocks = boolean(blocking, 'blocking');
  const at = originOf(origin, 'origin');
  const mapping = native.mapImage(q, waits, event, id, blocks, size(flags, 'flags'), at, regionOf(region));
  return { ...mapped<W>(event, mapping), rowPitch: mapping[2], slicePitch: mapping[3] };
}
