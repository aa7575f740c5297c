// The suites that measure the memory policy.

const fs = require('node:fs');
const path = require('node:path');
const chart = require('./chart');
const { ROOT, ROUNDS, peers, using, workload, interleave, warmed, round, summary, ratio, table } = require('./tools');

module.exports = {
  async memory() {
    const loop = (settings) => () => workload('loop', settings).ns;
    const off = { autoCollect: false };
    const small = { bytes: 2 ** 16, rounds: 20_000 };
    const rows = [];
    for (const [title, measured, base] of [
      ['Dropping 64 MiB buffers, against releasing them', { fate: 'drop' }, { fate: 'release' }],
      ['The same beside 3 million live objects', { fate: 'drop', heap: 3e6 }, { fate: 'release', heap: 3e6 }],
      ['Releasing them, against that with the policy off', { fate: 'release' }, { fate: 'release', ...off }],
      ['Keeping them, against that with the policy off', { fate: 'keep' }, { fate: 'keep', ...off }],
      [
        'Keeping 20,000 of 64 KiB, against that with the policy off',
        { fate: 'keep', ...small },
        { fate: 'keep', ...small, ...off },
      ],
    ]) {
      rows.push([title, ratio(...(await interleave(5, [loop(measured), loop(base)])))]);
    }
    const [on, without] = [{}, off].map((settings) => workload('loop', { fate: 'drop', ...settings }).growth);
    const [contexts, events] = [workload('contexts'), workload('events')];
    table(
      'The memory policy',
      ['Measure', 'Result'],
      [
        ...rows,
        [
          'Growth over 60 dropped buffers of 64 MiB',
          `${Math.max(...on)} MiB; ${Math.max(...without)} with the policy off`,
        ],
        ['100 dropped contexts with 128 MiB each', `${round(contexts.peakMib)} MiB of buffers at most`],
        [
          '100,000 launches whose events are dropped',
          `${events.peak} live at most; the last tenth takes ${round(events.last / events.second)}x the second`,
        ],
      ],
    );
    const [server, unchecked] = [{}, off].map(
      (settings) => workload('server', { handlers: 8, mib: 16, heap: 500, requests: 240, ...settings }).growth,
    );
    const series = (on, off) => [
      { name: 'policy off', colour: '#c2477a', growth: off },
      { name: 'default', colour: '#2a6fbb', growth: on },
    ];
    const panels = [
      { title: 'A synchronous loop drops 64 MiB buffers', unit: 'buffers', series: series(on, without) },
      { title: 'Eight async handlers drop 16 MiB arrays', unit: 'requests', series: series(server, unchecked) },
    ];
    fs.writeFileSync(path.join(ROOT, 'build', 'memory.svg'), chart(panels));
  },

  servers() {
    const rows = [
      { handlers: 8, mib: 16, heap: 500 },
      { handlers: 1, mib: 64, heap: 500 },
      { handlers: 64, mib: 1, heap: 500 },
      { handlers: 32, mib: 32, heap: 100 },
      { handlers: 8, mib: 16, heap: 500, litter: 20 },
      { handlers: 8, mib: 0, heap: 500, litter: 20 },
      { handlers: 1, mib: 20, heap: 500, pauseMs: 2500, requests: 4 },
    ].map((settings) => {
      const { handlers, mib, heap, litter = 0, pauseMs = 20 } = settings;
      const { growth, fullCollections, longestPauseMs } = workload('server', { requests: 40 * handlers, ...settings });
      return [
        `${handlers} x ${mib} MiB`,
        pauseMs,
        heap,
        litter,
        Math.max(...growth),
        fullCollections,
        round(longestPauseMs),
      ];
    });
    const heading = [
      'Handlers',
      'Sleep, ms',
      'Heap, MiB',
      'JS garbage, MiB a request',
      'Growth, MiB',
      'Full collections forced',
      'Longest pause, ms',
    ];
    table('Servers', heading, rows);

    const loops = [
      ['Create 8 MiB, launch, release', { what: 'buffers' }],
      ['The same under a max of 256 MiB', { what: 'buffers', max: '256m' }],
      ['Write a new 4 MiB array, launch', { what: 'writes' }],
      ['The same under a max of 256 MiB', { what: 'writes', max: '256m' }],
      ['A million launches', { what: 'launches' }],
    ].map(([title, settings]) => {
      const [never, always] = [false, true].map((waits) => workload('neverWaits', { ...settings, waits }));
      return [title, round(never.growth), ratio([never.ns], [always.ns])];
    });
    table('Loops that never wait', ['Each round', 'Growth, MiB', 'Time, against waiting now and then'], loops);

    const [few, many] = [2000, 20_000].map((count) => workload('backlogs', { count }));
    table(
      'Ten times the backlog',
      ['Work', 'CPU time for each'],
      Object.keys(few).map((name) => [name, ratio([many[name]], [few[name]])]),
    );
  },

  async chain() {
    const rows = [];
    for (const mib of [16, 64, 256]) {
      const running = [{}, {}, { BENCH_HEAP: 3e6 }, { BENCH_HEAP: 3e6 }].map(peers.node).concat(peers.pyopencl());
      await using(running, async () => {
        const manners = ['release', 'drop', 'release', 'drop', 'arrays', 'buffers'];
        const measures = manners.map(
          (manner, index) => () => running[Math.min(index, 4)].time('chain', 500, mib, manner),
        );
        const [released, dropped, releasedBeside, droppedBeside, arrays, buffers] = await warmed(ROUNDS, measures);
        const peak = (await running[1].time('peakBytes', 1)) / 2 ** 20;
        const times = [released, dropped, droppedBeside, arrays, buffers].map((samples) => summary(samples, 1e3));
        rows.push([mib, ...times, ratio(dropped, released), ratio(droppedBeside, releasedBeside), round(peak)]);
      });
    }
    const heading = [
      'MiB',
      'Released',
      'Dropped',
      'Dropped, large heap',
      'pyopencl, arrays',
      'pyopencl, bare buffers',
      'Dropped / released',
      'The same, large heap',
      'Peak, MiB',
    ];
    table('A chain of temporaries, in µs for each step', heading, rows);
    table(
      'Beside a running kernel, in ms',
      ['Step', 'Time'],
      Object.entries(workload('besideKernel')).map(([name, ms]) => [name, round(ms)]),
    );
  },
};
