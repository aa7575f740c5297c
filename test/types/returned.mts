// Compiled and then run. The type checker must infer the type that is named, and the call must then return one of it.

import assert from 'node:assert/strict';
import cl, { type Complex, type ComplexArray, type DeviceArray, type TypedArray } from 'opencl-napi';

type Same<A, B> = [A] extends [B] ? ([B] extends [A] ? true : false) : false;
type NameOf<T> =
  T extends DeviceArray<infer U extends TypedArray>
    ? U[typeof Symbol.toStringTag]
    : T extends ComplexArray<infer U>
      ? U extends Float32Array
        ? 'complex64'
        : 'complex128'
      : T extends Complex
        ? 'Complex'
        : T extends bigint
          ? 'bigint'
          : 'number';

/** `names` must be exactly the inferred ones, and the first is the one that is returned. */
function returns<Actual>(value: Actual) {
  return <const Names extends string[]>(...names: Same<Names[number], NameOf<Actual>> extends true ? Names : never) =>
    assert.equal(
      typeof value === 'object' ? ((value as unknown as Partial<DeviceArray>).type?.name ?? 'Complex') : typeof value,
      names[0],
    );
}

const gpu = cl.open();
const bytes = gpu.array(Uint8Array.of(1));
const shorts = gpu.array(Int16Array.of(1));
const floats = gpu.array(Float32Array.of(1));
const longs = gpu.array(BigInt64Array.of(1n));

returns(gpu.map('bytes * 2', { bytes }))('Uint8Array');
returns(gpu.map('shorts * floats', { shorts, floats }))('Float32Array', 'Int16Array');
returns(gpu.map('floats > 0 ? shorts : 0', { shorts, floats }))('Int16Array', 'Float32Array');
returns(gpu.map('bytes * k', { bytes, k: Float32Array.of(2) }))('Float32Array', 'Uint8Array');
returns(gpu.map('floats * k', { floats, k: Int32Array.of(2) }))('Float32Array');
returns(gpu.map('bytes * 2', { bytes }, { type: Float32Array }))('Float32Array');
returns(gpu.map('bytes * 2', { bytes }, { out: floats, type: Int32Array }))('Float32Array');

returns(await gpu.reduce('sum', 'shorts * shorts', { shorts }))('number');
returns(await gpu.reduce('sum', 'longs * k', { longs, k: 2n }))('bigint');
returns(await gpu.reduce('sum', 'longs > 0', { longs }))('number', 'bigint');
returns(await gpu.reduce('sum', 'longs * k', { longs, k: 0.5 }))('number', 'bigint');
returns(await gpu.reduce('sum', 'shorts * shorts', { shorts }, { type: BigInt64Array }))('bigint');
returns(await longs.sum())('bigint');

returns(bytes.scan())('Uint32Array');
returns(shorts.scan({ exclusive: true }))('Int32Array');
returns(shorts.scan({ op: 'max' }))('Int16Array');
returns(bytes.scan({ type: Float32Array }))('Float32Array');
returns(bytes.sum({ axis: 0 }))('BigUint64Array');
returns(shorts.sum({ axis: [0], keepDims: true }))('BigInt64Array');
returns(floats.T.sum({ axis: 0 }))('Float32Array');
returns(shorts.sum({ axis: 0, type: Int32Array }))('Int32Array');
returns(floats.mean({ axis: 0 }))('Float32Array');
returns(await longs.mean())('number');
returns(bytes.reshape([1, 1]).pick(0, [0]).max({ axis: 0 }))('Uint8Array');
returns(longs.argmin({ axis: 0 }))('Int32Array');
returns(floats.argsort())('Int32Array');
returns(shorts.topk(1).values)('Int16Array');
returns(gpu.reduce('sum', '1', { bytes }, { by: 'bytes', length: 2, type: Uint32Array }))('Uint32Array');
returns(gpu.array({ data: Int16Array.of(1), shape: [1, 1] }))('Int16Array');
returns(gpu.array({ data: Float32Array.of(1, 2), shape: [1], dtype: 'c8' }))('complex64');
returns(gpu.array({ data: Float32Array.of(1), shape: [1], dtype: 'f4' as 'f4' | 'c8' }))('Float32Array', 'complex64');
assert.equal(gpu.array({ data: Int8Array.of(1) as ArrayBufferView, shape: [1], dtype: 'i1' }).length, 1);
returns(await bytes.filter('x > 0'))('Uint8Array');
returns(gpu.matmul(floats, floats))('Float32Array');

const z = gpu.zeros(cl.complex64, 2);
returns(floats.rfft())('complex64');
returns(z.fft({ out: z }).irfft())('Float32Array');
returns(z.real.slice().view(cl.complex64).imag)('Float32Array');
returns(gpu.map('z * w', { z, w: { re: 0, im: 1 } }))('complex64', 'Float32Array');
returns(gpu.map('abs(z)', { z }))('Float32Array', 'complex64');
returns(gpu.map('abs(z)', { z }, { type: Float32Array }))('Float32Array');
returns(gpu.map('floats', { floats }, { type: cl.complex64 }))('complex64');
returns(gpu.matmul(z, z))('complex64');
returns(z.sum({ axis: 0 }))('complex64');
returns(await z.sum())('Complex');
returns(await gpu.reduce('sum', 'z * z', { z }))('Complex', 'number');
returns(gpu.random(1).normal(cl.complex64, 1))('complex64');

