// The commands of one `open()` that wait on the host, while programs build on the library's threads.
//
// A command waits if it lacks a program, or if it shares memory with one that waits. The list is worked off in order. Any
// other command goes ahead, since nobody can tell, and so a build holds up only the work that depends on it.
//
// On a card every command waits, until no build runs. NVIDIA's driver holds a lock for a part of each build, and a launch
// or a new kernel would wait for that on this thread.

import { native } from '../../addon/addon.js';
import { exchange } from '../../addon/exchange.js';
import type { Id } from '../../addon/natives.js';
import { begin, current, keepingCall } from '../../errors/errors.js';
import type { Claim } from '../../lifetime/claims.js';
import { limitsOf, rootOf } from '../../memory/limits.js';
import { now, setImmediate } from '../../runtime/copy.js';
import type { ArrayData } from '../arrays/array-data.js';
import type { OpenDevice } from './open-device.js';
import type { OpenStream } from './open-stream.js';

/** A build, or other work that must end before a command can be given. */
export interface Prerequisite {
  readonly hasEnded: boolean;
  /** It is undefined while the work is this thread's own, and so goes on only in `join`. */
  readonly ended: Promise<void> | undefined;
  /** Returns whether it has ended. With no patience, it returns within a slice of time. */
  join(patienceMs?: number): boolean;
}

export interface Waiting {
  readonly stream: OpenStream;
  /** They are kept until the command has been given, and so is the rest of `claims`. */
  readonly arrays: readonly ArrayData[];
  readonly claims?: readonly Claim[];
  /** The program's memory that it transfers. */
  readonly host?: ArrayBufferLike | undefined;
  /** What that counts as, towards the bound on pending memory. */
  readonly hostBytes?: number;
  readonly builds?: readonly Prerequisite[] | undefined;
  /** Whether every later command must wait for it. */
  readonly isBarrier?: boolean;
  /** Gives the command, and never throws. A long one is given in parts, and returns true after each but the last. */
  readonly give: () => boolean | void;
}

interface Entry {
  readonly command: Waiting;
  readonly call: string;
  readonly added: number;
  readonly claims: readonly Claim[];
  readonly memory: readonly unknown[];
  next?: Entry;
}

/**
 * The event loop's only way to a list. A list that has emptied takes itself out, or a loop that never awaits would keep
 * each device that it has dropped.
 */
interface WakeUp {
  list: Waitlist | undefined;
}

/** A wait that is only for memory gives up on a build after this long, as one for the device does. */
export const PATIENCE_MS = 5000;
/** The same as the engine's bound on pending commands. */
const MOST_COMMANDS = 32768;
/** After giving commands for this long, the list lets the event loop turn. */
export const SLICE_MS = 2;
/** It stands for all memory. */
const EVERYTHING = Symbol();

/** Those that are not empty. */
export const busyWaitlists = new Set<Waitlist>();

const idOf = ({ storage }: ArrayData): Id => storage.claim.id;

export class Waitlist {
  length = 0;
  #first: Entry | undefined;
  #last: Entry | undefined;
  /** How many entries use each buffer's id and each host buffer. */
  readonly #users = new Map<unknown, number>();
  /** Unless it is empty: the new memory that its commands have taken since it was, and how many times the usual bound that may be. */
  backlog: { bytes: number; allowance: number } | undefined;
  /** Set while one of its commands is given. What that submits is a part of it. */
  #isGiving = false;
  #wakeUp: WakeUp | undefined;
  #nextLook = 0;

  constructor(readonly owner: OpenDevice) {}

