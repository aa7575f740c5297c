// FUZZ_SEED, FUZZ_RUNS (sequences) and FUZZ_EXITS (runs of each ending) make a long run of these.

const { assert, inChild, driver, inWorker } = require('../support');

const { FUZZ_SEED = 1, FUZZ_RUNS = 60, FUZZ_EXITS = 3 } = process.env;
const seed = Number(FUZZ_SEED);

describe('random sequences of operations', function () {
  this.timeout(0);

  it('agree with the model and leave the driver balanced', () => {
    let operations = 0;
    for (let done = 0; done < FUZZ_RUNS; done += 200) {
      const data = { seed: seed + done, runs: Math.min(200, FUZZ_RUNS - done) };
      const body = (data) => console.log(require('./model').check(data, driver));
      operations += Number(inChild(body, { data, timeout: 600_000 }).stdout);
    }
    console.log(`      ${operations} operations`);
  });

  it('on arrays and streams agree with typed arrays and leave the driver balanced', () => {
    const [steps, most] = [FUZZ_RUNS * 50, 20_000];
    for (let done = 0; done < steps; done += most) {
      const body = async (data) => void (await require('./array-model').check(data, driver));
      inChild(body, { data: { seed: done, steps: Math.min(most, steps - done) }, timeout: 600_000 });
    }
    console.log(`      ${steps} operations`);
  });

  it('on arrays and streams agree with typed arrays behind builds that stall', () => {
    for (let run = 0; run < FUZZ_RUNS / 60; run++) {
      const body = async (seed) => {
        // Each `open()` builds its programs anew.
        for (let at = 0; at < 4; at++) await require('./array-model').check({ seed: seed + at, steps: 150 }, driver);
      };
      inChild(body, { data: seed + 4 * run, env: { LAYER_BUILD_MS: '40' }, timeout: 600_000 });
    }
  });

  for (const [ending, code] of Object.entries({ natural: 0, 'process.exit': 3, throw: 1, 'terminated worker': 0 })) {
    it(`leave the driver balanced at a ${ending} ending`, () => {
      const body = ({ ending, seed }) => {
        const run = async (seed) => {
          require('./model').check({ seed, runs: 1, leave: true }, driver);
          // Each run builds the array operations anew, so only some have them.
          if (seed % 4 === 1) await require('./array-model').check({ seed, steps: 50, leave: true }, driver);
          require('node:worker_threads')
            .parentPort?.on('message', () => {})
            .postMessage('ready');
          console.log('checked');
        };
        if (ending === 'terminated worker') {
          const worker = inWorker(run, seed).on('message', () => worker.terminate());
          return;
        }
        run(seed).then(() => {
          if (ending === 'process.exit') process.exit(3);
          if (ending === 'throw') process.nextTick(() => assert.fail('mine'));
        });
      };
      for (let run = 0; run < FUZZ_EXITS; run++) {
        const { stdout, stderr } = inChild(body, { data: { ending, seed: seed + run }, code });
        assert.ok(ending === 'terminated worker' || stdout === 'checked\n', stderr);
      }
    });
  }
});
