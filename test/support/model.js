// Random sequences of lifetime operations, compared at each step with a simple model and with what the driver saw.

const fc = require('fast-check');
const { assert, cl, RW, device, has, rig, makers } = require('./kit');

const KINDS = ['event', 'kernel', 'program', 'sampler', 'mem', 'mem', 'mem', 'svm', 'queue', 'context', 'device'];
/** A sequence may meet these, which the library raises in place of a hang. */
const REFUSALS = ['CL_INVALID_OPERATION', 'CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST'];

class Model {
  /** Each held handle, with the references that the program should own and what else is known of it. */
  held = [];
  mappings = [];
  scopes = [];

  constructor() {
    this.open();
  }

  /** A program from a binary and a warm kernel keep a sequence short. */
  open() {
    this.context = cl.keep(cl.createContext(null, [device()]));
    Model.binaries ??= cl.scope(() => cl.getProgramInfo(rig().program, cl.PROGRAM_BINARIES));
    this.program = cl.keep(cl.createProgramWithBinary(this.context, [device()], Model.binaries));
    cl.buildProgram(this.program);
    this.makers = makers(this);
    for (const kind of ['queue', 'mem', 'kernel']) this.add(this.makers[kind]());
  }

  add(handle, more) {
    const entry = { handle, references: 1, ...more };
    this.held.push(entry);
    this.scopes.at(-1)?.push(entry);
    return entry;
  }

  pick(number, kind) {
    const among = this.held.filter(({ handle }) => !kind || handle.kind === kind);
    return among[number % among.length];
  }

  /** Runs `action` on entries. It must throw if one is dead, and otherwise may only be refused. */
  use(entries, action) {
    if (entries.includes(undefined)) return;
    const isDead = entries.some(({ references }) => references === 0);
    try {
      action(...entries.map(({ handle }) => handle));
    } catch (error) {
      if (REFUSALS.includes(error.code) || (isDead && /has been released/.test(error.message))) return;
      throw error;
    }
    assert.ok(!isDead, 'a dead handle was accepted');
  }

  /** Enqueues with a wait list and an event, or without, as the numbers say. */
  command([a, b, c], others, enqueue) {
    const waits = c % 3 === 0 && this.pick(c >> 2, 'event') ? [this.pick(c >> 2, 'event')] : [];
    this.use([this.pick(a, 'queue'), ...others, ...waits], (queue, ...rest) => {
      const event = enqueue(queue, rest.slice(others.length), b % 2 === 0, ...rest);
      if (event) this.add(event);
    });
  }

  run(steps) {
    for (const [name, ...numbers] of steps) {
      STEPS[name](this, numbers, steps);
      for (const { handle, references } of this.held) assert.equal(handle.released, references === 0, `after ${name}`);
      for (const { buffer, owner, unmapped } of this.mappings)
        assert.equal(buffer.byteLength === 0, unmapped || owner.references === 0);
    }
  }
}

