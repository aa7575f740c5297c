// Turns what the engine recorded into rows and a trace.

import { native } from '../../addon/addon.js';
import type { Natives } from '../../addon/natives.js';
import { wrongType } from '../../errors/check.js';
import { OpenCLError } from '../../errors/errors.js';
import { INVALID_OPERATION } from '../../errors/status.js';
import { sleep } from '../../runtime/copy.js';
import type { OpenStream } from './open-stream.js';

/** The total of one kernel, or of one kind of transfer. */
export interface ProfileRow {
  /** The kernel's name, or a kind of transfer such as `'read buffer'`. */
  name: string;
  /** How many commands ran. */
  calls: number;
  /** Their time on the device, in milliseconds. */
  ms: number;
  /** The bytes that they moved, which is 0 for a kernel. */
  bytes: number;
}

/** Commands over time. As JSON it is in the Trace Event format, which Perfetto opens. */
export interface ProfileTrace {
  /** An `'X'` event for each command, and `'M'` events that name each device (`pid`) and queue (`tid`). Times are in microseconds. */
  traceEvents: {
    name: string;
    ph: 'X' | 'M';
    pid: number;
    tid: number;
    cat?: 'kernel' | 'transfer';
    ts?: number;
    dur?: number;
    args?: { name?: string; bytes?: number };
  }[];
  /** What the trace leaves out. */
  metadata: {
    /** Within a version, fields are only added. */
    version: 1;
    /** Commands after the first 100,000, which count in the rows only. */
    dropped: number;
    /** Commands that failed. */
    failed: number;
    /** Commands that had not ended, such as those behind a user event. */
    unfinished: number;
    /** Commands for which the driver gave no times, as on a queue without `QUEUE_PROFILING_ENABLE`. */
    untimed: number;
  };
}

/** The result of `gpu.profile`. */
export interface Profile<T> {
  /** What the callback returned. */
  result: T;
  /** A row for each kernel and kind of transfer, slowest first. */
  rows: ProfileRow[];
  /** Each command, on a track for its queue. */
  trace: ProfileTrace;
}

const LONGEST_PAUSE_MS = 16;

type Recording = ReturnType<Natives['takeProfile']>;
type Span = Recording['pages'][number][1][number];

/** The spans of the profiles that have yet to end, by the engine's ids. Profiles that overlap share them. */
const pages = new Map<number, Span[]>();
/** The ids of the calls of `gpu.profile` that have yet to end. */
const unended = new Set<number>();
/** Ends a profile whose callback can no longer settle. */
const abandoned = new FinalizationRegistry(discardProfile);

function discardProfile(id: number): void {
  if (unended.delete(id)) for (const page of native.takeProfile(id, false).droppedPages) pages.delete(page);
}

export function discardProfiles(): void {
  unended.forEach(discardProfile);
}

const nameOf = ({ name }: { name: string }): string => name.replace(/^(opencl_napi|_cl)_/, '');

/** The spans must be in the order of their starts. */
function eventsOf(
  spans: Span[],
  { totals, devices }: Pick<Recording, 'totals' | 'devices'>,
): ProfileTrace['traceEvents'] {
  const traceEvents: ProfileTrace['traceEvents'] = [];
  const processes = new Map<number, { pid: number; origin: number }>();
  const labels = new Map<number, [device: number, label: string | undefined]>();
  for (const [, , [queue, label, device], [start]] of spans) {
    labels.set(queue, [device, label]);
    if (processes.has(device)) continue;
    const pid = processes.size + 1;
    processes.set(device, { pid, origin: start });
    traceEvents.push({ name: 'process_name', ph: 'M', pid, tid: 0, args: { name: devices[device] } });
  }
  // A viewer drops commands that overlap on one track, so a queue has as many tracks as ran at once.
  const tracks = new Map<number, { tid: number; freeAt: number }[]>();
  const titles = new Map<number, string>();
  // A viewer takes a thread with its process's number for the main one, so the queues come after the devices.
  let lastTid = processes.size;
  const addTrack = (queue: number): { tid: number; freeAt: number } => {
    const own = tracks.get(queue)!;
    const track = { tid: ++lastTid, freeAt: -Infinity };
    const name = titles.get(queue)! + (own.push(track) > 1 ? ` (${own.length})` : '');
    const { pid } = processes.get(labels.get(queue)![0])!;
    traceEvents.push({ name: 'thread_name', ph: 'M', pid, tid: track.tid, args: { name } });
    return track;
  };
  for (const [queue, [, label]] of [...labels].sort(([a], [b]) => a - b)) {
    tracks.set(queue, []);
    titles.set(queue, label ?? `queue ${tracks.size}`);
    addTrack(queue);
  }
  const names = totals.map(nameOf);
  for (const [, [total, bytes], [queue, , device], [start, length]] of spans) {
    const { pid, origin } = processes.get(device)!;
    const track = tracks.get(queue)!.find(({ freeAt }) => freeAt <= start) ?? addTrack(queue);
    const { tid } = track;
    track.freeAt = start + length;
    const name = names[total];
    const ts = (start - origin) / 1e3;
    const dur = length / 1e3;
    if (totals[total].isKernel) traceEvents.push({ name, ph: 'X', pid, tid, cat: 'kernel', ts, dur });
    else traceEvents.push({ name, ph: 'X', pid, tid, cat: 'transfer', ts, dur, args: { bytes } });
  }
  return traceEvents;
}

