// Gets a checkout ready: the npm packages, the build and, if the machine has no OpenCL platform, PoCL.
// With --tests, also the system packages that the tests use, the test layer, and a Node that has halves.
// Installing the package never runs this.

import fs from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ensureHalves } from './halves.mjs';
import { root, run, succeeds } from './run.mjs';

const at = (...parts) => join(root, ...parts);
const age = (path) => (fs.existsSync(path) ? fs.statSync(path).mtimeMs : 0);
const onPath = (name) => succeeds('sh', ['-c', `command -v ${name}`]);

// PoCL's package need not bring the loader, libOpenCL.so.1, so each list names that too.
const MANAGERS = {
  'apt-get': {
    refresh: ['update', '-qq'],
    install: ['install', '-y', '-qq', '--no-install-recommends'],
    pocl: ['pocl-opencl-icd', 'ocl-icd-libopencl1'],
  },
  dnf: { install: ['install', '-y'], pocl: ['pocl', 'ocl-icd'] },
  pacman: { install: ['-S', '--needed', '--noconfirm'], pocl: ['pocl', 'ocl-icd'] },
};
const managerName = process.platform === 'linux' ? Object.keys(MANAGERS).find(onPath) : undefined;
let refreshed = false;

/** Returns whether the packages were installed. */
function install(packages) {
  const manager = MANAGERS[managerName];
  if (!manager) return false;
  const sudo = process.getuid() === 0 ? [] : ['sudo'];
  const call = (args) => {
    const [command, ...rest] = [...sudo, 'env', 'DEBIAN_FRONTEND=noninteractive', managerName, ...args];
    return succeeds(command, rest, { stdio: ['inherit', 'ignore', 'inherit'] });
  };
  if (manager.refresh && !refreshed) refreshed = call(manager.refresh);
  return call([...manager.install, ...packages]);
}

function ensurePlatform() {
  const hasPlatform = () => succeeds(process.execPath, ['-e', "require('./dist').getPlatformIDs()"]);
  if (hasPlatform()) return;
  const pocl = MANAGERS[managerName]?.pocl;
  console.log(
    `No OpenCL platform was found.${pocl ? ` Installing PoCL (${pocl.join(', ')}) with ${managerName}.` : ''}`,
  );
  // The command line says what to install, and fails.
  if (!install(pocl) || !hasPlatform()) run(process.execPath, ['dist/cli.js']);
}

function prepareTests() {
  const missing = Object.entries({
    'opencl-headers': fs.existsSync('/usr/include/CL/cl_layer.h'),
    libclblast1: succeeds('sh', ['-c', '/sbin/ldconfig -p | grep libclblast']),
    oclgrind: fs.existsSync('/usr/lib/oclgrind'),
    'python3-numpy': succeeds('/usr/bin/python3', ['-c', 'import numpy']),
    chromium: onPath('chromium'),
  }).flatMap(([name, present]) => (present ? [] : name));
  for (const name of managerName === 'apt-get' ? missing : missing.filter((it) => it === 'opencl-headers')) {
    console.log(`The tests use ${name}, which is missing. Installing it with ${managerName}.`);
    if (!install([name])) console.log(`${name} could not be installed, so the tests that need it cannot run.`);
  }
  const [source, layer] = [at('test/support/layer.c'), at('build/layer.so')];
  if (age(layer) < age(source)) run('cc', ['-shared', '-fPIC', '-O1', '-Wall', '-Werror', '-o', layer, source]);
  ensureHalves();
}

if (age(at('node_modules/.package-lock.json')) < age(at('package-lock.json'))) {
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}
run(process.execPath, ['scripts/build.mjs', ...(process.env.CI ? ['--check'] : [])]);
ensurePlatform();
if (parseArgs({ options: { tests: { type: 'boolean' } } }).values.tests) prepareTests();
