// Turns what the engine recorded into rows and a trace.

import { native } from '../addon/addon.js';
import { wrongType } from '../errors/check.js';
import { sleep } from '../runtime/copy.js';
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

/** Ends a profile. Unless `wantsCommands`, its trace has none. */
export function takeProfile(id: number, wantsCommands: boolean): Omit<Profile<unknown>, 'result'> {
  const { totals, devices, tracks, spans, ...leftOut } = native.takeProfile(id, wantsCommands);
  const names = totals.map(({ name }) => name.replace(/^(opencl_napi|_cl)_/, ''));
  const rows = totals.map(({ calls, nanoseconds, bytes }, index) => ({
    name: names[index]!,
    calls,
    ms: nanoseconds / 1e6,
    bytes,
  }));
  const traceEvents: ProfileTrace['traceEvents'] = [];
  devices.forEach((name, index) => {
    traceEvents.push({ name: 'process_name', ph: 'M', pid: index + 1, tid: 0, args: { name } });
  });
  const places = new Map<number, { pid: number; tid: number }>();
  tracks.forEach(({ serial, label, device }, index) => {
    // A viewer takes a thread with its process's number for the main one, so the queues come after the devices.
    const place = { pid: device + 1, tid: devices.length + index + 1 };
    places.set(serial, place);
    traceEvents.push({ name: 'thread_name', ph: 'M', ...place, args: { name: label ?? `queue ${index + 1}` } });
  });
  for (const [total, track, [start, length], bytes] of [...spans].sort((a, b) => a[2][0] - b[2][0])) {
    const { pid, tid } = places.get(track)!;
    const name = names[total]!;
    const ts = start / 1e3;
    const dur = length / 1e3;
    if (totals[total]!.isKernel) traceEvents.push({ name, ph: 'X', pid, tid, cat: 'kernel', ts, dur });
    else traceEvents.push({ name, ph: 'X', pid, tid, cat: 'transfer', ts, dur, args: { bytes } });
  }
  return { rows: rows.sort((a, b) => b.ms - a.ms), trace: { traceEvents, metadata: { version: 1, ...leftOut } } };
}

export async function profile<T>(stream: OpenStream, callback: () => T): Promise<Profile<Awaited<T>>> {
  if (typeof callback !== 'function') throw wrongType('callback', 'a function', callback);
  const id = native.openProfile(stream.queueId);
  try {
    const result = await callback();
    // A marker would also wait for commands that a user event blocks, and a released queue takes none.
    for (let pause = 1; native.closeProfile(id); pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      await sleep(pause);
    }
    return { result, ...takeProfile(id, true) };
  } catch (error) {
    native.takeProfile(id, false);
    throw error;
  }
}
