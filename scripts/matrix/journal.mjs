// Makes the calls of calls.js under the test layers, and says what each built and launched.

import fs from 'node:fs';
import { join } from 'node:path';
import { root, run } from '../run.mjs';

/** Compiles one of the small layers of test/support, and returns its path. */
export function layer(name) {
  const library = join(root, 'build', `${name}-layer.so`);
  run('cc', ['-shared', '-fPIC', '-o', library, `test/support/${name}-layer.c`]);
  return library;
}

/** Leaves the sources in `folder`. `layers` lie between the journal's and the driver. */
export function makeCalls(folder, { layers = [], env, pattern = '' }) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  const OPENCL_LAYERS = [...layers, layer('journal')].join(':');
  run(process.execPath, ['scripts/matrix/calls.js', pattern], {
    env: { ...process.env, ...env, OPENCL_LAYERS, LAYER_JOURNAL: folder },
  });
  const calls = [];
  for (const line of fs.readFileSync(join(folder, 'journal'), 'utf8').trimEnd().split('\n')) {
    const [verb, ...words] = line.split(' ');
    const call = calls.at(-1);
    if (verb === 'call') calls.push({ title: words.join(' '), builds: [], launches: [] });
    if (verb === 'build')
      call.builds.push({ file: join(folder, `${words[0]}.cl`), options: words.slice(1).filter(Boolean) });
    if (verb === 'launch') call.launches.push({ kernel: words[0], spilledBytes: Number(words[1]) });
    if (verb === 'failure') call.failure = JSON.parse(words.join(' '));
  }
  for (const call of calls) if (call.launches.length === 0) call.failure ??= 'it launched nothing';
  return calls;
}

/** A line for each call that failed. */
export const failuresOf = (calls) =>
  calls.filter((it) => it.failure).map(({ title, failure }) => `${title}: ${failure}`);