const STEPS = {
  create(model, [a]) {
    const make = model.makers[KINDS[a % KINDS.length]];
    if (make) model.add(make(), { unset: KINDS[a % KINDS.length] === 'event', whole: true });
  },
  gate: (model) => model.add(model.makers.event(), { unset: true }),
  hostBuffer: (model) => model.add(cl.createBuffer(model.context, RW | cl.MEM_USE_HOST_PTR, 256, new Uint8Array(256))),
  subBuffer(model, [a]) {
    const parent = model.pick(a, 'mem');
    if (parent?.whole) model.use([parent], (buffer) => model.add(cl.createSubBuffer(buffer, 0, 0, 256)));
  },
  retain: (model, [a]) => model.use([model.pick(a)], (handle) => handle.retain() && model.pick(a).references++),
  release: (model, [a]) => model.use([model.pick(a)], (handle) => handle.release() ?? model.pick(a).references--),
  drop(model, [a, b]) {
    const list = b % 4 === 0 ? model.mappings : model.held;
    const [entry] = list.splice(a % (list.length || 1), 1);
    if (entry?.handle && !model.mappings.some(({ owner }) => owner === entry)) entry.handle = undefined;
  },
  collect: (model, [a]) => a % 8 === 0 && cl.reclaim(),
  set(model, [a, b]) {
    const gate = model.held.filter(({ unset }) => unset)[a % 2];
    if (gate) model.use([gate], (event) => cl.setUserEventStatus(event, b % 3 ? cl.COMPLETE : -1));
    if (gate) gate.unset = false;
  },
  fill: (model, numbers) =>
    model.command(numbers, [model.pick(numbers[1], 'mem')], (queue, waits, wanted, buffer) =>
      cl.enqueueFillBuffer(queue, buffer, 0, 0, 256, waits, wanted),
    ),
  read: (model, numbers) =>
    model.command(numbers, [model.pick(numbers[1], 'mem')], (queue, waits, wanted, buffer) =>
      cl.enqueueReadBuffer(queue, buffer, numbers[0] % 2 === 0, 0, 256, new Uint8Array(256), waits, wanted),
    ),
  barrier: (model, numbers) => model.command(numbers, [], cl.enqueueBarrierWithWaitList),
  launch(model, numbers) {
    const entry = model.pick(numbers[0], 'kernel');
    const kind = entry?.onlySvm || numbers[1] % 4 === 0 ? 'svm' : 'mem';
    model.command(numbers, [entry, model.pick(numbers[1], kind)], (queue, waits, wanted, kernel, memory) => {
      cl.setKernelArg(kernel, 0, 'float*', memory);
      entry.onlySvm = kind === 'svm' && !has('buffers after SVM in one argument');
      cl.setKernelArg(kernel, 1, 'float', 1);
      return cl.enqueueNDRangeKernel(queue, kernel, 1, null, [1], [1], waits, wanted);
    });
  },
  map(model, numbers) {
    const owner = model.pick(numbers[1], 'mem');
    model.command(numbers, [owner], (queue, waits, wanted, memory) => {
      const { buffer, event } = cl.enqueueMapBuffer(
        queue,
        memory,
        numbers[0] % 2 === 0,
        cl.MAP_READ,
        0,
        64,
        waits,
        wanted,
      );
      model.mappings.push({ buffer, owner, unmapped: false });
      return event;
    });
  },
  unmap(model, numbers) {
    const mapping = model.mappings.find(({ unmapped, owner }) => !unmapped && owner.references > 0);
    model.command(numbers, [mapping?.owner], (queue, waits, wanted, memory) => {
      const event = cl.enqueueUnmapMemObject(queue, memory, mapping.buffer, waits, wanted);
      mapping.unmapped = true;
      return event;
    });
  },
  finish: (model, [a]) => model.use([model.pick(a, 'queue')], cl.finish),
  wait: (model, [a]) => model.use([model.pick(a, 'event')], (event) => cl.waitForEvents([event])),
  scope(model, [a, b], steps) {
    const inside = steps
      .slice(a % steps.length)
      .slice(0, b % 8)
      .filter(([name]) => name !== 'scope' && name !== 'releaseAll');
    model.scopes.push([]);
    cl.scope(() => model.run(inside));
    for (const entry of model.scopes.pop()) entry.references = Math.max(0, entry.references - 1);
  },
  releaseAll(model, [a]) {
    if (a % 16 > 0) return;
    cl.releaseAll();
    for (const entry of [...model.held, ...model.mappings.map(({ owner }) => owner)]) entry.references = 0;
    model.open();
  },
};

const number = fc.noBias(fc.nat(1000));
const step = fc.tuple(
  fc.constantFrom(...Object.keys(STEPS), 'create', 'create', 'release', 'set'),
  number,
  number,
  number,
);
const sequences = fc.array(step, { minLength: 50, maxLength: 400, size: 'max' });

/** The program's own references must be listed, and the library's counts must be the driver's. */
function compare(model, driver) {
  const listed = cl.liveObjects();
  for (const { handle, references } of model.held.filter((entry) => entry.references > 0)) {
    assert.equal(listed.find(({ id }) => String(handle).match(/#(\d+)/)[1] === String(id)).references, references);
  }
  for (const [kind, { live }] of Object.entries(cl.referenceCounts()))
    if (kind !== 'svm') assert.equal(live, driver.live(kind), kind);
}

/** Returns the number of operations. With `leave`, the last sequence's objects are left for the exit. */
function check({ seed, runs, leave }, driver) {
  let [operations, left] = [0, runs];
  const property = fc.property(sequences, (steps) => {
    const model = (globalThis.model = new Model());
    try {
      model.run(steps);
      operations += steps.length;
      compare(model, driver);
    } finally {
      if (--left > 0 || !leave) cl.releaseAll();
    }
    if (left > 0 || !leave) assert.deepEqual(driver.balance, {});
  });
  fc.assert(property, { seed, numRuns: runs, includeErrorInReport: true, endOnFailure: true });
  return operations;
}

module.exports = { check };