  get #isOnCard(): boolean {
    return !this.owner.traits.sharesHostMemory;
  }

  /** The builds that an entry waits for. It gives up on those of others, lest a stream of new ones starve it. */
  #buildsBefore({ command: { builds = [] }, added }: Entry): readonly Prerequisite[] {
    const awaitsAll = this.#isOnCard && now() < added + PATIENCE_MS;
    return awaitsAll ? [...builds, ...this.owner.operationPrograms.builds] : builds;
  }

  /** Whether a command on this memory has to wait. */
  holdsUp(arrays: readonly ArrayData[], host?: ArrayBufferLike): boolean {
    if (this.length === 0 || this.#isGiving) return false;
    const users = this.#users;
    return this.#isOnCard || users.has(EVERYTHING) || users.has(host) || arrays.some((it) => users.has(idOf(it)));
  }

  /** The buffers that have been released, but that its commands still need. */
  get releasedBuffers(): Id[] {
    const buffers = new Set<Id>();
    for (let entry = this.#first; entry; entry = entry.next)
      for (const { storage } of entry.command.arrays)
        if (!storage.isBufferClaimed && native.isLive(storage.claim.id)) buffers.add(storage.claim.id);
    return [...buffers];
  }

  add(command: Waiting): void {
    const { stream, arrays, host, builds = [], isBarrier } = command;
    if (this.#isGiving) {
      for (const build of builds) build.join();
      while (command.give());
      return;
    }
    const claims = [
      ...arrays.map(({ storage }) => storage.claim),
      ...(command.claims ?? []),
      stream.claim,
      this.owner.claim,
    ];
    const memory = [...arrays.map(idOf), ...(host ? [host] : []), ...(isBarrier ? [EVERYTHING] : [])];
    // The claim of a stream that has been released has ended for good.
    const kept = claims.filter((it) => it.open || it.keepers > 0);
    const entry = { command, call: current.call, added: now(), claims: kept, memory };
    for (const claim of entry.claims) claim.keepers++;
    for (const it of memory) this.#users.set(it, (this.#users.get(it) ?? 0) + 1);
    const backlog = (this.backlog ??= { bytes: 0, allowance: 1 });
    backlog.bytes += command.hostBytes ?? 0;
    for (const { storage } of arrays) {
      if (storage.madeIn === backlog) backlog.bytes += storage.byteLength;
      storage.madeIn = undefined;
    }
    if (this.#last) this.#last.next = entry;
    this.#first ??= entry;
    this.#last = entry;
    this.length++;
    busyWaitlists.add(this);
    this.#schedule();
    if (this.length > MOST_COMMANDS) this.admit();
  }

  /** Runs `work` once every command so far has been given. It returns a promise unless that is so already. */
  afterAll<T>(stream: OpenStream, work: () => T, { isBarrier = false } = {}): T | Promise<Awaited<T>> {
    if (this.length === 0) return work();
    return new Promise((resolve) => {
      const give = (): void => resolve((async () => work())() as Awaited<T>);
      this.add({ stream, arrays: [], isBarrier, give });
    });
  }

  /** Call this before asking for memory. A program that is far ahead of its builds is made to wait for them. */
  admit(): void {
    const { backlog } = this;
    if (!backlog || this.#isGiving) return;
    // In a loop that never awaits, this is the list's only chance to go on.
    if (now() > this.#nextLook && this.finish(0, SLICE_MS)) return;
    const share = Math.max(backlog.bytes / limitsOf(rootOf(this.owner.device)).pending, this.length / MOST_COMMANDS);
    if (share > backlog.allowance && !this.finish(PATIENCE_MS)) backlog.allowance = 2 * share;
  }

  /** Gives commands for up to `longestMs`, and waits on this thread up to so long for each build. Returns whether none is left. */
  finish(patienceMs = Infinity, longestMs = Infinity): boolean {
    if (this.length === 0 || this.#isGiving) return this.length === 0;
    // The caller may be in the middle of a call of its own.
    const saved = exchange.slice();
    const hasEnded = (build: Prerequisite): boolean => build.join(patienceMs) || patienceMs === Infinity;
    const end = now() + longestMs;
    while (this.#first && now() < end && this.#buildsBefore(this.#first).every(hasEnded)) this.#giveFirst(this.#first);
    exchange.set(saved);
    this.#nextLook = now() + SLICE_MS;
    return this.length === 0;
  }

  #giveFirst({ command, call, claims, memory, next }: Entry): void {
    this.#isGiving = true;
    const hasMore = keepingCall(() => {
      begin(call);
      return command.give();
    });
    this.#isGiving = false;
    if (hasMore) return;
    this.#first = next;
    for (const it of memory) {
      const left = (this.#users.get(it) as number) - 1;
      if (left === 0) this.#users.delete(it);
      else this.#users.set(it, left);
    }
    if (--this.length === 0) {
      this.#last = this.backlog = undefined;
      busyWaitlists.delete(this);
      this.#cancelWakeUp();
    }
    for (const claim of claims) claim.letGo();
  }

  /** Has the list go on when its first command can be given. */
  #schedule(): void {
    if (this.#wakeUp || !this.#first) return;
    const advance = Waitlist.#advance.bind(undefined, (this.#wakeUp = { list: this }));
    const running = this.#buildsBefore(this.#first).find(({ hasEnded }) => !hasEnded);
    if (running?.ended) void running.ended.then(advance);
    else setImmediate(advance);
  }

  #cancelWakeUp(): void {
    if (this.#wakeUp) this.#wakeUp.list = undefined;
    this.#wakeUp = undefined;
  }

  static #advance({ list }: WakeUp): void {
    if (!list) return;
    list.#cancelWakeUp();
    list.finish(0, SLICE_MS);
    list.#schedule();
  }
}
