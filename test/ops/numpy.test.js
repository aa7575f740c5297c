// Random chains of views, broadcasts, subscripts and reductions, against NumPy itself. Each kind of case takes one of
// the types, in turn, unless FUZZ_RUNS is set. It then takes them all, with that many cases each.

const { itWith } = require('../support');
const { checked, inEachForm, sortingIn, NAMES } = require('../support/arrays');
const { agree, numpy } = require('../support/numpy');

const KINDS = 'views broadcasts subscripts sums means expressions extremes groups scans orders filters'.split(' ');

inEachForm('arrays with shapes agree with NumPy', (form) => {
  const present = NAMES.filter((name) => globalThis[`${name}Array`]);
  for (const [turn, kind] of KINDS.entries()) {
    for (const name of process.env.FUZZ_RUNS ? NAMES : [present[(turn + (form === 'gpu' ? 6 : 0)) % present.length]]) {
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
        checked((gpu) => agree(gpu, kind, type)),
      );
    }
  }
});
