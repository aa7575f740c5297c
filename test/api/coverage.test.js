const fs = require('node:fs');
const path = require('node:path');
const { assert, cl, ROOT, node, itWith, installed } = require('../support');

/** What `cl.h` has and this package leaves out, and why. */
const LEFT_OUT = {
  enqueueNativeKernel: 'a driver thread cannot run JavaScript',
  getExtensionFunctionAddress: 'JavaScript cannot call an address',
  getExtensionFunctionAddressForPlatform: 'JavaScript cannot call an address',
};

const FUNCTIONS = Object.keys(cl).filter((name) => typeof cl[name] === 'function');
const read = (...parts) => fs.readFileSync(path.join(ROOT, ...parts), 'utf8');

describe('the surface', () => {
  const header = installed('cl.h', '/usr/include/CL/cl.h');

  itWith(header, "has every function of the system's cl.h, or a reason", () => {
    const names = [...fs.readFileSync(header.path, 'utf8').matchAll(/^cl(\w+)\s*\(/gm)].map(([, name]) =>
      name.replace(/^(?!SVM)./, (first) => first.toLowerCase()),
    );
    assert.ok(names.length > 100);
    assert.deepEqual(names.filter((name) => !FUNCTIONS.includes(name)).sort(), Object.keys(LEFT_OUT));
    const table = read('docs', 'coverage.md');
    assert.deepEqual(
      names.filter((name) => !table.includes(`\`${name}\``)),
      [],
    );
  });

  itWith(header, "has every constant and macro of the system's cl.h, with its value", () => {
    const source = fs.readFileSync(header.path, 'utf8').replace(/\/\*[^]*?\*\//g, '');
    const definitions = [...source.matchAll(/^#define CL_(\w+)(\(?)(.*)$/gm)];
    assert.ok(definitions.length > 400);
    for (const [, name, isMacro, expression] of definitions) {
      if (isMacro) assert.equal(typeof cl[name], 'function', name);
      else assert.equal(cl[name], new Function('cl', `return ${expression.replaceAll('CL_', 'cl.')}`)(cl), name);
    }
  });

  it('exports at run time exactly what the typings declare, each with a doc comment', () => {
    const typings = read('index.d.ts');
    const [values, types] = [/^export \{([^}]*)\}/m, /^export type \{([^}]*)\}/m].map((list) =>
      list.exec(typings)[1].match(/\w+/g),
    );
    assert.deepEqual(values.sort(), Object.keys(cl).sort());
    const documented = new Set(
      [...typings.matchAll(/\*\/\n(?:declare )?(?:const|function|class|interface|type) (\w+)/g)].map(
        ([, name]) => name,
      ),
    );
    assert.deepEqual(
      [...values, ...types].filter((name) => !documented.has(name)),
      [],
    );
    assert.doesNotMatch(typings.replace(/\/\*[^]*?\*\//g, ''), /\bany\b/);
  });

  it('is the same through require and import, and an import touches nothing', () => {
    const script = `
      import assert from 'node:assert/strict';
      import fs from 'node:fs';
      import { createRequire } from 'node:module';
      const state = () => [Reflect.ownKeys(globalThis), process.eventNames(), process.emit, process.reallyExit];
      const before = state();
      const space = await import('opencl-napi');
      const { assertNoLeaks } = await import('opencl-napi/testing');
      await import('opencl-napi/node-opencl');
      const required = createRequire(process.cwd() + '/')('opencl-napi');
      assert.deepEqual(state(), before);
      assert.doesNotMatch(fs.readFileSync('/proc/self/maps', 'utf8'), /libOpenCL/);
      assert.equal(space.default, required);
      for (const name of Object.keys(required)) assert.equal(space[name], required[name]);
      assert.throws(() => assertNoLeaks(() => void space.open()), /leaked/);`;
    const { status, stderr } = node(['--input-type=module', '-e', script]);
    assert.equal(status, 0, stderr);
  });
});
