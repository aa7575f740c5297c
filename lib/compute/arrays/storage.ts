import * as cl from '../../api/constants.js';
import { native } from '../../addon/addon.js';
import { Claim, Claims, releaseClaims } from '../../lifetime/claims.js';
import { failure } from '../../errors/errors.js';
import { whereReleased } from '../../lifetime/released.js';
import { blankHandle, claimed, own, type Mem } from '../../lifetime/handle.js';
import { Releaser, type Id } from '../../addon/natives.js';
import { newBuffer, retainById } from '../../addon/quick.js';
import * as status from '../../errors/status.js';
import { makeRoom } from '../../memory/pressure.js';
import type { ErrorFlags } from './faults.js';
import type { OpenDevice } from '../device/open-device.js';
import type { OpenStream } from '../device/open-stream.js';
import { LastUses } from '../device/order.js';

export interface Lease {
  /** It is for the library's own use, and so is in no scope and is never a leak. */
  isScratch?: boolean;
  /** Not even commands of the stream that asks may still be using the memory. */
  mustBeIdle?: boolean;
}

/** One reference to a buffer, which as a rule is the pool's. An array and its views share it. */
export class Storage {
  /** Set while what it holds may have come from a fault on the device. */
  errorFlags: ErrorFlags | undefined;
  /** If its buffer has several storages, the claim of each, or that of its holder. */
  #sharers: Claims | undefined;
  /** Which of the waitlist's backlogs there was when it was made, until a waiting command first uses it. */
  madeIn: object | undefined;
  #lastUses: LastUses | undefined;

  private constructor(
    readonly owner: OpenDevice,
    readonly buffer: Mem,
    readonly claim: Claim,
    /** The bytes that its array covers. */
    public byteLength: number,
    lastUses: LastUses | undefined,
  ) {
    this.#lastUses = lastUses;
  }

  static lease(stream: OpenStream, bytes: number, { isScratch = false, mustBeIdle = false }: Lease = {}): Storage {
    const { owner } = stream;
    const { queueId } = owner.defaultStream;
    owner.waitlist.admit();
    makeRoom(queueId, bytes);
    const buffer = blankHandle('mem');
    // OpenCL has no empty buffer.
    const id = native.lease(buffer, queueId, bytes || 1, mustBeIdle ? undefined : stream.queueId);
    return Storage.#of(owner, buffer, id, bytes, isScratch);
  }

  /** A buffer outside the pool, which is made with its contents and so needs no command. `source` is not empty. */
  static copyOf(owner: OpenDevice, source: Uint8Array, { isScratch = false }: Lease = {}): Storage {
    owner.waitlist.admit();
    makeRoom(owner.claim.id, source.length);
    const buffer = blankHandle('mem');
    const flags = cl.MEM_READ_WRITE | cl.MEM_COPY_HOST_PTR;
    const id = native.createBufferFrom(buffer, owner.claim.id, flags, source.length, source, false);
    return Storage.#of(owner, buffer, id, source.length, isScratch);
  }

  /** Scratch memory outside the pool, of exactly this size, for a cache that counts its bytes. */
  static unpooled(owner: OpenDevice, bytes: number): Storage {
    makeRoom(owner.claim.id, bytes);
    const buffer = blankHandle('mem');
    return Storage.#of(owner, buffer, newBuffer(buffer, owner.claim.id, cl.MEM_READ_WRITE, bytes), bytes, true);
  }

  static #of(owner: OpenDevice, buffer: Mem, id: Id, bytes: number, isScratch: boolean): Storage {
    const claim = new Claim(id, !isScratch).partOf(owner.parts);
    if (isScratch) own(buffer, claim.id);
    else claimed(buffer, claim);
    const storage = new Storage(owner, buffer, claim, bytes, owner.order && new LastUses());
    storage.madeIn = owner.waitlist.backlog;
    return storage;
  }

  /** Only for a device that has streams. */
  get lastUses(): LastUses {
    return (this.#lastUses ??= new LastUses(this.owner.order?.start));
  }

  get id(): Id {
    this.checkLive('the array');
    return this.claim.id;
  }

  checkLive(name: string): void {
    if (this.claim.open) return;
    const label = this.buffer.label === undefined ? '' : ` ${JSON.stringify(this.buffer.label)}`;
    throw failure(status.INVALID_MEM_OBJECT, `${name}${label} has been released${whereReleased(this.claim)}`);
  }

  /** Takes over a reference of the library's own, which then ends with this storage. */
  adopt(id: Id): Claim {
    return new Claim(id, false).partOf((this.claim.parts ??= new Claims()));
  }

  /** A further reference to the same buffer, which ends with `holder` or with the device at the latest. */
  share(holder?: Storage): Storage {
    retainById(this.id);
    const claim = holder?.adopt(this.id) ?? new Claim(this.id, false);
    // If the collector takes the holder, others may still keep the buffer's handle, and so this reference.
    this.owner.parts.add(claim);
    const other = new Storage(this.owner, this.buffer, claim, this.byteLength, this.#lastUses);
    if (!this.#sharers) (this.#sharers = new Claims()).add(this.claim);
    (other.#sharers = this.#sharers).add(holder?.claim ?? claim);
    return other;
  }

  /** Whether it or another storage of its buffer is still to be released. */
  get isBufferClaimed(): boolean {
    return this.claim.open || !!this.#sharers?.hasOpen;
  }

  /** Commands that use it still run. */
  release(): void {
    releaseClaims([this.claim], Releaser.program);
    this.errorFlags = undefined;
  }
}
