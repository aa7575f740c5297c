// Runs the suite on each driver and each runtime, with the one binary: `npm run test:matrix -- [name...] [-- mocha flags]`.
// Drivers come from conda-forge (with micromamba) or Debian, and runtimes from npm, into .cache/.

import fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { windows } from './matrix/windows.mjs';
import { amdClang } from './matrix/amd-clang.mjs';
import { arm64 } from './matrix/arm64.mjs';
import { intelGpu } from './matrix/intel-gpu.mjs';
import { layer } from './matrix/journal.mjs';
import { musl } from './matrix/musl.mjs';
import { root, run, succeeds } from './run.mjs';

const cache = (...parts) => join(root, '.cache', ...parts);

function condaDriver(name, ...packages) {
  const vendors = cache(name, 'etc/OpenCL/vendors');
  if (!fs.existsSync(vendors))
    run('micromamba', ['create', '-y', '-q', '-p', cache(name), '-c', 'conda-forge', ...packages]);
  // Node loads the system's C++ library first, and these drivers need their own, newer one.
  return { OCL_ICD_VENDORS: vendors, LD_PRELOAD: cache(name, 'lib/libstdc++.so.6') };
}

function npmRuntime(name, spec, program) {
  const path = cache(name, 'node_modules', spec.replace(/(?!^)@.*/, ''), program);
  if (!fs.existsSync(path))
    run('npm', ['install', '--silent', '--no-save', '--ignore-scripts', '--prefix', cache(name), spec]);
  return path;
}

function oclgrind() {
  fs.mkdirSync(cache('oclgrind'), { recursive: true });
  fs.writeFileSync(cache('oclgrind', 'oclgrind.icd'), '/usr/lib/oclgrind/liboclgrind-rt-icd.so');
  return { OCL_ICD_VENDORS: cache('oclgrind') };
}

/** The package is unpacked and not installed, since it would add two platforms to every program on the machine. */
function rusticl() {
  const vendors = cache('rusticl', 'vendors');
  // The driver looks for libclc's files at a fixed path, so the libraries that it needs are installed, which takes root.
  const needs = ['libclc-15', 'libllvmspirvlib15', 'libclang-cpp15', 'libdrm-amdgpu1', 'libdrm-nouveau2', 'libelf1'];
  if (!succeeds('dpkg', ['--status', ...needs])) run('apt-get', ['install', '-y', '--no-install-recommends', ...needs]);
  if (!fs.existsSync(vendors)) {
    fs.mkdirSync(cache('rusticl'), { recursive: true });
    const script = `apt-get download mesa-opencl-icd && dpkg-deb --extract mesa-opencl-icd_*.deb . && rm *.deb &&
      mkdir vendors && ls "$PWD"/usr/lib/*/libRusticlOpenCL.so.1 > vendors/rusticl.icd`;
    run('sh', ['-c', script], { cwd: cache('rusticl') });
  }
  return { OCL_ICD_VENDORS: vendors, RUSTICL_ENABLE: 'llvmpipe' };
}

/** Mocha stays on Node, and the lifetime tests start their child processes with `command`. */
const inChildren = (command, except) => ({
  env: { TEST_RUNTIME: JSON.stringify(command) },
  except,
  only: ['references', 'scope', 'user-events', 'host-memory', 'promises', 'exit'],
});

const onDriver = (env) => ({
  env,
  without: { 'install,bundlers,loading,runners,types,release-check,pacer,panics': 'these say nothing about a driver' },
});

/** The operations' tests on a GPU that the test layer imitates. */
const imitated = (gpu) => () => {
  const limits = layer('limits');
  return {
    env: { LAYER_IMITATE: gpu, OPENCL_LAYERS: limits, TEST_LAYER: `${limits}:${join(root, 'build', 'layer.so')}` },
    folders: ['ops', 'expressions'],
    without: { races: 'these run on Oclgrind, with its own limits' },
    except: { 'in the form for a CPU': 'a GPU is never given that form' },
  };
};

function remote() {
  const env = condaDriver('pocl-remote', 'pocl-cpu=6.0', 'pocl-remote=6.0');
  // pocld listens on every interface whatever it is told, so it only ever runs in a network namespace of its own.
  const script = 'ip link set lo up && exec "$@"';
  const command = ['unshare', '--map-root-user', '--net', 'sh', '-c', script, 'sh', process.execPath];
  return { env: { ...env, TEST_POCLD: cache('pocl-remote', 'bin/pocld') }, command, only: ['remote'] };
}

const node = (major) => () => ({
  command: [npmRuntime(`node${major}`, `node-linux-${process.arch}@${major}`, 'bin/node')],
  without: { 'install,types,release-check,panics': 'these test the tools that build the package' },
});

