// Reads what the test layer saw at the driver.

const assert = require('node:assert/strict');
const fs = require('node:fs');

const ORDER = ['mapping', 'event', 'kernel', 'program', 'sampler', 'mem', 'svm', 'queue', 'context', 'device'];

class DriverLog {
  #offset = 0;
  #lines = [];
  #objects = new Map();
  #live = {};
  #peaks = {};
  #bytes = 0;

  constructor(path) {
    this.path = path;
  }

  /** Each has a verb, a kind, bytes, and the index of the line that made its object. */
  get lines() {
    if (!fs.existsSync(this.path)) return this.#lines;
    const fresh = Buffer.alloc(fs.statSync(this.path).size - this.#offset);
    const file = fs.openSync(this.path, 'r');
    fs.readSync(file, fresh, 0, fresh.length, this.#offset);
    fs.closeSync(file);
    const whole = fresh.subarray(0, fresh.lastIndexOf('\n') + 1);
    this.#offset += whole.length;
    for (const line of whole.toString().split('\n').slice(0, -1)) this.#add(...line.split(' '));
    return this.#lines;
  }

  #add(verb, kind, address, bytes) {
    const line = { verb, kind, address, bytes: Number(bytes) };
    const key = `${kind} ${address}`;
    // Mappings can share an address.
    if (verb === 'create' && !this.#objects.has(key)) this.#objects.set(key, { born: this.#lines.length, count: 0 });
    if (['create', 'retain', 'release'].includes(verb)) {
      // Drivers that keep a released parent can be asked to retain it again.
      if (verb === 'retain' && !this.#objects.has(key)) this.#objects.set(key, { born: this.#lines.length, count: 0 });
      const object = this.#objects.get(key);
      assert.ok(object, `the driver was asked to release ${key}, of which no reference was held`);
      const change = verb === 'release' ? -1 : 1;
      line.born = object.born;
      if ((object.count += change) === 0) this.#objects.delete(key);
      this.#live[kind] = (this.#live[kind] ?? 0) + change;
      this.#peaks[kind] = Math.max(this.#peaks[kind] ?? 0, this.#live[kind]);
    }
    if (kind === 'mem') this.#bytes += verb === 'destroy' ? -line.bytes : line.bytes;
    if (kind === 'svm') this.#bytes += verb === 'release' ? -this.#lines[line.born].bytes : line.bytes;
    this.#peaks.bytes = Math.max(this.#peaks.bytes ?? 0, this.#bytes);
    this.#lines.push(line);
  }

  count(verb, kind) {
    return this.lines.filter((line) => line.verb === verb && line.kind === kind).length;
  }

  /** The references outstanding, by kind, without the kinds that have none. */
  get balance() {
    void this.lines;
    return Object.fromEntries(Object.entries(this.#live).filter(([, count]) => count !== 0));
  }

  /** The bytes of the buffers and SVM that the driver has not yet destroyed, whether or not they have been released. */
  get bytes() {
    void this.lines;
    return this.#bytes;
  }

  /** How many calls `action` makes, under LAYER_CALLS. */
  async callsDuring(action) {
    const start = this.lines.length;
    await action();
    return this.lines.slice(start).filter(({ verb }) => verb === 'call').length;
  }

  live(kind) {
    return this.balance[kind] ?? 0;
  }

  /** The most references of a kind that were ever outstanding, or for 'bytes', the most in undestroyed buffers. */
  peak(kind) {
    void this.lines;
    return this.#peaks[kind] ?? 0;
  }

  /** The retains and releases that `action` causes, as "verb kind". */
  during(action) {
    const start = this.lines.length;
    action();
    const counted = this.lines.slice(start).filter(({ verb }) => verb === 'retain' || verb === 'release');
    return counted.map(({ verb, kind }) => `${verb} ${kind}`);
  }

  /** Checks that the releases from line `start` on go kind by kind, newest first. */
  assertOrder(start) {
    const releases = this.lines.slice(start).filter(({ verb }) => verb === 'release');
    // Unmapping comes first, and is itself a command.
    const sorted = releases.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind) || b.born - a.born);
    assert.deepEqual(releases, sorted);
    return [...new Set(releases.map(({ kind }) => kind))];
  }
}

module.exports = { DriverLog, ORDER };
