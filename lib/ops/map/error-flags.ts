import { SCRATCH, type ArrayData } from '../../compute/arrays/array-data.js';
import { INDEX } from '../../compute/arrays/elements.js';
import { FLAGS_PER_PAGE, type ErrorFlags } from '../../compute/arrays/faults.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { program } from '../core/program.js';
import { run } from '../core/run.js';
import source from './error-flags.cl';

/** A new page, whose first flag is set if any of the `earlier` is. The rest are clear. */
export function newFlagPage(stream: OpenStream, earlier: readonly ErrorFlags[]): ArrayData {
  const inputs = earlier.flatMap(({ page, set }) => [page, set.mask]);
  return run(stream, { key: 'flags', inputs: inputs as unknown[], leases: [SCRATCH] }, (graph, given) => {
    const page = graph.empty(INDEX, [FLAGS_PER_PAGE]);
    const merger = program(graph, { files: [source], constants: { FLAGS_PER_PAGE }, group: 1 });
    if (given.length === 0) graph.zero(page);
    for (let at = 0; at < given.length; at += 2) {
      const [from, mask] = given.slice(at) as object[];
      graph.launch(merger, 'merge_flags', 1, { from, mask, isFirst: at === 0, page });
    }
    return page;
  })[0];
}