/** Ends a profile. Its trace is made when it is asked for, since the traces of many at once repeat each other. */
export function takeProfile(id: number): { rows: ProfileRow[]; makeTrace: () => ProfileTrace } {
  const { pages: news, droppedPages, first, endOfSpans, totals, devices, ...leftOut } = native.takeProfile(id, true);
  // A page goes on growing for other profiles.
  const own = news.map(([pageId, newSpans]) => {
    const page = pages.get(pageId) ?? [];
    pages.set(pageId, page);
    return { page, length: page.push(...newSpans) };
  });
  for (const page of droppedPages) pages.delete(page);
  const rows = totals
    .filter(({ calls }) => calls > 0)
    .map((total) => ({ name: nameOf(total), calls: total.calls, ms: total.nanoseconds / 1e6, bytes: total.bytes }));
  const makeTrace = (): ProfileTrace => {
    const spans = own
      .flatMap(({ page, length }) => page.slice(0, length))
      .filter(([number]) => number >= first && number < endOfSpans)
      .sort((a, b) => a[3][0] - b[3][0]);
    const dropped = totals.reduce((sum, { calls }) => sum + calls, 0) - spans.length;
    return { traceEvents: eventsOf(spans, { totals, devices }), metadata: { version: 1, dropped, ...leftOut } };
  };
  return { rows: rows.sort((a, b) => b.ms - a.ms), makeTrace };
}

function resultOf<T>(result: T, id: number): Profile<T> {
  const { rows, makeTrace } = takeProfile(id);
  let trace: ProfileTrace | undefined;
  return {
    result,
    rows,
    get trace() {
      return (trace ??= makeTrace());
    },
    set trace(value) {
      trace = value;
    },
  };
}

export async function profile<T>(stream: OpenStream, callback: () => T): Promise<Profile<Awaited<T>>> {
  if (typeof callback !== 'function') throw wrongType('callback', 'a function', callback);
  const { owner, queueId } = stream;
  // Commands that wait for builds belong to the profile only if they were given after its start.
  let id: number | undefined;
  // Only this call refers to the token, and only what can settle the callback's promise refers to this call.
  const token = {};
  const open = (): void => {
    unended.add((id = native.openProfile(queueId)));
    abandoned.register(token, id, token);
  };
  const opening = owner.waitlist.afterAll(stream, open, { isBarrier: true });
  void opening?.catch(() => undefined);
  try {
    const result = await callback();
    await Promise.all([opening, owner.waitlist.afterAll(stream, () => undefined)]);
    id = id as number;
    // A marker would also wait for commands that a user event blocks, and a released queue takes none.
    for (let pause = 1; native.closeProfile(id); pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      await sleep(pause);
    }
    if (unended.delete(id)) return resultOf(result, id);
    throw new OpenCLError('profile', INVALID_OPERATION, 'releaseAll() was called while this was pending');
  } finally {
    const end = (): void => {
      abandoned.unregister(token);
      if (id !== undefined) discardProfile(id);
    };
    if (id === undefined) void opening?.then(end, end);
    else end();
  }
}
