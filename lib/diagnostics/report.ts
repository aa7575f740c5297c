// The trace's data, and its form as text.

import { native } from '../addon/addon.js';
import type { CountedKind } from '../lifetime/handle.js';
import { Releaser } from '../addon/natives.js';
import { byKind } from '../lifetime/registry.js';
import { formatBytes } from '../memory/amounts.js';
import { countOf, describeLeaks, type Leak } from './leaks.js';
import { tableLines } from './text.js';
import { total, type TimelineData } from './timeline.js';

type ReleaserName = keyof typeof Releaser;
const RELEASERS = Object.keys(Releaser) as ReleaserName[];

export interface Balance {
  created: number;
  retained: number;
  released: Record<ReleaserName, number>;
  live: number;
}

/** The JSON trace. `docs/leaks.md` describes it. Fields may be added within a version, but none changes or goes. */
export interface Report {
  version: 1;
  balance: Record<CountedKind, Balance>;
  leaks: Leak[];
  peakBytes: number;
  timeline: TimelineData;
}

export function balance(): Record<CountedKind, Balance> {
  return byKind(native.counts(), ({ created, retained, releasedBy: by }) => ({
    created,
    retained,
    released: Object.fromEntries(RELEASERS.map((name, index) => [name, by[index]])) as Record<ReleaserName, number>,
    live: created + retained - total(by),
  }));
}

/** A heading row, then a row for each kind that was used. */
export function balanceRows(report: Report): (string | number)[][] {
  const used = Object.entries(report.balance).filter(([, { created, retained }]) => created + retained > 0);
  return [
    ['kind', 'created', 'retained', ...RELEASERS.map((name) => `by ${name}`), 'live'],
    ...used.map(([kind, row]) => [
      kind,
      row.created,
      row.retained,
      ...RELEASERS.map((name) => row.released[name]),
      row.live,
    ]),
  ];
}

export function verdictOf({ leaks }: Report): string {
  return leaks.length === 0 ? 'no leaks' : `${countOf(leaks)} leaked`;
}

export function asText(report: Report): string {
  const lines = [
    `opencl-napi: references created, retained and released; device memory peaked at ${formatBytes(report.peakBytes)}`,
    ...tableLines(balanceRows(report)),
    `opencl-napi: ${verdictOf(report)}`,
    describeLeaks(report.leaks),
  ];
  return `${lines.join('\n').trimEnd()}\n`;
}