const x = gpu.array(
  [
    [1, 2],
    [3, 4],
  ],
  Float32Array,
);
const key = gpu.array([0, 1], Int32Array);
returns(x)('Float32Array');
returns(gpu.array([1, 2n], BigInt64Array))('BigInt64Array');
returns(gpu.array([1, { re: 0, im: 1 }], cl.complex64))('complex64');
returns(gpu.reduce('sum', 'x * x', { x }, { axis: 1 }))('Float32Array');
returns(gpu.reduce('sum', 'exp(x / n)', { x, n: 2, key }, { by: 'key', length: 2 }))('Float32Array');
returns(gpu.reduce('max', 'x', { x, key }, { by: 'key', length: 2 }))('Float32Array');
returns(gpu.reduce('sum', 'x * key', { x, key }, { axis: 0 }))('Float32Array');
returns(gpu.reduce('sum', '1', { x, key }, { by: 'key', length: 2 }))('BigInt64Array');
returns(gpu.reduce('sum', 'x > 1', { x }, { axis: 0 }))('BigInt64Array', 'Float32Array');
returns(gpu.reduce('sum', 'key * key', { key }, { axis: 0 }))('BigInt64Array');
returns(gpu.reduce('sum', 'bytes', { bytes }, { axis: 0 }))('BigUint64Array');
returns(gpu.reduce('min', 'shorts', { shorts }, { axis: 0 }))('Int16Array');
returns(gpu.reduce({ combine: 'a * b', identity: '1' }, 'x', { x }, { axis: 0 }))('Float32Array');
returns(gpu.reduce('mean', 'x', { x, key }, { by: 'key', length: 2 }))('Float32Array');
returns(await gpu.reduce('mean', 'longs', { longs }, { type: Float32Array }))('number');
returns(gpu.full(BigInt64Array, [2], 1n))('BigInt64Array');
returns(gpu.eye(cl.complex64, 2))('complex64');
returns(gpu.arange(Uint8Array, 3))('Uint8Array');
returns(gpu.stream().linspace(Float32Array, 0, 1, 3))('Float32Array');
returns(x.astype(Int16Array))('Int16Array');
returns(x.astype(x.length > 0 ? Int16Array : Float64Array))('Int16Array', 'Float64Array');
returns(x.astype(cl.complex64))('complex64');
returns(gpu.concat([x, x]))('Float32Array');
returns(gpu.stack([z, z]))('complex64');
returns(shorts.pad([[1, 2]], { value: 3 }).windows(2))('Int16Array');
returns(x.take(key).put(key, 1, { op: 'sum' }))('Float32Array');
returns(z.put(key, { re: 1, im: 0 }).take(key))('complex64');
returns(x.var({ axis: 0, ddof: 1 }))('Float32Array');
returns(z.std({ axis: 0 }))('Float32Array');
returns(await longs.std({ ddof: 1 }))('number');
returns(x.median({ axis: [0], keepDims: true }))('Float32Array');
returns(await longs.median())('number');
returns(x.quantile([0.5]))('Float32Array');
returns(x.quantile(0.5, { axis: 1 }))('Float32Array');
returns(await x.quantile(0.5))('number');
returns(x.histogram({ bins: 2, range: [0, 4] }))('BigInt64Array');
returns((await shorts.unique()).values)('Int16Array');
returns((await x.unique({ counts: true })).counts)('BigInt64Array');
returns((await x.unique({ inverse: true })).inverse)('Int32Array');
returns(floats.searchsorted(x))('Int32Array');
returns(await gpu.nonzero('x > 1', { x }))('Int32Array');
const square = gpu.eye(Float32Array, 2);
returns(gpu.solve(square, square, { triangular: 'lower' }))('Float32Array');
returns(gpu.det(gpu.inv(gpu.cholesky(square))))('Float32Array');
returns(gpu.slogdet(gpu.qr(square).q).logAbsDet)('Float32Array');
returns((await gpu.eigh(square)).vectors)('Float32Array');
returns((await gpu.stream().svd(square)).vh)('Float32Array');
returns((await gpu.svd(square, { vectors: false })).s)('Float32Array');
returns((await gpu.lstsq(square, square)).x)('Float32Array');
returns((await gpu.lstsq(square, square, { rcond: 0.1 })).rank)('number');

// @ts-expect-error The vectors were left out.
assert.equal((await gpu.eigh(square, { vectors: false })).vectors, undefined);
// @ts-expect-error The solvers take no integers.
assert.throws(() => gpu.inv(gpu.eye(Int32Array, 2)), TypeError);
// @ts-expect-error Counts are made only if they are asked for.
assert.equal((await x.unique({ inverse: true })).counts, undefined);
// @ts-expect-error No array gives a type.
assert.throws(() => gpu.map('i', {}, { length: 3 }), TypeError);
// @ts-expect-error The same, beside a number.
assert.throws(() => gpu.map('i * n', { n: 2 }, { length: 3 }), TypeError);
// @ts-expect-error Keys need a length.
assert.throws(() => gpu.reduce('sum', 'x', { x, key }, { by: 'key' }), TypeError);
// @ts-expect-error Indices are integers.
assert.throws(() => x.take(x), TypeError);
// @ts-expect-error A plain array needs a type.
assert.throws(() => gpu.array([1, 2]), TypeError);

function doubled<T extends TypedArray>(any: DeviceArray<T>) {
  return gpu.map('2 * any', { any: gpu.concat([any.take(key), any]) });
}
returns(doubled(x))('Float32Array');
