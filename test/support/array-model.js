// Random sequences of the compute layer's operations and lifetimes, compared with plain typed arrays.

const { assert, cl, device, eventually } = require('./kit');
const { seeded } = require('./random');

const SOURCE = 'kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }';
const Pair = cl.struct('Pair', { a: 'int', b: 'int' });
const sum = (values) => values.reduce((total, value) => total + value, 0);

class Model {
  /** Each has a `device` array, the `host` array that it should equal, and a `life` that it shares with its views. */
  arrays = [];
  streams = [];
  /** The lives that began in each scope that is running. */
  scopes = [];
  checks = [];

  constructor(gpu, random) {
    Object.assign(this, { gpu, random, kernels: gpu.compileSync(SOURCE).kernels });
  }

  newLife() {
    const life = { isOver: false };
    this.scopes.at(-1)?.push(life);
    return life;
  }

  add(device, host, shared) {
    if (this.arrays.push({ device, host, life: shared ?? this.newLife(), isWhole: !shared }) > 12) this.arrays.shift();
  }

  /** The device or one of its streams. */
  maker() {
    return this.random.pick([this.gpu, ...this.streams.filter(({ life }) => !life.isOver).map(({ stream }) => stream)]);
  }

  values(length = 1 + this.random.below(this.random.pick([8, 3000]))) {
    return Int32Array.from({ length }, () => this.random.below(200) - 100);
  }

  /** The answer is compared at the end, so that later steps run while it is on its way. */
  expect(promise, expected) {
    this.checks.push(
      promise.then(
        (actual) => () => assert.deepEqual(actual, expected),
        (error) => () => assert.ifError(error),
      ),
    );
  }

  async run(count) {
    for (let step = 0; step < count; step++) {
      const entry = this.random.pick(this.arrays);
      if (!entry || this.random.below(3) === 0) await this.random.pick(STEPS)(this);
      else if (!entry.life.isOver) await this.random.pick(ON_ARRAYS)(this, entry.device, entry.host, entry.life);
      else await assert.rejects(async () => this.random.pick(USES)(entry.device, this), /has been released/);
      for (const { device, life } of this.arrays) assert.equal(device.released, life.isOver);
    }
  }
}

const STEPS = [
  (model, host = model.values()) => model.add(model.maker().array(host), host),
  (model, host = model.values()) => model.add(model.maker().array(host), host),
  (model, { length } = model.values()) => model.add(model.maker().zeros(Int32Array, length), new Int32Array(length)),
  (model) => model.add(model.maker().empty(Int32Array, 5).fill(2), new Int32Array(5).fill(2)),
  (model) => model.add(model.gpu.array(new Int32Array(Pair.pack({ a: 1, b: 2 }).buffer)), Int32Array.of(1, 2)),
  (model) => model.add(model.maker().random(7).uniform(Int32Array, 9), model.uniform.slice()),
  (model) => model.streams.length < 3 && model.streams.push({ stream: model.gpu.stream(), life: model.newLife() }),
  (model) => model.streams.shift()?.stream.release(),
  (model) => model.streams.pop(),
  (model) => model.arrays.splice(model.random.below(12), 1),
  (model) => model.expect(model.maker().finish(), undefined),
  (model) => cl.setCacheLimits({ plans: model.random.below(3) }),
  (model) => cl.configure({ check: model.random.below(4) === 0 }),
  // This empties the cache of programs too, and building them again is slow.
  (model) => model.random.below(400) === 0 && cl.reclaim(),
  async (model) => {
    model.scopes.push([]);
    await cl.scope(() => model.run(model.random.below(6)));
    for (const life of model.scopes.pop()) life.isOver = true;
  },
  async (model) => {
    if (model.random.below(8) > 0) return;
    const { trace } = await model.gpu.profile(() => model.run(3));
    assert.deepEqual([trace.metadata.failed, trace.metadata.unfinished], [0, 0]);
  },
];

