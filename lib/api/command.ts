// What every `enqueue*` function shares: a wait list in, and an event out if one is wanted.

import { boolean, list, outOfRange, size } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { created, idOf, blankHandle, type Event, type Kind, type Queue } from '../lifetime/handle.js';
import type { Id } from '../addon/natives.js';

/** Events that must complete before a command starts. */
export type WaitList = readonly Event[] | null;
/** A command's event if it was asked for, and otherwise `undefined`. */
export type EventIf<Wanted extends boolean> = Wanted extends true ? Event : undefined;
/** A boolean, or `cl.TRUE` or `cl.FALSE`. */
export type Flag = boolean | 0 | 1;
/** One to three coordinates. Those left out are 0 in an origin and 1 in a region. */
export type Coordinates = readonly number[];

export function idsOf(handles: unknown, kind: Kind, name: string): Id[] {
  return list(handles, name, (handle) => idOf(handle, kind, `each of ${name}`));
}

type Triple = [number, number, number];
export type Placement = [...origin: Triple, rowPitch: number, slicePitch: number];
export type On = [queue: Id, waits: Id[] | undefined, event: Event | undefined];

/** Starts a command: returns the three arguments that the addon takes first. */
export function on(call: string, queue: Queue, waitList: WaitList | undefined, wantEvent: unknown): On {
  begin(call);
  return [
    idOf(queue, 'queue'),
    waitList == null ? undefined : idsOf(waitList, 'event', 'waitList'),
    wantEvent != null && boolean(wantEvent, 'wantEvent') ? blankHandle('event') : undefined,
  ];
}

/** Ends a command, with the id that the addon returned. */
export function issued<Wanted extends boolean>(event: Event | undefined, id: Id | undefined): EventIf<Wanted> {
  return (event && created(event, id as Id)) as EventIf<Wanted>;
}

function coordinates(value: unknown, name: string, missing: number): Triple {
  const numbers = list(value, name, size, 3);
  if (numbers.length === 0) throw outOfRange(name, 'one to three numbers', value);
  return [numbers[0], numbers[1] ?? missing, numbers[2] ?? missing];
}

export function originOf(value: unknown, name: string): Triple {
  return coordinates(value, name, 0);
}

export function regionOf(value: unknown): Triple {
  return coordinates(value, 'region', 1);
}

/** An origin and its pitches. The parameters are named `${prefix}Origin` and so on. */
export function placement(prefix: string, origin: unknown, rowPitch: unknown, slicePitch: unknown): Placement {
  const name = (word: string): string => (prefix ? prefix + word : word[0].toLowerCase() + word.slice(1));
  return [...originOf(origin, name('Origin')), size(rowPitch, name('RowPitch')), size(slicePitch, name('SlicePitch'))];
}
