// What the suites share: peers, child processes, statistics and tables.

const { execFileSync, spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { createInterface } = require('node:readline');
const cl = require('opencl-napi');

// Some loaders cut OCL_ICD_FILENAMES short as they read it, so children get the environment from before that.
const inherited = { ...process.env };
const ROOT = path.join(__dirname, '..');
const device = cl.scope(() => cl.open().device);
const platform = cl.getPlatformInfo(cl.getDeviceInfo(device, cl.DEVICE_PLATFORM), cl.PLATFORM_NAME);
const isGpu = (cl.getDeviceInfo(device, cl.DEVICE_TYPE) & cl.DEVICE_TYPE_GPU) !== 0;
const env = { ...inherited, BENCH_PLATFORM: platform, BENCH_SOURCE: require('./kernels') };

/** Starts a program that answers "name count" with the nanoseconds per operation. */
function startPeer(command, args, more) {
  const child = spawn(command, args, { env: { ...env, ...more }, stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = new Promise((resolve) => child.on('close', resolve));
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async time(name, count, ...details) {
      child.stdin.write(`${[name, count, ...details].join(' ')}\n`);
      const { value } = await answers.next();
      if (!(Number(value) > 0)) throw new Error(`${command} failed at ${name}`);
      return Number(value);
    },
    stop: () => (child.stdin.end(), ended),
  };
}

/** The Python that BENCH_PYTHON names, or one of the benchmark's own, with pyopencl and NumPy. */
function python() {
  if (process.env.BENCH_PYTHON) return process.env.BENCH_PYTHON;
  const home = path.join(ROOT, '.cache', 'pyopencl');
  const own = path.join(home, 'bin', 'python');
  if (fs.existsSync(path.join(home, 'ready'))) return own;
  execFileSync('python3', ['-m', 'venv', home], { stdio: 'inherit' });
  execFileSync(own, ['-m', 'pip', 'install', '--quiet', 'pyopencl', 'mako'], { stdio: 'inherit' });
  fs.writeFileSync(path.join(home, 'ready'), '');
  return own;
}

const hasModule = (name) => spawnSync(python(), ['-c', `import ${name}`]).status === 0;

/** No driver may find a program that an earlier run built. */
const UNCACHED = { CUDA_CACHE_DISABLE: '1', POCL_KERNEL_CACHE: '0' };

const peers = {
  node: (more) => startPeer(process.execPath, [path.join(__dirname, 'peer.js')], more),
  c() {
    const program = path.join(ROOT, 'build', 'peer');
    fs.mkdirSync(path.dirname(program), { recursive: true });
    execFileSync('cc', ['-O2', '-o', program, path.join(__dirname, 'peer.c'), '-l:libOpenCL.so.1', '-lpthread'], {
      stdio: 'inherit',
    });
    return startPeer(program, []);
  },
  // The wheel of pyopencl has a loader of its own, which looks beside itself unless it is told otherwise.
  python: (script, args = [], more) =>
    startPeer(python(), [path.join(__dirname, script), ...args], {
      OCL_ICD_VENDORS: process.env.OCL_ICD_VENDORS ?? '/etc/OpenCL/vendors',
      ...more,
    }),
  pyopencl: () => peers.python('peer.py'),
};

/** Runs one of `workloads.js` in a new process, and returns its result. */
function workload(name, settings = {}) {
  const args = [path.join(__dirname, 'workloads.js'), name, JSON.stringify(settings)];
  return JSON.parse(
    execFileSync(process.execPath, args, { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }),
  );
}

/** Takes each measure once a round, so that all meet the same noise. Returns each one's samples. */
async function interleave(rounds, measures) {
  const samples = measures.map(() => []);
  for (let round = 0; round < rounds; round++) {
    const order = [...measures.keys()];
    for (const index of round % 2 ? order.reverse() : order) samples[index].push(await measures[index]());
  }
  return samples;
}

const quantile = (samples, share) => samples.toSorted((a, b) => a - b)[Math.round((samples.length - 1) * share)];
const median = (samples) => quantile(samples, 0.5);
const round = (value) => String(Number(value.toPrecision(3)));

/** The median, and half the distance between the quartiles. */
function summary(samples, scale = 1) {
  const spread = (quantile(samples, 0.75) - quantile(samples, 0.25)) / 2 / median(samples);
  return `${round(median(samples) / scale)} ±${Math.round(100 * spread)}%`;
}

/** The median of the ratios within each round. */
const ratio = (samples, base) => `${median(samples.map((sample, index) => sample / base[index])).toFixed(2)}x`;

function table(title, heading, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  console.log(['', title, '', line(heading), line(heading.map(() => '---')), ...rows.map(line)].join('\n'));
}

/** Runs `action` with some peers, and then waits for them to end, so that they hold no memory in the next suite. */
async function using(running, action) {
  try {
    return await action(running);
  } finally {
    await Promise.all(running.map((peer) => peer.stop()));
  }
}

/** Like `interleave`, after two rounds to warm up. */
async function warmed(rounds, measures) {
  await interleave(2, measures);
  return interleave(rounds, measures);
}

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 21);

module.exports = {
  ROUNDS,
  using,
  warmed,
  ROOT,
  env,
  device,
  isGpu,
  platform,
  peers,
  hasModule,
  UNCACHED,
  workload,
  interleave,
  median,
  round,
  summary,
  ratio,
  table,
};
