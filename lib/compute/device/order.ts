// Keeps the commands on each array in the order that they were given, across streams. None of this runs until a device
// has a stream.
//
// Every command is followed by a *mark*: a marker on its queue. An array remembers the mark of its last write and those
// of the reads since, and a command on another queue first waits for the ones that it conflicts with.

import { native } from '../../addon/addon.js';
import { Claim, releaseClaims, type Claims } from '../../lifetime/claims.js';
import { blankHandle, own } from '../../lifetime/handle.js';
import { Releaser, type Id } from '../../addon/natives.js';

export class Mark {
  readonly #event = blankHandle('event');
  readonly #claim: Claim;
  /** The queues that already come after it. */
  readonly #followers: Id[];

  constructor(
    readonly queue: Id,
    parts: Claims,
  ) {
    const id = native.markStream(queue, this.#event) as Id;
    own(this.#event, id);
    this.#claim = new Claim(id, false).partOf(parts);
    this.#followers = [queue];
  }

  /** Whether it has ended, well or badly. Once it has, its event is released. */
  hasEnded(): boolean {
    if (this.#claim.open && native.eventStatus(this.#claim.id) <= 0) releaseClaims([this.#claim], Releaser.library);
    return !this.#claim.open;
  }

  /** Makes the later commands of `queue` wait for it. */
  precede(queue: Id): void {
    if (this.#followers.includes(queue) || this.hasEnded()) return;
    native.marker(queue, [this.#claim.id], undefined, true);
    this.#followers.push(queue);
  }
}

/** What may still be using an array's memory. */
export class LastUses {
  #reads: Mark[] = [];

  constructor(private write?: Mark) {}

  wait(queue: Id, writes: boolean): void {
    this.write?.precede(queue);
    if (writes) for (const read of this.#reads) read.precede(queue);
  }

  note(mark: Mark, writes: boolean): void {
    if (writes) this.write = mark;
    const isPending = (read: Mark): boolean => read.queue !== mark.queue && !read.hasEnded();
    this.#reads = writes ? [] : [...this.#reads.filter(isPending), mark];
  }
}

/** The order of one device's streams. */
export class Order {
  /** It follows all that was given before the first stream, and so stands for the last write of every older array. */
  readonly start: Mark;
  /** The marks whose events are still held. */
  #marks: Mark[] = [];
  #pruneAt = 0;

  constructor(
    queue: Id,
    private readonly parts: Claims,
  ) {
    native.beginStreams(queue);
    this.start = this.mark(queue);
  }

  mark(queue: Id): Mark {
    if (this.#marks.length >= this.#pruneAt) this.prune();
    const mark = new Mark(queue, this.parts);
    this.#marks.push(mark);
    return mark;
  }

  /** Releases the marks that have ended. Those of a queue end in turn, so each queue costs one look too many. */
  prune(): void {
    const busy = new Set<Id>();
    this.#marks = this.#marks.filter((mark) => (busy.has(mark.queue) || !mark.hasEnded()) && busy.add(mark.queue));
    this.#pruneAt = 2 * this.#marks.length + 16;
  }

  /** The queues that may have work left, released ones included. */
  get lastMarks(): Mark[] {
    this.prune();
    return [...new Map(this.#marks.map((mark) => [mark.queue, mark])).values()];
  }

  /** Gives `command` to `queue`, after the commands of other queues that it conflicts with. */
  run<T>(queue: Id, reads: readonly LastUses[], writes: readonly LastUses[], command: (queue: Id) => T): T {
    for (const uses of reads) uses.wait(queue, false);
    for (const uses of writes) uses.wait(queue, true);
    const result = command(queue);
    const mark = this.mark(queue);
    for (const uses of reads) uses.note(mark, false);
    for (const uses of writes) uses.note(mark, true);
    return result;
  }
}
