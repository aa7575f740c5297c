// scan and filter, against plain JavaScript.

const { cl } = require('../support');
const arrays = require('../support/arrays');
const { seeded } = require('../support/random');

const {
  isFloat,
  isBig,
  isSigned,
  cast,
  checked,
  itForTypes,
  sizesFor,
  extremesOf,
  sample,
  sprinkle,
  viewOf,
  assertSame,
} = arrays;

/** Running totals. Integers wrap or clamp at each step, and floats are rounded only when they are stored. */
function running(host, combine, identity, exclusive) {
  const [cell, isRounded] = [new host.constructor(1), !isFloat(host.constructor)];
  let total = identity;
  return host.map((value) => {
    const before = total;
    cell[0] = total = combine(total, value);
    if (isRounded) total = cell[0];
    return exclusive ? before : total;
  });
}

function compare(gpu, random, host, op, combine, identity, Total = host.constructor) {
  cl.scope(() => {
    const x = viewOf(random, gpu, host);
    for (const exclusive of [false, true])
      assertSame(x.scan({ op, exclusive }).readSync(), running(Total.from(host), combine, identity, exclusive));
    assertSame(x.readSync(), host);
  });
}

/** Wide integers whose running sums go far, and never overflow: steps between values of half the range, or small shares of it. */
function summable(host) {
  const Type = host.constructor;
  if (isFloat(Type) || Type.BYTES_PER_ELEMENT < 4) return host;
  const shrunk = host.map((it) => it / cast(Type, isSigned(Type) ? 2 : host.length));
  return isSigned(Type) ? shrunk.map((it, at) => (at > 0 ? it - shrunk[at - 1] : it)) : shrunk;
}

describe('scan', () => {
  itForTypes('gives running sums', (gpu, Type) => {
    const random = seeded(8);
    const hosts = sizesFor(Type).map((length) => summable(sample(random, Type, length)));
    if (isFloat(Type)) hosts.push(Type.of(1, Infinity, 1, -Infinity, 1), sprinkle(random, new Type(4000), [NaN]));
    else hosts.push(sprinkle(random, new Type(4000), Array(300).fill(cast(Type, 1))));
    const Total = isFloat(Type) || Type.BYTES_PER_ELEMENT >= 4 ? Type : isSigned(Type) ? Int32Array : Uint32Array;
    for (const host of hosts) compare(gpu, random, host, undefined, (a, b) => a + b, cast(Type, 0), Total);
  });

  itForTypes(
    'gives running extremes',
    (gpu, Type) => {
      const [random, edges] = [seeded(9), extremesOf(Type)];
      const [min, max] = isBig(Type) ? [(a, b) => (a < b ? a : b), (a, b) => (a > b ? a : b)] : [Math.min, Math.max];
      const hosts = sizesFor(Type).map((length) => sprinkle(random, sample(random, Type, length), edges));
      if (isFloat(Type)) hosts.push(Type.of(0, -0, 0, NaN, 1), Type.of(-0, 0, -0));
      for (const host of hosts) {
        compare(gpu, random, host, 'min', min, edges[1]);
        compare(gpu, random, host, 'max', max, edges[0]);
      }
    },
    /^(Int8|Uint16|BigInt64|Float16|Float64)$/,
  );

  it(
    'keeps the order of an operator that does not commute',
    checked((gpu) => {
      // Each element is the function t => high * t + low on 16 bits, and the operator composes two of them.
      const op = { combine: '(a >> 16) * (b >> 16) << 16 | ((a & 65535) * (b >> 16) + b & 65535)', identity: '65536' };
      const compose = (a, b) => (((a >>> 16) * (b >>> 16)) << 16) | (((a & 65535) * (b >>> 16) + b) & 65535);
      const random = seeded(10);
      for (const length of sizesFor(Uint8Array))
        compare(
          gpu,
          random,
          sample(random, Uint32Array, length).map((it) => it | 65536),
          op,
          compose,
          65536,
        );
    }),
  );
});

describe('filter', () => {
  itForTypes('keeps the right elements in order', async (gpu, Type) => {
    const random = seeded(11);
    const special = [...extremesOf(Type), ...(isFloat(Type) ? [NaN] : [])];
    for (const length of sizesFor(Type)) {
      await cl.scope(async () => {
        const host = sprinkle(random, sample(random, Type, length), special);
        const [draws, share] = [sample(random, Uint8Array, length), random.pick([0, 1, 128, 128, 255, 256])];
        const inputs = { draw: viewOf(random, gpu, draws), share: Int32Array.of(share), unwanted: 1 };
        const kept = await viewOf(random, gpu, host).filter('draw < share && x != unwanted', inputs);
        assertSame(
          kept.readSync(),
          host.filter((value, i) => draws[i] < share && value !== cast(Type, 1)),
        );
      });
    }
  });

  it(
    'takes any value but zero as true, and the elements as they were at the call',
    checked(async (gpu) => {
      const x = gpu.array(Float32Array.of(0.25, 0, -0, NaN, 256));
      const kept = x.filter('x');
      x.fill(0).release();
      assertSame((await kept).readSync(), Float32Array.of(0.25, NaN, 256));
    }),
  );
});
