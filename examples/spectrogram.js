// A spectrogram with percentiles for each band, with no kernel. They tell a steady hum from a beep that comes and goes.
//
//   node examples/spectrogram.js [seconds]

const assert = require('node:assert/strict');
const cl = require('opencl-napi');

const RATE = 8192;
const SIZE = 256;

/** The 10th, 50th and 90th percentile of each band's level, in decibels against a tone with an amplitude of 1. */
function bandLevels(gpu, signal) {
  const frames = signal.pad(SIZE / 2, { mode: 'reflect' }).windows(SIZE, { step: SIZE / 2 });
  const hann = gpu.map('0.5 - 0.5 * cospi(2.0 * i / n)', { n: SIZE }, { length: SIZE, type: Float32Array });
  const spectrum = gpu.map('frames * hann', { frames, hann }).rfft();
  const levels = gpu.map('20 * log10(abs(spectrum) * 4 / n)', { spectrum, n: SIZE }, { type: Float32Array });
  return levels.quantile([0.1, 0.5, 0.9], { axis: 0 });
}

async function main(seconds) {
  const gpu = cl.open();
  const noise = gpu.random(1).normal(Float32Array, seconds * RATE);
  // A hum of 512 Hz at -20 dB, and for a quarter of each second a beep of 2,048 Hz at 0 dB.
  const tones =
    'let t = (float)(i % rate) / rate; 0.1 * sinpi(1024 * t) + (t < 0.25) * sinpi(4096 * t) + 0.001 * noise';
  const levels = bandLevels(gpu, gpu.map(tones, { noise, rate: RATE }));

  const [hum, beep] = await Promise.all([512, 2048].map((hertz) => levels.pick(null, (hertz * SIZE) / RATE).toArray()));
  assert.ok(hum.every((level) => Math.abs(level + 20) < 0.1));
  assert.ok(beep[1] < -60 && Math.abs(beep[2]) < 0.1);
  console.log(`512 Hz: ${hum.map(Math.round).join(', ')} dB\n2048 Hz: ${beep.map(Math.round).join(', ')} dB`);
}

module.exports = { bandLevels };
if (require.main === module) cl.scope(() => main(Number(process.argv[2] ?? 600)));
