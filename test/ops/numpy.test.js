// Random chains of views, broadcasts, subscripts and reductions, against NumPy itself. Each kind of case takes one of
// the types, in turn, unless FUZZ_RUNS is set. It then takes them all, with that many cases each.

const { itWith, isFull } = require('../support');
const { checked, inEachForm, sortingIn, NAMES } = require('../support/arrays');
const { agree, numpy } = require('../support/numpy');

const KINDS = 'views broadcasts subscripts sums means expressions extremes groups scans orders filters'.split(' ');
/** Halves take no turn, so that the other cases are the same on a runtime that lacks them. */
const IN_TURN = NAMES.filter((name) => name !== 'Float16');
const OF_HALVES = { cpu: 'orders', gpu: 'sums' };

inEachForm('arrays with shapes agree with NumPy', (form) => {
  for (const [turn, kind] of KINDS.entries()) {
    const usual = [IN_TURN[(turn + (form === 'gpu' ? 6 : 0)) % IN_TURN.length]];
    if (kind === OF_HALVES[form]) usual.push('Float16');
    for (const name of process.env.FUZZ_RUNS ? NAMES : usual) {
      const type = `${name}Array`;
      const needsDoubles = name === 'Float64' || (kind === 'means' && !name.startsWith('Float'));
      const needs = [
        numpy,
        { name: `a runtime with ${type}`, missing: !globalThis[type] },
        ...(/groups|orders/.test(kind) ? sortingIn(form) : []),
        ...(needsDoubles ? ['doubles'] : []),
      ];
      itWith(
        needs,
        `in ${kind} of ${type}`,
        checked((gpu) => agree(gpu, kind, type, { usualCount: isFull ? 60 : { cpu: 10, gpu: 3 }[form] })),
      );
    }
  }
});
