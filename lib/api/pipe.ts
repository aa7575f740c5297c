import { native } from '../addon/addon.js';
import { size, uint } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { created, idOf, blankHandle, type Context, type Mem } from '../lifetime/handle.js';
import * as status from '../errors/status.js';
import * as cl from './constants.js';
import { properties, queries, u32, type Results } from './info.js';
import { expectNoProperties } from './properties.js';

const PIPE_INFO = {
  [cl.PIPE_PACKET_SIZE]: u32,
  [cl.PIPE_MAX_PACKETS]: u32,
  [cl.PIPE_PROPERTIES]: properties,
};
const askPipe = queries('pipe', PIPE_INFO);

/** The result of each `getPipeInfo` parameter. */
export type PipeInfo = Results<typeof PIPE_INFO>;

/** `clGetPipeInfo`. */
export function getPipeInfo<Name extends keyof PipeInfo>(pipe: Mem, name: Name): PipeInfo[Name] {
  begin('getPipeInfo');
  return askPipe(idOf(pipe, 'mem'), name);
}

/** `clCreatePipe`. OpenCL defines no property for pipes, so `properties` must be empty. */
export function createPipe(
  context: Context,
  flags: number,
  packetSize: number,
  maxPackets: number,
  properties?: readonly number[] | null,
): Mem {
  begin('createPipe');
  expectNoProperties(properties, status.INVALID_VALUE);
  const pipe = blankHandle('mem');
  return created(
    pipe,
    native.createPipe(
      pipe,
      idOf(context, 'context'),
      size(flags, 'flags'),
      uint(packetSize, 'packetSize'),
      uint(maxPackets, 'maxPackets'),
    ),
  );
}
