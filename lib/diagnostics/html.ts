// The trace as one page, with no script and nothing to fetch.

import { formatBytes } from '../memory/amounts.js';
import type { Leak } from './leaks.js';
import { balanceRows, verdictOf, type Report } from './report.js';
import { total, type TimelineData } from './timeline.js';

const COLOURS = ['#2a6fbb', '#e08a1e', '#2e9e6b', '#c2477a', '#7d5fc4', '#1fa3b5', '#a5732f', '#8a8f98'];
const MARKS = [
  ['young', 'young collection', '#8a8f98'],
  ['full', 'full collection', '#2a6fbb'],
  ['retry', 'out-of-memory retry', '#d43c3c'],
] as const;
const PLOT = { left: 140, top: 10, width: 800, height: 230 };

const STYLE = `
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 960px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { font-size: 1.1em; margin-top: 1.8em }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .3em .6em; border-bottom: 1px solid #8884 }
.number, #balance :is(th, td):not(:first-child) { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
code { font: 13px ui-monospace, monospace; overflow-wrap: anywhere }
svg { width: 100% } svg text { font-size: 12px; fill: currentColor }
ul { list-style: none; padding: 0; margin: .4em 0 } small { display: block; opacity: .75 }
i { display: inline-block; width: .8em; height: .8em; margin-right: .5em }`;

function escape(value: string | number): string {
  return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The sites with the highest peaks, and then all others as one. */
function seriesOf({ sites, samples }: TimelineData): { name: string; values: number[]; peak: number }[] {
  const series = (name: string, values: number[]) => ({ name, values, peak: Math.max(0, ...values) });
  const all = sites
    .map((site, index) =>
      series(
        site,
        samples.map(({ bytes }) => bytes[index]),
      ),
    )
    .sort((a, b) => b.peak - a.peak);
  if (all.length <= COLOURS.length) return all;
  const rest = all.splice(COLOURS.length - 1);
  return [
    ...all,
    series(
      '(other sites)',
      samples.map((_, at) => total(rest.map(({ values }) => values[at]))),
    ),
  ];
}

function chart(timeline: TimelineData): string {
  const { samples, sampleMs } = timeline;
  const series = seriesOf(timeline);
  if (series.length === 0) return '<p>The program allocated no device memory.</p>';
  const highest = Math.max(4, ...samples.map(({ bytes }) => total(bytes)));
  const step = 2 ** Math.ceil(Math.log2(highest / 5));
  const top = Math.ceil(highest / step) * step;
  const x = (at: number): string => (PLOT.left + (PLOT.width * at) / samples.length).toFixed(1);
  const y = (bytes: number): string => (PLOT.top + PLOT.height * (1 - bytes / top)).toFixed(1);
  const bottom = PLOT.top + PLOT.height;

  // Each area runs down to the axis, and the lower ones are painted over it.
  const stacked = samples.map(() => 0);
  const areas = series.map(({ name, values }, index) => {
    const steps = values.map((value, at) => `V${y((stacked[at] += value))}H${x(at + 1)}`).join('');
    return `<path class="site" fill="${COLOURS[index]}" d="M${x(0)} ${bottom}${steps}V${bottom}Z"><title>${escape(name)}</title></path>`;
  });
  const grid = Array.from({ length: top / step + 1 }, (_, line) => {
    const level = y(line * step);
    return `<path stroke="#8884" d="M${x(0)} ${level}h${PLOT.width}"/><text x="${PLOT.left - 8}" y="${level}" dy="4" text-anchor="end">${formatBytes(line * step)}</text>`;
  });
  const times = [0, 1, 2, 3, 4].map((quarter) => {
    const ms = (samples.length * sampleMs * quarter) / 4;
    const label = samples.length * sampleMs < 2000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(1)} s`;
    return `<text x="${x((samples.length * quarter) / 4)}" y="${bottom + 18}" text-anchor="${quarter === 4 ? 'end' : 'middle'}">${label}</text>`;
  });
  const marks = MARKS.map(([field, name, colour], row) => {
    const level = bottom + 32 + 18 * row;
    const ticks = samples.map((sample, at) => (sample[field] > 0 ? `M${x(at + 0.5)} ${level}v12` : '')).join('');
    const count = total(samples.map((sample) => sample[field]));
    return `<text x="${PLOT.left - 8}" y="${level + 10}" text-anchor="end">${name}</text><path class="${field}" stroke="${colour}" stroke-width="1.5" d="${ticks}"><title>${count} in all</title></path>`;
  });
  const legend = series.map(
    ({ name, peak }, index) =>
      `<li><i style="background:${COLOURS[index]}"></i><code>${escape(name)}</code>, peak ${formatBytes(peak)}</li>`,
  );
  const shapes = [...grid, ...areas.reverse(), ...times, ...marks].join('');
  return `<svg viewBox="0 0 ${PLOT.left + PLOT.width} ${bottom + 88}" role="img" aria-label="Device memory over time">${shapes}</svg><ul id="legend">${legend.join('')}</ul>`;
}

function leakTable(leaks: readonly Leak[]): string {
  if (leaks.length === 0) return '<p>The program gave back every reference that it took.</p>';
  const rows = leaks.map(({ kind, by, site, count, collected, bytes, labels, holds }) => {
    const where = `${by === 'create' ? 'created' : 'retained'} at <code>${escape(site)}</code>`;
    const notes = holds.map((held) => `<small>holds ${escape(held)}</small>`).join('');
    const numbers = [count, collected, bytes ? formatBytes(bytes) : '']
      .map((cell) => `<td class="number">${cell}</td>`)
      .join('');
    return `<tr><td>${escape(kind)}</td>${numbers}<td>${escape(labels.join(', '))}</td><td>${where}${notes}</td></tr>`;
  });
  const numbers = ['leaked', 'since collected', 'size'].map((cell) => `<th class="number">${cell}</th>`).join('');
  return `<table id="leaks"><thead><tr><th>kind</th>${numbers}<th>labels</th><th>where</th></tr></thead><tbody>${rows.join('')}</tbody></table>`;
}

export function asHtml(report: Report): string {
  const rows = balanceRows(report).map((row, index) => {
    const tag = index === 0 ? 'th' : 'td';
    return `<tr>${row.map((cell) => `<${tag}>${escape(cell)}</${tag}>`).join('')}</tr>`;
  });
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>opencl-napi trace</title><style>${STYLE}</style>
<h1>opencl-napi: ${verdictOf(report)}</h1>
<h2>Device memory by creation site, peaking at ${formatBytes(report.peakBytes)}</h2>
${chart(report.timeline)}
<h2>Leaks</h2>
${leakTable(report.leaks)}
<h2>References created, retained and released</h2>
<table id="balance">${rows.join('')}</table>
</html>
`;
}
