// The operations' planners by themselves. A call is captured for a device of any traits and arrays of any size, and then
// stops: nothing is built, and no memory is asked for.

const path = require('node:path');
const { build } = require('esbuild');

const LIB = path.join(__dirname, '..', '..', 'lib');
const EXPORTS = `export * as operations from './operations.ts';
  export * as solvers from './linalg.ts';
  export { ArrayData } from './compute/arrays/array-data.ts';
  export { PublicArray } from './compute/arrays/array.ts';
  export { elementNamed } from './compute/arrays/elements.ts';
  export { Layout } from './compute/arrays/layout.ts';
  export { recipeFor } from './ops/core/program.ts';`;
const STAND_INS = {
  'core.js': '',
  'runtime/own-code.js': 'export const markOwnCode = () => {};',
  'runtime/copy.js': 'module.exports = { keeper: globalThis, now: () => 0 };',
  'runtime/libraries.js?lazy': "import * as all from './libraries.ts'; export default () => all;",
  'addon/addon.js': 'export const native = new Proxy({}, { get: () => () => {} });',
  'ops/core/build.js':
    'export const kernelsOf = () => ({}), builtKernels = kernelsOf, hasCodeOfUser = kernelsOf, promiseKernels = kernelsOf; export class UnfitProgram {}',
  'ops/core/replay.js': 'export function replay(stream, { graph }) { throw { graph }; }',
};

const standIns = {
  name: 'stand-ins',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\./ }, ({ path: name, resolveDir }) => {
      const inLib = path.relative(LIB, path.resolve(resolveDir, name));
      return inLib in STAND_INS ? { path: inLib, namespace: 'stand-in' } : undefined;
    });
    onLoad({ filter: /./, namespace: 'stand-in' }, ({ path: name }) => ({
      contents: STAND_INS[name],
      resolveDir: path.join(LIB, path.dirname(name)),
    }));
  },
};

async function loadPlanner() {
  const { outputFiles } = await build({
    stdin: { contents: EXPORTS, resolveDir: LIB },
    ...{
      bundle: true,
      format: 'cjs',
      platform: 'node',
      write: false,
      logLevel: 'error',
      external: ['./ops.js', './linalg.js'],
    },
    ...{ loader: { '.cl': 'text' }, define: { endsOfFile: 'undefined' }, plugins: [standIns] },
  });
  const loaded = { exports: {} };
  new Function('module', 'require', outputFiles[0].text)(loaded, require);
  const { operations, solvers, ArrayData, PublicArray, elementNamed, Layout, recipeFor } = loaded.exports;

  /** `gpu` has the operations of a device, and `graphOf` gives the graph that a call of one of those would replay. */
  function deviceWith(traits) {
    const owner = {
      traits,
      device: {},
      // A graph is then captured whole.
      isExposed: true,
      checkOpen() {},
      smallReads: { open() {} },
      operationPrograms: { find: () => ({ kernels: {} }), shortcuts: new WeakMap() },
    };
    const stream = { owner };
    const gpu = {
      empty(name, shape) {
        const element = elementNamed(name);
        const layout = new Layout(shape, element.bytes);
        const storage = { owner, checkLive() {}, byteLength: layout.byteLength, buffer: {}, claim: { open: true } };
        return new PublicArray(new ArrayData(stream, storage, element, layout));
      },
      call(name, receiver, ...args) {
        return (operations[name] ?? solvers[name])(receiver === gpu ? stream : PublicArray.dataOf(receiver), ...args);
      },
    };
    return gpu;
  }

  async function graphOf(call) {
    try {
      await call();
    } catch (thrown) {
      if (thrown.graph) return thrown.graph;
      throw thrown;
    }
    throw new Error('the call gave no graph');
  }

  return { deviceWith, graphOf, sourceOf: (program) => recipeFor(program).source };
}

module.exports = { loadPlanner };
