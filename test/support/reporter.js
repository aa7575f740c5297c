// Mocha's usual list of tests, whose summary goes to the file that the option `output` names, for scripts/test.mjs.
// Mocha's own JSON reporter throws on an error that holds a BigInt, and drops its cause.

const fs = require('node:fs');
const { Spec } = require('mocha').reporters;

/** What mocha prints of an error. It has already made text of values that it can compare. */
function plain({ message, stack, uncaught, actual, expected, cause }) {
  const hasDiff = typeof actual === 'string' && typeof expected === 'string';
  return { message, stack, uncaught, ...(hasDiff && { actual, expected }), cause: cause && plain(cause) };
}

module.exports = class extends Spec {
  constructor(runner, options) {
    super(runner, options);
    this.pending = [];
    runner.on('pending', (test) => this.pending.push(test.fullTitle()));
  }

  epilogue() {
    const failures = this.failures.map((test) => ({ titles: test.titlePath(), err: plain(test.err) }));
    const summary = { passes: this.stats.passes, pending: this.pending, failures };
    fs.writeFileSync(this.options.reporterOption.output, JSON.stringify(summary));
  }
};
