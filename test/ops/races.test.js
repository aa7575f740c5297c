// The operations' kernels, in their form for a GPU, under Oclgrind's check for races and invalid accesses.

const fs = require('node:fs');
const path = require('node:path');
const { assert, cl, ROOT, inChild, installed, itWith, onlyDriver } = require('../support');
const CASES = require('../support/race-cases');

const oclgrind = installed('Oclgrind', '/usr/lib/oclgrind/liboclgrind-rt-icd.so');
const unprefixed = (name) => name.replace(/^opencl_napi_/, '');

/** The kernels of every file of OpenCL C but those for a CPU. A macro may stand for a kernel's name. */
function declaredKernels() {
  const folder = path.join(ROOT, 'lib', 'ops');
  const files = fs.readdirSync(folder, { recursive: true }).filter((it) => it.endsWith('.cl') && !it.includes('cpu'));
  return files.flatMap((file) => {
    const text = fs.readFileSync(path.join(folder, file), 'utf8');
    const captured = (pattern) => [...text.matchAll(new RegExp(pattern, 'gm'))].map(([, name]) => name);
    return captured('^KERNEL (\\w+)\\(').flatMap((name) => {
      const meanings = captured(`^#define ${name} (\\w+)$`);
      return (meanings.length > 0 ? meanings : [name]).map(unprefixed);
    });
  });
}

function onOclgrind(body, data) {
  const env = { ...onlyDriver(oclgrind.path), OPENCL_NAPI_SHAPE: 'gpu' };
  return JSON.parse(inChild(body, { data, env }).stdout);
}

const outcomes = new Map();

/** What Oclgrind reported of a case, and the names of its commands. Each case runs once. */
function outcomeOf(title) {
  const body = async (title) => {
    let names;
    const reports = await require('./arrays').reportsOf(() =>
      cl.scope(async () => {
        const gpu = cl.open();
        const { rows } = await gpu.profile(() => require('./race-cases')[title](gpu));
        names = rows.map(({ name }) => name);
      }),
    );
    console.log(JSON.stringify({ reports: reports.slice(0, 2000), names }));
  };
  if (!outcomes.has(title)) outcomes.set(title, onOclgrind(body, title));
  return outcomes.get(title);
}

describe("Oclgrind's check for races", () => {
  itWith(oclgrind, 'sees a missing barrier', () => {
    const body = async () => {
      const source = `kernel void reverse(global int* x) {
        local int shared[2];
        shared[get_local_id(0)] = get_local_id(0);
        x[get_local_id(0)] = shared[1 - get_local_id(0)];
      }`;
      const reports = await require('./arrays').reportsOf(() => {
        const gpu = cl.open();
        gpu.compileSync(source).kernels.reverse({ global: 2, local: 2 }, gpu.zeros(Int32Array, 2));
        return gpu.finish();
      });
      console.log(JSON.stringify(reports));
    };
    assert.match(onOclgrind(body), /data race/);
  });

  for (const title of Object.keys(CASES))
    itWith(oclgrind, `finds nothing in ${title}`, () => assert.equal(outcomeOf(title).reports, ''));

  itWith(oclgrind, 'has run every kernel of the operations', () => {
    const run = new Set(Object.keys(CASES).flatMap((title) => outcomeOf(title).names.map(unprefixed)));
    const declared = declaredKernels();
    assert.ok(declared.length >= 20, `only ${declared.length} kernels were found`);
    const forgotten = declared.filter((name) => !run.has(name));
    assert.deepEqual(forgotten, [], `no case of race-cases.js runs ${forgotten.join(', ')}`);
  });
});