/** The newest npm needs a newer Node than the package does. */
const npm = (version) => () => {
  const { command } = node(24)();
  npmRuntime(`npm-${version}`, `npm@${version}`, 'bin/npm-cli.js');
  const PATH = [cache(`npm-${version}`, 'node_modules/.bin'), dirname(command[0]), process.env.PATH].join(delimiter);
  return { command, env: { PATH }, only: ['install'] };
};

// V8 reads stack words that were never written, so only invalid accesses and frees count.
const VALGRIND = ['-q', '--error-exitcode=99', '--undef-value-errors=no', '--suppressions=test/support/valgrind.supp'];

const TARGETS = {
  default: () => ({ env: { TEST_FULL: '1' } }),
  oclgrind: () => onDriver(oclgrind()),
  intel: () => onDriver(condaDriver('intel', 'intel-opencl-rt')),
  pocl5: () => onDriver(condaDriver('pocl5', 'pocl-cpu=5')),
  pocl7: () => onDriver(condaDriver('pocl7', 'pocl-cpu=7')),
  rusticl: () => onDriver(rusticl()),
  ...Object.fromEntries(['apple', 'amd', 'intel', 'minimum'].map((gpu) => [`like-${gpu}`, imitated(gpu)])),
  'intel-gpu': intelGpu,
  'amd-clang': amdClang,
  remote,
  windows,
  arm64,
  musl,
  ...Object.fromEntries([20, 22, 24, 26].map((major) => [`node${major}`, node(major)])),
  npm10: npm('10'),
  npm11: npm('11'),
  npm: npm('latest'),
  valgrind: () =>
    inChildren(['valgrind', ...VALGRIND, process.execPath], {
      'million|exitTimeoutMs|outlasts|first launch|promises and callbacks':
        'these are too slow there, or depend on speed',
    }),
  bun: () =>
    inChildren([npmRuntime('bun', '@oven/bun-linux-x64', 'bin/bun')], {
      'throw ending|rejection ending|when one throws': 'Bun runs no hook after an uncaught error',
      'exitTimeoutMs on a natural': 'Bun ends through the cleanup hook, which waits for transfers',
      'lets timers fire': "Bun's process.env does not reach the test layer, which this test steers with it",
      "busy worker's": "Bun runs no worker's cleanup hook at the main thread's exit",
    }),
  deno: () =>
    inChildren([npmRuntime('deno', '@deno/linux-x64-glibc', 'deno'), 'run', '--allow-all'], {
      'exitTimeoutMs on a throw': 'Deno then ends through the cleanup hook, which waits for transfers',
      "busy worker's|terminated worker's": 'Deno does not wait for the cleanup hook of a worker that never yields',
    }),
};

const { tokens } = parseArgs({ allowPositionals: true, tokens: true });
const split = tokens.find(({ kind }) => kind === 'option-terminator')?.index ?? tokens.length;
const names = split > 0 ? tokens.slice(0, split).map(({ value }) => value) : Object.keys(TARGETS);
const flags = tokens.slice(split + 1).map(({ value }) => value);
const unknown = names.find((name) => !Object.hasOwn(TARGETS, name));
if (unknown) throw new Error(`no target is named ${unknown}; there are ${Object.keys(TARGETS).join(', ')}`);

function passesTests({ env, folders = ['*'], only = ['*'], without = {}, except = {}, command = [process.execPath] }) {
  const [program, ...args] = command;
  const files = flags.some((flag) => flag.endsWith('.js'))
    ? []
    : folders.flatMap((folder) => only.map((file) => `test/${folder}/${file}.test.js`));
  for (const [titles, reason] of Object.entries(except)) console.log(`Skipping /${titles}/: ${reason}`);
  const skips = Object.keys(except).length > 0 ? ['--invert', '--grep', Object.keys(except).join('|')] : [];
  for (const [files, reason] of Object.entries(without)) {
    console.log(`Skipping test/*/{${files}}.test.js: ${reason}`);
    skips.push(...files.split(',').map((file) => `--ignore=test/*/${file}.test.js`));
  }
  const mocha = ['node_modules/mocha/bin/mocha.js', '--reporter', 'dot', ...files, ...skips, ...flags];
  return succeeds(program, [...args, ...mocha], { stdio: 'inherit', env: { ...process.env, ...env } });
}

/** For a target that runs no tests. Its one flag is a pattern for the titles in matrix/calls.js. */
async function hasNoFaults({ findFaults }) {
  const faults = await findFaults(flags[0]);
  for (const fault of faults) console.log(fault);
  return faults.length === 0;
}

const failed = [];
for (const name of names) {
  console.log(`\n== ${name}`);
  const target = TARGETS[name]();
  if (!(await (target.findFaults ? hasNoFaults : passesTests)(target))) failed.push(name);
}
console.log(failed.length > 0 ? `\nFailed: ${failed.join(', ')}` : `\nPassed: ${names.join(', ')}`);
process.exitCode = failed.length > 0 ? 1 : 0;
