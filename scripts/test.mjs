// Runs the test files side by side, each in a mocha of its own, and ends with one summary.
//
//   --package   run the tests of packaging and tools, in place of the others

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import Mocha from 'mocha';
import { NODE_WITH_HALVES } from './halves.mjs';
import { root } from './run.mjs';

const OF_TOOLS = /^(package\/(?!structure)|diagnostics\/runners)/;
/** These start first, in this order, so that no core is left with a long file at the end. */
const LONGEST = [
  ...['memory/dropped', 'ops/linalg', 'ops/fft', 'ops/reductions', 'ops/numpy', 'memory/servers'],
  ...['ops/matmul', 'memory/pending', 'ops/complex', 'ops/scans', 'ops/operations-lifetime', 'ops/shapes'],
  ...['expressions/device-faults', 'ops/races', 'ops/sort', 'ops/operations', 'memory/memory', 'memory/concurrent'],
  ...['expressions/expression-arithmetic', 'package/manual', 'package/bundlers', 'package/examples'],
];
/** A test may take a few GiB of memory. */
const MOST_LANES = 4;
/** How `itWith` ends the title of a test that it skips for lack of halves. */
const NEEDS_HALVES = / \(needs [^(]*Float16Array[^(]*\)$/;

const { Base } = Mocha.reporters;
const scratch = fs.mkdtempSync(join(os.tmpdir(), 'opencl-napi-summaries-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
let runs = 0;

const countOf = ({ passes, pending, failures }) => passes + pending.length + failures.length;
const failure = (file, message) => ({ titles: [file], err: { message, stack: message } });

/** Prints a file's tests once they have all ended, and returns the summary that `reporter.js` wrote. */
async function mocha(runtime, file, ...flags) {
  const start = performance.now();
  const output = join(scratch, `${runs++}.json`);
  const reporting = ['--reporter', './test/support/reporter.js', '--reporter-option', `output=${output}`];
  const args = ['node_modules/mocha/bin/mocha.js', file, ...reporting, ...flags];
  const child = spawn(runtime, args, { cwd: root, stdio: ['ignore', 'pipe', 'pipe'] });
  const [[status, signal], stdout, stderr] = await Promise.all([
    once(child, 'close'),
    text(child.stdout),
    text(child.stderr),
  ]);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(`${file} (${seconds} s${runtime === process.execPath ? '' : ', with halves'})${stdout}${stderr}`);
  const summary = fs.existsSync(output)
    ? JSON.parse(fs.readFileSync(output))
    : { passes: 0, pending: [], failures: [] };
  if (countOf(summary) === 0 || (status !== 0 && summary.failures.length === 0))
    summary.failures.push(
      failure(file, `mocha reported ${countOf(summary)} tests, and ended with ${signal ?? status}`),
    );
  return summary;
}

/** Runs a file, and then, under a newer Node, those of its tests that this one skipped for lack of `Float16Array`. */
async function runFile(file) {
  const first = await mocha(process.execPath, file);
  const skipped = first.pending.filter((title) => NEEDS_HALVES.test(title));
  if (skipped.length === 0 || !fs.existsSync(NODE_WITH_HALVES)) return [first];
  const patterns = skipped.map((title) => title.replace(NEEDS_HALVES, '').replace(/\W/g, '\\$&'));
  const second = await mocha(NODE_WITH_HALVES, file, '--grep', `/^(${patterns.join('|')})( \\(needs .*)?$/`);
  if (countOf(second) < skipped.length)
    second.failures.push(failure(file, `the newer Node did not run each of:\n${skipped.join('\n')}`));
  return [{ ...first, pending: first.pending.filter((title) => !skipped.includes(title)) }, second];
}

/** Runs files one after another, from a queue that the lanes share. */
async function lane(queue) {
  const summaries = [];
  while (queue.length > 0) summaries.push(...(await runFile(`test/${queue.shift()}.test.js`)));
  return summaries;
}

function summarize(summaries) {
  const passes = summaries.reduce((total, it) => total + it.passes, 0);
  const pending = summaries.flatMap((it) => it.pending).length;
  const failures = summaries.flatMap((it) => it.failures).map(({ titles, err }) => ({ err, titlePath: () => titles }));
  const stats = { passes, pending, failures: failures.length, duration: performance.now() };
  Base.prototype.epilogue.call({ stats, failures });
  process.exitCode = failures.length > 0 ? 1 : 0;
}

const isPackage = parseArgs({ options: { package: { type: 'boolean', default: false } } }).values.package;
const names = fs
  .readdirSync(join(root, 'test'), { recursive: true })
  .flatMap((path) => /^([^/]+\/[^/]+)\.test\.js$/.exec(path)?.[1] ?? [])
  .filter((name) => OF_TOOLS.test(name) === isPackage)
  .sort();
const queue = [...new Set([...LONGEST.filter((name) => names.includes(name)), ...names])];
// One lane more than there are cores keeps them busy while a test sleeps.
const lanes = Array.from({ length: Math.min(os.availableParallelism() + 1, MOST_LANES) }, () => lane(queue));
summarize((await Promise.all(lanes)).flat());
