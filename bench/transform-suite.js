// The suite that measures Fourier transforms. VkFFT is a peer if the benchmark's Python has pyvkfft.

const { ROUNDS, UNCACHED, isGpu, peers, hasModule, using, warmed, round, summary, ratio, table } = require('./tools');

/** Each is the number of axes to transform, which are the last, and the shape. */
const ON_GPU = [
  [1, 16384, 1024],
  [1, 16384, 1000],
  [1, 16384, 1009],
  [1, 2 ** 24],
  [2, 4096, 4096],
  [3, 256, 256, 256],
  [3, 206, 444, 444],
];
const ON_CPU = [
  [1, 1024, 1009],
  [1, 2 ** 20],
  [2, 1024, 1024],
  [3, 128, 128, 128],
  [3, 103, 111, 111],
];

function transforms() {
  const library = isGpu && hasModule('cupy') ? 'CuPy' : 'NumPy';
  const running = [
    peers.node(UNCACHED),
    peers.python('transform-peer.py', [library.toLowerCase()]),
    ...(hasModule('pyvkfft.opencl') ? [peers.python('transform-peer.py', ['vkfft'], UNCACHED)] : []),
  ];
  return using(running, async ([ours, theirs, vkfft]) => {
    const rows = [];
    for (const job of isGpu ? ON_GPU : ON_CPU) {
      const timer = (peer, name, count = isGpu ? (job.length > 3 ? 50 : 200) : 1) =>
        peer && (() => peer.time('transform', count, name, ...job));
      const first = [await timer(ours, 'fft', 1)(), await timer(vkfft, 'fft', 1)?.()];
      const measures = [timer(ours, 'fft'), timer(ours, 'rfft'), timer(theirs, 'fft'), timer(vkfft, 'fft')];
      const [device, real, peer, vk] = await warmed(ROUNDS, measures.filter(Boolean));
      rows.push([
        `${job.slice(1).join(' x ')}, ${job[0]}`,
        ...[device, vk, peer].map((it) => (it ? summary(it, 1e6) : '')),
        ...[vk, peer].map((it) => (it ? ratio(device, it) : '')),
        ratio(real, device),
        ...first.map((it) => (it ? round(it / 1e6) : '')),
      ]);
    }
    const heading = ['Shape, axes', 'opencl-napi', 'VkFFT', library, 'Against VkFFT', `Against ${library}`];
    table('Transforms of complex64, in ms', [...heading, 'Real against complex', 'First call', "VkFFT's first"], rows);
  });
}

module.exports = { transforms };
