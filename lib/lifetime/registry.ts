// What the program can ask of everything it holds, and the release of all of it.

import { native } from '../addon/addon.js';
import { hooks } from '../addon/hooks.js';
import { rejectPending } from './deliveries.js';
import { begin } from '../errors/errors.js';
import { KINDS, type CountedKind } from './handle.js';
import { Releaser } from '../addon/natives.js';
import { observer } from './observer.js';

/** The calls that have reached the driver for one kind, the library's own included. */
export interface ReferenceCount {
  created: number;
  retained: number;
  released: number;
  /** The references outstanding: `created + retained - released`. */
  live: number;
}

/** An object that the driver still has. */
export interface LiveObject {
  id: number;
  kind: CountedKind;
  /** The references that its handle owns: 0 for a released object that others still hold. */
  references: number;
  /** The device memory that it owns. */
  bytes: number;
  label: string | undefined;
  /** Where it was made, if that was while tracing. */
  stack: string | undefined;
  /** The ids of the live objects that hold it. */
  heldBy: number[];
}

/** Turns a list in the addon's order into an object by counted kind. */
export function byKind<T, U>(items: readonly T[], convert: (item: T) => U): Record<CountedKind, U> {
  const counted = KINDS.flatMap((kind, index) =>
    kind === 'mapping' || kind === 'platform' ? [] : [[kind, convert(items[index])]],
  );
  return Object.fromEntries(counted) as Record<CountedKind, U>;
}

/** The references created, retained and released so far on this thread, for each kind. */
export function referenceCounts(): Record<CountedKind, ReferenceCount> {
  native.waitBriefly();
  return byKind(native.counts(), ({ created, retained, releasedBy }) => {
    const released = releasedBy.reduce((sum, count) => sum + count);
    return { created, retained, released, live: created + retained - released };
  });
}

/** This thread's live objects, and the released ones that they hold, oldest first. */
export function liveObjects(): LiveObject[] {
  native.settle();
  return native.objects().map(({ id, kind, references, bytes, label, heldBy }) => ({
    id,
    kind: KINDS[kind] as CountedKind,
    references,
    bytes,
    label,
    stack: observer?.stackOf(id),
    heldBy: [...heldBy],
  }));
}

export function releaseEverything(by: Releaser): [released: readonly number[], timedOut: boolean] {
  return native.releaseAll(by);
}

/**
 * Fails unset user events, waits up to `exitTimeoutMs` for running work, rejects pending promises, and releases
 * everything that this thread holds. Returns the references released, by kind. The library works afterwards.
 */
export function releaseAll(): Record<CountedKind, number> {
  begin('releaseAll');
  const [released] = releaseEverything(Releaser.program);
  rejectPending();
  hooks.discardProfiles();
  observer?.releasedAll();
  return byKind(released, (count) => count);
}