const ON_ARRAYS = [
  (model, x, host) => model.expect(x.read(), host.slice()),
  (model, x, host) => assert.deepEqual(x.readSync(), host),
  (model, x, host) => model.expect(x.at(-1), host.at(-1)),
  (model, x, host) => model.expect(x.sum(), sum(host)),
  (model, x, host) => model.expect(Promise.all([x.min(), x.max()]), [Math.min(...host), Math.max(...host)]),
  (model, x, host) =>
    model.expect(
      Promise.all([x.argmin(), x.argmax()]),
      [Math.min(...host), Math.max(...host)].map((it) => host.indexOf(it)),
    ),
  (model, x, host) => model.expect(x.dot(model.maker().array(host.map(() => 1))), sum(host)),
  (model, x, host) => model.expect(model.maker().reduce('max', 'x & 7', { x }), Math.max(...host.map((it) => it & 7))),
  (model, x, host) =>
    model.add(
      model.maker().map('x & k', { x, k: 63 }),
      host.map((it) => it & 63),
    ),
  (model, x, host, life, total = 0) => {
    const sums = Array.from(host, (it) => (total += it));
    const wraps = sums.some((it) => it !== (it | 0));
    model.add(x.scan(wraps ? { op: { combine: 'a + b', identity: '0' } } : {}), Int32Array.from(sums));
  },
  (model, x, host) => model.add(x.slice(), host.slice()),
  (model, x, host, life, at = model.random.below(host.length)) => model.add(x.subarray(at), host.subarray(at), life),
  (model, x, host, life) => model.add(x.view(Uint8Array).view(Int32Array), host, life),
  (model, x, host, life) => model.add(x.reshape([1, -1]).T.transpose([1, 0]).pick(0), host, life),
  (model, x, host) => (x.set(x.pick([null, null, -1])), host.reverse()),
  (model, x, host) => model.expect(x.mean(), sum(host) / host.length),
  (model, x, host) => model.add(x.reshape([1, -1]).max({ axis: 0 }), host.slice()),
  (model, x, host) => model.add(x.topk(1).values, Int32Array.of(Math.max(...host))),
  (model, x, host) => model.add(model.maker().map('x[at]', { x, at: x.argsort() }), host.toSorted()),
  (model, x, host) => {
    const floats = model.maker().map('x & 7', { x }, { type: Float32Array });
    model.expect(model.maker().matmul(floats, floats).at(0), sum(host.map((it) => (it & 7) ** 2)));
  },
  (model, x, host) => {
    const floats = model.maker().map('x & 7', { x }, { type: Float32Array });
    const sizes = model.random.pick([16, 131]);
    const back = model.random.below(2) ? floats.fft({ sizes }).ifft().real : floats.rfft({ sizes }).irfft({ sizes });
    model.expect(
      back.at(0).then((it) => Math.round(it) + 0),
      host[0] & 7,
    );
  },
  (model, x, host) => {
    const floats = model.maker().map('x & 7', { x }, { type: Float32Array });
    const solved = model.maker().solve(model.maker().full(Float32Array, [1, 1], 0.5), floats.reshape([1, -1]));
    model.expect(solved.sum(), 2 * sum(host.map((it) => it & 7)));
  },
  (model, x, host) => (x.sort(), host.sort()),
  (model, x, host, life, at = model.random.below(host.length)) => (x.fill(5, at), host.fill(5, at)),
  (model, x, host) => (x.set(x.subarray(1)), host.set(host.subarray(1))),
  (model, x, host, life, fresh = model.values(host.length)) => (
    model.expect(x.write(fresh), undefined),
    host.set(fresh)
  ),
  (model, x, host, life, fresh = model.values(host.length)) => (x.writeSync(fresh), host.set(fresh)),
  (model, x, host) => {
    if (!model.mayUseFlatApi) return;
    cl.enqueueFillBuffer(model.gpu.queue, x.buffer, Int32Array.of(9), x.byteOffset, 4);
    host[0] = 9;
  },
  (model, x, host) => {
    model.kernels.add({ global: 1, stream: model.maker() }, x, 1);
    host[0]++;
  },
  async (model, x, host) => {
    const [kept, expected] = [await x.filter('x > 0'), host.filter((it) => it > 0)];
    if (expected.length > 0) model.add(kept, expected);
    else assert.equal(kept.length, 0);
  },
  async (model, x, host) => {
    const pinned = model.gpu.pinned(Int32Array, host.length);
    assert.deepEqual([...(await x.read(pinned))], [...host]);
    if (model.random.below(2) === 0) pinned.release();
  },
  (model, x, host, life) => {
    x.release();
    // A view needs no release, and its release leaves the array alone.
    if (model.arrays.find(({ device }) => device === x).isWhole) life.isOver = true;
  },
];

const USES = [
  ...[
    'read',
    'readSync',
    'sum',
    'scan',
    'sort',
    'slice',
    'subarray',
    'mean',
    'argsort',
    'transpose',
    'pick',
    'fft',
    'rfft',
  ].map((name) => (x) => x[name]()),
  (x) => x.filter('x > 0'),
  (x, model) => model.maker().map('x & k', { x, k: 63 }),
  (x, model) => model.kernels.add({ global: 1 }, x, 1),
];

/** Returns the number of operations. With `leave`, the objects and the commands are left for the exit. */
async function check({ seed, steps, leave }, driver) {
  const gpu = cl.open({ device: device() });
  const model = (globalThis.arrayModel = new Model(gpu, seeded(seed)));
  model.uniform = gpu.random(7).uniform(Int32Array, 9).readSync();
  for (let done = 0; done < steps; done += 50) {
    for (const compare of await Promise.all(model.checks.splice(0))) compare();
    // Once a program has used the flat API, no command waits for a build.
    model.mayUseFlatApi = done + 50 >= steps;
    await model.run(50);
  }
  cl.configure({ check: false });
  if (leave) return steps;
  for (const compare of await Promise.all(model.checks)) compare();
  gpu.release();
  await eventually(() => Object.keys(driver.balance).length === 0);
  return steps;
}

module.exports = { check };
