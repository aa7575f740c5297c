// Measures the gaps of a timer.

const fs = require('node:fs');

/** How long this thread has been ready to run and had no core, in ms, where the system tells. */
function timeWithoutCore() {
  return process.platform === 'linux' ? fs.readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ')[1] / 1e6 : 0;
}

/** Returns a function that ends the watch, and gives the gaps of a 1 ms timer with and without the waits for a core. */
function watchPauses() {
  const pauses = { all: [], own: [] };
  const now = () => {
    for (;;) {
      const [waited, time] = [timeWithoutCore(), performance.now()];
      if (timeWithoutCore() === waited) return { waited, time };
    }
  };
  let last = now();
  const timer = setInterval(() => {
    const next = now();
    pauses.all.push(next.time - last.time);
    pauses.own.push(next.time - last.time - (next.waited - last.waited));
    last = next;
  }, 1);
  return () => (clearInterval(timer), pauses);
}

module.exports = { watchPauses };
