import { formatBytes } from '../memory/amounts.js';

/** The references of one kind that one line took and never gave back. */
export interface Leak {
  kind: string;
  /** Whether the line made the objects, or retained them without a release to match. */
  by: 'create' | 'retain';
  /** The user's `file:line:column`. */
  site: string;
  count: number;
  /** How many of them the collector has since released. */
  collected: number;
  bytes: number;
  /** The first few labels. */
  labels: string[];
  /** The first few released objects that these keep in the driver, in words. */
  holds: string[];
}

const MOST_NAMES = 5;
const LONGEST_LABEL = 200;
const MOST_GROUPS = 1000;

export function shorten(label: string): string {
  return label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL)}...` : label;
}

/** Sums leaks by kind and site, in bounded memory. */
export class LeakTable {
  readonly #groups = new Map<string, Leak>();

  add(leak: Leak): void {
    const keyOf = (site: string): string => `${leak.kind} ${leak.by} ${site}`;
    const site = this.#groups.size < MOST_GROUPS || this.#groups.has(keyOf(leak.site)) ? leak.site : '(other sites)';
    const group = this.#groups.get(keyOf(site)) ?? {
      ...leak,
      site,
      count: 0,
      collected: 0,
      bytes: 0,
      labels: [],
      holds: [],
    };
    this.#groups.set(keyOf(site), group);
    group.count += leak.count;
    group.collected += leak.collected;
    group.bytes += leak.bytes;
    for (const field of ['labels', 'holds'] as const) {
      for (const name of leak[field])
        if (group[field].length < MOST_NAMES && !group[field].includes(name)) group[field].push(name);
    }
  }

  /** Largest first, in an order that does not depend on which were collected. */
  list(): Leak[] {
    const byName = (a: Leak, b: Leak): number =>
      `${a.site} ${a.kind}`.localeCompare(`${b.site} ${b.kind}`, 'en', { numeric: true });
    return [...this.#groups.values()].sort((a, b) => b.bytes - a.bytes || byName(a, b));
  }
}

export function countOf(leaks: readonly Leak[]): string {
  const count = leaks.reduce((sum, leak) => sum + leak.count, 0);
  return `${count} OpenCL ${count === 1 ? 'reference' : 'references'}`;
}

const MOST_LINES = 50;

export function describeLeaks(leaks: readonly Leak[]): string {
  const lines = leaks.slice(0, MOST_LINES).flatMap(({ kind, by, site, count, bytes, labels, holds }) => {
    const amount = bytes === 0 ? '' : bytes < 1024 ? `${bytes} bytes` : `${formatBytes(bytes)} (${bytes} bytes)`;
    const details = [`${count} ${kind}`, amount, ...labels.map((label) => JSON.stringify(label))].filter(Boolean);
    return [
      `  ${details.join(', ')}, ${by === 'create' ? 'created' : 'retained'} at ${site}`,
      ...holds.map((held) => `    holds ${held}`),
    ];
  });
  if (leaks.length > MOST_LINES) lines.push(`  and ${leaks.length - MOST_LINES} more sites`);
  return lines.join('\n');
}

/** The error of a failed leak check. */
export function leakError(leaks: Leak[]): Error & { leaks: Leak[] } {
  const error = new Error(`${countOf(leaks)} leaked:\n${describeLeaks(leaks)}`);
  error.name = 'LeakError';
  // The lines in the message are the useful stack.
  error.stack = `LeakError: ${error.message}`;
  return Object.assign(error, { leaks });
}
