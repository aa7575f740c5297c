// Compiled, never run. Each `@ts-expect-error` is a mistake that the typings must catch.

import cl, { createBuffer, type DeviceArray, type Event, type Mem, type Platform } from 'opencl-napi';
import { allowLeaks } from 'opencl-napi/mocha';
import { assertNoLeaks } from 'opencl-napi/testing';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };

using gpu = cl.open({ device: 'cpu' });
const { device, context, queue } = gpu;
using buffer = createBuffer(context, cl.MEM_READ_WRITE, 4);
const event = cl.enqueueMarkerWithWaitList(queue);

typeOf(cl.getDeviceInfo(device, cl.DEVICE_NAME)).is<string>(true);
typeOf(cl.getDeviceInfo(device, cl.DEVICE_GLOBAL_MEM_SIZE)).is<number>(true);
typeOf(cl.getDeviceInfo(device, cl.DEVICE_AVAILABLE)).is<boolean>(true);
typeOf(cl.getDeviceInfo(device, cl.DEVICE_MAX_WORK_ITEM_SIZES)).is<number[]>(true);
typeOf(cl.getDeviceInfo(device, cl.DEVICE_PLATFORM)).is<Platform>(true);
typeOf(cl.getMemObjectInfo(buffer, cl.MEM_ASSOCIATED_MEMOBJECT)).is<Mem | null>(true);
typeOf(cl.getEventProfilingInfo(event, cl.PROFILING_COMMAND_END)).is<bigint>(true);
typeOf(cl.enqueueFillBuffer(queue, buffer, 0, 0, 4)).is<undefined>(true);
typeOf(cl.enqueueFillBuffer(queue, buffer, 0, 0, 4, null, true)).is<Event>(true);
typeOf(cl.enqueueMapBuffer(queue, buffer, cl.TRUE, cl.MAP_READ, 0, 4).event).is<null>(true);
typeOf(buffer.retain()).is<Mem>(true);
typeOf(cl.scope(async () => 1)).is<Promise<number>>(true);
typeOf(assertNoLeaks(allowLeaks)).is<void>(true);

const floats: DeviceArray<Float32Array> = gpu.zeros(Float32Array, 4);
const copied: Float32Array = await gpu.array(new Float32Array(4)).read();
await floats.write(copied);
await floats.read(gpu.pinned(Float32Array, 4));
gpu.zeros(BigInt64Array, 1).fill(1n);
const { kernels } = await gpu.compile<'scale'>('');
kernels.scale({ global: [2, 2] }, 2, floats, buffer);

// @ts-expect-error: a queue is not a context
cl.createBuffer(queue, 0, 4);
// @ts-expect-error: a handle cannot be written by hand
cl.releaseMemObject({ kind: 'mem', released: false });
// @ts-expect-error: this is a parameter of another query
cl.getDeviceInfo(device, cl.MEM_SIZE);
// @ts-expect-error: a plain array is not host data
cl.enqueueWriteBuffer(queue, buffer, true, 0, 4, [1]);
// @ts-expect-error: the elements differ
await floats.write(new Int32Array(4));
// @ts-expect-error: no such kernel was declared
kernels.other({ global: 1 });

type Floats = DeviceArray<Float32Array>;
const typed = await gpu.compile<{ saxpy: [number, Floats, Floats] }>('');
typed.kernels.saxpy({ global: 1 }, 2, floats, floats);
// @ts-expect-error: the arguments are swapped
typed.kernels.saxpy({ global: 1 }, floats, 2, floats);
// @ts-expect-error: one is missing
typed.kernels.saxpy({ global: 1 }, 2, floats);
// @ts-expect-error: there is one too many
typed.kernels.saxpy({ global: 1 }, 2, floats, floats, 1);
// @ts-expect-error: the elements differ
typed.kernels.saxpy({ global: 1 }, 2, floats, gpu.zeros(Int32Array, 1));
gpu.compileFileSync<'a' | 'b'>(new URL('a.cl', import.meta.url)).kernels.b({ global: 1 }, 2);
typeOf((await gpu.compileFile('a.cl')).log).is<string>(true);
new Blob([await floats.read(), floats.readSync()]);

const Body = cl.struct('Body', { at: 'float3', id: 'ulong', inner: cl.struct('Inner', { tag: 'char' }) });
const [body] = Body.unpack(Body.pack({ at: [1, 2, 3], id: 1, inner: { tag: 1 } }));
typeOf([body.at, body.id, body.inner.tag] as const).is<readonly [number[], bigint, number]>(true);
// @ts-expect-error: a field is missing
Body.pack({ at: [1, 2, 3], id: 1 });

const longs = gpu.zeros(BigInt64Array, 4);
typeOf(floats.subarray(1).slice(0, 2).scan({ op: 'max', exclusive: true }).sort()).is<Floats>(true);
typeOf(floats.view(Int32Array)).is<DeviceArray<Int32Array>>(true);
typeOf(await floats.at(-1)).is<number | undefined>(true);
typeOf([await floats.dot(floats), await longs.sum(), await longs.argmin()] as const).is<
  readonly [number, bigint, number]
>(true);
typeOf(await floats.filter('x > least', { least: 1 })).is<Floats>(true);
typeOf(gpu.map('a * x', { a: 2, x: floats })).is<Floats>(true);
typeOf(gpu.map('x', { x: floats }, { out: longs })).is<typeof longs>(true);
typeOf(gpu.map('i', {}, { type: Float32Array, length: 4 })).is<Floats>(true);
typeOf(await gpu.reduce('sum', 'x', { x: floats })).is<number>(true);
typeOf(await gpu.reduce('sum', 'x', { x: floats }, { type: BigInt64Array })).is<bigint>(true);
typeOf(gpu.reduce({ combine: 'a * b', identity: '1' }, 'x', { x: floats }, { out: floats })).is<Floats>(true);
typeOf(gpu.random(1n).normal(Float32Array, 4)).is<Floats>(true);
// @ts-expect-error: the elements differ
floats.set(longs);
// @ts-expect-error: the elements differ
await floats.dot(longs);
// @ts-expect-error: an expression is text
await floats.filter((x: number) => x > 0);
// @ts-expect-error: there is no such operator
await gpu.reduce('median', 'x', { x: floats });
// @ts-expect-error: an input cannot be a plain array
gpu.map('x', { x: [1, 2] });

const bytes = gpu.zeros(Uint8Array, 4);
// @ts-expect-error: the result is bytes, whatever it is assigned to
export const doubled: Floats = gpu.map('bytes * 2', { bytes });
// @ts-expect-error: this sum is a number
export const total: Promise<bigint> = gpu.reduce('sum', 'bytes', { bytes });
interface Pair {
  x: Floats;
  k: number;
}
declare const pair: Pair;
declare const inputs: cl.Inputs;
declare const options: cl.MapOptions<Int32Array>;
typeOf(gpu.map('k * x', pair)).is<Floats>(true);
typeOf(await gpu.reduce('sum', 'k * x', pair)).is<number>(true);
typeOf(await floats.filter('x > k', pair)).is<Floats>(true);
typeOf(gpu.map('k * x', pair, options)).is<DeviceArray<Int32Array | Float32Array>>(true);
typeOf(gpu.map('x', inputs, { type: Int8Array }).readSync()[0]).is<number>(true);
export const any: DeviceArray = gpu.map('x', inputs);
